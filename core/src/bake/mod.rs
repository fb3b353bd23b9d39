//! The streaming baker: triangles in, one navmesh tile out.
//!
//! `job.rs` is the list of stages, and each has a file of its own. `workshop.rs` has what they
//! share.

mod baker;
mod canvas;
mod chain;
mod clearance;
mod detail;
mod distance;
mod field;
mod filter;
mod ground;
mod job;
mod link;
mod mark;
mod merge;
mod observer;
mod patch;
mod pending;
mod polygons;
mod portals;
mod rasterize;
mod regions;
mod report;
mod samples;
mod seal;
mod selection;
mod settings;
mod silhouette;
mod simplify;
mod solids;
mod source;
mod strips;
mod trace;
mod triangulate;
mod volume;
mod watershed;
mod workshop;

pub use baker::{BakeError, Baker, STEP_OVERSHOOT, Step};
pub use observer::{DropReason, Event, Observer, Stage};
pub use selection::Selection;
pub use settings::Settings;
pub use source::{Chunk, Cursor, Source, Supply, WithVolumes};
pub use volume::{Obstacle, Volume};

pub(crate) use volume::Form;
