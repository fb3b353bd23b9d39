//! The triangles of a mesh or a scene that reach a box, a few at a time.
//!
//! A scene may change between two calls. Shapes therefore go by slot, which an edit elsewhere never
//! changes, and not by their place in the scene's tree, which it does.

use super::{Motion, Scene, Shape, posed::Placed};
use crate::{
    bvh::{Leaf, MeshTree, Scan, traverse},
    geometry::{Area, Triangle},
    math::{Aabb, Vec3, lanes::Lanes},
    memory::{Checksum, Envelope, NONE, Storage, scramble},
};

/// About the most nodes, shapes or slots that one call looks at, of each.
const EFFORT: u32 = 128;

/// Which shapes to gather, and the area of each material.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice<'a> {
    pub(crate) layers: Option<u32>,
    pub(crate) only: Option<Motion>,
    pub(crate) areas: &'a [Area],
}

impl Choice<'_> {
    pub(crate) const ALL: Self = Self { layers: None, only: None, areas: &[] };

    fn takes(&self, shape: &Shape) -> bool {
        self.layers.is_none_or(|layers| shape.layers & layers != 0)
            && self.only.is_none_or(|only| only == shape.motion)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GatherCursor {
    /// Shapes in earlier slots are done.
    pub(crate) slot: u32,
    /// The place in the mesh of the shape in `slot`, or the number of a solid's next triangle.
    pub(crate) scan: Scan,
}

impl MeshTree<'_> {
    /// Appends triangles to `found`, a leaf at a time while eight more would fit. Returns the nodes
    /// and leaves read.
    pub(crate) fn gather(
        &self,
        bounds: &Aabb,
        scan: &mut Scan,
        areas: &[Area],
        triangle: impl Fn([Vec3; 3]) -> Triangle,
        found: &mut heapless::VecView<Triangle>,
    ) -> u32 {
        let mut leaves_read = 0;
        let mut spare = None;
        let nodes_read = scan.resume(self.nodes, bounds, EFFORT / 8, |leaf| {
            if let Some(Leaf { block, lanes }) = self.leaf(leaf, &mut spare) {
                let lanes = Lanes(block.corners.boxes(lanes).overlapping(bounds) & lanes);
                found.extend(lanes.map(|index| {
                    let triangle = triangle(block.corners.get(index));
                    let material = self.materials.get(block.triangles[index] as usize);
                    material
                        .and_then(|&material| areas.get(usize::from(material)))
                        .map_or(triangle, |&area| triangle.with_area(area))
                }));
            }
            leaves_read += 1;
            found.len() + 8 <= found.capacity() && leaves_read < EFFORT
        });
        nodes_read + leaves_read
    }
}

impl Placed<'_> {
    /// As [`MeshTree::gather`]. Of a solid it looks at the next eight triangles.
    fn gather(
        &self,
        bounds: &Aabb,
        scan: &mut Scan,
        areas: &[Area],
        like: Triangle,
        found: &mut heapless::VecView<Triangle>,
    ) -> u32 {
        match self {
            Self::Mesh(mesh) => {
                // No larger than the mesh, a box that is endless one way stays finite when it is
                // turned.
                let own = self.bounds();
                let bounds = Aabb::new(bounds.min.max(own.min), bounds.max.min(own.max));
                let local = mesh.frame.map_or(bounds, |frame| frame.box_to_local(&bounds));
                mesh.tree.gather(
                    &local,
                    scan,
                    areas,
                    |corners| Triangle { corners: mesh.triangle_to_world(corners), ..like },
                    found,
                )
            }
            Self::Solid(solid) => {
                let next = scan.0 as u32..scan.0 as u32 + 8;
                *scan = solid.skin_triangle(next.end).map_or(Scan::DONE, |_| Scan(next.end.into()));
                let triangles = next.filter_map(|index| {
                    Some(Triangle { corners: solid.skin_triangle(index)?, ..like })
                });
                found.extend(triangles.filter(|triangle| triangle.bounds().overlaps(bounds)));
                8
            }
        }
    }
}

