//! The `Seal` stage. The tile's sections come in; one run of bytes goes out, with the bounding
//! boxes of its groups of polygons, and its checksum.

use super::draft::TileDraft;
use crate::{
    bake::context::BakeContext,
    error::Result,
    memory::{Checksum, Envelope, Extent, Split},
    tile::{FORMAT, GROUP_SIZE, Group, Point},
};

#[derive(Clone, Debug)]
pub(crate) struct SealStage {
    draft: TileDraft,
    groups: Extent<Group>,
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
        draft.details.of_mut(context.bytes)[len..].fill(Point::default());
        let header = &mut draft.header.of_mut(context.bytes)[0];
        header.polygons = draft.polygons.len() as u32;
        header.details = draft.details.len() as u32;
        let groups = context.arena.take(draft.polygons.len().div_ceil(GROUP_SIZE))?;
        debug_assert_eq!(groups.offset(), draft.details.end(), "the groups follow the details");
        Ok(Self {
            draft,
            groups,
            groups_done: 0,
            checksum: Checksum::START,
            words_done: size_of::<Envelope>() / 4,
        })
    }

    pub(crate) fn advance(&mut self, context: &mut BakeContext<'_>) -> Option<Extent<u8>> {
        let (polygons, groups) = (self.draft.polygons, self.groups).split(context.bytes);
        if let Some(members) = polygons.chunks(GROUP_SIZE).nth(self.groups_done) {
            groups[self.groups_done] = Group::around(members);
            self.groups_done += 1;
            context.meter.charge(4 * members.len());
            return None;
        }
        let start = self.draft.header.offset();
        let tile = Extent::<u8>::new(start, self.groups.end() - start);
        let words = context.meter.take_batch(&mut self.words_done, tile.len() / 4);
        self.checksum = self.checksum.add(&tile.of(context.bytes)[4 * words.start..4 * words.end]);
        self.draft.header.of_mut(context.bytes)[0].envelope =
            FORMAT.envelope(tile.len(), self.checksum);
        (4 * words.end == tile.len()).then_some(tile)
    }
}
