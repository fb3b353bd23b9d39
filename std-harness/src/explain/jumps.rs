//! Finds the least drop, jump length and jump height that join two points, by baking with them.

use anyhow::Result;
use trailcast::Vec3;

use super::{
    Explainer,
    change::{Baseline, Change, Setting, decimal_step},
    relax::first_success,
};

/// The drops, lengths and heights that are tried together, in agent's heights, until one joins the
/// points. They grow together so that a huge value of one doesn't stand in for a small one of another.
const TRIED: [[f32; 3]; 4] =
    [[2.0, 1.0, 0.5], [4.0, 2.0, 1.0], [f32::INFINITY, 4.0, 2.0], [f32::INFINITY, 8.0, 8.0]];

impl Explainer<'_> {
    /// The changes to the three settings for links that together join the points. There are none if no
    /// link of a likely size does.
    pub(super) fn link_changes(&self, points: [Vec3; 2]) -> Result<Vec<Change>> {
        let Baseline { settings, grid, .. } = self.baseline;
        let step = decimal_step(2.0 * settings.agent_height);
        let own = Setting::OF_LINKS.map(|setting| self.baseline.value(setting));
        let size = settings.up.to_y_up(self.source.bounds.size()).abs();
        let useful = [
            size.y,
            size.length().min(999.0 * grid.cell_size()),
            size.y.min(999.0 * grid.cell_height()),
        ];

        // Each setting is counted in steps, and never falls below the user's own.
        let changes_for = |steps: [usize; 3]| {
            let values = steps.map(|count| (count as f64 * step) as f32);
            let raised = (0..3).filter(move |&index| values[index] > own[index]);
            raised.map(move |index| Change::Set(Setting::OF_LINKS[index], values[index]))
        };
        let joins = |steps: [usize; 3]| {
            let changed = changes_for(steps)
                .fold(self.baseline, |it, change| Baseline { settings: it.with(change), ..it });
            self.joins_with(&changed.settings, points)
        };
        for heights in TRIED {
            let mut steps = std::array::from_fn(|index| {
                let value = (heights[index] * settings.agent_height).min(useful[index]);
                (f64::from(value) / step).ceil() as usize
            });
            if !joins(steps)? {
                continue;
            }
            for index in (0..3).rev() {
                let with = |count: usize| {
                    let mut steps = steps;
                    steps[index] = count;
                    joins(steps)
                };
                let counts = [1, steps[index] + 1].into_iter();
                steps[index] = first_success(0, counts, with)?.unwrap_or(steps[index]);
            }
            return Ok(changes_for(steps).collect());
        }
        Ok(Vec::new())
    }
}
