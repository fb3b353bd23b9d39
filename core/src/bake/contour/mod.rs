//! Contours. A compact heightfield with regions comes in; each region's [`SimplifiedContours`] go
//! out, holes included.
//!
//! `trace` walks the raw contours, `simplify` chooses which of their vertices to keep, and `mitre`
//! squares off the arcs around walls. From here on, all 2D geometry is in integers.

mod chain;
mod mitre;
mod raw;
mod simplify;
mod trace;
mod vertex_fan;
mod vertex_rows;
mod walk;

pub(super) use mitre::MitreStage;
pub(super) use raw::{RawContours, beyond};
pub(super) use simplify::{NO_VERTEX, SimplifiedContours, SimplifyStage};
pub(super) use trace::TraceStage;
pub(super) use vertex_fan::VertexFan;
