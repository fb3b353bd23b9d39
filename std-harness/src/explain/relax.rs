//! Finds the least change of each setting that joins two points, by baking with it.
//!
//! The closest points of two islands need not show what separates them: a floor is closest to the
//! floor above it, whatever is wrong with the stairs. And most ways open for a small enough agent,
//! so it is the size of a change that tells the cause.

use std::collections::{HashMap, hash_map::Entry};

use anyhow::Result;
use trailcast::Vec3;

use super::{
    Explainer,
    change::{AnnotationList, Change, Setting},
    trial::TrialEnds,
};

/// A departure this small, about a degree of the default slope, is as good as any smaller one.
const SLIGHT: f32 = 0.025;

/// The departure of halving or doubling a setting, with room for rounding.
const TWOFOLD: f32 = 1.001;

/// The departures at which each setting is tried, until one joins the points. Trying only the
/// greatest would miss some, since a larger change can shut a way that a smaller one opens.
const NEAR_DEPARTURES: [f32; 5] = [SLIGHT, 0.1, 0.25, 0.5, TWOFOLD];

/// The same, if nothing nearer joins them.
const FAR_DEPARTURES: [f32; 2] = [2.0, f32::INFINITY];

/// The next few smaller changes must all fail before one counts as the least. Near the limit, a
/// narrow way opens and shuts as the cells shift.
const MISSES: usize = 3;

/// A change that joins two points.
#[derive(Clone, Copy, Debug)]
pub(super) struct Remedy {
    pub(super) change: Change,
    /// The next smaller change of the same setting, which leaves them apart.
    pub(super) near_miss: Option<Change>,
}

impl Explainer<'_> {
    /// The single changes that join two points, with the smallest departure first.
    pub(super) fn remedies(&self, points: [Vec3; 2]) -> Result<Vec<Remedy>> {
        let ends = &self.trial_ends(points)?;
        let mut remedies = self.least_changes(0.0, &NEAR_DEPARTURES, ends)?;
        for change in AnnotationList::ALL.map(Change::Remove) {
            if self.joins(change, ends)? {
                remedies.push(Remedy { change, near_miss: None });
            }
        }
        if remedies.is_empty() {
            remedies = self.least_changes(TWOFOLD, &FAR_DEPARTURES, ends)?;
        }
        // If a smaller agent's cells join them for this agent too, the agent isn't the cause.
        for remedy in remedies.clone() {
            if let Some(change) = self.baseline.side_effect(remedy.change) {
                let departure = self.baseline.departure(change);
                let rival = remedies.iter().position(|it| it.change.flag() == change.flag());
                if rival.is_none_or(|at| departure < self.baseline.departure(remedies[at].change))
                    && self.joins(change, ends)?
                {
                    remedies.retain(|it| it.change.flag() != change.flag());
                    remedies.push(Remedy { change, near_miss: None });
                }
            }
        }
        remedies.sort_by_key(|remedy| {
            let thousandths = (1e3 * self.baseline.departure(remedy.change).max(SLIGHT)).round();
            let setting = match remedy.change {
                Change::Set(setting, _) => Some(setting),
                Change::Remove(_) => None,
            };
            (thousandths as u32, setting)
        });
        Ok(remedies)
    }

    /// The least change of each setting that joins the points, searched at these departures, which
    /// are beyond one that `failed`.
    fn least_changes(
        &self,
        failed: f32,
        departures: &[f32],
        ends: &TrialEnds,
    ) -> Result<Vec<Remedy>> {
        let mut remedies = Vec::new();
        for setting in Setting::OF_GROUND {
            // A dropped island can only have been on the way between two links, or under an end.
            if setting == Setting::MinRegion
                && self.source.annotations.links.is_empty()
                && self.is_on_navmesh(ends.points)?
            {
                continue;
            }
            let changes = self.baseline.relaxations(setting);
            let count_within = |departure: f32| {
                changes.partition_point(|&change| self.baseline.departure(change) <= departure)
            };
            let counts = departures.iter().map(|&departure| count_within(departure));
            let joins = |index: usize| self.joins(changes[index], ends);
            if let Some(least) = first_success(count_within(failed), counts, joins)? {
                let near_miss = changes[..least].last().copied();
                remedies.push(Remedy { change: changes[least], near_miss });
            }
        }
        Ok(remedies)
    }

    fn is_on_navmesh(&self, [from, to]: [Vec3; 2]) -> Result<bool> {
        Ok(self.unpruned.snap_point(from)?.and(self.unpruned.snap_point(to)?).is_some())
    }
}

/// The first index that passes a costly test, which mostly fails up to some index and passes after.
/// The first `failed` are taken to fail. It tries the last of each of `counts` in turn, and bisects.
pub(super) fn first_success(
    mut failed: usize,
    counts: impl Iterator<Item = usize>,
    mut test: impl FnMut(usize) -> Result<bool>,
) -> Result<Option<usize>> {
    let mut results = HashMap::new();
    let mut passes = |index: usize| match results.entry(index) {
        Entry::Occupied(known) => anyhow::Ok(*known.get()),
        Entry::Vacant(unknown) => Ok(*unknown.insert(test(index)?)),
    };
    for count in counts {
        if count == failed || !passes(count - 1)? {
            failed = count;
            continue;
        }
        let mut first = count - 1;
        while failed < first {
            let middle = failed.midpoint(first);
            if passes(middle)? {
                first = middle;
            } else {
                failed = middle + 1;
            }
        }
        for index in (0..first).rev() {
            if first - index > MISSES {
                break;
            }
            if passes(index)? {
                first = index;
            }
        }
        return Ok(Some(first));
    }
    Ok(None)
}
