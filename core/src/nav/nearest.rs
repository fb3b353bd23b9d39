//! The point of the navmesh that is nearest to a point of the world.

use super::{NavMesh, PolygonRef, crossings::Place};
use crate::{
    error::{Result, require},
    math::{Aabb, Vec3, clamp, max, min},
    memory::Storage,
    tile::{GROUP_SIZE, Group, Polygon, Tile, TileCoord},
};

/// A point on the navmesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavPoint {
    /// Where it is, at the height of the surface.
    pub position: Vec3,
    /// The polygon that it is in.
    pub polygon: PolygonRef,
}

/// A point on the navmesh, as queries use it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Anchor {
    pub(super) place: Place,
    /// In the units of its tile.
    pub(super) local: Vec3,
    /// In the world, with y up.
    pub(super) position: Vec3,
}

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// The nearest point of the loaded tiles that is within `reach` of `point` on each axis.
    ///
    /// Ground straight above or below counts as nearer by the agent's climb, so a point that hovers
    /// over a slope or a stair keeps its place in plan.
    ///
    /// # Errors
    /// The point or the reach isn't finite, or the reach is negative.
    pub fn nearest(
        &self,
        point: impl Into<Vec3>,
        reach: impl Into<Vec3>,
    ) -> Result<Option<NavPoint>> {
        let (point, reach) = (self.checked_point(point.into())?, self.checked_reach(reach.into())?);
        Ok(self.snap(point, reach).and_then(|Anchor { place, position, .. }| {
            let polygon =
                PolygonRef { tile: self.handle(place.slot())?, index: place.polygon() as u16 };
            Some(NavPoint { position: self.grid().up().to_world(position), polygon })
        }))
    }

    pub(super) fn checked_point(&self, point: Vec3) -> Result<Vec3> {
        Ok(self.grid().up().to_y_up(point.checked("a point to look for on the navmesh")?))
    }

    pub(super) fn checked_reach(&self, reach: Vec3) -> Result<Vec3> {
        require(
            reach.is_finite() && reach == reach.abs(),
            "the reach of a snap",
            "finite and not negative",
        )?;
        Ok(self.grid().up().to_y_up(reach).abs())
    }

    /// As [`Self::nearest`], with y up.
    pub(super) fn snap(&self, point: Vec3, reach: Vec3) -> Option<Anchor> {
        // A reach of zero must still find a point that is on the mesh but for rounding.
        let reach = reach + self.grid().cell() * 1e-3 + point.abs() * (2.0 * f32::EPSILON);
        let mut nearest =
            Nearest { point, reach, climb: self.grid().agent_climb, best: None, score: f32::MAX };
        let mut look_in = |slot: Option<u32>| {
            if let Some((slot, tile)) = slot.and_then(|slot| Some((slot, self.tile_in(slot)?))) {
                nearest.look_in(slot, &tile);
            }
            nearest.score
        };
        // The point's own tile nearly always has the answer, which then shrinks the search.
        let home = self.grid().tile_at_y_up(point);
        let bound = libm::sqrtf(look_in(self.find(home)));
        let reach = reach.min(Vec3::splat(bound + 1e-3 * self.grid().cell_size));
        let range = self.grid().tiles_in_y_up(&Aabb::new(point - reach, point + reach));
        if range.count() <= self.slots().len() as u64 {
            range
                .iter()
                .filter(|&coord| coord != home)
                .for_each(|coord| _ = look_in(self.find(coord)));
        } else {
            self.filled_slots().for_each(|slot| _ = look_in(Some(slot)));
        }
        nearest.best.map(|(anchor, ..)| anchor)
    }
}

struct Nearest {
    point: Vec3,
    reach: Vec3,
    climb: f32,
    /// With what breaks its ties: its true distance squared, and its tile.
    best: Option<(Anchor, f32, TileCoord)>,
    /// The best's squared distance, less the allowance for climb.
    score: f32,
}

