//! What the benchmarks measured, as rows of text that the verdict reads.

use std::fmt::{
    Display, {self},
};

/// One measure of one entrant on one level. Less is better.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// What was measured.
    pub work: String,
    /// Where.
    pub level: String,
    /// Of whom.
    pub entrant: String,
    /// Nanoseconds for one item, unless the work's name says otherwise.
    pub value: f64,
}

impl Figure {
    /// Reads what [`Display`] wrote.
    pub fn parse(row: &str) -> Option<Self> {
        let [work, level, entrant, value] =
            row.split('\t').map(String::from).collect::<Vec<_>>().try_into().ok()?;
        Some(Self { work, level, entrant, value: value.parse().ok()? })
    }
}

impl Display for Figure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { work, level, entrant, value } = self;
        write!(formatter, "{work}\t{level}\t{entrant}\t{value}")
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

/// Prints a table for each work: the first entrant's figures, and each other's as a multiple.
pub fn print(figures: &[Figure]) {
    for work in distinct(figures.iter().map(|figure| &figure.work)) {
        let own: Vec<&Figure> = figures.iter().filter(|figure| figure.work == work).collect();
        let entrants = distinct(own.iter().map(|figure| &figure.entrant));
        let row = |title: &str, cell: &dyn Fn(usize) -> String| {
            println!(
                "{title:<32}{}",
                (0..entrants.len())
                    .map(|column| format!("{:>15}", cell(column)))
                    .collect::<String>()
            );
        };
        let value = |level: &str, column: usize| {
            own.iter()
                .find(|figure| figure.level == level && figure.entrant == entrants[column])
                .map(|figure| figure.value)
        };
        let ratio = |level: &str, column: usize| Some(value(level, column)? / value(level, 0)?);
        let levels = distinct(own.iter().map(|figure| &figure.level));
        println!();
        row(work, &|column| entrants[column].into());
        for level in &levels {
            row(&format!("  {level}"), &|column| match column {
                0 => format!("{:.1}", value(level, 0).unwrap_or(f64::NAN)),
                _ => ratio(level, column).map_or(String::new(), |ratio| format!("{ratio:.2}x")),
            });
        }
        if levels.len() > 1 && entrants.len() > 1 {
            row("  geometric mean", &|column| {
                let ratios: Vec<f64> =
                    levels.iter().filter_map(|level| ratio(level, column)).collect();
                if column == 0 { String::new() } else { format!("{:.2}x", geometric_mean(&ratios)) }
            });
        }
    }
}
