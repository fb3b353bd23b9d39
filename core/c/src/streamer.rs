//! Live navmeshes
//!
//! A streamer keeps a navmesh equal to a fresh bake, as obstacles come and go and shapes move. It
//! rebakes only the tiles that have changed.

use bytemuck::cast_slice;
use trailcast::{LiveSize, ObstacleHandle, Streamer, TileSet};

use crate::{
    buffer::{Growing, tc_buffer},
    ffi::{
        Bool, Data, Def, Definition, In, Memory, Mut, Object, Out, Ref, Result, Room, object_bytes,
        require,
    },
    math::{id_of, tc_aabb},
    navmesh::tc_navmesh,
    source::{tc_source, tc_volume},
    status::{call, measure, tc_status},
};

/// Keeps one navmesh current.
pub struct tc_streamer(pub(crate) Streamer<&'static mut [u8]>);

impl Object for tc_streamer {
    const NAME: [u8; 4] = *b"strm";
}

/// Names an obstacle of a streamer.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_obstacle_id {
    bits: u64,
}

id_of!(tc_obstacle_id, ObstacleHandle);

/// The room that a stored level is given to change in.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_streamer_def {
    /// Set by the default.
    pub size: u32,
    /// 64 by default.
    pub max_obstacles: usize,
    /// That differ from the stored ones: 256.
    pub max_changed_tiles: usize,
    /// Of an obstacle's outline: 8.
    pub max_corners: usize,
    /// Beside the set's own: 64.
    pub max_links: usize,
    /// Beside the volumes' and obstacles': 64.
    pub max_tags: usize,
    /// The baker's. With 0, a generous estimate.
    pub scratch_bytes: usize,
}

impl Definition for tc_streamer_def {}

/// What a step of a streamer did.
#[repr(C)]
pub struct tc_streamer_progress {
    /// The units of work done.
    pub work: u32,
    /// The tiles that it finished.
    pub baked: usize,
    /// Those that are known to need baking.
    pub due: usize,
    /// Those that are out of date since they failed.
    pub failed: usize,
    /// Whether nothing is left to do.
    pub is_settled: Bool,
}

/// Room for 64 obstacles, each of which may change four tiles.
#[unsafe(no_mangle)]
pub extern "C" fn tc_streamer_def_default() -> tc_streamer_def {
    tc_streamer_def {
        size: tc_streamer_def::SIZE,
        max_obstacles: 64,
        max_changed_tiles: 256,
        max_corners: 8,
        max_links: 64,
        max_tags: 64,
        scratch_bytes: 0,
    }
}

/// The memory that `tc_streamer_open` takes.
#[unsafe(no_mangle)]
pub extern "C" fn tc_streamer_open_bytes(
    data: Data,
    data_bytes: usize,
    def: Def<tc_streamer_def>,
) -> usize {
    measure(|| {
        // SAFETY: it is the caller's length for the data, which isn't kept.
        let set = TileSet::from_bytes(unsafe { data.stored(data_bytes) }?)?;
        Ok(object_bytes::<tc_streamer>(storage_bytes(&def.get()?.live_size(), &set)?))
    })
}

/// Makes a tile set or a saved game live: a streamer, and its navmesh with every tile loaded. Both
/// are in `memory`, and the data is used in place, as by `tc_navmesh_open`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_streamer_open(
    data: Data,
    data_bytes: usize,
    def: Def<tc_streamer_def>,
    memory: Memory,
    bytes: usize,
    streamer: Out<Mut<tc_streamer>>,
    navmesh: Out<Mut<tc_navmesh>>,
) -> tc_status {
    call(|| {
        let size = def.get()?.live_size();
        // SAFETY: each is the caller's length for it, and both last as long as the objects.
        let (data, memory) = unsafe { (data.stored(data_bytes)?, memory.claim(bytes)?) };
        let set = TileSet::from_bytes(data)?;
        let (streamer_out, navmesh_out) = (streamer.slot()?, navmesh.slot()?);
        let (streamer_room, rest) = Room::vacated(memory, storage_bytes(&size, &set)?)?;
        let (navmesh_room, mut rest) = Room::vacated(rest, size.storage_bytes(&set)?)?;
        let allocate = |len: usize| rest.split_off_mut(..len).unwrap_or_default();
        let (navmesh, streamer) = set.into_live(&size, allocate)?;
        navmesh_out.set(navmesh_room.finish(tc_navmesh(navmesh)))?;
        streamer_out.set(streamer_room.finish(tc_streamer(streamer)))
    })
}

