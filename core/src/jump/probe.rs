//! Probes: level lines out from the navmesh's wall edges, and the ground that they pass over.

use super::config::JumpConfig;
use crate::{
    math::{Aabb, Vec2, Vec3, floor, max, min},
    nav::{Anchor, LoadedTiles, PolygonIndex, PolygonView},
    tile::{Neighbor, PolygonBounds, PolygonEdge, StoredPolygon, TileRange},
};

/// The work of looking at one tile, and of clipping a probe to one polygon.
const TILE_WORK: u32 = 12;
const CLIP_WORK: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Probe {
    /// Just inside the edge.
    pub(super) origin: Anchor,
    /// The edge's outward unit normal.
    heading: Vec2,
}

/// A point under or over a probe, at which a link may have its other end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Foothold {
    pub(super) point: Anchor,
    /// How far it is along the probe, and its height: the order in which footholds are tried.
    pub(super) rank: [f32; 2],
}

/// Where a probe is over a polygon, in tile units from its origin.
struct Overlap {
    enter: f32,
    leave: f32,
    /// If it enters by a wall edge, the cosine of the angle at which it does.
    wall_cosine: Option<f32>,
}

impl Probe {
    /// The probe at `index` on an edge, if that is a wall with so many. They divide it evenly, and go
    /// from its middle outwards.
    pub(super) fn on_edge(
        view: &PolygonView<'_>,
        edge: &PolygonEdge,
        index: u16,
        config: &JumpConfig,
    ) -> Option<Self> {
        (edge.neighbor == Neighbor::Wall).then_some(())?;
        let unit = view.tile.grid().subcell_size();
        let [from, to] = [edge.from.to_vec2(), edge.to.to_vec2()];
        let length = from.distance(to);
        let count = floor(length * unit / config.probe_spacing() + 0.5).max(1);
        let index = i32::from(index);
        (length > 0.0 && index < count).then_some(())?;
        let place = count / 2 + if index % 2 == 0 { index / 2 } else { -1 - index / 2 };
        let along = (to - from) * (1.0 / length);
        let heading = Vec2 { x: -along.z, z: along.x };
        let on_edge = from.lerp(to, (place as f32 + 0.5) / count as f32);
        let point = on_edge - heading * (config.inset() / unit);
        Some(Self { origin: Anchor::nearest_in(view, point), heading })
    }

