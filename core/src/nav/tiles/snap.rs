//! Snapping: from a point in the world to the nearest point of the loaded polygons. Also the checks
//! and conversions for the points and distances that callers pass in.

use super::{
    loaded::{LoadedTiles, PolygonView},
    point::{Anchor, NavPoint},
    reference::PolygonIndex,
    snap_region::SnapRegion,
};
use crate::{
    error::{Result, require},
    math::{Aabb, MAX_COORDINATE, Vec2, Vec3, clamp, max, min, square_root},
    tile::{Polygon, PolygonBounds, StoredPolygon, Tile, TileCoord, TileRange},
};

impl LoadedTiles<'_> {
    /// An anchor as callers see it.
    pub(crate) fn point(&self, anchor: &Anchor) -> NavPoint {
        let position = self.grid().up().to_world(anchor.position);
        NavPoint { position, polygon: self.reference(anchor.polygon) }
    }

    /// Checks that a caller's point is current and lies in its polygon.
    pub(crate) fn anchor(&self, point: &NavPoint) -> Result<Anchor> {
        let view = self.checked_polygon(point.polygon)?;
        let position = self.checked_point(point.position)?;
        let local_2d = Vec2::from_xz(view.tile.transform().local_position(position));
        let nearest = Anchor::nearest_in(&view, local_2d);
        let gap = nearest.local_2d().distance(local_2d) * self.grid().subcell_size();
        require(gap <= 2.0 * self.grid().cell_size, "a point on the navmesh", "in its polygon")?;
        Ok(Anchor { position, ..nearest })
    }

    /// Checks a caller's point, and converts it to y up.
    pub(crate) fn checked_point(&self, point: Vec3) -> Result<Vec3> {
        Ok(self.grid().up().to_y_up(point.checked("a point to look for on the navmesh")?))
    }

    pub(crate) fn checked_reach(&self, reach: Vec3) -> Result<Vec3> {
        let is_valid = reach.is_finite() && reach == reach.abs();
        require(is_valid, "the reach of a snap", "finite and not negative")?;
        Ok(self.grid().up().to_y_up(reach).abs())
    }

    /// Checks a caller's distance, and converts it to tile units.
    pub(crate) fn checked_radius(&self, radius: f32) -> Result<f32> {
        require(radius >= 0.0, "a radius on the navmesh", "zero or more")?;
        Ok(min(radius, 4.0 * MAX_COORDINATE) / self.grid().subcell_size())
    }

    /// How far off the mesh rounding can leave a point that is on it.
    pub(crate) fn rounding_at(&self, point: Vec3) -> Vec3 {
        self.grid().cell() * 1e-3 + point.abs() * (2.0 * f32::EPSILON)
    }

    /// Whether a point is in a missing tile, and not right over `ground`. A point on a border
    /// counts as in one tile, but may stand on the other. Both points have y up.
    pub(crate) fn awaits_tile(&self, point: Vec3, ground: Option<Vec3>) -> bool {
        let is_over =
            |ground: Vec3| Vec3 { y: 0.0, ..ground - point }.all_within(self.rounding_at(point));
        !ground.is_some_and(is_over) && self.is_missing(self.grid().tile_at_y_up(point))
    }

    /// The ground that a point belongs to by default, among the polygons that `can_enter` accepts.
    /// It works with y up.
    pub(crate) fn snap_standard(&self, point: Vec3, can_enter: PolygonTest<'_>) -> Option<Anchor> {
        let grid = self.grid();
        let nearest = self.snap(point, SnapRegion::standard(grid), can_enter)?;
        let height = nearest.position.y - point.y;
        if height <= grid.cell_height {
            return Some(nearest);
        }
        // Under a low ceiling, a body's head is nearer to the floor above than to its own.
        self.snap(point, SnapRegion::storey_below(height, grid), can_enter).or(Some(nearest))
    }

    /// [`Self::snap`] among all polygons, whatever their flags.
    pub(crate) fn snap_unfiltered(&self, point: Vec3, region: SnapRegion) -> Option<Anchor> {
        self.snap(point, region, &|_, _| true)
    }

    /// As [`Self::snap_unfiltered`], among tiles that needn't be loaded. It gives the point's tile,
    /// and the slot of its polygon means nothing.
    pub(crate) fn snap_among<'t>(
        &self,
        tiles: &mut dyn Iterator<Item = Tile<'t>>,
        point: Vec3,
        region: SnapRegion,
    ) -> Option<(TileCoord, Anchor)> {
        let region = region.padded(self.rounding_at(point));
        let mut nearest = NearestSearch { point, region, best: None, score: f32::MAX };
        tiles.for_each(|tile| nearest.search_tile(0, &tile, &|_, _| true));
        nearest.best.map(|(anchor, _, tile)| (tile, anchor))
    }

    /// The nearest point in `region`, among the polygons that `can_enter` accepts. It ranks points
    /// as [`Navigator::nearest`](crate::Navigator::nearest) describes, and works with y up.
    pub(crate) fn snap(
        &self,
        point: Vec3,
        region: SnapRegion,
        can_enter: PolygonTest<'_>,
    ) -> Option<Anchor> {
        let grid = self.grid();
        let region = region.padded(self.rounding_at(point));
        let mut nearest = NearestSearch { point, region, best: None, score: f32::MAX };
        let mut search_tile = |slot: Option<u32>| {
            if let Some((slot, tile)) = slot.and_then(|slot| Some((slot, self.tile(slot)?))) {
                nearest.search_tile(slot, &tile, can_enter);
            }
            nearest.score
        };
        // The point's own tile nearly always has the answer, which then shrinks the search.
        let coord = grid.tile_at_y_up(point);
        let own_slot = self.find(coord);
        let bound = square_root(search_tile(own_slot));
        let reach = region.half_extents.min(Vec3::splat(bound + 1e-3 * grid.cell_size));
        let range = grid.tiles_in_y_up(&Aabb::centered(point, reach));
        if range != TileRange::of(coord) {
            self.slots_in(range)
                .map(Some)
                .filter(|&slot| slot != own_slot)
                .for_each(|slot| _ = search_tile(slot));
        }
        nearest.best.map(|(anchor, ..)| anchor)
    }
}

