//! The poly mesh and the detail mesh. Simplified contours come in; the finished tile's bytes go
//! out.
//!
//! The stages are `polygons`, `border_portals`, `detail` and `seal`. Each appends its section to a
//! [`TileDraft`].

mod border_portals;
mod detail;
mod draft;
mod ground_sampler;
mod half_edge;
mod merge;
mod polygons;
mod sample_search;
mod seal;
mod triangulate;

pub(super) use border_portals::BorderPortalStage;
pub(super) use detail::DetailMeshStage;
pub(super) use draft::TileDraft;
pub(super) use half_edge::{HalfEdge, HalfEdgeMesh, NO_EDGE};
pub(super) use polygons::PolyMeshStage;
pub(super) use seal::SealStage;
pub(super) use triangulate::Triangulator;
