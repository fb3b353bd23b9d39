//! The edges and vertices inside a mesh leave no trace on a sweep's normal, or on the way out of an
//! overlap.

use fastrand::Rng;
use trailcast::{
    Convex, Geometry, HeightfieldData, Hit, HitBuffer, Query, Rotation, Scene, Shape, Sweep,
    Transform, Triangle, Vec3,
};

use super::UP;
use crate::support::{
    reference::to_f64,
    shapes::{
        SOLID_KINDS, Sampling, ShapeKind, TestGeometry, TestShape, empty_scene, grid_triangles,
        heightfield,
    },
    *,
};

fn mesh_shape(triangles: Vec<Triangle>) -> TestShape {
    let mesh = mesh(&triangles);
    TestShape { geometry: TestGeometry::Mesh(triangles, mesh), transform: Transform::IDENTITY }
}

/// A heightfield of 12 by 12 square cells.
fn terrain(cell: f32, mut height: impl FnMut(f32, f32) -> f32) -> TestShape {
    let heights: Vec<f32> =
        (0..169_u8).map(|index| height(f32::from(index % 13), f32::from(index / 13))).collect();
    let field = heightfield(&HeightfieldData::new(&heights, 13, [cell; 2])).unwrap();
    let geometry = TestGeometry::Mesh(grid_triangles(&heights, 13, [cell; 2]), field);
    TestShape { geometry, transform: Transform::IDENTITY }
}

/// The reference's point of a solid that is farthest against `normal`.
fn lowest_corner(solid: &TestShape, normal: Vec3) -> Vec3 {
    let hull = solid.parts().remove(0);
    let corners = hull.points.iter().map(|point| Vec3::from(point.map(|part| part as f32)));
    let lowest = corners.min_by(|left, right| left.dot(normal).total_cmp(&right.dot(normal)));
    lowest.unwrap() - normal * hull.radius as f32
}

/// Sweeps a solid so that its lowest corner under `normal` would arrive at `target`.
fn land(
    scene: &Scene<Vec<u8>>,
    solid: TestShape,
    normal: Vec3,
    target: Vec3,
    back: Vec3,
    query: &Query,
) -> Option<Hit> {
    let start = target - lowest_corner(&solid, normal) + back;
    let solid = solid.at(start);
    let sweep = Sweep::new(solid.convex(), -back, f32::INFINITY).unwrap();
    scene.sweep_block(&sweep, query)
}

fn random_polytope(rng: &mut Rng, size: f32) -> TestShape {
    let kind = [ShapeKind::Cuboid, ShapeKind::Cuboid, ShapeKind::Hull, ShapeKind::Point];
    let kind = kind[rng.usize(..4)];
    let sampling = [Sampling::Any, Sampling::AxisAligned][rng.usize(..2)];
    TestShape::random(rng, kind, sampling, size)
}

/// A vertex of the unit grid, or the middle of one of its edges or diagonals.
fn grid_point(rng: &mut Rng) -> [f32; 2] {
    [(); 2].map(|()| 0.5 * f32::from(rng.u8(10..=14)))
}

#[test]
fn a_box_that_lands_with_a_corner_on_a_floors_diagonal_is_stopped_from_below() {
    let scene = scene(&[(0, floor([-5.0, 5.0], 0.0, [-5.0, 5.0]))]);
    for (x, z) in (0..169_u8).map(|index| (f32::from(index % 13), f32::from(index / 13))) {
        for skin in [0.0, 1e-4, 0.02] {
            let solid = Convex::cuboid([0.5 * x - 3.0, 1.0, 0.5 * z - 3.0], [0.5; 3]).unwrap();
            let sweep = Sweep::new(solid.inflated(skin).unwrap(), DOWN, 9.0).unwrap();
            for query in [Query::new(), Query::new().sliding(true), Query::new().any_hit(true)] {
                let hit = scene.sweep_block(&sweep, &query).unwrap();
                assert!(hit.normal.distance(UP) < 1e-4, "{x} {z} {skin}: {hit:?}");
            }
        }
    }
}

#[test]
fn a_corner_that_lands_on_any_seam_of_a_plane_gets_the_planes_normal() {
    for seed in seeds(60) {
        let rng = &mut Rng::with_seed(seed);
        let size = [1.0, 1.0, 1e-3, 1e3][rng.usize(..4)];
        let [along_x, along_z] = [(); 2].map(|()| [0.0, 0.0, 0.25, -0.5][rng.usize(..4)]);
        let height = |x: f32, z: f32| (along_x * x + along_z * z) * size;
        let lift = |at: Vec3| Vec3::new(at.x * size, height(at.x, at.z), at.z * size);
        let mut ground = match rng.bool() {
            true => terrain(size, height),
            false => mesh_shape(transformed(tiled_floor(12), lift)),
        };
        if rng.bool() {
            ground.transform.rotation = Rotation::about(random::point(rng, 1.0), 6.0 * rng.f32());
        }
        let rotation = ground.transform.rotation;
        let normal = rotation * Vec3::new(-along_x, 1.0, -along_z).normalized().unwrap();
        let scene = ground.scene_alone(0);
        for _ in 0..300 {
            let [x, z] = grid_point(rng);
            let slant = Sampling::AxisAligned.point(rng, 1.0) * Vec3::new(0.5, 0.0, 0.5);
            let back = rotation * (UP + slant) * ([1.0, 3.0, 20.0][rng.usize(..3)] * size);
            let target = rotation * lift(Vec3::new(x, 0.0, z));
            let hit = land(&scene, random_polytope(rng, size), normal, target, back, &Query::new())
                .unwrap();
            assert!(hit.normal.distance(normal) < 1e-3, "seed {seed}: {normal:?} {hit:?}");
        }
    }
}

