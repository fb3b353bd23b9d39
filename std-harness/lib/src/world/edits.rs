//! A world's edits, and the updates that bring its navmesh into line with them.

use anyhow::{Context, Result};
use trailcast::{
    Buffer, Error, Focus, Hull, HullHandle, Link, Mesh, MeshHandle, Motion, ObstacleHandle,
    Progress, Scene, Shape, ShapeHandle, Source, Storage, Streamer, Volume,
};

use super::World;
use crate::{memory, navmesh::LoadedNavMesh};

impl World {
    /// The scene, to move or remove its shapes. To add any, use this type's own methods, which make
    /// room.
    pub fn scene_mut(&mut self) -> &mut Scene<Vec<u8>> {
        &mut self.scene
    }

    /// As [`Scene::add_shape`]. A static shape joins the navmesh at the next [update](Self::update).
    ///
    /// # Errors
    /// The shape is invalid, or another has its id.
    pub fn add_shape(&mut self, shape: &Shape) -> Result<ShapeHandle> {
        self.with_room(|world| world.scene.add_shape(shape))
    }

    /// As [`Scene::add_mesh`].
    ///
    /// # Errors
    /// There is no memory for it.
    pub fn add_mesh(&mut self, mesh: &Mesh<impl Storage>) -> Result<MeshHandle> {
        self.with_room(|world| world.scene.add_mesh(mesh))
    }

    /// As [`Scene::add_hull`].
    ///
    /// # Errors
    /// There is no memory for it.
    pub fn add_hull(&mut self, hull: &Hull<impl Storage>) -> Result<HullHandle> {
        self.with_room(|world| world.scene.add_hull(hull))
    }

    /// As [`Streamer::add_obstacle`]. It takes effect at the next [update](Self::update).
    ///
    /// # Errors
    /// The obstacle is invalid, or the world has no level or no settings to bake with.
    pub fn add_obstacle<'v>(&mut self, obstacle: impl Into<Volume<'v>>) -> Result<ObstacleHandle> {
        let obstacle = obstacle.into();
        self.with_streamer(|streamer, _, _| streamer.add_obstacle(obstacle))
    }

    /// As [`Streamer::replace_obstacle`].
    ///
    /// # Errors
    /// The handle is stale, or the obstacle is invalid.
    pub fn replace_obstacle<'v>(
        &mut self,
        handle: ObstacleHandle,
        obstacle: impl Into<Volume<'v>>,
    ) -> Result<()> {
        let obstacle = obstacle.into();
        self.with_streamer(|streamer, _, _| streamer.replace_obstacle(handle, obstacle))
    }

    /// As [`Streamer::remove_obstacle`].
    ///
    /// # Errors
    /// The handle is stale.
    pub fn remove_obstacle(&mut self, handle: ObstacleHandle) -> Result<()> {
        self.with_streamer(|streamer, _, _| streamer.remove_obstacle(handle))
    }

    /// As [`NavMesh::add_link`](trailcast::NavMesh::add_link). It takes effect at once.
    ///
    /// # Errors
    /// The link is invalid, or another has its id.
    pub fn add_link(&mut self, link: &Link) -> Result<()> {
        self.with_room(|world| world.navmesh.add_link(link))
    }

    /// As [`NavMesh::set_flags`](trailcast::NavMesh::set_flags): flags of 0 shut a door at once.
    ///
    /// # Errors
    /// There is no memory for them.
    pub fn set_flags(&mut self, tag: u32, flags: u32) -> Result<()> {
        self.with_room(|world| world.navmesh.set_flags(tag, flags))
    }

    /// The navmesh, to remove its links or change their flags.
    pub fn navmesh_mut(&mut self) -> &mut LoadedNavMesh {
        &mut self.navmesh
    }

    /// Works on what the edits have left out of date, for about `budget` of the units of
    /// [`Streamer::step`]. With `u32::MAX` it finishes. A call that has to grow a buffer takes longer.
    ///
    /// # Errors
    /// A tile can't be baked. It stays as it was, and the next call goes on with the others.
    pub fn update(&mut self, budget: u32) -> Result<Progress> {
        let can_bake =
            self.has_level && self.navmesh.tile_set().is_some_and(|set| set.settings() != Ok(None));
        let mut progress = Progress::default();
        if can_bake {
            let focus = [self.focus()?];
            progress = self.with_streamer(|streamer, navmesh, scene| {
                Ok(streamer.step(navmesh, scene, &focus, budget)?)
            })?;
        } else {
            progress.is_settled = self.navmesh.update_islands(budget)?;
        }
        if progress.is_settled && self.navmesh.guide_usage().is_some() {
            /// About what a node of a search costs, in the baker's units.
            const UNITS_A_NODE: u32 = 16;
            let nodes = if budget == u32::MAX { budget } else { budget / UNITS_A_NODE };
            progress.is_settled = match self
                .navmesh
                .update_guide(nodes, &mut vec![0; self.navmesh.guide_scratch_bytes()])
            {
                // A block that isn't repaired makes paths slower to find, but no less valid.
                Err(Error::Full { buffer: Buffer::Guide, .. }) => true,
                outcome => outcome?,
            };
        }
        Ok(progress)
    }

    /// The bytes of a `.nav` file, with the navmesh as it is now: its tiles, links, flags and
    /// obstacles. The scene isn't saved.
    ///
    /// # Errors
    /// The world has been edited, and has no level or no settings.
    pub fn save(&mut self) -> Result<Vec<u8>> {
        let set = self.navmesh.tile_set().context("the navmesh has no tile set")?;
        if self.streamer.is_none() && self.navmesh.revision() == self.loaded_revision {
            return Ok(set.as_bytes().into());
        }
        self.make_live()?;
        let streamer = self.streamer.as_ref().context("the world has no streamer")?;
        let storage = memory::zeroed(streamer.save_bytes(&self.navmesh), "save the world")?;
        Ok(streamer.save(&self.navmesh, storage)?.as_bytes().into())
    }

    /// A focus over every place where there has been a static shape.
    fn focus(&mut self) -> Result<Focus> {
        let (extent, seen) = &mut self.extent;
        let revision = Some(self.scene.revision());
        if std::mem::replace(seen, revision) != revision {
            for (shape, _) in
                self.scene.shapes().filter(|(_, shape)| shape.motion == Motion::Static)
            {
                *extent = extent.union(&self.scene.shape_bounds(shape)?);
            }
        }
        Ok(Focus::over(*extent))
    }

    fn with_streamer<T>(
        &mut self,
        mut edit: impl FnMut(
            &mut Streamer<Vec<u8>>,
            &mut LoadedNavMesh,
            &Scene<Vec<u8>>,
        ) -> trailcast::Result<T>,
    ) -> Result<T> {
        self.make_live()?;
        self.with_room(|Self { streamer, navmesh, scene, .. }| {
            edit(streamer.as_mut().ok_or(Error::StaleHandle)?, navmesh, scene)
        })
    }
}
