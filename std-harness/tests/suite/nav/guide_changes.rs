//! However stale the guide is, paths are valid, and a repair within a budget makes them short again.

use trailcast::{
    Aabb, BakeSettings, Buffer, DEFAULT_FLAGS, Error, Focus, Link, LiveSize, NavMesh, NavMeshSize,
    Obstacle, PathQuery, PathStatus, Search, Volume, WithVolumes,
};
use trailcast_std::LoadedNavMesh;

use super::guide::{AMPLE_NODES, NODES, WORLD, assert_near_unguided, cost_ratios};
use crate::support::{
    open_world::{OpenWorld, loaded, long_path, pairs},
    *,
};

/// Repairs the guide in steps, and returns how many it took.
fn repair(navmesh: &mut LoadedNavMesh, budget: u32) -> usize {
    let mut scratch = vec![0xa5; navmesh.guide_scratch_bytes()];
    (1..).find(|_| navmesh.update_guide(budget, &mut scratch).unwrap()).unwrap()
}

/// Makes an edit on a guided navmesh and an unguided one, and compares their paths before, during
/// and after the guide's repair.
fn edit_and_compare(
    navmeshes: &mut [LoadedNavMesh; 2],
    name: &str,
    mut edit: impl FnMut(&mut LoadedNavMesh),
) {
    navmeshes.iter_mut().for_each(&mut edit);
    let pairs = pairs(&navmeshes[0], WORLD.0.side, 30);
    let mut scratch = vec![0; navmeshes[0].guide_scratch_bytes()];
    for _ in 0..2 {
        cost_ratios(navmeshes.each_ref(), &(), &pairs[..10]);
        assert_eq!(navmeshes[0].update_guide(1, &mut scratch), Ok(false), "{name}");
    }
    repair(&mut navmeshes[0], 1000);
    assert_near_unguided(name, &cost_ratios(navmeshes.each_ref(), &(), &pairs), 5, [1.03, 1.1]);
}

#[test]
fn paths_follow_a_pass_that_is_shut_and_another_that_is_opened() {
    let (mut world, set) = WORLD.clone();
    let mut navmeshes = [true, false].map(|uses_guide| loaded(&set, uses_guide));
    edit_and_compare(&mut navmeshes, "a pass moved", |navmesh| {
        world.set_pass(navmesh, [1, 1], false);
        world.set_pass(navmesh, [1, 0], true);
    });
    edit_and_compare(&mut navmeshes, "the stored tiles put back", |navmesh| {
        navmesh.load_all().unwrap();
    });
}

#[test]
fn paths_follow_links_and_doors() {
    let (mut world, set) = WORLD.clone();
    let mut navmeshes = [true, false].map(|uses_guide| loaded(&set, uses_guide));
    let [from, to] = [[30.0, 0.0, 250.0], [330.0, 0.0, 250.0]]
        .map(|it| navmeshes[0].nearest(it, [9.0, 1.0, 9.0]).unwrap().unwrap());
    edit_and_compare(&mut navmeshes, "a new link", |it| {
        it.add_link(&Link::two_way(5, from, to, 1.0)).unwrap();
    });
    edit_and_compare(&mut navmeshes, "a shut link", |it| assert!(it.set_link_flags(5, 0)));
    edit_and_compare(&mut navmeshes, "no link", |it| assert!(it.remove_link(5).is_some()));

    world.passes[2] = [true; 2];
    let door = [Volume::cuboid(world.pass(2, 1)).with_tag(9).grown()];
    let around = Aabb::centered(world.pass(2, 1).center(), [3.0, 3.0, 6.0]);
    let tiles = bake_within(
        &WithVolumes::new(&world.triangles()[..], &door),
        &around,
        &BakeSettings::default(),
    );
    edit_and_compare(&mut navmeshes, "a new door", |it| {
        tiles.tiles().for_each(|tile| it.add_tile(&tile.unwrap()).unwrap());
    });
    edit_and_compare(&mut navmeshes, "a shut door", |it| it.set_flags(9, 0).unwrap());
    edit_and_compare(&mut navmeshes, "an open door", |it| it.set_flags(9, DEFAULT_FLAGS).unwrap());
    navmeshes[0].set_flags(10, 0).unwrap();
    assert_eq!(repair(&mut navmeshes[0], 1), 1, "no polygon has that tag");
}

