//! The funnel algorithm, which finds the corners of the shortest path through a leg.
//!
//! From the apex, which is the last corner, each portal ahead narrows a funnel. When one side would
//! cross the other, the other's vertex is the next corner. Sides are compared in integers, so a
//! path that only grazes a vertex gets no corner there.

use super::{
    leg::Leg,
    leg_point::{LegPoint, cross},
};
use crate::{error::Result, nav::tiles::LoadedTiles};

/// One of a portal's two ends, as seen on the way through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hand {
    Right,
    Left,
}

impl Hand {
    /// This one of a right and a left.
    #[inline(always)]
    pub(crate) fn of<T>(self, [right, left]: [T; 2]) -> T {
        if self == Self::Right { right } else { left }
    }

    #[inline(always)]
    pub(super) fn other(self) -> Self {
        self.of([Self::Left, Self::Right])
    }
}

/// A point at which the path enters one of the leg's polygons, or ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FunnelVertex {
    pub(crate) point: LegPoint,
    /// The index in the leg of the polygon that is entered. For the leg's end, it is the leg's
    /// length.
    pub(crate) leg_index: usize,
    /// Which end of its portal the point is, if either.
    pub(crate) hand: Option<Hand>,
    /// Whether this is a refraction point at which the path doesn't turn after all.
    pub(super) is_straight: bool,
}

impl FunnelVertex {
    /// A vertex that is not an end of a portal.
    pub(super) fn unattached(point: LegPoint, leg_index: usize) -> Self {
        Self { point, leg_index, hand: None, is_straight: false }
    }
}

/// A side of the funnel: the vector from the apex to an end of the portal at `leg_index`.
#[derive(Clone, Copy, Debug)]
struct FunnelSide {
    ray: [i32; 2],
    leg_index: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Funnel {
    pub(super) apex: FunnelVertex,
    /// The right side and the left.
    sides: [FunnelSide; 2],
    /// The index of the first portal that has yet to narrow it.
    pub(super) next: usize,
}

impl Funnel {
    #[inline]
    pub(super) fn new(apex: FunnelVertex) -> Self {
        let side = FunnelSide { ray: [0; 2], leg_index: apex.leg_index };
        Self { apex, sides: [side; 2], next: apex.leg_index + 1 }
    }

    /// Narrows the funnel to each portal before `until`, unless that finds a corner first.
    #[inline]
    pub(super) fn advance(
        &mut self,
        tiles: &LoadedTiles<'_>,
        leg: &Leg<'_>,
        until: usize,
    ) -> Result<Option<FunnelVertex>> {
        while self.next < until {
            let leg_index = self.next;
            self.next += 1;
            let [right, left] = tiles.leg_portal(leg, leg_index)?;
            let rays @ [right, left] = [self.apex.point.to(right), self.apex.point.to(left)];
            let is_first = self.sides.iter().all(|side| side.leg_index == self.apex.leg_index);
            let orientation = if is_first { cross(right, left) } else { 1 };
            let corner = match (orientation <= 0).then(|| overshot_end(rays)) {
                // An apex that is on a portal, to within rounding, counts as through it.
                Some(None) => None,
                // An apex that was rounded past a portal's end would see the portal from behind.
                Some(Some(hand)) if orientation < 0 => {
                    Some(self.corner(hand, FunnelSide { ray: hand.of(rays), leg_index }))
                }
                _ => self.narrow(rays, leg_index),
            };
            if corner.is_some() {
                return Ok(corner);
            }
        }
        Ok(None)
    }

    /// The corner on the way to `stop`, if there is one, once every portal before it has been seen.
    #[inline]
    pub(super) fn close(&mut self, stop: FunnelVertex) -> Option<FunnelVertex> {
        let corner = self.narrow([self.apex.point.to(stop.point); 2], stop.leg_index);
        corner.filter(|corner| corner.leg_index < stop.leg_index)
    }

