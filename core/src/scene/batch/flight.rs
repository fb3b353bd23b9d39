//! The state of one ray in flight, and the scratch that holds a batch's.

use bytemuck::{Pod, Zeroable};
use wide::f32x4;

use super::queues::MAX_IN_FLIGHT;
use crate::{
    bvh::SteppedTraversal,
    error::{Buffer, Result, require},
    geometry::{Ray, Shear, ShearedRay, TriangleHit},
    math::{Vec3, batch::HAS_SIMD},
    memory::{NONE, const_min},
};

const CACHE_LINE: usize = 64;

/// With fewer rays in flight, the loops are too short to beat single rays.
const MIN_IN_FLIGHT: usize = 16;

/// A ray in flight.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Flight {
    pub(super) traversal: SteppedTraversal,
    /// The ray's origin and direction in the space of the current mesh.
    local_ray: [f32x4; 2],
    /// The ray's index in the batch.
    pub(super) ray: u32,
    /// A bit for each triangle of the current leaf that the ray's line pierces, and whose distance
    /// is yet to be found.
    pub(super) pierced: u32,
    pub(super) shear: Shear,
    /// The best hit so far on the current mesh.
    pub(super) nearest: NearestTriangle,
    min_distance: f32,
    padding: [u32; 2],
    /// The weights of the vertices of each triangle of the current leaf.
    pub(super) weights: [[f32; 8]; 3],
}

// With an even number of lines, the flights' busiest lines would compete for a few cache sets.
const _: () = assert!(size_of::<Flight>() % (2 * CACHE_LINE) == CACHE_LINE);

/// A [`TriangleHit`] and its triangle, as plain data.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct NearestTriangle {
    /// [`NONE`] until there is a hit.
    pub(super) triangle: u32,
    /// Negated for a hit on the back face.
    distance: f32,
    normal: Vec3,
    weights: [f32; 3],
}

impl NearestTriangle {
    #[inline(always)]
    pub(super) fn new(triangle: u32, hit: &TriangleHit) -> Self {
        let TriangleHit { distance, normal, weights, front_face } = *hit;
        Self { triangle, distance: if front_face { distance } else { -distance }, normal, weights }
    }

    #[inline(always)]
    pub(super) fn hit(&self) -> TriangleHit {
        let Self { distance, normal, weights, .. } = *self;
        TriangleHit {
            distance: distance.abs(),
            normal,
            weights,
            front_face: distance.is_sign_positive(),
        }
    }
}

impl Flight {
    /// Prepares for a mesh's triangles. `ray` is in the mesh's space.
    #[inline(always)]
    pub(super) fn aim_at_mesh(&mut self, ray: &Ray) {
        self.local_ray = [ray.origin, ray.direction];
        self.min_distance = ray.min_distance;
        self.shear = Shear::new(ray);
        self.nearest.triangle = NONE;
    }

    /// The ray in the space of the current mesh, as far as the cutoff.
    #[inline(always)]
    pub(super) fn local_ray(&self) -> Ray {
        let [origin, direction] = self.local_ray;
        Ray {
            origin,
            direction,
            max_distance: self.traversal.cutoff(),
            min_distance: self.min_distance,
        }
    }

    /// [`Self::local_ray`], prepared for triangle tests.
    #[inline(always)]
    pub(super) fn sheared<'a>(&self, ray: &'a Ray) -> ShearedRay<'a> {
        ShearedRay { ray, slabs: self.traversal.slabs, shear: self.shear }
    }

    /// Ends the search of the current tree, for an any-hit query.
    #[inline(always)]
    pub(super) fn stop(&mut self) {
        self.pierced = 0;
        self.traversal.stop();
    }

    /// Whether a hit within the cutoff beats the best so far on the current mesh.
    #[inline(always)]
    pub(super) fn is_nearest(&self, distance: f32, triangle: u32) -> bool {
        (distance < self.traversal.cutoff()) | (triangle < self.nearest.triangle)
    }
}

impl Ray {
    /// The bytes of scratch with which a batch of this many rays is fastest, on any mesh or scene.
    /// It stops growing at 64 rays.
    ///
    /// A batch of any length gives the same answers in any scratch that suffices for one ray.
    pub const fn batch_scratch_bytes(rays: usize) -> usize {
        CACHE_LINE + const_min(rays, MAX_IN_FLIGHT) * size_of::<Flight>()
    }
}

/// Checks a batch's arguments, and returns its flights, each on its own cache lines. Without any,
/// the rays are to be cast one by one.
#[inline]
pub(super) fn flights_for(
    rays: usize,
    answers: usize,
    scratch: &mut [u8],
) -> Result<Option<&mut [Flight]>> {
    require(rays == answers, "the number of answers", "the number of rays")?;
    require(u32::try_from(rays).is_ok(), "the number of rays", "under 2^32")?;
    if rays > 0 {
        Buffer::RayScratch.check(scratch.len(), Ray::batch_scratch_bytes(1))?;
    }
    let room = scratch.len().saturating_sub(CACHE_LINE) / size_of::<Flight>();
    let len = room.min(rays).min(MAX_IN_FLIGHT);
    let start = scratch.as_ptr().addr().wrapping_neg() % CACHE_LINE;
    let bytes = scratch.get_mut(start..start + len * size_of::<Flight>());
    // A CPU without SIMD has a short pipeline, and loses little to a branch.
    Ok(bytes
        .filter(|_| HAS_SIMD && len >= MIN_IN_FLIGHT)
        .and_then(|bytes| bytemuck::try_cast_slice_mut(bytes).ok()))
}
