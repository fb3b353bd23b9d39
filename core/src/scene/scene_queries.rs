//! A scene's public queries: raycasts, sweeps, overlaps and closest points.
//!
//! Unless a query is [any-hit](Query::any_hit), its answer doesn't depend on the order in which
//! shapes were added, nor on the shape of any tree.

use super::{
    Filter, Hit, HitBuffer, Query, Scene,
    hit_buffer::{Collector, CollectorState},
    query::{ClosestQuery, NodeObserver, OverlapQuery, PreparedRay, QueryKind, SweepQuery},
};
use crate::{
    error::Result,
    geometry::{Convex, Ray, Sweep},
    math::IntoVec3,
    memory::Storage,
};

/// A query of any kind. A reference to a [`Ray`], a [`Sweep`] or a [`Convex`] converts to one.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Cast<'a> {
    /// As [`Scene::raycast`].
    Ray(&'a Ray),
    /// As [`Scene::sweep`].
    Sweep(&'a Sweep<'a>),
    /// As [`Scene::overlap`].
    Overlap(&'a Convex<'a>),
}

impl<'a> From<&'a Ray> for Cast<'a> {
    fn from(ray: &'a Ray) -> Self {
        Self::Ray(ray)
    }
}

impl<'a> From<&'a Sweep<'_>> for Cast<'a> {
    fn from(sweep: &'a Sweep<'_>) -> Self {
        Self::Sweep(sweep)
    }
}

impl<'a> From<&'a Convex<'_>> for Cast<'a> {
    fn from(solid: &'a Convex<'_>) -> Self {
        Self::Overlap(solid)
    }
}

impl<S: Storage, R: Storage> Scene<S, R> {
    /// Replaces what `hits` holds with a ray's nearest block and the touches no farther than it.
    pub fn raycast<Slots>(&self, ray: &Ray, query: &Query<impl Filter>, hits: &mut HitBuffer<Slots>)
    where
        Slots: AsRef<[Hit]> + AsMut<[Hit]>,
    {
        hits.clear();
        self.gather(ray, query, hits);
    }

    /// A ray's nearest blocking hit. Touches are dropped.
    pub fn raycast_block(&self, ray: &Ray, query: &Query<impl Filter>) -> Option<Hit> {
        self.nearest_block(&PreparedRay::new(ray), query)
    }

    /// Replaces what `hits` holds with a moving solid's nearest block and the touches no farther
    /// than it.
    ///
    /// ```
    /// use trailcast::{Convex, Geometry, Hit, HitBuffer, Query, Scene, SceneSize, Shape, Sweep};
    ///
    /// let size = SceneSize::new(1, 0, 0);
    /// let mut scene = Scene::new(&size, vec![0; size.storage_bytes()])?;
    /// scene.add_shape(&Shape::new(7, Geometry::cuboid([9., 1., 9.])))?;
    ///
    /// let fall = Sweep::new(Convex::sphere([0., 5., 0.], 0.5)?, [0., -1., 0.], 10.0)?;
    /// let mut hits = HitBuffer::new([Hit::EMPTY; 8]);
    /// scene.sweep(&fall, &Query::new(), &mut hits);
    /// assert_eq!(hits.block().map(|hit| (hit.id, hit.distance)), Some((7, 3.5)));
    /// # Ok::<(), trailcast::Error>(())
    /// ```
    pub fn sweep<Slots>(
        &self,
        sweep: &Sweep<'_>,
        query: &Query<impl Filter>,
        hits: &mut HitBuffer<Slots>,
    ) where
        Slots: AsRef<[Hit]> + AsMut<[Hit]>,
    {
        hits.clear();
        self.gather(sweep, query, hits);
    }

    /// A sweep's nearest blocking hit. Touches are dropped.
    pub fn sweep_block(&self, sweep: &Sweep<'_>, query: &Query<impl Filter>) -> Option<Hit> {
        let mut hits = HitBuffer::new([]);
        self.gather(sweep, query, &mut hits);
        hits.block().copied()
    }

