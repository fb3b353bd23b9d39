//! Edits a world that has a guide, and may damage that guide first. However stale or wrong it is,
//! a route crosses only open, loaded ground, and only the search without it can say `Unreachable`.

use std::sync::LazyLock;

use trailcast::{
    Aabb, Area, BakeSettings, DEFAULT_FLAGS, Link, NavMesh, NavMeshSize, PathQuery, PathStatus,
    Search, TileSet, Triangle, Vec3, Volume, WithVolumes,
};
use trailcast_std::{LoadedNavMesh, navmesh::with_guide};

use crate::{FuzzInput, checksums::with_valid_checksums, dirty_buffer, generate};

const SIDE: f32 = 64.0;
const DOOR: u32 = 1;
const AMPLE_NODES: usize = 20_000;

/// A world of some 2,000 polygons, and the same with its walls and areas elsewhere.
static WORLDS: LazyLock<[TileSet<Vec<u8>>; 2]> = LazyLock::new(|| [0.0, 7.0].map(bake));

/// Each navmesh has all of the first world loaded, and only the first uses its guide.
static NAVMESHES: LazyLock<[LoadedNavMesh; 2]> = LazyLock::new(|| {
    [WORLDS[0].guide_bytes(), 0].map(|bytes| load(WORLDS[0].clone(), bytes).expect("room"))
});

fn bake(shift: f32) -> TileSet<Vec<u8>> {
    let mut settings = BakeSettings::for_agent(0.2, 1.0, 0.3);
    settings.cell_size = Some(0.4);
    settings.tile_cells = 4;
    settings.min_region_cells = 0;
    let bounds = Aabb::new([0.0; 3], [SIDE, 0.0, SIDE]);
    let strip = |x: f32, [low, high]: [f32; 2]| Aabb::new([x, -1.0, low], [x + 1.0, 3.0, high]);
    let parts = [
        generate::floor_quad(&bounds, 0.0),
        generate::box_triangles(&strip(20.0, [6.0 + shift, SIDE])),
        generate::box_triangles(&strip(36.0 + shift, [0.0, 58.0])),
    ];
    let triangles: Vec<Triangle> = parts.concat().into_iter().map(Triangle::new).collect();
    let area = |id: u8| Area::new(id).expect("an area");
    let volumes = [
        Volume::cuboid(strip(20.0, [0.0, 6.0])).with_tag(DOOR),
        Volume::cuboid(strip(50.0 + shift, [2.0, 60.0])).with_area(area(1)),
        Volume::cylinder([10.0, -1.0, 30.0 + shift], 6.0, 3.0).with_area(area(2)),
    ];
    let source = WithVolumes::new(&triangles[..], &volumes);
    let set = TileSet::bake(&settings, &source, &bounds, Vec::new(), &mut Vec::new());
    with_guide(&set.expect("a bake")).expect("a guide")
}

fn load(set: TileSet<Vec<u8>>, guide_bytes: usize) -> trailcast::Result<LoadedNavMesh> {
    let size = NavMeshSize::of(&set).and_tiles(0, 1 << 19).with_links(4);
    let size = size.with_guide(4 * guide_bytes);
    let mut navmesh = NavMesh::with_tile_set(set, &size, dirty_buffer(size.storage_bytes()))?;
    navmesh.load_all()?;
    Ok(navmesh)
}

/// The first world, with a few bytes of its guide changed.
fn with_damaged_guide(input: &mut FuzzInput<'_>) -> trailcast::Result<LoadedNavMesh> {
    let mut bytes = WORLDS[0].as_bytes().to_vec();
    let len = WORLDS[0].guide_bytes();
    let start = bytes.windows(4).position(|tag| tag == b"guid").expect("a guide") + 8;
    for _ in 0..=input.below(4) {
        bytes[start + input.below(len)] = input.byte();
    }
    load(TileSet::from_bytes(with_valid_checksums(&bytes))?, len)
}

