//! Meshes and heightfields
//!
//! A mesh holds its own copy of its triangles, with their tree. It never changes, and its data can
//! be saved and later used in place.

use core::ffi::c_void;

use trailcast::{HeightfieldData, Limit, Mesh, MeshData, MeshIndices};

use crate::{
    ffi::{
        Bool, Data, Def, Definition, In, Memory, Mut, Object, Out, Ref, Result, Room, invalid,
        object_bytes, require,
    },
    math::{TC_UP_Y, tc_aabb, tc_up, tc_vec3, up_axis},
    status::{call, measure, tc_status},
};

/// Triangles or a heightfield, with their tree.
pub struct tc_mesh(pub(crate) Mesh<&'static [u8]>);

impl Object for tc_mesh {
    const NAME: [u8; 4] = *b"mesh";
}

/// Triangles in buffers of yours, such as a renderer's. Their fronts are anticlockwise.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_mesh_def {
    /// Set by the default.
    pub size: u32,
    /// The first vertex's x, y and z.
    pub positions: In<f32>,
    /// How many vertices there are.
    pub vertex_count: usize,
    /// Bytes from one position to the next: 12.
    pub vertex_stride: usize,
    /// Three for each triangle.
    pub indices: Data,
    /// How many triangles there are.
    pub triangle_count: usize,
    /// The bytes of one index: 4, or else 2.
    pub index_bytes: usize,
    /// One for each triangle, or NULL.
    pub materials: In<u16>,
    /// Half the memory, for slower rays.
    pub compact: Bool,
    /// Makes `tc_mesh_get_triangle` fast.
    pub indexed: Bool,
}

impl Definition for tc_mesh_def {}

/// A grid of heights. A row runs along +x from the origin, and rows follow along +z, or +y if z is
/// up. Cell `n` is triangles `2n` and `2n + 1`, split by the diagonal from its lowest corner.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_heightfield_def {
    /// Set by the default.
    pub size: u32,
    /// Row by row.
    pub heights: In<f32>,
    /// The heights in a row.
    pub columns: usize,
    /// How many rows there are.
    pub rows: usize,
    /// Along a row, and between rows: 1 and 1.
    pub spacing: [f32; 2],
    /// The axis of the heights.
    pub up: tc_up,
    /// A flag for each triangle, or NULL.
    pub holes: In<Bool>,
    /// One for each triangle, or NULL.
    pub materials: In<u16>,
}

impl Definition for tc_heightfield_def {}

/// What `tc_mesh_get_info` gives.
#[repr(C)]
pub struct tc_mesh_info {
    /// Around all the triangles.
    pub bounds: tc_aabb,
    /// A heightfield's holes count too.
    pub triangle_count: usize,
    /// What to save, for `tc_mesh_open`.
    pub data: *const c_void,
    /// Its length.
    pub data_bytes: usize,
}

/// No triangles, packed positions and 32-bit indices.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mesh_def_default() -> tc_mesh_def {
    tc_mesh_def {
        size: tc_mesh_def::SIZE,
        positions: In::NULL,
        vertex_count: 0,
        vertex_stride: 12,
        indices: Data::NULL,
        triangle_count: 0,
        index_bytes: 4,
        materials: In::NULL,
        compact: false.into(),
        indexed: false.into(),
    }
}

/// The memory to build a mesh in. Its data usually takes about half of this.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mesh_bytes(def: Def<tc_mesh_def>) -> usize {
    measure(|| Ok(object_bytes::<tc_mesh>(def.get()?.data()?.storage_bytes())))
}

/// The scratch to build it with.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mesh_scratch_bytes(def: Def<tc_mesh_def>) -> usize {
    measure(|| Ok(def.get()?.data()?.scratch_bytes().max(1).next_multiple_of(8)))
}

/// Builds a mesh. Your buffers aren't needed afterwards.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mesh_create(
    def: Def<tc_mesh_def>,
    memory: Memory,
    bytes: usize,
    scratch: Memory,
    scratch_bytes: usize,
    mesh: Out<Mut<tc_mesh>>,
) -> tc_status {
    call(|| {
        let data = def.get()?.data()?;
        // SAFETY: each is the caller's length for it, and only the memory is kept.
        let (memory, scratch) = unsafe { (memory.claim(bytes)?, scratch.claim(scratch_bytes)?) };
        Room::create(memory, data.storage_bytes(), mesh, |storage| {
            Ok(tc_mesh(Mesh::build(&data, storage, scratch)?.into_shared()))
        })
    })
}

/// No heights, a spacing of 1, and y up.
#[unsafe(no_mangle)]
pub extern "C" fn tc_heightfield_def_default() -> tc_heightfield_def {
    tc_heightfield_def {
        size: tc_heightfield_def::SIZE,
        heights: In::NULL,
        columns: 0,
        rows: 0,
        spacing: [1.0; 2],
        up: TC_UP_Y,
        holes: In::NULL,
        materials: In::NULL,
    }
}

/// The memory that a heightfield takes.
#[unsafe(no_mangle)]
pub extern "C" fn tc_heightfield_bytes(def: Def<tc_heightfield_def>) -> usize {
    measure(|| Ok(object_bytes::<tc_mesh>(def.get()?.data()?.storage_bytes())))
}

