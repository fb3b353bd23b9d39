//! Embree 4 on one thread, through its C interface.

use std::{
    ffi::{c_char, c_void},
    hint::black_box,
    mem, ptr,
};

use trailcast::Vec3;

use super::checked_counts;

type Handle = *mut c_void;

const ROBUST: u32 = 1 << 2;
const MEDIUM_QUALITY: u32 = 1;
const HIGH_QUALITY: u32 = 2;
const COHERENT: u32 = 1 << 16;
const TRIANGLES: u32 = 0;
/// An `RTCBufferType` and its `RTCFormat`.
const INDICES: (u32, u32) = (0, 0x5003);
const VERTICES: (u32, u32) = (1, 0x9003);

/// `RTCRayHit`, which begins with an `RTCRay`.
#[derive(Default)]
#[repr(C, align(16))]
struct RayHit {
    origin: [f32; 3],
    near: f32,
    direction: [f32; 3],
    time: f32,
    far: f32,
    mask: u32,
    id_and_flags: [u32; 2],
    normal: [f32; 3],
    barycentrics: [f32; 2],
    triangle: u32,
    geometry: u32,
    instance: [u32; 2],
}

/// `RTCRayHit8` or `RTCRayHit16`: [`RayHit`]'s fields, with a lane for each ray.
#[repr(C, align(64))]
struct Packet<const N: usize> {
    origin: [[f32; N]; 3],
    near: [f32; N],
    direction: [[f32; N]; 3],
    time: [f32; N],
    far: [f32; N],
    mask: [u32; N],
    id_and_flags: [[u32; N]; 2],
    normal: [[f32; N]; 3],
    barycentrics: [[f32; N]; 2],
    triangle: [u32; N],
    geometry: [u32; N],
    instance: [[u32; N]; 2],
}

/// -1 for each ray of a packet that is in use.
#[repr(C, align(64))]
struct Valid<const N: usize>([i32; N]);

/// `RTCIntersectArguments`.
#[repr(C)]
struct Arguments {
    flags: u32,
    features: u32,
    context_and_callbacks: [*const c_void; 3],
    /// Only some builds of Embree have this field.
    min_width: f32,
}

/// How Embree builds its tree, and tests triangles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Its defaults, which build fastest.
    Default,
    /// Its best tree, with spatial splits.
    HighQuality,
    /// That tree, with watertight tests.
    Robust,
}

unsafe extern "C" {
    fn rtcNewDevice(settings: *const c_char) -> Handle;
    fn rtcNewScene(device: Handle) -> Handle;
    fn rtcSetSceneFlags(scene: Handle, flags: u32);
    fn rtcSetSceneBuildQuality(scene: Handle, quality: u32);
    fn rtcNewGeometry(device: Handle, kind: u32) -> Handle;
    fn rtcSetNewGeometryBuffer(
        geometry: Handle,
        kind: u32,
        slot: u32,
        format: u32,
        stride: usize,
        len: usize,
    ) -> *mut c_void;
    fn rtcCommitGeometry(geometry: Handle);
    fn rtcAttachGeometry(scene: Handle, geometry: Handle) -> u32;
    fn rtcReleaseGeometry(geometry: Handle);
    fn rtcCommitScene(scene: Handle);
    fn rtcReleaseScene(scene: Handle);
    fn rtcIntersect1(scene: Handle, ray: &mut RayHit, arguments: *const c_void);
    fn rtcIntersect8(valid: *const i32, scene: Handle, packet: *mut c_void, arguments: &Arguments);
    fn rtcIntersect16(valid: *const i32, scene: Handle, packet: *mut c_void, arguments: &Arguments);
    fn rtcOccluded1(scene: Handle, ray: &mut RayHit, arguments: *const c_void);
}

thread_local! {
    // SAFETY: the string ends in a zero.
    static DEVICE: Handle = unsafe { rtcNewDevice(c"threads=1".as_ptr()) };
}

/// An Embree scene that holds one mesh.
pub struct EmbreeMesh(Handle);

