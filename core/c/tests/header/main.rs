//! Generates `include/trailcast.h` from the crate's source, and checks that the file is up to date.
//! With `TRAILCAST_WRITE_HEADER=1` it writes the file instead.

mod declarations;
mod layout;

use std::{env, fs, path::Path};

use syn::{Item, Visibility};
use trailcast_c::status::TC_VERSION;

const INCLUDES: &str = "
#ifndef TRAILCAST_H
#define TRAILCAST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern \"C\" {
#endif
";

const CLOSING: &str = "
#ifdef __cplusplus
}
#endif

#endif
";

fn parse(module: &str) -> syn::File {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("src/{module}.rs"));
    syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap()
}

/// One section for each public module, in their order.
fn header() -> String {
    let sections = parse("lib").items.into_iter().filter_map(|item| match item {
        Item::Mod(module) if matches!(module.vis, Visibility::Public(_)) => {
            Some(declarations::section(&parse(&module.ident.to_string())))
        }
        _ => None,
    });
    [include_str!("opening.h"), INCLUDES, &sections.collect::<String>(), CLOSING].concat()
}

#[test]
fn the_header_is_that_of_the_source() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("include/trailcast.h");
    if env::var_os("TRAILCAST_WRITE_HEADER").is_some() {
        fs::write(&path, header()).unwrap();
    }
    let stored = fs::read_to_string(path).unwrap();
    assert!(
        stored.lines().eq(header().lines()),
        "run `TRAILCAST_WRITE_HEADER=1 cargo test -p trailcast-c`"
    );
}

#[test]
fn the_version_is_the_crates() {
    let parts = env!("CARGO_PKG_VERSION").split('.').map(|part| part.parse::<u32>().unwrap());
    assert_eq!(TC_VERSION, parts.fold(0, |version, part| version * 100 + part));
}
