//! Baking in steps: bounded work and scratch, and edits or moves between two steps.

use std::f32::consts::TAU;

use fastrand::Rng;
use trailcast::{
    Aabb, Area, BakeSettings, Baker, Event, Focus, Geometry, Hit, MeshData, NavMesh, NavMeshSize,
    PathStatus, Query, Ray, STEP_OVERSHOOT, Scene, SceneSize, Shape, Source, TileCoord, Vec3,
    Volume, WithVolumes,
};

use super::{ChunkedSource, ORIGIN_TILE, bake_in_steps, course::Course};
use crate::support::{
    streaming::{StreamedNavMesh, cylinder_obstacle},
    *,
};

/// The state that a game would keep. It has no lifetime, so it can be moved.
struct GameState {
    scene: Scene<Vec<u8>>,
    navmesh: NavMesh<Vec<u8>>,
    baker: Baker<Box<trailcast::Aligned<[u8; 70_000]>>>,
}

impl GameState {
    fn ground_under(&self, point: [f32; 3]) -> Option<Hit> {
        self.scene.raycast_block(&Ray::new(point, DOWN, 9.0).unwrap(), &Query::new())
    }
}

#[test]
fn no_step_passes_its_budget_by_more_than_the_stated_constant() {
    let mut rng = Rng::with_seed(70);
    let bump = |x: f32, z: f32| [x, 0.3 * (1.3 * x).sin() * (0.9 * z).cos(), z];
    let fine_ground = (0..224 * 224).flat_map(|index| {
        let [x, z] = [index % 224, index / 224]
            .map(|step| [step, step + 1].map(|step| step as f32 * 6.4 / 224.0));
        quad([bump(x[0], z[0]), bump(x[0], z[1]), bump(x[1], z[1]), bump(x[1], z[0])])
    });
    let fine_ground: Vec<_> = fine_ground.collect();
    let tiny_triangles = transformed(random::soup(&mut rng, 100_000, 3.2, 0.05), |at| {
        (at + 3.2) * Vec3::new(1.0, 9.0, 1.0)
    });
    let many_shapes = scene(&(0..).zip(fine_ground.chunks(20).map(Vec::from)).collect::<Vec<_>>());
    assert!(fine_ground.len() > 100_000);

    // One huge region with hundreds of holes, and detail at every cell.
    let pillars = (0..400)
        .map(|_| random::point(&mut rng, 30.0) + 32.0)
        .flat_map(|at| closed_box([at.x, at.x + 0.3], [-3.0, 6.0], [at.z, at.z + 0.3]));
    let hills: Vec<_> =
        transformed(fine_ground.clone(), |at| at * 10.0).into_iter().chain(pillars).collect();
    let mut large = untiled(&hills, person_settings());
    large.merge_region_cells = u32::MAX;
    large.detail_spacing_cells = 1;
    large.detail_error_cells = 0.5;

    let sources: [(&dyn Source, BakeSettings); 5] = [
        (&ChunkedSource(&fine_ground, 99), person_settings()),
        (&mesh(&fine_ground), person_settings()),
        (&many_shapes, person_settings()),
        (&mesh(&tiny_triangles), person_settings()),
        (&mesh(&hills), large),
    ];
    for (source, settings) in sources {
        let (_, most) = bake_in_steps(source, &settings, 1);
        assert_eq!(most.len(), 13);
        assert!(most.values().all(|&work| work <= 1 + STEP_OVERSHOOT), "{most:?}");
    }
    assert!(
        bake_in_steps(&fine_ground[..], &person_settings(), 20_000)
            .1
            .values()
            .all(|&work| work <= 20_000 + STEP_OVERSHOOT)
    );
}

/// Checks that the smallest steps keep to their bound, and give the tile of one large step.
#[track_caller]
fn assert_small_steps(source: &(impl Source + ?Sized), settings: &BakeSettings) {
    let (bytes, most) = bake_in_steps(source, settings, 1);
    assert!(most.values().all(|&work| work <= 1 + STEP_OVERSHOOT), "{most:?}");
    assert!(has_polygons(&bytes) && bytes == bake_in_steps(source, settings, u32::MAX).0);
}

#[test]
fn steps_lintels_and_walls_on_many_storeys_are_measured_in_small_steps() {
    let rng = &mut Rng::with_seed(72);
    let mut triangles = Vec::new();
    let mut volumes = Vec::new();
    for storey in 0..30_u8 {
        let Course { mut parts, volumes: own } = Course::new(rng);
        parts.pop();
        let lift = Vec3::new(0.0, 5.0 * f32::from(storey), 0.0);
        triangles.extend(transformed(parts.concat(), |at| at + lift));
        volumes.extend(own);
    }
    // One triangle is a wall on every storey.
    triangles.extend(quad([
        [0.0, 0.0, 1.0],
        [0.0, 150.0, 1.0],
        [6.4, 150.0, 2.0],
        [6.4, 0.0, 2.0],
    ]));
    assert_small_steps(&WithVolumes::new(&mesh(&triangles), &volumes), &person_settings());
}

