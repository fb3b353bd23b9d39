//! The stored format of a tile: a header, then polygons, border portals, detail meshes and the
//! bounding boxes of groups of polygons, and last its tagged sections.

use bytemuck::{Pod, Zeroable};

use super::{Grid, Side, TileCoord, TilePoint, TileTransform, orient_2d};
use crate::{
    math::{Aabb, Vec3},
    memory::{Envelope, StoredFormat},
};

pub(crate) const TILE_FORMAT: StoredFormat = StoredFormat {
    magic: *b"TCTL",
    version: 2,
    is_summed: false,
    wrong_magic_message: "it is not a Trailcast tile",
};

/// The most vertices that a polygon has.
pub(crate) const MAX_POLYGON_VERTICES: usize = 6;

/// How many consecutive polygons share one bounding box.
pub(crate) const GROUP_SIZE: usize = 16;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TileHeader {
    pub(crate) envelope: Envelope,
    pub(crate) grid: Grid,
    pub(crate) coord: TileCoord,
    /// The height in cells, above the grid's origin, that the tile's y = 0 stands for.
    pub(crate) base: i32,
    /// The number of polygons.
    pub(crate) polygons: u32,
    /// Where each side's border portals end. They start where those of the side before end.
    pub(crate) portal_ends: [u16; 4],
    /// The number of entries in the detail section. It is even, so that the groups are aligned.
    pub(crate) details: u32,
}

impl TileHeader {
    #[inline]
    pub(crate) fn transform(&self) -> TileTransform {
        self.grid.tile_transform(self.coord, self.base)
    }
}

/// What lies beyond a polygon's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Neighbor {
    Wall,
    /// A polygon of this tile.
    Polygon(u16),
    /// The adjacent tile, through the border portals that start at this index.
    Border(u16),
}

impl Neighbor {
    const BORDER: u16 = 0x8000;

    #[inline]
    pub(crate) const fn pack(self) -> u16 {
        match self {
            Self::Wall => u16::MAX,
            Self::Polygon(index) => index,
            Self::Border(portal) => Self::BORDER | portal,
        }
    }

    /// The index of a packed border's first portal. Any other packed neighbour gives an index that
    /// no portal has.
    #[inline]
    pub(crate) const fn first_portal(packed: u16) -> u16 {
        packed ^ Self::BORDER
    }

    #[inline]
    const fn unpack(packed: u16) -> Self {
        match packed {
            ..Self::BORDER => Self::Polygon(packed),
            u16::MAX => Self::Wall,
            _ => Self::Border(packed ^ Self::BORDER),
        }
    }
}

/// A polygon, strictly convex and anticlockwise seen from above. It holds its own vertices, so that
/// a search reads one record for each polygon.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct StoredPolygon {
    /// The vertices. Unused entries repeat the first.
    pub(crate) corners: [TilePoint; MAX_POLYGON_VERTICES],
    /// Packed [`Neighbor`]s. Edge `n` starts at vertex `n`.
    pub(crate) neighbors: [u16; MAX_POLYGON_VERTICES],
    /// The lowest and highest y of the polygon's vertices and detail mesh.
    pub(crate) heights: [u16; 2],
    /// Where the polygon's detail mesh starts in the detail section: added vertices, then
    /// triangles. Triangles index the polygon's own vertices first, then the added ones. With no
    /// triangles, the surface is a fan around the first vertex.
    pub(crate) detail_start: u32,
    pub(crate) detail_vertices: u16,
    pub(crate) detail_triangles: u16,
    pub(crate) tag: u32,
    pub(crate) region: u16,
    pub(crate) area: u8,
    /// The number of vertices.
    pub(crate) len: u8,
}

/// An edge of a polygon.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PolygonEdge {
    pub(crate) from: TilePoint,
    pub(crate) to: TilePoint,
    pub(crate) neighbor: Neighbor,
}

impl StoredPolygon {
    #[inline]
    pub(crate) fn vertices(&self) -> &[TilePoint] {
        self.corners.get(..self.len.into()).unwrap_or_default()
    }

    /// The edge that starts at vertex `index`, which must be less than `len`.
    #[inline]
    pub(crate) fn edge(&self, index: usize) -> PolygonEdge {
        let vertex = |index: usize| *self.corners.get(index).unwrap_or(&self.corners[0]);
        let neighbor = Neighbor::unpack(self.neighbors.get(index).copied().unwrap_or(u16::MAX));
        PolygonEdge { from: vertex(index), to: vertex(index.wrapping_add(1)), neighbor }
    }

