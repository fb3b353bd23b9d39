//! The standard crowd scenarios, and a referee that judges any crowd by its agents' positions alone.

use trailcast::{
    Aabb, BakeSettings, Crowd, CrowdAgentSettings, CrowdHandle, CrowdSize, NavMesh, NavMeshSize,
    TileSet, Triangle, Vec3,
};

pub(crate) const RADIUS: f32 = 0.6;
pub(crate) const SPEED: f32 = 3.5;
pub(crate) const ACCELERATION: f32 = 8.0;

/// The default agent's. Two whose feet are this far apart in height pass over each other.
const HEIGHT: f32 = 2.0;

pub(crate) type OwnedNavMesh = NavMesh<Vec<u8>, Vec<u8>>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Walker {
    pub(crate) start: Vec3,
    /// `None` for one that is idle.
    pub(crate) goal: Option<Vec3>,
    pub(crate) radius: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Scenario {
    pub(crate) name: &'static str,
    pub(crate) floor: Vec<Triangle>,
    pub(crate) walkers: Vec<Walker>,
    pub(crate) arrival_distance: f32,
    /// Whether an agent is removed once it is that near its goal.
    pub(crate) leaves: bool,
    /// The most time that the arrival of all may take, and the most mean acceleration.
    pub(crate) seconds: f32,
    pub(crate) jitter: f32,
}

/// Two triangles for each of some rectangles, given as ranges of x and of z.
pub(crate) fn rectangles(ranges: &[[[f32; 2]; 2]]) -> Vec<Triangle> {
    let halves = |&[x, z]: &[[f32; 2]; 2]| {
        let [a, b, c, d] = [[0, 0], [0, 1], [1, 1], [1, 0]].map(|[i, j]| [x[i], 0.0, z[j]]);
        [Triangle::new([a, b, c]), Triangle::new([a, c, d])]
    };
    ranges.iter().flat_map(halves).collect()
}

fn field(x: f32, z: f32) -> Vec<Triangle> {
    rectangles(&[[[-x, x], [-z, z]]])
}

/// Two rooms, joined by a passage of these half sizes.
pub(crate) fn rooms(x: f32, z: f32) -> Vec<Triangle> {
    rectangles(&[[[-36.0, -x], [-15.0, 15.0]], [[x, 36.0], [-15.0, 15.0]], [[-x, x], [-z, z]]])
}

/// Columns from `front` backwards along x, and rows that are centred on the x axis.
pub(crate) fn block(
    front: f32,
    [columns, rows]: [u16; 2],
    spacing: f32,
) -> impl Iterator<Item = Vec3> + Clone {
    (0..columns * rows).map(move |index| {
        let across = f32::from(index % rows) - 0.5 * f32::from(rows - 1);
        Vec3::new(front - f32::from(index / rows) * spacing, 0.0, across * spacing)
    })
}

/// A block 2 apart from 12 outwards on each side, each of whose agents goes straight ahead.
fn opposed(quarter_turns: &[u8], counts: [u16; 2], ahead: f32) -> Vec<[Vec3; 2]> {
    let turn = |point: Vec3, turns: u8| (0..turns).fold(point, |it, _| Vec3::new(-it.z, 0.0, it.x));
    let trips = block(-12.0, counts, 2.0).map(|start| [start, start + Vec3::new(ahead, 0.0, 0.0)]);
    let side = |&turns: &u8| trips.clone().map(move |trip| trip.map(|point| turn(point, turns)));
    quarter_turns.iter().flat_map(side).collect()
}

impl Scenario {
    pub(crate) fn new(
        name: &'static str,
        floor: Vec<Triangle>,
        trips: impl IntoIterator<Item = [Vec3; 2]>,
        seconds: f32,
    ) -> Self {
        let walker = |[start, goal]: [Vec3; 2]| Walker { start, goal: Some(goal), radius: RADIUS };
        let walkers = trips.into_iter().map(walker).collect();
        Self { name, floor, walkers, arrival_distance: 0.6, leaves: false, seconds, jitter: 4.0 }
    }

    /// All that need no level file.
    pub(crate) fn standard() -> [Self; 8] {
        let x = |x: f32| Vec3::new(x, 0.0, 0.0);
        let round_circle = (0..100_u8).map(|index| {
            let (sin, cos) = (f64::from(index) * std::f64::consts::TAU / 100.0).sin_cos();
            [30.0, -30.0].map(|radius| Vec3::new((radius * cos) as f32, 0.0, (radius * sin) as f32))
        });
        let crossroads = [field(39.0, 6.0), field(6.0, 39.0)].concat();
        let to_exit = block(-6.0, [20, 10], 1.5).map(|start| [start, x(12.0)]);
        let to_middle = block(-15.0, [10, 20], 2.0).map(|start| [start, x(15.0)]);
        let mut idle = Self::new("idle", field(18.0, 7.8), [[x(-15.0), x(15.0)]], 12.0);
        let standing = |start| Walker { start, goal: None, radius: RADIUS };
        idle.walkers.extend(block(6.75, [10, 10], 1.5).map(standing));
        [
            Self::new("swap", field(12.0, 1.8), [[x(-9.0), x(9.0)], [x(9.0), x(-9.0)]], 6.0),
            Self::new("circle", field(36.0, 36.0), round_circle, 36.0),
            Self::new("door", rooms(1.2, 1.8), opposed(&[0, 2], [5, 10], 32.0), 55.0),
            Self::new("exit", rooms(1.2, 1.8), to_exit, 70.0).leaving_within(3.0),
            Self::new("cross", crossroads, opposed(&[0, 1, 2, 3], [10, 5], 42.0), 45.0),
            Self {
                arrival_distance: 12.0,
                ..Self::new("gather", field(36.0, 36.0), to_middle, 28.0)
            },
            idle,
            Self::new("lane", rooms(3.0, 1.2), opposed(&[0, 2], [2, 5], 26.0), 25.0),
        ]
    }

    /// Random trips on the largest island of a level, from starts at least 1.3 apart.
    pub(crate) fn roaming(
        name: &'static str,
        navmesh: &OwnedNavMesh,
        agents: usize,
        seed: u64,
    ) -> Self {
        let navigator = navmesh.navigator();
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut anywhere = std::iter::repeat_with(|| navigator.random_point(rng.u64(..)).unwrap());
        let mut shares = std::collections::BTreeMap::new();
        for point in anywhere.by_ref().take(2000) {
            *shares.entry(navmesh.island(point.polygon)).or_insert(0) += 1;
        }
        let (largest, _) = shares.into_iter().max_by_key(|&(_, share)| share).unwrap();
        let mut points =
            anywhere.filter(|it| navmesh.island(it.polygon) == largest).map(|it| it.position);
        let mut trips: Vec<[Vec3; 2]> = Vec::new();
        while trips.len() < agents {
            let trip = [(); 2].map(|()| points.next().unwrap());
            if trips.iter().all(|other| distance_beside(other[0], trip[0]) >= 1.3) {
                trips.push(trip);
            }
        }
        Self { jitter: 6.0, ..Self::new(name, Vec::new(), trips, 160.0).leaving_within(0.6) }
    }

    pub(crate) fn leaving_within(self, arrival_distance: f32) -> Self {
        Self { arrival_distance, leaves: true, ..self }
    }

    /// Shifts each start by up to 5 cm, unless the seed is 0.
    pub(crate) fn shifted(mut self, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        for walker in self.walkers.iter_mut().filter(|_| seed != 0) {
            walker.start += Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * 0.07;
        }
        self
    }

    /// Gives each agent a radius from 0.3 to 0.9, or as large as its start and its goal have room for.
    pub(crate) fn with_mixed_radii(mut self, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        self.walkers.iter_mut().for_each(|walker| walker.radius = 0.3);
        for index in 0..self.walkers.len() {
            let own = self.walkers[index];
            let others = self.walkers.iter().enumerate().filter(|&(other, _)| other != index);
            let room =
                others.map(|(_, other)| distance_beside(own.start, other.start) - other.radius);
            self.walkers[index].radius =
                room.fold(0.3 + 0.6 * rng.f32(), |it, room| it.min(room - 0.01));
        }
        self
    }

    pub(crate) fn bake(&self) -> OwnedNavMesh {
        self.bake_with(&BakeSettings::default())
    }

    pub(crate) fn bake_with(&self, settings: &BakeSettings) -> OwnedNavMesh {
        let bounds = Aabb::around(self.floor.iter().flat_map(|triangle| triangle.corners));
        let tiles =
            TileSet::bake(settings, &self.floor[..], &bounds, Vec::new(), &mut Vec::new()).unwrap();
        let size = NavMeshSize::of(&tiles).with_portal_table(tiles.portal_count());
        let mut navmesh =
            NavMesh::with_tile_set(tiles, &size, vec![0; size.storage_bytes()]).unwrap();
        navmesh.load_all().unwrap();
        navmesh
    }
}

/// The distance on the ground plane, or infinity if one point is a storey above the other.
pub(crate) fn distance_beside(first: Vec3, second: Vec3) -> f32 {
    let gap = first - second;
    if gap.y.abs() < HEIGHT { (gap.x * gap.x + gap.z * gap.z).sqrt() } else { f32::INFINITY }
}

/// A crowd whose agents are numbered as a scenario's walkers are.
pub(crate) trait Simulation {
    fn step(&mut self, seconds: f32);
    fn position(&self, agent: usize) -> Vec3;
    fn remove(&mut self, agent: usize);
}

pub(crate) struct OurCrowd<'a> {
    pub(crate) navmesh: &'a OwnedNavMesh,
    pub(crate) crowd: Crowd<Vec<u8>>,
    pub(crate) agents: Vec<CrowdHandle>,
}

