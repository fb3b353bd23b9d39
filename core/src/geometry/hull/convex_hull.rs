//! The public convex hull: a wrapper around the storage that holds a hull's bytes.

use super::{HullData, HullView};
use crate::{
    error::Result,
    math::Vec3,
    memory::{Envelope, Held, Storage, StorageMut, aligned},
};

/// The smallest convex solid that holds some points.
///
/// ```
/// use trailcast::{Convex, Hull, HullData};
///
/// let data = HullData::new(&[[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [0., 0., 1.], [0.1, 0.1, 0.1]]);
/// let hull = Hull::build(&data, vec![0; data.storage_bytes()], &mut vec![0; data.scratch_bytes()])?;
/// assert_eq!(hull.vertices().count(), 4);
/// assert!(Convex::hull([5., 0., 0.], &hull)?.overlaps(&Convex::sphere([5., 1.5, 0.], 0.6)?));
/// # Ok::<(), trailcast::Error>(())
/// ```
#[derive(Debug)]
pub struct Hull<S> {
    storage: Held<S>,
}

impl<S: Storage + Clone> Clone for Hull<S> {
    fn clone(&self) -> Self {
        Self { storage: self.storage.clone_in_place() }
    }
}

impl<S: StorageMut> Hull<S> {
    /// Builds the hull in `storage`. [`HullData`] gives the sizes of both buffers.
    ///
    /// # Errors
    /// A buffer is too small or misaligned, a point isn't finite, the points lie in one plane, or
    /// the hull has more than 4,096 vertices.
    pub fn build(data: &HullData<'_>, storage: S, scratch: &mut [u8]) -> Result<Self> {
        let mut storage = Held::new(storage);
        data.build(storage.bytes_mut(), aligned(scratch)).map(|()| Self { storage })
    }
}

impl<S: Storage> Hull<S> {
    /// Validates bytes from [`Self::as_bytes`] once, and then uses them in place.
    ///
    /// # Errors
    /// The bytes are misaligned, cut short, damaged or of another kind or version.
    pub fn from_bytes(storage: S) -> Result<Self> {
        Self::open(Held::as_given(storage))
    }

    /// As [`Self::from_bytes`], for a `Vec` under an allocator that doesn't align bytes. If need be,
    /// they are first moved to a multiple of four.
    ///
    /// # Errors
    /// The bytes are cut short, damaged or of another kind or version.
    pub fn from_vec(storage: S) -> Result<Self>
    where
        S: StorageMut + Extend<u8>,
    {
        Self::open(Held::realigned(storage))
    }

    fn open(storage: Held<S>) -> Result<Self> {
        HullView::check(storage.bytes()).map(|()| Self { storage })
    }

    pub(crate) fn from_checked_bytes(storage: S) -> Self {
        Self { storage: Held::as_given(storage) }
    }

    /// The hull's bytes, for saving: the used prefix of its storage.
    pub fn as_bytes(&self) -> &[u8] {
        Envelope::covered(self.storage.bytes())
    }

    /// Gives the storage back. It may hold padding besides [`Self::as_bytes`].
    pub fn into_storage(self) -> S {
        self.storage.into_inner()
    }

    /// The hull's vertices, in no particular order.
    pub fn vertices(&self) -> impl Iterator<Item = Vec3> {
        let view = self.view();
        (0..view.vertex_count()).filter_map(move |index| Some(view.center() + view.vertex(index)?))
    }

    #[inline]
    pub(crate) fn view(&self) -> HullView<'_> {
        HullView::from_checked_bytes(self.storage.bytes())
    }
}
