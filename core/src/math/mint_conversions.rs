//! Conversions to and from mint's types, for the `mint` feature.

use super::{Rotation, Vec3};

/// Converts both ways through an array, and names the type that generic code should use.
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

mint_conversions!(Vec3, 3: Vector3, Point3);
mint_conversions!(Rotation, 4: Quaternion);