impl Nearest {
    fn look_in(&mut self, slot: u32, tile: &Tile<'_>) {
        let placement = tile.placement();
        let (target, scale) = (placement.localize(self.point), placement.scale());
        let (reach, climb) = (self.reach, self.climb);
        let could_win = |bounds: &Group, score: f32| {
            let gap = bounds.gap_to(target) * scale;
            let least = Vec3 { y: max(gap.y - climb, 0.0), ..gap };
            gap.all_within(reach) & (least.dot(least) <= score)
        };
        for ((group, members), first) in
            tile.groups.iter().zip(tile.polygons.chunks(GROUP_SIZE)).zip((0..).step_by(GROUP_SIZE))
        {
            if !could_win(group, self.score) {
                continue;
            }
            for (stored, index) in members.iter().zip(first..) {
                if !could_win(&stored.bounds(), self.score) {
                    continue;
                }
                let polygon = tile.polygon(stored);
                let (mut local, is_over) = closest_point(polygon, target);
                if !((Vec3 { y: target.y, ..local } - target) * scale).all_within(reach) {
                    let Some(within) = closest_point_within(polygon, target, reach / scale) else {
                        continue;
                    };
                    local = within;
                }
                let offset = (local - target) * scale;
                let counted = if is_over {
                    Vec3 { y: max(offset.y.abs() - climb, 0.0), ..offset }
                } else {
                    offset
                };
                let rank =
                    (counted.dot(counted), offset.dot(offset), tile.coord(), usize::from(index));
                let wins = self.best.is_none_or(|(best, squared, coord)| {
                    rank < (self.score, squared, coord, best.place.polygon())
                });
                if wins && offset.all_within(reach) {
                    let placed = placement.place(local);
                    let position =
                        if is_over { Vec3 { y: placed.y, ..self.point } } else { placed };
                    self.best = Some((
                        Anchor { place: Place::new(slot, index), local, position },
                        rank.1,
                        tile.coord(),
                    ));
                    self.score = rank.0;
                }
            }
        }
    }
}

/// The point of a polygon's surface that is nearest in plan, and whether `target` is over it. Both
/// are in the tile's units.
pub(super) fn closest_point(polygon: Polygon<'_>, target: Vec3) -> (Vec3, bool) {
    let flat = |point: Vec3| Vec3 { y: 0.0, ..point };
    let (mut closest, mut least) = (flat(target), f32::INFINITY);
    for edge in polygon.stored.edges() {
        let (start, end) = (flat(edge.from.to_vec3()), flat(edge.to.to_vec3()));
        let (along, offset) = (end - start, flat(target) - start);
        if along.cross(offset).y < 0.0 {
            let on_edge = start + along * clamp(offset.dot(along) / along.dot(along), 0.0, 1.0);
            let gap = on_edge - flat(target);
            if gap.dot(gap) < least {
                (closest, least) = (on_edge, gap.dot(gap));
            }
        }
    }
    (Vec3 { y: polygon.height_at(closest), ..closest }, least == f32::INFINITY)
}

/// As [`closest_point`] for a target beside the polygon, but within `reach` of it on x and z.
#[cold]
fn closest_point_within(polygon: Polygon<'_>, target: Vec3, reach: Vec3) -> Option<Vec3> {
    // A little is given up, so that rounding leaves the answer within reach.
    let reach = Vec3 { y: 0.0, ..reach * 0.9999 };
    let (mut closest, mut least) = (None, f32::INFINITY);
    for edge in polygon.stored.edges() {
        let [start, end] =
            [edge.from, edge.to].map(|end| Vec3 { y: 0.0, ..end.to_vec3() - target });
        let along = end - start;
        let (mut enter, mut leave) = (0.0, 1.0);
        for (start, along, reach) in [(start.x, along.x, reach.x), (start.z, along.z, reach.z)] {
            let [first, second] = [(-reach - start) / along, (reach - start) / along];
            (enter, leave) = (max(min(first, second), enter), min(max(first, second), leave));
        }
        let offset = start + along * clamp(-start.dot(along) / along.dot(along), enter, leave);
        if enter <= leave && offset.dot(offset) < least {
            (closest, least) = (Some(target + offset), offset.dot(offset));
        }
    }
    closest.map(|closest| Vec3 { y: polygon.height_at(closest), ..closest })
}
