//! Rings come in, holes included; a constrained Delaunay triangulation goes out.
//!
//! Holes are bridged, ears are cut and diagonals are flipped. One exact test serves bridges and
//! ears: a diagonal must leave each end through its face's own corner, and meet no edge on the way.
//! That holds up where rings touch themselves or each other, as they do at bridges, slits and
//! pinches.

use super::{
    patch::{NO_EDGE, Patch},
    workshop::Meter,
};
use crate::{
    error::{Error, Result},
    tile::{Point, turn},
};

#[derive(Clone, Copy, Debug)]
enum Phase {
    /// From the corner at `from`, if it needs a bridge, trying the `tried`th edge before it.
    Bridge {
        from: u16,
        tried: u16,
    },
    /// In the face of the edge `face`, at the corner `tip`, with `misses` since the last ear.
    Clip {
        face: u16,
        tip: u16,
        misses: u16,
    },
    Flip,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Triangulate {
    phase: Phase,
    /// The edges before this one are rings and bridges: all that can be in a diagonal's way.
    obstacles: u16,
    /// How many of them the diagonal in hand has been tested against.
    tested: usize,
}

impl Triangulate {
    pub(super) fn new(patch: &Patch<'_>, has_holes: bool) -> Self {
        let from = if has_holes { 0 } else { patch.len() };
        Self { phase: Phase::Bridge { from, tried: 1 }, obstacles: patch.len(), tested: 0 }
    }

    /// Goes on until the batch is full. Returns whether it has finished.
    pub(super) fn advance(&mut self, patch: &mut Patch<'_>, meter: &mut Meter) -> Result<bool> {
        while meter.has_room() {
            meter.charge(4);
            self.phase = match self.phase {
                Phase::Bridge { from, .. } if from == patch.len() => {
                    Phase::Clip { face: 0, tip: 0, misses: 0 }
                }
                Phase::Bridge { from, tried } => self.bridge(patch, from, tried, meter)?,
                Phase::Clip { face, .. } if face == self.obstacles => Phase::Flip,
                Phase::Clip { face, tip, misses } => self.clip(patch, face, tip, misses, meter)?,
                Phase::Flip if patch.suspects == NO_EDGE => return Ok(true),
                Phase::Flip => {
                    patch.flip_next();
                    Phase::Flip
                }
            };
        }
        Ok(false)
    }

    /// The lowest corner of a hole is reflex, has both its neighbours above it, and can see a lower
    /// vertex. Joining every such corner downwards so leaves no face with a hole.
    fn bridge(
        &mut self,
        patch: &mut Patch<'_>,
        from: u16,
        tried: u16,
        meter: &mut Meter,
    ) -> Result<Phase> {
        let before = patch.before(from);
        let at = patch[from].at;
        let after = patch.end(from);
        if before.plan() < at.plan() || after.plan() < at.plan() || turn(before, at, after) > 0 {
            return Ok(Phase::Bridge { from: from + 1, tried: 1 });
        }
        if tried == patch.len() {
            return Err(Error::Triangulation);
        }
        let to = from.checked_sub(tried).unwrap_or_else(|| patch.len() - tried + from);
        let is_clear = if patch[to].at.plan() < at.plan() {
            self.is_clear(patch, from, to, meter)
        } else {
            Some(false)
        };
        if is_clear == Some(true) {
            let bridge = patch.connect(from, to)?;
            patch.suspect(bridge);
            self.obstacles = patch.len();
            return Ok(Phase::Bridge { from: from + 1, tried: 1 });
        }
        Ok(Phase::Bridge { from, tried: tried + u16::from(is_clear.is_some()) })
    }

    fn clip(
        &mut self,
        patch: &mut Patch<'_>,
        face: u16,
        tip: u16,
        misses: u16,
        meter: &mut Meter,
    ) -> Result<Phase> {
        let previous = patch[tip].previous;
        let next = patch[tip].next;
        if patch[next].next == previous {
            let has_area = turn(patch[previous].at, patch[tip].at, patch[next].at) > 0;
            return has_area
                .then_some(Phase::Clip { face: face + 1, tip: face + 1, misses: 0 })
                .ok_or(Error::Triangulation);
        }
        let is_convex = turn(patch[previous].at, patch[tip].at, patch[next].at) > 0;
        match if is_convex { self.is_clear(patch, previous, next, meter) } else { Some(false) } {
            None => Ok(Phase::Clip { face, tip, misses }),
            Some(false) if misses > patch.len() => Err(Error::Triangulation),
            Some(false) => Ok(Phase::Clip { face, tip: next, misses: misses + 1 }),
            Some(true) => {
                let diagonal = patch.connect(previous, next)?;
                patch.suspect(diagonal);
                // Skipping a corner spreads the ears round the ring, which leaves fewer to flip.
                Ok(Phase::Clip { face, tip: patch[next].next, misses: 0 })
            }
        }
    }

    /// Whether a diagonal can join the starts of two edges, or `None` if the batch ended first.
    fn is_clear(
        &mut self,
        patch: &Patch<'_>,
        from: u16,
        to: u16,
        meter: &mut Meter,
    ) -> Option<bool> {
        let start = patch[from].at;
        let end = patch[to].at;
        let is_in_the_way = |edge: usize| {
            let first = patch[edge as u16].at;
            let second = patch.end(edge as u16);
            match turn(start, end, first).signum() {
                0 => first.dot(start, end) < 0,
                side => {
                    side == -turn(start, end, second).signum()
                        && turn(first, second, start).signum() * turn(first, second, end).signum()
                            < 0
                }
            }
        };
        let is_blocked = !opens_towards(patch, from, end)
            || !opens_towards(patch, to, start)
            || meter.take(&mut self.tested, self.obstacles.into()).any(is_in_the_way);
        if !is_blocked && self.tested < self.obstacles.into() {
            return None;
        }
        self.tested = 0;
        Some(!is_blocked)
    }
}

/// Whether a point is strictly within the corner at which an edge starts.
fn opens_towards(patch: &Patch<'_>, edge: u16, target: Point) -> bool {
    let before = patch.before(edge);
    let at = patch[edge].at;
    let after = patch.end(edge);
    let left_of_before = turn(before, at, target) > 0;
    let left_of_after = turn(at, after, target) > 0;
    // At the tip of a slit the corner is a whole turn, and straight on is left of neither edge.
    let is_past_tip = at.dot(before, after) > 0 && at.dot(after, target) < 0;
    if turn(before, at, after) > 0 {
        left_of_before && left_of_after
    } else {
        left_of_before || left_of_after || is_past_tip
    }
}
