//! The public traversals: the walk, a caller's own traversal, and tree against tree.

use std::{collections::BTreeSet, ops::ControlFlow};

use fastrand::Rng;
use trailcast::{Aabb, Branch, Containment, Transform, Triangle};

use super::scene_of_spheres;
use crate::support::{
    shapes::{Sampling, ShapeKind, TestGeometry, TestShape},
    *,
};

const CONTINUE: ControlFlow<()> = ControlFlow::Continue(());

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
        for (triangle, corners) in leaf.into_iter().flat_map(|range| mesh.triangles_in(range)) {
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
fn a_custom_traversal_finds_all_in_its_region_and_asks_nothing_of_contained_boxes() {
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
        CONTINUE
    });
    let inside: BTreeSet<u32> =
        (0..3000).filter(|&index| region.contains(&triangles[index as usize].bounds())).collect();
    assert!(flow == CONTINUE && found == inside && taken_whole > 500);

    let scene = scene_of_spheres(&mut Rng::with_seed(55), 300);
    let mut ids = BTreeSet::new();
    let meets = |bounds: &Aabb| {
        if region.overlaps(bounds) { Containment::Intersects } else { Containment::Miss }
    };
    assert_eq!(
        scene.traverse(meets, |_, shape, _| {
            assert!(ids.insert(shape.id));
            ControlFlow::<()>::Continue(())
        }),
        CONTINUE
    );
    let near =
        scene.shapes().filter(|&(handle, _)| region.overlaps(&scene.shape_bounds(handle).unwrap()));
    assert_eq!(ids, near.map(|(_, shape)| shape.id).collect());
    assert_eq!(scene.traverse(meets, |_, _, _| ControlFlow::Break(7)), ControlFlow::Break(7));
}

#[test]
fn tree_against_tree_finds_the_pairs_that_brute_force_does() {
    let rng = &mut Rng::with_seed(56);
    let mut close = 0;
    for distance in [0.0, 0.0, 0.0, 0.3] {
        let [first, second] = [150, 120].map(|count| random::soup(rng, count, 2.0, 0.7));
        let placed = |triangles: &Vec<Triangle>, transform| {
            TestShape {
                geometry: TestGeometry::Mesh(triangles.clone(), mesh(triangles)),
                transform,
            }
            .parts()
        };
        let transform = TestShape::random(rng, ShapeKind::Mesh, Sampling::Any, 1.0)
            .at(random::point(rng, 1.0))
            .transform;
        let mut found = BTreeSet::new();
        let flow = mesh(&first).triangle_pairs(&mesh(&second), transform, distance, |pair| {
            assert!(found.insert(pair));
            ControlFlow::Continue(())
        });
        assert_eq!(flow, Ok(CONTINUE));
        let theirs = placed(&second, transform);
        for (index, ours) in (0..).zip(placed(&first, Transform::IDENTITY)) {
            for (other, gap) in
                (0..).zip(theirs.iter().map(|part| ours.separation(part).0 - f64::from(distance)))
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

    let [first, second] = [200, 150].map(|count| scene_of_spheres(rng, count));
    let mut found = BTreeSet::new();
    assert_eq!(
        first.shape_pairs(&second, |pair| {
            assert!(found.insert(pair.map(|handle| handle.to_bits())));
            ControlFlow::Continue(())
        }),
        CONTINUE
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