#[test]
fn a_stale_guide_never_calls_a_goal_unreachable() {
    let (mut world, set) = WORLD.clone();
    let mut navmesh = loaded(&set, true);
    let [from, to] = [[150.0, 0.0, 250.0], [250.0, 0.0, 250.0]]
        .map(|it| navmesh.nearest(it, [9.0, 1.0, 9.0]).unwrap().unwrap());
    let query = PathQuery::new(from, to);
    world.set_pass(&mut navmesh, [1, 1], false);
    repair(&mut navmesh, u32::MAX);
    assert_eq!(long_path(&navmesh, &(), &query, AMPLE_NODES).status, PathStatus::Unreachable);

    // Until the repair, the guide has no gate for the link.
    let [start, end] = [[30.0, 0.0, 450.0], [450.0, 0.0, 450.0]]
        .map(|it| navmesh.nearest(it, [9.0, 1.0, 9.0]).unwrap().unwrap());
    navmesh.add_link(&Link::one_way(1, start, end, 1.0)).unwrap();
    assert_ne!(long_path(&navmesh, &(), &query, NODES).status, PathStatus::Unreachable);
    assert_eq!(long_path(&navmesh, &(), &query, AMPLE_NODES).status, PathStatus::Complete);
    repair(&mut navmesh, u32::MAX);
    assert_eq!(long_path(&navmesh, &(), &query, NODES).status, PathStatus::Complete);
}

#[test]
fn a_repair_costs_what_the_change_does_and_not_what_the_world_does() {
    let small = OpenWorld::new(1, 250.0, 14.0);
    let [small, large] = [(small.clone(), small.bake()), WORLD.clone()].map(|(mut world, set)| {
        let mut navmesh = loaded(&set, true);
        assert_eq!(repair(&mut navmesh, 1), 1);
        world.set_pass(&mut navmesh, [1, 0], true);
        let steps = repair(&mut navmesh, 1);
        let usage = navmesh.guide_usage().unwrap();
        (steps, usage.used, set.guide_bytes())
    });
    // A step is one flood of a block, and a block has about 20 gates.
    assert!(small.0 > 5 && large.0 <= 100 && 4 * large.1 < large.2, "{small:?}, {large:?}");
}

#[test]
fn a_repair_with_too_little_room_says_so_and_leaves_paths_valid() {
    let (mut world, set) = WORLD.clone();
    let size = NavMeshSize::of(&set).and_tiles(64, 200_000).with_guide(1);
    let mut navmesh = NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()]).unwrap();
    navmesh.load_all().unwrap();
    (0..4).for_each(|wall| world.set_pass(&mut navmesh, [wall, 1 - wall % 2], true));
    let full = |result: Result<bool, Error>| {
        if let Err(Error::Full { buffer, .. }) = result { Some(buffer) } else { None }
    };
    assert_eq!(full(navmesh.update_guide(u32::MAX, &mut [0; 0])), Some(Buffer::SearchScratch));
    assert_eq!(
        full(navmesh.update_guide(u32::MAX, &mut vec![0; 4000])),
        Some(Buffer::SearchScratch)
    );
    let mut scratch = vec![0; navmesh.guide_scratch_bytes()];
    assert_eq!(full(navmesh.update_guide(u32::MAX, &mut scratch)), Some(Buffer::Guide));
    for [from, to] in pairs(&navmesh, world.side, 10) {
        assert_eq!(
            long_path(&navmesh, &(), &PathQuery::new(from, to), NODES).status,
            PathStatus::Complete
        );
    }
}

