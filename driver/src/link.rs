//! The system linker's command line, with the C run time around the user's inputs.

use std::ffi::OsString;
use std::path::PathBuf;

use vcc_frontend::target::{Arch, FloatAbi, Target};

use crate::Error;
use crate::toolchain::{Scratch, Tool, Toolchain, find_file};

/// When several are asked for, the latest here wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum LinkKind {
    #[default]
    Pie,
    /// A dynamic executable at a fixed address.
    Fixed,
    Static,
    StaticPie,
    Shared,
    /// One object made of several.
    Relocatable,
}

#[derive(Debug, Default)]
pub struct LinkOptions {
    pub kind: LinkKind,
    /// The `lld` of `-fuse-ld=lld`.
    pub linker: Option<String>,
    /// `--ld-path=`, which overrides that.
    pub linker_path: Option<PathBuf>,
    /// Searched after the system's folders.
    pub last_folders: Vec<PathBuf>,
    /// `-static`, which a shared object can have too.
    pub only_archives: bool,
    pub static_libgcc: bool,
    pub no_libc: bool,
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
    linker(toolchain, options, inputs)?.run(scratch)
}

/// The linker with every argument but the output.
pub fn linker(toolchain: &Toolchain, options: &LinkOptions, inputs: &[OsString]) -> Result<Tool, Error> {
    let (emulation, loader) = platform(&toolchain.target);
    let (mode, before, after): (&[&str], _, _) = match options.kind {
        LinkKind::Pie => (&["-pie", "-dynamic-linker", loader], "Scrt1.o crti.o crtbeginS.o", "crtendS.o crtn.o"),
        LinkKind::Fixed => (&["-dynamic-linker", loader], "crt1.o crti.o crtbegin.o", "crtend.o crtn.o"),
        LinkKind::Static => (&[], "crt1.o crti.o crtbeginT.o", "crtend.o crtn.o"),
        LinkKind::StaticPie => {
            (&["-pie", "--no-dynamic-linker", "-ztext"], "rcrt1.o crti.o crtbeginS.o", "crtendS.o crtn.o")
        }
        LinkKind::Shared => (&["-shared"], "crti.o crtbeginS.o", "crtendS.o crtn.o"),
        LinkKind::Relocatable => (&["-r"], "", ""),
    };
    let folders = toolchain.library_folders();
    let find = |name: &str| {
        find_file(&folders, name).ok_or_else(|| {
            let (triple, advice) = (toolchain.target.multiarch(), toolchain.runtime_advice());
            Error::new(format!("cannot find '{name}' of the C run time for {triple}; {advice}"))
        })
    };
    let start_files = |names: &str| -> Result<Vec<PathBuf>, Error> {
        names.split_whitespace().filter(|_| !options.no_start_files).map(find).collect()
    };

    let mut linker = match (&options.linker_path, options.linker.as_deref()) {
        (Some(path), _) => toolchain.tool(path, "that linker"),
        (_, None | Some("ld")) => toolchain.binutil("ld"),
        (_, Some(name @ ("bfd" | "gold"))) => toolchain.binutil(&format!("ld.{name}")),
        (_, Some(path)) if path.contains('/') => toolchain.tool(path, "that linker"),
        (_, Some(name)) => toolchain.tool(format!("ld.{name}"), name),
    };
    let command = &mut linker.command;
    if let Some(sysroot) = &toolchain.sysroot {
        command.arg(OsString::from_iter(["--sysroot=".as_ref(), sysroot.as_os_str()]));
    }
    if options.kind != LinkKind::Relocatable {
        command.args(["--hash-style=gnu", "--build-id", "--eh-frame-hdr"]);
    }
    command.args(emulation.split(' ')).args(mode).args(options.only_archives.then_some("-static"));
    command.args(start_files(before)?).args(inputs);
    let searched = folders.iter().chain(&options.last_folders);
    command.args(searched.map(|folder| OsString::from_iter(["-L".as_ref(), folder.as_os_str()])));
    command.args(default_libraries(options).split_whitespace()).args(start_files(after)?);
    Ok(linker)
}

fn default_libraries(options: &LinkOptions) -> String {
    let threads = if options.threads { "-lpthread" } else { "" };
    let libc = if options.no_libc { "" } else { "-lc" };
    let libgcc = if options.static_libgcc { "-lgcc -lgcc_eh" } else { "-lgcc --as-needed -lgcc_s --no-as-needed" };
    if options.no_default_libraries || options.kind == LinkKind::Relocatable {
        String::new()
    } else if options.only_archives {
        format!("--start-group -lgcc -lgcc_eh {threads} {libc} --end-group")
    } else {
        format!("{libgcc} {threads} {libc} {libgcc}")
    }
}
