//! A rotation, as a unit quaternion.

use core::ops::Mul;

use bytemuck::{Pod, Zeroable};

use super::{IntoVec3, Vec3, square_root};

/// A rotation. It converts to and from a quaternion `[x, y, z, w]`, and mint's with that feature.
///
/// The constructors can't fail. A rotation made from NaN or from zeros is refused by the call that
/// uses it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Rotation {
    vector: Vec3,
    scalar: f32,
}

impl Rotation {
    /// No rotation.
    pub const IDENTITY: Self = Self { vector: Vec3::ZERO, scalar: 1.0 };

    /// A rotation that is anticlockwise when `axis` points at the viewer.
    pub fn about(axis: impl IntoVec3, radians: f32) -> Self {
        let (sine, cosine) = libm::sincosf(0.5 * radians);
        Self { vector: unit_or_nan(axis.into_vec3()) * sine, scalar: cosine }
    }

    /// The shortest rotation that takes one direction to another.
    pub fn between(from: impl IntoVec3, to: impl IntoVec3) -> Self {
        let from = unit_or_nan(from.into_vec3());
        let to = unit_or_nan(to.into_vec3());
        // An axis computed from the sum stays accurate when the directions are nearly opposite.
        let sum = from + to;
        let vector = from.cross(sum);
        let scalar = 0.5 * sum.dot(sum);
        if scalar < 1e-12 {
            return Self { vector: from.perpendicular(), scalar: 0.0 };
        }
        Self::from([vector.x, vector.y, vector.z, scalar])
    }

    /// Undoes [`Self::axes`]. Each candidate is the quaternion times one of its own components, and
    /// that with the largest is the most accurate (Shepperd, 1978).
    pub(super) fn from_axes([x, y, z]: [Vec3; 3]) -> Self {
        let candidates = [
            [1.0 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y],
            [x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z],
            [z.x + x.z, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x],
            [y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z],
        ];
        let larger = |best: usize, other: usize| {
            if candidates[other][other] > candidates[best][best] { other } else { best }
        };
        Self::from(candidates[(0..3).fold(3, larger)])
    }

    /// The rotated x, y and z axes: the columns of the rotation matrix.
    #[inline]
    pub(crate) fn axes(self) -> [Vec3; 3] {
        let Self { vector: Vec3 { x, y, z }, scalar: w } = self;
        // In this form a quarter turn has exact zeros and ones.
        let xx = x * x;
        let yy = y * y;
        let zz = z * z;
        let ww = w * w;
        let norm_squared = (ww + xx) + (yy + zz);
        [
            Vec3::new((ww + xx) - (yy + zz), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y))
                / norm_squared,
            Vec3::new(2.0 * (x * y - w * z), (ww + yy) - (xx + zz), 2.0 * (y * z + w * x))
                / norm_squared,
            Vec3::new(2.0 * (x * z + w * y), 2.0 * (y * z - w * x), (ww + zz) - (xx + yy))
                / norm_squared,
        ]
    }

    #[inline]
    pub(super) fn is_valid(self) -> bool {
        (0.5..2.0).contains(&self.norm_squared())
    }

    #[inline]
    fn norm_squared(self) -> f32 {
        self.vector.dot(self.vector) + self.scalar * self.scalar
    }
}

fn unit_or_nan(vector: Vec3) -> Vec3 {
    vector.normalized().unwrap_or(Vec3::splat(f32::NAN))
}

impl Default for Rotation {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// Applies the right-hand rotation, and then the left-hand one.
impl Mul for Rotation {
    type Output = Self;

    fn mul(self, first: Self) -> Self {
        let Vec3 { x, y, z } = first.vector * self.scalar
            + self.vector * first.scalar
            + self.vector.cross(first.vector);
        Self::from([x, y, z, self.scalar * first.scalar - self.vector.dot(first.vector)])
    }
}

impl Mul<Vec3> for Rotation {
    type Output = Vec3;

    fn mul(self, vector: Vec3) -> Vec3 {
        vector.combine_axes(&self.axes())
    }
}

/// From a quaternion of any length.
impl From<[f32; 4]> for Rotation {
    #[inline]
    fn from([x, y, z, scalar]: [f32; 4]) -> Self {
        let given = Self { vector: Vec3::new(x, y, z), scalar };
        // A quaternion that is of unit length within rounding keeps its bits, so a round trip is
        // exact.
        if (given.norm_squared() - 1.0).abs() <= 1e-6 {
            return given;
        }
        let length = square_root(given.norm_squared());
        Self { vector: given.vector / length, scalar: scalar / length }
    }
}

impl From<Rotation> for [f32; 4] {
    fn from(Rotation { vector, scalar }: Rotation) -> Self {
        [vector.x, vector.y, vector.z, scalar]
    }
}

#[cfg(test)]
mod tests {
    use core::f32::consts::FRAC_PI_2;

    use super::*;

    #[test]
    fn quarter_turns_are_exact_and_compose_right_to_left() {
        let [about_x, about_z] =
            [[3., 0., 0.], [0., 0., 1.]].map(|axis| Rotation::about(axis, FRAC_PI_2));
        let point = Vec3::new(1.0, 2.0, 3.0);
        assert_eq!(about_z * point, Vec3::new(-2.0, 1.0, 3.0));
        assert_eq!((about_x * about_z) * point, Vec3::new(-2.0, -3.0, 1.0));
    }

    /// libm doesn't promise the same bits from one version to the next.
    #[test]
    fn sines_and_cosines_have_the_bits_of_every_allowed_libm() {
        let mut hash = 0_u32;
        for tenths in -3600..=3600_i16 {
            let radians = (f32::from(tenths) / 10.0).to_radians();
            let Rotation { vector, scalar } = Rotation::about([1., 0., 0.], radians);
            // The baker and the mover take the cosines of their slopes.
            for value in [vector.x, scalar, libm::cosf(radians)] {
                hash = (hash ^ value.to_bits()).wrapping_mul(0x9e37_79b1).rotate_left(15);
            }
        }
        assert_eq!(hash, 0x999f_c12d);
    }

    #[test]
    fn the_rotation_between_two_directions_is_accurate_up_to_opposites() {
        let from = Vec3::new(0.6, 0.0, -0.8);
        for nudge in [9.0, 1.0, 1e-2, 1e-4, 1e-6, 1e-9, 0.0] {
            let to = (Vec3::new(nudge, nudge, 0.0) - from).normalized().unwrap();
            assert!((Rotation::between(from, to) * from).distance(to) < 3e-6);
        }
        assert!(!Rotation::between(from, Vec3::ZERO).is_valid());
    }
}
