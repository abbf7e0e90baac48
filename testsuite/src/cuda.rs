//! Makes PTX of a CUDA source, with vcc or with nvcc as its rival.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

use crate::device::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiler {
    /// At this optimisation level.
    Vcc(&'static str),
    Nvcc,
}

/// One of the sources that the tests launch.
pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("cases/cuda/Inputs/{name}.cu"))
}

/// The first installation on the `PATH` that has both nvcc and its headers.
pub fn toolkit() -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .filter_map(|folder| Some(folder.parent()?.to_owned()))
        .find(|prefix| prefix.join("bin/nvcc").exists() && prefix.join("targets/x86_64-linux/include/crt").exists())
}

impl Compiler {
    pub fn compile(self, source: &Path, compute_capability: i32) -> Result<String> {
        match self {
            Compiler::Vcc(level) => vcc(source, level, compute_capability),
            Compiler::Nvcc => nvcc(source, compute_capability),
        }
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if let Compiler::Vcc(level) = self { level } else { "nvcc" })
    }
}

fn vcc(source: &Path, level: &str, compute_capability: i32) -> Result<String> {
    let arguments = [&format!("-march=sm_{compute_capability}"), level, "-S"].map(PathBuf::from);
    let mut compilation =
        vcc::Compilation::open(arguments.into_iter().chain([source.into()])).map_err(|error| error.to_string())?;
    let build = compilation.build();
    build.output().map(|ptx| String::from_utf8_lossy(ptx).into_owned()).ok_or_else(|| build.diagnostics())
}

fn nvcc(source: &Path, compute_capability: i32) -> Result<String> {
    let prefix = toolkit().ok_or("nvcc is missing; run `cargo xtask test --install-tools`")?;
    let include = prefix.join("targets/x86_64-linux/include");
    let ptx = tempfile::NamedTempFile::new().map_err(|error| error.to_string())?;
    let mut nvcc = Command::new(prefix.join("bin/nvcc"));
    nvcc.env("CICC_PATH", prefix.join("nvvm/bin"));
    nvcc.args(["--dont-use-profile", "-ptx", &format!("-arch=sm_{compute_capability}")]);
    nvcc.arg("-ldir").arg(prefix.join("nvvm/libdevice")).arg("-I").arg(&include).arg("-I").arg(include.join("cccl"));
    nvcc.args(["-include", "stdio.h", "-include", "cuda_fp16.h", "-include", "cuda_bf16.h"]);
    let output = nvcc.arg("-o").arg(ptx.path()).arg(source).output().map_err(|error| error.to_string())?;
    if output.status.success() {
        fs::read_to_string(ptx).map_err(|error| error.to_string())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}
