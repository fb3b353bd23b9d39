//! Rays, sweeps and overlaps with answers worked by hand.

use std::f32::consts::FRAC_PI_4;

use trailcast::{
    Convex, Error, Geometry, Hit, HitBuffer, Query, Ray, Response, Rotation, Scene, SceneSize,
    Shape, Sweep, Transform, Triangle, Vec3,
};

use crate::support::{
    bodies::{empty_scene, hull},
    *,
};

const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);
const ALONG_X: [f32; 3] = [1.0, 0.0, 0.0];

fn scene_of(shapes: &[Shape]) -> Scene<Vec<u8>> {
    let mut scene = empty_scene(shapes.len());
    shapes.iter().for_each(|shape| _ = scene.add_shape(shape).unwrap());
    scene
}

/// One box as a solid, as a hull and as a closed mesh.
fn boxes(center: [f32; 3], half: [f32; 3]) -> [Scene<Vec<u8>>; 3] {
    let skin = block([-half[0], half[0]], [-half[1], half[1]], [-half[2], half[2]]);
    let corners: Vec<_> =
        skin.iter().flat_map(|triangle| triangle.corners.map(Vec3::to_array)).collect();
    [0, 1, 2].map(|form| {
        let mut scene = empty_scene(1);
        let geometry = match form {
            0 => Geometry::cuboid(half),
            1 => scene.add_hull(&hull(&corners).unwrap()).unwrap().into(),
            _ => scene.add_mesh(&mesh(&skin)).unwrap().into(),
        };
        scene.add_shape(&Shape::new(0, geometry).at(center)).unwrap();
        scene
    })
}

fn sweep(
    scene: &Scene<Vec<u8>>,
    solid: Convex<'_>,
    direction: [f32; 3],
    range: f32,
    query: Query,
) -> Option<Hit> {
    scene.sweep_block(&Sweep::new(solid, direction, range).unwrap(), &query)
}

fn touches(scene: &Scene<Vec<u8>>, solid: &Convex<'_>, query: Query) -> Vec<Hit> {
    let mut hits = HitBuffer::new([Hit::EMPTY; 16]);
    scene.overlap(solid, &query, &mut hits);
    assert_eq!((hits.block(), hits.overflow()), (None, false));
    hits.touches().to_vec()
}

#[test]
fn a_ray_beside_a_capsule_misses_going_away_and_hits_coming_back() {
    let lying = Transform::IDENTITY.with_rotation(Rotation::between(UP, ALONG_X));
    let scene = scene_of(&[Shape::new(0, Geometry::capsule(0.5, 2.0)).with_transform(lying)]);
    let cast = |direction| {
        scene.raycast_block(&Ray::new([0.0, 0.45, 0.45], direction, 9.0).unwrap(), &Query::new())
    };
    assert_eq!(cast([0.0, 1.0, 1.0]), None);
    assert_near(cast([0.0, -1.0, -1.0]).unwrap().distance, 0.1364, 1e-4);
}

#[test]
fn the_range_is_in_the_worlds_units_under_an_uneven_scale() {
    let mut scene = empty_scene(1);
    let mesh = scene
        .add_mesh(&mesh(&[Triangle::new([[-1.0, -1.0, 0.2], [1.0, -1.0, 0.2], [0.0, 1.0, 1.8]])]))
        .unwrap();
    scene
        .add_shape(
            &Shape::new(0, mesh).with_transform(Transform::IDENTITY.with_scale([1.0, 2.0, 5.0])),
        )
        .unwrap();
    let mut hits = HitBuffer::new([Hit::EMPTY; 4]);
    for (range, count) in [(4.0, 0), (6.0, 1)] {
        scene.raycast(
            &Ray::new(Vec3::ZERO, [0.0, 0.0, 1.0], range).unwrap(),
            &Query::new().no_block(true).every_crossing(true),
            &mut hits,
        );
        assert_eq!(hits.touches().len(), count);
    }
    assert_near(hits.touches()[0].distance, 5.0, 1e-4);
}

