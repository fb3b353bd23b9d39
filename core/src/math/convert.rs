//! Conversions between [`Vec3`] and arrays or other libraries' vectors.

use super::Vec3;

/// What functions take as a point or a direction: anything that converts to `[f32; 3]`.
///
/// That is an array, a [`Vec3`], a [`NavPoint`](crate::NavPoint), or a vector of glam, nalgebra or
/// mint. [`Vec3::convert`] goes the other way. Neither needs a feature.
pub trait IntoVec3: Into<[f32; 3]> {
    /// The same coordinates as a [`Vec3`].
    #[inline(always)]
    fn into_vec3(self) -> Vec3 {
        Vec3::from(self.into())
    }
}

impl<T: Into<[f32; 3]>> IntoVec3 for T {}

impl Vec3 {
    /// The same vector in another library's type.
    #[inline]
    pub fn convert<T: From<[f32; 3]>>(self) -> T {
        self.to_array().into()
    }
}

impl From<[f32; 3]> for Vec3 {
    #[inline(always)]
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Vec3> for [f32; 3] {
    #[inline(always)]
    fn from(vector: Vec3) -> Self {
        vector.to_array()
    }
}
