//! The funnel algorithm, which finds the corners of the shortest path through a leg.
//!
//! From the apex, which is the last corner, each portal ahead narrows a funnel. When one side would
//! cross the other, the other's vertex is the next corner. Sides are compared in integers, so a
//! path that only grazes a vertex gets no corner there.

use core::cell::Cell;

use super::leg::{CachedPortal, DISCONNECTED_ROUTE, Leg};
use crate::{
    error::Result,
    math::{Vec2, Vec3},
    nav::tiles::{Anchor, DAMAGED_TILE, LoadedTiles, PolygonRef},
    tile::TilePoint,
};

/// A 2D point, in the units of the tile in which the leg starts.
pub(crate) type LegPoint = [i64; 2];

/// As [`crate::tile::orient_2d`]: positive if `c` is to the left of the line from `a` to `b`.
#[inline]
pub(super) fn orient_2d(a: LegPoint, b: LegPoint, c: LegPoint) -> i64 {
    ((b[1] - a[1]).wrapping_mul(c[0] - a[0])).wrapping_sub((b[0] - a[0]).wrapping_mul(c[1] - a[1]))
}

/// The funnel's apex or the end of one of its sides: a point at which the path enters one of the
/// leg's polygons, or ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FunnelVertex {
    pub(crate) point: LegPoint,
    /// The index in the leg of the polygon that is entered. For the leg's end, it is the leg's
    /// length.
    pub(crate) leg_index: usize,
    /// Which end of its portal the point is, if either: 0 for the right, 1 for the left.
    pub(super) side: Option<usize>,
    /// Whether this is a refraction point at which the path doesn't turn after all.
    pub(super) is_straight: bool,
}

impl FunnelVertex {
    /// A vertex that is not an end of a portal.
    pub(super) fn unattached(point: LegPoint, leg_index: usize) -> Self {
        Self { point, leg_index, side: None, is_straight: false }
    }
}

impl LoadedTiles<'_> {
    fn leg_point_of(&self, leg: &Leg<'_>, anchor: &Anchor) -> LegPoint {
        let [x, z] = self.tile_origin(anchor.polygon, leg.start.polygon);
        [x + (anchor.local.x + 0.5) as i64, z + (anchor.local.z + 0.5) as i64]
    }

    pub(crate) fn start_vertex(&self, leg: &Leg<'_>) -> FunnelVertex {
        FunnelVertex::unattached(self.leg_point_of(leg, &leg.start), 0)
    }

    pub(super) fn end_vertex(&self, leg: &Leg<'_>) -> FunnelVertex {
        FunnelVertex::unattached(self.leg_point_of(leg, &leg.end), leg.polygons.len())
    }

    /// The corner after `apex`, or `None` if the path goes straight on to `stop`.
    pub(super) fn next_corner(
        &self,
        leg: &Leg<'_>,
        apex: FunnelVertex,
        stop: FunnelVertex,
    ) -> Result<Option<FunnelVertex>> {
        let mut sides = [apex; 2];
        for leg_index in apex.leg_index + 1..stop.leg_index {
            let portal = self.leg_portal(leg, leg_index)?;
            let is_first = sides.iter().all(|side| side.leg_index == apex.leg_index);
            let orientation =
                if is_first { orient_2d(apex.point, portal[0], portal[1]) } else { 1 };
            let corner = match (orientation <= 0).then(|| overshot_end(portal, apex.point)) {
                // An apex that is on a portal, to within rounding, counts as through it.
                Some(None) => None,
                // An apex that was rounded past a portal's end would see the portal from behind.
                Some(Some((side, point))) if orientation < 0 => Some(FunnelVertex {
                    side: Some(side),
                    ..FunnelVertex::unattached(point, leg_index)
                }),
                _ => narrow(apex.point, &mut sides, portal, leg_index),
            };
            if let Some(corner) = corner {
                debug_assert!(
                    (apex.leg_index + 1..=leg_index).contains(&corner.leg_index),
                    "the apex advances"
                );
                return Ok(Some(corner));
            }
        }
        Ok(narrow(apex.point, &mut sides, [stop.point; 2], stop.leg_index)
            .filter(|corner| corner.leg_index < stop.leg_index))
    }

    /// The right and left ends of the portal by which a leg enters its polygon at `leg_index`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn leg_portal(&self, leg: &Leg<'_>, leg_index: usize) -> Result<[LegPoint; 2]> {
        let Some(&[from, into]) = leg.polygons.get(leg_index.wrapping_sub(1)..=leg_index) else {
            return Err(DISCONNECTED_ROUTE);
        };
        let between = [from.index, into.index];
        let cached = leg.portal_cache.get(leg_index);
        let ends = match cached.map(Cell::get) {
            Some(entry) if entry.between == between => entry.ends,
            _ => self.find_portal_ends(from, into)?,
        };
        cached.inspect(|cached| cached.set(CachedPortal { between, ends }));
        let [x, z] = self.tile_origin(from.index, leg.start.polygon);
        let point = |end: TilePoint| [x + i64::from(end.x), z + i64::from(end.z)];
        Ok([point(ends[0]), point(ends[1])])
    }

    #[inline(never)]
    fn find_portal_ends(&self, from: PolygonRef, into: PolygonRef) -> Result<[TilePoint; 2]> {
        let view = self.polygon(from.index).ok_or(DISCONNECTED_ROUTE)?;
        self.portal_between(&view, self.resolve(into)?).ok_or(DISCONNECTED_ROUTE)
    }

    /// Lifts a point of the portal at `leg_index` to the surface, in the world with y up. Each
    /// coordinate is given as whole tile units and an offset from them.
    pub(crate) fn position_of(
        &self,
        leg: &Leg<'_>,
        leg_index: usize,
        [x, z]: [(i64, f32); 2],
    ) -> Result<Vec3> {
        let before = leg
            .polygons
            .get(leg_index.wrapping_sub(1))
            .and_then(|polygon| self.polygon(polygon.index))
            .ok_or(DAMAGED_TILE)?;
        let origin = self.tile_origin(before.index, leg.start.polygon);
        let point = Vec2 { x: (x.0 - origin[0]) as f32 + x.1, z: (z.0 - origin[1]) as f32 + z.1 };
        let vertex = before.stored.vertices().iter().find(|vertex| vertex.to_vec2() == point);
        let height = vertex.map_or_else(
            || before.polygon().height_at(point.at_height(0.0)),
            |vertex| vertex.y.into(),
        );
        Ok(before.tile.transform().world_position(point.at_height(height)))
    }
}

