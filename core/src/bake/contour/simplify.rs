//! Simplify. Outlines come in; contours go out, with far fewer vertices.
//!
//! Each ring starts as its junctions, and an edge that strays too far is split at its farthest
//! corner (Douglas and Peucker). That alone can make contours cross. They can't once no vertex lies
//! between any edge and the corners that it stands for (Saalfeld, 1999), so edges are also split
//! until that holds. A split on one side of a shared border puts a vertex on the other side's
//! corners, so the same rule makes the two sides match.

use bytemuck::{Pod, Zeroable};

use super::{
    chain::Chain,
    rules::Rules,
    trace::{Corner, Outlines, Ring, beyond},
    workshop::{Meter, Workshop},
};
use crate::{
    error::{Limit, Result},
    memory::{Extent, NONE, SliceVec, Split},
    tile::Group,
};

/// The end of a list of vertices.
pub(super) const NO_VERTEX: u16 = u16::MAX;

/// A longer chain is split unseen, so that no test on one takes long.
const MAX_STEPS: usize = 1024;

/// A border between regions of one kind is no edge to an agent, so it may stray this much more.
const OPEN_BORDER_SLACK: f32 = 4.0;

/// A corner that stays.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Vertex {
    pub(super) corner: u32,
    pub(super) ring: u16,
    pub(super) next: u16,
    /// The next vertex with the same z, in any ring.
    pub(super) next_in_row: u16,
    /// Later, the polygon that has the edge from here.
    pub(super) polygon: u16,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Contours {
    pub(super) outlines: Outlines,
    pub(super) vertices: Extent<Vertex>,
    /// Each row's first vertex.
    pub(super) rows: Extent<u16>,
    /// Each region's first ring.
    pub(super) first_rings: Extent<u32>,
}

/// A search for a vertex in the way of one edge.
#[derive(Clone, Copy, Debug)]
struct Search {
    bounds: Group,
    farthest: usize,
    row: u16,
    candidate: u16,
}

