//! A tile's bytes: a [`Header`], then polygons, portals, detail and groups.

use bytemuck::{Pod, Zeroable};

use super::{Grid, Point, Side, TileCoord, turn};
use crate::{
    math::Vec3,
    memory::{Envelope, Format},
};

pub(crate) const FORMAT: Format =
    Format { magic: *b"TCTL", version: 1, other_kind: "it is not a Trailcast tile" };

pub(crate) const MAX_CORNERS: usize = 6;

/// How many consecutive polygons a [`Group`] bounds.
pub(crate) const GROUP_SIZE: usize = 16;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    pub(crate) envelope: Envelope,
    pub(crate) grid: Grid,
    pub(crate) coord: TileCoord,
    /// The level of cells that height 0 stands for.
    pub(crate) base: i32,
    pub(crate) polygons: u32,
    /// Where each side's portals end. They start where the side before ends.
    pub(crate) portal_ends: [u16; 4],
    /// Entries of the detail section. The number is even, so that the groups are aligned.
    pub(crate) details: u32,
}

/// What lies beyond a polygon's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Neighbor {
    Wall,
    /// A polygon of this tile.
    Polygon(u16),
    /// The next tile, through the portals from this one on.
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

    /// A packed border's first portal. Anything else gives a number that no portal has.
    #[inline]
    pub(crate) const fn portal_in(packed: u16) -> u16 {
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

/// Strictly convex, and anticlockwise seen from above. It holds its own corners, so that a search
/// reads one record for each polygon.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct StoredPolygon {
    /// Unused places repeat the first corner.
    pub(crate) corners: [Point; MAX_CORNERS],
    /// Packed [`Neighbor`]s. Edge `n` starts at corner `n`.
    pub(crate) neighbors: [u16; MAX_CORNERS],
    /// The lowest and highest y of its corners and its detail.
    pub(crate) heights: [u16; 2],
    /// Where its detail starts: first vertices, then triangles that number the corners and then
    /// those vertices. With no triangles, the surface is a fan around the first corner.
    pub(crate) detail_start: u32,
    pub(crate) detail_vertices: u16,
    pub(crate) detail_triangles: u16,
    pub(crate) tag: u32,
    pub(crate) region: u16,
    pub(crate) area: u8,
    pub(crate) len: u8,
}

/// An edge of a polygon.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub(crate) from: Point,
    pub(crate) to: Point,
    pub(crate) beyond: Neighbor,
}

impl StoredPolygon {
    #[inline]
    pub(crate) fn corners(&self) -> &[Point] {
        self.corners.get(..self.len.into()).unwrap_or_default()
    }

    /// Edge `index`, which is under `len`.
    #[inline]
    pub(crate) fn edge(&self, index: usize) -> Edge {
        let corner = |index: usize| *self.corners.get(index).unwrap_or(&self.corners[0]);
        let beyond = Neighbor::unpack(self.neighbors.get(index).copied().unwrap_or(u16::MAX));
        Edge { from: corner(index), to: corner(index.wrapping_add(1)), beyond }
    }

    #[inline]
    pub(crate) fn edges(&self) -> impl Iterator<Item = Edge> + Clone {
        (0..self.len.into()).map(|index| self.edge(index))
    }

    /// A bit for each edge that isn't a wall.
    #[inline(always)]
    pub(crate) fn open_edges(&self) -> u32 {
        let is_open =
            |mask: u32, &packed: &u16| mask << 1 | u32::from(packed != Neighbor::Wall.pack());
        self.neighbors.iter().rev().fold(0, is_open) & !(u32::MAX << (self.len % 8))
    }

    #[inline]
    pub(crate) fn bounds(&self) -> Group {
        let [first, ..] = self.corners;
        let start = Group {
            low: Point { y: self.heights[0], ..first },
            high: Point { y: self.heights[1], ..first },
        };
        self.corners
            .iter()
            .fold(start, |bounds, &corner| bounds.union(Group { low: corner, high: corner }))
    }

