//! The difference between two versions of a text, as one replaced range.

/// The bytes `start..old_end` became `start..new_end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edit {
    pub start: usize,
    pub old_end: usize,
    pub new_end: usize,
}

/// Equal stretches are passed over in blocks, which is many times faster than byte by byte.
const BLOCK: usize = 2048;

impl Edit {
    /// The smallest edit that turns `old` into `new`; nothing if they are equal.
    pub fn between(old: &[u8], new: &[u8]) -> Option<Self> {
        let blocks = old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count() * BLOCK;
        let start = blocks + old[blocks..].iter().zip(&new[blocks..]).take_while(|(a, b)| a == b).count();
        let (old, new) = (&old[start..], &new[start..]);
        let blocks = old.rchunks_exact(BLOCK).zip(new.rchunks_exact(BLOCK)).take_while(|(a, b)| a == b).count() * BLOCK;
        let (old, new) = (&old[..old.len() - blocks], &new[..new.len() - blocks]);
        let suffix = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        let edit = Self { start, old_end: start + old.len() - suffix, new_end: start + new.len() - suffix };
        (edit.old_end > start || edit.new_end > start).then_some(edit)
    }

    /// Where the byte at `offset` is afterwards. A replaced byte goes to the start of the replacement.
    pub fn apply(self, offset: usize) -> usize {
        if offset >= self.old_end { offset - self.old_end + self.new_end } else { offset.min(self.start) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_common_prefix_and_suffix_never_overlap() {
        let old = vec![b'a'; 3 * BLOCK];
        let new = vec![b'a'; 3 * BLOCK + 5];
        assert_eq!(Edit::between(&old, &new), Some(Edit { start: old.len(), old_end: old.len(), new_end: new.len() }));
        assert_eq!(Edit::between(b"f(1, x)", b"f(23, x)"), Some(Edit { start: 2, old_end: 3, new_end: 4 }));
        assert_eq!(Edit::between(&old, &old), None);
    }
}
