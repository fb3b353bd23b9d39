//! Area costs and filters decide which ground a path crosses, and at what angle.

use fastrand::Rng;
use trailcast::{
    Area, AreaFilter, Ground, Markers, NavFilter, Selection, Vec3, Volume, Waypoint, WaypointKind,
};
use trailcast_std::navmesh::load_all;

use super::{ROAD, WATER, area, area_box, open_floor};
use crate::support::*;

fn filter_with_cost(area: Area, cost: f32) -> AreaFilter {
    AreaFilter::new().with_cost(area, cost).unwrap()
}

#[test]
fn water_is_waded_or_walked_round_as_its_cost_decides() {
    let navmesh = open_floor(&[area_box([13.0, 17.0], [5.0, 25.0], WATER)]);
    let ends = ([5.0, 0.0, 14.0], [25.0, 0.0, 14.0]);
    let with = |filter: &AreaFilter| find_path_with(&navmesh, filter, ends.0, ends.1);
    // The detour is 2 * hypot(8, 9) + 4 = 28.083 long, so wading equals it at a cost of 3.02.
    assert_eq!(with(&filter_with_cost(WATER, 2.7)).points.len(), 2);
    for cost in [3.4, 100.0, f32::INFINITY] {
        assert_near(with(&filter_with_cost(WATER, cost)).length, 28.083, 1e-3);
    }
    let from = navmesh.nearest(ends.0, [1.0; 3]).unwrap().unwrap();
    let cast = |cost| {
        navmesh.navigator_with(filter_with_cost(WATER, cost)).raycast(&from, ends.1).unwrap()
    };
    assert_near(cast(2.5).cost, 16.0 + 4.0 * 2.5, 1e-3);
    assert_near(cast(f32::INFINITY).wall.unwrap().distance, 8.0, 1e-3);
}

#[test]
fn a_path_crosses_expensive_ground_at_the_angle_that_costs_least() {
    let river = open_floor(&[area_box([13.2, 17.2], [0.0, 30.0], WATER)]);
    for (cost, z) in [(1.5, 13.0), (2.0, 18.0), (4.0, 17.0), (50.0, 15.0), (0.5, 14.0)] {
        // By symmetry, the path is in the water for x in 15.2 ± 2 and z in 15.5 ± rise.
        let total = |rise: f64| {
            2.0 * 8_f64.hypot(f64::from(z) - 15.5 - rise)
                + 2.0 * f64::from(cost) * 2_f64.hypot(rise)
        };
        let least =
            (-3000..3000).map(|step| total(f64::from(step) / 1000.0)).fold(f64::MAX, f64::min);
        let waypoints = waypoints_with(
            &river,
            &filter_with_cost(WATER, cost),
            Markers::Areas,
            [5.2, 0.0, 31.0 - z],
            [25.2, 0.0, z],
        );
        let costs = waypoints.windows(2).map(|ends| {
            ends[0].position.distance(ends[1].position)
                * if ends[0].area == WATER { cost } else { 1.0 }
        });
        assert_near(costs.sum::<f32>(), least, 0.002 * least);
        assert_eq!(
            find_path_with(
                &river,
                &filter_with_cost(WATER, cost),
                [5.2, 0.0, 31.0 - z],
                [25.2, 0.0, z]
            )
            .points,
            waypoints.iter().map(|it| it.position).collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_road_is_followed_whether_it_is_cheap_or_the_rest_is_expensive() {
    let road = [area_box([2.0, 4.0], [2.0, 28.0], ROAD), area_box([2.0, 28.0], [26.0, 28.0], ROAD)];
    for filter in [filter_with_cost(ROAD, 0.1), filter_with_cost(Area::GROUND, 10.0)] {
        let route = find_path_with(&open_floor(&road), &filter, [3.0, 0.0, 3.0], [27.0, 0.0, 27.0]);
        assert_eq!(route.points.len(), 3);
        assert_near(route.points[1].distance([4.0, 0.0, 26.0].into()), 0.0, 1e-4);
    }
}

#[test]
fn no_path_or_shortcut_enters_expensive_ground_that_it_can_go_round() {
    let mut rng = Rng::with_seed(101);
    let filter = filter_with_cost(WATER, 1e4);
    for _ in 0..seeds(6).end {
        let pond = |index: u8| {
            let center =
                Vec3::new(5.0 + 7.0 * f32::from(index % 4), -1.0, 5.0 + 7.0 * f32::from(index / 4))
                    + random::point(&mut rng, 0.5);
            Volume::cylinder(center, random::between(&mut rng, 0.5, 2.4), 4.0).with_area(WATER)
        };
        let navmesh = open_floor(&(0..16).map(pond).collect::<Vec<_>>());
        let dry = navmesh.navigator_with(filter_with_cost(WATER, f32::INFINITY));
        for _ in 0..100 {
            let [from, to] = [(); 2].map(|()| dry.random_point(rng.u64(..)).unwrap().position);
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
    let navmesh = open_floor(&[
        area_box([10.0, 14.0], [3.0, 8.0], WATER),
        area_box([14.0, 15.0], [3.0, 8.0], WATER).with_tag(7),
    ]);
    let waypoints =
        |markers| waypoints_with(&navmesh, &(), markers, [1.0, 0.0, 4.0], [29.0, 0.0, 6.8]);
    let summary = |waypoint: &Waypoint| {
        (waypoint.kind, (waypoint.position.x * 100.0).round() / 100.0, waypoint.area)
    };
    let crossing = |x: f32, area: Area| (WaypointKind::Crossing, x, area);
    let start = (WaypointKind::Start, 1.0, Area::GROUND);
    let end = (WaypointKind::End, 29.0, Area::GROUND);
    assert_eq!(waypoints(Markers::None).iter().map(summary).collect::<Vec<_>>(), [start, end]);
    assert_eq!(
        waypoints(Markers::Areas).iter().map(summary).collect::<Vec<_>>(),
        [start, crossing(10.0, WATER), crossing(14.0, WATER), crossing(15.0, Area::GROUND), end]
    );
    let all = waypoints(Markers::Polygons);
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
fn a_callers_own_filter_can_refuse_ground_and_charge_for_entering_it() {
    struct WaterTollFilter {
        toll: f32,
        avoids_low_z: bool,
    }
    impl NavFilter for WaterTollFilter {
        fn passes(&self, ground: &Ground<'_>) -> bool {
            !self.avoids_low_z || ground.polygon().unwrap().corners().any(|corner| corner.z > 6.5)
        }

        fn toll(&self, from: &Ground<'_>, to: &Ground<'_>) -> f32 {
            if to.area() == WATER && from.area() != WATER { self.toll } else { 0.0 }
        }
    }
    let navmesh = open_floor(&[area_box([13.0, 17.0], [5.0, 25.0], WATER)]);
    let length = |toll, avoids_low_z| {
        find_path_with(
            &navmesh,
            &WaterTollFilter { toll, avoids_low_z },
            [5.0, 0.0, 14.0],
            [25.0, 0.0, 14.0],
        )
        .length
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
    let mesh = trailcast_std::level::build_mesh(&data).unwrap();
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
        areas_of(bake_within(
            &Selection::of(&mesh).with_areas(&areas),
            &mesh.bounds(),
            &person_settings()
        )),
        [Some(1), Some(2), None, Some(0)]
    );
    assert_eq!(
        areas_of(bake_within(
            &Selection::of(&scene).with_areas(&areas),
            &mesh.bounds(),
            &person_settings()
        )),
        [Some(1), Some(2), None, Some(5)]
    );
}
