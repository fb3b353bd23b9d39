//! Where costs differ, paths are near the cheapest, and say what they cost.

use fastrand::Rng;
use trailcast::{
    Area, AreaFilter, BakeSettings, Corridor, Ground, IntoVec3, Link, Markers, NavFilter, NavMesh,
    NavMeshSize, NavPoint, PathQuery, PathStatus, Rotation, Search, Triangle, Vec3, Volume,
    Waypoint, WaypointKind, WithVolumes,
};
use trailcast_std::{LoadedNavMesh, navmesh::load_all, read};

use super::{ROAD, WATER, area, area_box};
use crate::support::{cheapest_paths::Lattice, data::data, *};

fn costing(area: Area, cost: f32) -> AreaFilter {
    AreaFilter::new().with_cost(area, cost).unwrap()
}

/// Each area from 1 to 10 costs its id.
fn by_id() -> AreaFilter {
    (1..=10).fold(AreaFilter::new(), |filter, id| filter.with_cost(area(id), id.into()).unwrap())
}

fn marked(triangles: &[Triangle], volumes: &[Volume<'_>], tile_cells: u32) -> LoadedNavMesh {
    let mut settings = BakeSettings::default();
    settings.tile_cells = tile_cells;
    load_all(bake_within(&WithVolumes::new(triangles, volumes), &bounds(triangles), &settings))
        .unwrap()
}

/// The cost of a complete path, added up from its waypoints. Asserts that the path and the route
/// give that cost too.
fn cost_of(
    navmesh: &LoadedNavMesh,
    filter: &dyn NavFilter,
    from: impl IntoVec3,
    to: impl IntoVec3,
) -> f64 {
    let navigator = navmesh.navigator_with(filter);
    let query = PathQuery::new(from, to);
    let mut scratch = vec![0xa5; navmesh.search_scratch_bytes()];
    let mut points = vec![Vec3::ZERO; navmesh.most_points()];
    let path = navigator.find_path(&query, &mut scratch, &mut points).unwrap();
    assert_eq!(path.status, PathStatus::Complete, "{query:?}");
    let route = navigator.find_route(&query, &mut scratch).unwrap();
    let mut waypoints = [Waypoint::default(); 512];
    let waypoints = navigator.waypoints(&route, Markers::Areas, &mut waypoints).unwrap().found();
    let segment_cost = |ends: &[Waypoint]| {
        let length = match ends[0].kind {
            WaypointKind::LinkStart(_) => ends[0].position.distance(ends[1].position).into(),
            _ => length_2d(&[ends[0].position, ends[1].position]),
        };
        length * f64::from(filter.cost(&navigator.ground(ends[0].polygon).unwrap()))
    };
    let cost: f64 = waypoints.windows(2).map(segment_cost).sum();
    assert_near(path.cost, cost, 0.02 + 1e-3 * cost);
    assert_eq!(route.cost, Some(path.cost));
    assert_near(navigator.route_cost(&route).unwrap(), path.cost.into(), 1e-3 * cost);
    cost
}

/// Each path's cost over the lattice's, from each start to each of its goals that can be reached.
fn ratios(
    navmesh: &LoadedNavMesh,
    filter: &AreaFilter,
    points: &[NavPoint],
    goals_each: usize,
) -> Vec<f64> {
    let lattice = Lattice::new(navmesh, filter, 0.25);
    let mut ratios = Vec::new();
    for (from, goals) in points.chunks(goals_each + 1).filter_map(<[_]>::split_first) {
        let least =
            goals.iter().zip(lattice.costs(from, goals)).filter(|(_, least)| least.is_finite());
        ratios.extend(least.map(|(goal, least)| cost_of(navmesh, filter, *from, *goal) / least));
    }
    ratios
}

/// Holds the figures to their bounds at the 95th percentile and at worst.
#[track_caller]
fn assert_near_cheapest(name: &str, ratios: &[f64], [most_at_95, most]: [f64; 2]) {
    let [least, at_95, worst] = [0, 95, 100].map(|percent| percentile(ratios, percent));
    let figures = format!(
        "{name}: of {} paths, 95% cost at most {at_95:.3} times the lattice's, and all {worst:.3}",
        ratios.len()
    );
    println!("{figures}");
    // The lattice itself is a little over the true optimum, most of all on short paths.
    assert!(least > 0.8 && at_95 <= most_at_95 && worst <= most, "{figures}; the least is {least}");
}

fn random_points(navmesh: &LoadedNavMesh, count: u64) -> Vec<NavPoint> {
    (0..count).map(|seed| navmesh.navigator().random_point(seed).unwrap()).collect()
}

/// Boxes and cylinders of the areas 1 to 10, within `bounds` and as tall as it.
fn random_patches(rng: &mut Rng, bounds: trailcast::Aabb, count: usize) -> Vec<Volume<'static>> {
    let size = bounds.size();
    let mut patch = |index: usize| {
        let base =
            bounds.min + Vec3::new(rng.f32(), 0.0, rng.f32()) * size - Vec3::new(0.0, 1.0, 0.0);
        let [x, z] = [(); 2].map(|()| random::between(rng, 1.0, 7.0));
        let volume = match index % 2 {
            0 => Volume::cylinder(base, x, size.y + 2.0),
            _ => Volume::cuboid(trailcast::Aabb::new(
                base - Vec3::new(x, 0.0, z),
                base + Vec3::new(x, size.y + 2.0, z),
            )),
        };
        volume.with_area(area(rng.u8(1..=10)))
    };
    (0..count).map(&mut patch).collect()
}

