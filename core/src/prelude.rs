//! The names that most programs use, for a glob import.
//!
//! None of them is also in glam or in Bevy's prelude, so all three can be imported together. That
//! leaves out [`Vec3`](crate::Vec3), [`Transform`](crate::Transform), [`Mesh`](crate::Mesh),
//! [`Scene`](crate::Scene), [`Query`](crate::Query) and [`Result`](crate::Result). Import those by
//! name, or write their paths where your engine has a type of the same name.
//!
//! ```
//! use glam::*;
//! use trailcast::prelude::*;
//!
//! let size = SceneSize::new(1, 0, 0);
//! let mut scene = trailcast::Scene::new(&size, vec![0; size.storage_bytes()])?;
//! scene.add_shape(&Shape::new(0, Geometry::sphere(1.0)).at(Vec3::new(5., 0., 0.)))?;
//!
//! let hit = scene.raycast_block(&Ray::new(Vec3::ZERO, Vec3::X, 10.0)?, &trailcast::Query::new());
//! assert_eq!(hit.map(|hit| hit.position.convert()), Some(Vec3::new(4., 0., 0.)));
//! # Ok::<(), trailcast::Error>(())
//! ```

#[doc(no_inline)]
pub use crate::{
    bake::{BakeSettings, Baker, Obstacle, Volume, WithVolumes},
    bvh::MeshData,
    crowd::{Crowd, CrowdAgentSettings, CrowdSize, CrowdStatus},
    geometry::{Area, Convex, Ray, Sweep, Triangle},
    math::Aabb,
    nav::{
        AreaFilter, Corridor, FollowerStatus, NavMesh, NavMeshSize, PathFollower, PathQuery,
        PathStatus,
    },
    scene::{Geometry, Hit, HitBuffer, Mover, MoverSettings, Response, SceneSize, Shape},
    stream::{Focus, LiveSize, Streamer, StreamerSize},
    tile::{TileCoord, TileSet},
};
