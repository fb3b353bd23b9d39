//! The scene: its memory, and adding and removing meshes and shapes.

use bytemuck::{Pod, Zeroable};

use super::{Mesh, MeshHandle, Shape, ShapeHandle, shape::StoredShape};
use crate::{
    bvh::{DynamicTree, MeshTree},
    error::{Buffer, Error, Limit, Result},
    math::{Aabb, Vec3},
    memory::{Arena, Heap, Index, NONE, Pool, Storage, StorageMut, Usage},
};

/// What a scene has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SceneSize {
    shapes: usize,
    meshes: usize,
    mesh_bytes: usize,
}

impl SceneSize {
    /// Room for so many shapes and meshes, and for `mesh_bytes` of copied meshes: the sum of their
    /// [`Mesh::as_bytes`] lengths.
    pub const fn new(shapes: usize, meshes: usize, mesh_bytes: usize) -> Self {
        Self { shapes, meshes, mesh_bytes }
    }

    /// Room for a copy of each of these meshes, and one shape for each.
    pub fn of<'a, M: Storage + 'a>(meshes: impl IntoIterator<Item = &'a Mesh<M>>) -> Self {
        meshes.into_iter().fold(Self::new(0, 0, 0), |size, mesh| {
            let mesh_bytes = size.mesh_bytes.saturating_add(mesh.as_bytes().len());
            Self::new(size.shapes + 1, size.meshes + 1, mesh_bytes)
        })
    }

    /// The bytes of storage that such a scene takes, or 0 if no scene can be so large.
    pub fn bytes(&self) -> usize {
        let mut arena = Arena::unlimited(Buffer::SceneStorage);
        let tables = Tables::new(&mut arena, self);
        tables.map_or(0, |_| arena.used().saturating_add(self.mesh_bytes).saturating_add(3) & !3)
    }
}

/// How full each part of a scene is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneUsage {
    /// Slots for shapes.
    pub shapes: Usage,
    /// Slots for meshes.
    pub meshes: Usage,
    /// Bytes for copies of meshes.
    pub mesh_bytes: Usage,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StoredMesh {
    /// Where it starts in the read-only bytes, or [`NONE`] if it is in the pool.
    rom_offset: u32,
    users: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tables {
    /// A shape is the leaf with its slot's number. Shapes with no triangles are left out.
    pub(super) tree: DynamicTree,
    pub(super) shapes: Pool<StoredShape>,
    shapes_by_id: Index,
    meshes: Pool<StoredMesh>,
    mesh_pool: Heap,
}

impl Tables {
    fn new(arena: &mut Arena, size: &SceneSize) -> Result<Self> {
        Limit::SceneSlots.check(size.shapes.max(size.meshes))?;
        Ok(Self {
            tree: DynamicTree::new(arena, size.shapes)?,
            shapes: Pool::new(Buffer::Shapes, arena, size.shapes)?,
            shapes_by_id: Index::new(arena, size.shapes)?,
            meshes: Pool::new(Buffer::Meshes, arena, size.meshes)?,
            mesh_pool: Heap::new(Buffer::MeshPool, arena, size.meshes)?,
        })
    }
}

/// Shapes in a world, to cast rays through and to bake.
///
/// `S` holds the tables and the meshes that were copied in. `R` is read-only bytes, such as flash,
/// whose meshes are used in place. Queries take `&self`, so threads can share a scene.
///
/// ```
/// use trailcast::{Hit, HitBuffer, Mesh, MeshData, Query, Ray, Response, Scene, SceneSize, Shape};
///
/// const GLASS: u32 = 0;
/// let meshes = [2.0, 5.0].map(|x| {
///     let corners = [[x, -1., -1.], [x, -1., 1.], [x, 1., 0.]];
///     let data = MeshData::new(&corners, &[[0, 1, 2]]);
///     Mesh::build(&data, vec![0; data.storage_bytes()], &mut vec![0; data.scratch_bytes()]).unwrap()
/// });
/// let size = SceneSize::of(&meshes);
/// let mut scene = Scene::new(&size, vec![0; size.bytes()])?;
/// for (id, mesh) in (0..).zip(&meshes) {
///     let mesh = scene.add_mesh(mesh)?;
///     scene.add_shape(&Shape::new(id, mesh))?;
/// }
///
/// let bullet = Query::new().filter(|shape: &Shape| match shape.id {
///     GLASS => Response::Touch,
///     _ => Response::Block,
/// });
/// let mut hits = HitBuffer::new([Hit::EMPTY; 8]);
/// scene.raycast(&Ray::new([0., 0., 0.], [1., 0., 0.], 100.0)?, &bullet, &mut hits);
/// assert_eq!(hits.touches()[0].distance, 2.0);
/// assert_eq!(hits.block().unwrap().distance, 5.0);
/// # Ok::<(), trailcast::Error>(())
/// ```
#[derive(Debug)]
pub struct Scene<S, R = &'static [u8]> {
    pub(super) storage: S,
    rom: R,
    pub(super) tables: Tables,
    /// Counts the edits that queries can see.
    pub(super) revision: u64,
}