#[test]
fn the_widest_agent_is_eroded_in_small_steps_beside_the_most_storeys() {
    let mut settings = person_settings();
    settings.cell_size = Some(0.4 / 127.0);
    settings.tile_cells = 256;
    // The shelves are five cells wide, and a post beside them stamps all of their storeys.
    let shelves = (1..127_u8).flat_map(|at| floor([0.0, 0.016], 2.0 * f32::from(at), [0.0, 0.06]));
    let room = [
        floor([-1.0, 2.0], 0.0, [-1.0, 2.0]),
        closed_box([0.05, 0.06], [0.0, 1.0], [0.05, 0.06]),
        closed_box([0.6, 0.7], [1.9, 1.95], [0.5, 2.0]),
        closed_box([0.9, 2.0], [0.0, 0.35], [0.5, 2.0]),
    ];
    assert_small_steps(&mesh(&[room.concat(), shelves.collect()].concat()), &settings);
}

#[test]
fn many_obstacles_with_many_corners_are_measured_in_small_steps() {
    let rng = &mut Rng::with_seed(73);
    let mut outline = |_| {
        let center = random::point(rng, 12.0) + 12.0;
        let radius = random::between(rng, 0.01, 0.5);
        let angles = (0..32_u8).map(|corner| f32::from(corner) * TAU / 32.0);
        angles.map(|at| center + Vec3::new(at.cos(), 0.0, at.sin()) * radius).collect::<Vec<_>>()
    };
    let outlines: Vec<_> = (0..200).map(&mut outline).collect();
    let obstacle = |outline| Volume::prism(outline, -1.0, 30.0).with_area(Area::BLOCKED).grown();
    let obstacles: Vec<_> = outlines.iter().map(Vec::as_slice).map(obstacle).collect();
    let storeys = [0.0, 3.0, 6.0].map(|y| floor([0.0, 24.0], y, [0.0, 24.0])).concat();
    // Each storey is one region, so every mitre is checked against all of its holes.
    let mut settings = untiled(&storeys, person_settings());
    settings.merge_region_cells = u32::MAX;
    assert_small_steps(&WithVolumes::new(&storeys[..], &obstacles), &settings);
}

#[test]
fn spans_that_the_bounds_cut_away_count_towards_a_step() {
    let mut settings = person_settings();
    let width = 600.0;
    settings.tile_cells = 0;
    settings.bounds = Some(Aabb::new([0.0; 3], [width, 5.0, 6.0]));
    let ramp = quad([[0.0, 1.0, 0.0], [0.0, 40.0, 6.0], [width, 40.0, 6.0], [width, 1.0, 0.0]]);
    let (_, most) = bake_in_steps(&ramp[..], &settings, 1);
    assert!(most.values().all(|&work| work <= 1 + STEP_OVERSHOOT), "{most:?}");
}

#[test]
fn scratch_does_not_grow_with_a_tiles_triangles() {
    let peak = |squares: u16| {
        let side = |step: u16| {
            [step, step + 1].map(|step| f32::from(step) * 8.0 / f32::from(squares) - 0.8)
        };
        let triangles: Vec<_> = (0..squares * squares)
            .flat_map(|index| floor(side(index % squares), 0.0, side(index / squares)))
            .collect();
        let mut baker = baker(&person_settings());
        baker.bake(ORIGIN_TILE, &triangles[..]).unwrap();
        baker.scratch_usage().high_water
    };
    assert_eq!(peak(1), peak(250));
}

