//! Baking
//!
//! `tc_bake` gives a whole level's tile set: the bytes of a `.nav` file, for `tc_navmesh_open`. A
//! `tc_baker` gives one tile at a time within a budget, so each thread can have one.

use core::ffi::c_void;

use trailcast::{BakeSettings, Baker, Buffer, Error, Source, TileCoord, TileSet};

use crate::{
    buffer::{Growing, Lent, tc_buffer},
    ffi::{
        Bool, Data, Def, Definition, Failure, In, Memory, Mut, Object, Out, Ref, Result, Room,
        object_bytes, require,
    },
    math::{TC_UP_Y, tc_aabb, tc_up, tc_vec3, up_axis},
    source::tc_source,
    status::{call, measure, tc_status},
};

/// Bakes tiles, one at a time.
pub struct tc_baker(Baker<&'static mut [u8]>);

impl Object for tc_baker {
    const NAME: [u8; 4] = *b"bake";
}

/// How to bake. Lengths are in the world's units, unless a name says cells.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_bake_def {
    /// Set by the default.
    pub size: u32,
    /// How far the navmesh keeps from walls.
    pub agent_radius: f32,
    /// The headroom that the agent needs.
    pub agent_height: f32,
    /// The tallest step.
    pub agent_climb: f32,
    /// 45 by default.
    pub max_slope_degrees: f32,
    /// y by default.
    pub up: tc_up,
    /// Where the grid of cells starts.
    pub origin: tc_vec3,
    /// Unless NULL, all else is clipped.
    pub bounds: In<tc_aabb>,
    /// With 0, half the agent's radius.
    pub cell_size: f32,
    /// With 0, a tenth of its height.
    pub cell_height: f32,
    /// A tile's side: 32. With 0, there is one tile.
    pub tile_cells: u32,
    /// With 0, the least in which tiles join.
    pub border_cells: u32,
    /// With -1, 40 cells. With 0, any length.
    pub max_edge_length: f32,
    /// How far a wall may be simplified: 1.3.
    pub max_edge_error_cells: f32,
    /// A smaller island is dropped: 64.
    pub min_region_cells: u32,
    /// A smaller region is merged: 400.
    pub merge_region_cells: u32,
    /// From 3 to the default of 6.
    pub max_polygon_corners: u32,
    /// Between height samples: 6.
    pub detail_spacing_cells: u32,
    /// Their error, in cell heights: 1.
    pub detail_error_cells: f32,
    /// Generates drops of up to this height: 0.
    pub max_drop: f32,
    /// Generates jumps over such gaps: 0.
    pub max_jump_length: f32,
    /// Generates jumps up to this height: 0.
    pub max_jump_height: f32,
    /// Keeps the whole radius even from corners.
    pub strict_clearance: Bool,
}

impl Definition for tc_bake_def {}

/// A tile's place in the grid.
#[derive(Clone, Copy)]
#[repr(C)]
#[expect(missing_docs, reason = "they are coordinates")]
pub struct tc_tile_coord {
    pub x: i32,
    pub z: i32,
}

/// What a step of a baker did.
#[repr(C)]
pub struct tc_bake_step {
    /// The units of work done.
    pub work: u32,
    /// NULL until done. It lasts until the next start.
    pub tile: *const c_void,
    /// Its length.
    pub tile_bytes: usize,
}

