//! A move that lists the shapes that it touched.

use super::{
    Movement, Mover,
    move_state::{Move, MoveObserver},
};
use crate::{
    error::Result,
    geometry::{Convex, Ray, Sweep},
    math::{IntoVec3, Vec3},
    memory::Storage,
    scene::{Cast, Filter, Hit, HitBuffer, Query, Response, Scene, Shape},
};

impl Mover {
    /// As [`Self::advance`], and replaces what `hits` holds with the shapes that the character
    /// touched: those that it stood on, ran into or was pushed by, and those that it passed through
    /// or is in because the filter only [touches](Response::Touch) them.
    ///
    /// Each shape is among the buffer's [touches](HitBuffer::touches) once, with its first contact,
    /// whose distance is how far the character had travelled. If the buffer
    /// [overflows](HitBuffer::overflow), the earliest are kept.
    ///
    /// # Errors
    /// As [`Self::advance`]. `hits` is unchanged.
    pub fn advance_with_touches<Slots>(
        &mut self,
        scene: &Scene<impl Storage, impl Storage>,
        query: &Query<impl Filter>,
        displacement: impl IntoVec3,
        hits: &mut HitBuffer<Slots>,
    ) -> Result<Movement>
    where
        Slots: AsRef<[Hit]> + AsMut<[Hit]>,
    {
        let displacement = self.checked_displacement(displacement)?;
        hits.clear();
        let mut recorder = TouchRecorder { scene, query, hits, travelled: 0.0 };
        let movement = Move::new(self, scene, query, Some(&mut recorder)).run(displacement);
        hits.collector().finish();
        Ok(movement)
    }
}

struct TouchRecorder<'a, S, R, F, Slots> {
    scene: &'a Scene<S, R>,
    query: &'a Query<F>,
    hits: &'a mut HitBuffer<Slots>,
    /// The length of the move so far.
    travelled: f32,
}

impl<S: Storage, R: Storage, F: Filter, Slots> TouchRecorder<'_, S, R, F, Slots>
where
    Slots: AsRef<[Hit]> + AsMut<[Hit]>,
{
    fn record(&mut self, hit: &Hit) {
        if self.hits.touches().iter().all(|touch| touch.shape != hit.shape) {
            let distance = self.travelled + hit.distance;
            self.hits.collector().add_touch(&Hit { distance, ..*hit });
        }
    }

    /// Records a query's touches, and takes `blocks` for each block's response.
    fn record_all(&mut self, cast: Cast<'_>, blocks: Response) {
        let filter = WithoutBlocks { filter: &self.query.filter, blocks };
        let query = self.query.blocks_only().depth(true).filter(filter);
        self.scene.in_batches(cast, &query, &mut [Hit::EMPTY; 4], |batch| {
            batch.iter().for_each(|hit| self.record(hit));
        });
    }
}

impl<S: Storage, R: Storage, F: Filter, Slots> MoveObserver for TouchRecorder<'_, S, R, F, Slots>
where
    Slots: AsRef<[Hit]> + AsMut<[Hit]>,
{
    fn starts(&mut self, capsule: &Convex<'_>) {
        self.record_all(Cast::Overlap(capsule), Response::Touch);
    }

    fn moves(&mut self, capsule: &Convex<'_>, motion: Vec3, contact: Option<&Hit>) {
        if let Ok(path) = Ray::new(capsule.center, motion, motion.length()) {
            self.record_all(Cast::Sweep(&Sweep::along(*capsule, path)), Response::Ignore);
        }
        self.travelled += motion.length();
        if let Some(contact) = contact {
            self.record(&Hit { distance: 0.0, ..*contact });
        }
    }
}

/// A filter whose blocks become another response.
struct WithoutBlocks<'a, F> {
    filter: &'a F,
    blocks: Response,
}

impl<F: Filter> Filter for WithoutBlocks<'_, F> {
    fn before(&self, shape: &Shape) -> Response {
        self.filter.before(shape)
    }

    fn after(&self, hit: &Hit, response: Response) -> Response {
        match self.filter.after(hit, response) {
            Response::Block => self.blocks,
            response => response,
        }
    }
}
