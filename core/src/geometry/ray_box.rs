//! The slab test: a ray, or a swept box, against eight boxes at once.
//!
//! No NaN can arise, because the inverse direction is finite and not zero, and box faces are
//! numbers or infinities. So the one-instruction minimum and maximum agree on every CPU.

use bytemuck::{Pod, Zeroable, cast};
use wide::{f32x4, f32x8, i32x8};

use super::{Aabb8, BoxHits, Ray};
use crate::math::{
    Aabb, Vec3,
    batch::{HAS_SIMD, LaneSet},
    lanes::{lane, to_f32x4, to_vec3},
    min,
};

/// Scales up the distance at which a ray leaves a slab, by more than its rounding error.
const EXIT_PADDING: f32 = 1.0 + 8.0 * f32::EPSILON;

/// A ray prepared for slab tests. Each field has a lane for each axis.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SlabRay {
    /// A ray's origin, or the leading faces of a swept box.
    front: f32x4,
    /// The ray's origin, or the trailing faces of a swept box, moved slightly backwards. So a box
    /// that is only touched at the start has an exit distance above zero, and no test depends on
    /// the sign of a zero.
    back: f32x4,
    /// The reciprocal of the direction. It is negative on an axis where the ray meets the high face
    /// first.
    inverse: f32x4,
    /// `inverse` times [`EXIT_PADDING`], so that padding costs nothing per box.
    padded_inverse: f32x4,
}

/// For each axis, whether a ray meets the high faces first. The answer is in bit 3, where it is
/// already their offset among the axis's sixteen faces.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct NearFaces([u32; 3]);

impl NearFaces {
    /// The near faces of the boxes on one axis, and the far ones.
    #[inline(always)]
    fn faces_of<'a>(&self, boxes: &'a Aabb8, axis: usize) -> [&'a [f32; 8]; 2] {
        let faces = boxes.0[axis].as_flattened();
        let at = |offset: usize| faces.get(offset..).and_then(<[f32]>::first_chunk);
        let near = self.0[axis] as usize & 8;
        [at(near).unwrap_or(&[0.0; 8]), at(near ^ 8).unwrap_or(&[0.0; 8])]
    }
}

impl SlabRay {
    #[inline]
    pub(crate) fn new(ray: &Ray) -> Self {
        Self::from_faces(ray.origin, ray.origin, ray.direction)
    }

    #[inline]
    pub(crate) fn swept(bounds: &Aabb, direction: Vec3) -> Self {
        Self::from_faces(to_f32x4(bounds.min), to_f32x4(bounds.max), to_f32x4(direction))
    }

    #[inline(always)]
    fn from_faces(low: f32x4, high: f32x4, direction: f32x4) -> Self {
        let inverse =
            (f32x4::ONE / direction).fast_max(f32x4::splat(-1e30)).fast_min(f32x4::splat(1e30));
        let backwards = direction.is_sign_negative();
        let front = backwards.select(low, high);
        let back = backwards.select(high, low);
        let nudge = (back.abs() * f32::EPSILON + 1e-30).copysign(direction);
        Self { front, back: back - nudge, inverse, padded_inverse: inverse * EXIT_PADDING }
    }

    /// The boxes that the ray hits within `cutoff`, and the distance at which it enters each.
    #[inline(always)]
    pub(crate) fn test_boxes(&self, boxes: &Aabb8, cutoff: f32) -> BoxHits {
        if !HAS_SIMD {
            return self.test_boxes_scalar(boxes, cutoff);
        }
        self.test_faces(boxes, &self.near_faces(), cutoff)
    }

    #[inline(always)]
    pub(crate) fn near_faces(&self) -> NearFaces {
        let backwards = self.inverse.is_sign_negative().to_bitmask();
        NearFaces([backwards << 3, backwards << 2, backwards << 1])
    }

    /// As [`Self::test_boxes`], for a caller that keeps [`Self::near_faces`].
    #[inline(always)]
    pub(crate) fn test_faces(&self, boxes: &Aabb8, near: &NearFaces, cutoff: f32) -> BoxHits {
        let x = self.slab(near.faces_of(boxes, 0), 0).intervals();
        let y = self.slab(near.faces_of(boxes, 1), 1).intervals();
        let z = self.slab(near.faces_of(boxes, 2), 2).intervals();
        intersect_intervals([x.0, y.0, z.0, f32x8::ZERO], [x.1, y.1, z.1, f32x8::splat(cutoff)])
    }

