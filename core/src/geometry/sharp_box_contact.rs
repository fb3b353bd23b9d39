//! The contact of a swept box with one triangle that it is known to hit: the separating axis test
//! again, but with an axis in each lane.
//!
//! It handles the usual contact, in which the two touch along only one direction. Where a corner
//! meets an edge or a vertex, several axes tie, and which is last depends on rounding.

use wide::f32x8;

use super::{Contact, SharpBox, edges, pair::STANDOFF, sharp_box::MIN_SPEED};
use crate::math::{
    Vec3, Vec3Batch,
    batch::{FloatBatch, batches},
    lanes::{lane, min_lane},
    max, min,
};

/// The lanes that the thirteen axes take in two groups of eight.
const GROUP_LANES: [u32; 2] = [0xff, 0x1f];

/// Axes whose directions differ by less than this angle give one normal.
const PARALLEL: f32 = 1e-4;

/// Eight unit axes in the box's frame, each turned so that the box moves forwards along it.
#[derive(Clone, Copy)]
struct AxisGroup {
    axes: [[f32; 8]; 3],
    /// The box overlaps the triangle on an axis while its centre is from `low` to `high`.
    low: [f32; 8],
    high: [f32; 8],
    speeds: [f32; 8],
    /// How far the projections overlap just before the contact.
    depths: [f32; 8],
}

impl SharpBox<'_> {
    /// The contact with a triangle, unless it has more than one normal. `bound` is the triangle's
    /// [time of impact](Self::times_of_impact), and is above zero.
    #[inline(never)]
    pub(crate) fn contact(
        &self,
        triangle: &[Vec3; 3],
        direction: Vec3,
        bound: f32,
    ) -> Option<Contact> {
        let local @ [a, b, c] = triangle.map(|vertex| vertex.dot_axes(self.axes));
        let velocity = direction.dot_axes(self.axes);
        let size = a.abs().max(b.abs()).max(c.abs()).max_element();
        let tolerance = (size + self.size()) * (4.0 * f32::EPSILON);
        let mut groups = AxisGroup::of(&local);
        for (group, lanes) in groups.iter_mut().zip(GROUP_LANES) {
            group.project(lanes, &local, self.half_extents, velocity, bound);
        }

        let [first, second] = groups.each_ref().map(|it| min_lane(f32x8::from_array(it.depths)));
        let (group, index) =
            if second.1 < first.1 { (&groups[1], second.0) } else { (&groups[0], first.0) };
        let axis = group.axis(index);
        let distance = max(lane(&group.low, index) / lane(&group.speeds, index), bound);
        let is_tied = |(group, lanes): (&AxisGroup, u32)| {
            group.touching_across(lanes, axis, distance, STANDOFF * tolerance) != 0
        };
        if groups.iter().zip(GROUP_LANES).any(is_tied) {
            return None;
        }

        let travel = velocity * distance;
        let at_contact = local.map(|vertex| vertex - travel);
        let point = self.shared_point(&at_contact, groups[0].axis(0), 4.0 * tolerance) + travel;
        let normal = -axis.combine_axes(self.axes);
        Some(Contact { distance, normal, point: point.combine_axes(self.axes) })
    }

    /// A point of a triangle that is within `margin` of the box, which it touches.
    #[inline(always)]
    fn shared_point(&self, triangle: &[Vec3; 3], normal: Vec3, margin: f32) -> Vec3 {
        let half = self.half_extents + margin;
        for (from, edge) in edges(triangle) {
            let inverse =
                Vec3::from(edge.to_array().map(|part| 1.0 / max(part.abs(), 1e-25).copysign(part)));
            let (first, second) = ((-half - from) * inverse, (half - from) * inverse);
            let entry = max(first.min(second).max_element(), 0.0);
            let exit = min(-(-first.max(second)).max_element(), 1.0);
            if entry <= exit {
                return from + edge * (0.5 * (entry + exit));
            }
        }
        // No edge touches, so the box's nearest corner lands inside the triangle.
        let towards = normal * 1.0_f32.copysign(normal.dot(triangle[0]));
        let corner =
            self.half_extents * Vec3::from(towards.to_array().map(|part| 1.0_f32.copysign(part)));
        corner + normal * normal.dot(triangle[0] - corner)
    }
}

