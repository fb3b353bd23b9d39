//! The scene: its memory, and adding, moving and removing shapes.

use super::{Mesh, Shape, ShapeHandle, assets::Asset, posed::Placed, shape::StoredShape};
use crate::{
    bvh::DynamicTree,
    error::{Buffer, Error, Limit, Result, require},
    geometry::Hull,
    math::{Aabb, IntoVec3, MAX_COORDINATE, Transform, Vec3},
    memory::{Heap, Index, Layout, Pool, Storage, StorageMut, Usage, addressable},
};

/// What a scene has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct SceneSize {
    shapes: usize,
    meshes: usize,
    mesh_bytes: usize,
}

impl SceneSize {
    /// Room for so many shapes, so many meshes and hulls, and `mesh_bytes` for copies of those: the
    /// sum of their [`Mesh::as_bytes`] and [`Hull::as_bytes`] lengths.
    pub const fn new(shapes: usize, meshes: usize, mesh_bytes: usize) -> Self {
        Self { shapes, meshes, mesh_bytes }
    }

    /// Room for a copy of each of these meshes, and one shape for each.
    pub fn of<'a, M: Storage + 'a>(meshes: impl IntoIterator<Item = &'a Mesh<M>>) -> Self {
        meshes.into_iter().fold(Self::new(0, 0, 0), |size, mesh| size.and_copy_of(mesh.as_bytes()))
    }

    /// Also room for a copy of this hull, and a shape for it.
    pub fn and_hull(self, hull: &Hull<impl Storage>) -> Self {
        self.and_copy_of(hull.as_bytes())
    }

    /// Also room for so many more shapes.
    pub const fn and_shapes(self, shapes: usize) -> Self {
        Self { shapes: self.shapes.saturating_add(shapes), ..self }
    }

    fn and_copy_of(self, bytes: &[u8]) -> Self {
        Self::new(
            self.shapes,
            self.meshes.saturating_add(1),
            self.mesh_bytes.saturating_add(bytes.len()),
        )
        .and_shapes(1)
    }

    /// The bytes of storage that such a scene takes, or 0 if none can be so large.
    pub const fn storage_bytes(&self) -> usize {
        if self.check().is_ok() { addressable(self.need()) } else { 0 }
    }

    const fn check(&self) -> Result<usize> {
        Limit::SceneSlots.check(if self.shapes > self.meshes { self.shapes } else { self.meshes })
    }

    const fn need(&self) -> usize {
        let mut layout = Layout::MEASURE;
        Tables::new(&mut layout, self);
        layout.bytes_with(self.mesh_bytes)
    }
}

/// How full each part of a scene is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct SceneUsage {
    /// Slots for shapes.
    pub shapes: Usage,
    /// Slots for meshes and hulls.
    pub meshes: Usage,
    /// Bytes for copies of those.
    pub mesh_bytes: Usage,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tables {
    /// A shape is the leaf with its slot's number. Shapes with no triangles are left out.
    pub(super) tree: DynamicTree,
    pub(super) shapes: Pool<StoredShape>,
    shapes_by_id: Index,
    pub(super) assets: Pool<Asset>,
    pub(super) pool: Heap,
}

impl Tables {
    const fn new(layout: &mut Layout, size: &SceneSize) -> Self {
        let shapes = Pool::new(Buffer::Shapes, layout, size.shapes);
        layout.skip_to_cache_line();
        Self {
            tree: DynamicTree::new(layout, size.shapes),
            shapes,
            shapes_by_id: Index::new(layout, size.shapes),
            assets: Pool::new(Buffer::Meshes, layout, size.meshes),
            pool: Heap::new(Buffer::MeshPool, layout, size.meshes),
        }
    }
}

