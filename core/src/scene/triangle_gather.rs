//! Gathers the triangles of a mesh or a scene that overlap a box, a few at a time, for the baker.
//!
//! A scene may change between two calls. Shapes are therefore visited in order of slot, which no
//! edit of another shape changes, and not in the order of the scene's tree, which an edit can
//! change. A shape that takes several calls is finished as it was when it was begun, so that a
//! solid which moves meanwhile stays closed.

use super::{
    Motion, PlaneWindow, Scene, Shape, ShapeSelection,
    posed::{EVERYWHERE, PosedGeometry},
    selection::with_material,
};
use crate::{
    bvh::{Leaf, LeafCursor, MeshTree, traverse},
    geometry::{Area, Triangle},
    math::{Aabb, Vec3, lanes::LaneIndices},
    memory::{Checksum, Envelope, NONE, Storage, hash_u64},
};

/// Roughly the most nodes, the most shapes and the most slots that one call reads.
const WORK_PER_CALL: u32 = 128;

/// Beyond any vertex of any shape, yet small enough to transform into a mesh's space.
const FARTHEST: f32 = 1e20;

/// A caller's box, made safe for a tree. An infinite box or a NaN would also overlap the empty
/// lanes of a node.
pub(crate) fn finite_bounds(bounds: &Aabb) -> Aabb {
    if bounds.is_empty() {
        return Aabb::EMPTY;
    }
    let limit = Vec3::splat(FARTHEST);
    Aabb { min: bounds.min.max(-limit), max: bounds.max.min(limit) }
}

/// Where the gathering of a scene's triangles resumes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct GatherCursor {
    /// Shapes in earlier slots are done.
    pub(crate) slot: u32,
    /// Progress through the shape in `slot`: a position in a mesh's tree, or the index of a solid's
    /// next triangle.
    pub(crate) scan: LeafCursor,
}

/// A shape that is partly gathered, as it was when it was begun, and the cursor within it.
pub(crate) type UnfinishedShape = (Shape, GatherCursor);

impl MeshTree<'_> {
    /// Appends the triangles that overlap `bounds` to `found`, a leaf at a time while eight more
    /// would fit. Returns how many nodes and leaves were read.
    pub(crate) fn gather(
        &self,
        bounds: &Aabb,
        scan: &mut LeafCursor,
        areas: &[Area],
        triangle: impl Fn([Vec3; 3]) -> Triangle,
        found: &mut heapless::VecView<Triangle>,
    ) -> u32 {
        let mut leaves_read = 0;
        let mut unpacked_block = None;
        let nodes_read = scan.resume(self.nodes, bounds, WORK_PER_CALL / 8, |leaf| {
            if let Some(Leaf { block, lanes }) = self.leaf(leaf, &mut unpacked_block) {
                let lanes = LaneIndices(block.vertices.boxes(lanes).overlapping(bounds) & lanes);
                found.extend(lanes.map(|index| {
                    let triangle = triangle(block.vertices.get(index));
                    let material = self.materials.get(block.triangles[index] as usize);
                    with_material(triangle, material.copied(), areas)
                }));
            }
            leaves_read += 1;
            found.len() + 8 <= found.capacity() && leaves_read < WORK_PER_CALL
        });
        nodes_read + leaves_read
    }
}

