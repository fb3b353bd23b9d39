//! Contours. A compact heightfield with regions comes in; each region's [`SimplifiedContours`] go
//! out, holes included.
//!
//! `trace` walks the raw contours, and `simplify` chooses which of their vertices to keep. From
//! here on, all 2D geometry is in integers.

mod chain;
mod simplify;
mod trace;
mod vertex_fan;

pub(super) use simplify::{NO_VERTEX, SimplifiedContours, SimplifyStage};
pub(super) use trace::{RawContours, TraceStage, beyond};
pub(super) use vertex_fan::VertexFan;
