//! Rays, filters and hits
//!
//! Each shape ignores a query, is touched by it or blocks it, as in PhysX. A ray or a sweep gives
//! the nearest block, and the touches that are no farther.

use core::{ffi::c_void, ptr::null_mut};

use trailcast::{Filter, Hit, HitBuffer, Motion, Query, Ray, Response, Shape, Vec3};

use crate::{
    ffi::{Bool, Def, Definition, Out, Result, batch, require},
    math::tc_vec3,
    scene::CoreScene,
    shape::tc_shape_id,
};

/// A ray.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_ray {
    /// Distances count from here.
    pub origin: tc_vec3,
    /// Of any length.
    pub direction: tc_vec3,
    /// Nothing nearer is hit. A ricochet needs one.
    pub min_distance: f32,
    /// It may be infinite.
    pub max_distance: f32,
}

/// One contact. If `found` is false, all else is zero.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct tc_hit {
    /// The shape's.
    pub user_data: u64,
    /// Zero for a query that starts in overlap.
    pub distance: f32,
    /// On the shape.
    pub position: tc_vec3,
    /// On the side that faces the query.
    pub normal: tc_vec3,
    /// With `TC_QUERY_DEPTH`, how far out it is.
    pub depth: f32,
    /// Null on a mesh that is in no scene.
    pub shape: tc_shape_id,
    /// The shape's.
    pub number: u32,
    /// On a mesh, in your own numbering.
    pub triangle: u32,
    /// The weights of its corners.
    pub barycentrics: [f32; 3],
    /// The shape's, or else the triangle's.
    pub material: u16,
    /// False on a back face, or on the way out.
    pub entering: Bool,
    /// Whether there is a hit at all.
    pub found: Bool,
}

/// Where a query puts its touches and its block. Set the first two fields.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_hits {
    /// Room for the nearest touches, in order.
    pub touches: Out<tc_hit>,
    /// How many fit there. It may be 0.
    pub capacity: usize,
    /// How many were written.
    pub count: usize,
    /// Whether a touch before the block didn't fit.
    pub overflow: Bool,
    /// An overlap has none.
    pub block: tc_hit,
}

/// What a shape does to a query.
pub type tc_response = u32;
/// The hit is dropped.
pub const TC_IGNORE: tc_response = 0;
/// It is recorded, and the query goes on.
pub const TC_TOUCH: tc_response = 1;
/// The query ends there.
pub const TC_BLOCK: tc_response = 2;

/// Classes a shape before it is tested. Filters are called in no set order, so must be pure.
pub type tc_pre_filter_fn = Option<
    extern "C" fn(user_data: u64, number: u32, layers: u32, context: *mut c_void) -> tc_response,
>;

/// Has the last word on a hit, given the pre-filter's `response`.
pub type tc_post_filter_fn =
    Option<extern "C" fn(hit: &tc_hit, response: tc_response, context: *mut c_void) -> tc_response>;

/// Options of a query, to combine with `|`.
pub type tc_query_flags = u32;
/// Stops at the first hit found, near or far.
pub const TC_QUERY_ANY_HIT: tc_query_flags = 1;
/// Turns blocks into touches.
pub const TC_QUERY_NO_BLOCK: tc_query_flags = 2;
/// Gives every triangle, and the ways out.
pub const TC_QUERY_EVERY_CROSSING: tc_query_flags = 4;
/// Ignores hits that aren't `entering`.
pub const TC_QUERY_CULL_BACK_FACES: tc_query_flags = 8;
/// Finds the way out of an overlap.
pub const TC_QUERY_DEPTH: tc_query_flags = 16;
/// Ignores what a sweep leaves or runs along.
pub const TC_QUERY_SLIDING: tc_query_flags = 32;
/// Sees only static shapes.
pub const TC_QUERY_STATIC_ONLY: tc_query_flags = 64;
/// Sees only dynamic shapes.
pub const TC_QUERY_DYNAMIC_ONLY: tc_query_flags = 128;

/// What a query looks for. Wherever one is taken, NULL is the default.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_query {
    /// Set by the default.
    pub size: u32,
    /// The layers that it sees: all. Zero sees none.
    pub layers: u32,
    /// None by default.
    pub flags: tc_query_flags,
    /// A shape to skip, such as the shooter's own. It must not be stale.
    pub ignored: tc_shape_id,
    /// A shape to try first. It may be stale.
    pub cached: tc_shape_id,
    /// With none, every shape blocks.
    pub pre_filter: tc_pre_filter_fn,
    /// It may be NULL too.
    pub post_filter: tc_post_filter_fn,
    /// For both filters.
    pub context: *mut c_void,
}