/// As `tc_scene_copy`. For rollback, copy its navmesh and its scene too.
#[unsafe(no_mangle)]
pub extern "C" fn tc_streamer_copy(
    streamer: Mut<tc_streamer>,
    original: Ref<tc_streamer>,
) -> tc_status {
    call(|| {
        let (copy, original) = streamer.with_original(&original)?;
        Ok(copy.0.copy_from(&original.0)?)
    })
}

/// Keeps the tiles under some boxes loaded and current, for about `budget` of the baker's units,
/// and unloads those that are far from them all. To keep a whole level, give its bounds. The source
/// is what was baked, as it is now. The set's own volumes are added to it, unless it has any of
/// them. If a tile fails, the old one stays and the next step goes on with the others. `progress`
/// may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn tc_streamer_step(
    streamer: Mut<tc_streamer>,
    navmesh: Mut<tc_navmesh>,
    source: Def<tc_source>,
    foci: In<tc_aabb>,
    focus_count: usize,
    budget: u32,
    progress: Out<tc_streamer_progress>,
) -> tc_status {
    call(|| {
        let tc_streamer(streamer) = streamer.get()?;
        let tc_navmesh(navmesh) = navmesh.get()?;
        // SAFETY: it is the caller's count of them.
        let foci = cast_slice(unsafe { foci.slice(focus_count) }?);
        require(focus_count > 0, "a streamer's boxes", "one at least, such as the level's bounds")?;
        let out = progress.optional()?;
        let up = navmesh.grid().up();
        let progress =
            source.get()?.lend(up, |level| Ok(streamer.step(navmesh, level, foci, budget)?))?;
        out.set(tc_streamer_progress {
            work: progress.work,
            baked: progress.baked,
            due: progress.due,
            failed: progress.failed,
            is_settled: progress.is_settled.into(),
        })
    })
}

/// Adds an obstacle, or any other volume. `id` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn tc_streamer_add_obstacle(
    streamer: Mut<tc_streamer>,
    volume: Def<tc_volume>,
    id: Out<tc_obstacle_id>,
) -> tc_status {
    call(|| id.optional()?.set(streamer.get()?.0.add_obstacle(volume.get()?.volume()?)?.into()))
}

/// Moves or changes an obstacle, and keeps its id.
#[unsafe(no_mangle)]
pub extern "C" fn tc_streamer_set_obstacle(
    streamer: Mut<tc_streamer>,
    id: tc_obstacle_id,
    volume: Def<tc_volume>,
) -> tc_status {
    call(|| Ok(streamer.get()?.0.replace_obstacle(id.into(), volume.get()?.volume()?)?))
}

/// Removes an obstacle.
#[unsafe(no_mangle)]
pub extern "C" fn tc_streamer_remove_obstacle(
    streamer: Mut<tc_streamer>,
    id: tc_obstacle_id,
) -> tc_status {
    call(|| Ok(streamer.get()?.0.remove_obstacle(id.into())?))
}

/// Saves the tiles, links, flags and obstacles, for `tc_streamer_open`. Obstacles keep their ids.
/// The buffer must not be the one that the navmesh was opened from.
#[unsafe(no_mangle)]
pub extern "C" fn tc_streamer_save(
    streamer: Ref<tc_streamer>,
    navmesh: Ref<tc_navmesh>,
    saved: Out<tc_buffer>,
) -> tc_status {
    call(|| {
        let tc_streamer(streamer) = streamer.get()?;
        let tc_navmesh(navmesh) = navmesh.get()?;
        let mut saved =
            Growing::apart_from(saved, navmesh.tile_set().map_or(&[], TileSet::as_bytes))?;
        saved.grow_to(streamer.save_bytes(navmesh));
        saved.buffer.used = streamer.save(navmesh, &mut *saved.bytes)?.as_bytes().len();
        Ok(())
    })
}

impl tc_streamer_def {
    fn live_size(&self) -> LiveSize {
        let size = LiveSize::new(self.max_changed_tiles, self.max_obstacles)
            .with_corners(self.max_corners)
            .with_links(self.max_links)
            .with_tags(self.max_tags)
            .with_portal_table()
            .with_guide();
        if self.scratch_bytes == 0 { size } else { size.with_scratch_bytes(self.scratch_bytes) }
    }
}

/// What follows the streamer in its memory: the navmesh, and the storage of both.
fn storage_bytes(size: &LiveSize, set: &TileSet<&[u8]>) -> Result<usize> {
    Ok(object_bytes::<tc_navmesh>(size.storage_bytes(set)?))
}
