//! Tiles of format version 1 have no digest, so a streamer trusts them until an edit may reach them.

use trailcast::{
    Aabb, BakeSettings, Geometry, LiveSize, Mesh, Shape, Tile, TileSet, include_aligned,
};

use crate::support::{stored_level::*, streaming::*, *};

#[test]
fn tiles_of_version_1_are_trusted_until_something_may_have_changed_them() {
    let file = include_aligned!("../../stored/v1/level.nav");
    let mesh = Mesh::from_bytes(include_aligned!("../../stored/v1/level.mesh")).unwrap();
    let set = TileSet::from_bytes(file.to_vec()).unwrap();
    let refusal = set.clone().into_live(&LiveSize::new(4, 1), |bytes| vec![0; bytes]).unwrap_err();
    assert!(set.settings() == Ok(None) && refusal.to_string().contains("bake it again"));

    let settings = BakeSettings::default();
    let mut live = LiveLevel::assemble(set, &settings, mesh.bounds());
    assert_eq!((live.settle(&mesh), live.navmesh.tiles().count()), (0, 12));
    let barrel = live.streamer.add_obstacle(cylinder_obstacle(4.0, 24.0, 0.5)).unwrap();
    assert_eq!(live.settle(&mesh), 1);
    let mut reloaded = live.reloaded(4);
    for (live, baked) in [(&mut live, 0), (&mut reloaded, 1)] {
        live.settle(&mesh);
        live.streamer.remove_obstacle(barrel).unwrap();
        assert_eq!(
            (live.settle(&mesh), height(&live.navmesh, [4., 0., 24.]).is_some()),
            (baked, true)
        );
    }
    live.streamer.invalidate(&Aabb::centered([4., 0., 24.], [0.1; 3]));
    assert_eq!(live.settle(&mesh), 1);
}

/// A set as format version 1 has it: with no sections, in the set or in its tiles.
fn as_version_1(set: &TileSet<Vec<u8>>) -> TileSet<Vec<u8>> {
    let stripped = |tile: Tile<'_>| {
        let mut bytes = tile.as_bytes()[..tile.as_bytes().len() - 16].to_vec();
        let head = [1, bytes.len() as u32].map(u32::to_le_bytes);
        bytes[4..12].copy_from_slice(head.as_flattened());
        reseal(bytes)
    };
    let bytes: Vec<_> = set.tiles().map(Result::unwrap).map(stripped).collect();
    let tiles: Vec<_> = bytes.iter().map(|bytes| Tile::from_bytes(bytes).unwrap()).collect();
    TileSet::write(set.grid(), &tiles, &[], vec![0; TileSet::storage_bytes(&tiles, &[])]).unwrap()
}

#[test]
fn an_edit_or_a_save_spares_the_tiles_of_version_1_that_were_in_focus_and_the_gaps_between_them() {
    let mut scene = floor_scene();
    let west = Aabb::new([1.0; 3], [50.0, 1.0, 63.0]);
    let set = as_version_1(&bake_set(&scene, &west, &person_settings()));
    let mut live =
        LiveLevel::assemble(set, &person_settings(), Aabb::new([1.0; 3], [57.0, 1.0, 63.0]));
    live.navmesh.load_all().unwrap();
    live.step(&scene, 1);
    assert_eq!(live.reloaded(0).settle(&scene), 0);
    scene.add_shape(&Shape::new(1, Geometry::sphere(0.5)).at([35., 0., 35.])).unwrap();
    assert_eq!((live.settle(&scene), live.navmesh.tiles().count()), (1, 80));
}
