//! The first step of a path request: moving its ends to the ground.

use crate::{
    error::Result,
    math::Vec3,
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        route::{PathQuery, PathStatus},
        tiles::{Anchor, SnapRegion},
    },
};

/// The ends of a path query, on the navmesh.
pub(super) struct SnappedEnds {
    pub(super) start: Anchor,
    /// If its tile isn't loaded, it has only a position. Only the guide can use that.
    pub(super) goal: Anchor,
    /// Whether `goal` is only the nearest ground to an end that is off the navmesh.
    pub(super) is_end_off_mesh: bool,
}

impl<F: NavFilter> Navigator<'_, F> {
    /// Snaps both ends, or gives the status of a query that needs no search.
    #[inline(never)]
    pub(super) fn snap_ends(&self, query: &PathQuery) -> Result<Result<SnappedEnds, PathStatus>> {
        let tiles = &self.tiles;
        let from = tiles.checked_point(query.from)?;
        let to = tiles.checked_point(query.to)?;
        let reach = query.reach.map(|reach| tiles.checked_reach(reach)).transpose()?;
        let start = match self.snap_end(from, reach, PathStatus::StartOffMesh) {
            Err(PathStatus::StartOffMesh) if reach.is_none() => {
                self.leave_shut_ground(from).ok_or(PathStatus::StartOffMesh)
            }
            start => start,
        };
        Ok(start.and_then(|start| {
            let snapped = self.snap_end(to, reach, PathStatus::EndOffMesh);
            let goal = match snapped {
                Err(PathStatus::EndOffMesh) if reach.is_none() && query.always_searches => self
                    .snap_in(to, SnapRegion::vicinity(tiles.grid()))
                    .ok_or(PathStatus::EndOffMesh),
                Err(PathStatus::TileNotLoaded) if tiles.guide_planner().is_some() => {
                    let goal = Anchor { position: to, ..Anchor::NONE };
                    return Ok(SnappedEnds { start, goal, is_end_off_mesh: false });
                }
                goal => goal,
            }?;
            if !query.always_searches && tiles.are_on_different_islands(start.polygon, goal.polygon)
            {
                return Err(PathStatus::Unreachable);
            }
            Ok(SnappedEnds { start, goal, is_end_off_mesh: snapped.is_err() })
        }))
    }

    /// Snaps one end, within the caller's reach or else by the default rule. Without ground, the
    /// status is `off_mesh`, unless a missing tile may hold some.
    fn snap_end(
        &self,
        point: Vec3,
        reach: Option<Vec3>,
        off_mesh: PathStatus,
    ) -> Result<Anchor, PathStatus> {
        let tiles = &self.tiles;
        let found = match reach {
            Some(reach) => self.snap(point, reach),
            None => self.snap_standard(point),
        };
        if tiles.awaits_tile(point, found.map(|ground| ground.position)) {
            return Err(PathStatus::TileNotLoaded);
        }
        found.ok_or_else(|| {
            let reach = reach.unwrap_or(tiles.grid().snap_reach_y_up());
            if tiles.is_missing_near(point, reach) { PathStatus::TileNotLoaded } else { off_mesh }
        })
    }

    /// The nearest open ground for an agent that stands on ground which its filter refuses, such as
    /// the way through a door that has shut.
    #[cold]
    pub(in crate::nav) fn leave_shut_ground(&self, point: Vec3) -> Option<Anchor> {
        let shut = self.tiles.snap_unfiltered(point, SnapRegion::standard(self.tiles.grid()))?;
        self.snap_in(shut.position, SnapRegion::widened(self.tiles.grid()))
    }
}
