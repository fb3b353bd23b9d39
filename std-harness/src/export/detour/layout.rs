//! The records of Detour's files, version 7, with 32-bit references.

use bytemuck::{Pod, Zeroable};
use trailcast::{TileCoord, Vec3};

/// The bits of a `dtPolyRef` that its tile and polygon indices share. The rest are the salt.
pub(super) const REFERENCE_BITS: u32 = 22;

/// `DT_EXT_LINK`. Combined with a [`Side`] in a polygon's neighbours, it marks a portal to the next
/// tile.
pub(super) const EXT_LINK: u16 = 0x8000;

/// The size of a `dtLink`. Detour fills the links in when it loads a tile.
pub(super) const LINK_BYTES: usize = 12;

/// Detour's number, from 0 to 7, for the direction of a neighbouring tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Side(pub(super) u8);

impl Side {
    const STEPS: [[i32; 2]; 8] =
        [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

    /// The side of `from` that `to` lies on, or `None` if the tiles aren't neighbours.
    pub(super) fn between(from: TileCoord, to: TileCoord) -> Option<Self> {
        let step = [to.x.wrapping_sub(from.x), to.z.wrapping_sub(from.z)];
        Self::STEPS.iter().position(|&known| known == step).map(|side| Self(side as u8))
    }

    /// The tile on this side of `from`.
    pub(super) fn neighbor(self, from: TileCoord) -> TileCoord {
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

    /// A point of a border on this side, moved to another coordinate along it.
    pub(super) fn with_along(self, point: Vec3, along: f32) -> Vec3 {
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
pub(super) struct NavMeshSetHeader {
    pub(super) magic: u32,
    pub(super) version: u32,
    pub(super) tiles: u32,
    pub(super) origin: [f32; 3],
    pub(super) tile_size: [f32; 2],
    pub(super) max_tiles: u32,
    pub(super) max_polygons: u32,
}

impl NavMeshSetHeader {
    pub(super) const MAGIC: u32 = u32::from_be_bytes(*b"MSET");
}

/// `dtMeshHeader`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct DtMeshHeader {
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
    /// `offMeshBase`: the index of the first off-mesh connection's polygon.
    pub(super) first_connection: u32,
    pub(super) agent_height: f32,
    pub(super) agent_radius: f32,
    pub(super) agent_climb: f32,
    pub(super) bounds: [[f32; 3]; 2],
    /// `bvQuantFactor`: the units of a [`DtBvNode`] in one world unit.
    pub(super) quantization_factor: f32,
}

impl DtMeshHeader {
    pub(super) const MAGIC: u32 = u32::from_be_bytes(*b"DNAV");
}

/// `dtPoly`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct DtPoly {
    pub(super) first_link: u32,
    pub(super) vertices: [u16; 6],
    /// For each edge: zero for a wall, a polygon's index plus one, or [`EXT_LINK`] with a [`Side`].
    pub(super) neighbors: [u16; 6],
    pub(super) flags: u16,
    pub(super) len: u8,
    /// The area, with [`Self::OFF_MESH_CONNECTION`] set if the polygon stands for one.
    pub(super) area: u8,
}

impl DtPoly {
    pub(super) const OFF_MESH_CONNECTION: u8 = 1 << 6;
}

/// `dtPolyDetail`. A detail triangle's indices count the polygon's own vertices first, and then
/// these detail vertices.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct DtPolyDetail {
    pub(super) first_vertex: u32,
    pub(super) first_triangle: u32,
    pub(super) vertices: u8,
    pub(super) triangles: u8,
    pub(super) padding: [u8; 2],
}

/// `dtBVNode`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct DtBvNode {
    pub(super) low: [u16; 3],
    pub(super) high: [u16; 3],
    /// In a leaf, the polygon's index. In an inner node, the negated escape offset: the number of
    /// nodes in its subtree.
    pub(super) index: i32,
}

/// `dtOffMeshConnection`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct DtOffMeshConnection {
    pub(super) ends: [[f32; 3]; 2],
    pub(super) radius: f32,
    pub(super) polygon: u16,
    pub(super) is_two_way: u8,
    /// The [`Side`] of the tile in which the connection ends, or 255 if it ends in its own tile.
    pub(super) side: u8,
    pub(super) id: u32,
}

const _: () = assert!(size_of::<NavMeshSetHeader>() == 40 && size_of::<DtMeshHeader>() == 100);
const _: () = assert!(size_of::<DtPoly>() == 32 && size_of::<DtPolyDetail>() == 12);
const _: () = assert!(size_of::<DtBvNode>() == 16 && size_of::<DtOffMeshConnection>() == 36);
