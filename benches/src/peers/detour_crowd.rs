//! DetourCrowd on a tile set that Trailcast exported, through `shims/crowd.cpp`.

use std::{ffi::c_void, ptr::NonNull};

use trailcast::Vec3;
use trailcast_std::export::detour::DetourExport;

/// What all of a crowd's agents have in common.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct AgentSettings {
    /// An agent's radius.
    pub radius: f32,
    /// Its height.
    pub height: f32,
    /// Its top speed.
    pub speed: f32,
    /// Its greatest acceleration.
    pub acceleration: f32,
    /// How far it looks for neighbours and walls, in radii.
    pub query_radii: f32,
}

unsafe extern "C" {
    fn crowd_new(
        bytes: *const u8,
        size: usize,
        agents: i32,
        settings: &AgentSettings,
    ) -> Option<NonNull<c_void>>;
    fn crowd_free(crowd: NonNull<c_void>);
    fn crowd_add(crowd: NonNull<c_void>, start: &[f32; 3], goal: Option<&[f32; 3]>);
    fn crowd_remove(crowd: NonNull<c_void>, agent: i32);
    fn crowd_step(crowd: NonNull<c_void>, seconds: f32);
    fn crowd_position(crowd: NonNull<c_void>, agent: i32, position: &mut [f32; 3]);
}

/// A `dtCrowd` and its navmesh.
pub struct DetourCrowd(NonNull<c_void>);

impl DetourCrowd {
    /// A crowd with an agent for each start, and its goal if it has one. It is `None` if Detour refuses the
    /// export.
    pub fn new(
        export: &DetourExport,
        settings: &AgentSettings,
        trips: &[(Vec3, Option<Vec3>)],
    ) -> Option<Self> {
        let agents = trips.len().try_into().ok()?;
        // SAFETY: the shim reads only these bytes, and the tiles in them are our own.
        let crowd =
            unsafe { crowd_new(export.bytes.as_ptr(), export.bytes.len(), agents, settings) }?;
        for (start, goal) in trips {
            // SAFETY: the pointer is live, and the crowd has room for every trip.
            unsafe { crowd_add(crowd, &start.to_array(), goal.map(Vec3::to_array).as_ref()) };
        }
        Some(Self(crowd))
    }

    /// Moves every agent on.
    pub fn step(&mut self, seconds: f32) {
        // SAFETY: the pointer is live until the drop.
        unsafe { crowd_step(self.0, seconds) }
    }

    /// Removes an agent.
    pub fn remove(&mut self, agent: usize) {
        // SAFETY: the pointer is live until the drop, and Detour checks the index.
        unsafe { crowd_remove(self.0, agent as i32) }
    }

    /// Where an agent's feet are.
    pub fn position(&self, agent: usize) -> Vec3 {
        let mut position = [0.0; 3];
        // SAFETY: the pointer is live until the drop, and Detour checks the index.
        unsafe { crowd_position(self.0, agent as i32, &mut position) };
        position.into()
    }
}

impl Drop for DetourCrowd {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the pointer.
        unsafe { crowd_free(self.0) }
    }
}
