//! Navmeshes
//!
//! A navmesh is the tiles that are loaded. Those of a stored set are used in place.

use bytemuck::cast_slice;
use trailcast::{DEFAULT_FLAGS, Link, LinkKind, NavMesh, NavMeshSize, Tile, TileCoord, TileSet};

use crate::{
    bake::{tc_bake_def, tc_tile_coord},
    ffi::{
        Bool, Data, Def, Definition, Failure, In, Memory, Mut, Object, Out, Ref, Result, Room,
        object_bytes, require,
    },
    math::{area, tc_aabb, tc_area, tc_usage, tc_vec3},
    status::{call, measure, tc_status},
};

pub(crate) type CoreNavMesh = NavMesh<&'static mut [u8]>;

type StoredSet = TileSet<&'static [u8]>;

/// Tiles that can be searched, with their links.
pub struct tc_navmesh(pub(crate) CoreNavMesh);

impl Object for tc_navmesh {
    const NAME: [u8; 4] = *b"navm";
}

/// Tables that make searches faster. They include a set's guide, if it has one, with which a path
/// may take another way of about the same length.
#[derive(Clone, Copy)]
pub struct tc_search_tables(fn(NavMeshSize, Option<&StoredSet>, usize) -> NavMeshSize);

/// Only `tc_navmesh_def_default` names this, so the linker can drop the tables' code.
static SEARCH_TABLES: tc_search_tables = tc_search_tables(|size, set, tile_bytes| {
    // Tiles take about 40 bytes for each of their portals, and seldom under 24.
    let portals = set.map_or(0, TileSet::portal_count).saturating_add(tile_bytes / 24);
    size.with_portal_table(portals).with_guide(set.map_or(0, TileSet::guide_bytes))
});

/// What a navmesh has room for, beside any stored set's own tiles and links.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_navmesh_def {
    /// Set by the default.
    pub size: u32,
    /// For `tc_navmesh_add_tile`: 0.
    pub max_tiles: usize,
    /// The sum of those tiles' bytes: 0.
    pub tile_bytes: usize,
    /// For `tc_navmesh_add_link`.
    pub max_links: usize,
    /// For `tc_navmesh_set_flags`, beside 16.
    pub max_tags: usize,
    /// As the default sets it, or NULL.
    pub tables: In<tc_search_tables>,
    /// Whether opening loads every tile: yes.
    pub loads_all: Bool,
}

impl Definition for tc_navmesh_def {}

/// Where a link came from.
pub type tc_link_kind = u32;
/// From `tc_navmesh_add_link`, or a config.
pub const TC_LINK_CUSTOM: tc_link_kind = 0;
/// Generated.
pub const TC_LINK_DROP: tc_link_kind = 1;
/// Generated.
pub const TC_LINK_JUMP: tc_link_kind = 2;

/// A way between two points that isn't walked, such as a ladder.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_link_def {
    /// Set by the default.
    pub size: u32,
    /// Yours, unique in the navmesh.
    pub number: u32,
    /// Where it is taken from.
    pub start: tc_vec3,
    /// Where it leads.
    pub end: tc_vec3,
    /// How far each end looks for ground.
    pub radius: f32,
    /// Its cost is its length times this area's.
    pub area: tc_area,
    /// For filters: 1.
    pub flags: u32,
    /// Only `tc_navmesh_get_link` sets it.
    pub kind: tc_link_kind,
    /// Yes by default.
    pub is_two_way: Bool,
}

impl Definition for tc_link_def {}

/// What `tc_navmesh_get_info` gives.
#[repr(C)]
pub struct tc_navmesh_info {
    /// The radius that it was baked for.
    pub agent_radius: f32,
    /// Every edit changes it.
    pub revision: u32,
    /// Enough for any path. Most have far fewer.
    pub max_points: usize,
    /// Slots for tiles.
    pub tiles: tc_usage,
    /// Bytes for tiles that were copied in.
    pub tile_bytes: tc_usage,
    /// Slots for links.
    pub links: tc_usage,
}

/// Room for 64 more links and the flags of 64 tags, with the tables that make searches faster.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_def_default() -> tc_navmesh_def {
    tc_navmesh_def {
        max_links: 64,
        max_tags: 48,
        tables: In::of(&SEARCH_TABLES),
        ..tc_navmesh_def_small()
    }
}

/// Room for no more links or tags, without those tables or their code. It is for firmware.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_def_small() -> tc_navmesh_def {
    tc_navmesh_def {
        size: tc_navmesh_def::SIZE,
        max_tiles: 0,
        tile_bytes: 0,
        max_links: 0,
        max_tags: 0,
        tables: In::NULL,
        loads_all: true.into(),
    }
}

