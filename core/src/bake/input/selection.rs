//! A scene or a mesh as a source: which of its shapes are baked, and with what areas.

use super::{
    rules::AreaRules,
    source::{Chunk, Cursor, Source, Supply},
};
use crate::{
    bvh::LeafCursor,
    error::Result,
    geometry::{Area, Triangle},
    math::Aabb,
    memory::{Envelope, Storage},
    scene::{GatherCursor, Mesh, Motion, Scene, ShapeSelection, finite_bounds},
};

/// A [`Source`] that gives some of a scene's shapes, or gives triangles areas by their materials.
///
/// ```
/// # use trailcast::*;
/// # fn bake(baker: &mut Baker<Vec<u8>>, scene: &Scene<Vec<u8>>) -> Result<()> {
/// const SCENERY: u32 = 1;
/// let areas = [Area::GROUND, Area::new(1)?, Area::BLOCKED];
/// let source = Selection::of(scene).layers(SCENERY).with_areas(&areas);
/// baker.bake(TileCoord::new(0, 0), &source)?;
/// # Ok(()) }
/// ```
#[derive(Debug)]
#[must_use]
pub struct Selection<'a, W> {
    world: &'a W,
    shapes: ShapeSelection<'a>,
}

// A derive would require `W: Clone`, though only a reference is copied.
impl<W> Clone for Selection<'_, W> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<W> Copy for Selection<'_, W> {}

impl<'a, W> Selection<'a, W> {
    /// All of a [`Scene`] or a [`Mesh`].
    pub const fn of(world: &'a W) -> Self {
        Self { world, shapes: ShapeSelection::ALL }
    }

    /// Gives each triangle that has a material the area `areas[material]`. Any other triangle keeps
    /// its shape's area. A tile set stores the list, for the tiles that are rebaked.
    pub const fn with_areas(self, areas: &'a [Area]) -> Self {
        Self { shapes: ShapeSelection { areas, ..self.shapes }, ..self }
    }
}

impl<S, R> Selection<'_, Scene<S, R>> {
    /// Only the shapes that are in any of these layers.
    pub const fn layers(self, layers: u32) -> Self {
        Self { shapes: ShapeSelection { layers: Some(layers), ..self.shapes }, ..self }
    }

    /// Only the static shapes, or only the dynamic ones. Moving the other shapes then causes no
    /// rebaking.
    pub const fn only(self, motion: Motion) -> Self {
        Self { shapes: ShapeSelection { only: Some(motion), ..self.shapes }, ..self }
    }
}

impl<S: Storage> Source for Selection<'_, Mesh<S>> {
    fn pull(
        &self,
        bounds: &Aabb,
        Cursor([scan_state, _]): &mut Cursor,
        chunk: &mut Chunk,
    ) -> Result<Supply> {
        let mut scan = LeafCursor(*scan_state);
        let work = self.world.tree().gather(
            &finite_bounds(bounds),
            &mut scan,
            self.shapes.areas,
            Triangle::new,
            &mut chunk.triangles,
        );
        chunk.charge(work);
        *scan_state = scan.0;
        Ok(if scan.is_done() { Supply::Done } else { Supply::More })
    }

    fn area_rules(&self) -> AreaRules<'_> {
        AreaRules::by_material(self.shapes.areas)
    }

    fn extent(&self) -> Option<Aabb> {
        Some(self.world.bounds())
    }

    /// A mesh never changes, but another may take its place.
    fn revision(&self) -> u64 {
        u64::from(Envelope::checksum(self.world.as_bytes())) ^ self.shapes.areas_hash()
    }

    fn has_stable_cursors(&self) -> bool {
        true
    }
}

impl<S: Storage, R: Storage> Source for Selection<'_, Scene<S, R>> {
    fn pull(
        &self,
        bounds: &Aabb,
        Cursor([slot, scan_state]): &mut Cursor,
        chunk: &mut Chunk,
    ) -> Result<Supply> {
        let bounds = finite_bounds(bounds);
        let mut cursor = GatherCursor { slot: *slot as u32, scan: LeafCursor(*scan_state) };
        let (done, work) = self.world.gather_triangles(
            &bounds,
            (&self.shapes, chunk.window.as_ref()),
            (&mut cursor, &mut chunk.unfinished),
            &mut chunk.triangles,
        );
        chunk.charge(work);
        *slot = cursor.slot.into();
        *scan_state = cursor.scan.0;
        Ok(if done { Supply::Done } else { Supply::More })
    }

    fn area_rules(&self) -> AreaRules<'_> {
        AreaRules::by_material(self.shapes.areas)
    }

    fn extent(&self) -> Option<Aabb> {
        self.world.extent_of(&self.shapes)
    }

    fn revision(&self) -> u64 {
        self.world.revision_of(&self.shapes) ^ self.shapes.areas_hash()
    }

    fn fingerprint(&self, bounds: &Aabb) -> u64 {
        self.world.fingerprint_of_shapes(&finite_bounds(bounds), &self.shapes)
            ^ self.shapes.areas_hash()
    }

    fn has_stable_cursors(&self) -> bool {
        true
    }
}

impl<S: Storage> Source for Mesh<S> {
    fn pull(&self, bounds: &Aabb, cursor: &mut Cursor, chunk: &mut Chunk) -> Result<Supply> {
        Selection::of(self).pull(bounds, cursor, chunk)
    }

    fn extent(&self) -> Option<Aabb> {
        Some(self.bounds())
    }

    fn revision(&self) -> u64 {
        Selection::of(self).revision()
    }

    fn has_stable_cursors(&self) -> bool {
        true
    }
}

/// Gives all the scene's shapes, at their current transforms. A [`Selection`] gives only some.
impl<S: Storage, R: Storage> Source for Scene<S, R> {
    fn pull(&self, bounds: &Aabb, cursor: &mut Cursor, chunk: &mut Chunk) -> Result<Supply> {
        Selection::of(self).pull(bounds, cursor, chunk)
    }

    fn extent(&self) -> Option<Aabb> {
        Selection::of(self).extent()
    }

    fn revision(&self) -> u64 {
        Selection::of(self).revision()
    }

    fn fingerprint(&self, bounds: &Aabb) -> u64 {
        Selection::of(self).fingerprint(bounds)
    }

    fn has_stable_cursors(&self) -> bool {
        true
    }
}
