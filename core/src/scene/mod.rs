//! What do I hit? Meshes, the shapes of a world, the queries on them, and a character that moves by
//! those.
//!
//! Here a shot ignores its shooter, goes through cover, and ends in a body.
//!
//! ```
//! use trailcast::*;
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
//! let cover: f32 = hits.thicknesses(&shot).map(|(_way_in, thickness)| thickness).sum();
//! assert!((cover - 0.25).abs() < 1e-5);
//! # Ok::<(), Error>(())
//! ```

mod assets;
mod depenetration;
mod filter;
mod hit;
mod hit_buffer;
mod mesh;
mod mover;
mod posed;
mod query;
mod scene_queries;
mod shape;
mod store;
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
pub use store::{Scene, SceneSize, SceneUsage};
pub use trace::Trace;

pub(crate) use filter::AnyFilter;
pub(crate) use triangle_gather::{Choice, GatherCursor};
