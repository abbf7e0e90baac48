//! The huge page that the first blocks are cut from, one after another. It is all that a small build needs.
//!
//! mimalloc would spread them over a few hundred small pages, and taking those costs a fifth of such a build's time.

use std::alloc::Layout;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const SIZE: usize = 2 << 20;
/// A larger block would leave too little for the others.
const LARGEST: usize = SIZE / 8;

/// Where the page starts, or zero, and how many of its bytes remain.
static START: AtomicUsize = AtomicUsize::new(0);
static ROOM: AtomicUsize = AtomicUsize::new(0);

/// Takes the page from the system. If that has no huge one, small ones stand in for it.
pub fn map() {
    let (protection, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: the mapping is new, and twice the size holds an aligned page.
    unsafe {
        let mapping = libc::mmap(std::ptr::null_mut(), 2 * SIZE, protection, flags, -1, 0);
        if mapping != libc::MAP_FAILED {
            let page = mapping.map_addr(|address| address.next_multiple_of(SIZE));
            libc::madvise(page, SIZE, libc::MADV_HUGEPAGE);
            page.cast::<u8>().write_volatile(0);
            START.store(page.expose_provenance(), Relaxed);
            ROOM.store(SIZE, Relaxed);
        }
    }
}

/// A block that is never given back.
pub fn allocate(layout: Layout) -> Option<*mut u8> {
    (layout.size() <= LARGEST && layout.align() <= LARGEST).then_some(())?;
    let rest = |room: usize| Some(room.checked_sub(layout.size())? & !(layout.align() - 1));
    let offset = rest(ROOM.fetch_update(Relaxed, Relaxed, rest).ok()?)?;
    Some(std::ptr::with_exposed_provenance_mut(START.load(Relaxed) + offset))
}

#[inline]
pub fn holds(block: *mut u8) -> bool {
    let start = START.load(Relaxed);
    start != 0 && block.addr().wrapping_sub(start) < SIZE
}
