//! The midphase of sweeps, overlaps and closest points: from a mesh's tree to the triangles that
//! need an exact test.
//!
//! The query's bounding box traverses the tree in the mesh's local space. Under a non-uniform scale
//! a sphere would be no sphere there, so each leaf's triangles are transformed to world space,
//! relative to the query's centre. A leaf's triangles, up to eight, all get a lower bound at once,
//! and the exact tests run in the order of those bounds. For a box with no skin, that first pass
//! already decides which triangles are hit.

use wide::f32x8;

use super::{HitFilter, NodeObserver, QueryKind, cull::CullProxy, observer::ObservedProbe};
use crate::{
    bvh::{Leaf, Probe, TriangleBlock},
    geometry::{Convex, ConvexCore, barycentrics},
    math::{
        Aabb, PreparedTransform, Vec3, Vec3Batch,
        batch::{FloatBatch, map_lanes},
        lanes::{lane, mask_of, min_lane},
        max, min,
    },
    scene::{Hit, filter::QueryFlags, posed::MeshInstance},
};

/// A kind of query that tests a convex solid, and so shares this midphase.
pub(super) trait ConvexQuery: QueryKind {
    /// The query's solid, where it starts.
    fn solid(&self) -> &Convex<'_>;

    /// The probe for a transformed mesh's tree, given the solid's `bounds` in that mesh's local
    /// space.
    fn probe_in(&self, frame: &PreparedTransform, bounds: Aabb) -> impl Probe;

    /// A lower bound on the distance of each triangle's hit. A negative bound is minus the greatest
    /// possible penetration depth. For a sharp box, a triangle that isn't hit gets infinity.
    fn lower_bounds(
        &self,
        proxy: &CullProxy,
        vertices: &[Vec3Batch; 3],
        flags: &QueryFlags,
    ) -> FloatBatch;

    /// Whether the query meets the front face of a triangle, given the triangle's normal and one
    /// vertex relative to the query's centre.
    #[inline]
    fn is_in_front(&self, vertex: Vec3, normal: Vec3) -> bool {
        normal.dot(vertex) <= 0.0
    }

    /// As [`QueryKind::against_solid`], for a `target` that is a triangle of `mesh`, and
    /// whose hit is no nearer than `bound`.
    #[inline(always)]
    fn against_part(
        &self,
        _mesh: &MeshInstance<'_>,
        target: &Convex<'_>,
        flags: &QueryFlags,
        [_bound, cutoff]: [f32; 2],
        found: impl FnOnce(Hit),
    ) {
        self.against_solid(target, flags, cutoff, found);
    }

    /// Tests the query against a mesh, with a probe in the mesh's local space.
    #[inline(always)]
    fn midphase(
        &self,
        mesh: &MeshInstance<'_>,
        hit_filter: &mut HitFilter<'_>,
        observer: impl NodeObserver,
    ) {
        let Some(frame) = &mesh.frame else {
            return self.traverse_mesh(mesh, self.probe(), hit_filter, observer);
        };
        let solid = self.solid();
        let scale = frame.scale;
        // The triangles and the query are transformed separately, so the box is padded by the
        // rounding of both.
        let travel = min(self.range(), mesh.tree.bounds().max_abs() * scale.max_abs());
        let rounding = (solid.center - frame.position).max_abs() + travel;
        let center = frame.to_local(solid.center);
        let span = solid.extents_along(&frame.axes);
        let [low, high] = [
            span.min - rounding * (16.0 * f32::EPSILON),
            span.max + rounding * (16.0 * f32::EPSILON),
        ];
        let bounds = Aabb::around([center + low / scale, center + high / scale]);
        self.traverse_mesh(mesh, &self.probe_in(frame, bounds), hit_filter, observer);
    }

