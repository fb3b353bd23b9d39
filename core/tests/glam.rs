//! glam's vectors and quaternions, as they are and by way of mint.

use std::f32::consts::PI;

use glam::Vec3Swizzles;
use trailcast::{Ray, Rotation, Transform, Vec3};

fn turns() -> impl Iterator<Item = (glam::Quat, glam::Vec3)> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut vector = move || glam::Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0));
    (0..200).map(move |_| (glam::Quat::from_scaled_axis(3.0 * vector()), vector()))
}

#[test]
fn a_transform_of_glams_parts_moves_points_as_glam_does() {
    for (turn, point) in turns() {
        let position = glam::Vec3A::new(1.0, 2.0, 3.0);
        let scale = glam::Vec3::new(2.0, -1.0, 0.5);
        let ours = Transform::at(position).with_rotation(turn).with_scale(scale);
        let theirs = glam::Affine3A::from_scale_rotation_translation(scale, turn, position.into());
        assert!(theirs.transform_point3(point).distance(ours.apply(point).convert()) < 1e-5);
        assert_eq!(Transform::IDENTITY.with_rotation(ours.rotation).rotation, ours.rotation);
        assert_eq!(
            Ray::new(point, glam::Vec3::X, 1.0).unwrap().origin().convert::<glam::Vec3>(),
            point
        );
    }
}

#[test]
fn a_transform_of_a_matrix_moves_points_as_the_matrix_does() {
    let half_turns = glam::Vec3::AXES.map(|axis| (glam::Quat::from_axis_angle(axis, PI), axis));
    for (turn, point) in turns().chain(half_turns) {
        let scale = (point + point.signum()) * 2.0;
        let affine = glam::Affine3A::from_scale_rotation_translation(scale, turn, point.zxy());
        let ours = Transform::from_affine(affine.to_cols_array_2d()).unwrap();
        assert!(affine.transform_point3(point).distance(ours.apply(point).convert()) < 1e-5);
        assert_eq!(Transform::from_matrix(glam::Mat4::from(affine).as_ref()), Ok(ours));
    }
}

#[test]
fn rotations_compose_in_glams_order() {
    for ((first, point), (second, _)) in turns().zip(turns().skip(1)) {
        let [a, b] = [first, second].map(|turn| Rotation::from(turn.to_array()));
        let ours = b * a * Vec3::from(point.to_array());
        assert!((second * first * point).distance(ours.convert()) < 1e-5);
    }
}

#[cfg(feature = "mint")]
#[test]
fn mint_carries_vectors_points_and_quaternions_both_ways() {
    fn by_mint<Theirs: mint::IntoMint, Ours: From<Theirs::MintType>>(value: Theirs) -> Ours {
        Ours::from(value.into())
    }

    for (turn, point) in turns() {
        let (rotation, vector): (Rotation, Vec3) = (by_mint(turn), by_mint(point));
        assert!((turn * point).distance(by_mint(rotation * vector)) < 1e-5);
        assert!(turn.abs_diff_eq(by_mint(rotation), 1e-6));
        assert_eq!(Vec3::from(mint::Point3::from(point)), vector);
        assert_eq!(glam::Vec3::from(mint::Point3::from(vector)), point);
        assert_eq!(Transform::from(mint::Vector3::from(point)).position, vector);
    }
}