#[derive(Clone, Debug)]
enum Phase {
    Clear {
        next: usize,
    },
    Seed {
        ring: usize,
        corner: u32,
        last: u16,
    },
    Approximate {
        vertex: usize,
    },
    /// Passes over all edges, until one ends with the `settled` vertices that it began with.
    Untangle {
        vertex: usize,
        settled: usize,
        search: Option<Search>,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Simplify {
    contours: Contours,
    phase: Phase,
}

impl Simplify {
    pub(super) fn new(outlines: Outlines, shop: &mut Workshop<'_>) -> Result<Self> {
        let rows = shop.arena.take_back(shop.frame.depth + 1)?;
        rows.of_mut(shop.bytes).fill(NO_VERTEX);
        shop.meter.charge(rows.len() / 16);
        let first_rings = shop.arena.take_back(outlines.regions)?;
        let contours = Contours { outlines, vertices: shop.arena.take(0)?, rows, first_rings };
        Ok(Self { contours, phase: Phase::Clear { next: 0 } })
    }

    pub(super) fn advance(&mut self, shop: &mut Workshop<'_>) -> Result<Option<Contours>> {
        let Contours { outlines, vertices, rows, first_rings } = self.contours;
        let extents =
            (outlines.corners, outlines.rings, rows, first_rings, shop.arena.stretch(vertices));
        let (corners, rings, rows, first_rings, room) = extents.split(shop.bytes);
        let mut net = Net {
            corners,
            rings,
            rows,
            vertices: shop.arena.vector(vertices, room),
            rules: shop.rules,
        };
        let meter = &mut shop.meter;
        let mut finished = false;
        while meter.has_room() && !finished {
            meter.charge(1);
            match &mut self.phase {
                Phase::Clear { next } if *next < first_rings.len() => {
                    let len = first_rings.len();
                    first_rings[meter.take(next, len)].fill(NONE);
                }
                Phase::Clear { .. } => {
                    self.phase = Phase::Seed { ring: 0, corner: 0, last: NO_VERTEX }
                }
                Phase::Seed { ring, .. } if *ring == net.rings.len() => {
                    self.phase = Phase::Approximate { vertex: 0 }
                }
                Phase::Seed { ring, corner, last } => {
                    if net.seed(*ring, corner, last, meter)? {
                        let first = &mut first_rings[usize::from(net.rings[*ring].region)];
                        net.rings[*ring].next = core::mem::replace(first, *ring as u32);
                        (*ring, *corner, *last) = (*ring + 1, 0, NO_VERTEX);
                    }
                }
                Phase::Approximate { vertex } if *vertex == net.vertices.len() => {
                    self.phase = Phase::Untangle { vertex: 0, settled: *vertex, search: None };
                }
                Phase::Approximate { vertex } => match net.too_far_at(*vertex, meter) {
                    Some(step) => net.split(*vertex, step)?,
                    None => *vertex += 1,
                },
                Phase::Untangle { vertex, settled, .. } if *vertex == net.vertices.len() => {
                    finished = *settled == *vertex;
                    (*settled, *vertex) = (*vertex, 0);
                }
                Phase::Untangle { vertex, search, .. } => {
                    match net.tangle_at(*vertex, search, meter) {
                        Some(step) => net.split(*vertex, step)?,
                        None => *vertex += usize::from(search.is_none()),
                    }
                }
            }
        }
        let len = net.vertices.len();
        shop.arena.resize(&mut self.contours.vertices, len)?;
        Ok(finished.then_some(self.contours))
    }
}

/// All the contours of a tile.
struct Net<'a> {
    corners: &'a [Corner],
    rings: &'a mut [Ring],
    rows: &'a mut [u16],
    vertices: SliceVec<'a, Vertex>,
    rules: &'a Rules,
}

impl<'a> Net<'a> {
    /// Makes vertices of a ring's junctions, for one batch. Returns whether the ring is finished.
    fn seed(
        &mut self,
        index: usize,
        next: &mut u32,
        last: &mut u16,
        meter: &mut Meter,
    ) -> Result<bool> {
        let ring = self.rings[index];
        let corners = ring.corners(self.corners);
        while *next < ring.corners && meter.has_room() {
            if corners[*next as usize].is_junction != 0 {
                *last = self.keep(index, *next as usize, *last)?;
            }
            *next += 1;
            meter.charge(1);
        }
        if *next == ring.corners && *last == NO_VERTEX {
            // Rings are met in their lowest row, so one of the last two corners is the lowest of
            // all. A ring's twin then starts from the same one.
            let [last, other] = [corners.len() - 1, corners.len() - 2];
            let lowest =
                if corners[last].at.plan() < corners[other].at.plan() { last } else { other };
            self.keep(index, lowest, NO_VERTEX)?;
        }
        Ok(*next == ring.corners)
    }

    /// Makes a vertex of one of a ring's corners, next after the vertex `after` if there is one.
    fn keep(&mut self, ring: usize, corner: usize, after: u16) -> Result<u16> {
        let index = Limit::TileVertices.check(self.vertices.len() + 1)? as u16 - 1;
        let corner = self.rings[ring].first_corner + corner as u32;
        let next = match self.vertices.get_mut(usize::from(after)) {
            Some(before) => core::mem::replace(&mut before.next, index),
            None => index,
        };
        let row = &mut self.rows[usize::from(self.corners[corner as usize].at.z)];
        let next_in_row = core::mem::replace(row, index);
        self.vertices.push(Vertex { corner, ring: ring as u16, next, next_in_row, polygon: 0 })?;
        let ring = &mut self.rings[ring];
        (ring.first_vertex, ring.vertices) = (index, ring.vertices + 1);
        Ok(index)
    }

    fn split(&mut self, vertex: usize, step: usize) -> Result<()> {
        let corner = self.chain(vertex).index(step);
        self.keep(self.vertices[vertex].ring.into(), corner, vertex as u16).map(drop)
    }

