//! Drives a mover at random, or along a path.

use fastrand::Rng;
use trailcast::{
    Aabb, Corridor, FollowerStatus, Mover, MoverSettings, PathFollower, PathQuery, Query, Scene,
    Triangle, Vec3,
};
use trailcast_std::LoadedNavMesh;

use super::{bounds, length_2d, random, reference::to_f64, scene, separating_axes::RoundedHull};

/// How far a mover runs and falls in a frame, in metres.
const SPEED: f32 = 0.1;
const FALL: f32 = 0.15;

/// How far the navmesh's surface may be from the floor, in metres.
const SURFACE_ERROR: f32 = 0.3;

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
    follow_path_in_units(scene, settings, points, 1.0)
}

/// [`follow_path`], in a world with `metre` units to the metre.
pub(crate) fn follow_path_in_units(
    scene: &Scene<Vec<u8>>,
    settings: &MoverSettings,
    points: &[Vec3],
    metre: f32,
) -> Result<(), String> {
    let up = settings.up.vector();
    let speed = SPEED * metre;
    let mut mover = Mover::new(settings, points[0] + up * (SURFACE_ERROR * metre)).unwrap();
    let ahead = |mover: &Mover, point: Vec3| (point - mover.position()) * (Vec3::splat(1.0) - up);
    for &point in points {
        let mut frames_left = 30.0 + 2.0 * ahead(&mover, point).length() / speed;
        while let Some(remaining) = Some(ahead(&mover, point))
            .filter(|remaining| remaining.length() > speed || !mover.is_grounded())
        {
            let run = remaining * (speed / remaining.length().max(speed));
            mover.advance(scene, &Query::new(), run - up * (FALL * metre)).unwrap();
            frames_left -= 1.0;
            if frames_left < 0.0 {
                return Err(format!("stuck at {:?} on the way to {point:?}", mover.position()));
            }
        }
        if (mover.position() - point).dot(up).abs() > settings.climb + SURFACE_ERROR * metre {
            return Err(format!("at {:?}, on another storey than {point:?}", mover.position()));
        }
    }
    Ok(())
}

/// Lets a [`PathFollower`] steer from a path's start to its end, in metres with y up. The mover has
/// the time to run the path twice.
pub(crate) fn steer_along(
    scene: &Scene<Vec<u8>>,
    navmesh: &LoadedNavMesh,
    settings: &MoverSettings,
    points: &[Vec3],
) -> Result<(), String> {
    let start = points[0];
    let target = points[points.len() - 1];
    let mut mover = Mover::new(settings, start + Vec3::new(0.0, SURFACE_ERROR, 0.0)).unwrap();
    let mut follower = PathFollower::new(vec![0; Corridor::storage_bytes(256)]).unwrap();
    let mut scratch = vec![0; navmesh.search_scratch_bytes()];
    let mut status = FollowerStatus::Moving;
    for _ in 0..30 + (2.0 * length_2d(points) / f64::from(SPEED)) as u32 {
        let query = PathQuery::new(mover.position(), target);
        let heading = follower.steer(&navmesh.navigator(), &query, &mut scratch).unwrap();
        status = heading.status;
        let is_there = length_2d(&[mover.position(), target]) <= settings.radius.into()
            && (mover.position().y - target.y).abs() <= settings.climb + SURFACE_ERROR;
        if status == FollowerStatus::Arrived && is_there {
            return Ok(());
        }
        let displacement = heading.step(SPEED) - Vec3::new(0.0, FALL, 0.0);
        mover.advance(scene, &Query::new(), displacement).unwrap();
    }
    Err(format!("{status:?} at {:?} on the way from {start:?} to {target:?}", mover.position()))
}
