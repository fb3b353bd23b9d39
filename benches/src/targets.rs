//! Trailcast's performance targets, and how each is computed from the figures.

use crate::{
    OURS,
    figures::{Figure, distinct, geometric_mean},
};
use Build::{Native, Plain};
use Threshold::{MaxRatio, MaxValue, MinSpeedup};

/// The compiler flags that a target is held to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Build {
    /// `-C target-cpu=native`.
    Native,
    /// No flags.
    Plain,
}

/// A bound on one implementation's figure.
#[derive(Clone, Copy, Debug)]
pub enum Threshold {
    /// At least this many times the speed of the fastest of the named implementations.
    MinSpeedup(f64, &'static [&'static str]),
    /// At most this many times the figure of the named implementation.
    MaxRatio(f64, &'static str),
    /// At most this value.
    MaxValue(f64),
}

/// One row of the table that `check-targets` prints.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The row's title, or empty if it continues the row above.
    pub title: &'static str,
    /// The build that must meet the threshold.
    pub build: Build,
    /// The bound that the figure must meet.
    pub threshold: Threshold,
    benchmark: &'static str,
    implementation: &'static str,
    /// Whether each level must meet the threshold, and not just the levels' geometric mean.
    is_for_every_level: bool,
}

const PHYSX_AND_PARRY: &[&str] = &["PhysX", "parry"];

