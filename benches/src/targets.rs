//! What Trailcast aims for, and how each aim is read from the figures.

use crate::{
    OURS,
    figures::{Figure, distinct, geometric_mean},
};
use Build::{Native, Plain};
use Goal::{Amount, Speed, Time};

/// The compiler flags that a target is held to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Build {
    /// `-C target-cpu=native`.
    Native,
    /// None.
    Plain,
}

/// A bound on one entrant's figure.
#[derive(Clone, Copy, Debug)]
pub enum Goal {
    /// At least so many times the speed of the fastest of these.
    Speed(f64, &'static [&'static str]),
    /// At most so many times the figure of this one.
    Time(f64, &'static str),
    /// At most so much.
    Amount(f64),
}

/// One row of the verdict.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// What the row is called.
    pub title: &'static str,
    /// The build that must meet it.
    pub build: Build,
    /// What it must meet.
    pub goal: Goal,
    work: &'static str,
    entrant: &'static str,
    /// Whether each level must meet the goal, and not just their geometric mean.
    is_for_every_level: bool,
}

const BOTH: &[&str] = &["PhysX", "parry"];

/// Every target.
#[rustfmt::skip]
pub const TARGETS: &[Target] = &[
    aim("Closest ray on a mesh", "closest ray", Native, Time(1.1, "Embree")),
    aim("", "closest ray", Native, Speed(1.0, &["Embree, robust"])),
    aim("", "closest ray", Native, Speed(2.2, &["PhysX"])),
    aim("", "closest ray", Native, Speed(2.2, &["parry"])),
    aim("Any-hit ray", "any-hit ray", Native, Time(1.1, "Embree")),
    aim("Mesh build", "tree build", Native, Speed(1.0, &["Embree"])),
    aim("Bytes a triangle", "bytes a triangle", Native, Amount(56.0)).on_every_level(),
    aim("The same, compact", "bytes a triangle, compact", Native, Amount(32.0)).on_every_level(),
    aim("Closest ray, compact", "closest ray", Native, Speed(1.0, &["PhysX"])).by("compact"),
    aim("Scene: closest ray", "scene: closest ray", Native, Speed(2.0, BOTH)),
    aim("Scene: touch and block ray", "scene: touch and block ray", Native, Speed(2.0, BOTH)),
    aim("Scene: sphere sweep", "scene: sphere sweep", Native, Speed(1.5, BOTH)),
    aim("Scene: capsule sweep", "scene: capsule sweep", Native, Speed(1.5, BOTH)),
    aim("Scene: sphere overlap", "scene: sphere overlap", Native, Speed(1.5, BOTH)),
    aim("Scene: capsule overlap", "scene: capsule overlap", Native, Speed(1.5, BOTH)),
    aim("Scene: box overlap", "scene: box overlap", Native, Speed(1.5, BOTH)),
    aim("Mesh: sphere sweep of 1", "mesh: sphere sweep of 1", Native, Speed(1.5, BOTH)),
    aim("Mesh: sphere sweep of 10", "mesh: sphere sweep of 10", Native, Speed(1.5, BOTH)),
    aim("Mesh: capsule sweep of 1", "mesh: capsule sweep of 1", Native, Speed(1.5, BOTH)),
    aim("Mesh: capsule sweep of 10", "mesh: capsule sweep of 10", Native, Speed(1.5, BOTH)),
    aim("Mesh: sphere overlap", "mesh: sphere overlap", Native, Speed(1.5, BOTH)),
    aim("Mesh: capsule overlap", "mesh: capsule overlap", Native, Speed(1.5, BOTH)),
    aim("Mesh: box overlap", "mesh: box overlap", Native, Speed(1.5, BOTH)),
    aim("Moving 1,000 shapes", "scene: moving 1,000", Native, Speed(1.0, &["parry"])),
    aim("A ray after 500 such frames", "scene: ray after 500 frames", Native, Time(1.25, "a fresh tree")),
    aim("Bake", "bake", Plain, Speed(3.0, &["Recast"])),
    aim("", "bake", Plain, Speed(2.0, &["Recast"])).on_every_level(),
    aim("Bake on two threads", "bake", Plain, Speed(1.8, &[OURS])).by("two threads"),
    aim("Bake scratch, KiB", "bake scratch, KiB", Plain, Amount(64.0)).on_every_level(),
    aim("Path, random pairs", "path, random pairs", Plain, Speed(2.0, &["Detour"])),
    aim("Path, reachable pairs", "path, reachable pairs", Plain, Speed(1.0, &["Detour"])),
    aim("Nearest polygon", "nearest polygon", Plain, Speed(1.5, &["Detour"])),
    aim("Search of 2,048 nodes, KiB", "search memory, KiB", Plain, Amount(48.0)).on_every_level(),
    growth("Ten times the size: build, an item", "growth of a build", Native, 1.5),
    growth("Ten times the size: ray", "growth of a ray", Native, 2.0),
    growth("Ten times the size: bake, a tile", "growth of a bake", Plain, 1.2),
    growth("Ten times the size: bake scratch", "growth of bake scratch, KiB", Plain, 1.02),
];

