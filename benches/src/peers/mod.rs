//! The peers. Those that aren't written in Rust are each behind a feature.

#[cfg(feature = "embree")]
pub mod embree;
pub mod parry;
#[cfg(feature = "physx-calls")]
pub mod physx;
#[cfg(feature = "recast")]
pub mod recast;
#[cfg(feature = "recast")]
pub mod tile_set;

/// The counts of a mesh's vertices and triangles, once it is seen to be safe to hand to a peer.
///
/// # Panics
/// It has no triangle, or too many, or an index is out of range.
pub fn checked_counts(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> [u32; 2] {
    let highest = triangles.as_flattened().iter().max().expect("a triangle");
    assert!((*highest as usize) < vertices.len() && vertices.len().max(triangles.len()) < 1 << 28);
    [vertices.len() as u32, triangles.len() as u32]
}