/// Settings for an agent of this size, in any units.
#[unsafe(no_mangle)]
pub extern "C" fn tc_bake_def_default(radius: f32, height: f32, climb: f32) -> tc_bake_def {
    let settings = BakeSettings::for_agent(radius, height, climb);
    tc_bake_def {
        size: tc_bake_def::SIZE,
        agent_radius: radius,
        agent_height: height,
        agent_climb: climb,
        max_slope_degrees: settings.max_slope_degrees,
        up: TC_UP_Y,
        origin: settings.origin.into(),
        bounds: In::NULL,
        cell_size: 0.0,
        cell_height: 0.0,
        tile_cells: settings.tile_cells,
        border_cells: 0,
        max_edge_length: -1.0,
        max_edge_error_cells: settings.max_edge_error_cells,
        min_region_cells: settings.min_region_cells,
        merge_region_cells: settings.merge_region_cells,
        max_polygon_corners: settings.max_polygon_corners,
        detail_spacing_cells: settings.detail_spacing_cells,
        detail_error_cells: settings.detail_error_cells,
        max_drop: settings.max_drop,
        max_jump_length: settings.max_jump_length,
        max_jump_height: settings.max_jump_height,
        strict_clearance: settings.strict_clearance.into(),
    }
}

/// Bakes a level on this thread, with any drops and jumps, into `tiles`. It covers the definition's
/// `bounds`, or else the source's, which leave out planes. If it fails on the way, what `tiles`
/// held is gone.
#[unsafe(no_mangle)]
pub extern "C" fn tc_bake(
    def: Def<tc_bake_def>,
    source: Def<tc_source>,
    scratch: Out<tc_buffer>,
    tiles: Out<tc_buffer>,
) -> tc_status {
    call(|| {
        let settings = def.get()?.settings()?;
        let [mut scratch, mut tiles] = Growing::pair([scratch, tiles], &[])?;
        let source = source.get()?;
        tiles.buffer.used = source.lend(settings.up, |level| {
            let bounds = settings.bounds.map_or_else(|| source.bounds(), Ok)?;
            let is_bounded = !bounds.is_empty() || level.extent().is_some();
            require(is_bounded, "a bake of planes alone", "given bounds")?;
            settings.grid()?;
            tiles.buffer.used = 0;
            let set = TileSet::bake(
                &settings,
                level,
                &bounds,
                Lent(&mut tiles),
                &mut Lent(&mut scratch),
            )?;
            Ok(set.as_bytes().len())
        })?;
        Ok(())
    })
}

/// Writes a copy of a tile set that has a guide, with which paths of any length take little
/// scratch. If it fails on the way, what `tiles` held is gone.
#[unsafe(no_mangle)]
pub extern "C" fn tc_bake_guide(
    data: Data,
    data_bytes: usize,
    scratch: Out<tc_buffer>,
    tiles: Out<tc_buffer>,
) -> tc_status {
    call(|| {
        // SAFETY: it is the caller's length for the data, which isn't kept.
        let data = unsafe { data.stored(data_bytes) }?;
        let set = TileSet::from_bytes(data)?;
        let [mut scratch, mut tiles] = Growing::pair([scratch, tiles], data)?;
        let needed = set.guide_scratch_bytes();
        scratch.grow_to(needed);
        if scratch.bytes.len() < needed {
            return Err(Failure::TooSmall { had: scratch.bytes.len(), needed });
        }
        tiles.buffer.used = 0;
        let mut needed = set.guided_storage_bytes();
        loop {
            tiles.grow_to(needed);
            let had = tiles.bytes.len();
            match set
                .write_with_guide(&mut *tiles.bytes, scratch.bytes)
                .map(|it| it.as_bytes().len())
            {
                Err(Error::Full { buffer: Buffer::TileSet, needed: more, .. })
                    if had >= needed && more > had =>
                {
                    needed = more;
                }
                written => return written.map(|len| tiles.buffer.used = len).map_err(Into::into),
            }
        }
    })
}

/// Memory in which a baker can bake ordinary tiles with so many floors above one another.
#[unsafe(no_mangle)]
pub extern "C" fn tc_baker_bytes(def: Def<tc_bake_def>, floors: usize) -> usize {
    measure(|| {
        let settings = def.get()?.settings()?;
        settings.grid()?;
        let bytes = settings.scratch_bytes(floors);
        require(bytes > 0, "a baker", "under 4 GiB").map(|()| object_bytes::<tc_baker>(bytes))
    })
}

