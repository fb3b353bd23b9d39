//! Vectors, boxes and transforms

use bytemuck::{Pod, Zeroable, cast};
use trailcast::{Aabb, Area, MAX_COORDINATE, Transform, UpAxis, Usage, Vec3};

use crate::{
    ffi::{In, Out, Result, invalid, require},
    status::{call, tc_status},
};

/// A point or a direction.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "they are coordinates")]
pub struct tc_vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A rotation, as a quaternion. It is normalised when it is used.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "they are coordinates")]
pub struct tc_quat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

/// An axis-aligned box. It is empty if `min` is above `max`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "they are its corners")]
pub struct tc_aabb {
    pub min: tc_vec3,
    pub max: tc_vec3,
}

/// A scale, then a rotation, then a translation. A negative scale mirrors.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the struct's own words say it")]
pub struct tc_transform {
    pub position: tc_vec3,
    pub rotation: tc_quat,
    pub scale: tc_vec3,
}

/// The axis that points up.
pub type tc_up = u32;
/// As in Unity, Godot and Recast.
pub const TC_UP_Y: tc_up = 0;
/// As in Unreal and ROS.
pub const TC_UP_Z: tc_up = 1;

/// A kind of ground: a number of yours from 0 to 63, or blocked.
pub type tc_area = u32;
/// The default.
pub const TC_AREA_GROUND: tc_area = 0;
/// Never walkable.
pub const TC_AREA_BLOCKED: tc_area = 255;
/// For a volume that only tags.
pub const TC_AREA_UNCHANGED: tc_area = 256;

/// How full a table is, in slots or in bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_usage {
    /// Now.
    pub used: usize,
    /// The most so far.
    pub high_water: usize,
    /// The most that fit.
    pub capacity: usize,
}

/// A translation alone.
#[unsafe(no_mangle)]
pub extern "C" fn tc_transform_at(position: tc_vec3) -> tc_transform {
    Transform::at(position).into()
}

/// The transform of 16 floats whose translation is elements 12 to 14, as OpenGL, Unity, Unreal and
/// DirectXMath store a matrix. One that shears is refused.
#[unsafe(no_mangle)]
pub extern "C" fn tc_transform_from_matrix(
    matrix: In<f32>,
    transform: Out<tc_transform>,
) -> tc_status {
    call(|| {
        // SAFETY: the header asks for 16.
        let matrix = unsafe { matrix.slice(16) }?;
        let matrix = Transform::from_matrix(&core::array::from_fn(|at| matrix[at]))?;
        transform.slot()?.set(matrix.into())
    })
}

impl tc_vec3 {
    /// For the points that the core takes unchecked, and would only refuse later.
    pub(crate) fn checked(self) -> Result<Vec3> {
        let is_valid = [self.x, self.y, self.z].iter().all(|part| part.abs() <= MAX_COORDINATE);
        require(is_valid, "a point", "finite and within 1e9 of the origin").map(|()| cast(self))
    }
}

impl tc_aabb {
    pub(crate) fn checked(self) -> Result<Aabb> {
        let has_nan = cast::<_, [f32; 6]>(self).iter().any(|face| face.is_nan());
        require(!has_nan, "a box", "free of NaN").map(|()| cast(self))
    }
}

impl From<tc_vec3> for [f32; 3] {
    #[inline]
    fn from(vector: tc_vec3) -> Self {
        cast(vector)
    }
}

impl From<Vec3> for tc_vec3 {
    #[inline]
    fn from(vector: Vec3) -> Self {
        cast(vector)
    }
}

impl From<Aabb> for tc_aabb {
    fn from(bounds: Aabb) -> Self {
        cast(bounds)
    }
}

impl From<Transform> for tc_transform {
    fn from(transform: Transform) -> Self {
        cast(transform)
    }
}

impl From<tc_transform> for Transform {
    #[inline]
    fn from(tc_transform { position, rotation, scale }: tc_transform) -> Self {
        Self::at(position).with_rotation(cast::<_, [f32; 4]>(rotation)).with_scale(scale)
    }
}

impl From<Usage> for tc_usage {
    fn from(Usage { used, high_water, capacity, .. }: Usage) -> Self {
        Self { used, high_water, capacity }
    }
}

pub(crate) fn up_axis(up: tc_up) -> Result<UpAxis> {
    match up {
        TC_UP_Y => Ok(UpAxis::Y),
        TC_UP_Z => Ok(UpAxis::Z),
        _ => Err(invalid("an up axis", "TC_UP_Y or TC_UP_Z")),
    }
}

pub(crate) fn area(area: tc_area) -> Result<Area> {
    match area {
        TC_AREA_BLOCKED => Ok(Area::BLOCKED),
        _ => Ok(Area::new(area.min(255) as u8)?),
    }
}

/// Gives an id of the API the conversions to and from its handle in the core.
macro_rules! id_of {
    ($id:ident, $handle:ty) => {
        impl From<$id> for $handle {
            #[inline]
            fn from(id: $id) -> Self {
                Self::from_bits(id.bits)
            }
        }

        impl From<$handle> for $id {
            #[inline]
            fn from(handle: $handle) -> Self {
                Self { bits: handle.to_bits() }
            }
        }
    };
}

pub(crate) use id_of;