#[test]
fn an_edit_restarts_a_tile_only_if_it_reaches_it() {
    let mut rng = Rng::with_seed(71);
    let cube = |x: f32, z: f32| mesh(&closed_box([x, x + 0.4], [0.0, 2.0], [z, z + 0.4]));
    let size = SceneSize::new(999, 999, 999_000);
    let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
    let mut ids = 0..;
    let mut add = |scene: &mut Scene<Vec<u8>>, mesh| {
        let mesh = scene.add_mesh(&mesh).unwrap();
        scene.add_shape(&Shape::new(ids.next().unwrap(), mesh)).unwrap()
    };
    // Far shapes take the slots between the tile's own, and every edit reshapes the scene's tree.
    let mut far = Vec::new();
    for strip in 0..64_u8 {
        add(
            &mut scene,
            mesh(&floor([0.0, 0.1].map(|x| x + 0.1 * f32::from(strip)), 0.0, [0.0, 6.4])),
        );
        far.push(add(&mut scene, cube(20.0 + f32::from(strip), 0.0)));
    }

    for near_edit_at in [usize::MAX, 5, 30] {
        let mut baker = baker(&person_settings());
        let mut starts = 0;
        let stepped = (0..).find_map(|step| {
            scene.remove_shape(far.swap_remove(rng.usize(..far.len()))).unwrap();
            far.push(add(&mut scene, cube(random::between(&mut rng, 8.0, 90.0), 3.0)));
            if step == near_edit_at {
                add(&mut scene, cube(0.15 * step as f32, 3.0));
            }
            let mut count_starts =
                |event: Event<'_>| starts += usize::from(matches!(event, Event::Started(_)));
            baker
                .step(&scene, 1, &mut count_starts)
                .unwrap()
                .tile
                .map(|tile| tile.as_bytes().to_vec())
        });
        assert_eq!(stepped.unwrap(), baker.bake(ORIGIN_TILE, &scene).unwrap().as_bytes());
        assert_eq!(starts, if near_edit_at == usize::MAX { 1 } else { 2 });
    }
}

/// A scene of the course's parts, with a far shape in the slot after each.
fn course_scene(course: &Course) -> (Scene<Vec<u8>>, Vec<trailcast::ShapeHandle>) {
    let mut scene = shapes::empty_scene(40);
    let mut far = Vec::new();
    for (id, part) in (0..).zip(&course.parts) {
        let part = scene.add_mesh(&mesh(part)).unwrap();
        scene.add_shape(&Shape::new(id, part)).unwrap();
        far.push(scene.add_shape(&far_shape(100 + id, 20.0)).unwrap());
    }
    (scene, far)
}

fn far_shape(id: u32, x: f32) -> Shape {
    Shape::new(id, Geometry::cuboid([0.5; 3])).at([x, 0.0, 3.0])
}

#[test]
fn an_edit_between_any_two_steps_gives_a_fresh_bakes_bytes() {
    let rng = &mut Rng::with_seed(74);
    let (mut scene, mut far) = course_scene(&Course::new(rng));
    let post = scene.add_shape(&Shape::new(99, Geometry::cuboid([0.2, 1.0, 0.3]))).unwrap();
    let mut baker = baker(&person_settings());
    for near_edit_at in 0.. {
        baker.start(ORIGIN_TILE);
        let (steps, stepped) = (0..)
            .find_map(|step| {
                let at = rng.usize(..far.len());
                scene.remove_shape(far[at]).unwrap();
                let shape = far_shape(100 + at as u32, random::between(rng, 9.0, 90.0));
                far[at] = scene.add_shape(&shape).unwrap();
                if step == near_edit_at {
                    scene
                        .move_shape(post, random::point(rng, 0.5) + Vec3::new(3.2, 1.0, 2.0))
                        .unwrap();
                }
                let tile = baker.step(&scene, 1, &mut ()).unwrap().tile?;
                Some((step, tile.as_bytes().to_vec()))
            })
            .unwrap();
        assert!(stepped == baker.bake(ORIGIN_TILE, &scene).unwrap().as_bytes(), "{near_edit_at}");
        if steps < near_edit_at {
            assert!(steps > 100);
            break;
        }
    }
}

#[test]
fn a_streamers_edit_between_any_two_steps_gives_a_fresh_bakes_bytes() {
    let rng = &mut Rng::with_seed(75);
    let course = Course::new(rng);
    let (mut scene, far) = course_scene(&course);
    let post = scene.add_shape(&Shape::new(99, Geometry::cuboid([0.2, 1.0, 0.3]))).unwrap();
    let settings = person_settings();
    let mut streamed = StreamedNavMesh::new(&settings, 1, 9, Focus::new([3.2, 0.0, 3.2], 1.0));
    // Far obstacles take the slots between the tile's own.
    let far_obstacle = |rng: &mut Rng| cylinder_obstacle(random::between(rng, 9.0, 90.0), 3.0, 0.5);
    let mut far_obstacles = Vec::new();
    for &volume in &course.volumes {
        streamed.streamer.add_obstacle(volume).unwrap();
        far_obstacles.push(streamed.streamer.add_obstacle(far_obstacle(rng)).unwrap());
    }
    let barrel = streamed.streamer.add_obstacle(cylinder_obstacle(1.0, 1.0, 0.2)).unwrap();

    for near_edit_at in 0.. {
        streamed.navmesh.remove_tile(ORIGIN_TILE);
        let is_settled_after = |&step: &usize| {
            let at = rng.usize(..far_obstacles.len());
            streamed.streamer.remove_obstacle(far_obstacles[at]).unwrap();
            far_obstacles[at] = streamed.streamer.add_obstacle(far_obstacle(rng)).unwrap();
            scene.move_shape(far[at], [random::between(rng, 9.0, 90.0), 0.0, 3.0]).unwrap();
            let to = random::point(rng, 0.5) + Vec3::new(3.2, 1.0, 2.0);
            if step == near_edit_at && rng.bool() {
                scene.move_shape(post, to).unwrap();
            } else if step == near_edit_at {
                let moved = cylinder_obstacle(to.x, to.z + 2.4, 0.2);
                streamed.streamer.replace_obstacle(barrel, moved).unwrap();
            }
            streamed.step(&scene, 1).baked > 0
        };
        let steps = (0..9999).find(is_settled_after).unwrap();
        let volumes: Vec<_> = streamed.streamer.obstacles().map(|(_, volume)| volume).collect();
        let (fresh, _) = bake_in_steps(&WithVolumes::new(&scene, &volumes), &settings, u32::MAX);
        assert!(streamed.navmesh.tile(ORIGIN_TILE).unwrap().as_bytes() == fresh, "{near_edit_at}");
        if steps < near_edit_at {
            assert!(steps > 100);
            break;
        }
    }
}

