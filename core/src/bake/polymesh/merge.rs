//! Triangles come in; convex polygons go out. Diagonals are removed, the longest first, wherever
//! the two faces make one that is strictly convex and not too large (Hertel and Mehlhorn, 1983).

use super::half_edge::{HalfEdgeMesh, NO_EDGE};
use crate::{bake::context::WorkMeter, tile::orient_2d};

/// Diagonals are sorted into buckets by length, two buckets to each doubling of the squared length.
const BUCKETS: usize = 64;

#[derive(Clone, Debug)]
pub(super) struct ConvexMerger {
    /// The head of each bucket's list of diagonals.
    buckets: [u16; BUCKETS],
    /// The next edge to put in a bucket.
    next: usize,
    /// The buckets from this index on are empty.
    buckets_left: usize,
}

impl ConvexMerger {
    pub(super) fn new() -> Self {
        Self { buckets: [NO_EDGE; BUCKETS], next: 0, buckets_left: 0 }
    }

    /// Works until the batch is full. Returns whether merging is finished.
    pub(super) fn advance(
        &mut self,
        mesh: &mut HalfEdgeMesh<'_>,
        max_vertices: usize,
        meter: &mut WorkMeter,
    ) -> bool {
        for edge in meter.take_batch(&mut self.next, mesh.edges.len()).map(|edge| edge as u16) {
            if mesh[edge].twin < edge {
                let length_squared = mesh[edge].position.dot(mesh.end(edge), mesh.end(edge)) as f32;
                let bucket = (length_squared.to_bits().saturating_sub(1.0_f32.to_bits()) as usize
                    >> 22)
                    .min(BUCKETS - 1);
                mesh[edge].link = core::mem::replace(&mut self.buckets[bucket], edge);
                self.buckets_left = self.buckets_left.max(bucket + 1);
            }
        }
        while self.next == mesh.edges.len() && meter.has_room() {
            let Some(longest) = self.buckets[..self.buckets_left].last_mut() else { return true };
            if *longest == NO_EDGE {
                self.buckets_left -= 1;
                continue;
            }
            let diagonal = *longest;
            let twin = mesh[*longest].twin;
            *longest = mesh[diagonal].link;
            meter.charge(8);
            let stays_convex = |half: u16, other: u16| {
                orient_2d(mesh.before(half), mesh[half].position, mesh.end(mesh[other].next)) > 0
            };
            if stays_convex(diagonal, twin)
                && stays_convex(twin, diagonal)
                && mesh.face(diagonal).count() + mesh.face(twin).count() - 2 <= max_vertices
            {
                mesh.detach(diagonal);
            }
        }
        false
    }
}
