//! One polygon of a tile with its detail mesh, which gives the height of the ground within it.
#![deny(clippy::indexing_slicing)]

use super::{Neighbor, StoredPolygon, TileHeader, TilePoint};
use crate::{
    geometry::Area,
    math::{Vec3, clamp, max, min},
};

/// A convex piece of walkable ground.
#[derive(Clone, Copy, Debug)]
pub struct Polygon<'a> {
    header: &'a TileHeader,
    pub(crate) stored: &'a StoredPolygon,
    /// The vertices that the detail mesh adds to the polygon's own.
    detail_vertices: &'a [TilePoint],
    /// The detail mesh's triangles. With none, the surface is a fan around the first vertex.
    detail_triangles: &'a [[u16; 3]],
}

impl<'a> Polygon<'a> {
    #[inline]
    pub(crate) fn new(
        header: &'a TileHeader,
        stored: &'a StoredPolygon,
        details: &'a [TilePoint],
    ) -> Self {
        let (detail_vertices, detail_triangles) = stored.detail(details).unwrap_or_default();
        Self { header, stored, detail_vertices, detail_triangles }
    }

    /// The polygon's three to six vertices, anticlockwise seen from above.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = Vec3> + use<'a> {
        let to_world = self.to_world();
        self.stored.vertices().iter().map(move |&vertex| to_world(vertex))
    }

    /// The detail mesh: triangles that cover the polygon and follow the ground's height.
    pub fn surface(&self) -> impl Iterator<Item = [Vec3; 3]> + use<'a> {
        let to_world = self.to_world();
        self.detail().map(move |triangle| triangle.map(&to_world))
    }

    /// The polygon's edges as they run along its [surface](Self::surface), and whether each is a
    /// wall, where the navmesh ends.
    pub fn outline(&self) -> impl Iterator<Item = ([Vec3; 2], bool)> + use<'a> {
        self.outline_with_neighbors().map(|(ends, neighbor)| (ends, neighbor == Neighbor::Wall))
    }

    /// The edges of [`Self::outline`], each with the neighbour beyond it.
    pub(crate) fn outline_with_neighbors(
        &self,
    ) -> impl Iterator<Item = ([Vec3; 2], Neighbor)> + use<'a> {
        let stored = self.stored;
        let to_world = self.to_world();
        self.detail().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]).filter_map(move |ends| {
            let edge = stored.edge_under(ends[0], ends[1])?;
            Some((ends.map(&to_world), edge.neighbor))
        })
    }

    /// The same polygon without its detail mesh.
    pub(crate) fn without_detail(&self) -> Self {
        Self { detail_vertices: &[], detail_triangles: &[], ..*self }
    }

    /// The kind of ground.
    pub fn area(&self) -> Area {
        Area(self.stored.area)
    }

    /// The tag of the [`Volume`](crate::Volume) that the polygon lies in, or 0.
    pub fn tag(&self) -> u32 {
        self.stored.tag
    }

    fn to_world(self) -> impl Fn(TilePoint) -> Vec3 + use<> {
        let transform = self.header.transform();
        let up = self.header.grid.up();
        move |point| up.to_world(transform.point(point))
    }

    /// The detail mesh's triangles, in the tile's units.
    #[inline]
    pub(crate) fn detail(self) -> impl Iterator<Item = [TilePoint; 3]> + Clone + use<'a> {
        self.detail_indices().map(move |[a, b, c]| [self.vertex(a), self.vertex(b), self.vertex(c)])
    }

    #[inline]
    pub(super) fn detail_indices(self) -> impl Iterator<Item = [u16; 3]> + Clone + use<'a> {
        let fan = if self.detail_triangles.is_empty() { self.stored.len.into() } else { 0 };
        self.detail_triangles.iter().copied().chain((2..fan).map(|last| [0, last - 1, last]))
    }

    /// A vertex of the detail mesh. The polygon's own vertices are numbered first.
    #[inline]
    pub(super) fn vertex(&self, index: u16) -> TilePoint {
        let own = self.stored.vertices();
        let index = usize::from(index);
        let added = || self.detail_vertices.get(index.wrapping_sub(own.len()));
        own.get(index).or_else(added).copied().unwrap_or_default()
    }

    /// The detail mesh's height at a point in the tile's units. The point may be a rounding error
    /// outside every triangle, so the triangle that it is least outside is used.
    pub(crate) fn height_at(self, point: Vec3) -> f32 {
        let [lowest, highest] = self.stored.heights.map(f32::from);
        let mut height = lowest;
        let mut best_margin = f32::NEG_INFINITY;
        if lowest == highest {
            return height;
        }
        for [a, b, c] in self.detail_indices() {
            let relative = |index| self.vertex(index).to_vec3() - Vec3::new(point.x, 0.0, point.z);
            let a = relative(a);
            let b = relative(b);
            let c = relative(c);
            let weights = Vec3::new(b.cross(c).y, c.cross(a).y, a.cross(b).y);
            let area = weights.x + weights.y + weights.z;
            let margin = min(min(weights.x, weights.y), weights.z) / area;
            if area > 0.0 && margin > best_margin {
                let weights = weights.max(Vec3::ZERO);
                let total = max(weights.x + weights.y + weights.z, area);
                height = weights.dot(Vec3::new(a.y, b.y, c.y)) / total;
                best_margin = margin;
                if margin >= 0.0 {
                    break;
                }
            }
        }
        clamp(height, lowest, highest)
    }
}