/// Every target.
#[rustfmt::skip]
pub const TARGETS: &[Target] = &[
    target("Closest ray on a mesh", "closest ray", Native, MaxRatio(1.1, "Embree")),
    target("", "closest ray", Native, MinSpeedup(1.0, &["Embree, robust"])),
    target("", "closest ray", Native, MinSpeedup(2.2, &["PhysX"])),
    target("", "closest ray", Native, MinSpeedup(2.2, &["parry"])),
    target("Any-hit ray", "any-hit ray", Native, MaxRatio(1.1, "Embree")),
    target("Batch of scattered rays", "ray batch", Native, MaxRatio(0.7, "Embree")),
    target("", "ray batch", Native, MinSpeedup(1.0, &["Embree by 8", "Embree by 16"])),
    target("Mesh build", "tree build", Native, MinSpeedup(1.0, &["Embree"])),
    target("Bytes a triangle", "bytes a triangle", Native, MaxValue(56.0)).on_every_level(),
    target("The same, compact", "bytes a triangle, compact", Native, MaxValue(32.0)).on_every_level(),
    target("Closest ray, compact", "closest ray", Native, MinSpeedup(1.0, &["PhysX"])).for_implementation("compact"),
    target("Scene: closest ray", "scene: closest ray", Native, MinSpeedup(2.0, PHYSX_AND_PARRY)),
    target("Scene: batch of rays", "scene: ray batch", Native, MinSpeedup(3.5, PHYSX_AND_PARRY)),
    target("Scene: touch and block ray", "scene: touch and block ray", Native, MinSpeedup(2.0, PHYSX_AND_PARRY)),
    target("Scene: sphere sweep", "scene: sphere sweep", Native, MinSpeedup(1.5, PHYSX_AND_PARRY)),
    target("Scene: capsule sweep", "scene: capsule sweep", Native, MinSpeedup(1.5, PHYSX_AND_PARRY)),
    target("Scene: sphere overlap", "scene: sphere overlap", Native, MinSpeedup(1.5, PHYSX_AND_PARRY)),
    target("Scene: capsule overlap", "scene: capsule overlap", Native, MinSpeedup(1.5, PHYSX_AND_PARRY)),
    target("Scene: box overlap", "scene: box overlap", Native, MinSpeedup(1.5, PHYSX_AND_PARRY)),
    target("Mesh: sphere sweep of 1", "mesh: sphere sweep of 1", Native, MinSpeedup(1.5, PHYSX_AND_PARRY)),
    target("Mesh: sphere sweep of 10", "mesh: sphere sweep of 10", Native, MinSpeedup(1.5, PHYSX_AND_PARRY)),
    target("Mesh: capsule sweep of 1", "mesh: capsule sweep of 1", Native, MinSpeedup(1.5, PHYSX_AND_PARRY)),
    target("Mesh: capsule sweep of 10", "mesh: capsule sweep of 10", Native, MinSpeedup(1.5, PHYSX_AND_PARRY)),
    target("Mesh: box sweep of 1", "mesh: box sweep of 1", Native, MinSpeedup(1.0, &["PhysX"])).on_every_level(),
    target("Mesh: box sweep of 10", "mesh: box sweep of 10", Native, MinSpeedup(1.0, &["PhysX"])).on_every_level(),
    target("Mesh: sphere overlap", "mesh: sphere overlap", Native, MinSpeedup(1.5, PHYSX_AND_PARRY)),
    target("Mesh: capsule overlap", "mesh: capsule overlap", Native, MinSpeedup(1.5, PHYSX_AND_PARRY)),
    target("Mesh: box overlap", "mesh: box overlap", Native, MinSpeedup(1.5, PHYSX_AND_PARRY)),
    target("Moving 1,000 shapes", "scene: moving 1,000", Native, MinSpeedup(1.0, &["parry"])),
    target("A ray after 500 such frames", "scene: ray after 500 frames", Native, MaxRatio(1.25, "a fresh tree")),
    target("Bake", "bake", Plain, MinSpeedup(3.0, &["Recast"])),
    target("", "bake", Plain, MinSpeedup(2.0, &["Recast"])).on_every_level(),
    target("Bake on two threads", "bake", Plain, MinSpeedup(1.8, &[OURS])).for_implementation("two threads"),
    target("Bake with generated links", "bake with links", Plain, MaxRatio(1.5, "no links")),
    target("Bake scratch, KiB", "bake scratch, KiB", Plain, MaxValue(64.0)).on_every_level(),
    target("Path, reachable pairs", "path, reachable pairs", Plain, MinSpeedup(2.0, &["Detour"])),
    target("", "path, reachable pairs", Plain, MinSpeedup(1.4, &["Detour"])).on_every_level(),
    target("", "path, reachable pairs", Plain, MinSpeedup(1.0, &["Detour, Recast's bake"])),
    target("The same, with no portal table", "path, reachable pairs", Plain, MinSpeedup(1.0, &["Detour"])).for_implementation("no table"),
    target("Path, random pairs", "path, random pairs", Plain, MinSpeedup(2.0, &["Detour"])),
    target("Nearest polygon", "nearest polygon", Plain, MinSpeedup(1.5, &["Detour"])),
    target("Search of 2,048 nodes, KiB", "search memory, KiB", Plain, MaxValue(48.0)).on_every_level(),
    target("Crowd: an agent's step", "crowd step", Plain, MinSpeedup(6.0, &["DetourCrowd"])),
    growth("Ten times the agents: a step, an agent", "growth of a crowd", Plain, 1.3),
    growth("Ten times the size: build, an item", "growth of a build", Native, 1.5),
    growth("Ten times the size: ray", "growth of a ray", Native, 2.0),
    growth("Ten times the size: bake, a tile", "growth of a bake", Plain, 1.2),
    growth("Ten times the size: bake scratch", "growth of bake scratch, KiB", Plain, 1.02),
    growth("Ten times the volumes: bake, a volume", "growth with volumes", Plain, 1.2),
    growth("Ten times the storeys: bake, a storey", "growth with storeys", Plain, 1.5),
    growth("Ten times the objects and rules: an object", "growth with rules", Plain, 1.5),
    growth("Ten times the links: load, a link", "growth with links", Plain, 1.5),
];

const fn target(
    title: &'static str,
    benchmark: &'static str,
    build: Build,
    threshold: Threshold,
) -> Target {
    Target { title, build, threshold, benchmark, implementation: OURS, is_for_every_level: false }
}

