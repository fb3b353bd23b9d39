//! The full check of a tile's geometry, for tests and tools. It is in exact integers, except for
//! the test of storeys, which compares two polygons' heights at a point that they share.

use super::{
    GROUP_SIZE, Neighbor, Polygon, PolygonBounds, PolygonEdge, StoredPolygon, Tile, TilePoint,
    orient_2d,
};
use crate::{
    error::{Result, require_intact},
    math::{Vec3, min},
};

impl Tile<'_> {
    /// Checks all that [`Self::from_bytes`] does, and that the geometry is valid: convex,
    /// non-degenerate polygons that don't overlap, symmetric adjacency, border portals that cover
    /// their edges, and detail triangles that cover their polygon. It can take quadratic time.
    ///
    /// # Errors
    /// [`Error::Damaged`](crate::Error::Damaged), with the first fault found.
    pub fn validate(&self) -> Result<()> {
        Self::from_bytes(self.as_bytes())?;
        for (polygons, group) in self.polygons.chunks(GROUP_SIZE).zip(self.groups()) {
            require_intact(PolygonBounds::around(polygons) == *group, "a group's box is wrong")?;
        }
        for (index, polygon) in (0..).zip(self.polygons()) {
            require_intact(is_convex(polygon.stored), "a polygon isn't convex")?;
            for edge in polygon.stored.edges() {
                require_intact(self.is_mutual(index, &edge), "adjacency isn't symmetric")?;
            }
            require_intact(is_covered(polygon), "detail triangles don't cover their polygon")?;
            require_intact(
                !self.overlaps_a_later_polygon(index.into(), polygon),
                "two polygons overlap",
            )?;
        }
        Ok(())
    }

    /// Whether an edge's neighbour refers back to polygon `index`, or for a border edge, whether
    /// its portals cover it with no gap.
    fn is_mutual(&self, index: u16, edge: &PolygonEdge) -> bool {
        match edge.neighbor {
            Neighbor::Wall => true,
            Neighbor::Polygon(other) => self.polygons[usize::from(other)].edges().any(|back| {
                // Given polygons may meet at a step. Baked ones, which have a digest, never do.
                let meet = |own: TilePoint, other: TilePoint| {
                    own == other || (own.key_2d() == other.key_2d() && self.digest().is_none())
                };
                back.neighbor == Neighbor::Polygon(index)
                    && meet(back.from, edge.to)
                    && meet(back.to, edge.from)
            }),
            Neighbor::Border(first) => {
                let portals = self.edge_portals(first);
                let side = portals[0].side();
                let size = self.grid().tile_subcells();
                let from = side.along(edge.from);
                let to = side.along(edge.to);
                let ends = [from.min(to), from.max(to)];
                let covered = portals.iter().try_fold(ends[0], |reached, portal| {
                    let own = portal.polygon == index && portal.edge == ends;
                    (own && portal.interval[0] == reached).then_some(portal.interval[1])
                });
                side.contains(edge.from, size)
                    && side.contains(edge.to, size)
                    && covered == Some(ends[1])
            }
        }
    }

    /// Polygons overlap if they intersect in 2D and are too near in height to be two storeys.
    fn overlaps_a_later_polygon(&self, index: usize, polygon: Polygon<'_>) -> bool {
        let grid = self.grid();
        let min_storey_gap =
            0.5 * (min(grid.agent_climb, 0.5 * grid.agent_height) / grid.cell_height);
        let bounds = polygon.stored.bounds();
        let near = |other: &PolygonBounds| {
            (bounds.low.x < other.high.x && other.low.x < bounds.high.x)
                && (bounds.low.z < other.high.z && other.low.z < bounds.high.z)
        };
        let groups = (0..).zip(self.groups()).filter(|(_, group)| near(group));
        let candidates = groups.flat_map(|(group, _)| (group * GROUP_SIZE..).take(GROUP_SIZE));
        let mut later =
            candidates.filter(|&other| other > index).filter_map(|other| self.polygons.get(other));
        later.any(|other| {
            shared_point(polygon.stored, other).is_some_and(|point| {
                (polygon.height_at(point) - self.polygon(other).height_at(point)).abs()
                    <= min_storey_gap
            })
        })
    }
}

