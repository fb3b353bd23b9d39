//! Trial bakes, which tell whether one change joins two points. Positions are in world space.
//!
//! One of the points is usually on a small island, such as a roof. If that island stays within its
//! surroundings under a change, their tiles settle the trial and the rest aren't baked.

use std::collections::HashSet;

use anyhow::Result;
use trailcast::{
    Aabb, BakeSettings, FloodQuery, NavPoint, PathQuery, PathStatus, PolygonRef, Vec3,
};

use super::{Explainer, change::Change};
use trailcast_std::{
    LoadedNavMesh,
    bake::{self, source::LevelSource},
    navmesh::load_all,
};

/// The two points of some trials.
#[derive(Clone, Copy)]
pub(super) struct TrialEnds {
    pub(super) points: [Vec3; 2],
    /// The point with the smaller island, and that island's surroundings, if they are worth a bake
    /// of their own.
    nearby: Option<(Vec3, Aabb)>,
}

impl Explainer<'_> {
    pub(super) fn trial_ends(&self, points: [Vec3; 2]) -> Result<TrialEnds> {
        let grid = &self.baseline.grid;
        let mut nearby = None;
        // A link can lead anywhere, so with links only the whole level settles a trial.
        if self.source.annotations.links.is_empty() && !self.baseline.settings.generates_links() {
            let mut most_tiles = grid.tiles_in(&self.source.bounds).count() / 3;
            for point in points {
                let island = island_bounds(&self.unpruned, point)?;
                let surroundings = grown(&island, Vec3::splat(grid.tile_size()[0]));
                let tiles = grid.tiles_in(&surroundings).count();
                if tiles < most_tiles {
                    most_tiles = tiles;
                    nearby = Some((point, surroundings));
                }
            }
        }
        Ok(TrialEnds { points, nearby })
    }

    pub(super) fn joins(&self, change: Change, ends: &TrialEnds) -> Result<bool> {
        if let Some((point, surroundings)) = ends.nearby
            && let Some(navmesh) = self.bake_with(change, Some(&surroundings))?
        {
            // A point that can snap to the island has all of its own reach baked too.
            let grid = navmesh.grid();
            let needed = grown(&island_bounds(&navmesh, point)?, grid.snap_reach() * 2.0);
            let [needed, baked] = [needed, surroundings].map(|bounds| grid.tiles_in(&bounds));
            if baked.contains(needed.first) && baked.contains(needed.last) {
                return has_path(&navmesh, ends.points);
            }
        }
        self.bake_with(change, None)?.map_or(Ok(false), |navmesh| has_path(&navmesh, ends.points))
    }

    /// The navmesh with a change made, unless that changes nothing or exceeds a limit.
    pub(super) fn bake_with(
        &self,
        change: Change,
        within: Option<&Aabb>,
    ) -> Result<Option<LoadedNavMesh>> {
        let settings = self.baseline.with(change);
        let Change::Remove(list) = change else {
            return self.try_bake(self.source, &settings, within);
        };
        let Some(rest) = list.removed_from(self.source.annotations) else { return Ok(None) };
        self.try_bake(&LevelSource::new(self.source.level, &rest)?, &settings, within)
    }

    pub(super) fn joins_with(&self, settings: &BakeSettings, points: [Vec3; 2]) -> Result<bool> {
        let navmesh = self.try_bake(self.source, settings, None)?;
        navmesh.map_or(Ok(false), |navmesh| has_path(&navmesh, points))
    }

    fn try_bake(
        &self,
        source: &LevelSource<'_>,
        settings: &BakeSettings,
        within: Option<&Aabb>,
    ) -> Result<Option<LoadedNavMesh>> {
        let baked = bake::bake_tiles(source, settings, &self.trial_options, within);
        baked.ok().map(|baked| load_all(baked.set)).transpose()
    }
}

fn has_path(navmesh: &LoadedNavMesh, [from, to]: [Vec3; 2]) -> Result<bool> {
    let mut scratch = vec![0; PathQuery::scratch_bytes(usize::MAX)];
    let route = navmesh.navigator().find_route(&PathQuery::new(from, to), &mut scratch)?;
    Ok(route.status == PathStatus::Complete)
}

/// The polygons that paths from a point reach. If they are too many to flood, it is the whole island.
pub(super) fn reached_from(
    navmesh: &LoadedNavMesh,
    start: &NavPoint,
) -> Result<HashSet<PolygonRef>> {
    let navigator = navmesh.navigator();
    let mut scratch = vec![0; PathQuery::scratch_bytes(usize::MAX)];
    let flood = navigator.flood(&FloodQuery::new(start), &mut scratch)?;
    if flood.status() == PathStatus::Complete {
        return Ok(flood.reached().map(|reached| reached.polygon).collect());
    }
    let polygons = navmesh.polygons().map(|(polygon, _)| polygon);
    Ok(polygons.filter(|&it| navmesh.island(it) == navmesh.island(start.polygon)).collect())
}

/// The box around a point and any island that it snaps to.
fn island_bounds(navmesh: &LoadedNavMesh, point: Vec3) -> Result<Aabb> {
    let island = navmesh.snap_point(point)?.and_then(|ground| navmesh.island(ground.polygon));
    let members =
        navmesh.polygons().filter(|&(it, _)| island.is_some() && navmesh.island(it) == island);
    Ok(Aabb::around(members.flat_map(|(_, polygon)| polygon.corners()).chain([point])))
}

fn grown(bounds: &Aabb, margin: Vec3) -> Aabb {
    Aabb::new(bounds.min - margin, bounds.max + margin)
}
