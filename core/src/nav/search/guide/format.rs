//! The stored guide: a header, an entry for each block, and then each block's record.

use bytemuck::{Pod, Zeroable};

use crate::{
    error::{Error, Result},
    math::{MAX_COORDINATE, Vec2, Vec3, clamp, square_root},
    memory::SectionReader,
    tile::{Grid, TileCoord, TileRange},
};

pub(super) const DAMAGED_GUIDE: Error = Error::Damaged("its guide is malformed");

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GuideHeader {
    /// The range round the tiles that the blocks were made for.
    pub(super) extent: TileRange,
    pub(super) blocks: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BlockEntry {
    /// The blocks' ranges cover the whole grid, so a tile that is baked later is in one too.
    pub(super) range: TileRange,
    /// Where the block's record ends, in bytes from the first record.
    pub(super) record_end: u32,
}

/// The start of a block's record. Its gates, its samples and its edges follow.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RecordHeader {
    /// The most nodes that a flood of the block takes.
    pub(super) nodes: u32,
    pub(super) gates: u16,
    pub(super) samples: u16,
    pub(super) edges: u16,
    /// How many gates have their edges so far.
    pub(super) measured: u8,
    pub(super) flags: u8,
}

impl RecordHeader {
    /// The block has changed since the record was made.
    pub(super) const IS_STALE: u8 = 1;
    /// The block has too many gates or edges, so it has none of the latter, and is always flooded.
    pub(super) const HAS_NO_EDGES: u8 = 2;
}

/// A point at which paths leave or enter a block. The block beyond has a twin of it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Gate {
    /// In the world, with y up. Unlike a polygon's index, it outlives a rebake.
    pub(super) position: Vec3,
    /// A link's id, or on a border a hash of the position.
    pub(super) name: u32,
    /// The block beyond.
    pub(super) beyond: u16,
    /// 0 on a border, 1 at a link's start, and 2 at its end.
    pub(super) kind: u8,
    /// How many edges start here.
    pub(super) edges: u8,
}

impl Gate {
    /// Which end of its link the gate is, unless it is on a border.
    pub(super) fn link_end(&self) -> Option<usize> {
        self.kind.checked_sub(1).map(|end| usize::from(end > 0))
    }

    /// What a gate has in common with its twin.
    pub(super) fn identity(&self) -> (bool, u32) {
        (self.kind > 0, self.name)
    }
}

/// One polygon or link that stands for all of its kind in a block. A query's filter is asked about
/// these, to learn whether the block's distances hold for it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Sample {
    /// A polygon's tile, and its index there.
    pub(super) tile: TileCoord,
    pub(super) in_tile: u16,
    pub(super) area: u8,
    pub(super) flags: u8,
    /// A polygon's tag, or a link's id.
    pub(super) key: u32,
}

impl Sample {
    pub(super) const IS_LINK: u8 = 1;
    /// It had no flags when the distances were measured, so they go round it.
    pub(super) const IS_SHUT: u8 = 2;

    pub(super) fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }
}

/// The way through a block from one gate to another.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Edge {
    pub(super) to: u8,
    /// How much longer it is than the straight line, in cells, as a float with four bits each of
    /// exponent and mantissa. So open ground is exact, and a detour is good to 3%.
    detour: u8,
}

impl Edge {
    /// The bits of 16.0, which is added so that short detours need no subnormal numbers.
    const ZERO_BITS: u32 = 16_f32.to_bits();

    pub(super) fn new(to: u8, ends: [Vec3; 2], length: f32, grid: &Grid) -> Self {
        let cells = clamp((length - distance_2d(ends)) / grid.cell_size(), 0.0, MAX_COORDINATE);
        let rounded = ((cells + 16.0).to_bits() - Self::ZERO_BITS + (1 << 18)) >> 19;
        Self { to, detour: rounded.min(255) as u8 }
    }

    pub(super) fn length(self, ends: [Vec3; 2], grid: &Grid) -> f32 {
        let cells = f32::from_bits(Self::ZERO_BITS + (u32::from(self.detour) << 19)) - 16.0;
        distance_2d(ends) + cells * grid.cell_size()
    }
}

pub(super) fn distance_2d([from, to]: [Vec3; 2]) -> f32 {
    Vec2::from_xz(from).distance(Vec2::from_xz(to))
}

/// A block's record, read in place.
#[derive(Clone, Copy, Debug)]
pub(super) struct BlockRecord<'a> {
    pub(super) header: &'a RecordHeader,
    pub(super) gates: &'a [Gate],
    pub(super) samples: &'a [Sample],
    edges: &'a [Edge],
}

