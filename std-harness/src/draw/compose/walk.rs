//! Simulates an agent that follows its corridor, and stores its position at each step.

use anyhow::{Result, ensure};
use trailcast::{Corridor, NavPoint, PathQuery, Vec3, WaypointKind};

use trailcast_std::{LoadedNavMesh, PathFinder};

use crate::paths::{Journey, PathFilter, status_name};

pub(super) struct AgentWalk {
    pub(super) journey: Journey,
    /// Positions about a cell apart, from the start to as near the goal as the agent gets. Never
    /// empty.
    pub(super) steps: Vec<NavPoint>,
}

impl AgentWalk {
    pub(super) fn new(navmesh: &LoadedNavMesh, from: Vec3, to: Vec3) -> Result<Self> {
        let query = PathQuery::new(from, to).or_nearest();
        let step_length = navmesh.grid().cell_size();
        let mut finder = PathFinder::default();
        let navigator = navmesh.navigator();
        let journey = Journey::between(navmesh, [from, to])?;
        ensure!(
            !journey.points.is_empty(),
            "there is no path to walk: {}",
            status_name(journey.status)
        );
        let mut corridor =
            Corridor::new(from, vec![0; Corridor::storage_bytes(journey.polygons.len())])?;
        corridor.follow(&navigator, &finder.route(navmesh, &query, &PathFilter::default())?)?;

        let mut steps = vec![corridor.position()];
        for _ in 0..2 * ((journey.length / step_length) as usize + journey.points.len()) {
            let stop = corridor.advance(&navigator, step_length)?;
            steps.push(corridor.position());
            match stop {
                Some(WaypointKind::LinkStart(_)) => steps.extend(corridor.take_link(&navigator)?),
                Some(_) => break,
                None => {}
            }
        }
        Ok(Self { journey, steps })
    }

    /// The agent's position after a fraction `progress` of its steps.
    pub(super) fn at(&self, progress: f32) -> Vec3 {
        self.steps[(progress * (self.steps.len() - 1) as f32).round() as usize].position
    }
}
