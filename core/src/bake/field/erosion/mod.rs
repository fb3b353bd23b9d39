//! The `Erode` stage. Connected spans come in; they go out with gates that keep the agent's radius
//! from every wall, and without the spans that have no gate left.
//!
//! A missing connection says only which cell a wall is in. So `list` makes a `wall` for each, and
//! `measure` reads the triangles again to find it within its cell from their `outline`s. `runs`
//! joins like walls, `stamp` narrows the gates around them, and `close` acts on what is left of
//! each cell. `pack` keeps the gates that contours need.
//!
//! A crowded tile has no room for all its walls. They are then taken in *shares*, and each is
//! measured twice: to stamp it, and once all are stamped, to test the points inside cells.

mod clip;
mod close;
mod list;
mod measure;
mod outline;
mod pack;
mod runs;
mod stamp;
mod state;
mod supports;
mod wall;

use core::ops::Range;

use super::probes::ProbeTable;
use crate::{
    bake::{
        context::BakeContext,
        input::Source,
        raster::{CompactHeightfield, SpanGates},
    },
    error::Result,
};
use close::GateCloser;
use list::{Listed, WallLister, line_count};
use measure::WallScan;
use pack::GatePacker;
use runs::RunStamper;
use state::Erosion;

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is no allocator to box the chunk in")]
enum ErodePhase {
    OpenGates { next: usize },
    List(WallLister),
    Measure(WallScan),
    Stamp(RunStamper),
    Close(GateCloser),
    Pack(GatePacker),
}

#[derive(Clone, Debug)]
pub(crate) struct ErodeStage {
    erosion: Erosion,
    phase: ErodePhase,
    /// The lines of the current share, and the end of those that this pass has to take.
    share: Range<usize>,
    end_line: usize,
    /// Whether all walls are stamped.
    is_stamped: bool,
}

impl ErodeStage {
    pub(crate) fn new(field: CompactHeightfield, context: &mut BakeContext<'_>) -> Result<Self> {
        // Contours look at the ring of cells around the tile, and the row after it owns their last
        // gates.
        let rows = context.window.inner(1, 1);
        let columns = field.columns(context.bytes);
        let first_gated = columns.row(rows.start).start(0);
        let end = columns.row(rows.end.min(context.window.depth - 1)).all().end;
        let gates = context.arena.take(end - first_gated)?;
        let lines = line_count(&context.window);
        Ok(Self {
            erosion: Erosion { field, gates, first_gated, walls: ProbeTable::new(context)? },
            phase: ErodePhase::OpenGates { next: 0 },
            share: 0..lines,
            end_line: lines,
            is_stamped: false,
        })
    }

    pub(crate) fn advance(
        &mut self,
        source: &(impl Source + ?Sized),
        context: &mut BakeContext<'_>,
    ) -> Result<Option<CompactHeightfield>> {
        let erosion = &mut self.erosion;
        match &mut self.phase {
            _ if erosion.field.spans.len() == 0 => {
                erosion.walls.release(context)?;
                return Ok(Some(erosion.field));
            }
            ErodePhase::OpenGates { next } => {
                let batch = *next..erosion.gates.len().min(*next + 8192);
                context.meter.charge(1 + batch.len() / 32);
                *next = batch.end;
                erosion.gates.slice_mut(context.bytes)[batch].fill(SpanGates::WIDE_OPEN);
                if *next == erosion.gates.len() {
                    self.take_share(self.share.clone(), context)?;
                }
            }
            ErodePhase::List(lister) => match lister.advance(erosion, context)? {
                Listed::Some => {}
                Listed::All => {
                    self.phase = ErodePhase::Measure(WallScan::new(&self.share, context));
                }
                Listed::TooMany => {
                    let Range { start, end } = self.share;
                    self.take_share(start..start.midpoint(end), context)?;
                }
            },
            ErodePhase::Measure(scan) => {
                if scan.advance(source, erosion, context)? {
                    self.phase = match self.is_stamped {
                        false => ErodePhase::Stamp(RunStamper::default()),
                        true => ErodePhase::Close(GateCloser::new(self.share.end == self.end_line)),
                    };
                }
            }
            ErodePhase::Stamp(stamper) => {
                if !stamper.advance(erosion, context) {
                } else if self.share.end < self.end_line {
                    self.take_next_share(self.share.end, context)?;
                } else {
                    // The second pass starts with the share that is at hand.
                    self.is_stamped = true;
                    self.end_line = self.share.start;
                    self.phase = ErodePhase::Close(GateCloser::new(self.end_line == 0));
                }
            }
            ErodePhase::Close(closer) => {
                if !closer.advance(erosion, context) {
                } else if closer.is_last {
                    erosion.walls.release(context)?;
                    self.phase = ErodePhase::Pack(GatePacker::new(erosion, context)?);
                } else {
                    let start = if self.share.end < self.end_line { self.share.end } else { 0 };
                    self.take_next_share(start, context)?;
                }
            }
            ErodePhase::Pack(packer) => return packer.advance(erosion, context),
        }
        Ok(None)
    }

    /// Takes a share from `start`, of a few more lines than the last.
    fn take_next_share(&mut self, start: usize, context: &mut BakeContext<'_>) -> Result<()> {
        let lines = self.share.len() + self.share.len().div_ceil(4);
        self.take_share(start..self.end_line.min(start + lines), context)
    }

    fn take_share(&mut self, lines: Range<usize>, context: &mut BakeContext<'_>) -> Result<()> {
        self.erosion.walls.release(context)?;
        self.erosion.walls = ProbeTable::new(context)?;
        self.phase = ErodePhase::List(WallLister::new(lines.clone(), context));
        self.share = lines;
        Ok(())
    }
}
