//! One move of a character: depenetration, then substeps of an up pass, a side pass and a down
//! pass.

use super::{
    Movement, Mover,
    contact_planes::ContactPlanes,
    move_state::{Move, SLIDE_BIAS},
};
use crate::{
    error::Result,
    geometry::{Convex, Ray},
    math::{IntoVec3, Vec3, ceil, max},
    memory::Storage,
    scene::{Filter, Hit, Query, Scene},
};

/// A move is made in substeps of half a radius at most, so that a fast move keeps to the ground as
/// a slow one does, and doesn't take off from a bump. A move that would need more substeps than
/// this takes longer ones.
const MAX_SUBSTEPS: i32 = 256;

/// The most contacts that an up pass or a down pass slides along.
const MAX_CONTACTS: u32 = 8;

impl Mover {
    /// Moves by as much of `displacement` as blocking shapes allow. Include gravity and jumps in
    /// the displacement: one that points upwards leaves the ground. Walkable slopes don't shorten
    /// its horizontal part.
    ///
    /// # Errors
    /// The displacement isn't finite, or leads out of the range of coordinates. Nothing has moved.
    pub fn advance(
        &mut self,
        scene: &Scene<impl Storage, impl Storage>,
        query: &Query<impl Filter>,
        displacement: impl IntoVec3,
    ) -> Result<Movement> {
        let displacement = displacement.into_vec3();
        (self.position + displacement).checked("a mover's position")?;
        let (moved, movement) =
            Move::new(*self, scene, query.blocks_only().sliding(true)).run(displacement);
        *self = moved;
        Ok(movement)
    }
}

impl<S: Storage, R: Storage, F: Filter> Move<'_, S, R, F> {
    /// Returns the character after the move, and what it collided with.
    fn run(mut self, displacement: Vec3) -> (Mover, Movement) {
        let start = self.mover.position;
        let settings = self.mover.settings;
        self.depenetrate();
        if core::mem::take(&mut self.mover.needs_ground_probe) {
            self.down_pass(0.0, 2.0 * settings.skin);
        }
        // A surface that cuts the capsule's axis doesn't stop a sweep, so a wedged character is
        // kept from falling through it.
        let horizontal = displacement.reject_from(self.up);
        let rise = displacement.dot(self.up);
        let rise = if self.movement.is_wedged { max(rise, 0.0) } else { rise };
        let substeps = ceil(2.0 * horizontal.length() / settings.radius).clamp(1, MAX_SUBSTEPS);
        for _ in 0..substeps {
            let before = self.mover;
            self.substep(horizontal / substeps as f32, rise / substeps as f32);
            if self.mover == before {
                break;
            }
        }
        (self.mover, Movement { offset: self.mover.position - start, ..self.movement })
    }

    fn substep(&mut self, horizontal: Vec3, rise: f32) {
        self.movement.ground = None;
        if rise > 0.0 {
            self.mover.ground_height = None;
            self.up_pass(rise);
        }
        let before = self.height();
        let was_grounded = self.mover.is_grounded();
        let settings = self.mover.settings;
        self.side_pass(horizontal);
        if was_grounded {
            // A side pass can end above the ground: past the top of a ramp, or lifted over a step.
            let lift = max(self.height() - before, 0.0);
            self.down_pass(max(-rise, settings.skin), settings.snap_distance + lift);
        } else if rise <= 0.0 {
            self.down_pass(-rise, settings.skin);
        }
    }

    /// Pushes the capsule out of whatever has moved into it or into its skin.
    fn depenetrate(&mut self) {
        let capsule = self.capsule();
        let skin = self.mover.settings.skin;
        let overlaps = |shrink_by: f32| {
            self.scene
                .overlaps(&Convex { radius: capsule.radius - shrink_by, ..capsule }, &self.query)
        };
        if !overlaps(0.25 * skin) {
            return;
        }
        let push = self.scene.push_out(&capsule, &self.query);
        if push.is_free && !self.crosses_a_surface(capsule.center, push.offset) {
            self.mover.position += push.offset;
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

    /// Moves up by `height`, sliding along ceilings and recording the last.
    fn up_pass(&mut self, height: f32) {
        self.collide_and_slide(self.up * height, |this, hit, _| {
            this.movement.ceiling =
                Some(*hit).filter(|hit| hit.normal.dot(this.up) < 0.0).or(this.movement.ceiling);
            false
        });
    }

    /// Moves down by `fall`, and by as much as `snap` more if that reaches ground.
    fn down_pass(&mut self, fall: f32, snap: f32) {
        let down = -self.up;
        match self.sweep(down * (fall + snap)) {
            None => self.mover.position += down * fall,
            Some(hit) if self.land_on(&hit) => self.mover.position += down * hit.distance,
            Some(_) => self.collide_and_slide(down * fall, |this, hit, fraction_kept| {
                this.land_on(hit) || this.land_in_crease(hit, fraction_kept)
            }),
        }
        if self.movement.ground.is_none() {
            self.mover.ground_height = None;
        }
        debug_assert_eq!(self.movement.ground.is_some(), self.mover.is_grounded());
    }

    /// Makes a contact the ground if the character can stand on it, and returns whether it can.
    fn land_on(&mut self, hit: &Hit) -> bool {
        let ground_height = self.ground_height_on(hit);
        if ground_height.is_some() {
            self.movement.ground = Some(*hit);
            self.mover.ground_height = ground_height;
        }
        ground_height.is_some()
    }

    /// Makes the crease between steep slopes the ground, if the crease is no steeper than the slope
    /// limit. `fraction_kept` is the part of a fall that is left along the crease: the sine of its
    /// slope.
    fn land_in_crease(&mut self, hit: &Hit, fraction_kept: f32) -> bool {
        let is_gentle = 1.0 - fraction_kept * fraction_kept
            >= self.mover.min_slope_cos * self.mover.min_slope_cos;
        if is_gentle {
            self.movement.ground = Some(*hit);
            self.mover.ground_height = Some(self.height());
        }
        is_gentle
    }

    /// Collide and slide: moves by `desired`, sliding along each contact until `stops_at` returns
    /// true. `stops_at` is given each contact, and the fraction of `desired` that the contact
    /// planes leave.
    fn collide_and_slide(
        &mut self,
        mut desired: Vec3,
        stops_at: impl Fn(&mut Self, &Hit, f32) -> bool,
    ) {
        let mut motion = desired;
        let mut planes = ContactPlanes::default();
        for _ in 0..MAX_CONTACTS {
            let Some(hit) = self.sweep_and_move(motion) else { return };
            if hit.distance > self.mover.settings.skin {
                planes = ContactPlanes::default();
            }
            planes.add(hit.normal);
            let clipped = planes.clip(desired);
            let fraction_left = 1.0 - hit.distance / motion.length();
            if stops_at(self, &hit, clipped.length() / desired.length()) {
                return;
            }
            desired *= fraction_left;
            motion = (clipped + hit.normal * (clipped.length() * SLIDE_BIAS)) * fraction_left;
        }
    }
}
