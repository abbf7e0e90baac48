//! The program's allocator: mimalloc, on huge pages only where they pay.
//!
//! A huge page is filled ten times faster than as many small ones, but a small build would clear several and use a
//! fraction of each. So they are off until the first large block is asked for, which only a large source does. A
//! process that stays turns them off again, since one live block would hold on to a whole page.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::Once;

use mimalloc::{MiMalloc, sys};

const LARGE_BLOCK: usize = 1 << 20;
/// For how many milliseconds a free page is kept, unless [`trim`] is called. The next edit is likely to need it again.
const PURGE_DELAY: libc::c_long = 600_000;
/// The fewest kilobytes that are given back at a time.
const LEAST_PURGE: libc::c_long = 64;

static FIRST_LARGE_BLOCK: Once = Once::new();

/// The `vcc` program's global allocator.
pub struct Heap;

impl Heap {
    /// To be called before anything is allocated.
    pub fn start_small() {
        allow_huge_pages(false);
        mimalloc::option_set(sys::mi_option_purge_delay, PURGE_DELAY);
        mimalloc::option_set(sys::mi_option_arena_purge_min_size, LEAST_PURGE);
    }
}

fn allow_huge_pages(are_allowed: bool) {
    // SAFETY: this only sets a flag of the process. If the kernel refuses, memory is as usable as before.
    unsafe { libc::prctl(libc::PR_SET_THP_DISABLE, libc::c_ulong::from(!are_allowed), 0_u64, 0_u64, 0_u64) };
}

#[inline]
fn note_size(size: usize) {
    if size >= LARGE_BLOCK {
        FIRST_LARGE_BLOCK.call_once(|| allow_huge_pages(true));
    }
}

// SAFETY: every call is passed on to mimalloc as it is.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note_size(layout.size());
        unsafe { MiMalloc.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        note_size(size);
        unsafe { MiMalloc.realloc(block, layout, size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}

/// Gives free pages back to the system. The next build pays to have them again, so a small edit is not worth it.
pub fn trim() {
    FIRST_LARGE_BLOCK.call_once(|| {});
    allow_huge_pages(false);
    mimalloc::collect(true);
}
