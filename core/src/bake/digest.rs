//! The first pass over a tile's source. Triangles and volumes come in; their [`TileDigest`] goes
//! out. It takes no scratch, and a streamer runs it alone to learn whether a tile is up to date.
//!
//! A source may give more triangles than reach the tile, and which ones depends on its tree. So
//! each is tested against the tile's window exactly, and all sources of one world agree on the
//! digest.

use wide::f32x4;

use super::{
    context::BakeContext,
    input::{Chunk, Cursor, Source, Supply, hash_of_corners},
};
use crate::{
    error::Result,
    geometry::Triangle,
    math::{Aabb, UpAxis, Vec2, lanes::to_f32x4, max, min},
    tile::TileDigest,
};

#[derive(Clone, Debug)]
pub(super) struct DigestStage {
    /// The box in world space that is pulled.
    bounds: Aabb,
    reach: Reach,
    chunk: Chunk,
    cursor: Cursor,
    supply: Supply,
    next_volume: u32,
    sum: u64,
    /// Whether some triangle lies over the tile itself, and not just its border.
    is_covered: bool,
}

impl DigestStage {
    pub(super) fn new(context: &BakeContext<'_>) -> Self {
        let grid = &context.config.grid;
        let bounds = context.window.world_bounds(context.config, 0..context.window.depth);
        // Half of that box's margin, so that a source's rounding can't leave out what is within.
        let inset = grid.cell_size / 16.0;
        Self {
            bounds,
            reach: Reach {
                bounds: Aabb::new(bounds.min + inset, bounds.max - inset),
                up: grid.up(),
            },
            chunk: Chunk::for_tile(context.window.for_planes(context.config)),
            cursor: Cursor::default(),
            supply: Supply::More,
            next_volume: 0,
            sum: 0,
            is_covered: false,
        }
    }

    pub(super) fn advance(
        &mut self,
        source: &(impl Source + ?Sized),
        context: &mut BakeContext<'_>,
    ) -> Result<Option<TileDigest>> {
        while context.meter.has_room() {
            if self.supply == Supply::More {
                self.supply = source.pull(&self.bounds, &mut self.cursor, &mut self.chunk)?;
                self.add_triangles(context)?;
            } else if !self.is_covered {
                return Ok(Some(TileDigest::VOID));
            } else if let Some(volume) = source.volume(self.next_volume) {
                self.next_volume = context.volume_after(source, self.next_volume);
                context.meter.charge(2 + volume.outline().len());
                if volume.tiles_reached(context.config)?.contains(context.window.coord) {
                    self.sum = self.sum.wrapping_add(volume.content_hash().0);
                }
            } else {
                return Ok(Some(TileDigest::of_sum(self.sum)));
            }
        }
        Ok(None)
    }

    /// Adds the chunk's triangles to the sum, and empties it.
    fn add_triangles(&mut self, context: &mut BakeContext<'_>) -> Result<()> {
        let grid = &context.config.grid;
        for triangle in &self.chunk.triangles {
            if self.reach.touches(triangle)? {
                let kind = [triangle.area.id().into(), triangle.solid.into(), 0, 0];
                self.sum = self.sum.wrapping_add(hash_of_corners(triangle).add(kind).0);
                self.is_covered = self.is_covered
                    || grid.tiles_in(&triangle.bounds()).contains(context.window.coord);
            }
        }
        let pulled = core::mem::take(&mut self.chunk.work) as usize;
        context.meter.charge(pulled.saturating_add(1 + self.chunk.triangles.len()));
        self.chunk.triangles.clear();
        Ok(())
    }
}

/// The upright box within which a triangle can affect a tile.
#[derive(Clone, Copy, Debug)]
struct Reach {
    bounds: Aabb,
    up: UpAxis,
}

impl Reach {
    /// Whether a triangle touches the box. It is an error if the triangle isn't finite.
    #[inline(always)]
    fn touches(&self, triangle: &Triangle) -> Result<bool> {
        let low = to_f32x4(self.bounds.min);
        let high = to_f32x4(self.bounds.max);
        let is_inside = |corner: f32x4| corner.simd_ge(low) & corner.simd_le(high);
        let [a, b, c] = triangle.corners;
        if (is_inside(to_f32x4(a)) & is_inside(to_f32x4(b)) & is_inside(to_f32x4(c))).all() {
            return Ok(true);
        }
        self.touches_in_2d(triangle)
    }

    /// The separating axis test, on the box's axes and the normals of the triangle's edges.
    fn touches_in_2d(&self, triangle: &Triangle) -> Result<bool> {
        for corner in triangle.corners {
            corner.checked("a triangle's corner")?;
        }
        let center = self.bounds.center();
        let half = Vec2::from_xz(self.up.to_y_up(self.bounds.size() * 0.5).abs());
        let [a, b, c] =
            triangle.corners.map(|corner| Vec2::from_xz(self.up.to_y_up(corner - center)));
        let overlaps_across = |direction: Vec2| {
            let [a, b, c] = [direction.cross(a), direction.cross(b), direction.cross(c)];
            let radius = direction.x.abs() * half.z + direction.z.abs() * half.x;
            (min(min(a, b), c) <= radius) & (max(max(a, b), c) >= -radius)
        };
        let axes = [Vec2 { x: 1.0, z: 0.0 }, Vec2 { x: 0.0, z: 1.0 }, b - a, c - b, a - c];
        Ok(axes.into_iter().all(overlaps_across))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Vec3;

    #[test]
    fn a_triangle_reaches_a_box_only_if_it_touches_it_from_above() {
        for up in [UpAxis::Y, UpAxis::Z] {
            let corners = [Vec3::new(0., -1e9, 0.), Vec3::new(4., 1e9, 2.)];
            let reach = Reach { bounds: Aabb::around(corners.map(|at| up.to_world(at))), up };
            let touches = |corners: [[f32; 2]; 3]| {
                reach
                    .touches(&Triangle::new(corners.map(|[x, z]| up.to_world(Vec3::new(x, 7., z)))))
            };
            assert_eq!(touches([[1., 1.], [2., 1.], [1., 1.5]]), Ok(true), "inside");
            assert_eq!(touches([[-9., -9.], [-9., 99.], [99., -9.]]), Ok(true), "around");
            assert_eq!(touches([[3., 2.9], [4.9, 1.], [9., 9.]]), Ok(true), "across a corner");
            assert_eq!(touches([[3., 3.1], [5.1, 1.], [9., 9.]]), Ok(false), "past that corner");
            assert_eq!(touches([[3., 3.1], [5.1, 1.], [5.1, 1.]]), Ok(false), "a wall past it");
            assert_eq!(touches([[5., 1.]; 3]), Ok(false), "a point beside it");
            assert!(touches([[1., 1.], [2., 1.], [f32::NAN, 1.]]).is_err());
        }
    }
}