impl EmbreeMesh {
    /// Builds the scene.
    pub fn new(vertices: &[[f32; 3]], triangles: &[[u32; 3]], mode: Mode) -> Self {
        checked_counts(vertices, triangles);
        let device = DEVICE.with(|device| *device);
        assert!(!device.is_null());
        // SAFETY: each buffer is as long as what is copied to it, and every index is in range.
        unsafe {
            let scene = rtcNewScene(device);
            let geometry = rtcNewGeometry(device, TRIANGLES);
            let buffer =
                |(kind, format), len| rtcSetNewGeometryBuffer(geometry, kind, 0, format, 12, len);
            vertices.as_ptr().copy_to(buffer(VERTICES, vertices.len()).cast(), vertices.len());
            triangles.as_ptr().copy_to(buffer(INDICES, triangles.len()).cast(), triangles.len());
            rtcCommitGeometry(geometry);
            rtcAttachGeometry(scene, geometry);
            rtcReleaseGeometry(geometry);
            rtcSetSceneFlags(scene, if mode == Mode::Robust { ROBUST } else { 0 });
            let quality = if mode == Mode::Default { MEDIUM_QUALITY } else { HIGH_QUALITY };
            rtcSetSceneBuildQuality(scene, quality);
            rtcCommitScene(scene);
            Self(scene)
        }
    }

    /// The distance to the nearest hit. Embree also computes the hit's triangle, barycentrics and
    /// unnormalised normal.
    #[inline]
    pub fn raycast(&self, ray: &[Vec3; 2], range: f32) -> Option<f32> {
        let mut ray = RayHit::new(ray, range);
        // SAFETY: the scene is live until the drop.
        unsafe { rtcIntersect1(self.0, &mut ray, ptr::null()) };
        (black_box(&ray).geometry != u32::MAX).then_some(ray.far)
    }

    /// As [`Self::raycast`], in packets of 8 or 16. Embree has true packets of 16 only with
    /// AVX-512. `is_coherent` tells Embree that the rays of a
    /// packet run close together.
    #[inline]
    pub fn raycast_packets<const N: usize>(
        &self,
        rays: &[[Vec3; 2]],
        range: f32,
        is_coherent: bool,
        distances: &mut [Option<f32>],
    ) {
        let arguments = Arguments {
            flags: if is_coherent { COHERENT } else { 0 },
            features: u32::MAX,
            context_and_callbacks: [ptr::null(); 3],
            min_width: 0.0,
        };
        const { assert!(N == 8 || N == 16) };
        let intersect = if N == 8 { rtcIntersect8 } else { rtcIntersect16 };
        // SAFETY: a packet is only numbers.
        let packet = &mut Packet { mask: [u32::MAX; N], ..unsafe { mem::zeroed() } };
        for (rays, distances) in rays.chunks(N).zip(distances.chunks_mut(N)) {
            let valid = Valid::<N>(std::array::from_fn(|lane| -i32::from(lane < rays.len())));
            for (lane, ray) in rays.iter().enumerate() {
                let [origin, direction] = ray.map(Vec3::to_array);
                for axis in 0..3 {
                    packet.origin[axis][lane] = origin[axis];
                    packet.direction[axis][lane] = direction[axis];
                }
            }
            packet.far = [range; N];
            packet.geometry = [u32::MAX; N];
            // SAFETY: the scene is live until the drop.
            unsafe {
                intersect(valid.0.as_ptr(), self.0, ptr::from_mut(packet).cast(), &arguments);
            };
            for (lane, distance) in distances.iter_mut().enumerate() {
                *distance = (packet.geometry[lane] != u32::MAX).then_some(packet.far[lane]);
            }
        }
    }

    /// Whether the ray hits anything.
    #[inline]
    pub fn is_hit(&self, ray: &[Vec3; 2], range: f32) -> bool {
        let mut ray = RayHit::new(ray, range);
        // SAFETY: the scene is live until the drop.
        unsafe { rtcOccluded1(self.0, &mut ray, ptr::null()) };
        ray.far < 0.0
    }
}

impl RayHit {
    #[inline]
    fn new(ray: &[Vec3; 2], far: f32) -> Self {
        let [origin, direction] = ray.map(Vec3::to_array);
        Self { origin, direction, far, mask: u32::MAX, geometry: u32::MAX, ..Self::default() }
    }
}

impl Drop for EmbreeMesh {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the scene.
        unsafe { rtcReleaseScene(self.0) }
    }
}
