//! The meshes and hulls that a scene's shapes share: copied into its pool, or used in place.

use bytemuck::{Pod, Zeroable};

use super::{
    Geometry, HullHandle, Mesh, MeshHandle, Scene,
    posed::Instance,
    store::{Tables, check_range},
};
use crate::{
    bvh::{
        MeshData, MeshTree, {self},
    },
    error::{Error, Result, require},
    geometry::{Hull, HullView},
    memory::{Handle, NONE, Storage, StorageMut},
};

const MESH: u32 = 0;
const HULL: u32 = 1;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Asset {
    kind: u32,
    /// Where it starts in the read-only bytes, or [`NONE`] if it is in the pool.
    rom_offset: u32,
    pub(super) users: u32,
}

impl<S: StorageMut, R: Storage> Scene<S, R> {
    /// Copies a mesh or a heightfield into the scene's pool. No query sees it until a shape uses
    /// it.
    ///
    /// # Errors
    /// There is no slot or no room for it.
    pub fn add_mesh(&mut self, mesh: &Mesh<impl Storage>) -> Result<MeshHandle> {
        self.copy_asset(MESH, mesh.as_bytes())
    }

    /// Copies a hull into the scene's pool. No query sees it until a shape uses it.
    ///
    /// # Errors
    /// There is no slot or no room for it.
    pub fn add_hull(&mut self, hull: &Hull<impl Storage>) -> Result<HullHandle> {
        self.copy_asset(HULL, hull.as_bytes())
    }

    /// Checks the mesh that starts `offset` bytes into the read-only bytes, and uses it there.
    ///
    /// # Errors
    /// There is no slot for it, or no sound mesh starts there.
    pub fn add_mesh_in_place(&mut self, offset: u32) -> Result<MeshHandle> {
        MeshTree::check(self.rom_from(offset))?;
        self.tables
            .assets
            .insert(self.storage.bytes_mut(), Asset { kind: MESH, rom_offset: offset, users: 0 })
    }

    /// Checks the hull that starts `offset` bytes into the read-only bytes, and uses it there.
    ///
    /// # Errors
    /// There is no slot for it, or no sound hull starts there.
    pub fn add_hull_in_place(&mut self, offset: u32) -> Result<HullHandle> {
        HullView::check(self.rom_from(offset))?;
        self.tables
            .assets
            .insert(self.storage.bytes_mut(), Asset { kind: HULL, rom_offset: offset, users: 0 })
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

    /// [Refits](Mesh::refit) a mesh in the pool, and every shape that uses it. It looks at every
    /// slot.
    ///
    /// # Errors
    /// As [`Mesh::refit`]; or the handle is stale, the mesh is read-only, or a shape would leave
    /// the range of coordinates.
    pub fn refit_mesh(&mut self, handle: MeshHandle, data: &MeshData<'_>) -> Result<()> {
        require(
            self.asset(MESH, handle)?.rom_offset == NONE,
            "a mesh that is refitted",
            "in the scene's pool",
        )?;
        let tree = MeshTree::of(self.asset_bytes(handle.slot()));
        let bounds = tree.check_refit(data)?;
        for (_, shape) in self.shapes().filter(|(_, shape)| shape.geometry == handle.into()) {
            check_range(&Instance::new(tree, &shape.transform).box_to_world(&bounds))?;
        }
        bvh::refit(self.tables.pool.block_mut(self.storage.bytes_mut(), handle.slot()), data);
        for slot in 0..self.usage().shapes.high_water as u32 {
            if let Some((user, shape)) = self.shapes_in(slot..slot + 1).last()
                && shape.geometry == handle.into()
            {
                self.replace_shape(user, &shape)?;
            }
        }
        Ok(())
    }

    fn copy_asset<Kind>(&mut self, kind: u32, data: &[u8]) -> Result<Handle<Kind>> {
        let bytes = self.storage.bytes_mut();
        let Tables { assets, pool, .. } = &mut self.tables;
        pool.check_room(data.len(), 0)?;
        let handle = assets.insert(bytes, Asset { kind, rom_offset: NONE, users: 0 })?;
        pool.store(bytes, handle.slot(), data)?;
        Ok(handle)
    }

    fn remove_asset<Kind>(&mut self, kind: u32, handle: Handle<Kind>) -> Result<()> {
        if self.asset(kind, handle)?.users > 0 {
            return Err(Error::MeshInUse);
        }
        let bytes = self.storage.bytes_mut();
        let Tables { assets, pool, .. } = &mut self.tables;
        if assets.remove(bytes, handle)?.rom_offset == NONE {
            pool.free(bytes, handle.slot());
        }
        Ok(())
    }
}

impl<S: Storage, R: Storage> Scene<S, R> {
    /// The mesh that a handle names, in its own space.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn mesh(&self, handle: MeshHandle) -> Result<Mesh<&[u8]>> {
        self.asset(MESH, handle).map(|_| Mesh::from_checked_bytes(self.asset_bytes(handle.slot())))
    }

    /// The hull that a handle names, in its own space.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn hull(&self, handle: HullHandle) -> Result<Hull<&[u8]>> {
        self.asset(HULL, handle).map(|_| Hull::from_checked_bytes(self.asset_bytes(handle.slot())))
    }

    #[inline]
    pub(super) fn check_handle(&self, geometry: &Geometry) -> Result<()> {
        match *geometry {
            Geometry::Hull(hull) => self.asset(HULL, hull).map(drop),
            Geometry::Mesh(mesh) => self.asset(MESH, mesh).map(drop),
            _ => Ok(()),
        }
    }

    /// The bytes from the start of the mesh or hull in a filled slot.
    #[inline]
    pub(super) fn asset_bytes(&self, slot: u32) -> &[u8] {
        let bytes = self.storage.bytes();
        match self
            .tables
            .assets
            .values(bytes)
            .get(slot as usize)
            .map_or(NONE, |asset| asset.rom_offset)
        {
            NONE => self.tables.pool.block(bytes, slot),
            offset => self.rom_from(offset),
        }
    }

    fn asset<Kind>(&self, kind: u32, handle: Handle<Kind>) -> Result<&Asset> {
        let asset = self.tables.assets.get(self.storage.bytes(), handle)?;
        if asset.kind == kind { Ok(asset) } else { Err(Error::StaleHandle) }
    }

    #[inline]
    fn rom_from(&self, offset: u32) -> &[u8] {
        self.rom.bytes().get(offset as usize..).unwrap_or_default()
    }
}