#[test]
fn an_edge_that_lands_on_a_vertex_at_a_small_angle_gets_the_planes_normal() {
    let transform = Transform {
        position: Vec3::new(6.2500157, 3.7500305, 6.500037),
        rotation: Rotation::from([4.0269082e-5, -2.8910616e-5, 6.5251074e-6, 1.0]),
        scale: Vec3::new(-1.5, 1.0, 1.0),
    };
    let solid = Convex::cuboid(transform, [0.5, 1.0, 0.5]).unwrap();
    let sweep = Sweep::new(solid, [-0.5, -1.0, 0.0], f32::INFINITY).unwrap();
    let lift = |at: Vec3| Vec3 { y: 0.25 * at.z, ..at };
    for ground in [terrain(1.0, |_, z| 0.25 * z), mesh_shape(transformed(tiled_floor(12), lift))] {
        let hit = ground.scene_alone(0).sweep_block(&sweep, &Query::new()).unwrap();
        assert!(hit.normal.distance(Vec3::new(0., 4., -1.) / 17_f32.sqrt()) < 1e-3, "{hit:?}");
    }
}

#[test]
fn a_triangle_that_is_met_elsewhere_at_the_same_moment_does_not_lend_its_normal() {
    let triangles = [
        [[250., 0., -1000.], [-250., 1000., -500.], [-500., 500., 500.]],
        [[-250., 1500., -500.], [-750., -1000., -500.], [-500., 1500., 0.]],
    ];
    let triangles = triangles.map(Triangle::new);
    let solid = Convex::cuboid([2000., 3500., -2000.], [1000., 500., 500.]).unwrap();
    let sweep = Sweep::new(solid, [-0.59761435, -0.71713716, 0.35856858], 2e4).unwrap();
    let hit = scene(&[(0, triangles.to_vec())]).sweep_block(&sweep, &Query::new()).unwrap();
    for corner in triangles[hit.triangle as usize].corners {
        assert!((corner - hit.position).dot(hit.normal) < 0.1, "{corner:?} is in front of {hit:?}");
    }
}

#[test]
fn a_corner_that_lands_on_a_ridge_a_valley_or_a_rim_gets_a_normal_between_its_faces() {
    let rng = &mut Rng::with_seed(5);
    for slopes in [[0.5, -0.5], [0.0, -1.0], [0.0, -50.0], [-0.5, 0.25], [0.0, 0.5]] {
        let scene = terrain(1.0, |x, _| (x - 6.0) * slopes[usize::from(x > 6.0)]).scene_alone(0);
        let [first, second] = slopes.map(|slope: f32| (-slope).atan());
        for _ in 0..2000 {
            let target = Vec3::new(6.0, 0.0, grid_point(rng)[1]);
            let back = UP * 3.0 + Sampling::AxisAligned.point(rng, 1.0) * Vec3::new(1.0, 0.0, 1.0);
            let solid = random_polytope(rng, 1.0);
            // A point enters no single triangle at a seam, so it would slide through.
            let is_sliding = rng.bool() && solid.parts()[0].points.len() > 1;
            let query = Query::new().sliding(is_sliding);
            let Some(hit) = land(&scene, solid, UP, target, back, &query) else {
                assert!(is_sliding && slopes[1] == -50.0, "only the rim can be grazed");
                continue;
            };
            let angle = hit.normal.x.atan2(hit.normal.y);
            let between = first.min(second) - 2e-3..first.max(second) + 2e-3;
            assert!(between.contains(&angle) && hit.normal.z.abs() < 2e-3, "{slopes:?}: {hit:?}");
        }
    }
}

/// The way out of a scene's one shape, by an overlap, by a sweep and by `push_out`.
fn ways_out(scene: &Scene<Vec<u8>>, solid: &Convex<'_>) -> [Vec3; 3] {
    let query = Query::new().depth(true);
    let mut hits = HitBuffer::new([Hit::EMPTY]);
    scene.overlap(solid, &query, &mut hits);
    let overlap = hits.touches()[0];
    let swept = scene.sweep_block(&Sweep::new(*solid, DOWN, 1.0).unwrap(), &query).unwrap();
    let push = scene.push_out(solid, &Query::new());
    assert!(push.is_free, "{solid:?}");
    [overlap.normal * overlap.depth, swept.normal * swept.depth, push.offset]
}