/// Shapes in a world, to query and to bake.
///
/// `S` holds the tables, and the meshes and hulls that were copied in. `R` is read-only bytes, such
/// as flash, whose meshes and hulls are used in place. Queries take `&self`, so threads can share a
/// scene.
///
/// ```
/// use trailcast::{Geometry, Hit, HitBuffer, Query, Ray, Response, Scene, SceneSize, Shape};
///
/// const GLASS: u32 = 0;
/// const WALL: u32 = 1;
/// let size = SceneSize::new(2, 0, 0);
/// let mut scene = Scene::new(&size, vec![0; size.storage_bytes()])?;
/// scene.add_shape(&Shape::new(GLASS, Geometry::cuboid([0., 1., 1.])).at([2., 0., 0.]))?;
/// scene.add_shape(&Shape::new(WALL, Geometry::cuboid([1., 4., 4.])).at([6., 0., 0.]))?;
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
#[derive(Clone, Debug)]
pub struct Scene<S, R = &'static [u8]> {
    pub(super) storage: S,
    pub(super) rom: R,
    pub(super) tables: Tables,
    /// Counts the edits of static shapes, and of dynamic ones.
    pub(super) edits: [u64; 2],
}

impl<S: StorageMut> Scene<S> {
    /// An empty scene. Storage beyond [`SceneSize::storage_bytes`] is more room for meshes.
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
        size.check()?;
        let mut layout = Layout::over(Buffer::SceneStorage, storage.bytes(), size.need())?;
        let mut tables = Tables::new(&mut layout, size);
        tables.tree.clear(storage.bytes_mut());
        tables.shapes_by_id.clear(storage.bytes_mut());
        Ok(Self { storage, rom, tables, edits: [0; 2] })
    }

    /// Adds a shape, which queries see at once.
    ///
    /// # Errors
    /// There is no slot for it, its id is taken, its mesh's or hull's handle is stale, or its size
    /// or transform is unsound.
    pub fn add_shape(&mut self, shape: &Shape) -> Result<ShapeHandle> {
        let bounds = self.checked_bounds(shape)?;
        self.check_unused(shape.id)?;
        let stored = StoredShape::new(shape, !bounds.is_empty());
        let handle = self.tables.shapes.insert(self.storage.bytes_mut(), stored)?;
        self.register(handle.slot(), &stored, &bounds);
        Ok(handle)
    }

    /// Removes a shape and returns it. Its mesh or hull stays.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn remove_shape(&mut self, handle: ShapeHandle) -> Result<Shape> {
        let stored = self.tables.shapes.remove(self.storage.bytes_mut(), handle)?;
        self.unregister(handle.slot(), &stored);
        Ok(stored.unpack())
    }

    /// Puts a shape at another position. It keeps its rotation and its scale.
    ///
    /// # Errors
    /// The handle is stale, or the position is out of range.
    pub fn move_shape(&mut self, handle: ShapeHandle, position: impl IntoVec3) -> Result<()> {
        self.replace_shape(handle, &self.shape(handle)?.at(position))
    }

    /// Gives a shape another position, rotation and scale.
    ///
    /// # Errors
    /// The handle is stale, or the transform is unsound.
    pub fn set_transform(&mut self, handle: ShapeHandle, transform: Transform) -> Result<()> {
        self.replace_shape(handle, &self.shape(handle)?.with_transform(transform))
    }

    /// Changes anything about a shape, and keeps its handle.
    ///
    /// # Errors
    /// The handle is stale, or [`Self::add_shape`] would refuse the new shape.
    pub fn replace_shape(&mut self, handle: ShapeHandle, shape: &Shape) -> Result<()> {
        let slot = handle.slot();
        let old = *self.tables.shapes.get(self.storage.bytes(), handle)?;
        let bounds = self.checked_bounds(shape)?;
        if shape.id != old.id {
            self.check_unused(shape.id)?;
        }
        let new = StoredShape::new(shape, !bounds.is_empty());
        self.tables.shapes.values_mut(self.storage.bytes_mut())[slot as usize] = new;
        let listing =
            |stored: &StoredShape| (stored.id, stored.geometry().asset(), stored.motion());
        if old.is_in_tree() && new.is_in_tree() && listing(&old) == listing(&new) {
            self.tables.tree.update(self.storage.bytes_mut(), slot, &bounds);
            self.edits[new.motion() as usize] += 1;
        } else {
            self.unregister(slot, &old);
            self.register(slot, &new, &bounds);
        }
        Ok(())
    }

    /// Improves the scene's tree by so many steps, each of a few microseconds. It changes no
    /// answer.
    ///
    /// Every 256th edit takes a step by itself, which keeps up with shapes that move. After loading
    /// a level, a step for every ten shapes makes queries faster still.
    pub fn repair(&mut self, steps: usize) {
        self.tables.tree.repair(self.storage.bytes_mut(), steps);
    }

    fn register(&mut self, slot: u32, shape: &StoredShape, bounds: &Aabb) {
        let bytes = self.storage.bytes_mut();
        let tables = &mut self.tables;
        tables.shapes_by_id.insert(bytes, shape.id.into(), slot);
        if let Some(asset) = shape.geometry().asset() {
            tables.assets.values_mut(bytes)[asset as usize].users += 1;
        }
        if shape.is_in_tree() {
            tables.tree.insert(bytes, slot, bounds);
        }
        self.edits[shape.motion() as usize] += 1;
    }

    fn unregister(&mut self, slot: u32, shape: &StoredShape) {
        let bytes = self.storage.bytes_mut();
        let tables = &mut self.tables;
        tables.shapes_by_id.remove(bytes, shape.id.into(), slot);
        if let Some(asset) = shape.geometry().asset() {
            tables.assets.values_mut(bytes)[asset as usize].users -= 1;
        }
        if shape.is_in_tree() {
            tables.tree.remove(bytes, slot);
        }
        self.edits[shape.motion() as usize] += 1;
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
        let bytes = self.storage.bytes();
        let Tables { shapes, shapes_by_id, .. } = &self.tables;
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

    /// The corners of each of a shape's triangles, in the world and in no set order. A solid gives
    /// [those of its surface](crate::Convex::triangles).
    ///
    /// # Errors
    /// The handle is stale.
    pub fn triangles(&self, shape: ShapeHandle) -> Result<impl Iterator<Item = [Vec3; 3]>> {
        let shape = self.shape(shape)?;
        let (solid, mesh) = match self.place(&shape.geometry, &shape.transform) {
            Placed::Solid(solid) => (Some(solid), None),
            Placed::Mesh(mesh) => (None, Some(mesh)),
        };
        let of_mesh = mesh.into_iter().flat_map(|mesh| {
            mesh.tree.triangles().map(move |(_, corners)| mesh.triangle_to_world(corners))
        });
        Ok((0..).map_while(move |index| solid?.skin_triangle(index)).chain(of_mesh))
    }

    /// A box around one shape.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn shape_bounds(&self, shape: ShapeHandle) -> Result<Aabb> {
        self.shape(shape).map(|shape| self.place(&shape.geometry, &shape.transform).bounds())
    }

    /// A box around all shapes.
    pub fn bounds(&self) -> Aabb {
        self.tables.tree.bounds(self.storage.bytes())
    }

    /// How full the scene is, and has been.
    pub fn usage(&self) -> SceneUsage {
        let Tables { shapes, assets, pool, .. } = &self.tables;
        SceneUsage { shapes: shapes.usage(), meshes: assets.usage(), mesh_bytes: pool.usage() }
    }

    /// Gives the storage back.
    pub fn into_storage(self) -> S {
        self.storage
    }

    /// The same scene, whatever its storage.
    pub(crate) fn borrowed(&self) -> Scene<&[u8], &[u8]> {
        let storage = self.storage.bytes();
        let rom = self.rom.bytes();
        Scene { storage, rom, tables: self.tables, edits: self.edits }
    }

    #[inline]
    fn checked_bounds(&self, shape: &Shape) -> Result<Aabb> {
        self.check_handle(&shape.geometry)?;
        shape.geometry.check(&shape.transform)?;
        let bounds = self.place(&shape.geometry, &shape.transform).bounds();
        check_range(&bounds).map(|()| bounds)
    }

    fn check_unused(&self, id: u32) -> Result<()> {
        self.find_shape(id).map_or(Ok(()), |_| Err(Error::DuplicateId(id)))
    }
}

#[inline]
pub(super) fn check_range(bounds: &Aabb) -> Result<()> {
    require(
        bounds.is_empty() || bounds.reach() <= 1.01 * MAX_COORDINATE,
        "a shape",
        "within 1e9 of the origin",
    )
}
