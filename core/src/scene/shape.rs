//! Something in a scene: who it is, its form and place, who sees it, and what it means for
//! navigation.

use bytemuck::{Pod, Zeroable};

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

/// A shape's form, in its own space. A mesh is only a surface, and the others are solid.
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
    pub const fn sphere(radius: f32) -> Self {
        Self::Sphere { radius }
    }

    /// A [capsule](Self::Capsule).
    pub const fn capsule(radius: f32, half_length: f32) -> Self {
        Self::Capsule { radius, half_length }
    }

    /// A [box](Self::Cuboid).
    pub fn cuboid(half_extents: impl IntoVec3) -> Self {
        Self::Cuboid { half_extents: half_extents.into_vec3() }
    }

    /// The slot of its mesh or hull.
    #[inline]
    pub(super) fn asset(&self) -> Option<u32> {
        match self {
            Self::Hull(hull) => Some(hull.slot()),
            Self::Mesh(mesh) => Some(mesh.slot()),
            _ => None,
        }
    }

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
        // A scale that was taken out of a matrix is only nearly even.
        let scale = transform.scale.abs();
        let is_even = (scale - scale.x).reach() <= 1e-5 * scale.x;
        require(is_even || !is_round, "a sphere's or a capsule's scale", "the same on every axis")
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
    /// It seldom moves.
    #[default]
    Static,
    /// It often moves.
    Dynamic,
}

/// Something that queries can hit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Shape {
    /// The caller's name for it, unique in the scene. Hits report it, and it breaks their ties.
    pub id: u32,
    /// Its form.
    pub geometry: Geometry,
    /// Its place.
    pub transform: Transform,
    /// The layers that it is in, one to a bit. By default only the first: 1.
    pub layers: u32,
    /// Whether it is static or dynamic.
    pub motion: Motion,
    /// The area that it gives to the ground when the scene is baked.
    pub area: Area,
    /// Whether the baker takes it for a solid, inside which nothing walks. Queries don't look at
    /// this.
    pub solid: bool,
}

impl Shape {
    /// A static shape at the origin, in the first layer, of [`Area::GROUND`], and solid unless it is a
    /// mesh.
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

/// A shape as the scene's bytes hold it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StoredShape {
    pub(super) id: u32,
    pub(super) layers: u32,
    /// Which [`Geometry`] it has, in their order.
    kind: u8,
    area: u8,
    flags: u16,
    /// The bits of the geometry's lengths, or its handle's slot and generation.
    words: [u32; 3],
    pub(super) transform: Transform,
}

const _: () = assert!(size_of::<StoredShape>() == 64);

impl StoredShape {
    const SOLID: u16 = 1;
    const DYNAMIC: u16 = 2;
    const IN_TREE: u16 = 4;

    #[inline]
    pub(super) fn new(shape: &Shape, in_tree: bool) -> Self {
        let halves = |handle: u64| [handle as u32, (handle >> 32) as u32, 0];
        let (kind, words) = match shape.geometry {
            Geometry::Sphere { radius } => (0, [radius.to_bits(), 0, 0]),
            Geometry::Capsule { radius, half_length } => {
                (1, [radius.to_bits(), half_length.to_bits(), 0])
            }
            Geometry::Cuboid { half_extents } => (2, bytemuck::cast(half_extents)),
            Geometry::Hull(hull) => (3, halves(hull.to_bits())),
            Geometry::Mesh(mesh) => (4, halves(mesh.to_bits())),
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
            words,
            transform: shape.transform,
        }
    }

    #[inline(always)]
    pub(super) fn geometry(&self) -> Geometry {
        let (lengths, [slot, generation, _]): (Vec3, _) = (bytemuck::cast(self.words), self.words);
        match self.kind {
            0 => Geometry::sphere(lengths.x),
            1 => Geometry::capsule(lengths.x, lengths.y),
            2 => Geometry::cuboid(lengths),
            3 => Geometry::Hull(Handle::new(slot, generation)),
            _ => Geometry::Mesh(Handle::new(slot, generation)),
        }
    }

    #[inline]
    pub(super) fn motion(&self) -> Motion {
        if self.flags & Self::DYNAMIC == 0 { Motion::Static } else { Motion::Dynamic }
    }

    /// Every shape is in the tree but a mesh with no triangles.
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
