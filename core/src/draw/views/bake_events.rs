//! What each stage of a bake looks like: the baker's events in, small coloured marks out.

use super::marks::{BLACK, Mark, form};
use crate::{
    bake::{DropReason, Event, Stage},
    draw::Color,
    geometry::Area,
    math::{Vec3, min},
    tile::{Grid, Neighbor, Polygon, TileCoord},
};

/// Picks out the events that show one stage.
#[derive(Clone, Copy, Debug)]
pub(super) struct Marker {
    pub(super) grid: Grid,
    shown: Stage,
    /// The tile, and the stage whose events are coming. Those of the first two come together.
    tile: TileCoord,
    stage: Stage,
}

type Take<'a> = &'a mut dyn FnMut(u32, Color, [Vec3; 3]);

impl Marker {
    pub(super) fn new(grid: &Grid, shown: Stage) -> Self {
        Self { grid: *grid, shown, tile: TileCoord::default(), stage: Stage::Filter }
    }

    /// Spans in a tile's border are left to the tile that they are in.
    pub(super) fn mark(&mut self, event: Event<'_>, mut take: impl FnMut(Mark)) {
        let take: Take<'_> = &mut |form, color, points| take(Mark { form, color, points });
        match event {
            Event::Started(tile) => (self.tile, self.stage) = (tile, Stage::Filter),
            Event::Finished(done) => {
                let later = Stage::ALL.iter().find(|&&stage| stage > done.max(Stage::Filter));
                self.stage = *later.unwrap_or(&done);
            }
            Event::Solid { bottom, top, area }
                if self.shown == Stage::Rasterize && self.owns(top) =>
            {
                let color = if area == Area::BLOCKED { Color::UNWALKABLE } else { Color::WALKABLE };
                take(form::COLUMN, color, [bottom, top, top]);
            }
            Event::Dropped { position, reason }
                if self.shown == self.stage && self.owns(position) =>
            {
                // The tops of ceilings are among those that can't be walked on, and would hide all.
                let opacity = if reason == DropReason::Unwalkable { 50 } else { 255 };
                take(form::CELL, Color::of_drop(reason).with_opacity(opacity), [position; 3]);
            }
            Event::Open { position, .. } if self.owns(position) => {
                if let Some(color) = self.open_color(event) {
                    take(form::CELL, color, [position; 3]);
                }
                if self.stage == Stage::Link && self.shown < Stage::Trace {
                    self.tile_border(position, take);
                }
            }
            Event::Edge { from, to, region } if self.shown == self.stage => {
                self.contour([from, to], region, take);
            }
            // By then they have their portals, and their corners are as they were.
            Event::Polygon(polygon)
                if self.stage == Stage::Detail && self.shown >= Stage::Polygons =>
            {
                self.polygon(&polygon, take);
            }
            _ => {}
        }
    }

    fn owns(&self, position: Vec3) -> bool {
        self.grid.tile_at(position) == self.tile
    }

    /// Neighbouring tiles number their regions alike, so the tile counts too.
    fn region_color(&self, region: u16) -> Color {
        let tile = self.tile.x.wrapping_mul(7).wrapping_add(self.tile.z.wrapping_mul(17));
        Color::of_number(tile.cast_unsigned().wrapping_add(region.into()))
    }

    fn open_color(&self, event: Event<'_>) -> Option<Color> {
        const WHITE: Color = Color([255; 4]);
        let Event::Open { area, links, distance, region, .. } = event else { return None };
        Some(match (self.shown, self.stage) {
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

    /// The sides of a cell that lie on its tile's border, so that the border follows the ground.
    fn tile_border(&self, middle: Vec3, take: Take<'_>) {
        let up = self.grid.up();
        let cell = self.grid.cell_size();
        let [x, z] = [[cell, 0.0, 0.0], [0.0, 0.0, cell]].map(|step| up.to_world(step.into()));
        for (out, along) in
            [(x, z), (z, x)].into_iter().filter(|&(out, _)| !self.owns(middle + out))
        {
            let [from, to] = [out - along, out + along].map(|corner| middle + corner * 0.5);
            take(form::THIN_LINE, Color::TILE_BORDER, [from, to, to]);
        }
    }

    fn contour(&self, [from, to]: [Vec3; 2], region: u16, take: Take<'_>) {
        let color = self.region_color(region).mixed(BLACK, 0.5);
        let aside = (to - from)
            .normalized()
            .map_or(Vec3::ZERO, |along| along.cross(self.grid.up().vector()));
        let beyond = from.lerp(to, 0.5) + aside * (0.01 * self.grid.cell_size());
        if self.owns(beyond) {
            take(form::LINE, color, [from, to, to]);
        } else {
            take(form::THIN_LINE, Color::TILE_BORDER, [from, to, to]);
        }
        if self.shown == Stage::Simplify {
            take(form::DOT, color, [from; 3]);
        }
    }

    fn polygon(&self, polygon: &Polygon<'_>, take: Take<'_>) {
        let polygon = if self.shown < Stage::Detail { polygon.flat() } else { *polygon };
        for corners @ [a, b, c] in polygon.surface() {
            take(form::TRIANGLE, Color::of_area(polygon.area()), corners);
            for [from, to] in
                [[a, b], [b, c], [c, a]].into_iter().filter(|_| self.shown == Stage::Detail)
            {
                take(form::THIN_LINE, Color::DETAIL_EDGE, [from, to, to]);
            }
        }
        for ([from, to], beyond) in polygon.rim() {
            let (form, color) = match beyond {
                Neighbor::Wall => (form::LINE, Color::WALL_EDGE),
                Neighbor::Polygon(_) => (form::THIN_LINE, Color::INNER_EDGE.with_opacity(255)),
                Neighbor::Border(_) if self.shown == Stage::Portals => (form::LINE, Color::PORTAL),
                Neighbor::Border(_) => (form::THIN_LINE, Color::TILE_BORDER),
            };
            take(form, color, [from, to, to]);
        }
    }
}
