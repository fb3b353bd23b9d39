//! Queries on a mesh alone
//!
//! These skip a scene's tree and filters. For any other query, put the mesh in a scene.

use trailcast::Sweep;

use crate::{
    ffi::{Def, In, Memory, Out, Ref, batch},
    math::tc_vec3,
    mesh::tc_mesh,
    query::{tc_hit, tc_ray},
    solid::tc_solid,
    status::{call, tc_status},
};

/// A ray's nearest hit, on either side of a triangle.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mesh_raycast(
    mesh: Ref<tc_mesh>,
    ray: In<tc_ray>,
    hit: Out<tc_hit>,
) -> tc_status {
    call(|| {
        let hit = hit.slot()?;
        match &mesh.get()?.0.raycast(&ray.get()?.ray()?) {
            Some(found) => hit.set(tc_hit::on_mesh(Some(found))),
            None => hit.set(tc_hit::default()),
        }
    })
}

/// Whether a ray hits anything, which is faster to find.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mesh_is_hit(
    mesh: Ref<tc_mesh>,
    ray: In<tc_ray>,
    is_hit: Out<bool>,
) -> tc_status {
    call(|| is_hit.slot()?.set(mesh.get()?.0.is_hit(&ray.get()?.ray()?)))
}

/// Gives each of `count` rays the hit that it would get alone, in less time.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mesh_raycast_batch(
    mesh: Ref<tc_mesh>,
    rays: In<tc_ray>,
    count: usize,
    scratch: Memory,
    scratch_bytes: usize,
    hits: Out<tc_hit>,
) -> tc_status {
    call(|| {
        let tc_mesh(mesh) = mesh.get()?;
        // SAFETY: each is the caller's length for it, and none is kept.
        let (rays, scratch, hits) =
            unsafe { (rays.slice(count)?, scratch.claim(scratch_bytes)?, hits.slice(count)?) };
        batch::cast_all(
            (rays, tc_ray::ray),
            (hits, tc_hit::on_mesh),
            scratch,
            |rays, hits, scratch| mesh.raycast_batch(rays, hits, scratch),
        )
    })
}

/// The first hit of a solid that moves by `displacement`. With none, it is an overlap.
#[unsafe(no_mangle)]
pub extern "C" fn tc_mesh_sweep(
    mesh: Ref<tc_mesh>,
    solid: Def<tc_solid>,
    displacement: tc_vec3,
    hit: Out<tc_hit>,
) -> tc_status {
    call(|| {
        let found = mesh.get()?.0.sweep(&Sweep::by(solid.get()?.convex()?, displacement)?);
        hit.slot()?.set(tc_hit::on_mesh(found.as_ref()))
    })
}
