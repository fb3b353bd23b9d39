//! What an engine calls daily: user data, a scene's own shapes as queries, rays and sweeps of any
//! length, the faces of hits, and matrices.

use fastrand::Rng;
use trailcast::{
    Area, Convex, Error, Geometry, Hit, HitBuffer, MeshData, Query, Ray, Response, Scene,
    SceneSize, Selection, Shape, Sweep, Transform, Vec3,
};
use trailcast_std::{level::build_mesh, navmesh::load_all};

use super::{ALONG_X, UP, boxes};
use crate::support::{
    reference::crossings,
    shapes::{Sampling, TARGET_KINDS, TestShape, empty_scene},
    *,
};

fn sized(size: SceneSize) -> Scene<Vec<u8>> {
    Scene::new(&size, vec![0xa5; size.storage_bytes()]).unwrap()
}

fn ball(id: u32, x: f32) -> Shape {
    Shape::new(id, Geometry::sphere(1.0)).at([x, 0., 0.])
}

#[test]
fn shapes_share_user_data_which_filters_see_and_copies_keep() {
    const ENTITY: u64 = 0xfedc_ba98_7654_3210;
    let mut scene = sized(SceneSize::new(3, 0, 0).with_user_data());
    let owners = [ENTITY, ENTITY, 7];
    let shapes = [0, 1, 2].map(|id| ball(id, 3.0 * id as f32).with_user_data(owners[id as usize]));
    scene.add_shapes(&shapes).unwrap();
    scene.move_shape(scene.find_shape(1).unwrap(), [2., 0., 0.]).unwrap();
    let mut copy = sized(SceneSize::new(9, 0, 0).with_user_data());
    copy.copy_from(&scene).unwrap();

    let others = Query::new().filter(|shape: &Shape| match shape.user_data {
        ENTITY => Response::Ignore,
        _ => Response::Block,
    });
    let rays = [Ray::new([-5., 0., 0.], ALONG_X, 99.0).unwrap(); 20];
    let mut hits = [None; 20];
    copy.raycast_batch(&rays, &others, &mut hits, &mut vec![0; Ray::batch_scratch_bytes(20)])
        .unwrap();
    let hit = copy.raycast_block(&rays[0], &others).unwrap();
    assert_eq!((copy.user_data(hit.shape), hits), (Ok(7), [Some(hit); 20]));
    assert_eq!(copy.remove_shape(hit.shape), Ok(shapes[2]));
    assert_eq!(copy.user_data(hit.shape), Err(Error::StaleHandle));
}

#[test]
fn user_data_is_never_dropped_for_want_of_room() {
    let mut plain = sized(SceneSize::new(2, 0, 0));
    let message = plain.add_shape(&ball(0, 0.0).with_user_data(1)).unwrap_err().to_string();
    assert!(message.contains("SceneSize::with_user_data"), "{message}");
    let handle = plain.add_shape(&ball(0, 0.0)).unwrap();

    let mut roomy = sized(SceneSize::new(2, 0, 0).with_user_data());
    roomy.add_shape(&ball(5, 0.0).with_user_data(1)).unwrap();
    assert!(plain.copy_from(&roomy).is_err());
    roomy.copy_from(&plain).unwrap();
    assert_eq!(roomy.user_data(handle), Ok(0));
}

#[test]
fn a_scenes_own_shape_hits_the_others_and_not_itself() {
    let mut scene = empty_scene(4);
    let [own, ..] =
        [(0, 0.0), (1, 1.5), (2, 10.0)].map(|(id, x)| scene.add_shape(&ball(id, x)).unwrap());
    let mut hits = HitBuffer::new([Hit::EMPTY; 4]);
    scene.overlap_shape(own, &Query::new(), &mut hits).unwrap();
    assert!(hits.touches().iter().map(|hit| hit.id).eq([1]));
    scene.sweep_shape(own, [20., 0., 0.], &Query::new().ignoring(1), &mut hits).unwrap();
    assert_eq!(hits.block().map(|hit| (hit.id, hit.distance)), Some((2, 8.0)));

    let plane = scene.add_shape(&Shape::new(3, Geometry::plane(UP))).unwrap();
    assert!(scene.overlap_shape(plane, &Query::new(), &mut hits).is_err());
    assert!(hits.block().is_some());
}

