//! Building convex hulls, and the penetration depth between two of them.

use crate::support::SLACK;
use fastrand::Rng;
use trailcast::{Buffer, Convex, Error, Hull, HullData, Limit, Vec3};

use super::volume;
use crate::support::{
    reference::{cross, dot, sub, to_f64},
    shapes::{Sampling, TestGeometry, TestShape, hull},
    *,
};

fn on_a_sphere(rng: &mut Rng, count: usize) -> Vec<[f32; 3]> {
    (0..count).map(|_| random::point(rng, 1.0).normalized().unwrap().to_array()).collect()
}

#[test]
fn a_hull_is_closed_and_holds_every_point_and_its_vertices_are_among_them() {
    for seed in seeds(300) {
        let rng = &mut Rng::with_seed(seed);
        let sampling = [Sampling::Any, Sampling::AxisAligned][rng.usize(..2)];
        let stretch = [[1.0; 3], [1e-3; 3], [1e3, 1.0, 1e3]][rng.usize(..3)];
        let points: Vec<Vec3> = (0..rng.usize(9..200))
            .map(|_| sampling.point(rng, 2.0) * Vec3::from(stretch))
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
        for [a, b, c] in triangles.iter().map(|corners| corners.map(to_f64)) {
            let normal = cross(sub(b, a), sub(c, a));
            let slack = 100.0 * f64::from(tolerance) * dot(normal, normal).sqrt();
            assert!(
                points.iter().all(|&point| dot(normal, sub(to_f64(point), a)) <= slack),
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
fn round_hulls_deep_in_each_other_get_a_penetration_depth_that_separates_them() {
    let rng = &mut Rng::with_seed(61);
    for count in [12, 40, 300].into_iter().cycle().take(60) {
        let test_shapes = [(); 2].map(|()| {
            let points = on_a_sphere(rng, count);
            TestShape {
                geometry: TestGeometry::Hull(points.clone(), hull(&points).unwrap()),
                transform: random::point(rng, 0.3).into(),
            }
        });
        let [first, second] = test_shapes.each_ref().map(|test_shape| test_shape.parts().remove(0));
        let found = test_shapes[0].convex().separation(&test_shapes[1].convex());
        assert_near(found.distance, first.gap_along(&second, to_f64(found.normal)), 1e-5);
        let others = on_a_sphere(rng, 2000)
            .into_iter()
            .map(|normal| first.gap_along(&second, to_f64(normal.into())));
        assert!(
            others.fold(f64::MIN, f64::max) <= f64::from(found.distance) + 1e-5,
            "{count} points"
        );
    }
}

#[test]
fn invalid_hulls_and_small_buffers_are_errors() {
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
    let storage = data.storage_bytes() - SLACK;
    let scratch = data.scratch_bytes() - SLACK;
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
