//! The options that concern the linker.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use super::settings::choose;
use super::{Input, Invocation, Uses, grammar};
use crate::Error;
use crate::link::LinkKind;

/// How clang classes an option that only a link has a use for.
pub enum LinkerRole {
    Input,
    Setting,
}

pub fn linker_role(option: &str, value: &OsStr) -> Option<LinkerRole> {
    match option {
        "-l" | "-Xlinker" | "-r" | "-z" | "-e" => Some(LinkerRole::Input),
        "-W" if value.as_bytes().starts_with(b"l,") => Some(LinkerRole::Input),
        "-f" if value.as_bytes().starts_with(b"use-ld=") => Some(LinkerRole::Setting),
        "-L" | "-T" | "-u" | "-s" | "-shared" | "-pie" | "-no-pie" | "-static-pie" | "-rdynamic" => {
            Some(LinkerRole::Setting)
        }
        "-static-libgcc" | "-shared-libgcc" | "-nostartfiles" | "-nolibc" | "--ld-path" => Some(LinkerRole::Setting),
        _ => None,
    }
}

/// The arguments that are not about the inputs, the output or the link.
pub fn compiler_options(uses: &Uses) -> Vec<OsString> {
    let is_kept =
        |option, value| ![grammar::INPUT, "-x", "-o", "-###"].contains(&option) && linker_role(option, value).is_none();
    uses.iter()
        .filter(|(option, value)| is_kept(option, value))
        .flat_map(|(option, value)| grammar::spell(option, value))
        .collect()
}

impl Invocation {
    /// Applies an option if it is one of these.
    pub(super) fn apply_to_link(&mut self, option: &str, value: &OsStr) -> Result<(), Error> {
        let link = &mut self.link;
        let mut pass =
            |words: &[&OsStr]| self.inputs.extend(words.iter().map(|&word| Input::LinkerOption(word.into())));
        match option {
            "-l" | "-L" | "-T" => pass(&[&OsString::from_iter([option.as_ref(), value])]),
            "-z" | "-u" | "-e" => pass(&[option.as_ref(), value]),
            "-Xlinker" => pass(&[value]),
            "-rdynamic" => pass(&["--export-dynamic".as_ref()]),
            "-s" => pass(&[option.as_ref()]),
            "-pie" if link.kind == LinkKind::Fixed => link.kind = LinkKind::Pie,
            "-no-pie" => link.kind = link.kind.max(LinkKind::Fixed),
            "-static" => (link.kind, link.only_archives) = (link.kind.max(LinkKind::Static), true),
            "-static-pie" => (link.kind, link.only_archives) = (link.kind.max(LinkKind::StaticPie), true),
            "-shared" => link.kind = link.kind.max(LinkKind::Shared),
            "-r" => link.kind = LinkKind::Relocatable,
            "-nostartfiles" => link.no_start_files = true,
            "-nodefaultlibs" => link.no_default_libraries = true,
            "-nostdlib" => (link.no_start_files, link.no_default_libraries) = (true, true),
            "-nolibc" => link.no_libc = true,
            "-static-libgcc" | "-shared-libgcc" => link.static_libgcc = option == "-static-libgcc",
            "-rtlib" => choose("-rtlib=", &value.to_string_lossy(), &[("libgcc", ()), ("platform", ())])?,
            "--ld-path" => link.linker_path = Some(value.into()),
            "-B" => self.toolchain.first_folders.push(value.into()),
            "--gcc-toolchain" => self.toolchain.gcc_prefix = Some(value.into()),
            _ => {}
        }
        Ok(())
    }
}
