//! Compiles the shims over the peers whose features are on, and links them.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=shims");
    println!("cargo::rerun-if-env-changed=EMBREE_DIR");
    if cfg!(feature = "embree") {
        if let Ok(prefix) = env::var("EMBREE_DIR") {
            println!("cargo::rustc-link-search={prefix}/lib");
            println!("cargo::rustc-link-arg=-Wl,-rpath,{prefix}/lib");
        }
        println!("cargo::rustc-link-lib=embree4");
    }
    #[cfg(feature = "recast")]
    {
        shim("recast").file("shims/tile_set.cpp").compile("recast_shim");
        println!("cargo::rustc-link-lib=Recast");
        println!("cargo::rustc-link-lib=Detour");
    }
    #[cfg(feature = "physx")]
    shim("physx")
        .flag(format!("-isystem{}", physx_headers().display()))
        .flag("-fno-strict-aliasing")
        .define("NDEBUG", None)
        .define("PX_PHYSX_STATIC_LIB", None)
        .compile("physx_shim");
}

#[cfg(any(feature = "recast", feature = "physx"))]
fn shim(peer: &str) -> cc::Build {
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").opt_level(3).file(format!("shims/{peer}.cpp"));
    build
}

/// Finds PhysX's headers through `cargo metadata`, since physx-sys doesn't export their path.
#[cfg(feature = "physx")]
fn physx_headers() -> std::path::PathBuf {
    let mut cargo = std::process::Command::new(env!("CARGO"));
    let output =
        cargo.args(["metadata", "--format-version=1", "--features=physx"]).output().expect("cargo");
    let metadata: serde_json::Value =
        serde_json::from_slice(&output.stdout).expect("cargo's metadata");
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|package| package["name"] == "physx-sys")
        .and_then(|package| package["manifest_path"].as_str());
    std::path::Path::new(manifest.expect("physx-sys")).with_file_name("physx/physx/include")
}