#[test]
fn a_sliced_search_gives_a_valid_route_whenever_the_world_changes_under_it() {
    let (mut world, set) = WORLD.clone();
    let mut navmesh = loaded(&set, true);
    let [from, to] = [[20.0, 0.0, 400.0], [480.0, 0.0, 100.0]]
        .map(|it| navmesh.nearest(it, [9.0, 1.0, 9.0]).unwrap().unwrap());
    let mut scratch = vec![0; navmesh.guide_scratch_bytes()];
    for edited_step in (1..60).step_by(4) {
        let mut search =
            Search::new(&PathQuery::new(from, to), vec![0; PathQuery::scratch_bytes(NODES)]);
        if (0..edited_step).any(|_| search.step(&navmesh.navigator(), 300).unwrap().is_some()) {
            return assert!(edited_step > 20);
        }
        let [low, high] = world.passes[0];
        world.set_pass(&mut navmesh, [0, 0], high);
        world.set_pass(&mut navmesh, [0, 1], low);
        while search.step(&navmesh.navigator(), 300).unwrap().is_none() {
            navmesh.update_guide(300, &mut scratch).unwrap();
        }
        let route = search.route().unwrap();
        assert_eq!(route.status, PathStatus::Complete);
        assert!(navmesh.navigator().route_cost(&route).is_ok());
    }
}

#[test]
fn a_sliced_search_ends_though_a_distant_block_is_repaired_at_every_step() {
    let (mut world, set) = WORLD.clone();
    let mut navmesh = loaded(&set, true);
    let [from, to] = [[90.0, 0.0, 450.0], [110.0, 0.0, 450.0]]
        .map(|it| navmesh.nearest(it, [5.0, 1.0, 5.0]).unwrap().unwrap());
    let mut search =
        Search::new(&PathQuery::new(from, to).thorough(), vec![0; PathQuery::scratch_bytes(NODES)]);
    let steps = (0..200).find(|step| {
        world.set_pass(&mut navmesh, [3, 0], step % 2 == 0);
        repair(&mut navmesh, u32::MAX);
        search.step(&navmesh.navigator(), 400).unwrap().is_some()
    });
    assert!(steps > Some(8) && search.route().unwrap().status == PathStatus::Complete, "{steps:?}");
}

#[test]
fn a_saved_game_keeps_its_guide_and_knows_what_is_stale() {
    let (mut world, set) = WORLD.clone();
    let source = mesh(&world.triangles());
    let pass = world.pass(1, 1);
    for uses_guide in [true, false] {
        let size = LiveSize::new(16, 1).with_portal_table();
        let size = if uses_guide { size.with_guide() } else { size };
        let (mut navmesh, mut streamer) =
            set.clone().into_live(&size, |bytes| vec![0; bytes]).unwrap();
        streamer.add_obstacle(Obstacle::cuboid(pass)).unwrap();
        let foci = [Focus::over(source.bounds())];
        while !streamer.step(&mut navmesh, &source, &foci, u32::MAX).unwrap().is_settled {}
        let usage = navmesh.usage().portals;
        assert!(usage.used > 0 && usage.used <= usage.capacity);
        let saved = streamer.save(&navmesh, vec![0; streamer.save_bytes(&navmesh)]).unwrap();

        let mut navmeshes = [true, false].map(|uses_guide| loaded(&saved, uses_guide));
        navmeshes.iter_mut().for_each(|navmesh| world.set_pass(navmesh, [1, 0], true));
        world.passes[1][0] = false;
        let steps = repair(&mut navmeshes[0], 1);
        assert_eq!(steps < 200, uses_guide, "{steps}");
        let ratios = cost_ratios(navmeshes.each_ref(), &(), &pairs(&navmeshes[0], world.side, 20));
        assert_near_unguided("a saved game", &ratios, 5, [1.03, 1.1]);
    }
}
