//! What a streamer keeps between steps for its generated links.

use crate::{
    bake::{BakeSettings, Source},
    error::Result,
    jump::LinkJob,
    memory::{Extent, TaggedSections, TaggedWriter},
    nav::LoadedTiles,
    tile::{TileRange, tag},
};

/// The link generator's code. A streamer has it only if its size asks, so others don't link it.
#[derive(Debug)]
pub(super) struct LinkCode {
    new_job: fn(&BakeSettings) -> Result<LinkJob>,
    pub(super) advance: AdvanceJob,
}

type AdvanceJob = fn(&mut LinkJob, &LoadedTiles<'_>, &dyn Source, &mut [u8], u32) -> Result<u32>;

pub(super) static LINK_CODE: LinkCode =
    LinkCode { new_job: LinkJob::new, advance: LinkJob::advance };

#[derive(Clone, Copy, Debug)]
pub(super) struct LinkUpkeep {
    pub(super) code: &'static LinkCode,
    /// At the back of the streamer's storage, so that it can be written while obstacles are read.
    pub(super) scratch: Extent<u8>,
    pub(super) job: LinkJob,
    pub(super) is_busy: bool,
    /// A range round the tiles whose links may not be the set's.
    pub(super) in_doubt: TileRange,
}

impl LinkUpkeep {
    pub(super) fn new(
        settings: &BakeSettings,
        code: &'static LinkCode,
        scratch: Extent<u8>,
    ) -> Result<Self> {
        let job = (code.new_job)(settings)?;
        Ok(Self { code, scratch, job, is_busy: false, in_doubt: TileRange::EMPTY })
    }

    /// Takes in the doubts of a navmesh's set, if it is a saved game. With no set, all is in doubt.
    pub(super) fn meet(
        &mut self,
        set: Option<TaggedSections<'_>>,
        extent: TileRange,
    ) -> Result<()> {
        let saved =
            set.map_or(Ok(core::slice::from_ref(&extent)), |it| it.array(tag::LINK_DOUBTS))?;
        self.in_doubt = saved.iter().fold(self.in_doubt, |all, tiles| all.union(tiles));
        Ok(())
    }

    /// Writes a saved game's section.
    pub(super) fn write(
        mut self,
        writer: &mut TaggedWriter<'_>,
        set: Option<TaggedSections<'_>>,
        extent: TileRange,
    ) {
        let in_doubt = self.meet(set, extent).map_or(extent, |()| self.in_doubt);
        if in_doubt.count() > 0 {
            writer.add(tag::LINK_DOUBTS, 1).fill(in_doubt);
        }
    }
}
