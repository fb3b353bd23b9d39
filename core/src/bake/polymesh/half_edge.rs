//! A small 2D half-edge mesh, in which regions become polygons and polygons gain their detail
//! meshes.
//!
//! Every change rewrites a few indices. Clipping an ear, bridging a hole, flipping and merging all
//! attach or detach one diagonal.

use bytemuck::{Pod, Zeroable};

use crate::{
    error::Result,
    memory::SliceVec,
    tile::{TilePoint, orient_2d},
};

/// The null edge index.
pub(crate) const NO_EDGE: u16 = u16::MAX;

/// The value of [`HalfEdge::link`] for an edge that is in no list.
const UNLISTED: u16 = u16::MAX - 1;

/// One direction of an edge, with its face on the left.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct HalfEdge {
    /// Where the edge starts.
    pub(crate) position: TilePoint,
    /// The calling stage's index for the start vertex.
    pub(crate) vertex: u16,
    /// The next edge around the face, or [`NO_EDGE`] once this edge has been removed.
    pub(crate) next: u16,
    pub(crate) previous: u16,
    /// The opposite half-edge, or [`NO_EDGE`] on the outline.
    pub(crate) twin: u16,
    /// The next edge in a work list. Once faces are numbered, it is the polygon's index.
    pub(crate) link: u16,
}

pub(crate) struct HalfEdgeMesh<'a> {
    pub(crate) edges: SliceVec<'a, HalfEdge>,
    /// The head of the list of diagonals that may need flipping.
    pub(crate) flip_queue: u16,
}

impl core::ops::Index<u16> for HalfEdgeMesh<'_> {
    type Output = HalfEdge;

    #[inline]
    fn index(&self, edge: u16) -> &HalfEdge {
        &self.edges[usize::from(edge)]
    }
}

impl core::ops::IndexMut<u16> for HalfEdgeMesh<'_> {
    #[inline]
    fn index_mut(&mut self, edge: u16) -> &mut HalfEdge {
        &mut self.edges[usize::from(edge)]
    }
}

