//! A tile's links don't depend on the source, the order, the slices, the scratch or the threads.

use trailcast::{Buffer, Error, TileCoord};
use trailcast_std::{BakeOptions, bake};

use super::*;

/// The platforms with no links yet, and a tile that gets several.
fn unlinked() -> (Vec<Triangle>, LoadedNavMesh, TileCoord) {
    let level = platforms(2);
    let navmesh = with_room(bake(&level, &ATHLETE), 400);
    (level, navmesh, TileCoord::new(1, 1))
}

#[test]
fn every_way_of_baking_gives_the_same_links() {
    for seed in seeds(3) {
        let mut triangles = platforms(seed);
        triangles.iter_mut().for_each(|triangle| triangle.solid = false);
        let everywhere = bounds(&triangles);
        let expected = bake_set(&triangles[..], &everywhere, &ATHLETE);
        assert!(expected.links().len() > 30 && expected.settings() == Ok(Some(ATHLETE)));
        let links_of = |set: TileSet<Vec<u8>>| set.links().collect::<Vec<_>>();
        let expected = links_of(expected);

        fastrand::Rng::with_seed(seed).shuffle(&mut triangles);
        assert_eq!(links_of(bake_set(&mesh(&triangles), &everywhere, &ATHLETE)), expected);
        let scene = scene(&[(0, triangles.clone())]);
        assert_eq!(links_of(bake_set(&scene, &everywhere, &ATHLETE)), expected);
        for threads in [1, 3] {
            let options = BakeOptions { threads, ..BakeOptions::default() };
            let baked = bake::bake(&level(&triangles), &ATHLETE, &options).unwrap();
            assert_eq!(links_of(baked.set), expected);
        }
    }
}

#[test]
fn steps_keep_near_their_budget_and_give_the_same_links() {
    let (level, navmesh, tile) = unlinked();
    let mesh = mesh(&level);
    let mut generator = generator(&ATHLETE, 64);
    let whole: Vec<Link> = generator.generate(tile, &navmesh, &mesh).unwrap().iter().collect();
    assert!(whole.len() > 3);
    for budget in [0, 500, 5000] {
        generator.start(tile);
        let mut steps = 0;
        let links: Vec<Link> = loop {
            let step = generator.step(&navmesh, &mesh, budget).unwrap();
            assert!(step.work < budget + 6000, "{} of {budget}", step.work);
            steps += 1;
            if let Some(links) = step.links {
                break links.iter().collect();
            }
        };
        assert!(links == whole && steps > 2, "{steps} steps of {budget}");
    }
}

#[test]
fn a_tile_starts_again_if_its_neighbour_goes_between_steps() {
    let (level, mut navmesh, tile) = unlinked();
    let mut stepped = generator(&ATHLETE, 64);
    stepped.start(tile);
    assert!(stepped.step(&navmesh, &level[..], 5000).unwrap().links.is_none());
    navmesh.remove_tile(TileCoord::new(0, 1));
    let links: Vec<Link> =
        stepped.step(&navmesh, &level[..], u32::MAX).unwrap().links.unwrap().iter().collect();
    let mut fresh = generator(&ATHLETE, 64);
    assert!(fresh.generate(tile, &navmesh, &level[..]).unwrap().iter().eq(links));
}

#[test]
fn too_little_room_is_an_error_that_loses_nothing() {
    let (level, mut navmesh, tile) = unlinked();
    let count = generator(&ATHLETE, 64).generate(tile, &navmesh, &level[..]).unwrap().iter().len();
    let short = generator(&ATHLETE, count - 1).generate(tile, &navmesh, &level[..]).err();
    let full = Error::Full { buffer: Buffer::GeneratedLinks, had: count - 1, needed: count };
    assert_eq!(short, Some(full));

    let mut exact = generator(&ATHLETE, count);
    let links = exact.generate(tile, &navmesh, &level[..]).unwrap();
    let mut cramped = with_room(bake(&level, &ATHLETE), count - 1);
    let full = Error::Full { buffer: Buffer::Links, had: count - 1, needed: count };
    assert_eq!((cramped.set_generated_links(&links), cramped.links().count()), (Err(full), 0));

    // Setting the same links again changes nothing, so routes over them stay valid.
    navmesh.set_generated_links(&links).unwrap();
    let revision = navmesh.revision();
    navmesh.set_generated_links(&links).unwrap();
    assert_eq!((navmesh.links().count(), navmesh.revision()), (count, revision));
}

#[test]
fn a_generator_refuses_settings_with_no_links_and_a_navmesh_of_another_agent() {
    let (level, navmesh, tile) = unlinked();
    assert!(LinkGenerator::new(&jumper([0.0; 3]), vec![0; 99_996]).is_err());
    assert!(LinkGenerator::new(&ATHLETE, vec![0; 64]).is_err());
    let mut wider = ATHLETE;
    wider.agent_radius = 0.5;
    assert!(generator(&wider, 64).generate(tile, &navmesh, &level[..]).is_err());
}
