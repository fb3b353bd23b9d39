//! Mark. The source's volumes come in; the spans inside them change kind.

use super::{
    Source, Volume,
    field::{Field, Mark, Span, column},
    workshop::Workshop,
};
use crate::{
    error::{Limit, Result},
    geometry::Area,
    math::{ceil, floor},
};

#[derive(Clone, Debug)]
pub(super) struct MarkAreas {
    field: Field,
    volume: u32,
    /// How many of the columns under that volume are done.
    done: usize,
    margin: f32,
}

impl MarkAreas {
    pub(super) fn new(field: Field, shop: &mut Workshop<'_>) -> Result<Self> {
        Ok(Self {
            field: Field { marks: shop.arena.take(0)?, ..field },
            volume: 0,
            done: 0,
            margin: 0.0,
        })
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
        let frame = shop.frame;
        let rules = shop.rules;
        let grid = &shop.rules.grid;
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
            volume.validate(grid.up())?;
            self.margin = volume.margin(rules);
            shop.meter.charge(volume.cost().pow(2) / 2);
        }
        // The kind that was last met, and what the volume makes of it.
        let mut change = [Span::ERODED; 2];
        while self.done < total && (self.done == 0 || shop.meter.has_room()) {
            let index =
                (z.start + self.done / x.len()) * frame.width + x.start + self.done % x.len();
            let spans = column(self.field.columns.of(shop.bytes), index);
            shop.meter.charge(volume.cost() + spans.len());
            self.done += 1;
            if !volume.covers(frame.middle(rules, index, 0), self.margin, grid.up()) {
                continue;
            }
            for at in spans {
                let span = self.field.spans.of(shop.bytes)[at];
                if span.kind == Span::ERODED
                    || !(levels[0]..=levels[1]).contains(&span.floor().into())
                {
                    continue;
                }
                if span.kind != change[0] {
                    change = [span.kind, self.kind_under(volume, span.kind, shop)?];
                }
                self.field.spans.of_mut(shop.bytes)[at].kind = change[1];
                self.field.mixed = true;
            }
        }
        Ok(self.done >= total)
    }

    /// Spans with the same mark share a kind, whichever volumes gave it.
    fn kind_under(&mut self, volume: &Volume<'_>, kind: u8, shop: &mut Workshop<'_>) -> Result<u8> {
        let marks = &mut self.field.marks;
        let old = Mark::of_kind(marks.of(shop.bytes), kind);
        let mark = old.under(volume);
        if mark == old {
            return Ok(kind);
        }
        shop.meter.charge(marks.len() / 8);
        let index =
            marks.of(shop.bytes).iter().position(|&known| known == mark).unwrap_or(marks.len());
        shop.arena.resize(marks, Limit::TileVolumes.check(marks.len().max(index + 1))?)?;
        marks.of_mut(shop.bytes)[index] = mark;
        Ok(Area::COUNT + index as u8)
    }
}
