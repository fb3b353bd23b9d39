//! Drives a mover at random, or along a path.

use fastrand::Rng;
use trailcast::{Aabb, Mover, MoverSettings, Query, Scene, Triangle, Vec3};

use super::{bounds, random, reference::to_f64, scene, separating_axes::RoundedHull};

/// Makes random moves and jumps with a copy of `template`. After each, asserts by brute force that
/// the capsule is clear of every triangle and overlaps the previous capsule, so that it can't have
/// tunnelled. Returns the distance travelled.
pub(crate) fn random_walk(
    triangles: &[Triangle],
    template: &Mover,
    starts: &[Vec3],
    steps: usize,
    rng: &mut Rng,
) -> f32 {
    let scene = scene(&[(0, triangles.to_vec())]);
    let settings = *template.settings();
    let floor = bounds(triangles).min.y;
    let boxes: Vec<Aabb> = triangles.iter().map(Triangle::bounds).collect();
    let axis = |feet: Vec3| {
        [settings.radius, settings.height - settings.radius].map(|y| feet + Vec3::new(0.0, y, 0.0))
    };
    let clearance = |points: &[Vec3]| {
        let Aabb { min, max } = Aabb::around(points.iter().copied());
        let part =
            RoundedHull { points: points.iter().copied().map(to_f64).collect(), radius: 0.0 };
        let region = Aabb::new(min - settings.radius, max + settings.radius);
        let near = boxes.iter().zip(triangles).filter(|(bounds, _)| bounds.overlaps(&region));
        near.map(|(_, triangle)| {
            part.separation(&RoundedHull {
                points: triangle.corners.map(to_f64).into(),
                radius: 0.0,
            })
            .0
        })
        .fold(f64::MAX, f64::min)
    };
    let mut mover = *template;
    let mut heading = Vec3::ZERO;
    let mut travelled = 0.0;
    for step in 0..steps {
        if step % 500 == 0 || mover.position().y < floor - 3.0 {
            mover.teleport(starts[step / 500 % starts.len()]).unwrap();
        }
        if rng.u8(..12) == 0 {
            let speed = [0.05, 0.3, 1.0, 1.0][rng.usize(..4)] * settings.radius;
            heading = random::point(rng, speed) * Vec3::new(1.0, 0.0, 1.0);
        }
        let before = mover.position();
        let fall = if rng.u8(..10) == 0 { -0.5 } else { 0.3 } * rng.f32();
        let movement =
            mover.advance(&scene, &Query::new(), heading - Vec3::new(0.0, fall, 0.0)).unwrap();
        let gap = clearance(&axis(mover.position()));
        assert!(
            gap >= settings.radius.into() && !movement.is_wedged,
            "step {step}: {gap} from a triangle at {mover:?}"
        );
        let [previous, current] = [before, mover.position()].map(|feet| RoundedHull {
            points: axis(feet).map(to_f64).into(),
            radius: settings.radius.into(),
        });
        assert!(
            previous.separation(&current).0 < 0.0,
            "step {step}: the mover leapt from {before:?} to {mover:?}"
        );
        travelled += movement.offset.length();
    }
    travelled
}

/// Steers for each point in turn at a run, under gravity. The error says where the mover stuck.
pub(crate) fn follow_path(
    scene: &Scene<Vec<u8>>,
    settings: &MoverSettings,
    points: &[Vec3],
) -> Result<(), String> {
    const SPEED: f32 = 0.1;
    let mut mover = Mover::new(settings, points[0] + Vec3::new(0.0, 0.3, 0.0)).unwrap();
    let ahead = |mover: &Mover, point: Vec3| (point - mover.position()) * Vec3::new(1.0, 0.0, 1.0);
    for &point in points {
        let mut frames_left = 30.0 + 2.0 * ahead(&mover, point).length() / SPEED;
        while let Some(remaining) = Some(ahead(&mover, point))
            .filter(|remaining| remaining.length() > SPEED || !mover.is_grounded())
        {
            mover
                .advance(
                    scene,
                    &Query::new(),
                    remaining * (SPEED / remaining.length().max(SPEED)) - Vec3::new(0.0, 0.15, 0.0),
                )
                .unwrap();
            frames_left -= 1.0;
            if frames_left < 0.0 {
                return Err(format!("stuck at {:?} on the way to {point:?}", mover.position()));
            }
        }
        if (mover.position().y - point.y).abs() > settings.climb + 0.3 {
            return Err(format!("at {:?}, on another storey than {point:?}", mover.position()));
        }
    }
    Ok(())
}
