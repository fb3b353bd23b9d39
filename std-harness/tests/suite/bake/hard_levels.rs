//! Small levels on which voxel bakers are known to go wrong.

use fastrand::Rng;
use trailcast::{BakeSettings, Event, PathStatus, Triangle, UpAxis, Vec3};

use crate::support::*;

#[test]
fn nothing_is_walkable_inside_a_solid() {
    let level =
        |cube| navmesh(&[floor([0.0, 20.0], 0.0, [0.0, 20.0]), cube].concat(), &person_settings());
    let cube = closed_box([7.0, 13.0], [0.0, 4.0], [7.0, 13.0]);
    let bottomless =
        cube.iter().filter(|triangle| triangle.bounds().max.y > 0.0).copied().collect();
    assert_eq!(height(&level(cube.clone()), [10.0, 0.0, 10.0]), Some(0.0));
    for navmesh in [level(solid(cube)), level(solid(bottomless))] {
        assert_eq!(navmesh.nearest([10.0, 0.0, 10.0], [3.0, 1.0, 3.0]).unwrap(), None);
        assert_eq!(
            [height(&navmesh, [10.0, 4.0, 10.0]), height(&navmesh, [3.0, 0.0, 10.0])],
            [Some(4.0), Some(0.0)]
        );
    }
}

#[test]
fn a_steep_kerb_joins_floor_and_platform_in_any_order() {
    let top = 4.0 + 0.3 / 70_f32.to_radians().tan();
    let mut triangles = [
        floor([0.0, 8.0], 0.0, [0.0, 4.0]),
        slope([4.0, top], [0.0, 0.3], [0.0, 4.0]),
        floor([top, 8.0], 0.3, [0.0, 4.0]),
    ]
    .concat();
    let first = bake(&triangles, &person_settings());
    let mut rng = Rng::with_seed(40);
    for _ in 0..20 {
        rng.shuffle(&mut triangles);
        assert_eq!(bake(&triangles, &person_settings()).as_bytes(), first.as_bytes());
    }
    let route =
        find_path(&navmesh(&triangles, &person_settings()), [1.0, 0.0, 2.0], [7.0, 0.3, 2.0]);
    assert_eq!((route.status, route.points.len()), (PathStatus::Complete, 2));
    assert_near(route.points[1].y, 0.3, 0.1001);
}

#[test]
fn pillars_become_holes() {
    let centers = [(4.0, 4.0), (4.0, 8.0), (8.0, 4.0), (8.0, 8.0)];
    let pillars =
        centers.map(|(x, z)| solid(closed_box([x - 0.4, x + 0.4], [0.0, 3.0], [z - 0.4, z + 0.4])));
    let triangles = [floor([0.0, 12.0], 0.0, [0.0, 12.0]), pillars.concat()].concat();
    // With the larger size the floor is one region, so all four are holes in it.
    for merge_region_cells in [400, 1_000_000] {
        let mut settings = untiled(&triangles, person_settings());
        settings.agent_radius = 0.0;
        settings.cell_size = Some(0.1);
        settings.merge_region_cells = merge_region_cells;
        let navmesh = navmesh(&triangles, &settings);
        assert_eq!(navmesh.tiles().count(), 1);
        for (x, z) in centers {
            assert_eq!(navmesh.nearest([x, 0.0, z], [0.39, 1.0, 0.39]).unwrap(), None);
        }
        let boundary = 4.0 * 12.0 + 4.0 * 3.2;
        assert!(
            (141.44 - 0.2 * boundary..=141.44).contains(&walkable_area(&navmesh)),
            "{}",
            walkable_area(&navmesh)
        );
    }
}

#[test]
fn a_slabs_thickness_does_not_move_its_top() {
    let top = |thickness: f32| {
        height(
            &navmesh(&closed_box([0.0, 6.0], [-thickness, 0.0], [0.0, 6.0]), &person_settings()),
            [3.0, 0.0, 3.0],
        )
    };
    assert_eq!([0.13, 1.0, 2.37].map(top), [Some(0.0); 3]);
}

#[test]
fn a_triangle_just_outside_the_grid_leaves_no_span() {
    let mut settings = person_settings();
    settings.border_cells = Some(0);
    let spans = |triangles: &[Triangle]| {
        let mut spans = Vec::new();
        observe(triangles, &settings, |event| {
            if let Event::Solid { bottom, top, area, .. } = event {
                spans.push((bottom, top, area));
            }
        });
        spans
    };
    let ground = floor([0.0, 6.4], 0.0, [0.0, 6.4]);
    let outside = Triangle::new([[-0.15, 1.0, 2.0], [-0.05, 1.0, 2.0], [-0.05, 1.0, 3.0]]);
    assert_eq!(spans(&ground).len(), 32 * 32);
    assert_eq!(spans(&[ground.clone(), vec![outside]].concat()), spans(&ground));
}

