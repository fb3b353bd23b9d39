//! Infinite planes: in queries, under a mover, in bakes and in views.

use std::ops::ControlFlow;

use fastrand::Rng;
use trailcast::{
    Aabb, Area, Baker, Containment, Convex, Focus, Geometry, HeightfieldData, HeightfieldPatch,
    Hit, HitBuffer, LiveSize, Mover, MoverSettings, PathStatus, Query, Ray, Response, Scene, Shape,
    Sweep, TileCoord, TileSet, Transform, UpAxis, Vec3, draw,
};
use trailcast_std::navmesh::load_all;

use super::{UP, overlap_touches};
use crate::support::{
    mover_driver::follow_path,
    reference::{dot, sub, to_f64},
    shapes::{SOLID_KINDS, Sampling, TestShape, empty_scene, heightfield},
    *,
};

/// A scene of planes, each given by a point and a normal, with room for a few more shapes.
fn planes(planes: &[[[f32; 3]; 2]]) -> Scene<Vec<u8>> {
    let mut scene = empty_scene(planes.len() + 40);
    for (id, &[point, normal]) in (0..).zip(planes) {
        scene.add_shape(&Shape::new(id, Geometry::plane(normal)).at(point)).unwrap();
    }
    scene
}

const GROUND: [[f32; 3]; 2] = [[0.; 3], [0., 1., 0.]];

#[test]
fn solids_meet_a_plane_where_their_lowest_points_do() {
    let mut counts = [0; 2];
    for seed in seeds(2000) {
        let rng = &mut Rng::with_seed(seed);
        let [origin, normal, direction] = [(); 3].map(|()| random::point(rng, 2.0));
        let scene = planes(&[[origin.into(), normal.into()]]);
        let normal = normal.normalized().unwrap();
        let shape = TestShape::random(rng, SOLID_KINDS[seed as usize % 4], Sampling::Any, 1.0);
        let height_of = |point| dot(sub(point, to_f64(origin)), to_f64(normal));
        let part = &shape.parts()[0];
        let gap = part.points.iter().copied().map(height_of).fold(f64::MAX, f64::min) - part.radius;

        let sweep = Sweep::new(shape.convex(), direction, f32::INFINITY).unwrap();
        let speed = -f64::from(sweep.path().direction().dot(normal));
        let found = scene.sweep_block(&sweep, &Query::new().depth(true));
        assert_eq!(found.is_some(), gap < 0.0 || speed > 0.0);
        assert_eq!(scene.overlaps(&shape.convex(), &Query::new()), gap < 0.0);
        let Some(hit) = found.filter(|hit| hit.distance < 50.0) else { continue };
        assert_near(f64::from(hit.distance) * speed - f64::from(hit.depth), gap, 1e-4);
        assert!(hit.normal.distance(normal) < 1e-6 && height_of(to_f64(hit.position)).abs() < 1e-4);
        let moved = sweep.path().direction() * hit.distance + hit.normal * hit.depth;
        let contact = Convex::sphere(hit.position - moved, 1e-4).unwrap();
        assert!(contact.overlaps(&shape.convex()), "{hit:?}");
        counts[usize::from(gap < 0.0)] += 1;
    }
    assert!(counts.iter().all(|&count| count > 200), "{counts:?}");
}

#[test]
fn a_plane_has_no_end_and_is_solid_behind() {
    let scene = planes(&[GROUND]);
    let cast = |from, along| {
        scene.raycast_block(&Ray::new(from, along, f32::INFINITY).unwrap(), &Query::new())
    };
    let far = cast([9e8, 2., -9e8], DOWN).unwrap();
    assert_eq!((far.distance, far.normal, far.position.y), (2.0, UP, 0.0));
    assert_eq!(cast([0., 1., 0.], [1., 0., 0.]), None);
    assert_eq!(cast([0., -5., 0.], DOWN).unwrap().distance, 0.0);
    assert!(scene.bounds().is_empty());

    let rising = Ray::new([0., -3., 0.], [0., 1., 0.], 9.0).unwrap();
    let mut hits = HitBuffer::new([Hit::EMPTY; 2]);
    scene.raycast(&rising, &Query::new().every_crossing(true).no_block(true), &mut hits);
    assert_eq!(hits.thicknesses(&rising).next().unwrap().1, 3.0);

    let closest = scene.closest_point([7., 3., 8.], 3.0, &Query::new()).unwrap().unwrap();
    assert_eq!((closest.distance, closest.position), (3.0, Vec3::new(7., 0., 8.)));
    let buried = Convex::cylinder([0., -4., 0.], 1.0, 2.0).unwrap();
    assert_eq!(overlap_touches(&scene, &buried, Query::new().depth(true))[0].depth, 6.0);
    let push = scene.push_out(&buried, &Query::new());
    assert!(push.is_free && push.offset.distance(UP * 6.0) < 1e-4);
}