#[test]
fn a_capsule_that_lies_in_a_triangle_is_pushed_straight_out() {
    let scene =
        scene(&[(0, vec![Triangle::new([[0.0, 0.0, 0.0], [0.0, 0.0, 4.0], [4.0, 0.0, 0.0]])])]);
    let capsule = Convex::capsule([1.0, 0.1, 1.0], [2.0, 0.1, 1.0], 0.25).unwrap();
    let plain = sweep(&scene, capsule, ALONG_X, 1.0, Query::new()).unwrap();
    assert_eq!((plain.distance, plain.normal, plain.depth), (0.0, -Vec3::from(ALONG_X), 0.0));
    for hit in [
        sweep(&scene, capsule, ALONG_X, 1.0, Query::new().depth(true)).unwrap(),
        touches(&scene, &capsule, Query::new().depth(true))[0],
    ] {
        assert_eq!((hit.distance, hit.normal), (0.0, UP));
        assert_near(hit.depth, 0.15, 1e-6);
    }
    assert!(scene.push_out(&capsule, &Query::new()).offset.distance(UP * 0.15) < 1e-5);
}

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
    assert_eq!(touches(&scene, &sphere, Query::new().depth(true)), []);

    // With no tree and no culling in the way.
    let sweep = Sweep::new(sphere, [-1.0, 0.0, 0.0], 0.2).unwrap();
    for (corners, distance) in triangles.into_iter().zip([3.014_564, 5.008_992]) {
        let triangle = Convex::triangle(corners).unwrap();
        assert_eq!((sweep.cast_at(&triangle), sphere.overlaps(&triangle)), (None, false));
        assert_near(sphere.separation(&triangle).distance, distance - 0.25, 1e-4);
    }
}

#[test]
fn a_capsule_overlaps_a_huge_cube_at_every_depth() {
    for scene in boxes([0.0, -40.0, 0.0], [40.0; 3]) {
        let capsule =
            |y: f32| Convex::capsule([0.0, y - 0.5, 0.0], [0.0, y + 0.5, 0.0], 0.4).unwrap();
        let is_solid = scene.shapes().all(|(_, shape)| shape.solid);
        for y in (-80..=85_i8).map(|step| 0.01 * f32::from(step)) {
            let found = touches(&scene, &capsule(y), Query::new().depth(true));
            assert!(found.len() == 1 && scene.overlaps(&capsule(y), &Query::new()), "at {y}");
            let push = scene.push_out(&capsule(y), &Query::new());
            assert!(
                push.is_free
                    && (!is_solid && y <= 0.0 || push.offset.distance(UP * (0.9 - y)) < 1e-4),
                "at {y}: {push:?}"
            );
        }
        assert_eq!(touches(&scene, &capsule(0.95), Query::new()), []);
    }
}

#[test]
fn cubes_come_and_go_a_thousand_times_in_fixed_storage() {
    let size = SceneSize::new(8, 0, 0);
    let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
    let cube = |index: u8| {
        Shape::new(index.into(), Geometry::cuboid([0.5; 3])).at([2.0 * f32::from(index), 0.0, 0.0])
    };
    let cast = |scene: &Scene<_>| {
        scene
            .raycast_block(&Ray::new([-5.0, 0.0, 0.0], ALONG_X, 99.0).unwrap(), &Query::new())
            .unwrap()
            .distance
    };
    scene.add_shape(&cube(3)).unwrap();
    for _ in 0..1000 {
        let others = [0, 1, 2, 4, 5, 6, 7].map(|index| scene.add_shape(&cube(index)).unwrap());
        assert_eq!(cast(&scene), 4.5);
        others.into_iter().for_each(|handle| _ = scene.remove_shape(handle).unwrap());
        assert_eq!(cast(&scene), 10.5);
    }
    assert_eq!((scene.usage().shapes.high_water, scene.validate()), (8, Ok(())));
}

