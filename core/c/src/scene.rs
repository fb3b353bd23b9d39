//! Scenes
//!
//! Queries see every edit at once, so there is nothing to flush.

use trailcast::{HeightfieldPatch, Scene, SceneSize};

use crate::{
    ffi::{
        Bool, Data, Def, Definition, In, Memory, Mut, Object, Out, Ref, Result, Room, object_bytes,
        require,
    },
    hull::tc_hull,
    math::{tc_aabb, tc_transform, tc_usage},
    mesh::{grid, tc_mesh, tc_mesh_def},
    shape::{TC_ANY_NUMBER, tc_hull_id, tc_mesh_id, tc_shape_def, tc_shape_id},
    status::{call, measure, tc_status},
};

pub(crate) type CoreScene = Scene<&'static mut [u8]>;

/// Shapes in a world, to query and to bake.
pub struct tc_scene {
    pub(crate) scene: CoreScene,
    in_place: &'static [u8],
    /// Where the search for an unused number starts.
    next_number: u32,
}

impl Object for tc_scene {
    const NAME: [u8; 4] = *b"scen";
}

const FIRST_CHOSEN_NUMBER: u32 = 1 << 31;

/// What a scene has room for.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_scene_def {
    /// Set by the default.
    pub size: u32,
    /// 1024 by default.
    pub max_shapes: usize,
    /// Meshes and hulls together: 64.
    pub max_meshes: usize,
    /// The sum of their `data_bytes`: 0.
    pub mesh_bytes: usize,
    /// Meshes and hulls within this aren't copied.
    pub in_place: Data,
    /// It must last as long as the scene.
    pub in_place_bytes: usize,
}

impl Definition for tc_scene_def {}

/// New heights for a rectangle of a heightfield.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_patch_def {
    /// Set by the default.
    pub size: u32,
    /// Of the first height that is replaced.
    pub first_column: usize,
    /// Likewise.
    pub first_row: usize,
    /// Row by row.
    pub heights: In<f32>,
    /// The heights in a row of the patch.
    pub columns: usize,
    /// How many rows it has.
    pub rows: usize,
    /// For each of its triangles, or NULL to keep.
    pub holes: In<Bool>,
    /// Likewise.
    pub materials: In<u16>,
}

impl Definition for tc_patch_def {}

/// What `tc_scene_get_info` gives.
#[repr(C)]
pub struct tc_scene_info {
    /// Around all shapes but planes.
    pub bounds: tc_aabb,
    /// Slots for shapes.
    pub shapes: tc_usage,
    /// Slots for meshes and hulls.
    pub meshes: tc_usage,
    /// Bytes for their copies.
    pub mesh_bytes: tc_usage,
}

/// Room for 1024 shapes, and no bytes for meshes.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_def_default() -> tc_scene_def {
    tc_scene_def {
        size: tc_scene_def::SIZE,
        max_shapes: 1024,
        max_meshes: 64,
        mesh_bytes: 0,
        in_place: Data::NULL,
        in_place_bytes: 0,
    }
}

/// The memory that a scene takes. Any more is room for meshes.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_bytes(def: Def<tc_scene_def>) -> usize {
    measure(|| Ok(object_bytes::<tc_scene>(def.get()?.scene_size()?.storage_bytes())))
}

/// Makes an empty scene.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_create(
    def: Def<tc_scene_def>,
    memory: Memory,
    bytes: usize,
    scene: Out<Mut<tc_scene>>,
) -> tc_status {
    call(|| {
        let def = def.get()?;
        let size = def.scene_size()?;
        // SAFETY: each is the caller's length for it, and both last as long as the object.
        let (in_place, memory) =
            unsafe { (def.in_place.of().slice(def.in_place_bytes)?, memory.claim(bytes)?) };
        Room::create(memory, size.storage_bytes(), scene, |storage| {
            let scene = Scene::with_rom(&size, storage, in_place)?;
            Ok(tc_scene { scene, in_place, next_number: FIRST_CHOSEN_NUMBER })
        })
    })
}

/// Makes a scene a copy of another of any size that fits: to grow one, or for rollback. Ids mean
/// the same in both. They must have the same `in_place`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_copy(scene: Mut<tc_scene>, original: Ref<tc_scene>) -> tc_status {
    call(|| {
        let (copy, original) = scene.with_original(&original)?;
        copy.scene.copy_from(&original.scene)?;
        copy.next_number = original.next_number;
        Ok(())
    })
}

/// A scene's bounds, and how full it is.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_get_info(scene: Ref<tc_scene>, info: Out<tc_scene_info>) -> tc_status {
    call(|| {
        let scene = &scene.get()?.scene;
        let usage = scene.usage();
        info.slot()?.set(tc_scene_info {
            bounds: scene.bounds().into(),
            shapes: usage.shapes.into(),
            meshes: usage.meshes.into(),
            mesh_bytes: usage.mesh_bytes.into(),
        })
    })
}

/// Adds a mesh for shapes to share. It is copied, unless its data is within the scene's `in_place`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_add_mesh(
    scene: Mut<tc_scene>,
    mesh: Ref<tc_mesh>,
    id: Out<tc_mesh_id>,
) -> tc_status {
    call(|| {
        let tc_scene { scene, in_place, .. } = scene.get()?;
        let tc_mesh(mesh) = mesh.get()?;
        id.slot()?.set(From::from(match offset_in(in_place, mesh.as_bytes()) {
            Some(offset) => scene.add_mesh_in_place(offset)?,
            None => scene.add_mesh(mesh)?,
        }))
    })
}