    #[inline(always)]
    fn slab<'a>(&self, [near, far]: [&'a [f32; 8]; 2], axis: usize) -> Slab<'a> {
        Slab {
            near: (near, self.front.as_array()[axis], self.inverse.as_array()[axis]),
            far: (far, self.back.as_array()[axis], self.padded_inverse.as_array()[axis]),
        }
    }

    #[inline(always)]
    fn scalar_slab<'a>(&self, boxes: &'a Aabb8, axis: usize) -> Slab<'a> {
        let near = usize::from(self.inverse.as_array()[axis].is_sign_negative());
        self.slab([&boxes.0[axis][near], &boxes.0[axis][near ^ 1]], axis)
    }

    /// The scalar twin of [`Self::test_boxes`], which stops testing each box at the first slab that
    /// rules it out. Distances are compared by their bits, as in [`intersect_intervals`].
    #[inline(never)]
    fn test_boxes_scalar(&self, boxes: &Aabb8, cutoff: f32) -> BoxHits {
        let x = self.scalar_slab(boxes, 0);
        let y = self.scalar_slab(boxes, 1);
        let z = self.scalar_slab(boxes, 2);
        let mut misses = 0;
        let mut distances = [0.0; 8];
        for (index, distance) in distances.iter_mut().enumerate() {
            let interval = &mut (0, cutoff.to_bits().cast_signed());
            // Game worlds are flattest along the up axis, which is usually y, so y is tested last.
            if x.clip(index, interval) && z.clip(index, interval) && y.clip(index, interval) {
                *distance = f32::from_bits(interval.0.cast_unsigned());
            } else {
                misses |= 1 << index;
            }
        }
        BoxHits { misses: LaneSet::from_bits(misses), distances: f32x8::from_array(distances) }
    }

    /// Where the ray's line enters and leaves one box, by exactly the arithmetic of
    /// [`Self::test_boxes`].
    #[inline(always)]
    pub(crate) fn interval_in(&self, [low, high]: [f32x4; 2]) -> [f32; 2] {
        let backwards = self.inverse.is_sign_negative();
        let entries = to_vec3((backwards.select(high, low) - self.front) * self.inverse);
        let exits = to_vec3((backwards.select(low, high) - self.back) * self.padded_inverse);
        [entries.max_element(), min(min(exits.x, exits.y), exits.z)]
    }
}

/// The near and far faces of eight boxes on one axis. Each tuple holds the faces, the ray's start
/// and its inverse direction.
struct Slab<'a> {
    near: (&'a [f32; 8], f32, f32),
    far: (&'a [f32; 8], f32, f32),
}

impl Slab<'_> {
    /// The distances at which the ray enters and leaves each box's slab.
    #[inline(always)]
    fn intervals(&self) -> (f32x8, f32x8) {
        let Self { near, far } = self;
        let load = f32x8::from_array;
        ((load(*near.0) - near.1) * near.2, (load(*far.0) - far.1) * far.2)
    }

    /// Clips an interval of the ray, given as the bits of its distances, to the slab of box
    /// `index`. Returns whether any of it is left.
    #[inline(always)]
    fn clip(&self, index: usize, (entry, exit): &mut (i32, i32)) -> bool {
        let Self { near, far } = self;
        *entry = (*entry).max(((lane(near.0, index) - near.1) * near.2).to_bits().cast_signed());
        *exit = (*exit).min(((lane(far.0, index) - far.1) * far.2).to_bits().cast_signed());
        entry <= exit
    }
}

/// Intersects four intervals in each lane, from the last entry to the first exit.
///
/// Read as signed integers, non-negative floats keep their order, and negative floats sort below
/// them all. An integer minimum takes a quarter of the time of a float's on x86, which makes rays
/// 5% faster.
#[inline(always)]
fn intersect_intervals([a, b, c, d]: [f32x8; 4], [e, f, g, h]: [f32x8; 4]) -> BoxHits {
    if cfg!(target_feature = "sse4.1") {
        let bits = cast::<f32x8, i32x8>;
        let entry = bits(a).max(bits(b)).max(bits(c).max(bits(d)));
        let exit = bits(e).min(bits(f)).min(bits(g).min(bits(h)));
        return BoxHits {
            misses: LaneSet::from_mask(cast(entry.simd_gt(exit))),
            distances: cast(entry),
        };
    }
    let entry = a.fast_max(b).fast_max(c.fast_max(d));
    let exit = e.fast_min(f).fast_min(g.fast_min(h));
    BoxHits { misses: LaneSet::from_mask(entry.simd_gt(exit)), distances: entry }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::lanes::LaneIndices;

    #[test]
    fn eight_boxes_at_once_equal_one_at_a_time() {
        let mut rng = fastrand::Rng::with_seed(3);
        // Small integers make faces, origins and zero directions coincide often.
        let mut point = || Vec3::from([(); 3].map(|()| f32::from(rng.i8(-3..=3))));
        let mut hit_count = 0;
        for _ in 0..5000 {
            let Ok(ray) = Ray::new(point(), -point(), 4.0) else { continue };
            let ray = SlabRay::new(&ray);
            let region = Aabb::around([point(), point()]);
            let mut boxes = Aabb8::EMPTY;
            (0..7).for_each(|index| boxes.set(index, &Aabb::around([point(), point()])));
            let hits = ray.test_boxes(&boxes, 4.0);
            let mask = hits.lanes();
            let entries = hits.distances.to_array();
            let scalar = ray.test_boxes_scalar(&boxes, 4.0);
            assert_eq!(scalar.lanes(), mask);
            assert_eq!(boxes.disjoint_scalar(&region), boxes.overlapping(&region) ^ 0xff);
            assert!(
                LaneIndices(mask).all(|index| scalar.distances.as_array()[index] == entries[index])
            );
            for (index, entry) in entries.into_iter().enumerate() {
                let bounds = boxes.get(index);
                let [near, far] = ray.interval_in([bounds.min, bounds.max].map(to_f32x4));
                let expected = Some(near.max(0.0)).filter(|&near| near <= far.min(4.0));
                assert_eq!((mask >> index & 1 == 1).then_some(entry), expected);
                assert_eq!(boxes.overlapping(&region) >> index & 1 == 1, bounds.overlaps(&region));
            }
            hit_count += mask.count_ones();
        }
        assert!(hit_count > 3000);
    }
}
