//! Applies the source's volumes to the spans inside them.
//!
//! Obstacles go first, at the end of the `Link` stage, and remove their spans so that erosion takes
//! them for walls. The `Mark` stage then gives the other volumes' spans their area classes.

use crate::{
    bake::{
        context::BakeContext,
        input::{Source, Volume},
        raster::{AreaTag, CompactHeightfield, REMOVED_CLASS, Removal, SpanGraphMut, region},
    },
    error::{Limit, Result},
    geometry::Area,
    math::{ceil, floor},
    memory::SplitBorrow,
};

#[derive(Clone, Debug)]
pub(crate) struct MarkAreasStage {
    field: CompactHeightfield,
    /// Whether this is the pass for obstacles, or the one for all other volumes.
    is_for_obstacles: bool,
    /// How many spans' classes are ready for marking, and whether the spans had none before.
    classes_done: usize,
    are_classes_new: bool,
    volume_index: u32,
    /// How many of the columns under the current volume are done.
    columns_done: usize,
    /// The current volume's [`Volume::margin`].
    margin: f32,
}

impl MarkAreasStage {
    /// The first pass, which also finds the field's range of volumes.
    pub(crate) fn for_obstacles(field: CompactHeightfield) -> Self {
        let field = CompactHeightfield { volumes: [u32::MAX, 0], ..field };
        Self {
            field,
            is_for_obstacles: true,
            classes_done: field.classes.len(),
            are_classes_new: false,
            volume_index: 0,
            columns_done: 0,
            margin: 0.0,
        }
    }

    pub(crate) fn for_areas(
        mut field: CompactHeightfield,
        context: &mut BakeContext<'_>,
    ) -> Result<Self> {
        let are_classes_new = field.classes.len() == 0 && field.volumes[0] < field.volumes[1];
        if are_classes_new {
            field.classes = context.arena.take(field.spans.len())?;
        }
        Ok(Self {
            field: CompactHeightfield { area_tags: context.arena.take(0)?, ..field },
            is_for_obstacles: false,
            classes_done: 0,
            are_classes_new,
            volume_index: field.volumes[0],
            columns_done: 0,
            margin: 0.0,
        })
    }

    pub(crate) fn advance(
        &mut self,
        source: &(impl Source + ?Sized),
        context: &mut BakeContext<'_>,
    ) -> Result<Option<CompactHeightfield>> {
        if self.classes_done < self.field.classes.len() {
            self.prepare_classes(context);
            return Ok(None);
        }
        let is_wanted = self.is_for_obstacles || self.volume_index < self.field.volumes[1];
        let Some(volume) = is_wanted.then(|| source.volume(self.volume_index)).flatten() else {
            return Ok(Some(self.field));
        };
        if self.mark_volume(&volume, context)? {
            self.volume_index = context.volume_after(source, self.volume_index);
            self.columns_done = 0;
        }
        Ok(None)
    }

    /// Gives one batch of spans a class of their own if they have none, or if they are removed.
    fn prepare_classes(&mut self, context: &mut BakeContext<'_>) {
        let (spans, classes) = (self.field.spans, self.field.classes).split(context.bytes);
        for index in context.meter.take_quick_batch(&mut self.classes_done, classes.len()) {
            if spans[index].is_removed() {
                classes[index] = REMOVED_CLASS;
            } else if self.are_classes_new {
                classes[index] = Area::GROUND.id();
            }
        }
    }

