//! Crowds: that all arrive and none overlap, and that they take orders and follow a changing level.

mod changes;
mod edits;
mod links;
mod orders;
mod planning;
mod scenarios;

use trailcast::{
    Crowd, CrowdAgent, CrowdAgentSettings, CrowdEvent, CrowdHandle, CrowdSize, CrowdStatus,
    NavFilter, NavMesh, Storage, Vec3,
};

use crate::support::crowd_scenarios::{
    ACCELERATION, OwnedNavMesh, RADIUS, SPEED, Scenario, distance_beside, rectangles,
};

const PERSON: CrowdAgentSettings = CrowdAgentSettings::new(RADIUS, SPEED, ACCELERATION);
const FRAME: f32 = 1.0 / 30.0;

fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

/// A level square that reaches so far from the origin.
fn field(half_side: f32) -> OwnedNavMesh {
    Scenario::new("field", rectangles(&[[[-half_side, half_side]; 2]]), [], 0.0).bake()
}

/// A crowd that checks, at each step, that no overlap is made or deepened.
#[derive(Clone)]
struct CheckedCrowd {
    crowd: Crowd<Vec<u8>>,
    events: Vec<(CrowdHandle, CrowdEvent)>,
}

impl CheckedCrowd {
    fn new(navmesh: &NavMesh<impl Storage, impl Storage>, agents: usize) -> Self {
        Self::with_size(navmesh, &CrowdSize::new(agents, 100_000))
    }

    fn with_size(navmesh: &NavMesh<impl Storage, impl Storage>, size: &CrowdSize) -> Self {
        let crowd = Crowd::new(navmesh.grid(), size, vec![0xa5; size.storage_bytes()]).unwrap();
        Self { crowd, events: Vec::new() }
    }

    fn send(&mut self, from: Vec3, to: Vec3) -> CrowdHandle {
        self.send_as(&PERSON, from, to)
    }

    fn send_as(&mut self, settings: &CrowdAgentSettings, from: Vec3, to: Vec3) -> CrowdHandle {
        let agent = self.crowd.add(from, settings).unwrap();
        self.crowd.send_to(agent, to).unwrap();
        agent
    }

    fn agent(&self, agent: CrowdHandle) -> CrowdAgent {
        self.crowd.agent(agent).unwrap()
    }

    fn states(&self) -> Vec<CrowdAgent> {
        self.crowd.agents().map(|(_, agent)| agent).collect()
    }

    /// How deep each pair of agents overlaps.
    fn overlaps(&self) -> Vec<f32> {
        let states = self.states();
        let pairs = (0..states.len()).flat_map(|first| (0..first).map(move |it| [first, it]));
        let depth = |[first, second]: [CrowdAgent; 2]| {
            first.radius + second.radius - distance_beside(first.position, second.position)
        };
        pairs.map(|pair| depth(pair.map(|index| states[index])).max(0.0)).collect()
    }

    #[track_caller]
    fn run(&mut self, navmesh: &NavMesh<impl Storage, impl Storage>, seconds: f32) {
        self.run_with(navmesh, &[()], seconds);
    }

    #[track_caller]
    fn run_with(
        &mut self,
        navmesh: &NavMesh<impl Storage, impl Storage>,
        filters: &[impl NavFilter],
        seconds: f32,
    ) {
        // Agents that have no ground snap to it first, which is no move of theirs.
        self.crowd.step_with(navmesh, filters, 0.0, 1).unwrap();
        let mut before = self.overlaps();
        for _ in 0..(seconds / FRAME).round() as u32 {
            self.crowd.step_with(navmesh, filters, FRAME, 2000).unwrap();
            self.events.extend(self.crowd.events());
            let after = self.overlaps();
            assert!(after.iter().zip(before).all(|(&after, before)| after <= before + 1e-4));
            before = after;
        }
    }

    #[track_caller]
    fn assert_arrived(&self, agent: CrowdHandle, goal: Vec3) {
        let state = self.agent(agent);
        let is_there = distance_beside(state.position, goal) < 0.35;
        assert!(is_there && state.status == CrowdStatus::Arrived, "{state:?}, not at {goal:?}");
    }
}
