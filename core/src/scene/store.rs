//! The [`Scene`] type: its storage, and looking up its shapes, meshes and hulls.

use super::{
    Geometry, HullHandle, Mesh, MeshHandle, SceneSize, SceneUsage, Shape, ShapeHandle,
    posed::{EVERYWHERE, PosedGeometry},
    stored_shape::StoredShape,
    tables::{AssetRecord, HULL, MESH, SceneTables},
};
use crate::{
    error::{Buffer, Error, Result},
    geometry::Hull,
    math::{Aabb, Transform, Vec3},
    memory::{Handle, Held, Layout, NONE, Storage, StorageMut},
};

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
#[derive(Debug)]
pub struct Scene<S, R = &'static [u8]> {
    pub(super) storage: Held<S>,
    pub(super) rom: R,
    pub(super) tables: SceneTables,
    /// The number of edits so far, indexed by [`Motion`](super::Motion): static, then dynamic.
    pub(super) edits: [u64; 2],
}

impl<S: StorageMut + Clone, R: Clone> Clone for Scene<S, R> {
    fn clone(&self) -> Self {
        Self { storage: self.storage.clone(), rom: self.rom.clone(), ..*self }
    }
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
    pub fn with_rom(size: &SceneSize, storage: S, rom: R) -> Result<Self> {
        let mut storage = Held::new(storage);
        size.check()?;
        let mut layout = Layout::over(Buffer::SceneStorage, storage.bytes(), size.needed_bytes())?;
        let mut tables = SceneTables::new(&mut layout, size);
        tables.tree.clear(storage.bytes_mut());
        tables.shapes_by_id.clear(storage.bytes_mut());
        Ok(Self { storage, rom, tables, edits: [0; 2] })
    }
}

