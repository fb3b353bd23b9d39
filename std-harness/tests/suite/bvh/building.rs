//! Splits, refits, walks, traversals of the caller's, tree against tree, statistics and the
//! validator.

use std::{collections::BTreeSet, ops::ControlFlow};

use fastrand::Rng;
use trailcast::{
    Aabb, Branch, Containment, Error, Geometry, Mesh, Motion, Query, Ray, Scene, Shape, Split,
    Transform, Triangle, Vec3,
};
use trailcast_harness::level::build_mesh;

use crate::support::{
    bodies::{Body, Form, Kind, Style, empty_scene},
    random,
    trees::{answers, with_data},
    *,
};

const GO_ON: ControlFlow<()> = ControlFlow::Continue(());

#[test]
fn every_split_leaf_size_and_depth_gives_a_valid_tree_and_the_same_answers() {
    let mut triangles = random::soup(&mut Rng::with_seed(51), 400, 4.0, 0.8);
    triangles.extend_from_within(..100);
    let expected = answers(&mesh(&triangles));
    assert!(expected.iter().flatten().count() > 300);
    for split in [Split::Center, Split::Average, Split::SurfaceArea] {
        for (leaf_size, max_depth) in [(8, 19), (8, 3), (5, 4), (1, 4), (1, 19), (3, 19)] {
            let built = with_data(&triangles, |data| {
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
            assert!(answers(&loaded) == expected, "{split:?}, {leaf_size}, {max_depth}");
        }
    }
    for (leaf_size, max_depth) in [(0, 19), (9, 19), (8, 1), (8, 20), (8, 2), (7, 3)] {
        let built = with_data(&triangles, |data| {
            build_mesh(&data.with_leaf_size(leaf_size).with_max_depth(max_depth))
        });
        assert!(matches!(built, Err(Error::Invalid { .. })), "{leaf_size}, {max_depth}");
    }
}

#[test]
fn each_split_cuts_where_it_says() {
    // Nine panes make two leaves. The middle of their range is 10, and their mean 5.3.
    let panes = [0.0, 0.5, 1.0, 1.5, 2.0, 6.0, 8.0, 9.0, 20.0]
        .map(|x| Triangle::new([[x, 0.0, 0.0], [x, 1.0, 0.0], [x, 0.0, 1.0]]));
    let sizes = |split| {
        with_data(&panes, |data| build_mesh(&data.with_split(split)))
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
    let stats = with_data(&squares, |data| build_mesh(&data.with_leaf_size(2))).unwrap().stats();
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
    let bent = moved(triangles.clone(), |at| Vec3::new(at.x + at.y.sin(), at.y * 0.5, at.z - at.x));
    let mut own = mesh(&triangles);
    let mut scene = empty_scene(9);
    let pooled = scene.add_mesh(&own).unwrap();
    let shapes = [0_u8, 1].map(|id| {
        scene
            .add_shape(&Shape::new(id.into(), pooled).at([20.0 * f32::from(id), 0.0, 0.0]))
            .unwrap()
    });
    with_data(&bent, |data| own.refit(&data).and(scene.refit_mesh(pooled, &data))).unwrap();
    assert_eq!((own.validate(), scene.validate()), (Ok(()), Ok(())));
    assert!(
        answers(&own) == answers(&mesh(&bent))
            && own.as_bytes() == scene.mesh(pooled).unwrap().as_bytes()
    );
    assert_near(scene.shape_bounds(shapes[1]).unwrap().max.z, bounds(&bent).max.z.into(), 1e-4);

    let mut broken = triangles.clone();
    broken[299].corners[2].x = f32::NAN;
    for refused in [&broken[..], &triangles[1..]] {
        with_data(refused, |data| {
            assert!(own.clone().refit(&data).is_err() && scene.refit_mesh(pooled, &data).is_err());
        });
        assert!(own.as_bytes() == scene.mesh(pooled).unwrap().as_bytes());
    }
}

#[test]
fn the_walk_gives_parents_first_and_each_triangle_once_and_can_skip() {
    let triangles = random::soup(&mut Rng::with_seed(53), 900, 4.0, 0.5);
    let mesh = mesh(&triangles);
    let mut above = Vec::<Aabb>::new();
    let mut seen = BTreeSet::new();
    for Branch { depth, bounds, leaf, .. } in mesh.walk() {
        above.truncate(depth as usize - 1);
        assert!(
            above.len() == depth as usize - 1
                && above.iter().all(|parent| parent.contains(&bounds))
        );
        above.push(bounds);
        for (triangle, corners) in leaf.into_iter().flat_map(|places| mesh.triangles_in(places)) {
            assert!(
                corners == triangles[triangle as usize].corners
                    && bounds.contains(&Aabb::around(corners))
                    && seen.insert(triangle)
            );
        }
    }
    assert_eq!((seen.len(), mesh.triangles_in(0..u32::MAX).count()), (900, 900));

    let mut walk = mesh.walk();
    let mut shallow = Vec::new();
    while let Some(branch) = walk.next() {
        if branch.depth == 2 {
            walk.skip_subtree();
        }
        shallow.push(branch);
    }
    assert!(
        shallow.len() == 9
            && shallow.into_iter().eq(mesh.walk().filter(|branch| branch.depth <= 2))
    );
}

#[test]
fn a_traversal_of_ones_own_finds_all_in_its_region_and_asks_nothing_of_contained_boxes() {
    let triangles = random::soup(&mut Rng::with_seed(54), 3000, 4.0, 0.2);
    let region = Aabb::new([-9.0, -9.0, -1.0], [2.0, 9.0, 9.0]);
    let mut contained = Vec::<Aabb>::new();
    let mut classify = |bounds: &Aabb| {
        assert!(contained.last().is_none_or(|last| !last.contains(bounds)));
        contained.extend(region.contains(bounds).then_some(*bounds));
        [Containment::Miss, Containment::Intersects, Containment::Contained]
            [usize::from(region.overlaps(bounds)) + usize::from(region.contains(bounds))]
    };
    let mut found = BTreeSet::new();
    let mut taken_whole = 0;
    let flow = mesh(&triangles).traverse(&mut classify, |triangle, corners, is_contained| {
        taken_whole += usize::from(is_contained);
        found.extend((is_contained || region.contains(&Aabb::around(corners))).then_some(triangle));
        GO_ON
    });
    let inside: BTreeSet<u32> =
        (0..3000).filter(|&index| region.contains(&triangles[index as usize].bounds())).collect();
    assert!(flow == GO_ON && found == inside && taken_whole > 500);

    let scene = scene_of_balls(&mut Rng::with_seed(55), 300);
    let mut ids = BTreeSet::new();
    let meets = |bounds: &Aabb| {
        if region.overlaps(bounds) { Containment::Intersects } else { Containment::Miss }
    };
    assert_eq!(
        scene.traverse(meets, |_, shape, _| {
            assert!(ids.insert(shape.id));
            ControlFlow::<()>::Continue(())
        }),
        GO_ON
    );
    let near =
        scene.shapes().filter(|&(handle, _)| region.overlaps(&scene.shape_bounds(handle).unwrap()));
    assert_eq!(ids, near.map(|(_, shape)| shape.id).collect());
    assert_eq!(scene.traverse(meets, |_, _, _| ControlFlow::Break(7)), ControlFlow::Break(7));
}

fn scene_of_balls(random: &mut Rng, count: u32) -> Scene<Vec<u8>> {
    let mut scene = empty_scene(count as usize);
    for id in 0..count {
        let motion = [Motion::Static, Motion::Dynamic][id as usize % 2];
        scene
            .add_shape(
                &Shape::new(id, Geometry::sphere(0.4))
                    .at(random::point(random, 6.0))
                    .with_motion(motion),
            )
            .unwrap();
    }
    scene
}

#[test]
fn tree_against_tree_finds_the_pairs_that_brute_force_does() {
    let random = &mut Rng::with_seed(56);
    let mut close = 0;
    for distance in [0.0, 0.0, 0.0, 0.3] {
        let [first, second] = [150, 120].map(|count| random::soup(random, count, 2.0, 0.7));
        let placed = |triangles: &Vec<Triangle>, transform| {
            Body { form: Form::Mesh(triangles.clone(), mesh(triangles)), transform }.pieces()
        };
        let transform = Body::random(random, Kind::Mesh, Style::Any, 1.0)
            .at(random::point(random, 1.0))
            .transform;
        let mut found = BTreeSet::new();
        let flow = mesh(&first).triangle_pairs(&mesh(&second), transform, distance, |pair| {
            assert!(found.insert(pair));
            ControlFlow::Continue(())
        });
        assert_eq!(flow, Ok(GO_ON));
        let theirs = placed(&second, transform);
        for (index, ours) in (0..).zip(placed(&first, Transform::IDENTITY)) {
            for (other, gap) in
                (0..).zip(theirs.iter().map(|piece| ours.separation(piece).0 - f64::from(distance)))
            {
                assert!(
                    found.contains(&[index, other]) == (gap < 0.0) || gap.abs() < 1e-5,
                    "{index} and {other}: {gap}"
                );
            }
        }
        close += found.len();
    }
    assert!(close > 200);

    let [first, second] = [200, 150].map(|count| scene_of_balls(random, count));
    let mut found = BTreeSet::new();
    assert_eq!(
        first.shape_pairs(&second, |pair| {
            assert!(found.insert(pair.map(|handle| handle.to_bits())));
            ControlFlow::Continue(())
        }),
        GO_ON
    );
    let all =
        first.shapes().flat_map(|(ours, _)| second.shapes().map(move |(theirs, _)| [ours, theirs]));
    let meeting = all.filter(|&[ours, theirs]| {
        first.shape_bounds(ours).unwrap().overlaps(&second.shape_bounds(theirs).unwrap())
    });
    assert!(
        found.len() > 20
            && found == meeting.map(|pair| pair.map(|handle| handle.to_bits())).collect()
    );
}

#[test]
fn a_scene_whose_shapes_wander_keeps_a_tree_nearly_as_good_as_a_fresh_one() {
    let random = &mut Rng::with_seed(57);
    let mut scene = scene_of_balls(random, 2000);
    let mut moving: Vec<_> = scene
        .shapes()
        .filter(|(_, shape)| shape.motion == Motion::Dynamic)
        .map(|(handle, shape)| (handle, shape.transform.position * 5.0, random::point(random, 0.2)))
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
    let [worn, new] = [&scene, &fresh].map(|scene| scene.stats());
    assert_eq!((worn.leaves, worn.min_depth, scene.validate()), (2000, worn.max_depth, Ok(())));
    assert!(worn.surface_area_cost < 1.25 * new.surface_area_cost, "{worn:?} against {new:?}");
    assert!(
        scene
            .raycast_block(
                &Ray::new(moving[0].1, DOWN, 1.0).unwrap(),
                &Query::new().only(Motion::Dynamic)
            )
            .is_some()
    );
}
