//! The narrow phase. Two convex solids come in, a mover and a target. Out goes whether they
//! overlap, their distance or penetration depth, or the time of impact of a sweep.
//!
//! Each query tests one point, the mover's centre, against the Minkowski difference of the two
//! cores, rounded by the sum of the radii. The common pairs have closed forms. The rest go to GJK,
//! and to EPA if the cores themselves overlap.

mod closest;
mod contact;
mod dispatch;
mod epa;
mod gjk;
mod minkowski;
mod normal_cone;
mod simplex;
mod slide;
mod sweep_box;
mod sweep_cylinder;
mod sweep_sphere;

pub(crate) use closest::barycentrics;
pub(crate) use contact::Contact;
pub(crate) use minkowski::ConvexPair;
pub(crate) use normal_cone::{Impact, ImpactNormal};

pub(super) use normal_cone::STANDOFF;