impl<'a> OurCrowd<'a> {
    /// The budget for planning in each second.
    const NODES_A_SECOND: f32 = 60_000.0;

    pub(crate) fn new(scenario: &Scenario, navmesh: &'a OwnedNavMesh) -> Self {
        let size = CrowdSize::new(scenario.walkers.len(), navmesh.search_scratch_bytes());
        let mut crowd =
            Crowd::new(navmesh.grid(), &size, vec![0xa5; size.storage_bytes()]).unwrap();
        let add = |walker: &Walker| {
            let settings = CrowdAgentSettings::new(walker.radius, SPEED, ACCELERATION);
            let agent = crowd.add(walker.start, &settings).unwrap();
            walker.goal.into_iter().for_each(|goal| crowd.send_to(agent, goal).unwrap());
            agent
        };
        let agents = scenario.walkers.iter().map(add).collect();
        Self { navmesh, crowd, agents }
    }
}

impl Simulation for OurCrowd<'_> {
    fn step(&mut self, seconds: f32) {
        self.crowd.step(self.navmesh, seconds, (Self::NODES_A_SECOND * seconds) as u32).unwrap();
    }

    fn position(&self, agent: usize) -> Vec3 {
        self.crowd.agent(self.agents[agent]).unwrap().position
    }

    fn remove(&mut self, agent: usize) {
        self.crowd.remove(self.agents[agent]).unwrap();
    }
}

