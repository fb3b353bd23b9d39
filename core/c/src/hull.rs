//! Convex hulls

use core::ffi::c_void;

use bytemuck::cast_slice;
use trailcast::{Hull, HullData};

use crate::{
    ffi::{Data, In, Memory, Mut, Object, Out, Ref, Room, object_bytes},
    math::tc_vec3,
    status::{call, measure, tc_status},
};

/// The smallest convex solid that holds some points.
pub struct tc_hull(pub(crate) Hull<&'static [u8]>);

impl Object for tc_hull {
    const NAME: [u8; 4] = *b"hull";
}

/// The memory to build a hull in.
#[unsafe(no_mangle)]
pub extern "C" fn tc_hull_bytes(points: In<tc_vec3>, count: usize) -> usize {
    measure(|| {
        // SAFETY: it is the caller's count of them.
        let data = HullData::new(cast_slice(unsafe { points.slice(count) }?));
        Ok(object_bytes::<tc_hull>(data.storage_bytes()))
    })
}

/// The scratch to build it with.
#[unsafe(no_mangle)]
pub extern "C" fn tc_hull_scratch_bytes(points: In<tc_vec3>, count: usize) -> usize {
    measure(|| {
        // SAFETY: it is the caller's count of them.
        let data = HullData::new(cast_slice(unsafe { points.slice(count) }?));
        Ok(data.scratch_bytes().max(1).next_multiple_of(8))
    })
}

/// Builds the hull of points that aren't all in one plane.
#[unsafe(no_mangle)]
pub extern "C" fn tc_hull_create(
    points: In<tc_vec3>,
    count: usize,
    memory: Memory,
    bytes: usize,
    scratch: Memory,
    scratch_bytes: usize,
    hull: Out<Mut<tc_hull>>,
) -> tc_status {
    call(|| {
        // SAFETY: each is the caller's length for it, and only the memory is kept.
        let (points, memory, scratch) =
            unsafe { (points.slice(count)?, memory.claim(bytes)?, scratch.claim(scratch_bytes)?) };
        let data = HullData::new(cast_slice(points));
        Room::create(memory, data.storage_bytes(), hull, |storage| {
            let built = Hull::build(&data, storage, scratch)?.into_storage();
            Ok(tc_hull(Hull::from_bytes(&*built)?))
        })
    })
}

/// The few bytes of memory that `tc_hull_open` takes.
#[unsafe(no_mangle)]
pub extern "C" fn tc_hull_open_bytes() -> usize {
    object_bytes::<tc_hull>(0)
}

/// Checks a hull's data, and uses it in place.
#[unsafe(no_mangle)]
pub extern "C" fn tc_hull_open(
    data: Data,
    data_bytes: usize,
    memory: Memory,
    bytes: usize,
    hull: Out<Mut<tc_hull>>,
) -> tc_status {
    call(|| {
        // SAFETY: each is the caller's length for it, and both last as long as the object.
        let (data, memory) = unsafe { (data.stored(data_bytes)?, memory.claim(bytes)?) };
        Room::create(memory, 0, hull, |_| Ok(tc_hull(Hull::from_bytes(data)?)))
    })
}

/// What to save, for `tc_hull_open`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_hull_get_data(
    hull: Ref<tc_hull>,
    data: Out<*const c_void>,
    data_bytes: Out<usize>,
) -> tc_status {
    call(|| {
        let bytes = hull.get()?.0.as_bytes();
        let data_bytes = data_bytes.slot()?;
        data.slot()?.set(bytes.as_ptr().cast())?;
        data_bytes.set(bytes.len())
    })
}
