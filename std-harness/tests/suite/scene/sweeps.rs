//! Sweeps: cases worked by hand, and sliding over the seams of a floor.

use fastrand::Rng;
use trailcast::{Convex, Query, Sweep, Transform, Triangle, Vec3};

use super::{ALONG_X, UP, boxes, overlap_touches, sweep};
use crate::support::{
    shapes::{SOLID_KINDS, Sampling, ShapeKind, TestGeometry, TestShape},
    *,
};

#[test]
fn a_cube_lands_squarely_on_another() {
    for scene in boxes([0.0, 2.0, 0.0], [0.5; 3]) {
        let hit = sweep(
            &scene,
            Convex::cuboid([0.0, 9.0, 0.0], [0.5; 3]).unwrap(),
            DOWN,
            10.0,
            Query::new(),
        )
        .unwrap();
        assert_near(hit.distance, 6.0, 1e-5);
        assert!(hit.normal.distance(UP) < 1e-5, "{hit:?}");
    }
}

#[test]
fn a_sphere_that_grazes_a_wall_hits_where_it_should() {
    for scene in boxes([-0.05, 2.5, 0.0], [0.05, 2.5, 5.0]) {
        let hit = sweep(
            &scene,
            Convex::sphere([0.6, 2.0, -4.0], 0.5).unwrap(),
            [-0.02, 0.0, 1.0],
            8.0,
            Query::new(),
        )
        .unwrap();
        assert_near(hit.distance, 5.001, 1e-4);
        assert!(hit.normal.distance(ALONG_X.into()) < 1e-5, "{hit:?}");
    }
}

#[test]
fn a_sphere_at_rest_slides_and_lifts_freely_and_is_stopped_downwards() {
    let scene = scene(&[(0, tiled_floor(8))]);
    let slide = |direction| {
        sweep(
            &scene,
            Convex::sphere([1.0, 0.5, 1.0], 0.5).unwrap(),
            direction,
            5.0,
            Query::new().sliding(true),
        )
    };
    assert_eq!([slide(ALONG_X), slide(UP.into())], [None, None]);
    assert_eq!(slide(DOWN).map(|hit| (hit.distance, hit.normal)), Some((0.0, UP)));
}

#[test]
fn a_sliver_and_a_point_far_above_a_sphere_are_missed() {
    let triangles =
        [[[10.0, 5.0, 0.0], [10.0, 4.9996, -3.0], [10.0, 4.9996, -5.0]], [[10.0, 5.0, 0.0]; 3]];
    let sphere = Convex::sphere([10.3, 2.0, -4.0], 0.25).unwrap();
    let scene = scene(&[(0, triangles.map(Triangle::new).into())]);
    assert_eq!(sweep(&scene, sphere, [-1.0, 0.0, 0.0], 0.2, Query::new()), None);
    assert_eq!(overlap_touches(&scene, &sphere, Query::new().depth(true)), []);

    // The exact tests must miss too, with no tree to cull the triangles first.
    let sweep = Sweep::new(sphere, [-1.0, 0.0, 0.0], 0.2).unwrap();
    for (corners, distance) in triangles.into_iter().zip([3.014_564, 5.008_992]) {
        let triangle = Convex::triangle(corners).unwrap();
        assert_eq!((sweep.cast_at(&triangle), sphere.overlaps(&triangle)), (None, false));
        assert_near(sphere.separation(&triangle).distance, distance - 0.25, 1e-4);
    }
}

#[test]
fn a_sweep_reports_its_triangle_and_where_on_it() {
    let scene = scene(&[(0, floor([0.0, 4.0], 0.0, [0.0, 4.0]))]);
    let hit = sweep(&scene, Convex::sphere([3.0, 2.0, 1.0], 0.5).unwrap(), DOWN, 9.0, Query::new())
        .unwrap();
    assert_eq!(
        (hit.triangle, hit.position, hit.barycentrics),
        (1, [3.0, 0.0, 1.0].into(), [0.25, 0.25, 0.5])
    );
    let on_seam = Convex::sphere([2.0, 0.4, 2.1], 0.5).unwrap();
    let triangles = |query| {
        overlap_touches(&scene, &on_seam, query).iter().map(|hit| hit.triangle).collect::<Vec<_>>()
    };
    assert_eq!(
        [triangles(Query::new()), triangles(Query::new().every_crossing(true))],
        [vec![0], vec![0, 1]]
    );
}

#[test]
fn a_box_meets_a_triangle_at_its_face_its_corner_or_an_edge() {
    let cube = Convex::cuboid(Vec3::ZERO, [1.0; 3]).unwrap();
    let unit = |vector: [f32; 3]| Vec3::from(vector).normalized().unwrap();
    for (corners, distance, normal, position) in [
        // The plane x + y + z = 9 is reached by the corner that starts at (1, 1, 1).
        (
            [[29., -10., -10.], [-11., 30., -10.], [-11., -10., 30.]],
            6.0,
            [-1., -1., -1.],
            [7., 1., 1.],
        ),
        ([[5., 0.5, -0.25], [9., 3., 0.], [9., 0., 3.]], 4.0, [-1., 0., 0.], [5., 0.5, -0.25]),
        // The edge in the plane x + y = 6 crosses the box's edge along z.
        ([[3., 3., 0.5], [9., -3., 0.5], [9., 9., 9.]], 4.0, [-1., -1., 0.], [5., 1., 0.5]),
    ] {
        let triangle = mesh(&[Triangle::new(corners)]);
        let hit = triangle.sweep(&Sweep::new(cube, ALONG_X, 99.0).unwrap()).unwrap();
        assert_near(hit.distance, distance, 1e-5);
        assert!(hit.normal.distance(unit(normal)) < 1e-5, "{hit:?}");
        assert!(hit.position.distance(position.into()) < 1e-4, "{hit:?}");
        for (gap, overlaps) in [(1e-3, false), (0.0, true)] {
            let moved = Convex::cuboid([distance as f32 - gap, 0.0, 0.0], [1.0; 3]).unwrap();
            assert_eq!(triangle.overlaps(&moved), overlaps, "{corners:?}, {gap} away");
        }
    }
}

