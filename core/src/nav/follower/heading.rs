//! What a path follower tells its body in each frame.

use crate::{
    math::{Vec3, max, min},
    nav::{route::PathStatus, tiles::LoadedTiles},
    tile::Grid,
};

/// How a body that a [`PathFollower`](crate::PathFollower) steers is getting on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum FollowerStatus {
    /// The body is on its way, though perhaps only to a point [short](crate::Corridor::status) of
    /// its target.
    Moving,
    /// The body is at its target, or is within 2.25 radii of it and gets no nearer, as when it
    /// touches another body that stands there.
    Arrived,
    /// The body is to cross the link with this id, whose far end is the heading's point. The status
    /// lasts until the body is there, has left the link or has stopped short on the ground, or
    /// until the link is removed.
    OnLink(u32),
    /// The body has gone as far as it will, for this reason. It goes on once there is a way.
    Blocked(PathStatus),
    /// The body has no ground under it. The heading leads back to where it left the navmesh, or
    /// else to the nearest ground of its storey, if any.
    OffMesh,
}

/// Where a body should go in this frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct FollowerHeading {
    /// How the body is getting on.
    pub status: FollowerStatus,
    /// A level unit vector, or zero if the body should stand still.
    pub direction: Vec3,
    /// The farthest that the body should go in that direction before it asks again.
    pub distance: f32,
    /// The point that the body is heading for.
    pub point: Vec3,
}

impl FollowerHeading {
    /// The move for a body that can go `length` in this frame. It is cut short where it would
    /// overshoot.
    pub fn step(&self, length: f32) -> Vec3 {
        self.direction * min(length, self.distance)
    }

    pub(super) fn still(status: FollowerStatus, point: Vec3) -> Self {
        Self { status, direction: Vec3::ZERO, distance: 0.0, point }
    }

    /// Heads for a point to stop at.
    pub(super) fn up_to(
        tiles: &LoadedTiles<'_>,
        status: FollowerStatus,
        body: Vec3,
        point: Vec3,
    ) -> Self {
        let heading = Self::towards(tiles.grid(), status, body, point);
        if heading.distance <= tiles.slack_at(point) { Self::still(status, point) } else { heading }
    }

    /// Heads for a point to pass. A body that had to land on each corner would slow down there, and
    /// might never quite get round it, so it may overshoot by half of the navmesh's margin.
    pub(super) fn through(grid: &Grid, status: FollowerStatus, body: Vec3, point: Vec3) -> Self {
        let heading = Self::towards(grid, status, body, point);
        Self { distance: heading.distance + 0.5 * grid.agent_radius(), ..heading }
    }

    fn towards(grid: &Grid, status: FollowerStatus, body: Vec3, point: Vec3) -> Self {
        let level = grid.up().to_world(Vec3 { y: 0.0, ..grid.up().to_y_up(point - body) });
        let direction = level.normalized().unwrap_or(Vec3::ZERO);
        Self { status, direction, distance: level.length(), point }
    }
}

/// How far from a point a body can be, and still cover it.
pub(super) fn body_reach(grid: &Grid) -> f32 {
    max(grid.agent_radius(), grid.cell_size())
}
