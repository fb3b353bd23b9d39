//! Why no path joins two points of the navmesh: where their islands come closest, and what lies
//! between them there.

use std::collections::HashSet;

use anyhow::{Context, Result};
use trailcast::{
    Aabb, DropReason, FloodQuery, NavPoint, PathQuery, PolygonRef, Segment, Stage, Vec3,
};

use super::{Connection, Explainer, Finding, length};
use crate::navmesh::{LoadedNavMesh, snap};

/// A doorway that is too low is no nearer than the wall beside it. So all places within so many
/// cells of the nearest are looked at, and one that a setting can mend is preferred.
const NEAR_CELLS: f32 = 2.0;
const MOST_PLACES: usize = 2000;

impl Explainer<'_> {
    pub(super) fn connection(&mut self, from: Vec3, to: Vec3) -> Result<Connection> {
        let navmesh = &self.whole;
        let up = self.settings.up;
        let snap = |point| snap(navmesh, point)?.context("the point left the navmesh");
        let start = snap(from)?;
        let end = snap(to)?;
        let answer = |finding: Finding, closest| Connection {
            are_walkable: true,
            is_connected: finding.cause == "connected",
            closest,
            finding,
        };
        if navmesh.island(start.polygon) == navmesh.island(end.polygon) {
            return Ok(answer(self.on_one_island(&start, &end)?, None));
        }

        let [near, far] = [start, end].map(|point| walls(navmesh, point.polygon));
        let places = closest_places(&near?, &far?, navmesh.grid().cell_size());
        let mut best: Option<((bool, f32), Finding, [Vec3; 2])> = None;
        for &ends in places.iter().step_by(places.len().div_ceil(MOST_PLACES).max(1)) {
            let between = ends.map(|end| up.to_y_up(end));
            let finding = self.between(between)?;
            let rank = (finding.setting.is_none(), ends[0].distance(ends[1]));
            if best.as_ref().is_none_or(|(least, ..)| rank < *least) {
                best = Some((rank, finding, ends));
            }
        }
        let (_, finding, ends) = best.context("an island has no walls")?;
        let finding = self
            .loose_link([start, end])?
            .map_or_else(|| self.remedy(finding, [start, end]), Ok)?;
        Ok(answer(finding, Some(ends)))
    }

    /// A link that was likely meant to join the two islands, but has an end that misses the
    /// navmesh.
    fn loose_link(&self, points: [NavPoint; 2]) -> Result<Option<Finding>> {
        let navmesh = &self.whole;
        let islands = points.map(|point| self.whole.island(point.polygon));
        for link in navmesh.tile_set().into_iter().flat_map(|set| set.links()) {
            let Some(loose) = navmesh.link_ends(link.id).iter().position(Option::is_none) else {
                continue;
            };
            let near = [snap(navmesh, link.ends[0])?, snap(navmesh, link.ends[1])?];
            let [first, second] =
                near.map(|near| near.and_then(|near| navmesh.island(near.polygon)));
            if islands == [first, second] || islands == [second, first] {
                let words = format!(
                    "link {} has an end with no navmesh within its radius {}",
                    link.id,
                    length(link.radius)
                );
                let finding =
                    self.finding("link", None, self.settings.up.to_y_up(link.ends[loose]), words);
                return Ok(Some(Finding { setting: Some("--config"), ..finding }));
            }
        }
        Ok(None)
    }

    /// Islands take no notice of a link's direction or of its flags.
    fn on_one_island(&self, start: &NavPoint, end: &NavPoint) -> Result<Finding> {
        let navmesh = &self.whole;
        let at = self.settings.up.to_y_up(start.position);
        let navigator = navmesh.navigator();
        let mut scratch = vec![0; PathQuery::scratch_bytes(usize::MAX)];
        let flood = navigator.flood(&FloodQuery::new(start), &mut scratch)?;
        let reached: HashSet<PolygonRef> = flood.reached().map(|reached| reached.polygon).collect();
        let leaves = |link: &trailcast::Link| {
            let [first, second] =
                navmesh.link_ends(link.id).map(|end| end.map(|end| reached.contains(&end.polygon)));
            first.zip(second).is_some_and(|(first, second)| first != second)
        };
        let is_cut_off =
            !reached.contains(&end.polygon) && flood.status() == trailcast::PathStatus::Complete;
        let Some(link) =
            navmesh.links().filter(leaves).filter(|_| is_cut_off).min_by_key(|link| link.id)
        else {
            return Ok(self.finding("connected", None, at, "a path joins them".into()));
        };
        let fault = if link.flags == 0 {
            "has no flags, so it is shut"
        } else {
            "is one-way, and leads the other way"
        };
        let finding = self.finding(
            "link",
            None,
            self.settings.up.to_y_up(link.ends[1]),
            format!("link {} {fault}", link.id),
        );
        Ok(Finding { setting: Some("--config"), ..finding })
    }

    /// Walks from one island to the other cell by cell, as an agent would. The ends have y up.
    fn between(&mut self, [from, to]: [Vec3; 2]) -> Result<Finding> {
        let grid = *self.whole.grid();
        let climb = grid.agent_climb();
        let level = grid.cell_height();
        let across = Vec3 { y: 0.0, ..to - from }.length();
        let steps = (2.0 * across / grid.cell_size()).ceil().clamp(1.0, 1000.0) as u16;
        let mut height = None::<f32>;
        let mut worst = None;
        for step in 0..=steps {
            let at = from.lerp(to, f32::from(step) / f32::from(steps));
            let column = self.probe.column(at)?;
            let before = height.unwrap_or(from.y);
            let Some(solid) = column.iter().rfind(|solid| solid.bottom <= before + climb + level)
            else {
                let words = format!(
                    "there is no ground between them, for up to {}; add a link to jump it",
                    length(across)
                );
                return Ok(self.finding(
                    "gap",
                    Some((Stage::Rasterize, None)),
                    Vec3 { y: before, ..at },
                    words,
                ));
            };
            let rise = solid.top.y - before;
            if height.is_some() && rise.abs() > climb + 0.01 * level {
                return Ok(self.too_high(rise, solid, to, at));
            }
            height = Some(solid.top.y);
            let is_cause = solid
                .dropped
                .is_some_and(|reason| !matches!(reason, DropReason::Eroded | DropReason::Ledge));
            if is_cause && worst.is_none() {
                worst = Some(*solid);
            }
        }
        let middle = from.lerp(to, 0.5);
        if let Some(solid) = worst {
            return Ok(self.fate(&solid, solid.top));
        }
        if height.is_some_and(|height| (height - to.y).abs() > climb + 2.0 * level) {
            let words = format!(
                "one lies over the other, {} apart; add a link for a ladder or a lift",
                length((to.y - from.y).abs())
            );
            return Ok(self.finding("storeys", None, middle, words));
        }
        Ok(self.too_narrow(middle))
    }

    pub(super) fn too_narrow(&self, at: Vec3) -> Finding {
        let words = format!(
            "the way between them is too narrow for the agent's radius {}, as cells count it",
            length(self.settings.agent_radius)
        );
        self.finding("radius", Some((Stage::Erode, Some("--agent-radius"))), at, words)
    }

    /// A rise or a drop that the agent can't take. It is a step if it leads to the other island's
    /// level.
    fn too_high(&self, rise: f32, solid: &super::probe::Solid, to: Vec3, at: Vec3) -> Finding {
        let grid = self.whole.grid();
        let size = length(rise.abs());
        let climb = length(grid.agent_climb());
        let is_step = (solid.top.y - to.y).abs() <= grid.agent_climb() + grid.cell_height();
        if is_step && rise.abs() <= grid.agent_height() {
            let words = format!("a step of {size} is over the agent's climb {climb}");
            self.finding("step", Some((Stage::Link, Some("--agent-climb"))), solid.top, words)
        } else if is_step {
            self.finding(
                "cliff",
                Some((Stage::Link, None)),
                solid.top,
                format!("a cliff of {size} parts them; add a link to climb or jump it"),
            )
        } else if rise > 0.0 {
            self.covered(solid, at)
        } else {
            self.finding(
                "gap",
                Some((Stage::Filter, None)),
                solid.top,
                format!("the ground drops by {size} between them; add a link to jump it"),
            )
        }
    }
}

