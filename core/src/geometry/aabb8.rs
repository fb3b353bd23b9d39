//! Eight AABBs as a structure of arrays, so that one SIMD pass tests them all.

use bytemuck::{Pod, Zeroable};
use wide::f32x8;

use crate::math::{
    Aabb, Vec3, Vec3Batch,
    batch::{FloatBatch, HAS_SIMD, LaneSet, map_lanes},
    lanes::{lane, reduce_min},
};

/// For each axis, the eight minima and then the eight maxima.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Aabb8(pub(super) [[[f32; 8]; 2]; 3]);

/// The result of testing a query against eight boxes.
#[derive(Clone, Copy)]
pub(crate) struct BoxHits {
    /// The boxes that the query misses.
    pub(crate) misses: LaneSet,
    /// The distance to each box that is hit. It is never negative.
    pub(crate) distances: f32x8,
}

impl BoxHits {
    /// A bit for each box that is hit.
    #[inline(always)]
    pub(crate) fn lanes(&self) -> u32 {
        self.misses.bits() ^ 0xff
    }
}

impl Aabb8 {
    pub(crate) const EMPTY: Self = Self([[[f32::INFINITY; 8], [f32::NEG_INFINITY; 8]]; 3]);

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Aabb {
        let [[low_x, high_x], [low_y, high_y], [low_z, high_z]] = &self.0;
        let corner = |x, y, z| Vec3::new(lane(x, index), lane(y, index), lane(z, index));
        Aabb::new(corner(low_x, low_y, low_z), corner(high_x, high_y, high_z))
    }

    #[inline]
    pub(crate) fn set(&mut self, index: usize, bounds: &Aabb) {
        let low = bounds.min.to_array();
        let high = bounds.max.to_array();
        for (axis, faces) in self.0.iter_mut().enumerate() {
            faces[0][index % 8] = low[axis];
            faces[1][index % 8] = high[axis];
        }
    }

    /// The box around all eight. A zero comes out as +0 on every CPU.
    #[inline]
    pub(crate) fn union(&self) -> Aabb {
        let low = |axis: usize| reduce_min(self.faces(axis)[0]);
        let high = |axis: usize| 0.0 - reduce_min(-self.faces(axis)[1]);
        Aabb::new([low(0), low(1), low(2)], [high(0), high(1), high(2)])
    }

    pub(crate) fn has_nan(&self) -> bool {
        self.0.as_flattened().as_flattened().iter().any(|face| face.is_nan())
    }

    /// A bit for each box that shares a point with `bounds`, which is finite.
    #[inline(always)]
    pub(crate) fn overlapping(&self, bounds: &Aabb) -> u32 {
        self.disjoint_from(bounds).bits() ^ 0xff
    }

    /// The boxes that share no point with `bounds`.
    #[inline(always)]
    pub(crate) fn disjoint_from(&self, bounds: &Aabb) -> LaneSet {
        if !HAS_SIMD {
            return LaneSet::from_bits(self.disjoint_scalar(bounds));
        }
        let low = bounds.min.to_array();
        let high = bounds.max.to_array();
        let separated_on = |axis: usize| {
            let [low_faces, high_faces] = self.faces(axis);
            low_faces.simd_gt(high[axis]) | high_faces.simd_lt(low[axis])
        };
        LaneSet::from_mask(separated_on(0) | separated_on(1) | separated_on(2))
    }

    /// The scalar twin of [`Self::disjoint_from`], which stops testing each box at its first
    /// separating axis.
    #[inline(never)]
    pub(super) fn disjoint_scalar(&self, Aabb { min, max }: &Aabb) -> u32 {
        let [x, y, z] = &self.0;
        let mut disjoint = 0;
        for index in 0..8 {
            let is_separated = |[lows, highs]: &[[f32; 8]; 2], low: f32, high: f32| {
                lane(lows, index) > high || lane(highs, index) < low
            };
            // Game worlds are flattest along the up axis, which is usually y, so y is tested last.
            let is_disjoint = is_separated(x, min.x, max.x)
                || is_separated(z, min.z, max.z)
                || is_separated(y, min.y, max.y);
            disjoint |= u32::from(is_disjoint) << index;
        }
        disjoint
    }

    /// The distance from each box to `bounds`, with each axis multiplied by `scale`.
    #[inline(always)]
    pub(crate) fn distances(&self, bounds: &Aabb, scale: Vec3) -> f32x8 {
        let low = bounds.min.to_array();
        let high = bounds.max.to_array();
        let scale = scale.to_array();
        map_lanes(
            0xff,
            0.0,
            #[inline(always)]
            |part| {
                let gap = |axis: usize| {
                    let [low_faces, high_faces] = &self.0[axis];
                    let below = FloatBatch::splat(low[axis]) - part.load(high_faces);
                    (part.load(low_faces) - high[axis]).fast_max(below).fast_max(FloatBatch::ZERO)
                        * scale[axis]
                };
                Vec3Batch { x: gap(0), y: gap(1), z: gap(2) }.length()
            },
        )
    }

    /// Half the surface area of each box's union with `bounds`.
    #[inline(always)]
    pub(crate) fn half_areas_with(&self, bounds: &Aabb) -> f32x8 {
        let low = bounds.min.to_array();
        let high = bounds.max.to_array();
        let size = |axis: usize| {
            let [low_faces, high_faces] = self.faces(axis);
            high_faces.fast_max(high[axis].into()) - low_faces.fast_min(low[axis].into())
        };
        let x = size(0);
        let y = size(1);
        let z = size(2);
        x * y + y * z + z * x
    }

    #[inline(always)]
    fn faces(&self, axis: usize) -> [f32x8; 2] {
        [f32x8::from_array(self.0[axis][0]), f32x8::from_array(self.0[axis][1])]
    }
}
