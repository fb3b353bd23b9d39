//! One move of a character, stage by stage.

use super::{Movement, Mover};
use crate::{
    geometry::{Convex, Core, Ray, Sweep},
    math::{Vec3, max, min},
    memory::Storage,
    scene::{Filter, Hit, Query, Scene},
};

/// The most surfaces that one stride meets. Each stair is one.
const MAX_STRIDE_CONTACTS: u32 = 24;

/// The most surfaces that a rise or a fall slides along.
const MAX_SLIDE_CONTACTS: u32 = 6;

pub(super) struct Trip<'a, S, R, F> {
    pub(super) mover: Mover,
    pub(super) up: Vec3,
    scene: &'a Scene<S, R>,
    query: Query<F>,
    met: Movement,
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
        Self { mover, up: mover.settings.up.vector(), scene, query, met }
    }

    pub(super) fn make(mut self, displacement: Vec3) -> (Mover, Movement) {
        let (start, rise) = (self.mover.position, displacement.dot(self.up));
        self.push_out();
        if core::mem::take(&mut self.mover.is_new_here) {
            self.descend(0.0, 2.0 * self.mover.settings.skin);
        }
        if rise > 0.0 {
            self.mover.footing = None;
            self.met.ceiling = self.slide(self.up * rise, |_, _| false).0;
        }
        let (before, footing) = (self.height(), self.mover.footing);
        self.stride(displacement.across(self.up));
        self.met.ground = None;
        if rise <= 0.0 {
            // A stride can end above the ground: past the top of a ramp, or lifted over a step.
            let snap = footing.map_or(0.0, |_| {
                self.mover.settings.snap_distance + max(self.height() - before, 0.0)
            });
            self.descend(-rise, snap + self.mover.settings.skin);
        }
        (self.mover, Movement { offset: self.mover.position - start, ..self.met })
    }

    /// Restores the skin, and leaves whatever has moved into the capsule.
    fn push_out(&mut self) {
        let (capsule, skin) = (self.capsule(), self.mover.settings.skin);
        if !self
            .scene
            .overlaps(&Convex { radius: capsule.radius - 0.25 * skin, ..capsule }, &self.query)
        {
            return;
        }
        let push = self.scene.push_out(&capsule, &self.query);
        // Being squeezed must not put it on the far side of a wall.
        let is_through_wall = Ray::new(capsule.center, push.offset, push.offset.length())
            .is_ok_and(|way| {
                let mut crosses = false;
                self.scene.in_batches(
                    &way,
                    &self.query.borrowed().no_block(true),
                    &mut [],
                    |hits| crosses |= hits.iter().any(|hit| hit.distance > 0.0),
                );
                crosses
            });
        if !is_through_wall {
            self.mover.position += push.offset;
        }
        let body = Convex { radius: capsule.radius - skin, ..self.capsule() };
        self.met.is_wedged =
            (is_through_wall || !push.is_free) && self.scene.overlaps(&body, &self.query);
    }

    /// Goes a level way: up slopes, over steps and along walls.
    fn stride(&mut self, wish: Vec3) {
        let (up, skin) = (self.up, self.mover.settings.skin);
        // What is left of the wish, what the walls make of that, and the surfaces that it is touching.
        let (mut left, mut level, mut slope, mut last_wall) = (wish, wish, up, Vec3::ZERO);
        for _ in 0..MAX_STRIDE_CONTACTS {
            let motion = level - up * (slope.dot(level) / slope.dot(up));
            let Some(hit) = self.travel(motion) else { return };
            let share_left = 1.0 - hit.distance / motion.length();
            (left, level) = (left * share_left, level * share_left);
            if self.is_walkable(hit.normal) {
                slope = hit.normal;
                self.mover.footing = self.mover.footing.map(|_| hit.position.dot(up));
                continue;
            }
            if hit.distance > skin {
                last_wall = Vec3::ZERO;
                if hit.normal.dot(up) < 0.0 && slope != up {
                    // The slope may have ended, so it isn't yet known to be pinched under this.
                    slope = up;
                    continue;
                }
            }
            if self.step_up(&hit) {
                slope = up;
                continue;
            }
            // A steep slope is a wall, so that it gives no lift. An overhang is one where it meets the slope.
            let overhang = min(hit.normal.dot(up), 0.0) / slope.dot(up);
            let Some(wall) = (hit.normal.across(up) - slope.across(up) * overhang).normalized()
            else {
                return;
            };
            self.met.wall = Some(hit);
            level = if left.dot(wall) < 0.0 { left.across(wall) } else { level.across(wall) };
            if level.dot(last_wall) < -1e-3 * level.length() && wall.dot(last_wall) < 0.999 {
                return;
            }
            // A hair outwards, or rounding would meet the same wall again.
            level = level.across(wall) + wall * (level.length() * 1e-4);
            last_wall = wall;
        }
    }

    /// Rises to the top of an obstacle if it is a step, and returns whether it rose.
    fn step_up(&mut self, hit: &Hit) -> bool {
        let (Some(step), before) = (self.step_at(hit), self.height()) else { return false };
        self.travel(self.up * max(step.clearance + self.mover.settings.skin - before, 0.0));
        let rose = self.height() - before > 0.1 * self.mover.settings.skin;
        if rose {
            self.mover.footing = Some(step.footing);
        }
        rose
    }

    /// Falls, and then goes up to `snap` farther if there is ground to be found there.
    fn descend(&mut self, fall: f32, snap: f32) {
        let down = -self.up;
        let Some(hit) = self.sweep(down * (fall + snap)) else {
            self.mover.position += down * fall;
            self.mover.footing = None;
            return;
        };
        if self.land_on(&hit) {
            self.mover.position += down * hit.distance;
            return;
        }
        let (last, is_caught) = self.slide(down * fall, Self::land_on);
        if is_caught {
            // Between two steep slopes it can fall no farther, so it stands.
            (self.met.ground, self.mover.footing) =
                (last, self.mover.footing.or(Some(self.height())));
        } else if self.met.ground.is_none() {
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

    /// Moves along what it meets, until it `stops_at` something. Returns the last contact, and whether
    /// the surfaces together left it no way on.
    fn slide(
        &mut self,
        wish: Vec3,
        stops_at: impl Fn(&mut Self, &Hit) -> bool,
    ) -> (Option<Hit>, bool) {
        let (mut left, mut motion, mut last) = (wish, wish, None::<Hit>);
        for _ in 0..MAX_SLIDE_CONTACTS {
            let Some(hit) = self.travel(motion) else { return (last, false) };
            if stops_at(self, &hit) {
                return (Some(hit), false);
            }
            left = left * (1.0 - hit.distance / motion.length());
            motion = left.across(hit.normal);
            if let Some(other) = last.replace(hit).filter(|other| {
                motion.dot(other.normal) < 0.0 && other.normal.dot(hit.normal) < 0.9999
            }) {
                let crease = hit.normal.cross(other.normal).normalized().unwrap_or_default();
                motion = crease * left.dot(crease);
            }
            if motion.squared() <= 1e-4 * left.squared() {
                break;
            }
        }
        (last, true)
    }

    /// Goes as far as it can, and returns what stopped it.
    fn travel(&mut self, motion: Vec3) -> Option<Hit> {
        let hit = self.sweep(motion);
        self.mover.position += hit.map_or(motion, |hit| motion * (hit.distance / motion.length()));
        hit
    }

    fn sweep(&self, motion: Vec3) -> Option<Hit> {
        let length = Some(motion.length()).filter(|&length| length > 0.0)?;
        let capsule = self.capsule();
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
        let (middle, radius) = (0.5 * settings.height, settings.radius);
        Convex {
            center: *position + self.up * middle,
            core: Core::Segment(self.up * (middle - radius)),
            radius: radius + settings.skin,
        }
    }

    fn height(&self) -> f32 {
        self.mover.position.dot(self.up)
    }
}
