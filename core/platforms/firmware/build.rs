//! Links each program with the RAM that it is meant to fit in.

fn main() {
    for (program, ram) in [("baking", "128K"), ("query-only", "32K")] {
        println!("cargo::rustc-link-arg-bin={program}=--defsym=RAM_BYTES={ram}");
    }
    println!("cargo::rustc-link-arg-bins=-Tboard.x");
    println!("cargo::rustc-link-arg-bins=-Tdefmt.x");
    println!("cargo::rerun-if-changed=build.rs");
}