    /// Traverses a mesh's tree, and tests each leaf's triangles in the order of their lower bounds.
    #[inline(never)]
    fn traverse_mesh(
        &self,
        mesh: &MeshInstance<'_>,
        probe: &impl Probe,
        hit_filter: &mut HitFilter<'_>,
        observer: impl NodeObserver,
    ) {
        let center = self.solid().center;
        let flags = hit_filter.flags();
        let mut proxy = None;
        let to_query_space =
            mesh.frame.as_ref().map(|frame| (frame.scaled_axes(), frame.position - center));
        mesh.tree.for_each_leaf(
            &ObservedProbe(probe, observer),
            hit_filter.cutoff(),
            |Leaf { block, lanes }, cutoff| {
                let box_hits = probe.test_boxes(&block.vertices.boxes(lanes), cutoff);
                let reached = box_hits.lanes() & lanes;
                let entries = box_hits.distances;
                if reached == 0 {
                    return cutoff;
                }
                // The proxy is made on first use, since many queries reach no triangle.
                let proxy = proxy.get_or_insert_with(|| CullProxy::of(self.solid()));
                let lower_bounds = map_lanes(
                    reached,
                    f32::INFINITY,
                    #[inline(always)]
                    |part| {
                        let vertex = |vertex: usize| match &to_query_space {
                            Some((scaled_axes, offset)) => {
                                block.vertices.vertex(part, vertex).combine_axes(scaled_axes)
                                    + Vec3Batch::splat(*offset)
                            }
                            None => block.vertices.vertex(part, vertex) - Vec3Batch::splat(center),
                        };
                        let entries = part.load(entries.as_array());
                        let entries =
                            entries.simd_gt(0.0).select(entries, FloatBatch::splat(f32::MIN));
                        self.lower_bounds(proxy, &[vertex(0), vertex(1), vertex(2)], flags)
                            .fast_max(entries)
                    },
                );
                let never = f32x8::splat(f32::INFINITY);
                let mut bounds = mask_of(reached).select(lower_bounds, never);
                while let (index, bound) = min_lane(bounds)
                    && bound <= hit_filter.cutoff()
                    && !hit_filter.is_done()
                {
                    bounds = mask_of(1 << index).select(never, bounds);
                    // These vertices are bit-identical to those that gave the lower bounds.
                    let [a, b, c] = block.vertices.get(index);
                    let vertices = match &to_query_space {
                        Some((scaled_axes, offset)) => {
                            [a, b, c].map(|vertex| vertex.combine_axes(scaled_axes) + *offset)
                        }
                        None => [a - center, b - center, c - center],
                    };
                    self.against_triangle(mesh, (block, index), vertices, bound, hit_filter);
                }
                hit_filter.cutoff()
            },
        );
    }

    /// The exact test against one triangle, whose vertices are relative to the query's centre.
    #[inline(always)]
    fn against_triangle(
        &self,
        mesh: &MeshInstance<'_>,
        (block, index): (&TriangleBlock, usize),
        vertices @ [a, b, c]: [Vec3; 3],
        bound: f32,
        hit_filter: &mut HitFilter<'_>,
    ) {
        let triangle = lane(&block.triangles, index);
        let center = self.solid().center;
        let is_entering = || {
            let normal = (b - a).cross(c - a);
            self.is_in_front(
                a,
                if mesh.frame.as_ref().is_some_and(PreparedTransform::mirrors) {
                    -normal
                } else {
                    normal
                },
            )
        };
        if !hit_filter.could_improve(triangle, bound)
            || (hit_filter.flags().cull_back_faces && !is_entering())
        {
            return;
        }
        let target = Convex { center, core: ConvexCore::Triangle(vertices), radius: 0.0 };
        self.against_part(mesh, &target, hit_filter.flags(), [bound, hit_filter.cutoff()], |hit| {
            let hit = Hit {
                // The hit is clamped to its lower bound, so that culling by that bound can't change
                // the answer.
                distance: max(hit.distance, bound),
                depth: min(hit.depth, max(-bound, 0.0)),
                triangle,
                barycentrics: barycentrics(hit.position - center, &vertices),
                material: mesh.tree.material(triangle),
                entering: is_entering(),
                ..hit
            };
            hit_filter.offer(hit, || true);
        });
    }
}
