//! Contours come in, holes included; a constrained Delaunay triangulation goes out.
//!
//! Holes are bridged, ears are clipped and diagonals are flipped. One exact test serves bridges and
//! ears: a diagonal must leave each end inside its face's angle there, and meet no edge on the way.
//! That holds up where contours touch themselves or each other, as they do at bridges, slits and
//! pinches.

use super::half_edge::{HalfEdgeMesh, NO_EDGE};
use crate::{
    bake::context::WorkMeter,
    error::{Error, Result},
    tile::{TilePoint, orient_2d},
};

#[derive(Clone, Copy, Debug)]
enum TriangulatePhase {
    /// Bridging from the start of the edge `from`, if it needs a bridge, to the edge `tried`
    /// indices before it.
    Bridge {
        from: u16,
        tried: u16,
    },
    /// Clipping the face of the edge `face`, at the vertex `tip`. `misses` counts the vertices
    /// tried since the last ear.
    ClipEars {
        face: u16,
        tip: u16,
        misses: u16,
    },
    Flip,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangulator {
    phase: TriangulatePhase,
    /// The edges below this index are contours and bridges: the only ones that can block a
    /// diagonal.
    constraint_count: u16,
    /// How many of those edges the current diagonal has been tested against.
    tested: usize,
}

impl Triangulator {
    pub(crate) fn new(mesh: &HalfEdgeMesh<'_>, has_holes: bool) -> Self {
        let from = if has_holes { 0 } else { mesh.len() };
        Self {
            phase: TriangulatePhase::Bridge { from, tried: 1 },
            constraint_count: mesh.len(),
            tested: 0,
        }
    }

    /// Works until the batch is full. Returns whether the triangulation is finished.
    pub(crate) fn advance(
        &mut self,
        mesh: &mut HalfEdgeMesh<'_>,
        meter: &mut WorkMeter,
    ) -> Result<bool> {
        while meter.has_room() {
            meter.charge(4);
            self.phase = match self.phase {
                TriangulatePhase::Bridge { from, .. } if from == mesh.len() => {
                    TriangulatePhase::ClipEars { face: 0, tip: 0, misses: 0 }
                }
                TriangulatePhase::Bridge { from, tried } => {
                    self.bridge(mesh, from, tried, meter)?
                }
                TriangulatePhase::ClipEars { face, .. } if face == self.constraint_count => {
                    TriangulatePhase::Flip
                }
                TriangulatePhase::ClipEars { face, tip, misses } => {
                    self.clip_ear(mesh, face, tip, misses, meter)?
                }
                TriangulatePhase::Flip if mesh.flip_queue == NO_EDGE => return Ok(true),
                TriangulatePhase::Flip => {
                    mesh.flip_next();
                    TriangulatePhase::Flip
                }
            };
        }
        Ok(false)
    }

    /// In the order of `key_2d`, a hole's first vertex is reflex, precedes both its neighbours, and
    /// can see an earlier vertex. So bridging every such vertex to an earlier one leaves no face
    /// with a hole.
    fn bridge(
        &mut self,
        mesh: &mut HalfEdgeMesh<'_>,
        from: u16,
        tried: u16,
        meter: &mut WorkMeter,
    ) -> Result<TriangulatePhase> {
        let before = mesh.before(from);
        let position = mesh[from].position;
        let after = mesh.end(from);
        if before.key_2d() < position.key_2d()
            || after.key_2d() < position.key_2d()
            || orient_2d(before, position, after) > 0
        {
            return Ok(TriangulatePhase::Bridge { from: from + 1, tried: 1 });
        }
        if tried == mesh.len() {
            return Err(Error::Triangulation);
        }
        let to = from.checked_sub(tried).unwrap_or_else(|| mesh.len() - tried + from);
        let is_clear = if mesh[to].position.key_2d() < position.key_2d() {
            self.is_clear(mesh, from, to, meter)
        } else {
            Some(false)
        };
        if is_clear == Some(true) {
            let bridge = mesh.connect(from, to)?;
            mesh.queue_flip(bridge);
            self.constraint_count = mesh.len();
            return Ok(TriangulatePhase::Bridge { from: from + 1, tried: 1 });
        }
        Ok(TriangulatePhase::Bridge { from, tried: tried + u16::from(is_clear.is_some()) })
    }

    fn clip_ear(
        &mut self,
        mesh: &mut HalfEdgeMesh<'_>,
        face: u16,
        tip: u16,
        misses: u16,
        meter: &mut WorkMeter,
    ) -> Result<TriangulatePhase> {
        let previous = mesh[tip].previous;
        let next = mesh[tip].next;
        if mesh[next].next == previous {
            let has_area =
                orient_2d(mesh[previous].position, mesh[tip].position, mesh[next].position) > 0;
            return has_area
                .then_some(TriangulatePhase::ClipEars { face: face + 1, tip: face + 1, misses: 0 })
                .ok_or(Error::Triangulation);
        }
        let is_convex =
            orient_2d(mesh[previous].position, mesh[tip].position, mesh[next].position) > 0;
        match if is_convex { self.is_clear(mesh, previous, next, meter) } else { Some(false) } {
            None => Ok(TriangulatePhase::ClipEars { face, tip, misses }),
            Some(false) if misses > mesh.len() => Err(Error::Triangulation),
            Some(false) => Ok(TriangulatePhase::ClipEars { face, tip: next, misses: misses + 1 }),
            Some(true) => {
                let diagonal = mesh.connect(previous, next)?;
                mesh.queue_flip(diagonal);
                // Skipping a vertex spreads the ears round the contour, which leaves fewer
                // diagonals to flip.
                Ok(TriangulatePhase::ClipEars { face, tip: mesh[next].next, misses: 0 })
            }
        }
    }

    /// Whether a diagonal can join the starts of two edges, or `None` if the batch ended first.
    fn is_clear(
        &mut self,
        mesh: &HalfEdgeMesh<'_>,
        from: u16,
        to: u16,
        meter: &mut WorkMeter,
    ) -> Option<bool> {
        let start = mesh[from].position;
        let end = mesh[to].position;
        let intersects = |edge: usize| {
            let first = mesh[edge as u16].position;
            let second = mesh.end(edge as u16);
            match orient_2d(start, end, first).signum() {
                0 => first.dot(start, end) < 0,
                side => {
                    side == -orient_2d(start, end, second).signum()
                        && orient_2d(first, second, start).signum()
                            * orient_2d(first, second, end).signum()
                            < 0
                }
            }
        };
        let is_blocked = !is_in_cone(mesh, from, end)
            || !is_in_cone(mesh, to, start)
            || meter.take_batch(&mut self.tested, self.constraint_count.into()).any(intersects);
        if !is_blocked && self.tested < self.constraint_count.into() {
            return None;
        }
        self.tested = 0;
        Some(!is_blocked)
    }
}

/// Whether a point is strictly inside the face's angle at the start of an edge.
fn is_in_cone(mesh: &HalfEdgeMesh<'_>, edge: u16, target: TilePoint) -> bool {
    let before = mesh.before(edge);
    let position = mesh[edge].position;
    let after = mesh.end(edge);
    let left_of_before = orient_2d(before, position, target) > 0;
    let left_of_after = orient_2d(position, after, target) > 0;
    // At the tip of a slit the angle is a whole turn, and straight on is left of neither edge.
    let is_past_tip = position.dot(before, after) > 0 && position.dot(after, target) < 0;
    if orient_2d(before, position, after) > 0 {
        left_of_before && left_of_after
    } else {
        left_of_before || left_of_after || is_past_tip
    }
}
