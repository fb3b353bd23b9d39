//! The sample level, and what `inspect` says of any level.

pub(crate) mod analysis;
pub mod sample;