#[test]
fn a_planes_normal_follows_its_transform() {
    let mut scene = planes(&[[[0.; 3], [1., 1., 0.]]]);
    let plane = scene.find_shape(0).unwrap();
    scene.set_transform(plane, Transform::IDENTITY.with_scale([-4., 3., 1.])).unwrap();
    let hit = scene.closest_point([0., 5., 0.], 9.0, &Query::new()).unwrap().unwrap();
    assert!(hit.normal.distance(Vec3::new(-0.6, 0.8, 0.)) < 1e-6);
    assert!(scene.add_shape(&Shape::new(1, Geometry::plane(Vec3::ZERO))).is_err());
}

#[test]
fn planes_among_other_shapes_survive_edits_and_batches_equal_single_rays() {
    let rng = &mut Rng::with_seed(3);
    let mut scene = planes(&[]);
    let mut scratch = vec![0; Ray::batch_scratch_bytes(64)];
    for _ in 0..200 {
        let id = rng.u32(..24);
        let position = random::point(rng, 6.0);
        let geometry = match rng.u8(..4) {
            0 => Geometry::plane(-position),
            1 => Geometry::sphere(1.0),
            _ => Geometry::cylinder(1.0, 0.5),
        };
        let shape = Shape::new(id, geometry).at(position).with_material(id as u16);
        match scene.find_shape(id) {
            Some(old) if rng.bool() => drop(scene.remove_shape(old).unwrap()),
            Some(old) => scene.replace_shape(old, &shape).unwrap(),
            None => scene.add_shapes(&[shape]).unwrap(),
        }
        let mut copy = planes(&[GROUND]);
        copy.copy_from(&scene).unwrap();
        copy.validate().unwrap();

        let ray = |_| {
            let ray = Ray::new(random::point(rng, 3.0), random::point(rng, 1.0), 9.0).unwrap();
            ray.starting_at([0.0, rng.f32() * 4.0][rng.usize(..2)]).unwrap()
        };
        let rays: Vec<_> = (0..40).map(ray).collect();
        let responses = [Response::Block, Response::Touch, Response::Block, Response::Ignore];
        let query = Query::new().filter(|shape: &Shape| responses[shape.id as usize % 4]);
        let query = query.any_hit(rng.bool()).ignoring(id ^ 2);
        let mut hits = vec![None; rays.len()];
        copy.raycast_batch(&rays, &query, &mut hits, &mut scratch).unwrap();
        assert!(rays.iter().map(|ray| scene.raycast_block(ray, &query)).eq(hits.iter().copied()));
        assert!(hits.iter().flatten().all(|hit| u32::from(hit.material) == hit.id));
    }
}

#[test]
fn traversals_and_pairs_include_planes() {
    let mut scene = planes(&[GROUND]);
    for (id, y) in [(1, -5.0), (2, 5.0)] {
        scene.add_shape(&Shape::new(id, Geometry::sphere(1.0)).at([0., y, 0.])).unwrap();
    }
    let mut seen = Vec::new();
    let _ = scene.traverse(
        |_| Containment::Intersects,
        |_, shape, _| {
            seen.push(shape.id);
            ControlFlow::<()>::Continue(())
        },
    );
    seen.sort_unstable();
    assert_eq!(seen, [0, 1, 2]);
    let mut pairs = Vec::new();
    let _ = scene.shape_pairs(&scene, |pair| {
        pairs.push(pair.map(|handle| scene.shape(handle).unwrap().id));
        ControlFlow::<()>::Continue(())
    });
    pairs.sort_unstable();
    assert_eq!(pairs, [[0, 0], [0, 1], [1, 0], [1, 1], [2, 2]]);
}