impl<S: Storage, R: Storage> Scene<S, R> {
    /// The shape that a handle names.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn shape(&self, handle: ShapeHandle) -> Result<Shape> {
        let stored = self.tables.shapes.get(self.storage.bytes(), handle)?;
        Ok(self.unpack(handle.slot(), stored))
    }

    /// A shape's [user data](Shape::user_data), such as that of a [hit's](super::Hit::shape).
    ///
    /// # Errors
    /// The handle is stale.
    #[inline(always)]
    pub fn user_data(&self, handle: ShapeHandle) -> Result<u64> {
        let is_live =
            self.tables.shapes.handle_at(self.storage.bytes(), handle.slot()) == Some(handle);
        is_live.then(|| self.user_data_in(handle.slot())).ok_or(Error::StaleHandle)
    }

    #[inline(always)]
    fn user_data_in(&self, slot: u32) -> u64 {
        self.tables.user_data.get(self.storage.bytes(), slot).map_or(0, |&it| bytemuck::cast(it))
    }

    /// The whole of the shape in `slot`. Inlining drops the read of user data that isn't used.
    #[inline(always)]
    pub(super) fn unpack(&self, slot: u32, stored: &StoredShape) -> Shape {
        stored.unpack(self.user_data_in(slot))
    }

    /// The shape that has this id.
    pub fn find_shape(&self, id: u32) -> Option<ShapeHandle> {
        let bytes = self.storage.bytes();
        let SceneTables { shapes, shapes_by_id, .. } = &self.tables;
        let has_id =
            |slot| shapes.values(bytes).get(slot as usize).is_some_and(|shape| shape.id == id);
        shapes.handle_at(bytes, shapes_by_id.find(bytes, id.into(), has_id)?)
    }

    /// Every shape, in no set order.
    pub fn shapes(&self) -> impl Iterator<Item = (ShapeHandle, Shape)> {
        self.tables
            .shapes
            .iter(self.storage.bytes())
            .map(|(handle, shape)| (handle, self.unpack(handle.slot(), shape)))
    }

    /// The vertices of each of a shape's triangles, in world space and in no set order. A solid
    /// gives [the triangles of its surface](crate::Convex::triangles), and a plane a rectangle that
    /// reaches beyond the other shapes.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn triangles(&self, shape: ShapeHandle) -> Result<impl Iterator<Item = [Vec3; 3]>> {
        let shape = self.shape(shape)?;
        let (solid, mesh, patch) = match self.pose(&shape.geometry, &shape.transform) {
            PosedGeometry::Solid(solid) => (Some(solid), None, None),
            PosedGeometry::Mesh(mesh) => (None, Some(mesh), None),
            PosedGeometry::Plane(plane) => (None, None, Some(plane.patch(&self.bounds()))),
        };
        let mesh_triangles = mesh.into_iter().flat_map(|mesh| {
            mesh.tree.triangles().map(move |(_, vertices)| mesh.triangle_to_world(vertices))
        });
        let solid_triangles = (0..).map_while(move |index| solid?.surface_triangle(index));
        Ok(solid_triangles.chain(mesh_triangles).chain(patch.into_iter().flatten()))
    }

    /// The bounding box of one shape, in world space. A plane's is the whole range of coordinates.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn shape_bounds(&self, shape: ShapeHandle) -> Result<Aabb> {
        let shape = self.shape(shape)?;
        Ok(match self.pose(&shape.geometry, &shape.transform) {
            PosedGeometry::Plane(_) => EVERYWHERE,
            posed => posed.bounds(),
        })
    }

    /// The bounding box of all shapes but planes.
    pub fn bounds(&self) -> Aabb {
        self.tables.tree.bounds(self.storage.bytes())
    }

    /// The current and peak use of each part of the scene's storage.
    pub fn usage(&self) -> SceneUsage {
        let SceneTables { shapes, assets, mesh_pool, .. } = &self.tables;
        SceneUsage { shapes: shapes.usage(), meshes: assets.usage(), mesh_bytes: mesh_pool.usage() }
    }

    /// Gives the storage back.
    pub fn into_storage(self) -> S {
        self.storage.into_inner()
    }

    /// A view of the scene over plain slices, so that its users needn't be generic over the
    /// storage.
    pub(crate) fn borrowed(&self) -> Scene<&[u8], &[u8]> {
        let storage = Held::as_given(self.storage.bytes());
        let rom = self.rom.bytes();
        Scene { storage, rom, tables: self.tables, edits: self.edits }
    }

    /// The mesh that a handle names, in its local space.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn mesh(&self, handle: MeshHandle) -> Result<Mesh<&[u8]>> {
        self.asset(MESH, handle).map(|_| Mesh::from_checked_bytes(self.asset_bytes(handle.slot())))
    }

    /// The hull that a handle names, in its local space.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn hull(&self, handle: HullHandle) -> Result<Hull<&[u8]>> {
        self.asset(HULL, handle).map(|_| Hull::from_checked_bytes(self.asset_bytes(handle.slot())))
    }

    /// Refuses a geometry whose mesh or hull handle is stale.
    #[inline]
    pub(super) fn check_handle(&self, geometry: &Geometry) -> Result<()> {
        match *geometry {
            Geometry::Hull(hull) => self.asset(HULL, hull).map(drop),
            Geometry::Mesh(mesh) => self.asset(MESH, mesh).map(drop),
            _ => Ok(()),
        }
    }

    /// The bytes of the mesh or hull in a filled slot. For one that is used in place, the slice
    /// runs on to the end of the read-only bytes.
    #[inline]
    pub(super) fn asset_bytes(&self, slot: u32) -> &[u8] {
        let bytes = self.storage.bytes();
        debug_assert!(self.tables.assets.handle_at::<()>(bytes, slot).is_some(), "a freed asset");
        match self.tables.assets.value(bytes, slot).map_or(NONE, |asset| asset.rom_offset) {
            NONE => self.tables.mesh_pool.block(bytes, slot),
            offset => self.rom_from(offset),
        }
    }

    pub(super) fn asset<Kind>(&self, kind: u32, handle: Handle<Kind>) -> Result<&AssetRecord> {
        let asset = self.tables.assets.get(self.storage.bytes(), handle)?;
        if asset.kind == kind { Ok(asset) } else { Err(Error::StaleHandle) }
    }

    #[inline]
    pub(super) fn rom_from(&self, offset: u32) -> &[u8] {
        self.rom.bytes().get(offset as usize..).unwrap_or_default()
    }

    /// Poses a geometry in world space. Its mesh or hull handle, if it has one, must be live.
    #[inline(always)]
    pub(super) fn pose(&self, geometry: &Geometry, transform: &Transform) -> PosedGeometry<'_> {
        PosedGeometry::new(geometry, transform, self.asset_bytes_of(geometry))
    }

    /// The bytes of the geometry's mesh or hull, or no bytes if it has neither.
    #[inline(always)]
    pub(super) fn asset_bytes_of(&self, geometry: &Geometry) -> &[u8] {
        self.asset_bytes_in(geometry.asset_slot())
    }

    #[inline(always)]
    pub(super) fn asset_bytes_in(&self, slot: Option<u32>) -> &[u8] {
        let Some(slot) = slot else { return &[] };
        self.asset_bytes(slot)
    }
}
