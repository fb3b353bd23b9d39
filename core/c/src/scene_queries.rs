//! Queries on a scene

use trailcast::{Cast, Hit, Query, Ray, Sweep};

use crate::{
    ffi::{Bool, Def, In, Memory, Out, Ref, Result, batch},
    math::tc_vec3,
    query::{Callbacks, Unfiltered, gather, tc_hit, tc_hits, tc_query, tc_ray},
    scene::{CoreScene, tc_scene},
    shape::tc_shape_id,
    solid::tc_solid,
    status::{call, tc_status},
};

/// The face under a hit.
#[repr(C)]
pub struct tc_face {
    /// On the side that was hit.
    pub normal: tc_vec3,
    /// In the world, in the order of the mesh's indices.
    pub corners: [tc_vec3; 3],
    /// False on a solid, where the corners are zero.
    pub is_triangle: Bool,
}

/// A ray's nearest block, and the touches no farther than that.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_raycast(
    scene: Ref<tc_scene>,
    ray: In<tc_ray>,
    query: Def<tc_query>,
    hits: Out<tc_hits>,
) -> tc_status {
    call(|| cast(&scene.get()?.scene, (&ray.get()?.ray()?).into(), query, hits))
}

/// A ray's nearest block alone.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_raycast_block(
    scene: Ref<tc_scene>,
    ray: In<tc_ray>,
    query: Def<tc_query>,
    hit: Out<tc_hit>,
) -> tc_status {
    call(|| {
        let scene = &scene.get()?.scene;
        let ray = ray.get()?.ray()?;
        let hit = hit.slot()?;
        if query.optional()?.is_some() {
            return hit.set(block_with_options(scene, &ray, query)?);
        }
        match scene.raycast_block(&ray, &Query::new().filter(Unfiltered)) {
            Some(found) => hit.set(tc_hit::in_scene(scene, Some(&found))),
            None => hit.set(tc_hit::default()),
        }
    })
}

#[inline(never)]
fn block_with_options(scene: &CoreScene, ray: &Ray, query: Def<tc_query>) -> Result<tc_hit> {
    let found = match Callbacks::split(scene, query)? {
        (query, None) => scene.raycast_block(ray, &query),
        (query, Some(filter)) => scene.raycast_block(ray, &query.filter(filter)),
    };
    Ok(tc_hit::in_scene(scene, found.as_ref()))
}

/// Gives each of `count` rays the block that it would get alone, in less time.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_raycast_batch(
    scene: Ref<tc_scene>,
    rays: In<tc_ray>,
    count: usize,
    query: Def<tc_query>,
    scratch: Memory,
    scratch_bytes: usize,
    hits: Out<tc_hit>,
) -> tc_status {
    call(|| {
        let scene = &scene.get()?.scene;
        let (plain, filter) = Callbacks::split(scene, query)?;
        let filtered = filter.map(|filter| plain.filter(filter));
        // SAFETY: each is the caller's length for it, and none is kept.
        let (rays, scratch, hits) =
            unsafe { (rays.slice(count)?, scratch.claim(scratch_bytes)?, hits.slice(count)?) };
        let to_hit = |hit: Option<&Hit>| tc_hit::in_scene(scene, hit);
        batch::cast_all((rays, tc_ray::ray), (hits, to_hit), scratch, |rays, hits, scratch| {
            match &filtered {
                None => scene.raycast_batch(rays, &plain, hits, scratch),
                Some(query) => scene.raycast_batch(rays, query, hits, scratch),
            }
        })
    })
}

/// The nearest block of a solid that moves by `displacement`, and the touches no farther than that.
/// With no displacement it is an overlap, whose hits can block.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_sweep(
    scene: Ref<tc_scene>,
    solid: Def<tc_solid>,
    displacement: tc_vec3,
    query: Def<tc_query>,
    hits: Out<tc_hits>,
) -> tc_status {
    call(|| {
        cast(
            &scene.get()?.scene,
            (&Sweep::by(solid.get()?.convex()?, displacement)?).into(),
            query,
            hits,
        )
    })
}