    #[inline]
    pub(crate) fn edges(&self) -> impl Iterator<Item = PolygonEdge> + Clone {
        (0..self.len.into()).map(|index| self.edge(index))
    }

    /// A bit for each edge that isn't a wall.
    #[inline(always)]
    pub(crate) fn open_edges(&self) -> u32 {
        let is_open =
            |mask: u32, &packed: &u16| mask << 1 | u32::from(packed != Neighbor::Wall.pack());
        self.neighbors.iter().rev().fold(0, is_open) & !(u32::MAX << (self.len % 8))
    }

    /// Whether any edge is a wall.
    #[inline]
    pub(crate) fn is_walled(&self) -> bool {
        self.neighbors.iter().take(self.len.into()).any(|&it| it == Neighbor::Wall.pack())
    }

    /// The bounding box of the polygon and its detail mesh.
    #[inline]
    pub(crate) fn bounds(&self) -> PolygonBounds {
        let [first, ..] = self.corners;
        let start = PolygonBounds {
            low: TilePoint { y: self.heights[0], ..first },
            high: TilePoint { y: self.heights[1], ..first },
        };
        self.corners.iter().fold(start, |bounds, &vertex| {
            bounds.union(PolygonBounds { low: vertex, high: vertex })
        })
    }

    /// Whether the polygon's bounding box overlaps another. Most are rejected on their first axis.
    #[inline]
    pub(crate) fn may_overlap(&self, PolygonBounds { low, high }: &PolygonBounds) -> bool {
        self.heights[0] <= high.y
            && self.heights[1] >= low.y
            && self.corners.iter().any(|corner| corner.z >= low.z)
            && self.corners.iter().any(|corner| corner.z <= high.z)
            && self.corners.iter().any(|corner| corner.x >= low.x)
            && self.corners.iter().any(|corner| corner.x <= high.x)
    }

    /// The polygon's detail vertices and triangles, or `None` if they lie outside the tile's detail
    /// section.
    #[inline]
    pub(crate) fn detail<'a>(
        &self,
        details: &'a [TilePoint],
    ) -> Option<(&'a [TilePoint], &'a [[u16; 3]])> {
        let (vertices, rest) = details
            .get(self.detail_start as usize..)?
            .split_at_checked(self.detail_vertices.into())?;
        Some((vertices, bytemuck::try_cast_slice(rest.get(..self.detail_triangles.into())?).ok()?))
    }

    /// The polygon edge that a detail triangle's edge lies on, if any. A detail vertex on an edge
    /// may be rounded off it by one unit.
    pub(crate) fn edge_under(&self, from: TilePoint, to: TilePoint) -> Option<PolygonEdge> {
        self.edges().find(|edge| {
            let [x, z] = edge.from.to(edge.to);
            let is_near =
                |point| (-x.abs().max(z.abs())..=0).contains(&orient_2d(edge.from, edge.to, point));
            is_near(from)
                && is_near(to)
                && edge.from.dot(edge.to, from) < edge.from.dot(edge.to, to)
        })
    }

    /// Whether the interiors of two polygons of one tile overlap in 2D, by the separating axis
    /// test.
    pub(crate) fn overlaps_2d(&self, other: &Self) -> bool {
        let has_separating_edge = |own: &Self, other: &Self| {
            own.edges().any(|edge| {
                other.corners.iter().all(|&vertex| orient_2d(edge.from, edge.to, vertex) <= 0)
            })
        };
        !has_separating_edge(self, other) && !has_separating_edge(other, self)
    }

    /// Twice the polygon's area in 2D.
    pub(crate) fn double_area(&self) -> i64 {
        self.edges().map(|edge| orient_2d(self.corners[0], edge.from, edge.to)).sum()
    }
}

/// A border portal: an interval of a polygon's edge on the tile's border, with the heights at which
/// agents cross it.
///
/// Both tiles measure the same heights along their border, and one portal's heights span less than
/// half the agent's height. So two portals that face each other share a height if and only if they
/// are on the same floor, however hilly the ground and however many storeys there are.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BorderPortal {
    /// The index of the polygon that the edge belongs to.
    pub(crate) polygon: u16,
    /// A [`Side`].
    pub(crate) side: u16,
    /// The ends of the whole edge along the side, lower first.
    pub(crate) edge: [u16; 2],
    /// The ends of this portal's interval along the side, lower first.
    pub(crate) interval: [u16; 2],
    /// The lowest and highest y at which agents cross the interval.
    pub(crate) heights: [u16; 2],
}

impl BorderPortal {
    #[inline]
    pub(crate) fn side(&self) -> Side {
        Side::West.turned(self.side.into())
    }