#[test]
fn a_tilted_box_found_last_purges_the_touches_behind_it() {
    let tilted =
        Transform::at([100.0; 3]).with_rotation(Rotation::about([0.0, 0.0, 1.0], FRAC_PI_4));
    let lid = Shape::new(0, Geometry::cuboid([10.0, 1.0, 10.0])).at([0.0, 100.0, 0.0]);
    let pane = Shape::new(1, Geometry::cuboid([5.0, 1.0, 5.0])).at([0.0, 10.0, 0.0]);
    let slab = Shape::new(2, Geometry::cuboid([200.0, 1.0, 200.0])).with_transform(tilted);
    for order in permutations(&[lid, pane, slab]) {
        let distances = |touching: &[u32]| {
            let filter = |shape: &Shape| {
                if touching.contains(&shape.id) { Response::Touch } else { Response::Block }
            };
            let mut hits = HitBuffer::new([Hit::EMPTY; 10]);
            scene_of(&order).raycast(
                &Ray::new([0.0, -10.0, 0.0], UP, 1e4).unwrap(),
                &Query::new().filter(filter),
                &mut hits,
            );
            hits.touches()
                .iter()
                .chain(hits.block())
                .map(|hit| (hit.distance * 1e4).round() / 1e4)
                .collect::<Vec<_>>()
        };
        assert_eq!(
            [distances(&[1]), distances(&[1, 2])],
            [vec![8.5858], vec![8.5858, 19.0, 109.0]]
        );
    }
}

