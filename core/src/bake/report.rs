//! Tells an [`Observer`] what a stage has made, by reading that stage's own output.

use super::{
    context::BakeContext,
    contour::{RawContours, SimplifiedContours, beyond},
    observer::{DropReason, Event, Observer, Stage},
    polymesh::TileDraft,
    raster::{AreaTag, CompactHeightfield, OpenSpan, Removal, region},
};
use crate::tile::{Polygon, TilePoint};

/// Reports a finished stage. With no observer, all of this compiles to nothing.
pub(super) struct StageReporter<'a, 'b, O> {
    observer: &'a mut O,
    context: &'a BakeContext<'b>,
    stage: Stage,
}

impl<'a, 'b, O: Observer> StageReporter<'a, 'b, O> {
    pub(super) fn new(observer: &'a mut O, context: &'a BakeContext<'b>, stage: Stage) -> Self {
        Self { observer, context, stage }
    }

    /// Reports the stage's end alone. Each of the other reports ends with this one.
    pub(super) fn end_of_stage(self) {
        self.observer.observe(Event::Finished(self.stage));
    }

    pub(super) fn open_spans(self, field: &CompactHeightfield) {
        let BakeContext { config, window, bytes, .. } = self.context;
        let graph = field.graph(bytes);
        let area_tags = field.area_tags.slice(bytes);
        let cells =
            (0..window.column_count()).map(|column| [column % window.width, column / window.width]);
        for cell in cells.filter(|_| O::ACTIVE) {
            for index in field.columns(bytes).spans(cell[0], cell[1]) {
                let span = &graph[index];
                let y = field.base as f32 + field.scale.in_cell_heights(span.floor().into());
                let position = config.grid.up().to_world(window.cell_center(config, cell, y));
                let has_distance = self.stage >= Stage::Distance;
                let region = has_distance.then(|| field.regions.slice(bytes)[index]);
                if let Some(reason) = drop_reason(span, region, self.stage) {
                    self.observer.observe(Event::Dropped { position, reason });
                } else if region.map_or(!span.is_removed(), |region| region < region::REMOVED) {
                    let area = AreaTag::of_class(area_tags, field.class_of(bytes, index)).area();
                    let links = 4 - span.missing_sides().count_ones() as u8;
                    let half_cells = if has_distance { span.state } else { 0 };
                    let distance = 0.5 * f32::from(half_cells) * config.grid.cell_size;
                    let region = region.filter(|&region| region < region::PENDING);
                    self.observer.observe(Event::Open { position, area, links, distance, region });
                }
            }
        }
        self.end_of_stage();
    }

    pub(super) fn raw_contours(mut self, raw_contours: &RawContours) {
        let bytes = &*self.context.bytes;
        for contour in raw_contours.contours.slice(bytes).iter().filter(|_| O::ACTIVE) {
            let raw_vertices = contour.raw_vertices(raw_contours.raw_vertices.slice(bytes));
            for (from, to) in raw_vertices.iter().zip(raw_vertices.iter().cycle().skip(1)) {
                self.edge([from.position, to.position], contour.region, &raw_contours.field);
            }
        }
        self.end_of_stage();
    }

    pub(super) fn simplified_contours(
        mut self,
        SimplifiedContours { raw_contours, vertices, .. }: &SimplifiedContours,
    ) {
        let bytes = &*self.context.bytes;
        let vertices = vertices.slice(bytes);
        let contours = raw_contours.contours.slice(bytes);
        for vertex in vertices.iter().filter(|vertex| O::ACTIVE && vertex.beyond != beyond::NOTHING)
        {
            let ends = [vertex, &vertices[usize::from(vertex.next)]].map(|end| end.position);
            self.edge(ends, contours[usize::from(vertex.contour)].region, &raw_contours.field);
        }
        self.end_of_stage();
    }

    fn edge(&mut self, ends: [TilePoint; 2], region: u16, field: &CompactHeightfield) {
        let grid = &self.context.config.grid;
        let transform = grid.tile_transform(self.context.window.coord, field.base);
        let [from, to] = ends.map(|end| grid.up().to_world(transform.point(end)));
        self.observer.observe(Event::Edge { from, to, region });
    }

    pub(super) fn polygons(self, draft: &TileDraft) {
        let bytes = &*self.context.bytes;
        for stored in draft.polygons.slice(bytes).iter().filter(|_| O::ACTIVE) {
            let polygon =
                Polygon::new(&draft.header.slice(bytes)[0], stored, draft.details.slice(bytes));
            self.observer.observe(Event::Polygon(polygon));
        }
        self.end_of_stage();
    }
}

/// Why a span was dropped, if this is the stage that reports it.
fn drop_reason(span: &OpenSpan, region: Option<u16>, stage: Stage) -> Option<DropReason> {
    let was = |cause: Removal| span.was_removed_as(cause);
    match stage {
        Stage::Link if was(Removal::Ledge) => Some(DropReason::Ledge),
        Stage::Link if was(Removal::Lintel) => Some(DropReason::Lintel),
        Stage::Erode if was(Removal::Eroded) => Some(DropReason::Eroded),
        Stage::Mark if was(Removal::Blocked) => Some(DropReason::Blocked),
        Stage::Regions if region == Some(region::SMALL_ISLAND) => Some(DropReason::SmallIsland),
        _ => None,
    }
}
