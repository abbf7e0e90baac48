//! Hands a thread the small block that it freed last.
//!
//! mimalloc goes through all the blocks of a page before it reuses one, and by then they have left the processor's
//! cache. Compiling makes and drops the same small trees and lists for each function, so the latest is worth far more.

use std::alloc::Layout;
use std::cell::Cell;
use std::ptr;

const GRAIN: usize = 16;
const LARGEST: usize = 64 << 10;
const CLASS_COUNT: usize = Class::of_size(LARGEST).0 + 1;
/// The most that a thread keeps of one class.
const BYTES_PER_CLASS: usize = 128 << 10;

/// A size of block. There are four to each doubling, as in mimalloc.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class(usize);

/// Free blocks, each of which starts with the address of the next.
struct Stack {
    top: Cell<*mut u8>,
    /// How many more it may hold.
    room: Cell<usize>,
}

thread_local! {
    static STACKS: [Stack; CLASS_COUNT] =
        const { [const { Stack { top: Cell::new(ptr::null_mut()), room: Cell::new(0) } }; CLASS_COUNT] };
}

impl Class {
    #[inline]
    pub fn of(layout: Layout) -> Option<Class> {
        (layout.size().wrapping_sub(1) < LARGEST && layout.align() <= GRAIN).then(|| Class::of_size(layout.size()))
    }

    #[inline]
    const fn of_size(size: usize) -> Class {
        let grains = (size - 1) / GRAIN;
        let shift = (grains | 4).ilog2() as usize - 2;
        Class(4 * shift + (grains >> shift))
    }

    fn layout(self) -> Layout {
        let shift = (self.0 / 4).saturating_sub(1);
        Layout::from_size_align(((self.0 - 4 * shift + 1) << shift) * GRAIN, GRAIN).expect("a class is small")
    }

    #[inline]
    fn stack<T>(self, action: impl FnOnce(&Stack) -> T) -> T {
        STACKS.with(|stacks| action(&stacks[self.0]))
    }

    #[inline]
    fn pop(self) -> Option<*mut u8> {
        self.stack(|stack| {
            let block = Some(stack.top.get()).filter(|block| !block.is_null())?;
            // SAFETY: `free` stored the address there, and nothing has used the block since.
            stack.top.set(unsafe { block.cast::<*mut u8>().read() });
            stack.room.set(stack.room.get() + 1);
            Some(block)
        })
    }

    #[inline]
    pub fn allocate(self) -> *mut u8 {
        self.pop().unwrap_or_else(|| self.allocate_afresh())
    }

    #[inline(never)]
    fn allocate_afresh(self) -> *mut u8 {
        super::allocate_afresh(self.layout())
    }

    /// # Safety
    /// The block is from this class's [`Self::allocate`], and is not used again.
    #[inline]
    pub unsafe fn free(self, block: *mut u8) {
        self.stack(|stack| match stack.room.get().checked_sub(1) {
            Some(room) => {
                unsafe { block.cast::<*mut u8>().write(stack.top.replace(block)) };
                stack.room.set(room);
            }
            None => unsafe { self.release(block) },
        });
    }

    #[inline(never)]
    unsafe fn release(self, block: *mut u8) {
        unsafe { super::release(block, self.layout()) }
    }
}

/// Releases every kept block, and keeps no more.
struct Emptying;

impl Drop for Emptying {
    fn drop(&mut self) {
        for class in (0..CLASS_COUNT).map(Class) {
            // SAFETY: a block on the stack is of its class, and free.
            std::iter::from_fn(|| class.pop()).for_each(|block| unsafe { class.release(block) });
            class.stack(|stack| stack.room.set(0));
        }
    }
}

/// Lets this thread keep the blocks that it frees during `work`.
pub fn with_recycling<T>(work: impl FnOnce() -> T) -> T {
    let _emptying = Emptying;
    for class in (0..CLASS_COUNT).map(Class) {
        class.stack(|stack| stack.room.set(BYTES_PER_CLASS / class.layout().size()));
    }
    work()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_size_has_the_smallest_class_that_holds_it() {
        for size in 1..=LARGEST {
            let class = Class::of_size(size);
            assert!(class.layout().size() >= size && (class.0 == 0 || Class(class.0 - 1).layout().size() < size));
        }
    }

    #[test]
    fn the_block_freed_last_comes_first_and_none_is_kept_afterwards() {
        let class = Class::of_size(40);
        with_recycling(|| {
            let blocks = [class.allocate(), class.allocate()];
            // SAFETY: each block is freed once.
            blocks.iter().for_each(|&block| unsafe { class.free(block) });
            assert_eq!(class.allocate(), blocks[1]);
        });
        assert_eq!(class.pop(), None);
    }
}