#[test]
fn a_mirrored_mesh_keeps_its_outside_and_back_faces_are_culled_by_it() {
    for scale in [[1.0, 1.0, 1.0], [-1.0, 2.0, 1.0], [-1.0, -1.0, -1.0]] {
        let mut scene = empty_scene(1);
        let cube = scene.add_mesh(&mesh(&block([-1.0, 1.0], [-1.0, 1.0], [-1.0, 1.0]))).unwrap();
        scene
            .add_shape(&Shape::new(0, cube).with_transform(Transform::IDENTITY.with_scale(scale)))
            .unwrap();
        for (x, is_outside) in [(-3.0, true), (0.0, false)] {
            let ball = Convex::sphere([x, 0.1, 0.2], 0.1).unwrap();
            let hits = |query: Query| {
                let closest = scene.closest_point([x, 0.1, 0.2], 2.5, &query).unwrap();
                [
                    scene.raycast_block(&Ray::new([x, 0.1, 0.2], ALONG_X, 9.0).unwrap(), &query),
                    sweep(&scene, ball, ALONG_X, 9.0, query),
                    closest,
                ]
            };
            assert_eq!(hits(Query::new()).map(|hit| hit.unwrap().entering), [is_outside; 3]);
            assert_eq!(
                hits(Query::new().cull_back_faces(true)).map(|hit| hit.is_some()),
                [is_outside; 3]
            );
            assert_eq!(hits(Query::new())[0].unwrap().normal, -Vec3::from(ALONG_X));
        }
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
    let triangles =
        |query| touches(&scene, &on_seam, query).iter().map(|hit| hit.triangle).collect::<Vec<_>>();
    assert_eq!(
        [triangles(Query::new()), triangles(Query::new().every_crossing(true))],
        [vec![0], vec![0, 1]]
    );
}

#[test]
fn a_sphere_with_no_radius_leaks_through_no_seam() {
    let scene = scene(&[(
        0,
        moved(tiled_floor(8), |at| Vec3::new(at.x, 0.3 * at.x + 0.1 * at.z, at.z) * 1.1),
    )]);
    let mut random = fastrand::Rng::with_seed(40);
    for _ in 0..20_000 {
        let (x, z) = (f32::from(random.u8(1..8)), random::between(&mut random, 1.0, 7.0));
        let target = Vec3::new(x, 0.3 * x + 0.1 * z, z) * 1.1;
        let start = target + UP * 2.0 + random::point(&mut random, 1.0);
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
fn pushing_out_ends_in_corners_and_deep_in_small_triangles_and_says_when_it_cannot() {
    let ball = Convex::sphere([0.2, 0.3, 4.0], 0.5).unwrap();
    let wall = |x: f32| quad([[x, 0.0, 0.0], [x, 4.0, 0.0], [x, 4.0, 8.0], [x, 0.0, 8.0]]);
    let corner = scene(&[(0, tiled_floor(8)), (1, wall(0.0))]).push_out(&ball, &Query::new());
    assert!(corner.is_free && corner.offset.distance([0.3, 0.2, 0.0].into()) < 1e-4, "{corner:?}");

    let sunk = Convex::capsule([4.2, -0.4, 4.3], [4.2, 0.6, 4.3], 0.2).unwrap();
    let up = scene(&[(0, tiled_floor(8))]).push_out(&sunk, &Query::new());
    assert!(up.is_free && up.offset.distance(UP * 0.6) < 1e-4, "{up:?}");

    let slot = scene(&[(0, wall(0.0)), (1, wall(0.6))]);
    assert!(!slot.push_out(&Convex::sphere([0.2, 2.0, 4.0], 0.5).unwrap(), &Query::new()).is_free);
    let through_all = slot.push_out(&ball, &Query::new().filter(|_: &Shape| Response::Touch));
    assert_eq!((through_all.is_free, through_all.offset), (true, Vec3::ZERO));
}

#[test]
fn upright_solids_are_as_far_apart_as_their_boxes_say() {
    let random = &mut fastrand::Rng::with_seed(42);
    let mut hundredths = |reach: f32| {
        Vec3::from(
            random::point(random, reach).to_array().map(|part| (100.0 * part).round() / 100.0),
        )
    };
    for round in 0..200_000 {
        let center = hundredths(4.0);
        let own = hundredths(1.0).abs();
        let half = hundredths(1.0).abs();
        let (own, radius) = if round % 2 == 0 { (own, 0.0) } else { (own * UP, 0.4) };
        let solid = if round % 2 == 0 {
            Convex::cuboid(Vec3::ZERO, own)
        } else {
            Convex::capsule(-own, own, radius)
        };
        let gaps = center.abs() - own - half;
        let expected = gaps.max(Vec3::ZERO).length() + gaps.max_element().min(0.0) - radius;
        let found = solid
            .unwrap()
            .moved_by(center)
            .unwrap()
            .separation(&Convex::cuboid(Vec3::ZERO, half).unwrap());
        assert!(
            (found.distance - expected).abs() < 1e-5,
            "{center:?}, {own:?}, {half:?}: {found:?}"
        );
    }
}

#[test]
fn unsound_solids_and_sweeps_are_errors() {
    let nan = [f32::NAN, 0.0, 0.0];
    let ball = Convex::sphere(UP, 1.0).unwrap();
    let faults = [
        Convex::sphere(nan, 1.0).err(),
        Convex::sphere(UP, -1.0).err(),
        Convex::capsule(UP, nan, 1.0).err(),
        Convex::capsule(UP, UP, f32::INFINITY).err(),
        Convex::cuboid(UP, nan).err(),
        Convex::cuboid(UP, -UP).err(),
        Convex::cuboid(Transform::IDENTITY.with_rotation([0.0; 4]), UP).err(),
        Convex::cuboid(Transform::IDENTITY.with_scale(UP), UP).err(),
        Convex::triangle([nan; 3]).err(),
        ball.inflated(-0.1).err(),
        Sweep::new(ball, Vec3::ZERO, 1.0).err(),
        Sweep::new(ball, UP, f32::NAN).err(),
        empty_scene(0).closest_point(nan, 1.0, &Query::new()).err(),
        empty_scene(0).closest_point(UP, -1.0, &Query::new()).err(),
    ];
    assert!(faults.iter().all(|fault| matches!(fault, Some(Error::Invalid { .. }))), "{faults:?}");
}
