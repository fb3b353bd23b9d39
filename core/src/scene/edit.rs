//! Adding, changing and removing a scene's shapes, with the tree and the id index kept in step.

use super::{Scene, Shape, ShapeHandle, posed::check_range, stored_shape::StoredShape};
use crate::{
    error::{Error, Result, require},
    math::{Aabb, IntoVec3, Transform},
    memory::{Storage, StorageMut},
};

impl<S: StorageMut, R: Storage> Scene<S, R> {
    /// Adds a shape, which queries see at once.
    ///
    /// # Errors
    /// There is no free slot, the shape's id is taken, its mesh or hull handle is stale, its size
    /// or transform is invalid, or the scene has no room for user data.
    pub fn add_shape(&mut self, shape: &Shape) -> Result<ShapeHandle> {
        let (handle, bounds) = self.store(shape)?;
        self.add_leaf(handle.slot(), &bounds);
        Ok(handle)
    }

    /// Removes a shape and returns it. The shape's mesh or hull stays in the scene.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn remove_shape(&mut self, handle: ShapeHandle) -> Result<Shape> {
        let shape = self.shape(handle)?;
        let stored = self.unstore(handle)?;
        self.remove_leaf(handle.slot(), &stored);
        Ok(shape)
    }

    /// Moves a shape to `position`, keeping its rotation and scale.
    ///
    /// # Errors
    /// The handle is stale, or the position is out of range.
    pub fn move_shape(&mut self, handle: ShapeHandle, position: impl IntoVec3) -> Result<()> {
        self.replace_shape(handle, &self.shape(handle)?.at(position))
    }

    /// Gives a shape another position, rotation and scale.
    ///
    /// # Errors
    /// The handle is stale, or the transform is invalid.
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
            self.check_id_unused(shape.id)?;
        }
        let new = StoredShape::new(shape, !bounds.is_empty());
        self.tables.shapes.values_mut(self.storage.bytes_mut())[slot as usize] = new;
        self.write_user_data(slot, shape.user_data);
        let registration =
            |stored: &StoredShape| (stored.id, stored.geometry().asset_slot(), stored.motion());
        if old.is_in_tree() && new.is_in_tree() && registration(&old) == registration(&new) {
            self.tables.tree.update(self.storage.bytes_mut(), slot, &bounds);
            self.edits[new.motion() as usize] += 1;
        } else {
            self.unregister(slot, &old);
            self.remove_leaf(slot, &old);
            self.register(slot, &new);
            self.add_leaf(slot, &bounds);
        }
        Ok(())
    }

    /// Improves the scene's tree by `steps` steps, each of a few microseconds. No query's answer
    /// changes.
    ///
    /// Every 256th edit takes a step by itself, which keeps up with shapes that move.
    /// [`Self::rebuild_tree`] gives a better tree still, but all at once.
    pub fn repair(&mut self, steps: usize) {
        self.tables.tree.repair(self.storage.bytes_mut(), steps);
    }

    /// Puts a shape in the shape table and registers it. The caller gives the tree its box.
    #[inline]
    pub(super) fn store(&mut self, shape: &Shape) -> Result<(ShapeHandle, Aabb)> {
        let bounds = self.checked_bounds(shape)?;
        self.check_id_unused(shape.id)?;
        let stored = StoredShape::new(shape, !bounds.is_empty());
        let handle = self.tables.shapes.insert(self.storage.bytes_mut(), stored)?;
        self.write_user_data(handle.slot(), shape.user_data);
        self.register(handle.slot(), &stored);
        Ok((handle, bounds))
    }

    /// Undoes [`Self::store`].
    pub(super) fn unstore(&mut self, handle: ShapeHandle) -> Result<StoredShape> {
        let stored = *self.tables.shapes.get(self.storage.bytes(), handle)?;
        self.unregister(handle.slot(), &stored);
        self.tables.shapes.remove(self.storage.bytes_mut(), handle)
    }

    fn write_user_data(&mut self, slot: u32, user_data: u64) {
        let table = self.tables.user_data.slice_mut(self.storage.bytes_mut());
        if let Some(words) = table.get_mut(slot as usize) {
            *words = bytemuck::cast(user_data);
        }
    }

    /// A plane, or a mesh with no triangles, has empty bounds, and gets no leaf.
    #[inline]
    pub(super) fn add_leaf(&mut self, slot: u32, bounds: &Aabb) {
        if !bounds.is_empty() {
            self.tables.tree.insert(self.storage.bytes_mut(), slot, bounds);
        }
    }

    fn remove_leaf(&mut self, slot: u32, shape: &StoredShape) {
        if shape.is_in_tree() {
            self.tables.tree.remove(self.storage.bytes_mut(), slot);
        }
    }

    /// Enters a stored shape in the id index, its asset's reference count and the list of planes.
    fn register(&mut self, slot: u32, shape: &StoredShape) {
        let bytes = self.storage.bytes_mut();
        let tables = &mut self.tables;
        tables.shapes_by_id.insert(bytes, shape.id.into(), slot);
        if let Some(asset) = shape.geometry().asset_slot() {
            tables.assets.values_mut(bytes)[asset as usize].ref_count += 1;
        }
        if shape.kind() == StoredShape::PLANE {
            tables.link_plane(bytes, slot);
        }
        self.edits[shape.motion() as usize] += 1;
        debug_assert_eq!(self.find_shape(shape.id).map(ShapeHandle::slot), Some(slot));
    }

    /// Undoes [`Self::register`].
    fn unregister(&mut self, slot: u32, shape: &StoredShape) {
        let bytes = self.storage.bytes_mut();
        let tables = &mut self.tables;
        tables.shapes_by_id.remove(bytes, shape.id.into(), slot);
        if let Some(asset) = shape.geometry().asset_slot() {
            tables.assets.values_mut(bytes)[asset as usize].ref_count -= 1;
        }
        if shape.kind() == StoredShape::PLANE {
            tables.unlink_plane(bytes, slot);
        }
        self.edits[shape.motion() as usize] += 1;
        debug_assert!(self.find_shape(shape.id).is_none(), "the id is still in the index");
    }

    /// Validates a shape, and returns its bounding box in world space.
    #[inline]
    fn checked_bounds(&self, shape: &Shape) -> Result<Aabb> {
        self.check_handle(&shape.geometry)?;
        shape.geometry.check(&shape.transform)?;
        require(
            shape.user_data == 0 || self.tables.has_user_data(),
            "a shape's user data",
            "zero, unless the scene is sized by `SceneSize::with_user_data`",
        )?;
        let bounds = self.pose(&shape.geometry, &shape.transform).bounds();
        check_range(&bounds).map(|()| bounds)
    }

    fn check_id_unused(&self, id: u32) -> Result<()> {
        self.find_shape(id).map_or(Ok(()), |_| Err(Error::DuplicateId(id)))
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeMap, vec};

    use super::*;
    use crate::{
        memory::hash_u64,
        scene::{Geometry, SceneSize},
    };

    #[test]
    fn the_shape_table_follows_a_map_through_random_edits() {
        const CAPACITY: usize = 12;
        const IDS: u64 = 24;
        let size = SceneSize::new(CAPACITY, 0, 0);
        let mut scene = Scene::new(&size, vec![0xa5; size.storage_bytes()]).unwrap();
        let mut model = BTreeMap::<u32, (ShapeHandle, Shape)>::new();
        for edit in 0..600 {
            let random = |draw: u64, bound: u64| ((hash_u64(edit * 4 + draw) >> 32) % bound) as u32;
            let id = random(0, IDS);
            let shape = Shape::new(random(1, IDS), Geometry::sphere(1.0)).at([
                random(2, 50) as f32,
                0.,
                0.,
            ]);
            let is_taken = model.contains_key(&shape.id);
            match model.get(&id).copied() {
                Some((handle, old)) if random(3, 3) == 0 => {
                    assert_eq!(scene.remove_shape(handle), Ok(old));
                    assert_eq!(scene.shape(handle), Err(Error::StaleHandle));
                    model.remove(&id);
                }
                Some((handle, _)) if is_taken && shape.id != id => {
                    assert_eq!(
                        scene.replace_shape(handle, &shape),
                        Err(Error::DuplicateId(shape.id))
                    );
                }
                Some((handle, _)) => {
                    scene.replace_shape(handle, &shape).unwrap();
                    model.remove(&id);
                    model.insert(shape.id, (handle, shape));
                }
                None => {
                    let added = scene.add_shape(&shape);
                    assert_eq!(added.is_ok(), !is_taken && model.len() < CAPACITY);
                    model.extend(added.map(|handle| (shape.id, (handle, shape))));
                }
            }
            let stored: BTreeMap<_, _> = scene.shapes().map(|entry| (entry.1.id, entry)).collect();
            assert_eq!(stored, model);
            for id in 0..IDS as u32 {
                assert_eq!(scene.find_shape(id), model.get(&id).map(|entry| entry.0));
            }
            scene.validate().unwrap();
        }
    }
}
