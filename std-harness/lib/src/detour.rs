//! The records of Detour's files, version 7, as they are with 32-bit references.

use bytemuck::{Pod, Zeroable};
use trailcast::{TileCoord, Vec3};

/// The bits of a `dtPolyRef` that its tile and polygon indices share. The rest are the salt.
pub(crate) const REFERENCE_BITS: u32 = 22;

/// `DT_EXT_LINK`. Combined with a [`Side`] in a polygon's neighbours, it marks a portal to the next
/// tile.
pub(crate) const EXT_LINK: u16 = 0x8000;

/// The size of a `dtLink`. Detour fills the links in when it loads a tile.
pub(crate) const LINK_BYTES: usize = 12;

/// Detour's number, from 0 to 7, for the direction of a neighbouring tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Side(pub(crate) u8);

impl Side {
    const STEPS: [[i32; 2]; 8] =
        [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

    /// The side of `from` that `to` lies on, or `None` if the tiles aren't neighbours.
    pub(crate) fn between(from: TileCoord, to: TileCoord) -> Option<Self> {
        let step = [to.x.wrapping_sub(from.x), to.z.wrapping_sub(from.z)];
        Self::STEPS.iter().position(|&known| known == step).map(|side| Self(side as u8))
    }

    /// The tile on this side of `from`.
    pub(crate) fn neighbor(self, from: TileCoord) -> TileCoord {
        let [x, z] = Self::STEPS[usize::from(self.0)];
        TileCoord::new(from.x.wrapping_add(x), from.z.wrapping_add(z))
    }

    pub(crate) fn opposite(self) -> Self {
        Self((self.0 + 4) % 8)
    }

    /// A point's coordinate along a border on this side.
    pub(crate) fn along(self, point: Vec3) -> f32 {
        if self.0.is_multiple_of(4) { point.z } else { point.x }
    }

    /// A point of a border on this side, moved to another coordinate along it.
    pub(crate) fn with_along(self, point: Vec3, along: f32) -> Vec3 {
        if self.0.is_multiple_of(4) {
            Vec3 { z: along, ..point }
        } else {
            Vec3 { x: along, ..point }
        }
    }
}

/// RecastDemo's `NavMeshSetHeader`, which ends in a `dtNavMeshParams`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct NavMeshSetHeader {
    pub(crate) magic: u32,
    pub(crate) version: u32,
    pub(crate) tiles: u32,
    pub(crate) origin: [f32; 3],
    pub(crate) tile_size: [f32; 2],
    pub(crate) max_tiles: u32,
    pub(crate) max_polygons: u32,
}

impl NavMeshSetHeader {
    pub(crate) const MAGIC: u32 = u32::from_be_bytes(*b"MSET");
}

/// `dtMeshHeader`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DtMeshHeader {
    pub(crate) magic: u32,
    pub(crate) version: u32,
    pub(crate) coord: [i32; 2],
    pub(crate) layer: u32,
    pub(crate) user_id: u32,
    pub(crate) polygons: u32,
    pub(crate) vertices: u32,
    pub(crate) max_links: u32,
    pub(crate) details: u32,
    pub(crate) detail_vertices: u32,
    pub(crate) detail_triangles: u32,
    pub(crate) nodes: u32,
    pub(crate) connections: u32,
    /// `offMeshBase`: the index of the first off-mesh connection's polygon.
    pub(crate) first_connection: u32,
    pub(crate) agent_height: f32,
    pub(crate) agent_radius: f32,
    pub(crate) agent_climb: f32,
    pub(crate) bounds: [[f32; 3]; 2],
    /// `bvQuantFactor`: the units of a [`DtBvNode`] in one world unit.
    pub(crate) quantization_factor: f32,
}

impl DtMeshHeader {
    pub(crate) const MAGIC: u32 = u32::from_be_bytes(*b"DNAV");
}

/// `dtPoly`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DtPoly {
    pub(crate) first_link: u32,
    pub(crate) vertices: [u16; 6],
    /// For each edge: zero for a wall, a polygon's index plus one, or [`EXT_LINK`] with a [`Side`].
    pub(crate) neighbors: [u16; 6],
    pub(crate) flags: u16,
    pub(crate) len: u8,
    /// The area, with [`Self::OFF_MESH_CONNECTION`] set if the polygon stands for one.
    pub(crate) area: u8,
}

impl DtPoly {
    pub(crate) const OFF_MESH_CONNECTION: u8 = 1 << 6;
}

/// `dtPolyDetail`. A detail triangle's indices count the polygon's own vertices first, and then
/// these detail vertices.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DtPolyDetail {
    pub(crate) first_vertex: u32,
    pub(crate) first_triangle: u32,
    pub(crate) vertices: u8,
    pub(crate) triangles: u8,
    pub(crate) padding: [u8; 2],
}

/// `dtBVNode`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DtBvNode {
    pub(crate) low: [u16; 3],
    pub(crate) high: [u16; 3],
    /// In a leaf, the polygon's index. In an inner node, the negated escape offset: the number of
    /// nodes in its subtree.
    pub(crate) index: i32,
}

/// `dtOffMeshConnection`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DtOffMeshConnection {
    pub(crate) ends: [[f32; 3]; 2],
    pub(crate) radius: f32,
    pub(crate) polygon: u16,
    pub(crate) is_two_way: u8,
    /// The [`Side`] of the tile in which the connection ends, or 255 if it ends in its own tile.
    pub(crate) side: u8,
    pub(crate) id: u32,
}

const _: () = assert!(size_of::<NavMeshSetHeader>() == 40 && size_of::<DtMeshHeader>() == 100);
const _: () = assert!(size_of::<DtPoly>() == 32 && size_of::<DtPolyDetail>() == 12);
const _: () = assert!(size_of::<DtBvNode>() == 16 && size_of::<DtOffMeshConnection>() == 36);
