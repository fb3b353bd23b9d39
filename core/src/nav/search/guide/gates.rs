//! The first step in making a block's record: placing its gates, and sampling its kinds of ground.
//!
//! A *piece* is a part of a block that is connected by portals within it. Each pair of pieces that
//! meet at a border gets a gate on each quarter of that border, so the gates keep all of the
//! navmesh's connections and most of its distances.

use bytemuck::{Pod, Zeroable};

use super::{
    block_graph::BlockGraph,
    format::{Blocks, Gate, RecordHeader, Sample},
};
use crate::{
    error::{Buffer, Error, Result},
    math::{Vec3, floor},
    memory::{Arena, ContentHash, Extent, hash_u64, short_hash, sort_by},
    nav::{
        search::{
            funnel_tip::PackedFunnelTip, graph::SearchGraph, node::NO_NODE, node_table::NodeTable,
        },
        tiles::{Anchor, BYTES_PER_NODE, LoadedTiles, PolygonIndex},
    },
    tile::{StoredLink, TileCoord, TileRange},
};

/// The most gates that one pair of pieces has along a block's side.
const GATES_PER_SIDE: u64 = 4;

/// Scratch for making one record.
pub(super) struct Workspace<'a> {
    pub(super) record: &'a mut [u8],
    candidates: &'a mut [u8],
    pub(super) nodes: &'a mut [u8],
    /// The error for running out of any of them.
    pub(super) full: Error,
}

impl<'a> Workspace<'a> {
    /// The bytes that suffice if no block takes more than so many nodes.
    pub(super) fn bytes_for(block_nodes: usize) -> usize {
        block_nodes.saturating_mul(4 * BYTES_PER_NODE).max(4096 * BYTES_PER_NODE)
    }

    pub(super) fn new(scratch: &'a mut [u8]) -> Result<Self> {
        Arena::new(Buffer::SearchScratch, scratch)?.check_room(4 * BYTES_PER_NODE)?;
        let had = scratch.len();
        let full = Error::Full {
            buffer: Buffer::SearchScratch,
            had,
            needed: Self::bytes_for(had / BYTES_PER_NODE / 2),
        };
        let eighth = (had / 8).min(1 << 20) & !3;
        let (record, rest) = scratch.split_at_mut(2 * eighth);
        let (candidates, nodes) = rest.split_at_mut(eighth);
        Ok(Self { record, candidates, nodes, full })
    }

    /// Writes a record for a block that has gates and samples, but no edges yet. Returns how many
    /// polygons that took a look at.
    pub(super) fn place_gates(
        &mut self,
        tiles: &LoadedTiles<'_>,
        blocks: &Blocks<'_>,
        block: u16,
    ) -> Result<usize> {
        let full = self.full;
        let range = blocks.range(block);
        let (header, rest) =
            self.record.split_at_mut_checked(size_of::<RecordHeader>()).ok_or(full)?;
        let mut gates = List::<Gate>::over(rest);
        let mut work = 0;
        for (beyond, other) in blocks.iter() {
            if beyond != block && other.grown(1).intersection(&range).count() > 0 {
                // Both blocks look at their border from the same side, and so agree on its gates.
                let sides = if block < beyond { [range, other] } else { [other, range] };
                let mut nodes = NodeTable::new(self.nodes)?;
                let mut candidates = List::over(self.candidates);
                Border::new(tiles, sides, blocks.extent)
                    .survey(&mut nodes, &mut candidates)
                    .ok_or(full)?;
                for position in chosen(candidates.as_slice()) {
                    gates.push(border_gate(position, beyond)).ok_or(full)?;
                }
                work += nodes.all().len();
            }
        }
        let mut link_ends = 0;
        for (link, position) in link_ends_in(tiles, range) {
            link_ends += 1;
            let beyond = tiles.spot_of_link(link.reversed()).and_then(|far| blocks.at(far.tile));
            if let Some(beyond) = beyond.filter(|&beyond| beyond != block)
                && let Some((slot, end)) = tiles.link_at(link)
            {
                let kind = 1 + end as u8;
                gates
                    .push(Gate { position, name: slot.link.id, beyond, kind, edges: 0 })
                    .ok_or(full)?;
            }
        }
        sort_by(gates.as_mut_slice(), |a, b| (a.beyond, a.identity()) < (b.beyond, b.identity()));
        let gates = gates.len;

        let mut samples = List::over(rest.get_mut(gates * size_of::<Gate>()..).ok_or(full)?);
        let polygons = take_samples(tiles, range, &mut samples).ok_or(full)?;
        header.copy_from_slice(bytemuck::bytes_of(&RecordHeader {
            nodes: (polygons + link_ends) as u32,
            gates: gates as u16,
            samples: samples.len as u16,
            flags: if gates > u8::MAX.into() { RecordHeader::HAS_NO_EDGES } else { 0 },
            ..RecordHeader::zeroed()
        }));
        Ok(work + polygons)
    }
}

