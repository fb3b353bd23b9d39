//! Step 4, areas. The source's volumes come in; the spans inside them change kind.

use super::{
    Source, Volume,
    field::{Field, Mark, Span, column},
    workshop::Workshop,
};
use crate::{
    error::{Limit, Result},
    geometry::Area,
    math::{ceil, floor},
    memory::Split,
};

#[derive(Clone, Debug)]
pub(super) struct MarkAreas {
    field: Field,
    volume: u32,
    /// How many of the columns under that volume are done.
    done: usize,
}

impl MarkAreas {
    pub(super) fn new(field: Field, shop: &mut Workshop<'_>) -> Result<Self> {
        Ok(Self { field: Field { marks: shop.arena.take(0)?, ..field }, volume: 0, done: 0 })
    }

    pub(super) fn advance(
        &mut self,
        source: &(impl Source + ?Sized),
        shop: &mut Workshop<'_>,
    ) -> Result<Option<Field>> {
        let Some(volume) = source.volume(self.volume) else { return Ok(Some(self.field)) };
        if self.mark(&volume, shop)? {
            (self.volume, self.done) = (self.volume.saturating_add(1), 0);
        }
        Ok(None)
    }

    /// Returns whether the volume is finished.
    fn mark(&mut self, volume: &Volume<'_>, shop: &mut Workshop<'_>) -> Result<bool> {
        let (frame, rules, grid) = (shop.frame, shop.rules, &shop.rules.grid);
        let Some(bounds) = volume.reach(rules)? else { return Ok(true) };
        let [low, high] =
            [bounds.min, bounds.max].map(|corner| (corner - grid.origin) / grid.cell());
        let [x, z] = [(low.x, high.x, 0, frame.width), (low.z, high.z, 1, frame.depth)].map(
            |(low, high, axis, len)| {
                let within = |cell: i32| {
                    cell.saturating_sub(frame.first_cell[axis]).clamp(0, len as i32) as usize
                };
                within(ceil(low - 0.5))..within(floor(high + 0.5))
            },
        );
        // A floor is the ground rounded up, so it may be almost a level above a volume that holds
        // it.
        let levels =
            [floor(low.y), ceil(high.y)].map(|level| level.saturating_sub(self.field.base));
        shop.meter.charge(volume.cost());
        let total = x.len() * z.len();
        if total == 0 {
            return Ok(true);
        }

        if self.done == 0 {
            volume.check(grid.up())?;
            shop.meter.charge(volume.cost().pow(2) / 2);
        }
        let mark = Mark { area: volume.area.id().into(), tag: volume.tag };
        let kind = self.kind_for(mark, shop)?;
        let (columns, spans, marks) =
            (self.field.columns, self.field.spans, self.field.marks).split(shop.bytes);
        while self.done < total && (self.done == 0 || shop.meter.has_room()) {
            let index =
                (z.start + self.done / x.len()) * frame.width + x.start + self.done % x.len();
            let spans = &mut spans[column(columns, index)];
            shop.meter.charge(volume.cost() + spans.len());
            self.done += 1;
            if !volume.covers(frame.middle(rules, index, 0), rules) {
                continue;
            }
            for span in spans.iter_mut().filter(|span| span.kind != Span::ERODED) {
                let wins = span.kind < Area::COUNT || mark > Mark::of_kind(marks, span.kind);
                if wins && (levels[0]..=levels[1]).contains(&span.floor().into()) {
                    span.kind = kind;
                    self.field.mixed = true;
                }
            }
        }
        Ok(self.done >= total)
    }

    /// Volumes that leave the same mark share a kind, so their order leaves no trace.
    fn kind_for(&mut self, mark: Mark, shop: &mut Workshop<'_>) -> Result<u8> {
        let marks = &mut self.field.marks;
        shop.meter.charge(marks.len() / 4);
        let index =
            marks.of(shop.bytes).iter().position(|&known| known == mark).unwrap_or(marks.len());
        shop.arena.resize(marks, Limit::TileVolumes.check(marks.len().max(index + 1))?)?;
        marks.of_mut(shop.bytes)[index] = mark;
        Ok(Area::COUNT + index as u8)
    }
}
