//! A* over polygons.
//!
//! A node stands where a way enters its polygon. That is not the middle of the opening, as is
//! usual, but the point of it that is best for going on to the goal. Lengths are then true on open
//! ground, whatever the polygons' sizes, and the search heads straight across it.

use super::{
    NavMesh, PathStatus,
    crossings::Crossing,
    nearest::{Anchor, closest_point},
    nodes::{NO_NODE, Nodes},
};
use crate::{
    math::{Vec3, clamp},
    memory::Storage,
    tile::{Point, Tile},
};

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// Returns how the search ended, and the goal's node if it was reached.
    pub(super) fn search(
        &self,
        start: &Anchor,
        goal: &Anchor,
        nodes: &mut Nodes<'_>,
    ) -> Option<(PathStatus, Option<u16>)> {
        let (mut slot, mut tile) = (start.place.slot(), self.tile_in(start.place.slot())?);
        let (goal_tile, scale) = (self.tile_in(goal.place.slot())?, tile.placement().scale());
        let goal_from = |tile: &Tile<'_>| seen_from(tile, goal, &goal_tile);
        let length = |offset: Vec3| (offset * scale).length();

        let (mut target, entry) = (goal_from(&tile), nearest_point(start.local));
        nodes.reach(start.place, NO_NODE, length(target - entry.to_vec3()), entry, NO_NODE)?;
        let mut status = PathStatus::Unreachable;
        while let Some((index, node)) = nodes.pop() {
            if node.place() == goal.place {
                return Some((PathStatus::Complete, Some(index)));
            }
            if node.place().slot() != slot {
                slot = node.place().slot();
                tile = self.tile_in(slot)?;
                target = goal_from(&tile);
            }
            let here = node.entry.to_vec3();
            let (so_far, mut has_room) = (node.estimate - length(target - here), true);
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
                return Some((PathStatus::OutOfNodes, None));
            }
            if meets_missing_tile {
                status = PathStatus::TileNotLoaded;
            }
        }
        Some((status, None))
    }

    /// Of all the polygons that a search reached, the point nearest to the goal, and its node.
    pub(super) fn nearest_reached(
        &self,
        goal: &Anchor,
        nodes: &Nodes<'_>,
    ) -> Option<(Anchor, u16)> {
        let (goal_tile, mut nearest, mut least) =
            (self.tile_in(goal.place.slot())?, None, f32::INFINITY);
        let scale = goal_tile.placement().scale();
        let squared = |offset: Vec3| (offset * scale).dot(offset * scale);
        // A search heads for the goal, so its last nodes are likely to rule most others out.
        for index in (0..nodes.len() as u16).rev() {
            let place = nodes.get(index)?.place();
            let tile = self.tile_in(place.slot())?;
            let (stored, target) =
                (tile.polygons.get(place.polygon())?, seen_from(&tile, goal, &goal_tile));
            if squared(stored.bounds().gap_to(target)) <= least {
                let (local, _) = closest_point(tile.polygon(stored), target);
                if squared(local - target) <= least {
                    let position = tile.placement().place(local);
                    (nearest, least) =
                        (Some((Anchor { place, local, position }, index)), squared(local - target));
                }
            }
        }
        nearest
    }
}

/// An anchor in another tile's units. All is measured in those of the tile in hand, so far from the
/// origin is no worse.
#[inline]
fn seen_from(tile: &Tile<'_>, anchor: &Anchor, anchor_tile: &Tile<'_>) -> Vec3 {
    anchor.local + Vec3::from(anchor_tile.corner_from(tile).map(|units| units as f32))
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
