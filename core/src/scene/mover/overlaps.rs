//! What overlaps the capsule: shapes that push it out, and one-way surfaces that it passes through.

use super::{move_filter::FacePlane, move_state::Move};
use crate::{
    geometry::{Convex, Ray},
    math::Vec3,
    memory::Storage,
    scene::{Filter, Hit, HitBuffer},
};

impl<S: Storage, R: Storage, F: Filter> Move<'_, S, R, F> {
    /// Pushes the capsule out of whatever has moved into it or into its skin.
    pub(super) fn depenetrate(&mut self) {
        let capsule = self.mover.capsule_with_skin();
        let skin = self.mover.settings.skin;
        let shrunk = |by: f32| Convex { radius: capsule.radius - by, ..capsule };
        if let Some(observer) = &mut self.observer {
            observer.starts(&shrunk(0.25 * skin));
        }
        let overlaps = |shrink_by: f32| self.scene.overlaps(&shrunk(shrink_by), &self.query);
        // Ground that rises slowly would otherwise lift the character in jerks.
        if self.query.filter.moved_ground.is_none() && !overlaps(0.25 * skin) {
            return;
        }
        let push = self.scene.push_out(&capsule, &self.query);
        if push.is_free && !self.crosses_a_surface(capsule.center, push.offset) {
            self.move_by(push.offset, None);
            self.mover.foothold = self.mover.foothold.map(|foothold| foothold + push.offset);
        } else {
            self.movement.is_wedged = overlaps(skin);
        }
    }

    /// Whether a push by `offset` would take the point `from` through a surface. A solid that
    /// contains `from` doesn't count.
    fn crosses_a_surface(&self, from: Vec3, offset: Vec3) -> bool {
        let Ok(ray) = Ray::new(from, offset, offset.length()) else { return false };
        let query = self.query.borrowed().no_block(true);
        let mut crosses = false;
        self.scene.in_batches(&ray, &query, &mut [Hit::EMPTY], |hits| {
            crosses |= hits.iter().any(|hit| hit.distance > 0.0);
        });
        crosses
    }

    /// Notes the one-way surface that the capsule is in, if any. Front faces stop a character that
    /// isn't wedged, so a triangle that cuts its capsule was entered from behind.
    pub(super) fn find_one_way_surface(&mut self) {
        if !self.query.flags.cull_back_faces || self.movement.is_wedged {
            return;
        }
        let capsule = self.mover.capsule();
        self.query.filter.passing = None;
        let mut hits = HitBuffer::new([Hit::EMPTY]);
        self.scene.overlap(&capsule, &self.query.borrowed().cull_back_faces(false), &mut hits);
        self.query.filter.passing = hits
            .touches()
            .first()
            .and_then(|hit| FacePlane::of(self.scene, hit, &capsule.bounds()));
    }
}
