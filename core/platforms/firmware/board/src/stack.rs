//! Measures the stack: paint its free part, and see later how much of the paint is left.

const PAINT: u32 = 0xcccc_cccc;

/// The most that is painted.
const MOST_BYTES: usize = 64 * 1024;

unsafe extern "C" {
    /// Where the statics end. The stack grows down towards them.
    static __sheap: u32;
    static _stack_start: u32;
}

/// A stack that has been painted.
pub struct Stack {
    bottom: usize,
    painter: usize,
}

impl Stack {
    /// Paints all that is below the caller's frame.
    #[inline(always)]
    pub fn paint() -> Self {
        let painter = stack_pointer();
        let mut word = (&raw const __sheap).addr().max(painter.saturating_sub(MOST_BYTES));
        let painted = Self { bottom: word, painter };
        while word < painter {
            // SAFETY: nothing lives between the statics and the stack pointer, and the linker
            // aligns both.
            unsafe { (word as *mut u32).write_volatile(PAINT) };
            word += 4;
        }
        painted
    }

    /// The most bytes that the whole stack has held since.
    pub fn peak_bytes(&self) -> usize {
        (&raw const _stack_start).addr() - self.lowest()
    }

    /// The part of those that is below the frame that painted it.
    pub fn depth_bytes(&self) -> usize {
        self.painter - self.lowest()
    }

    fn lowest(&self) -> usize {
        // SAFETY: these are the words that were painted.
        let is_used = |&word: &usize| unsafe { (word as *const u32).read_volatile() } != PAINT;
        (self.bottom..self.painter).step_by(4).find(is_used).unwrap_or(self.painter)
    }
}

#[inline(always)]
fn stack_pointer() -> usize {
    let pointer: usize;
    // SAFETY: it only reads a register.
    unsafe {
        #[cfg(target_arch = "arm")]
        core::arch::asm!("mov {}, sp", out(reg) pointer);
        #[cfg(target_arch = "riscv32")]
        core::arch::asm!("mv {}, sp", out(reg) pointer);
    }
    pointer
}
