//! Finding the ground that a body belongs to, though it may be in a wall's margin, in the air, or
//! inside an obstacle.

use crate::{
    error::Result,
    math::{Vec2, Vec3, max},
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        tiles::{LoadedTiles, NavPoint, SnapRegion},
    },
};

/// How far ground is looked for under a falling body, or beside one that has none, in heights of
/// the agent.
const SEARCH_HEIGHTS: u8 = 16;

/// Where a body is, compared with the end of a slide towards it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Footing {
    /// The slide ended on the body's ground.
    Here,
    /// The slide ended under the body, which is too high to be snapped to the ground.
    Under,
    /// The body's ground is this point, which the slide didn't reach.
    Elsewhere(NavPoint),
    /// The body has no ground.
    OffMesh,
}

/// The way from one point to another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    /// The distance on the ground plane.
    pub(crate) across: f32,
    pub(crate) rise: f32,
}

impl LoadedTiles<'_> {
    pub(crate) fn gap(&self, from: Vec3, to: Vec3) -> Gap {
        let offset = self.grid().up().to_y_up(to - from);
        Gap { across: Vec2::from_xz(offset).distance(Vec2::default()), rise: offset.y }
    }

    /// The distance in 2D within which something is at `point`: a quarter of a cell, and rounding.
    pub(crate) fn slack_at(&self, point: Vec3) -> f32 {
        0.25 * self.grid().cell_size() + 2.0 * f32::EPSILON * point.max_abs()
    }

    /// How far the feet of a standing body can be above or below the navmesh.
    pub(crate) fn step_height(&self) -> f32 {
        self.grid().agent_climb() + self.grid().cell_height()
    }
}

impl<F: NavFilter> Navigator<'_, F> {
    /// Judges a slide towards `body` that ended at `slid`.
    pub(in crate::nav) fn footing(&self, slid: NavPoint, body: Vec3) -> Result<Footing> {
        let tiles = &self.tiles;
        let grid = tiles.grid();
        let Gap { across, rise } = tiles.gap(slid.position, body);
        let slack = tiles.slack_at(body);
        if across <= slack && rise.abs() <= tiles.step_height() {
            return Ok(Footing::Here);
        }
        let snapped = self.snap_point(body)?;
        let ground = match snapped {
            None if rise < -tiles.step_height() => self.ground_far_below(body),
            ground => ground,
        };
        let Some(ground) = ground else {
            let is_in_the_air = rise > 0.0 && across <= grid.snap_radius();
            return Ok(if is_in_the_air { Footing::Under } else { Footing::OffMesh });
        };
        // In the margin of a corner, either wall's edge will do.
        let is_as_good = across <= tiles.gap(ground.position, body).across + slack
            && tiles.gap(slid.position, ground.position).rise.abs() < 0.5 * grid.agent_height();
        Ok(match snapped {
            _ if !is_as_good => Footing::Elsewhere(ground),
            Some(_) => Footing::Here,
            None => Footing::Under,
        })
    }

    /// The ground on which a falling body will land.
    fn ground_far_below(&self, body: Vec3) -> Option<NavPoint> {
        let grid = self.tiles.grid();
        let down = grid.up().to_world(Vec3::new(0.0, -grid.agent_height(), 0.0));
        (1..SEARCH_HEIGHTS)
            .find_map(|heights| self.snap_point(body + down * f32::from(heights)).ok().flatten())
    }

    /// Where to put an agent whose polygon is stale or refused. Ground that is only shut may be a
    /// whole room, so the agent leaves it by no more than a path's start does.
    pub(crate) fn way_out(&self, agent: Vec3) -> Result<Option<NavPoint>> {
        let tiles = &self.tiles;
        let point = tiles.checked_point(agent)?;
        let beneath = tiles.snap_unfiltered(point, SnapRegion::standard(tiles.grid()));
        if beneath.is_some_and(|ground| !self.can_enter(tiles.reference(ground.polygon))) {
            return Ok(self.leave_shut_ground(point).map(|ground| tiles.point(&ground)));
        }
        self.nearest_on_storey(agent)
    }

    /// The ground under a body, or else the nearest of its storey, which the roof of an obstacle is
    /// not. There is none if the body's own tile is missing.
    pub(in crate::nav) fn nearest_on_storey(&self, body: Vec3) -> Result<Option<NavPoint>> {
        let tiles = &self.tiles;
        let grid = tiles.grid();
        let point = tiles.checked_point(body)?;
        // The default snap reaches a little higher than the agent climbs, and so onto a low roof.
        let climb = max(grid.agent_climb(), grid.cell_height());
        let highest = point.y + climb + tiles.rounding_at(point).y;
        let beneath = self.snap_standard(point).filter(|ground| ground.position.y <= highest);
        if tiles.awaits_tile(point, beneath.map(|ground| ground.position)) {
            return Ok(None);
        }
        let widest = f32::from(SEARCH_HEIGHTS) * grid.agent_height();
        // The reach doubles up to the widest, so that the cost follows the distance found.
        let nearest_within = |height: f32| {
            [0.125, 0.25, 0.5, 1.0].into_iter().find_map(|fraction| {
                let sideways = grid.snap_radius() + fraction * widest;
                let found = self.snap(point, Vec3::new(sideways, height, sideways))?;
                let is_nearest = found.position.distance(point) <= sideways || fraction == 1.0;
                is_nearest.then(|| tiles.point(&found))
            })
        };
        // On a slope, there may be no ground at the body's own height.
        Ok(beneath
            .map(|ground| tiles.point(&ground))
            .or_else(|| nearest_within(climb))
            .or_else(|| nearest_within(grid.agent_height())))
    }
}
