//! Searches that are spread over frames.

use std::cell::Cell;

use trailcast::{
    AreaFilter, Ground, Link, NavFilter, PathQuery, PathStatus, Search, TileCoord, WithVolumes,
};
use trailcast_std::{LoadedNavMesh, navmesh::load_all};

use super::{WATER, area_box, long_floor};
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

/// Counts the questions that it is asked, which any work on a polygon leads to.
struct CountingFilter {
    areas: AreaFilter,
    questions: Cell<usize>,
}

impl NavFilter for CountingFilter {
    fn cost(&self, ground: &Ground<'_>) -> f32 {
        self.questions.set(self.questions.get() + 1);
        self.areas.cost(ground)
    }

    fn toll(&self, _: &Ground<'_>, _: &Ground<'_>) -> f32 {
        self.questions.set(self.questions.get() + 1);
        0.0
    }
}

#[test]
fn no_step_does_much_more_than_its_budget_however_long_the_route() {
    let mut settings = person_settings();
    settings.tile_cells = 8;
    let strip = floor([0.0, 1600.0], 0.0, [0.0, 4.0]);
    let ford = [area_box([1500.0, 1502.0], [0.0, 4.0], WATER)];
    let set = bake_within(&WithVolumes::new(&strip[..], &ford), &bounds(&strip), &settings);
    let navmesh = load_all(set).unwrap();
    for cost in [1.0, 3.0, f32::INFINITY] {
        let areas = AreaFilter::new().with_cost(WATER, cost).unwrap();
        let filter = CountingFilter { areas, questions: Cell::new(0) };
        let navigator = navmesh.navigator_with(&filter);
        let query = PathQuery::new([1.0, 0.0, 1.0], [1599.0, 0.0, 3.0]);
        let mut scratch = vec![0; navmesh.search_scratch_bytes()];
        let mut search = Search::new(&query, scratch.clone());
        let mut most = 0;
        let mut steps_after_the_search = 0;
        loop {
            let is_done = search.step(&navigator, 10).unwrap().is_some();
            most = most.max(filter.questions.take());
            steps_after_the_search +=
                usize::from(search.explored(&navigator).nodes().next().is_none());
            if is_done {
                break;
            }
        }
        let expected = navigator.find_route(&query, &mut scratch).unwrap();
        assert_eq!(search.route(), Some(expected));
        assert!(expected.polygons.len() > 900);
        // A unit is a node, or 8 portals of the funnel, or 16 polygons of the route.
        assert!(most <= 200, "{most} questions in one step");
        assert!(steps_after_the_search >= expected.polygons.len() / 80, "{steps_after_the_search}");
    }
}

#[test]
fn an_edit_in_any_step_leaves_a_route_that_can_be_followed() {
    let query = PathQuery::new([1.0, 0.0, 3.0], [127.0, 0.0, 9.0]);
    let mut navmesh = long_floor();
    for edited_step in 1.. {
        let mut search = Search::new(&query, search_scratch());
        if (0..edited_step).any(|_| search.step(&navmesh.navigator(), 1).unwrap().is_some()) {
            return assert!(edited_step > 20);
        }
        for z in 0..2 {
            navmesh.load_tile(TileCoord::new(1, z)).unwrap();
        }
        let navigator = navmesh.navigator();
        while search.step(&navigator, 1).unwrap().is_none() {}
        assert_eq!(search.route(), navigator.find_route(&query, &mut search_scratch()).ok());
    }
}
