//! The portal table makes searches faster, and changes no answer.

use fastrand::Rng;
use trailcast::{
    AreaFilter, Link, NavFilter, NavMesh, NavMeshSize, PathQuery, PathStatus, TileSet, Vec3,
};
use trailcast_std::LoadedNavMesh;

use super::WATER;
use crate::support::{
    data::{LEVELS, read_level},
    flat_level::FlatLevel,
    *,
};

fn with_portals(set: &TileSet<Vec<u8>>, portals: usize) -> LoadedNavMesh {
    let size = NavMeshSize::of(set).with_links(4).with_portal_table(portals);
    let mut navmesh =
        NavMesh::with_tile_set(set.clone(), &size, vec![0xa5; size.storage_bytes()]).unwrap();
    navmesh.load_all().unwrap();
    navmesh
}

/// Asserts that two navmeshes give the same paths and routes. Returns the nodes that each took.
fn assert_same_answers(
    navmeshes: [&LoadedNavMesh; 2],
    filter: &dyn NavFilter,
    pairs: u64,
) -> [usize; 2] {
    let mut total_nodes = [0; 2];
    let mut scratch = vec![0; navmeshes[0].search_scratch_bytes()];
    let mut points = [Vec3::ZERO; 512];
    for seed in 0..pairs {
        let [from, to] =
            [2 * seed, 2 * seed + 1].map(|it| navmeshes[0].navigator().random_point(it).unwrap());
        let query = PathQuery::new(from, to);
        let query = [query, query, query.or_nearest(), query.thorough()][seed as usize % 4];
        let [with, without] = [0, 1].map(|which| {
            let navigator = navmeshes[which].navigator_with(filter);
            let path = navigator.find_path(&query, &mut scratch, &mut points).unwrap();
            total_nodes[which] += if path.status == PathStatus::Complete { path.nodes } else { 0 };
            let route = navigator.find_route(&query, &mut scratch).unwrap();
            (path.status, path.cost, path.points.to_vec(), route.polygons.to_vec())
        });
        assert_eq!(with, without, "{query:?}");
    }
    total_nodes
}

#[test]
fn paths_are_the_same_with_and_without_the_table_through_edits() {
    let mut nodes = [0; 2];
    for seed in seeds(12) {
        let mut rng = Rng::with_seed(seed);
        let set = match seed % 2 {
            0 => FlatLevel::new(seed).navmesh.tile_set().unwrap().clone(),
            _ => bake(&random::level(&mut rng), &person_settings()),
        };
        let mut navmeshes = [set.portal_count(), 0].map(|portals| with_portals(&set, portals));
        let usage = navmeshes[0].usage().portals;
        assert!(usage.used > 0 && usage.used <= usage.capacity, "{usage:?}");
        for edit in 0..5 {
            let [with, without] = assert_same_answers(navmeshes.each_ref(), &(), 60);
            assert!(with <= without);
            nodes = [nodes[0] + with, nodes[1] + without];
            assert_same_answers(
                navmeshes.each_ref(),
                &AreaFilter::new().with_cost(WATER, 3.0).unwrap(),
                10,
            );

            let [from, to] =
                [(); 2].map(|()| navmeshes[1].navigator().random_point(rng.u64(..)).unwrap());
            for navmesh in &mut navmeshes {
                match edit {
                    0 => navmesh.add_link(&Link::one_way(0, from, to, 0.2)).unwrap(),
                    1 => navmesh.add_link(&Link::two_way(1, from, to, 0.2)).unwrap(),
                    2 => _ = navmesh.remove_link(0),
                    _ if navmesh.tiles().count() > 1 => {
                        _ = navmesh.remove_tile(navmesh.grid().tile_at(from));
                    }
                    _ => {}
                }
                navmesh.update_islands(u32::MAX).unwrap();
            }
        }
    }
    assert!(nodes[0] < nodes[1], "no dead end was skipped: {nodes:?}");
}

#[test]
fn a_table_that_is_stale_half_built_or_too_small_changes_no_path() {
    let set = bake(&random::level(&mut Rng::with_seed(1)), &person_settings());
    let plain = with_portals(&set, 0);
    let needed = with_portals(&set, set.portal_count()).usage().portals.used;
    let short = with_portals(&set, needed - 1);
    assert_eq!(short.usage().portals.high_water, needed);
    let [with, without] = assert_same_answers([&short, &plain], &(), 100);
    assert_eq!(with, without);

    let mut exact = with_portals(&set, needed);
    let whole = assert_same_answers([&exact, &plain], &(), 100);
    exact
        .add_link(&Link::one_way(0, plain.navigator().random_point(0).unwrap(), [0.0; 3], 0.1))
        .unwrap();
    exact.remove_link(0);
    let mut steps = 0;
    while !exact.update_islands(200).unwrap() {
        steps += 1;
        if exact.has_islands() {
            assert_same_answers([&exact, &plain], &(), 4);
        }
    }
    assert!(steps > plain.polygons().count() / 8, "{steps}");
    assert_eq!(assert_same_answers([&exact, &plain], &(), 100), whole);
}

#[test]
fn the_nearest_point_to_a_goal_out_of_reach_may_be_in_a_dead_end() {
    // A U whose right arm has the start, and whose left arm ends near a shut room.
    let rectangles = [
        [[0, 2], [2, 20]],
        [[0, 2], [0, 2]],
        [[2, 8], [0, 2]],
        [[8, 10], [0, 2]],
        [[8, 10], [2, 6]],
    ];
    let mut triangles: Vec<_> = rectangles
        .iter()
        .flat_map(|[x, z]| floor(x.map(|it| 2.0 * it as f32), 0.0, z.map(|it| 2.0 * it as f32)))
        .collect();
    triangles.extend(floor([-8.0, -2.0], 0.0, [30.0, 40.0]));
    let set = bake(&triangles, &person_settings());
    let mut navmesh = with_portals(&set, set.portal_count());
    // The link joins the islands, but leads the wrong way.
    navmesh.add_link(&Link::one_way(0, [-5.0, 0.0, 35.0], [18.0, 0.0, 10.0], 0.5)).unwrap();
    navmesh.update_islands(u32::MAX).unwrap();
    let path = find_path(&navmesh, [18.0, 0.0, 10.0], [-5.0, 0.0, 35.0]);
    assert_eq!(path.status, PathStatus::Unreachable);
    assert_near(
        path.points.last().unwrap().distance([LEDGE_MARGIN as f32, 0.0, 35.0].into()),
        0.0,
        0.01,
    );
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn the_table_changes_no_path_on_real_levels() {
    for (name, scale) in LEVELS {
        let set = bake_level(&read_level(name, scale), 32).set;
        let navmeshes = [set.portal_count(), 0].map(|portals| with_portals(&set, portals));
        let usage = navmeshes[0].usage().portals;
        assert!(usage.used <= usage.capacity, "{name}: {usage:?}");
        let [with, without] = assert_same_answers(navmeshes.each_ref(), &(), 1000);
        println!("{name}: {with} nodes with the table, and {without} without");
    }
}
