//! One thread's baker, whose scratch grows to what its tiles need.

use std::fmt;

use anyhow::{Result, anyhow, bail};
use trailcast::{
    BakeError, BakeSettings, Baker, Buffer, Error, Observer, Source, Stage, TileCoord,
};

use super::{BAKER_BYTES, stored_tile::StoredTile};
use crate::memory;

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

/// A baker that restarts a tile with more scratch when it runs out, up to any cap on its memory.
pub struct GrowingBaker<'a> {
    settings: &'a BakeSettings,
    baker: Baker<Vec<u8>>,
    most_bytes: usize,
    /// The most scratch that any tile has used.
    pub(super) peak_scratch_bytes: usize,
}

impl<'a> GrowingBaker<'a> {
    pub fn new(settings: &'a BakeSettings, memory: Option<usize>) -> Result<Self> {
        /// A cap is often a device's whole scratch, so up to this much of it is used from the start.
        const DEVICE_BYTES: usize = 1 << 24;
        let most_bytes = memory.map_or(usize::MAX, |memory| memory.saturating_sub(BAKER_BYTES));
        let most_bytes = most_bytes.min(MAX_SCRATCH_BYTES);
        let bytes =
            settings.scratch_bytes(1).max(memory.map_or(0, |_| DEVICE_BYTES)).min(most_bytes);
        Ok(Self { settings, baker: new_baker(settings, bytes)?, most_bytes, peak_scratch_bytes: 0 })
    }

    pub fn bake(
        &mut self,
        coord: TileCoord,
        source: &impl Source,
        observer: &mut impl Observer,
    ) -> Result<StoredTile> {
        self.baker.start(coord);
        loop {
            match self.baker.step(source, u32::MAX, observer).map(|step| step.tile) {
                Ok(None) => {}
                Ok(Some(tile)) => {
                    let stored = StoredTile::new(&tile);
                    self.peak_scratch_bytes =
                        self.peak_scratch_bytes.max(self.baker.scratch_usage().high_water);
                    return Ok(stored);
                }
                Err(BakeError {
                    cause: Error::Full { buffer: Buffer::BakeScratch, had, needed },
                    stage: Some(stage),
                    ..
                }) => {
                    if had + 4 > self.most_bytes {
                        bail!(ScratchTooSmall { coord, stage, needed: needed + BAKER_BYTES });
                    }
                    let bytes = needed.max(had.saturating_mul(2)).min(self.most_bytes);
                    // The old scratch is freed first.
                    self.baker = new_baker(self.settings, 0)?;
                    self.baker = new_baker(self.settings, bytes)?;
                    self.baker.start(coord);
                }
                Err(error) => return Err(anyhow!(error)),
            }
        }
    }
}

/// The most scratch that a baker can address.
const MAX_SCRATCH_BYTES: usize = u32::MAX as usize;

pub(super) fn new_baker(settings: &BakeSettings, bytes: usize) -> Result<Baker<Vec<u8>>> {
    Ok(Baker::new(
        settings,
        memory::zeroed(bytes, "bake a tile; lower `BakeSettings::tile_cells`")?,
    )?)
}
