//! Which way a path goes: round obstacles, by the costs of areas, and through open doors.

use fastrand::Rng;
use trailcast::{
    Aabb, Area, AreaFilter, Buffer, DEFAULT_FLAGS, Error, Ground, Markers, NavFilter, PathQuery,
    PathStatus, Selection, TileCoord, Triangle, Vec3, Volume, Waypoint, WaypointKind, WithVolumes,
};
use trailcast_harness::navmesh::{LoadedNavMesh, load_all};

use crate::support::{random, yard::Yard, *};

const WATER: Area = area(1);
const ROAD: Area = area(2);

const fn area(id: u8) -> Area {
    let Ok(area) = Area::new(id) else { panic!() };
    area
}

fn patch(x: [f32; 2], z: [f32; 2], area: Area) -> Volume<'static> {
    Volume::cuboid(Aabb::new([x[0], -1.0, z[0]], [x[1], 1.0, z[1]])).with_area(area)
}

fn marked(triangles: &[Triangle], volumes: &[Volume<'_>]) -> LoadedNavMesh {
    load_all(bake_within(&WithVolumes::new(triangles, volumes), &bounds(triangles), &person()))
        .unwrap()
}

fn field(volumes: &[Volume<'_>]) -> LoadedNavMesh {
    marked(&floor([0.0, 30.0], 0.0, [0.0, 30.0]), volumes)
}

fn costing(area: Area, cost: f32) -> AreaFilter {
    AreaFilter::new().with_cost(area, cost).unwrap()
}

#[test]
fn a_path_over_open_ground_is_straight_whatever_the_tiles_and_equal_areas() {
    let mut random = Rng::with_seed(100);
    let navmesh = field(&[
        patch([10.0, 14.0], [3.0, 8.0], WATER),
        Volume::cylinder(Vec3::new(20.0, -1.0, 20.0), 5.0, 2.0).with_area(ROAD),
    ]);
    let across = route(&navmesh, [1.0, 0.0, 1.0], [29.0, 0.0, 12.0]);
    assert_eq!(across.points.len(), 2);
    assert_near(across.length, 30.083, 1e-3);

    let mut small = person();
    small.tile_cells = 7;
    for navmesh in [navmesh, crate::support::navmesh(&floor([0.0, 30.0], 0.0, [0.0, 30.0]), &small)]
    {
        for _ in 0..3000 {
            let [from, to] =
                [(); 2].map(|()| Vec3 { y: 0.0, ..random::point(&mut random, 14.0) + 15.0 });
            assert_eq!(route(&navmesh, from, to).points, [from, to]);
        }
    }
}

#[test]
fn the_shorter_side_of_an_obstacle_is_taken_whatever_the_sizes_of_the_polygons() {
    let large = [
        [[0, 19], [4, 10]],
        [[0, 19], [0, 4]],
        [[19, 21], [0, 4]],
        [[21, 40], [0, 4]],
        [[21, 40], [4, 10]],
    ];
    let small = (0..400)
        .map(|index| (index % 40, 10 + index / 40))
        .filter(|&(x, z)| !(19..21).contains(&x) || z >= 17);
    let polygons: Vec<_> = small.map(|(x, z)| [[x, x + 1], [z, z + 1]]).chain(large).collect();
    let navmesh = written::rectangles(&polygons, 0, 10);
    let middle = route(&navmesh, [2.0, 0.0, 10.0], [38.0, 0.0, 10.0]);
    assert_eq!(middle.points[1..3], [[19.0, 0.0, 4.0], [21.0, 0.0, 4.0]].map(Vec3::from));
    assert_near(middle.length, 38.056, 1e-3);
    // The sides are equal at z = 10.5. Where they differ by under 1.5%, either will do.
    for (z, [from, to]) in (20..90)
        .map(|step| 0.2 * f64::from(step))
        .zip([[2.0, 38.0], [38.0, 2.0]].into_iter().cycle())
        .filter(|(z, _)| *z < 17.0)
    {
        let shorter = 2.0 + 2.0 * (z - 4.0).min(17.0 - z).hypot(17.0);
        let tolerance = if (z - 10.5).abs() < 0.45 { 0.015 * shorter } else { 1e-3 };
        assert_near(
            route(&navmesh, [from, 0.0, z as f32], [to, 0.0, z as f32]).length,
            shorter,
            tolerance,
        );
    }
}

#[test]
fn paths_in_random_levels_are_nearly_the_shortest_and_bend_only_at_walls() {
    let mut excess = Vec::new();
    for mut yard in seeds(12).map(Yard::new) {
        excess.extend(shortest::excess(&yard.navmesh, 10, 20));
        for _ in 0..30 {
            let ends = [(); 2].map(|()| yard.point().position);
            let points = route(&yard.navmesh, ends[0], ends[1]).points;
            assert!(points.windows(2).all(|ends| yard.is_clear(ends[0], ends[1])));
            for bend in points.windows(3) {
                let [back, on] =
                    [bend[0], bend[2]].map(|end| (end - bend[1]).normalized().unwrap());
                let shortcut =
                    (1..200_u8).map(|step| bend[1] + back.lerp(on, f32::from(step) / 200.0) * 0.05);
                assert!(shortcut.map(|point| yard.gap(point)).any(|gap| gap > 0.0), "{bend:?}");
            }
        }
    }
    for seed in seeds(20) {
        let navmesh = navmesh(&random::level(&mut Rng::with_seed(seed)), &person());
        excess.extend(shortest::excess(&navmesh, 10, 10));
    }
    excess.sort_by(f64::total_cmp);
    let [most, nearly_all] = [95, 99].map(|percent| excess[excess.len() * percent / 100]);
    assert!(
        most <= 0.01 && nearly_all <= 0.05,
        "95% are within {most}, and 99% within {nearly_all}"
    );
}

#[test]
fn water_is_waded_or_walked_round_as_its_cost_decides() {
    let navmesh = field(&[patch([13.0, 17.0], [5.0, 25.0], WATER)]);
    let ends = ([5.0, 0.0, 14.0], [25.0, 0.0, 14.0]);
    let with = |filter: &AreaFilter| route_with(&navmesh, filter, ends.0, ends.1);
    // The way round is 2 * hypot(8, 9) + 4 = 28.083, so the two are equal at a cost of 3.02.
    assert_eq!(with(&costing(WATER, 2.7)).points.len(), 2);
    for cost in [3.4, 100.0, f32::INFINITY] {
        assert_near(with(&costing(WATER, cost)).length, 28.083, 1e-3);
    }
    let from = navmesh.nearest(ends.0, [1.0; 3]).unwrap().unwrap();
    let cast = |cost| navmesh.navigator_with(costing(WATER, cost)).raycast(&from, ends.1).unwrap();
    assert_near(cast(2.5).cost, 16.0 + 4.0 * 2.5, 1e-3);
    assert_near(cast(f32::INFINITY).wall.unwrap().distance, 8.0, 1e-3);
}

#[test]
fn a_path_crosses_dear_ground_at_the_angle_that_costs_least() {
    let river = field(&[patch([13.2, 17.2], [0.0, 30.0], WATER)]);
    for (cost, z) in [(1.5, 13.0), (2.0, 18.0), (4.0, 17.0), (50.0, 15.0), (0.5, 14.0)] {
        // By symmetry it is in the water from 15.2 - 2 to + 2, and from 15.5 - rise to + rise.
        let total = |rise: f64| {
            2.0 * 8_f64.hypot(f64::from(z) - 15.5 - rise)
                + 2.0 * f64::from(cost) * 2_f64.hypot(rise)
        };
        let least =
            (-3000..3000).map(|step| total(f64::from(step) / 1000.0)).fold(f64::MAX, f64::min);
        let waypoints = waypoints_with(
            &river,
            &costing(WATER, cost),
            Markers::Areas,
            [5.2, 0.0, 31.0 - z],
            [25.2, 0.0, z],
        );
        let paid = waypoints.windows(2).map(|ends| {
            ends[0].position.distance(ends[1].position)
                * if ends[0].area == WATER { cost } else { 1.0 }
        });
        assert_near(paid.sum::<f32>(), least, 0.002 * least);
        assert_eq!(
            route_with(&river, &costing(WATER, cost), [5.2, 0.0, 31.0 - z], [25.2, 0.0, z]).points,
            waypoints.iter().map(|it| it.position).collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_road_is_followed_whether_it_is_cheap_or_the_rest_is_dear() {
    let road = [patch([2.0, 4.0], [2.0, 28.0], ROAD), patch([2.0, 28.0], [26.0, 28.0], ROAD)];
    for filter in [costing(ROAD, 0.1), costing(Area::GROUND, 10.0)] {
        let route = route_with(&field(&road), &filter, [3.0, 0.0, 3.0], [27.0, 0.0, 27.0]);
        assert_eq!(route.points.len(), 3);
        assert_near(route.points[1].distance([4.0, 0.0, 26.0].into()), 0.0, 1e-4);
    }
}

#[test]
fn no_path_or_shortcut_enters_dear_ground_that_it_can_go_round() {
    let mut random = Rng::with_seed(101);
    let filter = costing(WATER, 1e4);
    for _ in 0..seeds(6).end {
        let pond = |index: u8| {
            let center =
                Vec3::new(5.0 + 7.0 * f32::from(index % 4), -1.0, 5.0 + 7.0 * f32::from(index / 4))
                    + random::point(&mut random, 0.5);
            Volume::cylinder(center, random::between(&mut random, 0.5, 2.4), 4.0).with_area(WATER)
        };
        let navmesh = field(&(0..16).map(pond).collect::<Vec<_>>());
        let dry = navmesh.navigator_with(costing(WATER, f32::INFINITY));
        for _ in 0..100 {
            let [from, to] = [(); 2].map(|()| dry.random_point(random.u64(..)).unwrap().position);
            let waypoints = waypoints_with(&navmesh, &filter, Markers::Areas, from, to);
            let wet = waypoints.windows(2).filter(|ends| ends[0].area == WATER);
            assert_eq!(
                wet.map(|ends| ends[0].position.distance(ends[1].position)).sum::<f32>(),
                0.0
            );
        }
    }
}

#[test]
fn markers_stand_where_the_area_or_the_polygon_changes() {
    let navmesh = field(&[
        patch([10.0, 14.0], [3.0, 8.0], WATER),
        patch([14.0, 15.0], [3.0, 8.0], WATER).with_tag(7),
    ]);
    let marks = |markers| waypoints_with(&navmesh, &(), markers, [1.0, 0.0, 4.0], [29.0, 0.0, 6.8]);
    let summary = |waypoint: &Waypoint| {
        (waypoint.kind, (waypoint.position.x * 100.0).round() / 100.0, waypoint.area)
    };
    let crossing = |x: f32, area: Area| (WaypointKind::Crossing, x, area);
    let [start, end] =
        [(WaypointKind::Start, 1.0, Area::GROUND), (WaypointKind::End, 29.0, Area::GROUND)];
    assert_eq!(marks(Markers::None).iter().map(summary).collect::<Vec<_>>(), [start, end]);
    assert_eq!(
        marks(Markers::Areas).iter().map(summary).collect::<Vec<_>>(),
        [start, crossing(10.0, WATER), crossing(14.0, WATER), crossing(15.0, Area::GROUND), end]
    );
    let all = marks(Markers::Polygons);
    assert!(all.len() > 8);
    for ends in all.windows(2) {
        assert_near(ends[0].position.z, 3.9 + 0.1 * f64::from(ends[0].position.x), 1e-3);
        assert_eq!(
            navmesh
                .navigator()
                .height(ends[0].polygon, ends[0].position.lerp(ends[1].position, 0.5)),
            Ok(Some(0.0))
        );
    }
}

#[test]
fn a_shut_door_stays_shut_when_its_tile_is_loaded_again() {
    const DOOR: u32 = 77;
    const LOCKED: u32 = 4;
    let walls = [[0.0, 4.0], [7.0, 24.0], [27.0, 30.0]].map(|z| block([15.0, 15.2], [0.0, 3.0], z));
    let door = patch([14.8, 15.4], [4.0, 7.0], Area::GROUND).with_tag(DOOR);
    let mut navmesh =
        marked(&[floor([0.0, 30.0], 0.0, [0.0, 30.0]), walls.concat()].concat(), &[door]);
    let is_direct = |navmesh: &LoadedNavMesh, filter: AreaFilter| {
        let route = route_with(navmesh, &filter, [10.0, 0.0, 5.5], [20.0, 0.0, 5.5]);
        assert!(
            route.status == PathStatus::Complete && (route.length == 10.0 || route.length > 38.0)
        );
        route.length == 10.0
    };
    assert!(is_direct(&navmesh, AreaFilter::new()));
    navmesh.set_flags(DOOR, 0).unwrap();
    assert!(
        navmesh.remove_tile(TileCoord::new(2, 0))
            && navmesh.load_tile(TileCoord::new(2, 0)).unwrap()
    );
    assert!(!is_direct(&navmesh, AreaFilter::new()));
    assert_eq!(navmesh.nearest([15.1, 0.0, 5.5], [0.1, 1.0, 0.1]), Ok(None));

    navmesh.set_flags(DOOR, LOCKED).unwrap();
    let filters = [
        AreaFilter::new(),
        AreaFilter::new().excluding(LOCKED),
        AreaFilter::new().including(DEFAULT_FLAGS),
    ];
    assert_eq!(filters.map(|filter| is_direct(&navmesh, filter)), [true, false, false]);

    (1..16).for_each(|tag| navmesh.set_flags(tag, 2).unwrap());
    assert_eq!(
        navmesh.set_flags(16, 2),
        Err(Error::Full { buffer: Buffer::Tags, had: 16, needed: 17 })
    );
    navmesh
        .set_flags(3, DEFAULT_FLAGS)
        .and_then(|()| navmesh.set_flags(16, 8))
        .and_then(|()| navmesh.set_flags(0, 0))
        .unwrap();
    assert_eq!([0, 3, 4, 16, DOOR].map(|tag| navmesh.flags(tag)), [0, DEFAULT_FLAGS, 2, 8, LOCKED]);
    assert_eq!(route(&navmesh, [3.0, 0.0, 3.0], [4.0, 0.0, 4.0]).status, PathStatus::StartOffMesh);
}

#[test]
fn a_door_shuts_however_thin_or_slanted_it_is_and_whatever_is_spilt_on_it() {
    let hall =
        floor([0.0, 12.0], 0.0, [0.0, 5.0]).iter().map(|it| it.with_area(ROAD)).collect::<Vec<_>>();
    let mut random = Rng::with_seed(102);
    for _ in 0..40 {
        let [near, far] = [(); 2].map(|()| random::between(&mut random, 3.0, 9.0));
        let thickness = random::between(&mut random, 0.0, 0.2);
        let outline = [
            [near, 0.0, 0.0],
            [far, 0.0, 5.0],
            [far + thickness, 0.0, 5.0],
            [near + thickness, 0.0, 0.0],
        ]
        .map(Vec3::from);
        for door in [
            Volume::cuboid(Aabb::new([near, -1.0, 0.0], [near + thickness, 1.0, 5.0])),
            Volume::prism(&outline, -1.0, 1.0),
        ] {
            let mut volumes = [door.with_tag(3), patch([0.0, 12.0], [3.0, 5.0], area(9))];
            let mut navmesh = marked(&hall, &volumes);
            let marks =
                waypoints_with(&navmesh, &(), Markers::Areas, [1.0, 0.0, 1.1], [11.0, 0.0, 1.1]);
            assert!(marks.len() >= 4 && marks.iter().all(|mark| mark.area == ROAD));
            volumes.reverse();
            assert_eq!(
                navmesh.tile_set().unwrap().as_bytes(),
                marked(&hall, &volumes).tile_set().unwrap().as_bytes()
            );
            navmesh.set_flags(3, 0).unwrap();
            assert_eq!(
                route(&navmesh, [1.0, 0.0, 1.0], [11.0, 0.0, 1.0]).status,
                PathStatus::Unreachable
            );
        }
    }
}

#[test]
fn a_callers_own_filter_can_refuse_ground_and_charge_for_entering_it() {
    struct Wader {
        toll: f32,
        is_afraid: bool,
    }
    impl NavFilter for Wader {
        fn passes(&self, ground: &Ground<'_>) -> bool {
            !self.is_afraid || ground.polygon().unwrap().corners().any(|corner| corner.z > 6.5)
        }

        fn toll(&self, from: &Ground<'_>, to: &Ground<'_>) -> f32 {
            if to.area() == WATER && from.area() != WATER { self.toll } else { 0.0 }
        }
    }
    let navmesh = field(&[patch([13.0, 17.0], [5.0, 25.0], WATER)]);
    let length = |toll, is_afraid| {
        route_with(&navmesh, &Wader { toll, is_afraid }, [5.0, 0.0, 14.0], [25.0, 0.0, 14.0]).length
    };
    assert_near(length(7.5, false), 20.0, 1e-3);
    for toll in [8.6, f32::NAN, -1.0] {
        assert_near(length(toll, false), 28.083, 1e-3);
    }
    assert_near(length(99.0, true), 4.0 + 2.0 * 8_f64.hypot(11.0), 1e-3);
    assert!([-1.0, f32::NAN].iter().all(|&cost| AreaFilter::new().with_cost(WATER, cost).is_err()));
    assert!(AreaFilter::new().with_cost(Area::BLOCKED, 1.0).is_err());
}

#[test]
fn triangles_take_their_areas_from_their_materials() {
    let strips = [0.0, 6.0, 12.0, 18.0].map(|x| floor([x, x + 6.0], 0.0, [0.0, 6.0])).concat();
    let level = level(&strips);
    let data = trailcast::MeshData::new(&level.vertices, &level.objects[0].triangles)
        .with_materials(&[0, 0, 1, 1, 2, 2, 9, 9]);
    let mesh = trailcast_harness::level::build_mesh(&data).unwrap();
    let areas = [WATER, ROAD, Area::BLOCKED];
    let size = trailcast::SceneSize::of([&mesh]);
    let mut scene = trailcast::Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
    let handle = scene.add_mesh(&mesh).unwrap();
    scene.add_shape(&trailcast::Shape::new(0, handle).with_area(area(5))).unwrap();
    let areas_of = |set| {
        let navmesh = load_all(set).unwrap();
        [3.0, 9.0, 15.0, 21.0].map(|x| {
            navmesh
                .nearest([x, 0.0, 3.0], [1.0; 3])
                .unwrap()
                .map(|found| navmesh.polygon(found.polygon).unwrap().area().id())
        })
    };
    assert_eq!(
        areas_of(bake_within(&Selection::of(&mesh).with_areas(&areas), &mesh.bounds(), &person())),
        [Some(1), Some(2), None, Some(0)]
    );
    assert_eq!(
        areas_of(bake_within(&Selection::of(&scene).with_areas(&areas), &mesh.bounds(), &person())),
        [Some(1), Some(2), None, Some(5)]
    );
}

#[test]
fn waypoints_that_do_not_fit_are_cut_and_a_broken_route_is_refused() {
    let navmesh = navmesh(&random::spiral(1.0, 4.0, 3.0), &person());
    let navigator = navmesh.navigator();
    let mut scratch = vec![0; PathQuery::scratch_bytes(999)];
    let found = navigator
        .find_route(&PathQuery::new([2.5, 0.2, 0.9], [2.5, 5.8, -0.9]), &mut scratch)
        .unwrap();
    let mut room = [Waypoint::default(); 99];
    let whole = navigator.waypoints(&found, Markers::None, &mut room).unwrap().found().to_vec();
    assert_eq!(
        whole.iter().map(|waypoint| waypoint.position).collect::<Vec<_>>(),
        route(&navmesh, [2.5, 0.2, 0.9], [2.5, 5.8, -0.9]).points
    );
    for len in 0..=whole.len() {
        let part = navigator.waypoints(&found, Markers::None, &mut room[..len]).unwrap();
        assert_eq!((part.found(), part.overflow()), (&whole[..len], len < whole.len()));
    }
    let gapped = [&found.polygons[..2], &found.polygons[5..]].concat();
    for polygons in [&gapped[..], &found.polygons[1..]] {
        let broken = navigator.waypoints(
            &trailcast::Route::new(found.start, found.end, polygons),
            Markers::None,
            &mut room,
        );
        assert!(matches!(broken, Err(Error::Invalid { .. })));
    }
}
