//! Links the programs for a board with all of its RAM.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "none") {
        println!("cargo::rustc-link-arg-bins=--defsym=RAM_BYTES=4M");
        println!("cargo::rustc-link-arg-bins=--defsym=STACK_BYTES=128K");
        println!("cargo::rustc-link-arg-bins=-Tboard.x");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
