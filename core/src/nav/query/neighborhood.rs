//! Queries on the polygons that can be walked to from a point without leaving a circle, as Detour's
//! `findDistanceToWall` and `findLocalNeighbourhood`. Off-mesh links aren't taken.

use super::{
    polygon_list::{PolygonList, Polygons},
    walls::Wall,
};
use crate::{
    error::Result,
    math::Vec2,
    memory::aligned,
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        search::{NO_NODE, NodeTable, PackedFunnelTip},
        tiles::{Anchor, DAMAGED_TILE, NavPoint, PolygonRef, PolygonView},
    },
    tile::TilePoint,
};

impl<'a, F: NavFilter> Navigator<'a, F> {
    /// The nearest wall within `radius` of a point, on the ground plane.
    /// [`PathQuery::scratch_bytes`](crate::PathQuery::scratch_bytes) sizes `scratch`, for the
    /// polygons that are nearer than the wall.
    ///
    /// # Errors
    /// The point is stale, the radius is negative, or the scratch is too small or misaligned.
    pub fn nearest_wall(
        &self,
        center: &NavPoint,
        radius: f32,
        scratch: &mut [u8],
    ) -> Result<Option<Wall>> {
        let center = self.tiles.anchor(center)?;
        let mut nearest = None;
        let mut nodes = NodeTable::new(aligned(scratch))?;
        self.for_each_polygon_around(
            &center,
            self.tiles.checked_radius(radius)?,
            &mut nodes,
            |view, center, radius| {
                for edge in view.stored.edges() {
                    self.for_each_wall_segment(view, &edge, |segment| {
                        let point = center.closest_on_segment(segment.ends);
                        let distance = point.distance(center);
                        if distance < *radius || (distance == *radius && nearest.is_none()) {
                            *radius = distance;
                            nearest = Some((*view, segment, point, center));
                        }
                    });
                }
                true
            },
        )?;
        Ok(nearest.map(|(view, segment, point, center)| {
            // Past the end of a wall, the direction away from the wall is not its perpendicular.
            let is_end = segment.ends.contains(&point) && point.distance(center) > 1.0;
            let away = (center - point).at_height(0.0).normalized().filter(|_| is_end);
            self.wall(&Anchor::nearest_in(&view, point), &segment, away, point.distance(center))
        }))
    }

    /// The polygons within `radius` of a point that are on its storey, from the point's own
    /// polygon outwards: none lies over another. The work grows with the square of their number, so
    /// this is for the small radii of steering.
    ///
    /// # Errors
    /// As [`Self::nearest_wall`].
    pub fn neighborhood<'p>(
        &self,
        center: &NavPoint,
        radius: f32,
        scratch: &mut [u8],
        polygons: &'p mut [PolygonRef],
    ) -> Result<Polygons<'p>> {
        let center = self.tiles.anchor(center)?;
        let mut found = PolygonList::new(polygons);
        let mut nodes = NodeTable::new(aligned(scratch))?;
        self.for_each_polygon_around(
            &center,
            self.tiles.checked_radius(radius)?,
            &mut nodes,
            |view, _, _| {
                // Only polygons of one tile can lie over each other.
                let same_tile =
                    found.found().iter().filter(|other| other.index.slot() == view.index.slot());
                let mut same_tile =
                    same_tile.filter_map(|other| view.tile.polygons.get(other.index.in_tile()));
                let is_clear = same_tile.all(|other| !view.stored.overlaps_2d(other));
                if is_clear {
                    found.push_with(|| self.tiles.reference(view.index));
                }
                is_clear
            },
        )?;
        Ok(found.finish())
    }

    /// Calls `visit` once for each polygon that can be walked to within `radius` tile units of
    /// `center`, always crossing the nearest known portal next. `visit` gets the polygon, the
    /// centre in the units of that polygon's tile, and the radius, which it may shrink. It returns
    /// whether to go on beyond the polygon.
    pub(super) fn for_each_polygon_around(
        &self,
        center: &Anchor,
        mut radius: f32,
        nodes: &mut NodeTable<'_>,
        mut visit: impl FnMut(&PolygonView<'a>, Vec2, &mut f32) -> bool,
    ) -> Result<()> {
        let mut has_room = nodes
            .open_node(center.polygon, NO_NODE, 0.0, PackedFunnelTip::default(), NO_NODE)
            .is_some();
        while has_room
            && let Some((node_index, node)) =
                nodes.pop().filter(|(_, node)| node.estimate() <= radius)
        {
            let view = self.tiles.polygon(node.polygon).ok_or(DAMAGED_TILE)?;
            let center = center.local_2d() + self.tiles.tile_offset(center.polygon, view.index);
            if !visit(&view, center, &mut radius) {
                continue;
            }
            for edge in view.stored.edges() {
                self.for_each_passable_portal(&view, &edge, |portal| {
                    let distance = center
                        .closest_on_segment(portal.ends.map(TilePoint::to_vec2))
                        .distance(center);
                    let known = nodes.find(portal.into);
                    if distance <= radius && nodes.is_improved_by(known, distance) {
                        has_room &= nodes
                            .open_node(
                                portal.into,
                                known,
                                distance,
                                PackedFunnelTip::default(),
                                node_index,
                            )
                            .is_some();
                    }
                });
            }
        }
        if has_room { Ok(()) } else { Err(nodes.out_of_nodes_error()) }
    }
}
