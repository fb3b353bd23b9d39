//! One move of a character, stage by stage.

use super::{Movement, Mover, contact_planes::Creases};
use crate::{
    geometry::{Convex, Core, Ray, Sweep},
    math::{Vec3, ceil, max},
    memory::Storage,
    scene::{Filter, Hit, Query, Scene},
};

/// A move is made in legs of half a radius at most, so that a fast one keeps to the ground as a
/// slow one does, and doesn't take off from a bump. Beyond so many, the legs are longer.
const MAX_LEGS: i32 = 256;

/// The most surfaces that a rise or a fall slides along.
const MAX_CONTACTS: u32 = 8;

/// A slide leaves a surface by this share of its length, or rounding would meet that surface again.
pub(super) const HAIR: f32 = 1e-4;

pub(super) struct Trip<'a, S, R, F> {
    pub(super) mover: Mover,
    pub(super) up: Vec3,
    pub(super) met: Movement,
    scene: &'a Scene<S, R>,
    query: Query<F>,
}

impl<'a, S: Storage, R: Storage, F: Filter> Trip<'a, S, R, F> {
    pub(super) fn new(mover: Mover, scene: &'a Scene<S, R>, query: Query<F>) -> Self {
        let met = Movement {
            offset: Vec3::ZERO,
            ground: None,
            wall: None,
            ceiling: None,
            is_wedged: false,
        };
        Self { mover, up: mover.settings.up.vector(), met, scene, query }
    }

    pub(super) fn make(mut self, displacement: Vec3) -> (Mover, Movement) {
        let start = self.mover.position;
        let settings = self.mover.settings;
        self.push_out();
        if core::mem::take(&mut self.mover.is_new_here) {
            self.descend(0.0, 2.0 * settings.skin);
        }
        // A surface that cuts the capsule's axis doesn't stop a fall, so one that is wedged doesn't
        // fall.
        let level = displacement.across(self.up);
        let rise = displacement.dot(self.up);
        let rise = if self.met.is_wedged { max(rise, 0.0) } else { rise };
        let legs = ceil(2.0 * level.length() / settings.radius).clamp(1, MAX_LEGS);
        for _ in 0..legs {
            let before = self.mover;
            self.leg(level / legs as f32, rise / legs as f32);
            if self.mover == before {
                break;
            }
        }
        (self.mover, Movement { offset: self.mover.position - start, ..self.met })
    }

    fn leg(&mut self, level: Vec3, rise: f32) {
        self.met.ground = None;
        if rise > 0.0 {
            self.mover.footing = None;
            self.rise(rise);
        }
        let before = self.height();
        let was_grounded = self.mover.is_grounded();
        let settings = self.mover.settings;
        self.stride(level);
        if was_grounded {
            // A stride can end above the ground: past the top of a ramp, or lifted over a step.
            let lift = max(self.height() - before, 0.0);
            self.descend(max(-rise, settings.skin), settings.snap_distance + lift);
        } else if rise <= 0.0 {
            self.descend(-rise, settings.skin);
        }
    }

    /// Restores the skin, and leaves whatever has moved into the capsule.
    fn push_out(&mut self) {
        let capsule = self.capsule();
        let skin = self.mover.settings.skin;
        let overlaps = |thinner: f32| {
            self.scene
                .overlaps(&Convex { radius: capsule.radius - thinner, ..capsule }, &self.query)
        };
        if !overlaps(0.25 * skin) {
            return;
        }
        let push = self.scene.push_out(&capsule, &self.query);
        if push.is_free && !self.crosses_a_surface(capsule.center, push.offset) {
            self.mover.position += push.offset;
        } else {
            self.met.is_wedged = overlaps(skin);
        }
    }

    /// A solid that the way starts in doesn't count.
    fn crosses_a_surface(&self, from: Vec3, way: Vec3) -> bool {
        let Ok(ray) = Ray::new(from, way, way.length()) else { return false };
        let query = self.query.borrowed().no_block(true);
        let mut crosses = false;
        self.scene.in_batches(&ray, &query, &mut [Hit::EMPTY], |hits| {
            crosses |= hits.iter().any(|hit| hit.distance > 0.0);
        });
        crosses
    }

