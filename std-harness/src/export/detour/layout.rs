//! The records of Detour's files, version 7, with 32-bit references.

use bytemuck::{Pod, Zeroable};
use trailcast::{TileCoord, Vec3};

/// A reference's bits for its tile and its polygon together. The rest count replacements.
pub(super) const REFERENCE_BITS: u32 = 22;

/// In a polygon's neighbours, with a [`Side`]: the edge leads into the next tile.
pub(super) const EXTERNAL: u16 = 0x8000;

/// The bytes of a link between polygons. Detour fills them in when it loads a tile.
pub(super) const LINK_BYTES: usize = 12;

/// The way to a tile that touches this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Side(pub(super) u8);

impl Side {
    const STEPS: [[i32; 2]; 8] =
        [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

    pub(super) fn between(from: TileCoord, to: TileCoord) -> Option<Self> {
        let step = [to.x.wrapping_sub(from.x), to.z.wrapping_sub(from.z)];
        Self::STEPS.iter().position(|&known| known == step).map(|side| Self(side as u8))
    }

    pub(super) fn beyond(self, from: TileCoord) -> TileCoord {
        let [x, z] = Self::STEPS[usize::from(self.0)];
        TileCoord::new(from.x.wrapping_add(x), from.z.wrapping_add(z))
    }

    pub(super) fn opposite(self) -> Self {
        Self((self.0 + 4) % 8)
    }

    /// A point's coordinate along a border on this side.
    pub(super) fn along(self, point: Vec3) -> f32 {
        if self.0.is_multiple_of(4) { point.z } else { point.x }
    }
}

/// RecastDemo's `NavMeshSetHeader`, which ends in a `dtNavMeshParams`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SetHeader {
    pub(super) magic: u32,
    pub(super) version: u32,
    pub(super) tiles: u32,
    pub(super) origin: [f32; 3],
    pub(super) tile_size: [f32; 2],
    pub(super) max_tiles: u32,
    pub(super) max_polygons: u32,
}

impl SetHeader {
    pub(super) const MAGIC: u32 = u32::from_be_bytes(*b"MSET");
}

/// `dtMeshHeader`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TileHeader {
    pub(super) magic: u32,
    pub(super) version: u32,
    pub(super) coord: [i32; 2],
    pub(super) layer: u32,
    pub(super) user_id: u32,
    pub(super) polygons: u32,
    pub(super) vertices: u32,
    pub(super) max_links: u32,
    pub(super) details: u32,
    pub(super) detail_vertices: u32,
    pub(super) detail_triangles: u32,
    pub(super) nodes: u32,
    pub(super) connections: u32,
    /// The polygon that stands for the first connection.
    pub(super) first_connection: u32,
    pub(super) agent_height: f32,
    pub(super) agent_radius: f32,
    pub(super) agent_climb: f32,
    pub(super) bounds: [[f32; 3]; 2],
    /// Units of a [`Node`] in one of the world's.
    pub(super) node_scale: f32,
}

impl TileHeader {
    pub(super) const MAGIC: u32 = u32::from_be_bytes(*b"DNAV");
}

/// `dtPoly`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Polygon {
    pub(super) first_link: u32,
    pub(super) corners: [u16; 6],
    /// Zero for a wall, a polygon's index plus one, or [`EXTERNAL`].
    pub(super) neighbors: [u16; 6],
    pub(super) flags: u16,
    pub(super) len: u8,
    /// With [`Self::CONNECTION`] if it stands for one.
    pub(super) area: u8,
}

impl Polygon {
    pub(super) const CONNECTION: u8 = 1 << 6;
}

/// `dtPolyDetail`. A triangle's bytes number the polygon's corners, and then these vertices.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Detail {
    pub(super) first_vertex: u32,
    pub(super) first_triangle: u32,
    pub(super) vertices: u8,
    pub(super) triangles: u8,
    pub(super) padding: [u8; 2],
}

/// `dtBVNode`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    pub(super) low: [u16; 3],
    pub(super) high: [u16; 3],
    /// A leaf's polygon; or, negated, the number of nodes in this branch.
    pub(super) index: i32,
}

/// `dtOffMeshConnection`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Connection {
    pub(super) ends: [[f32; 3]; 2],
    pub(super) radius: f32,
    pub(super) polygon: u16,
    pub(super) is_two_way: u8,
    /// The [`Side`] on which it ends, or 255 within its own tile.
    pub(super) side: u8,
    pub(super) id: u32,
}

const _: () = assert!(size_of::<SetHeader>() == 40 && size_of::<TileHeader>() == 100);
const _: () = assert!(size_of::<Polygon>() == 32 && size_of::<Detail>() == 12);
const _: () = assert!(size_of::<Node>() == 16 && size_of::<Connection>() == 36);
