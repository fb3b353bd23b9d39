//! Eight rays against a solid each, by separating axes, to find the clear misses.
//!
//! Half of the rays that reach a solid's box miss the solid. Without this pass each would take the
//! exact test, and its branches could not be predicted.

use bytemuck::cast;
use wide::f32x8;

use crate::{
    geometry::Ray,
    math::{
        Vec3Batch,
        batch::{FloatBatch, batches, sqrt},
    },
    scene::stored_shape::{StoredShape, StoredShape8},
};

/// A clear miss passes by more than this fraction of the solid's size and distance, which is far
/// more than the exact tests' rounding.
const MARGIN: f32 = 1e-4;

/// The margin for a solid so small that squares of its size underflow.
const MIN_MARGIN: f32 = 1e-15;

/// A sphere, a capsule or a box in each lane, as a box that a radius rounds.
struct RoundedBoxes {
    centers: Vec3Batch,
    /// The vector and scalar parts of the rotations.
    rotations: (Vec3Batch, FloatBatch),
    half_extents: Vec3Batch,
    radii: FloatBatch,
}

/// A bit for each ray whose line clearly misses its shape. No other kind of shape is missed.
#[inline(always)]
pub(super) fn clear_misses(rays: [&Ray; 8], shapes: &StoredShape8) -> u32 {
    let rays = f32x8::transpose(rays.map(|ray| cast([ray.origin, ray.direction])));
    let [x, y, z, _, dx, dy, dz, _] = rays.each_ref().map(f32x8::as_array);
    let are_boxes = shapes.are(StoredShape::CUBOID);
    let are_round = shapes.are(StoredShape::SPHERE) | shapes.are(StoredShape::CAPSULE);
    let are_known = are_boxes | are_round;
    // A capsule's half length is its second parameter, and a sphere has zero there.
    let [first, second, third] = shapes.parameters;
    let half_extents = [first & are_boxes, second & are_known, third & are_boxes];
    let radii = first & are_round;

    let misses = batches(0xff).fold(0, |misses, part| {
        let [qx, qy, qz, qw] = &shapes.rotations;
        let scales = Vec3Batch::load(part, shapes.scales.each_ref()).abs();
        let half = Vec3Batch::load(part, half_extents.each_ref().map(f32x8::as_array));
        let solids = RoundedBoxes {
            centers: Vec3Batch::load(part, shapes.positions.each_ref()),
            rotations: (Vec3Batch::load(part, [qx, qy, qz]), part.load(qw)),
            half_extents: Vec3Batch {
                x: half.x * scales.x,
                y: half.y * scales.y,
                z: half.z * scales.z,
            },
            radii: part.load(radii.as_array()) * scales.x,
        };
        let gaps = solids
            .gaps_to_lines(Vec3Batch::load(part, [x, y, z]), Vec3Batch::load(part, [dx, dy, dz]));
        misses | part.lanes(gaps.simd_gt(0.0))
    });
    misses & are_known.to_bitmask()
}

impl RoundedBoxes {
    /// Above zero where an axis at right angles to the line separates it from the solid.
    #[inline(always)]
    fn gaps_to_lines(&self, origins: Vec3Batch, directions: Vec3Batch) -> FloatBatch {
        let half = self.half_extents;
        let offsets = origins - self.centers;
        let size = offsets.max_abs() + half.max_abs() + self.radii;
        let radii = self.radii + size * MARGIN + MIN_MARGIN;
        let along = self.to_local(directions);
        let moment = self.to_local(offsets.cross(directions));

        // The direction crossed with each of the box's axes.
        let across = |half: Vec3Batch, along: Vec3Batch, moment: FloatBatch| {
            let length = sqrt(along.y * along.y + along.z * along.z);
            moment.abs()
                - (half.y * along.z.abs() + half.z * along.y.abs() + radii * length)
                - size * MARGIN
        };
        let x = across(half, along, moment.x);
        let y = across(half.yzx(), along.yzx(), moment.y);
        let z = across(half.yzx().yzx(), along.yzx().yzx(), moment.z);
        // The way from the centre to the line, which is exact for a sphere.
        let distance = moment.length();
        let round = distance * (distance - radii) - along.cross(moment).abs().dot(half);
        x.fast_max(y).fast_max(z.fast_max(round))
    }

    /// Turns vectors by the inverse of each rotation.
    #[inline(always)]
    fn to_local(&self, vectors: Vec3Batch) -> Vec3Batch {
        let (axis, scalar) = self.rotations;
        let twice = FloatBatch::splat(2.0) / (axis.dot(axis) + scalar * scalar);
        let turned = vectors.cross(axis);
        vectors + (turned * scalar + turned.cross(axis)) * twice
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        math::{Transform, Vec3},
        scene::{Geometry, Shape, posed::PosedGeometry, query::ray_against_solid},
    };

    #[test]
    fn no_ray_that_the_exact_test_stops_is_culled_and_most_others_are() {
        let rng = &mut fastrand::Rng::with_seed(8);
        let point = |rng: &mut fastrand::Rng| Vec3::from([(); 3].map(|()| 2.0 * rng.f32() - 1.0));
        let mut misses = [0; 2];
        for case in 0..60_000 {
            let unit = [1.0, 1.0, 1e-20, 1e-3, 1e5][rng.usize(..5)];
            let size = point(rng).abs()
                * unit
                * Vec3::from([(); 3].map(|()| f32::from(rng.u8(..8).min(1))));
            let geometry = [
                Geometry::sphere(size.x),
                Geometry::capsule(size.x, size.y),
                Geometry::cuboid(size),
            ][case % 3];
            let scale = if case % 3 == 2 { point(rng) * 2.0 } else { Vec3::new(-1.5, 1.5, 1.5) };
            let rotation = [(); 4].map(|()| rng.f32() - 0.5);
            let transform =
                Transform::at(point(rng) * unit).with_rotation(rotation).with_scale(scale);
            let shape = StoredShape::new(&Shape::new(0, geometry).with_transform(transform), true);
            let PosedGeometry::Solid(solid) = PosedGeometry::new(&geometry, &transform, &[]) else {
                panic!("not a solid");
            };

            // Half of the rays are tangents to the solid.
            let outwards = point(rng).normalized().unwrap();
            let is_tangent = rng.bool();
            let on_surface = solid.core.support(outwards) + outwards * solid.radius;
            let target = solid.center + on_surface * if is_tangent { 1.0 } else { 3.0 * rng.f32() };
            let direction = outwards.cross(point(rng));
            let origin = target - direction * unit * [3.0, 100.0][rng.usize(..2)];
            let ray = &Ray::new(origin, direction, f32::INFINITY).unwrap();

            let mut is_hit = false;
            ray_against_solid(ray, &solid, f32::MAX, |_| is_hit = true);
            let culled = clear_misses([ray; 8], &StoredShape8::new([&shape; 8]));
            assert!(culled == 0 || (culled == 0xff && !is_hit), "{ray:?} {shape:?}");
            if !is_hit && !is_tangent && unit > 1e-9 {
                misses[usize::from(culled != 0)] += 1;
            }
        }
        assert!(misses[1] > 5 * misses[0] && misses[1] > 10_000, "{misses:?}");
    }
}
