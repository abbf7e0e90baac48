//! The `vcc` binary.

#[global_allocator]
static HEAP: vcc::Heap = vcc::Heap;

/// Rust's start-up code allocates before `main` is called.
#[used]
#[unsafe(link_section = ".init_array")]
static START_HEAP: extern "C" fn() = vcc::Heap::start_small;

fn main() -> std::process::ExitCode {
    vcc::run(std::env::args_os())
}
