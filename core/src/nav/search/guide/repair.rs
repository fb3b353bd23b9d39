//! Giving a navmesh its set's guide, and repairing that as the navmesh changes.

use super::{
    format::{BlockRecord, DAMAGED_GUIDE},
    gates::Workspace,
    planner::GuidePlanner,
    store::{Guide, GuideStore, StoreHeader},
};
use crate::{
    error::Result,
    memory::{Storage, StorageMut, Usage, aligned, with_slack},
    nav::tiles::{GuideCode, LoadedTiles, NavMesh, NavMeshSize},
};

static GUIDE_CODE: GuideCode = GuideCode {
    open: |store, set| GuideStore::open(store, set),
    note_edit: GuideStore::note_edit,
    planner: &GuidePlanner::NEW,
};

/// Room that every store has besides what was asked for, so that a guide of a block or two can be
/// repaired too.
const SPARE_BYTES: usize = 2048;

impl NavMeshSize {
    /// With the use of the set's [guide](crate::TileSet::write_with_guide), which finds paths of any
    /// length in a few thousand nodes.
    ///
    /// `bytes` holds 28 for each of the guide's blocks, and the blocks that have been
    /// [repaired](NavMesh::update_guide). [`TileSet::guide_bytes`](crate::TileSet::guide_bytes) is
    /// room to repair nearly all of them. With none, or a set that has no guide, paths do without.
    pub const fn with_guide(self, bytes: usize) -> Self {
        let store = bytes.saturating_add(size_of::<StoreHeader>() + SPARE_BYTES);
        if bytes > 0 {
            self.with_guide_store(store, Some(&GUIDE_CODE))
        } else {
            self.with_guide_store(0, None)
        }
    }
}

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// How full the [room for the guide](NavMeshSize::with_guide) is, or `None` if the navmesh uses
    /// no guide.
    pub fn guide_usage(&self) -> Option<Usage> {
        Guide::of(&self.loaded_tiles()).map(|guide| guide.usage())
    }

    /// Scratch that is enough for [`Self::update_guide`]. Any search's will do if it is this large.
    pub fn guide_scratch_bytes(&self) -> usize {
        let guide = Guide::of(&self.loaded_tiles());
        guide.map_or(0, |guide| with_slack(Workspace::bytes_for(guide.header.block_nodes as usize)))
    }
}

impl<S: StorageMut, R: Storage> NavMesh<S, R> {
    /// Repairs the guide where tiles, links or flags have changed, and returns whether it has
    /// finished. Until then paths are as valid as ever, but may be slower to find, and longer.
    ///
    /// It does about the work of expanding `budget` nodes, in steps of one flood of a block, and at
    /// least one such step. A block takes about 20 nodes for each of its polygons. With nothing to
    /// repair it returns at once, so it can be called in every frame.
    ///
    /// # Errors
    /// The scratch is too small or misaligned, or the [room](NavMeshSize::with_guide) for repaired
    /// blocks is full. That block stays as it was, and the next call tries another.
    pub fn update_guide(&mut self, budget: u32, scratch: &mut [u8]) -> Result<bool> {
        let mut work = 0;
        while let Some(block) = self.next_block_to_repair() {
            if work >= budget.max(1) as usize && budget != u32::MAX {
                return Ok(false);
            }
            let repaired = self.repair_step(block, aligned(scratch));
            if let Some(store) = GuideStore::over(self.guide_store_mut()) {
                store.header.cursor = block + u16::from(repaired.is_err());
            }
            work = work.saturating_add(repaired?.max(1));
        }
        Ok(true)
    }

    fn next_block_to_repair(&mut self) -> Option<u16> {
        let guide = Guide::of(&self.loaded_tiles()).filter(|it| it.header.may_need_repair != 0)?;
        let cursor = guide.header.cursor;
        let mut blocks = (cursor..guide.blocks().entries.len() as u16).chain(0..cursor);
        let next = blocks.find(|&block| guide.needs_repair(block));
        GuideStore::over(self.guide_store_mut())?.header.may_need_repair = next.is_some().into();
        next
    }

    /// Places a stale block's gates again, or else measures its next gate. Returns the work done.
    fn repair_step(&mut self, block: u16, scratch: &mut [u8]) -> Result<usize> {
        let mut workspace = Workspace::new(scratch)?;
        let tiles = self.loaded_tiles();
        let guide = Guide::of(&tiles).ok_or(DAMAGED_GUIDE)?;
        let was_stale = guide.is_stale(block);
        let work = if was_stale {
            workspace.place_gates(&tiles, guide.blocks(), block)?
        } else {
            let old = guide.record_bytes(block);
            workspace.record.get_mut(..old.len()).ok_or(workspace.full)?.copy_from_slice(old);
            workspace.measure_next_gate(&tiles, guide.blocks().range(block))?
        };
        if was_stale {
            let mut last = None;
            while let Some(other) =
                next_outdated(&self.loaded_tiles(), block, workspace.record()?, last)
            {
                GuideStore::over(self.guide_store_mut()).ok_or(DAMAGED_GUIDE)?.mark_stale(other);
                last = Some(other);
            }
        }
        let mut store = GuideStore::over(self.guide_store_mut()).ok_or(DAMAGED_GUIDE)?;
        store.replace(block, workspace.record_bytes()?)?;
        Ok(work)
    }
}

/// Of the blocks whose shared gates a block's `new` record moves, the first after `last`.
fn next_outdated(
    tiles: &LoadedTiles<'_>,
    block: u16,
    new: BlockRecord<'_>,
    last: Option<u16>,
) -> Option<u16> {
    let guide = Guide::of(tiles)?;
    let old = guide.record(block)?;
    let is_outdated = |&other: &u16| {
        Some(other) > last
            && !new.facing(other).eq(old.facing(other))
            && guide.record(other).is_some_and(|theirs| !theirs.facing(block).eq(new.facing(other)))
    };
    old.gates.iter().chain(new.gates).map(|gate| gate.beyond).filter(is_outdated).min()
}