impl<S: StorageMut> Scene<S> {
    /// An empty scene. Storage beyond [`SceneSize::bytes`] is more room for meshes.
    ///
    /// # Errors
    /// The storage is too small or misaligned.
    pub fn new(size: &SceneSize, storage: S) -> Result<Self> {
        Self::with_rom(size, storage, &[])
    }
}

impl<S: StorageMut, R: Storage> Scene<S, R> {
    /// An empty scene that can also [use meshes in place](Self::add_mesh_in_place) in `rom`.
    ///
    /// # Errors
    /// The storage is too small or misaligned.
    pub fn with_rom(size: &SceneSize, mut storage: S, rom: R) -> Result<Self> {
        let mut arena = Arena::new(Buffer::SceneStorage, storage.bytes())?;
        arena.check_room(size.bytes())?;
        let tables = Tables::new(&mut arena, size)?;
        tables.tree.clear(storage.bytes_mut());
        tables.shapes_by_id.clear(storage.bytes_mut());
        Ok(Self { storage, rom, tables, revision: 0 })
    }

    /// Copies a mesh into the scene's pool. No query sees it until a shape uses it.
    ///
    /// # Errors
    /// There is no slot or no room for it.
    pub fn add_mesh(&mut self, mesh: &Mesh<impl Storage>) -> Result<MeshHandle> {
        let (bytes, Tables { meshes, mesh_pool, .. }) =
            (self.storage.bytes_mut(), &mut self.tables);
        mesh_pool.check_room(mesh.as_bytes().len(), 0)?;
        let handle = meshes.insert(bytes, StoredMesh { rom_offset: NONE, users: 0 })?;
        mesh_pool.store(bytes, handle.slot(), mesh.as_bytes())?;
        Ok(handle)
    }

    /// Checks the mesh that starts `offset` bytes into the read-only bytes, and uses it there.
    ///
    /// # Errors
    /// There is no slot for it, or no sound mesh starts there.
    pub fn add_mesh_in_place(&mut self, offset: u32) -> Result<MeshHandle> {
        MeshTree::check(self.rom.bytes().get(offset as usize..).unwrap_or_default())?;
        let mesh = StoredMesh { rom_offset: offset, users: 0 };
        self.tables.meshes.insert(self.storage.bytes_mut(), mesh)
    }

    /// Removes a mesh. Its room in the pool is reused.
    ///
    /// # Errors
    /// The handle is stale, or a shape still uses the mesh.
    pub fn remove_mesh(&mut self, handle: MeshHandle) -> Result<()> {
        let (bytes, Tables { meshes, mesh_pool, .. }) =
            (self.storage.bytes_mut(), &mut self.tables);
        if meshes.get(bytes, handle)?.users > 0 {
            return Err(Error::MeshInUse);
        }
        if meshes.remove(bytes, handle)?.rom_offset == NONE {
            mesh_pool.free(bytes, handle.slot());
        }
        Ok(())
    }

