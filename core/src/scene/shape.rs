//! Shapes: an id, a geometry, a transform, filter data and the area that baking gives to them.

use crate::{
    error::{Result, require},
    geometry::{Area, Convex, Hull, UNIFORM_SCALE_TOLERANCE, checked_length},
    math::{IntoVec3, Transform, Vec3},
    memory::Handle,
};

/// Names a mesh or a heightfield in a [`Scene`](super::Scene).
pub type MeshHandle = Handle<super::Mesh<()>>;

/// Names a hull in a [`Scene`](super::Scene).
pub type HullHandle = Handle<Hull<()>>;

/// Names a shape in a [`Scene`](super::Scene).
pub type ShapeHandle = Handle<Shape>;

/// A shape's geometry, in its local space. A mesh is only a surface, and the others are solid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Geometry {
    /// A sphere about the origin. Its scale must be the same on every axis.
    Sphere {
        /// Zero or more.
        radius: f32,
    },
    /// A capsule along y, about the origin. Its scale must be the same on every axis.
    Capsule {
        /// Zero or more.
        radius: f32,
        /// From the origin to the centre of either round end.
        half_length: f32,
    },
    /// A box about the origin.
    Cuboid {
        /// From the origin to the faces.
        half_extents: Vec3,
    },
    /// A convex hull, which shapes can share.
    Hull(HullHandle),
    /// A triangle mesh or a heightfield, which shapes can share.
    Mesh(MeshHandle),
    /// A cylinder along y, about the origin. Its scale must be the same on x and z.
    Cylinder {
        /// Zero or more.
        radius: f32,
        /// From the origin to either cap.
        half_length: f32,
    },
    /// An infinite plane through the origin, with everything behind it solid. Planes aren't in the
    /// scene's tree or its [bounds](super::Scene::bounds), and each query tests them all.
    Plane {
        /// The direction out of the solid, of any length but zero.
        normal: Vec3,
    },
}

impl Geometry {
    /// A [sphere](Self::Sphere).
    #[inline]
    pub const fn sphere(radius: f32) -> Self {
        Self::Sphere { radius }
    }

    /// A [capsule](Self::Capsule).
    #[inline]
    pub const fn capsule(radius: f32, half_length: f32) -> Self {
        Self::Capsule { radius, half_length }
    }

    /// A [box](Self::Cuboid).
    #[inline]
    pub fn cuboid(half_extents: impl IntoVec3) -> Self {
        Self::Cuboid { half_extents: half_extents.into_vec3() }
    }

    /// A [cylinder](Self::Cylinder).
    #[inline]
    pub const fn cylinder(radius: f32, half_length: f32) -> Self {
        Self::Cylinder { radius, half_length }
    }

    /// A [plane](Self::Plane).
    #[inline]
    pub fn plane(normal: impl IntoVec3) -> Self {
        Self::Plane { normal: normal.into_vec3() }
    }

    /// The slot of the geometry's mesh or hull in the scene's asset table, if it has either.
    #[inline]
    pub(super) fn asset_slot(&self) -> Option<u32> {
        match self {
            Self::Hull(hull) => Some(hull.slot()),
            Self::Mesh(mesh) => Some(mesh.slot()),
            _ => None,
        }
    }

    /// Validates the geometry's size, the transform, and that the scale suits the geometry.
    #[inline]
    pub(super) fn check(&self, transform: &Transform) -> Result<()> {
        transform.check()?;
        let (lengths, is_round) = match *self {
            Self::Sphere { radius } => ([radius; 3], true),
            Self::Capsule { radius, half_length } => ([radius, half_length, 0.0], true),
            Self::Cuboid { half_extents } => (half_extents.to_array(), false),
            Self::Hull(_) | Self::Mesh(_) => return Ok(()),
            Self::Cylinder { radius, half_length } => {
                return Convex::cylinder(*transform, radius, half_length).map(drop);
            }
            Self::Plane { normal } => {
                let is_valid = normal.normalized().is_some();
                return require(is_valid, "a plane's normal", "finite and not zero");
            }
        };
        lengths
            .into_iter()
            .try_for_each(|length| checked_length(length, "a shape's size").map(drop))?;
        let scale = transform.scale.abs();
        let is_uniform = (scale - scale.x).max_abs() <= UNIFORM_SCALE_TOLERANCE * scale.x;
        require(
            is_uniform || !is_round,
            "a sphere's or a capsule's scale",
            "the same on every axis",
        )
    }
}

