//! Adding many shapes at once, and building the scene's tree from all of its shapes.

use super::{Scene, Shape};
use crate::{
    error::{Buffer, Result},
    memory::{Held, Storage, StorageMut, Usage},
};

impl<S: StorageMut, R: Storage> Scene<S, R> {
    /// Adds all of the shapes, or none. They get a better tree than if they were added one by one,
    /// so queries are faster. [`Self::find_shape`] gives their handles, and any edit may follow.
    ///
    /// The tree is [rebuilt](Self::rebuild_tree) if the shapes are over a quarter of the most
    /// that the scene has held, so the time follows the number that are added.
    ///
    /// ```
    /// use trailcast::{Geometry, Scene, SceneSize, Shape};
    ///
    /// let post = |id: u32| Shape::new(id, Geometry::capsule(0.1, 1.0)).at([id as f32, 1., 0.]);
    /// let fence: Vec<Shape> = (0..500).map(post).collect();
    /// let size = SceneSize::new(fence.len(), 0, 0);
    /// let mut scene = Scene::new(&size, vec![0; size.storage_bytes()])?;
    /// scene.add_shapes(&fence)?;
    ///
    /// let gate = scene.find_shape(250).expect("a post");
    /// scene.remove_shape(gate)?;
    /// # Ok::<(), trailcast::Error>(())
    /// ```
    ///
    /// # Errors
    /// There are too few free slots, two shapes have one id, or [`Self::add_shape`] would refuse
    /// one of them. Only the [high-water mark](Usage::high_water) may then have changed.
    pub fn add_shapes(&mut self, shapes: &[Shape]) -> Result<()> {
        let Usage { used, high_water, capacity } = self.tables.shapes.usage();
        Buffer::Shapes.check(capacity, used + shapes.len())?;
        self.store_all(shapes)?;
        if shapes.len() > high_water / 4 {
            self.rebuild_tree();
            return Ok(());
        }
        for shape in shapes {
            let bounds = self.pose(&shape.geometry, &shape.transform).bounds();
            self.find_shape(shape.id).into_iter().for_each(|it| self.add_leaf(it.slot(), &bounds));
        }
        Ok(())
    }

    /// Builds the scene's tree anew from all of its shapes, in place. No query's answer changes,
    /// but for which hit an any-hit query finds first.
    ///
    /// Call it after loading a level with [`Self::add_shape`]. It takes about as long as adding the
    /// shapes did.
    pub fn rebuild_tree(&mut self) {
        let tables = self.tables;
        let rom = self.rom.bytes();
        let Usage { used, high_water, .. } = tables.shapes.usage();
        let mut slots = 0..high_water as u32;
        self.tables.tree.load(self.storage.bytes_mut(), used, |storage| {
            let scene = Scene { storage: Held::as_given(storage), rom, tables, edits: [0; 2] };
            slots.find_map(|slot| {
                let handle = tables.shapes.handle_at::<Shape>(storage, slot)?;
                let shape = tables.shapes.get(storage, handle).ok().filter(|it| it.is_in_tree())?;
                Some((slot, scene.pose(&shape.geometry(), &shape.transform).bounds()))
            })
        });
    }

    /// [Stores](Self::store) the shapes, or on an error takes them out again.
    fn store_all(&mut self, shapes: &[Shape]) -> Result<()> {
        let edits = self.edits;
        for (count, shape) in shapes.iter().enumerate() {
            let Err(error) = self.store(shape) else { continue };
            for stored in shapes[..count].iter().rev() {
                self.find_shape(stored.id).map(|handle| self.unstore(handle)).transpose()?;
            }
            self.edits = edits;
            return Err(error);
        }
        Ok(())
    }
}
