//! Recast and Detour, through `shims/recast.cpp`.

use std::{ffi::c_void, ptr};

use trailcast::Vec3;
use trailcast_std::export::detour::DetourExport;

use super::checked_counts;

/// The totals of a bake by Recast.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BakeTotals {
    /// The polygons' area, in 2D.
    pub walkable_area: f64,
    /// The number of polygons in all tiles.
    pub polygons: u32,
    /// The number of tiles in which a stage failed.
    pub failed_tiles: u32,
}

unsafe extern "C" {
    fn recast_bake(
        vertices: *const [f32; 3],
        vertex_count: u32,
        indices: *const [u32; 3],
        triangles: u32,
        radius_cells: u32,
        into: *mut c_void,
    ) -> BakeTotals;
    safe fn detour_new() -> *mut c_void;
    fn detour_free(state: *mut c_void);
    fn detour_load(state: *mut c_void, bytes: *const u8, size: usize) -> bool;
    fn detour_save(state: *mut c_void, bytes: *mut u8, capacity: usize) -> usize;
    fn detour_prepare(state: *mut c_void, nodes: u32) -> usize;
    fn detour_nearest(state: *mut c_void, point: &[f32; 3], nearest: &mut [f32; 3]) -> u32;
    fn detour_path(state: *mut c_void, from: &[f32; 3], to: &[f32; 3]) -> f32;
}

/// Bakes at the default settings, in tiles of 32 cells anchored at the origin.
pub fn bake(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> BakeTotals {
    bake_into(vertices, triangles, 2, None)
}

/// As [`bake`], in the same tiles with cells of a quarter of the radius. Recast then comes nearer
/// to passing the doors that we do.
pub fn bake_finely(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> BakeTotals {
    bake_into(vertices, triangles, 4, None)
}

fn bake_into(
    vertices: &[[f32; 3]],
    triangles: &[[u32; 3]],
    radius_cells: u32,
    into: Option<&Detour>,
) -> BakeTotals {
    let [vertex_count, triangle_count] = checked_counts(vertices, triangles);
    let into = into.map_or(ptr::null_mut(), |detour| detour.state);
    // SAFETY: the shim reads only these slices, within the counts, and every index is in range.
    unsafe {
        recast_bake(
            vertices.as_ptr(),
            vertex_count,
            triangles.as_ptr(),
            triangle_count,
            radius_cells,
            into,
        )
    }
}

/// Recast's tiles or ours, in Detour's navmesh. Points snap to it within half extents of 2, 4 and 2.
pub struct Detour {
    state: *mut c_void,
    /// The memory that the `dtNavMeshQuery` takes.
    pub search_bytes: usize,
}

impl Detour {
    /// Bakes a level, and allocates a query object with `nodes` search nodes.
    pub fn new(vertices: &[[f32; 3]], triangles: &[[u32; 3]], nodes: u16) -> Self {
        let detour = Self { state: detour_new(), search_bytes: 0 };
        assert_eq!(bake_into(vertices, triangles, 2, Some(&detour)).failed_tiles, 0);
        detour.with_nodes(nodes)
    }

    /// As [`Self::new`], on the polygons of a navmesh that we exported.
    pub fn of_export(export: &DetourExport, nodes: u16) -> Self {
        let detour = Self { state: detour_new(), search_bytes: 0 };
        // SAFETY: the shim reads only these bytes, and the tiles in them are our own.
        assert!(unsafe { detour_load(detour.state, export.bytes.as_ptr(), export.bytes.len()) });
        detour.with_nodes(nodes)
    }

    fn with_nodes(mut self, nodes: u16) -> Self {
        // SAFETY: the pointer is live until the drop.
        self.search_bytes = unsafe { detour_prepare(self.state, nodes.into()) };
        self
    }

    /// The tile set, as RecastDemo would save it.
    pub fn save(&self) -> Vec<u8> {
        // SAFETY: the pointer is live until the drop, and the shim writes only within the capacity.
        let save =
            |bytes: &mut [u8]| unsafe { detour_save(self.state, bytes.as_mut_ptr(), bytes.len()) };
        let mut bytes = vec![0; save(&mut [])];
        save(&mut bytes);
        bytes
    }

    /// The nearest point of the navmesh.
    #[inline]
    pub fn nearest(&self, point: Vec3) -> Option<Vec3> {
        let mut nearest = [0.0; 3];
        // SAFETY: the pointer is live until the drop.
        let polygon = unsafe { detour_nearest(self.state, &point.to_array(), &mut nearest) };
        (polygon != 0).then_some(nearest.into())
    }

    /// The length of the string-pulled path, if the path is complete.
    #[inline]
    pub fn path(&self, from: Vec3, to: Vec3) -> Option<f32> {
        // SAFETY: the pointer is live until the drop, and can't leave its thread.
        let length = unsafe { detour_path(self.state, &from.to_array(), &to.to_array()) };
        (length >= 0.0).then_some(length)
    }
}

impl Drop for Detour {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the pointer.
        unsafe { detour_free(self.state) }
    }
}
