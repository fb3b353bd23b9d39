//! Each stage of the pipeline on its own, as the observer reports it.

use std::collections::HashMap;

use fastrand::Rng;
use trailcast::{
    Aabb, Area, BakeSettings, DropReason, Event, Source, Stage, Triangle, Vec3, Volume, WithVolumes,
};
use trailcast_std::navmesh::load_all;

use super::ground;
use crate::support::*;

/// Why the span at `target` in tile (0, 0) was dropped, or `None` if it was kept.
fn drop_reason(triangles: &(impl Source + ?Sized), target: [f32; 3]) -> Option<DropReason> {
    let mut exists = false;
    let mut drop_reason = None;
    let is_target = |at: Vec3| (at - Vec3::from(target)).abs().max_element() < 0.099;
    observe(triangles, &person_settings(), |event| match event {
        Event::Solid { top, .. } => exists |= is_target(top),
        Event::Dropped { position, reason, .. } if is_target(position) => {
            assert_eq!(drop_reason.replace(reason), None);
        }
        _ => {}
    });
    assert!(exists, "no span at {target:?}");
    drop_reason
}

#[test]
fn solid_spans_equal_clipping_the_triangle_to_each_cell() {
    let mut rng = Rng::with_seed(50);
    let mut settings = BakeSettings::for_agent(0.0, 4.0, 1.0);
    settings.cell_size = Some(1.0);
    settings.cell_height = Some(1.0);
    settings.tile_cells = 16;
    let mut compared = 0;
    for round in 0..1500 {
        let size = [0.7, 3.0, 20.0][round % 3];
        let mut corners =
            random::soup(&mut rng, 1, 8.0, size)[0].corners.map(|corner| corner + 8.0);
        match round % 5 {
            0 => corners[2] = Vec3 { y: corners[2].y, ..corners[0].lerp(corners[1], rng.f32()) },
            1 => corners = corners.map(|corner| Vec3 { x: corners[0].x, ..corner }),
            2 => corners = corners.map(|corner| Vec3::from(corner.to_array().map(f32::round))),
            _ => {}
        }
        let mut spans = HashMap::new();
        observe(&[Triangle::new(corners)][..], &settings, |event| {
            if let Event::Solid { bottom, top, .. } = event {
                assert_eq!(
                    spans.insert(
                        (top.x.floor() as i32, top.z.floor() as i32),
                        [bottom.y, top.y].map(f64::from)
                    ),
                    None
                );
            }
        });
        // Corners snap to 1/256 of a cell, so a span lies between those of a slightly smaller and a
        // slightly larger cell. Its ends are rounded outwards to sixteenths.
        for (x, z) in (-2..18).flat_map(|x| (-2..18).map(move |z| (x, z))) {
            let over = |margin: f64| {
                let range = |cell: i32| [f64::from(cell) - margin, f64::from(cell) + 1.0 + margin];
                reference::heights_over(corners, range(x), range(z))
                    .map(|[low, high]| [16.0 * (low - margin), 16.0 * (high + margin)])
                    .map(|[low, high]| [low.floor() / 16.0, high.ceil() / 16.0])
            };
            let holds = |outer: Option<[f64; 2]>, inner: Option<[f64; 2]>| {
                inner.is_none_or(|inner| {
                    outer.is_some_and(|outer| outer[0] <= inner[0] && inner[1] <= outer[1])
                })
            };
            let span = spans.get(&(x, z)).copied();
            assert!(
                holds(over(0.01), span) && holds(span, over(-0.01)),
                "{corners:?} in ({x}, {z}): {span:?}, not {:?}",
                over(0.0)
            );
            compared += usize::from(span.is_some());
        }
    }
    assert!(compared > 15_000);
}

#[test]
fn stages_finish_in_order_and_each_reports_its_output() {
    let mut finished = Vec::new();
    let mut counts = [0; 4];
    observe(&ground()[..], &person_settings(), |event| match event {
        Event::Solid { .. } => counts[0] += 1,
        Event::Open { .. } => counts[1] += 1,
        Event::Edge { .. } => counts[2] += 1,
        Event::Polygon(_) => counts[3] += 1,
        Event::Finished(stage) => finished.push((stage, std::mem::take(&mut counts))),
        _ => {}
    });
    // The heightfield is 40 cells a side. The ledge filter takes its rim, which is no wall.
    let open = [0, 38 * 38, 0, 0];
    let expected = [
        (Stage::Filter, [40 * 40, 0, 0, 0]),
        (Stage::Link, open),
        (Stage::Erode, open),
        (Stage::Mark, open),
        (Stage::Distance, open),
        (Stage::Regions, open),
        (Stage::Trace, [0, 0, 4, 0]),
        (Stage::Simplify, [0, 0, 4, 0]),
        (Stage::Polygons, [0, 0, 0, 1]),
        (Stage::Portals, [0; 4]),
        (Stage::Detail, [0, 0, 0, 1]),
        (Stage::Seal, [0; 4]),
    ];
    assert_eq!(finished, expected);
}

