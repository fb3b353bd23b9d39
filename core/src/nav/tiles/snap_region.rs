//! Where a snap looks for ground: in a caller's box, or by default in the space that an agent's
//! body and its margin take.

use crate::{
    math::{Vec2, Vec3, max, min},
    tile::Grid,
};

/// The space around a point in which a snap accepts ground, with y up. It is a box, which a
/// vertical cylinder may trim.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SnapRegion {
    pub(crate) half_extents: Vec3,
    /// The height of the box's centre over the point.
    pub(super) lift: f32,
    /// The cylinder's radius, or infinity.
    pub(super) radius: f32,
    /// Ground straight above or below the point counts as nearer by this much.
    pub(super) allowance: f32,
}

impl SnapRegion {
    /// The box that reaches this far on each axis.
    pub(crate) fn within(reach: Vec3, grid: &Grid) -> Self {
        Self { half_extents: reach, lift: 0.0, radius: f32::INFINITY, allowance: grid.agent_climb }
    }

    /// Where an end of a link with this radius attaches.
    pub(crate) fn of_link(radius: f32, grid: &Grid) -> Self {
        Self::within(
            Vec3::new(radius, radius + grid.agent_climb, radius) + grid.cell() * 0.01,
            grid,
        )
    }

    /// The default region, which holds the ground under any point of a body, and the ground beside
    /// a wall's margin. It is under two radii wide, so the far side of a wall that a body touches
    /// is out of reach.
    pub(crate) fn standard(grid: &Grid) -> Self {
        let up = grid.agent_climb + grid.cell_height;
        Self::cylinder(grid.snap_radius(), [-grid.agent_height, up], grid)
    }

    /// The part of the default region that is a storey or more under ground at `height` over the
    /// point. It is narrow enough to miss the foot of a slope that leads up to that ground.
    pub(super) fn storey_below(height: f32, grid: &Grid) -> Self {
        let radius = min(grid.snap_radius(), 0.5 * grid.agent_height);
        // The heights of both floors are rounded.
        let highest = height - grid.agent_height + grid.cell_height;
        Self::cylinder(radius, [-grid.agent_height, highest], grid)
    }

    /// The default region, widened for an agent that must leave ground which was shut under it.
    pub(crate) fn widened(grid: &Grid) -> Self {
        let up = grid.agent_climb + grid.cell_height;
        Self::cylinder(Self::vicinity(grid).half_extents.x, [-grid.agent_height, up], grid)
    }

    /// Where to look for ground to approach, if a goal has none of its own.
    pub(crate) fn vicinity(grid: &Grid) -> Self {
        let sideways = max(max(grid.agent_height, 3.0 * grid.agent_radius), grid.cell_size);
        Self::within(Vec3::new(sideways, 2.0 * grid.agent_height, sideways), grid)
    }

    fn cylinder(radius: f32, [low, high]: [f32; 2], grid: &Grid) -> Self {
        Self {
            half_extents: Vec3::new(radius, 0.5 * (high - low), radius),
            lift: 0.5 * (low + high),
            radius,
            allowance: grid.agent_height,
        }
    }

    /// The region grown by `margin` on each axis.
    pub(super) fn padded(self, margin: Vec3) -> Self {
        let radius = self.radius + max(margin.x, margin.z);
        Self { half_extents: self.half_extents + margin, radius, ..self }
    }

    /// Whether the region holds the ground at `offset` from the point.
    pub(super) fn contains(&self, offset: Vec3) -> bool {
        Vec3 { y: offset.y - self.lift, ..offset }.all_within(self.half_extents)
            && Vec2::from_xz(offset).length_squared() <= self.radius * self.radius
    }
}
