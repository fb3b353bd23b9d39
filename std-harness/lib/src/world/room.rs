//! The room that a world has to change in, and moving the world into more of it.

use anyhow::{Context, Result, bail, ensure};
use trailcast::{Buffer, Error, Limit, LiveSize, NavMesh, Scene, SceneSize, SceneUsage};

use super::World;
use crate::{
    memory,
    navmesh::{copy_of, full_size},
};

const PURPOSE: &str = "make room for the world's changes";

/// What the navmesh and the streamer can hold besides their tile set. All is zero until the first edit.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Room {
    changed_tiles: usize,
    obstacles: usize,
    corners: usize,
    links: usize,
    tags: usize,
    scratch_bytes: Option<usize>,
}

impl World {
    /// Runs an edit, and whenever it finds a buffer full, grows that and runs it again.
    pub(super) fn with_room<T>(
        &mut self,
        mut edit: impl FnMut(&mut Self) -> trailcast::Result<T>,
    ) -> Result<T> {
        loop {
            match edit(self) {
                Err(full @ Error::Full { buffer, had, needed }) => {
                    self.grow(buffer, needed.max(2 * had)).context(full)?;
                }
                outcome => return Ok(outcome?),
            }
        }
    }

    fn grow(&mut self, buffer: Buffer, wanted: usize) -> Result<()> {
        let mut room = self.room;
        let count = match buffer {
            Buffer::Shapes | Buffer::Meshes | Buffer::MeshPool => {
                return self.grow_scene(buffer, wanted);
            }
            Buffer::BakeScratch => {
                room.scratch_bytes = Some(wanted);
                return self.move_into(room, true);
            }
            Buffer::Tiles | Buffer::TilePool | Buffer::StreamedTiles => &mut room.changed_tiles,
            Buffer::Obstacles => &mut room.obstacles,
            Buffer::ObstacleCorners => &mut room.corners,
            Buffer::Links | Buffer::GeneratedLinks => &mut room.links,
            Buffer::Tags => &mut room.tags,
            _ => bail!("that buffer can't grow"),
        };
        *count = (2 * *count).max(16);
        self.move_into(room, self.streamer.is_some())
    }

    fn grow_scene(&mut self, buffer: Buffer, wanted: usize) -> Result<()> {
        let SceneUsage { shapes, meshes, mesh_bytes, .. } = self.scene.usage();
        let most = Limit::SceneSlots.maximum();
        let slots = |own: Buffer, had: usize| match own == buffer {
            true => wanted.min(most).max(had + 1),
            false => had,
        };
        let size = SceneSize::new(
            slots(Buffer::Shapes, shapes.capacity),
            slots(Buffer::Meshes, meshes.capacity),
            if buffer == Buffer::MeshPool { wanted } else { mesh_bytes.capacity },
        )
        .with_user_data();
        let mut scene = Scene::new(&size, memory::zeroed(size.storage_bytes(), PURPOSE)?)?;
        scene.copy_from(&self.scene)?;
        self.scene = scene;
        Ok(())
    }

    /// Gives the world a streamer, if it has none.
    pub(super) fn make_live(&mut self) -> Result<()> {
        if self.streamer.is_some() {
            return Ok(());
        }
        ensure!(self.has_level, "the world has no level to bake from; use `World::with_tiles`");
        self.move_into(self.room, true)
    }

    /// Copies the navmesh, and any streamer, into new buffers. Every handle stays valid.
    fn move_into(&mut self, room: Room, is_live: bool) -> Result<()> {
        let set = copy_of(self.navmesh.tile_set().context("the navmesh has no tile set")?)?;
        let Room { changed_tiles, obstacles, corners, links, tags, scratch_bytes } = room;
        // The navmesh was loaded with room for 16 tags.
        let tags = tags + 16;
        let (mut navmesh, mut streamer) = if is_live {
            let size = LiveSize::new(changed_tiles, obstacles).with_corners(corners);
            let size = size.with_links(links).with_tags(tags).with_portal_table().with_guide();
            let size = scratch_bytes.map_or(size, |bytes| size.with_scratch_bytes(bytes));
            memory::check(size.storage_bytes(&set)?, 1, PURPOSE)?;
            set.into_live(&size, |bytes| vec![0; bytes]).map(|(navmesh, it)| (navmesh, Some(it)))?
        } else {
            let size = full_size(&set).with_links(set.links().len() + links);
            let size = size.with_tags(self.navmesh.usage().tags.capacity.max(tags));
            (
                NavMesh::with_tile_set(set, &size, memory::zeroed(size.storage_bytes(), PURPOSE)?)?,
                None,
            )
        };
        navmesh.copy_from(&self.navmesh)?;
        if let Some((new, old)) = streamer.as_mut().zip(self.streamer.as_ref()) {
            new.copy_from(old)?;
        }
        self.navmesh = navmesh;
        self.streamer = streamer;
        self.room = room;
        Ok(())
    }
}