/// Plays one game with the rest of the input.
pub fn run_guided_world(input: &mut FuzzInput<'_>) {
    let mut navmeshes = NAVMESHES.clone();
    let is_damaged = input.below(4) == 3;
    if is_damaged {
        let Ok(damaged) = with_damaged_guide(input) else { return };
        navmeshes[0] = damaged;
    }
    let mut scratch = dirty_buffer(NAVMESHES[0].guide_scratch_bytes());
    for _ in 0..16 {
        if input.is_exhausted() {
            break;
        }
        match input.below(10) {
            0..=2 => edit_tiles(&mut navmeshes, input),
            3 => edit_link(&mut navmeshes, input),
            4 => {
                let flags = input.pick(&[0, DEFAULT_FLAGS, 6]);
                navmeshes.iter_mut().for_each(|it| it.set_flags(DOOR, flags).expect("room"));
            }
            5 | 6 => {
                let repair =
                    navmeshes[0].update_guide(input.pick(&[u32::MAX, 1, 5000]), &mut scratch);
                assert!(repair.is_ok() || is_damaged, "{repair:?}");
            }
            _ => compare(&navmeshes, is_damaged, input),
        }
    }
}

fn random_point(input: &mut FuzzInput<'_>) -> Vec3 {
    Vec3::new(input.up_to(SIDE), 0.0, input.up_to(SIDE))
}

/// Unloads the tiles in a box, loads the stored ones, or puts the other world's in their place.
fn edit_tiles(navmeshes: &mut [LoadedNavMesh; 2], input: &mut FuzzInput<'_>) {
    let around = Aabb::centered(random_point(input), [input.up_to(8.0), 1.0, input.up_to(8.0)]);
    let kind = input.below(4);
    for navmesh in navmeshes {
        for coord in navmesh.grid().tiles_in(&around).iter() {
            match (kind, WORLDS[1].tile(coord).expect("a sound tile")) {
                (0, _) => _ = navmesh.remove_tile(coord),
                (1, _) => _ = navmesh.load_tile(coord).expect("room"),
                (_, Some(tile)) => navmesh.add_tile(&tile).expect("room"),
                (_, None) => {}
            }
        }
    }
}

fn edit_link(navmeshes: &mut [LoadedNavMesh; 2], input: &mut FuzzInput<'_>) {
    let mut link =
        Link::one_way(input.below(4) as u32, random_point(input), random_point(input), 1.0);
    link.is_two_way = input.boolean();
    link.flags = input.pick(&[DEFAULT_FLAGS, 0, 8]);
    for navmesh in navmeshes {
        if navmesh.remove_link(link.id).is_none() {
            navmesh.add_link(&link).expect("room");
        }
    }
}

fn compare([guided, unguided]: &[LoadedNavMesh; 2], is_damaged: bool, input: &mut FuzzInput<'_>) {
    let filter = generate::FilterRules::new(input).filter();
    let query = PathQuery::new(random_point(input), random_point(input)).thorough();
    let nodes = input.pick(&[4096, 2100, AMPLE_NODES, 700]);
    let mut ample = dirty_buffer(PathQuery::scratch_bytes(AMPLE_NODES));
    let expected =
        unguided.navigator_with(&filter).find_route(&query, &mut ample).expect("a route");

    let navigator = guided.navigator_with(&filter);
    let mut scratch = dirty_buffer(PathQuery::scratch_bytes(nodes));
    let mut search = Search::new(&query, scratch.clone());
    let route = navigator.find_route(&query, &mut scratch).expect("a route");
    assert!(route.nodes <= nodes && route.polygons.iter().all(|&it| navigator.can_enter(it)));
    navigator.route_cost(&route).expect("each polygon leads to the next");
    match route.status {
        PathStatus::Complete => {
            assert_eq!((expected.status, expected.end), (route.status, route.end))
        }
        // The guide may know a better way, through tiles that aren't loaded.
        PathStatus::TileNotLoaded => {
            assert!(WORLDS[0].coords().any(|coord| guided.is_missing(coord)) || is_damaged);
        }
        PathStatus::OutOfNodes => assert!(nodes < AMPLE_NODES),
        status => assert_eq!(status, expected.status),
    }

    let budget = input.pick(&[50, 700, 7]);
    while search.step(&navigator, budget).expect("a sound query").is_none() {}
    assert_eq!(search.route(), Some(route));
}