/// A floor of 60 by 30, which is water beyond z = 4.8.
fn shore(tile_cells: u32) -> LoadedNavMesh {
    marked(
        &floor([0.0, 60.0], 0.0, [0.0, 30.0]),
        &[area_box([-1.0, 61.0], [4.8, 31.0], WATER)],
        tile_cells,
    )
}

#[test]
fn a_path_leaves_expensive_ground_for_a_road_and_comes_back_at_the_critical_angle() {
    for tile_cells in [16, 32, 128] {
        let navmesh = shore(tile_cells);
        for (cost, depth, length) in
            [(10.0, 0.2, 8.0), (10.0, 3.0, 7.5), (2.0, 1.0, 30.0), (1.2, 0.5, 20.0)]
        {
            // Each way between the water and the road costs depth * sqrt(cost² - 1) over its length.
            let least = length + 2.0 * depth * f64::sqrt(cost * cost - 1.0);
            let [from, to] = [20.0, 20.0 + length].map(|x| [x as f32, 0.0, 4.8 + depth as f32]);
            assert_near(
                cost_of(&navmesh, &costing(WATER, cost as f32), from, to),
                least,
                0.004 * least,
            );
        }
    }
}

#[test]
fn the_way_towards_a_goal_out_of_reach_takes_the_road_too() {
    let ground = [floor([0.0, 60.0], 0.0, [0.0, 7.0]), floor([25.0, 31.0], 0.0, [9.0, 15.0])];
    let navmesh = marked(&ground.concat(), &[area_box([-1.0, 61.0], [4.8, 16.0], WATER)], 128);
    let navigator = navmesh.navigator_with(costing(WATER, 10.0));
    let query = PathQuery::new([10.0, 0.0, 5.0], [28.0, 0.0, 12.0]).or_nearest();
    let mut scratch = search_scratch();
    let mut search = Search::new(&query, scratch.clone());
    while search.step(&navigator, 1).unwrap().is_none() {}
    let route = navigator.find_route(&query, &mut scratch).unwrap();
    assert_eq!((route.status, search.route()), (PathStatus::Unreachable, Some(route)));
    let depths = 0.2 + f64::from(route.end.position.z) - 4.8;
    assert_near(route.cost.unwrap(), 18.0 + depths * 99_f64.sqrt(), 0.1);
}