/// Watches a run, and keeps its figures.
#[derive(Clone, Debug)]
pub(crate) struct Referee<'a> {
    scenario: &'a Scenario,
    rate: f32,
    /// Each agent's position and velocity, until it leaves.
    pub(crate) states: Vec<Option<[Vec3; 2]>>,
    pub(crate) seconds: f32,
    /// The agents that have left, are at their goals or have none.
    pub(crate) arrived: usize,
    /// As a share of the two radii.
    pub(crate) worst_overlap: f32,
    pub(crate) top_speed: f32,
    /// Over all steps, the agents that took part and the sum of their accelerations.
    pub(crate) agent_steps: u64,
    accelerations: f64,
}

impl<'a> Referee<'a> {
    pub(crate) fn new(scenario: &'a Scenario, rate: f32) -> Self {
        Self {
            scenario,
            rate,
            states: scenario
                .walkers
                .iter()
                .map(|walker| Some([walker.start, Vec3::ZERO]))
                .collect(),
            seconds: 0.0,
            arrived: 0,
            worst_overlap: 0.0,
            top_speed: 0.0,
            agent_steps: 0,
            accelerations: 0.0,
        }
    }

    pub(crate) fn have_all_arrived(&self) -> bool {
        self.arrived == self.states.len()
    }

    /// The agents' mean acceleration.
    pub(crate) fn jitter(&self) -> f32 {
        (self.accelerations / self.agent_steps.max(1) as f64) as f32
    }

    /// Steps until all are at their goals at once, or until the time is up.
    pub(crate) fn run(&mut self, crowd: &mut impl Simulation, until_seconds: f32) {
        while !self.have_all_arrived() && self.seconds < until_seconds {
            self.step(crowd);
        }
    }

    pub(crate) fn step(&mut self, crowd: &mut impl Simulation) {
        crowd.step(1.0 / self.rate);
        self.seconds += 1.0 / self.rate;
        self.arrived = 0;
        for (agent, (state, walker)) in
            self.states.iter_mut().zip(&self.scenario.walkers).enumerate()
        {
            if let Some([before, last_velocity]) = *state {
                let position = crowd.position(agent);
                let velocity = Vec3 { y: 0.0, ..position - before } * self.rate;
                self.agent_steps += 1;
                self.accelerations += f64::from(velocity.distance(last_velocity) * self.rate);
                self.top_speed = self.top_speed.max(velocity.length());
                let is_near =
                    |goal| distance_beside(position, goal) <= self.scenario.arrival_distance;
                *state = Some([position, velocity]);
                if !walker.goal.is_none_or(is_near) {
                    continue;
                } else if self.scenario.leaves && walker.goal.is_some() {
                    crowd.remove(agent);
                    *state = None;
                }
            }
            self.arrived += 1;
        }
        self.worst_overlap = self.worst_overlap.max(self.overlap());
    }

    fn overlap(&self) -> f32 {
        let agents = self.states.iter().zip(&self.scenario.walkers);
        let mut discs: Vec<(Vec3, f32)> =
            agents.filter_map(|(it, walker)| Some(((*it)?[0], walker.radius))).collect();
        discs.sort_unstable_by(|left, right| left.0.x.total_cmp(&right.0.x));
        let widest = discs.iter().map(|disc| disc.1).fold(0.0, f32::max);
        let mut worst = 0.0_f32;
        for (index, &(center, radius)) in discs.iter().enumerate() {
            for &(other, its_radius) in
                discs[index + 1..].iter().take_while(|it| it.0.x - center.x < 2.0 * widest)
            {
                worst = worst.max(1.0 - distance_beside(center, other) / (radius + its_radius));
            }
        }
        worst
    }
}
