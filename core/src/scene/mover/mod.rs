//! A kinematic character controller: an upright capsule that collides and slides along walls, steps
//! up stairs and snaps to the ground. A displacement comes in, and a [`Movement`] goes out.
//!
//! A move first follows its ground, if that has moved. Then, as in PhysX's controller, it is
//! depenetration, an up pass, a side pass and a down pass. Each pass is made of sliding sweeps of
//! the capsule with its skin, so the character only ever travels where a sweep found no obstacle.

mod advance;
mod blocked_ground;
mod contact_planes;
mod controller;
mod crouch;
mod ground_probe;
mod move_filter;
mod move_state;
mod moving_ground;
mod overlaps;
mod side_pass;
mod touches;
mod vertical_passes;

pub use controller::{Movement, Mover, MoverSettings};
