//! A level's scene and its navmesh together, in buffers that grow.

mod edits;
mod room;

use std::{
    fmt,
    sync::{Mutex, PoisonError},
};

use anyhow::Result;
use trailcast::{
    Aabb, AreaFilter, BakeSettings, IntoVec3, NavFilter, PathQuery, Scene, Streamer, TileSet,
};

use crate::{
    annotations::Annotations,
    bake::{BakeOptions, BakedLevel, bake_nonempty, source::LevelSource},
    level::Level,
    navmesh::{LoadedNavMesh, OwnedPath, PathFinder, load_all, with_guide},
};
use room::Room;

/// A level, ready for rays and paths. Queries take `&self`, so threads can share a world.
///
/// It can also change. Add shapes, obstacles and links, shut doors, and call [`Self::update`] in each
/// frame: only the tiles that an edit reaches are baked again, and no buffer ever runs out.
///
/// ```
/// use trailcast_std::prelude::*;
///
/// let corners = [[0., 0., 0.], [0., 0., 4.], [20., 0., 4.], [20., 0., 0.]];
/// let level = Level::from_triangles(&corners, &[[0, 1, 2], [0, 2, 3]]);
/// let mut world = World::bake(&level, &BakeSettings::for_agent(0.4, 1.8, 0.4))?;
///
/// world.add_obstacle(Obstacle::cylinder([10., 0., 2.], 2.0, 1.0))?;
/// while !world.update(60_000)?.is_settled {} // one call in each frame
/// assert_eq!(world.find_path([1., 0., 2.], [19., 0., 2.])?.status, PathStatus::Unreachable);
/// # Ok::<(), trailcast_std::Error>(())
/// ```
pub struct World {
    scene: Scene<Vec<u8>>,
    navmesh: LoadedNavMesh,
    /// The navmesh's revision before any edit.
    loaded_revision: u32,
    /// There is none until the first edit that needs one.
    streamer: Option<Streamer<Vec<u8>>>,
    room: Room,
    /// Whether the scene is the level that the tiles were baked from.
    has_level: bool,
    /// A box round all the static shapes that there have been, as of a revision of the scene.
    extent: (Aabb, Option<u64>),
    /// The buffers of the searches that have ended.
    finders: Mutex<Vec<PathFinder>>,
    warnings: Vec<String>,
}

impl World {
    /// Bakes a level on every core, with any volumes and links that its file has.
    ///
    /// # Errors
    /// A setting is out of range, the level passes a limit, or nothing is walkable. The message then
    /// gives the likely cause.
    pub fn bake(level: &Level, settings: &BakeSettings) -> Result<Self> {
        Self::bake_with(level, settings, &Annotations::default(), &BakeOptions::default())
    }

    /// As [`Self::bake`], with areas, volumes and links, and with a report of the progress.
    ///
    /// A navmesh of more polygons than a search has nodes gets a
    /// [guide](TileSet::write_with_guide), so that no path is too long.
    ///
    /// # Errors
    /// As [`Self::bake`].
    pub fn bake_with(
        level: &Level,
        settings: &BakeSettings,
        annotations: &Annotations,
        options: &BakeOptions,
    ) -> Result<Self> {
        let annotations = level.annotated(annotations.clone());
        let source = LevelSource::new(level, &annotations)?;
        let BakedLevel { mut set, warnings, .. } = bake_nonempty(&source, settings, options)?;
        if set.polygon_count() > u16::MAX.into() && !annotations.has_guide {
            set = with_guide(&set)?;
        }
        let mut world = Self::with_tiles(level, set)?;
        world.warnings.extend(source.unmatched_patterns().chain(warnings));
        Ok(world)
    }

    /// A level with the tiles that were baked from it beforehand, or with a [saved game](Self::save).
    ///
    /// # Errors
    /// A tile is damaged, or the level passes a limit.
    pub fn with_tiles(level: &Level, tiles: TileSet<Vec<u8>>) -> Result<Self> {
        let navmesh = load_all(tiles)?;
        Ok(Self {
            scene: level.scene()?,
            loaded_revision: navmesh.revision(),
            navmesh,
            streamer: None,
            room: Room::default(),
            has_level: !level.objects.is_empty(),
            extent: (Aabb::EMPTY, None),
            finders: Mutex::default(),
            warnings: level.warnings.clone(),
        })
    }

    /// Stored or [imported](crate::import) tiles, with an empty scene. Their flags and links can
    /// change, but nothing can be baked.
    ///
    /// # Errors
    /// A tile is damaged.
    pub fn from_tiles(tiles: TileSet<Vec<u8>>) -> Result<Self> {
        Self::with_tiles(&Level::default(), tiles)
    }

    /// The shapes, for raycasts, sweeps and overlaps. The id of each of the level's is its index in
    /// [`Level::objects`].
    pub fn scene(&self) -> &Scene<Vec<u8>> {
        &self.scene
    }

    /// The navmesh, for every other query, and for crowds.
    pub fn navmesh(&self) -> &LoadedNavMesh {
        &self.navmesh
    }

    /// What was left out of the level, or may not be as you meant it.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Finds the shortest path, or one that gets [as near as it can](PathQuery::or_nearest). Its status
    /// says which.
    ///
    /// # Errors
    /// A point isn't finite.
    pub fn find_path(&self, from: impl IntoVec3, to: impl IntoVec3) -> Result<OwnedPath> {
        self.find_path_with(&PathQuery::new(from, to).or_nearest(), &AreaFilter::new())
    }

    /// Finds a path by a query and a filter of your own.
    ///
    /// # Errors
    /// The query isn't finite.
    pub fn find_path_with(&self, query: &PathQuery, filter: &impl NavFilter) -> Result<OwnedPath> {
        let finders = || self.finders.lock().unwrap_or_else(PoisonError::into_inner);
        let mut finder = finders().pop().unwrap_or_default();
        let path = finder.find(&self.navmesh, query, filter);
        finders().push(finder);
        path
    }
}

impl fmt::Debug for World {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("World");
        fields.field("scene", &self.scene.usage()).field("navmesh", &self.navmesh.usage());
        fields.finish_non_exhaustive()
    }
}