/// The walls of a polygon's island.
fn walls(navmesh: &LoadedNavMesh, member: PolygonRef) -> Result<Vec<[Vec3; 2]>> {
    let navigator = navmesh.navigator();
    let mut walls = Vec::new();
    for (polygon, _) in
        navmesh.polygons().filter(|&(polygon, _)| navmesh.island(polygon) == navmesh.island(member))
    {
        navigator.segments(polygon, |Segment { ends, beyond, .. }| {
            walls.extend(beyond.is_none().then_some(ends));
        })?;
    }
    Ok(walls)
}

/// Pairs of points on two sets of walls, about a cell apart along them, that are nearly the
/// closest.
fn closest_places(near: &[[Vec3; 2]], far: &[[Vec3; 2]], cell: f32) -> Vec<[Vec3; 2]> {
    let nearest_on = |[start, end]: [Vec3; 2], point: Vec3| {
        start.lerp(
            end,
            ((point - start).dot(end - start) / (end - start).dot(end - start)).clamp(0.0, 1.0),
        )
    };
    let mut far: Vec<(Aabb, [Vec3; 2])> =
        far.iter().map(|&wall| (Aabb::around(wall), wall)).collect();
    far.sort_by(|left, right| left.0.min.x.total_cmp(&right.0.min.x));
    let widest = far.iter().map(|(bounds, _)| bounds.size().x).fold(0.0, f32::max);
    let mut places = Vec::<[Vec3; 2]>::new();
    let mut limit = f32::INFINITY;
    for &wall in near {
        let own = Aabb::around(wall);
        let samples = (wall[0].distance(wall[1]) / cell).ceil().max(1.0) as u16;
        let first = far.partition_point(|(bounds, _)| bounds.min.x < own.min.x - limit - widest);
        for &(bounds, other) in &far[first..] {
            if bounds.min.x > own.max.x + limit {
                break;
            }
            if (bounds.min - own.max).max(own.min - bounds.max).max(Vec3::ZERO).length() > limit {
                continue;
            }
            for sample in 0..samples {
                let point = wall[0].lerp(wall[1], (f32::from(sample) + 0.5) / f32::from(samples));
                let pair = [point, nearest_on(other, point)];
                limit = limit.min(pair[0].distance(pair[1]) + NEAR_CELLS * cell);
                places.extend((pair[0].distance(pair[1]) <= limit).then_some(pair));
            }
        }
    }
    places.retain(|pair| pair[0].distance(pair[1]) <= limit);
    places
}
