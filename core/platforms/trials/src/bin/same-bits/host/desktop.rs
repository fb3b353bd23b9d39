//! Files and output on Linux.

use std::{ffi::CStr, fmt, fs};

pub(crate) fn read(path: &CStr, into: &mut [u8]) {
    into.copy_from_slice(&fs::read(&*path.to_string_lossy()).expect("the file can be read"));
}

pub(crate) fn print(line: fmt::Arguments<'_>) {
    println!("{line}");
}
