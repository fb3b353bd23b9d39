//! The ground around a point that can be walked to without leaving a circle. Links aren't taken.

use super::{
    NavFilter, NavPoint, Navigator, PolygonRef, Polygons, Wall,
    map::Face,
    navigator::{Anchor, BROKEN},
    nodes::{NO_NODE, Nodes},
    place::PolygonList,
    walls::Barrier,
    way::PackedWay,
};
use crate::{
    error::Result,
    math::{Vec2, Vec3},
    tile::Point,
};

impl<'a, F: NavFilter> Navigator<'a, F> {
    /// The nearest wall within `radius` of a point, on the ground plane.
    /// [`PathQuery::scratch_bytes`](super::PathQuery::scratch_bytes) sizes `scratch`, for the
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
        let center = self.map.anchor(center)?;
        let mut nearest = None;
        let mut nodes = Nodes::new(scratch, &self.map)?;
        self.spread(
            &center,
            self.map.checked_radius(radius)?,
            &mut nodes,
            |face, center, radius| {
                for edge in face.stored.edges() {
                    self.for_each_barrier(face, &edge, |barrier| {
                        let point = center.nearest_on(barrier.ends);
                        let distance = point.distance(center);
                        if distance < *radius || (distance == *radius && nearest.is_none()) {
                            (*radius, nearest) = (distance, Some((*face, barrier, point, center)));
                        }
                    });
                }
                true
            },
        )?;
        Ok(nearest.map(|(face, barrier, point, center)| {
            // Beside the end of a wall, the way from it is not square to it.
            let is_end = barrier.ends.contains(&point) && point.distance(center) > 1.0;
            let away = (center - point).at_height(0.0).normalized().filter(|_| is_end);
            self.wall(&Anchor::nearest_in(&face, point), &barrier, away, point.distance(center))
        }))
    }

    /// `distance` is in the units of tiles.
    pub(super) fn wall(
        &self,
        at: &Anchor,
        barrier: &Barrier,
        normal: Option<Vec3>,
        distance: f32,
    ) -> Wall {
        let grid = self.map.grid();
        let [position, normal] = [at.position, normal.unwrap_or_else(|| barrier.normal())]
            .map(|it| grid.up().to_world(it));
        Wall {
            position,
            normal,
            distance: distance * grid.subcell_size(),
            is_unloaded: barrier.is_unloaded,
        }
    }

    /// The polygons within `radius` of a point that are on its storey, from its own outwards: none
    /// lies over another. It is for steering, so its work grows with the square of their number.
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
        let center = self.map.anchor(center)?;
        let mut found = PolygonList::new(polygons);
        let mut nodes = Nodes::new(scratch, &self.map)?;
        self.spread(&center, self.map.checked_radius(radius)?, &mut nodes, |face, _, _| {
            // Only polygons of one tile can lie over each other.
            let rivals =
                found.found().iter().filter(|other| other.place.slot() == face.place.slot());
            let mut rivals =
                rivals.filter_map(|other| face.tile.polygons.get(other.place.polygon()));
            let is_clear = rivals.all(|other| !face.stored.overlaps_in_plan(other));
            if is_clear {
                found.push_with(|| self.map.reference(face.place));
            }
            is_clear
        })?;
        Ok(found.finish())
    }

    /// Calls `visit` with each polygon around a centre, nearest first; with that centre in the
    /// units of its tile; and with the radius, which it may shrink. It returns whether to go on
    /// beyond the polygon.
    pub(super) fn spread(
        &self,
        center: &Anchor,
        mut radius: f32,
        nodes: &mut Nodes<'_>,
        mut visit: impl FnMut(&Face<'a>, Vec2, &mut f32) -> bool,
    ) -> Result<()> {
        let mut has_room =
            nodes.reach(center.place, NO_NODE, 0.0, PackedWay::default(), NO_NODE).is_some();
        while has_room
            && let Some((index, node)) = nodes.pop().filter(|(_, node)| node.estimate() <= radius)
        {
            let face = self.map.face(node.place).ok_or(BROKEN)?;
            let center = center.plan() + self.map.offset(center.place, face.place);
            if !visit(&face, center, &mut radius) {
                continue;
            }
            for edge in face.stored.edges() {
                self.for_each_passage(&face, &edge, |crossing| {
                    let distance =
                        center.nearest_on(crossing.ends.map(Point::to_vec2)).distance(center);
                    let known = nodes.find(crossing.into);
                    if distance <= radius && nodes.is_improved_by(known, distance) {
                        has_room &= nodes
                            .reach(crossing.into, known, distance, PackedWay::default(), index)
                            .is_some();
                    }
                });
            }
        }
        if has_room { Ok(()) } else { Err(nodes.shortage()) }
    }
}
