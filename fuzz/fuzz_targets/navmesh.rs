//! After any edits, and at any costs, a navmesh with a portal table finds the same paths as a
//! freshly loaded one without. It finds a complete path exactly when a plain flood fill over polygon
//! edges and links reaches the goal.
//!
//! An input whose first byte is odd edits a stored level under a streamer instead, and one whose
//! first byte is 2 modulo 4 edits a world that has a guide.
#![no_main]

use std::{
    collections::{BTreeMap, HashSet},
    sync::LazyLock,
};

use trailcast::{
    Aabb, Area, BakeSettings, Baker, DEFAULT_FLAGS, Error, Link, NavMesh, NavMeshSize, PathQuery,
    PathStatus, PolygonRef, Search, Tile, TileCoord, Triangle, Vec3, Volume, WithVolumes,
};
use trailcast_fuzz::{
    FuzzInput, dirty_buffer,
    generate::{self, FilterRules},
    run_guided_world, run_live_level, run_nav_queries,
};

const SIDE: f32 = 9.6;
const NODES: usize = 2048;

/// Nine tiles of a yard with a ramp, a gallery, a pond and doors; then the same nine with a wall added.
static TILES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let mut settings = BakeSettings::for_agent(0.2, 1.0, 0.3);
    settings.cell_size = Some(0.2);
    settings.tile_cells = 16;
    settings.min_region_cells = 0;
    let mut baker = Baker::new(&settings, dirty_buffer(1 << 18)).expect("sound settings");
    let mut parts = vec![
        generate::floor_quad(&Aabb::new([0.0; 3], [SIDE, 0.0, SIDE]), 0.0),
        generate::floor_quad(&Aabb::new([1.0, 0.0, 1.0], [5.0, 0.0, 2.6]), 2.0),
        generate::floor_quad(&Aabb::new([5.0, 2.0, 1.0], [7.4, 2.0, 8.0]), 0.0),
        generate::box_triangles(&Aabb::new([3.0, 0.0, 5.0], [3.6, 3.0, 7.0])),
    ];
    let door = |tag: u32, z: f32| {
        Volume::cuboid(Aabb::new([0.0, -1.0, z], [SIDE, 3.0, z + 0.6]))
            .with_area(Area::GROUND)
            .with_tag(tag)
    };
    let area = |id: u8| Area::new(id).expect("an area");
    let pond = Volume::cylinder([6.0, -1.0, 7.0], 1.7, 2.0).with_area(area(2));
    let volumes = [door(1, 4.0).with_area(area(1)), door(2, 6.2), pond];
    let mut tiles = Vec::new();
    for wall in
        [Aabb::new([8.0, 0.0, 8.0], [8.4, 1.0, 8.4]), Aabb::new([4.4, 0.0, 0.0], [4.6, 4.0, SIDE])]
    {
        parts.push(generate::box_triangles(&wall));
        let triangles: Vec<Triangle> = parts.concat().into_iter().map(Triangle::new).collect();
        for coord in (0..9).map(|index| TileCoord::new(index / 3, index % 3)) {
            let tile = baker.bake(coord, &WithVolumes::new(&triangles[..], &volumes));
            tiles.push(tile.expect("room").as_bytes().to_vec());
        }
    }
    tiles
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut FuzzInput(bytes);
    match input.below(4) {
        0 => edit_navmesh(input),
        2 => run_guided_world(input),
        _ => run_live_level(input),
    }
});

fn edit_navmesh(input: &mut FuzzInput<'_>) {
    let tiles: Vec<Tile<'_>> =
        TILES.iter().map(|bytes| Tile::from_bytes(bytes).expect("a tile")).collect();
    let mut model = Model {
        tiles: tiles[..9].iter().map(|&tile| (tile.coord(), tile)).collect(),
        ..Model::default()
    };
    let mut navmesh = model.load(&tiles[0], NODES);
    for _ in 0..40 {
        if input.is_exhausted() {
            break;
        }
        match input.below(9) {
            0 | 1 => model.replace(&mut navmesh, input.pick(&tiles), input.below(3) == 0),
            2 | 3 => model.relink(&mut navmesh, input),
            4 => {
                let tag = 1 + input.below(2) as u32;
                let flags = input.pick(&[0, DEFAULT_FLAGS, 6]);
                navmesh.set_flags(tag, flags).expect("room");
                model.flags.insert(tag, flags);
            }
            5 => _ = navmesh.update_islands(input.pick(&[u32::MAX, 1, 40])).expect("room"),
            _ => {
                let mut fresh = model.load(&tiles[0], 0);
                // Islands can show that no missing tile would help, which a search can't.
                if navmesh.has_islands() {
                    fresh.update_islands(u32::MAX).expect("room");
                }
                compare(&navmesh, &fresh, input);
            }
        }
    }
}

/// What the edited navmesh should hold, from which a fresh one is loaded.
#[derive(Default)]
struct Model<'a> {
    tiles: BTreeMap<TileCoord, Tile<'a>>,
    links: BTreeMap<u32, Link>,
    flags: BTreeMap<u32, u32>,
}

