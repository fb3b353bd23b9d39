//! Files that earlier releases wrote still load, give the answers that they gave then, and join
//! tiles that are baked today.

use fastrand::Rng;
use trailcast::{
    Area, BakeSettings, Convex, Hull, Link, Mesh, NavMesh, NavMeshSize, Obstacle, ObstacleHandle,
    PathStatus, Ray, Sweep, Tile, TileSet, Triangle, UpAxis, Vec3, include_aligned,
};
use trailcast_std::navmesh::load_all;

use crate::support::{
    reference::crossings, stored_level::LiveLevel, streaming::cylinder_obstacle, *,
};

// The objects' numbers, which are the materials.
const GROUND: u16 = 0;
const UPPER_FLOOR: u16 = 7;
const RAMP: u16 = 11;
const COURTYARD: [f32; 3] = [3.0, 0.0, 24.0];
const UPSTAIRS: [f32; 3] = [15.5, 3.6, 9.5];

#[track_caller]
fn assert_top(mesh: &Mesh<&[u8]>, [x, y, z]: [f32; 3], material: u16) {
    let hit = mesh.raycast(&Ray::new([x, 20.0, z], DOWN, 99.0).unwrap()).unwrap();
    assert_near(hit.position.y, y.into(), 1e-4);
    assert_eq!(hit.material, material);
}

/// Opens a stored mesh. Asserts that it is valid and complete, and that raycasts equal brute force.
fn open_mesh(file: &'static [u8], triangle_count: usize) -> (Mesh<&'static [u8]>, Vec<Triangle>) {
    let mesh = Mesh::from_bytes(file).unwrap();
    assert_eq!(
        (mesh.validate(), mesh.as_bytes(), mesh.triangle_count()),
        (Ok(()), file, triangle_count)
    );
    let triangles: Vec<_> = mesh.triangles().map(|(_, corners)| Triangle::new(corners)).collect();
    let mut rng = Rng::with_seed(1);
    let mut hits = 0;
    for _ in 0..300 {
        let origin = Vec3::new(18.0, 9.0, 13.0) + random::point(&mut rng, 8.0);
        let ray = Ray::new(origin, random::point(&mut rng, 1.0), 99.0).unwrap();
        let Some(exact) = crossings(&triangles, &ray) else { continue };
        assert_eq!(mesh.is_hit(&ray), !exact.is_empty());
        if let Some(hit) = mesh.raycast(&ray) {
            assert_near(hit.distance, exact[0].distance, 1e-3);
            hits += 1;
        }
    }
    assert!(hits > 50, "{hits}");
    (mesh, triangles)
}

#[test]
fn version_1_meshes_still_load() {
    for file in [
        include_aligned!("../../stored/v1/level.mesh"),
        include_aligned!("../../stored/v1/compact.mesh"),
    ] {
        let (mesh, triangles) = open_mesh(file, 960);
        assert_near(level(&triangles).surface_area(), 4156.74, 0.01);
        assert_top(&mesh, COURTYARD, GROUND);
        assert_top(&mesh, UPSTAIRS, UPPER_FLOOR);
        assert_top(&mesh, [32.0, 1.8, 16.0], RAMP);
    }
}

#[test]
fn a_version_1_heightfield_still_loads() {
    let (field, triangles) =
        open_mesh(include_aligned!("../../stored/v1/heights.mesh"), 2 * 17 * 13);
    assert_eq!(triangles.len(), field.triangle_count() - 2);
    assert_top(&field, [4.5, 0.0, 23.0], GROUND);
    assert_top(&field, [33.0, 1.5, 17.0], RAMP);
    assert!(!field.is_hit(&Ray::new([7.0, 20.0, 21.0], DOWN, 99.0).unwrap()));
}

#[test]
fn a_version_2_heightfield_still_loads() {
    let file = include_aligned!("../../stored/v2/heights.mesh");
    let (field, triangles) = open_mesh(file, 2 * 17 * 13);
    assert_eq!((file[4], triangles.len()), (2, field.triangle_count() - 2));
    assert_top(&field, [4.0, -1.5, 24.0], GROUND);
    assert_top(&field, [33.0, 1.5, 17.0], RAMP);
    assert!(!field.is_hit(&Ray::new([7.0, 20.0, 21.0], DOWN, 99.0).unwrap()));
}

#[test]
fn a_version_2_mesh_still_loads_with_its_index() {
    let file = include_aligned!("../../stored/v2/indexed.mesh");
    let (mesh, triangles) = open_mesh(file, 48);
    assert_eq!((file[4], &file[file.len() - 4 * 48 - 8..][..4]), (2, &b"tris"[..]));
    assert!(mesh.triangles().all(|(index, corners)| mesh.triangle(index) == Some(corners)));
    let whole_level = stored_level();
    assert!(triangles.iter().all(|triangle| whole_level.contains(triangle)));
    assert_top(&mesh, COURTYARD, GROUND);
    assert_top(&mesh, UPSTAIRS, UPPER_FLOOR);
    assert_top(&mesh, [32.0, 1.8, 16.0], RAMP);
}

