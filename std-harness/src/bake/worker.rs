//! One thread's baker, whose scratch grows to what its tiles need.

use std::fmt;

use anyhow::{Result, anyhow, bail};
use trailcast::{
    BakeError, BakeSettings, Baker, Buffer, Error, Observer, Source, Stage, TileCoord,
};

use super::BAKER_BYTES;

/// A tile didn't fit in a fixed memory.
#[derive(Debug)]
pub(super) struct ScratchTooSmall {
    coord: TileCoord,
    stage: Stage,
    /// What the tile needed to get any further, with the baker itself. That may not finish it.
    pub(super) needed: usize,
}

impl fmt::Display for ScratchTooSmall {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { coord, stage, .. } = self;
        write!(out, "tile {coord}, while {stage}: the baker's scratch is too small")
    }
}

/// A baker that restarts a tile with more scratch when it runs out, unless its memory is fixed.
pub(crate) struct GrowingBaker<'a> {
    settings: &'a BakeSettings,
    baker: Baker<Vec<u8>>,
    may_grow: bool,
    /// The most scratch that any tile has used.
    pub(super) peak_scratch_bytes: usize,
}

impl<'a> GrowingBaker<'a> {
    pub(crate) fn new(settings: &'a BakeSettings, memory: Option<usize>) -> Result<Self> {
        let bytes =
            memory.map_or(settings.scratch_bytes(1), |memory| memory.saturating_sub(BAKER_BYTES));
        Ok(Self {
            settings,
            baker: new_baker(settings, bytes)?,
            may_grow: memory.is_none(),
            peak_scratch_bytes: 0,
        })
    }

    /// Returns a tile's bytes.
    pub(crate) fn bake(
        &mut self,
        coord: TileCoord,
        source: &impl Source,
        observer: &mut impl Observer,
    ) -> Result<Vec<u8>> {
        self.baker.start(coord);
        loop {
            match self.baker.step(source, u32::MAX, observer).map(|step| step.tile) {
                Ok(None) => {}
                Ok(Some(tile)) => {
                    let bytes = tile.as_bytes().to_vec();
                    self.peak_scratch_bytes =
                        self.peak_scratch_bytes.max(self.baker.scratch_usage().high_water);
                    return Ok(bytes);
                }
                Err(BakeError {
                    cause: Error::Full { buffer: Buffer::BakeScratch, had, needed },
                    stage: Some(stage),
                    ..
                }) => {
                    if !self.may_grow || had >= MAX_SCRATCH_BYTES {
                        bail!(ScratchTooSmall { coord, stage, needed: needed + BAKER_BYTES });
                    }
                    self.baker = new_baker(self.settings, needed.max(had.saturating_mul(2)))?;
                    self.baker.start(coord);
                }
                Err(error) => return Err(anyhow!(error)),
            }
        }
    }
}

/// The most scratch that a baker can address.
const MAX_SCRATCH_BYTES: usize = u32::MAX as usize;

fn new_baker(settings: &BakeSettings, bytes: usize) -> Result<Baker<Vec<u8>>> {
    Ok(Baker::new(settings, vec![0; bytes.min(MAX_SCRATCH_BYTES)])?)
}