/// The shapes that share a point with a solid, as touches in the order of their numbers.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_overlap(
    scene: Ref<tc_scene>,
    solid: Def<tc_solid>,
    query: Def<tc_query>,
    hits: Out<tc_hits>,
) -> tc_status {
    call(|| cast(&scene.get()?.scene, (&solid.get()?.convex()?).into(), query, hits))
}

/// As `tc_scene_sweep`, with one of the scene's own convex shapes, which doesn't hit itself.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_sweep_shape(
    scene: Ref<tc_scene>,
    shape: tc_shape_id,
    displacement: tc_vec3,
    query: Def<tc_query>,
    hits: Out<tc_hits>,
) -> tc_status {
    call(|| {
        let scene = &scene.get()?.scene;
        Sweep::by(scene.solid(shape.into())?, displacement)?;
        let query = Callbacks::query(scene, query)?;
        gather(scene, hits, |hits| {
            Ok(scene.sweep_shape(shape.into(), displacement, &query, hits)?)
        })
    })
}

/// As `tc_scene_overlap`, with one of the scene's own convex shapes.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_overlap_shape(
    scene: Ref<tc_scene>,
    shape: tc_shape_id,
    query: Def<tc_query>,
    hits: Out<tc_hits>,
) -> tc_status {
    call(|| {
        let scene = &scene.get()?.scene;
        scene.solid(shape.into())?;
        let query = Callbacks::query(scene, query)?;
        gather(scene, hits, |hits| Ok(scene.overlap_shape(shape.into(), &query, hits)?))
    })
}

/// The nearest point of any shape that blocks, within `max_distance`, which may be infinite.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_closest_point(
    scene: Ref<tc_scene>,
    point: tc_vec3,
    max_distance: f32,
    query: Def<tc_query>,
    hit: Out<tc_hit>,
) -> tc_status {
    call(|| {
        let scene = &scene.get()?.scene;
        let hit = hit.slot()?;
        let found = scene.closest_point(point, max_distance, &Callbacks::query(scene, query)?)?;
        hit.set(tc_hit::in_scene(scene, found.as_ref()))
    })
}

/// A short move that takes a solid out of every shape that blocks. `is_free` is false if the solid
/// is wedged, and may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_push_out(
    scene: Ref<tc_scene>,
    solid: Def<tc_solid>,
    query: Def<tc_query>,
    offset: Out<tc_vec3>,
    is_free: Out<bool>,
) -> tc_status {
    call(|| {
        let scene = &scene.get()?.scene;
        let (offset, is_free) = (offset.slot()?, is_free.optional()?);
        let push = scene.push_out(&solid.get()?.convex()?, &Callbacks::query(scene, query)?);
        offset.set(push.offset.into())?;
        is_free.set(push.is_free)
    })
}

/// The face that a ray or a sweep along `direction` hit. At an edge, the hit's own normal is between
/// the faces', and this has the normal of the face which most opposes `direction`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_get_face(
    scene: Ref<tc_scene>,
    hit: In<tc_hit>,
    direction: tc_vec3,
    face: Out<tc_face>,
) -> tc_status {
    call(|| {
        let scene = &scene.get()?.scene;
        let hit = hit.get()?.contact()?;
        let triangle = scene.hit_triangle(&hit)?;
        face.slot()?.set(tc_face {
            normal: scene.face_normal(&hit, direction)?.into(),
            corners: triangle.unwrap_or_default().map(tc_vec3::from),
            is_triangle: triangle.is_some().into(),
        })
    })
}

#[inline(always)]
fn cast(scene: &CoreScene, cast: Cast<'_>, query: Def<tc_query>, hits: Out<tc_hits>) -> Result {
    let query = Callbacks::query(scene, query)?;
    gather(scene, hits, |hits| {
        scene.gather(cast, &query, hits);
        Ok(())
    })
}
