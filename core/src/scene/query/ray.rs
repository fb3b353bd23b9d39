//! A ray: against a solid it is a point that moves, and it goes through a mesh in the mesh's own
//! space.

use super::{Judge, Search, Watch, Watched};
use crate::{
    bvh::Probe,
    geometry::{Convex, Pair, Ray, ShearedRay, SlabRay},
    math::{Vec3, lanes::lane, max},
    scene::{
        Hit,
        filter::Flags,
        posed::{Instance, Placed},
        shape::StoredShape,
    },
};

/// A ray made ready for boxes. It is sheared for triangles only if it meets a mesh.
pub(in crate::scene) struct Beam<'a> {
    ray: &'a Ray,
    slabs: SlabRay,
}

impl<'a> Beam<'a> {
    #[inline]
    pub(in crate::scene) fn new(ray: &'a Ray) -> Self {
        Self { ray, slabs: SlabRay::new(ray) }
    }

    /// Comes back at the solid from beyond it. A graze that this misses leaves where it entered.
    fn way_out(&self, solid: &Convex<'_>, way_in: &Hit) -> Hit {
        let direction = self.ray.direction();
        let beyond = (solid.center - self.ray.origin()).dot(direction)
            + 2.0 * (solid.core.reach() + solid.radius);
        let back = Pair::new(&Convex::point(self.ray.at(beyond)), solid).cast(-direction, f32::MAX);
        let Some(contact) = back.filter(|contact| contact.distance > 0.0) else {
            return Hit { entering: false, ..*way_in };
        };
        let distance = max(beyond - contact.distance, way_in.distance);
        Hit {
            distance,
            position: self.ray.at(distance),
            normal: Vec3::ZERO - contact.normal,
            ..Hit::EMPTY
        }
    }
}

impl Search for Beam<'_> {
    #[inline]
    fn range(&self) -> f32 {
        self.ray.max_distance()
    }

    #[inline]
    fn probe(&self) -> &impl Probe {
        &self.slabs
    }

    #[inline(always)]
    fn against_solid(&self, target: &Convex<'_>, _: &Flags, cutoff: f32, found: impl FnOnce(Hit)) {
        let origin = self.ray.origin();
        let direction = self.ray.direction();
        let Some(contact) = Pair::new(&Convex::point(origin), target).cast(direction, cutoff)
        else {
            return;
        };
        found(if contact.distance > 0.0 {
            Hit { position: self.ray.at(contact.distance), ..Hit::on_solid(target, &contact) }
        } else {
            Hit::at_start(origin, direction)
        });
    }

    /// It repeats the way in, so that rays which want no way out carry nothing for it.
    #[inline(never)]
    fn out_of_solid(&self, shape: &StoredShape, asset: &[u8], judge: &mut Judge<'_>) {
        let Placed::Solid(solid) = Placed::new(&shape.geometry(), &shape.transform, asset) else {
            return;
        };
        self.against_solid(&solid, judge.flags(), self.range(), |way_in| {
            let way_out = self.way_out(&solid, &way_in);
            if way_out.distance <= judge.cutoff() {
                judge.offer_solid_hit(way_out);
            }
        });
    }

    #[inline(never)]
    fn against_mesh(
        &self,
        Instance { tree, frame }: &Instance<'_>,
        judge: &mut Judge<'_>,
        watch: impl Watch,
    ) {
        let local = frame.as_ref().map(|frame| self.ray.to_local(frame));
        let local = &ShearedRay::new(local.as_ref().unwrap_or(self.ray));
        tree.cast(
            local,
            &Watched(&local.slabs, watch),
            judge.cutoff(),
            |block, index, mut crossing| {
                if crossing.front_face || !judge.flags().cull_back_faces {
                    crossing.normal = frame
                        .as_ref()
                        .map_or(crossing.normal, |frame| frame.normal_to_world(crossing.normal));
                    let hit =
                        Hit::on_triangle(self.ray, tree, lane(&block.triangles, index), &crossing);
                    judge.offer(hit, || local.owns(block.corners.get(index), &crossing));
                }
                judge.cutoff()
            },
        );
    }
}
