//! The one error type, and the names that it gives to buffers and limits.

mod mismatch;

use core::fmt;

pub use mismatch::SettingMismatch;
pub(crate) use mismatch::{Setting, SettingValue};

use crate::log::log;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Why a call failed. Whatever existed before the call is still valid.
///
/// Every failure is one of these. A baker or a streamer wraps it in a
/// [`BakeError`](crate::BakeError) that adds where it happened, and `?` converts either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// A buffer that the caller provided is too small.
    Full {
        /// The buffer that ran out. Its variant says whether the sizes count bytes or items.
        buffer: Buffer,
        /// The buffer's size.
        had: usize,
        /// The size needed so far. Finishing the call may take more.
        needed: usize,
    },
    /// The input exceeds a fixed limit of the formats, so a larger buffer won't help.
    Limit(Limit),
    /// An argument or a setting is out of range.
    Invalid {
        /// The name of the argument or setting.
        what: &'static str,
        /// The values that are accepted.
        expected: &'static str,
    },
    /// A triangle names a vertex that doesn't exist.
    BadIndex {
        /// The triangle's index in the caller's list.
        triangle: u32,
        /// The vertex index that is out of range.
        vertex: u32,
    },
    /// The handle's shape, mesh, hull, tile, link or obstacle was removed or replaced.
    StaleHandle,
    /// Another shape of the scene, or another link of the navmesh, has this id.
    DuplicateId(u32),
    /// The frame already has an item of the same type and [id](crate::draw::Id). The number is the
    /// animation that both belong to.
    DuplicateItem(u32),
    /// Shapes still use the mesh or hull.
    MeshInUse,
    /// The bytes don't start at a multiple of four. Wrap an array in [`Aligned`](crate::Aligned).
    Misaligned,
    /// Baked data is truncated, corrupt or of another kind, for the reason given.
    Damaged(&'static str),
    /// Baked data has this format version, which this release can't read.
    Version(u32),
    /// Baked data can't be used without the section of this name, which this release doesn't know.
    UnknownSection([u8; 4]),
    /// Tiles were baked with another value of one setting.
    OtherSetting(SettingMismatch),
    /// Tiles were baked with other settings, among those of which a tile keeps only a checksum.
    OtherSettings,
    /// The baker could not triangulate a region's contour. Please report the level.
    Triangulation,
    /// The caller's [`Source`](crate::Source) failed, with this code of its own.
    Source(u32),
}

/// A buffer that can run out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Buffer {
    /// The bytes that hold a mesh.
    MeshStorage,
    /// The bytes used while a mesh is built.
    MeshScratch,
    /// The bytes that hold a hull.
    HullStorage,
    /// The bytes used while a hull is built.
    HullScratch,
    /// The bytes of a scene's tables.
    SceneStorage,
    /// The bytes of a scene that hold copies of meshes and hulls.
    MeshPool,
    /// A scene's slots for meshes and hulls.
    Meshes,
    /// A scene's slots for shapes.
    Shapes,
    /// The triangles that a source gives the baker at a time.
    Chunk,
    /// The bytes in which a tile is baked.
    BakeScratch,
    /// The bytes into which a tile set is written.
    TileSet,
    /// The bytes of a navmesh's tables.
    NavMeshStorage,
    /// The bytes of a navmesh that hold copies of tiles.
    TilePool,
    /// A navmesh's slots for tiles.
    Tiles,
    /// A navmesh's slots for links.
    Links,
    /// A navmesh's slots for tags whose flags aren't the default.
    Tags,
    /// A navmesh's table of the island of each polygon.
    Islands,
    /// A navmesh's bytes for the repaired blocks of its guide.
    Guide,
    /// The bytes that hold a search's nodes.
    SearchScratch,
    /// The polygons of a route, or those that a corridor has room for.
    Route,
    /// The bytes of an [index of volumes](crate::VolumeIndex).
    VolumeIndex,
    /// A link generator's room for the links of one tile.
    GeneratedLinks,
    /// The bytes of a streamer's tables.
    StreamerStorage,
    /// A streamer's slots for the tiles that it keeps.
    StreamedTiles,
    /// A streamer's slots for obstacles.
    Obstacles,
    /// The corners that each of a streamer's obstacles has room for.
    ObstacleCorners,
    /// The bytes of a crowd's tables.
    CrowdStorage,
    /// A crowd's slots for agents.
    CrowdAgents,
    /// A frame's slots for the items of one type.
    FrameBatch,
    /// The bytes of the tables that keep drawn outputs.
    OutputStorage,
    /// The slots for drawn outputs.
    Outputs,
    /// The bytes that hold the vertices, indices and text of drawn outputs.
    OutputGeometry,
    /// A schedule's slots for passes.
    Passes,
    /// The bytes that hold a recording of a bake.
    Recording,
    /// The vertex buffer that a tree's boxes are written to.
    BoxVertices,
    /// The index buffer that a tree's boxes are written to.
    BoxIndices,
    /// The bytes that hold the rays of a batch that are in flight.
    RayScratch,
}