#[test]
fn a_cost_on_ground_that_is_not_there_changes_no_path() {
    let triangles = [
        floor([0.0, 30.0], 0.0, [0.0, 30.0]),
        solid(closed_box([4.0, 6.0], [0.0, 1.5], [5.0, 10.0])),
    ];
    let navmesh =
        load_all(bake(&triangles.concat(), &BakeSettings::for_agent(0.4, 1.8, 0.4))).unwrap();
    let [from, to] = [[9.0, 0.0, 4.0], [4.0, 0.0, 11.0]];
    let plain = find_path(&navmesh, from, to);
    assert_near(plain.length, 9.25, 0.2);
    for filter in [costing(area(9), 0.1), costing(Area::GROUND, 5.0), costing(area(9), 0.0)] {
        assert_eq!(find_path_with(&navmesh, &filter, from, to), plain);
    }
    assert_near(
        cost_of(&navmesh, &costing(Area::GROUND, 5.0), from, to),
        5.0 * f64::from(plain.length),
        0.01,
    );
}

#[test]
fn a_cheap_link_is_taken_within_one_polygon() {
    let set = bake(&floor([0.0, 40.0], 0.0, [0.0, 10.0]), &BakeSettings::default());
    let size = NavMeshSize::of(&set).with_links(1);
    let mut navmesh = NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()]).unwrap();
    navmesh.load_all().unwrap();
    navmesh
        .add_link(&Link::one_way(1, [1.0, 0.0, 1.0], [5.5, 0.0, 5.5], 0.6).with_area(ROAD))
        .unwrap();
    let cost = cost_of(&navmesh, &costing(ROAD, 0.01), [1.2, 0.0, 1.0], [5.5, 0.0, 5.2]);
    assert_near(cost, 0.2 + 0.01 * 4.5 * 2_f64.sqrt() + 0.3, 1e-3);
}

#[test]
fn a_path_s_cost_includes_its_tolls() {
    struct Ferry;
    impl NavFilter for Ferry {
        fn toll(&self, from: &Ground<'_>, to: &Ground<'_>) -> f32 {
            if from.area() == to.area() { 0.0 } else { 2.5 }
        }
    }
    let strips: Vec<_> = (1..6)
        .map(|it| 10.0 * it as f32)
        .map(|x| area_box([x, x + 3.0], [-1.0, 7.0], WATER))
        .collect();
    let navmesh = marked(&floor([0.0, 60.0], 0.0, [0.0, 6.0]), &strips, 8);
    let query = PathQuery::new([2.0, 0.0, 3.0], [58.0, 0.0, 3.0]);
    let mut scratch = search_scratch();
    let route = navmesh.navigator_with(Ferry).find_route(&query, &mut scratch).unwrap();
    assert!(route.polygons.len() > 20);
    assert_near(route.cost.unwrap(), 56.0 + 10.0 * 2.5, 1e-3);
}

#[test]
fn a_filter_that_says_nothing_of_its_costs_is_searched_thoroughly_once_they_differ() {
    struct Silent(AreaFilter);
    impl NavFilter for Silent {
        fn cost(&self, ground: &Ground<'_>) -> f32 {
            self.0.cost(ground)
        }
    }
    let navmesh = shore(32);
    let [from, to] = [[20.0, 0.0, 5.0], [28.0, 0.0, 5.0]];
    let expensive = costing(WATER, 10.0);
    assert_eq!(
        find_path_with(&navmesh, &Silent(expensive.clone()), from, to),
        find_path_with(&navmesh, &expensive, from, to)
    );

    // While they don't, a node for each polygon is still enough.
    let mut scratch = vec![0; PathQuery::scratch_bytes(navmesh.polygons().count())];
    let query = PathQuery::new([2.0, 0.0, 2.0], [58.0, 0.0, 28.0]);
    let even = navmesh.navigator_with(Silent(AreaFilter::new())).find_route(&query, &mut scratch);
    assert_eq!(even, navmesh.navigator().find_route(&query, &mut search_scratch()));
}