/// Removes a mesh that no shape uses.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_remove_mesh(scene: Mut<tc_scene>, id: tc_mesh_id) -> tc_status {
    call(|| Ok(scene.get()?.scene.remove_mesh(id.into())?))
}

/// Moves the vertices of a mesh that was copied in, and isn't compact. Its triangles stay the same.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_refit_mesh(
    scene: Mut<tc_scene>,
    id: tc_mesh_id,
    def: Def<tc_mesh_def>,
) -> tc_status {
    call(|| Ok(scene.get()?.scene.refit_mesh(id.into(), &def.get()?.data()?)?))
}

/// No heights.
#[unsafe(no_mangle)]
pub extern "C" fn tc_patch_def_default() -> tc_patch_def {
    tc_patch_def {
        size: tc_patch_def::SIZE,
        first_column: 0,
        first_row: 0,
        heights: In::NULL,
        columns: 0,
        rows: 0,
        holes: In::NULL,
        materials: In::NULL,
    }
}

/// Replaces a rectangle of a heightfield that was copied in.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_edit_heights(
    scene: Mut<tc_scene>,
    id: tc_mesh_id,
    patch: Def<tc_patch_def>,
) -> tc_status {
    call(|| {
        let &tc_patch_def {
            first_column, first_row, heights, columns, rows, holes, materials, ..
        } = patch.get()?;
        // SAFETY: it is the caller's size for these arrays.
        let (heights, holes, materials) =
            unsafe { grid([columns, rows], heights, holes, materials) }?;
        let patch = HeightfieldPatch::new([first_column, first_row], heights, columns);
        let patch = patch.with_holes(holes).with_materials(materials);
        Ok(scene.get()?.scene.edit_heights(id.into(), &patch)?)
    })
}

/// Adds a hull, as `tc_scene_add_mesh` adds a mesh.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_add_hull(
    scene: Mut<tc_scene>,
    hull: Ref<tc_hull>,
    id: Out<tc_hull_id>,
) -> tc_status {
    call(|| {
        let tc_scene { scene, in_place, .. } = scene.get()?;
        let tc_hull(hull) = hull.get()?;
        id.slot()?.set(From::from(match offset_in(in_place, hull.as_bytes()) {
            Some(offset) => scene.add_hull_in_place(offset)?,
            None => scene.add_hull(hull)?,
        }))
    })
}

/// Removes a hull that no shape uses.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_remove_hull(scene: Mut<tc_scene>, id: tc_hull_id) -> tc_status {
    call(|| Ok(scene.get()?.scene.remove_hull(id.into())?))
}

/// Adds a shape. `id` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_add_shape(
    scene: Mut<tc_scene>,
    def: Def<tc_shape_def>,
    id: Out<tc_shape_id>,
) -> tc_status {
    call(|| {
        let tc_scene { scene, next_number, .. } = scene.get()?;
        let id = id.optional()?;
        let mut numbers = (*next_number..TC_ANY_NUMBER).chain(FIRST_CHOSEN_NUMBER..);
        let unused = numbers.find(|&number| scene.find_shape(number).is_none()).unwrap_or_default();
        let shape = def.get()?.shape(unused)?;
        let handle = scene.add_shape(&shape)?;
        *next_number = unused + u32::from(shape.id == unused);
        id.set(handle.into())
    })
}

/// Removes a shape. Its mesh or hull stays in the scene.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_remove_shape(scene: Mut<tc_scene>, id: tc_shape_id) -> tc_status {
    call(|| Ok(scene.get()?.scene.remove_shape(id.into()).map(drop)?))
}

/// Writes all about a shape over `def`, whose `size` must be set. `bounds` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_get_shape(
    scene: Ref<tc_scene>,
    id: tc_shape_id,
    def: Out<tc_shape_def>,
    bounds: Out<tc_aabb>,
) -> tc_status {
    call(|| {
        let scene = &scene.get()?.scene;
        def.as_definition().get()?;
        bounds.optional()?.set(scene.shape_bounds(id.into())?.into())?;
        def.slot()?.set(scene.shape(id.into())?.into())
    })
}

/// Changes anything about a shape, and keeps its id. With `TC_ANY_NUMBER` it keeps its number.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_set_shape(
    scene: Mut<tc_scene>,
    id: tc_shape_id,
    def: Def<tc_shape_def>,
) -> tc_status {
    call(|| {
        let scene = &mut scene.get()?.scene;
        let shape = def.get()?.shape(scene.shape(id.into())?.id)?;
        Ok(scene.replace_shape(id.into(), &shape)?)
    })
}

/// Moves a shape.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_set_transform(
    scene: Mut<tc_scene>,
    id: tc_shape_id,
    transform: In<tc_transform>,
) -> tc_status {
    call(|| Ok(scene.get()?.scene.set_transform(id.into(), transform.get()?.into())?))
}

/// Builds the scene's tree anew, which makes queries faster. Call it after loading a level.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_rebuild_tree(scene: Mut<tc_scene>) -> tc_status {
    call(|| scene.get().map(|it| it.scene.rebuild_tree()))
}

impl tc_scene_def {
    fn scene_size(&self) -> Result<SceneSize> {
        let size =
            SceneSize::new(self.max_shapes, self.max_meshes, self.mesh_bytes).with_user_data();
        let expected = "under 4 GiB, with 2^20 shapes and meshes at most";
        require(size.storage_bytes() > 0, "a scene", expected).map(|()| size)
    }
}

/// Where `part` starts in `whole`, if it lies within that.
fn offset_in(whole: &[u8], part: &[u8]) -> Option<u32> {
    let offset = part.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
    u32::try_from(offset).ok().filter(|_| whole.len().saturating_sub(offset) >= part.len())
}