impl AxisGroup {
    /// The thirteen axes, not yet normalised. The triangle's normal is first, and so wins a tie.
    #[inline(always)]
    fn of(triangle @ &[a, b, c]: &[Vec3; 3]) -> [Self; 2] {
        let [(_, e), (_, f), (_, g)] = edges(triangle);
        let normal = e.cross(c - a - (b - a) * (e.dot(c - a) / max(e.dot(e), 1e-36)));
        let group = |axes| Self {
            axes,
            low: [0.0; 8],
            high: [0.0; 8],
            speeds: [0.0; 8],
            depths: [f32::INFINITY; 8],
        };
        [
            group([
                [normal.x, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, e.z],
                [normal.y, 0.0, 1.0, 0.0, -e.z, -f.z, -g.z, 0.0],
                [normal.z, 0.0, 0.0, 1.0, e.y, f.y, g.y, -e.x],
            ]),
            group([
                [f.z, g.z, -e.y, -f.y, -g.y, 0.0, 0.0, 0.0],
                [0.0, 0.0, e.x, f.x, g.x, 0.0, 0.0, 0.0],
                [-f.x, -g.x, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
            ]),
        ]
    }

    #[inline(always)]
    fn axis(&self, index: usize) -> Vec3 {
        let [x, y, z] = &self.axes;
        Vec3::new(lane(x, index), lane(y, index), lane(z, index))
    }

    /// Normalises the axes, and fills in the other fields. An axis too short to have a direction
    /// becomes zero, and is never the normal.
    #[inline(always)]
    fn project(
        &mut self,
        lanes: u32,
        &[a, b, c]: &[Vec3; 3],
        half: Vec3,
        velocity: Vec3,
        bound: f32,
    ) {
        let never = FloatBatch::splat(f32::INFINITY);
        for part in batches(lanes) {
            let axes = Vec3Batch::load(part, self.axes.each_ref());
            let largest = axes.max_abs();
            let is_sound = largest.simd_gt(1e-30);
            // Scaling first keeps the squares in range.
            let axes = axes / is_sound.select(largest, never);
            let length = axes.length().fast_max(FloatBatch::splat(0.5));
            let axes = axes / length.copysign(axes.dot(Vec3Batch::splat(velocity)));
            let on_axes = |point: Vec3| axes.dot(Vec3Batch::splat(point));
            let reach = axes.abs().dot(Vec3Batch::splat(half));
            let low = on_axes(a).fast_min(on_axes(b)).fast_min(on_axes(c)) - reach + 0.0;
            let high = on_axes(a).fast_max(on_axes(b)).fast_max(on_axes(c)) + reach + 0.0;
            let speeds = on_axes(velocity).fast_max(MIN_SPEED.into());
            part.store(axes.x, &mut self.axes[0]);
            part.store(axes.y, &mut self.axes[1]);
            part.store(axes.z, &mut self.axes[2]);
            part.store(low, &mut self.low);
            part.store(high, &mut self.high);
            part.store(speeds, &mut self.speeds);
            part.store(is_sound.select(speeds * bound - low, never), &mut self.depths);
        }
    }

    /// A bit for each axis, not parallel to `axis`, on which the two overlap by less than `margin`
    /// once the box has moved by `distance`.
    #[inline(always)]
    fn touching_across(&self, lanes: u32, axis: Vec3, distance: f32, margin: f32) -> u32 {
        batches(lanes).fold(0, |touching, part| {
            let center = part.load(&self.speeds) * distance;
            let depth = (center - part.load(&self.low)).fast_min(part.load(&self.high) - center);
            let sines = Vec3Batch::load(part, self.axes.each_ref()).cross(Vec3Batch::splat(axis));
            touching
                | part.lanes(depth.simd_lt(margin)) & part.lanes(sines.max_abs().simd_gt(PARALLEL))
        })
    }
}
