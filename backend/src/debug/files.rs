//! Numbers the source files that debug information mentions, in the order of first mention.

use std::os::unix::ffi::OsStrExt;

use vcc_lowering::options::{DebugOptions, DwarfVersion};
use vcc_lowering::source::Places;

pub struct Files<'a> {
    places: &'a Places,
    options: &'a DebugOptions,
    /// With their prefixes mapped. The first is the main file's.
    pub paths: indexmap::IndexSet<Vec<u8>, rustc_hash::FxBuildHasher>,
    /// For each file of `places`, its index among `paths`.
    indices: Vec<Option<u32>>,
}

impl<'a> Files<'a> {
    pub fn new(places: &'a Places, options: &'a DebugOptions, main: &[u8]) -> Files<'a> {
        let paths = [recorded(options, main)].into_iter().collect();
        Files { places, options, paths, indices: vec![None; places.files.len()] }
    }

    pub fn index(&mut self, file: u32) -> u32 {
        *self.indices[file as usize].get_or_insert_with(|| {
            let path = recorded(self.options, self.places.files[file as usize].as_os_str().as_bytes());
            self.paths.insert_full(path).0 as u32
        })
    }

    /// The number that DWARF gives to the first of the paths.
    pub fn first_number(&self) -> u32 {
        (self.options.version == DwarfVersion::Four).into()
    }

    /// What relative paths start from.
    pub fn directory(&self) -> Vec<u8> {
        recorded(self.options, self.options.directory.as_os_str().as_bytes())
    }
}

/// DWARF has no empty paths, and none with a zero byte, though `#line` can write both.
fn recorded(options: &DebugOptions, path: &[u8]) -> Vec<u8> {
    let mut path = options.prefix_map.apply(path);
    path.retain(|&byte| byte != 0);
    if path.is_empty() { b".".to_vec() } else { path }
}