    /// Its vertices and triangles within the tile's detail section.
    #[inline]
    pub(crate) fn detail<'a>(&self, details: &'a [Point]) -> Option<(&'a [Point], &'a [[u16; 3]])> {
        let (vertices, rest) = details
            .get(self.detail_start as usize..)?
            .split_at_checked(self.detail_vertices.into())?;
        Some((vertices, bytemuck::try_cast_slice(rest.get(..self.detail_triangles.into())?).ok()?))
    }

    /// The edge on which a side of one of its detail triangles lies, if any. A detail vertex on an
    /// edge may be rounded off it by one unit.
    pub(crate) fn edge_under(&self, from: Point, to: Point) -> Option<Edge> {
        self.edges().find(|edge| {
            let [x, z] = edge.from.to(edge.to);
            let is_near =
                |point| (-x.abs().max(z.abs())..=0).contains(&turn(edge.from, edge.to, point));
            is_near(from)
                && is_near(to)
                && edge.from.dot(edge.to, from) < edge.from.dot(edge.to, to)
        })
    }

    /// Whether it shares more than an outline with another of its tile, seen from above.
    pub(crate) fn overlaps_in_plan(&self, other: &Self) -> bool {
        let parts = |own: &Self, other: &Self| {
            own.edges().any(|edge| {
                other.corners.iter().all(|&corner| turn(edge.from, edge.to, corner) <= 0)
            })
        };
        !parts(self, other) && !parts(other, self)
    }

    /// Twice its area on the ground plane.
    pub(crate) fn double_area(&self) -> i64 {
        self.edges().map(|edge| turn(self.corners[0], edge.from, edge.to)).sum()
    }
}

/// A stretch of an edge on the tile's border, with the heights at which agents cross it.
///
/// Both tiles measure the same crossings, and a stretch spans less than half the agent's height. So
/// two stretches that face each other share a height if and only if they are the same floor,
/// however hilly the ground and however many storeys there are.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Portal {
    pub(crate) polygon: u16,
    /// A [`Side`].
    pub(crate) side: u16,
    /// The ends of the whole edge along the side, lower first.
    pub(crate) edge: [u16; 2],
    /// The ends of the stretch.
    pub(crate) stretch: [u16; 2],
    /// The lowest and highest crossing.
    pub(crate) heights: [u16; 2],
}

impl Portal {
    #[inline]
    pub(crate) fn side(&self) -> Side {
        Side::West.turned(self.side.into())
    }

    /// Whether it leads into `other`, whose tile's base is `rise` higher than this one's.
    #[inline]
    pub(crate) fn meets(&self, other: &Self, rise: i32) -> bool {
        let [low, high] = other.heights.map(|height| i32::from(height).wrapping_add(rise));
        (self.stretch[0] < other.stretch[1])
            & (other.stretch[0] < self.stretch[1])
            & (i32::from(self.heights[0]) <= high)
            & (low <= i32::from(self.heights[1]))
    }
}

/// A box around polygons, so that a query can skip them together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Group {
    pub(crate) low: Point,
    pub(crate) high: Point,
}

impl Group {
    pub(crate) fn around(polygons: &[StoredPolygon]) -> Self {
        polygons.iter().map(StoredPolygon::bounds).reduce(Self::union).unwrap_or(Self::zeroed())
    }

    /// How far a point in the tile's units is outside, on each axis.
    #[inline]
    pub(crate) fn gap_to(&self, point: Vec3) -> Vec3 {
        (self.low.to_vec3() - point).max(point - self.high.to_vec3()).max(Vec3::ZERO)
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        let pick = |a: Point, b: Point, pick: fn(u16, u16) -> u16| Point {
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

const _: () = assert!(size_of::<Header>() == 112 && size_of::<StoredPolygon>() == 68);
const _: () = assert!(size_of::<Portal>() == 16 && size_of::<Group>() == 12);
