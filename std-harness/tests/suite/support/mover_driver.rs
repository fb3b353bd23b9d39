//! Drives a mover at random, or along a path.

use fastrand::Rng;
use trailcast::{Aabb, Mover, MoverSettings, Query, Scene, Triangle, Vec3};

use super::{bounds, exact::Piece, random, reference::widen, scene};

/// Takes random steps and jumps. After each, brute force in `f64` shows the capsule clear of every
/// triangle and overlapping its last place, so none can lie between the two. Returns the way
/// travelled.
pub(crate) fn wander(
    triangles: &[Triangle],
    like: &Mover,
    starts: &[Vec3],
    steps: usize,
    random: &mut Rng,
) -> f32 {
    let scene = scene(&[(0, triangles.to_vec())]);
    let settings = *like.settings();
    let floor = bounds(triangles).min.y;
    let boxes: Vec<Aabb> = triangles.iter().map(Triangle::bounds).collect();
    let axis = |feet: Vec3| {
        [settings.radius, settings.height - settings.radius].map(|y| feet + Vec3::new(0.0, y, 0.0))
    };
    let clearance = |points: &[Vec3]| {
        let Aabb { min, max } = Aabb::around(points.iter().copied());
        let piece = Piece { points: points.iter().copied().map(widen).collect(), radius: 0.0 };
        let region = Aabb::new(min - settings.radius, max + settings.radius);
        let near = boxes.iter().zip(triangles).filter(|(bounds, _)| bounds.overlaps(&region));
        near.map(|(_, triangle)| {
            piece.separation(&Piece { points: triangle.corners.map(widen).into(), radius: 0.0 }).0
        })
        .fold(f64::MAX, f64::min)
    };
    let mut mover = *like;
    let mut heading = Vec3::ZERO;
    let mut travelled = 0.0;
    for step in 0..steps {
        if step % 500 == 0 || mover.position().y < floor - 3.0 {
            mover.teleport(starts[step / 500 % starts.len()]).unwrap();
        }
        if random.u8(..12) == 0 {
            let pace = [0.05, 0.3, 1.0, 1.0][random.usize(..4)] * settings.radius;
            heading = random::point(random, pace) * Vec3::new(1.0, 0.0, 1.0);
        }
        let before = mover.position();
        let fall = if random.u8(..10) == 0 { -0.5 } else { 0.3 } * random.f32();
        let movement =
            mover.advance(&scene, &Query::new(), heading - Vec3::new(0.0, fall, 0.0)).unwrap();
        let gap = clearance(&axis(mover.position()));
        assert!(
            gap >= settings.radius.into() && !movement.is_wedged,
            "step {step}: {gap} from a triangle at {mover:?}"
        );
        let [was, is] = [before, mover.position()].map(|feet| Piece {
            points: axis(feet).map(widen).into(),
            radius: settings.radius.into(),
        });
        assert!(was.separation(&is).0 < 0.0, "step {step}: it leapt from {before:?} to {mover:?}");
        travelled += movement.offset.length();
    }
    travelled
}

/// Steers for each point in turn at a run, under gravity. The error is where it got stuck.
pub(crate) fn follow(
    scene: &Scene<Vec<u8>>,
    settings: &MoverSettings,
    points: &[Vec3],
) -> Result<(), String> {
    const PACE: f32 = 0.1;
    let mut mover = Mover::new(settings, points[0] + Vec3::new(0.0, 0.3, 0.0)).unwrap();
    let ahead = |mover: &Mover, point: Vec3| (point - mover.position()) * Vec3::new(1.0, 0.0, 1.0);
    for &point in points {
        let mut frames_left = 30.0 + 2.0 * ahead(&mover, point).length() / PACE;
        while let Some(way) =
            Some(ahead(&mover, point)).filter(|way| way.length() > PACE || !mover.is_grounded())
        {
            mover
                .advance(
                    scene,
                    &Query::new(),
                    way * (PACE / way.length().max(PACE)) - Vec3::new(0.0, 0.15, 0.0),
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
