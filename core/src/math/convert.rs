//! The way in from arrays and other libraries' types, and the way back.

use super::{Transform, Vec3};

/// What functions take as a point or a direction: anything that converts to `[f32; 3]`.
///
/// That is an array, a [`Vec3`], a [`NavPoint`](crate::NavPoint), or a vector of glam, nalgebra or
/// mint. [`Vec3::convert`] goes the other way. Neither needs a feature.
pub trait IntoVec3: Into<[f32; 3]> {
    /// The same coordinates.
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

/// A move alone.
impl<T: IntoVec3> From<T> for Transform {
    #[inline]
    fn from(position: T) -> Self {
        Self::at(position)
    }
}

/// Converts both ways through an array, and names the type that generic code should use.
#[cfg(feature = "mint")]
macro_rules! mint_conversions {
    ($ours:ty, $len:literal: $usual:ident $(, $other:ident)*) => {
        impl mint::IntoMint for $ours {
            type MintType = mint::$usual<f32>;
        }

        mint_conversions!(@pair $ours, $len, $usual);
        $(mint_conversions!(@pair $ours, $len, $other);)*
    };
    (@pair $ours:ty, $len:literal, $theirs:ident) => {
        impl From<mint::$theirs<f32>> for $ours {
            fn from(value: mint::$theirs<f32>) -> Self {
                <[f32; $len]>::from(value).into()
            }
        }

        impl From<$ours> for mint::$theirs<f32> {
            fn from(value: $ours) -> Self {
                <[f32; $len]>::from(value).into()
            }
        }
    };
}

#[cfg(feature = "mint")]
mint_conversions!(Vec3, 3: Vector3, Point3);
#[cfg(feature = "mint")]
mint_conversions!(super::Rotation, 4: Quaternion);