/// Says whether a snap may choose a polygon. Only the few nearest are asked, so one copy of the
/// search serves every filter.
type PolygonTest<'a> = &'a dyn Fn(PolygonIndex, &StoredPolygon) -> bool;

/// The best point so far, as a snap goes from tile to tile.
struct NearestSearch {
    point: Vec3,
    region: SnapRegion,
    /// The best point, and what breaks ties with it: its true squared distance, and its tile.
    best: Option<(Anchor, f32, TileCoord)>,
    /// The best point's squared distance, less the region's allowance.
    score: f32,
}

impl NearestSearch {
    fn search_tile(&mut self, slot: u32, tile: &Tile<'_>, can_enter: PolygonTest<'_>) {
        let transform = tile.transform();
        let target = transform.local_position(self.point);
        let scale = transform.scale();
        let region = self.region;
        let SnapRegion { half_extents: reach, lift, allowance, .. } = region;
        let widest_gap = Vec3 { y: reach.y + lift.abs(), ..reach };
        let could_win = |bounds: &PolygonBounds, score: f32| {
            let gap = bounds.gap_to(target) * scale;
            let least = Vec3 { y: max(gap.y - allowance, 0.0), ..gap };
            gap.all_within(widest_gap) & (least.dot(least) <= score)
        };
        for (group, members) in tile.grouped() {
            if !could_win(group, self.score) {
                continue;
            }
            for (stored, in_tile) in members {
                if !could_win(&stored.bounds(), self.score)
                    || !can_enter(PolygonIndex::new(slot, in_tile), stored)
                {
                    continue;
                }
                let polygon = tile.polygon(stored);
                let (mut local, is_over) = closest_point(polygon, Vec2::from_xz(target));
                if !((Vec3 { y: target.y, ..local } - target) * scale).all_within(reach) {
                    let Some(within) = closest_point_within(polygon, target, reach / scale) else {
                        continue;
                    };
                    local = within;
                }
                let offset = (local - target) * scale;
                let discounted = if is_over {
                    Vec3 { y: max(offset.y.abs() - allowance, 0.0), ..offset }
                } else {
                    offset
                };
                let rank = (
                    discounted.dot(discounted),
                    offset.dot(offset),
                    tile.coord(),
                    usize::from(in_tile),
                );
                let wins = self.best.is_none_or(|(best, squared, coord)| {
                    rank < (self.score, squared, coord, best.polygon.in_tile())
                });
                if wins && region.contains(offset) {
                    let on_surface = transform.world_position(local);
                    let position =
                        if is_over { Vec3 { y: on_surface.y, ..self.point } } else { on_surface };
                    self.best = Some((
                        Anchor { polygon: PolygonIndex::new(slot, in_tile), local, position },
                        rank.1,
                        tile.coord(),
                    ));
                    self.score = rank.0;
                }
            }
        }
    }
}

/// The point of a polygon's surface that is nearest in 2D to `target`, and whether `target` is over
/// the polygon. Both points are in the tile's units.
pub(super) fn closest_point(polygon: Polygon<'_>, target: Vec2) -> (Vec3, bool) {
    let on_outline = closest_on_outline(polygon.stored, target);
    let closest = on_outline.unwrap_or(target).at_height(0.0);
    (Vec3 { y: polygon.height_at(closest), ..closest }, on_outline.is_none())
}

/// The point of a polygon's outline that is nearest in 2D to `target`, or `None` if `target` is
/// inside.
#[inline]
pub(crate) fn closest_on_outline(polygon: &StoredPolygon, target: Vec2) -> Option<Vec2> {
    let mut closest = None;
    let mut least = f32::INFINITY;
    for edge in polygon.edges() {
        let ends @ [start, end] = [edge.from.to_vec2(), edge.to.to_vec2()];
        if (end - start).cross(target - start) < 0.0 {
            let on_edge = target.closest_on_segment(ends);
            if closest.is_none() || (on_edge - target).length_squared() < least {
                closest = Some(on_edge);
                least = (on_edge - target).length_squared();
            }
        }
    }
    closest
}

/// As [`closest_point`] for a target beside the polygon, but within `reach` of it on x and z.
#[cold]
fn closest_point_within(polygon: Polygon<'_>, target: Vec3, reach: Vec3) -> Option<Vec3> {
    // The reach is shrunk a little, so that rounding leaves the answer within the true reach.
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
            enter = max(min(first, second), enter);
            leave = min(max(first, second), leave);
        }
        let offset = start + along * clamp(-start.dot(along) / along.dot(along), enter, leave);
        if enter <= leave && offset.dot(offset) < least {
            closest = Some(target + offset);
            least = offset.dot(offset);
        }
    }
    closest.map(|closest| Vec3 { y: polygon.height_at(closest), ..closest })
}

impl Anchor {
    /// The point of a polygon that is nearest in 2D to `target`, which is in the tile's units.
    pub(crate) fn nearest_in(view: &PolygonView<'_>, target: Vec2) -> Self {
        let (local, _) = closest_point(view.polygon(), target);
        Self { polygon: view.index, local, position: view.tile.transform().world_position(local) }
    }
}