impl<'a> Model<'a> {
    fn load(&self, any_tile: &Tile<'_>, portals: usize) -> NavMesh<Vec<u8>> {
        let size = NavMeshSize::new(9, 1 << 15).with_links(4).with_tags(2).with_islands(512);
        let size = size.with_portal_table(portals);
        let mut navmesh =
            NavMesh::new(any_tile.grid(), &size, dirty_buffer(size.storage_bytes())).expect("room");
        self.tiles.values().for_each(|tile| navmesh.add_tile(tile).expect("room"));
        self.links.values().for_each(|link| navmesh.add_link(link).expect("room"));
        self.flags.iter().for_each(|(&tag, &flags)| navmesh.set_flags(tag, flags).expect("room"));
        navmesh
    }

    fn replace(&mut self, navmesh: &mut NavMesh<Vec<u8>>, tile: Tile<'a>, only_remove: bool) {
        let center = tile.grid().footprint(tile.coord()).center();
        let old = navmesh.nearest(center, [1.0, 3.0, 1.0]).expect("a sound point");
        if only_remove {
            assert_eq!(
                navmesh.remove_tile(tile.coord()),
                self.tiles.remove(&tile.coord()).is_some()
            );
            assert!(old.is_none_or(|old| navmesh.polygon(old.polygon).err() == Some(Error::StaleHandle)));
        } else {
            navmesh.add_tile(&tile).expect("room");
            self.tiles.insert(tile.coord(), tile);
        }
    }

    fn relink(&mut self, navmesh: &mut NavMesh<Vec<u8>>, input: &mut FuzzInput<'_>) {
        let id = input.below(6) as u32;
        assert_eq!(navmesh.remove_link(id), self.links.remove(&id));
        let mut link =
            Link::one_way(id, random_point(input), random_point(input), input.up_to(1.0));
        link.is_two_way = input.boolean();
        link.flags = input.pick(&[DEFAULT_FLAGS, 0, 8]);
        link.area = Area::new(id as u8 % 3).expect("an area");
        match navmesh.add_link(&link) {
            Ok(()) => _ = self.links.insert(id, link),
            Err(_) => assert!(self.links.len() == 4 || link.validate().is_err()),
        }
    }
}

fn random_point(input: &mut FuzzInput<'_>) -> Vec3 {
    let point = Vec3::new(input.up_to(SIDE), input.pick(&[0.0, 2.0, 1.0]), input.up_to(SIDE));
    input.or_extreme_point(point)
}

fn compare(edited: &NavMesh<Vec<u8>>, fresh: &NavMesh<Vec<u8>>, input: &mut FuzzInput<'_>) {
    let ends @ [from, to] = [random_point(input), random_point(input)];
    let rules = FilterRules::new(input);
    let filter = rules.filter();
    let query = PathQuery::new(from, to).or_nearest();
    let mut scratch = dirty_buffer(PathQuery::scratch_bytes(NODES));
    let [found, expected] = [edited, fresh].map(|navmesh| {
        let path = navmesh
            .navigator_with(&filter)
            .find_path(&query, &mut scratch, &mut [Vec3::ZERO; 64])
            .map(|path| (path.status, path.cost, path.points.to_vec()));
        path.ok()
    });
    assert_eq!(found, expected);
    let Some((status, cost, _)) = found else { return };
    assert!(cost >= 0.0);
    let _ = run_nav_queries(edited, &filter, ends, 1 + input.below(512));

    let navigator = edited.navigator_with(&filter);
    let budget = 1 + input.below(64) as u32;
    let mut search = Search::new(&query, scratch.clone());
    let route = navigator.find_route(&query, &mut scratch);
    while search.step(&navigator, budget).expect("a sound query").is_none() {}
    assert_eq!(search.route(), route.ok());

    // A path query doesn't snap an end in a missing tile to another tile, as `snap_point` would.
    if ends.iter().any(|&end| edited.is_missing(edited.grid().tile_at(end))) {
        return;
    }
    if let [Some(start), Some(end)] =
        ends.map(|end| navigator.snap_point(end).expect("a sound point"))
    {
        assert_eq!(
            status == PathStatus::Complete,
            flood_fill(edited, &rules, start.polygon).contains(&end.polygon)
        );
    }
}

fn flood_fill(
    navmesh: &NavMesh<Vec<u8>>,
    rules: &FilterRules,
    start: PolygonRef,
) -> HashSet<PolygonRef> {
    let navigator = navmesh.navigator_with(rules.filter());
    let mut link_edges = Vec::new();
    for link in navmesh.links().filter(|link| rules.allows(link)) {
        if let [Some(from), Some(to)] = navmesh.link_ends(link.id) {
            link_edges.push([from.polygon, to.polygon]);
            link_edges.extend(link.is_two_way.then_some([to.polygon, from.polygon]));
        }
    }
    let mut reached = HashSet::new();
    let mut open = vec![start];
    while let Some(polygon) = open.pop() {
        if navigator.can_enter(polygon) && reached.insert(polygon) {
            navigator
                .segments(polygon, |segment| open.extend(segment.beyond))
                .expect("a live polygon");
            open.extend(link_edges.iter().filter(|edge| edge[0] == polygon).map(|edge| edge[1]));
        }
    }
    reached
}