/// A list that grows in borrowed bytes, to at most as many items as a record can count.
struct List<'a, T> {
    slots: &'a mut [T],
    len: usize,
}

impl<'a, T: Pod> List<'a, T> {
    fn over(bytes: &'a mut [u8]) -> Self {
        let capacity = (bytes.len() / size_of::<T>()).min(u16::MAX.into());
        Self { slots: Extent::new(0, capacity).slice_mut(bytes), len: 0 }
    }

    fn push(&mut self, item: T) -> Option<()> {
        *self.slots.get_mut(self.len)? = item;
        self.len += 1;
        Some(())
    }

    fn as_slice(&self) -> &[T] {
        self.slots.get(..self.len).unwrap_or_default()
    }

    fn as_mut_slice(&mut self) -> &mut [T] {
        self.slots.get_mut(..self.len).unwrap_or_default()
    }
}

/// The best portal so far for one pair of pieces, one quarter of a border, and one area.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Candidate {
    pieces: [u16; 2],
    quarter: u16,
    area: u16,
    /// How far it is from the middle of its quarter.
    offset: f32,
    position: Vec3,
}

impl Candidate {
    /// The position breaks ties, since the order in which portals are met follows what is loaded.
    fn rank(&self) -> (f32, [f32; 3]) {
        (self.offset, self.position.to_array())
    }
}

/// The positions that become gates: the best of each quarter, and then of each area that is still
/// without one. So a road or a dry bank has a gate, however narrow it is.
fn chosen(candidates: &[Candidate]) -> impl Iterator<Item = Vec3> {
    let rivals = move |own: Candidate| candidates.iter().filter(move |it| it.pieces == own.pieces);
    let leads_quarter = move |own: &Candidate| {
        rivals(*own).all(|it| it.quarter != own.quarter || own.rank() <= it.rank())
    };
    let stands_for_area = move |own: &Candidate| {
        rivals(*own)
            .all(|it| it.area != own.area || (own.rank() <= it.rank() && !leads_quarter(it)))
    };
    candidates
        .iter()
        .filter(move |it| leads_quarter(it) || stands_for_area(it))
        .map(|it| it.position)
}

fn border_gate(position: Vec3, beyond: u16) -> Gate {
    let [x, y, z] = position.to_array().map(ContentHash::word).map(u64::from);
    Gate { position, name: short_hash(hash_u64(x << 32 | z) ^ y), beyond, kind: 0, edges: 0 }
}

/// The border between two blocks.
struct Border<'a> {
    graph: BlockGraph<'a>,
    sides: [TileRange; 2],
    runs_along_x: bool,
    /// Where it starts, and its length, in tiles.
    start: i32,
    length: u64,
    quarters: u64,
}

impl<'a> Border<'a> {
    fn new(
        tiles: &'a LoadedTiles<'a>,
        sides @ [near, far]: [TileRange; 2],
        extent: TileRange,
    ) -> Self {
        let runs_along_x = near.first.x <= far.last.x && far.first.x <= near.last.x;
        let [[near_first, near_last], [far_first, far_last]] = sides.map(|side| {
            let TileRange { first, last } = side.intersection(&extent);
            if runs_along_x { [first.x, last.x] } else { [first.z, last.z] }
        });
        let tiles_from = |first: i32, last: i32| u64::from(last.abs_diff(first)) + 1;
        let start = near_first.max(far_first);
        let length = tiles_from(start, near_last.min(far_last));
        let side = tiles_from(near_first, near_last).min(tiles_from(far_first, far_last));
        let quarters =
            ((GATES_PER_SIDE * length + side / 2) / side).clamp(1, GATES_PER_SIDE.min(2 * length));
        let graph = BlockGraph::unfiltered(tiles, near.union(&far));
        Self { graph, sides, runs_along_x, start, length, quarters }
    }

    /// Lists the candidates. Returns `None` if they or the nodes don't fit.
    fn survey(
        &self,
        nodes: &mut NodeTable<'_>,
        candidates: &mut List<'_, Candidate>,
    ) -> Option<()> {
        let [near, far] = self.sides;
        let graph = &self.graph;
        let mut fits = true;
        for tile in graph.tiles().known_tiles(near.intersection(&far.grown(1))) {
            let Some((slot, _)) = graph.tile_at(tile.coord()) else { continue };
            let polygons = (0..tile.polygons.len() as u16).map(|it| PolygonIndex::new(slot, it));
            for polygon in
                polygons.filter(|&it| graph.summary(it).is_some_and(|it| graph.can_enter(it)))
            {
                graph.for_each_portal(polygon, |portal| {
                    if fits
                        && far.contains(graph.coord(portal.into))
                        && graph.can_enter(portal.beyond())
                    {
                        let [right, left] = portal.ends_2d();
                        let view = graph.polygon(polygon);
                        let middle = view.map(|view| {
                            (Anchor::nearest_in(&view, right.lerp(left, 0.5)), view.stored.area)
                        });
                        fits = middle
                            .and_then(|it| self.offer(it, portal.into, nodes, candidates))
                            .is_some();
                    }
                });
            }
        }
        fits.then_some(())
    }