impl<S: Storage, R: Storage> Scene<S, R> {
    /// Appends triangles to `found`. Returns whether those were the last, and the work done.
    pub(crate) fn gather_triangles(
        &self,
        bounds: &Aabb,
        choice: &Choice<'_>,
        cursor: &mut GatherCursor,
        found: &mut heapless::VecView<Triangle>,
    ) -> (bool, u32) {
        let (slots, complete_up_to, mut work) = self.next_slots(bounds, cursor.slot);
        let limit = work + EFFORT;
        for slot in slots {
            if slot != cursor.slot {
                *cursor = GatherCursor { slot, scan: Scan::default() };
            }
            let shape = self.tables.shapes.values(self.storage.bytes())[slot as usize].unpack();
            if !choice.takes(&shape) {
                continue;
            }
            let like = Triangle::new([[0.0; 3]; 3]).with_area(shape.area).with_solid(shape.solid);
            let placed = self.place(&shape.geometry, &shape.transform);
            while !cursor.scan.is_done() {
                if found.len() + 8 > found.capacity() || work > limit {
                    return (false, work);
                }
                work += placed.gather(bounds, &mut cursor.scan, choice.areas, like, found);
            }
        }
        *cursor = GatherCursor { slot: complete_up_to, scan: Scan::default() };
        (complete_up_to as usize >= self.tables.shapes.usage().high_water, work)
    }

    /// In order, the slots from `first` whose shapes reach `bounds`; the slot before which that
    /// list is complete; and the work done.
    fn next_slots(&self, bounds: &Aabb, first: u32) -> (heapless::Vec<u32, 16>, u32, u32) {
        let bytes = self.storage.bytes();
        let mut slots = heapless::Vec::<u32, 16>::new();
        let mut complete_up_to = NONE;
        let mut offer = |mut slot: u32| {
            if slots.is_full()
                && let Some(last) = slots.pop()
            {
                complete_up_to = complete_up_to.min(last.max(slot));
                slot = last.min(slot);
            }
            let _ = slots.insert(slots.partition_point(|&other| other < slot), slot);
        };
        let mut seen = 0;
        let mut scan = Scan::default();
        let nodes_read = scan.resume(self.tables.tree.nodes(bytes), bounds, EFFORT, |slot| {
            if slot >= first {
                offer(slot);
            }
            seen += 1;
            seen < 2 * EFFORT
        });
        if scan.is_done() {
            return (slots, complete_up_to, nodes_read + seen);
        }

        // So many shapes are here that reading slots in order is the quicker way to the next.
        slots.clear();
        let mut slot = first;
        while slot < first.saturating_add(EFFORT) && !slots.is_full() {
            let own = self
                .tables
                .shapes
                .handle_at(bytes, slot)
                .and_then(|shape| self.shape_bounds(shape).ok());
            if own.is_some_and(|own| own.overlaps(bounds)) {
                slots.extend([slot]);
            }
            slot += 1;
        }
        (slots, slot, nodes_read + seen + (slot - first))
    }

    pub(crate) fn edits(&self, choice: &Choice<'_>) -> u64 {
        let [still, moving] = self.edits;
        match choice.only {
            Some(Motion::Static) => still,
            Some(Motion::Dynamic) => moving,
            None => still + moving,
        }
    }

    /// A number that changes when a chosen shape whose box reaches `bounds` comes, goes or changes.
    pub(crate) fn fingerprint_of_shapes(&self, bounds: &Aabb, choice: &Choice<'_>) -> u64 {
        let bytes = self.storage.bytes();
        let mut sum = 0_u64;
        traverse(self.tables.tree.nodes(bytes), bounds, 0.0, |slot, _, cutoff| {
            let shape = &self.tables.shapes.values(bytes)[slot as usize];
            if !choice.takes(&shape.unpack()) {
                return cutoff;
            }
            let asset = Envelope::checksum(self.asset_of(&shape.geometry()));
            let contents = Checksum(asset).add(bytemuck::bytes_of(shape));
            sum = sum.wrapping_add(scramble(u64::from(contents.0) << 32 | u64::from(slot)));
            cutoff
        });
        sum
    }
}
