//! Each SIMD kernel of these stages against its plain twin, on random strips.

use std::{vec, vec::Vec};

use bytemuck::Zeroable;
use fastrand::Rng;

use super::{
    filter::{RowOutput, SpanFilter},
    height_encoding::HeightEncoding,
    height_scale::HeightScale,
    heightfield::{Block, Layer, LayerUsage, SolidHeightfield, Strip},
    open_span::FilteredSpan,
    rasterize::{BlockCursor, Rasterizer, SideView},
    settle::Settler,
    solid_span::SolidSpan,
    surface::WINDING_MASK,
};
use crate::{
    bake::{
        context::WorkMeter,
        input::{BakeConfig, BakeSettings, Chunk},
    },
    geometry::{Area, Triangle},
    math::{UpAxis, Vec3},
};

const WIDTH: usize = 21;
const DEPTH: usize = 12;
const STRIDE: usize = 3;

fn config(rng: &mut Rng) -> BakeConfig {
    let mut settings = BakeSettings::for_agent(0.4, 1.8, 0.9 * rng.f32());
    settings.up = if rng.bool() { UpAxis::Y } else { UpAxis::Z };
    settings.cell_height = Some([0.05, 0.18, 2.5][rng.usize(..3)]);
    BakeConfig::new(&settings).unwrap()
}

/// Floors, walls, slivers and slopes of all sizes, a third of them with their vertices on the grid.
fn triangles(rng: &mut Rng, up: UpAxis) -> Vec<Triangle> {
    let height = [2.0, 8.0, 60.0][rng.usize(..3)];
    let count = rng.usize(1..150);
    let mut triangle = |_| {
        let size = [0.1, 1.0, 8.0][rng.usize(..3)];
        let shapes = [[1., 0., 1.], [1., 0.2, 1.], [0., 1., 1.], [1., 1., 0.], [1.; 3]];
        let extent = Vec3::from(shapes[rng.usize(..5)]) * size;
        let center = Vec3::new(5.0 * rng.f32() - 1.0, height * rng.f32(), 3.0 * rng.f32());
        let step = if rng.u8(..3) == 0 { 0.2 } else { 1e-4 };
        let corners = [(); 3].map(|()| {
            let corner = center + Vec3::from([(); 3].map(|()| rng.f32() - 0.5)) * extent;
            up.to_world(corner.to_array().map(|at| (at / step).round() * step).into())
        });
        let area = [Area::GROUND, Area::GROUND, Area(7), Area(63), Area::BLOCKED][rng.usize(..5)];
        Triangle::new(corners).with_area(area).with_solid(rng.u8(..4) == 0)
    };
    (0..count).map(&mut triangle).collect()
}

struct TestStrip {
    blocks: Vec<Block>,
    layers: Vec<Layer>,
    /// The work of each batch.
    batches: Vec<usize>,
}

impl TestStrip {
    fn rasterized(triangles: &[Triangle], config: &BakeConfig, in_groups: bool) -> Self {
        let mut blocks = vec![Block::zeroed(); STRIDE * DEPTH / 2];
        let mut layers = vec![Layer::zeroed(); 3000];
        let mut rasterizer = Rasterizer {
            heightfield: SolidHeightfield {
                blocks: &mut blocks,
                layers: &mut layers,
                usage: LayerUsage::default(),
            },
            side_views: &mut [SideView::zeroed(); STRIDE],
            config,
            encoding: HeightEncoding::new(HeightScale::finest(config), config),
            meter: WorkMeter::default(),
            cursor: BlockCursor::default(),
            first_cell: [-3, 1],
            first_row: 0,
            cells: [0..WIDTH as i32, 0..DEPTH as i32],
        };
        let mut batches = Vec::new();
        for triangles in triangles.chunks(7) {
            let mut chunk = Chunk::default();
            chunk.triangles.extend(triangles.iter().copied());
            while !chunk.triangles.is_empty() {
                // A batch that is nearly full makes triangles pause.
                rasterizer.meter = WorkMeter { work: 500 };
                match in_groups {
                    true => rasterizer.rasterize_in_groups(&mut chunk).unwrap(),
                    false => rasterizer.rasterize_singly(&mut chunk).unwrap(),
                }
                batches.push(rasterizer.meter.work);
            }
        }
        Self { blocks, layers, batches }
    }

