//! The program's allocator: mimalloc, on huge pages only where they pay, behind a [`recycling`] cache.
//!
//! A huge page is filled several times faster than as many small ones, but a small build would clear several and use a
//! fraction of each. So it gets only the [`first_page`], and they are off until the first large block is asked for, which
//! only a large source does. A process that stays turns them off again, since one live block would hold on to a whole page.

mod first_page;
mod recycling;

use std::alloc::{GlobalAlloc, Layout};
use std::sync::Once;

use mimalloc::{MiMalloc, sys};

use self::recycling::Class;
pub use self::recycling::with_recycling;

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
    pub extern "C" fn start_small() {
        first_page::map();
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

/// A block that has not been used before.
#[inline(never)]
fn allocate_afresh(layout: Layout) -> *mut u8 {
    first_page::allocate(layout).unwrap_or_else(|| {
        note_size(layout.size());
        // SAFETY: no block is empty.
        unsafe { MiMalloc.alloc(layout) }
    })
}

/// # Safety
/// The block is from [`allocate_afresh`] with this layout, and is not used again.
#[inline(never)]
unsafe fn release(block: *mut u8, layout: Layout) {
    if !first_page::holds(block) {
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}

// SAFETY: a block that has a class is always got afresh, and released, with that class's layout.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        Class::of(layout).map_or_else(|| allocate_afresh(layout), Class::allocate)
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let Some(class) = Class::of(layout) else { return unsafe { MiMalloc.alloc_zeroed(layout) } };
        let block = class.allocate();
        if !block.is_null() {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        match (Class::of(layout), Class::of(wanted)) {
            (None, None) if !first_page::holds(block) => {
                note_size(size);
                unsafe { MiMalloc.realloc(block, layout, size) }
            }
            (old @ Some(_), new) if old == new => block,
            _ => unsafe {
                let moved = self.alloc(wanted);
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, layout.size().min(size));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match Class::of(layout) {
            Some(class) => unsafe { class.free(block) },
            None => unsafe { release(block, layout) },
        }
    }
}

/// Gives free pages back to the system. The next build pays to have them again, so a small edit is not worth it.
pub fn trim() {
    FIRST_LARGE_BLOCK.call_once(|| {});
    allow_huge_pages(false);
    mimalloc::collect(true);
}
