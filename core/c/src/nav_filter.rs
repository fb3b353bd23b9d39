//! Costs and flags
//!
//! Wherever a filter is taken it may be NULL, for all ground that has a flag, at a cost of 1.

use core::{ffi::c_void, ptr::null_mut};

use trailcast::{
    Area, AreaFilter, Ground, LinkKind, NavFilter, Navigator, Path, PathQuery, PolygonRef, Vec3,
};

use crate::{
    ffi::{Bool, Def, Definition, Memory, Mut, Object, Out, Ref, Result, Room, object_bytes},
    math::{id_of, tc_area},
    navmesh::{CoreNavMesh, tc_navmesh},
    status::{call, tc_status},
};

/// Where an agent may go, and at what cost.
pub struct tc_nav_filter {
    areas: AreaFilter,
    surcharge: tc_surcharge_fn,
    context: *mut c_void,
    /// A filtered search is reached only through this, so a program that makes no filter links
    /// none.
    pub(crate) find_path: FindPath,
}

type FindPath = for<'a> fn(
    &tc_nav_filter,
    &CoreNavMesh,
    &PathQuery,
    &mut [u8],
    &'a mut [Vec3],
) -> trailcast::Result<Path<'a>>;

impl Object for tc_nav_filter {
    const NAME: [u8; 4] = *b"filt";
}

/// Names a polygon or a link of a navmesh, until its tile is replaced or removed.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct tc_polygon_id {
    pub(crate) bits: u64,
}

id_of!(tc_polygon_id, PolygonRef);

/// A polygon or a link.
#[repr(C)]
pub struct tc_ground {
    /// Null if its tile isn't loaded.
    pub polygon: tc_polygon_id,
    /// Its kind of ground.
    pub area: tc_area,
    /// Those of its tag, or the link's own.
    pub flags: u32,
    /// Its volume's, or the link's number.
    pub tag: u32,
    /// Whether it is a link.
    pub is_link: Bool,
}

/// Adds to the cost of each unit of length on some ground. Infinity keeps the agent out, and so
/// does a negative number. It must give the same answer throughout a search.
pub type tc_surcharge_fn = Option<extern "C" fn(ground: &tc_ground, context: *mut c_void) -> f32>;

/// The costs and flags of a filter.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_nav_filter_def {
    /// Set by the default.
    pub size: u32,
    /// Ground must have one of these flags: all.
    pub included: u32,
    /// It must have none of these: none.
    pub excluded: u32,
    /// For each unit of length. Infinity keeps out.
    pub area_costs: [f32; 64],
    /// A factor for each `tc_link_kind`.
    pub link_costs: [f32; 3],
    /// It may be NULL.
    pub surcharge: tc_surcharge_fn,
    /// For `surcharge`.
    pub context: *mut c_void,
}

impl Definition for tc_nav_filter_def {}

/// Every cost is 1.
#[unsafe(no_mangle)]
pub extern "C" fn tc_nav_filter_def_default() -> tc_nav_filter_def {
    tc_nav_filter_def {
        size: tc_nav_filter_def::SIZE,
        included: u32::MAX,
        excluded: 0,
        area_costs: [1.0; 64],
        link_costs: [1.0; 3],
        surcharge: None,
        context: null_mut(),
    }
}

/// The memory that a filter takes.
#[unsafe(no_mangle)]
pub extern "C" fn tc_nav_filter_bytes() -> usize {
    object_bytes::<tc_nav_filter>(0)
}

/// Makes a filter, which serves any navmesh. To change one, make it again in the same memory.
#[unsafe(no_mangle)]
pub extern "C" fn tc_nav_filter_create(
    def: Def<tc_nav_filter_def>,
    memory: Memory,
    bytes: usize,
    filter: Out<Mut<tc_nav_filter>>,
) -> tc_status {
    call(|| {
        let def = def.get()?;
        let mut areas = AreaFilter::new().including(def.included).excluding(def.excluded);
        for (area, cost) in (0..).zip(def.area_costs).filter(|&(_, cost)| cost != 1.0) {
            areas = areas.with_cost(Area::new(area)?, cost)?;
        }
        let kinds = [LinkKind::Custom, LinkKind::Drop, LinkKind::Jump];
        for (kind, factor) in kinds.into_iter().zip(def.link_costs) {
            areas = areas.with_link_cost(kind, factor)?;
        }
        // SAFETY: it is the caller's length for the object's memory.
        Room::create(unsafe { memory.claim(bytes) }?, 0, filter, |_| {
            Ok(tc_nav_filter {
                areas,
                surcharge: def.surcharge,
                context: def.context,
                ..*tc_nav_filter::NONE
            })
        })
    })
}

impl tc_nav_filter {
    /// What a null filter means.
    pub(crate) const NONE: &Self = &Self {
        areas: AreaFilter::new(),
        surcharge: None,
        context: null_mut(),
        find_path: |filter, navmesh, query, scratch, points| {
            navmesh.navigator_with(filter).find_path(query, scratch, points)
        },
    };
}

pub(crate) type FilteredNavigator<'a> = Navigator<'a, &'a tc_nav_filter>;

/// The queries on a navmesh, under a filter that may be null.
#[inline]
pub(crate) fn navigator<'a>(
    navmesh: &'a Ref<tc_navmesh>,
    filter: &'a Ref<tc_nav_filter>,
) -> Result<FilteredNavigator<'a>> {
    Ok(navmesh.get()?.0.navigator_with(filter.optional()?.unwrap_or(tc_nav_filter::NONE)))
}

impl From<&Ground<'_>> for tc_ground {
    fn from(ground: &Ground<'_>) -> Self {
        let link = ground.link();
        Self {
            polygon: ground.reference().into(),
            area: ground.area().id().into(),
            flags: ground.flags(),
            tag: link.map_or(ground.tag(), |link| link.id),
            is_link: link.is_some().into(),
        }
    }
}

impl NavFilter for tc_nav_filter {
    #[inline]
    fn passes(&self, ground: &Ground<'_>) -> bool {
        self.areas.passes(ground)
    }

    #[inline]
    fn cost(&self, ground: &Ground<'_>) -> f32 {
        let cost = self.areas.cost(ground);
        let Some(surcharge) = self.surcharge else { return cost };
        let more = surcharge(&ground.into(), self.context);
        if more >= 0.0 { cost + more } else { f32::INFINITY }
    }

    #[inline]
    fn least_cost(&self) -> f32 {
        self.areas.least_cost()
    }

    #[inline]
    fn is_uniform(&self) -> bool {
        !self.is_varied()
    }

    #[inline]
    fn is_varied(&self) -> bool {
        self.areas.is_varied() || self.surcharge.is_some()
    }
}
