//! The point of the navmesh that is nearest to a point of the world.

use super::{
    NavFilter, NavMesh, NavPoint, Navigator, PolygonRef, map::Map, navigator::Anchor, place::Place,
};
use crate::{
    error::Result,
    math::{Aabb, IntoVec3, Vec2, Vec3, clamp, max, min},
    memory::Storage,
    tile::{Group, Polygon, StoredPolygon, Tile, TileCoord, TileRange},
};

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// [`Navigator::nearest`], with no filter.
    ///
    /// # Errors
    /// The point or the reach isn't finite, or the reach is negative.
    pub fn nearest(&self, point: impl IntoVec3, reach: impl IntoVec3) -> Result<Option<NavPoint>> {
        self.navigator().nearest(point, reach)
    }
}

impl<F: NavFilter> Navigator<'_, F> {
    /// The nearest point that the agent may stand on, within `reach` of `point` on each axis. With
    /// no reach sideways, that gives the height of the ground.
    ///
    /// Ground straight above or below counts as nearer by the agent's climb, so a point that hovers
    /// over a slope or a stair keeps its place in plan.
    ///
    /// # Errors
    /// The point or the reach isn't finite, or the reach is negative.
    pub fn nearest(&self, point: impl IntoVec3, reach: impl IntoVec3) -> Result<Option<NavPoint>> {
        let point = self.map.checked_point(point.into_vec3())?;
        let reach = self.map.checked_reach(reach.into_vec3())?;
        Ok(self.snap(point, reach).map(|anchor| self.map.point(&anchor)))
    }

    /// The point of one polygon that is nearest on the ground plane.
    ///
    /// # Errors
    /// The reference is stale or a link's, or the point isn't finite.
    pub fn nearest_in(&self, polygon: PolygonRef, point: impl IntoVec3) -> Result<NavPoint> {
        self.project(polygon, point.into_vec3()).map(|(anchor, _)| self.map.point(&anchor))
    }

    /// The height of a polygon's surface straight above or below a point, edges included.
    ///
    /// # Errors
    /// The reference is stale or a link's, or the point isn't finite.
    pub fn height(&self, polygon: PolygonRef, point: impl IntoVec3) -> Result<Option<f32>> {
        let (anchor, is_over) = self.project(polygon, point.into_vec3())?;
        Ok(is_over.then_some(anchor.position.y))
    }

    /// Also returns whether the point is over the polygon, but for rounding.
    fn project(&self, polygon: PolygonRef, point: Vec3) -> Result<(Anchor, bool)> {
        let face = self.map.checked_face(polygon)?;
        let point = self.map.checked_point(point)?;
        let anchor = Anchor::nearest_in(&face, Vec2::of(face.tile.placement().localize(point)));
        let over = Vec3 { y: anchor.position.y, ..point };
        let is_over = (anchor.position - over).all_within(self.map.rounding_at(point));
        Ok((Anchor { position: if is_over { over } else { anchor.position }, ..anchor }, is_over))
    }

    pub(super) fn snap(&self, point: Vec3, reach: Vec3) -> Option<Anchor> {
        self.map.snap(point, reach, |place, stored| self.admits(place, stored))
    }
}

impl Map<'_> {
    /// How far off the mesh rounding can leave a point that is on it.
    pub(super) fn rounding_at(&self, point: Vec3) -> Vec3 {
        self.grid().cell() * 1e-3 + point.abs() * (2.0 * f32::EPSILON)
    }

    /// As [`Navigator::nearest`], with y up.
    pub(super) fn snap(
        &self,
        point: Vec3,
        reach: Vec3,
        admits: impl Fn(Place, &StoredPolygon) -> bool,
    ) -> Option<Anchor> {
        let grid = self.grid();
        let reach = reach + self.rounding_at(point);
        let mut nearest =
            Nearest { point, reach, climb: grid.agent_climb, best: None, score: f32::MAX };
        let mut look_in = |slot: Option<u32>| {
            if let Some((slot, tile)) = slot.and_then(|slot| Some((slot, self.tile(slot)?))) {
                nearest.look_in(slot, &tile, &admits);
            }
            nearest.score
        };
        // The point's own tile nearly always has the answer, which then shrinks the search.
        let coord = grid.tile_at_y_up(point);
        let home = self.find(coord);
        let bound = libm::sqrtf(look_in(home));
        let reach = reach.min(Vec3::splat(bound + 1e-3 * grid.cell_size));
        let range = grid.tiles_in_y_up(&Aabb::centered(point, reach));
        if range != TileRange::of(coord) {
            self.slots_in(range)
                .map(Some)
                .filter(|&slot| slot != home)
                .for_each(|slot| _ = look_in(slot));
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
    fn look_in(
        &mut self,
        slot: u32,
        tile: &Tile<'_>,
        admits: impl Fn(Place, &StoredPolygon) -> bool,
    ) {
        let placement = tile.placement();
        let target = placement.localize(self.point);
        let scale = placement.scale();
        let reach = self.reach;
        let climb = self.climb;
        let could_win = |bounds: &Group, score: f32| {
            let gap = bounds.gap_to(target) * scale;
            let least = Vec3 { y: max(gap.y - climb, 0.0), ..gap };
            gap.all_within(reach) & (least.dot(least) <= score)
        };
        for (group, members) in tile.grouped() {
            if !could_win(group, self.score) {
                continue;
            }
            for (stored, index) in members {
                if !could_win(&stored.bounds(), self.score)
                    || !admits(Place::new(slot, index), stored)
                {
                    continue;
                }
                let polygon = tile.polygon(stored);
                let (mut local, is_over) = closest_point(polygon, Vec2::of(target));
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
pub(super) fn closest_point(polygon: Polygon<'_>, target: Vec2) -> (Vec3, bool) {
    let beside = closest_on_outline(polygon.stored, target);
    let closest = beside.unwrap_or(target).at_height(0.0);
    (Vec3 { y: polygon.height_at(closest), ..closest }, beside.is_none())
}

/// The point of a polygon that is nearest in plan to one outside it.
#[inline]
pub(super) fn closest_on_outline(polygon: &StoredPolygon, target: Vec2) -> Option<Vec2> {
    let mut closest = None;
    let mut least = f32::INFINITY;
    for edge in polygon.edges() {
        let ends @ [start, end] = [edge.from.to_vec2(), edge.to.to_vec2()];
        if (end - start).cross(target - start) < 0.0 {
            let on_edge = target.nearest_on(ends);
            if closest.is_none() || (on_edge - target).squared() < least {
                (closest, least) = (Some(on_edge), (on_edge - target).squared());
            }
        }
    }
    closest
}

/// As [`closest_point`] for a target beside the polygon, but within `reach` of it on x and z.
#[cold]
fn closest_point_within(polygon: Polygon<'_>, target: Vec3, reach: Vec3) -> Option<Vec3> {
    // A little is given up, so that rounding leaves the answer within reach.
    let reach = Vec3 { y: 0.0, ..reach * 0.9999 };
    let mut closest = None;
    let mut least = f32::INFINITY;
    for edge in polygon.stored.edges() {
        let [start, end] =
            [edge.from, edge.to].map(|end| Vec3 { y: 0.0, ..end.to_vec3() - target });
        let along = end - start;
        let mut enter = 0.0;
        let mut leave = 1.0;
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
