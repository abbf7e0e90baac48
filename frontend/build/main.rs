//! Compiles the family tables into the intrinsic index, and lists the bundled headers.
//!
//! `docs/intrinsic-tables.md` describes the notation.

#[allow(dead_code, reason = "shared with the compiler, which uses other parts")]
#[path = "../src/intrinsics"]
mod shared {
    pub mod codec;
    pub mod meaning;
    pub mod types;
}

mod evaluate;
mod families;
mod index;
mod operations;
mod properties;
mod syntax;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, String>;

fn main() {
    println!("cargo::rerun-if-changed=tables");
    println!("cargo::rerun-if-changed=include");
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let write = |name: &str, bytes: &[u8]| fs::write(output.join(name), bytes).expect("OUT_DIR is writable");

    let mut index = index::Index::default();
    for folder in sorted_entries(Path::new("tables")) {
        let mut definitions = families::Definitions::default();
        for file in sorted_entries(&folder) {
            let text = fs::read_to_string(&file).expect("tables are UTF-8");
            for (line, message) in families::compile_file(&text, &mut definitions, &mut index) {
                println!("cargo::error={}:{line}: {message}", file.display());
            }
        }
    }
    write("intrinsic_names.bin", &index.sorted_names());
    write("intrinsic_records.bin", &index.records);
    write("intrinsic_catalogues.txt", index.catalogues.join("\n").as_bytes());
    write("bundled_headers.rs", header_table().as_bytes());
}

fn sorted_entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("the folder is readable").path()).collect();
    paths.sort();
    paths
}

/// Headers are grouped in folders, but `#include` finds them by their file name. Those of `cuda/` keep their folder,
/// which is searched only for CUDA, because they stand in for the C library's.
fn header_table() -> String {
    let root = env::current_dir().expect("cargo runs this in the package").join("include");
    let mut headers: Vec<_> = sorted_entries(&root).iter().flat_map(|folder| sorted_entries(folder)).collect();
    let name = |path: &PathBuf| match path.strip_prefix(&root) {
        Ok(relative) if relative.starts_with("cuda") => relative.as_os_str().to_owned(),
        _ => path.file_name().expect("a header has a name").to_owned(),
    };
    headers.sort_by_key(name);
    let mut table = String::from("static HEADERS: &[(&str, &[u8])] = &[\n");
    for path in headers {
        let name = name(&path);
        writeln!(table, "    ({name:?}, include_bytes!({path:?})),").expect("a string grows");
    }
    table + "];\n"
}
