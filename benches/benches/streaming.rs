//! A living navmesh on the largest real level: how long the streamer's steps take while obstacles come
//! and go, and how fast 1,000 agents repath over one shared navmesh from one thread and from two.

use std::{
    hint::black_box,
    thread,
    time::{Duration, Instant},
};

use trailcast::{
    BakeSettings, Baker, Corridor, Focus, NavMesh, NavMeshSize, Navigator, Obstacle, PathQuery,
    PathStatus, Streamer, StreamerSize, Vec3,
};
use trailcast_benches::{is_timing, levels};
use trailcast_harness::level::Level;

const STEP_AIM: Duration = Duration::from_micros(250);
const AGENTS: usize = 1000;

struct Run {
    navmesh: NavMesh<Vec<u8>>,
    /// Of each step that had work left for the next, or finished some.
    times: Vec<Duration>,
    work: u64,
}

/// Streams a whole level in, and then drops obstacles on it, each in place of an earlier one.
fn stream(level: &Level, budget: u32, obstacles: u64) -> Run {
    let mesh = level.mesh().expect("a sound level");
    let settings = BakeSettings::default();
    let foci = [Focus::over(level.bounds())];
    let baker = Baker::new(&settings, vec![0; 64 * 1024]).expect("sound settings");
    let tiles = baker.grid().tiles_in(&level.bounds()).count() as usize;
    let room = NavMeshSize::new(tiles, 4096 * tiles);
    let size = StreamerSize::new(tiles, 16);
    let navmesh = NavMesh::new(baker.grid(), &room, vec![0; room.storage_bytes()]).expect("room");
    let mut streamer = Streamer::new(baker, &size, vec![0; size.storage_bytes()]).expect("room");
    let mut run = Run { navmesh, times: Vec::new(), work: 0 };
    run.navmesh.set_extent(streamer.grid().tiles_in(&level.bounds()));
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
    let trial = stream(level, 30_000, obstacles);
    let seconds_a_unit = trial.times.iter().sum::<Duration>().as_secs_f64() / trial.work as f64;
    let budget = (STEP_AIM.as_secs_f64() / seconds_a_unit) as u32;
    let mut times = stream(level, budget, obstacles).times;
    times.sort_unstable();
    let [median, nearly_all, all] =
        [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100].as_secs_f64() * 1e3);
    println!(
        "steps/{name}: a budget of {budget}; of {} steps, \
         half take under {median:.3} ms, 99% under {nearly_all:.3} and all under {all:.3}",
        times.len()
    );
}

struct Agent {
    query: PathQuery,
    corridor: Corridor<Vec<u8>>,
}

/// Returns the polygons on all the agents' routes.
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
            .chunks_mut(AGENTS / threads)
            .map(|agents| scope.spawn(|| repath_some(agents)))
            .collect();
        workers.into_iter().map(|worker| worker.join().expect("no panic")).sum()
    })
}

fn time_agents(name: &str, level: &Level) {
    let Run { navmesh, .. } = stream(level, u32::MAX, 0);
    let navigator = navmesh.navigator();
    let point = |seed: u64| navigator.random_point(seed).expect("ground");
    let pairs = (0..).map(|pair| [point(2 * pair), point(2 * pair + 1)]);
    let joined =
        pairs.filter(|[from, to]| navmesh.island(from.polygon) == navmesh.island(to.polygon));
    let agent = |[from, to]: [Vec3; 2]| Agent {
        query: PathQuery::new(from, to),
        corridor: Corridor::new(Vec3::ZERO, vec![0; Corridor::storage_bytes(256)]).expect("room"),
    };
    let mut agents: Vec<Agent> =
        joined.map(|ends| agent(ends.map(|end| end.position))).take(AGENTS).collect();
    assert_eq!(repath(&navigator, &mut agents, 1), repath(&navigator, &mut agents, 2));

    let mut time = |threads: usize| {
        let started = Instant::now();
        black_box(repath(&navigator, &mut agents, threads));
        started.elapsed()
    };
    let rounds: Vec<[Duration; 2]> =
        (0..if is_timing() { 31 } else { 1 }).map(|_| [1, 2].map(&mut time)).collect();
    let [one, two] = [0, 1].map(|column| {
        let mut times: Vec<Duration> = rounds.iter().map(|round| round[column]).collect();
        times.sort_unstable();
        times[times.len() / 2].as_secs_f64() * 1e3
    });
    println!(
        "repath/{name}: {AGENTS} agents take {one:.1} ms on one thread and {two:.1} on two, {:.2} times as fast",
        one / two
    );
}

fn main() {
    let given = levels().into_iter().filter(|(name, _)| *name != "town");
    let (name, level) = given.max_by_key(|(_, level)| level.indices().count()).expect("a level");
    time_steps(name, &level);
    time_agents(name, &level);
}
