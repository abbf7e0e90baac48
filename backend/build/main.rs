//! Compiles the form tables (`docs/forms.md`) into the static data that `src/forms` reads.

/// Declares enumerations that are stored as one byte.
macro_rules! tags {
    ($($(#[$comment:meta])* $name:ident { $($variant:ident),* })*) => {$(
        $(#[$comment])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum $name { #[default] $($variant),* }

        impl crate::tables::Stored for $name {
            fn store(&self, out: &mut Vec<u8>) {
                out.push(*self as u8);
            }
        }
    )*};
}

/// Declares structures that are stored as their fields, packed.
macro_rules! records {
    ($($(#[$comment:meta])* $name:ident { $($(#[$field_comment:meta])* $field:ident: $ty:ty,)* })*) => {$(
        $(#[$comment])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name { $($(#[$field_comment])* pub $field: $ty,)* }

        impl crate::tables::Stored for $name {
            fn store(&self, out: &mut Vec<u8>) {
                $(self.$field.store(out);)*
            }
        }
    )*};
}

mod arithmetic;
mod bits;
mod expand;
mod form;
mod kinds;
mod pattern;
#[path = "../src/forms/records.rs"]
mod records;
mod rows;
mod rule;
mod source;
mod tables;
mod tree;

use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use source::{Error, Result};

/// Each folder under `tables`, with its `Arch`.
const CPUS: [(&str, &str); 3] = [("aarch64", "AArch64"), ("arm", "Arm"), ("x86_64", "X86_64")];

fn main() {
    println!("cargo::rerun-if-changed=tables");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let out = out.as_path();
    thread::scope(|scope| {
        for (cpu, arch) in CPUS {
            scope.spawn(move || {
                if let Err(Error(message)) = compile(cpu, arch, out) {
                    message.lines().for_each(|line| println!("cargo::error={line}"));
                }
            });
        }
    });
}

fn compile(cpu: &str, arch: &str, out: &Path) -> Result<()> {
    let files = read_folder(&Path::new("tables").join(cpu))?;
    let mut expander = expand::Expander::default();
    let files = files.into_iter().map(|lines| expander.take_axes(lines)).collect::<Result<Vec<_>>>()?;
    let mut lines = Vec::new();
    for file in &files {
        expander.expand_file(file, &mut lines)?;
    }
    let tables = rows::compile(&lines, cpu == "x86_64")?;
    tables.write(cpu, arch, out).map_err(|error| Error(format!("cannot write the {cpu} tables: {error}")))
}

fn read_folder(folder: &Path) -> Result<Vec<Vec<source::Line>>> {
    let mut paths: Vec<PathBuf> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "forms"));
    paths.sort();
    let read = |path: &PathBuf| {
        let name = format!("backend/{}", path.display());
        let contents = fs::read_to_string(path).map_err(|error| Error(format!("{name}: {error}")))?;
        Ok(source::read_lines(&name, &contents))
    };
    paths.iter().map(read).collect()
}
