//! Many agents on one navmesh, who avoid each other and never overlap.
//!
//! Orders and a time step come in. Out go each agent's position, velocity and [status](CrowdStatus),
//! and [events](CrowdEvent) for the game to play.
//!
//! ```
//! use trailcast::{Crowd, CrowdAgentSettings, CrowdSize, CrowdStatus, prelude::*};
//!
//! # let floor = [Triangle::new([[0., 0., 0.], [0., 0., 40.], [40., 0., 0.]])];
//! # let tiles = TileSet::bake(&BakeSettings::default(), &floor[..], &floor[0].bounds(), Vec::new(), &mut Vec::new())?;
//! # let size = NavMeshSize::of(&tiles);
//! # let mut navmesh = NavMesh::with_tile_set(tiles, &size, vec![0; size.storage_bytes()])?;
//! # navmesh.load_all()?;
//! let size = CrowdSize::new(2, navmesh.search_scratch_bytes());
//! let mut crowd = Crowd::new(navmesh.grid(), &size, vec![0; size.storage_bytes()])?;
//! let person = CrowdAgentSettings::new(0.6, 3.5, 8.0); // radius, speed and acceleration
//! for [from, to] in [[3., 20.], [20., 3.]] {
//!     let agent = crowd.add([from, 0., 5.], &person)?;
//!     crowd.send_to(agent, [to, 0., 5.])?;
//! }
//! for _frame in 0..400 {
//!     crowd.step(&navmesh, 1.0 / 60.0, 1000)?;
//! }
//! assert!(crowd.agents().all(|(_, agent)| agent.status == CrowdStatus::Arrived));
//! # Ok::<(), trailcast::Error>(())
//! ```
#![deny(clippy::indexing_slicing)]

// `step` has a step at a glance, and `substep` its times. Within the crowd, every position has y up.
//
//   settings, size, report, pool            what the caller gives and gets
//   body, state, ground, corridor, tables   an agent's plain data, and the tables of it
//   upkeep, goal_groups, planner            ground, goals and routes
//   steering, progress, links               where each agent wants to go
//   grid, anticipation, scoring             its neighbours, and a velocity that will miss them
//   ranking, half_planes, solver, movement  who gives way, and the move itself

mod anticipation;
mod body;
mod corridor;
mod goal_groups;
mod grid;
mod ground;
mod half_planes;
mod links;
mod movement;
mod planner;
mod pool;
mod progress;
mod ranking;
mod report;
mod scoring;
mod settings;
mod size;
mod solver;
mod state;
mod steering;
mod step;
mod substep;
mod tables;
mod upkeep;

pub use pool::{Crowd, CrowdHandle};
pub use report::{CrowdAgent, CrowdEvent, CrowdProgress, CrowdStatus};
pub use settings::CrowdAgentSettings;
pub use size::CrowdSize;
