//! Compares implementations fairly: checks that their answers agree, then times them in
//! interleaved rounds.

use std::{
    env,
    fs::OpenOptions,
    hint::black_box,
    io::Write,
    time::{Duration, Instant},
};

use crate::figures::{self, Figure};

/// Trailcast's name among the implementations.
pub const OURS: &str = "Trailcast";

/// The environment variable that names a file to append the figures to.
const FIGURES_VARIABLE: &str = "TRAILCAST_FIGURES";

/// One library's way to run a query, whose answer is reduced to a number for comparison.
pub trait Implementation<Input> {
    /// Runs one query. `None` is a miss.
    fn answer(&self, input: &Input) -> Option<f32>;

    /// The answers that are compared.
    fn answers(&self, inputs: &[Input]) -> Vec<Option<f32>> {
        inputs.iter().map(|input| self.answer(input)).collect()
    }

    /// The loop that is timed. As a trait method, it keeps dynamic dispatch out of the loop.
    fn answer_all(&self, inputs: &[Input]) {
        inputs.iter().for_each(|input| _ = black_box(self.answer(input)));
    }
}

impl<Input, F: Fn(&Input) -> Option<f32>> Implementation<Input> for F {
    #[inline]
    fn answer(&self, input: &Input) -> Option<f32> {
        self(input)
    }
}

/// Named implementations of one query. The first is ours, and the others are compared with it.
pub type Implementations<'a, Input> = [(&'static str, &'a dyn Implementation<Input>)];

/// How closely answers must agree.
#[derive(Clone, Copy)]
pub struct Agreement {
    /// Two answers match if they differ by at most `tolerance * (1 + |ours|)`.
    pub tolerance: f32,
    /// One mismatch is allowed in this many of our hits.
    pub hits_per_mismatch: usize,
}

impl Agreement {
    /// For rays, which differ only where they leak between a peer's triangles.
    pub const RAYS: Self = Self { tolerance: 1e-3, hits_per_mismatch: 10_000 };
    /// For solids, whose grazing hits the peers compute only roughly.
    pub const SOLIDS: Self = Self { tolerance: 0.01, hits_per_mismatch: 50 };

    /// Panics unless each peer's answers agree with ours.
    pub fn check<Input>(
        self,
        title: &str,
        inputs: &[Input],
        implementations: &Implementations<'_, Input>,
    ) {
        let ours = implementations[0].1.answers(inputs);
        let hits = ours.iter().flatten().count();
        for (name, peer) in &implementations[1..] {
            let differs = |&(theirs, &ours): &(Option<f32>, &Option<f32>)| match (ours, theirs) {
                (Some(ours), Some(theirs)) => {
                    (ours - theirs).abs() > self.tolerance * (1.0 + ours.abs())
                }
                (ours, theirs) => ours.is_some() != theirs.is_some(),
            };
            let mismatches = peer.answers(inputs).into_iter().zip(&ours).filter(differs).count();
            // PhysX widens its triangles, so it stops rays that pass close by an edge.
            let hits_per_mismatch = if *name == "PhysX" {
                self.hits_per_mismatch.min(500)
            } else {
                self.hits_per_mismatch
            };
            assert!(
                mismatches <= hits.div_ceil(hits_per_mismatch) && hits > 0,
                "{title}: {mismatches} of {hits} answers differ from {name}'s"
            );
        }
    }
}

/// Runs comparisons, and prints their figures when it is dropped.
pub struct Bench {
    /// The command line's words. If there are any, only titles that hold one are run.
    filters: Vec<String>,
    figures: Vec<Figure>,
}

impl Default for Bench {
    fn default() -> Self {
        let filters = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
        Self { filters, figures: Vec::new() }
    }
}

impl Bench {
    /// Records a figure, such as a size, that the caller has measured.
    pub fn record(&mut self, benchmark: &str, level: &str, implementation: &str, value: f64) {
        self.figures.push(Figure {
            benchmark: benchmark.into(),
            level: level.into(),
            implementation: implementation.into(),
            value,
        });
    }

    /// Checks that the implementations agree on `inputs`, and then times them.
    pub fn compare_queries<Input>(
        &mut self,
        [benchmark, level]: [&str; 2],
        agreement: Agreement,
        inputs: &[Input],
        implementations: &Implementations<'_, Input>,
    ) {
        agreement.check(&format!("{benchmark} on {level}"), inputs, implementations);
        self.time_queries([benchmark, level], inputs, implementations);
    }

    /// Times the implementations on `inputs`, without checking their answers.
    pub fn time_queries<Input>(
        &mut self,
        title: [&str; 2],
        inputs: &[Input],
        implementations: &Implementations<'_, Input>,
    ) {
        let answer_all = |name: &str, implementation: &dyn Implementation<Input>| match name {
            #[cfg(feature = "physx-calls")]
            // SAFETY: the PhysX implementations only pass their inputs on to the shim.
            "PhysX" => unsafe {
                crate::peers::physx::guarded(|| implementation.answer_all(inputs));
            },
            _ => implementation.answer_all(inputs),
        };
        let loops: Vec<_> = implementations
            .iter()
            .map(|&(name, implementation)| (name, move || answer_all(name, implementation)))
            .collect();
        let runs: Vec<(&str, &dyn Fn())> =
            loops.iter().map(|(name, run)| (*name, run as _)).collect();
        self.time(title, inputs.len(), &runs);
    }

    /// Times closures that each process `items` items in a call.
    ///
    /// A noisy machine drifts, so each round runs every closure once. The first closure's figure is
    /// its median time; each other's is that figure times its median ratio to the first within a
    /// round.
    pub fn time(
        &mut self,
        [benchmark, level]: [&str; 2],
        items: usize,
        implementations: &[(&str, &dyn Fn())],
    ) {
        let title = format!("{benchmark}/{level}");
        if !self.filters.is_empty() && !self.filters.iter().any(|word| title.contains(word)) {
            return;
        }
        // This warms the caches, and is all that a smoke test does.
        implementations.iter().for_each(|(_, implementation)| implementation());
        if !is_timing() {
            return;
        }
        let started = Instant::now();
        let mut rounds = Vec::<Vec<f64>>::new();
        while rounds.len() < 5
            || (rounds.len() < 41 && started.elapsed() < Duration::from_millis(1500))
        {
            rounds.push(
                implementations
                    .iter()
                    .map(|(_, implementation)| nanoseconds(implementation))
                    .collect(),
            );
        }
        let first = median(rounds.iter().map(|round| round[0])) / items as f64;
        for (column, (name, _)) in implementations.iter().enumerate() {
            self.record(
                benchmark,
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
        if let Some(path) = env::var_os(FIGURES_VARIABLE) {
            let rows: String = self.figures.iter().map(|figure| format!("{figure}\n")).collect();
            let file = OpenOptions::new().create(true).append(true).open(path);
            file.and_then(|mut file| file.write_all(rows.as_bytes()))
                .expect("a file for the figures");
        }
    }
}

/// Whether this run is for measurement, and not only a smoke test.
pub fn is_timing() -> bool {
    let has = |flag: &str| env::args().any(|argument| argument == flag);
    env::var_os(FIGURES_VARIABLE).is_some() || (has("--bench") && !has("--test"))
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
