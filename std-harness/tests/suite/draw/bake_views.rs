//! The views of a bake's stages, against areas and lengths worked out by hand.

use trailcast::{
    Buffer, Error, Stage, TileCoord, Triangle,
    draw::{BakePainter, Color, Recording},
};

use super::{PrimitiveLog, changes, exact_settings, is_ground, large_outputs};
use crate::support::*;

fn four_tile_floor() -> Vec<Triangle> {
    floor([0.0, 10.0], 0.0, [0.0, 10.0])
}

fn bake_tiles(observer: &mut impl trailcast::Observer, tiles: &[[i32; 2]]) {
    let mut baker = baker(&exact_settings());
    let triangles = four_tile_floor();
    for &[x, z] in tiles {
        baker.start(TileCoord::new(x, z));
        while baker.step(&triangles[..], 3000, observer).unwrap().tile.is_none() {}
    }
}

const TILES: [[i32; 2]; 4] = [[0, 0], [0, 1], [1, 0], [1, 1]];

fn record_stage(stage: Stage, bytes: usize) -> Recording<Vec<u8>> {
    let mut recording =
        Recording::new(&exact_settings().grid().unwrap(), stage, vec![0xa5; bytes]).unwrap();
    bake_tiles(&mut recording, &TILES);
    recording
}

#[test]
fn each_stage_shows_what_it_made_and_what_it_dropped() {
    // The floor is 10 wide; the ledge takes a cell from each side, and the radius two more. The
    // contours then cut a sliver off the next.
    let side = between_ledges(10.0);
    let open = 9.6 * 9.6;
    let eroded = 8.8 * 8.8;
    for &stage in Stage::ALL {
        let drawn = PrimitiveLog::of(&record_stage(stage, 1 << 20));
        // Every other cell is a shade darker.
        let area_of = |wanted: Color| {
            drawn.top_down_area(|color| {
                color.0.iter().zip(wanted.0).all(|(&it, own)| it <= own && own - it < 14)
            })
        };
        let outline = drawn.lines.iter().filter(|line| line.1 != Color::TILE_BORDER);
        let outline: f32 = outline.map(|([from, to], _)| from.distance(*to)).sum();
        let measurements = match stage {
            Stage::Rasterize => vec![(area_of(Color::WALKABLE), 100.0)],
            Stage::Filter => {
                vec![(area_of(Color::WALKABLE), open), (area_of(Color::LEDGE), 100.0 - open)]
            }
            Stage::Link => vec![(area_of(Color::BOUNDARY), open - 9.2 * 9.2)],
            Stage::Erode => {
                vec![(area_of(Color::WALKABLE), eroded), (area_of(Color::ERODED), open - eroded)]
            }
            Stage::Mark | Stage::Distance | Stage::Regions => {
                vec![(drawn.top_down_area(|_| true), eroded)]
            }
            Stage::Trace | Stage::Simplify => vec![(outline.into(), 4.0 * side)],
            Stage::Portals => vec![(drawn.length_of_color(Color::PORTAL).into(), 4.0 * side)],
            _ => vec![
                (drawn.top_down_area(is_ground), side * side),
                (drawn.length_of_color(Color::WALL_EDGE).into(), 4.0 * side),
            ],
        };
        assert!(
            measurements.iter().all(|(found, wanted)| (found - wanted).abs() < 0.01),
            "{stage:?}: {measurements:?}"
        );
        let has = |color| drawn.length_of_color(color) > 0.0;
        assert_eq!(has(Color::TILE_BORDER), stage != Stage::Portals, "{stage:?}");
        assert_eq!(has(Color::DETAIL_EDGE), stage == Stage::Detail, "{stage:?}");
    }
}

#[test]
fn a_painter_draws_at_once_what_a_recording_keeps() {
    fn sorted(items: &[impl std::fmt::Debug]) -> Vec<String> {
        let mut items: Vec<_> = items.iter().map(|item| format!("{item:?}")).collect();
        items.sort();
        items
    }

    for &stage in Stage::ALL {
        let kept = PrimitiveLog::of(&record_stage(stage, 1 << 20));
        let mut painted = PrimitiveLog::default();
        bake_tiles(
            &mut BakePainter::new(&exact_settings().grid().unwrap(), stage, &mut painted),
            &TILES,
        );
        let [kept, painted] = [kept, painted]
            .map(|it| [sorted(&it.triangles), sorted(&it.lines), sorted(&it.points)]);
        assert!(kept == painted, "{stage:?}");
    }
}

#[test]
fn a_recording_replaces_a_rebaked_tile_and_drops_whole_ones_when_it_is_full() {
    let mut recording = record_stage(Stage::Regions, 1 << 20);
    let mut outputs = large_outputs();
    outputs.update(&recording).unwrap();
    bake_tiles(&mut recording, &TILES[1..2]);
    assert_eq!(changes(&mut outputs, &recording), "");

    let Err(Error::Full { buffer: Buffer::Recording, had: 0, needed }) =
        record_stage(Stage::Regions, 0).check_room()
    else {
        panic!("it needs room");
    };
    let [short, enough] = [needed - 4, needed].map(|bytes| record_stage(Stage::Regions, bytes));
    assert!(short.check_room().is_err() && enough.check_room().is_ok());
    assert_near(PrimitiveLog::of(&short).top_down_area(|_| true), 8.8 * 8.8 - 3.0 * 3.0, 0.01);
    assert_eq!(changes(&mut outputs, &enough), "");
}