impl Definition for tc_query {}

/// The ray between two points, which may be equal.
#[unsafe(no_mangle)]
pub extern "C" fn tc_ray_between(from: tc_vec3, to: tc_vec3) -> tc_ray {
    let offset = Vec3::new(to.x - from.x, to.y - from.y, to.z - from.z);
    tc_ray {
        origin: from,
        direction: offset.into(),
        min_distance: 0.0,
        max_distance: offset.length(),
    }
}

/// Every shape blocks, from both sides.
#[unsafe(no_mangle)]
pub extern "C" fn tc_query_default() -> tc_query {
    tc_query {
        size: tc_query::SIZE,
        layers: u32::MAX,
        flags: 0,
        ignored: tc_shape_id::default(),
        cached: tc_shape_id::default(),
        pre_filter: None,
        post_filter: None,
        context: null_mut(),
    }
}

/// The scratch with which a batch of so many rays is fastest. That for one ray serves any batch.
#[unsafe(no_mangle)]
pub extern "C" fn tc_batch_scratch_bytes(rays: usize) -> usize {
    batch::scratch_bytes(rays)
}

impl tc_ray {
    #[inline(always)]
    pub(crate) fn ray(&self) -> Result<Ray> {
        let ray = Ray::new(self.origin, self.direction, self.max_distance)?;
        Ok(if self.min_distance.to_bits() == 0 { ray } else { ray.starting_at(self.min_distance)? })
    }
}

impl tc_hit {
    /// A hit on a mesh that is in no scene, or a miss.
    #[inline(always)]
    pub(crate) fn on_mesh(hit: Option<&Hit>) -> Self {
        hit.map_or_else(Self::default, |hit| Self {
            distance: hit.distance,
            position: hit.position.into(),
            normal: hit.normal.into(),
            depth: hit.depth,
            shape: hit.shape.into(),
            user_data: 0,
            number: hit.id,
            triangle: hit.triangle,
            barycentrics: hit.barycentrics,
            material: hit.material,
            entering: hit.entering.into(),
            found: true.into(),
        })
    }

    #[inline(always)]
    pub(crate) fn in_scene(scene: &CoreScene, hit: Option<&Hit>) -> Self {
        let user_data = hit.and_then(|hit| scene.user_data(hit.shape).ok()).unwrap_or(0);
        Self { user_data, ..Self::on_mesh(hit) }
    }

    /// As much of the core's hit as finding its face takes.
    pub(crate) fn contact(&self) -> Result<Hit> {
        require(self.distance >= 0.0, "a hit's distance", "zero or more")?;
        require(self.depth >= 0.0, "a hit's depth", "zero or more")?;
        let mut hit = Hit::EMPTY;
        hit.distance = self.distance;
        hit.depth = self.depth;
        hit.position = self.position.checked()?;
        hit.normal = self.normal.checked()?;
        hit.shape = self.shape.into();
        hit.triangle = self.triangle;
        Ok(hit)
    }
}

/// Runs a query whose touches go straight into the caller's array, and then converts them there.
/// The array is written first, so check all that `run` could refuse before.
#[inline(always)]
pub(crate) fn gather<T>(
    scene: &CoreScene,
    hits: Out<tc_hits>,
    run: impl FnOnce(&mut HitBuffer<&mut [Hit]>) -> Result<T>,
) -> Result<T> {
    /// The fields that the caller has set.
    #[derive(Clone, Copy)]
    #[repr(C)]
    struct Room(Out<tc_hit>, usize);

    // A `Hit` is 63 bytes of fields. Any bits will do for all but `entering`.
    const _: () = assert!(size_of::<Hit>() == 64 && size_of::<Hit>() <= size_of::<tc_hit>());
    const _: () = assert!(align_of::<Hit>() <= align_of::<tc_hit>());

    let out = hits.slot()?;
    let Room(touches, capacity) = hits.cast().as_input().get()?;
    // SAFETY: it is the caller's count of them.
    let array = unsafe { touches.slice(capacity) }?.as_mut_ptr();
    let slots = array.cast::<Hit>();
    // SAFETY: the array has room for as many `Hit`s, and each is made valid before it is borrowed.
    let mut buffer = HitBuffer::new(unsafe {
        (0..capacity).for_each(|index| (&raw mut (*slots.add(index)).entering).write(false));
        core::slice::from_raw_parts_mut(slots, capacity)
    });
    let outcome = run(&mut buffer)?;
    let count = buffer.touches().len();
    let overflow = buffer.overflow().into();
    let block = tc_hit::in_scene(scene, buffer.block());
    for index in (0..count).rev() {
        // SAFETY: the buffer is done with. Going backwards, a `tc_hit` covers no earlier `Hit`.
        unsafe { array.add(index).write(tc_hit::in_scene(scene, Some(&slots.add(index).read()))) };
    }
    out.set(tc_hits { touches, capacity, count, overflow, block }).map(|()| outcome)
}

