//! Measures the listed walls on the triangles and the obstacles.
//!
//! What is in the agent's way depends on the ground that it stands on. That isn't known while
//! triangles are rasterised, so this takes a second pass.

use core::ops::Range;

use super::{list::rows_of, outline::WallMeasurer, state::Erosion};
use crate::{
    bake::{
        context::BakeContext,
        field::{
            probes::{ProbeIndex, ProbeSearch},
            triangle_scan::TriangleScan,
        },
        input::{Source, Volume},
    },
    error::Result,
    math::{Vec2, Vec3},
    memory::SplitBorrow,
};

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is no allocator to box the chunk in")]
pub(super) enum WallScan {
    /// With the rows of cells that the walls are in.
    Index(Range<usize>),
    Triangles(TriangleScan),
    Obstacles {
        volume: u32,
        search: Option<ProbeSearch>,
    },
}

impl WallScan {
    pub(super) fn new(lines: &Range<usize>, context: &BakeContext<'_>) -> Self {
        let rows = rows_of(lines, &context.window);
        Self::Index(rows.start.saturating_sub(1)..context.window.depth.min(rows.end + 1))
    }

    /// Works for one batch, and returns whether the walls are measured.
    pub(super) fn advance(
        &mut self,
        source: &(impl Source + ?Sized),
        erosion: &mut Erosion,
        context: &mut BakeContext<'_>,
    ) -> Result<bool> {
        let Erosion { field, walls: table, .. } = erosion;
        match self {
            _ if table.probes.len() == 0 => return Ok(true),
            Self::Index(rows) if table.is_indexed() => {
                *self =
                    Self::Triangles(TriangleScan::new(field, rows.clone(), table.grounds, context));
            }
            Self::Index(_) => table.index(context)?,
            Self::Triangles(scan) => {
                let (rows, walls, blocks) =
                    (table.rows, table.probes, table.blocks).split(context.bytes);
                let mut measurer = WallMeasurer::new(walls, context.config, field);
                let pass = (context.config, &context.window, &mut context.meter);
                if scan.advance(source, pass, ProbeIndex { rows, blocks }, &mut measurer)? {
                    *self = Self::Obstacles { volume: field.volumes[0], search: None };
                }
            }
            Self::Obstacles { volume, .. } if *volume >= field.volumes[1] => return Ok(true),
            Self::Obstacles { volume, search } => {
                *search = match source.volume(*volume).filter(Volume::is_obstacle) {
                    Some(obstacle) => add_obstacle(&obstacle, search.take(), erosion, context)?,
                    None => None,
                };
                if search.is_none() {
                    *volume = context.volume_after(source, *volume);
                }
            }
        }
        Ok(false)
    }
}

/// Enlarges the walls that an obstacle reaches, for one batch. Returns the search for them, unless
/// it is finished.
fn add_obstacle(
    obstacle: &Volume<'_>,
    search: Option<ProbeSearch>,
    Erosion { field, walls: table, .. }: &Erosion,
    context: &mut BakeContext<'_>,
) -> Result<Option<ProbeSearch>> {
    let BakeContext { config, window, .. } = *context;
    context.meter.charge(obstacle.cover_test_work());
    let Some(bounds) = obstacle.marked_bounds(config)? else { return Ok(None) };
    let mut search = search.unwrap_or_else(|| {
        let mut bounds = window.box_in_cells(config, &bounds);
        let floors = field.floors_within(&bounds);
        bounds.min.y = floors.start as f32;
        bounds.max.y = floors.end as f32;
        ProbeSearch::touching_box(&bounds, &window)
    });
    let (rows, walls, blocks) = (table.rows, table.probes, table.blocks).split(context.bytes);
    let index = ProbeIndex { rows, blocks };
    let is_finished = search.advance(index, &mut context.meter, |wall| {
        let [x, z] = index.cell(wall).map(|at| at as f32 + 0.5);
        let outline =
            obstacle.outline_around(window.point(config, Vec3::new(x, 0.0, z)), &config.grid);
        walls[wall].include(&outline, Vec2::default());
        8 * outline.len()
    });
    Ok((!is_finished).then_some(search))
}
