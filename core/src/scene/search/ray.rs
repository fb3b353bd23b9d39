//! A ray: against a solid it is a point that moves, and it goes through a mesh in the mesh's own
//! space.

use super::{Judge, Search, Watch, Watched};
use crate::{
    bvh::Probe,
    geometry::{Convex, Pair, Ray, ShearedRay, SlabRay},
    math::lanes::lane,
    scene::{Hit, filter::Flags, placed::Instance},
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
        let (origin, direction) = (self.ray.origin(), self.ray.direction());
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