#[test]
fn a_path_goes_under_a_slab_only_with_headroom() {
    let under = |underside: f32| {
        let triangles = [
            floor([0.0, 20.0], 0.0, [0.0, 6.0]),
            closed_box([8.0, 12.0], [underside, underside + 0.3], [0.0, 6.0]),
        ]
        .concat();
        find_path(&navmesh(&triangles, &person_settings()), [1.0, 0.0, 3.0], [19.0, 0.0, 3.0])
    };
    assert_eq!(under(1.5).status, PathStatus::Unreachable);
    assert_eq!(
        (under(2.1).status, under(2.1).points.len(), under(2.1).length),
        (PathStatus::Complete, 2, 18.0)
    );
}

#[test]
fn a_floor_under_many_fences_is_the_same_first_or_last() {
    let fence = |step: u8| {
        let x = 2.05 + 0.1 * f32::from(step);
        quad([[x, 0.0, 2.0], [x, 0.0, 6.0], [x, 1.0, 6.0], [x, 1.0, 2.0]])
    };
    let ground = floor([0.0, 8.0], 0.0, [0.0, 8.0]);
    let fences: Vec<_> = (0..40).flat_map(fence).collect();
    let first = [ground.clone(), fences.clone()].concat();
    let last = [fences, ground].concat();
    assert_eq!(
        bake(&first, &person_settings()).as_bytes(),
        bake(&last, &person_settings()).as_bytes()
    );
    let navmesh = navmesh(&first, &person_settings());
    assert_eq!(
        [[4.0, 0.0, 4.0], [4.0, 1.0, 4.0], [1.0, 0.0, 4.0]].map(|at| height(&navmesh, at)),
        [None, None, Some(0.0)]
    );
}

#[test]
fn millimetres_with_z_up_give_the_same_navmesh_as_metres_with_y_up() {
    let metres = [
        floor([0.0, 6.0], 0.0, [0.0, 9.0]),
        slope([6.0, 12.0], [0.0, 2.0], [2.0, 5.0]),
        closed_box([2.0, 3.0], [0.0, 3.0], [4.0, 5.0]),
    ]
    .concat();
    let convert = |at: Vec3| Vec3::new(at.x, -at.z, at.y) * 1000.0;
    let mut settings = BakeSettings::for_agent(400.0, 1800.0, 400.0);
    settings.up = UpAxis::Z;
    settings.cell_height = Some(100.0);
    let large = navmesh(&transformed(metres.clone(), convert), &settings);
    let small = navmesh(&metres, &person_settings());

    let [large_surface, small_surface] = [&large, &small].map(|navmesh| {
        navmesh
            .tiles()
            .flat_map(|tile| tile.polygons())
            .flat_map(|polygon| polygon.surface().flatten())
            .collect::<Vec<_>>()
    });
    let ends = [Vec3::new(1.0, 0.0, 8.0), Vec3::new(11.0, 1.7, 3.5)];
    let large_route = find_path(&large, convert(ends[0]), convert(ends[1]));
    let small_route = find_path(&small, ends[0], ends[1]);
    assert_eq!(large_route.status, PathStatus::Complete);
    for (large, small) in [(large_surface, small_surface), (large_route.points, small_route.points)]
    {
        assert_eq!(large.len(), small.len());
        assert!(
            large
                .into_iter()
                .zip(small)
                .all(|(large, small)| large.distance(convert(small)) < 0.01)
        );
    }
}

#[test]
fn a_level_far_from_the_origin_bakes_as_it_does_near_it() {
    let near = [floor([0.0, 9.0], 0.0, [0.0, 9.0]), closed_box([4.1, 4.9], [0.0, 3.0], [4.1, 4.9])]
        .concat();
    let far = transformed(near.clone(), |at| at + Vec3::new(-6400.0, 9000.0, 3200.0));
    assert_eq!(
        walkable_area(&navmesh(&far, &person_settings())),
        walkable_area(&navmesh(&near, &person_settings()))
    );
}

#[test]
fn a_spiral_ramp_is_walked_to_its_top_however_regions_merge() {
    let triangles = random::spiral(1.0, 3.0, 2.5);
    for (tile_cells, merge_region_cells) in [(32, 400), (5, 400), (0, 1_000_000)] {
        let mut settings = untiled(&triangles, person_settings());
        settings.tile_cells = tile_cells;
        settings.merge_region_cells = merge_region_cells;
        let route = find_path(&navmesh(&triangles, &settings), [0.0, 0.63, 2.0], [0.0, 4.38, -2.0]);
        // One and a half turns, just outside the inner edge.
        assert_eq!(route.status, PathStatus::Complete);
        assert_near(route.length, 15.5, 1.5);
    }
}
