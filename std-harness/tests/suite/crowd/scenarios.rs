//! Whole runs, judged by the agents' positions alone.

use trailcast::{BakeSettings, CrowdStatus, Vec3};
use trailcast_std::navmesh::load_all;

use super::at;
use crate::support::{
    bake_level,
    crowd_scenarios::{
        OurCrowd, OwnedNavMesh, RADIUS, Referee, SPEED, Scenario, Walker, block, distance_beside,
        rectangles, rooms,
    },
    data::read_level,
    floor, seeds, slope,
};

/// Checks that all arrive in `slack` times the scenario's time, with no overlap and no speeding.
#[track_caller]
fn judge<'a>(
    scenario: &'a Scenario,
    navmesh: &'a OwnedNavMesh,
    rate: f32,
    slack: f32,
) -> (Referee<'a>, OurCrowd<'a>) {
    let mut crowd = OurCrowd::new(scenario, navmesh);
    let mut referee = Referee::new(scenario, rate);
    referee.run(&mut crowd, slack * scenario.seconds);
    let Referee { arrived, seconds, worst_overlap, top_speed, .. } = referee;
    let figures = format!(
        "{} at {rate} Hz: {arrived} in {seconds:.1} s, overlap {worst_overlap:.4}, speed \
         {top_speed:.3}, jitter {:.2}",
        scenario.name,
        referee.jitter()
    );
    println!("{figures}");
    assert!(referee.have_all_arrived(), "{figures}");
    assert!(worst_overlap <= 1e-4 && top_speed <= 1.001 * SPEED, "{figures}");
    (referee, crowd)
}

fn meets_its_targets(scenario: &Scenario, navmesh: &OwnedNavMesh) {
    let (mut referee, mut crowd) = judge(scenario, navmesh, 30.0, 1.0);
    assert!(referee.jitter() <= scenario.jitter, "{}: {}", scenario.name, referee.jitter());

    (0..300).for_each(|_| referee.step(&mut crowd));
    assert!(referee.have_all_arrived() && referee.worst_overlap <= 1e-4, "{}", scenario.name);
    for (state, walker) in referee.states.iter().zip(&scenario.walkers) {
        let Some([position, velocity]) = *state else { continue };
        assert_eq!(velocity, Vec3::ZERO, "{}", scenario.name);
        assert!(walker.goal.is_some() || distance_beside(position, walker.start) <= 0.35);
    }
    assert!(crowd.crowd.agents().all(|(_, agent)| agent.status == CrowdStatus::Arrived));
}

fn copes_with_other_radii_and_rates(scenario: &Scenario, navmesh: &OwnedNavMesh, seed: u64) {
    judge(&scenario.clone().with_mixed_radii(seed), navmesh, 30.0, 1.5);
    judge(scenario, navmesh, 10.0, 1.5);
    judge(scenario, navmesh, 144.0, 1.5);
}

macro_rules! standard_scenarios {
    ($($name:ident)+) => {$(
        #[test]
        fn $name() {
            let mut all = Scenario::standard().into_iter();
            let scenario = all.find(|it| it.name == stringify!($name)).unwrap();
            let navmesh = scenario.bake();
            seeds(8).for_each(|seed| meets_its_targets(&scenario.clone().shifted(seed), &navmesh));
            for seed in seeds(2) {
                copes_with_other_radii_and_rates(&scenario.clone().shifted(seed), &navmesh, seed);
            }
        }
    )+};
}

standard_scenarios!(swap circle door exit cross gather idle lane);