/// The memory that `tc_navmesh_open` takes.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_open_bytes(
    data: Data,
    data_bytes: usize,
    def: Def<tc_navmesh_def>,
) -> usize {
    measure(|| {
        // SAFETY: it is the caller's length for the data, which isn't kept.
        let set = TileSet::from_bytes(unsafe { data.stored(data_bytes) }?)?;
        Ok(object_bytes::<tc_navmesh>(def.get()?.navmesh_size(Some(&set))?.storage_bytes()))
    })
}

/// Checks a tile set, from `tc_bake` or a `.nav` file, and uses it in place. A tile is checked as
/// it is loaded, so if one is damaged, any object that was in `memory` is gone.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_open(
    data: Data,
    data_bytes: usize,
    def: Def<tc_navmesh_def>,
    memory: Memory,
    bytes: usize,
    navmesh: Out<Mut<tc_navmesh>>,
) -> tc_status {
    call(|| {
        let def = def.get()?;
        // SAFETY: each is the caller's length for it, and both last as long as the object.
        let (data, memory) = unsafe { (data.stored(data_bytes)?, memory.claim(bytes)?) };
        let set = TileSet::from_bytes(data)?;
        let size = def.navmesh_size(Some(&set))?;
        let out = navmesh.slot()?;
        let (room, storage) = Room::vacated(memory, size.storage_bytes())?;
        let mut navmesh = NavMesh::with_tile_set(set, &size, storage)?;
        if def.loads_all.get() {
            navmesh.load_all()?;
        }
        out.set(room.finish(tc_navmesh(navmesh)))
    })
}

/// The memory that `tc_navmesh_create` takes.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_bytes(def: Def<tc_navmesh_def>) -> usize {
    measure(|| Ok(object_bytes::<tc_navmesh>(def.get()?.navmesh_size(None)?.storage_bytes())))
}

/// Makes a navmesh with no tiles, for those that are baked with `settings`. Set `max_tiles` and
/// `tile_bytes`, and size its scratch once the tiles are in. Unless those have
/// `bounds`, a point where no tile has been added is `TC_PATH_TILE_NOT_LOADED`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_create(
    settings: Def<tc_bake_def>,
    def: Def<tc_navmesh_def>,
    memory: Memory,
    bytes: usize,
    navmesh: Out<Mut<tc_navmesh>>,
) -> tc_status {
    call(|| {
        let grid = settings.get()?.settings()?.grid()?;
        let size = def.get()?.navmesh_size(None)?;
        // SAFETY: it is the caller's length for the object's memory.
        Room::create(unsafe { memory.claim(bytes) }?, size.storage_bytes(), navmesh, |storage| {
            Ok(tc_navmesh(NavMesh::new(&grid, &size, storage)?))
        })
    })
}

/// As `tc_scene_copy`. Both must have the same settings, the same `tables`, and the same tile set
/// or none.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_copy(
    navmesh: Mut<tc_navmesh>,
    original: Ref<tc_navmesh>,
) -> tc_status {
    call(|| {
        let (copy, original) = navmesh.with_original(&original)?;
        Ok(copy.0.copy_from(&original.0)?)
    })
}

/// How full a navmesh is.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_get_info(
    navmesh: Ref<tc_navmesh>,
    info: Out<tc_navmesh_info>,
) -> tc_status {
    call(|| {
        let tc_navmesh(navmesh) = navmesh.get()?;
        let usage = navmesh.usage();
        info.slot()?.set(tc_navmesh_info {
            agent_radius: navmesh.grid().agent_radius(),
            revision: navmesh.revision(),
            max_points: navmesh.most_points(),
            tiles: usage.tiles.into(),
            tile_bytes: usage.tile_bytes.into(),
            links: usage.links.into(),
        })
    })
}

/// Scratch that is enough for any search of the tiles that are loaded now. With less, a long path
/// may be `TC_PATH_OUT_OF_NODES`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_scratch_bytes(navmesh: Ref<tc_navmesh>) -> usize {
    measure(|| {
        let tc_navmesh(navmesh) = navmesh.get()?;
        Ok(navmesh.search_scratch_bytes().max(navmesh.guide_scratch_bytes()).next_multiple_of(8))
    })
}

/// Copies in a baker's tile, in place of any at its coordinates.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_add_tile(
    navmesh: Mut<tc_navmesh>,
    tile: Data,
    tile_bytes: usize,
) -> tc_status {
    call(|| {
        // SAFETY: it is the caller's length for the tile, which isn't kept.
        let tile = Tile::from_bytes(unsafe { tile.stored(tile_bytes) }?)?;
        Ok(navmesh.get()?.0.add_tile(&tile)?)
    })
}

/// Unloads a tile, if it is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_remove_tile(
    navmesh: Mut<tc_navmesh>,
    tile: tc_tile_coord,
) -> tc_status {
    call(|| navmesh.get().map(|it| _ = it.0.remove_tile(TileCoord::new(tile.x, tile.z))))
}

