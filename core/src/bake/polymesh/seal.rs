//! Seal. The tile's sections come in; one run of bytes goes out, with its groups and checksum.

use super::{polygons::Draft, workshop::Workshop};
use crate::{
    error::Result,
    memory::{Checksum, Envelope, Extent, Split},
    tile::{FORMAT, GROUP_SIZE, Group, Point},
};

#[derive(Clone, Debug)]
pub(super) struct Seal {
    draft: Draft,
    groups: Extent<Group>,
    groups_done: usize,
    checksum: Checksum,
    words_done: usize,
}

impl Seal {
    pub(super) fn new(mut draft: Draft, shop: &mut Workshop<'_>) -> Result<Self> {
        let len = draft.details.len();
        shop.arena.resize(&mut draft.details, len.next_multiple_of(2))?;
        draft.details.of_mut(shop.bytes)[len..].fill(Point::default());
        let header = &mut draft.header.of_mut(shop.bytes)[0];
        (header.polygons, header.details) =
            (draft.polygons.len() as u32, draft.details.len() as u32);
        let groups = shop.arena.take(draft.polygons.len().div_ceil(GROUP_SIZE))?;
        Ok(Self {
            draft,
            groups,
            groups_done: 0,
            checksum: Checksum::START,
            words_done: size_of::<Envelope>() / 4,
        })
    }

    pub(super) fn advance(&mut self, shop: &mut Workshop<'_>) -> Option<Extent<u8>> {
        let (polygons, groups) = (self.draft.polygons, self.groups).split(shop.bytes);
        if let Some(members) = polygons.chunks(GROUP_SIZE).nth(self.groups_done) {
            groups[self.groups_done] = Group::around(members);
            self.groups_done += 1;
            shop.meter.charge(4 * members.len());
            return None;
        }
        let start = self.draft.header.offset();
        let tile = Extent::<u8>::new(start, self.groups.end() - start);
        let words = shop.meter.take(&mut self.words_done, tile.len() / 4);
        self.checksum = self.checksum.add(&tile.of(shop.bytes)[4 * words.start..4 * words.end]);
        self.draft.header.of_mut(shop.bytes)[0].envelope =
            FORMAT.envelope(tile.len(), self.checksum);
        (4 * words.end == tile.len()).then_some(tile)
    }
}