impl Buffer {
    /// Fails with [`Error::Full`] if `needed` exceeds `had`.
    #[inline]
    pub(crate) const fn check(self, had: usize, needed: usize) -> Result<()> {
        if needed <= had { Ok(()) } else { Err(Error::Full { buffer: self, had, needed }) }
    }

    fn name_and_unit(self) -> (&'static str, &'static str) {
        match self {
            Self::MeshStorage => ("the mesh's storage", "bytes"),
            Self::MeshScratch => ("the mesh builder's scratch", "bytes"),
            Self::HullStorage => ("the hull's storage", "bytes"),
            Self::HullScratch => ("the hull builder's scratch", "bytes"),
            Self::SceneStorage => ("the scene's storage", "bytes"),
            Self::MeshPool => ("the scene's mesh pool", "bytes"),
            Self::Meshes => ("the scene's mesh table", "slots"),
            Self::Shapes => ("the scene's shape table", "slots"),
            Self::Chunk => ("the chunk", "triangles"),
            Self::BakeScratch => ("the baker's scratch", "bytes"),
            Self::TileSet => ("the tile set's buffer", "bytes"),
            Self::NavMeshStorage => ("the navmesh's storage", "bytes"),
            Self::TilePool => ("the navmesh's tile pool", "bytes"),
            Self::Tiles => ("the navmesh's tile table", "slots"),
            Self::Links => ("the navmesh's link table", "slots"),
            Self::Tags => ("the navmesh's tag table", "slots"),
            Self::Islands => ("the navmesh's island table", "polygons"),
            Self::Guide => ("the navmesh's room for its guide", "bytes"),
            Self::SearchScratch => ("the search's scratch", "bytes"),
            Self::Route => ("the room for the route", "polygons"),
            Self::VolumeIndex => ("the index of volumes", "bytes"),
            Self::GeneratedLinks => ("the room for a tile's generated links", "links"),
            Self::StreamerStorage => ("the streamer's storage", "bytes"),
            Self::StreamedTiles => ("the streamer's tile table", "slots"),
            Self::Obstacles => ("the streamer's obstacle table", "slots"),
            Self::ObstacleCorners => ("the room for an obstacle's outline", "corners"),
            Self::CrowdStorage => ("the crowd's storage", "bytes"),
            Self::CrowdAgents => ("the crowd's agent table", "slots"),
            Self::FrameBatch => ("the frame's batch", "items"),
            Self::OutputStorage => ("the outputs' storage", "bytes"),
            Self::Outputs => ("the table of outputs", "slots"),
            Self::OutputGeometry => ("the room for the outputs' geometry", "bytes"),
            Self::Passes => ("the schedule", "passes"),
            Self::Recording => ("the bake's recording", "bytes"),
            Self::BoxVertices => ("the boxes' vertex buffer", "vertices"),
            Self::BoxIndices => ("the boxes' index buffer", "indices"),
            Self::RayScratch => ("the batch's scratch", "bytes"),
        }
    }
}

/// A fixed limit. [`Limit::maximum`] gives its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Limit {
    /// Triangles in one mesh.
    MeshTriangles,
    /// Vertices of one hull.
    HullVertices,
    /// Heights along one side of a heightfield.
    HeightfieldSide,
    /// Shapes, or meshes, in one scene.
    SceneSlots,
    /// Cells between the grid's origin and a vertex that is baked.
    GridReach,
    /// Cells along a tile's side, border included.
    TileSide,
    /// Cell heights between the lowest and the highest geometry in a tile.
    TileHeight,
    /// Solid spans in one column that were separate when they were rasterised.
    ColumnSolids,
    /// Layers of solid spans, each over eight columns by two, in four rows of a tile.
    StripSolids,
    /// Walkable spans in one column.
    ColumnFloors,
    /// Walkable spans in one row of a tile.
    RowFloors,
    /// Different pairs of area and tag that volumes leave in a tile.
    TileVolumes,
    /// Regions in a tile, before they merge.
    TileRegions,
    /// Vertices on the contours of a tile.
    TileVertices,
    /// Polygons, or border portals, in a tile.
    TilePolygons,
    /// Vertices on one region's contours, or in one polygon's detail mesh.
    PatchVertices,
    /// Tiles in one navmesh at a time.
    NavMeshTiles,
    /// Links in one navmesh at a time.
    NavMeshLinks,
}

