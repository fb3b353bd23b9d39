//! Compiles the shim over Recast, if that feature is on.

fn main() {
    println!("cargo::rerun-if-changed=recast/shim.cpp");
    #[cfg(feature = "recast")]
    {
        cc::Build::new()
            .cpp(true)
            .std("c++17")
            .opt_level(3)
            .file("recast/shim.cpp")
            .compile("recast_shim");
        println!("cargo::rustc-link-lib=Recast");
        println!("cargo::rustc-link-lib=Detour");
    }
}