#[test]
fn a_ray_between_two_points_ends_at_the_second_even_if_they_are_equal() {
    let [cuboid, hull, mesh] = boxes([5., 0., 0.], [1.; 3]);
    let distance = |scene: &Scene<Vec<u8>>, from: f32, to: f32| {
        let ray = Ray::between([from, 0.2, 0.1], [to, 0.2, 0.1]).unwrap();
        scene.raycast_block(&ray, &Query::new()).map(|hit| hit.distance)
    };
    for scene in [&cuboid, &hull, &mesh] {
        let found = [3.9, 4.1, 0.0].map(|to| distance(scene, 0.0, to));
        assert_eq!(found, [None, Some(4.0), None]);
    }
    assert_eq!(
        [&cuboid, &hull, &mesh].map(|it| distance(it, 5.0, 5.0)),
        [Some(0.0), Some(0.0), None]
    );
    assert!(Ray::between(Vec3::ZERO, [f32::NAN; 3]).is_err());
    assert!(Ray::new(Vec3::ZERO, Vec3::ZERO, 1.0).is_err());
}

#[test]
fn no_ricochet_with_a_start_distance_hits_its_own_surface() {
    let mut own_hits = [0; 2];
    for seed in seeds(6000) {
        let rng = &mut Rng::with_seed(seed);
        let kind = TARGET_KINDS[seed as usize % TARGET_KINDS.len()];
        let scene = TestShape::random(rng, kind, Sampling::Any, 1.0).scene_alone(0);
        let shot = Ray::between(random::point(rng, 5.0), random::point(rng, 0.3)).unwrap();
        let hit = scene.raycast_block(&shot, &Query::new());
        let Some(hit) = hit.filter(|hit| hit.distance > 0.0) else { continue };
        let away = shot.direction() - hit.normal * (2.0 * hit.normal.dot(shot.direction()));
        let ricochet = Ray::new(hit.position, away, 9.0).unwrap();
        for (count, ray) in own_hits.iter_mut().zip([ricochet, ricochet.starting_at(1e-3).unwrap()])
        {
            let again = scene.raycast_block(&ray, &Query::new());
            *count += u32::from(again.is_some_and(|again| again.triangle == hit.triangle));
        }
    }
    assert!(own_hits[0] > 1000 && own_hits[1] == 0, "{own_hits:?}");
}

#[test]
fn a_ray_with_a_start_distance_finds_the_first_crossing_beyond_it() {
    let rng = &mut Rng::with_seed(4);
    let triangles = random::soup(rng, 300, 4.0, 2.0);
    let mesh = mesh(&triangles);
    let ray = |_| Ray::new(random::point(rng, 4.0), random::point(rng, 1.0), 9.0).unwrap();
    let rays: Vec<_> = (0..500).map(ray).map(|ray| ray.starting_at(2.0).unwrap()).collect();
    let mut hits = vec![None; rays.len()];
    mesh.raycast_batch(&rays, &mut hits, &mut vec![0; Ray::batch_scratch_bytes(64)]).unwrap();
    assert!(hits.iter().flatten().count() > 100);
    for (ray, hit) in rays.iter().zip(hits) {
        assert_eq!((mesh.raycast(ray), mesh.is_hit(ray)), (hit, hit.is_some()));
        let Some(exact) = crossings(&triangles, ray) else { continue };
        let first = exact.iter().find(|crossing| crossing.distance > 2.0);
        assert_eq!(hit.map(|hit| hit.triangle), first.map(|crossing| crossing.triangle));
    }

    for scene in boxes([5., 0., 0.], [1.; 3]) {
        let ray = Ray::new([0., 0.2, 0.1], ALONG_X, 9.0).unwrap().starting_at(5.5).unwrap();
        let mut hits = HitBuffer::new([Hit::EMPTY; 4]);
        scene.raycast(&ray, &Query::new().every_crossing(true).no_block(true), &mut hits);
        assert_near(hits.thicknesses(&ray).next().unwrap().1, 0.5, 1e-5);
    }
}

#[test]
fn a_sweep_that_stands_still_is_an_overlap_that_blocks() {
    for scene in boxes([0.; 3], [1.; 3]) {
        for (y, overlaps) in [(1.25, true), (1.75, false)] {
            let solid = Convex::sphere([0.2, y, 0.1], 0.5).unwrap();
            let still = Sweep::by(solid, Vec3::ZERO).unwrap();
            for query in [Query::new(), Query::new().depth(true)] {
                let block = scene.sweep_block(&still, &query);
                assert_eq!(block, super::overlap_touches(&scene, &solid, query).pop());
                assert_eq!(block.is_some(), overlaps);
            }
            assert_eq!(scene.sweep_block(&still, &Query::new().sliding(true)), None);
        }
    }
}