#[test]
fn paths_beside_a_road_are_near_the_cheapest() {
    let mut all = Vec::new();
    for (seed, tile_cells) in seeds(8).zip([32, 32, 16, 64].into_iter().cycle()) {
        let mut rng = Rng::with_seed(seed);
        let turn = Rotation::about([0.0, 1.0, 0.0], if seed < 2 { 0.0 } else { 3.0 * rng.f32() });
        let center = Vec3::new(30.0, 0.0, 30.0);
        let outline = [[-50.0, -1.5], [-50.0, 1.5], [50.0, 1.5], [50.0, -1.5]]
            .map(|[x, z]| center + turn * Vec3::new(x, 0.0, z));
        let road = [Volume::prism(&outline, -1.0, 1.0).with_area(ROAD)];
        let navmesh = marked(&floor([0.0, 60.0], 0.0, [0.0, 60.0]), &road, tile_cells);
        let beside = |_| {
            let offset = Vec3::new(
                random::between(&mut rng, -25.0, 25.0),
                0.0,
                random::between(&mut rng, -8.0, 8.0),
            );
            navmesh.navigator().snap_point(center + turn * offset).unwrap().unwrap()
        };
        let points: Vec<_> = (0..150).map(beside).collect();
        let filter = costing(Area::GROUND, [10.0, 3.0, 10.0, 5.0, 2.0][seed as usize % 5]);
        all.extend(ratios(&navmesh, &filter, &points, 29));
    }
    assert_near_cheapest("beside a road", &all, [1.003, 1.08]);
}

