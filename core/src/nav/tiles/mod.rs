//! The loaded tiles, and everything that is looked up in them without a filter.
//!
//! In come baked tiles, off-mesh links and flags, as edits of a [`NavMesh`]. Out goes
//! [`LoadedTiles`], the read-only view in which every query finds polygons, portals, links, islands
//! and nearest points.
//!
//! The records are in `reference`, `point`, `adjacency`, `unlisted`, `tables` and the files named
//! `_table`, and `size` lays them out. `loaded`, `portals` and `snap` read them. `loading`, `links`,
//! `flags`, `islands`, `portal_listing` and `dead_ends` edit them.
//!
//! *Tile units* are the integer steps in which a tile stores its vertices, measured from that
//! tile's origin: subcells (`Grid::subcell_size`) along x and z, and cell heights along y.

mod adjacency;
mod copy;
mod dead_ends;
mod flags;
mod guide_table;
mod island_table;
mod islands;
mod link_table;
mod links;
mod loaded;
mod loading;
mod navmesh;
mod point;
mod portal_listing;
mod portal_table;
mod portals;
mod reference;
mod size;
mod snap;
mod snap_region;
mod tables;
#[cfg(test)]
mod tests;
mod unlisted;

pub use navmesh::NavMesh;
pub use point::NavPoint;
pub use reference::PolygonRef;
pub use size::NavMeshSize;
pub use tables::NavMeshUsage;

pub(crate) use loaded::{LoadedTiles, PolygonView};
pub(crate) use point::Anchor;
pub(crate) use reference::PolygonIndex;
pub(crate) use snap_region::SnapRegion;
pub(crate) use unlisted::UnlistedGround;

pub(super) use adjacency::{Adjacency, ListedPortal, PolygonSummary, Portal, PortalBatch};
pub(super) use guide_table::{GuideCode, GuideEdit};
pub(super) use link_table::LinkSlot;
pub(super) use loaded::DAMAGED_TILE;
pub(super) use portal_table::WalkOrder;
pub(super) use size::{BYTES_PER_NODE, MAX_NODES, ample_nodes, scratch_bytes_for};
pub(super) use snap::closest_on_outline;
