//! PhysX, through `shims/physx.cpp`.

use std::ffi::c_void;

#[cfg(feature = "physx")]
use physx_sys as _;
use trailcast::{Transform, Vec3};

use super::checked_counts;
use crate::{
    scene_description::SceneDescription,
    solids::{Solid, SolidKind},
};

/// A posed sphere, capsule or box, laid out as the shim reads it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct PhysxSolid {
    kind: u32,
    size: [f32; 3],
    rotation: [f32; 4],
    position: [f32; 3],
}

impl PhysxSolid {
    /// Converts `solid`, or returns `None` for a hull.
    #[inline]
    pub fn new(solid: &Solid, transform: impl Into<Transform>) -> Option<Self> {
        let transform = transform.into();
        let kinds = [SolidKind::Sphere, SolidKind::Capsule, SolidKind::Box];
        let kind = kinds.iter().position(|&kind| kind == solid.kind)? as u32;
        Some(Self {
            kind,
            size: solid.size.to_array(),
            rotation: transform.rotation.into(),
            position: transform.position.to_array(),
        })
    }
}

unsafe extern "C" {
    fn physx_guard_new() -> *mut c_void;
    fn physx_guard_free(guard: *mut c_void);
    fn physx_mesh_new(
        vertices: *const [f32; 3],
        vertex_count: u32,
        indices: *const [u32; 3],
        triangles: u32,
    ) -> *mut c_void;
    fn physx_mesh_free(mesh: *mut c_void);
    fn physx_mesh_ray(mesh: *mut c_void, ray: &[Vec3; 2], range: f32, any: bool) -> f32;
    fn physx_mesh_sweep(mesh: *mut c_void, solid: &PhysxSolid, direction: &Vec3, range: f32)
    -> f32;
    fn physx_mesh_overlaps(mesh: *mut c_void, solid: &PhysxSolid) -> bool;
    fn physx_scene_new(solids: *const PhysxSolid, count: u32, dynamic_count: u32) -> *mut c_void;
    fn physx_scene_free(scene: *mut c_void);
    fn physx_scene_ray(scene: *mut c_void, ray: &[Vec3; 2], range: f32) -> f32;
    fn physx_scene_touches(scene: *mut c_void, ray: &[Vec3; 2], range: f32) -> u32;
    fn physx_scene_sweep(
        scene: *mut c_void,
        solid: &PhysxSolid,
        direction: &Vec3,
        range: f32,
    ) -> f32;
    fn physx_scene_overlaps(scene: *mut c_void, solid: &PhysxSolid) -> u32;
}

/// Runs a batch of queries under a `PxSIMDGuard`, which flushes denormal numbers to zero.
///
/// # Safety
/// The Rust in `batch` must do no arithmetic that could meet a denormal number.
pub(crate) unsafe fn guarded(batch: impl FnOnce()) {
    // SAFETY: the guard puts the mode back, and is freed once.
    unsafe {
        let guard = physx_guard_new();
        batch();
        physx_guard_free(guard);
    }
}

fn hit_distance(distance: f32) -> Option<f32> {
    (distance >= 0.0).then_some(distance)
}

/// A double-sided mesh, whose BVH is built by the surface area heuristic.
pub struct PhysxMesh(*mut c_void);

impl PhysxMesh {
    /// Cooks the mesh.
    pub fn new(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> Self {
        let [vertex_count, triangle_count] = checked_counts(vertices, triangles);
        // SAFETY: the shim reads only these slices, within the counts, and every index is in range.
        let mesh = unsafe {
            physx_mesh_new(vertices.as_ptr(), vertex_count, triangles.as_ptr(), triangle_count)
        };
        assert!(!mesh.is_null());
        Self(mesh)
    }

    /// The distance to the nearest hit, or to any hit if `any` is set.
    #[inline]
    pub fn raycast(&self, ray: &[Vec3; 2], range: f32, any: bool) -> Option<f32> {
        // SAFETY: the pointer is live until the drop.
        hit_distance(unsafe { physx_mesh_ray(self.0, ray, range, any) })
    }

    /// The distance that `solid` sweeps before its first hit.
    #[inline]
    pub fn sweep(&self, solid: &PhysxSolid, direction: Vec3, range: f32) -> Option<f32> {
        // SAFETY: the pointer is live until the drop.
        hit_distance(unsafe { physx_mesh_sweep(self.0, solid, &direction, range) })
    }

    /// Whether `solid` overlaps any triangle.
    #[inline]
    pub fn overlaps(&self, solid: &PhysxSolid) -> bool {
        // SAFETY: the pointer is live until the drop.
        unsafe { physx_mesh_overlaps(self.0, solid) }
    }
}

impl Drop for PhysxMesh {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the pointer.
        unsafe { physx_mesh_free(self.0) }
    }
}

/// A scene whose trees are freshly built, by the surface area heuristic.
pub struct PhysxScene(*mut c_void);

impl PhysxScene {
    /// Builds the scene that `description` lists, or returns `None` if it has a hull.
    pub fn new(description: &SceneDescription) -> Option<Self> {
        let solids =
            description.solids.iter().map(|(solid, transform)| PhysxSolid::new(solid, *transform));
        let solids: Vec<PhysxSolid> = solids.collect::<Option<_>>()?;
        // SAFETY: the shim reads only this slice, within the count.
        Some(Self(unsafe {
            physx_scene_new(solids.as_ptr(), solids.len() as u32, description.dynamic_count as u32)
        }))
    }

    /// The distance to the nearest hit.
    #[inline]
    pub fn raycast(&self, ray: &[Vec3; 2], range: f32) -> Option<f32> {
        // SAFETY: the pointer is live until the drop.
        hit_distance(unsafe { physx_scene_ray(self.0, ray, range) })
    }

    /// The number of touches before the block. Solids with even indices touch.
    #[inline]
    pub fn touches(&self, ray: &[Vec3; 2], range: f32) -> u32 {
        // SAFETY: the pointer is live until the drop.
        unsafe { physx_scene_touches(self.0, ray, range) }
    }

    /// The distance that `solid` sweeps before its first hit.
    #[inline]
    pub fn sweep(&self, solid: &PhysxSolid, direction: Vec3, range: f32) -> Option<f32> {
        // SAFETY: the pointer is live until the drop.
        hit_distance(unsafe { physx_scene_sweep(self.0, solid, &direction, range) })
    }

    /// The number of shapes that `solid` overlaps.
    #[inline]
    pub fn overlaps(&self, solid: &PhysxSolid) -> u32 {
        // SAFETY: the pointer is live until the drop.
        unsafe { physx_scene_overlaps(self.0, solid) }
    }
}

impl Drop for PhysxScene {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the pointer.
        unsafe { physx_scene_free(self.0) }
    }
}
