//! Detour's queries on a tile set that Trailcast exported, through `shims/tile_set.cpp`.

use std::{ffi::c_void, ptr::NonNull};

use trailcast::Vec3;

/// The result of `findNearestPoly`, with the polygon's flags and area.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NearestPoly {
    /// The nearest point on the polygon.
    pub position: [f32; 3],
    polygon: u32,
    /// The polygon's flags.
    pub flags: u16,
    /// The polygon's area id.
    pub area: u8,
}

/// A summary of the path that Detour found between two points.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PathSummary {
    /// The length of the string-pulled path.
    pub length: f32,
    /// The id of the last off-mesh link on the path, or zero.
    pub link: u32,
    is_complete: bool,
}

unsafe extern "C" {
    fn tile_set_load(bytes: *const u8, size: usize) -> Option<NonNull<c_void>>;
    fn tile_set_free(set: NonNull<c_void>);
    fn tile_set_nearest_poly(
        set: NonNull<c_void>,
        point: &[f32; 3],
        half_extents: &[f32; 3],
    ) -> NearestPoly;
    fn tile_set_find_path(
        set: NonNull<c_void>,
        from: &NearestPoly,
        to: &NearestPoly,
        excluded: u16,
    ) -> PathSummary;
}

/// Detour's navmesh and its query object.
pub struct DetourTileSet(NonNull<c_void>);

impl DetourTileSet {
    /// Loads an export, unless Detour refuses it.
    pub fn new(export: &trailcast_std::export::detour::DetourExport) -> Option<Self> {
        // SAFETY: the shim reads only these bytes, and the tiles in them are our own.
        unsafe { tile_set_load(export.bytes.as_ptr(), export.bytes.len()) }.map(Self)
    }

    /// The nearest polygon within `half_extents` of `point`.
    pub fn nearest_poly(
        &self,
        point: impl Into<Vec3>,
        half_extents: [f32; 3],
    ) -> Option<NearestPoly> {
        // SAFETY: the pointer is live until the drop.
        let nearest =
            unsafe { tile_set_nearest_poly(self.0, &point.into().to_array(), &half_extents) };
        (nearest.polygon != 0).then_some(nearest)
    }

    /// A complete path that avoids polygons and links with any of the `excluded` flags, if there is
    /// one.
    pub fn find_path(
        &self,
        from: &NearestPoly,
        to: &NearestPoly,
        excluded: u16,
    ) -> Option<PathSummary> {
        // SAFETY: the pointer is live until the drop, and can't leave its thread.
        Some(unsafe { tile_set_find_path(self.0, from, to, excluded) })
            .filter(|path| path.is_complete)
    }
}

impl Drop for DetourTileSet {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the pointer.
        unsafe { tile_set_free(self.0) }
    }
}
