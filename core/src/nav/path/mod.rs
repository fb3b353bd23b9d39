//! Paths: from two points to a route of polygons, and from a route to the points to walk through.
//!
//! In comes a [`PathQuery`](crate::PathQuery), whole (`find`) or spread over frames (`sliced`). Out
//! goes a [`Route`](crate::Route), a [`Path`] or [`Waypoints`].
//!
//! `request` snaps the ends and runs the search. `tighten` takes needless bends out of the route.
//! `string_pull` then finds the path through each `leg`, with the `funnel` algorithm.

mod find;
mod flood_route;
mod funnel;
mod leg;
mod request;
mod route_buffer;
mod sliced;
mod string_pull;
mod tighten;
mod waypoints;

pub use find::Path;
pub use sliced::Search;
pub use waypoints::{Markers, Waypoint, WaypointKind, Waypoints};

pub(super) use leg::DISCONNECTED_ROUTE;
pub(super) use route_buffer::RouteBuffer;
pub(super) use string_pull::StringPull;
pub(super) use waypoints::{WaypointSpan, portal_intersection};
