//! The frame: what is to be drawn, as typed items with ids, before any renderer sees it.

use super::{Extract, Extractor, Holds, Id, Item, ItemInfo, Registry, extract::hash_pair};
use crate::error::{Buffer, Error, Result};

/// Items in the order in which they are drawn, with one batch for each type that `R` registers.
/// [`frame!`](super::frame!) declares such a type.
#[derive(Clone, Debug, Default)]
pub struct Frame<R> {
    batches: R,
    len: u32,
}

impl<R: Registry> Frame<R> {
    /// An empty frame.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends an item.
    ///
    /// # Errors
    /// The batch for `T` is full, or already has `id`.
    pub fn push<T>(&mut self, id: Id, value: T) -> Result<()>
    where
        R: Holds<T>,
    {
        self.batches.append(Item { id, order: self.len, value })?;
        self.len += 1;
        Ok(())
    }

    /// Replaces the whole frame with one batch.
    ///
    /// # Errors
    /// The batch can't hold `items`, or two of them share an id. The frame is unchanged.
    pub fn update<T: Clone>(&mut self, items: &[(Id, T)]) -> Result<()>
    where
        R: Holds<T>,
    {
        if items.len() > R::CAPACITY {
            return Err(Error::Full {
                buffer: Buffer::FrameBatch,
                had: R::CAPACITY,
                needed: items.len(),
            });
        }
        let mut ids = items.iter().map(|&(id, _)| id);
        if !ids.clone().is_sorted_by(|earlier, later| earlier < later) {
            while let Some(id) = ids.next() {
                if ids.clone().any(|later| later == id) {
                    return Err(id.duplicate_error());
                }
            }
        }
        self.clear();
        items.iter().try_for_each(|(id, value)| self.push(*id, value.clone()))
    }

    /// Removes every item.
    pub(crate) fn clear(&mut self) {
        self.batches.clear();
        self.len = 0;
    }

    /// The number of items. Each may become any number of outputs.
    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// Whether the frame has no items.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The items of exactly this type. Those inside a list or a wrapper are not among them.
    pub fn items<T>(&self) -> &[Item<T>]
    where
        R: Holds<T>,
    {
        self.batches.items()
    }

    /// Describes every item in order, drawn or not.
    pub fn entries(&self) -> impl Iterator<Item = ItemInfo> {
        self.in_order().map(|(_, info, _)| info)
    }

    /// Each item's batch index and description, and its value if its type is drawn.
    fn in_order(&self) -> impl Iterator<Item = (u64, ItemInfo, Option<&dyn Extract>)> {
        (0..self.len).filter_map(|order| {
            let mut batches = (0..).zip(self.batches.batches());
            batches.find_map(|(batch_index, batch)| {
                batch.find(order).map(|(info, value)| (batch_index, info, value))
            })
        })
    }
}

impl<R: Registry> Extract for Frame<R> {
    fn extract(&self, out: &mut Extractor<'_>) {
        let inputs = self.in_order().filter_map(|(batch, ItemInfo { id, order, .. }, value)| {
            Some((hash_pair(batch << 32 | u64::from(id.animation), id.part), (id, order, value?)))
        });
        out.group(inputs, |out, (id, order, value)| out.input(id, order, value));
    }
}
