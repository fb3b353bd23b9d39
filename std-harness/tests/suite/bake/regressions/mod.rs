//! Levels that provoke a particular fault in the baker, kept to the bit with their settings.
//!
//! Each is an OBJ file whose coordinates parse to the exact `f32`s. A group's name gives the area
//! and solidity of the faces after it, as in `area_2` or `area_0_solid`.

use trailcast::{Area, BakeSettings, Triangle, Vec3};

use crate::support::bake;

/// Reads a level without the harness's OBJ reader, which has no names for areas and solidity.
fn parse_level(obj: &str) -> Vec<Triangle> {
    let mut vertices = Vec::new();
    let mut triangles = Vec::new();
    let mut area = Area::GROUND;
    let mut is_solid = false;
    for line in obj.lines() {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["#", ..] => {}
            ["v", x, y, z] => {
                vertices.push(Vec3::from([x, y, z].map(|word| word.parse::<f32>().unwrap())));
            }
            ["g", name] => {
                area = Area::new(name.split('_').nth(1).unwrap().parse().unwrap()).unwrap();
                is_solid = name.ends_with("_solid");
            }
            ["f", a, b, c] => {
                let corners = [a, b, c].map(|word| vertices[word.parse::<usize>().unwrap() - 1]);
                triangles.push(Triangle::new(corners).with_area(area).with_solid(is_solid));
            }
            _ => panic!("unknown line: {line}"),
        }
    }
    triangles
}

/// The settings that each level adjusts. They are spelt out so that a new default can't alter them.
fn base_settings() -> BakeSettings {
    let mut settings = BakeSettings::for_agent(0.0, 1.8, 0.4);
    settings.max_slope_degrees = 45.0;
    settings.strict_clearance = false;
    settings.cell_size = Some(0.2);
    settings.cell_height = Some(0.1);
    settings.tile_cells = 32;
    settings.border_cells = None;
    settings.max_edge_length = None;
    settings.max_edge_error_cells = 1.3;
    settings.min_region_cells = 0;
    settings.merge_region_cells = 400;
    settings.max_polygon_corners = 6;
    settings.detail_spacing_cells = 1;
    settings.detail_error_cells = 1.0;
    settings
}

/// Bakes a level, which validates each tile, and asserts that some tile has polygons.
#[track_caller]
fn assert_bakes_valid_tiles(obj: &str, adjust: impl FnOnce(&mut BakeSettings)) {
    let mut settings = base_settings();
    adjust(&mut settings);
    let set = bake(&parse_level(obj), &settings);
    assert!(set.coords().len() > 0, "no tile has polygons");
    assert!(set.tiles().all(|tile| tile.unwrap().walkable_area() > 0.0));
}

/// The angle at a slit's tip is a full turn. Triangulation fails unless a bridge may leave the tip
/// straight ahead.
#[test]
fn a_hole_that_is_a_slit_is_bridged_from_its_tip() {
    assert_bakes_valid_tiles(include_str!("slit_hole.obj"), |settings| {
        settings.agent_climb = 0.8;
        settings.tile_cells = 100;
        settings.max_edge_error_cells = 9.0;
        settings.min_region_cells = 64;
        settings.max_polygon_corners = 4;
    });
}

/// A slit has no width, but its two sides may be a storey apart. Polygons overlap if it is dropped.
#[test]
fn a_slit_between_two_turns_of_a_spiral_is_never_simplified_away() {
    assert_bakes_valid_tiles(include_str!("spiral_slit_1.obj"), |settings| {
        settings.agent_climb = 0.8;
        settings.max_slope_degrees = 80.0;
        settings.strict_clearance = true;
        settings.tile_cells = 100;
        settings.max_edge_length = Some(0.7);
        settings.max_edge_error_cells = 3.0;
        settings.detail_spacing_cells = 6;
    });
    assert_bakes_valid_tiles(include_str!("spiral_slit_2.obj"), |settings| {
        settings.agent_climb = 0.8;
        settings.max_slope_degrees = 80.0;
        settings.tile_cells = 100;
        settings.max_edge_length = Some(0.7);
        settings.max_edge_error_cells = 3.0;
        settings.min_region_cells = 64;
        settings.merge_region_cells = 1_000_000;
        settings.detail_spacing_cells = 6;
    });
}

/// Simplifying can carry a polygon over the other end of its own region. Polygons overlap if a
/// detail sample takes its height from that end.
#[test]
fn detail_stays_on_its_storey_where_a_spiral_overhangs_itself() {
    assert_bakes_valid_tiles(include_str!("overhang_1.obj"), |settings| {
        settings.tile_cells = 16;
        settings.max_edge_length = Some(0.7);
        settings.merge_region_cells = 1_000_000;
        settings.max_polygon_corners = 3;
        settings.detail_spacing_cells = 2;
    });
    assert_bakes_valid_tiles(include_str!("overhang_2.obj"), |settings| {
        settings.agent_climb = 0.8;
        settings.tile_cells = 7;
        settings.max_edge_length = Some(0.7);
        settings.max_polygon_corners = 3;
        settings.detail_spacing_cells = 2;
    });
    assert_bakes_valid_tiles(include_str!("overhang_3.obj"), |settings| {
        settings.agent_climb = 0.8;
        settings.strict_clearance = true;
        settings.max_edge_length = Some(0.0);
        settings.max_edge_error_cells = 0.0;
        settings.min_region_cells = 64;
        settings.max_polygon_corners = 3;
    });
    assert_bakes_valid_tiles(include_str!("overhang_4.obj"), |settings| {
        settings.max_edge_error_cells = 0.0;
        settings.max_polygon_corners = 3;
        settings.detail_error_cells = 0.0;
    });
    assert_bakes_valid_tiles(include_str!("overhang_5.obj"), |settings| {
        settings.agent_radius = 0.2;
        settings.max_edge_length = Some(0.0);
        settings.min_region_cells = 64;
        settings.detail_error_cells = 0.0;
    });
    // This level provokes the fault only without strict clearance.
    for strict_clearance in [false, true] {
        assert_bakes_valid_tiles(include_str!("overhang_6.obj"), |settings| {
            settings.agent_radius = 0.4;
            settings.strict_clearance = strict_clearance;
            settings.tile_cells = 100;
            settings.max_edge_length = Some(0.0);
            settings.max_edge_error_cells = 0.6;
            settings.detail_error_cells = 3.0;
        });
    }
}
