//! A triangle mesh or heightfield with its tree: building, loading and reading the one copy of the
//! geometry.

use crate::{
    bvh::{self, HeightfieldData, HeightfieldPatch, MeshData, MeshTree},
    error::Result,
    math::{Aabb, Vec3},
    memory::{Held, Storage, StorageMut, aligned},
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
#[derive(Debug)]
pub struct Mesh<S> {
    pub(super) storage: Held<S>,
}

impl<S: Storage + Clone> Clone for Mesh<S> {
    fn clone(&self) -> Self {
        Self { storage: self.storage.clone_in_place() }
    }
}

impl<S: StorageMut> Mesh<S> {
    /// Builds the tree in `storage`. [`MeshData`] gives the sizes of both buffers.
    ///
    /// # Errors
    /// A buffer is too small or misaligned, an index is out of range, or a vertex isn't finite.
    pub fn build(data: &MeshData<'_>, storage: S, scratch: &mut [u8]) -> Result<Self> {
        let mut storage = Held::new(storage);
        bvh::build(data, storage.bytes_mut(), aligned(scratch)).map(|()| Self { storage })
    }

    /// Builds a heightfield in `storage`: a mesh that stores a grid's heights in place of vertices.
    ///
    /// # Errors
    /// The storage is too small or misaligned, a height isn't finite, or the lengths don't match.
    pub fn heightfield(data: &HeightfieldData<'_>, storage: S) -> Result<Self> {
        let mut storage = Held::new(storage);
        data.build(storage.bytes_mut()).map(|()| Self { storage })
    }

    /// Gives every triangle the vertices that it has in `data`, and refits the tree's boxes to
    /// them. Refitting is several times as fast as building, but queries slow down as the triangles
    /// stray from their neighbours.
    ///
    /// # Errors
    /// The number of triangles differs, an index is out of range, a vertex isn't finite, or the
    /// mesh is compact or a heightfield.
    pub fn refit(&mut self, data: &MeshData<'_>) -> Result<()> {
        self.tree().check_refit(data)?;
        bvh::refit(self.storage.bytes_mut(), data);
        Ok(())
    }

    /// Replaces a rectangle of a heightfield, in time that follows the rectangle's size.
    ///
    /// ```
    /// use trailcast::{HeightfieldData, HeightfieldPatch, Mesh, Ray};
    ///
    /// let data = HeightfieldData::new(&[0.0; 64 * 64], 64, [1., 1.]);
    /// let mut terrain = Mesh::heightfield(&data, vec![0; data.storage_bytes()])?;
    /// terrain.edit_heights(&HeightfieldPatch::new([10, 20], &[-2.0; 9], 3))?; // a crater
    ///
    /// let hit = terrain.raycast(&Ray::new([11., 1., 21.], [0., -1., 0.], 10.0)?);
    /// assert_eq!(hit.map(|hit| hit.distance), Some(3.0));
    /// # Ok::<(), trailcast::Error>(())
    /// ```
    ///
    /// # Errors
    /// The mesh isn't a heightfield, the patch reaches beyond it, a height isn't finite, the
    /// lengths don't match, or only the patch has materials.
    pub fn edit_heights(&mut self, patch: &HeightfieldPatch<'_>) -> Result<()> {
        patch.check(&self.tree())?;
        patch.apply(self.storage.bytes_mut());
        Ok(())
    }
}

impl<'a> Mesh<&'a mut [u8]> {
    /// The same mesh, read-only, without the check of [`Mesh::from_bytes`].
    pub fn into_shared(self) -> Mesh<&'a [u8]> {
        Mesh::from_checked_bytes(self.into_storage())
    }
}

impl<S: Storage> Mesh<S> {
    /// Checks bytes that [`Self::as_bytes`] gave, once, and uses them in place.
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
        MeshTree::check(storage.bytes()).map(|()| Self { storage })
    }

    pub(crate) fn from_checked_bytes(storage: S) -> Self {
        Self { storage: Held::as_given(storage) }
    }

    /// The mesh as bytes: the part of the storage that it takes.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        self.tree().as_bytes()
    }

    /// Gives the storage back. It may hold padding besides [`Self::as_bytes`].
    pub fn into_storage(self) -> S {
        self.storage.into_inner()
    }

    #[inline]
    pub(crate) fn tree(&self) -> MeshTree<'_> {
        MeshTree::from_checked_bytes(self.storage.bytes())
    }

    /// The bounding box of all triangles, padded by a rounding error.
    pub fn bounds(&self) -> Aabb {
        self.tree().bounds()
    }

    /// How many triangles the mesh was built from, a heightfield's holes included.
    pub fn triangle_count(&self) -> usize {
        self.tree().triangle_count()
    }

    /// The vertices of the triangle with this index in the list that the mesh was built from, unless
    /// there is none or it is a hole.
    ///
    /// A mesh keeps its triangles in its tree's order, so this searches them all, unless the mesh
    /// is a heightfield or was built [with an index](MeshData::indexed). For a hit's triangle, use
    /// [`Scene::hit_triangle`](super::Scene::hit_triangle).
    pub fn triangle(&self, index: u32) -> Option<[Vec3; 3]> {
        self.tree().triangle(index)
    }

    /// A heightfield's heights, row by row. A triangle mesh has none.
    pub fn heights(&self) -> &[f32] {
        self.tree().heights()
    }

    /// Each triangle's index in the list that the mesh was built from, and its vertices, in no set
    /// order.
    pub fn triangles(&self) -> impl Iterator<Item = (u32, [Vec3; 3])> {
        self.tree().triangles()
    }
}