impl HalfEdgeMesh<'_> {
    pub(crate) fn len(&self) -> u16 {
        self.edges.len() as u16
    }

    /// Where an edge ends.
    #[inline]
    pub(crate) fn end(&self, edge: u16) -> TilePoint {
        self[self[edge].next].position
    }

    /// Where the previous edge around the face starts.
    #[inline]
    pub(crate) fn before(&self, edge: u16) -> TilePoint {
        self[self[edge].previous].position
    }

    /// The edges of a face, from one of them.
    #[inline]
    pub(crate) fn face(&self, first: u16) -> impl Iterator<Item = u16> + Clone {
        core::iter::successors(Some(first), move |&edge| {
            Some(self[edge].next).filter(|&next| next != first)
        })
    }

    fn push(&mut self, position: TilePoint, vertex: u16, twin: u16) -> Result<u16> {
        let index = self.len();
        self.edges.push(HalfEdge {
            position,
            vertex,
            next: index,
            previous: index,
            twin,
            link: UNLISTED,
        })?;
        Ok(index)
    }

    #[inline]
    fn set_next(&mut self, first: u16, second: u16) {
        self[first].next = second;
        self[second].previous = first;
    }

    /// Adds a vertex to an outline: at the end of the edge `after`, or as a new loop. Returns the
    /// edge that starts at the vertex.
    pub(crate) fn extend_outline(
        &mut self,
        after: Option<u16>,
        position: TilePoint,
        vertex: u16,
    ) -> Result<u16> {
        let edge = self.push(position, vertex, NO_EDGE)?;
        if let Some(after) = after {
            self.set_next(edge, self[after].next);
            self.set_next(after, edge);
        }
        Ok(edge)
    }

    fn push_pair(&mut self) -> Result<u16> {
        let first = self.push(TilePoint::default(), 0, self.len() + 1)?;
        self.push(TilePoint::default(), 0, first)?;
        Ok(first)
    }

    /// Adds a diagonal between the starts of two edges. Returns the new half-edge that leads to
    /// `to`.
    pub(crate) fn connect(&mut self, from: u16, to: u16) -> Result<u16> {
        let diagonal = self.push_pair()?;
        self.attach(diagonal, from, to);
        Ok(diagonal)
    }

    fn attach(&mut self, diagonal: u16, from: u16, to: u16) {
        let ends = [(diagonal, self[from], to), (self[diagonal].twin, self[to], from)];
        for (half, start, next) in ends {
            self[half].position = start.position;
            self[half].vertex = start.vertex;
            self.set_next(start.previous, half);
            self.set_next(half, next);
        }
    }

    /// Takes a diagonal out, so that the faces on its sides become one.
    pub(crate) fn detach(&mut self, diagonal: u16) {
        let half = self[diagonal];
        let twin = self[self[diagonal].twin];
        debug_assert_eq!(twin.twin, diagonal, "twins are mutual");
        debug_assert!(half.next != NO_EDGE, "the diagonal is already detached");
        self.set_next(half.previous, twin.next);
        self.set_next(twin.previous, half.next);
        self[diagonal].next = NO_EDGE;
        self[half.twin].next = NO_EDGE;
    }

    /// Replaces the diagonal between two triangles with the other diagonal of their quadrilateral.
    #[inline]
    pub(crate) fn flip(&mut self, diagonal: u16) {
        let corners = [diagonal, self[diagonal].twin].map(|half| self[half].previous);
        self.detach(diagonal);
        self.attach(diagonal, corners[0], corners[1]);
    }

    /// Splits a triangle in three at a point inside it, or on one of its diagonals.
    pub(crate) fn insert(&mut self, first: u16, position: TilePoint, vertex: u16) -> Result<()> {
        debug_assert_eq!(self.face(first).count(), 3, "only a triangle can be split");
        let sides = [first, self[first].next, self[first].previous];
        // Adds an edge from the first vertex to the point, and then one from the point to each
        // other vertex.
        let outward = self.push_pair()?;
        let start = self[first];
        let inward = outward + 1;
        self[outward].position = start.position;
        self[outward].vertex = start.vertex;
        self[inward].position = position;
        self[inward].vertex = vertex;
        self.set_next(start.previous, outward);
        self.set_next(outward, inward);
        self.set_next(inward, first);
        let second = self.connect(inward, sides[1])?;
        self.connect(second, sides[2])?;
        sides.into_iter().for_each(|side| self.queue_flip(side));
        Ok(())
    }

    /// Queues an edge for [`Self::flip_next`], if it is a diagonal and isn't queued already.
    #[inline]
    pub(crate) fn queue_flip(&mut self, edge: u16) {
        let first = edge.min(self[edge].twin);
        if self[edge].twin != NO_EDGE && self[first].link == UNLISTED {
            self[first].link = core::mem::replace(&mut self.flip_queue, first);
        }
    }

    /// Takes the next queued diagonal, and flips it if it isn't locally Delaunay (Lawson's
    /// algorithm). Once the queue is empty the triangulation is Delaunay. Returns the diagonal if
    /// it was flipped.
    pub(crate) fn flip_next(&mut self) -> Option<u16> {
        debug_assert!(self.flip_queue != NO_EDGE, "no diagonal is queued");
        let diagonal = self.flip_queue;
        self.flip_queue = core::mem::replace(&mut self[diagonal].link, UNLISTED);
        let half = self[diagonal];
        let twin = self[self[diagonal].twin];
        let left = self[half.previous].position;
        let right = self[twin.previous].position;
        // Has the sign of the sine of the sum of the two opposite angles: negative if they exceed
        // half a turn.
        let sine = orient_2d(half.position, twin.position, left)
            * right.dot(half.position, twin.position)
            + orient_2d(twin.position, half.position, right)
                * left.dot(half.position, twin.position);
        if sine >= 0 {
            return None;
        }
        self.flip(diagonal);
        [half.next, half.previous, twin.next, twin.previous]
            .into_iter()
            .for_each(|side| self.queue_flip(side));
        Some(diagonal)
    }
}
