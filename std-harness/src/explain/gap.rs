//! Explains why no path joins two points on the navmesh, by finding where their islands come
//! closest and what lies between the islands there.

use anyhow::{Context, Result};
use trailcast::{Aabb, DropReason, Link, LinkKind, NavPoint, PolygonRef, Segment, Stage, Vec3};

use super::{
    Connectivity, Diagnosis, Explainer, rounded, surface::closest_on_segment, trial::reached_from,
};
use trailcast_std::{LoadedNavMesh, navmesh::ground_nearby};

/// Every pair of points within this many cells of the smallest gap is examined, and a cause that a
/// setting can fix is preferred. The closest pair alone won't do: a doorway that is too low is no
/// nearer than the wall beside it.
const NEAR_CELLS: f32 = 2.0;
/// The most pairs that are examined. A longer list is subsampled.
const MAX_PAIRS: usize = 2000;

const NO_REMEDY: &str = "no one setting joins them on foot";

impl Explainer<'_> {
    /// Explains whether a path joins the user's two `points`, which snap to the navmesh at
    /// `from` and `to`.
    pub(super) fn connectivity(
        &mut self,
        points: [Vec3; 2],
        [from, to]: [Vec3; 2],
    ) -> Result<Connectivity> {
        let navmesh = &self.unpruned;
        let up = self.baseline.settings.up;
        let snap = |point| navmesh.snap_point(point)?.context("the point left the navmesh");
        let start = snap(from)?;
        let end = snap(to)?;
        let answer = |diagnosis: Diagnosis, closest| Connectivity {
            are_walkable: true,
            is_connected: diagnosis.cause == "connected",
            closest,
            diagnosis,
            changes: Vec::new(),
            link_changes: Vec::new(),
        };
        if navmesh.island(start.polygon) == navmesh.island(end.polygon) {
            let diagnosis = self.on_one_island(&start, &end)?;
            let is_one_way = diagnosis.cause == "link" && diagnosis.setting.is_none();
            let remedies = if is_one_way { self.remedies(points)? } else { Vec::new() };
            let Some(&least) = remedies.first() else { return Ok(answer(diagnosis, None)) };
            return Ok(answer(self.diagnose_barrier(least, points)?, None).with_remedies(&remedies));
        }

        let [near, far] = [start, end].map(|point| walls(navmesh, point.polygon));
        let pairs = closest_pairs(&near?, &far?, navmesh.grid().cell_size());
        let mut best: Option<((bool, f32), Diagnosis, [Vec3; 2])> = None;
        for &ends in pairs.iter().step_by(pairs.len().div_ceil(MAX_PAIRS).max(1)) {
            let y_up_ends = ends.map(|end| up.to_y_up(end));
            let diagnosis = self.diagnose_gap(y_up_ends)?;
            let rank = (diagnosis.setting.is_none(), ends[0].distance(ends[1]));
            if best.as_ref().is_none_or(|(least, ..)| rank < *least) {
                best = Some((rank, diagnosis, ends));
            }
        }
        let (_, diagnosis, ends) = best.context("an island has no walls")?;
        if let Some(link) = self.unattached_link([start, end])? {
            return Ok(answer(link, Some(ends)));
        }
        let remedies = self.remedies(points)?;
        let Some(&least) = remedies.first() else {
            return Ok(answer(without_remedy(diagnosis), Some(ends)));
        };
        Ok(answer(self.diagnose_barrier(least, points)?, Some(ends)).with_remedies(&remedies))
    }

    /// Blames a link that was probably meant to join the two islands, but has an end off the
    /// navmesh.
    fn unattached_link(&self, points: [NavPoint; 2]) -> Result<Option<Diagnosis>> {
        let navmesh = &self.unpruned;
        let islands = points.map(|point| self.unpruned.island(point.polygon));
        for link in navmesh.tile_set().into_iter().flat_map(|set| set.links()) {
            let Some(unattached) = navmesh.link_ends(link.id).iter().position(Option::is_none)
            else {
                continue;
            };
            let near =
                [ground_nearby(navmesh, link.ends[0])?, ground_nearby(navmesh, link.ends[1])?];
            let [first, second] =
                near.map(|near| near.and_then(|near| navmesh.island(near.polygon)));
            if islands == [first, second] || islands == [second, first] {
                let explanation = format!(
                    "link {} has an end with no navmesh within its radius {}",
                    link.id,
                    rounded(link.radius)
                );
                let diagnosis = self.diagnosis(
                    "link",
                    None,
                    self.baseline.settings.up.to_y_up(link.ends[unattached]),
                    explanation,
                );
                return Ok(Some(Diagnosis { setting: Some("--config"), ..diagnosis }));
            }
        }
        Ok(None)
    }

    /// Explains two points on one island. They may still have no path, since islands ignore a
    /// link's direction and flags.
    fn on_one_island(&self, start: &NavPoint, end: &NavPoint) -> Result<Diagnosis> {
        let navmesh = &self.unpruned;
        let at = self.baseline.settings.up.to_y_up(start.position);
        let reached = reached_from(navmesh, start)?;
        let leaves = |link: &Link| {
            let [first, second] =
                navmesh.link_ends(link.id).map(|end| end.map(|end| reached.contains(&end.polygon)));
            first.zip(second).is_some_and(|(first, second)| first != second)
        };
        let is_cut_off = !reached.contains(&end.polygon);
        let blamed = || navmesh.links().filter(leaves).filter(|_| is_cut_off);
        let custom = blamed().filter(|link| link.kind() == LinkKind::Custom);
        let Some(link) = custom.min_by_key(|link| link.id) else {
            let distance = |link: &Link| link.ends[0].distance(end.position);
            return Ok(
                match blamed().min_by(|left, right| distance(left).total_cmp(&distance(right))) {
                    Some(link) => {
                        let at = self.baseline.settings.up.to_y_up(link.ends[1]);
                        self.diagnosis(
                            "link",
                            None,
                            at,
                            "drops and jumps lead only the other way".into(),
                        )
                    }
                    None => self.diagnosis("connected", None, at, "a path joins them".into()),
                },
            );
        };
        let fault = if link.flags == 0 {
            "has no flags, so it is shut"
        } else {
            "is one-way, and leads the other way"
        };
        let diagnosis = self.diagnosis(
            "link",
            None,
            self.baseline.settings.up.to_y_up(link.ends[1]),
            format!("link {} {fault}", link.id),
        );
        Ok(Diagnosis { setting: Some("--config"), ..diagnosis })
    }

    /// Steps from one island to the other through the heightfield, as an agent would, and reports
    /// what stops it. The ends have y up.
    fn diagnose_gap(&mut self, [from, to]: [Vec3; 2]) -> Result<Diagnosis> {
        let grid = *self.unpruned.grid();
        let climb = grid.agent_climb();
        let cell_height = grid.cell_height();
        // From one cell to the next, a walkable slope may rise by more than the climb.
        let gradient = self.baseline.settings.max_slope_degrees.min(89.0).to_radians().tan();
        let max_rise = climb.max((gradient * grid.cell_size()).min(grid.agent_height()));
        let distance_2d = Vec3 { y: 0.0, ..to - from }.length();
        let steps = (2.0 * distance_2d / grid.cell_size()).ceil().clamp(1.0, 1000.0) as u16;
        let mut height = None::<f32>;
        let mut first_dropped = None;
        for step in 0..=steps {
            let at = from.lerp(to, f32::from(step) / f32::from(steps));
            let column = self.probe.column(at)?;
            let before = height.unwrap_or(from.y);
            let Some(span) =
                column.iter().rfind(|span| span.bottom <= before + max_rise + cell_height)
            else {
                let explanation = format!(
                    "there is no ground between them, for up to {}; add a link to jump it",
                    rounded(distance_2d)
                );
                return Ok(self.diagnosis(
                    "gap",
                    Some((Stage::Rasterize, None)),
                    Vec3 { y: before, ..at },
                    explanation,
                ));
            };
            let rise = span.top.y - before;
            if height.is_some() && rise.abs() > max_rise + cell_height / 16.0 {
                return Ok(self.too_high(rise, span, to, at));
            }
            height = Some(span.top.y);
            let is_cause = span.dropped.is_some_and(|(reason, _)| {
                !matches!(reason, DropReason::Eroded | DropReason::Ledge)
            });
            if is_cause && first_dropped.is_none() {
                first_dropped = Some(*span);
            }
        }
        let middle = from.lerp(to, 0.5);
        if let Some(span) = first_dropped {
            return Ok(self.diagnose_span(&span, span.top));
        }
        if height.is_some_and(|height| (height - to.y).abs() > climb + 2.0 * cell_height) {
            let explanation = format!(
                "one lies over the other, {} apart; add a link for a ladder or a lift",
                rounded((to.y - from.y).abs())
            );
            return Ok(self.diagnosis("storeys", None, middle, explanation));
        }
        Ok(self.too_narrow(middle))
    }

    /// Blames the agent's radius for closing a narrow gap.
    pub(super) fn too_narrow(&self, at: Vec3) -> Diagnosis {
        let settings = &self.baseline.settings;
        let explanation = format!(
            "the way between them is too narrow for the agent's radius {}{}",
            rounded(settings.agent_radius),
            if settings.strict_clearance { ", with strict clearance" } else { "" }
        );
        self.diagnosis("radius", Some((Stage::Erode, Some("--agent-radius"))), at, explanation)
    }

    /// Blames a step, whose top is `at`.
    pub(super) fn too_high_a_step(&self, rise: f32, at: Vec3) -> Diagnosis {
        let [rise, climb] = [rise, self.baseline.settings.agent_climb].map(rounded);
        let explanation = format!("a step of {rise} is over the agent's climb {climb}");
        self.diagnosis("step", Some((Stage::Link, Some("--agent-climb"))), at, explanation)
    }

    /// Explains a rise or a drop that is over the agent's climb. It counts as a step or a cliff if
    /// it leads to the other island's height.
    fn too_high(
        &self,
        rise: f32,
        span: &super::probe::ProbedSpan,
        to: Vec3,
        at: Vec3,
    ) -> Diagnosis {
        let grid = self.unpruned.grid();
        let size = rounded(rise.abs());
        let is_step = (span.top.y - to.y).abs() <= grid.agent_climb() + grid.cell_height();
        if is_step && rise.abs() <= grid.agent_height() {
            self.too_high_a_step(rise.abs(), span.top)
        } else if is_step {
            self.diagnosis(
                "cliff",
                Some((Stage::Link, None)),
                span.top,
                format!("a cliff of {size} parts them; add a link to climb or jump it"),
            )
        } else if rise > 0.0 {
            self.obstructed(span, at)
        } else {
            self.diagnosis(
                "gap",
                Some((Stage::Filter, None)),
                span.top,
                format!("the ground drops by {size} between them; add a link to jump it"),
            )
        }
    }
}