    fn settled(mut self) -> Self {
        let mut settler = Settler::START;
        while !settler.advance(&mut self.blocks, &mut self.layers, &mut WorkMeter { work: 400 }) {}
        self
    }

    fn view(&self) -> Strip<'_> {
        Strip { blocks: &self.blocks, layers: &self.layers, stride: STRIDE, first_row: 0 }
    }

    /// Each column's spans. A span with no floor has no area or slope either.
    fn columns(&self) -> Vec<Vec<SolidSpan>> {
        let column = |index: usize| {
            let mut cursor = self.view().column(index % WIDTH, index / WIDTH);
            let spans = core::iter::repeat_with(move || cursor.advance());
            let bare = |span: SolidSpan| match span.floor {
                i16::MIN => SolidSpan { surface: span.surface & WINDING_MASK | i16::MIN, ..span },
                _ => span,
            };
            spans.take_while(|span| !span.is_empty()).map(bare).collect()
        };
        (0..WIDTH * DEPTH).map(column).collect()
    }
}

fn for_each_strip(mut check: impl FnMut(&[Triangle], &BakeConfig)) {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let config = config(rng);
        check(&triangles(rng, config.grid.up()), &config);
    }
}

#[test]
fn both_rasterisers_write_the_same_spans_in_the_same_layers_and_batches() {
    let mut spans = 0;
    for_each_strip(|triangles, config| {
        let [fast, plain] = [true, false].map(|it| TestStrip::rasterized(triangles, config, it));
        assert_eq!((fast.columns(), fast.batches), (plain.columns(), plain.batches.clone()));
        spans += plain.columns().concat().len();
    });
    assert!(spans > 100_000, "{spans}");
}

#[test]
fn settling_equals_sorting_and_merging_each_column() {
    let merged = |column: &[SolidSpan]| {
        let mut solids: Vec<SolidSpan> = Vec::new();
        for span in column {
            match solids.last_mut() {
                Some(last) if span.bottom() <= last.top => *last = last.merged(span),
                _ => solids.push(*span),
            }
        }
        solids
    };
    for_each_strip(|triangles, config| {
        let strip = TestStrip::rasterized(triangles, config, false);
        for (mut before, after) in strip.columns().into_iter().zip(strip.settled().columns()) {
            before.sort_by_key(SolidSpan::bottom);
            assert_eq!(merged(&after), merged(&before));
            // The last part of each solid is all of it, but for the winding.
            let whole =
                |span: &SolidSpan| [span.depth, span.top, span.floor, span.surface | WINDING_MASK];
            let solids = after.chunk_by(|lower, upper| upper.bottom() <= lower.top);
            assert!(
                solids
                    .map(|parts| whole(&parts[parts.len() - 1]))
                    .eq(merged(&before).iter().map(whole))
            );
        }
    });
}

#[test]
fn both_filters_keep_the_same_spans() {
    let mut kept = 0;
    for_each_strip(|triangles, config| {
        let strip = TestStrip::rasterized(triangles, config, false).settled();
        let scale = HeightScale::finest(config);
        let filter = SpanFilter {
            strip: strip.view(),
            scale,
            size: [WIDTH, DEPTH],
            has_closed_solids: true,
        };
        for z in 0..DEPTH {
            let mut output = RowOutput {
                spans: &mut [FilteredSpan::zeroed(); 999],
                len: 0,
                ends: &mut [0; 8 * STRIDE],
            };
            let mut x = 0;
            while x < WIDTH {
                assert_eq!(
                    filter.filter_row((&mut x, z), &mut output, &mut WorkMeter::default()),
                    Ok(None)
                );
            }
            let mut expected = Vec::new();
            for x in 0..WIDTH {
                filter.filter_column([x, z], |_, outcome| expected.extend(outcome));
                assert_eq!(usize::from(output.ends[x]), expected.len());
            }
            assert_eq!(output.spans[..output.len], expected);
            kept += expected.len();
        }
    });
    assert!(kept > 5000, "{kept}");
}
