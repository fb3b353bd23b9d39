//! Levels and settings at the baker's limits bake whole. Those beyond give an error that says why.

use fastrand::Rng;
use trailcast::{
    Area, BakeSettings, Error, Limit, PathStatus, Source, Stage, TileCoord, Vec3, Volume,
    WithVolumes,
};
use trailcast_std::BakeOptions;

use super::ground;
use crate::support::*;

#[test]
fn a_limit_or_invalid_input_is_an_error_that_names_tile_and_stage() {
    let failure = |source: &dyn Source| {
        let error = baker(&person_settings()).bake(TileCoord::new(0, 0), source).unwrap_err();
        assert!(error.to_string().starts_with("tile (0, 0), while "));
        (error.stage.unwrap(), error.cause)
    };
    let storeys = |count: u16, apart: f32| {
        mesh(
            &(0..count)
                .flat_map(|storey| floor([1.0, 2.0], f32::from(storey) * apart, [1.0, 2.0]))
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(failure(&storeys(128, 2.0)), (Stage::Filter, Error::Limit(Limit::ColumnFloors)));
    assert_eq!(failure(&storeys(2, 5000.0)), (Stage::Rasterize, Error::Limit(Limit::TileHeight)));
    assert_eq!(
        failure(&mesh(&floor([-1e8, 1e8], 0.0, [0.0, 5.0]))),
        (Stage::Rasterize, Error::Limit(Limit::GridReach))
    );

    let not_a_number = floor([0.0, f32::NAN], 0.0, [0.0, 5.0]);
    assert!(matches!(
        failure(&WithVolumes::new(&not_a_number[..], &[])),
        (Stage::Rasterize, Error::Invalid { .. })
    ));
    let inside_out = [Volume::cylinder(Vec3::ZERO, -1.0, 1.0).with_area(Area::GROUND)];
    assert!(matches!(
        failure(&WithVolumes::new(&ground()[..], &inside_out)),
        (Stage::Rasterize, Error::Invalid { .. })
    ));
}

#[test]
fn a_hundred_storeys_and_a_tall_tile_bake_whole() {
    let storeys: Vec<_> = (0..100_u8)
        .flat_map(|storey| floor([1.0, 4.0], 30.0 * f32::from(storey), [1.0, 4.0]))
        .collect();
    let mut settings = person_settings();
    settings.max_edge_error_cells = 0.0;
    let mut baker = trailcast::Baker::new(&settings, vec![0; 1 << 20]).unwrap();
    let tile = baker.bake(TileCoord::new(0, 0), &storeys[..]).unwrap();
    tile.validate().unwrap();
    assert_near(tile.walkable_area(), 100.0 * between_ledges(3.0).powi(2), 1e-2);
}

#[test]
fn impossible_settings_are_refused_by_name() {
    type SettingsEdit = fn(&mut BakeSettings);
    let cases: [(SettingsEdit, &str); 8] = [
        (|settings| settings.agent_radius = -1.0, "radius"),
        (|settings| settings.cell_size = Some(0.0), "cell size"),
        (|settings| settings.agent_height = f32::NAN, "height"),
        (|settings| settings.cell_size = Some(1e-6), "127 cells"),
        (|settings| settings.max_slope_degrees = 91.0, "slope"),
        (|settings| settings.max_polygon_corners = 7, "corners"),
        (|settings| settings.tile_cells = 0, "bounds"),
        (|settings| settings.tile_cells = u32::MAX, "tile's side"),
    ];
    for (change, words) in cases {
        let mut settings = BakeSettings::default();
        change(&mut settings);
        let message = settings.grid().unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_tile_of_1024_cells_and_a_border_wider_than_its_tile_both_work() {
    let pillar = |index: u8| {
        let [x, z] =
            [index % 10, index / 10].map(|step| [10.0, 11.0].map(|at| at + 20.0 * f32::from(step)));
        closed_box(x, [0.0, 3.0], z)
    };
    let triangles =
        [floor([0.0, 204.0], 0.0, [0.0, 204.0]), (0..100).flat_map(pillar).collect()].concat();
    let mut settings = person_settings();
    settings.tile_cells = 1024;
    let large = navmesh(&triangles, &settings);
    assert_eq!(
        (large.tiles().count(), find_path(&large, [1.0, 0.0, 1.0], [200.0, 0.0, 200.0]).status),
        (1, PathStatus::Complete)
    );
    assert_near(walkable_area(&large), 202.8 * 202.8 - 100.0 * 3.0, 100.0);

    settings.tile_cells = 3;
    settings.agent_radius = 1.0;
    // Each side loses the ledge's cell, the radius and a 64th of a cell.
    assert_near(
        walkable_area(&navmesh(&floor([0.0, 6.0], 0.0, [0.0, 6.0]), &settings)),
        3.593_75 * 3.593_75,
        1e-3,
    );
}

#[test]
fn a_border_far_wider_than_a_tile_bakes_just_the_tiles_under_the_level() {
    let mut settings = person_settings();
    settings.tile_cells = 4;
    settings.border_cells = Some(40);
    let triangles =
        [floor([0.1, 3.1], 0.0, [0.1, 3.1]), floor([90.0, 93.0], 0.0, [0.1, 3.1])].concat();
    let (sender, totals) = std::sync::mpsc::channel();
    let options = BakeOptions::default().with_progress(move |_, total| sender.send(total).unwrap());
    let baked = trailcast_std::bake::bake(&level(&triangles), &settings, &options).unwrap();
    assert_eq!(baked.set.as_bytes(), bake(&triangles, &settings).as_bytes());
    assert!(baked.set.coords().len() > 20 && totals.recv() == Ok(4 * (4 + 5)));
}

#[test]
fn a_setting_beyond_any_tile_acts_as_one_that_is_merely_large() {
    let triangles = random::level(&mut Rng::with_seed(1));
    let polygons = |length: f32, cells: u32| {
        let mut settings = person_settings();
        settings.max_edge_length = Some(length);
        settings.max_edge_error_cells = length;
        settings.detail_error_cells = length;
        settings.detail_spacing_cells = cells;
        settings.merge_region_cells = cells;
        let navmesh = navmesh(&triangles, &settings);
        let polygons = navmesh.tiles().flat_map(|tile| tile.polygons());
        polygons.map(|polygon| polygon.corners().collect()).collect::<Vec<Vec<Vec3>>>()
    };
    assert_eq!(polygons(1e9, u32::MAX), polygons(1000.0, 100_000));
}
