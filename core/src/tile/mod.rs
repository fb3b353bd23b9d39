//! Baked tiles, and sets of them: all that baking and navigation share. The baker's bytes come in,
//! and checked views of their polygons and links go out.
//!
//! [`TileSet::bake`] bakes a level in one call. Here two threads share the work, and the result is
//! saved and opened again.
//!
//! ```
//! use trailcast::{BakeError, Result, Tile, TileSetData, prelude::*};
//!
//! let floor = [Triangle::new([[0., 0., 0.], [0., 0., 40.], [40., 0., 0.]])];
//! let settings = BakeSettings::default();
//! let grid = settings.grid()?;
//!
//! let bake_half = |half: usize| -> Result<Vec<Vec<u8>>, BakeError> {
//!     let mut baker = Baker::new(&settings, vec![0; settings.scratch_bytes(1)])?;
//!     let coords = grid.tiles_in(&floor[0].bounds()).iter().skip(half).step_by(2);
//!     coords.map(|coord| Ok(baker.bake(coord, &floor[..])?.as_bytes().to_vec())).collect()
//! };
//! let (first, second) = std::thread::scope(|scope| {
//!     let other = scope.spawn(|| bake_half(1));
//!     (bake_half(0), other.join().expect("no panic"))
//! });
//! let baked = [first?, second?].concat();
//!
//! let tiles = baked.iter().map(|bytes| Tile::from_bytes(bytes)).collect::<Result<Vec<_>>>()?;
//! let data = TileSetData::new(&settings, &floor[..], &tiles);
//! let file: Vec<u8> = TileSet::build(&data, vec![0; data.storage_bytes()])?.into_storage();
//!
//! // A set knows how it was baked. A tile is checked when it is loaded.
//! let set = TileSet::from_bytes(file)?;
//! assert!(set.settings()? == Some(settings) && set.tiles().all(|tile| tile.is_ok()));
//! # Ok::<(), trailcast::Error>(())
//! ```

// Inside a tile y is up and all coordinates are small integers, so every orientation test is exact.
// "2D" means the ground plane, x and z.

mod coord;
mod digest;
#[cfg(test)]
mod fixtures;
mod flight;
mod format;
mod grid;
mod link;
mod loose_cell;
mod point;
mod polygon;
mod sections;
mod set;
mod set_writer;
mod subset;
mod validate;
mod view;

pub use coord::{TileCoord, TileRange};
pub use flight::LinkKind;
pub use grid::Grid;
pub use link::{DEFAULT_FLAGS, Link};
pub use polygon::Polygon;
pub use set::TileSet;
pub use view::Tile;

pub(crate) use digest::{DigestSection, EmptyTile, TileDigest};
pub(crate) use flight::Flight;
pub(crate) use format::{
    BorderPortal, GROUP_SIZE, MAX_POLYGON_VERTICES, Neighbor, PolygonBounds, PolygonEdge,
    StoredPolygon, TILE_FORMAT, TileHeader,
};
pub(crate) use grid::TileTransform;
pub(crate) use link::StoredLink;
pub(crate) use loose_cell::LooseCell;
pub(crate) use point::{Side, TilePoint, orient_2d};
pub(crate) use sections::{EmptyTiles, tag};
pub(crate) use set::SetDirectory;
pub(crate) use set_writer::SetWriter;
pub(crate) use subset::LEFT_OUT;
