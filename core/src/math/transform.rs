//! Transforms: the form that callers give, and the form with a rotation matrix that queries use.

use bytemuck::{Pod, Zeroable, cast_ref};

use super::{Aabb, IntoVec3, Rotation, Vec3};
use crate::error::{Result, require};

/// A scale, then a rotation, then a translation. A position alone converts to a transform.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Transform {
    /// The translation: where the local origin is in the world.
    pub position: Vec3,
    /// The rotation about the local origin.
    pub rotation: Rotation,
    /// The factor on each axis, from 1e-6 to 1e6 in magnitude. A negative factor mirrors, and front
    /// faces still point outwards.
    pub scale: Vec3,
}

impl Transform {
    /// No change.
    pub const IDENTITY: Self =
        Self { position: Vec3::ZERO, rotation: Rotation::IDENTITY, scale: Vec3::splat(1.0) };

    /// A translation alone.
    #[inline]
    pub fn at(position: impl IntoVec3) -> Self {
        Self { position: position.into_vec3(), ..Self::IDENTITY }
    }

    /// The transform of an affine matrix, from its columns: where it takes the x, y and z axes, and
    /// the origin. glam's `Affine3A::to_cols_array_2d` gives those. A mirror gets a negative scale
    /// on x.
    ///
    /// # Errors
    /// The matrix shears, a column is zero, or a number is out of range.
    pub fn from_affine(columns: [impl IntoVec3; 4]) -> Result<Self> {
        // Far more than the rounding that a hierarchy of transforms piles up.
        const MAX_SHEAR: f32 = 1e-4;
        let [x, y, z, position] = columns.map(IntoVec3::into_vec3);
        let mut scale = Vec3::new(x.length(), y.length(), z.length());
        if x.cross(y).dot(z) < 0.0 {
            scale.x = -scale.x;
        }
        Self { position, scale, ..Self::IDENTITY }.check()?;
        let axes @ [x, y, z] = [x / scale.x, y / scale.y, z / scale.z];
        let shear = Vec3::new(x.dot(y), y.dot(z), z.dot(x)).max_abs();
        let expected = "free of shear, which comes of turning a child of an unevenly scaled parent";
        require(shear <= MAX_SHEAR, "a matrix", expected)?;
        Ok(Self { position, rotation: Rotation::from_axes(axes), scale })
    }

    /// As [`Self::from_affine`], for a 4 by 4 matrix whose translation is elements 12 to 14. That is
    /// how glam, OpenGL, Unity, Unreal and DirectXMath all store one.
    ///
    /// # Errors
    /// As [`Self::from_affine`], or the matrix isn't affine: a projection, or a transposed matrix.
    pub fn from_matrix(matrix: &[f32; 16]) -> Result<Self> {
        let last_row = [matrix[3], matrix[7], matrix[11], matrix[15] - 1.0];
        let is_affine = last_row.iter().all(|element| element.abs() <= 1e-5);
        require(is_affine, "a matrix", "affine, with its translation in elements 12 to 14")?;
        Self::from_affine([0, 4, 8, 12].map(|at| [matrix[at], matrix[at + 1], matrix[at + 2]]))
    }

    /// The same transform with another rotation: a [`Rotation`], or a quaternion as `[x, y, z, w]`
    /// or as glam or mint has it.
    #[inline]
    #[must_use]
    pub fn with_rotation(self, rotation: impl Into<[f32; 4]>) -> Self {
        Self { rotation: Rotation::from(rotation.into()), ..self }
    }

    /// The same transform with another scale.
    #[inline]
    #[must_use]
    pub fn with_scale(self, scale: impl IntoVec3) -> Self {
        Self { scale: scale.into_vec3(), ..self }
    }

