//! Keeps a resident process from growing as edits replace its memos.

/// Makes all threads allocate from one arena. With one each, a memo freed in one arena is replaced in another, and the
/// process comes to hold twice what it uses. A single build keeps them, as its threads contend less that way.
pub fn share_between_threads() {
    // SAFETY: this only tunes the allocator.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Gives free pages back to the system. The next build pays to have them again, so a small edit is not worth it.
pub fn trim() {
    // SAFETY: this touches no live allocation.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::malloc_trim(0);
    }
}
