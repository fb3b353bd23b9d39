//! Links each program with the RAM that it is meant to fit in, and keeps part of that for its
//! stack.

fn main() {
    for (program, ram, stack) in [("baking", "128K", "26K"), ("query-only", "32K", "4K")] {
        println!("cargo::rustc-link-arg-bin={program}=--defsym=RAM_BYTES={ram}");
        println!("cargo::rustc-link-arg-bin={program}=--defsym=STACK_BYTES={stack}");
    }
    println!("cargo::rustc-link-arg-bins=-Tboard.x");
    println!("cargo::rustc-link-arg-bins=-Tdefmt.x");
    println!("cargo::rerun-if-changed=build.rs");
    assert!(
        std::path::Path::new("level/budget.rs").exists(),
        "there is no level: run `trailcast budget LEVEL --shapes 1 --obstacles 1 --out level`"
    );
}
