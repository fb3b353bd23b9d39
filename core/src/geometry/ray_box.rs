//! A ray, or a box that moves, against eight boxes at once: the slab test.
//!
//! No NaN can arise, because the inverse direction is finite and not zero, and box faces are
//! numbers or infinities. So the one-instruction minimum and maximum agree on every CPU.

use wide::f32x8;

use super::{Boxes, Ray};
use crate::math::{Aabb, Vec3, max, min};

/// Stretches the distance at which a ray leaves a slab by more than rounding can have cut it.
const EXIT_PADDING: f32 = 1.0 + 8.0 * f32::EPSILON;

/// A ray made ready for slab tests.
#[derive(Clone, Copy)]
pub(crate) struct SlabRay {
    /// A ray's origin, or the front faces of a box that moves.
    front: [f32; 3],
    /// The origin again, or the box's back faces.
    back: [f32; 3],
    inverse: [f32; 3],
    /// `inverse` times [`EXIT_PADDING`], so that padding costs nothing per box.
    padded_inverse: [f32; 3],
    /// Whether the ray meets the high face first.
    backwards: [bool; 3],
}

impl SlabRay {
    #[inline]
    pub(crate) fn new(ray: &Ray) -> Self {
        Self::swept(&Aabb::new(ray.origin(), ray.origin()), ray.direction())
    }

    #[inline]
    pub(crate) fn swept(bounds: &Aabb, direction: Vec3) -> Self {
        let inverse = Vec3::splat(1.0) / direction;
        let inverse = inverse.max(Vec3::splat(-1e30)).min(Vec3::splat(1e30));
        let backwards = direction.to_array().map(f32::is_sign_negative);
        let (low, high) = (bounds.min.to_array(), bounds.max.to_array());
        Self {
            front: [0, 1, 2].map(|axis| if backwards[axis] { low[axis] } else { high[axis] }),
            back: [0, 1, 2].map(|axis| if backwards[axis] { high[axis] } else { low[axis] }),
            inverse: inverse.to_array(),
            padded_inverse: (inverse * EXIT_PADDING).to_array(),
            backwards,
        }
    }

    /// A bit for each box that the ray meets within `cutoff`, and where it enters each.
    #[inline(always)]
    pub(crate) fn enter_boxes(&self, boxes: &Boxes, cutoff: f32) -> (u32, [f32; 8]) {
        let slab = |axis: usize| {
            let (faces, backwards) = (&boxes.0[axis], self.backwards[axis]);
            let near = f32x8::from_array(faces[usize::from(backwards)]) - self.front[axis];
            let far = f32x8::from_array(faces[usize::from(!backwards)]) - self.back[axis];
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
            let (faces, backwards) = ([low[axis], high[axis]], self.backwards[axis]);
            entry =
                max((faces[usize::from(backwards)] - self.front[axis]) * self.inverse[axis], entry);
            exit = min(
                (faces[usize::from(!backwards)] - self.back[axis]) * self.padded_inverse[axis],
                exit,
            );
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