/// Loads up to `max_tiles` of the stored tiles under some boxes, nearest first, and unloads those
/// that are far from them all. `is_done` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_load_around(
    navmesh: Mut<tc_navmesh>,
    foci: In<tc_aabb>,
    focus_count: usize,
    max_tiles: usize,
    is_done: Out<bool>,
) -> tc_status {
    call(|| {
        // SAFETY: it is the caller's count of them.
        let foci = cast_slice(unsafe { foci.slice(focus_count) }?);
        is_done.optional()?.set(navmesh.get()?.0.load_around(foci, max_tiles)?)
    })
}

/// Brings the search tables up to date after edits and a streamer's steps, for about `budget` units
/// of work. Until `is_done`, which may be NULL, paths are as valid, but may be slower to find and
/// longer.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_update(
    navmesh: Mut<tc_navmesh>,
    budget: u32,
    scratch: Memory,
    scratch_bytes: usize,
    is_done: Out<bool>,
) -> tc_status {
    call(|| {
        let tc_navmesh(navmesh) = navmesh.get()?;
        let is_done = is_done.optional()?;
        // SAFETY: it is the caller's length for the scratch, which isn't kept.
        let scratch = unsafe { scratch.claim(scratch_bytes) }?;
        // A node of the guide's work takes about as long as 40 units.
        let has_guide = navmesh.update_guide(budget / 40, scratch)?;
        is_done.set(navmesh.update_islands(budget)? && has_guide)
    })
}

/// Gives flags to all ground that has a tag. With 0 a door is shut, and with 1 it is open again.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_set_flags(
    navmesh: Mut<tc_navmesh>,
    tag: u32,
    flags: u32,
) -> tc_status {
    call(|| Ok(navmesh.get()?.0.set_flags(tag, flags)?))
}

/// A link that can be taken both ways.
#[unsafe(no_mangle)]
pub extern "C" fn tc_link_def_default(
    number: u32,
    start: tc_vec3,
    end: tc_vec3,
    radius: f32,
) -> tc_link_def {
    tc_link_def {
        size: tc_link_def::SIZE,
        number,
        start,
        end,
        radius,
        area: 0,
        flags: DEFAULT_FLAGS,
        kind: TC_LINK_CUSTOM,
        is_two_way: true.into(),
    }
}

/// Adds a link. Paths can take it whenever the tiles at both its ends are loaded.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_add_link(
    navmesh: Mut<tc_navmesh>,
    def: Def<tc_link_def>,
) -> tc_status {
    call(|| {
        let def = def.get()?;
        let mut link = Link::one_way(def.number, def.start, def.end, def.radius);
        link.is_two_way = def.is_two_way.get();
        Ok(navmesh.get()?.0.add_link(&link.with_area(area(def.area)?).with_flags(def.flags))?)
    })
}

/// Removes a link.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_remove_link(navmesh: Mut<tc_navmesh>, number: u32) -> tc_status {
    call(|| navmesh.get()?.0.remove_link(number).map(drop).ok_or(NO_SUCH_LINK))
}

/// Writes all about a link over `def`, whose `size` must be set.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_get_link(
    navmesh: Ref<tc_navmesh>,
    number: u32,
    def: Out<tc_link_def>,
) -> tc_status {
    call(|| {
        def.as_definition().get()?;
        let link = navmesh.get()?.0.link(number).ok_or(NO_SUCH_LINK)?;
        def.slot()?.set(tc_link_def {
            area: link.area.id().into(),
            flags: link.flags,
            kind: match link.kind() {
                LinkKind::Drop => TC_LINK_DROP,
                LinkKind::Jump => TC_LINK_JUMP,
                _ => TC_LINK_CUSTOM,
            },
            is_two_way: link.is_two_way.into(),
            ..tc_link_def_default(number, link.ends[0].into(), link.ends[1].into(), link.radius)
        })
    })
}

/// Changes a link's flags. With 0, no path takes it.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navmesh_set_link_flags(
    navmesh: Mut<tc_navmesh>,
    number: u32,
    flags: u32,
) -> tc_status {
    call(|| navmesh.get()?.0.set_link_flags(number, flags).then_some(()).ok_or(NO_SUCH_LINK))
}

const NO_SUCH_LINK: Failure = Failure::Core(trailcast::Error::StaleHandle);

impl tc_navmesh_def {
    #[inline(never)]
    fn navmesh_size(&self, set: Option<&StoredSet>) -> Result<NavMeshSize> {
        let stored = set.map_or(NavMeshSize::new(0, 0), NavMeshSize::of);
        let size = stored
            .and_tiles(self.max_tiles, self.tile_bytes)
            .and_links(self.max_links)
            .and_tags(self.max_tags);
        let size = self.tables.optional()?.map_or(size, |add| add.0(size, set, self.tile_bytes));
        let expected = "under 4 GiB, and within the limits on tiles and links";
        require(size.storage_bytes() > 0, "a navmesh", expected).map(|()| size)
    }
}
