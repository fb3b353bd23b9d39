//! A ray against eight boxes at once: the slab test.
//!
//! No NaN can arise, because the inverse direction is finite and not zero, and box faces are
//! numbers or infinities. So the one-instruction minimum and maximum agree on every CPU.

use bytemuck::{Pod, Zeroable};
use wide::f32x8;

use super::Ray;
use crate::math::{Aabb, Vec3, lanes::lane, max, min};

/// Eight boxes: for each axis, the low faces and then the high ones.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Boxes([[[f32; 8]; 2]; 3]);

impl Boxes {
    pub(crate) const EMPTY: Self = Self([[[f32::INFINITY; 8], [f32::NEG_INFINITY; 8]]; 3]);

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Aabb {
        let corner = |side: usize| self.0.each_ref().map(|faces| lane(&faces[side], index));
        Aabb::new(corner(0), corner(1))
    }

    #[inline]
    pub(crate) fn set(&mut self, index: usize, bounds: &Aabb) {
        let (low, high) = (bounds.min.to_array(), bounds.max.to_array());
        for (axis, faces) in self.0.iter_mut().enumerate() {
            (faces[0][index], faces[1][index]) = (low[axis], high[axis]);
        }
    }

    pub(crate) fn union(&self) -> Aabb {
        (0..8).fold(Aabb::EMPTY, |union, index| union.union(&self.get(index)))
    }

    pub(crate) fn has_nan(&self) -> bool {
        self.0.as_flattened().as_flattened().iter().any(|face| face.is_nan())
    }

    /// A bit for each box that shares a point with `bounds`, which is finite.
    #[inline]
    pub(crate) fn overlapping(&self, bounds: &Aabb) -> u32 {
        let (low, high) = (bounds.min.to_array(), bounds.max.to_array());
        let along = |axis: usize| {
            let [low_faces, high_faces] = self.0[axis].map(f32x8::from_array);
            low_faces.simd_le(high[axis]) & high_faces.simd_ge(low[axis])
        };
        (along(0) & along(1) & along(2)).to_bitmask()
    }
}

/// Stretches the distance at which a ray leaves a slab by more than rounding can have cut it.
const EXIT_PADDING: f32 = 1.0 + 8.0 * f32::EPSILON;

/// A ray made ready for slab tests.
#[derive(Clone, Copy)]
pub(crate) struct SlabRay {
    origin: [f32; 3],
    inverse: [f32; 3],
    /// `inverse` times [`EXIT_PADDING`], so that padding costs nothing per box.
    padded_inverse: [f32; 3],
    /// Whether the ray meets the high face first.
    backwards: [bool; 3],
}

impl SlabRay {
    #[inline]
    pub(crate) fn new(ray: &Ray) -> Self {
        let direction = ray.direction();
        let inverse = Vec3::splat(1.0) / direction;
        let inverse = inverse.max(Vec3::splat(-1e30)).min(Vec3::splat(1e30));
        Self {
            origin: ray.origin().to_array(),
            inverse: inverse.to_array(),
            padded_inverse: (inverse * EXIT_PADDING).to_array(),
            backwards: direction.to_array().map(f32::is_sign_negative),
        }
    }

    /// A bit for each box that the ray meets within `cutoff`, and where it enters each.
    #[inline(always)]
    pub(crate) fn enter_boxes(&self, boxes: &Boxes, cutoff: f32) -> (u32, [f32; 8]) {
        let slab = |axis: usize| {
            let (faces, backwards) = (&boxes.0[axis], self.backwards[axis]);
            let near = f32x8::from_array(faces[usize::from(backwards)]) - self.origin[axis];
            let far = f32x8::from_array(faces[usize::from(!backwards)]) - self.origin[axis];
            (near * self.inverse[axis], far * self.padded_inverse[axis])
        };
        let (x, y, z) = (slab(0), slab(1), slab(2));
        let entry = x.0.fast_max(y.0).fast_max(z.0.fast_max(f32x8::ZERO));
        let exit = x.1.fast_min(y.1).fast_min(z.1.fast_min(f32x8::splat(cutoff)));
        (entry.simd_le(exit).to_bitmask(), entry.to_array())
    }

    /// Where the ray's line enters and leaves one box, by exactly the arithmetic of
    /// [`Self::enter_boxes`].
    #[inline]
    pub(crate) fn span(&self, bounds: &Aabb) -> [f32; 2] {
        let (low, high) = (bounds.min.to_array(), bounds.max.to_array());
        let (mut entry, mut exit) = (f32::MIN, f32::MAX);
        for axis in 0..3 {
            let faces = [low[axis] - self.origin[axis], high[axis] - self.origin[axis]];
            let backwards = self.backwards[axis];
            entry = max(faces[usize::from(backwards)] * self.inverse[axis], entry);
            exit = min(faces[usize::from(!backwards)] * self.padded_inverse[axis], exit);
        }
        [entry, exit]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eight_boxes_at_once_equal_one_at_a_time() {
        let mut random = fastrand::Rng::with_seed(3);
        // Small integers make faces, origins and zero directions coincide often.
        let mut point = || Vec3::from([(); 3].map(|()| f32::from(random.i8(-3..=3))));
        let mut met = 0;
        for _ in 0..5000 {
            let Ok(ray) = Ray::new(point(), -point(), 4.0) else { continue };
            let (ray, region) = (SlabRay::new(&ray), Aabb::around([point(), point()]));
            let mut boxes = Boxes::EMPTY;
            (0..7).for_each(|index| boxes.set(index, &Aabb::around([point(), point()])));
            let (mask, entries) = ray.enter_boxes(&boxes, 4.0);
            for (index, entry) in entries.into_iter().enumerate() {
                let bounds = boxes.get(index);
                let [near, far] = ray.span(&bounds);
                let expected = Some(near.max(0.0)).filter(|&near| near <= far.min(4.0));
                assert_eq!((mask >> index & 1 == 1).then_some(entry), expected);
                assert_eq!(boxes.overlapping(&region) >> index & 1 == 1, bounds.overlaps(&region));
            }
            met += mask.count_ones();
        }
        assert!(met > 3000);
    }
}
