//! The system linker's command line, with the C run time around the user's inputs.

use std::ffi::OsString;
use std::path::PathBuf;

use vcc_frontend::target::{Arch, FloatAbi, Target};

use crate::Error;
use crate::toolchain::{Scratch, Toolchain};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LinkKind {
    #[default]
    Pie,
    /// A dynamic executable at a fixed address.
    Fixed,
    Static,
    Shared,
}

#[derive(Debug, Default)]
pub struct LinkOptions {
    pub kind: LinkKind,
    /// The `lld` of `-fuse-ld=lld`.
    pub linker: Option<String>,
    pub no_start_files: bool,
    pub no_default_libraries: bool,
    pub threads: bool,
}

/// The linker's emulation options and the dynamic loader.
fn platform(target: &Target) -> (&'static str, &'static str) {
    let arm_loader = if target.float_abi == FloatAbi::Hard { "/lib/ld-linux-armhf.so.3" } else { "/lib/ld-linux.so.3" };
    match target.arch {
        Arch::X86_64 => ("-m elf_x86_64", "/lib64/ld-linux-x86-64.so.2"),
        Arch::AArch64 => ("-m aarch64linux", "/lib/ld-linux-aarch64.so.1"),
        Arch::Arm if target.big_endian => ("-m armelfb_linux_eabi -EB --be8 -X", arm_loader),
        Arch::Arm => ("-m armelf_linux_eabi -X", arm_loader),
        Arch::Nvptx64 => unreachable!("the command line refuses to link device code"),
    }
}

/// Returns the executable or shared object, unless the linker was only asked a question.
pub fn link(
    toolchain: &Toolchain,
    options: &LinkOptions,
    inputs: &[OsString],
    scratch: &Scratch,
) -> Result<Option<Vec<u8>>, Error> {
    let (emulation, loader) = platform(&toolchain.target);
    let (mode, before, after): (&[&str], _, _) = match options.kind {
        LinkKind::Pie => (&["-pie", "-dynamic-linker", loader], "Scrt1.o crti.o crtbeginS.o", "crtendS.o crtn.o"),
        LinkKind::Fixed => (&["-dynamic-linker", loader], "crt1.o crti.o crtbegin.o", "crtend.o crtn.o"),
        LinkKind::Static => (&["-static"], "crt1.o crti.o crtbeginT.o", "crtend.o crtn.o"),
        LinkKind::Shared => (&["-shared"], "crti.o crtbeginS.o", "crtendS.o crtn.o"),
    };
    let libraries = match options.kind {
        _ if options.no_default_libraries => "",
        LinkKind::Static => "--start-group -lgcc -lgcc_eh -lc --end-group",
        _ => "-lgcc --as-needed -lgcc_s --no-as-needed -lc -lgcc --as-needed -lgcc_s --no-as-needed",
    };
    let folders = toolchain.library_folders();
    let find = |name: &str| {
        toolchain.find_library(name).ok_or_else(|| {
            let (triple, packages) = (toolchain.target.multiarch(), toolchain.runtime_packages());
            Error::new(format!(
                "cannot find '{name}' of the C run time for {triple}; install {packages}, or use --sysroot"
            ))
        })
    };
    let start_files = |names: &str| -> Result<Vec<PathBuf>, Error> {
        names.split(' ').filter(|_| !options.no_start_files).map(find).collect()
    };

    let mut linker = match options.linker.as_deref() {
        None | Some("ld") => toolchain.binutil("ld"),
        Some(name @ ("bfd" | "gold")) => toolchain.binutil(&format!("ld.{name}")),
        Some(path) if path.contains('/') => toolchain.tool(path, "that linker"),
        Some(name) => toolchain.tool(&format!("ld.{name}"), name),
    };
    let command = &mut linker.command;
    if let Some(sysroot) = &toolchain.sysroot {
        command.arg(OsString::from_iter(["--sysroot=".as_ref(), sysroot.as_os_str()]));
    }
    command.args(["--hash-style=gnu", "--build-id", "--eh-frame-hdr"]).args(emulation.split(' ')).args(mode);
    command.args(start_files(before)?).args(inputs);
    command.args(folders.iter().map(|folder| OsString::from_iter(["-L".as_ref(), folder.as_os_str()])));
    command.args((options.threads && !options.no_default_libraries).then_some("-lpthread"));
    command.args(libraries.split_whitespace()).args(start_files(after)?);
    linker.run(scratch)
}
