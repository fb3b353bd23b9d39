//! Runs the standard crowd scenarios beside DetourCrowd, and gives each one's arrivals and overlap with its
//! speed. Then it times a crowd of ten times the agents.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../std-harness/tests/suite/support/crowd_scenarios.rs"]
mod crowd_scenarios;

use std::time::{Duration, Instant};

use crowd_scenarios::{OurCrowd, OwnedNavMesh, Referee, Scenario, Simulation, block, rectangles};
use trailcast::Vec3;
use trailcast_benches::{Bench, OURS, bake_level, is_timing, levels};
use trailcast_std::navmesh::load_all;

const RATE: f32 = 30.0;

/// A crowd, and the time that its steps have taken.
struct Timed<'a>(Box<dyn Simulation + 'a>, Duration);

impl Simulation for Timed<'_> {
    fn step(&mut self, seconds: f32) {
        let started = Instant::now();
        self.0.step(seconds);
        self.1 += started.elapsed();
    }

    fn position(&self, agent: usize) -> Vec3 {
        self.0.position(agent)
    }

    fn remove(&mut self, agent: usize) {
        self.0.remove(agent);
    }
}

/// One implementation's run of a scenario.
struct Run<'a> {
    name: &'static str,
    crowd: Timed<'a>,
    referee: Referee<'a>,
}

impl<'a> Run<'a> {
    fn new(name: &'static str, scenario: &'a Scenario, crowd: impl Simulation + 'a) -> Self {
        Self {
            name,
            crowd: Timed(Box::new(crowd), Duration::ZERO),
            referee: Referee::new(scenario, RATE),
        }
    }

    fn nanoseconds_an_agent_step(&self) -> f64 {
        self.crowd.1.as_secs_f64() * 1e9 / self.referee.agent_steps as f64
    }
}

/// The runs take turns, a second at a time, so that the machine's drift falls on all alike.
fn run_in_turns(runs: &mut [Run<'_>], seconds: f32) {
    for second in 1..=if is_timing() { seconds as u16 } else { 1 } {
        runs.iter_mut().for_each(|run| run.referee.run(&mut run.crowd, second.into()));
    }
}

fn main() {
    let mut bench = Bench::default();
    for scenario in Scenario::standard() {
        compare(&mut bench, &scenario.bake(), &scenario.shifted(1));
    }
    if let Some((name, level)) = levels().into_iter().find(|(name, _)| *name == "pandora") {
        let navmesh = load_all(bake_level(&level, 1).set).expect("room");
        compare(&mut bench, &navmesh, &Scenario::roaming(name, &navmesh, 1000, 1));
    }

    let scenarios = [[40, 25], [100, 100]].map(milling);
    let navmeshes = scenarios.each_ref().map(Scenario::bake);
    let mut runs = [("small", 0), ("ten times", 1)].map(|(name, size)| {
        Run::new(name, &scenarios[size], OurCrowd::new(&scenarios[size], &navmeshes[size]))
    });
    run_in_turns(&mut runs, scenarios[0].seconds);
    for run in runs {
        bench.record("growth of a crowd", "field", run.name, run.nanoseconds_an_agent_step());
    }
}

fn compare(bench: &mut Bench, navmesh: &OwnedNavMesh, scenario: &Scenario) {
    let mut runs = Vec::from([Run::new(OURS, scenario, OurCrowd::new(scenario, navmesh))]);
    runs.extend(peer::runs(navmesh, scenario));
    run_in_turns(&mut runs, scenario.seconds);
    for run @ Run { name, referee, .. } in &runs {
        bench.record("crowd step", scenario.name, name, run.nanoseconds_an_agent_step());
        println!(
            "{:8}{name:12}{:5} of {:4} arrived in {:5.1} s; overlap {:5.1}%, top speed {:4.1}, jitter {:4.1}",
            scenario.name,
            referee.arrived,
            scenario.walkers.len(),
            referee.seconds,
            100.0 * referee.worst_overlap,
            referee.top_speed,
            referee.jitter(),
        );
    }
}

/// Agents 3 apart on a field, in no order, each with a goal 30 away in any direction that is on it.
fn milling(counts: [u16; 2]) -> Scenario {
    let [x, z] = counts.map(|count| 1.5 * f32::from(count));
    let mut rng = fastrand::Rng::with_seed(1);
    let mut starts: Vec<Vec3> = block(x - 1.5, counts, 3.0).collect();
    rng.shuffle(&mut starts);
    let trip = |start: Vec3| loop {
        let (sin, cos) = (rng.f32() * std::f32::consts::TAU).sin_cos();
        let goal = start + Vec3::new(cos, 0.0, sin) * 30.0;
        if goal.x.abs() < x && goal.z.abs() < z {
            return [start, goal];
        }
    };
    let field = rectangles(&[[x, z].map(|half| [-half - 3.0, half + 3.0])]);
    Scenario::new("field", field, starts.into_iter().map(trip), 10.0)
}

#[cfg(feature = "recast")]
mod peer {
    use trailcast::Vec3;
    use trailcast_benches::peers::detour_crowd::{AgentSettings, DetourCrowd};
    use trailcast_std::export::detour::{self, PolygonFlagRules};

    use super::{
        OwnedNavMesh, Run, Scenario, Simulation,
        crowd_scenarios::{ACCELERATION, RADIUS, SPEED},
    };

    impl Simulation for DetourCrowd {
        fn step(&mut self, seconds: f32) {
            self.step(seconds);
        }

        fn position(&self, agent: usize) -> Vec3 {
            self.position(agent)
        }

        fn remove(&mut self, agent: usize) {
            self.remove(agent);
        }
    }

    /// DetourCrowd on our polygons, with the demo's query range and with a short one.
    pub(super) fn runs<'a>(navmesh: &OwnedNavMesh, scenario: &'a Scenario) -> [Run<'a>; 2] {
        let export = detour::write(navmesh, &PolygonFlagRules::default()).expect("an export");
        let trips: Vec<_> = scenario.walkers.iter().map(|it| (it.start, it.goal)).collect();
        [("DetourCrowd", 12.0), ("4 radii", 4.0)].map(|(name, query_radii)| {
            let height = navmesh.grid().agent_height();
            let settings = AgentSettings {
                radius: RADIUS,
                height,
                speed: SPEED,
                acceleration: ACCELERATION,
                query_radii,
            };
            Run::new(
                name,
                scenario,
                DetourCrowd::new(&export, &settings, &trips).expect("a sound export"),
            )
        })
    }
}

#[cfg(not(feature = "recast"))]
mod peer {
    use super::{OwnedNavMesh, Run, Scenario};

    pub(super) fn runs<'a>(_: &OwnedNavMesh, _: &'a Scenario) -> [Run<'a>; 0] {
        []
    }
}