#[test]
fn paths_through_random_patches_are_near_the_cheapest() {
    let mut all = Vec::new();
    for seed in seeds(6) {
        let ground = floor([0.0, 60.0], 0.0, [0.0, 60.0]);
        let navmesh =
            marked(&ground, &random_patches(&mut Rng::with_seed(seed), bounds(&ground), 40), 32);
        all.extend(ratios(&navmesh, &by_id(), &random_points(&navmesh, 200), 39));
    }
    assert_near_cheapest("an open floor with patches", &all, [1.006, 1.12]);
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn paths_through_patches_on_a_real_level_are_near_the_cheapest() {
    let level = read::level(&data("levels/pandora.obj"), 0.125).unwrap();
    let mesh = level.mesh().unwrap();
    let patches = random_patches(&mut Rng::with_seed(0), mesh.bounds(), 150);
    let set =
        bake_within(&WithVolumes::new(&mesh, &patches), &mesh.bounds(), &BakeSettings::default());
    let navmesh = load_all(set).unwrap();
    assert_near_cheapest(
        "pandora with patches",
        &ratios(&navmesh, &by_id(), &random_points(&navmesh, 4000), 99),
        [1.02, 1.2],
    );
}

#[test]
fn thorough_paths_through_dense_clutter_are_nearly_the_shortest() {
    let mut rng = Rng::with_seed(3);
    let mut triangles = floor([0.0, 100.0], 0.0, [0.0, 100.0]);
    for _ in 0..400 {
        let center = Vec3::new(rng.f32(), 0.0, rng.f32()) * 100.0;
        let [x, z] = [(); 2].map(|()| random::between(&mut rng, 0.2, 1.2));
        let turn = Rotation::about([0.0, 1.0, 0.0], 3.0 * rng.f32());
        triangles.extend(solid(transformed(closed_box([-x, x], [-1.0, 3.0], [-z, z]), |it| {
            center + turn * it
        })));
    }
    let navmesh = marked(&triangles, &[], 32);
    // No ground has that area, so the cost only makes the search thorough.
    let filters: [&dyn NavFilter; 2] = [&(), &costing(WATER, 2.0)];
    let [plain, thorough] = filters.map(|filter| {
        percentile(&shortest_paths::excess_with(&navmesh, (filter, 50.0), 40, 60), 99)
    });
    println!(
        "long routes through clutter: 99% of plain paths are within {plain:.4} of the shortest, and of thorough ones {thorough:.4}"
    );
    assert!(thorough <= 0.015 && thorough < plain, "{thorough} and {plain}");

    let [from, to] = [1, 2].map(|seed| navmesh.navigator().random_point(seed).unwrap());
    let query = PathQuery::new(from, to);
    let mut scratches = [(); 2].map(|()| vec![0; navmesh.search_scratch_bytes()]);
    let [first, second] = &mut scratches;
    let asked = navmesh.navigator().find_route(&query.thorough(), first);
    assert_eq!(asked, navmesh.navigator_with(filters[1]).find_route(&query, second));
}

#[test]
fn the_navmesh_s_scratch_is_enough_for_a_thorough_search_of_all_of_it() {
    let ground = floor([0.0, 60.0], 0.0, [0.0, 60.0]);
    let mut volumes = random_patches(&mut Rng::with_seed(1), bounds(&ground), 80);
    volumes.push(area_box([54.0, 56.0], [-1.0, 61.0], area(20)));
    let navmesh = marked(&ground, &volumes, 16);
    let navigator = navmesh.navigator_with(by_id().with_cost(area(20), f32::INFINITY).unwrap());
    let mut scratch = vec![0; navmesh.search_scratch_bytes()];
    let route = navigator
        .find_route(&PathQuery::new([2.0, 0.0, 2.0], [58.0, 0.0, 30.0]), &mut scratch)
        .unwrap();
    assert!(
        route.status == PathStatus::Unreachable && route.nodes > 2 * navmesh.polygons().count()
    );
}

#[test]
fn sliced_searches_and_corridors_take_routes_that_enter_a_polygon_twice() {
    let ground = floor([0.0, 60.0], 0.0, [0.0, 60.0]);
    let patches = marked(&ground, &random_patches(&mut Rng::with_seed(2), bounds(&ground), 40), 32);
    let mut revisits = 0;
    let mut walked_over_planned = Vec::new();
    for (navmesh, filter) in
        [(shore(32), costing(WATER, 10.0)), (shore(128), costing(WATER, 10.0)), (patches, by_id())]
    {
        let navigator = navmesh.navigator_with(&filter);
        let mut scratch = vec![0; navmesh.search_scratch_bytes()];
        for &[from, to] in random_points(&navmesh, 120).as_chunks().0 {
            let query = PathQuery::new(from, to);
            let mut search = Search::new(&query, scratch.clone());
            while search.step(&navigator, 3).unwrap().is_none() {}
            let route = navigator.find_route(&query, &mut scratch).unwrap();
            assert_eq!(search.route(), Some(route));
            revisits += usize::from(
                (1..route.polygons.len())
                    .any(|at| route.polygons[at..].contains(&route.polygons[at - 1])),
            );

            let mut corridor = Corridor::new(from, vec![0; Corridor::storage_bytes(256)]).unwrap();
            corridor.follow(&navigator, &route).unwrap();
            let mut walked = 0.0;
            for _ in 0..10_000 {
                let before = corridor.position().position;
                let has_ended = corridor.advance(&navigator, 0.05).unwrap().is_some();
                let after = corridor.position().position;
                // A path that runs along the edge of cheap ground is on that ground.
                let mut near = [trailcast::PolygonRef::NONE; 16];
                let around =
                    trailcast::Aabb::centered(before.lerp(after, 0.5), [0.005, 1.0, 0.005]);
                let near = navigator.polygons_in_box(&around, &mut near).unwrap().found();
                let costs = near.iter().map(|&it| filter.cost(&navigator.ground(it).unwrap()));
                walked += before.distance(after) * costs.fold(f32::INFINITY, f32::min);
                if has_ended {
                    break;
                }
            }
            assert!(corridor.has_arrived(&navigator), "{query:?}");
            walked_over_planned.push(f64::from(walked / route.cost.unwrap()));
        }
    }
    let worst = percentile(&walked_over_planned, 100);
    assert!(
        revisits >= 5 && worst <= 1.03,
        "{revisits} routes revisit; the worst walk costs {worst} times its plan"
    );
}
