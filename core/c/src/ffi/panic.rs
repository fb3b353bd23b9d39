//! The panic handler of the static library.

use core::{arch::asm, panic::PanicInfo};

use crate::status::report_panic;

#[panic_handler]
fn panic(panic: &PanicInfo<'_>) -> ! {
    // The place is enough, and reading the message would link the code that formats it.
    if let Some(location) = panic.location() {
        report_panic(location);
    }
    // A trap needs no C library, and stops a debugger at the fault.
    loop {
        // SAFETY: each instruction only raises the CPU's exception.
        unsafe {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            asm!("ud2");
            #[cfg(any(target_arch = "arm", target_arch = "aarch64"))]
            asm!("udf #0");
            #[cfg(any(target_arch = "riscv32", target_arch = "riscv64"))]
            asm!("unimp");
        }
        #[cfg(target_arch = "wasm32")]
        core::arch::wasm32::unreachable();
    }
}