/// Whether each edge has all the other vertices strictly on its inner side, which also rules out a
/// star.
fn is_convex(polygon: &StoredPolygon) -> bool {
    polygon.edges().all(|edge| {
        let inside =
            polygon.vertices().iter().filter(|&&vertex| orient_2d(edge.from, edge.to, vertex) > 0);
        inside.count() == polygon.vertices().len() - 2
    })
}

/// A point inside the 2D intersection of two convex polygons, if that intersection has any area.
fn shared_point(first: &StoredPolygon, second: &StoredPolygon) -> Option<Vec3> {
    if !first.overlaps_2d(second) {
        return None;
    }
    // The intersection's outline is made of each polygon's edges, clipped to the other polygon. The
    // midpoints of those pieces are averaged.
    let mut sum = Vec3::ZERO;
    let mut count = 0.0;
    for (edges, clip) in [(first, second), (second, first)] {
        for edge in edges.edges() {
            let mut enter = 0.0_f32;
            let mut leave = 1.0_f32;
            for side in clip.edges() {
                let [from, to] =
                    [edge.from, edge.to].map(|end| orient_2d(side.from, side.to, end) as f32);
                match (from < 0.0, to < 0.0) {
                    (true, true) => leave = -1.0,
                    (true, false) => enter = enter.max(from / (from - to)),
                    (false, true) => leave = leave.min(from / (from - to)),
                    (false, false) => {}
                }
            }
            if enter <= leave {
                sum += edge.from.to_vec3().lerp(edge.to.to_vec3(), 0.5 * (enter + leave));
                count += 1.0;
            }
        }
    }
    Some(sum / count)
}

/// Whether the detail mesh covers its polygon exactly once. Triangles that all face up do so if
/// their edges cancel in pairs, apart from edges that make one lap of the polygon's outline. Each
/// detail vertex must also be within the polygon's range of heights.
fn is_covered(polygon: Polygon<'_>) -> bool {
    let stored = polygon.stored;
    let mut laps = 0;
    let edges = || polygon.detail_indices().flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    let is_valid = |(from, to): (u16, u16)| {
        let count = |[same, reverse]: [u32; 2], edge| {
            [same + u32::from(edge == (from, to)), reverse + u32::from(edge == (to, from))]
        };
        let [same, reverse] = edges().fold([0; 2], count);
        // Vertex 0 is on the outline, so each lap leaves it once.
        laps += u32::from(reverse == 0 && from == 0);
        let from = polygon.vertex(from);
        let to = polygon.vertex(to);
        let is_in_range = (stored.heights[0]..=stored.heights[1]).contains(&from.y);
        same == 1 && is_in_range && (reverse == 1 || stored.edge_under(from, to).is_some())
    };
    polygon.detail().all(|[a, b, c]| orient_2d(a, b, c) > 0) && edges().all(is_valid) && laps == 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        error::Error,
        tile::{
            TileCoord,
            fixtures::{rectangle, two_halves},
        },
    };

    fn validate(edit: fn(&mut [StoredPolygon; 2])) -> Result<()> {
        Tile::from_bytes(&two_halves(TileCoord::new(0, 0), edit)).unwrap().validate()
    }

    #[test]
    fn the_validator_names_faults_that_the_load_check_passes() {
        assert_eq!(validate(|_| {}), Ok(()));
        assert_eq!(
            validate(|[west, _]| west.corners.swap(1, 2)),
            Err(Error::Damaged("a polygon isn't convex"))
        );
        assert_eq!(
            validate(|[_, east]| east.neighbors[0] = Neighbor::Wall.pack()),
            Err(Error::Damaged("adjacency isn't symmetric"))
        );
        assert_eq!(
            validate(|both| *both = [rectangle([0, 0], [8, 8]), rectangle([4, 4], [9, 9])]),
            Err(Error::Damaged("two polygons overlap"))
        );
    }
}
