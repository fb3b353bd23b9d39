//! A scene's capacities, and the layout of its tables in the caller's storage.

use bytemuck::{Pod, Zeroable};

use super::{Mesh, shape::StoredShape};
use crate::{
    bvh::DynamicTree,
    error::{Buffer, Limit, Result},
    geometry::Hull,
    memory::{HashIndex, Heap, Layout, Pool, Storage, Usage, size_to_allocate},
};

/// The capacities of a scene, from which the size of its storage follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct SceneSize {
    shapes: usize,
    meshes: usize,
    mesh_bytes: usize,
}

impl SceneSize {
    /// Room for `shapes` shapes, and for `meshes` meshes and hulls together. `mesh_bytes` is for
    /// the meshes and hulls that are copied in: the sum of their [`Mesh::as_bytes`] and
    /// [`Hull::as_bytes`] lengths.
    pub const fn new(shapes: usize, meshes: usize, mesh_bytes: usize) -> Self {
        Self { shapes, meshes, mesh_bytes }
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

    fn and_copy_of(self, bytes: &[u8]) -> Self {
        Self::new(
            self.shapes,
            self.meshes.saturating_add(1),
            self.mesh_bytes.saturating_add(bytes.len()),
        )
        .and_shapes(1)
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
    /// The broad phase. A leaf's number is its shape's slot. Meshes with no triangles are left out.
    pub(super) tree: DynamicTree,
    pub(super) shapes: Pool<StoredShape>,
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
            assets: Pool::new(Buffer::Meshes, layout, size.meshes),
            mesh_pool: Heap::new(Buffer::MeshPool, layout, size.meshes),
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
