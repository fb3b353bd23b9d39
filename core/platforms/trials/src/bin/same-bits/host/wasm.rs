//! Files and output through the two functions that `run-wasm.mjs` provides.

use core::{
    ffi::CStr,
    fmt::{self, Write},
    panic::PanicInfo,
};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    fn read_file(path: *const u8, path_len: usize, into: *mut u8, len: usize);
    fn write_text(text: *const u8, len: usize);
}

pub(crate) fn read(path: &CStr, into: &mut [u8]) {
    // SAFETY: the host keeps within both lengths.
    unsafe { read_file(path.as_ptr().cast(), path.count_bytes(), into.as_mut_ptr(), into.len()) }
}

struct Output;

impl Write for Output {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // SAFETY: the host keeps within the length.
        unsafe { write_text(text.as_ptr(), text.len()) };
        Ok(())
    }
}

pub(crate) fn print(line: fmt::Arguments<'_>) {
    let _ = writeln!(Output, "{line}");
}

#[unsafe(no_mangle)]
extern "C" fn start() {
    crate::main();
}

#[panic_handler]
fn panic(panic: &PanicInfo<'_>) -> ! {
    print(format_args!("{panic}"));
    core::arch::wasm32::unreachable()
}