#[test]
fn a_version_1_hull_still_loads() {
    let hull = Hull::from_bytes(include_aligned!("../../stored/v1/ramp.hull")).unwrap();
    let ramp = Convex::hull(Vec3::ZERO, &hull).unwrap();
    assert_eq!((hull.vertices().count(), ramp.triangles().count()), (8, 12));
    // Under the sphere, the ramp's top is at 1.8, with a gradient of 0.3.
    let ball = Sweep::new(Convex::sphere([32.0, 9.0, 16.0], 0.5).unwrap(), DOWN, 99.0).unwrap();
    assert_near(ball.cast_at(&ramp).unwrap().distance, 9.0 - 1.8 - 0.5 * 0.3_f64.hypot(1.0), 1e-4);
}

#[test]
fn a_version_1_tile_set_still_loads() {
    let set = TileSet::from_bytes(include_aligned!("../../stored/v1/level.nav").to_vec()).unwrap();
    // Tiles that are baked today must still be able to join it.
    assert_eq!(*set.grid(), BakeSettings::default().grid().unwrap());
    let mut navmesh = load_all(set).unwrap();
    navmesh.tiles().try_for_each(|tile| tile.validate()).unwrap();
    assert_eq!((navmesh.tiles().count(), navmesh.polygons().count()), (12, 80));
    assert_near(walkable_area(&navmesh), 814.77, 0.01);
    let link = Link::one_way(5, UPSTAIRS, [15.5, 0.0, 15.0], 1.5);
    assert_eq!(navmesh.link(5), Some(link.with_area(Area::new(2).unwrap()).with_flags(3)));
    let on_ramp = navmesh.nearest([32.0, 1.8, 16.0], [0.5; 3]).unwrap().unwrap();
    assert_eq!(navmesh.polygon(on_ramp.polygon).unwrap().area().id(), 1);

    // The paths go up by the stairs, down by the link, and up by the ramp once the door is shut.
    assert_near(find_path(&navmesh, COURTYARD, UPSTAIRS).length, 34.176, 0.001);
    assert_near(find_path(&navmesh, UPSTAIRS, COURTYARD).length, 22.156, 0.001);
    navmesh.set_flags(7, 0).unwrap();
    assert_near(find_path(&navmesh, COURTYARD, UPSTAIRS).length, 55.551, 0.001);
}

#[test]
fn a_version_1_tile_in_millimetres_with_z_up_still_loads() {
    let tile = Tile::from_bytes(include_aligned!("../../stored/v1/z-up.tile")).unwrap();
    assert_eq!((tile.validate(), tile.polygons().len(), tile.grid().up()), (Ok(()), 72, UpAxis::Z));
    assert_near(tile.walkable_area(), 813.195e6, 1e3);

    let size = NavMeshSize::new(1, tile.as_bytes().len());
    let mut navmesh = NavMesh::new(tile.grid(), &size, vec![0; size.storage_bytes()]).unwrap();
    navmesh.add_tile(&tile).unwrap();
    let [from, to] = [COURTYARD, UPSTAIRS].map(|[x, y, z]| Vec3::new(x, -z, y) * 1000.0);
    assert_near(find_path(&navmesh, from, to).length, 33_986.6, 1.0);
}

/// Makes a stored set live, and asserts that today's digests and rules agree with its own.
fn open_live(file: &[u8]) -> (LiveLevel, Mesh<&'static [u8]>) {
    let mesh = Mesh::from_bytes(include_aligned!("../../stored/v1/level.mesh")).unwrap();
    let set = TileSet::from_bytes(file.to_vec()).unwrap();
    assert_eq!(set.settings(), Ok(Some(BakeSettings::default())));
    let mut live = LiveLevel::open(set, 8, mesh.bounds());
    live.navmesh.tiles().try_for_each(|tile| tile.validate()).unwrap();
    assert_eq!(live.settle(&mesh), 0);
    (live, mesh)
}

#[test]
fn a_version_2_tile_set_still_loads_and_rebakes_with_its_door_and_areas() {
    let (mut live, mesh) = open_live(include_aligned!("../../stored/v2/level.nav"));
    assert_eq!((live.navmesh.tiles().count(), live.navmesh.polygons().count()), (12, 123));
    assert_near(find_path(&live.navmesh, COURTYARD, UPSTAIRS).length, 33.642, 0.001);
    assert_near(find_path(&live.navmesh, UPSTAIRS, COURTYARD).length, 22.134, 0.001);
    live.navmesh.set_flags(7, 0).unwrap();
    assert_near(find_path(&live.navmesh, COURTYARD, UPSTAIRS).length, 56.966, 0.001);

    for [x, z] in [[4.0, 15.0], [35.0, 17.0]] {
        live.streamer.add_obstacle(cylinder_obstacle(x, z, 0.1)).unwrap();
        assert!(live.settle(&mesh) > 0);
    }
    assert_near(find_path(&live.navmesh, COURTYARD, UPSTAIRS).length, 56.966, 1.0);
    let on_ramp = live.navmesh.nearest([32.0, 1.8, 16.0], [0.5; 3]).unwrap().unwrap();
    assert_eq!(live.navmesh.polygon(on_ramp.polygon).unwrap().area().id(), 1);
}

