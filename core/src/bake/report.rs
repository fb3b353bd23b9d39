//! Tells an [`Observer`] what a stage has made, by reading that stage's own output.

use super::{
    DropReason, Event, Observer, Stage,
    field::{Field, Mark, Span, column, region},
    filter::{Flaw, is_walkable},
    polygons::Draft,
    rules::Rules,
    simplify::Contours,
    solids::Solid,
    trace::Outlines,
    workshop::Workshop,
};
use crate::{
    geometry::Area,
    math::Vec3,
    tile::{Point, Polygon},
};

/// Reports a finished stage. With no observer, all of this compiles to nothing.
pub(super) struct Report<'a, 'b, O> {
    pub(super) observer: &'a mut O,
    pub(super) shop: &'a Workshop<'b>,
    pub(super) stage: Stage,
}

impl<O: Observer> Report<'_, '_, O> {
    pub(super) fn nothing(self) {
        self.observer.observe(Event::Finished(self.stage));
    }

    pub(super) fn spans(self, field: &Field) {
        let Workshop { rules, frame, bytes, .. } = self.shop;
        let columns = field.columns.of(bytes);
        let spans = field.spans.of(bytes);
        let marks = field.marks.of(bytes);
        for index in (0..frame.columns()).filter(|_| O::ACTIVE) {
            for (at, span) in column(columns, index).map(|at| (at, &spans[at])) {
                let position = rules.grid.up().to_world(frame.middle(
                    rules,
                    index,
                    field.base + i32::from(span.floor()),
                ));
                let area = Mark::of_kind(marks, span.kind).area();
                let is_stranded = self.stage == Stage::Regions && span.region == region::STRANDED;
                let dropped = match self.stage {
                    Stage::Erode if span.kind == Span::ERODED => Some(DropReason::Eroded),
                    Stage::Mark if span.kind != Span::ERODED && area == Area::BLOCKED => {
                        Some(DropReason::Blocked)
                    }
                    _ => is_stranded.then_some(DropReason::SmallIsland),
                };
                if let Some(reason) = dropped {
                    self.observer.observe(Event::Dropped { position, reason });
                } else if area != Area::BLOCKED {
                    let links =
                        span.neighbors(at).into_iter().filter(|&neighbor| neighbor != at).count()
                            as u8;
                    let distance = 0.5 * f32::from(span.distance) * rules.grid.cell_size;
                    let region = (self.stage == Stage::Regions && span.region < region::PENDING)
                        .then_some(span.region);
                    self.observer.observe(Event::Open { position, area, links, distance, region });
                }
            }
        }
        self.nothing();
    }

    pub(super) fn outlines(mut self, outlines: &Outlines) {
        let bytes = &*self.shop.bytes;
        for ring in outlines.rings.of(bytes).iter().filter(|_| O::ACTIVE) {
            let corners = ring.corners(outlines.corners.of(bytes));
            for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                self.edge([from.at, to.at], ring.region, &outlines.field);
            }
        }
        self.nothing();
    }

    pub(super) fn contours(mut self, Contours { outlines, vertices, .. }: &Contours) {
        let bytes = &*self.shop.bytes;
        let vertices = vertices.of(bytes);
        let corners = outlines.corners.of(bytes);
        let rings = outlines.rings.of(bytes);
        for vertex in vertices.iter().filter(|_| O::ACTIVE) {
            let ends = [vertex, &vertices[usize::from(vertex.next)]]
                .map(|end| corners[end.corner as usize].at);
            self.edge(ends, rings[usize::from(vertex.ring)].region, &outlines.field);
        }
        self.nothing();
    }

    fn edge(&mut self, ends: [Point; 2], region: u16, field: &Field) {
        let grid = &self.shop.rules.grid;
        let placement = grid.placement(self.shop.frame.coord, field.base);
        let bits = grid.subcell_bits();
        let [from, to] = ends.map(|end| grid.up().to_world(placement.point(end.in_subcells(bits))));
        self.observer.observe(Event::Edge { from, to, region });
    }

    pub(super) fn polygons(self, draft: &Draft) {
        let bytes = &*self.shop.bytes;
        for stored in draft.polygons.of(bytes).iter().filter(|_| O::ACTIVE) {
            let polygon = Polygon::new(&draft.header.of(bytes)[0], stored, draft.details.of(bytes));
            self.observer.observe(Event::Polygon(polygon));
        }
        self.nothing();
    }
}

/// Tells the observer of a solid span, and of why its top was dropped.
pub(super) fn report_solid(
    observer: &mut impl Observer,
    rules: &Rules,
    place: impl Fn(u16) -> Vec3,
    (solid, ceiling, verdict): (&Solid, i32, Result<u8, Flaw>),
) {
    let area = if is_walkable(solid, rules) { Area(solid.surface.area) } else { Area::BLOCKED };
    observer.observe(Event::Solid { bottom: place(solid.bottom), top: place(solid.top), area });
    let reason = match verdict {
        Ok(_) => return,
        Err(Flaw::Unwalkable) => DropReason::Unwalkable,
        Err(Flaw::InsideSolid) => DropReason::InsideSolid,
        Err(Flaw::Headroom) => {
            DropReason::Headroom((ceiling - i32::from(solid.top)) as f32 * rules.grid.cell_height)
        }
        Err(Flaw::Ledge) => DropReason::Ledge,
        Err(Flaw::Uneven) => DropReason::Uneven,
        Err(Flaw::Rim) => DropReason::Rim,
    };
    observer.observe(Event::Dropped { position: place(solid.top), reason });
}
