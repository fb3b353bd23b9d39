//! A shape as a scene stores it, and eight of them for SIMD.

use bytemuck::{Pod, Zeroable, cast, cast_ref};
use wide::{f32x8, u32x8};

use super::{Geometry, Motion, Shape};
use crate::{
    geometry::Area,
    math::{Transform, Vec3},
    memory::Handle,
};

/// A [`Shape`] packed into one cache line of the scene's storage, without its user data.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StoredShape {
    pub(super) id: u32,
    pub(super) layers: u32,
    /// The kind in the low three bits, and then the flags.
    tag: u8,
    area: u8,
    material: u16,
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
    pub(super) const CYLINDER: u8 = 5;
    pub(super) const PLANE: u8 = 6;
    const KIND_MASK: u8 = 7;

    const SOLID: u8 = 1 << 3;
    const IN_TREE: u8 = 1 << 4;
    const HAS_MATERIAL: u8 = 1 << 5;
    // Each motion has a flag, so that one mask says which a query sees.
    const STATIC: u8 = 1 << 6;
    const DYNAMIC: u8 = 1 << 7;
    pub(super) const ANY_MOTION: u8 = Self::STATIC | Self::DYNAMIC;

    /// Stands in for the shape that a bare mesh lacks.
    pub(super) const BARE_MESH: Self = Self {
        id: 0,
        layers: 1,
        tag: Self::MESH | Self::STATIC,
        area: 0,
        material: 0,
        parameters: [0; 3],
        transform: Transform::IDENTITY,
    };

    pub(super) const fn flag_of(motion: Motion) -> u8 {
        match motion {
            Motion::Static => Self::STATIC,
            Motion::Dynamic => Self::DYNAMIC,
        }
    }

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
            Geometry::Cylinder { radius, half_length } => {
                (Self::CYLINDER, [radius.to_bits(), half_length.to_bits(), 0])
            }
            Geometry::Plane { normal } => (Self::PLANE, cast(normal)),
        };
        let flag = |bit: u8, is_set: bool| bit * u8::from(is_set);
        let flags = flag(Self::SOLID, shape.solid)
            | flag(Self::HAS_MATERIAL, shape.material.is_some())
            | Self::flag_of(shape.motion)
            | flag(Self::IN_TREE, in_tree);
        Self {
            id: shape.id,
            layers: shape.layers,
            tag: kind | flags,
            area: shape.area.id(),
            material: shape.material.unwrap_or(0),
            parameters,
            transform: shape.transform,
        }
    }

    #[inline(always)]
    pub(super) fn kind(&self) -> u8 {
        self.tag & Self::KIND_MASK
    }

    #[inline(always)]
    pub(super) fn geometry(&self) -> Geometry {
        self.geometry_of_kind(self.kind())
    }

    /// As [`Self::geometry`], for a caller that knows the kind, and so has no branch on it.
    #[inline(always)]
    pub(super) fn geometry_of_kind(&self, kind: u8) -> Geometry {
        debug_assert_eq!(kind, self.kind());
        debug_assert!(kind <= Self::PLANE, "an unknown kind of geometry would be read as a mesh");
        let lengths: Vec3 = cast(self.parameters);
        let [slot, generation, _] = self.parameters;
        match kind {
            Self::SPHERE => Geometry::sphere(lengths.x),
            Self::CAPSULE => Geometry::capsule(lengths.x, lengths.y),
            Self::CUBOID => Geometry::cuboid(lengths),
            Self::HULL => Geometry::Hull(Handle::new(slot, generation)),
            Self::CYLINDER => Geometry::cylinder(lengths.x, lengths.y),
            Self::PLANE => Geometry::plane(lengths),
            _ => Geometry::Mesh(Handle::new(slot, generation)),
        }
    }

    /// As [`Geometry::asset_slot`].
    #[inline(always)]
    pub(super) fn asset_slot(&self) -> Option<u32> {
        matches!(self.kind(), Self::HULL | Self::MESH).then_some(self.parameters[0])
    }

    #[inline]
    pub(super) fn motion(&self) -> Motion {
        if self.tag & Self::DYNAMIC == 0 { Motion::Static } else { Motion::Dynamic }
    }

    /// Whether the shape's motion is among some [flags](Self::flag_of).
    #[inline(always)]
    pub(super) fn has_motion(&self, flags: u8) -> bool {
        self.tag & flags != 0
    }

    #[inline(always)]
    pub(super) fn material(&self) -> Option<u16> {
        (self.tag & Self::HAS_MATERIAL != 0).then_some(self.material)
    }

    /// Whether the scene's tree has a leaf for the shape. A plane or an empty mesh has none.
    #[inline]
    pub(super) fn is_in_tree(&self) -> bool {
        self.tag & Self::IN_TREE != 0
    }

    #[inline(always)]
    pub(super) fn unpack(&self, user_data: u64) -> Shape {
        Shape {
            id: self.id,
            geometry: self.geometry(),
            transform: self.transform,
            layers: self.layers,
            motion: self.motion(),
            area: Area(self.area),
            solid: self.tag & Self::SOLID != 0,
            material: self.material(),
            user_data,
        }
    }
}

/// Eight [`StoredShape`]s as a structure of arrays.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StoredShape8 {
    ids_and_layers: [u32x8; 2],
    tags_areas_and_materials: u32x8,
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
        cast(
            (self.tags_areas_and_materials & u32::from(StoredShape::KIND_MASK))
                .simd_eq(u32x8::splat(kind.into())),
        )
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
            Geometry::cylinder(0.5, 2.0),
            Geometry::plane([0., -3., 1.]),
            Geometry::Hull(Handle::new(7, u32::MAX)),
            Geometry::Mesh(Handle::new(u32::MAX - 1, 3)),
        ];
        for geometry in geometries {
            for bits in 0..16 {
                let motion = if bits & 1 == 0 { Motion::Static } else { Motion::Dynamic };
                let shape = Shape::new(42, geometry)
                    .at([4., 5., 6.])
                    .with_layers(0x8000_0001)
                    .with_area(Area::BLOCKED)
                    .with_motion(motion)
                    .with_solid(bits & 2 != 0);
                let shape = if bits & 8 == 0 { shape } else { shape.with_material(u16::MAX) };
                let stored = StoredShape::new(&shape, bits & 4 != 0);
                assert_eq!((stored.unpack(0), stored.is_in_tree()), (shape, bits & 4 != 0));
            }
        }
    }
}
