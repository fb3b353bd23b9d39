//! The `Mark` stage. The source's volumes come in; the spans inside them get a new area class.

use crate::{
    bake::{
        context::BakeContext,
        input::{Source, Volume},
        raster::{AreaTag, CompactHeightfield, OpenSpan, column_spans},
    },
    error::{Limit, Result},
    geometry::Area,
    math::{ceil, floor},
};

#[derive(Clone, Debug)]
pub(crate) struct MarkAreasStage {
    field: CompactHeightfield,
    volume_index: u32,
    /// How many of the columns under the current volume are done.
    columns_done: usize,
    /// The current volume's [`Volume::margin`].
    margin: f32,
}

impl MarkAreasStage {
    pub(crate) fn new(field: CompactHeightfield, context: &mut BakeContext<'_>) -> Result<Self> {
        debug_assert!(context.scratch_ends_at(field.spans.end()));
        Ok(Self {
            field: CompactHeightfield { area_tags: context.arena.take(0)?, ..field },
            volume_index: 0,
            columns_done: 0,
            margin: 0.0,
        })
    }

    pub(crate) fn advance(
        &mut self,
        source: &(impl Source + ?Sized),
        context: &mut BakeContext<'_>,
    ) -> Result<Option<CompactHeightfield>> {
        let Some(volume) = source.volume(self.volume_index) else { return Ok(Some(self.field)) };
        if self.mark_volume(&volume, context)? {
            self.volume_index = self.volume_index.saturating_add(1);
            self.columns_done = 0;
        }
        Ok(None)
    }

    /// Marks one batch of the columns under a volume. Returns whether the volume is finished.
    fn mark_volume(&mut self, volume: &Volume<'_>, context: &mut BakeContext<'_>) -> Result<bool> {
        let window = context.window;
        let config = context.config;
        let grid = &context.config.grid;
        let Some(bounds) = volume.marked_bounds(config)? else { return Ok(true) };
        let [low, high] =
            [bounds.min, bounds.max].map(|corner| (corner - grid.origin) / grid.cell());
        let [x, z] = [(low.x, high.x, 0, window.width), (low.z, high.z, 1, window.depth)].map(
            |(low, high, axis, len)| {
                let within = |cell: i32| {
                    cell.saturating_sub(window.first_cell[axis]).clamp(0, len as i32) as usize
                };
                within(ceil(low - 0.5))..within(floor(high + 0.5))
            },
        );
        // A floor is the ground rounded up, so it may be almost a level above a volume that
        // contains the ground.
        let levels =
            [floor(low.y), ceil(high.y)].map(|level| level.saturating_sub(self.field.base));
        context.meter.charge(volume.cover_test_work());
        let total = x.len() * z.len();
        if total == 0 {
            return Ok(true);
        }

        if self.columns_done == 0 {
            volume.validate(grid.up())?;
            self.margin = volume.margin(config);
            context.meter.charge(volume.cover_test_work().pow(2) / 2);
        }
        // Caches the last area class met, and the class that the volume turns it into.
        let mut class_change = [OpenSpan::ERODED; 2];
        while self.columns_done < total && (self.columns_done == 0 || context.meter.has_room()) {
            let index = (z.start + self.columns_done / x.len()) * window.width
                + x.start
                + self.columns_done % x.len();
            let spans = column_spans(self.field.columns.slice(context.bytes), index);
            context.meter.charge(volume.cover_test_work() + spans.len());
            self.columns_done += 1;
            if !volume.covers_2d(window.cell_center(config, index, 0), self.margin, grid.up()) {
                continue;
            }
            for span_index in spans {
                let span = self.field.spans.slice(context.bytes)[span_index];
                if span.area_class == OpenSpan::ERODED
                    || !(levels[0]..=levels[1]).contains(&span.floor().into())
                {
                    continue;
                }
                if span.area_class != class_change[0] {
                    class_change =
                        [span.area_class, self.class_in_volume(volume, span.area_class, context)?];
                }
                self.field.spans.slice_mut(context.bytes)[span_index].area_class = class_change[1];
                self.field.has_mixed_classes = true;
            }
        }
        Ok(self.columns_done >= total)
    }

    /// The area class that a span of `area_class` gets inside a volume. Spans with the same area
    /// and tag share a class, whichever volumes gave them.
    fn class_in_volume(
        &mut self,
        volume: &Volume<'_>,
        area_class: u8,
        context: &mut BakeContext<'_>,
    ) -> Result<u8> {
        let area_tags = &mut self.field.area_tags;
        let old = AreaTag::of_class(area_tags.slice(context.bytes), area_class);
        let area_tag = old.with_volume(volume);
        if area_tag == old {
            return Ok(area_class);
        }
        context.meter.charge(area_tags.len() / 8);
        let index = area_tags
            .slice(context.bytes)
            .iter()
            .position(|&known| known == area_tag)
            .unwrap_or(area_tags.len());
        context
            .arena
            .resize(area_tags, Limit::TileVolumes.check(area_tags.len().max(index + 1))?)?;
        area_tags.slice_mut(context.bytes)[index] = area_tag;
        debug_assert!(
            usize::from(Area::COUNT) + index < OpenSpan::ERODED.into(),
            "no area class is left"
        );
        Ok(Area::COUNT + index as u8)
    }
}
