//! What do I hit? Meshes, the shapes that place them in a world, and rays cast through it.

mod filter;
mod gather;
mod hit;
mod hit_buffer;
mod mesh;
mod raycast;
mod shape;
mod world;

pub use filter::{Filter, Query, Response};
pub use hit::Hit;
pub use hit_buffer::HitBuffer;
pub use mesh::Mesh;
pub use shape::{MeshHandle, Shape, ShapeHandle};
pub use world::{Scene, SceneSize, SceneUsage};

pub(crate) use gather::GatherCursor;
