//! A navmesh's room for the guide, and how its edits get there. The guide itself is built on the
//! searches, so this layer knows its code only by pointers.

use core::{any::Any, panic::RefUnwindSafe};

use crate::{
    error::Result,
    memory::{Extent, OptionalCode},
    tile::{SetDirectory, TileCoord, TileRange},
};

/// An edit that may make some of the guide's blocks stale.
#[derive(Clone, Copy, Debug)]
pub(crate) enum GuideEdit {
    /// The set's own tile was loaded.
    LoadedTile(TileCoord),
    AddedTile {
        coord: TileCoord,
        is_empty: bool,
    },
    /// The polygons with this tag were shut or opened.
    Tag(u32),
    /// A link changed, whose ends are within these tiles.
    Link([TileRange; 2]),
}

/// Each function is given the guide's store and the navmesh's set.
pub(crate) struct GuideCode {
    pub(crate) open: fn(&mut [u8], SetDirectory<'_>) -> Result<()>,
    pub(crate) note_edit: fn(&mut [u8], SetDirectory<'_>, GuideEdit),
    /// What searches call, which is a type of their own layer.
    pub(crate) planner: &'static (dyn Any + Sync + RefUnwindSafe),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct GuideTable {
    pub(super) store: Extent<u8>,
    /// There is none until a set with a guide has been opened.
    pub(super) code: OptionalCode<&'static GuideCode>,
}
