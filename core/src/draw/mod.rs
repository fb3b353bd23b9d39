//! Debug drawing: the library's state as points, lines and triangles, for any renderer.
//!
//! Whatever can be drawn implements [`Extract`]: a navmesh, a scene, the [views](#views), a type of
//! your own, or a tuple of those. Nothing is allocated, and a program that doesn't draw links none
//! of this.
//!
//! # Immediate mode
//!
//! [`immediately`] sends everything to a [`Sink`] of yours, and keeps nothing.
//!
//! ```
//! use trailcast::{Convex, Vec3, draw};
//!
//! struct Count(usize);
//!
//! impl draw::Sink for Count {
//!     fn line(&mut self, _ends: [Vec3; 2], _color: draw::Color, _style: draw::Style) {
//!         self.0 += 1;
//!     }
//! }
//!
//! let mut lines = Count(0);
//! draw::immediately(&Convex::cuboid([0., 0., 0.], [1., 1., 1.])?, &mut lines)?;
//! assert_eq!(lines.0, 12 * 3);
//! # Ok::<(), trailcast::Error>(())
//! ```
//!
//! # Only what changes
//!
//! [`Outputs`] keeps what was drawn as vertex and index buffers, and reports what each frame added,
//! changed and removed. A [`Frame`] gives each item an id that is stable across frames, and a
//! [`Timeline`] fills a frame for any time.
//!
//! ```
//! use trailcast::UpAxis;
//! use trailcast::draw::{self, Agent, Change, Clip, Frame, Outputs, OutputsSize, Transformed};
//!
//! draw::frame! {
//!     struct Shown<'a> { ..views[4] }
//! }
//!
//! let agent = Agent::new(0.4, 1.8, UpAxis::Y);
//! let walk = Clip::new(2.0, |progress| [Transformed::new([8.0 * progress, 0., 0.], agent)]);
//! let mut frame = Frame::<Shown<'_>>::new();
//! frame.evaluate(&walk, 0.0)?;
//!
//! let size = OutputsSize::of(&frame);
//! let mut outputs = Outputs::new(&size, vec![0; size.storage_bytes()])?;
//! outputs.update(&frame)?;
//! assert!(outputs.changes().all(|change| matches!(change, Change::Added(_))));
//!
//! frame.evaluate(&walk, 0.5)?;
//! outputs.update(&frame)?;
//! assert!(outputs.iter().all(|output| output.transform.origin.x == 2.0));
//! assert_eq!(outputs.written_bytes(), 0);
//! # Ok::<(), trailcast::Error>(())
//! ```
//!
//! # Views
//!
//! | To see | Draw |
//! |---|---|
//! | Shapes | [`SceneView`], or a `Scene`, a `Mesh` or a `Convex` as it is |
//! | The boxes of a tree | [`TreeView`], from [`Boxes`] |
//! | A ray, a sweep or an overlap | [`QueryView`] |
//! | A stage of a bake | [`BakeView`], from a [`Recording`]; or [`BakePainter`] |
//! | Areas, doors and links | [`NavMeshView`], or a `NavMesh` or a `Tile` as it is |
//! | Obstacles and other volumes | [`VolumeView`] |
//! | A search, its route and its path | [`SearchView`], [`CorridorView`] and [`PathView`] |
//! | The guide for long paths | [`GuideView`] |
//! | A crowd | [`CrowdView`] |
//! | An agent, and text | [`Agent`] and [`Label`] |
//!
//! A view borrows what it shows. Views and frames are cheap, so make new ones for each image, and
//! keep the outputs.
#![deny(clippy::indexing_slicing)]

mod camera;
mod color;
mod containers;
mod extract;
mod frame;
mod frame_macro;
mod item;
mod matrix;
mod outputs;
mod primitive;
mod registry;
mod schedule;
mod sink;
mod timeline;
mod views;

pub use camera::{Camera, Projection};
pub use color::Color;
pub use containers::{TransformHierarchy, TransformNode, Transformed};
pub use extract::{Extract, Extractor};
pub use frame::Frame;
pub use item::{Id, Item, ItemInfo};
pub use matrix::Matrix;
pub use outputs::{Change, Changed, Output, OutputId, Outputs, OutputsSize, Vertex};
pub use primitive::{Kind, PrimitiveWriter, Style};
#[doc(hidden)]
pub use registry::AnyBatch;
#[doc(hidden)]
pub use registry::ItemBatch;
pub use registry::{Holds, Registry};
pub use schedule::{Phase, RenderStage, Schedule};
pub use sink::{Sink, immediately};
#[doc(hidden)]
pub use timeline::Sampler;
pub use timeline::{Clip, Evaluate, Timeline};
pub use views::{
    Agent, BakePainter, BakeView, BoxCount, Boxes, CorridorView, CrowdView, GuideView, Label,
    NavMeshView, PathView, QueryView, Recording, SceneView, SearchView, TreeView, VolumeView,
};

#[doc(inline)]
pub use crate::__frame as frame;

/// Implements `Debug` as the type's name alone, for types that hold a `dyn` or a closure.
macro_rules! debug_by_name {
    ($($name:ident<$($argument:tt),+> $(where [$($parameter:tt)+])?;)+) => {$(
        impl$(<$($parameter)+>)? core::fmt::Debug for $name<$($argument),+> {
            fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                out.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )+};
}

debug_by_name! {
    CorridorView<'_>;
    CrowdView<'_>;
    Extractor<'_>;
    GuideView<'_>;
    NavMeshView<'_>;
    PrimitiveWriter<'_, VERTICES> where [const VERTICES: usize];
    QueryView<'_>;
    Sampler<'_, R> where [R];
    SceneView<'_>;
    TreeView<'_>;
    VolumeView<'_>;
}
