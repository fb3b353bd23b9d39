//! Building and maintaining trees: split rules, limits, statistics, refits and moving shapes.

use fastrand::Rng;
use trailcast::{Error, Mesh, Motion, Query, Ray, Shape, Split, Triangle, Vec3};
use trailcast_std::level::build_mesh;

use super::scene_of_spheres;
use crate::support::{
    meshes::{query_results, with_mesh_data},
    shapes::empty_scene,
    *,
};

#[test]
fn every_split_leaf_size_and_depth_gives_a_valid_tree_and_the_same_answers() {
    let mut triangles = random::soup(&mut Rng::with_seed(51), 400, 4.0, 0.8);
    triangles.extend_from_within(..100);
    let expected = query_results(&mesh(&triangles));
    assert!(expected.iter().flatten().count() > 300);
    for split in [Split::Center, Split::Average, Split::SurfaceArea] {
        for (leaf_size, max_depth) in [(8, 19), (8, 3), (5, 4), (1, 4), (1, 19), (3, 19)] {
            let built = with_mesh_data(&triangles, |data| {
                build_mesh(
                    &data.with_split(split).with_leaf_size(leaf_size).with_max_depth(max_depth),
                )
            })
            .unwrap();
            let loaded = Mesh::from_bytes(built.as_bytes()).unwrap();
            let stats = built.stats();
            loaded.validate().unwrap();
            assert!(
                stats.max_depth as usize <= max_depth
                    && stats.leaves_by_size[leaf_size..].iter().all(|&count| count == 0)
            );
            assert_eq!(
                (1..).zip(stats.leaves_by_size).map(|(size, count)| size * count).sum::<usize>(),
                500
            );
            assert!(query_results(&loaded) == expected, "{split:?}, {leaf_size}, {max_depth}");
        }
    }
    for (leaf_size, max_depth) in [(0, 19), (9, 19), (8, 1), (8, 20), (8, 2), (7, 3)] {
        let built = with_mesh_data(&triangles, |data| {
            build_mesh(&data.with_leaf_size(leaf_size).with_max_depth(max_depth))
        });
        let fault = built.unwrap_err().downcast();
        assert!(matches!(fault, Ok(Error::Invalid { .. })), "{leaf_size}, {max_depth}");
    }
}

#[test]
fn each_split_cuts_where_it_says() {
    // Nine panes make two leaves. The middle of their range is 10, and their mean 5.3.
    let panes = [0.0, 0.5, 1.0, 1.5, 2.0, 6.0, 8.0, 9.0, 20.0]
        .map(|x| Triangle::new([[x, 0.0, 0.0], [x, 1.0, 0.0], [x, 0.0, 1.0]]));
    let sizes = |split| {
        with_mesh_data(&panes, |data| build_mesh(&data.with_split(split)))
            .unwrap()
            .walk()
            .filter_map(|branch| Some(branch.leaf?.len()))
            .collect::<Vec<_>>()
    };
    assert_eq!([sizes(Split::Center), sizes(Split::Average)], [[8, 1], [5, 4]]);
}

#[test]
fn statistics_match_a_tree_worked_by_hand() {
    let squares = [floor([0.0, 1.0], 0.0, [0.0, 1.0]), floor([3.0, 4.0], 0.0, [0.0, 1.0])].concat();
    let stats =
        with_mesh_data(&squares, |data| build_mesh(&data.with_leaf_size(2))).unwrap().stats();
    assert_eq!((stats.nodes, stats.leaves, stats.min_depth, stats.max_depth), (1, 2, 2, 2));
    assert_eq!((stats.leaves_by_size[1], stats.bytes), (2, 64 + 224 + 320));
    assert_near(stats.surface_area_cost, 1.5, 1e-4);
    assert_eq!(
        (mesh(&[]).stats().nodes, mesh(&[]).walk().count(), mesh(&[]).validate()),
        (0, 0, Ok(()))
    );
}

