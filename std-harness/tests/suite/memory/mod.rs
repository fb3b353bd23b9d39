//! The memory contract: no allocation, sizes known in advance, and errors that name a full buffer.

mod allocation;
mod buffer_limits;
mod device_budgets;
mod sizing;
