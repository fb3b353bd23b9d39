//! A batch of rays at a bare mesh.

use super::{
    flight::{Flight, NearestTriangle, flights_for},
    queues::{Queue, Slots},
    scheduler::{BatchTarget, Scheduler, fly},
};
use crate::{
    bvh::{BvhNode, MeshTree},
    error::Result,
    geometry::{Ray, SlabRay, TriangleHit},
    memory::Storage,
    scene::{Hit, Mesh},
};

impl<S: Storage> Mesh<S> {
    /// Sets each of `hits` to what [`Self::raycast`] gives for the ray at the same index, to the
    /// bit. With SIMD, a long batch is faster than single rays. [`Ray::batch_scratch_bytes`] gives
    /// the size of `scratch`.
    ///
    /// ```
    /// use trailcast::{Mesh, MeshData, Ray};
    ///
    /// let data = MeshData::new(&[[0., 0., 0.], [0., 0., 4.], [4., 0., 0.]], &[[0, 1, 2]]);
    /// let mesh = Mesh::build(&data, vec![0; data.storage_bytes()], &mut vec![0; data.scratch_bytes()])?;
    ///
    /// let rays = [Ray::new([1., 3., 1.], [0., -1., 0.], 10.0)?, Ray::new([1., 3., 1.], [0., 1., 0.], 10.0)?];
    /// let mut hits = [None; 2];
    /// mesh.raycast_batch(&rays, &mut hits, &mut [0; Ray::batch_scratch_bytes(2)])?;
    /// assert_eq!(hits.map(|hit| hit.map(|hit| hit.distance)), [Some(3.0), None]);
    /// # Ok::<(), trailcast::Error>(())
    /// ```
    ///
    /// # Errors
    /// The two slices differ in length, or the scratch is too small for one ray.
    pub fn raycast_batch(
        &self,
        rays: &[Ray],
        hits: &mut [Option<Hit>],
        scratch: &mut [u8],
    ) -> Result<()> {
        nearest_hits(self.storage.bytes(), rays, hits, scratch)
    }

    /// Sets each of `are_hit` to what [`Self::is_hit`] gives for the ray at the same index. It
    /// works as [`Self::raycast_batch`] does, but each ray stops at the first hit found.
    ///
    /// # Errors
    /// The two slices differ in length, or the scratch is too small for one ray.
    pub fn is_hit_batch(
        &self,
        rays: &[Ray],
        are_hit: &mut [bool],
        scratch: &mut [u8],
    ) -> Result<()> {
        any_hits(self.storage.bytes(), rays, are_hit, scratch)
    }
}

/// It isn't generic, so a program has one copy of the batch, whatever its meshes' storage.
fn nearest_hits(
    mesh: &[u8],
    rays: &[Ray],
    hits: &mut [Option<Hit>],
    scratch: &mut [u8],
) -> Result<()> {
    MeshTarget::cast(mesh, rays, hits, scratch)
}

fn any_hits(mesh: &[u8], rays: &[Ray], are_hit: &mut [bool], scratch: &mut [u8]) -> Result<()> {
    MeshTarget::cast(mesh, rays, are_hit, scratch)
}

/// What a batch gives for one ray.
trait Answer {
    const MISS: Self;
    /// Whether the first hit that is found will do.
    const IS_ANY_HIT: bool;

    fn alone(mesh: &Mesh<&[u8]>, ray: &Ray) -> Self;

    fn hit(tree: &MeshTree<'_>, ray: &Ray, nearest: &NearestTriangle) -> Self;
}

impl Answer for Option<Hit> {
    const MISS: Self = None;
    const IS_ANY_HIT: bool = false;

    fn alone(mesh: &Mesh<&[u8]>, ray: &Ray) -> Self {
        mesh.raycast(ray)
    }

    #[inline(always)]
    fn hit(tree: &MeshTree<'_>, ray: &Ray, nearest: &NearestTriangle) -> Self {
        Some(Hit::on_triangle(ray, tree, nearest.triangle, &nearest.hit()))
    }
}

impl Answer for bool {
    const MISS: Self = false;
    const IS_ANY_HIT: bool = true;

    fn alone(mesh: &Mesh<&[u8]>, ray: &Ray) -> Self {
        mesh.is_hit(ray)
    }

    #[inline(always)]
    fn hit(_: &MeshTree<'_>, _: &Ray, _: &NearestTriangle) -> Self {
        true
    }
}

struct MeshTarget<'a, A> {
    mesh: Mesh<&'a [u8]>,
    tree: MeshTree<'a>,
    rays: &'a [Ray],
    answers: &'a mut [A],
    /// The flights that have found a hit.
    have_hits: Slots,
}

impl<'a, A: Answer> MeshTarget<'a, A> {
    #[inline(always)]
    fn cast(
        mesh: &'a [u8],
        rays: &'a [Ray],
        answers: &'a mut [A],
        scratch: &mut [u8],
    ) -> Result<()> {
        let flights = flights_for(rays.len(), answers.len(), scratch)?;
        let tree = MeshTree::from_checked_bytes(mesh);
        let mesh = Mesh::from_checked_bytes(mesh);
        let target = &mut Self { mesh, tree, rays, answers, have_hits: Slots::NONE };
        match flights {
            Some(flights) => fly(target, flights, rays.len()),
            None => (0..rays.len()).for_each(|ray| target.cast_alone(ray)),
        }
        Ok(())
    }
}

impl<'a, A: Answer> BatchTarget<'a> for MeshTarget<'a, A> {
    fn cast_alone(&mut self, index: usize) {
        if let Some((ray, answer)) = self.rays.get(index).zip(self.answers.get_mut(index)) {
            *answer = A::alone(&self.mesh, ray);
        }
    }

    #[inline(always)]
    fn launch(&mut self, slot: usize, flight: &mut Flight) {
        let index = flight.ray as usize;
        if let Some((ray, answer)) = self.rays.get(index).zip(self.answers.get_mut(index)) {
            *answer = A::MISS;
            self.have_hits.set(slot, false);
            flight.traversal.start(SlabRay::new(ray), ray.max_distance());
            flight.aim_at_mesh(ray);
        }
    }

    #[inline(always)]
    fn nodes(&self, _slot: usize) -> &[BvhNode] {
        self.tree.nodes
    }

    #[inline(always)]
    fn in_mesh(&self) -> Slots {
        Slots::ALL
    }

    #[inline(always)]
    fn mesh(&self, _slot: usize) -> &MeshTree<'a> {
        &self.tree
    }

    #[inline(always)]
    fn offer(&mut self, slot: usize, flight: &mut Flight, triangle: u32, hit: &TriangleHit) {
        if flight.is_nearest(hit.distance, triangle) {
            flight.nearest = NearestTriangle::new(triangle, hit);
            flight.traversal.set_cutoff(hit.distance);
            self.have_hits.set(slot, true);
            if A::IS_ANY_HIT {
                flight.stop();
            }
        }
    }

    #[inline(always)]
    fn run_own_steps(&mut self, scheduler: &mut Scheduler<'_>) {
        let ended = scheduler.queues.slots_in(Queue::END_TREE);
        scheduler.run_slots(ended.within(self.have_hits), |_, flight| {
            if let Some(answer) = self.answers.get_mut(flight.ray as usize) {
                *answer = A::hit(&self.tree, &flight.local_ray(), &flight.nearest);
            }
            Queue::END_TREE
        });
    }
}
