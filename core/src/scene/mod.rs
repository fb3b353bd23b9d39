//! What do I hit? Meshes, scenes of shapes, the queries on both, and a character controller that is
//! built on those queries.
//!
//! Shapes and queries come in, and hits go out. A scene also supplies triangles to the baker.
//!
//! Here a shot ignores its shooter, goes through cover, and ends in a body.
//!
//! ```
//! use trailcast::{Query, Scene, prelude::*};
//!
//! const SHOOTER: u32 = 0;
//! const VICTIM: u32 = 1;
//! const PLANK: u32 = 2;
//!
//! let size = SceneSize::new(3, 0, 0);
//! let mut scene = Scene::new(&size, vec![0; size.storage_bytes()])?;
//! scene.add_shape(&Shape::new(SHOOTER, Geometry::capsule(0.5, 0.5)))?;
//! scene.add_shape(&Shape::new(VICTIM, Geometry::capsule(0.5, 0.5)).at([9., 0., 0.]))?;
//! scene.add_shape(&Shape::new(PLANK, Geometry::cuboid([0.125, 1., 1.])).at([4., 0., 0.]))?;
//!
//! let bullet = Query::new().every_crossing(true).filter(|shape: &Shape| match shape.id {
//!     SHOOTER => Response::Ignore,
//!     VICTIM => Response::Block,
//!     _ => Response::Touch,
//! });
//! let mut hits = HitBuffer::new([Hit::EMPTY; 16]);
//! let shot = Ray::new([0., 0., 0.], [1., 0., 0.], 100.0)?;
//! scene.raycast(&shot, &bullet, &mut hits);
//!
//! assert_eq!(hits.block().map(|block| (block.id, block.distance)), Some((VICTIM, 8.5)));
//! let cover: f32 = hits.thicknesses(&shot).map(|(_entry, thickness)| thickness).sum();
//! assert!((cover - 0.25).abs() < 1e-5);
//! # Ok::<(), trailcast::Error>(())
//! ```

// Where things are:
//
// - Data: `shape`, `stored_shape`, `mesh`, `tables`, and `store`, which defines `Scene`. `edit`,
//   `bulk` and `assets` change a scene, and `posed` puts a stored shape in world space. `planes`
//   are kept apart from the tree.
// - Queries: `scene_queries` and `mesh_queries` are the entry points, and `query/` does the work.
//   `batch/` casts many rays at once. Options are in `filter`, and results in `hit` and
//   `hit_buffer`.
// - Built on those: `own_shape`, `face`, `depenetration`, `mover/`, `trace`, `tree_access` and
//   `triangle_gather`, which hands the baker the shapes of a `selection`.
//
// To add a kind of shape:
//
// 1. In `shape`, add a variant and a constructor to `Geometry`, and validate it in `check`. Give it
//    a number in `StoredShape::new` and `StoredShape::geometry`, whose last arm takes any other
//    number for a mesh. Its parameters must fit in three words.
// 2. In `PosedGeometry::new`, turn it into a `Convex` or a `MeshInstance`. Queries, bounds, the
//    mover and baking see only those and planes. Batches need a line in `SceneTarget::test_shapes`, and
//    drawing an arm in `draw/views/scene.rs`.
// 3. A new `ConvexCore` needs a `Convex` constructor, and arms in `support`, `max_abs`,
//    `Convex::surface_triangle` and `CullProxy::of`. Its pairs go through GJK and EPA.
// 4. A shape with more data than three words is an asset, as a hull is. Give it a kind in `tables`,
//    methods to add and remove it in `assets`, and arms in `Geometry::asset_slot` and
//    `Scene::check_handle`.
// 5. Add it to the suite's `support/shapes.rs`, the `scene` fuzzer, the trials' `generated.rs` and
//    docs/queries.md.

mod assets;
mod batch;
mod bulk;
mod copy;
mod depenetration;
mod edit;
mod face;
mod filter;
mod hit;
mod hit_buffer;
mod mesh;
mod mesh_queries;
mod mover;
mod own_shape;
mod planes;
mod posed;
mod query;
mod scene_queries;
mod selection;
mod shape;
mod store;
mod stored_shape;
mod tables;
mod trace;
mod tree_access;
mod triangle_gather;

pub use depenetration::PushOut;
pub use filter::{Filter, Query, Response};
pub use hit::Hit;
pub use hit_buffer::HitBuffer;
pub use mesh::Mesh;
pub use mover::{Movement, Mover, MoverSettings};
pub use scene_queries::Cast;
pub use shape::{Geometry, HullHandle, MeshHandle, Motion, Shape, ShapeHandle};
pub use store::Scene;
pub use tables::{SceneSize, SceneUsage};
pub use trace::Trace;

pub(crate) use filter::ErasedFilter;
pub(crate) use planes::PlaneWindow;
pub(crate) use selection::ShapeSelection;
pub(crate) use triangle_gather::{GatherCursor, UnfinishedShape, finite_bounds};
