//! A corridor of polygons comes in; the corners of the shortest way through it go out.
//!
//! From the last corner, the openings ahead narrow a funnel. When one side crosses the other, that
//! other's end is the next corner. The sides are compared in integers, so a way that only grazes a
//! vertex gets no corner there.

use super::{NavMesh, nearest::Anchor, nodes::Nodes};
use crate::{
    math::Vec3,
    memory::Storage,
    tile::{Point, Tile},
};

/// A point in plan, in the units of the start's tile.
type Plan = [i64; 2];

/// As [`crate::tile::turn`]: positive if `c` is to the left of the line from `a` to `b`.
#[inline]
fn turn(a: Plan, b: Plan, c: Plan) -> i64 {
    ((b[1] - a[1]).wrapping_mul(c[0] - a[0])).wrapping_sub((b[0] - a[0]).wrapping_mul(c[1] - a[1]))
}

/// An end of the opening by which the way leaves a node's polygon.
#[derive(Clone, Copy)]
struct Post {
    plan: Plan,
    point: Point,
    node: u16,
}

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// Calls `corner` with each corner between the ends, with y up, for as long as it returns
    /// `Some`. The nodes' links lead from the start to the end.
    pub(super) fn pull_string(
        &self,
        nodes: &Nodes<'_>,
        start: &Anchor,
        end: &Anchor,
        mut corner: impl FnMut(Vec3) -> Option<()>,
    ) -> Option<()> {
        let home = self.tile_in(start.place.slot())?;
        let post_of = |anchor: &Anchor| {
            let [x, _, z] = self.tile_in(anchor.place.slot())?.corner_from(&home);
            let plan = [x + (anchor.local.x + 0.5) as i64, z + (anchor.local.z + 0.5) as i64];
            Some(Post { plan, point: Point::default(), node: 0 })
        };
        let is_end_storey =
            |corner: Vec3| 2.0 * (corner.y - end.position.y).abs() < self.grid().agent_height;
        let (start, end) = (post_of(start)?, post_of(end)?);
        let (mut apex, mut sides, mut node) = (start.plan, [start; 2], 0);
        loop {
            let next = nodes.get(node)?.link;
            let is_last = nodes.get(next).is_none();
            let opening = if is_last { [end; 2] } else { self.opening(nodes, node, &home)? };
            // A start that is on an opening, but for rounding, is as good as through it.
            let is_passed = !is_last
                && sides.iter().all(|side| side.plan == start.plan)
                && touches(opening, start.plan);
            let bend = if is_passed { None } else { narrow(apex, &mut sides, opening) };
            match bend {
                Some(post) => {
                    let position = self.position_of(nodes, &post)?;
                    if post.plan != end.plan || !is_end_storey(position) {
                        corner(position)?;
                    }
                    (apex, sides, node) = (post.plan, [post; 2], nodes.get(post.node)?.link);
                }
                None if is_last => return Some(()),
                None => node = next,
            }
        }
    }

    /// The right and left ends of the opening from a node's polygon to the next.
    fn opening(&self, nodes: &Nodes<'_>, node: u16, home: &Tile<'_>) -> Option<[Post; 2]> {
        let from = nodes.get(node)?;
        let (into, tile) = (nodes.get(from.link)?.place(), self.tile_in(from.place().slot())?);
        let mut ends = None;
        self.for_each_crossing(&tile, from.place(), |crossing| {
            if crossing.into == into {
                ends = Some([crossing.right, crossing.left]);
            }
        });
        let [x, _, z] = tile.corner_from(home);
        Some(ends?.map(|point| Post {
            plan: [x + i64::from(point.x), z + i64::from(point.z)],
            point,
            node,
        }))
    }

    fn position_of(&self, nodes: &Nodes<'_>, post: &Post) -> Option<Vec3> {
        let place = nodes.get(post.node)?.place();
        let tile = self.tile_in(place.slot())?;
        let (stored, mut local) = (tile.polygons.get(place.polygon())?, post.point.to_vec3());
        if !stored.corners.contains(&post.point) {
            // It is a vertex of the next tile, part way along this polygon's edge.
            local.y = tile.polygon(stored).height_at(local);
        }
        Some(tile.placement().place(local))
    }
}

/// Narrows the funnel's right and left sides to an opening. If one would cross the other, returns
/// that other instead.
#[inline]
fn narrow(
    apex: Plan,
    [right, left]: &mut [Post; 2],
    [new_right, new_left]: [Post; 2],
) -> Option<Post> {
    if turn(apex, right.plan, new_right.plan) >= 0 {
        if turn(apex, left.plan, new_right.plan) > 0 {
            return Some(*left);
        }
        *right = new_right;
    }
    if turn(apex, left.plan, new_left.plan) <= 0 {
        if turn(apex, right.plan, new_left.plan) < 0 {
            return Some(*right);
        }
        *left = new_left;
    }
    None
}

/// Whether a point in the polygon before an opening is on that opening, or has rounded past it.
fn touches([right, left]: [Post; 2], point: Plan) -> bool {
    let within = |from: Plan, to: Plan| {
        (point[0] - from[0])
            .wrapping_mul(to[0] - from[0])
            .wrapping_add((point[1] - from[1]).wrapping_mul(to[1] - from[1]))
            >= 0
    };
    turn(point, right.plan, left.plan) <= 0
        && within(right.plan, left.plan)
        && within(left.plan, right.plan)
}
