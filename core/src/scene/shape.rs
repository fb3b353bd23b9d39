//! Shapes: an id, a geometry, a transform, filter data and the area that baking gives to them.

use bytemuck::{Pod, Zeroable, cast, cast_ref};
use wide::{f32x8, u32x8};

use crate::{
    error::{Result, require},
    geometry::{Area, Hull, checked_length},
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
        };
        lengths
            .into_iter()
            .try_for_each(|length| checked_length(length, "a shape's size").map(drop))?;
        // A scale that was decomposed from a matrix is only nearly uniform.
        let scale = transform.scale.abs();
        let is_uniform = (scale - scale.x).max_abs() <= 1e-5 * scale.x;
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
}

/// A [`Shape`] packed into one cache line of the scene's storage.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StoredShape {
    pub(super) id: u32,
    pub(super) layers: u32,
    kind: u8,
    area: u8,
    flags: u16,
    /// The bits of the geometry's lengths, or its handle's slot and generation.
    parameters: [u32; 3],
    pub(super) transform: Transform,
}

const _: () = assert!(size_of::<StoredShape>() == 64);

impl StoredShape {
    // The kinds: the variants of `Geometry`.
    pub(super) const SPHERE: u8 = 0;
    pub(super) const CAPSULE: u8 = 1;
    pub(super) const CUBOID: u8 = 2;
    pub(super) const HULL: u8 = 3;
    pub(super) const MESH: u8 = 4;

    const SOLID: u16 = 1;
    const DYNAMIC: u16 = 2;
    const IN_TREE: u16 = 4;

    #[inline]
    pub(super) fn new(shape: &Shape, in_tree: bool) -> Self {
        let split_handle = |handle: u64| [handle as u32, (handle >> 32) as u32, 0];
        let (kind, parameters) = match shape.geometry {
            Geometry::Sphere { radius } => (Self::SPHERE, [radius.to_bits(), 0, 0]),
            Geometry::Capsule { radius, half_length } => {
                (Self::CAPSULE, [radius.to_bits(), half_length.to_bits(), 0])
            }
            Geometry::Cuboid { half_extents } => (Self::CUBOID, cast(half_extents)),
            Geometry::Hull(hull) => (Self::HULL, split_handle(hull.to_bits())),
            Geometry::Mesh(mesh) => (Self::MESH, split_handle(mesh.to_bits())),
        };
        let flag = |bit: u16, is_set: bool| bit * u16::from(is_set);
        let flags = flag(Self::SOLID, shape.solid)
            | flag(Self::DYNAMIC, shape.motion == Motion::Dynamic)
            | flag(Self::IN_TREE, in_tree);
        Self {
            id: shape.id,
            layers: shape.layers,
            kind,
            area: shape.area.id(),
            flags,
            parameters,
            transform: shape.transform,
        }
    }

    #[inline(always)]
    pub(super) fn kind(&self) -> u8 {
        self.kind
    }

    #[inline(always)]
    pub(super) fn geometry(&self) -> Geometry {
        self.geometry_of_kind(self.kind)
    }

    /// As [`Self::geometry`], for a caller that knows the kind, and so has no branch on it.
    #[inline(always)]
    pub(super) fn geometry_of_kind(&self, kind: u8) -> Geometry {
        debug_assert_eq!(kind, self.kind);
        debug_assert!(
            self.kind <= Self::MESH,
            "an unknown kind of geometry would be read as a mesh"
        );
        let lengths: Vec3 = cast(self.parameters);
        let [slot, generation, _] = self.parameters;
        match kind {
            Self::SPHERE => Geometry::sphere(lengths.x),
            Self::CAPSULE => Geometry::capsule(lengths.x, lengths.y),
            Self::CUBOID => Geometry::cuboid(lengths),
            Self::HULL => Geometry::Hull(Handle::new(slot, generation)),
            _ => Geometry::Mesh(Handle::new(slot, generation)),
        }
    }

    #[inline]
    pub(super) fn motion(&self) -> Motion {
        if self.flags & Self::DYNAMIC == 0 { Motion::Static } else { Motion::Dynamic }
    }

    /// Whether the scene's tree has a leaf for the shape. Only a mesh with no triangles has none.
    #[inline]
    pub(super) fn is_in_tree(&self) -> bool {
        self.flags & Self::IN_TREE != 0
    }

    #[inline(always)]
    pub(super) fn unpack(&self) -> Shape {
        Shape {
            id: self.id,
            geometry: self.geometry(),
            transform: self.transform,
            layers: self.layers,
            motion: self.motion(),
            area: Area(self.area),
            solid: self.flags & Self::SOLID != 0,
        }
    }
}

/// Eight [`StoredShape`]s as a structure of arrays.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StoredShape8 {
    ids_and_layers: [u32x8; 2],
    kinds_areas_and_flags: u32x8,
    pub(super) parameters: [f32x8; 3],
    pub(super) positions: [[f32; 8]; 3],
    pub(super) rotations: [[f32; 8]; 4],
    pub(super) scales: [[f32; 8]; 3],
}

impl StoredShape8 {
    #[inline(always)]
    pub(super) fn new(shapes: [&StoredShape; 8]) -> Self {
        let mut halves = [[f32x8::ZERO; 8]; 2];
        for (lane, shape) in shapes.into_iter().enumerate() {
            let [first, second] = *cast_ref::<_, [[f32; 8]; 2]>(shape);
            halves[0][lane] = f32x8::from_array(first);
            halves[1][lane] = f32x8::from_array(second);
        }
        cast([f32x8::transpose(halves[0]), f32x8::transpose(halves[1])])
    }

    /// A mask of the shapes of one kind.
    #[inline(always)]
    pub(super) fn are(&self, kind: u8) -> f32x8 {
        cast((self.kinds_areas_and_flags & 0xff).simd_eq(u32x8::splat(kind.into())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_shape_survives_packing() {
        let geometries = [
            Geometry::sphere(1.5),
            Geometry::capsule(0.25, 3.0),
            Geometry::cuboid([1., 2., 3.]),
            Geometry::Hull(Handle::new(7, u32::MAX)),
            Geometry::Mesh(Handle::new(u32::MAX - 1, 3)),
        ];
        for geometry in geometries {
            for bits in 0..8 {
                let motion = if bits & 1 == 0 { Motion::Static } else { Motion::Dynamic };
                let shape = Shape::new(42, geometry)
                    .at([4., 5., 6.])
                    .with_layers(0x8000_0001)
                    .with_area(Area::BLOCKED)
                    .with_motion(motion)
                    .with_solid(bits & 2 != 0);
                let stored = StoredShape::new(&shape, bits & 4 != 0);
                assert_eq!((stored.unpack(), stored.is_in_tree()), (shape, bits & 4 != 0));
            }
        }
    }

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
