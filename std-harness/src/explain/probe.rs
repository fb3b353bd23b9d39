//! Rebakes tiles under an observer, and records each heightfield column's spans and why they were
//! dropped. All positions have y up.

use std::collections::HashMap;

use anyhow::Result;
use trailcast::{BakeSettings, Baker, DropReason, Event, TileCoord, Vec3};

use crate::bake::source::LevelSource;

/// A solid span of the heightfield.
#[derive(Clone, Copy, Debug)]
pub(super) struct ProbedSpan {
    pub(super) bottom: f32,
    /// The top of the span, at the centre of its cell.
    pub(super) top: Vec3,
    /// The first reason for which the baker dropped the span's top, if it did.
    pub(super) dropped: Option<DropReason>,
}

/// A tile's spans by cell, its border included.
type Columns = HashMap<[i32; 2], Vec<ProbedSpan>>;

/// Bakes tiles on demand, and caches their spans.
pub(super) struct SpanProbe<'a> {
    source: &'a LevelSource<'a>,
    settings: BakeSettings,
    baker: Baker<Vec<u8>>,
    tiles: HashMap<TileCoord, Columns>,
}

impl<'a> SpanProbe<'a> {
    pub(super) fn new(
        source: &'a LevelSource<'a>,
        settings: &BakeSettings,
        scratch_bytes: usize,
    ) -> Result<Self> {
        let baker = Baker::new(settings, vec![0; scratch_bytes.max(settings.scratch_bytes(1))])?;
        Ok(Self { source, settings: *settings, baker, tiles: HashMap::new() })
    }

    /// The spans in the column under a point, lowest first.
    pub(super) fn column(&mut self, point: Vec3) -> Result<Vec<ProbedSpan>> {
        let cell = self.cell_of(point);
        Ok(self.tile(point)?.get(&cell).cloned().unwrap_or_default())
    }

    fn cell_of(&self, point: Vec3) -> [i32; 2] {
        let cells = (point - self.settings.up.to_y_up(self.settings.origin))
            / self.baker.grid().cell_size();
        [cells.x, cells.z].map(|cells| cells.floor() as i32)
    }

    fn tile(&mut self, point: Vec3) -> Result<&Columns> {
        let point = self.settings.up.to_world(point);
        let coord = self.baker.grid().tile_at(point);
        if !self.tiles.contains_key(&coord) {
            let is_baked =
                self.baker.grid().tiles_in(&trailcast::Aabb::new(point, point)).count() > 0;
            let columns = if is_baked { self.record_tile(coord)? } else { Columns::new() };
            self.tiles.insert(coord, columns);
        }
        Ok(&self.tiles[&coord])
    }

    fn record_tile(&mut self, coord: TileCoord) -> Result<Columns> {
        let up = self.settings.up;
        let mut spans = Vec::new();
        let mut drops = Vec::new();
        let mut observer = |event: Event<'_>| match event {
            Event::Solid { bottom, top, .. } => spans.push(ProbedSpan {
                bottom: up.to_y_up(bottom).y,
                top: up.to_y_up(top),
                dropped: None,
            }),
            Event::Dropped { position, reason, .. } => drops.push((up.to_y_up(position), reason)),
            _ => {}
        };
        self.baker.start(coord);
        while self.baker.step(self.source, u32::MAX, &mut observer)?.tile.is_none() {}

        let mut columns = Columns::new();
        for span in spans {
            columns.entry(self.cell_of(span.top)).or_default().push(span);
        }
        for (top, reason) in drops {
            let column = columns.get_mut(&self.cell_of(top)).into_iter().flatten();
            column
                .filter(|span| span.top == top)
                .for_each(|span| _ = span.dropped.get_or_insert(reason));
        }
        Ok(columns)
    }
}
