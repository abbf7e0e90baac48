//! The `vcc` binary.

#[global_allocator]
static HEAP: vcc::Heap = vcc::Heap;

fn main() -> std::process::ExitCode {
    vcc::Heap::start_small();
    vcc::run(std::env::args_os())
}