    /// The first foothold after `last`, in these tiles and within these heights over the origin.
    ///
    /// There is one just inside each wall edge that the probe enters. Ground that runs on beneath a
    /// ledge has no such edge, so it has one where a falling body is sure to clear that ledge.
    pub(super) fn next_foothold(
        &self,
        (tiles, among): (&LoadedTiles<'_>, TileRange),
        (last, rises): (Option<&Foothold>, [f32; 2]),
        config: &JumpConfig,
        work: &mut u32,
    ) -> Option<Foothold> {
        let start = self.origin.position;
        let [low, high] = rises.map(|rise| start.y + rise);
        let end = start + (self.heading * config.probe_length()).at_height(0.0);
        let line = Aabb::around([Vec3 { y: low, ..start }, Vec3 { y: high, ..end }]);
        let aside =
            Vec3::new(self.heading.z, 0.0, self.heading.x).abs() * config.probe_half_width();
        let bounds = Aabb::new(line.min - aside, line.max + aside);
        let mut best = None::<Foothold>;
        for coord in tiles.grid().tiles_in_y_up(&bounds).intersection(&among).iter() {
            *work += TILE_WORK;
            let Some((slot, tile)) = tiles.find(coord).and_then(|it| Some((it, tiles.tile(it)?)))
            else {
                continue;
            };
            let transform = tile.transform();
            let local =
                Aabb::around([bounds.min, bounds.max].map(|it| transform.local_position(it)));
            let is_near = |other: &PolygonBounds| {
                local.overlaps(&Aabb::new(other.low.to_vec3(), other.high.to_vec3()))
            };
            let origin = Vec2::from_xz(transform.local_position(start));
            let near = tile.grouped().filter(|(group, _)| is_near(group)).flat_map(|(_, it)| it);
            for (stored, in_tile) in near.filter(|(stored, _)| is_near(&stored.bounds())) {
                *work += CLIP_WORK;
                let view = PolygonView { index: PolygonIndex::new(slot, in_tile), tile, stored };
                let footholds = match self.clip(origin, stored) {
                    Some(overlap) => self.footholds_in(&view, (origin, &overlap), config),
                    None => [self.foothold_beside(&view, origin, config), None],
                };
                for found in footholds.into_iter().flatten() {
                    if (low..=high).contains(&found.point.position.y)
                        && last.is_none_or(|last| last.rank < found.rank)
                        && best.is_none_or(|best| found.rank < best.rank)
                    {
                        best = Some(found);
                    }
                }
            }
        }
        best
    }

    /// `origin` is the probe's, in the units of the polygon's tile.
    fn footholds_in(
        &self,
        view: &PolygonView<'_>,
        (origin, overlap): (Vec2, &Overlap),
        config: &JumpConfig,
    ) -> [Option<Foothold>; 2] {
        let unit = view.tile.grid().subcell_size();
        let &Overlap { enter, leave, wall_cosine } = overlap;
        let at = |distance: f32| {
            let point = Anchor::nearest_in(view, origin + self.heading * distance);
            Foothold { point, rank: [distance, point.position.y] }
        };
        let past_wall = wall_cosine
            .filter(|_| enter > 0.0 && enter * unit < config.probe_length())
            .map(|cosine| enter + config.inset() / (unit * max(cosine, 0.25)))
            .map(|distance| at(min(distance, 0.5 * (enter + leave))));
        let past_ledge = Some((config.edge_margin() + config.swept_radius()) / unit)
            .filter(|distance| (enter..leave).contains(distance))
            .map(at)
            .filter(|it| it.point.position.y < self.origin.position.y - config.climb);
        [past_wall, past_ledge]
    }

    /// The middle of a polygon that is mostly walls and so small that it may lie between two probes, if
    /// this is one of them.
    fn foothold_beside(
        &self,
        view: &PolygonView<'_>,
        origin: Vec2,
        config: &JumpConfig,
    ) -> Option<Foothold> {
        let unit = view.tile.grid().subcell_size();
        let spacing = config.probe_spacing() / unit;
        let PolygonBounds { low, high } = view.stored.bounds();
        let [low, high] = [low, high].map(|corner| corner.to_vec2());
        (max(high.x - low.x, high.z - low.z) < spacing).then_some(())?;
        let middle = low.lerp(high, 0.5);
        let distance = self.heading.dot(middle - origin);
        let walls = view.stored.edges().filter(|edge| edge.neighbor == Neighbor::Wall).count();
        let is_beside = self.heading.cross(middle - origin).abs()
            <= config.probe_half_width() / unit
            && (0.0..config.probe_length() / unit).contains(&distance)
            && 2 * walls >= view.stored.vertices().len();
        let point = is_beside.then(|| Anchor::nearest_in(view, middle))?;
        Some(Foothold { point, rank: [distance, point.position.y] })
    }

    /// Clips the probe's whole line to a polygon, as Cyrus and Beck do.
    fn clip(&self, origin: Vec2, polygon: &StoredPolygon) -> Option<Overlap> {
        let mut enter = (f32::NEG_INFINITY, None);
        let mut leave = f32::INFINITY;
        for edge in polygon.edges() {
            let from = edge.from.to_vec2();
            let along = edge.to.to_vec2() - from;
            let depth = along.cross(origin - from);
            let inwards = along.cross(self.heading);
            if inwards < 0.0 {
                leave = min(leave, -depth / inwards);
            } else if inwards == 0.0 {
                (depth >= 0.0).then_some(())?;
            } else if -depth / inwards > enter.0 {
                enter = (-depth / inwards, (edge.neighbor == Neighbor::Wall).then_some(along));
            }
        }
        let (enter, wall) = enter;
        let cosine = |along: Vec2| along.cross(self.heading) / along.distance(Vec2::default());
        (enter < leave && leave > 0.0).then(|| Overlap {
            enter,
            leave,
            wall_cosine: wall.map(cosine),
        })
    }
}