#[test]
fn the_face_at_an_edge_is_the_one_that_most_opposes_the_sweep() {
    let mut drum = empty_scene(1);
    drum.add_shape(&Shape::new(0, Geometry::cylinder(1.0, 1.0)).at([50., 0., 0.])).unwrap();
    for scene in boxes([50., 0., 0.], [1.; 3]).into_iter().chain([drum]) {
        for (from, face) in [([51.3, 5., 0.], UP), ([55., 1.3, 0.], ALONG_X.into())] {
            let sweep = Sweep::by(Convex::sphere(from, 0.5).unwrap(), face * -9.0).unwrap();
            let hit = scene.sweep_block(&sweep, &Query::new()).unwrap();
            assert_near(hit.normal.dot(face), 0.8, 2e-3);
            assert!(scene.face_normal(&hit, -face).unwrap().distance(face) < 2e-3, "{hit:?}");
        }
    }
}

fn face_hit_by(scene: &Scene<Vec<u8>>, solid: Convex<'_>, by: [f32; 3]) -> Vec3 {
    let hit = scene.sweep_block(&Sweep::by(solid, by).unwrap(), &Query::new()).unwrap();
    scene.face_normal(&hit, by).unwrap()
}

#[test]
fn the_face_at_a_sharp_edge_points_out_of_the_mesh() {
    // A ramp that rises from (0, 0) to (4, 3), and its upright back.
    let corners = [[0., 0., 0.], [4., 3., 2.], [4., 3., -2.], [4., 0., 0.]];
    for triangles in [[[0, 1, 2], [3, 2, 1]], [[0, 2, 1], [3, 1, 2]]] {
        let mut scene = empty_scene(1);
        let ramp = build_mesh(&MeshData::new(&corners, &triangles)).unwrap();
        let ramp = scene.add_mesh(&ramp).unwrap();
        scene.add_shape(&Shape::new(0, ramp)).unwrap();
        for (from, by) in [([0., 3.4, 0.], [8., 0., 0.]), ([4.45, 6., 0.], [0., -6., 0.])] {
            let face = face_hit_by(&scene, Convex::sphere(from, 0.5).unwrap(), by);
            assert!(face.distance(Vec3::new(-0.6, 0.8, 0.)) < 1e-6, "{face:?}");
        }
    }
}

#[test]
fn the_face_of_a_broad_contact_is_one_that_the_solid_presses_on() {
    for scene in boxes([0.; 3], [1.; 3]) {
        for x in [-3.2, -2.9, -2.6] {
            let from = [x, 2.5, 0.];
            for solid in [Convex::cuboid(from, [0.5; 3]), Convex::cylinder(from, 0.5, 0.5)] {
                assert_eq!(face_hit_by(&scene, solid.unwrap(), [4., -2., 0.]), UP);
            }
        }
        // This one falls against the upright edge, and along the top face's corner.
        let post = Convex::cylinder([2.3, 5., 1.9], 0.5, 0.5).unwrap();
        assert_eq!(face_hit_by(&scene, post, [-1.8, -8., -1.]), ALONG_X.into());
        let sunk = Convex::sphere([0., 1., 0.], 0.5).unwrap();
        assert_eq!(face_hit_by(&scene, sunk, [1., 0., 0.]), Vec3::new(-1., 0., 0.));
    }
}

#[test]
fn a_hits_triangle_holds_its_point_under_any_transform() {
    let mut found = 0;
    for seed in seeds(600) {
        let rng = &mut Rng::with_seed(seed);
        let scene = TestShape::random(rng, TARGET_KINDS[3 + seed as usize % 3], Sampling::Any, 1.0);
        let scene = scene.scene_alone(0);
        let ball = Convex::sphere(random::point(rng, 2.0), 0.5).unwrap();
        let sweep = Sweep::by(ball, ball.bounds().center() * -2.0).unwrap();
        let Some(hit) = scene.sweep_block(&sweep, &Query::new()) else { continue };
        let corners = scene.hit_triangle(&hit).unwrap();
        assert_eq!(corners.is_none(), seed % 3 == 0);
        if let Some(corners) = corners.filter(|_| hit.distance > 0.0) {
            let [a, b, c] = hit.barycentrics;
            let weighted = corners[0] * a + corners[1] * b + corners[2] * c;
            assert!(weighted.distance(hit.position) < 1e-4, "seed {seed}");
            let point = Convex::sphere(hit.position, 1e-5).unwrap();
            assert!(point.overlaps(&Convex::triangle(corners).unwrap()));
            found += 1;
        }
    }
    assert!(found > 100, "{found}");
}

