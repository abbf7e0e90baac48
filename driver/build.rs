//! Links the program at a fixed address, and with an unwinder of its own. Relocating its tables would add a tenth to the
//! time of a small build, and loading `libgcc_s` a twentieth.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Elsewhere, such as with musl, Rust's start-up code may rely on being position independent.
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        println!("cargo::rustc-link-arg-bins=-Wl,--push-state,-Bstatic,--whole-archive,-lgcc_eh,--pop-state");
    }
}
