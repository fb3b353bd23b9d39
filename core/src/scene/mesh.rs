//! A triangle mesh with its tree: the one copy of the geometry.

use super::{
    Hit, HitBuffer, Query,
    posed::Instance,
    query::{Closest, Judge, Overlap, Search, Swept},
};
use crate::{
    bvh::{
        HeightfieldData, MeshData, MeshTree, STOP, Unordered, {self},
    },
    error::Result,
    geometry::{Convex, Ray, ShearedRay, Sweep},
    math::{Aabb, IntoVec3, Vec3, lanes::lane},
    memory::{Storage, StorageMut},
};

/// Triangles and their tree, in one run of bytes that can be saved and used in place.
///
/// ```
/// use trailcast::{Mesh, MeshData, Ray};
///
/// let data = MeshData::new(&[[0., 0., 0.], [0., 0., 4.], [4., 0., 0.]], &[[0, 1, 2]]);
/// let mesh = Mesh::build(&data, vec![0; data.storage_bytes()], &mut vec![0; data.scratch_bytes()])?;
///
/// let hit = mesh.raycast(&Ray::new([1., 3., 1.], [0., -1., 0.], 10.0)?);
/// assert_eq!(hit.map(|hit| hit.distance), Some(3.0));
/// # Ok::<(), trailcast::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mesh<S> {
    storage: S,
}

impl<S: StorageMut> Mesh<S> {
    /// Builds the tree in `storage`. [`MeshData`] gives the sizes of both buffers.
    ///
    /// # Errors
    /// A buffer is too small or misaligned, an index is out of range, or a vertex isn't finite.
    pub fn build(data: &MeshData<'_>, mut storage: S, scratch: &mut [u8]) -> Result<Self> {
        bvh::build(data, storage.bytes_mut(), scratch).map(|()| Self { storage })
    }

    /// Builds a heightfield in `storage`: a mesh that stores a grid's heights in place of corners.
    ///
    /// # Errors
    /// The storage is too small or misaligned, a height isn't finite, or the lengths don't match.
    pub fn heightfield(data: &HeightfieldData<'_>, mut storage: S) -> Result<Self> {
        data.build(storage.bytes_mut()).map(|()| Self { storage })
    }

    /// Gives every triangle the corners that it has in `data`, and fits the boxes to them. It is
    /// several times as fast as building, but queries slow down as the triangles stray from their
    /// neighbours.
    ///
    /// # Errors
    /// The number of triangles differs, an index is out of range, a vertex isn't finite, or this is
    /// compact or a heightfield.
    pub fn refit(&mut self, data: &MeshData<'_>) -> Result<()> {
        self.tree().check_refit(data)?;
        bvh::refit(self.storage.bytes_mut(), data);
        Ok(())
    }
}

impl<S: Storage> Mesh<S> {
    /// Checks bytes that [`Self::as_bytes`] gave, once, and uses them where they are.
    ///
    /// # Errors
    /// The bytes are misaligned, cut short, damaged or of another kind or version.
    pub fn from_bytes(storage: S) -> Result<Self> {
        MeshTree::check(storage.bytes()).map(|()| Self { storage })
    }

    pub(crate) fn from_checked_bytes(storage: S) -> Self {
        Self { storage }
    }

    /// The mesh as bytes: the part of the storage that it takes.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        self.tree().as_bytes()
    }

    /// Gives the storage back.
    pub fn into_storage(self) -> S {
        self.storage
    }

    #[inline]
    pub(crate) fn tree(&self) -> MeshTree<'_> {
        MeshTree::of(self.storage.bytes())
    }

    /// A box around all triangles, a rounding error larger than the smallest.
    pub fn bounds(&self) -> Aabb {
        self.tree().bounds()
    }

    /// How many triangles it was built from, a heightfield's holes included.
    pub fn triangle_count(&self) -> usize {
        self.tree().triangle_count()
    }

    /// Each triangle's place in the list that it was built from, and its corners, in no set order.
    pub fn triangles(&self) -> impl Iterator<Item = (u32, [Vec3; 3])> {
        self.tree().triangles()
    }

    /// The nearest hit, on either side of a triangle. Of equally near ones, the lowest triangle.
    #[inline]
    pub fn raycast(&self, ray: &Ray) -> Option<Hit> {
        nearest_hit(self.storage.bytes(), ray)
    }

    /// Whether the ray hits anything. It is faster than [`Self::raycast`].
    #[inline]
    pub fn is_hit(&self, ray: &Ray) -> bool {
        is_hit(self.storage.bytes(), ray)
    }

    /// The first hit of a moving solid. For filters and flags, put the mesh in a
    /// [`Scene`](super::Scene).
    pub fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        self.search(&Swept::new(sweep), &Query::new())
    }

    /// Whether any triangle shares a point with a solid.
    pub fn overlaps(&self, solid: &Convex<'_>) -> bool {
        self.search(&Overlap::new(solid), &Query::new().any_hit(true)).is_some()
    }

    /// The nearest point of the surface, if it is within `max_distance`, which may be infinite.
    ///
    /// # Errors
    /// The point isn't finite, or the range is negative.
    pub fn closest_point(&self, point: impl IntoVec3, max_distance: f32) -> Result<Option<Hit>> {
        Ok(self.search(&Closest::new(point.into_vec3(), max_distance)?, &Query::new()))
    }

    #[inline]
    fn search(&self, search: &impl Search, query: &Query) -> Option<Hit> {
        let mut hits = HitBuffer::new([]);
        let mut judge = Judge::new(query, hits.collector(), search.range(), false);
        search.against_mesh(&Instance { tree: self.tree(), frame: None }, &mut judge, ());
        judge.close_shape();
        hits.block().copied()
    }
}

/// Given bytes and not a tree, it keeps the tree's sections in registers.
#[inline(never)]
fn nearest_hit(bytes: &[u8], ray: &Ray) -> Option<Hit> {
    let tree = MeshTree::of(bytes);
    let sheared = ShearedRay::new(ray);
    let mut nearest = None;
    let mut rank = (f32::INFINITY, 0);
    tree.cast(&sheared, &sheared.slabs, ray.max_distance(), |block, index, crossing| {
        let challenger = (crossing.distance, lane(&block.triangles, index));
        if challenger < rank {
            (nearest, rank) = (Some(crossing), challenger);
        }
        rank.0
    });
    nearest.map(|crossing| Hit::on_triangle(ray, &tree, rank.1, &crossing))
}

#[inline(never)]
fn is_hit(bytes: &[u8], ray: &Ray) -> bool {
    let sheared = ShearedRay::new(ray);
    let mut found = false;
    MeshTree::of(bytes).cast(
        &sheared,
        &Unordered(&sheared.slabs),
        ray.max_distance(),
        |_, _, _| {
            found = true;
            STOP
        },
    );
    found
}