#[test]
fn a_mirrored_triangle_keeps_the_order_of_its_vertices() {
    let corners = [[0., 0., 0.], [0., 0., 4.], [4., 0., 0.]];
    let mut scene = empty_scene(1);
    let mesh = build_mesh(&MeshData::new(&corners, &[[0, 1, 2]])).unwrap();
    let shape = Shape::new(0, scene.add_mesh(&mesh).unwrap());
    scene.add_shape(&shape.with_transform(Transform::IDENTITY.with_scale([-1., 1., 1.]))).unwrap();
    let ray = Ray::new([-3., 1., 0.5], DOWN, 9.0).unwrap();
    let hit = scene.raycast_block(&ray, &Query::new()).unwrap();
    assert_eq!(hit.barycentrics, [0.125, 0.125, 0.75]);
    let mirrored = [[0., 0., 0.], [0., 0., 4.], [-4., 0., 0.]].map(Vec3::from);
    assert_eq!(scene.hit_triangle(&hit), Ok(Some(mirrored)));
}

#[test]
fn a_primitives_material_is_in_its_hits_and_gives_its_ground_an_area() {
    let mut scene = empty_scene(2);
    let slab =
        |id: u32| Shape::new(id, Geometry::cuboid([3., 1., 3.])).at([6.0 * id as f32, -1., 0.]);
    scene.add_shapes(&[slab(0), slab(1).with_material(1)]).unwrap();
    let areas = [Area::BLOCKED, Area::new(5).unwrap()];
    let source = Selection::of(&scene).with_areas(&areas);
    let navmesh = load_all(bake_within(&source, &scene.bounds(), &person_settings())).unwrap();
    for (x, material, area) in [(0.0, 0, Area::GROUND), (6.0, 1, areas[1])] {
        let hit = scene.raycast_block(&Ray::new([x, 1., 0.], DOWN, 9.0).unwrap(), &Query::new());
        let ground = navmesh.snap_point([x, 0., 0.]).unwrap().unwrap().polygon;
        assert_eq!(
            (hit.unwrap().material, navmesh.polygon(ground).unwrap().area()),
            (material, area)
        );
    }
}

#[test]
fn any_material_of_a_shape_overrides_its_triangles_in_a_bake() {
    let corners = [[0., 0., 0.], [0., 0., 9.], [9., 0., 0.]];
    let mesh = build_mesh(&MeshData::new(&corners, &[[0, 1, 2]]).with_materials(&[1])).unwrap();
    let areas = [3, 5].map(|id| Area::new(id).unwrap());
    for (material, area) in [(None, areas[1]), (Some(0), areas[0]), (Some(u16::MAX), Area::GROUND)]
    {
        let mut scene = sized(SceneSize::of([&mesh]));
        let mut shape = Shape::new(0, Geometry::Mesh(scene.add_mesh(&mesh).unwrap()));
        shape.material = material;
        scene.add_shape(&shape).unwrap();
        let source = Selection::of(&scene).with_areas(&areas);
        let navmesh = load_all(bake_within(&source, &scene.bounds(), &person_settings())).unwrap();
        let ground = navmesh.snap_point([2., 0., 2.]).unwrap().unwrap().polygon;
        assert_eq!(navmesh.polygon(ground).unwrap().area(), area, "{material:?}");
    }
}

#[test]
fn a_matrix_that_no_transform_equals_is_refused_with_its_cause() {
    let sheared = [[1., 0., 0.], [0.1, 1., 0.], [0., 0., 1.], [0.; 3]];
    assert!(Transform::from_affine(sheared).unwrap_err().to_string().contains("shear"));
    let flat = [[1., 0., 0.], [0.; 3], [0., 0., 1.], [0.; 3]];
    assert!(Transform::from_affine(flat).unwrap_err().to_string().contains("a scale"));
    let transposed = [1., 0., 0., 5., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.];
    assert!(Transform::from_matrix(&transposed).unwrap_err().to_string().contains("12 to 14"));
    assert!(Transform::from_matrix(&[f32::NAN; 16]).is_err());
}
