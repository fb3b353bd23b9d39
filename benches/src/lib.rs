//! What the benchmarks share: levels and scenes, bindings to the peers, timing, and the targets.

mod batched;
mod cache_aligned;
mod comparison;
pub mod figures;
mod levels;
pub mod peers;
pub mod scene_description;
pub mod solids;
pub mod targets;
mod town;

pub use batched::{BATCH_LEN, Batched, our_batches};
pub use cache_aligned::CacheAligned;
pub use comparison::{Agreement, Bench, Implementation, Implementations, OURS, is_timing};
pub use levels::{bake_level, levels, levels_to_bake, random_rays, ray_fans};
pub use town::{town, town_in_parts};