fn real_navmesh(file: &str, scale: f64) -> OwnedNavMesh {
    load_all(bake_level(&read_level(file, scale), 32).set).unwrap()
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn a_thousand_agents_cross_pandora() {
    let navmesh = real_navmesh("pandora.obj", 0.125);
    let scenario = |seed| Scenario::roaming("pandora", &navmesh, 1000, seed);
    seeds(8).for_each(|seed| meets_its_targets(&scenario(seed), &navmesh));
    copes_with_other_radii_and_rates(&scenario(0), &navmesh, 0);
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn crowds_cross_the_other_real_levels() {
    let levels = [
        ("auster.obj", 0.125, 400),
        ("dutility.obj", 0.125, 100),
        ("steelribs.obj", 0.125, 100),
        ("dungeon.obj", 1.0, 100),
        ("nav_test.obj", 1.0, 150),
        ("undulating.obj", 1.0, 300),
    ];
    for (file, scale, agents) in levels {
        let navmesh = real_navmesh(file, scale);
        for seed in seeds(5) {
            judge(&Scenario::roaming(file, &navmesh, agents, seed), &navmesh, 30.0, 1.0);
        }
    }
}

fn all_arrive(scenario: &Scenario, settings: &BakeSettings) {
    let navmesh = scenario.bake_with(settings);
    for seed in seeds(4) {
        judge(&scenario.clone().shifted(seed), &navmesh, 30.0, 1.0);
    }
}

/// Each trip, and the same the other way.
fn both_ways(trips: impl Iterator<Item = [Vec3; 2]>) -> Vec<[Vec3; 2]> {
    trips.flat_map(|[from, to]| [[from, to], [to, from]]).collect()
}

#[test]
fn crowds_pass_on_stairs_that_lead_back_over_their_heads() {
    // The stairs climb away from a hall, and a gallery comes back over both.
    let tread = |step: u8| {
        let step = f32::from(step);
        floor([0.5 * step, 0.5 * step + 0.5], 0.25 * (step + 1.0), [-6.0, -1.0])
    };
    let level = [
        floor([-20.0, 0.0], 0.0, [-6.0, 6.0]),
        (0..16).flat_map(tread).collect(),
        slope([8.0, 14.0], [4.0, 4.0], [-6.0, 6.0]),
        floor([-20.0, 8.0], 4.0, [1.0, 6.0]),
        floor([-20.0, -2.0], 4.0, [-6.0, 1.0]),
    ];
    let trips = block(-8.0, [5, 4], 2.0).map(|start| [start, start + Vec3::new(0.0, 4.0, 0.0)]);
    let scenario = Scenario::new("stairs", level.concat(), both_ways(trips), 50.0);
    all_arrive(&scenario, &BakeSettings::default());
}

#[test]
fn crowds_jump_a_trench_both_ways() {
    let banks = rectangles(&[[[-20.0, -0.75], [-6.0, 6.0]], [[0.75, 20.0], [-6.0, 6.0]]]);
    let trips = block(-8.0, [3, 4], 2.0).map(|start| [start, at(-start.x, start.z)]);
    let mut settings = BakeSettings::default();
    settings.max_jump_length = 2.0;
    all_arrive(&Scenario::new("trench", banks, both_ways(trips), 60.0), &settings);
}

#[test]
fn a_crowd_drops_from_a_terrace_on_to_idle_agents() {
    let level = [floor([-20.0, 0.0], 3.0, [-6.0, 6.0]), floor([-2.0, 24.0], 0.0, [-8.0, 8.0])];
    let trip = |start: Vec3| [Vec3 { y: 3.0, ..start }, start + at(24.0, 0.0)];
    let mut scenario =
        Scenario::new("drop", level.concat(), block(-4.0, [5, 4], 2.0).map(trip), 45.0);
    let idle = |start| Walker { start, goal: None, radius: RADIUS };
    scenario.walkers.extend(block(2.5, [2, 8], 1.5).map(idle));
    let mut settings = BakeSettings::default();
    settings.max_drop = 4.0;
    all_arrive(&scenario, &settings);
}

#[test]
fn idle_agents_in_a_passage_wall_nobody_in() {
    let trips = block(-8.0, [2, 3], 2.0).map(|start| [start, start + at(22.0, 0.0)]);
    let mut scenario = Scenario::new("plug", rooms(3.0, 1.2), trips, 20.0);
    let idle = |x| Walker { start: at(x, 0.0), goal: None, radius: RADIUS };
    scenario.walkers.extend([-2.0, 0.0, 2.0].map(idle));
    all_arrive(&scenario, &BakeSettings::default());
}

#[test]
fn agents_get_out_of_a_dead_end_that_another_is_sent_into() {
    let level = rectangles(&[[[-12.0, 0.0], [-8.0, 8.0]], [[0.0, 8.0], [-1.2, 1.2]]]);
    let trips = [
        [at(6.0, 0.0), at(-9.0, 0.0)],
        [at(4.0, 0.0), at(-9.0, 3.0)],
        [at(-2.0, 0.0), at(6.0, 0.0)],
    ];
    let scenario = Scenario::new("dead end", level, trips, 25.0);
    all_arrive(&scenario, &BakeSettings::default());
}

#[test]
fn a_packed_crowd_changes_places_at_random() {
    let starts: Vec<Vec3> = block(11.0, [12, 12], 2.0).collect();
    let mut goals = starts.clone();
    fastrand::Rng::with_seed(1).shuffle(&mut goals);
    let trips = starts.into_iter().zip(goals).map(Into::into);
    let scenario = Scenario::new("shuffle", rectangles(&[[[-15.0, 15.0]; 2]]), trips, 40.0);
    all_arrive(&scenario, &BakeSettings::default());
}
