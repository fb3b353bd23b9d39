//! The `frame!` macro, which declares a registry with one batch for each listed type.

/// Declares the types that a [`Frame`](crate::draw::Frame) takes, and how many of each.
///
/// A type is registered exactly: `[Beacon; 2]` is not `Beacon`, and doesn't need `Beacon`
/// registered too. `..views[N]` registers all the built-in views, `Transformed<Agent>`, `Label` and
/// `Camera`, with a capacity of `N` each. Types under `undrawn` needn't implement `Extract`.
///
/// The batches are stored inside the frame. For many values of one type, register a slice.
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
/// Each type has one batch, so one that `..views` brings can't be listed again: for more labels,
/// list a slice of them. A type that isn't registered is refused by the compiler.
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
            $($field:ident: [$type:ty; $capacity:expr],)*
            ..views[$views:expr] $(,)?
        }
        $($undrawn:tt)*
    ) => {
        $crate::draw::frame! {
            $(#[$attribute])*
            $visibility struct $name<$a> {
                $($field: [$type; $capacity],)*
                __scenes: [$crate::draw::SceneView<$a>; $views],
                __trees: [$crate::draw::TreeView<$a>; $views],
                __queries: [$crate::draw::QueryView<$a>; $views],
                __bakes: [$crate::draw::BakeView<$a>; $views],
                __navmeshes: [$crate::draw::NavMeshView<$a>; $views],
                __volumes: [$crate::draw::VolumeView<$a>; $views],
                __searches: [$crate::draw::SearchView<$a>; $views],
                __guides: [$crate::draw::GuideView<$a>; $views],
                __corridors: [$crate::draw::CorridorView<$a>; $views],
                __paths: [$crate::draw::PathView<$a>; $views],
                __crowds: [$crate::draw::CrowdView<$a>; $views],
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
            $($field:ident: [$type:ty; $capacity:expr]),* $(,)?
        }
        $(undrawn { $($undrawn_field:ident: [$undrawn_type:ty; $undrawn_capacity:expr]),* $(,)? })?
    ) => {
        $crate::draw::frame! {
            @declare $(#[$attribute])* $visibility $name [$($a)?]
            $(($field, $type, $capacity, true))*
            $($(($undrawn_field, $undrawn_type, $undrawn_capacity, false))*)?
        }
    };
    (
        @declare $(#[$attribute:meta])* $visibility:vis $name:ident [$($a:lifetime)?]
        $(($field:ident, $type:ty, $capacity:expr, $is_drawn:literal))*
    ) => {
        $(#[$attribute])*
        #[derive(Default)]
        $visibility struct $name<$($a)?> {
            $($field: $crate::draw::ItemBatch<$type, { $capacity }, $is_drawn>,)*
        }

        impl<$($a)?> $crate::draw::Registry for $name<$($a)?> {
            fn batches(&self) -> impl Iterator<Item = &dyn $crate::draw::AnyBatch> {
                [$(&self.$field as &dyn $crate::draw::AnyBatch),*].into_iter()
            }

            fn clear(&mut self) {
                $(self.$field.clear();)*
            }
        }

        $crate::draw::frame! { @each $name [$($a)?] $(($field, $type, $capacity))* }
    };
    // The lifetime is passed on as one token tree, so that it can be repeated for each batch.
    (@each $name:ident $lifetime:tt $($batch:tt)*) => {
        $($crate::draw::frame! { @holds $name $lifetime $batch })*
    };
    (@holds $name:ident [$($a:lifetime)?] ($field:ident, $type:ty, $capacity:expr)) => {
        impl<$($a)?> $crate::draw::Holds<$type> for $name<$($a)?> {
            const CAPACITY: usize = $capacity;

            fn items(&self) -> &[$crate::draw::Item<$type>] {
                self.$field.items()
            }

            fn append(&mut self, item: $crate::draw::Item<$type>) -> $crate::Result<()> {
                self.$field.append(item)
            }
        }
    };
}
