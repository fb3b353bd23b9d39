//! Assets, the meshes and hulls that a scene's shapes share: copied into the mesh pool, or used in
//! place in read-only bytes.

use super::{
    HullHandle, Mesh, MeshHandle, Scene,
    posed::{MeshInstance, check_range},
    tables::{AssetRecord, HULL, MESH, SceneTables},
};
use crate::{
    bvh::{self, HeightfieldPatch, MeshData, MeshTree},
    error::{Error, Result, require},
    geometry::{Hull, HullView},
    math::Aabb,
    memory::{Handle, NONE, Storage, StorageMut},
};

impl<S: StorageMut, R: Storage> Scene<S, R> {
    /// Copies a mesh or a heightfield into the scene's pool. No query sees it until a shape uses
    /// it.
    ///
    /// # Errors
    /// There is no free slot, or no room in the pool.
    pub fn add_mesh(&mut self, mesh: &Mesh<impl Storage>) -> Result<MeshHandle> {
        self.copy_asset(MESH, mesh.as_bytes())
    }

    /// Copies a hull into the scene's pool. No query sees it until a shape uses it.
    ///
    /// # Errors
    /// There is no free slot, or no room in the pool.
    pub fn add_hull(&mut self, hull: &Hull<impl Storage>) -> Result<HullHandle> {
        self.copy_asset(HULL, hull.as_bytes())
    }

    /// Checks the mesh that starts `offset` bytes into the read-only bytes, and uses it there.
    ///
    /// # Errors
    /// There is no free slot, or no valid mesh starts at `offset`.
    pub fn add_mesh_in_place(&mut self, offset: u32) -> Result<MeshHandle> {
        MeshTree::check(self.rom_from(offset))?;
        self.tables.assets.insert(
            self.storage.bytes_mut(),
            AssetRecord { kind: MESH, rom_offset: offset, ref_count: 0 },
        )
    }

    /// Checks the hull that starts `offset` bytes into the read-only bytes, and uses it there.
    ///
    /// # Errors
    /// There is no free slot, or no valid hull starts at `offset`.
    pub fn add_hull_in_place(&mut self, offset: u32) -> Result<HullHandle> {
        HullView::check(self.rom_from(offset))?;
        self.tables.assets.insert(
            self.storage.bytes_mut(),
            AssetRecord { kind: HULL, rom_offset: offset, ref_count: 0 },
        )
    }

    /// Removes a mesh. Its room in the pool is reused.
    ///
    /// # Errors
    /// The handle is stale, or a shape still uses the mesh.
    pub fn remove_mesh(&mut self, handle: MeshHandle) -> Result<()> {
        self.remove_asset(MESH, handle)
    }

    /// Removes a hull. Its room in the pool is reused.
    ///
    /// # Errors
    /// The handle is stale, or a shape still uses the hull.
    pub fn remove_hull(&mut self, handle: HullHandle) -> Result<()> {
        self.remove_asset(HULL, handle)
    }

    /// [Refits](Mesh::refit) a mesh in the pool, and updates the bounds of every shape that uses
    /// it. Finding those shapes takes a pass over all shapes.
    ///
    /// # Errors
    /// As [`Mesh::refit`]; or the handle is stale, the mesh is read-only, or a shape would leave
    /// the range of coordinates.
    pub fn refit_mesh(&mut self, handle: MeshHandle, data: &MeshData<'_>) -> Result<()> {
        self.edit_mesh(handle, |tree| tree.check_refit(data), |bytes| bvh::refit(bytes, data))
    }

    /// [Edits](Mesh::edit_heights) a heightfield in the pool, and updates the bounds of every shape
    /// that uses it. Finding those shapes takes a pass over all shapes.
    ///
    /// # Errors
    /// As [`Mesh::edit_heights`]; or the handle is stale, the mesh is read-only, or a shape would
    /// leave the range of coordinates.
    pub fn edit_heights(&mut self, handle: MeshHandle, patch: &HeightfieldPatch<'_>) -> Result<()> {
        self.edit_mesh(handle, |tree| patch.check(tree), |bytes| patch.apply(bytes))
    }