impl<'a> BlockRecord<'a> {
    pub(super) fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = SectionReader(bytes);
        let header: &RecordHeader = reader.read()?;
        Some(Self {
            header,
            gates: reader.read_slice(header.gates.into())?,
            samples: reader.read_slice(header.samples.into())?,
            edges: reader.read_slice(header.edges.into())?,
        })
    }

    /// Where the edges start, in bytes.
    pub(super) fn edges_offset(&self) -> usize {
        size_of::<RecordHeader>() + size_of_val(self.gates) + size_of_val(self.samples)
    }

    /// The record's length in bytes, with its padding.
    pub(super) fn len(&self) -> usize {
        (self.edges_offset() + size_of_val(self.edges)).next_multiple_of(4)
    }

    pub(super) fn has_all_edges(&self) -> bool {
        usize::from(self.header.measured) == self.gates.len()
    }

    /// Whether a gate has yet to get its edges.
    pub(super) fn is_unfinished(&self) -> bool {
        !self.has_all_edges() && self.header.flags & RecordHeader::HAS_NO_EDGES == 0
    }

    pub(super) fn edges_from(&self, gate: usize) -> &'a [Edge] {
        let count = |gate: &Gate| usize::from(gate.edges);
        let first: usize = self.gates.iter().take(gate).map(count).sum();
        let len = self.gates.get(gate).map_or(0, count);
        self.edges.get(first..first + len).unwrap_or_default()
    }

    /// The gates that lead to another block, in an order that both blocks share.
    pub(super) fn facing(&self, block: u16) -> impl Iterator<Item = (bool, u32)> + use<'a> {
        self.gates.iter().filter(move |gate| gate.beyond == block).map(Gate::identity)
    }
}

/// How the grid is divided into blocks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blocks<'a> {
    pub(super) extent: TileRange,
    pub(super) entries: &'a [BlockEntry],
}

impl Blocks<'_> {
    /// Each block's number and range.
    pub(super) fn iter(&self) -> impl Iterator<Item = (u16, TileRange)> {
        (0..u16::MAX).zip(self.entries.iter().map(|entry| entry.range))
    }

    pub(super) fn range(&self, block: u16) -> TileRange {
        self.entries.get(usize::from(block)).map_or(TileRange::EMPTY, |entry| entry.range)
    }

    pub(super) fn at(&self, tile: TileCoord) -> Option<u16> {
        self.iter().find(|(_, range)| range.contains(tile)).map(|(block, _)| block)
    }

    /// The side of a square as large as the block, in the world's units.
    pub(super) fn span(&self, block: u16, grid: &Grid) -> f32 {
        let [width, depth] = grid.tile_size();
        let tiles = self.range(block).intersection(&self.extent).count();
        square_root(tiles as f32 * width * depth)
    }
}

/// A set's guide section, read in place.
#[derive(Clone, Copy, Debug)]
pub(super) struct StoredGuide<'a> {
    pub(super) blocks: Blocks<'a>,
    records: &'a [u8],
}

impl<'a> StoredGuide<'a> {
    pub(super) fn read(section: &'a [u8]) -> Option<Self> {
        let mut reader = SectionReader(section);
        let &GuideHeader { extent, blocks } = reader.read()?;
        let entries = reader.read_slice(blocks)?;
        Some(Self { blocks: Blocks { extent, entries }, records: reader.0 })
    }

    /// As [`Self::read`], and checks every record. A wrong distance or gate can only mislead.
    pub(super) fn checked(section: &'a [u8]) -> Result<Self> {
        let guide = Self::read(section).filter(|it| it.blocks.entries.len() <= u16::MAX.into());
        let is_sound = |bytes: &[u8]| {
            BlockRecord::read(bytes).is_some_and(|record| {
                let is_in_world =
                    |gate: &Gate| gate.position.all_within(Vec3::splat(MAX_COORDINATE));
                let can_be_measured = record.gates.len() <= u8::MAX.into()
                    && usize::from(record.header.measured) <= record.gates.len();
                record.len() == bytes.len()
                    && record.gates.iter().all(is_in_world)
                    && (can_be_measured || !record.is_unfinished())
            })
        };
        guide
            .filter(|it| it.blocks.iter().all(|(block, _)| is_sound(it.record_bytes(block))))
            .ok_or(DAMAGED_GUIDE)
    }

    pub(super) fn record_bytes(&self, block: u16) -> &'a [u8] {
        let end_of =
            |block: usize| self.blocks.entries.get(block).map_or(0, |it| it.record_end as usize);
        let block = usize::from(block);
        self.records.get(end_of(block.wrapping_sub(1))..end_of(block)).unwrap_or_default()
    }
}

const _: () = assert!(size_of::<GuideHeader>() == 20 && size_of::<BlockEntry>() == 20);
const _: () = assert!(size_of::<RecordHeader>() == 12 && size_of::<Gate>() == 20);
const _: () = assert!(size_of::<Sample>() == 16 && size_of::<Edge>() == 2);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nav::tests::square;

    #[test]
    fn an_edge_keeps_its_detour_to_a_thirty_second_or_half_a_cell() {
        let grid = *square().grid();
        let ends = [Vec3::ZERO, Vec3::new(30.0, 7.0, 40.0)];
        let stored = |length: f32| Edge::new(0, ends, length, &grid).length(ends, &grid);
        assert_eq!([stored(50.0), stored(49.0), stored(f32::NAN)], [50.0; 3]);
        for step in 0..1000 {
            let detour = 0.01 * 1.016_f32.powi(step);
            let tolerance = detour / 32.0 + 0.51 * grid.cell_size();
            assert!((stored(50.0 + detour) - 50.0 - detour).abs() <= tolerance, "{detour}");
        }
    }
}