    /// Adds a shape, which queries see at once.
    ///
    /// # Errors
    /// There is no slot for it, its id is taken, or its mesh's handle is stale.
    pub fn add_shape(&mut self, shape: &Shape) -> Result<ShapeHandle> {
        self.tables.meshes.get(self.storage.bytes(), shape.mesh)?;
        if self.find_shape(shape.id).is_some() {
            return Err(Error::DuplicateId(shape.id));
        }
        let bounds = self.mesh_bounds(shape.mesh.slot());
        let (bytes, tables) = (self.storage.bytes_mut(), &mut self.tables);
        let handle = tables.shapes.insert(bytes, StoredShape::new(shape))?;
        tables.shapes_by_id.insert(bytes, shape.id.into(), handle.slot());
        tables.meshes.values_mut(bytes)[shape.mesh.slot() as usize].users += 1;
        if !bounds.is_empty() {
            tables.tree.insert(bytes, handle.slot(), &bounds);
        }
        self.revision += 1;
        Ok(handle)
    }

    /// Removes a shape and returns it. Its mesh stays.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn remove_shape(&mut self, handle: ShapeHandle) -> Result<Shape> {
        let shape = self.shape(handle)?;
        let bounds = self.mesh_bounds(shape.mesh.slot());
        let (bytes, tables) = (self.storage.bytes_mut(), &mut self.tables);
        tables.shapes.remove(bytes, handle)?;
        tables.shapes_by_id.remove(bytes, shape.id.into(), handle.slot());
        tables.meshes.values_mut(bytes)[shape.mesh.slot() as usize].users -= 1;
        if !bounds.is_empty() {
            tables.tree.remove(bytes, handle.slot());
        }
        self.revision += 1;
        Ok(shape)
    }
}

impl<S: Storage, R: Storage> Scene<S, R> {
    /// The shape that a handle names.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn shape(&self, handle: ShapeHandle) -> Result<Shape> {
        self.tables.shapes.get(self.storage.bytes(), handle).map(StoredShape::unpack)
    }

    /// The shape that has this id.
    pub fn find_shape(&self, id: u32) -> Option<ShapeHandle> {
        let (bytes, Tables { shapes, shapes_by_id, .. }) = (self.storage.bytes(), &self.tables);
        let has_id =
            |slot| shapes.values(bytes).get(slot as usize).is_some_and(|shape| shape.id == id);
        shapes.handle_at(bytes, shapes_by_id.find(bytes, id.into(), has_id)?)
    }

    /// Every shape, in no set order.
    pub fn shapes(&self) -> impl Iterator<Item = (ShapeHandle, Shape)> {
        self.tables
            .shapes
            .iter(self.storage.bytes())
            .map(|(handle, shape)| (handle, shape.unpack()))
    }

    /// The corners of each of a shape's triangles, in no set order.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn triangles(&self, shape: ShapeHandle) -> Result<impl Iterator<Item = [Vec3; 3]>> {
        let tree = self.mesh_tree(self.shape(shape)?.mesh.slot());
        Ok(tree.into_iter().flat_map(MeshTree::triangles).map(|(_, corners)| corners))
    }

    /// A box around all shapes.
    pub fn bounds(&self) -> Aabb {
        self.tables.tree.bounds(self.storage.bytes())
    }

    /// How full the scene is, and has been.
    pub fn usage(&self) -> SceneUsage {
        let Tables { shapes, meshes, mesh_pool, .. } = &self.tables;
        SceneUsage { shapes: shapes.usage(), meshes: meshes.usage(), mesh_bytes: mesh_pool.usage() }
    }

    /// The tree of the mesh in a filled slot.
    #[inline]
    pub(super) fn mesh_tree(&self, slot: u32) -> Option<MeshTree<'_>> {
        let bytes = self.storage.bytes();
        MeshTree::view(match self.tables.meshes.values(bytes).get(slot as usize)?.rom_offset {
            NONE => self.tables.mesh_pool.block(bytes, slot),
            offset => self.rom.bytes().get(offset as usize..)?,
        })
    }

    pub(super) fn mesh_bounds(&self, slot: u32) -> Aabb {
        self.mesh_tree(slot).map_or(Aabb::EMPTY, |tree| tree.bounds())
    }
}
