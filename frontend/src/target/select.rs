//! Turns triples, CPU names and feature lists into a [`Target`].

use super::{Features, Target};

pub struct Selection;

impl Target {
    /// The features of a function with `__attribute__((target(text)))`, or the message that refuses it.
    pub fn features_with_attribute(&self, _text: &str) -> Result<Features, String> {
        todo!()
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn suggestion<'a>(_word: &str, _candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    todo!()
}
