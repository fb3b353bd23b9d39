//! Runs a crowd from a list of trips, a frame at a time.

use anyhow::Result;
use trailcast::{CrowdAgent, CrowdAgentSettings, CrowdHandle, CrowdStatus, Vec3};
use trailcast_std::{GrowingCrowd, LoadedNavMesh};

/// All that decides a run. Two runs of one plan are the same.
pub(crate) struct CrowdPlan<'a> {
    pub(crate) navmesh: &'a LoadedNavMesh,
    /// Each agent's start and goal.
    pub(crate) trips: Vec<[Vec3; 2]>,
    pub(crate) settings: CrowdAgentSettings,
    /// Frames a second.
    pub(crate) rate: f32,
    /// How near its goal an agent is removed.
    pub(crate) leave_within: Option<f32>,
}

pub(crate) struct CrowdRun<'a> {
    plan: &'a CrowdPlan<'a>,
    pub(crate) crowd: GrowingCrowd,
    /// The agents that are still there, and the index of each one's trip.
    present: Vec<(usize, CrowdHandle)>,
    pub(crate) frame: u32,
}

impl<'a> CrowdRun<'a> {
    /// Frame 0, in which the agents stand on the ground and have their routes.
    pub(crate) fn new(plan: &'a CrowdPlan<'a>) -> Result<Self> {
        let mut crowd = GrowingCrowd::new(plan.navmesh)?;
        let add = |(index, &[start, goal]): (usize, &[Vec3; 2])| {
            let agent = crowd.add(start, &plan.settings)?;
            crowd.send_to(agent, goal)?;
            Ok((index, agent))
        };
        let present = plan.trips.iter().enumerate().map(add).collect::<Result<_>>()?;
        crowd.step(plan.navmesh, 0.0, u32::MAX)?;
        Ok(Self { plan, crowd, present, frame: 0 })
    }

    /// Removes the agents that the last frame brought near their goals, and steps the rest.
    pub(crate) fn step(&mut self) -> Result<()> {
        let Self { plan, crowd, present, .. } = self;
        present.retain(|&(index, agent)| {
            let leaves = crowd.agent(agent).is_ok_and(|it| plan.leaves(index, &it));
            !(leaves && crowd.remove(agent).is_ok())
        });
        crowd.step(plan.navmesh, 1.0 / plan.rate, u32::MAX)?;
        self.frame += 1;
        Ok(())
    }

    pub(crate) fn seconds(&self) -> f64 {
        f64::from(self.frame) / f64::from(self.plan.rate)
    }

    /// The agents that are still there, by the index of their trips.
    pub(crate) fn agents(&self) -> impl Iterator<Item = (usize, CrowdAgent)> {
        self.present.iter().filter_map(|&(index, it)| Some((index, self.crowd.agent(it).ok()?)))
    }

    /// The agents that haven't arrived, and aren't about to leave.
    pub(crate) fn latecomers(&self) -> impl Iterator<Item = (usize, CrowdAgent)> {
        self.agents().filter(|(index, agent)| {
            agent.status != CrowdStatus::Arrived && !self.plan.leaves(*index, agent)
        })
    }
}

impl CrowdPlan<'_> {
    fn leaves(&self, trip: usize, agent: &CrowdAgent) -> bool {
        let grid = self.navmesh.grid();
        let gap = grid.up().to_y_up(self.trips[trip][1] - agent.position);
        self.leave_within.is_some_and(|distance| {
            let is_near = gap.x.hypot(gap.z) <= distance && gap.y.abs() < grid.agent_height();
            // The goal may be beside the navmesh, or the distance less than an agent's aim.
            let is_there =
                agent.status == CrowdStatus::Arrived && agent.distance_left < agent.radius;
            is_near || is_there
        })
    }
}
