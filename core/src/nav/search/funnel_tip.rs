//! The tip of a funnel, which each search node carries so that its cost is nearly that of the
//! string-pulled path.
//!
//! Detour's A* bends a path at the middle of each portal. Here a node keeps the path's last corner
//! (the apex), and the next vertex on each side at which the path would have to turn. So costs
//! hardly depend on the sizes of the polygons, and the search can tell which side of an obstacle is
//! the shorter.

use bytemuck::{Pod, Zeroable};

use super::snell::snell_fraction;
use crate::{
    math::{Vec2, clamp, max, nearest_integer},
    tile::Grid,
};

/// A target that is nearer than this to a portal's line, in lengths of the portal, is moved off it.
/// Otherwise rounding could hide it behind both ends.
const LEAST_AHEAD: f32 = 1e-4;

/// The precision of a refraction point, as a fraction of its portal.
const REFRACTION_BITS: u32 = 9;

/// The funnel with which a path enters a polygon, in the units of one tile. Pairs are right and
/// then left.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FunnelTip {
    apex: Vec2,
    /// The vertices between which the apex can see. Each is an end of `portal`, or of an earlier
    /// portal.
    sides: [Vec2; 2],
    /// The portal by which the path enters the polygon.
    portal: [Vec2; 2],
}

/// A [`FunnelTip`] in eight bytes, relative to its portal. The rounding affects only which route is
/// chosen.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PackedFunnelTip {
    /// The apex's offset from the portal's right end, in steps.
    apex: [i16; 2],
    /// For each side, in 255ths: where the ray from the apex through its vertex meets the portal,
    /// and how far along that ray the vertex is.
    sides: [[u8; 2]; 2],
}

impl FunnelTip {
    /// The funnel of a path that starts at a point in the polygon, and so sees all of the polygon.
    #[inline(always)]
    pub(super) fn from_point(apex: Vec2) -> Self {
        Self { apex, sides: [apex; 2], portal: [apex; 2] }
    }

    /// The funnel of a path that goes from a point in a polygon straight to one of its portals.
    #[inline(always)]
    pub(super) fn on_portal(apex: Vec2, portal: [Vec2; 2]) -> Self {
        Self { apex, sides: portal, portal }
    }

    #[inline(always)]
    pub(super) fn apex(&self) -> Vec2 {
        self.apex
    }

    /// The step to which a packed funnel's apex is rounded: a quarter of a cell, in tile units.
    #[inline]
    pub(super) fn apex_step(grid: &Grid) -> f32 {
        (1 << grid.subcell_bits()) as f32 / 4.0
    }

