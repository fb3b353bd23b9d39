//! A triangle mesh with its tree: the one copy of the geometry.

use super::Hit;
use crate::{
    bvh::{self, MeshData, MeshTree, STOP},
    error::Result,
    geometry::{Ray, ShearedRay},
    math::{Aabb, Vec3, lanes::lane},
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
    len: usize,
}

impl<S: StorageMut> Mesh<S> {
    /// Builds the tree in `storage`. [`MeshData`] gives the sizes of both buffers.
    ///
    /// # Errors
    /// A buffer is too small or misaligned, an index is out of range, or a vertex isn't finite.
    pub fn build(data: &MeshData<'_>, mut storage: S, scratch: &mut [u8]) -> Result<Self> {
        let len = bvh::build(data, storage.bytes_mut(), scratch)?;
        Ok(Self { storage, len })
    }
}

impl<S: Storage> Mesh<S> {
    /// Checks bytes that [`Self::as_bytes`] gave, once, and uses them where they are.
    ///
    /// # Errors
    /// The bytes are misaligned, cut short, damaged or of another kind or version.
    pub fn from_bytes(storage: S) -> Result<Self> {
        let len = MeshTree::check(storage.bytes())?;
        Ok(Self { storage, len })
    }

    /// The mesh as bytes: the part of the storage that it takes.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        self.storage.bytes().get(..self.len).unwrap_or_default()
    }

    /// Gives the storage back.
    pub fn into_storage(self) -> S {
        self.storage
    }

    #[inline]
    pub(crate) fn tree(&self) -> Option<MeshTree<'_>> {
        MeshTree::view(self.storage.bytes())
    }

    /// A box around all triangles, a rounding error larger than the smallest.
    pub fn bounds(&self) -> Aabb {
        self.tree().map_or(Aabb::EMPTY, |tree| tree.bounds())
    }

    /// How many triangles it was built from.
    pub fn triangle_count(&self) -> usize {
        self.tree().map_or(0, |tree| tree.triangle_count())
    }

    /// Each triangle's place in the list that it was built from, and its corners, in no set order.
    pub fn triangles(&self) -> impl Iterator<Item = (u32, [Vec3; 3])> {
        self.tree().into_iter().flat_map(MeshTree::triangles)
    }

    /// The nearest hit, on either side of a triangle. Of equally near ones, the lowest triangle.
    #[inline]
    pub fn raycast(&self, ray: &Ray) -> Option<Hit> {
        self.tree()?.nearest_hit(ray)
    }

    /// Whether the ray hits anything. It is faster than [`Self::raycast`].
    #[inline]
    pub fn is_hit(&self, ray: &Ray) -> bool {
        self.tree().is_some_and(|tree| tree.is_hit(ray))
    }
}

impl MeshTree<'_> {
    fn nearest_hit(&self, ray: &Ray) -> Option<Hit> {
        let (mut nearest, mut rank) = (None, (f32::INFINITY, 0));
        self.cast(&ShearedRay::new(ray), ray.max_distance(), |leaf, index, crossing| {
            let challenger = (crossing.distance, lane(&leaf.triangles, index));
            if challenger < rank {
                (nearest, rank) = (Some(crossing), challenger);
            }
            rank.0
        });
        nearest.map(|crossing| Hit::on_triangle(ray, self, rank.1, &crossing))
    }

    fn is_hit(&self, ray: &Ray) -> bool {
        let mut found = false;
        self.cast(&ShearedRay::new(ray), ray.max_distance(), |_, _, _| {
            found = true;
            STOP
        });
        found
    }
}
