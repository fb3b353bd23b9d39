//! Solids, for sweeps and overlaps

use trailcast::{Convex, Separation, Transform};

use crate::{
    ffi::{Def, Definition, Out, Ref, Result, invalid, require},
    hull::tc_hull,
    math::{tc_transform, tc_transform_at, tc_vec3},
    shape::{
        TC_BOX, TC_CAPSULE, TC_CYLINDER, TC_HULL, TC_SPHERE, tc_geometry, tc_shape_def,
        tc_shape_def_default,
    },
    status::{call, tc_status},
};

/// A convex solid in the world, which is in no scene.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_solid {
    /// Set by the default.
    pub size: u32,
    /// Any but a mesh or a plane.
    pub geometry: tc_geometry,
    /// As a shape's.
    pub radius: f32,
    /// Likewise.
    pub half_length: f32,
    /// Likewise.
    pub half_extents: tc_vec3,
    /// Grows the solid on every side: 0.
    pub skin: f32,
    /// Only for `TC_HULL`.
    pub hull: Ref<tc_hull>,
    /// What is round must stay round.
    pub transform: tc_transform,
}

impl Definition for tc_solid {}

/// How two solids lie.
#[repr(C)]
pub struct tc_separation {
    /// Between them, or minus their depth.
    pub distance: f32,
    /// The way in which the first leaves the second.
    pub normal: tc_vec3,
    /// On the second.
    pub position: tc_vec3,
}

/// A solid of this geometry, with its origin at `position` and a shape's default size.
#[unsafe(no_mangle)]
pub extern "C" fn tc_solid_default(geometry: tc_geometry, position: tc_vec3) -> tc_solid {
    let tc_shape_def { radius, half_length, half_extents, .. } = tc_shape_def_default(geometry);
    tc_solid {
        size: tc_solid::SIZE,
        geometry,
        radius,
        half_length,
        half_extents,
        skin: 0.0,
        hull: Ref::NULL,
        transform: tc_transform_at(position),
    }
}

/// The distance between two solids, or the shortest way out if they overlap.
#[unsafe(no_mangle)]
pub extern "C" fn tc_solid_separation(
    first: Def<tc_solid>,
    second: Def<tc_solid>,
    separation: Out<tc_separation>,
) -> tc_status {
    call(|| {
        let Separation { distance, normal, position, .. } =
            first.get()?.convex()?.separation(&second.get()?.convex()?);
        separation.slot()?.set(tc_separation {
            distance,
            normal: normal.into(),
            position: position.into(),
        })
    })
}

impl tc_solid {
    pub(crate) fn convex(&self) -> Result<Convex<'_>> {
        let transform = Transform::from(self.transform);
        let solid = match self.geometry {
            TC_SPHERE => Convex::sphere(transform.position, self.round_radius(&transform)?),
            TC_CAPSULE => {
                require(self.half_length >= 0.0, "a capsule's half length", "zero or more")?;
                let [from, to] =
                    [-1.0, 1.0].map(|end| transform.apply([0., end * self.half_length, 0.]));
                Convex::capsule(from, to, self.round_radius(&transform)?)
            }
            TC_CYLINDER => Convex::cylinder(transform, self.radius, self.half_length),
            TC_BOX => Convex::cuboid(transform, self.half_extents),
            TC_HULL => Convex::hull(transform, &self.hull.get()?.0),
            _ => {
                return Err(invalid("a solid", "a sphere, a capsule, a cylinder, a box or a hull"));
            }
        };
        Ok(solid?.inflated(self.skin)?)
    }

    /// A sphere's or a capsule's radius under its scale.
    fn round_radius(&self, transform: &Transform) -> Result<f32> {
        let [x, y, z] = transform.scale.abs().to_array();
        let is_uniform = (y - x).abs() + (z - x).abs() <= 2e-5 * x;
        require(is_uniform, "a sphere's or a capsule's scale", "the same on every axis")?;
        let is_finite = <[f32; 4]>::from(transform.rotation).iter().all(|part| part.is_finite());
        require(is_finite, "a rotation", "finite and not zero").map(|()| self.radius * x)
    }
}
