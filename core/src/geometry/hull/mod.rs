//! The convex hull of some points, as bytes that can be saved and used in place.
//!
//! The bytes are an envelope, a [`Header`], the vertices in blocks of eight, and the triangles.
//! Queries read only the vertices. The triangles are for baking and drawing.

mod build;

use bytemuck::{Pod, Zeroable};
use wide::f32x8;

pub use build::HullData;

use crate::{
    error::{Error, Result, intact},
    math::{
        MAX_COORDINATE, Vec3, Vec3s,
        batch::{Batch, parts},
        lanes::{lane, least_lane},
    },
    memory::{Envelope, Format, Reader, Storage, StorageMut},
};

const FORMAT: Format =
    Format { magic: *b"TCHL", version: 1, other_kind: "it is not a Trailcast hull" };

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Header {
    envelope: Envelope,
    vertices: u32,
    triangles: u32,
    /// The middle of its box. Vertices are stored from here, so a hull far out stays accurate.
    center: Vec3,
    half_extents: Vec3,
}

/// Eight vertices by axis. Spare lanes repeat the first vertex.
type Block = [[f32; 8]; 3];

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
#[derive(Clone, Debug)]
pub struct Hull<S> {
    storage: S,
}

impl<S: StorageMut> Hull<S> {
    /// Builds the hull in `storage`. [`HullData`] gives the sizes of both buffers.
    ///
    /// # Errors
    /// A buffer is too small or misaligned, a point isn't finite, the points lie in one plane, or
    /// the hull has more than 4,096 vertices.
    pub fn build(data: &HullData<'_>, mut storage: S, scratch: &mut [u8]) -> Result<Self> {
        data.build(storage.bytes_mut(), scratch).map(|()| Self { storage })
    }
}

impl<S: Storage> Hull<S> {
    /// Checks bytes that [`Self::as_bytes`] gave, once, and uses them where they are.
    ///
    /// # Errors
    /// The bytes are misaligned, cut short, damaged or of another kind or version.
    pub fn from_bytes(storage: S) -> Result<Self> {
        HullView::check(storage.bytes()).map(|()| Self { storage })
    }

    pub(crate) fn from_checked_bytes(storage: S) -> Self {
        Self { storage }
    }

    /// The hull as bytes: the part of the storage that it takes.
    pub fn as_bytes(&self) -> &[u8] {
        Envelope::covered(self.storage.bytes())
    }

    /// Gives the storage back.
    pub fn into_storage(self) -> S {
        self.storage
    }

    /// Its corners, in no set order.
    pub fn vertices(&self) -> impl Iterator<Item = Vec3> {
        let view = self.view();
        (0..view.header.vertices as usize)
            .filter_map(move |index| Some(view.center() + view.vertex(index)?))
    }

    #[inline]
    pub(crate) fn view(&self) -> HullView<'_> {
        HullView::of(self.storage.bytes())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct HullView<'a> {
    header: &'a Header,
    blocks: &'a [Block],
    triangles: &'a [[u16; 3]],
}

impl<'a> HullView<'a> {
    /// The view of bytes that have passed [`Self::check`], or came from the builder.
    #[inline]
    pub(crate) fn of(bytes: &'a [u8]) -> Self {
        const NOTHING: &Header = &Header {
            envelope: Envelope::BLANK,
            vertices: 0,
            triangles: 0,
            center: Vec3::ZERO,
            half_extents: Vec3::ZERO,
        };
        Self::read(bytes).unwrap_or(Self { header: NOTHING, blocks: &[], triangles: &[] })
    }

    #[inline]
    fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = Reader(bytes);
        let header: &Header = reader.one()?;
        Some(Self {
            header,
            blocks: reader.many(header.vertices.div_ceil(8))?,
            triangles: reader.many(header.triangles)?,
        })
    }

    pub(crate) fn check(bytes: &'a [u8]) -> Result<()> {
        let view = Self::read(FORMAT.open(bytes)?)
            .ok_or(Error::Damaged("its sections don't fit in it"))?;
        let Header { vertices, center, half_extents, .. } = *view.header;
        let in_range = [center, half_extents]
            .iter()
            .all(|vector| vector.all_within(Vec3::splat(MAX_COORDINATE)));
        let within = (0..)
            .map_while(|index| view.vertex(index))
            .all(|vertex| vertex.all_within(half_extents));
        intact(vertices >= 4 && in_range && within, "a vertex is out of range")?;
        intact(
            view.triangles.as_flattened().iter().all(|&corner| u32::from(corner) < vertices),
            "a triangle is out of range",
        )
    }

    #[inline]
    pub(super) fn center(&self) -> Vec3 {
        self.header.center
    }

    #[inline]
    pub(crate) fn half_extents(&self) -> Vec3 {
        self.header.half_extents
    }

    #[inline]
    fn vertex(&self, index: usize) -> Option<Vec3> {
        Some(self.blocks.get(index / 8)?.each_ref().map(|values| lane(values, index)).into())
    }

    pub(super) fn triangle(&self, index: u32) -> Option<[Vec3; 3]> {
        Some(
            self.triangles
                .get(index as usize)?
                .map(|corner| self.vertex(corner.into()).unwrap_or_default()),
        )
    }

    /// A vertex that lies farthest in a direction. Each lane keeps its own best block.
    pub(super) fn support(&self, direction: Vec3) -> Vec3 {
        let backwards = Vec3s::splat(-direction);
        let mut lowest = [0.0; 8];
        let mut best_blocks = [0.0; 8];
        for part in parts(0xff) {
            let mut least = Batch::splat(f32::INFINITY);
            let mut best = Batch::ZERO;
            let mut number = Batch::ZERO;
            for block in self.blocks {
                let heights = Vec3s::load(part, block.each_ref()).dot(backwards);
                best = heights.simd_lt(least).select(number, best);
                (least, number) = (least.fast_min(heights), number + Batch::ONE);
            }
            part.store(least, &mut lowest);
            part.store(best, &mut best_blocks);
        }
        let (best, _) = least_lane(f32x8::from_array(lowest));
        self.vertex(8 * lane(&best_blocks, best) as i32 as usize + best).unwrap_or_default()
    }
}
