//! Trailcast for desktop programs: it reads level files, bakes on every core, and owns its buffers.
//!
//! ```
//! use trailcast_std::prelude::*;
//!
//! # let folder = std::env::temp_dir().join(format!("trailcast-std-{}", std::process::id()));
//! # std::fs::create_dir_all(&folder)?;
//! # std::env::set_current_dir(&folder)?;
//! # std::fs::write("castle.obj", "v 0 0 0\nv 0 0 20\nv 20 0 20\nv 20 0 0\nf 1 2 3 4")?;
//! let level = Level::open("castle.obj")?;
//! let world = World::bake(&level, &BakeSettings::for_agent(0.4, 1.8, 0.4))?;
//! let path = world.find_path([2., 0., 2.], [18., 0., 14.])?;
//! assert_eq!((path.status, path.length()), (PathStatus::Complete, 20.0));
//!
//! let ray = Ray::new([5., 3., 5.], [0., -1., 0.], 10.0)?;
//! let hit = world.scene().raycast_block(&ray, &Query::new());
//! assert_eq!(hit.map(|hit| hit.distance), Some(3.0));
//! # std::fs::remove_dir_all(folder)?;
//! # Ok::<(), trailcast_std::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Read OBJ, glTF, GLB, STL, a `.gset` or a ROS map | [`Level`] |
//! | Bake, find paths, cast rays, and change the level as it runs | [`World`] |
//! | Move many agents | [`GrowingCrowd`] |
//! | Open a `.nav` file, Detour's tiles or a drawn navmesh | [`read_tiles`], [`import`] |
//! | Write OBJ or Detour's tiles | [`export`] |
//!
//! All of them hand out the types of the [`trailcast`] crate, so a program can go down a level at any
//! point.

pub mod annotations;
mod crowd;
mod detour;
pub mod export;
pub mod import;
pub mod level;
mod names;
mod world;

// The `trailcast` command is built on these too. They may change in any release.
#[doc(hidden)]
pub mod bake;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod memory;
#[doc(hidden)]
pub mod navmesh;
#[doc(hidden)]
pub mod read;

/// Any failure. `{:#}` and `{:?}` show the file, the line, the cause and what to try, and
/// `downcast_ref` gives a [`trailcast::Error`] that caused it.
pub use anyhow::Error;
pub use trailcast;

#[doc(inline)]
pub use self::{
    annotations::Annotations,
    bake::BakeOptions,
    crowd::GrowingCrowd,
    level::Level,
    navmesh::{LoadedNavMesh, OwnedPath, PathFinder, TakenLink},
    read::{LevelOptions, read_tiles},
    world::World,
};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The names that most programs use, with those of [`trailcast::prelude`].
///
/// Bevy has a `World` and a `Query` too. Beside its prelude, import from here by name.
pub mod prelude {
    #[doc(no_inline)]
    pub use trailcast::{Query, prelude::*};

    #[doc(no_inline)]
    pub use crate::{Annotations, BakeOptions, GrowingCrowd, Level, LevelOptions, World};
}
