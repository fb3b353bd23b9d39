//! A leg of a route comes in; the corners of the shortest way through it go out.
//!
//! From the last corner, the openings ahead narrow a funnel. When one side crosses the other, that
//! other's end is the next corner. The sides are compared in integers, so a way that only grazes a
//! vertex gets no corner there.

use core::cell::Cell;

use super::{
    PolygonRef,
    map::Map,
    navigator::{Anchor, BROKEN},
    route::{DISJOINTED, KnownOpening, Leg},
};
use crate::{
    error::Result,
    math::{Vec2, Vec3},
    tile::Point,
};

/// A point in plan, in the units of the tile in which the leg starts.
pub(super) type Plan = [i64; 2];

/// As [`crate::tile::turn`]: positive if `c` is to the left of the line from `a` to `b`.
#[inline]
pub(super) fn turn(a: Plan, b: Plan, c: Plan) -> i64 {
    ((b[1] - a[1]).wrapping_mul(c[0] - a[0])).wrapping_sub((b[0] - a[0]).wrapping_mul(c[1] - a[1]))
}

/// A point at which the way enters one of the leg's polygons, or after the last, ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Post {
    pub(super) plan: Plan,
    /// That polygon's place in the leg.
    pub(super) enters: usize,
    /// If it is an end of the opening: 0 for the right, or 1.
    pub(super) side: Option<usize>,
    /// Whether it is a pin at which the way doesn't turn after all.
    pub(super) is_straight: bool,
}

impl Post {
    /// One that is not an end of an opening.
    pub(super) fn free(plan: Plan, enters: usize) -> Self {
        Self { plan, enters, side: None, is_straight: false }
    }
}

impl Map<'_> {
    fn plan_of(&self, leg: &Leg<'_>, anchor: &Anchor) -> Plan {
        let [x, z] = self.corner(anchor.place, leg.start.place);
        [x + (anchor.local.x + 0.5) as i64, z + (anchor.local.z + 0.5) as i64]
    }

    pub(super) fn first_post(&self, leg: &Leg<'_>) -> Post {
        Post::free(self.plan_of(leg, &leg.start), 0)
    }

    pub(super) fn last_post(&self, leg: &Leg<'_>) -> Post {
        Post::free(self.plan_of(leg, &leg.end), leg.polygons.len())
    }

    /// The corner after `apex`, unless the way goes straight on to `stop`.
    pub(super) fn next_corner(
        &self,
        leg: &Leg<'_>,
        apex: Post,
        stop: Post,
    ) -> Result<Option<Post>> {
        let mut sides = [apex; 2];
        for enters in apex.enters + 1..stop.enters {
            let opening = self.entrance(leg, enters)?;
            let is_first = sides.iter().all(|side| side.enters == apex.enters);
            let depth = if is_first { turn(apex.plan, opening[0], opening[1]) } else { 1 };
            let corner = match (depth <= 0).then(|| end_beside(opening, apex.plan)) {
                // An apex that is on an opening, but for rounding, is as good as through it.
                Some(None) => None,
                // One that has rounded past an opening's end would see it from behind.
                Some(Some((side, plan))) if depth < 0 => {
                    Some(Post { side: Some(side), ..Post::free(plan, enters) })
                }
                _ => narrow(apex.plan, &mut sides, opening, enters),
            };
            if let Some(corner) = corner {
                return Ok(Some(corner));
            }
        }
        Ok(narrow(apex.plan, &mut sides, [stop.plan; 2], stop.enters)
            .filter(|corner| corner.enters < stop.enters))
    }

    /// The right and left ends of the opening by which a leg enters one of its polygons.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn entrance(&self, leg: &Leg<'_>, enters: usize) -> Result<[Plan; 2]> {
        let Some(&[from, into]) = leg.polygons.get(enters.wrapping_sub(1)..=enters) else {
            return Err(DISJOINTED);
        };
        let between = [from.place, into.place];
        let memo = leg.memo.get(enters);
        let ends = match memo.map(Cell::get) {
            Some(known) if known.between == between => known.ends,
            _ => self.look_up(from, into)?,
        };
        memo.inspect(|memo| memo.set(KnownOpening { between, ends }));
        let [x, z] = self.corner(from.place, leg.start.place);
        let plan = |end: Point| [x + i64::from(end.x), z + i64::from(end.z)];
        Ok([plan(ends[0]), plan(ends[1])])
    }

    #[inline(never)]
    fn look_up(&self, from: PolygonRef, into: PolygonRef) -> Result<[Point; 2]> {
        let face = self.face(from.place).ok_or(DISJOINTED)?;
        self.opening(&face, self.place(into)?).ok_or(DISJOINTED)
    }

    /// A point of an entrance on the surface, with y up. Each coordinate is whole units and more.
    pub(super) fn position_of(
        &self,
        leg: &Leg<'_>,
        enters: usize,
        [x, z]: [(i64, f32); 2],
    ) -> Result<Vec3> {
        let left = leg
            .polygons
            .get(enters.wrapping_sub(1))
            .and_then(|left| self.face(left.place))
            .ok_or(BROKEN)?;
        let corner = self.corner(left.place, leg.start.place);
        let plan = Vec2 { x: (x.0 - corner[0]) as f32 + x.1, z: (z.0 - corner[1]) as f32 + z.1 };
        let vertex = left.stored.corners().iter().find(|vertex| vertex.to_vec2() == plan);
        let height = vertex.map_or_else(
            || left.polygon().height_at(plan.at_height(0.0)),
            |vertex| vertex.y.into(),
        );
        Ok(left.tile.placement().place(plan.at_height(height)))
    }
}

/// Narrows the funnel's right and left sides to an opening. If one would cross the other, returns
/// that other instead.
#[inline]
fn narrow(
    apex: Plan,
    [right, left]: &mut [Post; 2],
    [new_right, new_left]: [Plan; 2],
    enters: usize,
) -> Option<Post> {
    if turn(apex, right.plan, new_right) >= 0 {
        if turn(apex, left.plan, new_right) > 0 {
            return Some(*left);
        }
        *right = Post { side: Some(0), ..Post::free(new_right, enters) };
    }
    if turn(apex, left.plan, new_left) <= 0 {
        if turn(apex, right.plan, new_left) < 0 {
            return Some(*right);
        }
        *left = Post { side: Some(1), ..Post::free(new_left, enters) };
    }
    None
}

/// The end of an opening that a point lies beyond, along it, if any.
#[inline]
fn end_beside([right, left]: [Plan; 2], point: Plan) -> Option<(usize, Plan)> {
    let is_beyond = |from: Plan, to: Plan| {
        (point[0] - from[0])
            .wrapping_mul(to[0] - from[0])
            .wrapping_add((point[1] - from[1]).wrapping_mul(to[1] - from[1]))
            < 0
    };
    is_beyond(right, left).then_some((0, right)).or(is_beyond(left, right).then_some((1, left)))
}