/// Takes the advice out of a diagnosis at the islands' closest points, since no change joins them.
fn without_remedy(closest: Diagnosis) -> Diagnosis {
    // The radius is blamed whenever nothing else is wrong, so that diagnosis is only a guess.
    if closest.cause == "radius" {
        let explanation = format!("{NO_REMEDY}, and the ground between them has no one fault");
        return Diagnosis { cause: "unknown", stage: None, setting: None, explanation, ..closest };
    }
    if closest.setting.is_none() {
        return closest;
    }
    let explanation = format!("{NO_REMEDY}; where they come closest, {}", closest.explanation);
    Diagnosis { setting: None, explanation, ..closest }
}

/// The boundary edges of the island that holds `member`.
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

/// Pairs of points, one on each set of walls, whose distance is within [`NEAR_CELLS`] of the least.
/// The `near` walls are sampled about a cell apart, and the `far` walls are culled by sweep and
/// prune along x.
fn closest_pairs(near: &[[Vec3; 2]], far: &[[Vec3; 2]], cell: f32) -> Vec<[Vec3; 2]> {
    let mut far: Vec<(Aabb, [Vec3; 2])> =
        far.iter().map(|&wall| (Aabb::around(wall), wall)).collect();
    far.sort_by(|left, right| left.0.min.x.total_cmp(&right.0.min.x));
    let widest = far.iter().map(|(bounds, _)| bounds.size().x).fold(0.0, f32::max);
    let mut pairs = Vec::<[Vec3; 2]>::new();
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
                let pair = [point, closest_on_segment(other, point)];
                limit = limit.min(pair[0].distance(pair[1]) + NEAR_CELLS * cell);
                pairs.extend((pair[0].distance(pair[1]) <= limit).then_some(pair));
            }
        }
    }
    pairs.retain(|pair| pair[0].distance(pair[1]) <= limit);
    pairs
}
