//! Registration: a frame's type says which types it takes, and has a batch for each.

use super::{Entry, Extract, Id, Item};
use crate::error::{Buffer, Error, Result};

/// Declares the types that a [`Frame`](crate::draw::Frame) takes, and how many of each.
///
/// A type is registered as exactly what it is: `[Beacon; 2]` is not `Beacon`, and needs no `Beacon`
/// beside it. `..views[N]` registers all the built-in views, `Transformed<Agent>`, `Label` and
/// `Camera`, with room for `N` of each. Types under `undrawn` needn't implement `Extract`.
///
/// The batches are inline. Register a slice where there are many of something.
///
/// ```
/// use trailcast::draw::{self, Frame, Id, Label, Transformed};
///
/// struct Caption(&'static str);
///
/// draw::frame! {
///     struct Shown<'a> {
///         signs: [Transformed<[Label<'a>; 2]>; 16],
///         ..views[2]
///     }
///     undrawn {
///         captions: [Caption; 1],
///     }
/// }
///
/// let mut frame = Frame::<Shown<'_>>::new();
/// frame.push(Id::new(0, 0), Label::new([0., 0., 0.], "here"))?;
/// frame.push(Id::new(0, 0), Caption("a label"))?;
/// assert_eq!(frame.items::<Caption>()[0].order, 1);
/// # Ok::<(), trailcast::Error>(())
/// ```
///
/// Each type has one batch, so one that `..views` brings can't be listed again: for more labels, list
/// a slice of them. A type that isn't registered is refused by the compiler.
///
/// ```compile_fail,E0277
/// use trailcast::draw::{self, Frame, Id, Label};
///
/// draw::frame! { struct Shown<'a> { ..views[1] } }
/// Frame::<Shown<'_>>::new().items::<[Label<'_>; 1]>();
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __frame {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident<$a:lifetime> {
            $($field:ident: [$type:ty; $room:expr],)*
            ..views[$views:expr] $(,)?
        }
        $($undrawn:tt)*
    ) => {
        $crate::draw::frame! {
            $(#[$attribute])*
            $visibility struct $name<$a> {
                $($field: [$type; $room],)*
                __scenes: [$crate::draw::SceneView<$a>; $views],
                __trees: [$crate::draw::TreeView<$a>; $views],
                __queries: [$crate::draw::QueryView<$a>; $views],
                __bakes: [$crate::draw::BakeView<$a>; $views],
                __navmeshes: [$crate::draw::NavMeshView<$a>; $views],
                __volumes: [$crate::draw::VolumeView<$a>; $views],
                __searches: [$crate::draw::SearchView<$a>; $views],
                __corridors: [$crate::draw::CorridorView<$a>; $views],
                __paths: [$crate::draw::PathView<$a>; $views],
                __agents: [$crate::draw::Transformed<$crate::draw::Agent>; $views],
                __labels: [$crate::draw::Label<$a>; $views],
                __cameras: [$crate::draw::Camera; $views],
            }
            $($undrawn)*
        }
    };
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident $(<$a:lifetime>)? {
            $($field:ident: [$type:ty; $room:expr]),* $(,)?
        }
        $(undrawn { $($plain_field:ident: [$plain_type:ty; $plain_room:expr]),* $(,)? })?
    ) => {
        $crate::draw::frame! {
            @declare $(#[$attribute])* $visibility $name [$($a)?]
            $(($field, $type, $room, true))*
            $($(($plain_field, $plain_type, $plain_room, false))*)?
        }
    };
    (
        @declare $(#[$attribute:meta])* $visibility:vis $name:ident [$($a:lifetime)?]
        $(($field:ident, $type:ty, $room:expr, $is_drawn:literal))*
    ) => {
        $(#[$attribute])*
        #[derive(Default)]
        $visibility struct $name<$($a)?> {
            $($field: $crate::draw::Batch<$type, { $room }, $is_drawn>,)*
        }

        impl<$($a)?> $crate::draw::Registry for $name<$($a)?> {
            fn batches(&self) -> impl Iterator<Item = &dyn $crate::draw::AnyBatch> {
                [$(&self.$field as &dyn $crate::draw::AnyBatch),*].into_iter()
            }

            fn clear(&mut self) {
                $(self.$field.clear();)*
            }
        }

        $crate::draw::frame! { @each $name [$($a)?] $(($field, $type, $room))* }
    };
    // The lifetime goes on as one token, which can be repeated for each batch.
    (@each $name:ident $lifetime:tt $($batch:tt)*) => {
        $($crate::draw::frame! { @holds $name $lifetime $batch })*
    };
    (@holds $name:ident [$($a:lifetime)?] ($field:ident, $type:ty, $room:expr)) => {
        impl<$($a)?> $crate::draw::Holds<$type> for $name<$($a)?> {
            const CAPACITY: usize = $room;

            fn items(&self) -> &[$crate::draw::Item<$type>] {
                self.$field.items()
            }

            fn append(&mut self, item: $crate::draw::Item<$type>) -> $crate::Result<()> {
                self.$field.append(item)
            }
        }
    };
}

/// The batches of a frame. Only [`frame!`](super::frame) implements it, and its hidden items may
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
    /// How many it has room for.
    const CAPACITY: usize;

    #[doc(hidden)]
    fn items(&self) -> &[Item<T>];

    #[doc(hidden)]
    fn append(&mut self, item: Item<T>) -> Result<()>;
}

/// The items of one type, in order.
#[derive(Clone, Debug)]
pub struct Batch<T, const ROOM: usize, const IS_DRAWN: bool> {
    items: heapless::Vec<Item<T>, ROOM>,
    /// Ids mostly ascend, and one above this needs no search for its twin.
    highest: Option<Id>,
}

impl<T, const ROOM: usize, const IS_DRAWN: bool> Default for Batch<T, ROOM, IS_DRAWN> {
    fn default() -> Self {
        Self { items: heapless::Vec::new(), highest: None }
    }
}

#[expect(missing_docs, reason = "it is public only for the macro's sake")]
impl<T, const ROOM: usize, const IS_DRAWN: bool> Batch<T, ROOM, IS_DRAWN> {
    pub fn items(&self) -> &[Item<T>] {
        &self.items
    }

    pub fn append(&mut self, item: Item<T>) -> Result<()> {
        let id = item.id;
        if Some(id) <= self.highest && self.items.iter().any(|other| other.id == id) {
            return Err(id.taken());
        }
        let full = Error::Full { buffer: Buffer::FrameBatch, had: ROOM, needed: ROOM + 1 };
        self.items.push(item).map_err(|_| full)?;
        self.highest = self.highest.max(Some(id));
        Ok(())
    }

    pub fn clear(&mut self) {
        self.items.clear();
        self.highest = None;
    }

    fn entry(&self, order: u32) -> Option<(Entry, &T)> {
        let item =
            self.items.get(self.items.binary_search_by_key(&order, |item| item.order).ok()?)?;
        let type_name = core::any::type_name::<T>();
        Some((Entry { id: item.id, order, type_name, is_drawn: IS_DRAWN }, &item.value))
    }
}

/// A batch, whatever its type.
pub trait AnyBatch {
    /// The item that has this order, and its value if that is drawn.
    fn find(&self, order: u32) -> Option<(Entry, Option<&dyn Extract>)>;
}

impl<T: Extract, const ROOM: usize> AnyBatch for Batch<T, ROOM, true> {
    fn find(&self, order: u32) -> Option<(Entry, Option<&dyn Extract>)> {
        self.entry(order).map(|(entry, value)| (entry, Some(value as &dyn Extract)))
    }
}

impl<T, const ROOM: usize> AnyBatch for Batch<T, ROOM, false> {
    fn find(&self, order: u32) -> Option<(Entry, Option<&dyn Extract>)> {
        self.entry(order).map(|(entry, _)| (entry, None))
    }
}
