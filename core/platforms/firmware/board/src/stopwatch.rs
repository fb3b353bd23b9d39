//! Counts instructions, under QEMU with `-icount shift=0`. They are not cycles.

/// Counts instructions from when it was started, up to 600 million.
pub struct Stopwatch(u32);

/// SysTick counts down at 25 MHz, and an instruction takes a nanosecond.
#[cfg(target_arch = "arm")]
impl Stopwatch {
    const INSTRUCTIONS_PER_TICK: u32 = 40;
    const MAX_TICKS: u32 = 0xff_ffff;

    /// Starts counting.
    pub fn start() -> Self {
        use cortex_m::peripheral::{SYST, syst::SystClkSource};
        // SAFETY: nothing else uses SysTick.
        let mut timer = unsafe { cortex_m::Peripherals::steal() }.SYST;
        if !timer.is_counter_enabled() {
            timer.set_clock_source(SystClkSource::Core);
            timer.set_reload(Self::MAX_TICKS);
            timer.clear_current();
            timer.enable_counter();
        }
        Self(SYST::get_current())
    }

    /// The instructions since the start, to the nearest 40.
    pub fn instructions(&self) -> u32 {
        let ticks = self.0.wrapping_sub(cortex_m::peripheral::SYST::get_current());
        (ticks & Self::MAX_TICKS) * Self::INSTRUCTIONS_PER_TICK
    }
}

#[cfg(target_arch = "riscv32")]
impl Stopwatch {
    /// Starts counting.
    pub fn start() -> Self {
        Self(riscv::register::minstret::read() as u32)
    }

    /// The instructions since the start.
    pub fn instructions(&self) -> u32 {
        Self::start().0.wrapping_sub(self.0)
    }
}