#[test]
fn slope_facing_and_area_decide_what_is_walkable() {
    let area_of =
        |triangles: Vec<Triangle>| walkable_area(&navmesh(&triangles, &person_settings()));
    let ramp =
        |degrees: f32| slope([0.0, 6.0], [0.0, 6.0 * degrees.to_radians().tan()], [0.0, 6.0]);
    for degrees in [44.0, 45.0] {
        assert_near(area_of(ramp(degrees)), between_ledges(6.0).powi(2), 1e-3);
    }
    assert_eq!([area_of(ramp(45.1)), area_of(ramp(46.0))], [0.0; 2]);
    let blocked: Vec<_> =
        ground().into_iter().map(|triangle| triangle.with_area(Area::BLOCKED)).collect();
    for triangles in [floor([9.0, -2.0], 0.0, [-2.0, 9.0]), blocked] {
        assert_eq!(drop_reason(&triangles[..], [3.1, 0.0, 3.1]), Some(DropReason::Unwalkable));
    }
}

#[test]
fn a_low_obstacle_above_the_ground_is_stepped_on() {
    let sheet = |y: f32| [ground(), floor([4.0, 2.0], y, [2.0, 4.0])].concat();
    assert_eq!(drop_reason(&sheet(0.4)[..], [3.1, 0.4, 3.1]), None);
    assert_eq!(drop_reason(&sheet(0.5)[..], [3.1, 0.5, 3.1]), Some(DropReason::Unwalkable));
}

#[test]
fn headroom_of_the_agents_height_and_two_skins_is_enough() {
    // That is 1.82, which is rounded up to sixteenths of a cell height.
    let roofed = |y: f32| [ground(), floor([6.0, 1.0], y, [1.0, 6.0])].concat();
    let reason = |y: f32| drop_reason(&roofed(y)[..], [3.1, 0.0, 3.1]);
    assert_eq!(reason(1.825), None);
    for y in [1.7, 1.8, 1.81875] {
        let Some(DropReason::Headroom(headroom)) = reason(y) else { panic!("kept under {y}") };
        assert_near(headroom, y.into(), 1e-5);
    }
}

#[test]
fn a_drop_beyond_the_climb_is_a_ledge_and_the_radius_is_kept_from_it() {
    let platform = |y: f32| [ground(), closed_box([2.0, 9.0], [0.0, y], [-2.0, 9.0])].concat();
    let drop_reasons =
        |y: f32| [2.1, 2.3, 2.5, 2.7].map(|x| drop_reason(&platform(y)[..], [x, y, 3.1]));
    assert_eq!(drop_reasons(0.4), [None; 4]);
    assert_eq!(
        drop_reasons(0.5),
        [Some(DropReason::Ledge), Some(DropReason::Eroded), Some(DropReason::Eroded), None]
    );
}

#[test]
fn a_narrow_step_between_two_far_apart_is_kept() {
    let steps = [
        ground(),
        closed_box([3.0, 3.2], [0.0, 0.3], [-2.0, 9.0]),
        closed_box([3.2, 9.0], [0.0, 0.6], [-2.0, 9.0]),
    ]
    .concat();
    assert_eq!(drop_reason(&steps[..], [3.1, 0.3, 3.1]), None);
}

#[test]
fn ground_under_a_lintel_is_dropped_where_the_feet_are_already_on_a_step() {
    // The capsule's spheres are 1 apart, and the two edges 1.55 in height. That leaves 0.55, so
    // the edges must be 0.58 apart on the ground for a diameter of 0.8 to pass.
    let reason = |step_x: f32| {
        let lintel = closed_box([2.81, 3.19], [1.9, 3.0], [-2.0, 9.0]);
        let step = closed_box([step_x, 9.0], [0.0, 0.35], [-2.0, 9.0]);
        drop_reason(&[ground(), lintel, step].concat()[..], [3.1, 0.0, 3.1])
    };
    assert_eq!([3.61, 4.01].map(reason), [Some(DropReason::Lintel), None]);
}

#[test]
fn a_small_island_is_dropped_unless_it_reaches_the_next_tile() {
    // The ledge filter and erosion take six cells off each dimension.
    assert_eq!(drop_reason(&floor([1.0, 3.8], 0.0, [1.0, 3.8])[..], [2.3, 0.0, 2.3]), None);
    assert_eq!(
        drop_reason(&floor([1.0, 3.8], 0.0, [1.0, 3.6])[..], [2.3, 0.0, 2.3]),
        Some(DropReason::SmallIsland)
    );
    assert_eq!(drop_reason(&floor([-1.0, 1.0], 0.0, [1.0, 3.0])[..], [0.1, 0.0, 2.1]), None);
}

