//! What the benchmarks share: their levels, and a fair way to compare two contenders.

#[cfg(feature = "recast")]
pub mod recast;
pub mod solids;

use std::{
    env,
    hint::black_box,
    path::PathBuf,
    time::{Duration, Instant},
};

use criterion::{Criterion, Throughput};
use trailcast::Vec3;
use trailcast_harness::{level::Level, read, sample};

/// The real levels if `TRAILCAST_DATA` is set, and otherwise the sample level.
pub fn levels() -> Vec<(&'static str, Level)> {
    const REAL: [(&str, f64); 5] = [
        ("nav_test", 1.0),
        ("dungeon", 1.0),
        ("undulating", 1.0),
        ("building", 1.0),
        ("pandora", 0.125),
    ];
    let Some(data) = env::var_os("TRAILCAST_DATA").map(PathBuf::from) else {
        eprintln!("TRAILCAST_DATA isn't set, so only the sample level is measured");
        return vec![("sample", sample::level())];
    };
    let read =
        |name: &str, scale: f64| read::level(&data.join(format!("levels/{name}.obj")), scale);
    REAL.map(|(name, scale)| (name, read(name, scale).expect("a level in TRAILCAST_DATA"))).into()
}

/// Origins and unit directions: from 0.2 to 2 above random points of the surface, uniformly aimed.
pub fn rays(level: &Level, count: usize) -> Vec<[Vec3; 2]> {
    let triangles: Vec<[Vec3; 3]> = level.triangles().collect();
    let mut total = 0.0;
    let mut add_area = |&[a, b, c]: &[Vec3; 3]| {
        total += f64::from((b - a).cross(c - a).length());
        total
    };
    let areas: Vec<f64> = triangles.iter().map(&mut add_area).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut ray = || {
        let pick = random.f64() * total;
        let [a, b, c] = triangles[areas.partition_point(|&area| area < pick)];
        let surface = a.lerp(b.lerp(c, random.f32()), random.f32().sqrt());
        let origin = surface + (b - a).cross(c - a).normalized()? * (0.2 + 1.8 * random.f32());
        let in_cube = Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0));
        Some([origin, in_cube.normalized().filter(|_| in_cube.length() <= 1.0)?])
    };
    std::iter::repeat_with(&mut ray).flatten().take(count).collect()
}

/// A way to answer a question with a number, or with nothing.
pub trait Answer<Question>: Fn(&Question) -> Option<f32> {}

impl<Question, F: Fn(&Question) -> Option<f32>> Answer<Question> for F {}

/// One kind of work, done by Trailcast and by a peer on each level.
pub struct Contest {
    work: String,
    peer: &'static str,
    /// Each level's seconds for one item: ours, and the peer's.
    times: Vec<(&'static str, [f64; 2])>,
}

impl Contest {
    /// A contest with no levels yet.
    pub fn new(work: impl Into<String>, peer: &'static str) -> Self {
        Self { work: work.into(), peer, times: Vec::new() }
    }

    /// Benchmarks both on one level. Each call of either does `items` of the work.
    ///
    /// Criterion times one and then the other, and a noisy machine drifts in between. So the ratio
    /// comes from further rounds in which they take turns.
    pub fn run(
        &mut self,
        criterion: &mut Criterion,
        level: &'static str,
        items: usize,
        mut contenders: [&mut dyn FnMut(); 2],
    ) {
        let mut was_run = false;
        let mut group = criterion.benchmark_group(format!("{}/{level}", self.work));
        group.throughput(Throughput::Elements(items as u64));
        for (name, contender) in ["trailcast", self.peer].into_iter().zip(&mut contenders) {
            group.bench_function(name, |bencher| {
                was_run = true;
                bencher.iter(&mut *contender);
            });
        }
        group.finish();
        if was_run && is_timing() {
            let rounds: Vec<[Duration; 2]> =
                (0..15).map(|_| contenders.each_mut().map(time)).collect();
            let median = |contender: usize| {
                let mut times: Vec<Duration> =
                    rounds.iter().map(|round| round[contender]).collect();
                times.sort_unstable();
                times[times.len() / 2].as_secs_f64() / items as f64
            };
            self.times.push((level, [median(0), median(1)]));
        }
    }

