//! What each stage of a bake looks like: the baker's events in, coloured primitives out.

use super::bake_primitive::{BLACK, BakePrimitive, kind};
use crate::{
    bake::{DropReason, Event, Stage},
    draw::Color,
    geometry::Area,
    math::{Vec3, min},
    tile::{Grid, Neighbor, Polygon, TileCoord},
};

/// Converts the events that show one stage to primitives, and ignores the rest.
#[derive(Clone, Copy, Debug)]
pub(super) struct EventConverter {
    pub(super) grid: Grid,
    drawn_stage: Stage,
    /// The tile that is being baked.
    tile: TileCoord,
    /// The stage whose events are arriving. `Rasterize` and `Filter` interleave, and count as
    /// `Filter`.
    stage: Stage,
}

type EmitPrimitive<'a> = &'a mut dyn FnMut(u32, Color, [Vec3; 3]);

impl EventConverter {
    pub(super) fn new(grid: &Grid, drawn_stage: Stage) -> Self {
        Self { grid: *grid, drawn_stage, tile: TileCoord::default(), stage: Stage::Filter }
    }

    /// Emits an event's primitives. Spans in the tile's border are skipped: their own tile draws
    /// them.
    pub(super) fn convert(&mut self, event: Event<'_>, mut emit: impl FnMut(BakePrimitive)) {
        let emit: EmitPrimitive<'_> =
            &mut |kind, color, points| emit(BakePrimitive { kind, color, points });
        match event {
            Event::Started(tile) => {
                self.tile = tile;
                self.stage = Stage::Filter;
            }
            Event::Finished(done) => {
                let later = Stage::ALL.iter().find(|&&stage| stage > done.max(Stage::Filter));
                self.stage = *later.unwrap_or(&done);
            }
            Event::Solid { bottom, top, area }
                if self.drawn_stage == Stage::Rasterize && self.is_in_tile(top) =>
            {
                let color = if area == Area::BLOCKED { Color::UNWALKABLE } else { Color::WALKABLE };
                emit(kind::COLUMN, color, [bottom, top, top]);
            }
            Event::Dropped { position, reason }
                if self.drawn_stage == self.stage && self.is_in_tile(position) =>
            {
                // Unwalkable spans include the tops of ceilings, which would hide everything if
                // opaque.
                let opacity = if reason == DropReason::Unwalkable { 50 } else { 255 };
                emit(kind::CELL, Color::of_drop(reason).with_opacity(opacity), [position; 3]);
            }
            Event::Open { position, .. } if self.is_in_tile(position) => {
                if let Some(color) = self.open_color(event) {
                    emit(kind::CELL, color, [position; 3]);
                }
                if self.stage == Stage::Link && self.drawn_stage < Stage::Trace {
                    self.tile_border(position, emit);
                }
            }
            Event::Edge { from, to, region } if self.drawn_stage == self.stage => {
                self.contour([from, to], region, emit);
            }
            // At the detail stage polygons have their portals, and their vertices are unchanged, so
            // these events serve every polygon stage.
            Event::Polygon(polygon)
                if self.stage == Stage::Detail && self.drawn_stage >= Stage::Polygons =>
            {
                self.polygon(&polygon, emit);
            }
            _ => {}
        }
    }

    fn is_in_tile(&self, position: Vec3) -> bool {
        self.grid.tile_at(position) == self.tile
    }

    /// Neighbouring tiles reuse region numbers, so the colour depends on the tile too.
    fn region_color(&self, region: u16) -> Color {
        let tile = self.tile.x.wrapping_mul(7).wrapping_add(self.tile.z.wrapping_mul(17));
        Color::of_number(tile.cast_unsigned().wrapping_add(region.into()))
    }

    fn open_color(&self, event: Event<'_>) -> Option<Color> {
        const WHITE: Color = Color([255; 4]);
        let Event::Open { area, links, distance, region, .. } = event else { return None };
        Some(match (self.drawn_stage, self.stage) {
            (Stage::Link, Stage::Link) if links < 4 => Color::BOUNDARY,
            (Stage::Filter | Stage::Link, Stage::Link) | (Stage::Erode, Stage::Erode) => {
                Color::WALKABLE
            }
            (Stage::Mark, Stage::Mark) => Color::of_area(area).with_opacity(255),
            (Stage::Distance, Stage::Distance) => {
                let [near, between, far] =
                    [[45, 35, 130, 255], [30, 170, 160, 255], [255, 245, 110, 255]].map(Color);
                let level = 2.0 * distance / (distance + 4.0 * self.grid.cell_size());
                if level < 0.8 {
                    near.mixed(between, level / 0.8)
                } else {
                    between.mixed(far, min(1.2 * (level - 0.8), 1.0))
                }
            }
            (Stage::Regions, Stage::Regions) => self.region_color(region?),
            (Stage::Trace | Stage::Simplify, Stage::Regions) => {
                self.region_color(region?).mixed(WHITE, 0.55)
            }
            _ => return None,
        })
    }

    /// Emits the cell's sides that lie on the tile's +x and +z borders, so that the borders follow
    /// the ground.
    fn tile_border(&self, center: Vec3, emit: EmitPrimitive<'_>) {
        let up = self.grid.up();
        let cell = self.grid.cell_size();
        let [x, z] = [[cell, 0.0, 0.0], [0.0, 0.0, cell]].map(|step| up.to_world(step.into()));
        for (out, along) in
            [(x, z), (z, x)].into_iter().filter(|&(out, _)| !self.is_in_tile(center + out))
        {
            let [from, to] = [out - along, out + along].map(|vertex| center + vertex * 0.5);
            emit(kind::THIN_LINE, Color::TILE_BORDER, [from, to, to]);
        }
    }

    fn contour(&self, [from, to]: [Vec3; 2], region: u16, emit: EmitPrimitive<'_>) {
        let color = self.region_color(region).mixed(BLACK, 0.5);
        let outward = (to - from)
            .normalized()
            .map_or(Vec3::ZERO, |along| along.cross(self.grid.up().vector()));
        let outside = from.lerp(to, 0.5) + outward * (0.01 * self.grid.cell_size());
        if self.is_in_tile(outside) {
            emit(kind::LINE, color, [from, to, to]);
        } else {
            emit(kind::THIN_LINE, Color::TILE_BORDER, [from, to, to]);
        }
        if self.drawn_stage == Stage::Simplify {
            emit(kind::DOT, color, [from; 3]);
        }
    }

    fn polygon(&self, polygon: &Polygon<'_>, emit: EmitPrimitive<'_>) {
        let polygon =
            if self.drawn_stage < Stage::Detail { polygon.without_detail() } else { *polygon };
        for vertices @ [a, b, c] in polygon.surface() {
            emit(kind::TRIANGLE, Color::of_area(polygon.area()), vertices);
            for [from, to] in
                [[a, b], [b, c], [c, a]].into_iter().filter(|_| self.drawn_stage == Stage::Detail)
            {
                emit(kind::THIN_LINE, Color::DETAIL_EDGE, [from, to, to]);
            }
        }
        for ([from, to], outside) in polygon.outline_with_neighbors() {
            let (kind, color) = match outside {
                Neighbor::Wall => (kind::LINE, Color::WALL_EDGE),
                Neighbor::Polygon(_) => (kind::THIN_LINE, Color::INNER_EDGE.with_opacity(255)),
                Neighbor::Border(_) if self.drawn_stage == Stage::Portals => {
                    (kind::LINE, Color::PORTAL)
                }
                Neighbor::Border(_) => (kind::THIN_LINE, Color::TILE_BORDER),
            };
            emit(kind, color, [from, to, to]);
        }
    }
}
