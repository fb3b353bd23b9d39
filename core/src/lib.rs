//! x
#![no_std]
#![forbid(unsafe_code)]

#[cfg(test)]
extern crate std;

mod bake;
mod bvh;
pub mod draw;
mod error;
mod geometry;
mod math;
mod memory;
mod nav;
mod scene;
mod tile;

pub use bake::{
    BakeError, Baker, Chunk, Cursor, DropReason, Event, Observer, STEP_OVERSHOOT, Settings, Source,
    Stage, Step, Supply, Volume, WithVolumes,
};
pub use bvh::MeshData;
pub use error::{Buffer, Error, Limit, Result};
pub use geometry::{Area, Ray, Triangle};
pub use math::{Aabb, MAX_COORDINATE, UpAxis, Vec3};
pub use memory::{Aligned, Handle, Storage, StorageMut, Usage};
pub use nav::{
    NavMesh, NavMeshSize, NavMeshUsage, NavPoint, Path, PathQuery, PathStatus, PolygonRef,
};
pub use scene::{
    Filter, Hit, HitBuffer, Mesh, MeshHandle, Query, Response, Scene, SceneSize, SceneUsage, Shape,
    ShapeHandle,
};
pub use tile::{Grid, Polygon, Tile, TileCoord, TileRange, TileSet};