#[test]
fn a_mover_keeps_its_speed_on_any_walkable_plane_and_slides_along_another() {
    for seed in seeds(100) {
        let rng = &mut Rng::with_seed(seed);
        let normal = Vec3 { y: 1.0, ..random::point(rng, 0.6) };
        let scene = planes(&[[[0.; 3], normal.into()], [[0., 0., 3.], [0., 0., -1.]]]);
        let mut mover =
            Mover::new(&MoverSettings::for_agent(0.4, 1.8, 0.4), [0., 0.5, 0.]).unwrap();
        mover.advance(&scene, &Query::new(), [0., -1., 0.]).unwrap();
        let start = mover.position();
        for _ in 0..200 {
            mover.advance(&scene, &Query::new(), [0.08, -0.05, 0.03]).unwrap();
            assert!(mover.is_grounded(), "seed {seed}");
        }
        assert_near(mover.position().x - start.x, 16.0, 0.1);
        assert_near(mover.position().z, 2.59, 0.01);
    }
}

#[test]
fn a_room_of_planes_bakes_as_the_same_room_of_triangles() {
    for (up, metre) in [(UpAxis::Y, 1.0), (UpAxis::Z, 1000.0)] {
        let world = |point: [f32; 3]| (up.to_world(point.into()) * metre).to_array();
        let room = [
            GROUND,
            [[-5., 0., 0.], [1., 0., 0.]],
            [[15., 0., 0.], [-1., 0., 0.]],
            [[0., 0., -4.], [0., 0., 1.]],
            [[0., 0., 6.], [0., 0., -1.]],
            [[0., 2.5, 0.], [0., -1., 0.]],
        ];
        let mut scene = planes(&room.map(|plane| plane.map(world)));
        // Nothing behind a plane is ground.
        let buried = Geometry::cuboid(Vec3::from(world([2., 0.5, 2.])).abs());
        scene.add_shape(&Shape::new(9, buried).at(world([0., -5., 0.]))).unwrap();
        let mut settings =
            trailcast::BakeSettings::for_agent(0.4 * metre, 1.8 * metre, 0.4 * metre);
        settings.up = up;
        let around = Aabb::around([[-12., -9., -12.], [22., 9., 12.]].map(world));
        let navmesh = load_all(bake_within(&scene, &around, &settings)).unwrap();
        assert_near(walkable_area(&navmesh) / metre / metre, 19.2 * 9.2, 6.0);
        for corner in navmesh.polygons().flat_map(|(_, polygon)| polygon.corners()) {
            let Vec3 { x, y, z } = up.to_y_up(corner) / metre;
            assert!(
                (x - 5.0).abs() < 9.63 && y.abs() < 0.1 && (z - 1.0).abs() < 4.63,
                "{corner:?}"
            );
        }
    }
}

#[test]
fn agents_cross_from_a_level_plane_onto_a_sloping_one_far_from_its_origin() {
    let scene =
        planes(&[GROUND, [[1000., 0., 0.], [-0.5, 1., 0.]], [[0., 0., 0.], [0.5, 0.01, 1.]]]);
    let settings = person_settings();
    let around = Aabb::new([985., 0., -5.], [1015., 9., 5.]);
    let navmesh = load_all(bake_within(&scene, &around, &settings)).unwrap();
    let path = find_path(&navmesh, [990., 0., 0.], [1010., 5., 2.]);
    assert_eq!(path.status, PathStatus::Complete);
    follow_path(&scene, &MoverSettings::from(&settings), &path.points).unwrap();
    assert_eq!(height(&navmesh, [1010., 0., 0.]), None);
}

#[test]
fn a_tile_of_planes_has_the_same_bytes_in_any_scratch() {
    let scene = planes(&[[[0.; 3], [0.31, 1., -0.17]], [[4., 0., 0.], [-1., 0.2, 0.3]]]);
    let settings = person_settings();
    let bake = |bytes: usize| {
        let mut baker = Baker::new(&settings, vec![0; bytes]).ok()?;
        Some(baker.bake(TileCoord::new(0, 0), &scene).ok()?.as_bytes().to_vec())
    };
    let tiles: Vec<_> = (8..200).step_by(4).filter_map(|kib| bake(kib * 1024)).collect();
    assert!(tiles.len() > 30 && has_polygons(&tiles[0]));
    assert!(tiles.iter().all(|tile| *tile == tiles[0]));
}

