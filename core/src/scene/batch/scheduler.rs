//! The loop that runs a batch: the steps through trees and triangles, which are the same whatever
//! the rays are cast at.

use super::{
    flight::Flight,
    queues::{Queue, Queues, Slots},
};
use crate::{
    bvh::{BvhNode, Leaf, MeshTree},
    geometry::TriangleHit,
    math::{batch::batches, lanes::lane},
};

/// What a batch is cast at, with its rays and their answers. A `slot` is a flight's index.
pub(super) trait BatchTarget<'a> {
    /// Answers one ray by a single ray's query.
    fn cast_alone(&mut self, ray: usize);

    /// Starts a flight on the ray that it names, and answers that ray as a miss.
    fn launch(&mut self, slot: usize, flight: &mut Flight);

    /// The nodes of the tree that a flight is in.
    fn nodes(&self, slot: usize) -> &[BvhNode];

    /// The flights that are in a mesh's tree.
    fn in_mesh(&self) -> Slots;

    /// The mesh that a flight is in.
    fn mesh(&self, slot: usize) -> &MeshTree<'a>;

    /// Takes a hit on the flight's current mesh, within the flight's cutoff.
    fn offer(&mut self, slot: usize, flight: &mut Flight, triangle: u32, hit: &TriangleHit);

    /// Takes the steps at the end of a tree, and at a leaf that isn't a mesh's.
    fn run_own_steps(&mut self, scheduler: &mut Scheduler<'_>);
}

/// The rays in flight. Each is in exactly one queue.
pub(super) struct Scheduler<'a> {
    pub(super) flights: &'a mut [Flight],
    pub(super) queues: Queues,
}

impl Scheduler<'_> {
    /// Takes a step for each ray in `queue`. The step returns the ray's next queue.
    #[inline(always)]
    pub(super) fn run(&mut self, queue: Queue, step: impl FnMut(usize, &mut Flight) -> Queue) {
        self.run_slots(self.queues.slots_in(queue), step);
    }

    /// As [`Self::run`], for part of a queue.
    #[inline(always)]
    pub(super) fn run_slots(
        &mut self,
        slots: Slots,
        mut step: impl FnMut(usize, &mut Flight) -> Queue,
    ) {
        for slot in slots {
            let Some(flight) = self.flights.get_mut(slot) else { return };
            self.queues.set(slot, step(slot, flight));
        }
    }
}

/// Casts the first `rays` of a target's rays.
#[inline(always)]
pub(super) fn fly<'a>(target: &mut impl BatchTarget<'a>, flights: &mut [Flight], rays: usize) {
    let mut scheduler = Scheduler { flights, queues: Queues::EMPTY };
    (0..scheduler.flights.len()).for_each(|slot| scheduler.queues.set(slot, Queue::END_TREE));
    let mut waiting = 0..rays as u32;
    while !scheduler.queues.is_empty() {
        scheduler.run(Queue::END_TREE, |slot, flight| {
            let Some(ray) = waiting.next() else { return Queue::NONE };
            flight.ray = ray;
            target.launch(slot, flight);
            Queue::DESCEND
        });
        // The end of each queue's loop is mispredicted, so the rarer steps run less often, with
        // more rays each time.
        for _ in 0..2 {
            for _ in 0..3 {
                scheduler.run(Queue::DESCEND, |slot, flight| {
                    Queue::after(flight.traversal.descend(target.nodes(slot)))
                });
            }
            let at_triangles = scheduler.queues.slots_in(Queue::LEAF).within(target.in_mesh());
            scheduler.run_slots(at_triangles, |slot, flight| pierce(target, slot, flight));
            scheduler.run(Queue::MEASURE, |slot, flight| measure(target, slot, flight));
            scheduler.run(Queue::RESUME, |_, flight| Queue::after(flight.traversal.resume()));
        }
        target.run_own_steps(&mut scheduler);
        scheduler.run(Queue::TOO_DEEP, |_, flight| {
            target.cast_alone(flight.ray as usize);
            Queue::END_TREE
        });
    }
}

/// Finds the triangles of a leaf that the ray's line passes through.
#[inline(always)]
fn pierce<'a>(target: &mut impl BatchTarget<'a>, slot: usize, flight: &mut Flight) -> Queue {
    let Some(Leaf { block, lanes }) = target.mesh(slot).leaf_in_place(flight.traversal.leaf().0)
    else {
        test_packed_leaf(target, slot, flight);
        return Queue::RESUME;
    };
    flight.pierced = 0;
    for part in batches(lanes) {
        let (pierced, weights) = flight.shear.pierce(&block.vertices, part);
        flight.pierced |= pierced & lanes;
        for (weights, stored) in weights.into_iter().zip(&mut flight.weights) {
            part.store(weights, stored);
        }
    }
    Queue::select(flight.pierced != 0, Queue::MEASURE, Queue::RESUME)
}

/// Finds the distance to the next pierced triangle.
#[inline(always)]
fn measure<'a>(target: &mut impl BatchTarget<'a>, slot: usize, flight: &mut Flight) -> Queue {
    let Some(Leaf { block, .. }) = target.mesh(slot).leaf_in_place(flight.traversal.leaf().0)
    else {
        return Queue::RESUME;
    };
    let index = flight.pierced.trailing_zeros() as usize;
    flight.pierced &= flight.pierced.wrapping_sub(1);
    let [u, v, w] = &flight.weights;
    let weights = [lane(u, index), lane(v, index), lane(w, index)];
    let ray = &flight.local_ray();
    if let Some(hit) = flight.shear.hit_at(
        (ray, &flight.traversal.slabs),
        (&block.vertices, index),
        weights,
        ray.max_distance(),
    ) {
        target.offer(slot, flight, lane(&block.triangles, index), &hit);
    }
    Queue::select(flight.pierced != 0, Queue::MEASURE, Queue::RESUME)
}

/// Tests a leaf of a compact mesh or a heightfield in one step, so that it is unpacked only once.
#[inline(never)]
fn test_packed_leaf<'a>(target: &mut impl BatchTarget<'a>, slot: usize, flight: &mut Flight) {
    let unpacked = &mut None;
    let Some(Leaf { block, lanes }) = target.mesh(slot).leaf(flight.traversal.leaf().0, unpacked)
    else {
        return;
    };
    let ray = &flight.local_ray();
    flight.sheared(ray).test_triangles(&block.vertices, lanes, ray.max_distance(), |index, hit| {
        target.offer(slot, flight, lane(&block.triangles, index), &hit);
        flight.traversal.cutoff()
    });
}