    /// Narrows the sides to the rays to a portal's ends. If one side would cross the other, returns
    /// the other's vertex, which is the next corner.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn narrow(
        &mut self,
        [to_right, to_left]: [[i32; 2]; 2],
        leg_index: usize,
    ) -> Option<FunnelVertex> {
        let [right, left] = self.sides;
        if cross(right.ray, to_right) >= 0 {
            if cross(left.ray, to_right) > 0 {
                return Some(self.corner(Hand::Left, left));
            }
            self.sides[0] = FunnelSide { ray: to_right, leg_index };
        }
        if cross(left.ray, to_left) <= 0 {
            if cross(self.sides[0].ray, to_left) < 0 {
                return Some(self.corner(Hand::Right, self.sides[0]));
            }
            self.sides[1] = FunnelSide { ray: to_left, leg_index };
        }
        None
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn corner(&self, hand: Hand, FunnelSide { ray, leg_index }: FunnelSide) -> FunnelVertex {
        debug_assert!(leg_index > self.apex.leg_index, "the apex advances");
        let point = self.apex.point.moved(ray);
        FunnelVertex { hand: Some(hand), ..FunnelVertex::unattached(point, leg_index) }
    }
}

impl LoadedTiles<'_> {
    pub(crate) fn start_vertex(&self, leg: &Leg<'_>) -> FunnelVertex {
        FunnelVertex::unattached(self.leg_point_of(leg.start), 0)
    }

    pub(super) fn end_vertex(&self, leg: &Leg<'_>) -> FunnelVertex {
        FunnelVertex::unattached(self.leg_point_of(leg.end), leg.polygons.len())
    }

    /// The corner after `apex`, or `None` if the path goes straight on to `stop`.
    #[inline(never)]
    pub(super) fn next_corner(
        &self,
        leg: &Leg<'_>,
        apex: FunnelVertex,
        stop: FunnelVertex,
    ) -> Result<Option<FunnelVertex>> {
        let mut funnel = Funnel::new(apex);
        Ok(funnel.advance(self, leg, stop.leg_index)?.or_else(|| funnel.close(stop)))
    }
}

/// The end of a portal that a point lies beyond, along the portal's line, if either. It is given
/// the rays from the point to the right and left ends.
#[inline]
fn overshot_end([right, left]: [[i32; 2]; 2]) -> Option<Hand> {
    let across = LegPoint(right).to(LegPoint(left));
    let along = |[x, z]: [i32; 2]| {
        (i64::from(x) * i64::from(across[0])).wrapping_add(i64::from(z) * i64::from(across[1]))
    };
    (along(right) > 0).then_some(Hand::Right).or((along(left) < 0).then_some(Hand::Left))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first corner from the origin through portals that are given right end first. Heading
    /// along +x, +z is on the right.
    fn first_corner(portals: &[[[i32; 2]; 2]]) -> Option<([i32; 2], usize, Option<Hand>)> {
        let mut funnel = Funnel::new(FunnelVertex::unattached(LegPoint([0, 0]), 0));
        let mut portals = portals.iter().zip(1..);
        let corner = portals.find_map(|(&portal, index)| funnel.narrow(portal, index))?;
        Some((corner.point.0, corner.leg_index, corner.hand))
    }

    #[test]
    fn the_corner_is_the_tightest_vertex_of_the_side_that_is_crossed() {
        let ending_at = |end| first_corner(&[[[10, 5], [10, -2]], [[20, 4], [20, -9]], [end; 2]]);
        assert_eq!(ending_at([30, 0]), None);
        assert_eq!(ending_at([30, 7]), Some(([20, 4], 2, Some(Hand::Right))));
        assert_eq!(ending_at([30, -7]), Some(([10, -2], 1, Some(Hand::Left))));
    }

    #[test]
    fn a_path_that_grazes_a_vertex_has_no_corner_there() {
        assert_eq!(first_corner(&[[[10, 2], [10, -2]], [[30, 6]; 2]]), None);
        assert_eq!(first_corner(&[[[10, 2], [10, -2]], [[30, -6]; 2]]), None);
    }

    #[test]
    fn a_point_is_beside_a_portal_only_beyond_an_end() {
        let beside = |z: i32| overshot_end([[-1, 5 - z], [-1, -5 - z]]);
        assert_eq!([6, 5, -5, -6].map(beside), [Some(Hand::Right), None, None, Some(Hand::Left)]);
    }
}
