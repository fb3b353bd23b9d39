//! Eight triangles as a structure of arrays, so that one SIMD pass tests them all.

use bytemuck::{Pod, Zeroable};

use super::Aabb8;
use crate::math::{
    Vec3, Vec3Batch,
    batch::{BatchLanes, FloatBatch, batches},
    lanes::lane,
};

/// For each axis, the coordinates of the first, second and third vertices. An unused lane is a
/// point, which no ray hits.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Triangle8(pub(crate) [[[f32; 8]; 3]; 3]);

impl Triangle8 {
    #[inline]
    pub(crate) fn get(&self, index: usize) -> [Vec3; 3] {
        let [x, y, z] = &self.0;
        let vertex = |vertex: usize| {
            Vec3::new(lane(&x[vertex], index), lane(&y[vertex], index), lane(&z[vertex], index))
        };
        [vertex(0), vertex(1), vertex(2)]
    }

    #[inline]
    pub(crate) fn set(&mut self, index: usize, vertices: [Vec3; 3]) {
        let [x, y, z] = &mut self.0;
        let index = index % 8;
        for (((x, y), z), vertex) in x.iter_mut().zip(y).zip(z).zip(vertices) {
            x[index] = vertex.x;
            y[index] = vertex.y;
            z[index] = vertex.z;
        }
    }

    /// The first, second or third vertex of each triangle.
    #[inline(always)]
    pub(crate) fn vertex(&self, part: BatchLanes, vertex: usize) -> Vec3Batch {
        let [x, y, z] = &self.0;
        Vec3Batch::load(part, [&x[vertex], &y[vertex], &z[vertex]])
    }

    /// The box of each triangle in `lanes`, padded for rounding, but within its
    /// [`padded_bounds`](super::padded_bounds).
    #[inline(always)]
    pub(crate) fn boxes(&self, lanes: u32) -> Aabb8 {
        let mut boxes = Aabb8::EMPTY;
        for part in batches(lanes) {
            let range_on = |[first, second, third]: &[[f32; 8]; 3]| {
                let first = part.load(first);
                let second = part.load(second);
                let third = part.load(third);
                (first.fast_min(second).fast_min(third), first.fast_max(second).fast_max(third))
            };
            let x = range_on(&self.0[0]);
            let y = range_on(&self.0[1]);
            let z = range_on(&self.0[2]);
            let padding =
                (x.1 - x.0).fast_max(y.1 - y.0).fast_max(z.1 - z.0) * (8.0 * f32::EPSILON);
            let store = |(low, high): (FloatBatch, FloatBatch),
                         [lows, highs]: &mut [[f32; 8]; 2]| {
                part.store(low - padding, lows);
                part.store(high + padding, highs);
            };
            store(x, &mut boxes.0[0]);
            store(y, &mut boxes.0[1]);
            store(z, &mut boxes.0[2]);
        }
        boxes
    }
}
