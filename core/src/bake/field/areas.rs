//! Applies the source's volumes to the spans inside them.
//!
//! Obstacles go first, at the end of the `Link` stage, and remove their spans so that erosion takes
//! them for walls. The `Mark` stage then gives the other volumes' spans their area classes.

use crate::{
    bake::{
        context::BakeContext,
        input::{Source, Volume},
        raster::{
            AreaTag, CompactHeightfield, OpenSpan, Removal, column_spans, disconnect, region,
        },
    },
    error::{Limit, Result},
    geometry::Area,
    math::{ceil, floor},
};

#[derive(Clone, Debug)]
pub(crate) struct MarkAreasStage {
    field: CompactHeightfield,
    /// Whether this is the pass for obstacles, or the one for all other volumes.
    is_for_obstacles: bool,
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
        Self { field, is_for_obstacles: true, volume_index: 0, columns_done: 0, margin: 0.0 }
    }

    pub(crate) fn for_areas(
        field: CompactHeightfield,
        context: &mut BakeContext<'_>,
    ) -> Result<Self> {
        debug_assert!(context.scratch_ends_at(field.gates.end()), "the walls are released");
        Ok(Self {
            field: CompactHeightfield { area_tags: context.arena.take(0)?, ..field },
            is_for_obstacles: false,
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
        let mut class_change = [OpenSpan::REMOVED; 2];
        while self.columns_done < total && (self.columns_done == 0 || context.meter.has_room()) {
            let index = (z.start + self.columns_done / x.len()) * window.width
                + x.start
                + self.columns_done % x.len();
            let spans = column_spans(self.field.columns.slice(context.bytes), index);
            context.meter.charge(volume.cover_test_work() + spans.len());
            self.columns_done += 1;
            if !volume.marks_cell(window.cell_center(config, index, 0.0), self.margin, config) {
                continue;
            }
            for span_index in spans {
                let spans = self.field.spans.slice_mut(context.bytes);
                let span = spans[span_index];
                if !floors.contains(&span.floor().into()) {
                    continue;
                }
                if self.is_for_obstacles {
                    disconnect(spans, span_index);
                } else if volume.is_blocked() {
                    // Also on a span that is eroded, so that no contour beside it cuts in.
                    spans[span_index].region = region::BLOCKED;
                }
                if span.is_removed() {
                    continue;
                } else if volume.is_blocked() {
                    spans[span_index].remove(Removal::Blocked);
                    let area_tags = self.field.area_tags.slice_mut(context.bytes);
                    AreaTag::count_span(area_tags, span.area_class, -1);
                    continue;
                }
                if span.area_class != class_change[0] {
                    class_change =
                        [span.area_class, self.class_in_volume(volume, span.area_class, context)?];
                }
                self.field.spans.slice_mut(context.bytes)[span_index].area_class = class_change[1];
                let area_tags = self.field.area_tags.slice_mut(context.bytes);
                AreaTag::count_span(area_tags, span.area_class, -1);
                AreaTag::count_span(area_tags, class_change[1], 1);
                self.field.has_mixed_classes = true;
            }
        }
        Ok(self.columns_done >= total)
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
            usize::from(Area::COUNT) + index < OpenSpan::REMOVED.into(),
            "no area class is left"
        );
        Ok(Area::COUNT + index as u8)
    }
}
