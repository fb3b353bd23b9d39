//! Probes: level lines out from the navmesh's wall edges, fans out from its corners, and the ground that
//! they pass over.

use super::config::JumpConfig;
use crate::{
    math::{Aabb, Vec2, Vec3, floor, max, min},
    nav::{Anchor, LoadedTiles, PolygonIndex, PolygonView},
    tile::{Neighbor, PolygonBounds, PolygonEdge, StoredPolygon, TileRange},
};

/// The work of looking at one tile, and of clipping a probe to one polygon.
const TILE_WORK: u32 = 12;
const CLIP_WORK: u32 = 8;

/// A wall that turns by under 40 degrees has no corner.
const LEAST_TURN_COSINE: f32 = 0.766;

/// How much wider than its corner a fan is, as a cosine. Simplifying leaves edges askew.
const FAN_SLACK: f32 = 0.1;

#[derive(Clone, Copy, Debug)]
pub(super) struct Probe {
    /// Just inside the edge.
    pub(super) origin: Anchor,
    /// The edge's outward unit normal, or a corner's bisector.
    heading: Vec2,
    /// At a corner, the cosine of the widest angle to the heading.
    fan_cosine: Option<f32>,
}

/// A point under or over a probe, at which a link may have its other end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Foothold {
    pub(super) point: Anchor,
    /// How far it is along the probe, and its height: the order in which footholds are tried.
    rank: [f32; 2],
    /// Whether it is on ground that runs on beneath the probe's edge, and so could be farther out.
    pub(super) is_under_ledge: bool,
}

pub(super) type Footholds = heapless::Vec<Foothold, 4>;

impl Foothold {
    /// Keeps the list in order, with one foothold of each rank.
    fn insert_into(self, first: &mut Footholds) {
        let index = first.iter().take_while(|it| it.rank < self.rank).count();
        if index < first.capacity() && first.get(index).is_none_or(|it| it.rank != self.rank) {
            first.truncate(first.capacity() - 1);
            let _ = first.insert(index, self);
        }
    }
}

/// Which of a probe's footholds are yet to be tried.
#[derive(Clone, Copy, Debug)]
pub(super) struct WantedFootholds {
    pub(super) tiles: TileRange,
    /// The least and the most height over the probe's origin.
    pub(super) rises: [f32; 2],
    /// How far out from that origin its ledge may reach.
    pub(super) ledge_width: f32,
    pub(super) last: Option<Foothold>,
}