impl Limit {
    /// The largest value allowed.
    #[inline]
    pub const fn maximum(self) -> usize {
        self.maximum_and_message().0 as usize
    }

    #[inline]
    const fn maximum_and_message(self) -> (u32, &'static str) {
        match self {
            Self::MeshTriangles => (1 << 25, "triangles in a mesh; split it"),
            Self::HullVertices => (4096, "vertices on a hull; thin the points out"),
            Self::HeightfieldSide => (32_769, "heights along a heightfield's side; split it"),
            Self::SceneSlots => (1 << 20, "shapes or meshes in a scene"),
            Self::GridReach => {
                (4_000_000, "cells from the grid's origin; move the origin or enlarge the cells")
            }
            Self::TileSide => (8192, "cells along a tile's side; use smaller tiles"),
            Self::TileHeight => {
                (32_000, "cell heights in one tile; set bounds or raise the cell height")
            }
            Self::ColumnSolids => (2048, "solid spans in a column; raise the cell height"),
            Self::StripSolids => (65_535, "layers of solid spans in four rows; use smaller tiles"),
            Self::ColumnFloors => (127, "floors above one another; bake height ranges apart"),
            Self::RowFloors => (65_000, "floor cells in a row; use smaller tiles"),
            Self::TileVolumes => (191, "kinds of volume in a tile; use smaller tiles"),
            Self::TileRegions => (65_000, "regions in a tile; use smaller tiles"),
            Self::TileVertices => (65_000, "contour vertices in a tile; use smaller tiles"),
            Self::TilePolygons => (32_767, "polygons or portals in a tile; use smaller tiles"),
            Self::PatchVertices => (8000, "vertices in a region or polygon; use smaller tiles"),
            Self::NavMeshTiles => (131_000, "tiles in a navmesh; use larger tiles, or stream"),
            Self::NavMeshLinks => (1 << 20, "links in a navmesh"),
        }
    }

    /// Passes `count` through if it is within the limit.
    #[inline]
    pub(crate) const fn check(self, count: usize) -> Result<usize> {
        if count <= self.maximum() { Ok(count) } else { Err(Error::Limit(self)) }
    }
}

/// Turns a failed condition on an argument into [`Error::Invalid`].
#[inline]
pub(crate) const fn require(
    condition: bool,
    what: &'static str,
    expected: &'static str,
) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::Invalid { what, expected }) }
}

/// Turns a failed condition on baked data into [`Error::Damaged`].
pub(crate) fn require_intact(condition: bool, fault: &'static str) -> Result<()> {
    if condition {
        return Ok(());
    }
    log!(warn, "baked data is damaged: {=str}", fault);
    Err(Error::Damaged(fault))
}

// Every `Result` carries an `Error`, so a field with a wider alignment would cost a small program
// over a KiB of code.
const _: () = assert!(align_of::<Error>() == align_of::<usize>());

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Full { buffer, had, needed } => {
                let (name, unit) = buffer.name_and_unit();
                write!(out, "{name} is too small: it has {had} {unit} and needs at least {needed}")
            }
            Self::Limit(limit) => {
                let (maximum, what) = limit.maximum_and_message();
                write!(out, "more than {maximum} {what}")
            }
            Self::Invalid { what, expected } => write!(out, "{what} must be {expected}"),
            Self::BadIndex { triangle, vertex } => {
                write!(out, "triangle {triangle} uses vertex {vertex}, which doesn't exist")
            }
            Self::StaleHandle => out.write_str("the handle's object was removed or replaced"),
            Self::DuplicateId(id) => write!(out, "another shape or link already has the id {id}"),
            Self::DuplicateItem(animation) => {
                write!(
                    out,
                    "animation {animation} already has an item of this type and id in the frame"
                )
            }
            Self::MeshInUse => {
                out.write_str("shapes still use the mesh or hull; remove them first")
            }
            Self::Misaligned => out.write_str("the bytes must start at a multiple of four"),
            Self::Damaged(fault) => write!(out, "the baked data is damaged: {fault}"),
            Self::Version(version) => {
                write!(out, "the baked data has format version {version}, unknown to this release")
            }
            Self::UnknownSection(tag) => {
                let name = tag.escape_ascii();
                write!(out, "the baked data needs its section \"{name}\", unknown to this release")
            }
            Self::OtherSetting(mismatch) => write!(out, "the tiles were baked with {mismatch}"),
            Self::OtherSettings => out.write_str(
                "the tiles were baked with other settings: the slope, the clearance, the bounds, \
                 or those of the border, edges, regions, polygons or detail",
            ),
            Self::Triangulation => out.write_str("a region's outline could not be triangulated"),
            Self::Source(code) => write!(out, "the source of triangles failed with code {code}"),
        }
    }
}

impl core::error::Error for Error {}
