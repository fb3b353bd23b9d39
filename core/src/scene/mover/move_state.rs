//! The state of one move, and the capsule sweeps and probe rays that its passes are made of.

use super::{Movement, Mover, contact_planes::ContactPlanes, move_filter::MoveFilter};
use crate::{
    geometry::{Convex, Ray, Sweep},
    math::{Rotation, Vec3},
    memory::Storage,
    scene::{Filter, Hit, Query, Scene},
};

/// The most contacts that one collide and slide handles.
const MAX_CONTACTS: u32 = 8;

/// Is told where a move takes the capsule.
pub(super) trait MoveObserver {
    /// The capsule is about to be pushed out of whatever it overlaps.
    fn starts(&mut self, capsule: &Convex<'_>);

    /// The capsule goes by `motion`, and ends at `contact` if there is one.
    fn moves(&mut self, capsule: &Convex<'_>, motion: Vec3, contact: Option<&Hit>);
}

/// A move in progress: the character, the scene, and what has been hit so far.
pub(super) struct Move<'a, S, R, F> {
    pub(super) mover: &'a mut Mover,
    pub(super) up: Vec3,
    pub(super) movement: Movement,
    pub(super) scene: &'a Scene<S, R>,
    pub(super) query: Query<MoveFilter<'a, S, R, F>>,
    pub(super) observer: Option<&'a mut dyn MoveObserver>,
}

impl<'a, S: Storage, R: Storage, F: Filter> Move<'a, S, R, F> {
    pub(super) fn new(
        mover: &'a mut Mover,
        scene: &'a Scene<S, R>,
        query: &'a Query<F>,
        observer: Option<&'a mut dyn MoveObserver>,
    ) -> Self {
        let query = query.blocks_only().sliding(true);
        let up = mover.settings.up.vector();
        let filter = MoveFilter {
            caller: query.filter,
            scene,
            one_way_up: query.flags.cull_back_faces.then_some(up),
            radius: mover.settings.radius,
            skin: mover.settings.skin,
            passing: mover.passing.filter(|_| query.flags.cull_back_faces),
            moved_ground: None,
            is_carried: false,
        };
        let movement = Movement {
            offset: Vec3::ZERO,
            carried: Vec3::ZERO,
            turned: Rotation::IDENTITY,
            ground: None,
            wall: None,
            ceiling: None,
            is_wedged: false,
        };
        Self { mover, up, movement, scene, query: query.filter(filter), observer }
    }

    /// Moves the capsule along `motion` up to the first blocking hit, and returns that hit.
    pub(super) fn sweep_and_move(&mut self, motion: Vec3) -> Option<Hit> {
        let hit = self.sweep(motion);
        let fraction = hit.as_ref().map_or(1.0, |hit| hit.distance / motion.length());
        self.move_by(motion * fraction, hit.as_ref());
        hit
    }

    /// Moves the capsule along a way that was found free, and ends at `contact` if there is one.
    pub(super) fn move_by(&mut self, motion: Vec3, contact: Option<&Hit>) {
        if let Some(observer) = &mut self.observer {
            observer.moves(&self.mover.capsule_with_skin(), motion, contact);
        }
        self.mover.position += motion;
    }

    pub(super) fn sweep(&self, motion: Vec3) -> Option<Hit> {
        self.sweep_from(Vec3::ZERO, motion)
    }

    /// Sweeps the capsule from `offset` beside where it is.
    pub(super) fn sweep_from(&self, offset: Vec3, motion: Vec3) -> Option<Hit> {
        let mut capsule = self.mover.capsule_with_skin();
        capsule.center += offset;
        let length = Some(motion.length()).filter(|&length| length > 0.0)?;
        self.scene.sweep_block(
            &Sweep::along(capsule, Ray::unchecked(capsule.center, motion.normalized()?, length)),
            &self.query,
        )
    }

    /// Casts a short probe ray along a unit direction.
    pub(super) fn probe(&self, origin: Vec3, direction: Vec3, length: f32) -> Option<Hit> {
        self.scene.raycast_block(&Ray::unchecked(origin, direction, length), &self.query)
    }

    /// The height of the character's feet along the up axis.
    pub(super) fn height(&self) -> f32 {
        self.mover.position.dot(self.up)
    }

    /// Collide and slide: moves by `desired`, sliding along each contact until `stops_at` returns
    /// true. `stops_at` is given each contact and, if several planes hold the capsule, what they
    /// leave of a unit motion along `desired`. Returns the last contact if there were too many to
    /// finish.
    pub(super) fn collide_and_slide(
        &mut self,
        mut desired: Vec3,
        mut stops_at: impl FnMut(&mut Self, &Hit, Option<Vec3>) -> bool,
    ) -> Option<Hit> {
        let mut motion = desired;
        let mut planes = ContactPlanes::default();
        let mut last_contact = None;
        for _ in 0..MAX_CONTACTS {
            let hit = self.sweep_and_move(motion)?;
            if hit.distance > self.mover.settings.skin {
                planes = ContactPlanes::default();
            }
            planes.add(hit.normal);
            let slide = planes.clip(desired);
            if stops_at(self, &hit, slide.is_in_crease.then(|| slide.motion / desired.length())) {
                return None;
            }
            let fraction_left = 1.0 - hit.distance / motion.length();
            desired *= fraction_left;
            motion = slide.biased() * fraction_left;
            last_contact = Some(hit);
        }
        last_contact
    }
}
