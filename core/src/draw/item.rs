//! A frame's items, and the ids that identify them across frames.

use crate::error::Error;

/// Identifies an item among those of its type, from one frame to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Id {
    /// The number of the animation that wrote the item, or any number that the caller chooses.
    pub animation: u32,
    /// The item's number within that animation. A handle's bits are a good choice.
    pub part: u64,
}

impl Id {
    /// The id of one part of an animation.
    pub const fn new(animation: u32, part: u64) -> Self {
        Self { animation, part }
    }

    pub(super) const fn duplicate_error(self) -> Error {
        Error::DuplicateItem(self.animation)
    }
}

/// A value in a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Item<T> {
    /// The item's id.
    pub id: Id,
    /// The item's index in the frame, counting items of every type.
    pub order: u32,
    /// The value as it was pushed. A container isn't split into its members.
    pub value: T,
}

/// Describes an [`Item`] of any type, without its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct ItemInfo {
    /// The item's id.
    pub id: Id,
    /// The item's index in the frame, counting items of every type.
    pub order: u32,
    /// The name of the value's type, for diagnostics.
    pub type_name: &'static str,
    /// False if the type is registered under `undrawn`.
    pub is_drawn: bool,
}
