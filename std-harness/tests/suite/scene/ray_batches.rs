//! A batch of rays gives the bits that single rays give, whatever its length and its scratch.

use std::fmt::Debug;

use fastrand::Rng;
use trailcast::{
    Buffer, Error, Filter, Geometry, HeightfieldData, Hit, Mesh, MeshData, Motion, Query, Ray,
    Scene, Shape, Split, Transform, Triangle, Vec3,
};
use trailcast_std::level::build_mesh;

use super::query_model::{QueryOptions, random_shape};
use crate::support::{
    data::{LEVELS, read_level},
    shapes::{Sampling, empty_scene, heightfield},
    *,
};

/// Unlike `==`, the text tells 0 from -0.
fn assert_same_bits<T: Debug>(found: &[T], expected: impl Iterator<Item = T>, case: &str) {
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert_eq!(format!("{found:?}"), format!("{expected:?}"), "{case}, ray {index}");
    }
}

/// Scratch for so many rays in flight, full of junk and at any address.
fn with_scratch(rng: &mut Rng, in_flight: usize, run: impl FnOnce(&mut [u8])) {
    let start = rng.usize(..64);
    let mut bytes = vec![0; start + Ray::batch_scratch_bytes(in_flight) + rng.usize(..100)];
    rng.fill(&mut bytes);
    run(&mut bytes[start..]);
}

/// Returns how many of the rays hit.
fn check_mesh(mesh: &Mesh<Vec<u8>>, rays: &[Ray], scratch: &mut [u8], case: &str) -> usize {
    let mut hits = vec![Some(Hit::EMPTY); rays.len()];
    mesh.raycast_batch(rays, &mut hits, scratch).unwrap();
    assert_same_bits(&hits, rays.iter().map(|ray| mesh.raycast(ray)), case);
    let mut are_hit: Vec<bool> = hits.iter().map(Option::is_none).collect();
    mesh.is_hit_batch(rays, &mut are_hit, scratch).unwrap();
    assert_same_bits(&are_hit, rays.iter().map(|ray| mesh.is_hit(ray)), case);
    hits.iter().flatten().count()
}

/// Returns how many of the rays hit.
fn check_scene(
    scene: &Scene<Vec<u8>>,
    query: &Query<impl Filter>,
    rays: &[Ray],
    scratch: &mut [u8],
    case: &str,
) -> usize {
    let mut hits = vec![Some(Hit::EMPTY); rays.len()];
    scene.raycast_batch(rays, query, &mut hits, scratch).unwrap();
    assert_same_bits(&hits, rays.iter().map(|ray| scene.raycast_block(ray, query)), case);
    hits.iter().flatten().count()
}

/// On a lattice, many of the rays pass through edges and vertices, or end on a surface.
fn random_rays(rng: &mut Rng, sampling: Sampling, reach: f32, count: usize) -> Vec<Ray> {
    let ray = || {
        let [from, to] = [(); 2].map(|()| sampling.point(rng, reach));
        let range = [f32::INFINITY, f32::INFINITY, from.distance(to), 0.0][rng.usize(..4)];
        Ray::new(from, to - from, range).ok()
    };
    std::iter::repeat_with(ray).flatten().take(count).collect()
}

