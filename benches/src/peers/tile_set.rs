//! A tile set of ours in Detour, through `shims/tile_set.cpp`.

use std::{ffi::c_void, ptr::NonNull};

use trailcast::Vec3;

/// A point on one of Detour's polygons.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Ground {
    /// The point.
    pub nearest: [f32; 3],
    polygon: u32,
    /// The polygon's flags.
    pub flags: u16,
    /// Its area.
    pub area: u8,
}

/// What Detour found between two points.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Trip {
    /// Of the straightened path.
    pub length: f32,
    /// The id of the last link that it takes, or zero.
    pub link: u32,
    is_complete: bool,
}

unsafe extern "C" {
    fn tile_set_load(bytes: *const u8, size: usize) -> Option<NonNull<c_void>>;
    fn tile_set_free(set: NonNull<c_void>);
    fn tile_set_ground(set: NonNull<c_void>, point: &[f32; 3], reach: &[f32; 3]) -> Ground;
    fn tile_set_trip(set: NonNull<c_void>, from: &Ground, to: &Ground, excluded: u16) -> Trip;
}

/// Detour's navmesh and its query object.
pub struct LoadedSet(NonNull<c_void>);

impl LoadedSet {
    /// Loads an export, unless Detour refuses it.
    pub fn new(export: &trailcast_harness::export::detour::Export) -> Option<Self> {
        // SAFETY: the shim reads only these bytes, and the tiles in them are our own.
        unsafe { tile_set_load(export.bytes.as_ptr(), export.bytes.len()) }.map(Self)
    }

    /// The nearest point within a box.
    pub fn ground(&self, point: impl Into<Vec3>, reach: [f32; 3]) -> Option<Ground> {
        // SAFETY: the pointer is live until the drop.
        let ground = unsafe { tile_set_ground(self.0, &point.into().to_array(), &reach) };
        (ground.polygon != 0).then_some(ground)
    }

    /// A complete path that keeps off what has any of some flags.
    pub fn trip(&self, from: &Ground, to: &Ground, excluded: u16) -> Option<Trip> {
        // SAFETY: the pointer is live until the drop, and can't leave its thread.
        Some(unsafe { tile_set_trip(self.0, from, to, excluded) }).filter(|trip| trip.is_complete)
    }
}

impl Drop for LoadedSet {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the pointer.
        unsafe { tile_set_free(self.0) }
    }
}