    /// Whether this portal leads into `other`, whose tile's base is `rise` cells higher than this
    /// tile's.
    #[inline]
    pub(crate) fn connects_to(&self, other: &Self, rise: i32) -> bool {
        let [low, high] = other.heights.map(|height| i32::from(height).wrapping_add(rise));
        (self.interval[0] < other.interval[1])
            & (other.interval[0] < self.interval[1])
            & (i32::from(self.heights[0]) <= high)
            & (low <= i32::from(self.heights[1]))
    }
}

/// A bounding box in a tile's units. One is stored for each group of polygons, so that a query can
/// skip them together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PolygonBounds {
    pub(crate) low: TilePoint,
    pub(crate) high: TilePoint,
}

impl PolygonBounds {
    pub(crate) fn around(polygons: &[StoredPolygon]) -> Self {
        polygons.iter().map(StoredPolygon::bounds).reduce(Self::union).unwrap_or(Self::zeroed())
    }

    /// How far a point in the tile's units is outside the box, on each axis.
    #[inline]
    pub(crate) fn gap_to(&self, point: Vec3) -> Vec3 {
        (self.low.to_vec3() - point).max(point - self.high.to_vec3()).max(Vec3::ZERO)
    }

    /// A box in the tile's units, rounded down, unless no polygon could be in it.
    pub(crate) fn within(bounds: &Aabb) -> Option<Self> {
        let most = f32::from(u16::MAX);
        bounds.overlaps(&Aabb::new(Vec3::ZERO, Vec3::splat(most))).then(|| {
            let point = |Vec3 { x, y, z }| TilePoint { x: x as u16, y: y as u16, z: z as u16 };
            Self { low: point(bounds.min), high: point(bounds.max) }
        })
    }

    #[inline]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let is_under = |low: TilePoint, high: TilePoint| {
            (low.x <= high.x) & (low.y <= high.y) & (low.z <= high.z)
        };
        is_under(self.low, other.high) & is_under(other.low, self.high)
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        let pick = |a: TilePoint, b: TilePoint, pick: fn(u16, u16) -> u16| TilePoint {
            x: pick(a.x, b.x),
            y: pick(a.y, b.y),
            z: pick(a.z, b.z),
        };
        Self {
            low: pick(self.low, other.low, u16::min),
            high: pick(self.high, other.high, u16::max),
        }
    }
}

const _: () = assert!(size_of::<TileHeader>() == 112 && size_of::<StoredPolygon>() == 68);
const _: () = assert!(size_of::<BorderPortal>() == 16 && size_of::<PolygonBounds>() == 12);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tile::fixtures::rectangle;

    #[test]
    fn neighbours_pack_to_known_words_and_back() {
        for (neighbor, packed) in [
            (Neighbor::Polygon(0), 0),
            (Neighbor::Polygon(0x7fff), 0x7fff),
            (Neighbor::Border(0), 0x8000),
            (Neighbor::Border(0x7ffe), 0xfffe),
            (Neighbor::Wall, 0xffff),
        ] {
            assert_eq!((neighbor.pack(), Neighbor::unpack(packed)), (packed, neighbor));
        }
    }

    #[test]
    fn open_edges_leave_out_walls_and_unused_entries() {
        let mut polygon = rectangle([0, 0], [4, 4]);
        polygon.neighbors = [3, 0xffff, 0x8001, 0xffff, 0, 0];
        assert_eq!(polygon.open_edges(), 0b0101);
    }

    #[test]
    fn rectangles_overlap_only_if_their_intervals_do_on_both_axes() {
        let fixed = rectangle([3, 3], [6, 5]);
        assert_eq!(fixed.double_area(), 12);
        for x in 0..8 {
            for z in 0..8 {
                let expected = x < 6 && 3 < x + 2 && z < 5 && 3 < z + 1;
                assert_eq!(fixed.overlaps_2d(&rectangle([x, z], [x + 2, z + 1])), expected);
            }
        }
    }

    #[test]
    fn portals_meet_if_they_share_a_length_and_a_height() {
        let portal = |stretch, heights| BorderPortal {
            interval: stretch,
            heights,
            ..BorderPortal::zeroed()
        };
        let own = portal([10, 20], [5, 7]);
        assert!(own.connects_to(&portal([19, 30], [7, 9]), 0));
        assert!(!own.connects_to(&portal([20, 30], [5, 7]), 0), "only an end is shared");
        assert!(!own.connects_to(&portal([10, 20], [8, 9]), 0), "another floor");
        assert!(own.connects_to(&portal([10, 20], [8, 9]), -1), "the same floor on a lower base");
    }
}