/// Makes a baker. The rest of its memory is its scratch, which a tile may find too small.
#[unsafe(no_mangle)]
pub extern "C" fn tc_baker_create(
    def: Def<tc_bake_def>,
    memory: Memory,
    bytes: usize,
    baker: Out<Mut<tc_baker>>,
) -> tc_status {
    call(|| {
        let settings = def.get()?.settings()?;
        // SAFETY: it is the caller's length for the object's memory.
        let memory = unsafe { memory.claim(bytes) }?;
        Room::create(memory, 1, baker, |scratch| Ok(tc_baker(Baker::new(&settings, scratch)?)))
    })
}

/// The first and the last of the tiles that geometry in a box affects. Both are included.
#[unsafe(no_mangle)]
pub extern "C" fn tc_baker_get_tiles(
    baker: Ref<tc_baker>,
    bounds: tc_aabb,
    first: Out<tc_tile_coord>,
    last: Out<tc_tile_coord>,
) -> tc_status {
    call(|| {
        let range = baker.get()?.0.tiles_affected(&bounds.checked()?);
        let last = last.slot()?;
        first.slot()?.set(tc_tile_coord { x: range.first.x, z: range.first.z })?;
        last.set(tc_tile_coord { x: range.last.x, z: range.last.z })
    })
}

/// Abandons any tile in progress, and starts on another.
#[unsafe(no_mangle)]
pub extern "C" fn tc_baker_start(baker: Mut<tc_baker>, tile: tc_tile_coord) -> tc_status {
    call(|| baker.get().map(|baker| baker.0.start(TileCoord::new(tile.x, tile.z))))
}

/// Works on the tile for about `budget` units, each some 5 ns of a desktop core. After a failure
/// the tile is back at its start.
#[unsafe(no_mangle)]
pub extern "C" fn tc_baker_step(
    baker: Mut<tc_baker>,
    source: Def<tc_source>,
    budget: u32,
    step: Out<tc_bake_step>,
) -> tc_status {
    call(|| {
        let tc_baker(baker) = baker.get()?;
        let out = step.slot()?;
        source.get()?.lend(baker.grid().up(), |level| {
            let step = baker.step(level, budget, &mut ())?;
            let tile = step.tile.map(|tile| tile.as_bytes());
            out.set(tc_bake_step {
                work: step.work,
                tile: tile.map_or(core::ptr::null(), |tile| tile.as_ptr().cast()),
                tile_bytes: tile.map_or(0, <[u8]>::len),
            })
        })
    })
}

impl tc_bake_def {
    pub(crate) fn settings(&self) -> Result<BakeSettings> {
        let mut settings =
            BakeSettings::for_agent(self.agent_radius, self.agent_height, self.agent_climb);
        settings.max_slope_degrees = self.max_slope_degrees;
        settings.up = up_axis(self.up)?;
        settings.origin = self.origin.checked()?;
        settings.bounds = self.bounds.optional()?.map(tc_aabb::checked).transpose()?;
        settings.cell_size = Some(self.cell_size).filter(|&size| size != 0.0);
        settings.cell_height = Some(self.cell_height).filter(|&height| height != 0.0);
        settings.tile_cells = self.tile_cells;
        settings.border_cells = Some(self.border_cells).filter(|&cells| cells != 0);
        settings.max_edge_length = Some(self.max_edge_length).filter(|&length| length != -1.0);
        settings.max_edge_error_cells = self.max_edge_error_cells;
        settings.min_region_cells = self.min_region_cells;
        settings.merge_region_cells = self.merge_region_cells;
        settings.max_polygon_corners = self.max_polygon_corners;
        settings.detail_spacing_cells = self.detail_spacing_cells;
        settings.detail_error_cells = self.detail_error_cells;
        settings.max_drop = self.max_drop;
        settings.max_jump_length = self.max_jump_length;
        settings.max_jump_height = self.max_jump_height;
        settings.strict_clearance = self.strict_clearance.get();
        Ok(settings)
    }
}
