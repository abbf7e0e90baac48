//! Room for recursion along chains. Nesting has a limit, but a sum of a million terms is a tree a million deep.

/// Enough for whatever recurses between two checks.
const RESERVE: usize = 64 << 20;
const GROWTH: usize = 256 << 20;

/// Runs one level of such a recursion, on a new stack if this one is nearly full.
#[inline]
pub fn with_stack_room<T>(descend: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(RESERVE, GROWTH, descend)
}