/// Narrows the funnel's right and left sides to a portal. If one side would cross the other,
/// returns the other's vertex, which is the next corner.
#[inline]
fn narrow(
    apex: LegPoint,
    [right, left]: &mut [FunnelVertex; 2],
    [new_right, new_left]: [LegPoint; 2],
    leg_index: usize,
) -> Option<FunnelVertex> {
    if orient_2d(apex, right.point, new_right) >= 0 {
        if orient_2d(apex, left.point, new_right) > 0 {
            return Some(*left);
        }
        *right = FunnelVertex { side: Some(0), ..FunnelVertex::unattached(new_right, leg_index) };
    }
    if orient_2d(apex, left.point, new_left) <= 0 {
        if orient_2d(apex, right.point, new_left) < 0 {
            return Some(*right);
        }
        *left = FunnelVertex { side: Some(1), ..FunnelVertex::unattached(new_left, leg_index) };
    }
    None
}

/// The side and position of the portal's end that `point` lies beyond, along the portal's line, if
/// either.
#[inline]
fn overshot_end([right, left]: [LegPoint; 2], point: LegPoint) -> Option<(usize, LegPoint)> {
    let is_beyond = |from: LegPoint, to: LegPoint| {
        (point[0] - from[0])
            .wrapping_mul(to[0] - from[0])
            .wrapping_add((point[1] - from[1]).wrapping_mul(to[1] - from[1]))
            < 0
    };
    is_beyond(right, left).then_some((0, right)).or(is_beyond(left, right).then_some((1, left)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first corner from the origin through portals that are given right end first. Heading
    /// along +x, +z is on the right.
    fn first_corner(portals: &[[LegPoint; 2]]) -> Option<(LegPoint, usize, Option<usize>)> {
        let mut sides = [FunnelVertex::unattached([0, 0], 0); 2];
        let mut portals = portals.iter().zip(1..);
        let corner =
            portals.find_map(|(&portal, index)| narrow([0, 0], &mut sides, portal, index))?;
        Some((corner.point, corner.leg_index, corner.side))
    }

    #[test]
    fn the_corner_is_the_tightest_vertex_of_the_side_that_is_crossed() {
        let ending_at = |end| first_corner(&[[[10, 5], [10, -2]], [[20, 4], [20, -9]], [end; 2]]);
        assert_eq!(ending_at([30, 0]), None);
        assert_eq!(ending_at([30, 7]), Some(([20, 4], 2, Some(0))));
        assert_eq!(ending_at([30, -7]), Some(([10, -2], 1, Some(1))));
    }

    #[test]
    fn a_path_that_grazes_a_vertex_has_no_corner_there() {
        assert_eq!(first_corner(&[[[10, 2], [10, -2]], [[30, 6]; 2]]), None);
        assert_eq!(first_corner(&[[[10, 2], [10, -2]], [[30, -6]; 2]]), None);
    }

    #[test]
    fn a_point_is_beside_a_portal_only_beyond_an_end() {
        let beside = |z| overshot_end([[0, 5], [0, -5]], [1, z]);
        assert_eq!([6, 5, -5, -6].map(beside), [Some((0, [0, 5])), None, None, Some((1, [0, -5]))]);
    }
}