    fn rise(&mut self, height: f32) {
        self.slide(self.up * height, |trip, hit, _| {
            trip.met.ceiling =
                Some(*hit).filter(|hit| hit.normal.dot(trip.up) < 0.0).or(trip.met.ceiling);
            false
        });
    }

    /// Falls, and then goes up to `snap` farther if there is ground to be found there.
    fn descend(&mut self, fall: f32, snap: f32) {
        let down = -self.up;
        match self.sweep(down * (fall + snap)) {
            None => self.mover.position += down * fall,
            Some(hit) if self.land_on(&hit) => self.mover.position += down * hit.distance,
            Some(_) => self.slide(down * fall, |trip, hit, share_on| {
                trip.land_on(hit) || trip.lodge_at(hit, share_on)
            }),
        }
        if self.met.ground.is_none() {
            self.mover.footing = None;
        }
    }

    /// Takes a contact for the ground if it bears the character.
    fn land_on(&mut self, hit: &Hit) -> bool {
        let footing = self.footing_on(hit);
        if footing.is_some() {
            (self.met.ground, self.mover.footing) = (Some(*hit), footing);
        }
        footing.is_some()
    }

    /// Takes a gully between steep slopes for the ground, if it leads down no faster than walkable
    /// ground does. `share_on` is how much of a fall is left along it: the sine of its slope.
    fn lodge_at(&mut self, hit: &Hit, share_on: f32) -> bool {
        let is_gentle = 1.0 - share_on * share_on >= self.mover.min_upness * self.mover.min_upness;
        if is_gentle {
            (self.met.ground, self.mover.footing) = (Some(*hit), Some(self.height()));
        }
        is_gentle
    }

    /// Moves along what it meets, until it `stops_at` something. That is told each contact, and the
    /// share of the wish that the surfaces leave.
    fn slide(&mut self, mut wish: Vec3, stops_at: impl Fn(&mut Self, &Hit, f32) -> bool) {
        let mut motion = wish;
        let mut creases = Creases::default();
        for _ in 0..MAX_CONTACTS {
            let Some(hit) = self.travel(motion) else { return };
            if hit.distance > self.mover.settings.skin {
                creases = Creases::default();
            }
            creases.touch(hit.normal);
            let way_on = creases.way_on(wish);
            let share_left = 1.0 - hit.distance / motion.length();
            if stops_at(self, &hit, way_on.length() / wish.length()) {
                return;
            }
            (wish, motion) =
                (wish * share_left, (way_on + hit.normal * (way_on.length() * HAIR)) * share_left);
        }
    }

    /// Goes as far as it can, and returns what stopped it.
    pub(super) fn travel(&mut self, motion: Vec3) -> Option<Hit> {
        let hit = self.sweep(motion);
        self.mover.position += hit.map_or(motion, |hit| motion * (hit.distance / motion.length()));
        hit
    }

    fn sweep(&self, motion: Vec3) -> Option<Hit> {
        let capsule = self.capsule();
        let length = Some(motion.length()).filter(|&length| length > 0.0)?;
        self.scene.sweep_block(
            &Sweep {
                solid: capsule,
                path: Ray::unchecked(capsule.center, motion.normalized()?, length),
            },
            &self.query,
        )
    }

    /// A short ray along a unit direction, to feel the surface.
    pub(super) fn feel(&self, origin: Vec3, direction: Vec3, length: f32) -> Option<Hit> {
        self.scene.raycast_block(&Ray::unchecked(origin, direction, length), &self.query)
    }

    /// With its skin.
    fn capsule(&self) -> Convex<'static> {
        let Mover { settings, position, .. } = &self.mover;
        let middle = 0.5 * settings.height;
        let radius = settings.radius;
        Convex {
            center: *position + self.up * middle,
            core: Core::Segment(self.up * (middle - radius)),
            radius: radius + settings.skin,
        }
    }

    pub(super) fn height(&self) -> f32 {
        self.mover.position.dot(self.up)
    }
}