const fn aim(title: &'static str, work: &'static str, build: Build, goal: Goal) -> Target {
    Target { title, build, goal, work, entrant: OURS, is_for_every_level: false }
}

const fn growth(title: &'static str, work: &'static str, build: Build, most: f64) -> Target {
    aim(title, work, build, Time(most, "small")).by("ten times").on_every_level()
}

impl Target {
    const fn on_every_level(self) -> Self {
        Self { is_for_every_level: true, ..self }
    }

    const fn by(self, entrant: &'static str) -> Self {
        Self { entrant, ..self }
    }

    /// The goal in words.
    pub fn wording(&self) -> String {
        let goal = match self.goal {
            Speed(least, [OURS]) => format!("{least} × one thread's speed"),
            Speed(least, peers) => format!("{least} × the speed of {}", peers.join(" and ")),
            Time(most, "small") => format!("at most {most} × the small one's"),
            Time(most, peer) => format!("at most {most} × the time of {peer}"),
            Amount(most) => format!("at most {most}"),
        };
        if self.is_for_every_level { goal + ", on every level" } else { goal }
    }

    /// The figure to hold against the goal, unless an entrant is missing on some level. The scene of
    /// hulls has no target.
    pub fn measure(&self, figures: &[Figure]) -> Option<f64> {
        let own =
            figures.iter().filter(|figure| figure.work == self.work && figure.level != "hulls");
        let on_level = |level: &str| {
            let of = |entrant: &str| {
                Some(
                    own.clone()
                        .find(|figure| figure.level == level && figure.entrant == entrant)?
                        .value,
                )
            };
            Some(match self.goal {
                Speed(_, peers) => {
                    peers.iter().try_fold(f64::MAX, |least, peer| Some(least.min(of(peer)?)))?
                        / of(self.entrant)?
                }
                Time(_, peer) => of(self.entrant)? / of(peer)?,
                Amount(_) => of(self.entrant)?,
            })
        };
        let levels = distinct(own.clone().map(|figure| &figure.level));
        let values: Vec<f64> = levels.into_iter().map(on_level).collect::<Option<_>>()?;
        let worse = if matches!(self.goal, Speed(..)) { f64::min } else { f64::max };
        let worst = values.iter().copied().reduce(worse)?;
        Some(if self.is_for_every_level { worst } else { geometric_mean(&values) })
    }

    /// Whether what [`Self::measure`] gave meets the goal.
    pub fn is_met_by(&self, measured: Option<f64>) -> bool {
        measured.is_some_and(|measured| match self.goal {
            Speed(least, _) => measured >= least,
            Time(most, _) | Amount(most) => measured <= most,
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
        let target = aim("", "w", Native, Speed(1.5, BOTH));
        let measures = [target, target.on_every_level()].map(|target| target.measure(&figures));
        assert!((measures[0].unwrap() - 2.0).abs() < 1e-12 && measures[1] == Some(1.0));
        assert_eq!(measures.map(|measured| target.is_met_by(measured)), [true, false]);
        assert_eq!([target.measure(&figures[..5]), target.measure(&[])], [None; 2]);
        let slow = aim("", "w", Native, Time(0.3, "parry")).on_every_level();
        assert!(!slow.is_met_by(slow.measure(&figures)) && !slow.is_met_by(None));
    }
}
