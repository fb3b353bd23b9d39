//! The navmesh agrees with the body: a mover walks every complete path, ground that it can walk is
//! connected, and the navmesh keeps its radius from walls.
//!
//! Most tests build a small `course`, and bake it at many placements on the grid. `trips` walks
//! whole levels.

mod areas;
mod clearance;
mod course;
mod doors;
mod headroom;
mod scales;
mod steps;
mod surface;
mod tall_tiles;
mod trips;

use trailcast::BakeSettings;

use crate::support::placement;

/// The agent of most tests. Its cells are 0.2 wide and 0.18 high.
const PERSON: BakeSettings = BakeSettings::for_agent(0.4, 1.8, 0.4);

/// The default agent.
const LARGE: BakeSettings = BakeSettings::for_agent(0.6, 2.0, 0.9);

const SMALL: BakeSettings = BakeSettings::for_agent(0.3, 1.7, 0.3);

fn gradient(degrees: f32) -> f32 {
    degrees.to_radians().tan()
}
