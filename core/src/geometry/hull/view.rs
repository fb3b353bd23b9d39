//! The stored format of a convex hull, its check on loading, and a view that reads it in place.
//!
//! The bytes are an envelope, a [`HullHeader`], the vertices in blocks of eight, and the triangles.
//! Queries read only the vertices. The triangles are for baking and drawing.

use bytemuck::{Pod, Zeroable};
use wide::f32x8;

use crate::{
    error::{Error, Result, require_intact},
    math::{
        MAX_COORDINATE, Vec3, Vec3Batch,
        batch::{FloatBatch, batches},
        lanes::{lane, min_lane},
    },
    memory::{Envelope, SectionReader, StoredFormat},
};

pub(super) const FORMAT: StoredFormat = StoredFormat {
    magic: *b"TCHL",
    version: 1,
    is_summed: false,
    wrong_magic_message: "it is not a Trailcast hull",
};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct HullHeader {
    pub(super) envelope: Envelope,
    pub(super) vertices: u32,
    pub(super) triangles: u32,
    /// The centre of the hull's bounding box. Vertices are stored relative to it, so a hull far
    /// from the origin stays accurate.
    pub(super) center: Vec3,
    pub(super) half_extents: Vec3,
}

/// Eight vertices as a structure of arrays. Unused lanes repeat the hull's first vertex.
pub(super) type VertexBlock = [[f32; 8]; 3];

#[derive(Clone, Copy, Debug)]
pub(crate) struct HullView<'a> {
    header: &'a HullHeader,
    blocks: &'a [VertexBlock],
    triangles: &'a [[u16; 3]],
}

impl<'a> HullView<'a> {
    /// The view of bytes that have passed [`Self::check`], or came from the builder.
    #[inline]
    pub(crate) fn from_checked_bytes(bytes: &'a [u8]) -> Self {
        const EMPTY_HEADER: &HullHeader = &HullHeader {
            envelope: Envelope::BLANK,
            vertices: 0,
            triangles: 0,
            center: Vec3::ZERO,
            half_extents: Vec3::ZERO,
        };
        Self::read(bytes).unwrap_or(Self { header: EMPTY_HEADER, blocks: &[], triangles: &[] })
    }

    #[inline]
    fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = SectionReader(bytes);
        let header: &HullHeader = reader.read()?;
        Some(Self {
            header,
            blocks: reader.read_slice(header.vertices.div_ceil(8))?,
            triangles: reader.read_slice(header.triangles)?,
        })
    }

    pub(crate) fn check(bytes: &'a [u8]) -> Result<()> {
        let view = Self::read(FORMAT.open(bytes)?)
            .ok_or(Error::Damaged("its sections don't fit in it"))?;
        let HullHeader { vertices, center, half_extents, .. } = *view.header;
        let in_range = [center, half_extents]
            .iter()
            .all(|vector| vector.all_within(Vec3::splat(MAX_COORDINATE)));
        let within = (0..)
            .map_while(|index| view.vertex(index))
            .all(|vertex| vertex.all_within(half_extents));
        require_intact(vertices >= 4 && in_range && within, "a vertex is out of range")?;
        require_intact(
            view.triangles.as_flattened().iter().all(|&vertex| u32::from(vertex) < vertices),
            "a triangle is out of range",
        )
    }

    #[inline]
    pub(in crate::geometry) fn center(&self) -> Vec3 {
        self.header.center
    }

    #[inline]
    pub(crate) fn half_extents(&self) -> Vec3 {
        self.header.half_extents
    }

    #[inline]
    pub(super) fn vertex_count(&self) -> usize {
        self.header.vertices as usize
    }

    #[inline]
    pub(super) fn vertex(&self, index: usize) -> Option<Vec3> {
        Some(self.blocks.get(index / 8)?.each_ref().map(|values| lane(values, index)).into())
    }

    pub(in crate::geometry) fn triangle(&self, index: u32) -> Option<[Vec3; 3]> {
        Some(
            self.triangles
                .get(index as usize)?
                .map(|vertex| self.vertex(vertex.into()).unwrap_or_default()),
        )
    }

    /// The support point: a vertex that lies farthest in `direction`. Each lane tracks its own best
    /// block, and the lanes are compared at the end.
    pub(in crate::geometry) fn support(&self, direction: Vec3) -> Vec3 {
        let negated = Vec3Batch::splat(-direction);
        let mut lane_minima = [0.0; 8];
        let mut best_blocks = [0.0; 8];
        for part in batches(0xff) {
            let mut minimum = FloatBatch::splat(f32::INFINITY);
            let mut best = FloatBatch::ZERO;
            let mut block_index = FloatBatch::ZERO;
            for block in self.blocks {
                let projections = Vec3Batch::load(part, block.each_ref()).dot(negated);
                best = projections.simd_lt(minimum).select(block_index, best);
                minimum = minimum.fast_min(projections);
                block_index += FloatBatch::ONE;
            }
            part.store(minimum, &mut lane_minima);
            part.store(best, &mut best_blocks);
        }
        let (best, _) = min_lane(f32x8::from_array(lane_minima));
        self.vertex(8 * lane(&best_blocks, best) as i32 as usize + best).unwrap_or_default()
    }
}
