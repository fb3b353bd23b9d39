//! With a guide, paths of any length are found in a few thousand nodes, and are nearly as short.

use std::sync::LazyLock;

use crate::support::SLACK;
use trailcast::{
    Area, AreaFilter, BakeSettings, Buffer, Corridor, Error, Ground, Link, NavFilter, NavMesh,
    NavMeshSize, PathQuery, PathStatus, Search, Tile, TileSet, Vec3, WithVolumes,
};
use trailcast_std::{LoadedNavMesh, navmesh::with_guide};

use super::{ROAD, WATER, area_box};
use crate::support::{
    data::{LEVELS, read_level},
    open_world::{OpenWorld, loaded, long_path, pairs, unloaded},
    *,
};

pub(super) const NODES: usize = 4096;
pub(super) const AMPLE_NODES: usize = 65_535;

/// About 12,000 polygons, of which a search across takes most.
pub(super) static WORLD: LazyLock<(OpenWorld, TileSet<Vec<u8>>)> = LazyLock::new(|| {
    let world = OpenWorld::new(1, 500.0, 14.0);
    let set = world.bake();
    (world, set)
});

/// Each guided path's cost over that of the unguided one, where that takes the guide's part and is
/// found. Asserts that the guided one is always found, within [`NODES`].
pub(super) fn cost_ratios(
    [guided, unguided]: [&LoadedNavMesh; 2],
    filter: &dyn NavFilter,
    pairs: &[[Vec3; 2]],
) -> Vec<f64> {
    let ratio = |&[from, to]: &[Vec3; 2]| {
        let query = PathQuery::new(from, to);
        let plain = long_path(unguided, filter, &query, AMPLE_NODES);
        let path = long_path(guided, filter, &query, NODES);
        if plain.status == PathStatus::Unreachable {
            assert_ne!(path.status, PathStatus::Complete);
            return None;
        }
        assert!(
            path.status == PathStatus::Complete && path.nodes <= NODES,
            "{query:?}: {:?}",
            path.status
        );
        assert!(
            path.points[0].distance(from) < 0.01 && path.points.last().unwrap().distance(to) < 0.01
        );
        (plain.status == PathStatus::Complete && plain.nodes > 2048).then(|| path.cost / plain.cost)
    };
    pairs.iter().filter_map(ratio).collect()
}

#[track_caller]
pub(super) fn assert_near_unguided(
    name: &str,
    ratios: &[f64],
    least_count: usize,
    [most_at_95, most]: [f64; 2],
) {
    assert!(ratios.len() >= least_count, "{name}: only {} long paths", ratios.len());
    let [at_95, worst] = [95, 100].map(|percent| percentile(ratios, percent));
    let figures = format!(
        "{name}: of {} guided paths, 95% are within {at_95:.4} times the unguided, and all {worst:.4}",
        ratios.len()
    );
    println!("{figures}");
    assert!(at_95 <= most_at_95 && worst <= most, "{figures}");
}

fn bytes_a_polygon(set: &TileSet<Vec<u8>>) -> f64 {
    set.guide_bytes() as f64 / set.polygon_count() as f64
}

#[test]
fn guided_paths_fit_in_4096_nodes_and_are_nearly_as_short() {
    let (world, set) = &*WORLD;
    let navmeshes = [true, false].map(|uses_guide| loaded(set, uses_guide));
    let ratios = cost_ratios(navmeshes.each_ref(), &(), &pairs(&navmeshes[0], world.side, 150));
    assert_near_unguided("500 across", &ratios, 70, [1.005, 1.01]);
    assert!(bytes_a_polygon(set) <= 4.0, "{}", bytes_a_polygon(set));
}

