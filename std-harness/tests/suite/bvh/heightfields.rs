//! A heightfield answers as a mesh of the same triangles does.

use crate::support::SLACK;
use fastrand::Rng;
use trailcast::{Buffer, Error, HeightfieldData, Limit, Mesh, Ray, Sweep, Triangle, UpAxis, Vec3};

use crate::support::{
    shapes::{SOLID_KINDS, Sampling, TestShape, grid_triangles, heightfield},
    *,
};

#[test]
fn a_heightfield_of_any_size_answers_as_the_mesh_of_its_triangles() {
    let mut found = 0;
    for seed in seeds(60) {
        let rng = &mut Rng::with_seed(seed);
        let [columns, rows] =
            [(); 2].map(|()| [2, 3, rng.usize(2..12), rng.usize(2..70)][rng.usize(..4)]);
        let spacing = [0.7, 1.3];
        let heights: Vec<f32> = (0..columns * rows).map(|_| rng.f32()).collect();
        let triangles = grid_triangles(&heights, columns, spacing);
        let each = rng.usize(1..3);
        let holes: Vec<bool> =
            (0..triangles.len() / each).map(|index| index % 90 < 30 || rng.u8(..9) == 0).collect();
        let materials: Vec<u16> = (0..(triangles.len() / each) as u16).collect();
        let up = [UpAxis::Y, UpAxis::Z][rng.usize(..2)];
        let data = HeightfieldData::new(&heights, columns, spacing);
        let built =
            heightfield(&data.with_holes(&holes).with_materials(&materials).with_up(up)).unwrap();
        let field = Mesh::from_bytes(built.as_bytes()).unwrap();
        assert_eq!(
            (field.validate(), field.as_bytes().len() + SLACK),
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
                rng.f32() * 0.7 * columns as f32,
                1.5,
                rng.f32() * 1.3 * rows as f32,
            ));
            let direction = swap(random::point(rng, 1.0) + Vec3::from(DOWN));
            let kind = SOLID_KINDS[rng.usize(..4)];
            let solid = TestShape::random(rng, kind, Sampling::Any, 0.3).at(start);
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
fn invalid_heightfields_are_errors() {
    let flat = [0.0; 6];
    let new = HeightfieldData::new;
    let grid = new(&flat, 3, [1.0; 2]);
    let invalid = [
        new(&flat, 0, [1.0; 2]),
        new(&flat, 6, [1.0; 2]),
        new(&flat[..5], 2, [1.0; 2]),
        new(&flat, 3, [0.0, 1.0]),
        new(&flat, 3, [1.0, f32::NAN]),
        new(&[f32::NAN; 4], 2, [1.0; 2]),
        grid.with_holes(&[true; 3]),
        grid.with_materials(&[1]),
    ];
    assert!(invalid.iter().all(|data| matches!(heightfield(data), Err(Error::Invalid { .. }))));
    assert_eq!(
        heightfield(&HeightfieldData::new(&vec![0.0; 80_000], 2, [1.0; 2])).unwrap_err(),
        Error::Limit(Limit::HeightfieldSide)
    );
    assert_eq!(
        Mesh::heightfield(&grid, vec![0; 64]).unwrap_err(),
        Error::Full { buffer: Buffer::MeshStorage, had: 64, needed: grid.storage_bytes() - SLACK }
    );
}
