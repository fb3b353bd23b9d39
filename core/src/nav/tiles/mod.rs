//! The loaded tiles, and everything that is looked up in them without a filter.
//!
//! In come baked tiles, off-mesh links and flags, as edits of a [`NavMesh`]. Out goes
//! [`LoadedTiles`], the read-only view in which every query finds polygons, portals, links, islands
//! and nearest points.
//!
//! The records are in `reference`, `point`, `link_table`, `island_table`, `unlisted` and `tables`,
//! and `size` lays them out. `loaded`, `portals` and `snap` read them. `loading`, `links`, `flags`
//! and `islands` edit them.
//!
//! *Tile units* are the integer steps in which a tile stores its vertices, measured from that
//! tile's origin: subcells (`Grid::subcell_size`) along x and z, and cell heights along y.

mod flags;
mod island_table;
mod islands;
mod link_table;
mod links;
mod loaded;
mod loading;
mod navmesh;
mod point;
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

pub(crate) use unlisted::UnlistedGround;

pub(super) use link_table::LinkSlot;
pub(super) use loaded::{DAMAGED_TILE, LoadedTiles, PolygonView};
pub(super) use point::Anchor;
pub(super) use portals::Portal;
pub(super) use reference::PolygonIndex;
pub(super) use size::{BYTES_PER_NODE, MAX_NODES, scratch_bytes_for};
pub(super) use snap::closest_on_outline;
pub(super) use snap_region::SnapRegion;