#[test]
fn a_capsule_deep_in_a_tiled_floor_is_led_up_and_not_into_the_next_tile() {
    let capsule = Convex::capsule([4.0, -0.05, 4.0], [4.0, 0.95, 4.0], 0.4).unwrap();
    for offset in ways_out(&scene(&[(0, tiled_floor(8))]), &capsule) {
        assert!(offset.distance(UP * 0.45) < 1e-5, "{offset:?}");
    }

    let mut blocks = empty_scene(64);
    for id in 0..64_u8 {
        let center = [3.1 + 0.25 * f32::from(id % 8), -0.5, 3.1 + 0.25 * f32::from(id / 8)];
        let block = Shape::new(id.into(), Geometry::cuboid([0.125, 0.5, 0.125])).at(center);
        blocks.add_shape(&block).unwrap();
    }
    let push = blocks.push_out(&capsule, &Query::new());
    assert!(push.is_free && push.offset.distance(UP * 0.45) < 1e-5, "{push:?}");
}

#[test]
fn any_solid_leaves_tiled_floors_walls_and_corners_by_its_depth_in_each() {
    let turn = |Vec3 { x, y, z }| Vec3::new(z, x, y);
    for seed in seeds(40) {
        let rng = &mut Rng::with_seed(seed);
        let size = [1.0, 1.0, 1e-3, 1e3][rng.usize(..4)];
        let (count, tile) = [(8, 1.0), (24, 0.25)][rng.usize(..2)];
        let mut side = transformed(tiled_floor(count), |at| at * (tile * size));
        let mut normals = vec![UP];
        let mut triangles = side.clone();
        for _ in 0..rng.usize(..3) {
            side = transformed(side, turn);
            triangles.extend_from_slice(&side);
            normals.push(turn(normals[normals.len() - 1]));
        }
        let scene = scene(&[(0, triangles)]);
        for case in 0..60 {
            let sampling = [Sampling::Any, Sampling::AxisAligned][rng.usize(..2)];
            let solid = TestShape::random(rng, SOLID_KINDS[case % 4], sampling, size);
            // Less than half of the solid is sunk, so the way back is the shorter.
            let center = solid.convex().bounds().center();
            let mut position = Vec3::splat(3.0 * size);
            let mut expected = Vec3::ZERO;
            for &normal in &normals {
                let clear = -lowest_corner(&solid, normal).dot(normal);
                let depth = (clear + center.dot(normal)) * random::between(rng, 0.05, 0.7);
                position += normal * (clear - depth - 3.0 * size);
                expected += normal * depth;
            }
            let solid = solid.at(position);
            for offset in ways_out(&scene, &solid.convex()) {
                let message = format!("seed {seed}, case {case}: {offset:?} for {expected:?}");
                assert!((offset.length() - expected.length()).abs() < 1e-3 * size, "{message}");
                // Beside a seam, a round solid's depths in two triangles tie over a small angle.
                assert!(offset.distance(expected) < 3e-3 * size, "{message}");
            }
        }
    }
}

#[test]
fn the_way_out_of_rough_ground_and_of_stairs_frees_the_solid() {
    for seed in seeds(8) {
        let rng = &mut Rng::with_seed(seed);
        let step = |index: u8| {
            let [x, y] = [0.3, 0.2].map(|size| size * f32::from(index));
            let riser = [[x, y - 0.2, 0.0], [x, y - 0.2, 6.0], [x, y, 6.0], [x, y, 0.0]];
            [floor([x, x + 0.3], y, [0.0, 6.0]), quad(riser)].concat()
        };
        let ground = match seed % 2 {
            0 => terrain(0.5, |_, _| 0.3 * rng.f32()),
            _ => mesh_shape((0..20).flat_map(step).collect()),
        };
        let scene = ground.scene_alone(0);
        let parts = ground.parts();
        for case in 0..40 {
            let solid = TestShape::random(rng, SOLID_KINDS[case % 4], Sampling::Any, 0.7);
            let above = Vec3::new(3.0, 9.0, 3.0) + random::point(rng, 0.5);
            let falling = solid.clone().at(above);
            let fall = Sweep::new(falling.convex(), DOWN, 20.0).unwrap();
            let landing = scene.sweep_block(&fall, &Query::new()).unwrap().distance;
            let sunk = falling.convex().bounds().size().y * random::between(rng, 0.02, 0.45);
            let solid = solid.at(above - UP * (landing + sunk));
            let hull = solid.parts().remove(0);
            for offset in ways_out(&scene, &solid.convex()) {
                let freed = hull.moved(to_f64(offset), 1.0);
                let gaps = parts.iter().map(|part| freed.separation(part).0);
                assert!(gaps.fold(f64::MAX, f64::min) > -1e-4, "seed {seed}, case {case}");
            }
        }
    }
}
