//! One stage of a bake: drawn from a recording, or at once as the baker reports it.

use super::{
    marker::Marker,
    marks::{
        Mark, {self},
    },
    recording::tiles,
};
use crate::{
    bake::{Event, Observer, Stage},
    draw::{Extract, Extractor, Sink, immediately},
    tile::Grid,
};

/// The tiles of a [`Recording`](super::Recording).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct BakeView<'a> {
    pub(super) grid: &'a Grid,
    pub(super) marks: &'a [Mark],
}

impl Extract for BakeView<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        out.group(
            tiles(self.marks).map(|tile| (tile.0.coord.key(), tile)),
            |out, (heading, marks)| {
                out.with_revision(heading.revision(), |out| marks::draw(out, marks, self.grid));
            },
        );
    }
}

/// An [`Observer`] that draws one stage to a sink while the baker works, and keeps nothing.
#[derive(Debug)]
pub struct BakePainter<'a, S: ?Sized> {
    marker: Marker,
    sink: &'a mut S,
}

impl<'a, S: Sink + ?Sized> BakePainter<'a, S> {
    /// A painter for a baker of this grid. It must observe a tile from its first step to its last.
    pub fn new(grid: &Grid, stage: Stage, sink: &'a mut S) -> Self {
        Self { marker: Marker::new(grid, stage), sink }
    }
}

impl<S: Sink + ?Sized> Observer for BakePainter<'_, S> {
    fn observe(&mut self, event: Event<'_>) {
        let grid = self.marker.grid;
        // Marks have no transform or index that could be unsound.
        self.marker.mark(event, |mark| _ = immediately(&OneMark(mark, &grid), self.sink));
    }
}

struct OneMark<'a>(Mark, &'a Grid);

impl Extract for OneMark<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        marks::draw(out, &[self.0], self.1);
    }
}