    /// `check` refuses an edit that `apply` can't make, or gives the bounds that it would leave.
    fn edit_mesh(
        &mut self,
        handle: MeshHandle,
        check: impl FnOnce(&MeshTree<'_>) -> Result<Aabb>,
        apply: impl FnOnce(&mut [u8]),
    ) -> Result<()> {
        let is_in_pool = self.asset(MESH, handle)?.rom_offset == NONE;
        require(is_in_pool, "a mesh that is edited", "in the scene's pool")?;
        let tree = MeshTree::from_checked_bytes(self.asset_bytes(handle.slot()));
        let bounds = check(&tree)?;
        for (_, shape) in self.shapes().filter(|(_, shape)| shape.geometry == handle.into()) {
            check_range(&MeshInstance::new(tree, &shape.transform).box_to_world(&bounds))?;
        }
        apply(self.tables.mesh_pool.block_mut(self.storage.bytes_mut(), handle.slot()));
        for slot in 0..self.usage().shapes.high_water as u32 {
            if let Some((shape_handle, shape)) = self.shapes_in(slot..slot + 1).last()
                && shape.geometry == handle.into()
            {
                self.replace_shape(shape_handle, &shape)?;
            }
        }
        Ok(())
    }

    fn copy_asset<Kind>(&mut self, kind: u32, data: &[u8]) -> Result<Handle<Kind>> {
        let bytes = self.storage.bytes_mut();
        let SceneTables { assets, mesh_pool, .. } = &mut self.tables;
        mesh_pool.check_room(data.len(), 0)?;
        let handle = assets.insert(bytes, AssetRecord { kind, rom_offset: NONE, ref_count: 0 })?;
        mesh_pool.store(bytes, handle.slot(), data)?;
        Ok(handle)
    }

    fn remove_asset<Kind>(&mut self, kind: u32, handle: Handle<Kind>) -> Result<()> {
        if self.asset(kind, handle)?.ref_count > 0 {
            return Err(Error::MeshInUse);
        }
        let bytes = self.storage.bytes_mut();
        let SceneTables { assets, mesh_pool, .. } = &mut self.tables;
        if assets.remove(bytes, handle)?.rom_offset == NONE {
            mesh_pool.free(bytes, handle.slot());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use super::*;
    use crate::scene::{Geometry, SceneSize, Shape};

    fn triangle_mesh() -> Mesh<Vec<u8>> {
        let data = MeshData::new(&[[0., 0., 0.], [0., 0., 4.], [4., 0., 0.]], &[[0, 1, 2]]);
        Mesh::build(&data, vec![0; data.storage_bytes()], &mut vec![0; data.scratch_bytes()])
            .unwrap()
    }

    fn scene_for_one(mesh: &Mesh<Vec<u8>>) -> Scene<Vec<u8>> {
        let size = SceneSize::of([mesh]).and_shapes(1);
        Scene::new(&size, vec![0; size.storage_bytes()]).unwrap()
    }

    #[test]
    fn a_mesh_can_be_removed_only_when_no_shape_uses_it() {
        let mesh = triangle_mesh();
        let mut scene = scene_for_one(&mesh);
        let handle = scene.add_mesh(&mesh).unwrap();
        let [first, second] = [0, 1].map(|id| scene.add_shape(&Shape::new(id, handle)).unwrap());
        scene.remove_shape(first).unwrap();
        assert_eq!(scene.remove_mesh(handle), Err(Error::MeshInUse));
        scene.replace_shape(second, &Shape::new(1, Geometry::sphere(1.0))).unwrap();
        assert_eq!(scene.remove_mesh(handle), Ok(()));
    }

    #[test]
    fn a_removed_mesh_frees_its_room_and_its_handle_goes_stale() {
        let mesh = triangle_mesh();
        let mut scene = scene_for_one(&mesh);
        let old = scene.add_mesh(&mesh).unwrap();
        assert!(matches!(scene.add_mesh(&mesh), Err(Error::Full { .. })));
        scene.remove_mesh(old).unwrap();
        let new = scene.add_mesh(&mesh).unwrap();
        assert_eq!(scene.mesh(new).unwrap().as_bytes(), mesh.as_bytes());
        assert_eq!(scene.add_shape(&Shape::new(0, old)), Err(Error::StaleHandle));
    }

    #[test]
    fn a_mesh_handle_is_refused_as_a_hull_handle() {
        let mesh = triangle_mesh();
        let mut scene = scene_for_one(&mesh);
        let as_hull = HullHandle::from_bits(scene.add_mesh(&mesh).unwrap().to_bits());
        assert_eq!(scene.add_shape(&Shape::new(0, as_hull)), Err(Error::StaleHandle));
        assert_eq!(scene.remove_hull(as_hull), Err(Error::StaleHandle));
    }

    #[test]
    fn a_mesh_in_read_only_bytes_is_used_without_a_copy() {
        let rom = [&[0; 64], triangle_mesh().as_bytes()].concat();
        let size = SceneSize::new(0, 1, 0);
        let mut scene = Scene::with_rom(&size, vec![0; size.storage_bytes()], &rom[..]).unwrap();
        assert!(scene.add_mesh_in_place(0).is_err());
        let handle = scene.add_mesh_in_place(64).unwrap();
        assert!(core::ptr::eq(scene.mesh(handle).unwrap().as_bytes(), &rom[64..]));
    }
}
