//! Editing part of a heightfield gives the bytes of building it anew.

use fastrand::Rng;
use trailcast::{
    HeightfieldData, HeightfieldPatch, Mesh, Query, Ray, Rotation, Shape, Transform, UpAxis,
    include_aligned,
};

use crate::support::{
    shapes::{empty_scene, heightfield},
    *,
};

#[test]
fn any_series_of_patches_equals_a_rebuild() {
    for seed in seeds(150) {
        let rng = &mut Rng::with_seed(seed);
        let [columns, rows] = [rng.usize(2..70), rng.usize(2..70)];
        let up = [UpAxis::Y, UpAxis::Z][rng.usize(..2)];
        let triangles = 2 * (columns - 1) * (rows - 1);
        let mut heights: Vec<_> = (0..columns * rows).map(|_| rng.f32()).collect();
        let mut holes: Vec<_> = (0..triangles).map(|_| rng.u8(..9) == 0).collect();
        let mut materials: Vec<_> = (0..triangles).map(|_| rng.u16(..)).collect();
        let build = |heights: &[f32], holes: &[bool], materials: &[u16]| {
            let data = HeightfieldData::new(heights, columns, [0.5, 2.0]).with_up(up);
            heightfield(&data.with_holes(holes).with_materials(materials)).unwrap()
        };
        let mut edited = build(&heights, &holes, &materials);
        for _ in 0..4 {
            let first @ [left, top] = [rng.usize(..columns), rng.usize(..rows)];
            let [width, length] = [rng.usize(1..=columns - left), rng.usize(1..=rows - top)];
            let cells = (width - 1) * (length - 1);
            let new_heights: Vec<_> = (0..width * length).map(|_| 9.0 * rng.f32() - 4.0).collect();
            let new_holes: Vec<_> = (0..cells * rng.usize(..3)).map(|_| rng.bool()).collect();
            let new_materials: Vec<_> = (0..cells * rng.usize(..3)).map(|_| rng.u16(..)).collect();
            let patch = HeightfieldPatch::new(first, &new_heights, width);
            edited
                .edit_heights(&patch.with_holes(&new_holes).with_materials(&new_materials))
                .unwrap();

            for (own, &height) in new_heights.iter().enumerate() {
                heights[(top + own / width) * columns + left + own % width] = height;
            }
            for (cell, half) in (0..cells).flat_map(|cell| [(cell, 0), (cell, 1)]) {
                let at =
                    2 * ((top + cell / (width - 1)) * (columns - 1) + left + cell % (width - 1));
                let own = |len: usize| if len == cells { cell } else { 2 * cell + half };
                holes[at + half] =
                    *new_holes.get(own(new_holes.len())).unwrap_or(&holes[at + half]);
                materials[at + half] =
                    *new_materials.get(own(new_materials.len())).unwrap_or(&materials[at + half]);
            }
            assert!(
                edited.as_bytes() == build(&heights, &holes, &materials).as_bytes(),
                "seed {seed}"
            );
            assert_eq!(edited.heights(), heights);
        }
    }
}

#[test]
fn a_patch_that_is_refused_changes_nothing() {
    let mut field = heightfield(&HeightfieldData::new(&[0.0; 16], 4, [1.0; 2])).unwrap();
    let before = field.as_bytes().to_vec();
    let square = HeightfieldPatch::new([0, 0], &[1.0; 4], 2);
    for patch in [
        HeightfieldPatch::new([3, 0], &[1.0; 2], 2),
        HeightfieldPatch::new([0, usize::MAX], &[1.0], 1),
        HeightfieldPatch::new([0, 0], &[1.0; 3], 2),
        HeightfieldPatch::new([0, 0], &[1.0], 0),
        HeightfieldPatch::new([0, 0], &[1.0, f32::NAN], 2),
        square.with_holes(&[true; 3]),
        square.with_materials(&[1]),
    ] {
        assert!(field.edit_heights(&patch).is_err(), "{patch:?}");
        assert_eq!(field.as_bytes(), before);
    }
    assert!(mesh(&tiled_floor(2)).edit_heights(&square).is_err());
}

#[test]
fn a_version_1_heightfield_can_be_edited_and_stored_again() {
    let stored = include_aligned!("../../stored/v1/heights.mesh");
    let mut field = Mesh::from_bytes(stored.to_vec()).unwrap();
    field.edit_heights(&HeightfieldPatch::new([2, 3], &[40.0], 1)).unwrap();
    let field = Mesh::from_bytes(field.as_bytes()).unwrap();
    assert_eq!((field.validate(), field.heights()[3 * 18 + 2]), (Ok(()), 40.0));
}

#[test]
fn every_shape_of_an_edited_heightfield_follows_it() {
    let mut scene = empty_scene(2);
    let field = heightfield(&HeightfieldData::new(&[0.0; 25], 5, [1.0; 2])).unwrap();
    let field = scene.add_mesh(&field).unwrap();
    for id in 0..2 {
        scene.add_shape(&Shape::new(id, field).at([0., 0., 10.0 * id as f32])).unwrap();
    }
    scene.edit_heights(field, &HeightfieldPatch::new([2, 2], &[6.0], 1)).unwrap();
    scene.validate().unwrap();
    for z in [2.0, 12.0] {
        let ray = Ray::new([0., 3., z], [1., 0., 0.], 9.0).unwrap();
        assert_eq!(scene.raycast_block(&ray, &Query::new()).map(|hit| hit.distance), Some(1.5));
    }
}

/// The manual's recipe. PhysX's sample of row `r` and column `c` is at x = `r` and z = `c`, and by
/// default a cell's diagonal joins the two corners beside its first.
#[test]
fn reversed_rows_and_a_quarter_turn_give_physxs_surface() {
    let mut samples = [[0., 1., 2.], [4., 8., 16.]];
    samples.iter_mut().for_each(|row| row.reverse());
    let mut scene = empty_scene(1);
    let [row_scale, column_scale] = [3.0, 0.5];
    let data = HeightfieldData::new(samples.as_flattened(), 3, [column_scale, row_scale]);
    let field = heightfield(&data).unwrap();
    let turn = Rotation::about([0., 1., 0.], std::f32::consts::FRAC_PI_2);
    let shape = Shape::new(0, scene.add_mesh(&field).unwrap());
    scene
        .add_shape(
            &shape.with_transform(Transform::at([0., 0., 2.0 * column_scale]).with_rotation(turn)),
        )
        .unwrap();
    for (column, height) in [(0.5, (1.0 + 4.0) / 2.0), (1.5, (2.0 + 8.0) / 2.0)] {
        let above = [0.5 * row_scale, 20., column * column_scale];
        let hit = scene.raycast_block(&Ray::new(above, DOWN, 99.0).unwrap(), &Query::new());
        assert_near(hit.unwrap().position.y, height, 1e-4);
    }
}
