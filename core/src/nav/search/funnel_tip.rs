//! The tip of a funnel, which each search node carries so that its cost is nearly that of the
//! string-pulled path.
//!
//! Detour's A* bends a path at the middle of each portal. Here a node keeps the path's last corner
//! (the apex), and the next vertex on each side at which the path would have to turn. So costs
//! hardly depend on the sizes of the polygons, and the search can tell which side of an obstacle is
//! the shorter.

use bytemuck::{Pod, Zeroable};

use crate::math::{Vec2, clamp, max, nearest_integer};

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

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn unpack(
        packed: PackedFunnelTip,
        portal @ [right, left]: [Vec2; 2],
        step: f32,
    ) -> Self {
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

    /// The best point of the portal for going on to `target`, or with no target the nearest; and
    /// the length of the path from the apex to it. `unit_costs` apply before and after the portal.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn entry_point(&self, target: Option<Vec2>, unit_costs: [f32; 2]) -> (Vec2, f32) {
        let point = best_point(self.apex, self.portal, target, unit_costs);
        // A portal's own end hides none of it, though rounding says so for an apex on the portal.
        let vertex = if self.inside_right(point) < 0.0 && self.sides[0] != self.portal[0] {
            self.sides[0]
        } else if self.inside_left(point) < 0.0 && self.sides[1] != self.portal[1] {
            self.sides[1]
        } else {
            return (point, self.apex.distance(point));
        };
        let point = best_point(vertex, self.portal, target, unit_costs);
        (point, self.apex.distance(vertex) + vertex.distance(point))
    }

    /// The cost from the apex to the portal at the first cost per unit, and on to `target` at the
    /// second.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn cost_to(
        &self,
        target: Option<Vec2>,
        unit_costs @ [unit_cost, unit_cost_after]: [f32; 2],
    ) -> f32 {
        let (entry_point, length) = self.entry_point(target, unit_costs);
        unit_cost * length
            + target.map_or(0.0, |target| unit_cost_after * entry_point.distance(target))
    }
}

/// The point of a portal that makes the path from `from` through it to `target` cheapest. With two
/// costs per unit that is Snell's law, here for small angles.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn best_point(
    from: Vec2,
    portal @ [start, end]: [Vec2; 2],
    target: Option<Vec2>,
    unit_costs: [f32; 2],
) -> Vec2 {
    let Some(target) = target else { return from.closest_on_segment(portal) };
    let along = |point: Vec2| (point - start).dot(end - start);
    // The absolute value mirrors a target that is behind the portal.
    let away = |point: Vec2| (end - start).cross(point - start).abs();
    let near = away(from) * unit_costs[1];
    let far = (away(target) + 1.0) * unit_costs[0];
    start.lerp(
        end,
        clamp((along(from) * far + along(target) * near) / ((near + far) * along(end)), 0.0, 1.0),
    )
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
        let cost = tip.cost_to(Some(Vec2 { x: 400., z: 300. }), [1.0; 2]);
        assert!((cost - 500.0).abs() < 0.01, "{cost}");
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
        let cost = tip.cost_to(Some(Vec2 { x: 400., z: 400. }), [1.0; 2]);
        assert!((cost - 500.0).abs() < 0.1, "{cost}");
    }

    #[test]
    fn packing_keeps_the_apex_and_the_sides_to_within_rounding() {
        let ends = portal(400., 400., -400.);
        let (tip, _) = FunnelTip::from_point(Vec2::default()).through(portal(200., 50., -100.));
        let (tip, _) = tip.through(ends);
        let unpacked = FunnelTip::unpack(tip.pack(ends, 4.0), ends, 4.0);
        assert_eq!(unpacked.apex, Vec2::default());
        for (side, expected) in unpacked.sides.into_iter().zip(portal(200., 50., -100.)) {
            assert!(side.distance(expected) < 3.0, "{side:?}");
        }
    }
}
