//! Rebakes tiles under an observer, and records each heightfield column's spans and why they were
//! dropped. All positions have y up.

use std::collections::HashMap;

use anyhow::Result;
use trailcast::{Aabb, BakeSettings, DropReason, Event, Grid, Stage, TileCoord, Vec3};

use trailcast_std::bake::{GrowingBaker, source::LevelSource};

/// A solid span of the heightfield.
#[derive(Clone, Copy, Debug)]
pub(super) struct ProbedSpan {
    pub(super) bottom: f32,
    /// The top of the span, at the centre of its cell.
    pub(super) top: Vec3,
    /// The first reason for which the baker dropped the span's top, and the stage that did.
    pub(super) dropped: Option<(DropReason, Stage)>,
    region: Option<u16>,
}

#[derive(Default)]
struct ProbedTile {
    /// The spans by cell, the tile's border included.
    columns: HashMap<[i32; 2], Vec<ProbedSpan>>,
    /// The edges of the raw contours, each with its region.
    raw_edges: Vec<(u16, [Vec3; 2])>,
}

/// Bakes tiles on demand, and caches their spans.
pub(super) struct SpanProbe<'a> {
    source: &'a LevelSource<'a>,
    settings: BakeSettings,
    grid: Grid,
    tiles: HashMap<TileCoord, ProbedTile>,
}

impl<'a> SpanProbe<'a> {
    pub(super) fn new(source: &'a LevelSource<'a>, settings: &BakeSettings) -> Result<Self> {
        Ok(Self { source, settings: *settings, grid: settings.grid()?, tiles: HashMap::new() })
    }

    /// The spans in the column under a point, lowest first.
    pub(super) fn column(&mut self, point: Vec3) -> Result<Vec<ProbedSpan>> {
        let cell = self.cell_of(point);
        Ok(self.tile(point)?.columns.get(&cell).cloned().unwrap_or_default())
    }

    /// Whether a point in a span's cell was still inside its region before simplification. Erosion
    /// cuts cells, so a span that was kept need not hold the point.
    pub(super) fn is_in_raw_contour(&self, span: &ProbedSpan, point: Vec3) -> bool {
        let tile = self.tiles.get(&self.grid.tile_at(self.settings.up.to_world(span.top)));
        let crosses_ray = |&&(region, [from, to]): &&(u16, [Vec3; 2])| {
            Some(region) == span.region
                && (from.z > point.z) != (to.z > point.z)
                && from.lerp(to, (point.z - from.z) / (to.z - from.z)).x > point.x
        };
        tile.is_some_and(|tile| tile.raw_edges.iter().filter(crosses_ray).count() % 2 == 1)
    }

    fn cell_of(&self, point: Vec3) -> [i32; 2] {
        let cells =
            (point - self.settings.up.to_y_up(self.settings.origin)) / self.grid.cell_size();
        [cells.x, cells.z].map(|cells| cells.floor() as i32)
    }

    fn tile(&mut self, point: Vec3) -> Result<&ProbedTile> {
        let point = self.settings.up.to_world(point);
        let coord = self.grid.tile_at(point);
        if !self.tiles.contains_key(&coord) {
            let is_baked = self.grid.tiles_in(&Aabb::new(point, point)).count() > 0;
            let tile = if is_baked { self.record_tile(coord)? } else { ProbedTile::default() };
            self.tiles.insert(coord, tile);
        }
        Ok(&self.tiles[&coord])
    }

    fn record_tile(&self, coord: TileCoord) -> Result<ProbedTile> {
        let up = self.settings.up;
        let mut tile = ProbedTile::default();
        let mut stage = Stage::Filter;
        let mut observer = |event: Event<'_>| match event {
            // A tile starts again if it is very tall, or if the scratch has to grow.
            Event::Started(_) => {
                tile = ProbedTile::default();
                stage = Stage::Filter;
            }
            Event::Finished(finished) => {
                stage = Stage::ALL.iter().copied().find(|&it| it > finished).unwrap_or(finished);
            }
            Event::Solid { bottom, top, .. } => {
                let [bottom, top] = [bottom, top].map(|end| up.to_y_up(end));
                let span = ProbedSpan { bottom: bottom.y, top, dropped: None, region: None };
                tile.columns.entry(self.cell_of(top)).or_default().push(span);
            }
            Event::Dropped { position, reason, .. } => {
                if let Some(span) = self.span_at(&mut tile, up.to_y_up(position)) {
                    span.dropped.get_or_insert((reason, stage));
                }
            }
            Event::Open { position, region: region @ Some(_), .. } => {
                if let Some(span) = self.span_at(&mut tile, up.to_y_up(position)) {
                    span.region = region;
                }
            }
            Event::Edge { from, to, region, .. } if stage == Stage::Trace => {
                tile.raw_edges.push((region, [from, to].map(|end| up.to_y_up(end))));
            }
            _ => {}
        };
        GrowingBaker::new(&self.settings, None)?.bake(coord, self.source, &mut observer)?;
        Ok(tile)
    }

    /// The span with this top. Stages round a height differently, but spans are a cell height apart.
    fn span_at<'t>(&self, tile: &'t mut ProbedTile, top: Vec3) -> Option<&'t mut ProbedSpan> {
        let column = tile.columns.get_mut(&self.cell_of(top))?;
        column.iter_mut().find(|span| (span.top.y - top.y).abs() < 0.5 * self.grid.cell_height())
    }
}