#[test]
fn a_version_2_saved_game_still_loads() {
    let (mut live, mesh) = open_live(include_aligned!("../../stored/v2/saved.nav"));
    let outline = [[20., 0., 20.], [24., 0., 20.], [20., 0., 23.]].map(Vec3::from);
    let wedge =
        (ObstacleHandle::from_bits(1 << 32 | 1), Obstacle::prism(&outline, 0.0, 1.0).into());
    assert!(live.streamer.obstacles().eq([wedge]));
    assert_eq!((live.navmesh.flags(7), live.navmesh.links().count()), (0, 2));
    assert_eq!(height(&live.navmesh, [23., 0., 20.2]), None);
    live.streamer.remove_obstacle(wedge.0).unwrap();
    live.settle(&mesh);
    assert!(height(&live.navmesh, [23., 0., 20.2]).is_some());
}

/// The stored level's triangles.
fn stored_level() -> Vec<Triangle> {
    let mesh = Mesh::from_bytes(include_aligned!("../../stored/v1/level.mesh")).unwrap();
    mesh.triangles().map(|(_, corners)| Triangle::new(corners)).collect()
}

/// Turns and tilts the level as it was for `tilted.nav`, so that its walls, stairs and storeys
/// cross the tiles' borders at a slant.
fn tilt(Vec3 { x, y, z }: Vec3) -> Vec3 {
    Vec3::new(0.8 * x + 0.6 * z, y + 0.125 * z, 0.8 * z - 0.6 * x)
}

/// Rebakes every other tile of a stored set, and then the rest instead. Asserts that each
/// chequerboard has the stored tiles' paths between random points, at about their lengths.
fn assert_chequerboards_keep_paths(file: &[u8], triangles: &[Triangle], settings: &BakeSettings) {
    let stored = TileSet::from_bytes(file).unwrap();
    let fresh = bake(triangles, settings);
    assert_eq!(stored.grid(), fresh.grid());
    let chequerboard = |is_fresh: &dyn Fn(i32) -> bool| {
        let is_fresh = |tile: &Tile<'_>| is_fresh((tile.coord().x + tile.coord().z) & 1);
        let kept = stored.tiles().map(Result::unwrap).filter(|tile| !is_fresh(tile));
        let tiles: Vec<_> =
            kept.chain(fresh.tiles().map(Result::unwrap).filter(is_fresh)).collect();
        let storage = vec![0; TileSet::storage_bytes(&tiles, &[])];
        load_all(TileSet::write(stored.grid(), &tiles, &[], storage).unwrap()).unwrap()
    };
    let original = chequerboard(&|_| false);
    let boards = [0, 1].map(|fresh_parity| chequerboard(&|parity| parity == fresh_parity));

    let mut paths = 0;
    let mut between_storeys = 0;
    let mut worst_detour = 0.0_f32;
    for seed in 0..500 {
        let [from, to] = [2 * seed, 2 * seed + 1]
            .map(|seed| original.navigator().random_point(seed).unwrap().position);
        let before = find_path(&original, from, to);
        if before.status != PathStatus::Complete {
            continue;
        }
        paths += 1;
        between_storeys += u32::from((from.y - to.y).abs() > 3.0);
        for board in &boards {
            let after = find_path(board, from, to);
            assert_eq!(after.status, PathStatus::Complete, "from {from:?} to {to:?}");
            worst_detour = worst_detour.max(after.length - before.length);
        }
    }
    println!("all {paths} paths are kept, and the worst is {worst_detour:.2} longer");
    assert!(
        paths > 400 && between_storeys > 50,
        "{paths} paths, {between_storeys} between storeys"
    );
    // A border that failed to join would send paths round a tile.
    assert!(worst_detour < 0.5 * stored.grid().tile_size()[0], "{worst_detour}");
}

#[test]
fn a_chequerboard_of_version_1_tiles_and_fresh_ones_keeps_its_paths() {
    let file = include_aligned!("../../stored/v1/level.nav");
    assert_chequerboards_keep_paths(file, &stored_level(), &BakeSettings::default());
}

#[test]
fn a_chequerboard_keeps_its_paths_where_slopes_and_walls_cross_the_borders_at_a_slant() {
    let mut settings = BakeSettings::for_agent(0.4, 1.8, 0.4);
    settings.tile_cells = 24;
    let file = include_aligned!("../../stored/v1/tilted.nav");
    assert_chequerboards_keep_paths(file, &transformed(stored_level(), tilt), &settings);
}