    /// Transforms a point from local space to the world.
    pub fn apply(&self, point: impl IntoVec3) -> Vec3 {
        self.prepared().to_world(point.into_vec3())
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        self.position.checked("a position")?;
        require(self.rotation.is_valid(), "a rotation", "finite and not zero")?;
        let in_range = |factor: f32| (1e-6..=1e6).contains(&factor.abs());
        require(
            self.scale.to_array().into_iter().all(in_range),
            "a scale",
            "from 1e-6 to 1e6, or the negative of that",
        )
    }

    /// As `==`, but with no branches, so that it compiles to SIMD.
    #[inline(always)]
    pub(crate) fn is_identity(&self) -> bool {
        let [given, identity] = [self, &Self::IDENTITY].map(cast_ref::<_, [f32; 10]>);
        given.iter().zip(identity).fold(true, |all, (left, right)| all & (left == right))
    }

    #[inline]
    pub(crate) fn prepared(&self) -> PreparedTransform {
        PreparedTransform { position: self.position, axes: self.rotation.axes(), scale: self.scale }
    }
}

/// A translation alone.
impl<T: IntoVec3> From<T> for Transform {
    #[inline]
    fn from(position: T) -> Self {
        Self::at(position)
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// A transform with its rotation as three unit axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PreparedTransform {
    pub(crate) position: Vec3,
    pub(crate) axes: [Vec3; 3],
    pub(crate) scale: Vec3,
}

impl PreparedTransform {
    #[inline]
    pub(crate) fn to_world(self, point: Vec3) -> Vec3 {
        (point * self.scale).combine_axes(&self.axes) + self.position
    }

    #[inline]
    pub(crate) fn to_local(self, point: Vec3) -> Vec3 {
        self.vector_to_local(point - self.position)
    }

    #[inline]
    pub(crate) fn vector_to_local(&self, vector: Vec3) -> Vec3 {
        vector.dot_axes(&self.axes) / self.scale
    }

    /// Transforms a surface normal. It stays on the same side of the surface, but isn't normalised.
    #[inline]
    pub(crate) fn normal_to_world(&self, normal: Vec3) -> Vec3 {
        (normal / self.scale).combine_axes(&self.axes)
    }

    /// The local axes in the world, each times its scale.
    #[inline]
    pub(crate) fn scaled_axes(&self) -> [Vec3; 3] {
        let [x, y, z] = self.axes;
        [x * self.scale.x, y * self.scale.y, z * self.scale.z]
    }

    #[inline]
    pub(crate) fn mirrors(&self) -> bool {
        self.scale.x * self.scale.y * self.scale.z < 0.0
    }

    /// Transforms a triangle. A mirror swaps two vertices, so that the front stays on the same
    /// side.
    pub(crate) fn triangle_to_world(&self, vertices: [Vec3; 3]) -> [Vec3; 3] {
        let [a, b, c] = vertices.map(|vertex| self.to_world(vertex));
        if self.mirrors() { [a, c, b] } else { [a, b, c] }
    }

    /// A world box around every point of `local`, with room for the rounding of [`Self::to_world`].
    #[inline]
    pub(crate) fn box_to_world(&self, local: &Aabb) -> Aabb {
        let center = local.center();
        let half_extents = local.size() * 0.5;
        let abs_axes = self.scaled_axes().map(Vec3::abs);
        let rounding = (center.abs() + half_extents).combine_axes(&abs_axes).max_element()
            * (8.0 * f32::EPSILON);
        Aabb::centered(self.to_world(center), half_extents.combine_axes(&abs_axes) + rounding)
            .padded()
    }

    /// A local box around everything that [`Self::box_to_world`] can map into `world`.
    #[inline]
    pub(crate) fn box_to_local(&self, world: &Aabb) -> Aabb {
        let center = world.center();
        let half_extents = world.size() * 0.5;
        let rounding = (center.abs() + half_extents + self.position.abs()).max_element()
            * (8.0 * f32::EPSILON);
        let local_half_extents =
            (half_extents.dot_axes(&self.axes.map(Vec3::abs)) + rounding) / self.scale.abs();
        Aabb::centered(self.to_local(center), local_half_extents)
    }
}
