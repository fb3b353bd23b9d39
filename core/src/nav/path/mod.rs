//! Paths: from two points to a route of polygons, and from a route to the points to walk through.
//!
//! In comes a [`PathQuery`](crate::PathQuery), whole (`find`) or spread over frames (`sliced`). Out
//! goes a [`Route`](crate::Route), a [`Path`] or [`Waypoints`].
//!
//! `request` runs the phases. After `snap_ends` and the search, `finish` makes one pass over each
//! `leg`: `string_pull` finds its bends, by the `funnel` algorithm and `refraction`, and `tighten`
//! takes out the needless ones by a `flip` of the route.

mod cost;
mod find;
mod finish;
mod flip;
mod flood_route;
mod funnel;
mod leg;
mod leg_point;
mod nearest_reached;
mod refraction;
mod request;
mod route_buffer;
mod sliced;
mod snap_ends;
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