/// The filter of a null query. As a type of its own, it gets a search that is compiled for no
/// options.
pub(crate) struct Unfiltered;

impl Filter for Unfiltered {}

/// C's two filters, as the core's one.
pub(crate) struct Callbacks<'a> {
    scene: &'a CoreScene,
    pre_filter: tc_pre_filter_fn,
    post_filter: tc_post_filter_fn,
    context: *mut c_void,
}

impl<'a> Callbacks<'a> {
    /// The query of a definition, which may be null.
    #[inline(always)]
    pub(crate) fn query(scene: &'a CoreScene, def: Def<tc_query>) -> Result<Query<Self>> {
        let (query, callbacks) = Self::split(scene, def)?;
        let none = Self { scene, pre_filter: None, post_filter: None, context: null_mut() };
        Ok(query.filter(callbacks.unwrap_or(none)))
    }

    /// The query without its filters, and those if it has any. Rays are faster without.
    #[inline(always)]
    pub(crate) fn split(scene: &'a CoreScene, def: Def<tc_query>) -> Result<(Query, Option<Self>)> {
        let Some(def) = def.optional()? else { return Ok((Query::new(), None)) };
        let &tc_query { pre_filter, post_filter, context, .. } = def;
        let has_filter = pre_filter.is_some() || post_filter.is_some();
        Ok((
            def.options(scene)?,
            has_filter.then_some(Self { scene, pre_filter, post_filter, context }),
        ))
    }
}

impl tc_query {
    #[inline(always)]
    fn options(&self, scene: &CoreScene) -> Result<Query> {
        let mut query = Query::new().layers(self.layers);
        if self.flags != 0 {
            let has = |flag: tc_query_flags| self.flags & flag != 0;
            let is_known = self.flags < TC_QUERY_STATIC_ONLY | TC_QUERY_DYNAMIC_ONLY;
            require(
                is_known,
                "a query's flags",
                "tc_query_flags, and not both static and dynamic",
            )?;
            query = query
                .any_hit(has(TC_QUERY_ANY_HIT))
                .no_block(has(TC_QUERY_NO_BLOCK))
                .every_crossing(has(TC_QUERY_EVERY_CROSSING))
                .cull_back_faces(has(TC_QUERY_CULL_BACK_FACES))
                .depth(has(TC_QUERY_DEPTH))
                .sliding(has(TC_QUERY_SLIDING));
            if has(TC_QUERY_STATIC_ONLY | TC_QUERY_DYNAMIC_ONLY) {
                let is_static = has(TC_QUERY_STATIC_ONLY);
                query = query.only(if is_static { Motion::Static } else { Motion::Dynamic });
            }
        }
        if self.ignored.bits != 0 {
            query = query.ignoring(scene.shape(self.ignored.into())?.id);
        }
        Ok(if self.cached.bits == 0 { query } else { query.cached(self.cached.into()) })
    }
}

impl Filter for Callbacks<'_> {
    #[inline(always)]
    fn before(&self, shape: &Shape) -> Response {
        self.pre_filter.map_or(Response::Block, |filter| {
            response_of(filter(shape.user_data, shape.id, shape.layers, self.context))
        })
    }

    #[inline(always)]
    fn after(&self, hit: &Hit, response: Response) -> Response {
        let Some(filter) = self.post_filter else { return response };
        let so_far = if response == Response::Touch { TC_TOUCH } else { TC_BLOCK };
        response_of(filter(&tc_hit::in_scene(self.scene, Some(hit)), so_far, self.context))
    }
}

#[inline(always)]
fn response_of(response: tc_response) -> Response {
    match response {
        TC_IGNORE => Response::Ignore,
        TC_TOUCH => Response::Touch,
        _ => Response::Block,
    }
}
