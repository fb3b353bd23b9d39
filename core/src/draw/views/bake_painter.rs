//! Draws one stage of a bake in immediate mode, as the baker reports it.

use super::{
    bake_events::EventConverter,
    bake_primitive::{self, BakePrimitive},
};
use crate::{
    bake::{Event, Observer, Stage},
    draw::{Extract, Extractor, Sink, immediately},
    tile::Grid,
};

/// An [`Observer`] that draws one stage to a sink while the baker works, and keeps nothing.
#[derive(Debug)]
pub struct BakePainter<'a, S: ?Sized> {
    converter: EventConverter,
    sink: &'a mut S,
}

impl<'a, S: Sink + ?Sized> BakePainter<'a, S> {
    /// A painter for a baker of this grid. It must observe a tile from its first step to its last.
    pub fn new(grid: &Grid, stage: Stage, sink: &'a mut S) -> Self {
        Self { converter: EventConverter::new(grid, stage), sink }
    }
}

impl<S: Sink + ?Sized> Observer for BakePainter<'_, S> {
    fn observe(&mut self, event: Event<'_>) {
        let grid = self.converter.grid;
        // Extraction can't fail, since bake primitives have only valid transforms and indices.
        self.converter.convert(event, |primitive| {
            _ = immediately(&SinglePrimitive(primitive, &grid), self.sink);
        });
    }
}

struct SinglePrimitive<'a>(BakePrimitive, &'a Grid);

impl Extract for SinglePrimitive<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        bake_primitive::draw(out, &[self.0], self.1);
    }
}
