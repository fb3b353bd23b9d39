//! The queries that a scene answers.
//!
//! Unless a query is [any-hit](Query::any_hit), its answer doesn't depend on the order in which
//! shapes were added, nor on the shape of any tree.

use super::{
    Filter, Hit, HitBuffer, Query, Scene,
    hit_buffer::{Collector, Tally},
    query::{Beam, Closest, Overlap, Search, Swept, Watch},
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

    /// A ray's nearest block, if touches are of no interest.
    pub fn raycast_block(&self, ray: &Ray, query: &Query<impl Filter>) -> Option<Hit> {
        self.block(&Beam::new(ray), query)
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

    /// A moving solid's nearest block, if touches are of no interest.
    pub fn sweep_block(&self, sweep: &Sweep<'_>, query: &Query<impl Filter>) -> Option<Hit> {
        self.block(&Swept::new(sweep), query)
    }

    /// Replaces what `hits` holds with the shapes that share a point with a solid. All are touches,
    /// in the order of their ids, and the lowest ids are kept.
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
    /// infinite. A point inside a solid is its own nearest, and the normal is the quickest way out.
    ///
    /// # Errors
    /// The point isn't finite, or the range is negative.
    pub fn closest_point(
        &self,
        point: impl IntoVec3,
        max_distance: f32,
        query: &Query<impl Filter>,
    ) -> Result<Option<Hit>> {
        Ok(self.block(&Closest::new(point.into_vec3(), max_distance)?, query))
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
        self.collect(cast.into(), query, hits.collector(), ());
    }

    /// Gives `each` every touch of a ray, a sweep or an overlap once, however few the slots, and
    /// returns the block. No touch is beyond it. A batch is in order and never empty; batches come
    /// in no order.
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
        let spare = &mut [Hit::EMPTY];
        let slots = if slots.is_empty() { spare } else { slots };
        let mut hits = HitBuffer::new(&mut *slots);
        self.collect(cast, query, hits.collector(), ());
        let block = hits.block().copied();
        if hits.overflow() {
            self.collect(
                cast,
                query,
                Collector {
                    slots,
                    tally: &mut Tally::starting_from(block),
                    drain: Some(&mut each),
                },
                (),
            );
        } else if !hits.touches().is_empty() {
            each(hits.touches());
        }
        block
    }

    /// Inlined, so that a program links only the kinds of query that it makes.
    #[inline(always)]
    pub(super) fn collect<'a>(
        &self,
        cast: Cast<'_>,
        query: &'a Query<impl Filter>,
        hits: Collector<'a>,
        watch: impl Watch,
    ) {
        match cast {
            Cast::Ray(ray) => self.search(&Beam::new(ray), query, hits, watch),
            Cast::Sweep(sweep) => self.search(&Swept::new(sweep), query, hits, watch),
            Cast::Overlap(solid) => self.search(&Overlap::new(solid), query, hits, watch),
        }
    }

    #[inline]
    fn block(&self, search: &impl Search, query: &Query<impl Filter>) -> Option<Hit> {
        let mut hits = HitBuffer::new([]);
        self.search(search, query, hits.collector(), ());
        hits.block().copied()
    }
}
