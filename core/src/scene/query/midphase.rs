//! A query that has a size, against a mesh: a sweep, an overlap or a closest point.
//!
//! Its box goes through the tree in the mesh's own space. Under an uneven scale a sphere would be
//! no sphere there, so each leaf's triangles come out into the world, measured from the query's
//! centre. All eight get a lower bound at once, and the exact tests go in the order of those
//! bounds.

use wide::f32x8;

use super::{Judge, Search, Watch, Watched, cull::Outline};
use crate::{
    bvh::{Block, Leaf, Probe},
    geometry::{Convex, Core, barycentrics},
    math::{
        Aabb, Frame, Vec3, Vec3s,
        batch::{Batch, collect},
        lanes::{lane, least_lane, mask_of},
        max, min,
    },
    scene::{Hit, posed::Instance},
};

pub(super) trait Volume: Search {
    fn solid(&self) -> &Convex<'_>;

    /// The probe for a mesh in whose space the solid has these bounds.
    fn probe_in(&self, frame: &Frame, bounds: Aabb) -> impl Probe;

    /// Distances that no triangle's hit can come before. Below zero, minus the most that it can be
    /// deep.
    fn lower_bounds(&self, outline: &Outline, corners: &[Vec3s; 3]) -> Batch;

    /// Whether it comes from the front of a triangle that has this corner and this normal.
    #[inline]
    fn is_in_front(&self, corner: Vec3, normal: Vec3) -> bool {
        normal.dot(corner) <= 0.0
    }

    #[inline(always)]
    fn through_mesh(&self, mesh: &Instance<'_>, judge: &mut Judge<'_>, watch: impl Watch) {
        let Some(frame) = &mesh.frame else {
            return self.through_tree(mesh, self.probe(), judge, watch);
        };
        let solid = self.solid();
        let scale = frame.scale;
        // The triangles and the query are each turned with their own rounding.
        let travel = min(self.range(), mesh.tree.bounds().reach() * scale.reach());
        let rounding = (solid.center - frame.position).reach() + travel;
        let center = frame.to_local(solid.center);
        let span = solid.span(&frame.axes);
        let [low, high] = [
            span.min - rounding * (16.0 * f32::EPSILON),
            span.max + rounding * (16.0 * f32::EPSILON),
        ];
        let bounds = Aabb::around([center + low / scale, center + high / scale]);
        self.through_tree(mesh, &self.probe_in(frame, bounds), judge, watch);
    }

    #[inline(never)]
    fn through_tree(
        &self,
        mesh: &Instance<'_>,
        probe: &impl Probe,
        judge: &mut Judge<'_>,
        watch: impl Watch,
    ) {
        let center = self.solid().center;
        let mut outline = None;
        let placing = mesh.frame.as_ref().map(|frame| (frame.steps(), frame.position - center));
        mesh.tree.reach(&Watched(probe, watch), judge.cutoff(), |Leaf { block, lanes }, cutoff| {
            let reach = probe.enter(&block.corners.boxes(lanes), cutoff);
            let reached = reach.lanes() & lanes;
            let entries = reach.distances;
            if reached == 0 {
                return cutoff;
            }
            // Many queries reach no triangle, and so never need this.
            let outline = outline.get_or_insert_with(|| Outline::of(self.solid()));
            let lower_bounds = collect(
                reached,
                f32::INFINITY,
                #[inline(always)]
                |part| {
                    let corner = |corner: usize| match &placing {
                        Some((steps, offset)) => {
                            block.corners.corner(part, corner).along(steps) + Vec3s::splat(*offset)
                        }
                        None => block.corners.corner(part, corner) - Vec3s::splat(center),
                    };
                    let entries = part.load(entries.as_array());
                    let entries = entries.simd_gt(0.0).select(entries, Batch::splat(f32::MIN));
                    self.lower_bounds(outline, &[corner(0), corner(1), corner(2)]).fast_max(entries)
                },
            );
            let never = f32x8::splat(f32::INFINITY);
            let mut bounds = mask_of(reached).select(lower_bounds, never);
            while let (index, bound) = least_lane(bounds)
                && bound <= judge.cutoff()
                && !judge.is_done()
            {
                bounds = mask_of(1 << index).select(never, bounds);
                // To the bit, these are the corners that were bounded.
                let [a, b, c] = block.corners.get(index);
                let corners = match &placing {
                    Some((steps, offset)) => [a, b, c].map(|corner| corner.along(steps) + *offset),
                    None => [a - center, b - center, c - center],
                };
                self.against_triangle(mesh, (block, index), corners, bound, judge);
            }
            judge.cutoff()
        });
    }

    #[inline(always)]
    fn against_triangle(
        &self,
        mesh: &Instance<'_>,
        (block, index): (&Block, usize),
        corners @ [a, b, c]: [Vec3; 3],
        bound: f32,
        judge: &mut Judge<'_>,
    ) {
        let triangle = lane(&block.triangles, index);
        let center = self.solid().center;
        let is_entering = || {
            let normal = (b - a).cross(c - a);
            self.is_in_front(
                a,
                if mesh.frame.as_ref().is_some_and(Frame::mirrors) { -normal } else { normal },
            )
        };
        if !judge.could_use(triangle, bound) || (judge.flags().cull_back_faces && !is_entering()) {
            return;
        }
        let target = Convex { center, core: Core::Triangle(corners), radius: 0.0 };
        self.against_solid(&target, judge.flags(), judge.cutoff(), |hit| {
            let hit = Hit {
                // As with a ray, no hit may come before a bound by which it could have been culled.
                distance: max(hit.distance, bound),
                depth: min(hit.depth, max(-bound, 0.0)),
                triangle,
                barycentrics: barycentrics(hit.position - center, &corners),
                material: mesh.tree.material(triangle),
                entering: is_entering(),
                ..hit
            };
            judge.offer(hit, || true);
        });
    }
}
