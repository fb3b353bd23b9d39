//! Measures stack use by painting: fill the free stack with a pattern, and see later how much is
//! left.

const PAINT: u32 = 0xcccc_cccc;

/// The most stack that is painted.
const MAX_PAINTED_BYTES: usize = 64 * 1024;

unsafe extern "C" {
    /// Where the statics end. The stack grows down towards them.
    static __sheap: u32;
    static _stack_start: u32;
}

/// A stack that has been painted.
pub struct Stack {
    bottom: usize,
    /// The stack pointer when the stack was painted.
    top: usize,
}

impl Stack {
    /// Paints the free stack below the caller's frame.
    #[inline(always)]
    pub fn paint() -> Self {
        let top = stack_pointer();
        let mut word = (&raw const __sheap).addr().max(top.saturating_sub(MAX_PAINTED_BYTES));
        let painted = Self { bottom: word, top };
        while word < top {
            // SAFETY: nothing lives between the statics and the stack pointer, and the linker
            // aligns both.
            unsafe { (word as *mut u32).write_volatile(PAINT) };
            word += 4;
        }
        painted
    }

    /// The most bytes that the whole stack has held since it was painted.
    pub fn peak_bytes(&self) -> usize {
        (&raw const _stack_start).addr() - self.lowest()
    }

    /// The most bytes that have been used below the frame that painted the stack.
    pub fn depth_bytes(&self) -> usize {
        self.top - self.lowest()
    }

    fn lowest(&self) -> usize {
        // SAFETY: these are the words that were painted.
        let is_used = |&word: &usize| unsafe { (word as *const u32).read_volatile() } != PAINT;
        (self.bottom..self.top).step_by(4).find(is_used).unwrap_or(self.top)
    }
}

#[inline(always)]
fn stack_pointer() -> usize {
    let pointer: usize;
    // SAFETY: the instruction only reads a register.
    unsafe {
        #[cfg(target_arch = "arm")]
        core::arch::asm!("mov {}, sp", out(reg) pointer);
        #[cfg(target_arch = "riscv32")]
        core::arch::asm!("mv {}, sp", out(reg) pointer);
    }
    pointer
}
