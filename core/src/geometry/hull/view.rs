//! The convex hull of some points, as bytes that can be saved and used in place.
//!
//! The bytes are an envelope, a [`Header`], the vertices in blocks of eight, and the triangles.
//! Queries read only the vertices. The triangles are for baking and drawing.

use bytemuck::{Pod, Zeroable};
use wide::f32x8;

use crate::{
    error::{Error, Result, intact},
    math::{
        MAX_COORDINATE, Vec3, Vec3s,
        batch::{Batch, parts},
        lanes::{lane, least_lane},
    },
    memory::{Envelope, Format, Reader},
};

pub(super) const FORMAT: Format =
    Format { magic: *b"TCHL", version: 1, other_kind: "it is not a Trailcast hull" };

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    pub(super) envelope: Envelope,
    pub(super) vertices: u32,
    pub(super) triangles: u32,
    /// The middle of its box. Vertices are stored from here, so a hull far out stays accurate.
    pub(super) center: Vec3,
    pub(super) half_extents: Vec3,
}

/// Eight vertices by axis. Spare lanes repeat the first vertex.
pub(super) type Block = [[f32; 8]; 3];

#[derive(Clone, Copy, Debug)]
pub(crate) struct HullView<'a> {
    header: &'a Header,
    blocks: &'a [Block],
    triangles: &'a [[u16; 3]],
}

impl<'a> HullView<'a> {
    /// The view of bytes that have passed [`Self::check`], or came from the builder.
    #[inline]
    pub(crate) fn of(bytes: &'a [u8]) -> Self {
        const NOTHING: &Header = &Header {
            envelope: Envelope::BLANK,
            vertices: 0,
            triangles: 0,
            center: Vec3::ZERO,
            half_extents: Vec3::ZERO,
        };
        Self::read(bytes).unwrap_or(Self { header: NOTHING, blocks: &[], triangles: &[] })
    }

    #[inline]
    fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = Reader(bytes);
        let header: &Header = reader.one()?;
        Some(Self {
            header,
            blocks: reader.many(header.vertices.div_ceil(8))?,
            triangles: reader.many(header.triangles)?,
        })
    }

    pub(crate) fn check(bytes: &'a [u8]) -> Result<()> {
        let view = Self::read(FORMAT.open(bytes)?)
            .ok_or(Error::Damaged("its sections don't fit in it"))?;
        let Header { vertices, center, half_extents, .. } = *view.header;
        let in_range = [center, half_extents]
            .iter()
            .all(|vector| vector.all_within(Vec3::splat(MAX_COORDINATE)));
        let within = (0..)
            .map_while(|index| view.vertex(index))
            .all(|vertex| vertex.all_within(half_extents));
        intact(vertices >= 4 && in_range && within, "a vertex is out of range")?;
        intact(
            view.triangles.as_flattened().iter().all(|&corner| u32::from(corner) < vertices),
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
                .map(|corner| self.vertex(corner.into()).unwrap_or_default()),
        )
    }

    /// A vertex that lies farthest in a direction. Each lane keeps its own best block.
    pub(in crate::geometry) fn support(&self, direction: Vec3) -> Vec3 {
        let backwards = Vec3s::splat(-direction);
        let mut lowest = [0.0; 8];
        let mut best_blocks = [0.0; 8];
        for part in parts(0xff) {
            let mut least = Batch::splat(f32::INFINITY);
            let mut best = Batch::ZERO;
            let mut number = Batch::ZERO;
            for block in self.blocks {
                let heights = Vec3s::load(part, block.each_ref()).dot(backwards);
                best = heights.simd_lt(least).select(number, best);
                (least, number) = (least.fast_min(heights), number + Batch::ONE);
            }
            part.store(least, &mut lowest);
            part.store(best, &mut best_blocks);
        }
        let (best, _) = least_lane(f32x8::from_array(lowest));
        self.vertex(8 * lane(&best_blocks, best) as i32 as usize + best).unwrap_or_default()
    }
}