#[test]
fn a_move_or_a_refit_within_a_tile_restarts_it() {
    let ground = |y: f32| level(&floor([0.0, 6.4], y, [0.0, 6.4]));
    let mut scene = shapes::empty_scene(2);
    let floor = scene.add_mesh(&ground(0.0).mesh().unwrap()).unwrap();
    scene.add_shape(&Shape::new(0, floor)).unwrap();
    let pillar =
        scene.add_shape(&Shape::new(1, Geometry::capsule(0.3, 1.0)).at([2.0, 1.0, 2.0])).unwrap();
    for moves in [true, false] {
        let before =
            baker(&person_settings()).bake(ORIGIN_TILE, &scene).unwrap().as_bytes().to_vec();
        let mut baker = baker(&person_settings());
        (0..3).for_each(|_| assert!(baker.step(&scene, 1, &mut ()).unwrap().tile.is_none()));
        let raised = ground(0.5);
        match moves {
            true => scene.move_shape(pillar, [4.0, 1.0, 3.0]).unwrap(),
            false => scene
                .refit_mesh(floor, &MeshData::new(&raised.vertices, &raised.objects[0].triangles))
                .unwrap(),
        }
        let stepped =
            baker.step(&scene, u32::MAX, &mut ()).unwrap().tile.unwrap().as_bytes().to_vec();
        assert!(
            stepped != before && stepped == baker.bake(ORIGIN_TILE, &scene).unwrap().as_bytes()
        );
    }
}

#[test]
fn a_world_moves_with_a_half_finished_bake_and_streams_1000_tiles_through_four_slots() {
    const TILE: f32 = 6.4;
    let pillar = |index: u16| {
        let x = TILE * f32::from(index) + 3.0;
        let z = 1.0 + f32::from(index % 5);
        closed_box([x, x + 0.2], [0.0, 3.0], [z, z + 0.2 * f32::from(index % 3)])
    };
    let road =
        [floor([0.0, 1000.0 * TILE], 0.0, [0.0, TILE]), (0..1000).flat_map(pillar).collect()]
            .concat();
    let baker = Baker::new(&person_settings(), Box::new(trailcast::Aligned([0; 70_000]))).unwrap();
    let size = NavMeshSize::new(4, 4 * 900);
    let navmesh = NavMesh::new(baker.grid(), &size, vec![0; size.storage_bytes()]).unwrap();
    let mut world = Box::new(GameState { scene: scene(&[(0, road)]), navmesh, baker });

    for column in 0..1000 {
        world.baker.start(TileCoord::new(column, 0));
        assert!(world.baker.step(&world.scene, 6000, &mut ()).unwrap().tile.is_none());
        // Move the world to another address, now and then through another thread.
        world = if column % 100 == 0 {
            std::thread::spawn(|| Box::new(*world)).join().unwrap()
        } else {
            Box::new(*world)
        };

        let tile = world.baker.step(&world.scene, u32::MAX, &mut ()).unwrap().tile.unwrap();
        assert_eq!(world.navmesh.remove_tile(TileCoord::new(column - 4, 0)), column >= 4);
        world.navmesh.add_tile(&tile).unwrap();
        let at = |column: i32| [TILE * column as f32 + 1.0, 1.0, 3.0];
        assert_eq!(
            find_path(&world.navmesh, at((column - 3).max(0)), at(column)).status,
            PathStatus::Complete
        );
        assert_eq!(
            find_path(&world.navmesh, at(column), at(column - 4)).status,
            PathStatus::TileNotLoaded
        );
        assert_eq!(world.ground_under(at(column)).unwrap().distance, 1.0);
    }
    assert_eq!(world.navmesh.usage().tiles.high_water, 4);
}
