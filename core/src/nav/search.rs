//! A* over polygons.
//!
//! A node stands where a way enters its polygon. That is not the middle of the opening, as is usual,
//! but the point of it that is best for going on to the goal. Lengths are then true on open ground,
//! whatever the polygons' sizes, and the search heads straight across it.

use super::{
    NavMesh, PathStatus,
    crossings::Crossing,
    nearest::Anchor,
    nodes::{NO_NODE, Nodes},
};
use crate::{
    math::{Vec3, clamp},
    memory::Storage,
    tile::{Point, Tile},
};

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// Returns how the search ended, and the goal's node or else the one nearest to it.
    pub(super) fn search(
        &self,
        start: &Anchor,
        goal: &Anchor,
        nodes: &mut Nodes<'_>,
    ) -> Option<(PathStatus, u16)> {
        let (mut slot, mut tile) = (start.place.slot(), self.tile_in(start.place.slot())?);
        let (goal_tile, scale) = (self.tile_in(goal.place.slot())?, tile.placement().scale());
        // All is measured in the units of the tile in hand, so far from the origin is no worse.
        let goal_from = |tile: &Tile<'_>| {
            goal.local + Vec3::from(goal_tile.corner_from(tile).map(|units| units as f32))
        };
        let length = |offset: Vec3| (offset * scale).length();

        let (mut target, entry) = (goal_from(&tile), nearest_point(start.local));
        nodes.reach(start.place, NO_NODE, length(target - entry.to_vec3()), entry, NO_NODE)?;
        let (mut status, mut closest) = (PathStatus::Unreachable, (f32::INFINITY, 0));
        while let Some((index, node)) = nodes.pop() {
            if node.place() == goal.place {
                return Some((PathStatus::Complete, index));
            }
            if node.place().slot() != slot {
                slot = node.place().slot();
                tile = self.tile_in(slot)?;
                target = goal_from(&tile);
            }
            let here = node.entry.to_vec3();
            let remaining = length(target - here);
            if remaining < closest.0 {
                closest = (remaining, index);
            }

            let (so_far, mut has_room) = (node.estimate - remaining, true);
            let meets_missing_tile = self.for_each_crossing(&tile, node.place(), |crossing| {
                let known = nodes.find(crossing.into);
                let rival = nodes.get(known);
                if rival.is_some_and(|rival| rival.is_closed()) {
                    return;
                }
                let exit = nearest_point(best_exit(&crossing, here, target));
                let estimate =
                    so_far + length(exit.to_vec3() - here) + length(target - exit.to_vec3());
                if rival.is_none_or(|rival| estimate < rival.estimate) {
                    has_room &= nodes
                        .reach(crossing.into, known, estimate, shifted(exit, crossing.shift), index)
                        .is_some();
                }
            });
            if !has_room {
                return Some((PathStatus::OutOfNodes, closest.1));
            }
            if meets_missing_tile {
                status = PathStatus::TileNotLoaded;
            }
        }
        Some((status, closest.1))
    }
}

/// The point of an opening that makes the way from `here` through it to `target` shortest in plan.
#[inline]
fn best_exit(crossing: &Crossing, here: Vec3, target: Vec3) -> Vec3 {
    let start = crossing.right.to_vec3();
    let opening = crossing.left.to_vec3() - start;
    let along = |point: Vec3| (point.x - start.x) * opening.x + (point.z - start.z) * opening.z;
    // Taking no account of the side mirrors a target that is behind the opening.
    let away = |point: Vec3| opening.cross(point - start).y.abs();
    let (near, far) = (away(here), away(target) + 1.0);
    let meets_at =
        (along(here) * far + along(target) * near) / ((near + far) * along(start + opening));
    start + opening * clamp(meets_at, 0.0, 1.0)
}

#[inline]
fn nearest_point(local: Vec3) -> Point {
    let [x, y, z] = (local + 0.5).to_array().map(|units| units as i32 as u16);
    Point { x, y, z }
}

#[inline]
fn shifted(point: Point, [x, y, z]: [i32; 3]) -> Point {
    let add = |units: u16, shift: i32| {
        i32::from(units).saturating_add(shift).clamp(0, u16::MAX.into()) as u16
    };
    Point { x: add(point.x, x), y: add(point.y, y), z: add(point.z, z) }
}
