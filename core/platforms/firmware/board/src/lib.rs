//! All that depends on the board: start-up, the memory map, exiting, and stack and instruction
//! counts.
//!
//! These are the boards that QEMU emulates. For a real one, change `memory/`, or use its own crate.
#![no_std]
#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

mod stack;
mod stopwatch;

#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;
pub use stack::Stack;
pub use stopwatch::Stopwatch;

/// Ends the emulator, or the debugger's session.
pub fn exit(is_success: bool) -> ! {
    semihosting::process::exit(i32::from(!is_success))
}

/// Reports a CPU fault without the logger, whose statics a stack overflow may have overwritten.
fn fault() -> ! {
    semihosting::sys::arm_compat::sys_write0(c"the CPU faulted; the stack may have overflowed\n");
    exit(false)
}

#[cfg(target_arch = "arm")]
#[cortex_m_rt::exception]
unsafe fn HardFault(_: &cortex_m_rt::ExceptionFrame) -> ! {
    fault()
}

#[cfg(target_arch = "riscv32")]
#[unsafe(export_name = "ExceptionHandler")]
extern "C" fn exception() -> ! {
    fault()
}
