//! The CPUs that programs are built for, and how to run one.

use std::path::Path;
use std::process::Command;

use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Cpu {
    #[value(name = "x86_64")]
    X86_64,
    #[value(name = "aarch64")]
    AArch64,
    Arm,
}

impl Cpu {
    /// The CPUs that were asked for, or all of them.
    pub fn chosen(asked: &[Cpu]) -> &[Cpu] {
        if asked.is_empty() { Cpu::value_variants() } else { asked }
    }

    pub fn name(self) -> &'static str {
        ["x86_64", "aarch64", "arm"][self as usize]
    }

    pub fn triple(self) -> &'static str {
        ["x86_64-linux-gnu", "aarch64-linux-gnu", "arm-linux-gnueabihf"][self as usize]
    }

    /// vcc or clang, told to build for this CPU.
    pub fn compile(self, compiler: impl AsRef<Path>) -> Command {
        let mut command = Command::new(compiler.as_ref());
        command.arg(format!("--target={}", self.triple()));
        command
    }

    /// The words before a program's name that run it on this machine.
    pub fn emulator(self) -> Vec<String> {
        let qemu = match self {
            Cpu::X86_64 => return Vec::new(),
            Cpu::AArch64 => "qemu-execve-aarch64",
            Cpu::Arm => "qemu-arm",
        };
        [qemu, "-cpu", "max", "-L", &format!("/usr/{}", self.triple())].map(String::from).into()
    }

    /// Runs a program for at most so many seconds, under QEMU if need be.
    pub fn execute(self, program: &Path, seconds: u32) -> Command {
        let mut command = Command::new("timeout");
        command.arg(seconds.to_string()).args(self.emulator()).arg(program);
        command
    }
}