fn mesh_with(
    triangles: &[Triangle],
    configure: impl Fn(MeshData<'_>) -> MeshData<'_>,
) -> Mesh<Vec<u8>> {
    let vertices: Vec<_> = triangles.iter().flat_map(|it| it.corners.map(Vec3::to_array)).collect();
    let indices: Vec<_> =
        (0..triangles.len() as u32).map(|it| [3 * it, 3 * it + 1, 3 * it + 2]).collect();
    let materials: Vec<_> = (0..triangles.len() as u16).collect();
    build_mesh(&configure(MeshData::new(&vertices, &indices).with_materials(&materials))).unwrap()
}

/// A plain mesh, a compact one, a heightfield with holes, and a mesh with no triangles.
fn meshes_of_each_kind(rng: &mut Rng) -> [Mesh<Vec<u8>>; 4] {
    let mut triangles = random::soup(rng, 150, 4.0, 1.0);
    // Twice, so that every hit on the floor is a tie.
    triangles.extend([tiled_floor(4), tiled_floor(4)].concat());
    let heights: Vec<f32> = (0..81).map(|_| 0.5 * f32::from(rng.i8(-2..=2))).collect();
    let holes: Vec<bool> = (0..64).map(|_| rng.u8(..9) == 0).collect();
    [
        mesh_with(&triangles, |data| data),
        mesh_with(&triangles, |data| data.compact(true)),
        heightfield(&HeightfieldData::new(&heights, 9, [0.5; 2]).with_holes(&holes)).unwrap(),
        mesh(&[]),
    ]
}

#[test]
fn every_kind_of_mesh_gives_single_rays_bits_at_every_batch_and_scratch_size() {
    let rng = &mut Rng::with_seed(1);
    let mut hits = [0; 4];
    for in_flight in 1..=65 {
        let meshes = meshes_of_each_kind(rng);
        for len in (0..=66).step_by(3).chain([in_flight, in_flight + 1, 300]) {
            let sampling = [Sampling::Any, Sampling::AxisAligned][rng.usize(..2)];
            let rays = random_rays(rng, sampling, 4.0, len);
            for (kind, mesh) in meshes.iter().enumerate() {
                let case = &format!("mesh {kind}, {in_flight} of {len} in flight");
                with_scratch(rng, in_flight, |it| hits[kind] += check_mesh(mesh, &rays, it, case));
            }
        }
    }
    assert!(hits[..3].iter().all(|&count| count > 3000) && hits[3] == 0, "{hits:?}");
}

#[test]
fn a_scene_gives_single_rays_bits_under_every_query_at_every_batch_and_scratch_size() {
    let mut hits = 0;
    for seed in seeds(66) {
        let rng = &mut Rng::with_seed(seed);
        let in_flight = 1 + seed as usize % 65;
        let sampling = [Sampling::Any, Sampling::AxisAligned, Sampling::Degenerate][rng.usize(..3)];
        let mut scene = empty_scene(120);
        let mut shapes: Vec<Shape> = (0..rng.u32(..60))
            .map(|id| random_shape(rng, sampling, 4.0).shape(&mut scene, id))
            .collect();
        for (id, mesh) in (60..).step_by(2).zip(meshes_of_each_kind(rng)) {
            let in_place = Shape::new(id, scene.add_mesh(&mesh).unwrap());
            let mirrored = random_shape(rng, sampling, 2.0).transform.with_scale([0.5, -1.0, 2.0]);
            shapes
                .extend([in_place, Shape::new(id + 1, in_place.geometry).with_transform(mirrored)]);
        }
        // Twins tie at every distance.
        shapes.extend(shapes.clone().into_iter().step_by(3).map(|mut twin| {
            twin.id += 100;
            twin
        }));
        for shape in &mut shapes {
            let motion = [Motion::Static, Motion::Dynamic][rng.usize(..2)];
            *shape = shape.with_layers(1 << rng.u32(..3)).with_motion(motion);
        }
        scene.add_shapes(&shapes).unwrap();

        for len in (0..=70).chain([300]) {
            let rays = random_rays(rng, sampling, 5.0, len);
            let options = QueryOptions::random(rng);
            let mut query = options.query().any_hit(rng.u8(..3) == 0);
            if rng.u8(..4) == 0 {
                query =
                    query.cached(scene.find_shape(shapes[rng.usize(..shapes.len())].id).unwrap());
            }
            let case = &format!("seed {seed}, {len} rays, {options:?}");
            with_scratch(rng, in_flight, |scratch| {
                hits += check_scene(&scene, &query, &rays, scratch, case);
                check_scene(&scene, &Query::new().any_hit(len % 2 == 0), &rays, scratch, case);
            });
        }
    }
    assert!(hits > 10_000, "{hits} hits");
}

#[test]
fn a_ray_with_pending_children_at_every_level_of_a_deep_tree_is_answered() {
    // Each triangle is under half as far and as large as the last, so each split takes off one.
    let across_x = |index: i32| {
        let size = 1e8 * 0.45_f32.powi(index);
        Triangle::new(
            [[1., -1., -1.], [1., 2., -1.], [1., -1., 2.]].map(|it| Vec3::from(it) * size),
        )
    };
    let triangles: Vec<_> = (0..104).map(across_x).collect();
    let mesh = mesh_with(&triangles, |data| data.with_split(Split::Center).with_leaf_size(1));
    assert!(mesh.stats().max_depth >= 15, "{:?}", mesh.stats());
    let from = |index: usize| {
        Ray::new(triangles[index].corners[0] * Vec3::new(0.9, 0., 0.), [1., 0., 0.], 1e9)
    };
    let rays: Vec<Ray> = (0..104).map(|index| from(index).unwrap()).collect();
    let scratch = &mut vec![0; Ray::batch_scratch_bytes(rays.len())];
    assert_eq!(check_mesh(&mesh, &rays, scratch, "alone"), 104);

    let mut scene = empty_scene(30);
    let handle = scene.add_mesh(&mesh).unwrap();
    let stretched = |id: u32| Transform::IDENTITY.with_scale([1.0, 1.0, 1.0 + 0.1 * id as f32]);
    let shapes: Vec<_> =
        (0..30).map(|id| Shape::new(id, handle).with_transform(stretched(id))).collect();
    scene.add_shapes(&shapes).unwrap();
    assert_eq!(check_scene(&scene, &Query::new(), &rays, scratch, "in a scene"), 104);
}

#[test]
fn too_little_scratch_or_the_wrong_number_of_answers_is_refused_and_writes_nothing() {
    let mesh = mesh(&tiled_floor(1));
    let mut scene = empty_scene(1);
    scene.add_shape(&Shape::new(0, Geometry::sphere(1.0))).unwrap();
    let rays = [Ray::new([0.5, 3.0, 0.5], DOWN, 9.0).unwrap(); 5];
    let needed = Ray::batch_scratch_bytes(1);
    let mut scratch = vec![0; needed];
    let mut hits = [None; 5];

    let full = Err(Error::Full { buffer: Buffer::RayScratch, had: needed - 1, needed });
    assert_eq!(mesh.raycast_batch(&rays, &mut hits, &mut scratch[1..]), full);
    assert_eq!(mesh.is_hit_batch(&rays, &mut [false; 5], &mut scratch[1..]), full);
    assert_eq!(scene.raycast_batch(&rays, &Query::new(), &mut hits, &mut scratch[1..]), full);
    for result in [
        mesh.raycast_batch(&rays, &mut hits[1..], &mut scratch),
        mesh.is_hit_batch(&rays[1..], &mut [false; 5], &mut scratch),
        scene.raycast_batch(&rays[1..], &Query::new(), &mut hits, &mut scratch),
    ] {
        assert!(matches!(result, Err(Error::Invalid { what: "the number of answers", .. })));
    }
    assert_eq!(hits, [None; 5]);
    assert_eq!(mesh.raycast_batch(&[], &mut [], &mut []), Ok(()));
    assert_eq!(Ray::batch_scratch_bytes(usize::MAX), 69_696);
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn batches_equal_single_rays_on_the_real_levels() {
    let rng = &mut Rng::with_seed(2);
    let scratch = &mut vec![0; Ray::batch_scratch_bytes(usize::MAX)];
    for (name, scale) in LEVELS {
        let level = read_level(name, scale);
        let vertex = |rng: &mut Rng| Vec3::from(level.vertices[rng.usize(..level.vertices.len())]);
        let ray = || {
            let from = vertex(rng) + random::point(rng, 2.0);
            Ray::new(from, vertex(rng) - from, f32::INFINITY).ok()
        };
        let rays: Vec<Ray> = std::iter::repeat_with(ray).flatten().take(5000).collect();
        let hits = check_mesh(&level.mesh().unwrap(), &rays, scratch, name);
        assert_eq!(check_scene(&level.scene().unwrap(), &Query::new(), &rays, scratch, name), hits);
        assert!(hits > 4000, "{name}: {hits} hits");
    }
}
