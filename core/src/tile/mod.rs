//! The baked format: all that baking and navigation share.
//!
//! Inside a tile y is up and all coordinates are small integers, so every test of orientation is
//! exact. "Plan" means the ground plane, x and z.

mod format;
mod grid;
mod link;
mod polygon;
mod set;
mod subset;
mod validate;
mod view;

pub use grid::{Grid, TileCoord, TileRange};
pub use link::{DEFAULT_FLAGS, Link};
pub use polygon::Polygon;
pub use set::TileSet;
pub use view::Tile;

pub(crate) use format::{
    Edge, FORMAT, GROUP_SIZE, Group, Header, MAX_CORNERS, Neighbor, Point, Portal, Side,
    StoredPolygon, turn,
};
pub(crate) use grid::Placement;
pub(crate) use link::StoredLink;
pub(crate) use set::{Directory, SetWriter};
pub(crate) use subset::LEFT_OUT;
