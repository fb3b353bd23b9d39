//! The frame: what is to be drawn, as typed items with ids, before any renderer sees it.

use super::{Extract, Extractor, Holds, Registry, extract::mix};
use crate::{
    error::{Buffer, Error, Result},
    tile::TileCoord,
};

/// Names an item among those of its type, from one frame to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Id {
    /// The animation that wrote it, or any number of the caller's.
    pub animation: u32,
    /// Which of that animation's items it is. A handle's bits make a good one.
    pub part: u64,
}

impl Id {
    /// An id.
    pub const fn new(animation: u32, part: u64) -> Self {
        Self { animation, part }
    }

    /// An id for something in a tile, which stays the same as other tiles come and go.
    pub const fn of_tile(animation: u32, tile: TileCoord) -> Self {
        Self::new(animation, tile.key())
    }

    pub(super) const fn taken(self) -> Error {
        Error::DuplicateItem(self.animation)
    }
}

/// A value in a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Item<T> {
    /// Its name.
    pub id: Id,
    /// How many items of any type came before it.
    pub order: u32,
    /// The value, whole.
    pub value: T,
}

/// An item without its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Entry {
    /// Its name.
    pub id: Id,
    /// How many items of any type came before it.
    pub order: u32,
    /// Its type, for people to read.
    pub type_name: &'static str,
    /// Whether that type is drawn.
    pub is_drawn: bool,
}

/// Items in the order in which they are drawn, with one batch for each type that `R` registers.
/// [`frame!`](super::frame) declares such a type.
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
    /// Its type's batch is full, or already has the id.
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
    /// The batch has no room for them, or two have the same id. The frame is as it was.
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
                    return Err(id.taken());
                }
            }
        }
        self.clear();
        items.iter().try_for_each(|(id, value)| self.push(*id, value.clone()))
    }

    /// Removes every item.
    pub fn clear(&mut self) {
        self.batches.clear();
        self.len = 0;
    }

    /// How many items it has, however many outputs they become.
    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// Whether it has none.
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

    /// Every item in order, drawn or not.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.in_order().map(|(_, entry, _)| entry)
    }

    /// Each item with the number of its batch, and its value if that is drawn.
    fn in_order(&self) -> impl Iterator<Item = (u64, Entry, Option<&dyn Extract>)> {
        (0..self.len).filter_map(|order| {
            let mut batches = (0..).zip(self.batches.batches());
            batches.find_map(|(number, batch)| {
                batch.find(order).map(|(entry, value)| (number, entry, value))
            })
        })
    }
}

impl<R: Registry> Extract for Frame<R> {
    fn extract(&self, out: &mut Extractor<'_>) {
        let inputs = self.in_order().filter_map(|(batch, Entry { id, order, .. }, value)| {
            Some((mix(batch << 32 | u64::from(id.animation), id.part), (id, order, value?)))
        });
        out.group(inputs, |out, (id, order, value)| out.input(id, order, value));
    }
}