impl PosedGeometry<'_> {
    /// The box around a mesh's triangles that overlap `bounds`, or around all of any other shape.
    pub(super) fn part_in(&self, bounds: &Aabb) -> Aabb {
        if !matches!(self, Self::Mesh(_)) {
            return self.bounds();
        }
        let plain = (Triangle::new([[0.0; 3]; 3]), &Aabb::EMPTY);
        let mut part = Aabb::EMPTY;
        let mut scan = LeafCursor::default();
        while !scan.is_done() {
            let mut found = heapless::Vec::<Triangle, 8>::new();
            self.gather(bounds, &mut scan, &[], plain, &mut found);
            part = found.iter().fold(part, |part, triangle| part.union(&triangle.bounds()));
        }
        part
    }

    /// As [`MeshTree::gather`], with the area and solidity of `template`. For a solid, one call
    /// tests its next eight triangles. A plane is the solid that `plane_box` cuts from it.
    fn gather(
        &self,
        bounds: &Aabb,
        scan: &mut LeafCursor,
        areas: &[Area],
        (template, plane_box): (Triangle, &Aabb),
        found: &mut heapless::VecView<Triangle>,
    ) -> u32 {
        debug_assert!(found.len() + 8 <= found.capacity(), "no room for a leaf's triangles");
        match self {
            Self::Mesh(mesh) => {
                // Clipping to the mesh's bounds keeps a box that is unbounded on one axis finite
                // when it is rotated.
                let shape_bounds = self.bounds();
                let bounds =
                    Aabb::new(bounds.min.max(shape_bounds.min), bounds.max.min(shape_bounds.max));
                let local = mesh.frame.map_or(bounds, |frame| frame.box_to_local(&bounds));
                mesh.tree.gather(
                    &local,
                    scan,
                    areas,
                    |vertices| Triangle { corners: mesh.triangle_to_world(vertices), ..template },
                    found,
                )
            }
            Self::Solid(solid) => {
                let next = scan.0 as u32..scan.0 as u32 + 8;
                *scan = solid
                    .surface_triangle(next.end)
                    .map_or(LeafCursor::DONE, |_| LeafCursor(next.end.into()));
                let triangles = next.filter_map(|index| {
                    Some(Triangle { corners: solid.surface_triangle(index)?, ..template })
                });
                found.extend(triangles.filter(|triangle| triangle.bounds().overlaps(bounds)));
                8
            }
            Self::Plane(plane) => {
                let next = scan.0..scan.0 + 8;
                let mut count = 0;
                plane.clip(plane_box, |corners, is_in_plane| {
                    // The faces of the cut only close the solid, and are no ground.
                    let triangle = match is_in_plane {
                        true => Triangle { corners, ..template },
                        false => Triangle::new(corners).with_area(Area::BLOCKED).with_solid(true),
                    };
                    let is_wanted = next.contains(&count) && (is_in_plane || template.solid);
                    found.extend(
                        (is_wanted && triangle.bounds().overlaps(bounds)).then_some(triangle),
                    );
                    count += 1;
                });
                *scan = if count > next.end { LeafCursor(next.end) } else { LeafCursor::DONE };
                8
            }
        }
    }
}

