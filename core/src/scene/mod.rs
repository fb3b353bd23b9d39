//! What do I hit? Meshes, the shapes of a world, the queries on them, and a character that moves by
//! those.

mod assets;
mod filter;
mod gather;
mod hit;
mod hit_buffer;
mod mesh;
mod mover;
mod placed;
mod push_out;
mod queries;
mod search;
mod shape;
mod toolbox;
mod trace;
mod world;

pub use filter::{Filter, Query, Response};
pub use hit::Hit;
pub use hit_buffer::HitBuffer;
pub use mesh::Mesh;
pub use mover::{Movement, Mover, MoverSettings};
pub use push_out::PushOut;
pub use queries::Cast;
pub use shape::{Geometry, HullHandle, MeshHandle, Motion, Shape, ShapeHandle};
pub use trace::Trace;
pub use world::{Scene, SceneSize, SceneUsage};

pub(crate) use filter::AnyFilter;
pub(crate) use gather::{Choice, GatherCursor};