/// Where a probe is over a polygon, in tile units from its origin.
struct Overlap {
    enter: f32,
    leave: f32,
    /// If it enters by a wall edge, the cosine of the angle at which it does.
    wall_cosine: Option<f32>,
    leaves_by_wall: bool,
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
        Some(Self { origin: Anchor::nearest_in(view, point), heading, fan_cosine: None })
    }

    /// Whether any probe on an edge could pass over a box.
    pub(super) fn may_reach(
        view: &PolygonView<'_>,
        edge: &PolygonEdge,
        target: &Aabb,
        config: &JumpConfig,
    ) -> bool {
        let ends = [edge.from, edge.to].map(|end| view.tile.transform().point(end));
        let outwards = Vec2::from_xz(ends[1] - ends[0]).direction().right() * config.probe_length();
        let [near, far] = [ends, ends.map(|end| end + outwards.at_height(0.0))].map(Aabb::around);
        let Aabb { min, max } = near.union(&far);
        let margin = config.cell_size + config.inset();
        Aabb::new(
            Vec3 { y: target.min.y, ..min - margin },
            Vec3 { y: target.max.y, ..max + margin },
        )
        .overlaps(target)
    }

    /// The probe from the end of a wall edge, if the wall turns away there. No edge faces the ground
    /// that lies off such a corner, so it fans out.
    pub(super) fn at_corner(
        view: &PolygonView<'_>,
        edge: &PolygonEdge,
        config: &JumpConfig,
    ) -> Option<Self> {
        (edge.neighbor == Neighbor::Wall).then_some(())?;
        let [before, after] = [*edge, next_wall(view, edge)?]
            .map(|edge| (edge.to.to_vec2() - edge.from.to_vec2()).direction());
        (before.cross(after) > 0.0 && before.dot(after) < LEAST_TURN_COSINE).then_some(())?;
        let heading = (before - after).direction();
        let inset = 2.0 * config.inset() / view.tile.grid().subcell_size();
        let origin = Anchor::nearest_in(view, edge.to.to_vec2() - heading * inset);
        let half_turn_cosine = heading.dot(Vec2 { x: -before.z, z: before.x });
        Some(Self { origin, heading, fan_cosine: Some(half_turn_cosine - FAN_SLACK) })
    }

    /// The first few footholds that `wanted` has after its last, in order.
    pub(super) fn next_footholds(
        &self,
        tiles: &LoadedTiles<'_>,
        wanted: &WantedFootholds,
        config: &JumpConfig,
        work: &mut u32,
    ) -> Footholds {
        let start = self.origin.position;
        let [low, high] = wanted.rises.map(|rise| start.y + rise);
        let reach = config.probe_length();
        let bounds = match self.fan_cosine {
            Some(_) => Aabb::centered(start, Vec3::splat(reach)),
            None => Aabb::around([start, start + (self.heading * reach).at_height(0.0)]),
        };
        let bounds = Aabb::new(Vec3 { y: low, ..bounds.min }, Vec3 { y: high, ..bounds.max });
        let mut first = Footholds::new();
        for coord in tiles.grid().tiles_in_y_up(&bounds).intersection(&wanted.tiles).iter() {
            *work = work.saturating_add(TILE_WORK);
            let Some((slot, tile)) = tiles.find(coord).and_then(|it| Some((it, tiles.tile(it)?)))
            else {
                continue;
            };
            let transform = tile.transform();
            let local =
                Aabb::around([bounds.min, bounds.max].map(|it| transform.local_position(it)));
            let Some(near) = PolygonBounds::within(&local) else { continue };
            let origin = Vec2::from_xz(transform.local_position(start));
            // Only a wall edge, or ground well below the probe, gives a foothold.
            let under_ledge = match self.fan_cosine {
                Some(_) => f32::NEG_INFINITY,
                None => {
                    transform.local_position(Vec3 { y: start.y - config.climb, ..start }).y + 1.0
                }
            };
            for (_, members) in tile.grouped().filter(|(group, _)| group.overlaps(&near)) {
                for (stored, in_tile) in members {
                    let may_be_below = f32::from(stored.heights[0]) < under_ledge;
                    if !(stored.may_overlap(&near) && (may_be_below || stored.is_walled())) {
                        continue;
                    }
                    *work = work.saturating_add(CLIP_WORK);
                    let view =
                        PolygonView { index: PolygonIndex::new(slot, in_tile), tile, stored };
                    let mut offer = |found: Foothold| {
                        if (low..=high).contains(&found.point.position.y)
                            && wanted.last.is_none_or(|last| last.rank < found.rank)
                        {
                            found.insert_into(&mut first);
                        }
                    };
                    match self.fan_cosine {
                        Some(cosine) => self
                            .foothold_in_fan(&view, (origin, cosine), config)
                            .into_iter()
                            .for_each(offer),
                        None => {
                            let ledge_width = may_be_below.then_some(wanted.ledge_width);
                            self.footholds_on_line(
                                &view,
                                (origin, ledge_width),
                                config,
                                &mut offer,
                            );
                        }
                    }
                }
            }
        }
        first
    }

    /// There is one just inside each wall edge that the probe enters. Ground that runs on beneath a
    /// ledge has no such edge, so it has one where a falling body should clear that ledge. `origin` is
    /// the probe's, in the units of the polygon's tile.
    fn footholds_on_line(
        &self,
        view: &PolygonView<'_>,
        (origin, ledge_width): (Vec2, Option<f32>),
        config: &JumpConfig,
        offer: &mut impl FnMut(Foothold),
    ) {
        let Some(Overlap { enter, leave, wall_cosine, leaves_by_wall }) =
            self.clip(origin, view.stored)
        else {
            return;
        };
        let unit = view.tile.grid().subcell_size();
        let inset = config.inset() / unit;
        let at = |distance: f32| {
            let point = Anchor::nearest_in(view, origin + self.heading * distance);
            Foothold { point, rank: [distance, point.position.y], is_under_ledge: false }
        };
        if let Some(cosine) = wall_cosine
            && enter > 0.0
            && enter * unit < config.probe_length()
        {
            offer(at(min(enter + inset / max(cosine, 0.25), 0.5 * (enter + leave))));
        }
        let Some(ledge_width) = ledge_width else { return };
        let farthest = if leaves_by_wall { leave - inset } else { f32::INFINITY };
        let distance = min((ledge_width + config.swept_radius()) / unit, farthest);
        if (max(enter, 2.0 * config.radius / unit)..leave).contains(&distance) {
            let past_ledge = Foothold { is_under_ledge: true, ..at(distance) };
            if past_ledge.point.position.y < self.origin.position.y - config.climb {
                offer(past_ledge);
            }
        }
    }

    /// Just inside the nearest of a polygon's wall edges that face the probe, if that is in its fan.
    fn foothold_in_fan(
        &self,
        view: &PolygonView<'_>,
        (origin, fan_cosine): (Vec2, f32),
        config: &JumpConfig,
    ) -> Option<Foothold> {
        let unit = view.tile.grid().subcell_size();
        let walls = view.stored.edges().filter(|edge| edge.neighbor == Neighbor::Wall);
        let walls = walls.map(|edge| [edge.from.to_vec2(), edge.to.to_vec2()]);
        let nearest = walls
            .filter(|&[from, to]| (to - from).cross(origin - from) < 0.0)
            .map(|wall| origin.closest_on_segment(wall) - origin)
            .reduce(
                |best, it| if it.length_squared() < best.length_squared() { it } else { best },
            )?;
        let distance = nearest.length();
        let is_in_fan = self.heading.dot(nearest) >= fan_cosine * distance;
        (is_in_fan && distance * unit < config.probe_length()).then_some(())?;
        let vertices = view.stored.vertices();
        let sum = vertices.iter().fold(Vec2::default(), |sum, vertex| sum + vertex.to_vec2());
        let inwards = sum * (1.0 / vertices.len() as f32) - (origin + nearest);
        let inset = inwards.no_longer_than(2.0 * config.inset() / unit);
        let point = Anchor::nearest_in(view, origin + nearest + inset);
        Some(Foothold { point, rank: [distance, point.position.y], is_under_ledge: false })
    }

    /// Clips the probe's whole line to a polygon, as Cyrus and Beck do.
    fn clip(&self, origin: Vec2, polygon: &StoredPolygon) -> Option<Overlap> {
        let mut enter = (f32::NEG_INFINITY, None);
        let mut leave = f32::INFINITY;
        let mut leaves_by_wall = false;
        for edge in polygon.edges() {
            let from = edge.from.to_vec2();
            let along = edge.to.to_vec2() - from;
            let depth = along.cross(origin - from);
            let inwards = along.cross(self.heading);
            if inwards < 0.0 {
                if -depth / inwards < leave {
                    leave = -depth / inwards;
                    leaves_by_wall = edge.neighbor == Neighbor::Wall;
                }
            } else if inwards == 0.0 {
                (depth >= 0.0).then_some(())?;
            } else if -depth / inwards > enter.0 {
                enter = (-depth / inwards, (edge.neighbor == Neighbor::Wall).then_some(along));
            }
        }
        let (enter, wall) = enter;
        let cosine = |along: Vec2| along.cross(self.heading) / along.length();
        (enter < leave && leave > 0.0).then(|| Overlap {
            enter,
            leave,
            wall_cosine: wall.map(cosine),
            leaves_by_wall,
        })
    }
}

/// The wall edge that starts where one ends, unless it is in another tile.
fn next_wall(view: &PolygonView<'_>, edge: &PolygonEdge) -> Option<PolygonEdge> {
    let mut polygon = view.stored;
    for _ in view.tile.polygons {
        let next = polygon.edges().find(|next| next.from.to_vec2() == edge.to.to_vec2())?;
        match next.neighbor {
            Neighbor::Wall => return Some(next),
            Neighbor::Border(_) => break,
            Neighbor::Polygon(index) => polygon = view.tile.polygons.get(usize::from(index))?,
        }
    }
    None
}
