//! The predefined macros.

/// The predefined macros as `#define` lines, except `__FILE__`, `__LINE__`, `__COUNTER__` and the dates.
pub fn predefined_macros(_options: &crate::Options) -> String {
    todo!()
}
