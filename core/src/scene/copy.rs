//! Copies a scene into another's storage: to grow it, or for a snapshot.

use super::Scene;
use crate::{
    error::{Result, require},
    memory::{Storage, StorageMut},
};

impl<S: StorageMut, R: Storage> Scene<S, R> {
    /// Becomes a copy of another scene, of any size that fits. That scene's handles mean the same
    /// here, and every query gets the same answer.
    ///
    /// ```
    /// use trailcast::{Scene, prelude::*};
    ///
    /// let new = |size: SceneSize| Scene::new(&size, vec![0; size.storage_bytes()]);
    /// let mut full = new(SceneSize::new(1, 0, 0))?;
    /// let ball = full.add_shape(&Shape::new(0, Geometry::sphere(1.0)))?;
    ///
    /// let mut larger = new(SceneSize::new(2, 0, 0))?;
    /// larger.copy_from(&full)?;
    /// larger.add_shape(&Shape::new(1, Geometry::sphere(2.0)))?;
    /// assert_eq!(larger.shape(ball), full.shape(ball));
    /// # Ok::<(), trailcast::Error>(())
    /// ```
    ///
    /// For rollback, copy a scene into a spare one, and later back. A handle that was issued in
    /// between must then be dropped, since the same edits issue it again.
    ///
    /// # Errors
    /// There are fewer slots than the other's [high-water marks](Self::usage), the mesh pool is too
    /// small, only the other has room for user data, or the read-only bytes differ. The scene is then unchanged.
    pub fn copy_from(&mut self, other: &Scene<impl Storage, impl Storage>) -> Result<()> {
        let (own, from) = (&mut self.tables, &other.tables);
        own.shapes.check_room_for(&from.shapes)?;
        own.assets.check_room_for(&from.assets)?;
        own.mesh_pool.check_room_for(&from.mesh_pool)?;
        let keeps_user_data = own.has_user_data() || from.user_data.len() == 0;
        require(keeps_user_data, "the size of a copy", "`with_user_data`, as its original's is")?;
        let roms = [self.rom.bytes(), other.rom.bytes()];
        let has_same_rom = core::ptr::eq(roms[0], roms[1]) || roms[0] == roms[1];
        require(has_same_rom, "the read-only bytes of a copy", "those of its original")?;

        let (bytes, from_bytes) = (self.storage.bytes_mut(), other.storage.bytes());
        let used = from.shapes.usage().high_water;
        own.shapes.copy_from(bytes, &from.shapes, from_bytes);
        own.first_plane = from.first_plane;
        let mut user_data = from.user_data.slice(from_bytes).iter();
        for words in own.user_data.slice_mut(bytes).iter_mut().take(used) {
            *words = user_data.next().copied().unwrap_or_default();
        }
        own.shapes_by_id.rebuild(bytes, &own.shapes, |shape| shape.id.into());
        own.tree.copy_from(bytes, &from.tree, from_bytes);
        own.assets.copy_from(bytes, &from.assets, from_bytes);
        // The counts never go back, so that a streamer sees a rollback as an edit.
        self.edits = [0, 1].map(|motion| self.edits[motion].max(other.edits[motion]) + 1);
        own.mesh_pool.copy_from(bytes, &from.mesh_pool, from_bytes)
    }
}