#[test]
#[ignore = "bakes six square kilometres"]
fn every_pair_is_found_across_kilometres_before_and_after_a_pass_moves() {
    let mut world = OpenWorld::new(2, 2500.0, 30.0);
    let set = world.bake();
    assert!(set.polygon_count() > 100_000);
    let mut navmeshes = [true, false].map(|uses_guide| loaded(&set, uses_guide));
    let mut pairs = pairs(&navmeshes[0], world.side, 100);
    pairs.push(
        [[3.0, 0.0, 2497.0], [2497.0, 0.0, 3.0]]
            .map(|it| navmeshes[0].nearest(it, [9.0; 3]).unwrap().unwrap().position),
    );
    let longest = |navmesh: &LoadedNavMesh| {
        let paths = pairs
            .iter()
            .map(|&[from, to]| long_path(navmesh, &(), &PathQuery::new(from, to), NODES));
        paths.fold((0.0, 0), |(length, nodes), path| {
            assert_eq!(path.status, PathStatus::Complete);
            (path.length.max(length), path.nodes.max(nodes))
        })
    };
    let (length, nodes) = longest(&navmeshes[0]);
    let bytes = bytes_a_polygon(&set);
    println!(
        "{} polygons, {bytes:.2} bytes each: paths of up to {length:.0} in {nodes} nodes",
        set.polygon_count()
    );
    assert!(bytes <= 1.7 && length > 10_000.0 && nodes <= 2850);
    assert_near_unguided(
        "2,500 across",
        &cost_ratios(navmeshes.each_ref(), &(), &pairs),
        50,
        [1.003, 1.005],
    );

    for navmesh in &mut navmeshes {
        world.set_pass(navmesh, [1, 1], false);
        world.set_pass(navmesh, [1, 0], true);
    }
    longest(&navmeshes[0]);
    let mut scratch = vec![0; navmeshes[0].guide_scratch_bytes()];
    assert_eq!(navmeshes[0].update_guide(u32::MAX, &mut scratch), Ok(true));
    assert_near_unguided(
        "once repaired",
        &cost_ratios(navmeshes.each_ref(), &(), &pairs),
        50,
        [1.003, 1.005],
    );
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn guides_of_real_levels_are_small_and_find_every_path() {
    for (name, scale) in LEVELS {
        let set = with_guide(&bake_level(&read_level(name, scale), 16).set).unwrap();
        let [guided, unguided] = [true, false].map(|uses_guide| loaded(&set, uses_guide));
        let mut worst: f64 = 1.0;
        for seed in 0..300 {
            let [from, to] =
                [2 * seed, 2 * seed + 1].map(|it| guided.navigator().random_point(it).unwrap());
            // A thorough search soon takes enough nodes to turn to the guide.
            let query = PathQuery::new(from, to).thorough();
            let [path, plain] = [(&guided, NODES), (&unguided, AMPLE_NODES)]
                .map(|(it, nodes)| long_path(it, &(), &query, nodes));
            assert_eq!(path.status, plain.status, "{name}: {query:?}");
            worst = worst.max(path.cost / plain.cost);
        }
        println!(
            "{name}: {:.2} bytes a polygon, and paths within {worst:.3}",
            bytes_a_polygon(&set)
        );
        assert!(worst <= 1.1 && (set.polygon_count() < 100 || bytes_a_polygon(&set) <= 1.6));
    }
}

#[test]
fn a_guided_path_is_the_same_whatever_the_slices_the_scratch_or_the_portal_table() {
    let (world, set) = &*WORLD;
    let navmesh = loaded(set, true);
    let with_table = trailcast_std::navmesh::load_all(set.clone()).unwrap();
    let navigator = navmesh.navigator();
    for ([from, to], budget) in
        pairs(&navmesh, world.side, 16).into_iter().zip([1, 7, 100, 5000].into_iter().cycle())
    {
        let query = PathQuery::new(from, to);
        let expected = long_path(&navmesh, &(), &query, NODES);
        assert_eq!(long_path(&with_table, &(), &query, AMPLE_NODES), expected);
        for nodes in [1500, 2100, expected.nodes] {
            let path = long_path(&navmesh, &(), &query, nodes);
            let is_too_few = nodes < expected.nodes && path.status == PathStatus::OutOfNodes;
            assert!(path.points == expected.points || is_too_few, "{nodes} nodes");
        }

        let mut scratch = vec![0xa5; PathQuery::scratch_bytes(NODES)];
        let mut search = Search::new(&query, scratch.clone());
        while search.step(&navigator, budget).unwrap().is_none() {}
        assert_eq!(search.route(), navigator.find_route(&query, &mut scratch).ok());
    }
}

fn across(navmesh: &LoadedNavMesh) -> [Vec3; 2] {
    [[20.0, 0.0, 400.0], [480.0, 0.0, 100.0]]
        .map(|it| navmesh.nearest(it, [9.0, 1.0, 9.0]).unwrap().unwrap().position)
}

#[test]
fn a_guided_search_that_is_stopped_gives_what_it_has() {
    let navmesh = loaded(&WORLD.1, true);
    let navigator = navmesh.navigator();
    let [from, to] = across(&navmesh);
    let mut farthest = 0.0_f32;
    for steps in 0.. {
        let mut search =
            Search::new(&PathQuery::new(from, to), vec![0; PathQuery::scratch_bytes(NODES)]);
        (0..steps).for_each(|_| _ = search.step(&navigator, 500).unwrap());
        let route = search.stop(&navigator).unwrap();
        assert_eq!(route.start.position, from);
        assert_near(navigator.route_cost(&route).unwrap(), route.cost.unwrap().into(), 0.1);
        if route.status == PathStatus::Complete {
            return assert!(farthest > 0.5 * route.cost.unwrap());
        }
        assert!(route.status == PathStatus::Stopped && (steps == 0 || route.polygons.len() > 1));
        farthest = farthest.max(route.cost.unwrap());
    }
}

#[test]
fn an_agent_crosses_the_world_with_only_the_tiles_round_it_loaded() {
    let (_, set) = &*WORLD;
    let whole = loaded(set, false);
    let [from, to] = across(&whole);
    let best = long_path(&whole, &(), &PathQuery::new(from, to), AMPLE_NODES).length;

    let mut navmesh = unloaded(set, true);
    let mut scratch = vec![0; navmesh.search_scratch_bytes()];
    let mut corridor = Corridor::new(from, vec![0; Corridor::storage_bytes(64)]).unwrap();
    let mut walked = 0.0;
    while !corridor.has_arrived(&navmesh.navigator()) {
        let here = corridor.position().position;
        let near = navmesh.grid().tiles_in(&trailcast::Aabb::centered(here, [25.0; 3]));
        for coord in set.coords() {
            if near.contains(coord) == navmesh.is_missing(coord) {
                if near.contains(coord) {
                    navmesh.load_tile(coord).unwrap()
                } else {
                    navmesh.remove_tile(coord)
                };
            }
        }
        let navigator = navmesh.navigator();
        if corridor.needs_route(&navigator) {
            let status = corridor.plan(&navigator, to, &mut scratch).unwrap();
            let expected = if near.contains(navmesh.grid().tile_at(to)) {
                PathStatus::Complete
            } else {
                PathStatus::TileNotLoaded
            };
            assert_eq!(status, expected, "at {here:?}");
            let end = corridor.target().position;
            let is_at_the_edge = !near.contains(navmesh.grid().tile_at(end + Vec3::splat(0.01)))
                || !near.contains(navmesh.grid().tile_at(end - Vec3::splat(0.01)));
            assert!(status == PathStatus::Complete || is_at_the_edge, "{end:?}");
        }
        corridor.advance(&navigator, 5.0).unwrap();
        walked += 5.0;
        assert!(walked < 1.05 * best, "at {here:?}");
    }
    assert_eq!(navmesh.update_guide(1, &mut []), Ok(true), "loading stored tiles changes nothing");
}

#[test]
fn a_path_ends_where_the_right_way_leaves_the_loaded_ground() {
    let (world, set) = &*WORLD;
    let mut navmesh = loaded(set, true);
    let [from, to] = across(&navmesh);
    let query = PathQuery::new(from, to);
    let whole = long_path(&navmesh, &(), &query, NODES);
    // The second wall's pass leads away from the goal.
    let hole = trailcast::Aabb::centered(world.pass(1, 1).center(), [20.0; 3]);
    navmesh.grid().tiles_in(&hole).iter().for_each(|coord| _ = navmesh.remove_tile(coord));
    let path = long_path(&navmesh, &(), &query, NODES);
    let end = *path.points.last().unwrap();
    assert!(
        path.status == PathStatus::TileNotLoaded && end.distance(hole.center()) < 45.0,
        "{end:?}"
    );
    let rest = long_path(&loaded(set, false), &(), &PathQuery::new(end, to), AMPLE_NODES);
    assert!(path.length + rest.length < 1.01 * whole.length);
}

/// A bare floor of 300 by 300 in small tiles, with these volumes and links.
fn plain_with(volumes: &[trailcast::Volume<'_>], links: &[Link]) -> [LoadedNavMesh; 2] {
    let ground = floor([0.0, 300.0], 0.0, [0.0, 300.0]);
    let mut settings = BakeSettings::default();
    settings.tile_cells = 12;
    let set = bake_within(&WithVolumes::new(&ground[..], volumes), &bounds(&ground), &settings);
    let tiles: Vec<Tile<'_>> = set.tiles().map(Result::unwrap).collect();
    let set =
        TileSet::write(set.grid(), &tiles, links, vec![0; TileSet::storage_bytes(&tiles, links)]);
    let set = with_guide(&set.unwrap()).unwrap();
    [true, false].map(|uses_guide| loaded(&set, uses_guide))
}

#[test]
fn the_guide_follows_a_filter_s_costs_and_what_it_refuses() {
    let river = [
        area_box([140.0, 160.0], [-1.0, 270.0], WATER),
        area_box([140.0, 160.0], [274.0, 301.0], WATER),
    ];
    let roads = [
        area_box([20.0, 280.0], [272.0, 274.0], ROAD),
        area_box([20.0, 23.0], [20.0, 274.0], ROAD),
        area_box([277.0, 280.0], [20.0, 274.0], ROAD),
    ];
    let navmeshes = plain_with(&[&river[..], &roads[..]].concat(), &[]);
    let mut pairs = pairs(&navmeshes[0], 300.0, 40);
    pairs.retain(|pair| pair.iter().all(|end| (end.x - 150.0).abs() > 11.0));
    let with = |costs: &[(Area, f32)]| {
        costs
            .iter()
            .fold(AreaFilter::new(), |filter, &(area, cost)| filter.with_cost(area, cost).unwrap())
    };
    for filter in [
        with(&[(WATER, f32::INFINITY)]),
        with(&[(WATER, 30.0)]),
        with(&[(WATER, 20.0), (Area::GROUND, 4.0)]),
    ] {
        assert_near_unguided(
            "a river and roads",
            &cost_ratios(navmeshes.each_ref(), &filter, &pairs),
            5,
            [1.05, 1.25],
        );
    }

    /// Draws a wall of its own, which no sample of the guide's shows.
    struct Fence;
    impl NavFilter for Fence {
        fn passes(&self, ground: &Ground<'_>) -> bool {
            !ground
                .polygon()
                .unwrap()
                .corners()
                .all(|it| (147.0..156.0).contains(&it.x) && it.z < 240.0)
        }
    }
    assert_near_unguided(
        "a fence",
        &cost_ratios(navmeshes.each_ref(), &Fence, &pairs),
        5,
        [1.1, 1.1],
    );
}

#[test]
fn the_guide_takes_links_only_their_own_way_and_only_if_the_filter_does() {
    let chasm = [
        area_box([100.0, 200.0], [-1.0, 290.0], Area::BLOCKED),
        area_box([40.0, 42.0], [-1.0, 290.0], Area::BLOCKED),
    ];
    let links = [
        Link::one_way(1, [95.0, 0.0, 20.0], [205.0, 0.0, 20.0], 1.0),
        Link::two_way(2, [205.0, 0.0, 150.0], [95.0, 0.0, 160.0], 1.0).with_flags(2),
        Link::one_way(3, [38.0, 0.0, 30.0], [44.0, 0.0, 30.0], 1.0).with_flags(2),
    ];
    let navmeshes = plain_with(&chasm, &links);
    let pairs = pairs(&navmeshes[0], 300.0, 150);
    for filter in [AreaFilter::new(), AreaFilter::new().excluding(2)] {
        assert_near_unguided(
            "links",
            &cost_ratios(navmeshes.each_ref(), &filter, &pairs),
            5,
            [1.03, 1.1],
        );
    }
}

#[test]
fn a_guide_is_the_only_change_to_a_set_and_is_the_same_when_written_again() {
    let (_, set) = &*WORLD;
    let again = with_guide(set).unwrap();
    assert!(again.as_bytes() == set.as_bytes());
    assert_eq!(set.settings(), Ok(Some(BakeSettings::default())));

    let mut scratch = vec![0xa5; set.guide_scratch_bytes()];
    let needed = set.as_bytes().len();
    for had in [0, needed - 4] {
        let full = Error::Full { buffer: Buffer::TileSet, had, needed };
        assert_eq!(set.write_with_guide(vec![0; had], &mut scratch).err(), Some(full));
    }
    assert!(
        set.write_with_guide(vec![0xa5; needed], &mut scratch).unwrap().as_bytes()
            == set.as_bytes()
    );
    assert!(set.write_with_guide(vec![0; needed], &mut scratch[4 + SLACK..]).is_err());

    // A program that doesn't ask for the guide needs no room for it.
    let size = NavMeshSize::of(set);
    assert_eq!(
        NavMesh::with_tile_set(set.clone(), &size, vec![0; size.storage_bytes()])
            .unwrap()
            .guide_usage(),
        None
    );
}
