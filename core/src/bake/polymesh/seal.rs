//! The `Seal` stage. The tile's sections come in; one run of bytes goes out, with the bounding
//! boxes of its groups of polygons, its digest and its checksum.

use super::draft::TileDraft;
use crate::{
    bake::context::BakeContext,
    error::Result,
    memory::{Checksum, Envelope, Extent, SplitBorrow},
    tile::{DigestSection, GROUP_SIZE, PolygonBounds, TILE_FORMAT, TilePoint},
};

#[derive(Clone, Debug)]
pub(crate) struct SealStage {
    draft: TileDraft,
    groups: Extent<PolygonBounds>,
    digest: Extent<DigestSection>,
    groups_done: usize,
    checksum: Checksum,
    words_done: usize,
}

impl SealStage {
    pub(crate) fn new(mut draft: TileDraft, context: &mut BakeContext<'_>) -> Result<Self> {
        debug_assert!(draft.is_contiguous());
        debug_assert!(context.scratch_ends_at(draft.details.end()), "the details end the scratch");
        let len = draft.details.len();
        context.arena.resize(&mut draft.details, len.next_multiple_of(2))?;
        draft.details.slice_mut(context.bytes)[len..].fill(TilePoint::default());
        let header = &mut draft.header.slice_mut(context.bytes)[0];
        header.polygons = draft.polygons.len() as u32;
        header.details = draft.details.len() as u32;
        let groups = context.arena.take(draft.polygons.len().div_ceil(GROUP_SIZE))?;
        debug_assert_eq!(groups.offset(), draft.details.end(), "the groups follow the details");
        let digest = context.arena.take(1)?;
        digest.slice_mut(context.bytes).fill(DigestSection::new(*context.digest));
        Ok(Self {
            draft,
            groups,
            digest,
            groups_done: 0,
            checksum: Checksum::START,
            words_done: size_of::<Envelope>() / 4,
        })
    }

    pub(crate) fn advance(&mut self, context: &mut BakeContext<'_>) -> Option<Extent<u8>> {
        let (polygons, groups) = (self.draft.polygons, self.groups).split(context.bytes);
        if let Some(members) = polygons.chunks(GROUP_SIZE).nth(self.groups_done) {
            groups[self.groups_done] = PolygonBounds::around(members);
            self.groups_done += 1;
            context.meter.charge(4 * members.len());
            return None;
        }
        let start = self.draft.header.offset();
        let tile = Extent::<u8>::new(start, self.digest.end() - start);
        let words = context.meter.take_batch(&mut self.words_done, tile.len() / 4);
        self.checksum =
            self.checksum.add(&tile.slice(context.bytes)[4 * words.start..4 * words.end]);
        self.draft.header.slice_mut(context.bytes)[0].envelope =
            TILE_FORMAT.envelope(tile.len(), self.checksum);
        (4 * words.end == tile.len()).then_some(tile)
    }
}