    /// Packs the funnel relative to a portal, with its apex rounded to a multiple of `step`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn pack(&self, [right, left]: [Vec2; 2], step: f32) -> PackedFunnelTip {
        let offset = self.apex - right;
        let across = left - right;
        let in_255ths = |fraction: f32| nearest_integer(clamp(fraction, 0.0, 1.0) * 255.0) as u8;
        let pack_side = |vertex: Vec2, end: Vec2, at_end: u8| {
            let ray = vertex - self.apex;
            if vertex == end || vertex == self.apex {
                [at_end, 255]
            } else {
                let toward = ray.cross(across);
                [in_255ths(ray.cross(offset) / toward), in_255ths(toward / across.cross(offset))]
            }
        };
        // An apex too far back to store is brought nearer, along the line to it.
        let steps =
            offset * (1.0 / max(step, max(offset.x.abs(), offset.z.abs()) * (1.0 / 32_767.0)));
        PackedFunnelTip {
            apex: [nearest_integer(steps.x) as i16, nearest_integer(steps.z) as i16],
            sides: [pack_side(self.sides[0], right, 0), pack_side(self.sides[1], left, 255)],
        }
    }

    /// Unpacks a funnel in the polygon that it has entered, given the portal back out of that.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn unpack_from_beyond(
        packed: PackedFunnelTip,
        [left, right]: [Vec2; 2],
        step: f32,
    ) -> Self {
        let portal = [right, left];
        let [x, z] = packed.apex.map(f32::from);
        let apex = right + Vec2 { x, z } * step;
        let fraction = |part: u8| f32::from(part) * (1.0 / 255.0);
        // An apex in line with its portal, to within rounding, moves to the portal's nearest point.
        if (right - apex).cross(left - apex) <= 0.0 {
            return Self::from_point(apex.closest_on_segment(portal));
        }
        let vertex = |[along, depth]: [u8; 2]| {
            right.lerp(left, fraction(along)).lerp(apex, fraction(255 - depth.max(1)))
        };
        Self { apex, sides: [vertex(packed.sides[0]), vertex(packed.sides[1])], portal }
    }

    /// Negative if the funnel's right side hides `point` from the apex.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn inside_right(&self, point: Vec2) -> f32 {
        (self.sides[0] - self.apex).cross(point - self.apex)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn inside_left(&self, point: Vec2) -> f32 {
        (point - self.apex).cross(self.sides[1] - self.apex)
    }

    /// Moves the apex to a side's vertex. Returns the new funnel, and how far the apex moved.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn turned_at(&self, vertex: Vec2) -> (Self, f32) {
        let is_portal_end = self.portal.contains(&vertex);
        let tip = if is_portal_end {
            Self::from_point(vertex)
        } else {
            Self { apex: vertex, sides: self.portal, ..*self }
        };
        (tip, self.apex.distance(vertex))
    }

    /// Slides a funnel vertex along its ray from the apex until `point` is visible from it. This
    /// overestimates a path round two vertices, and never underestimates it.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn slide_side(&self, side: usize, point: Vec2) -> Vec2 {
        let ([vertex, end], sign) = if side == 0 {
            ([self.sides[0], self.portal[0]], 1.0)
        } else {
            ([self.sides[1], self.portal[1]], -1.0)
        };
        let ray = vertex - self.apex;
        let back = end - point;
        let behind = (end - vertex).cross(point - vertex) * sign;
        let closing = ray.cross(back) * sign;
        if behind < 0.0 && closing > 0.0 { vertex + ray * (-behind / closing) } else { vertex }
    }

    /// Narrows the funnel to a portal out of the polygon. Returns the new funnel, and the length of
    /// the path from the old apex to the new.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn through(&self, next_portal @ [right, left]: [Vec2; 2]) -> (Self, f32) {
        let mut tip = *self;
        let mut length = 0.0;
        // The path turns twice at most: at a side's vertex, and then at an end of the old portal.
        for _ in 0..2 {
            let is_hidden = [tip.inside_right(right) < 0.0, tip.inside_left(left) < 0.0];
            let vertex = if tip.inside_right(left) < 0.0 {
                tip.sides[0]
            } else if tip.inside_left(right) < 0.0 {
                tip.sides[1]
            } else {
                let sides = [
                    if is_hidden[0] { tip.slide_side(0, right) } else { right },
                    if is_hidden[1] { tip.slide_side(1, left) } else { left },
                ];
                return (Self { apex: tip.apex, sides, portal: next_portal }, length);
            };
            let (turned, distance) = tip.turned_at(vertex);
            tip = turned;
            length += distance;
        }
        (Self { apex: tip.apex, sides: next_portal, portal: next_portal }, length)
    }

    /// The length of the shortest path from the apex through the portal to `target`. A target that
    /// is behind the portal is mirrored in it, since the path must touch the portal and come back.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn length_to(&self, mut target: Vec2) -> f32 {
        let [right, left] = self.portal;
        let across = left - right;
        let ahead = (target - right).cross(across);
        if ahead < LEAST_AHEAD * across.length_squared() {
            let ahead = ahead / across.length_squared();
            target =
                target + Vec2 { x: -across.z, z: across.x } * (max(-ahead, LEAST_AHEAD) - ahead);
        }
        let vertex = if self.inside_right(target) < 0.0 {
            self.sides[0]
        } else if self.inside_left(target) < 0.0 {
            self.sides[1]
        } else {
            return self.apex.distance(target);
        };
        let end = if (right - vertex).cross(target - vertex) < 0.0 {
            right
        } else if (target - vertex).cross(left - vertex) < 0.0 {
            left
        } else {
            vertex
        };
        self.apex.distance(vertex) + vertex.distance(end) + end.distance(target)
    }

    /// The length of the shortest path from the apex to the portal.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn length_to_portal(&self) -> f32 {
        self.entry_point(|from| from.closest_on_segment(self.portal)).1
    }

    /// About the least cost from the apex to the portal at the first cost per unit, and on to
    /// `target` at the second.
    #[inline(never)]
    pub(super) fn cost_to(&self, target: Vec2, unit_costs: [f32; 2]) -> f32 {
        let (point, length) =
            self.entry_point(|from| small_angle_point(self.portal, [from, target], unit_costs));
        unit_costs[0] * length + unit_costs[1] * point.distance(target)
    }

    /// The point of the portal at which a path to `target` refracts, or with no target the nearest;
    /// and the length of the path from the apex to it. `unit_costs` apply before and after the
    /// portal.
    #[inline(never)]
    pub(super) fn refraction_point(
        &self,
        target: Option<Vec2>,
        unit_costs: [f32; 2],
    ) -> (Vec2, f32) {
        let [right, left] = self.portal;
        self.entry_point(|from| {
            let Some(target) = target else { return from.closest_on_segment(self.portal) };
            let ends = [from - right, target - right];
            right.lerp(left, snell_fraction(left - right, ends, unit_costs, REFRACTION_BITS))
        })
    }

    /// The point of the portal that `best_from` picks, as seen from the path's last corner; and the
    /// length of the path from the apex to it.
    #[inline(always)]
    fn entry_point(&self, best_from: impl Fn(Vec2) -> Vec2) -> (Vec2, f32) {
        let point = best_from(self.apex);
        // A portal's own end hides none of it, though rounding says so for an apex on the portal.
        let vertex = if self.inside_right(point) < 0.0 && self.sides[0] != self.portal[0] {
            self.sides[0]
        } else if self.inside_left(point) < 0.0 && self.sides[1] != self.portal[1] {
            self.sides[1]
        } else {
            return (point, self.apex.distance(point));
        };
        let point = best_from(vertex);
        (point, self.apex.distance(vertex) + vertex.distance(point))
    }
}

