//! Recast, through `recast/shim.cpp`.

use std::ffi::c_int;

/// What a bake made.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Totals {
    /// On the ground plane.
    pub walkable_area: f64,
    /// In all tiles.
    pub polygons: u32,
    /// Tiles in which a stage failed.
    pub failed_tiles: u32,
}

unsafe extern "C" {
    fn recast_bake(
        vertices: *const f32,
        vertex_count: c_int,
        indices: *const c_int,
        triangles: c_int,
    ) -> Totals;
}

/// Bakes at the default settings, in tiles of 32 cells anchored at the origin.
pub fn bake(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> Totals {
    assert!(
        !triangles.is_empty()
            && triangles.as_flattened().iter().all(|&index| (index as usize) < vertices.len())
    );
    let [vertex_count, triangle_count] =
        [vertices.len(), triangles.len()].map(|len| c_int::try_from(len).expect("a small level"));
    // SAFETY: the shim reads only these slices, within the counts, and every index is in range.
    unsafe {
        recast_bake(
            vertices.as_ptr().cast(),
            vertex_count,
            triangles.as_ptr().cast(),
            triangle_count,
        )
    }
}
