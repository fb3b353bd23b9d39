//! A scene's capacities, and the layout of its tables in the caller's storage.

use core::iter::successors;

use bytemuck::{Pod, Zeroable};

use super::{Mesh, stored_shape::StoredShape};
use crate::{
    bvh::DynamicTree,
    error::{Buffer, Limit, Result},
    geometry::Hull,
    memory::{Extent, HashIndex, Heap, Layout, NONE, Pool, Storage, Usage, size_to_allocate},
};

/// The capacities of a scene, from which the size of its storage follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct SceneSize {
    shapes: usize,
    meshes: usize,
    mesh_bytes: usize,
    has_user_data: bool,
}

impl SceneSize {
    /// Room for `shapes` shapes, and for `meshes` meshes and hulls together. `mesh_bytes` is for
    /// the meshes and hulls that are copied in: the sum of their [`Mesh::as_bytes`] and
    /// [`Hull::as_bytes`] lengths.
    pub const fn new(shapes: usize, meshes: usize, mesh_bytes: usize) -> Self {
        Self { shapes, meshes, mesh_bytes, has_user_data: false }
    }

    /// Room for a copy of each of these meshes, and one shape for each.
    pub fn of<'a, M: Storage + 'a>(meshes: impl IntoIterator<Item = &'a Mesh<M>>) -> Self {
        meshes.into_iter().fold(Self::new(0, 0, 0), |size, mesh| size.and_copy_of(mesh.as_bytes()))
    }

    /// Adds room for a copy of this hull, and for one shape that uses it.
    pub fn and_hull(self, hull: &Hull<impl Storage>) -> Self {
        self.and_copy_of(hull.as_bytes())
    }

    /// Adds room for `shapes` more shapes.
    pub const fn and_shapes(self, shapes: usize) -> Self {
        Self { shapes: self.shapes.saturating_add(shapes), ..self }
    }

    /// Adds room for each shape's [user data](super::Shape::user_data), at eight bytes a shape.
    pub const fn with_user_data(self) -> Self {
        Self { has_user_data: true, ..self }
    }

    fn and_copy_of(self, bytes: &[u8]) -> Self {
        let meshes = self.meshes.saturating_add(1);
        let mesh_bytes = self.mesh_bytes.saturating_add(bytes.len());
        Self { meshes, mesh_bytes, ..self }.and_shapes(1)
    }

    /// The bytes of storage that a scene of this size takes, or 0 if no scene can be so large.
    pub const fn storage_bytes(&self) -> usize {
        if self.check().is_ok() { size_to_allocate(self.needed_bytes()) } else { 0 }
    }

    pub(super) const fn check(&self) -> Result<usize> {
        Limit::SceneSlots.check(if self.shapes > self.meshes { self.shapes } else { self.meshes })
    }

    pub(super) const fn needed_bytes(&self) -> usize {
        let mut layout = Layout::MEASURE;
        SceneTables::new(&mut layout, self);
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
    /// Bytes for the meshes and hulls that were copied in.
    pub mesh_bytes: Usage,
}

/// Where each of a scene's tables lies in its storage.
#[derive(Clone, Copy, Debug)]
pub(super) struct SceneTables {
    /// The broad phase. A leaf's number is its shape's slot. Planes and empty meshes are left out.
    pub(super) tree: DynamicTree,
    pub(super) shapes: Pool<StoredShape>,
    /// The head of the list of planes, which runs through the links of `shapes`.
    pub(super) first_plane: u32,
    /// Each shape's user data, by slot. It is empty if the scene has no room for any.
    pub(super) user_data: Extent<[u32; 2]>,
    /// Finds a shape's slot from its id.
    pub(super) shapes_by_id: HashIndex,
    pub(super) assets: Pool<AssetRecord>,
    /// The mesh pool: the bytes of each asset that was copied in, under the asset's slot.
    pub(super) mesh_pool: Heap,
}

impl SceneTables {
    pub(super) const fn new(layout: &mut Layout, size: &SceneSize) -> Self {
        let shapes = Pool::new(Buffer::Shapes, layout, size.shapes);
        layout.skip_to_cache_line();
        Self {
            tree: DynamicTree::new(layout, size.shapes),
            shapes,
            shapes_by_id: HashIndex::new(layout, size.shapes),
            first_plane: NONE,
            user_data: layout.take(if size.has_user_data { size.shapes } else { 0 }),
            assets: Pool::new(Buffer::Meshes, layout, size.meshes),
            mesh_pool: Heap::new(Buffer::MeshPool, layout, size.meshes),
        }
    }

    /// Whether every slot has room for user data.
    pub(super) fn has_user_data(&self) -> bool {
        self.user_data.len() == self.shapes.usage().capacity
    }

    /// The slot of each plane.
    #[inline]
    pub(super) fn plane_slots<'a>(&'a self, bytes: &'a [u8]) -> impl Iterator<Item = u32> + 'a {
        let listed = |slot: u32| (slot != NONE).then_some(slot);
        successors(listed(self.first_plane), move |&slot| listed(self.shapes.link(bytes, slot)))
    }

    pub(super) fn link_plane(&mut self, bytes: &mut [u8], slot: u32) {
        self.shapes.set_link(bytes, slot, core::mem::replace(&mut self.first_plane, slot));
    }

    pub(super) fn unlink_plane(&mut self, bytes: &mut [u8], slot: u32) {
        let next = self.shapes.link(bytes, slot);
        let previous = self.plane_slots(bytes).take_while(|&other| other != slot).last();
        match previous {
            Some(previous) => self.shapes.set_link(bytes, previous, next),
            None => self.first_plane = next,
        }
    }
}

pub(super) const MESH: u32 = 0;
pub(super) const HULL: u32 = 1;

/// A mesh's or a hull's record in the asset table.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct AssetRecord {
    /// [`MESH`] or [`HULL`]. Both share the table, so a handle of the wrong kind must be refused.
    pub(super) kind: u32,
    /// Where the asset starts in the read-only bytes, or [`NONE`](crate::memory::NONE) if it is in
    /// the mesh pool.
    pub(super) rom_offset: u32,
    /// How many shapes use the asset.
    pub(super) ref_count: u32,
}