    /// Marks one batch of the columns under a volume. Returns whether the volume is finished.
    fn mark_volume(&mut self, volume: &Volume<'_>, context: &mut BakeContext<'_>) -> Result<bool> {
        let window = context.window;
        let config = context.config;
        let Some(bounds) = volume.marked_bounds(config)? else { return Ok(true) };
        let bounds = window.box_in_cells(config, &bounds);
        let [x, z] = [
            (bounds.min.x, bounds.max.x, window.width),
            (bounds.min.z, bounds.max.z, window.depth),
        ]
        .map(|(low, high, len)| {
            let within = |cell: i32| cell.clamp(0, len as i32) as usize;
            within(ceil(low - 0.5))..within(floor(high + 0.5))
        });
        context.meter.charge(volume.cover_test_work());
        let total = x.len() * z.len();
        if total == 0 {
            return Ok(true);
        }
        let [first, end] = self.field.volumes;
        self.field.volumes =
            [first.min(self.volume_index), end.max(self.volume_index.saturating_add(1))];
        if volume.is_obstacle() != self.is_for_obstacles {
            return Ok(true);
        }

        if self.columns_done == 0 {
            volume.validate(config.grid.up())?;
            self.margin = volume.margin(config);
            context.meter.charge(volume.cover_test_work().pow(2) / 2);
        }
        let floors = self.field.floors_within(&bounds);
        // Caches the last area class met, and the class that the volume turns it into.
        let mut class_change = [REMOVED_CLASS; 2];
        while self.columns_done < total && (self.columns_done == 0 || context.meter.has_room()) {
            let cell =
                [x.start + self.columns_done % x.len(), z.start + self.columns_done / x.len()];
            let spans = self.field.columns(context.bytes).spans(cell[0], cell[1]);
            context.meter.charge(volume.cover_test_work() + spans.len());
            self.columns_done += 1;
            if !volume.marks_cell(window.cell_center(config, cell, 0.0), self.margin, config) {
                continue;
            }
            for span in spans {
                if !floors.contains(&self.field.spans.slice(context.bytes)[span].floor().into()) {
                    continue;
                } else if volume.is_blocked() {
                    self.block(span, context);
                } else {
                    self.reclassify(span, volume, &mut class_change, context)?;
                }
            }
        }
        Ok(self.columns_done >= total)
    }

    /// Removes a span that is inside an obstacle, or another blocked volume.
    fn block(&mut self, span: usize, context: &mut BakeContext<'_>) {
        let CompactHeightfield { spans, far, classes, regions, area_tags, .. } = self.field;
        let (spans, far, classes, regions, area_tags) =
            (spans, far, classes, regions, area_tags).split(context.bytes);
        if !spans[span].is_removed() {
            spans[span].remove(Removal::Blocked);
        }
        if self.is_for_obstacles {
            SpanGraphMut { spans, far }.disconnect(span);
        } else {
            // Also on a span that is eroded, so that no contour beside it cuts in.
            regions[span] = region::BLOCKED;
            AreaTag::count_span(
                area_tags,
                core::mem::replace(&mut classes[span], REMOVED_CLASS),
                -1,
            );
        }
    }

    /// Gives a span the class that it has inside a volume, unless it is removed.
    fn reclassify(
        &mut self,
        span: usize,
        volume: &Volume<'_>,
        class_change: &mut [u8; 2],
        context: &mut BakeContext<'_>,
    ) -> Result<()> {
        let class = self.field.class_of(context.bytes, span);
        if class == REMOVED_CLASS {
            return Ok(());
        }
        if class != class_change[0] {
            *class_change = [class, self.class_in_volume(volume, class, context)?];
        }
        let (classes, area_tags) = (self.field.classes, self.field.area_tags).split(context.bytes);
        classes[span] = class_change[1];
        AreaTag::count_span(area_tags, class, -1);
        AreaTag::count_span(area_tags, class_change[1], 1);
        self.field.has_mixed_classes = true;
        Ok(())
    }

    /// The area class that a span of `area_class` gets inside a volume. Spans with the same area
    /// and tag share a class, whichever volumes gave them. A class that no span has any more is
    /// reused, so that a large volume takes no more classes after small ones than before them.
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
        let known = area_tags.slice(context.bytes);
        if let Some(index) = known.iter().position(|&known| known == area_tag) {
            return Ok(Area::COUNT + index as u8);
        }
        let index = known.iter().position(AreaTag::is_unused).unwrap_or(known.len());
        context
            .arena
            .resize(area_tags, Limit::TileVolumes.check(area_tags.len().max(index + 1))?)?;
        area_tags.slice_mut(context.bytes)[index] = area_tag;
        debug_assert!(
            usize::from(Area::COUNT) + index < REMOVED_CLASS.into(),
            "no area class is left"
        );
        Ok(Area::COUNT + index as u8)
    }
}
