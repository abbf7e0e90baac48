//! The outside tools that judge vcc, and their installation on Debian 12.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::process::run;

const DEBIAN_PACKAGES: &str = "clang-22 llvm-22 llvm-22-tools lld-22 gcc g++ libc6-dev make qemu-user gcc-aarch64-linux-gnu \
    libc6-dev-arm64-cross gcc-arm-linux-gnueabihf libc6-dev-armhf-cross csmith libcsmith-dev libxxhash-dev libstb-dev \
    gdb gdb-multiarch cmake ninja-build meson autoconf automake libtool ccache distcc time";

/// A file of each conda-forge package, and the package.
type CondaPackages = &'static [(&'static str, &'static str)];

/// Debian 12's QEMU predates SVE2.1, its sccache has no Unix socket, and its main archive has no ptxas or nvcc.
const CONDA_PACKAGES: CondaPackages = &[
    ("bin/sccache", "sccache>=0.10"),
    ("bin/qemu-execve-aarch64", "qemu-execve-aarch64>=10.1"),
    ("bin/ptxas", "cuda-nvcc-tools"),
    ("targets/x86_64-linux/include/cuda_runtime.h", "cuda-cudart-dev_linux-64"),
    ("targets/x86_64-linux/include/crt", "cuda-crt-dev_linux-64"),
];

/// A Rust that builds for AArch64. Only `conformance` needs it.
const CROSS_RUST: CondaPackages = &[
    ("bin/cargo", "rust=1.94"),
    ("lib/rustlib/x86_64-unknown-linux-gnu", "rust-std-x86_64-unknown-linux-gnu=1.94"),
    ("lib/rustlib/aarch64-unknown-linux-gnu", "rust-std-aarch64-unknown-linux-gnu=1.94"),
];

/// Where the conda-forge packages go.
fn prefix() -> Result<PathBuf> {
    let default = || env::home_dir().map(|home| home.join(".cache/vcc-peers"));
    env::var_os("VCC_PEERS")
        .map(PathBuf::from)
        .or_else(default)
        .context("set VCC_PEERS to a folder for the outside tools")
}

/// `PATH`, with the folders of the installed tools.
pub fn search_path() -> Result<OsString> {
    let mut folders = vec![PathBuf::from("/usr/lib/llvm-22/bin")];
    folders.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    folders.push(prefix()?.join("bin"));
    Ok(env::join_paths(folders)?)
}

/// Installs what is missing.
pub fn install() -> Result<()> {
    let packages = DEBIAN_PACKAGES.split(' ');
    let listed =
        Command::new("dpkg").arg("-s").args(packages.clone()).stdout(Stdio::null()).stderr(Stdio::null()).status();
    if !listed.with_context(|| format!("this is not Debian; install the equivalents of {DEBIAN_PACKAGES}"))?.success() {
        run(apt_get()?.arg("update"))?;
        run(apt_get()?.args(["install", "--yes", "--no-install-recommends"]).args(packages))?;
    }
    install_from_conda(&prefix()?, CONDA_PACKAGES, &[])
}

/// The folder with the programs of [`CROSS_RUST`], which is installed if need be.
pub fn cross_rust() -> Result<PathBuf> {
    let prefix = prefix()?.join("rust");
    // It would otherwise bring a GCC of its own.
    install_from_conda(&prefix, CROSS_RUST, &["--no-deps"])?;
    Ok(prefix.join("bin"))
}

fn install_from_conda(prefix: &Path, packages: CondaPackages, options: &[&str]) -> Result<()> {
    if packages.iter().all(|(file, _)| prefix.join(file).exists()) {
        return Ok(());
    }
    let verb = if prefix.join("conda-meta").exists() { "install" } else { "create" };
    let names: Vec<&str> = packages.iter().map(|&(_, package)| package).collect();
    let mut micromamba = Command::new("micromamba");
    micromamba.args([verb, "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]).arg(prefix);
    run(micromamba.args(options).args(&names)).with_context(|| format!("micromamba must install {}", names.join(", ")))
}

fn apt_get() -> Result<Command> {
    let is_root = Command::new("id").arg("-u").output()?.stdout == b"0\n";
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
    Ok(command)
}