#[test]
fn a_box_that_grazes_a_floor_from_a_rounding_error_above_it_lands_on_it() {
    let ground = mesh(&[Triangle::new([[-100., 0., -100.], [0., 0., 100.], [100., 0., -100.]])]);
    let mut landings = 0;
    for (step, slope) in (0..200_u8).flat_map(|step| [(step, 1e-3), (step, 1e-4), (step, 1e-5)]) {
        let start = Vec3::new(0.0, 0.5 + 1e-6 * f32::from(step), 0.0);
        let sweep = Sweep::new(Convex::cuboid(start, [0.5; 3]).unwrap(), [1.0, -slope, 0.0], 99.0);
        let hit = ground.sweep(&sweep.unwrap()).unwrap();
        if hit.distance > 0.0 {
            assert!(hit.normal.distance(UP) < 1e-5, "{step} {slope}: {hit:?}");
            assert!((hit.position.x - hit.distance).abs() < 0.501, "{step} {slope}: {hit:?}");
            landings += 1;
        }
    }
    assert!(landings > 300, "{landings}");
}

#[test]
fn a_box_with_no_size_leaks_through_no_seam() {
    let lift = |at: Vec3| Vec3::new(at.x, 0.3 * at.x + 0.1 * at.z, at.z) * 1.1;
    let ground = mesh(&transformed(tiled_floor(8), lift));
    let rng = &mut Rng::with_seed(41);
    for _ in 0..20_000 {
        let x = f32::from(rng.u8(1..8));
        let z = if rng.bool() { f32::from(rng.u8(1..8)) } else { random::between(rng, 1.0, 7.0) };
        let target = lift(Vec3::new(x, 0.0, z));
        let start = target + UP * 2.0 + random::point(rng, 1.0);
        let turned = Transform::at(start).with_rotation([(); 4].map(|()| rng.f32() - 0.5));
        let point = Convex::cuboid(turned, Vec3::ZERO).unwrap();
        let hit = ground.sweep(&Sweep::new(point, target - start, 9.0).unwrap()).unwrap();
        assert!(hit.position.distance(target) < 1e-4, "{hit:?} for {target:?}");
    }
}

#[test]
fn a_sphere_with_no_radius_leaks_through_no_seam() {
    let scene = scene(&[(
        0,
        transformed(tiled_floor(8), |at| Vec3::new(at.x, 0.3 * at.x + 0.1 * at.z, at.z) * 1.1),
    )]);
    let mut rng = fastrand::Rng::with_seed(40);
    for _ in 0..20_000 {
        let x = f32::from(rng.u8(1..8));
        let z = random::between(&mut rng, 1.0, 7.0);
        let target = Vec3::new(x, 0.3 * x + 0.1 * z, z) * 1.1;
        let start = target + UP * 2.0 + random::point(&mut rng, 1.0);
        let hit = sweep(
            &scene,
            Convex::sphere(start, 0.0).unwrap(),
            (target - start).into(),
            9.0,
            Query::new(),
        );
        assert_near(hit.unwrap().distance, start.distance(target).into(), 1e-4);
    }
}

#[test]
fn a_solid_that_rests_on_a_tilted_tiled_floor_slides_over_every_seam() {
    let triangles = transformed(tiled_floor(12), |at| at - Vec3::new(6.0, 0.0, 6.0));
    let mesh = mesh(&triangles);
    for seed in seeds(1500) {
        let rng = &mut Rng::with_seed(seed);
        let kind = SOLID_KINDS[seed as usize % 4];
        let sampling = [Sampling::Any, Sampling::AxisAligned][rng.usize(..2)];
        let position = Sampling::AxisAligned.point(rng, [1.0, 500.0][seed as usize / 4 % 2]);
        let tilt =
            TestShape::random(rng, ShapeKind::Sphere, sampling, 1.0).transform.with_scale([1.0; 3]);
        let ground = TestShape {
            geometry: TestGeometry::Mesh(triangles.clone(), mesh.clone()),
            transform: tilt,
        }
        .at(position);
        let up = tilt.rotation * Vec3::new(0.0, 1.0, 0.0);
        let scene = ground.scene_alone(0);

        let above = TestShape::random(rng, kind, sampling, 1.0)
            .at(position + up * 5.0 + sampling.point(rng, 1.0));
        let fall = scene
            .sweep_block(&Sweep::new(above.convex(), -up, 9.0).unwrap(), &Query::new())
            .unwrap();
        let resting = above.clone().at(above.transform.position - up * fall.distance);
        let slide = |direction: Vec3| {
            scene.sweep_block(
                &Sweep::new(resting.convex(), direction, 3.0).unwrap(),
                &Query::new().sliding(true),
            )
        };
        let along = tilt.rotation
            * (random::point(rng, 1.0) * Vec3::new(1.0, 0.0, f32::from(rng.bool())))
                .normalized()
                .unwrap();
        assert_eq!([slide(along), slide(along + up * 0.01), slide(up)], [None; 3], "seed {seed}");
        let penetration = slide(along - up * 0.1);
        assert!(
            penetration.is_some_and(|hit| hit.distance < 0.01 && hit.normal.dot(up) > 0.99),
            "seed {seed}: {penetration:?} {up:?}"
        );
    }
}