/// Builds a heightfield, which is a mesh like any other.
#[unsafe(no_mangle)]
pub extern "C" fn tc_heightfield_create(
    def: Def<tc_heightfield_def>,
    memory: Memory,
    bytes: usize,
    mesh: Out<Mut<tc_mesh>>,
) -> tc_status {
    call(|| {
        let data = def.get()?.data()?;
        // SAFETY: it is the caller's length for the object's memory.
        Room::create(unsafe { memory.claim(bytes) }?, data.storage_bytes(), mesh, |storage| {
            Ok(tc_mesh(Mesh::heightfield(&data, storage)?.into_shared()))
        })
    })
}

/// The few bytes of memory that `tc_mesh_open` takes.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mesh_open_bytes() -> usize {
    object_bytes::<tc_mesh>(0)
}

/// Checks a mesh's data, such as a `.mesh` file in flash, and uses it in place.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mesh_open(
    data: Data,
    data_bytes: usize,
    memory: Memory,
    bytes: usize,
    mesh: Out<Mut<tc_mesh>>,
) -> tc_status {
    call(|| {
        // SAFETY: each is the caller's length for it, and both last as long as the object.
        let (data, memory) = unsafe { (data.stored(data_bytes)?, memory.claim(bytes)?) };
        Room::create(memory, 0, mesh, |_| Ok(tc_mesh(Mesh::from_bytes(data)?)))
    })
}

/// A mesh's bounds and data.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mesh_get_info(mesh: Ref<tc_mesh>, info: Out<tc_mesh_info>) -> tc_status {
    call(|| {
        let tc_mesh(mesh) = mesh.get()?;
        info.slot()?.set(tc_mesh_info {
            bounds: mesh.bounds().into(),
            triangle_count: mesh.triangle_count(),
            data: mesh.as_bytes().as_ptr().cast(),
            data_bytes: mesh.as_bytes().len(),
        })
    })
}

/// Writes a triangle's three corners. It searches the mesh, unless that is a heightfield or is
/// `indexed`. A hole is refused.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mesh_get_triangle(
    mesh: Ref<tc_mesh>,
    triangle: u32,
    corners: Out<tc_vec3>,
) -> tc_status {
    call(|| {
        let found = mesh.get()?.0.triangle(triangle);
        let found = found.ok_or(invalid("a triangle's index", "that of one in the mesh"))?;
        // SAFETY: the header asks for room for three.
        unsafe { corners.slice(3) }?.copy_from_slice(&found.map(tc_vec3::from));
        Ok(())
    })
}

impl tc_mesh_def {
    pub(crate) fn data(&self) -> Result<MeshData<'_>> {
        let Self { vertex_count, vertex_stride, triangle_count: count, .. } = *self;
        let is_stride = vertex_stride >= 12 && vertex_stride.is_multiple_of(4);
        require(is_stride, "a vertex's stride", "a multiple of 4, and at least 12")?;
        if count > Limit::MeshTriangles.maximum() {
            return Err(trailcast::Error::Limit(Limit::MeshTriangles).into());
        }
        let stride = vertex_stride / 4;
        let last_start = vertex_count.checked_sub(1).map(|last| last.saturating_mul(stride));
        // SAFETY: the lengths follow from the caller's counts. The floats end with the last
        // position.
        let (floats, indices, materials) = unsafe {
            let indices = match self.index_bytes {
                2 => MeshIndices::U16(self.indices.of().slice(count)?),
                4 => MeshIndices::U32(self.indices.of().slice(count)?),
                _ => return Err(invalid("the bytes of an index", "2 or 4")),
            };
            let floats = self.positions.slice(last_start.map_or(0, |at| at.saturating_add(3)))?;
            (floats, indices, self.materials.optional_slice(count)?)
        };
        let data = MeshData::strided(floats, stride, indices).with_materials(materials);
        Ok(data.compact(self.compact.get()).indexed(self.indexed.get()))
    }
}

impl tc_heightfield_def {
    fn data(&self) -> Result<HeightfieldData<'_>> {
        let size = [self.columns, self.rows];
        // SAFETY: it is the caller's size for these arrays.
        let (heights, holes, materials) =
            unsafe { grid(size, self.heights, self.holes, self.materials) }?;
        let data = HeightfieldData::new(heights, self.columns, self.spacing);
        Ok(data.with_holes(holes).with_materials(materials).with_up(up_axis(self.up)?))
    }
}

/// The heights of a grid, and the holes and materials of its triangles.
///
/// # Safety
/// The size is what the caller gave for these arrays, and the slices don't outlive the call.
pub(crate) unsafe fn grid<'a>(
    [columns, rows]: [usize; 2],
    heights: In<f32>,
    holes: In<Bool>,
    materials: In<u16>,
) -> Result<(&'a [f32], &'a [bool], &'a [u16])> {
    if columns.max(rows) > Limit::HeightfieldSide.maximum() {
        return Err(trailcast::Error::Limit(Limit::HeightfieldSide).into());
    }
    let triangles = 2 * columns.saturating_sub(1) * rows.saturating_sub(1);
    // SAFETY: the lengths follow from the caller's size.
    unsafe {
        let holes = Bool::as_bools(holes.optional_slice(triangles)?)?;
        Ok((heights.slice(columns * rows)?, holes, materials.optional_slice(triangles)?))
    }
}
