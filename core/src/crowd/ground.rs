//! The ground that an agent stands on, and the walls round it. Both are copied out of the navmesh, so that
//! most steps needn't look at it.

use bytemuck::{Pod, Zeroable};

use crate::{
    math::{Vec2, Vec3, max, min},
    nav::{LoadedTiles, NavFilter, NavPoint, Navigator, PolygonRef},
    tile::MAX_POLYGON_VERTICES,
};

pub(super) const MAX_WALLS: usize = 5;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CurrentPolygon {
    /// It is [`PolygonRef::NONE`] if the agent has no ground.
    pub(super) polygon: PolygonRef,
    /// The polygon's vertices, and then its first one again and again.
    outline: [Vec2; MAX_POLYGON_VERTICES + 1],
    is_level: u32,
}

impl CurrentPolygon {
    pub(super) fn on(tiles: &LoadedTiles<'_>, polygon: PolygonRef) -> Self {
        let Some(view) = tiles.polygon(polygon.index) else { return Self::zeroed() };
        let transform = view.tile.transform();
        let vertices = view.stored.vertices();
        let outline = core::array::from_fn(|index| {
            let vertex = vertices.get(index).or(vertices.first()).copied().unwrap_or_default();
            Vec2::from_xz(transform.point(vertex))
        });
        let [lowest, highest] = view.stored.heights;
        Self { polygon, outline, is_level: (lowest == highest).into() }
    }

    pub(super) fn point(&self, tiles: &LoadedTiles<'_>, position: Vec3) -> NavPoint {
        NavPoint { position: tiles.grid().up().to_world(position), polygon: self.polygon }
    }

    /// Where a move from `from` to `to` ends, if it stays within the polygon.
    #[inline]
    pub(super) fn step_within(
        &self,
        tiles: &LoadedTiles<'_>,
        from: Vec3,
        to: Vec2,
    ) -> Option<Vec3> {
        let edges = self.outline.iter().zip(self.outline.iter().skip(1));
        let is_inside =
            edges.fold(true, |all, (&start, &end)| all & ((end - start).cross(to - start) >= 0.0));
        is_inside.then_some(())?;
        if self.is_level != 0 {
            return Some(to.at_height(from.y));
        }
        let view = tiles.polygon(self.polygon.index)?;
        let transform = view.tile.transform();
        let local = transform.local_position(to.at_height(from.y));
        let on_surface = Vec3 { y: view.polygon().height_at(local), ..local };
        Some(to.at_height(transform.world_position(on_surface).y))
    }

    /// Where a move that leaves the polygon ends, unless that is over `longest` away, round a corner.
    #[inline(never)]
    pub(super) fn step_out(
        &self,
        navigator: &Navigator<'_, impl NavFilter>,
        from: Vec3,
        to: Vec2,
        longest: f32,
    ) -> Option<(Vec3, PolygonRef)> {
        let up = navigator.grid().up();
        let start = NavPoint { position: up.to_world(from), polygon: self.polygon };
        let end = navigator.move_along(&start, up.to_world(to.at_height(from.y))).ok()?;
        let position = up.to_y_up(end.position);
        let rounding = 1e-3 * navigator.grid().cell_size() + 4.0 * f32::EPSILON * from.max_abs();
        if Vec2::from_xz(position).distance(to) <= rounding {
            return Some((to.at_height(position.y), end.polygon));
        }
        (Vec2::from_xz(position - from).length() <= longest).then_some((position, end.polygon))
    }
}

/// The nearest walls to a point, as in Detour's `dtLocalBoundary`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LocalBoundary {
    center: Vec2,
    /// How far the agent may go from the centre before they are gathered again.
    leeway: f32,
    len: u32,
    /// Nearest first. Each has the ground on its left.
    walls: [[Vec3; 2]; MAX_WALLS],
}

impl LocalBoundary {
    #[inline]
    pub(super) fn all(&self) -> &[[Vec3; 2]] {
        self.walls.get(..self.len as usize).unwrap_or_default()
    }

    #[inline]
    pub(super) fn are_current(&self, center: Vec2) -> bool {
        (center - self.center).length_squared() < self.leeway * self.leeway
    }

    /// `reach` is the distance within which a wall matters to the agent.
    pub(super) fn gather(
        navigator: &Navigator<'_, impl NavFilter>,
        (ground, position): (&CurrentPolygon, Vec3),
        reach: f32,
    ) -> Self {
        let mut nearest = [(f32::INFINITY, [Vec3::ZERO; 2]); MAX_WALLS];
        let mut left_out = f32::INFINITY;
        let center = (ground.polygon.index, position);
        let radius = 4.0 * reach;
        let searched = navigator.for_each_wall_near(center, radius, |ends, distance| {
            let mut wall = (distance, ends);
            for kept in &mut nearest {
                if wall.0 < kept.0 {
                    core::mem::swap(kept, &mut wall);
                }
            }
            left_out = min(left_out, wall.0);
        });
        Self {
            center: Vec2::from_xz(position),
            leeway: max(min(searched, left_out) - reach, 0.5 * reach),
            len: nearest.iter().filter(|(distance, _)| *distance < radius).count() as u32,
            walls: nearest.map(|(_, ends)| ends),
        }
    }
}
