//! Eight boxes, laid out so that one pass tests them all.

use bytemuck::{Pod, Zeroable};
use wide::f32x8;

use crate::math::{
    Aabb, Vec3, Vec3s,
    batch::{Batch, HAS_SIMD, LaneSet, collect},
    lanes::{lane, least},
};

/// For each axis, the low faces and then the high ones.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Boxes(pub(super) [[[f32; 8]; 2]; 3]);

/// How a query lies to eight boxes.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    /// The boxes that it doesn't reach.
    pub(crate) misses: LaneSet,
    /// The distance to each of the others, which isn't negative.
    pub(crate) distances: f32x8,
}

impl Reach {
    /// A bit for each box that it reaches.
    #[inline(always)]
    pub(crate) fn lanes(&self) -> u32 {
        self.misses.bits() ^ 0xff
    }
}

impl Boxes {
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
            (faces[0][index % 8], faces[1][index % 8]) = (low[axis], high[axis]);
        }
    }

    #[inline]
    pub(crate) fn union(&self) -> Aabb {
        let low = |axis: usize| least(self.faces(axis)[0]);
        let high = |axis: usize| 0.0 - least(-self.faces(axis)[1]);
        Aabb::new([low(0), low(1), low(2)], [high(0), high(1), high(2)])
    }

    pub(crate) fn has_nan(&self) -> bool {
        self.0.as_flattened().as_flattened().iter().any(|face| face.is_nan())
    }

    /// A bit for each box that shares a point with `bounds`, which is finite.
    #[inline(always)]
    pub(crate) fn overlapping(&self, bounds: &Aabb) -> u32 {
        self.apart_from(bounds).bits() ^ 0xff
    }

    /// The boxes that share no point with `bounds`.
    #[inline(always)]
    pub(crate) fn apart_from(&self, bounds: &Aabb) -> LaneSet {
        if !HAS_SIMD {
            return LaneSet::from_bits(self.apart_in_turn(bounds));
        }
        let low = bounds.min.to_array();
        let high = bounds.max.to_array();
        let along = |axis: usize| {
            let [low_faces, high_faces] = self.faces(axis);
            low_faces.simd_gt(high[axis]) | high_faces.simd_lt(low[axis])
        };
        LaneSet::from_mask(along(0) | along(1) | along(2))
    }

    /// The same without SIMD, where it pays to leave a box at the first face that rules it out.
    #[inline(never)]
    pub(super) fn apart_in_turn(&self, Aabb { min, max }: &Aabb) -> u32 {
        let [x, y, z] = &self.0;
        let mut apart = 0;
        for index in 0..8 {
            let is_beside = |[lows, highs]: &[[f32; 8]; 2], low: f32, high: f32| {
                lane(lows, index) > high || lane(highs, index) < low
            };
            // Levels spread least upwards, which is mostly along y.
            let is_apart = is_beside(x, min.x, max.x)
                || is_beside(z, min.z, max.z)
                || is_beside(y, min.y, max.y);
            apart |= u32::from(is_apart) << index;
        }
        apart
    }

    /// How far each box is from `bounds`, when a unit on each axis is as long as `scale` says.
    #[inline(always)]
    pub(crate) fn distances(&self, bounds: &Aabb, scale: Vec3) -> f32x8 {
        let low = bounds.min.to_array();
        let high = bounds.max.to_array();
        let scale = scale.to_array();
        collect(
            0xff,
            0.0,
            #[inline(always)]
            |part| {
                let gap = |axis: usize| {
                    let [low_faces, high_faces] = &self.0[axis];
                    let below = Batch::splat(low[axis]) - part.load(high_faces);
                    (part.load(low_faces) - high[axis]).fast_max(below).fast_max(Batch::ZERO)
                        * scale[axis]
                };
                Vec3s { x: gap(0), y: gap(1), z: gap(2) }.length()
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