#[test]
fn a_live_level_follows_a_plane_that_moves() {
    let mut scene = planes(&[GROUND]);
    let around = Aabb::new([0.; 3], [12., 1., 12.]);
    let set =
        TileSet::bake(&person_settings(), &scene, &around, Vec::new(), &mut Vec::new()).unwrap();
    let (mut navmesh, mut streamer) =
        set.into_live(&LiveSize::new(16, 0), |len| vec![0; len]).unwrap();
    let foci = [Focus::over(around)];
    assert_eq!(streamer.step(&mut navmesh, &scene, &foci, u32::MAX).unwrap().baked, 0);
    scene.move_shape(scene.find_shape(0).unwrap(), [0., 3., 0.]).unwrap();
    assert!(streamer.step(&mut navmesh, &scene, &foci, u32::MAX).unwrap().is_settled);
    assert_near(height(&navmesh, [9., 3., 9.]).unwrap(), 3.0, 0.1);
}

#[test]
fn a_blocked_plane_takes_only_the_ground_that_is_under_it() {
    for (level, is_dry) in [(-10_000.0, true), (-1.0, true), (0.5, false), (10_000.0, false)] {
        let mut scene = empty_scene(2);
        scene.add_shape(&Shape::new(0, Geometry::cuboid([8., 1., 8.])).at([0., -1., 0.])).unwrap();
        let sea = Shape::new(1, Geometry::plane(UP)).at([0., level, 0.]);
        scene.add_shape(&sea.with_area(Area::BLOCKED)).unwrap();
        let (settings, island) = (person_settings(), scene.bounds());
        let set = TileSet::bake(&settings, &scene, &island, Vec::new(), &mut Vec::new()).unwrap();
        let (mut navmesh, mut streamer) =
            set.into_live(&LiveSize::new(16, 0), |len| vec![0; len]).unwrap();
        let progress = streamer.step(&mut navmesh, &scene, &[Focus::new([0.; 3], 60.0)], u32::MAX);
        assert_eq!(progress.map(|it| (it.baked, it.is_settled)), Ok((0, true)));
        assert_eq!(height(&navmesh, [1., 0., 1.]).is_some(), is_dry, "{level}");
    }
}

#[test]
fn a_plane_is_drawn_beyond_the_other_shapes_and_a_cylinder_on_its_surface() {
    struct Triangles(Vec<[Vec3; 3]>);
    impl draw::Sink for Triangles {
        fn line(&mut self, _: [Vec3; 2], _: draw::Color, _: draw::Style) {}

        fn triangle(&mut self, corners: [Vec3; 3], _: draw::Color) {
            self.0.push(corners);
        }
    }
    let mut scene = planes(&[GROUND]);
    scene.add_shape(&Shape::new(1, Geometry::cylinder(2.0, 1.0)).at([50., 1., 0.])).unwrap();
    let mut drawn = Triangles(Vec::new());
    draw::immediately(&scene, &mut drawn).unwrap();
    let (plane, cylinder) = drawn.0.split_at(2);
    let patch = Aabb::around(plane.as_flattened().iter().copied());
    assert!(patch.contains(&Aabb::new([47., 0., -3.], [53., 0., 3.])) && patch.size().x < 9.0);
    assert!(plane.iter().all(|&[a, b, c]| (b - a).cross(c - a).normalized() == Some(UP)));
    let center = Vec3::new(50., 1., 0.);
    let volume = |&[a, b, c]: &[Vec3; 3]| (a - center).dot((b - center).cross(c - center)) / 6.0;
    assert_near(cylinder.iter().map(volume).sum::<f32>(), 8.0 * std::f64::consts::PI, 0.05);
}

#[test]
fn a_pit_in_terrain_over_a_plane_rebakes_only_its_own_tile() {
    let mut scene = planes(&[GROUND]);
    let field = heightfield(&HeightfieldData::new(&[1.0; 41 * 41], 41, [1.0; 2])).unwrap();
    let field = scene.add_mesh(&field).unwrap();
    scene.add_shape(&Shape::new(1, field)).unwrap();
    let around = scene.bounds();
    let set =
        TileSet::bake(&person_settings(), &scene, &around, Vec::new(), &mut Vec::new()).unwrap();
    let (mut navmesh, mut streamer) =
        set.into_live(&LiveSize::new(100, 0), |len| vec![0; len]).unwrap();
    scene.edit_heights(field, &HeightfieldPatch::new([3, 3], &[-2.0], 1)).unwrap();
    let progress = streamer.step(&mut navmesh, &scene, &[Focus::over(around)], u32::MAX).unwrap();
    assert_eq!(progress.baked, 1);
}