impl<S: Storage, R: Storage> Scene<S, R> {
    /// Appends the next triangles that overlap `bounds` to `found`. Returns whether they were the
    /// last, and the work done.
    pub(crate) fn gather_triangles(
        &self,
        bounds: &Aabb,
        (selection, window): (&ShapeSelection<'_>, Option<&PlaneWindow>),
        (cursor, unfinished): (&mut GatherCursor, &mut Option<UnfinishedShape>),
        found: &mut heapless::VecView<Triangle>,
    ) -> (bool, u32) {
        let resumed = unfinished.take().filter(|(shape, left_at)| {
            left_at == cursor && self.check_handle(&shape.geometry).is_ok()
        });
        let mut work = 0;
        // Returns whether the shape is finished.
        let mut gather = |shape: Shape, cursor: &mut GatherCursor| {
            let template = selection.template(&shape);
            let mut posed = self.pose(&shape.geometry, &shape.transform);
            if let (PosedGeometry::Mesh(mesh), Some(_)) = (&mut posed, shape.material) {
                // The shape's material overrides those of its triangles.
                mesh.tree.materials = &[];
            }
            let plane_box = match (&posed, window) {
                (PosedGeometry::Plane(_), Some(window)) => self.box_for_planes(window, selection),
                _ => Aabb::new(bounds.min.max(EVERYWHERE.min), bounds.max.min(EVERYWHERE.max)),
            };
            while !cursor.scan.is_done() {
                if found.len() + 8 > found.capacity() || work > WORK_PER_CALL {
                    *unfinished = Some((shape, *cursor));
                    return false;
                }
                work += posed.gather(
                    bounds,
                    &mut cursor.scan,
                    selection.areas,
                    (template, &plane_box),
                    found,
                );
            }
            *cursor = GatherCursor { slot: cursor.slot + 1, scan: LeafCursor::default() };
            true
        };
        if resumed.is_some_and(|(shape, _)| !gather(shape, cursor)) {
            return (false, work);
        }
        let (slots, complete_up_to, search_work) = self.next_slots(bounds, cursor.slot);
        for slot in slots {
            if slot != cursor.slot {
                *cursor = GatherCursor { slot, scan: LeafCursor::default() };
            }
            let shape = self.tables.shapes.values(self.storage.bytes())[slot as usize].unpack(0);
            if selection.includes(&shape) && !gather(shape, cursor) {
                return (false, work + search_work);
            }
        }
        *cursor = GatherCursor { slot: complete_up_to, scan: LeafCursor::default() };
        (complete_up_to as usize >= self.tables.shapes.usage().high_water, work + search_work)
    }

    /// Finds the next few shapes that overlap `bounds`, starting at slot `first`. Returns their
    /// slots in order, the slot before which that list is complete, and the work done.
    fn next_slots(&self, bounds: &Aabb, first: u32) -> (heapless::Vec<u32, 16>, u32, u32) {
        let bytes = self.storage.bytes();
        let mut slots = heapless::Vec::<u32, 16>::new();
        let mut complete_up_to = NONE;
        let mut keep_if_lowest = |mut slot: u32| {
            if slots.is_full()
                && let Some(last) = slots.pop()
            {
                complete_up_to = complete_up_to.min(last.max(slot));
                slot = last.min(slot);
            }
            let _ = slots.insert(slots.partition_point(|&other| other < slot), slot);
        };
        self.tables.plane_slots(bytes).filter(|&slot| slot >= first).for_each(&mut keep_if_lowest);
        let mut shapes_read = 0;
        let mut scan = LeafCursor::default();
        let nodes_read =
            scan.resume(self.tables.tree.nodes(bytes), bounds, WORK_PER_CALL, |slot| {
                if slot >= first {
                    keep_if_lowest(slot);
                }
                shapes_read += 1;
                shapes_read < 2 * WORK_PER_CALL
            });
        if scan.is_done() {
            debug_assert!(slots.is_sorted_by(|left, right| left < right));
            debug_assert!(slots.iter().all(|slot| (first..complete_up_to).contains(slot)));
            return (slots, complete_up_to, nodes_read + shapes_read);
        }

        // So many shapes overlap the box that reading slots in order finds the next ones sooner.
        slots.clear();
        let mut slot = first;
        while slot < first.saturating_add(WORK_PER_CALL) && !slots.is_full() {
            let shape_bounds = self
                .tables
                .shapes
                .handle_at(bytes, slot)
                .and_then(|shape| self.shape_bounds(shape).ok());
            if shape_bounds.is_some_and(|shape_bounds| shape_bounds.overlaps(bounds)) {
                slots.extend([slot]);
            }
            slot += 1;
        }
        (slots, slot, nodes_read + shapes_read + (slot - first))
    }

    /// A box around the selection's triangles, unless it has a plane.
    pub(crate) fn extent_of(&self, selection: &ShapeSelection<'_>) -> Option<Aabb> {
        self.planes().all(|(_, shape, _)| !selection.includes(&shape)).then(|| self.bounds())
    }

    /// A number that changes with the selection's layers and [`Motion`], and with every edit to a
    /// shape of that motion.
    pub(crate) fn revision_of(&self, selection: &ShapeSelection<'_>) -> u64 {
        let [static_edits, dynamic_edits] = self.edits;
        let (motions, edits) = match selection.only {
            None => (0, static_edits + dynamic_edits),
            Some(Motion::Static) => (1, static_edits),
            Some(Motion::Dynamic) => (2, dynamic_edits),
        };
        let layers = selection.layers.map_or(0, |layers| u64::from(layers) + 1);
        hash_u64(layers << 2 | motions).wrapping_add(edits)
    }

    /// A hash that changes when a selected shape whose box overlaps `bounds` is added, removed or
    /// changed.
    pub(crate) fn fingerprint_of_shapes(
        &self,
        bounds: &Aabb,
        selection: &ShapeSelection<'_>,
    ) -> u64 {
        let bytes = self.storage.bytes();
        let mut sum = 0_u64;
        let mut add = |slot: u32| {
            let shape = &self.tables.shapes.values(bytes)[slot as usize];
            if selection.includes(&shape.unpack(0)) {
                let asset = Envelope::checksum(self.asset_bytes_of(&shape.geometry()));
                let contents = Checksum(asset).add(bytemuck::bytes_of(shape));
                sum = sum.wrapping_add(hash_u64(u64::from(contents.0) << 32 | u64::from(slot)));
            }
        };
        self.tables.plane_slots(bytes).for_each(&mut add);
        traverse(self.tables.tree.nodes(bytes), bounds, 0.0, |slot, _, cutoff| {
            add(slot);
            cutoff
        });
        sum
    }
}
