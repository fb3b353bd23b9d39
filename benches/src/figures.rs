//! The benchmarks' measurements: printed as tables, and stored as rows that `check-targets` reads.

use std::fmt::{self, Display};

/// One measurement of one implementation on one level. Less is better.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// The name of the benchmark.
    pub benchmark: String,
    /// The level or scene that it ran on.
    pub level: String,
    /// The library, or the variant of ours, that was measured.
    pub implementation: String,
    /// Nanoseconds per item, unless the benchmark's name gives another unit.
    pub value: f64,
}

impl Figure {
    /// Parses a row that [`Display`] wrote.
    pub fn parse(row: &str) -> Option<Self> {
        let [benchmark, level, implementation, value] =
            row.split('\t').map(String::from).collect::<Vec<_>>().try_into().ok()?;
        Some(Self { benchmark, level, implementation, value: value.parse().ok()? })
    }
}

impl Display for Figure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { benchmark, level, implementation, value } = self;
        write!(formatter, "{benchmark}\t{level}\t{implementation}\t{value}")
    }
}

/// The geometric mean, or NaN if there is no value.
pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

/// Each name once, in the order of first use.
pub fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    names.fold(Vec::new(), |mut seen, name| {
        if !seen.contains(&name.as_str()) {
            seen.push(name);
        }
        seen
    })
}

/// Prints a table for each benchmark: the first implementation's figures, and the others' as
/// multiples.
pub fn print(figures: &[Figure]) {
    for benchmark in distinct(figures.iter().map(|figure| &figure.benchmark)) {
        let matching: Vec<&Figure> =
            figures.iter().filter(|figure| figure.benchmark == benchmark).collect();
        let implementations = distinct(matching.iter().map(|figure| &figure.implementation));
        let row = |title: &str, cell: &dyn Fn(usize) -> String| {
            println!(
                "{title:<32}{}",
                (0..implementations.len())
                    .map(|column| format!("{:>15}", cell(column)))
                    .collect::<String>()
            );
        };
        let value = |level: &str, column: usize| {
            matching
                .iter()
                .find(|figure| {
                    figure.level == level && figure.implementation == implementations[column]
                })
                .map(|figure| figure.value)
        };
        let ratio = |level: &str, column: usize| Some(value(level, column)? / value(level, 0)?);
        let levels = distinct(matching.iter().map(|figure| &figure.level));
        println!();
        row(benchmark, &|column| implementations[column].into());
        for level in &levels {
            row(&format!("  {level}"), &|column| match column {
                0 => format!("{:.1}", value(level, 0).unwrap_or(f64::NAN)),
                _ => ratio(level, column).map_or(String::new(), |ratio| format!("{ratio:.2}x")),
            });
        }
        if levels.len() > 1 && implementations.len() > 1 {
            row("  geometric mean", &|column| {
                let ratios: Vec<f64> =
                    levels.iter().filter_map(|level| ratio(level, column)).collect();
                if column == 0 { String::new() } else { format!("{:.2}x", geometric_mean(&ratios)) }
            });
        }
    }
}
