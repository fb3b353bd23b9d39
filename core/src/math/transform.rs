//! Where something is in the world: as callers give it, and made ready for use.

use bytemuck::{Pod, Zeroable};

use super::{Aabb, IntoVec3, Rotation, Vec3};
use crate::error::{Result, require};

/// A scale, then a rotation, then a move. A position alone converts to one.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Transform {
    /// Where the origin goes.
    pub position: Vec3,
    /// The turn about the origin.
    pub rotation: Rotation,
    /// The factor on each axis, from 1e-6 to 1e6. A negative one mirrors, and outsides stay
    /// outside.
    pub scale: Vec3,
}

impl Transform {
    /// No change.
    pub const IDENTITY: Self =
        Self { position: Vec3::ZERO, rotation: Rotation::IDENTITY, scale: Vec3::splat(1.0) };

    /// A move alone.
    #[inline]
    pub fn at(position: impl IntoVec3) -> Self {
        Self { position: position.into_vec3(), ..Self::IDENTITY }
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

    /// Where a point goes.
    pub fn apply(&self, point: impl IntoVec3) -> Vec3 {
        self.frame().to_world(point.into_vec3())
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        self.position.checked("a position")?;
        require(self.rotation.is_sound(), "a rotation", "finite and not zero")?;
        let in_range = |factor: f32| (1e-6..=1e6).contains(&factor.abs());
        require(
            self.scale.to_array().into_iter().all(in_range),
            "a scale",
            "from 1e-6 to 1e6, or the negative of that",
        )
    }

    #[inline]
    pub(crate) fn frame(&self) -> Frame {
        Frame { position: self.position, axes: self.rotation.axes(), scale: self.scale }
    }
}

/// A move alone.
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
pub(crate) struct Frame {
    pub(crate) position: Vec3,
    pub(crate) axes: [Vec3; 3],
    pub(crate) scale: Vec3,
}

impl Frame {
    #[inline]
    pub(crate) fn to_world(self, point: Vec3) -> Vec3 {
        (point * self.scale).along(&self.axes) + self.position
    }

    #[inline]
    pub(crate) fn to_local(self, point: Vec3) -> Vec3 {
        self.vector_to_local(point - self.position)
    }

    #[inline]
    pub(crate) fn vector_to_local(&self, vector: Vec3) -> Vec3 {
        vector.onto(&self.axes) / self.scale
    }

    /// A surface's normal, still on the same side, and no longer of the same length.
    #[inline]
    pub(crate) fn normal_to_world(&self, normal: Vec3) -> Vec3 {
        (normal / self.scale).along(&self.axes)
    }

    /// Where unit steps along the local axes go.
    #[inline]
    pub(crate) fn steps(&self) -> [Vec3; 3] {
        let [x, y, z] = self.axes;
        [x * self.scale.x, y * self.scale.y, z * self.scale.z]
    }

    #[inline]
    pub(crate) fn mirrors(&self) -> bool {
        self.scale.x * self.scale.y * self.scale.z < 0.0
    }

    /// A triangle in the world, with its front on the same side.
    pub(crate) fn triangle_to_world(&self, corners: [Vec3; 3]) -> [Vec3; 3] {
        let [a, b, c] = corners.map(|corner| self.to_world(corner));
        if self.mirrors() { [a, c, b] } else { [a, b, c] }
    }

    /// A box around all that [`Self::to_world`] makes of `local`, rounding included.
    #[inline]
    pub(crate) fn box_to_world(&self, local: &Aabb) -> Aabb {
        let center = local.center();
        let half = local.size() * 0.5;
        let steps = self.steps().map(Vec3::abs);
        let rounding = (center.abs() + half).along(&steps).max_element() * (8.0 * f32::EPSILON);
        Aabb::centered(self.to_world(center), half.along(&steps) + rounding).padded()
    }

    /// A box around all that [`Self::box_to_world`] can take into `world`.
    #[inline]
    pub(crate) fn box_to_local(&self, world: &Aabb) -> Aabb {
        let center = world.center();
        let half = world.size() * 0.5;
        let rounding =
            (center.abs() + half + self.position.abs()).max_element() * (8.0 * f32::EPSILON);
        let reach = (half.onto(&self.axes.map(Vec3::abs)) + rounding) / self.scale.abs();
        Aabb::centered(self.to_local(center), reach)
    }
}
