//! Times the streamer's steps on the largest real level while obstacles are added and moved, the
//! check of that level's stored tiles beside their bake, and the repathing of 1,000 agents over one
//! shared navmesh, on one thread and on two.

use std::{
    hint::black_box,
    thread,
    time::{Duration, Instant},
};

use trailcast::{
    BakeSettings, Baker, Corridor, Focus, LiveSize, NavMesh, NavMeshSize, Navigator, Obstacle,
    PathQuery, PathStatus, Streamer, StreamerSize, TileSet, Vec3,
};
use trailcast_benches::{is_timing, levels};
use trailcast_std::Level;

const TARGET_STEP_TIME: Duration = Duration::from_micros(250);
const AGENT_COUNT: usize = 1000;

struct StreamingRun {
    navmesh: NavMesh<Vec<u8>>,
    /// The duration of each step.
    times: Vec<Duration>,
    work: u64,
}

/// Streams a whole level in, then drops obstacles on it. Once there are 16, each replaces an
/// earlier one.
fn stream(level: &Level, budget: u32, obstacles: u64) -> StreamingRun {
    let mesh = level.mesh().expect("a sound level");
    let settings = BakeSettings::default();
    let foci = [Focus::over(level.bounds())];
    let baker = Baker::new(&settings, vec![0; 80 * 1024]).expect("sound settings");
    let tiles = baker.grid().tiles_in(&level.bounds()).count() as usize;
    let navmesh_size = NavMeshSize::new(tiles, 4096 * tiles);
    let streamer_size = StreamerSize::new(tiles, 16);
    let navmesh = NavMesh::new(baker.grid(), &navmesh_size, vec![0; navmesh_size.storage_bytes()])
        .expect("room");
    let mut streamer =
        Streamer::new(baker, &streamer_size, vec![0; streamer_size.storage_bytes()]).expect("room");
    let mut run = StreamingRun { navmesh, times: Vec::new(), work: 0 };
    let extent = run.navmesh.grid().tiles_in(&level.bounds());
    run.navmesh.set_extent(extent);
    for seed in 0..=obstacles {
        loop {
            let started = Instant::now();
            let progress = streamer.step(&mut run.navmesh, &mesh, &foci, budget).expect("a step");
            run.times.push(started.elapsed());
            run.work += u64::from(progress.work);
            if progress.is_settled {
                break;
            }
        }
        let obstacle = Obstacle::cylinder(
            run.navmesh.navigator().random_point(seed).expect("ground").position,
            0.8,
            2.0,
        );
        let earlier = streamer.obstacles().nth(seed as usize % 16).map(|(handle, _)| handle);
        match earlier {
            Some(handle) => streamer.replace_obstacle(handle, obstacle),
            None => streamer.add_obstacle(obstacle).map(drop),
        }
        .expect("room for an obstacle");
    }
    run
}

fn time_steps(name: &str, level: &Level) {
    let obstacles = if is_timing() { 1000 } else { 20 };
    let calibration = stream(level, 30_000, obstacles);
    let seconds_per_unit =
        calibration.times.iter().sum::<Duration>().as_secs_f64() / calibration.work as f64;
    let budget = (TARGET_STEP_TIME.as_secs_f64() / seconds_per_unit) as u32;
    let mut times = stream(level, budget, obstacles).times;
    times.sort_unstable();
    let [median, percentile_99, longest] =
        [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100].as_secs_f64() * 1e3);
    println!(
        "steps/{name}: a budget of {budget}; of {} steps, \
         half take under {median:.3} ms, 99% under {percentile_99:.3} and all under {longest:.3}",
        times.len()
    );
}

