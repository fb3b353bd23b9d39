//! Registration: a frame's type says which types it takes, and has a batch for each.

use super::{Extract, Id, Item, ItemInfo};
use crate::error::{Buffer, Error, Result};

/// The batches of a frame. Only [`frame!`](super::frame!) implements it, and its hidden items may
/// change in any release.
pub trait Registry: Default {
    #[doc(hidden)]
    fn batches(&self) -> impl Iterator<Item = &dyn AnyBatch>;

    #[doc(hidden)]
    fn clear(&mut self);
}

/// A [`Registry`] that has a batch for exactly `T`.
#[diagnostic::on_unimplemented(
    message = "`{T}` is not registered in `{Self}`",
    note = "add it to the `draw::frame!` that declares `{Self}`"
)]
pub trait Holds<T>: Registry {
    #[doc(hidden)]
    const CAPACITY: usize;

    #[doc(hidden)]
    fn items(&self) -> &[Item<T>];

    #[doc(hidden)]
    fn append(&mut self, item: Item<T>) -> Result<()>;
}

/// The items of one type, in order.
#[derive(Clone, Debug)]
pub struct ItemBatch<T, const CAPACITY: usize, const IS_DRAWN: bool> {
    items: heapless::Vec<Item<T>, CAPACITY>,
    /// The greatest id in the batch. Ids mostly ascend, and a greater one can't be a duplicate.
    max_id: Option<Id>,
}

impl<T, const CAPACITY: usize, const IS_DRAWN: bool> Default for ItemBatch<T, CAPACITY, IS_DRAWN> {
    fn default() -> Self {
        Self { items: heapless::Vec::new(), max_id: None }
    }
}

#[expect(missing_docs, reason = "it is public only for the macro's sake")]
impl<T, const CAPACITY: usize, const IS_DRAWN: bool> ItemBatch<T, CAPACITY, IS_DRAWN> {
    pub fn items(&self) -> &[Item<T>] {
        &self.items
    }

    pub fn append(&mut self, item: Item<T>) -> Result<()> {
        let id = item.id;
        if Some(id) <= self.max_id && self.items.iter().any(|other| other.id == id) {
            return Err(id.duplicate_error());
        }
        let full = Error::Full { buffer: Buffer::FrameBatch, had: CAPACITY, needed: CAPACITY + 1 };
        self.items.push(item).map_err(|_| full)?;
        self.max_id = self.max_id.max(Some(id));
        Ok(())
    }

    pub fn clear(&mut self) {
        self.items.clear();
        self.max_id = None;
    }

    fn info(&self, order: u32) -> Option<(ItemInfo, &T)> {
        let item =
            self.items.get(self.items.binary_search_by_key(&order, |item| item.order).ok()?)?;
        let type_name = core::any::type_name::<T>();
        Some((ItemInfo { id: item.id, order, type_name, is_drawn: IS_DRAWN }, &item.value))
    }
}

/// A batch, whatever its type.
pub trait AnyBatch {
    /// Describes the item that has this order, and gives its value if its type is drawn.
    fn find(&self, order: u32) -> Option<(ItemInfo, Option<&dyn Extract>)>;
}

impl<T: Extract, const CAPACITY: usize> AnyBatch for ItemBatch<T, CAPACITY, true> {
    fn find(&self, order: u32) -> Option<(ItemInfo, Option<&dyn Extract>)> {
        self.info(order).map(|(info, value)| (info, Some(value as &dyn Extract)))
    }
}

impl<T, const CAPACITY: usize> AnyBatch for ItemBatch<T, CAPACITY, false> {
    fn find(&self, order: u32) -> Option<(ItemInfo, Option<&dyn Extract>)> {
        self.info(order).map(|(info, _)| (info, None))
    }
}
