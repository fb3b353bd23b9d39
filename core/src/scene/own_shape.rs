//! Sweeps and overlaps with one of the scene's own shapes, which doesn't hit itself.

use super::{
    Filter, Hit, HitBuffer, Query, Response, Scene, Shape, ShapeHandle, posed::PosedGeometry,
};
use crate::{
    error::{Error, Result},
    geometry::{Convex, Sweep},
    math::IntoVec3,
    memory::Storage,
};

impl<S: Storage, R: Storage> Scene<S, R> {
    /// A shape as the solid of a sweep or an overlap, where it is now.
    ///
    /// # Errors
    /// The handle is stale, or the shape is a mesh or a plane.
    pub fn solid(&self, shape: ShapeHandle) -> Result<Convex<'_>> {
        let shape = self.shape(shape)?;
        match self.pose(&shape.geometry, &shape.transform) {
            PosedGeometry::Solid(solid) => Ok(solid),
            _ => Err(Error::Invalid {
                what: "a shape that is swept or overlapped",
                expected: "a sphere, a capsule, a cylinder, a box or a hull",
            }),
        }
    }

    /// As [`Self::sweep`], for what a shape would hit if it were moved by `displacement`.
    ///
    /// # Errors
    /// As [`Self::solid`], or the displacement isn't finite. `hits` is unchanged.
    pub fn sweep_shape<Slots: AsRef<[Hit]> + AsMut<[Hit]>>(
        &self,
        shape: ShapeHandle,
        displacement: impl IntoVec3,
        query: &Query<impl Filter>,
        hits: &mut HitBuffer<Slots>,
    ) -> Result<()> {
        let sweep = Sweep::by(self.solid(shape)?, displacement)?;
        self.sweep(&sweep, &without(self.shape(shape)?.id, query), hits);
        Ok(())
    }

    /// As [`Self::overlap`], for the other shapes that a shape overlaps.
    ///
    /// # Errors
    /// As [`Self::solid`]. `hits` is unchanged.
    pub fn overlap_shape<Slots: AsRef<[Hit]> + AsMut<[Hit]>>(
        &self,
        shape: ShapeHandle,
        query: &Query<impl Filter>,
        hits: &mut HitBuffer<Slots>,
    ) -> Result<()> {
        self.overlap(&self.solid(shape)?, &without(self.shape(shape)?.id, query), hits);
        Ok(())
    }
}

/// A query that ignores one more shape, beside any that it [ignores](Query::ignoring) itself.
fn without<F: Filter>(id: u32, query: &Query<F>) -> Query<WithoutShape<'_, F>> {
    query.borrowed().filter(WithoutShape { id, filter: &query.filter })
}

struct WithoutShape<'a, F> {
    id: u32,
    filter: &'a F,
}

impl<F: Filter> Filter for WithoutShape<'_, F> {
    fn before(&self, shape: &Shape) -> Response {
        if shape.id == self.id { Response::Ignore } else { self.filter.before(shape) }
    }

    fn after(&self, hit: &Hit, response: Response) -> Response {
        self.filter.after(hit, response)
    }
}