    /// The corners that the edge from a vertex stands for.
    fn chain(&self, vertex: usize) -> Chain<'a> {
        let Vertex { corner, ring, next, .. } = self.vertices[vertex];
        let ring = &self.rings[usize::from(ring)];
        let [start, end] = [corner, self.vertices[usize::from(next)].corner]
            .map(|corner| (corner - ring.first_corner) as usize);
        Chain::new(ring.corners(self.corners), start, end)
    }

    /// Where to split an edge that strays too far, or is too long.
    fn too_far_at(&self, vertex: usize, meter: &mut Meter) -> Option<usize> {
        let chain = self.chain(vertex);
        if chain.steps == 1 || chain.steps > MAX_STEPS {
            return (chain.steps > 1).then(|| chain.median());
        }
        meter.charge(chain.steps);
        let slack = if chain.beyond() == beyond::SAME_KIND { OPEN_BORDER_SLACK } else { 1.0 };
        let tolerance = self.rules.edge_error * slack;
        let (farthest, distance_squared) = chain.farthest();
        if distance_squared > tolerance * tolerance {
            return Some(farthest);
        }
        if chain.beyond() != beyond::WALL {
            return None;
        }
        // A wall may stray into the margin that erosion left, but never into the obstacle itself.
        let margin_squared =
            if self.rules.is_strict { 0.0 } else { self.rules.radius.pow(2) as f32 };
        if distance_squared > margin_squared
            && let (deepest, depth_squared) = chain.deepest()
            && depth_squared > margin_squared
        {
            return Some(deepest);
        }
        // A slit has no depth, but its two sides may be a storey apart. Any erosion widens it.
        if self.rules.radius == 0 && chain.doubles_back() {
            return Some(farthest);
        }
        let max_edge = i64::from(self.rules.max_edge);
        (max_edge > 0 && chain.length_squared() > max_edge * max_edge).then(|| chain.halfway())
    }

    /// Where to split an edge that passes a vertex on the wrong side, or would flatten its ring. If
    /// the batch ends first, the search is left in `search`.
    fn tangle_at(
        &self,
        vertex: usize,
        search: &mut Option<Search>,
        meter: &mut Meter,
    ) -> Option<usize> {
        let chain = self.chain(vertex);
        let ring = &self.rings[usize::from(self.vertices[vertex].ring)];
        let mut state = match search.take() {
            Some(state) => state,
            None => {
                // A split made for another reason leaves halves that must meet the tolerance too.
                if let Some(step) = self.too_far_at(vertex, meter) {
                    return Some(step);
                }
                let (farthest, _) =
                    Some(chain.farthest()).filter(|&(_, distance)| distance > 0.0)?;
                if ring.vertices < 3 || chain.length_squared() == 0 {
                    return Some(farthest);
                }
                let bounds = chain.bounds();
                Search {
                    bounds,
                    farthest,
                    row: bounds.low.z,
                    candidate: self.rows[usize::from(bounds.low.z)],
                }
            }
        };
        let Group { low, high } = state.bounds;
        let ends = chain.ends().map(|end| end.plan());
        let same_storey =
            i32::from(low.y) - self.rules.climb..=i32::from(high.y) + self.rules.climb;
        loop {
            meter.charge(1);
            if let Some(other) = self.vertices.get(usize::from(state.candidate)) {
                state.candidate = other.next_in_row;
                let at = self.corners[other.corner as usize].at;
                if (low.x..=high.x).contains(&at.x)
                    && !ends.contains(&at.plan())
                    && (same_storey.contains(&at.y.into())
                        || self.rings[usize::from(other.ring)].region == ring.region)
                {
                    meter.charge(chain.steps);
                    if chain.sweeps(at) {
                        return Some(state.farthest);
                    }
                }
            } else if state.row < high.z {
                state.row += 1;
                state.candidate = self.rows[usize::from(state.row)];
            } else {
                return None;
            }
            if !meter.has_room() {
                *search = Some(state);
                return None;
            }
        }
    }
}