const fn growth(title: &'static str, benchmark: &'static str, build: Build, max: f64) -> Target {
    target(title, benchmark, build, MaxRatio(max, "small"))
        .for_implementation("ten times")
        .on_every_level()
}

impl Target {
    const fn on_every_level(self) -> Self {
        Self { is_for_every_level: true, ..self }
    }

    const fn for_implementation(self, implementation: &'static str) -> Self {
        Self { implementation, ..self }
    }

    /// The threshold in words.
    pub fn describe_threshold(&self) -> String {
        let threshold = match self.threshold {
            MinSpeedup(min, [OURS]) => format!("{min} × one thread's speed"),
            MinSpeedup(min, peers) => format!("{min} × the speed of {}", peers.join(" and ")),
            MaxRatio(max, "small") => format!("at most {max} × the small one's"),
            MaxRatio(max, peer) => format!("at most {max} × the time of {peer}"),
            MaxValue(max) => format!("at most {max}"),
        };
        if self.is_for_every_level { threshold + ", on every level" } else { threshold }
    }

    /// The value to compare with the threshold, or `None` if a figure is missing on some level. The
    /// scene of hulls has no target, and is left out.
    pub fn measure(&self, figures: &[Figure]) -> Option<f64> {
        let matching = figures
            .iter()
            .filter(|figure| figure.benchmark == self.benchmark && figure.level != "hulls");
        let on_level = |level: &str| {
            let figure_of = |implementation: &str| {
                Some(
                    matching
                        .clone()
                        .find(|figure| {
                            figure.level == level && figure.implementation == implementation
                        })?
                        .value,
                )
            };
            Some(match self.threshold {
                MinSpeedup(_, peers) => {
                    peers.iter().try_fold(f64::MAX, |min, peer| Some(min.min(figure_of(peer)?)))?
                        / figure_of(self.implementation)?
                }
                MaxRatio(_, peer) => figure_of(self.implementation)? / figure_of(peer)?,
                MaxValue(_) => figure_of(self.implementation)?,
            })
        };
        let levels = distinct(matching.clone().map(|figure| &figure.level));
        let values: Vec<f64> = levels.into_iter().map(on_level).collect::<Option<_>>()?;
        let worse = if matches!(self.threshold, MinSpeedup(..)) { f64::min } else { f64::max };
        let worst = values.iter().copied().reduce(worse)?;
        Some(if self.is_for_every_level { worst } else { geometric_mean(&values) })
    }

    /// Whether a result of [`Self::measure`] meets the threshold.
    pub fn is_met_by(&self, measured: Option<f64>) -> bool {
        measured.is_some_and(|measured| match self.threshold {
            MinSpeedup(min, _) => measured >= min,
            MaxRatio(max, _) | MaxValue(max) => measured <= max,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_takes_the_faster_peer_on_each_level_and_is_missed_without_one() {
        let rows = "w\ta\tTrailcast\t10\nw\ta\tPhysX\t10\nw\ta\tparry\t30\n\
                    w\tb\tTrailcast\t10\nw\tb\tPhysX\t90\nw\tb\tparry\t40";
        let figures: Vec<Figure> = rows.lines().map(|row| Figure::parse(row).unwrap()).collect();
        let on_average = target("", "w", Native, MinSpeedup(1.5, PHYSX_AND_PARRY));
        let measures =
            [on_average, on_average.on_every_level()].map(|target| target.measure(&figures));
        assert!((measures[0].unwrap() - 2.0).abs() < 1e-12 && measures[1] == Some(1.0));
        assert_eq!(measures.map(|measured| on_average.is_met_by(measured)), [true, false]);
        assert_eq!([on_average.measure(&figures[..5]), on_average.measure(&[])], [None; 2]);
        let slow = target("", "w", Native, MaxRatio(0.3, "parry")).on_every_level();
        assert!(!slow.is_met_by(slow.measure(&figures)) && !slow.is_met_by(None));
    }
}
