//! Puts the board's linker script where `-Tboard.x` finds it.

use std::{env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    let out = env::var("OUT_DIR")?;
    let architecture = env::var("CARGO_CFG_TARGET_ARCH")?;
    let out = Path::new(&out);
    fs::copy(format!("memory/{architecture}.x"), out.join("board.x"))
        .map_err(|_| format!("there is no board for {architecture}; choose another --target"))?;
    // cortex-m-rt includes this file. The map is in board.x, as it is for RISC-V.
    fs::write(out.join("memory.x"), "")?;
    println!("cargo::rustc-link-search={}", out.display());
    println!("cargo::rerun-if-changed=memory");
    Ok(())
}
