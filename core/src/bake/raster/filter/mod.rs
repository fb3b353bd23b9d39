//! The span filters. Columns of solid spans come in; the tops that an agent can stand on go out.
//!
//! Recast's three filters (low-hanging obstacles, ledges and low ceilings) run here in one pass up
//! each column, with a fourth for floors inside closed solids. `blocks` takes eight columns at
//! once. Its twin `plain` takes one and gives reasons, so it also serves the observer, and columns
//! with very many spans.
//!
//! To add a filter:
//!
//! 1. Give [`SpanRejection`] a variant, and add its test to both twins. A filter sees heights, an
//!    area and four neighbouring columns, but no triangles.
//! 2. Add a `DropReason` in `bake/observer.rs`, with arms in `report_solids` (`report.rs`) and in
//!    `Color::of_drop` (`draw/color.rs`).
//! 3. Add an arm to the harness's `diagnose_span`, as clippy will ask.
//! 4. Test it in the suite's `bake/stages.rs`, and describe it in docs/baking.md.

mod blocks;
mod plain;
mod span_filter;

use super::heightfield::BLOCK_WIDTH;
use crate::{
    bake::context::WorkMeter,
    error::{Limit, Result},
    math::batch::HAS_SIMD,
};
use blocks::AcceptedLayers;

pub(super) use plain::{SpanRejection, is_walkable};
pub(super) use span_filter::{RowOutput, SpanFilter};

impl SpanFilter<'_> {
    /// Filters the columns of row `z` from `x` on, until the batch is full. Returns how many spans
    /// the output must hold, if that is more than it can.
    pub(super) fn filter_row(
        &self,
        (x, z): (&mut usize, usize),
        output: &mut RowOutput<'_>,
        meter: &mut WorkMeter,
    ) -> Result<Option<usize>> {
        let mut accepted = AcceptedLayers::new();
        while *x < output.ends.len() && meter.has_room() {
            let block =
                x.is_multiple_of(BLOCK_WIDTH).then(|| self.shallow_block([*x, z])).flatten();
            let columns = if block.is_some() { BLOCK_WIDTH } else { 1 };
            let mut len = output.len;
            if let Some(block) = block {
                // Whichever twin runs, so that a bake takes the same steps on every CPU.
                meter.charge(block.work);
                if HAS_SIMD {
                    self.filter_block(&block, *x, &mut accepted);
                    len = self.write_block(&accepted, *x, output);
                } else {
                    for x in *x..*x + columns {
                        self.write_column([x, z], &mut len, output)?;
                    }
                }
            } else {
                meter.charge(self.write_column([*x, z], &mut len, output)?);
            }
            if Limit::RowFloors.check(len)? > output.spans.len() {
                return Ok(Some(len));
            }
            output.len = len;
            *x += columns;
        }
        Ok(None)
    }
}
