//! Hulls, heightfields and the surfaces of solids: what is built, and what is refused.

use fastrand::Rng;
use trailcast::{
    Buffer, Convex, Error, Geometry, HeightfieldData, Hull, HullData, Limit, Mesh, Query, Ray,
    Scene, SceneSize, Shape, Sweep, Transform, Triangle, UpAxis, Vec3,
};

use crate::support::{
    bodies::{Body, Form, Kind, SOLIDS, Style, empty_scene, grid_triangles, heightfield, hull},
    random,
    reference::{cross, dot, sub, widen},
    *,
};

fn on_a_sphere(random: &mut Rng, count: usize) -> Vec<[f32; 3]> {
    (0..count).map(|_| random::point(random, 1.0).normalized().unwrap().to_array()).collect()
}

fn volume(triangles: impl Iterator<Item = [Vec3; 3]>) -> f64 {
    triangles.map(|corners| corners.map(widen)).map(|[a, b, c]| dot(a, cross(b, c)) / 6.0).sum()
}

#[test]
fn a_hull_is_closed_and_holds_every_point_and_its_corners_are_among_them() {
    for seed in seeds(300) {
        let random = &mut Rng::with_seed(seed);
        let style = [Style::Any, Style::Square][random.usize(..2)];
        let stretch = [[1.0; 3], [1e-3; 3], [1e3, 1.0, 1e3]][random.usize(..3)];
        let points: Vec<Vec3> = (0..random.usize(9..200))
            .map(|_| style.point(random, 2.0) * Vec3::from(stretch))
            .collect();
        let built = hull(&points.iter().map(|point| point.to_array()).collect::<Vec<_>>()).unwrap();
        let loaded = Hull::from_bytes(built.as_bytes()).unwrap();
        let tolerance = 1e-6 * stretch[0];
        assert!(
            loaded
                .vertices()
                .all(|vertex| points.iter().any(|point| point.distance(vertex) < tolerance))
        );
        let triangles: Vec<_> = Convex::hull(Vec3::ZERO, &loaded).unwrap().triangles().collect();
        let edges = || triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        assert!(
            triangles.len() == 2 * loaded.vertices().count() - 4
                && edges().all(|[a, b]| edges().filter(|&edge| edge == [b, a]).count() == 1)
        );
        for [a, b, c] in triangles.iter().map(|corners| corners.map(widen)) {
            let normal = cross(sub(b, a), sub(c, a));
            let slack = 100.0 * f64::from(tolerance) * dot(normal, normal).sqrt();
            assert!(
                points.iter().all(|&point| dot(normal, sub(widen(point), a)) <= slack),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_lattice_gives_only_its_corners_and_a_sphere_all_its_points() {
    let lattice: Vec<_> =
        (0..125_u8).map(|index| [index % 5, index / 5 % 5, index / 25].map(f32::from)).collect();
    let cube = hull(&lattice).unwrap();
    assert_eq!(
        (
            cube.vertices().count(),
            volume(Convex::hull(Vec3::ZERO, &cube).unwrap().triangles()).round()
        ),
        (8, 64.0)
    );
    assert_eq!(hull(&on_a_sphere(&mut Rng::with_seed(60), 1000)).unwrap().vertices().count(), 1000);
}

#[test]
fn round_hulls_deep_in_each_other_get_a_depth_that_parts_them() {
    let random = &mut Rng::with_seed(61);
    for count in [12, 40, 300].into_iter().cycle().take(60) {
        let bodies = [(); 2].map(|()| {
            let points = on_a_sphere(random, count);
            Body {
                form: Form::Hull(points.clone(), hull(&points).unwrap()),
                transform: random::point(random, 0.3).into(),
            }
        });
        let [first, second] = bodies.each_ref().map(|body| body.pieces().remove(0));
        let found = bodies[0].convex().separation(&bodies[1].convex());
        assert_near(found.distance, first.gap_along(&second, widen(found.normal)), 1e-5);
        let others = on_a_sphere(random, 2000)
            .into_iter()
            .map(|normal| first.gap_along(&second, widen(normal.into())));
        assert!(
            others.fold(f64::MIN, f64::max) <= f64::from(found.distance) + 1e-5,
            "{count} points"
        );
    }
}

#[test]
fn unsound_hulls_and_small_buffers_are_errors() {
    let corners = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [0., 0., 1.]];
    for points in [
        &[][..],
        &corners[..3],
        &[[1.0; 3]; 9],
        &[corners[0], corners[1], corners[2], [5., 5., 0.]],
        &[corners[0], corners[1], corners[2], [f32::NAN; 3]],
    ] {
        assert!(matches!(hull(points), Err(Error::Invalid { .. })), "{points:?}");
    }
    assert_eq!(
        hull(&on_a_sphere(&mut Rng::with_seed(62), 4300)).unwrap_err(),
        Error::Limit(Limit::HullVertices)
    );
    let data = HullData::new(&corners);
    let storage = data.storage_bytes();
    let scratch = data.scratch_bytes();
    let build = |storage: usize, scratch: usize| {
        Hull::build(&data, vec![0; storage], &mut vec![0; scratch]).unwrap_err()
    };
    assert_eq!(
        build(storage - 4, scratch),
        Error::Full { buffer: Buffer::HullStorage, had: storage - 4, needed: storage }
    );
    assert_eq!(
        build(storage, 8),
        Error::Full { buffer: Buffer::HullScratch, had: 8, needed: scratch }
    );
}

#[test]
fn a_hull_is_used_in_place() {
    let rock = hull(&[[0., 0., 0.], [2., 0., 0.], [0., 2., 0.], [0., 0., 2.]]).unwrap();
    let size = SceneSize::new(1, 1, 0);
    let mut scene = Scene::with_rom(&size, vec![0; size.storage_bytes()], rock.as_bytes()).unwrap();
    assert!(scene.add_mesh_in_place(0).is_err());
    scene.add_hull_in_place(0).and_then(|rock| scene.add_shape(&Shape::new(0, rock))).unwrap();
    assert_near(
        scene
            .raycast_block(&Ray::new([0.5, 3.0, 0.5], DOWN, 9.0).unwrap(), &Query::new())
            .unwrap()
            .distance,
        2.0,
        1e-6,
    );
}

#[test]
fn a_heightfield_of_any_size_answers_as_the_mesh_of_its_triangles() {
    let mut found = 0;
    for seed in seeds(60) {
        let random = &mut Rng::with_seed(seed);
        let [columns, rows] =
            [(); 2].map(|()| [2, 3, random.usize(2..12), random.usize(2..70)][random.usize(..4)]);
        let spacing = [0.7, 1.3];
        let heights: Vec<f32> = (0..columns * rows).map(|_| random.f32()).collect();
        let triangles = grid_triangles(&heights, columns, spacing);
        let each = random.usize(1..3);
        let holes: Vec<bool> = (0..triangles.len() / each)
            .map(|index| index % 90 < 30 || random.u8(..9) == 0)
            .collect();
        let materials: Vec<u16> = (0..(triangles.len() / each) as u16).collect();
        let up = [UpAxis::Y, UpAxis::Z][random.usize(..2)];
        let data = HeightfieldData::new(&heights, columns, spacing);
        let built =
            heightfield(&data.with_holes(&holes).with_materials(&materials).with_up(up)).unwrap();
        let field = Mesh::from_bytes(built.as_bytes()).unwrap();
        assert_eq!(
            (field.validate(), field.as_bytes().len()),
            (Ok(()), built.clone().into_storage().len())
        );

        let swap = |at: Vec3| if up == UpAxis::Y { at } else { Vec3::new(at.x, at.z, at.y) };
        let upright = |Triangle { corners: [a, b, c], .. }| {
            Triangle::new(if up == UpAxis::Y { [a, b, c] } else { [a, c, b].map(swap) })
        };
        let (numbers, kept): (Vec<u32>, Vec<Triangle>) = (0..)
            .zip(triangles.into_iter().map(upright))
            .filter(|&(index, _)| !holes[index as usize / each])
            .unzip();
        let mesh = mesh(&kept);
        assert_eq!(
            field.walk().filter_map(|branch| Some(branch.leaf?.len())).sum::<usize>(),
            kept.len()
        );
        for _ in 0..100 {
            let start = swap(Vec3::new(
                random.f32() * 0.7 * columns as f32,
                1.5,
                random.f32() * 1.3 * rows as f32,
            ));
            let direction = swap(random::point(random, 1.0) + Vec3::from(DOWN));
            let kind = SOLIDS[random.usize(..4)];
            let solid = Body::random(random, kind, Style::Any, 0.3).at(start);
            let ray = Ray::new(start, direction, 50.0).unwrap();
            let sweep = Sweep::new(solid.convex(), direction, 50.0).unwrap();
            let renumbered = |mut hit: trailcast::Hit| {
                hit.triangle = numbers[hit.triangle as usize];
                hit.material = materials[hit.triangle as usize / each];
                hit
            };
            let expected =
                [mesh.raycast(&ray), mesh.sweep(&sweep), mesh.closest_point(start, 3.0).unwrap()]
                    .map(|hit| hit.map(renumbered));
            assert_eq!(
                [
                    field.raycast(&ray),
                    field.sweep(&sweep),
                    field.closest_point(start, 3.0).unwrap()
                ],
                expected,
                "seed {seed}"
            );
            found += expected.iter().flatten().count();
        }
    }
    assert!(found > 3000);
}

#[test]
fn unsound_heightfields_are_errors() {
    let flat = [0.0; 6];
    let new = HeightfieldData::new;
    let grid = new(&flat, 3, [1.0; 2]);
    let unsound = [
        new(&flat, 0, [1.0; 2]),
        new(&flat, 6, [1.0; 2]),
        new(&flat[..5], 2, [1.0; 2]),
        new(&flat, 3, [0.0, 1.0]),
        new(&flat, 3, [1.0, f32::NAN]),
        new(&[f32::NAN; 4], 2, [1.0; 2]),
        grid.with_holes(&[true; 3]),
        grid.with_materials(&[1]),
    ];
    assert!(unsound.iter().all(|data| matches!(heightfield(data), Err(Error::Invalid { .. }))));
    assert_eq!(
        heightfield(&HeightfieldData::new(&vec![0.0; 80_000], 2, [1.0; 2])).unwrap_err(),
        Error::Limit(Limit::HeightfieldSide)
    );
    assert_eq!(
        Mesh::heightfield(&grid, vec![0; 64]).unwrap_err(),
        Error::Full { buffer: Buffer::MeshStorage, had: 64, needed: grid.storage_bytes() }
    );
}

#[test]
fn a_shapes_triangles_face_outwards_and_lie_on_its_surface() {
    let random = &mut Rng::with_seed(63);
    for kind in SOLIDS.into_iter().cycle().take(40) {
        let body = Body::random(random, kind, Style::Any, 1.0).at(random::point(random, 3.0));
        let scene = body.alone(0);
        let piece = body.pieces().remove(0);
        let triangles = || scene.triangles(scene.find_shape(0).unwrap()).unwrap();
        assert!(
            triangles().flatten().all(|corner| exact::Piece::point(widen(corner))
                .separation(&piece)
                .0
                .abs()
                < 1e-5)
        );
        let share_of_box = volume(triangles())
            / volume(block_of(&scene).into_iter().map(|triangle| triangle.corners));
        assert!(
            share_of_box > 0.0 && (kind != Kind::Sphere || (0.48..0.524).contains(&share_of_box)),
            "{kind:?}: {share_of_box}"
        );
    }
}

fn block_of(scene: &Scene<Vec<u8>>) -> Vec<Triangle> {
    let trailcast::Aabb { min, max } = scene.bounds();
    block([min.x, max.x], [min.y, max.y], [min.z, max.z])
}

#[test]
fn a_scene_of_every_kind_of_shape_bakes_as_its_triangles_do() {
    let random = &mut Rng::with_seed(64);
    let mut scene = empty_scene(30);
    let ground = scene
        .add_mesh(&heightfield(&HeightfieldData::new(&[0.0; 64], 8, [2.0; 2])).unwrap())
        .unwrap();
    scene
        .add_shape(
            &Shape::new(99, ground)
                .with_transform(Transform::at([7.0, 0.0, -7.0]).with_scale([-1.0, 1.0, 1.0])),
        )
        .unwrap();
    scene.add_shape(&Shape::new(98, Geometry::cuboid([1.5; 3])).at([0.0, 1.4, 0.0])).unwrap();
    for (id, kind) in (0..18).zip(bodies::TARGETS.into_iter().cycle()) {
        let shape = Body::random(random, kind, Style::Any, 1.0)
            .at(random::point(random, 6.0) * Vec3::new(1.0, 0.1, 1.0))
            .shape(&mut scene, id);
        scene.add_shape(&shape).unwrap();
    }
    let of_shape = |(handle, shape): (_, Shape)| {
        scene
            .triangles(handle)
            .unwrap()
            .map(move |corners| Triangle::new(corners).with_solid(shape.solid))
    };
    let triangles: Vec<Triangle> = scene.shapes().flat_map(of_shape).collect();
    let baked = bake_within(&scene, &scene.bounds(), &person());
    assert!(baked.as_bytes() == bake_within(&triangles[..], &scene.bounds(), &person()).as_bytes());
    let navmesh = trailcast_harness::navmesh::load_all(baked).unwrap();
    assert!(walkable_area(&navmesh) > 50.0 && height(&navmesh, Vec3::ZERO).is_none());
}