    /// Benchmarks two ways to answer the same questions, once they are seen to
    /// [agree](Self::check).
    pub fn ask<Question>(
        &mut self,
        criterion: &mut Criterion,
        level: &'static str,
        questions: &[Question],
        ours: impl Answer<Question>,
        theirs: impl Answer<Question>,
    ) {
        self.check(level, questions, &ours, &theirs);
        self.race(criterion, level, questions, ours, theirs);
    }

    /// Panics if over one answer in fifty differs. Some do, since a peer's grazing hits are rough.
    pub fn check<Question>(
        &self,
        level: &str,
        questions: &[Question],
        ours: impl Answer<Question>,
        theirs: impl Answer<Question>,
    ) {
        let differs = |question: &&Question| match (ours(question), theirs(question)) {
            (Some(ours), Some(theirs)) => (ours - theirs).abs() > 0.01 * (1.0 + ours.abs()),
            (ours, theirs) => ours.is_some() != theirs.is_some(),
        };
        let (wrong, answered) =
            (questions.iter().filter(differs).count(), questions.iter().filter_map(&ours).count());
        let Self { work, peer, .. } = self;
        assert!(
            wrong <= answered / 50 && answered > 0,
            "{work} on {level}: {wrong} of {answered} answers differ from {peer}'s"
        );
    }

    /// Benchmarks two ways to answer the same questions.
    pub fn race<Question>(
        &mut self,
        criterion: &mut Criterion,
        level: &'static str,
        questions: &[Question],
        ours: impl Answer<Question>,
        theirs: impl Answer<Question>,
    ) {
        let mut ours = || questions.iter().for_each(|question| _ = black_box(ours(question)));
        let mut theirs = || questions.iter().for_each(|question| _ = black_box(theirs(question)));
        self.run(criterion, level, questions.len(), [&mut ours, &mut theirs]);
    }

    /// Prints each level's times, and how many times the peer's speed Trailcast has.
    pub fn print(&self) {
        if self.times.is_empty() {
            return;
        }
        println!("\n{:<24}{:>12}{:>12}{:>8}", self.work, "trailcast", self.peer, "speed");
        for &(level, [ours, theirs]) in &self.times {
            let [shown_ours, shown_theirs] = [ours, theirs].map(Duration::from_secs_f64);
            println!(
                "  {level:<22}{shown_ours:>12.1?}{shown_theirs:>12.1?}{:>7.2}x",
                theirs / ours
            );
        }
        let logarithms = self.times.iter().map(|(_, [ours, theirs])| (theirs / ours).ln());
        println!(
            "  {:<46}{:>7.2}x",
            "geometric mean",
            (logarithms.sum::<f64>() / self.times.len() as f64).exp()
        );
    }
}

/// Contests with one peer, found by name and printed in the order of their first use.
pub struct Contests {
    peer: &'static str,
    all: Vec<Contest>,
}

impl Contests {
    /// None yet.
    pub fn new(peer: &'static str) -> Self {
        Self { peer, all: Vec::new() }
    }

    /// The contest at this work.
    pub fn at(&mut self, work: &str) -> &mut Contest {
        let index = self.all.iter().position(|contest| contest.work == work).unwrap_or_else(|| {
            self.all.push(Contest::new(work, self.peer));
            self.all.len() - 1
        });
        &mut self.all[index]
    }

    /// Prints each.
    pub fn print(&self) {
        self.all.iter().for_each(Contest::print);
    }
}

/// Criterion, with runs short enough to do every level in a few minutes.
pub fn criterion() -> Criterion {
    let quick = Criterion::default()
        .sample_size(10)
        .nresamples(1001)
        .warm_up_time(Duration::from_millis(100));
    quick.measurement_time(Duration::from_millis(500)).configure_from_args()
}

/// Whether this is `cargo bench`, and not a smoke run by `cargo test`.
pub fn is_timing() -> bool {
    env::args().any(|argument| argument == "--bench")
        && !env::args().any(|argument| argument == "--test")
}

fn time(work: &mut &mut dyn FnMut()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}
