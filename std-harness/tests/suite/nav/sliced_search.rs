//! Searches that are spread over frames.

use trailcast::{Link, PathQuery, PathStatus, Search, TileCoord};
use trailcast_harness::navmesh::LoadedNavMesh;

use super::long_floor;
use crate::support::{flat_level::FlatLevel, *};

#[test]
fn a_sliced_search_gives_the_same_route_whatever_its_budget() {
    for mut flat in seeds(6).map(FlatLevel::new) {
        for budget in [0, 1, 2, 3, 7, 50].repeat(5) {
            let query = PathQuery::new(flat.point().position, flat.point().position);
            let navigator = flat.navmesh.navigator();
            let mut whole = search_scratch();
            let expected = navigator.find_route(&query, &mut whole).unwrap();
            let mut search = Search::new(&query, search_scratch());
            let steps = (1..).find(|_| search.step(&navigator, budget).unwrap().is_some()).unwrap();
            assert_eq!(search.route(), Some(expected));
            search.restart(&query);
            assert_eq!(search.route(), None);
            assert_eq!(search.step(&navigator, u32::MAX), Ok(Some(expected)));
            assert!(steps * budget.max(1) as usize >= expected.polygons.len() / 3);
        }
    }
}

#[test]
fn a_sliced_search_starts_again_only_for_an_edit_that_it_has_reached() {
    let query = PathQuery::new([1.0, 0.0, 3.0], [100.0, 0.0, 3.0]);
    let steps_with = |edit: &dyn Fn(&mut LoadedNavMesh)| {
        let mut navmesh = long_floor();
        let mut search = Search::new(&query, search_scratch());
        let steps = (1..).find(|&step| {
            if step == 8 {
                edit(&mut navmesh);
            }
            search.step(&navmesh.navigator(), 1).unwrap().is_some()
        });
        assert_eq!(
            search.route().unwrap(),
            navmesh.navigator().find_route(&query, &mut search_scratch()).unwrap()
        );
        steps.unwrap()
    };
    let usual = steps_with(&|_| {});
    for x in [12, 19] {
        assert_eq!(steps_with(&|navmesh| _ = navmesh.load_tile(TileCoord::new(x, 0))), usual);
    }
    assert_eq!(steps_with(&|navmesh| navmesh.set_flags(5, 0).unwrap()), usual);
    for x in [2, 15] {
        assert_eq!(steps_with(&|navmesh| _ = navmesh.load_tile(TileCoord::new(x, 0))), usual + 7);
    }
    assert!(steps_with(&|navmesh| _ = navmesh.remove_tile(TileCoord::new(2, 0))) > usual);
    assert_eq!(steps_with(&|navmesh| navmesh.set_flags(0, 0).unwrap()), 8);
    steps_with(&|navmesh| {
        navmesh.add_link(&Link::one_way(0, [2.0, 0.0, 3.0], [99.0, 0.0, 3.0], 0.1)).unwrap();
    });

    let navmesh = long_floor();
    let mut search = Search::new(&query, search_scratch());
    assert_eq!(search.step(&navmesh.navigator(), 5), Ok(None));
    let partial = search.stop(&navmesh.navigator()).unwrap();
    assert!(
        partial.status == PathStatus::Stopped && (25.0..50.0).contains(&partial.end.position.x),
        "{partial:?}"
    );
}
