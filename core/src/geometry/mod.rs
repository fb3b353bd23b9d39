//! Rays and solids, and the exact tests between two of them.
//!
//! Rays, solids and sweeps are validated when they are made, so no query with one can fail.
//!
//! ```
//! use trailcast::{Convex, Hull, HullData, Sweep};
//!
//! let data = HullData::new(&[[0., -1., 0.], [1., 1., 0.], [-1., 1., 1.], [-1., 1., -1.]]);
//! let top = Hull::build(&data, vec![0; data.storage_bytes()], &mut vec![0; data.scratch_bytes()])?;
//! let table = Convex::cuboid([0., 0., 0.], [2., 1., 2.])?;
//!
//! let fall = Sweep::new(Convex::hull([0., 5., 0.], &top)?, [0., -1., 0.], f32::INFINITY)?;
//! assert!(fall.cast_at(&table).is_some_and(|landing| (landing.distance - 3.0).abs() < 1e-5));
//! # Ok::<(), trailcast::Error>(())
//! ```

mod aabb8;
mod convex;
mod convex_core;
mod cylinder;
mod half_space;
mod hull;
mod pair;
mod plane_basis;
mod polytope;
mod ray;
mod ray_box;
mod ray_triangle;
mod separation;
mod sharp_box;
mod sharp_box_contact;
mod sweep;
mod tessellate;
mod triangle;
mod triangle8;

pub use convex::Convex;
pub use hull::{Hull, HullData};
pub use ray::Ray;
pub use separation::Separation;
pub use sweep::Sweep;
pub use triangle::{Area, Triangle};

pub(crate) use aabb8::{Aabb8, BoxHits};
pub(crate) use convex::{UNIFORM_SCALE_TOLERANCE, checked_length};
pub(crate) use convex_core::ConvexCore;
pub(crate) use half_space::HalfSpace;
pub(crate) use hull::HullView;
pub(crate) use pair::{Contact, ConvexPair, Impact, ImpactNormal, barycentrics};
pub(crate) use plane_basis::PlaneBasis;
pub(crate) use ray::checked_max_distance;
pub(crate) use ray_box::{NearFaces, SlabRay};
pub(crate) use ray_triangle::{Shear, ShearedRay, TriangleHit};
pub(crate) use sharp_box::SharpBox;
pub(crate) use triangle::{edges, padded_bounds, padded_min_max};
pub(crate) use triangle8::Triangle8;
