//! One move of a character: depenetration, then substeps of an up pass, a side pass and a down
//! pass.

use super::{Movement, Mover, MoverSettings, move_state::Move};
use crate::{
    error::Result,
    math::{IntoVec3, Vec3, ceil, max},
    memory::Storage,
    scene::{Filter, Query, Scene},
};

/// A move is made in substeps of half a radius at most, so that a fast move keeps to the ground as
/// a slow one does, and doesn't take off from a bump. A move that would need more substeps than
/// this takes longer ones.
const MAX_SUBSTEPS: i32 = 256;

impl Mover {
    /// Moves by as much of `displacement` as blocking shapes allow. Include gravity and jumps in
    /// the displacement: one that points upwards leaves the ground. Walkable slopes don't shorten
    /// its horizontal part. If the character [rides](MoverSettings::rides_ground), the
    /// displacement is relative to its ground.
    ///
    /// # Errors
    /// The displacement isn't finite, or leads out of the range of coordinates. Nothing has moved.
    pub fn advance(
        &mut self,
        scene: &Scene<impl Storage, impl Storage>,
        query: &Query<impl Filter>,
        displacement: impl IntoVec3,
    ) -> Result<Movement> {
        let displacement = self.checked_displacement(displacement)?;
        Ok(Move::new(self, scene, query, None).run(displacement))
    }

    pub(super) fn checked_displacement(&self, displacement: impl IntoVec3) -> Result<Vec3> {
        let displacement = displacement.into_vec3();
        (self.position + displacement).checked("a mover's position").map(|_| displacement)
    }
}

impl<S: Storage, R: Storage, F: Filter> Move<'_, S, R, F> {
    pub(super) fn run(&mut self, displacement: Vec3) -> Movement {
        let start = self.mover.position;
        let displacement = self.follow_ground(displacement);
        self.depenetrate();
        self.find_one_way_surface();
        if core::mem::take(&mut self.mover.needs_ground_probe) {
            self.down_pass(0.0, 2.0 * self.mover.settings.skin);
        }
        // A surface that cuts the capsule's axis doesn't stop a sweep, so a wedged character is
        // kept from falling through it.
        let horizontal = displacement.reject_from(self.up);
        let rise = displacement.dot(self.up);
        let rise = if self.movement.is_wedged { max(rise, 0.0) } else { rise };
        let substeps =
            ceil(2.0 * horizontal.length() / self.mover.settings.radius).clamp(1, MAX_SUBSTEPS);
        for _ in 0..substeps {
            let before = (self.mover.position, self.mover.foothold);
            self.substep(horizontal / substeps as f32, rise / substeps as f32);
            if (self.mover.position, self.mover.foothold) == before {
                break;
            }
        }
        self.find_one_way_surface();
        self.mover.passing = self.query.filter.passing;
        Movement { offset: self.mover.position - start, ..self.movement }
    }

    fn substep(&mut self, horizontal: Vec3, rise: f32) {
        self.movement.ground = None;
        if rise > 0.0 {
            self.mover.foothold = None;
            self.mover.ground_pose = None;
            self.up_pass(rise);
            self.find_one_way_surface();
        }
        let before = self.height();
        let was_grounded = self.mover.is_grounded();
        let MoverSettings { skin, snap_distance, .. } = self.mover.settings;
        self.side_pass(horizontal, self.mover.ground_pose.as_ref().map(|pose| pose.normal));
        self.find_one_way_surface();
        if was_grounded {
            // A side pass can end above the ground: past the top of a ramp, or lifted over a step.
            let lift = max(self.height() - before, 0.0);
            self.down_pass(max(-rise, skin), snap_distance + lift);
        } else if rise <= 0.0 {
            self.down_pass(-rise, skin);
        }
    }
}
