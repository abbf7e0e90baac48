//! The headers in `frontend/include/`, which are part of the binary.

include!(concat!(env!("OUT_DIR"), "/bundled_headers.rs"));

/// The text of the bundled header that `#include <name>` asks for.
pub fn bundled_header(name: &str) -> Option<&'static [u8]> {
    let index = HEADERS.binary_search_by_key(&name, |&(name, _)| name).ok()?;
    Some(HEADERS[index].1)
}
