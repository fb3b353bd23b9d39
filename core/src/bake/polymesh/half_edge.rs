//! A small mesh of half-edges in plan, in which regions become polygons and polygons gain detail.
//!
//! Every change is a few links. Cutting an ear, bridging a hole, flipping and merging are all one
//! diagonal being attached or detached.

use bytemuck::{Pod, Zeroable};

use crate::{
    error::Result,
    memory::SliceVec,
    tile::{Point, turn},
};

/// No edge.
pub(super) const NO_EDGE: u16 = u16::MAX;

/// In [`HalfEdge::link`], that the edge is in no list.
const UNLISTED: u16 = u16::MAX - 1;

/// One direction of an edge, with its face on the left.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct HalfEdge {
    /// Where it starts.
    pub(super) at: Point,
    /// The user's number for that vertex.
    pub(super) vertex: u16,
    /// [`NO_EDGE`] once it has been removed.
    pub(super) next: u16,
    pub(super) previous: u16,
    /// [`NO_EDGE`] on the outline.
    pub(super) twin: u16,
    /// The next edge in a list of work.
    pub(super) link: u16,
}

pub(super) struct Patch<'a> {
    pub(super) edges: SliceVec<'a, HalfEdge>,
    /// The first of the diagonals that may need flipping.
    pub(super) suspects: u16,
}

impl core::ops::Index<u16> for Patch<'_> {
    type Output = HalfEdge;

    #[inline]
    fn index(&self, edge: u16) -> &HalfEdge {
        &self.edges[usize::from(edge)]
    }
}

impl core::ops::IndexMut<u16> for Patch<'_> {
    #[inline]
    fn index_mut(&mut self, edge: u16) -> &mut HalfEdge {
        &mut self.edges[usize::from(edge)]
    }
}

impl Patch<'_> {
    pub(super) fn len(&self) -> u16 {
        self.edges.len() as u16
    }

    /// Where an edge ends.
    #[inline]
    pub(super) fn end(&self, edge: u16) -> Point {
        self[self[edge].next].at
    }

    /// Where the edge before it starts.
    #[inline]
    pub(super) fn before(&self, edge: u16) -> Point {
        self[self[edge].previous].at
    }

    /// The edges of a face, from one of them.
    #[inline]
    pub(super) fn face(&self, first: u16) -> impl Iterator<Item = u16> + Clone {
        core::iter::successors(Some(first), move |&edge| {
            Some(self[edge].next).filter(|&next| next != first)
        })
    }

    fn push(&mut self, at: Point, vertex: u16, twin: u16) -> Result<u16> {
        let index = self.len();
        self.edges.push(HalfEdge {
            at,
            vertex,
            next: index,
            previous: index,
            twin,
            link: UNLISTED,
        })?;
        Ok(index)
    }

    #[inline]
    fn chain(&mut self, first: u16, second: u16) {
        self[first].next = second;
        self[second].previous = first;
    }

    /// Adds a vertex to an outline: at the end of the edge `after`, or as a new ring. Returns the
    /// edge that starts there.
    pub(super) fn extend_outline(
        &mut self,
        after: Option<u16>,
        at: Point,
        vertex: u16,
    ) -> Result<u16> {
        let edge = self.push(at, vertex, NO_EDGE)?;
        if let Some(after) = after {
            self.chain(edge, self[after].next);
            self.chain(after, edge);
        }
        Ok(edge)
    }

    fn push_pair(&mut self) -> Result<u16> {
        let first = self.push(Point::default(), 0, self.len() + 1)?;
        self.push(Point::default(), 0, first)?;
        Ok(first)
    }

    /// Joins the starts of two edges, through the corners of their faces. Returns the new half-edge
    /// that leads to `to`.
    pub(super) fn connect(&mut self, from: u16, to: u16) -> Result<u16> {
        let diagonal = self.push_pair()?;
        self.attach(diagonal, from, to);
        Ok(diagonal)
    }

    fn attach(&mut self, diagonal: u16, from: u16, to: u16) {
        let ends = [(diagonal, self[from], to), (self[diagonal].twin, self[to], from)];
        for (half, start, next) in ends {
            (self[half].at, self[half].vertex) = (start.at, start.vertex);
            self.chain(start.previous, half);
            self.chain(half, next);
        }
    }

    /// Takes a diagonal out, so that the faces on its sides become one.
    pub(super) fn detach(&mut self, diagonal: u16) {
        let half = self[diagonal];
        let twin = self[self[diagonal].twin];
        self.chain(half.previous, twin.next);
        self.chain(twin.previous, half.next);
        (self[diagonal].next, self[half.twin].next) = (NO_EDGE, NO_EDGE);
    }

    /// Splits a triangle in three at a point inside it, or on one of its diagonals.
    pub(super) fn insert(&mut self, first: u16, at: Point, vertex: u16) -> Result<()> {
        let sides = [first, self[first].next, self[first].previous];
        // A spoke out to the point and back, and then one to each other corner.
        let outward = self.push_pair()?;
        let start = self[first];
        let inward = outward + 1;
        (self[outward].at, self[outward].vertex) = (start.at, start.vertex);
        (self[inward].at, self[inward].vertex) = (at, vertex);
        self.chain(start.previous, outward);
        self.chain(outward, inward);
        self.chain(inward, first);
        let second = self.connect(inward, sides[1])?;
        self.connect(second, sides[2])?;
        sides.into_iter().for_each(|side| self.suspect(side));
        Ok(())
    }

    /// Lists an edge to be looked at by [`Self::flip_next`], if it is a diagonal.
    #[inline]
    pub(super) fn suspect(&mut self, edge: u16) {
        let first = edge.min(self[edge].twin);
        if self[edge].twin != NO_EDGE && self[first].link == UNLISTED {
            self[first].link = core::mem::replace(&mut self.suspects, first);
        }
    }

    /// Flips the next suspect diagonal if that makes its triangles fatter. When none is left the
    /// triangles are Delaunay. Returns the diagonal if it was flipped.
    pub(super) fn flip_next(&mut self) -> Option<u16> {
        let diagonal = self.suspects;
        self.suspects = core::mem::replace(&mut self[diagonal].link, UNLISTED);
        let half = self[diagonal];
        let twin = self[self[diagonal].twin];
        let left = self[half.previous].at;
        let right = self[twin.previous].at;
        // The sine of the sum of the two facing angles: negative if they make over half a turn.
        let sine = turn(half.at, twin.at, left) * right.dot(half.at, twin.at)
            + turn(twin.at, half.at, right) * left.dot(half.at, twin.at);
        if sine >= 0 {
            return None;
        }
        self.detach(diagonal);
        self.attach(diagonal, half.previous, twin.previous);
        [half.next, half.previous, twin.next, twin.previous]
            .into_iter()
            .for_each(|side| self.suspect(side));
        Some(diagonal)
    }
}
