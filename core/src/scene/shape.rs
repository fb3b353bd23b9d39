//! A mesh's place in a scene: who it is, who sees it, and what it means for navigation.

use bytemuck::{Pod, Zeroable};

use crate::{geometry::Area, memory::Handle};

/// Names a mesh in a [`Scene`](super::Scene).
pub type MeshHandle = Handle<super::Mesh<()>>;

/// Names a shape in a [`Scene`](super::Scene).
pub type ShapeHandle = Handle<Shape>;

/// Something that queries can hit. Several shapes can share one mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shape {
    /// The caller's name for it, unique in the scene. Hits report it, and it breaks their ties.
    pub id: u32,
    /// Its triangles.
    pub mesh: MeshHandle,
    /// The layers that it is in, one to a bit. All of them by default.
    pub layers: u32,
    /// The area that its triangles give to the ground when the scene is baked.
    pub area: Area,
    /// Whether the mesh is the skin of a solid, inside which nothing walks.
    pub solid: bool,
}

impl Shape {
    /// A shape in every layer, of [`Area::GROUND`], and not solid.
    pub const fn new(id: u32, mesh: MeshHandle) -> Self {
        Self { id, mesh, layers: u32::MAX, area: Area::GROUND, solid: false }
    }

    /// The same shape in other layers.
    #[must_use]
    pub const fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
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
    pub(super) mesh_slot: u32,
    mesh_generation: u32,
    area: u16,
    solid: u16,
}

impl StoredShape {
    pub(super) fn new(shape: &Shape) -> Self {
        Self {
            id: shape.id,
            layers: shape.layers,
            mesh_slot: shape.mesh.slot(),
            mesh_generation: (shape.mesh.to_bits() >> 32) as u32,
            area: shape.area.id().into(),
            solid: shape.solid.into(),
        }
    }

    #[inline]
    pub(super) fn unpack(&self) -> Shape {
        Shape {
            id: self.id,
            mesh: Handle::new(self.mesh_slot, self.mesh_generation),
            layers: self.layers,
            area: Area(self.area as u8),
            solid: self.solid != 0,
        }
    }
}