/// The point of a portal at which a path between two points obeys Snell's law for small angles.
#[inline(always)]
fn small_angle_point([start, end]: [Vec2; 2], [from, to]: [Vec2; 2], unit_costs: [f32; 2]) -> Vec2 {
    let along = |point: Vec2| (point - start).dot(end - start);
    // The absolute value mirrors a point that is behind the portal.
    let away = |point: Vec2| (end - start).cross(point - start).abs();
    let near = away(from) * unit_costs[1];
    let far = (away(to) + 1.0) * unit_costs[0];
    let fraction = (along(from) * far + along(to) * near) / ((near + far) * along(end));
    start.lerp(end, clamp(fraction, 0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A portal across a path that heads along +x, which has +z on its right.
    fn portal(x: f32, right: f32, left: f32) -> [Vec2; 2] {
        [Vec2 { x, z: right }, Vec2 { x, z: left }]
    }

    #[test]
    fn portals_in_plain_view_cost_the_straight_line() {
        let (tip, _) = FunnelTip::from_point(Vec2::default()).through(portal(100., 100., -50.));
        let (tip, apex_distance) = tip.through(portal(200., 300., 0.));
        assert_eq!((tip.apex, apex_distance), (Vec2::default(), 0.0));
        let cost = tip.length_to(Vec2 { x: 400., z: 300. });
        assert!((cost - 500.0).abs() < 0.01, "{cost}");
    }

    #[test]
    fn a_target_behind_the_portal_costs_the_way_there_and_back() {
        let (tip, _) = FunnelTip::from_point(Vec2::default()).through(portal(200., 900., -900.));
        let length = tip.length_to(Vec2 { x: 0., z: 300. });
        assert!((length - 500.0).abs() < 0.01, "{length}");
    }

    #[test]
    fn a_path_refracts_where_snell_s_law_says() {
        // At (300, 400) the sines are 4/5 and 3/5, and 3 * 4/5 = 4 * 3/5.
        let (tip, _) = FunnelTip::from_point(Vec2::default()).through(portal(300., 900., -100.));
        let (point, length) = tip.refraction_point(Some(Vec2 { x: 700., z: 700. }), [3.0, 4.0]);
        assert!(point.distance(Vec2 { x: 300., z: 400. }) < 1.0 && (length - 500.0).abs() < 1.0);
    }

    #[test]
    fn a_hidden_portal_moves_the_apex_to_the_vertex_that_hides_it() {
        for sign in [1.0, -1.0] {
            let (tip, _) = FunnelTip::from_point(Vec2::default()).through(portal(40., 30., -30.));
            let (tip, apex_distance) =
                tip.through(portal(80., 200. * sign + 10., 200. * sign - 10.));
            assert_eq!((tip.apex, apex_distance), (Vec2 { x: 40., z: 30. * sign }, 50.0));
        }
    }

    #[test]
    fn an_apex_that_is_rounded_past_its_portal_goes_straight_on() {
        let apex = Vec2 { x: 100.01, z: 0. };
        let (tip, _) = FunnelTip::from_point(apex).through(portal(100., 900., -900.));
        let cost = tip.length_to(Vec2 { x: 400., z: 400. });
        assert!((cost - 500.0).abs() < 0.1, "{cost}");
    }

    #[test]
    fn packing_keeps_the_apex_and_the_sides_to_within_rounding() {
        let ends = portal(400., 400., -400.);
        let (tip, _) = FunnelTip::from_point(Vec2::default()).through(portal(200., 50., -100.));
        let (tip, _) = tip.through(ends);
        let unpacked = FunnelTip::unpack_from_beyond(tip.pack(ends, 4.0), [ends[1], ends[0]], 4.0);
        assert_eq!(unpacked.apex, Vec2::default());
        for (side, expected) in unpacked.sides.into_iter().zip(portal(200., 50., -100.)) {
            assert!(side.distance(expected) < 3.0, "{side:?}");
        }
    }
}