impl From<MeshHandle> for Geometry {
    fn from(mesh: MeshHandle) -> Self {
        Self::Mesh(mesh)
    }
}

impl From<HullHandle> for Geometry {
    fn from(hull: HullHandle) -> Self {
        Self::Hull(hull)
    }
}

/// Whether a shape is meant to move. Either kind can, but a query can ask for one kind
/// [only](super::Query::only), and a bake can leave dynamic shapes out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Motion {
    /// The shape seldom moves.
    #[default]
    Static,
    /// The shape often moves.
    Dynamic,
}

/// Something that queries can hit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Shape {
    /// The caller's id for the shape, unique in the scene. Hits report it, and it breaks ties
    /// between equally near hits.
    pub id: u32,
    /// The shape's geometry, in local space.
    pub geometry: Geometry,
    /// The shape's position, rotation and scale in the world.
    pub transform: Transform,
    /// A mask of the layers that the shape is in, one to a bit. The default is 1, the first layer.
    pub layers: u32,
    /// Whether the shape is static or dynamic.
    pub motion: Motion,
    /// The area that ground on this shape gets when the scene is baked.
    pub area: Area,
    /// Whether the baker treats the shape as filled, so that nothing walks inside it. Queries
    /// ignore this field.
    pub solid: bool,
    /// The material of every hit on the shape, and of its triangles in a bake. Without one, a mesh's
    /// triangles have their own.
    pub material: Option<u16>,
    /// Yours, such as an entity or a pointer. Shapes may share it. Unless it is zero, the scene's
    /// size must [have room for it](super::SceneSize::with_user_data).
    pub user_data: u64,
}

impl Shape {
    /// A static shape at the origin, in the first layer, of [`Area::GROUND`], and solid unless it
    /// is a mesh.
    pub fn new(id: u32, geometry: impl Into<Geometry>) -> Self {
        let geometry = geometry.into();
        let solid = !matches!(geometry, Geometry::Mesh(_));
        Self {
            id,
            geometry,
            transform: Transform::IDENTITY,
            layers: 1,
            motion: Motion::Static,
            area: Area::GROUND,
            solid,
            material: None,
            user_data: 0,
        }
    }

    /// The same shape at another position.
    #[must_use]
    pub fn at(self, position: impl IntoVec3) -> Self {
        self.with_transform(Transform { position: position.into_vec3(), ..self.transform })
    }

    /// The same shape with another position, rotation and scale.
    #[must_use]
    pub const fn with_transform(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// The same shape in other layers.
    #[must_use]
    pub const fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// The same shape, static or dynamic.
    #[must_use]
    pub const fn with_motion(self, motion: Motion) -> Self {
        Self { motion, ..self }
    }

    /// The same shape with another area.
    #[must_use]
    pub const fn with_area(self, area: Area) -> Self {
        Self { area, ..self }
    }

    /// The same shape, solid or not.
    #[must_use]
    pub const fn with_solid(self, solid: bool) -> Self {
        Self { solid, ..self }
    }

    /// The same shape with a material.
    #[must_use]
    pub const fn with_material(self, material: u16) -> Self {
        Self { material: Some(material), ..self }
    }

    /// The same shape with other user data.
    #[must_use]
    pub const fn with_user_data(self, user_data: u64) -> Self {
        Self { user_data, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_round_shapes_need_a_uniform_scale() {
        let scaled = |x, y, z| Transform { scale: Vec3::new(x, y, z), ..Transform::IDENTITY };
        for round in [Geometry::sphere(1.0), Geometry::capsule(1.0, 1.0)] {
            assert!(round.check(&scaled(2.0, -2.0, 2.000_001)).is_ok());
            assert!(round.check(&scaled(2.0, 2.1, 2.0)).is_err());
        }
        assert!(Geometry::cuboid([1.0; 3]).check(&scaled(1.0, 2.0, 3.0)).is_ok());
    }

    #[test]
    fn a_negative_or_non_finite_size_is_refused() {
        for length in [-1.0, f32::NAN, f32::INFINITY] {
            for geometry in [
                Geometry::sphere(length),
                Geometry::capsule(1.0, length),
                Geometry::cuboid([1.0, 1.0, length]),
            ] {
                assert!(geometry.check(&Transform::IDENTITY).is_err(), "{geometry:?}");
            }
        }
    }
}