    /// Replaces what `hits` holds with the shapes that share a point with a solid. Every hit is a
    /// touch, in order of shape id. If the buffer overflows, the lowest ids are kept.
    pub fn overlap<Slots>(
        &self,
        solid: &Convex<'_>,
        query: &Query<impl Filter>,
        hits: &mut HitBuffer<Slots>,
    ) where
        Slots: AsRef<[Hit]> + AsMut<[Hit]>,
    {
        hits.clear();
        self.gather(solid, query, hits);
    }

    /// Whether any shape that the filter keeps shares a point with a solid.
    pub fn overlaps(&self, solid: &Convex<'_>, query: &Query<impl Filter>) -> bool {
        let mut hits = HitBuffer::new([]);
        self.gather(solid, &query.borrowed().any_hit(true), &mut hits);
        hits.overflow()
    }

    /// The nearest point of any shape that blocks, if it is within `max_distance`, which may be
    /// infinite. For a point inside a solid, the hit is at that point, and its normal is the
    /// direction of the shortest way out.
    ///
    /// # Errors
    /// The point isn't finite, or `max_distance` is negative.
    pub fn closest_point(
        &self,
        point: impl IntoVec3,
        max_distance: f32,
        query: &Query<impl Filter>,
    ) -> Result<Option<Hit>> {
        Ok(self.nearest_block(&ClosestQuery::new(point.into_vec3(), max_distance)?, query))
    }

    /// Adds the hits of a ray, a sweep or an overlap to what `hits` holds. Gathering one query from
    /// two scenes gives what one scene with all their shapes would.
    #[inline(always)]
    pub fn gather<'a, Slots>(
        &self,
        cast: impl Into<Cast<'a>>,
        query: &Query<impl Filter>,
        hits: &mut HitBuffer<Slots>,
    ) where
        Slots: AsRef<[Hit]> + AsMut<[Hit]>,
    {
        self.run_cast(cast.into(), query, hits.collector(), ());
    }

    /// Passes every touch of a ray, a sweep or an overlap to `each` exactly once, however few the
    /// slots, and returns the block. No touch is beyond the block. Each batch is sorted and never
    /// empty, but the batches come in no set order.
    ///
    /// If the touches don't all fit, the scene is searched a second time, with the block known.
    pub fn in_batches<'a>(
        &self,
        cast: impl Into<Cast<'a>>,
        query: &Query<impl Filter>,
        slots: &mut [Hit],
        mut each: impl FnMut(&[Hit]),
    ) -> Option<Hit> {
        let cast = cast.into();
        let fallback_slot = &mut [Hit::EMPTY];
        let slots = if slots.is_empty() { fallback_slot } else { slots };
        let mut hits = HitBuffer::new(&mut *slots);
        self.run_cast(cast, query, hits.collector(), ());
        let block = hits.block().copied();
        if hits.overflow() {
            self.run_cast(
                cast,
                query,
                Collector {
                    slots,
                    state: &mut CollectorState::starting_from(block),
                    callback: Some(&mut each),
                },
                (),
            );
        } else if !hits.touches().is_empty() {
            each(hits.touches());
        }
        block
    }

    /// Runs the kind of query that `cast` names. It is inlined, so that a program links only the
    /// kinds that it uses.
    #[inline(always)]
    pub(super) fn run_cast<'a>(
        &'a self,
        cast: Cast<'_>,
        query: &'a Query<impl Filter>,
        collector: Collector<'a>,
        observer: impl NodeObserver,
    ) {
        match cast {
            Cast::Ray(ray) => self.run_query(&PreparedRay::new(ray), query, collector, observer),
            // It moves into nothing.
            Cast::Sweep(sweep) if sweep.is_still && query.flags.sliding => {}
            Cast::Sweep(sweep) if sweep.is_still => {
                self.run_query(
                    &OverlapQuery::with_blocks(&sweep.solid),
                    query,
                    collector,
                    observer,
                );
            }
            Cast::Sweep(sweep) => {
                self.run_query(&SweepQuery::new(sweep), query, collector, observer);
            }
            Cast::Overlap(solid) => {
                self.run_query(&OverlapQuery::new(solid), query, collector, observer);
            }
        }
    }

    #[inline]
    fn nearest_block(&self, kind: &impl QueryKind, query: &Query<impl Filter>) -> Option<Hit> {
        let mut hits = HitBuffer::new([]);
        self.run_query(kind, query, hits.collector(), ());
        hits.block().copied()
    }
}
