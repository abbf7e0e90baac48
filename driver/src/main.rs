//! The `vcc` binary.

fn main() -> std::process::ExitCode {
    vcc::run(std::env::args_os())
}
