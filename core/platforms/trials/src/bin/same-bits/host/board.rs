//! Files and output through semihosting.

use core::{ffi::CStr, fmt, panic::PanicInfo};

use semihosting::{fs::File, io::Read};

pub(crate) fn read(path: &CStr, into: &mut [u8]) {
    File::open(path).and_then(|mut file| file.read_exact(into)).expect("the file can be read");
}

pub(crate) fn print(line: fmt::Arguments<'_>) {
    semihosting::println!("{line}");
}

#[board::entry]
fn start() -> ! {
    crate::main();
    board::exit(true)
}

#[panic_handler]
fn panic(panic: &PanicInfo<'_>) -> ! {
    semihosting::eprintln!("{panic}");
    board::exit(false)
}
