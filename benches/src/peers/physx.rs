//! PhysX, through `shims/physx.cpp`.

use std::ffi::c_void;

#[cfg(feature = "physx")]
use physx_sys as _;
use trailcast::{Transform, Vec3};

use super::checked_counts;
use crate::{
    crowd::Crowd,
    solids::{
        Kind, {self},
    },
};

/// A sphere, a capsule or a box in its place.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Solid {
    kind: u32,
    size: [f32; 3],
    rotation: [f32; 4],
    position: [f32; 3],
}

impl Solid {
    /// The same for PhysX, unless it is a hull.
    #[inline]
    pub fn new(solid: &solids::Solid, place: impl Into<Transform>) -> Option<Self> {
        let place = place.into();
        let kinds = [Kind::Sphere, Kind::Capsule, Kind::Box];
        let kind = kinds.iter().position(|&kind| kind == solid.kind)? as u32;
        Some(Self {
            kind,
            size: solid.size.to_array(),
            rotation: place.rotation.into(),
            position: place.position.to_array(),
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
    fn physx_mesh_sweep(mesh: *mut c_void, solid: &Solid, direction: &Vec3, range: f32) -> f32;
    fn physx_mesh_overlaps(mesh: *mut c_void, solid: &Solid) -> bool;
    fn physx_scene_new(solids: *const Solid, count: u32, moving: u32) -> *mut c_void;
    fn physx_scene_free(scene: *mut c_void);
    fn physx_scene_ray(scene: *mut c_void, ray: &[Vec3; 2], range: f32) -> f32;
    fn physx_scene_touches(scene: *mut c_void, ray: &[Vec3; 2], range: f32) -> u32;
    fn physx_scene_sweep(scene: *mut c_void, solid: &Solid, direction: &Vec3, range: f32) -> f32;
    fn physx_scene_overlaps(scene: *mut c_void, solid: &Solid) -> u32;
}

/// Runs a batch of PhysX's queries with the CPU in the mode that it wants.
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

fn if_hit(distance: f32) -> Option<f32> {
    (distance >= 0.0).then_some(distance)
}

/// A two-sided mesh, with the tree that the surface area heuristic gives.
pub struct Mesh(*mut c_void);

impl Mesh {
    /// Cooks it.
    pub fn new(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> Self {
        let [vertex_count, triangle_count] = checked_counts(vertices, triangles);
        // SAFETY: the shim reads only these slices, within the counts, and every index is in range.
        let mesh = unsafe {
            physx_mesh_new(vertices.as_ptr(), vertex_count, triangles.as_ptr(), triangle_count)
        };
        assert!(!mesh.is_null());
        Self(mesh)
    }

    /// The distance to the nearest hit, or to any.
    #[inline]
    pub fn raycast(&self, ray: &[Vec3; 2], range: f32, any: bool) -> Option<f32> {
        // SAFETY: the pointer is live until the drop.
        if_hit(unsafe { physx_mesh_ray(self.0, ray, range, any) })
    }

    /// How far a solid gets.
    #[inline]
    pub fn sweep(&self, solid: &Solid, direction: Vec3, range: f32) -> Option<f32> {
        // SAFETY: the pointer is live until the drop.
        if_hit(unsafe { physx_mesh_sweep(self.0, solid, &direction, range) })
    }

    /// Whether a solid meets any triangle.
    #[inline]
    pub fn overlaps(&self, solid: &Solid) -> bool {
        // SAFETY: the pointer is live until the drop.
        unsafe { physx_mesh_overlaps(self.0, solid) }
    }
}

impl Drop for Mesh {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the pointer.
        unsafe { physx_mesh_free(self.0) }
    }
}

/// A scene whose trees are freshly built, by the surface area heuristic.
pub struct Scene(*mut c_void);

impl Scene {
    /// Builds it, unless the crowd has a hull.
    pub fn new(crowd: &Crowd) -> Option<Self> {
        let solids = crowd.solids.iter().map(|(solid, place)| Solid::new(solid, *place));
        let solids: Vec<Solid> = solids.collect::<Option<_>>()?;
        // SAFETY: the shim reads only this slice, within the count.
        Some(Self(unsafe {
            physx_scene_new(solids.as_ptr(), solids.len() as u32, crowd.moving as u32)
        }))
    }

    /// The distance to the nearest hit.
    #[inline]
    pub fn raycast(&self, ray: &[Vec3; 2], range: f32) -> Option<f32> {
        // SAFETY: the pointer is live until the drop.
        if_hit(unsafe { physx_scene_ray(self.0, ray, range) })
    }

    /// The touches before the block, when the solids in even places touch.
    #[inline]
    pub fn touches(&self, ray: &[Vec3; 2], range: f32) -> u32 {
        // SAFETY: the pointer is live until the drop.
        unsafe { physx_scene_touches(self.0, ray, range) }
    }

    /// How far a solid gets.
    #[inline]
    pub fn sweep(&self, solid: &Solid, direction: Vec3, range: f32) -> Option<f32> {
        // SAFETY: the pointer is live until the drop.
        if_hit(unsafe { physx_scene_sweep(self.0, solid, &direction, range) })
    }

    /// How many solids one meets.
    #[inline]
    pub fn overlaps(&self, solid: &Solid) -> u32 {
        // SAFETY: the pointer is live until the drop.
        unsafe { physx_scene_overlaps(self.0, solid) }
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the pointer.
        unsafe { physx_scene_free(self.0) }
    }
}