#[test]
fn a_refitted_mesh_answers_as_a_fresh_one_and_a_refused_refit_changes_nothing() {
    let triangles = random::soup(&mut Rng::with_seed(52), 300, 4.0, 0.8);
    let bent =
        transformed(triangles.clone(), |at| Vec3::new(at.x + at.y.sin(), at.y * 0.5, at.z - at.x));
    let mut own = mesh(&triangles);
    let mut scene = empty_scene(9);
    let pooled = scene.add_mesh(&own).unwrap();
    let shapes = [0_u8, 1].map(|id| {
        scene
            .add_shape(&Shape::new(id.into(), pooled).at([20.0 * f32::from(id), 0.0, 0.0]))
            .unwrap()
    });
    with_mesh_data(&bent, |data| own.refit(&data).and(scene.refit_mesh(pooled, &data))).unwrap();
    assert_eq!((own.validate(), scene.validate()), (Ok(()), Ok(())));
    assert!(
        query_results(&own) == query_results(&mesh(&bent))
            && own.as_bytes() == scene.mesh(pooled).unwrap().as_bytes()
    );
    assert_near(scene.shape_bounds(shapes[1]).unwrap().max.z, bounds(&bent).max.z.into(), 1e-4);

    let mut broken = triangles.clone();
    broken[299].corners[2].x = f32::NAN;
    for refused in [&broken[..], &triangles[1..]] {
        with_mesh_data(refused, |data| {
            assert!(own.clone().refit(&data).is_err() && scene.refit_mesh(pooled, &data).is_err());
        });
        assert!(own.as_bytes() == scene.mesh(pooled).unwrap().as_bytes());
    }
}

#[test]
fn a_scene_whose_shapes_wander_keeps_a_tree_nearly_as_good_as_a_fresh_one() {
    let rng = &mut Rng::with_seed(57);
    let mut scene = scene_of_spheres(rng, 2000);
    let mut moving: Vec<_> = scene
        .shapes()
        .filter(|(_, shape)| shape.motion == Motion::Dynamic)
        .map(|(handle, shape)| (handle, shape.transform.position * 5.0, random::point(rng, 0.2)))
        .collect();
    for _ in 0..500 {
        for (handle, position, velocity) in &mut moving {
            *velocity = if (*position + *velocity).abs().max_element() > 30.0 {
                -*velocity
            } else {
                *velocity
            };
            *position += *velocity;
            scene.move_shape(*handle, *position).unwrap();
        }
    }
    let mut fresh = empty_scene(2000);
    scene.shapes().for_each(|(_, shape)| _ = fresh.add_shape(&shape).unwrap());
    fresh.repair(1000);
    let [edited, new] = [&scene, &fresh].map(|scene| scene.stats());
    assert_eq!(
        (edited.leaves, edited.min_depth, scene.validate()),
        (2000, edited.max_depth, Ok(()))
    );
    assert!(edited.surface_area_cost < 1.25 * new.surface_area_cost, "{edited:?} against {new:?}");
    assert!(
        scene
            .raycast_block(
                &Ray::new(moving[0].1, DOWN, 1.0).unwrap(),
                &Query::new().only(Motion::Dynamic)
            )
            .is_some()
    );
}

#[test]
fn inputs_that_defeat_the_heuristic_still_give_a_tree_within_its_limits() {
    let pane = |x: f32| Triangle::new([[x, -x, -x], [x, -x, x], [x, x, 0.0]]);
    let nested: Vec<_> = (0..3000).map(|step| pane(1e-9 * 1.0138_f32.powi(step))).collect();
    let scattered_nines = (0..9000_u16)
        .map(|index| pane(f32::from(index / 9 + 1).powi(3) * 0.5 + f32::from(index % 9 / 8)))
        .collect();
    for triangles in [nested, vec![pane(1.0); 5000], scattered_nines] {
        let built = mesh(&triangles);
        let loaded = Mesh::from_bytes(built.as_bytes()).unwrap();
        assert_eq!(loaded.triangles().count(), triangles.len());
        assert_eq!(
            loaded
                .raycast(&Ray::new(Vec3::ZERO, [1.0, 0.0, 0.0], f32::MAX).unwrap())
                .unwrap()
                .triangle,
            0
        );
    }
}
