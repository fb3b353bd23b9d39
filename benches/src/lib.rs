//! What the benchmarks share: their inputs, their peers, and a fair way to compare.

mod contest;
pub mod crowd;
pub mod figures;
mod levels;
mod lines;
pub mod peers;
pub mod solids;
pub mod targets;
mod town;

pub use contest::{Agreement, Answer, Bench, Entrants, OURS, is_timing};
pub use levels::{baked, levels, rays};
pub use lines::Lines;
pub use town::town;
