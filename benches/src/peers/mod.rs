//! Bindings to the peers, the libraries that Trailcast is compared with. Each takes our meshes and
//! solids, and returns answers that compare with ours. Those not written in Rust are behind
//! features.

#[cfg(feature = "recast")]
pub mod detour_crowd;
#[cfg(feature = "embree")]
pub mod embree;
pub mod parry;
#[cfg(feature = "physx-calls")]
pub mod physx;
#[cfg(feature = "recast")]
pub mod recast;
#[cfg(feature = "recast")]
pub mod tile_set;

/// Checks that a mesh is safe to hand to a peer, and returns its vertex and triangle counts.
///
/// # Panics
/// If the mesh has no triangle, is too large, or has an index out of range.
pub fn checked_counts(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> [u32; 2] {
    let highest = triangles.as_flattened().iter().max().expect("a triangle");
    assert!((*highest as usize) < vertices.len() && vertices.len().max(triangles.len()) < 1 << 28);
    [vertices.len() as u32, triangles.len() as u32]
}
