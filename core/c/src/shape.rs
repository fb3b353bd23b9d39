//! Shapes

use trailcast::{Geometry, HullHandle, MeshHandle, Motion, Shape, ShapeHandle, Transform};

use crate::{
    ffi::{Bool, Definition, Result, invalid},
    math::{area, id_of, tc_area, tc_transform, tc_vec3},
};

/// Names a shape in a scene. Zero is null, as for every id.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct tc_shape_id {
    pub(crate) bits: u64,
}

/// Names a mesh in a scene.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct tc_mesh_id {
    bits: u64,
}

/// Names a hull in a scene.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct tc_hull_id {
    bits: u64,
}

id_of!(tc_shape_id, ShapeHandle);
id_of!(tc_mesh_id, MeshHandle);
id_of!(tc_hull_id, HullHandle);

/// A kind of geometry, and the fields that it reads. Each is about its origin, and lies along y.
pub type tc_geometry = u32;
/// `radius`
pub const TC_SPHERE: tc_geometry = 0;
/// `radius` and `half_length`, to the centre of an end
pub const TC_CAPSULE: tc_geometry = 1;
/// `radius` and `half_length`
pub const TC_CYLINDER: tc_geometry = 2;
/// `half_extents`
pub const TC_BOX: tc_geometry = 3;
/// `hull`
pub const TC_HULL: tc_geometry = 4;
/// `mesh`, which is only a surface
pub const TC_MESH: tc_geometry = 5;
/// `normal`: infinite, and solid behind
pub const TC_PLANE: tc_geometry = 6;

/// As a shape's `number`, lets the scene choose one, from 2^31 up.
pub const TC_ANY_NUMBER: u32 = 0xffff_ffff;

/// Something that queries can hit.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_shape_def {
    /// Set by the default.
    pub size: u32,
    /// Which of the next six fields count.
    pub geometry: tc_geometry,
    /// 0.5 by default.
    pub radius: f32,
    /// 0.5 by default.
    pub half_length: f32,
    /// 0.5 each by default.
    pub half_extents: tc_vec3,
    /// +y by default.
    pub normal: tc_vec3,
    /// From `tc_scene_add_hull`.
    pub hull: tc_hull_id,
    /// From `tc_scene_add_mesh`.
    pub mesh: tc_mesh_id,
    /// What is round must stay round.
    pub transform: tc_transform,
    /// Yours, such as an entity. Shapes may share it.
    pub user_data: u64,
    /// Unique in the scene. The lowest wins a tie.
    pub number: u32,
    /// A mask of the shape's layers: 1.
    pub layers: u32,
    /// Of every hit; or -1, for the triangles' own.
    pub material: i32,
    /// Of the ground that is baked on it.
    pub area: tc_area,
    /// Whether it often moves, so isn't baked.
    pub is_dynamic: Bool,
    /// Whether nothing walks inside: all but meshes.
    pub is_solid: Bool,
}

impl Definition for tc_shape_def {}

/// A static shape of this geometry, at the origin.
#[unsafe(no_mangle)]
pub extern "C" fn tc_shape_def_default(geometry: tc_geometry) -> tc_shape_def {
    tc_shape_def {
        size: tc_shape_def::SIZE,
        geometry,
        radius: 0.5,
        half_length: 0.5,
        half_extents: tc_vec3 { x: 0.5, y: 0.5, z: 0.5 },
        normal: tc_vec3 { x: 0.0, y: 1.0, z: 0.0 },
        hull: tc_hull_id::default(),
        mesh: tc_mesh_id::default(),
        transform: Transform::IDENTITY.into(),
        user_data: 0,
        number: TC_ANY_NUMBER,
        layers: 1,
        material: -1,
        area: 0,
        is_dynamic: false.into(),
        is_solid: (geometry != TC_MESH).into(),
    }
}

impl tc_shape_def {
    /// The core's shape. It has the id `chosen` if the definition leaves that open.
    pub(crate) fn shape(&self, chosen: u32) -> Result<Shape> {
        let geometry = match self.geometry {
            TC_SPHERE => Geometry::sphere(self.radius),
            TC_CAPSULE => Geometry::capsule(self.radius, self.half_length),
            TC_CYLINDER => Geometry::cylinder(self.radius, self.half_length),
            TC_BOX => Geometry::cuboid(self.half_extents),
            TC_HULL => Geometry::Hull(self.hull.into()),
            TC_MESH => Geometry::Mesh(self.mesh.into()),
            TC_PLANE => Geometry::plane(self.normal),
            _ => return Err(invalid("a shape's geometry", "one of tc_geometry's")),
        };
        let id = if self.number == TC_ANY_NUMBER { chosen } else { self.number };
        let shape = Shape::new(id, geometry)
            .with_transform(self.transform.into())
            .with_user_data(self.user_data)
            .with_layers(self.layers)
            .with_area(area(self.area)?)
            .with_motion(if self.is_dynamic.get() { Motion::Dynamic } else { Motion::Static })
            .with_solid(self.is_solid.get());
        match (self.material, u16::try_from(self.material)) {
            (-1, _) => Ok(shape),
            (_, Ok(material)) => Ok(shape.with_material(material)),
            _ => Err(invalid("a shape's material", "from 0 to 65535, or -1")),
        }
    }
}

impl From<Shape> for tc_shape_def {
    fn from(shape: Shape) -> Self {
        let plain = tc_shape_def_default;
        let geometry = match shape.geometry {
            Geometry::Sphere { radius } => Self { radius, ..plain(TC_SPHERE) },
            Geometry::Capsule { radius, half_length } => {
                Self { radius, half_length, ..plain(TC_CAPSULE) }
            }
            Geometry::Cylinder { radius, half_length } => {
                Self { radius, half_length, ..plain(TC_CYLINDER) }
            }
            Geometry::Cuboid { half_extents } => {
                Self { half_extents: half_extents.into(), ..plain(TC_BOX) }
            }
            Geometry::Hull(hull) => Self { hull: hull.into(), ..plain(TC_HULL) },
            Geometry::Mesh(mesh) => Self { mesh: mesh.into(), ..plain(TC_MESH) },
            Geometry::Plane { normal } => Self { normal: normal.into(), ..plain(TC_PLANE) },
            // C can't have added any other.
            _ => plain(u32::MAX),
        };
        Self {
            transform: shape.transform.into(),
            user_data: shape.user_data,
            number: shape.id,
            layers: shape.layers,
            material: shape.material.map_or(-1, i32::from),
            area: shape.area.id().into(),
            is_dynamic: (shape.motion == Motion::Dynamic).into(),
            is_solid: shape.solid.into(),
            ..geometry
        }
    }
}