    /// Offers the middle of a portal from ground of some area into the polygon `beyond`.
    fn offer(
        &self,
        (middle, area): (Anchor, u8),
        beyond: PolygonIndex,
        nodes: &mut NodeTable<'_>,
        candidates: &mut List<'_, Candidate>,
    ) -> Option<()> {
        let [near, far] = self.sides;
        let pieces =
            [self.piece_of(middle.polygon, near, nodes)?, self.piece_of(beyond, far, nodes)?];
        let TileCoord { x, z } = self.graph.coord(middle.polygon);
        let [width, depth] = self.graph.tiles().grid().tile_subcells().map(f32::from);
        let (tile, fraction) = if self.runs_along_x {
            (x, middle.local.x / width)
        } else {
            (z, middle.local.z / depth)
        };
        let along = (tile.wrapping_sub(self.start) as f32 + fraction) * self.quarters as f32
            / self.length as f32;
        let quarter = floor(along).clamp(0, self.quarters as i32 - 1) as u16;
        let offset = (along - f32::from(quarter) - 0.5).abs();
        let new =
            Candidate { pieces, quarter, area: area.into(), offset, position: middle.position };
        let key = |it: &Candidate| (it.pieces, it.quarter, it.area);
        match candidates.as_mut_slice().iter_mut().find(|old| key(old) == key(&new)) {
            Some(old) if new.rank() < old.rank() => *old = new,
            Some(_) => {}
            None => candidates.push(new)?,
        }
        Some(())
    }

    /// A number for the piece that a polygon is in. The first polygon that is asked about floods
    /// its piece, and its node becomes that number and the parent of the others.
    fn piece_of(
        &self,
        polygon: PolygonIndex,
        block: TileRange,
        nodes: &mut NodeTable<'_>,
    ) -> Option<u16> {
        let known = nodes.find(polygon);
        if let Some(node) = nodes.get(known) {
            return Some(if node.parent == NO_NODE { known } else { node.parent });
        }
        let piece = nodes.all().len() as u16;
        let mut fits =
            nodes.open_node(polygon, NO_NODE, 0.0, PackedFunnelTip::default(), NO_NODE).is_some();
        while let Some((_, node)) = nodes.pop().filter(|_| fits) {
            self.graph.for_each_portal(node.polygon, |portal| {
                if nodes.find(portal.into) == NO_NODE
                    && block.contains(self.graph.coord(portal.into))
                    && self.graph.can_enter(portal.beyond())
                {
                    fits &= nodes
                        .open_node(portal.into, NO_NODE, 0.0, PackedFunnelTip::default(), piece)
                        .is_some();
                }
            });
        }
        fits.then_some(piece)
    }
}

/// Each end of a link that has ground in a range, as the link taken from there, and its position.
fn link_ends_in(
    tiles: &LoadedTiles<'_>,
    range: TileRange,
) -> impl Iterator<Item = (PolygonIndex, Vec3)> {
    tiles.links_near(range, None).filter_map(move |link| {
        let spot = tiles.spot_of_link(link).filter(|spot| range.contains(spot.tile))?;
        Some((link, spot.point.position))
    })
}

/// Samples a polygon for each area and tag in a range, and a link within it for each area, flags and
/// kind.
/// Returns how many polygons the range has, or `None` if the samples don't fit.
fn take_samples(
    tiles: &LoadedTiles<'_>,
    range: TileRange,
    samples: &mut List<'_, Sample>,
) -> Option<usize> {
    let shut_unless = |flags: u32| if flags == 0 { Sample::IS_SHUT } else { 0 };
    let mut polygons = 0;
    for tile in tiles.known_tiles(range) {
        polygons += tile.polygons.len();
        for (polygon, in_tile) in tile.polygons.iter().zip(0..) {
            let (area, key) = (polygon.area, polygon.tag);
            if !samples.as_slice().iter().any(|it| (it.area, it.key) == (area, key)) {
                let flags = shut_unless(tiles.flags(key));
                samples.push(Sample { tile: tile.coord(), in_tile, area, flags, key })?;
            }
        }
    }
    let first_link = samples.len;
    let class_of = |link: &StoredLink| (link.area, link.flags, link.flight.kind());
    let kind_of = |id: u32| tiles.link_by_id(id, 0).map(|(_, slot)| class_of(&slot.link));
    for (link, _) in link_ends_in(tiles, range) {
        let link = &tiles.link_at(link)?.0.link;
        if !samples
            .as_slice()
            .iter()
            .skip(first_link)
            .any(|it| kind_of(it.key) == Some(class_of(link)))
        {
            let flags = Sample::IS_LINK | shut_unless(link.flags);
            samples.push(Sample { area: link.area, flags, key: link.id, ..Sample::zeroed() })?;
        }
    }
    Some(polygons)
}
