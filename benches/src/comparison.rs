//! A fair way to compare: check the answers, and then take turns.

use std::{
    env,
    fs::OpenOptions,
    hint::black_box,
    io::Write,
    time::{Duration, Instant},
};

use criterion::{Criterion, Throughput};

use crate::figures::{
    Figure, {self},
};

/// Trailcast's name among the entrants.
pub const OURS: &str = "Trailcast";

/// Names a file to which the figures are added.
const FIGURES: &str = "TRAILCAST_FIGURES";

/// A way to answer a question with a number, or with nothing.
pub trait Answer<Question> {
    /// One answer.
    fn answer(&self, question: &Question) -> Option<f32>;

    /// What is timed. Behind `dyn`, it keeps that indirection out of the loop.
    fn answer_all(&self, questions: &[Question]) {
        questions.iter().for_each(|question| _ = black_box(self.answer(question)));
    }
}

impl<Question, F: Fn(&Question) -> Option<f32>> Answer<Question> for F {
    #[inline]
    fn answer(&self, question: &Question) -> Option<f32> {
        self(question)
    }
}

/// Named ways to answer. The first is ours, and the others are compared with it.
pub type Entrants<'a, Question> = [(&'static str, &'a dyn Answer<Question>)];

/// How closely answers must agree.
#[derive(Clone, Copy)]
pub struct Agreement {
    /// Two answers are the same within this share of one more than ours.
    pub tolerance: f32,
    /// Of this many answers, one may differ.
    pub one_in: usize,
}

impl Agreement {
    /// Only rays that leak between a peer's triangles differ.
    pub const RAYS: Self = Self { tolerance: 1e-3, one_in: 10_000 };
    /// A peer's grazing hits are rough.
    pub const SOLIDS: Self = Self { tolerance: 0.01, one_in: 50 };

    /// Panics unless each peer's answers agree with ours.
    pub fn check<Question>(
        self,
        title: &str,
        questions: &[Question],
        entrants: &Entrants<'_, Question>,
    ) {
        let ours: Vec<Option<f32>> =
            questions.iter().map(|question| entrants[0].1.answer(question)).collect();
        let answered = ours.iter().flatten().count();
        for (name, peer) in &entrants[1..] {
            let differs = |&(question, &ours): &(&Question, &Option<f32>)| match (
                ours,
                peer.answer(question),
            ) {
                (Some(ours), Some(theirs)) => {
                    (ours - theirs).abs() > self.tolerance * (1.0 + ours.abs())
                }
                (ours, theirs) => ours.is_some() != theirs.is_some(),
            };
            let wrong = questions.iter().zip(&ours).filter(differs).count();
            // PhysX widens its triangles, so it stops rays that pass close by an edge.
            let one_in = if *name == "PhysX" { self.one_in.min(500) } else { self.one_in };
            assert!(
                wrong <= answered.div_ceil(one_in) && answered > 0,
                "{title}: {wrong} of {answered} answers differ from {name}'s"
            );
        }
    }
}

/// Runs contests, and prints their figures when it is dropped.
pub struct Bench {
    criterion: Criterion,
    figures: Vec<Figure>,
}

impl Default for Bench {
    /// Criterion's runs are short enough to do every level in a few minutes.
    fn default() -> Self {
        let quick = Criterion::default()
            .sample_size(10)
            .nresamples(1001)
            .warm_up_time(Duration::from_millis(100));
        Self {
            criterion: quick.measurement_time(Duration::from_millis(500)).configure_from_args(),
            figures: Vec::new(),
        }
    }
}

impl Bench {
    /// Records a figure that takes no timing.
    pub fn note(&mut self, work: &str, level: &str, entrant: &str, value: f64) {
        self.figures.push(Figure {
            work: work.into(),
            level: level.into(),
            entrant: entrant.into(),
            value,
        });
    }

    /// Times ways to answer the same questions, once they are seen to agree.
    pub fn ask<Question>(
        &mut self,
        [work, level]: [&str; 2],
        agreement: Agreement,
        questions: &[Question],
        entrants: &Entrants<'_, Question>,
    ) {
        agreement.check(&format!("{work} on {level}"), questions, entrants);
        self.race([work, level], questions, entrants);
    }

    /// Times ways to answer the same questions.
    pub fn race<Question>(
        &mut self,
        title: [&str; 2],
        questions: &[Question],
        entrants: &Entrants<'_, Question>,
    ) {
        let answer_all = |name: &str, entrant: &dyn Answer<Question>| match name {
            #[cfg(feature = "physx-calls")]
            // SAFETY: that entrant only hands the questions on.
            "PhysX" => unsafe { crate::peers::physx::guarded(|| entrant.answer_all(questions)) },
            _ => entrant.answer_all(questions),
        };
        let loops: Vec<_> = entrants
            .iter()
            .map(|&(name, entrant)| (name, move || answer_all(name, entrant)))
            .collect();
        let runs: Vec<(&str, &dyn Fn())> =
            loops.iter().map(|(name, run)| (*name, run as _)).collect();
        self.run(title, questions.len(), &runs);
    }

    /// Times entrants, of which each call does `items` of the work.
    ///
    /// Criterion times one and then the next, and a noisy machine drifts in between. So the figures
    /// come from further rounds in which they take turns: the first entrant's median time, and that
    /// times the median of each other's ratio to it within a round.
    pub fn run(&mut self, [work, level]: [&str; 2], items: usize, entrants: &[(&str, &dyn Fn())]) {
        let mut was_run = false;
        let mut group = self.criterion.benchmark_group(format!("{work}/{level}"));
        group.throughput(Throughput::Elements(items as u64));
        for (name, entrant) in entrants {
            group.bench_function(*name, |bencher| {
                was_run = true;
                bencher.iter(entrant);
            });
        }
        group.finish();
        if !was_run || !is_timing() {
            return;
        }
        let started = Instant::now();
        let mut rounds = Vec::<Vec<f64>>::new();
        while rounds.len() < 5
            || (rounds.len() < 41 && started.elapsed() < Duration::from_millis(1500))
        {
            rounds.push(entrants.iter().map(|(_, entrant)| nanoseconds(entrant)).collect());
        }
        let first = median(rounds.iter().map(|round| round[0])) / items as f64;
        for (column, (name, _)) in entrants.iter().enumerate() {
            self.note(
                work,
                level,
                name,
                first * median(rounds.iter().map(|round| round[column] / round[0])),
            );
        }
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        figures::print(&self.figures);
        if let Some(path) = env::var_os(FIGURES) {
            let rows: String = self.figures.iter().map(|figure| format!("{figure}\n")).collect();
            let file = OpenOptions::new().create(true).append(true).open(path);
            file.and_then(|mut file| file.write_all(rows.as_bytes()))
                .expect("a file for the figures");
        }
    }
}

/// Whether the figures count, or this is only a smoke run.
pub fn is_timing() -> bool {
    let has = |flag: &str| env::args().any(|argument| argument == flag);
    env::var_os(FIGURES).is_some() || (has("--bench") && !has("--test"))
}

fn nanoseconds(work: &dyn Fn()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1e9
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values[values.len() / 2]
}
