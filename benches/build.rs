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
    build_recast();
    #[cfg(feature = "physx")]
    shim("physx")
        .flag(format!(
            "-isystem{}",
            source_of("physx-sys", "physx").join("physx/physx/include").display()
        ))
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

/// Compiles Recast, Detour and DetourCrowd with their shims, as a game's release build would.
#[cfg(feature = "recast")]
fn build_recast() {
    let source = source_of("recastnavigation-sys", "recast").join("recastnavigation");
    let mut build = shim("recast");
    build
        .files(["shims/tile_set.cpp", "shims/crowd.cpp"])
        .define("NDEBUG", None)
        .debug(false)
        .warnings(false);
    for library in ["Recast", "Detour", "DetourCrowd"].map(|name| source.join(name)) {
        let files = library.join("Source").read_dir().expect("the library's source");
        build.include(library.join("Include")).files(files.map(|it| it.expect("a file").path()));
    }
    build.compile("recast_shim");
}

/// The folder of a crate that one of our features brings in. It comes from `cargo metadata`, since
/// neither crate exports its path.
#[cfg(any(feature = "recast", feature = "physx"))]
fn source_of(name: &str, feature: &str) -> std::path::PathBuf {
    let mut cargo = std::process::Command::new(env!("CARGO"));
    let arguments = ["metadata", "--format-version=1", "--features", feature];
    let output = cargo.args(arguments).output().expect("cargo");
    let metadata: serde_json::Value =
        serde_json::from_slice(&output.stdout).expect("cargo's metadata");
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|package| package["name"] == name)
        .and_then(|package| package["manifest_path"].as_str());
    std::path::Path::new(manifest.expect("the crate's manifest")).with_file_name("")
}