/// Times a streamer that finds a stored level unchanged, beside a bake from the same mesh. Both run
/// on one thread, and the check goes in steps of a frame's budget.
fn time_check(name: &str, level: &Level) {
    let mesh = level.mesh().expect("a sound level");
    let foci = [Focus::over(level.bounds())];
    let mut scratch = Vec::new();
    let mut round = || {
        let started = Instant::now();
        let set = TileSet::bake(
            &BakeSettings::default(),
            &mesh,
            &level.bounds(),
            Vec::new(),
            &mut scratch,
        );
        let baking = started.elapsed();
        let live = set.expect("a bake").into_live(&LiveSize::new(0, 0), |bytes| vec![0; bytes]);
        let (mut navmesh, mut streamer) = live.expect("room");
        let started = Instant::now();
        loop {
            let progress = streamer.step(&mut navmesh, &mesh, &foci, 60_000).expect("a step");
            assert_eq!(progress.baked, 0);
            if progress.is_settled {
                return [baking, started.elapsed()];
            }
        }
    };
    let rounds: Vec<[Duration; 2]> =
        (0..if is_timing() { 31 } else { 1 }).map(|_| round()).collect();
    let [baking, checking] = median_milliseconds(&rounds);
    println!(
        "check/{name}: checking takes {checking:.2} ms and baking {baking:.1}, which is {:.3} of it",
        checking / baking
    );
}

fn median_milliseconds(rounds: &[[Duration; 2]]) -> [f64; 2] {
    [0, 1].map(|column| {
        let mut times: Vec<Duration> = rounds.iter().map(|round| round[column]).collect();
        times.sort_unstable();
        times[times.len() / 2].as_secs_f64() * 1e3
    })
}

struct Agent {
    query: PathQuery,
    corridor: Corridor<Vec<u8>>,
}

/// Finds a route for every agent, and returns the total number of polygons on the routes.
fn repath(navigator: &Navigator<'_>, agents: &mut [Agent], threads: usize) -> usize {
    let repath_some = |agents: &mut [Agent]| {
        let mut scratch = vec![0; PathQuery::scratch_bytes(2048)];
        let repath_one = |agent: &mut Agent| {
            let route = navigator.find_route(&agent.query, &mut scratch).expect("a sound query");
            assert_eq!(agent.corridor.follow(navigator, &route), Ok(PathStatus::Complete));
            route.polygons.len()
        };
        agents.iter_mut().map(repath_one).sum::<usize>()
    };
    thread::scope(|scope| {
        let workers: Vec<_> = agents
            .chunks_mut(AGENT_COUNT / threads)
            .map(|agents| scope.spawn(|| repath_some(agents)))
            .collect();
        workers.into_iter().map(|worker| worker.join().expect("no panic")).sum()
    })
}

fn time_agents(name: &str, level: &Level) {
    let StreamingRun { navmesh, .. } = stream(level, u32::MAX, 0);
    let navigator = navmesh.navigator();
    let point = |seed: u64| navigator.random_point(seed).expect("ground");
    let pairs = (0..).map(|pair| [point(2 * pair), point(2 * pair + 1)]);
    let connected =
        pairs.filter(|[from, to]| navmesh.island(from.polygon) == navmesh.island(to.polygon));
    let agent = |[from, to]: [Vec3; 2]| Agent {
        query: PathQuery::new(from, to),
        corridor: Corridor::new(Vec3::ZERO, vec![0; Corridor::storage_bytes(256)]).expect("room"),
    };
    let mut agents: Vec<Agent> =
        connected.map(|ends| agent(ends.map(|end| end.position))).take(AGENT_COUNT).collect();
    assert_eq!(repath(&navigator, &mut agents, 1), repath(&navigator, &mut agents, 2));

    let mut time = |threads: usize| {
        let started = Instant::now();
        black_box(repath(&navigator, &mut agents, threads));
        started.elapsed()
    };
    let rounds: Vec<[Duration; 2]> =
        (0..if is_timing() { 31 } else { 1 }).map(|_| [1, 2].map(&mut time)).collect();
    let [one, two] = median_milliseconds(&rounds);
    println!(
        "repath/{name}: {AGENT_COUNT} agents take {one:.1} ms on one thread and {two:.1} on two, {:.2} times as fast",
        one / two
    );
}

fn main() {
    let real_levels = levels().into_iter().filter(|(name, _)| *name != "town");
    let (name, level) =
        real_levels.max_by_key(|(_, level)| level.indices().count()).expect("a level");
    time_steps(name, &level);
    time_check(name, &level);
    time_agents(name, &level);
}