#[test]
fn regions_meet_in_the_doorway_between_two_rooms() {
    let rooms = [
        floor([0.0, 16.0], 0.0, [0.0, 8.0]),
        closed_box([7.8, 8.2], [0.0, 3.0], [0.0, 3.0]),
        closed_box([7.8, 8.2], [0.0, 3.0], [5.0, 8.0]),
    ]
    .concat();
    let mut regions = [Vec::new(), Vec::new()];
    observe(&rooms[..], &untiled(&rooms, person_settings()), |event| match event {
        Event::Open { position, region: Some(region), .. } if (position.x - 8.0).abs() > 0.6 => {
            regions[usize::from(position.x > 8.0)].push(region);
        }
        _ => {}
    });
    regions.iter_mut().for_each(Vec::dedup);
    assert!(
        regions[0].len() == 1 && regions[1].len() == 1 && regions[0] != regions[1],
        "{regions:?}"
    );
}

#[test]
fn long_walls_are_split_and_corners_are_limited() {
    let triangles = floor([0.0, 30.0], 0.0, [0.0, 4.0]);
    let mut settings = untiled(&triangles, person_settings());
    settings.max_edge_length = Some(5.0);
    settings.max_polygon_corners = 3;
    let navmesh = navmesh(&triangles, &settings);
    assert_near(walkable_area(&navmesh), between_ledges(30.0) * between_ledges(4.0), 1e-3);
    for polygon in navmesh.tiles().flat_map(|tile| tile.polygons()) {
        assert_eq!(polygon.corners().len(), 3);
        assert!(
            polygon.outline().all(|([from, to], is_wall)| !is_wall || from.distance(to) <= 5.0)
        );
    }
}

#[test]
fn volumes_mark_their_ground_by_priority_in_any_order() {
    let area = |id| Area::new(id).unwrap();
    let outline = [[8.0, 0.0, 1.0], [12.0, 0.0, 1.0], [8.0, 0.0, 5.0]].map(Vec3::from);
    let cuboid = |x: [f32; 2], y: f32, z: [f32; 2], area| {
        Volume::cuboid(Aabb::new([x[0], y - 0.5, z[0]], [x[1], y + 0.5, z[1]])).with_area(area)
    };
    let mut volumes = [
        cuboid([1.0, 5.0], 0.0, [1.0, 5.0], area(1)).with_tag(70_000),
        cuboid([4.0, 6.0], 0.0, [1.0, 5.0], area(2)),
        Volume::cylinder(Vec3::new(4.0, -1.0, 9.0), 2.0, 2.0).with_area(area(3)).with_tag(1),
        Volume::prism(&outline, -1.0, 1.0).with_area(area(4)),
        cuboid([9.0, 11.0], 0.0, [9.0, 11.0], Area::BLOCKED),
        cuboid([0.0, 14.0], 2.0, [0.0, 14.0], area(5)),
    ];
    let ground: Vec<_> = floor([0.0, 14.0], 0.0, [0.0, 14.0])
        .into_iter()
        .map(|triangle| triangle.with_area(area(9)))
        .collect();
    let bake = |volumes: &[Volume<'_>]| {
        bake_within(&WithVolumes::new(&ground[..], volumes), &bounds(&ground), &person_settings())
    };
    let set = bake(&volumes);
    volumes.reverse();
    assert_eq!(bake(&volumes).as_bytes(), set.as_bytes());

    let navmesh = load_all(set).unwrap();
    let mark = |x: f32, z: f32| {
        let polygon = navmesh
            .polygon(navmesh.nearest([x, 0.0, z], [0.0, 1.0, 0.0]).unwrap()?.polygon)
            .unwrap();
        Some((polygon.area().id(), polygon.tag()))
    };
    assert_eq!(
        [mark(2.0, 2.0), mark(4.5, 2.0), mark(4.0, 10.5), mark(9.0, 2.0)],
        [Some((1, 70_000)), Some((2, 70_000)), Some((3, 1)), Some((4, 0))]
    );
    assert_eq!(
        [mark(5.9, 10.9), mark(11.0, 4.0), mark(10.0, 10.0)],
        [Some((9, 0)), Some((9, 0)), None]
    );
    assert_eq!(
        drop_reason(
            &WithVolumes::new(&ground[..], &[cuboid([2.0, 4.0], 0.0, [2.0, 4.0], Area::BLOCKED)]),
            [3.1, 0.0, 3.1]
        ),
        Some(DropReason::Blocked)
    );
}

#[test]
fn bounds_cut_geometry_off() {
    let mut settings = person_settings();
    settings.bounds = Some(Aabb::new([0.0, -1.0, 0.0], [8.0, 1.0, 4.0]));
    let triangles = [ground(), floor([-2.0, 9.0], 1.5, [-2.0, 9.0])].concat();
    let expected = between_ledges(8.0) * between_ledges(4.0);
    assert_near(walkable_area(&navmesh(&triangles, &settings)), expected, 1e-3);
}
