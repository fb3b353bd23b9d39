//! A lidar on a robot that drives across the sample level. Each turn of the sensor is one batch of
//! rays, and the returns are drawn as a map from above. Run it with `cargo run --example lidar`.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use trailcast::{Query, Ray, Rotation, Vec3};
use trailcast_harness::level::sample;

/// The sensor's beams, spread over 15° above and below the level.
const BEAMS: u16 = 16;
/// How often the beams fire in a turn.
const COLUMNS: u16 = 900;
const RANGE: f32 = 30.0;

/// Where the sensor is at each scan.
const STOPS: [[f32; 3]; 4] =
    [[3.5, 0.6, 5.0], [7.7, 0.6, 13.0], [20.0, 0.6, 14.0], [32.0, 0.6, 26.0]];

/// The size of a character of the map, along x and z.
const PIXEL: [f32; 2] = [0.5, 1.0];

fn main() -> Result<()> {
    let level = sample::level();
    let scene = level.scene()?;
    let directions: Vec<Vec3> = (0..COLUMNS * BEAMS).map(beam_direction).collect();

    // The buffers are made once, and serve every scan.
    let mut rays = Vec::with_capacity(directions.len());
    let mut hits = vec![None; directions.len()];
    let mut scratch = vec![0; Ray::batch_scratch_bytes(directions.len())];

    let mut map = BTreeMap::<[i32; 2], char>::new();
    let pixel = |point: Vec3| [point.z / PIXEL[1], point.x / PIXEL[0]].map(|it| it.round() as i32);
    for stop in STOPS {
        rays.clear();
        for &direction in &directions {
            rays.push(Ray::new(stop, direction, RANGE)?);
        }
        scene.raycast_batch(&rays, &Query::new(), &mut hits, &mut scratch)?;

        let returns = hits.iter().flatten();
        ensure!(
            returns.clone().count() > rays.len() / 4,
            "the sensor at {stop:?} doesn't see the ground"
        );
        for hit in returns.clone() {
            let mark = map.entry(pixel(hit.position)).or_insert('.');
            if hit.normal.y.abs() < 0.5 {
                *mark = '#';
            }
        }
        let walls = returns.clone().filter(|hit| hit.normal.y.abs() < 0.5);
        if let Some(nearest) = walls.min_by(|a, b| a.distance.total_cmp(&b.distance)) {
            let name = &level.objects[nearest.id as usize].name;
            let count = returns.count();
            println!("At {stop:?}: {count} returns, and {name} is {:.2} m away", nearest.distance);
        }
    }

    map.extend(STOPS.map(|stop| (pixel(stop.into()), '@')));
    let [low, high] = [scene.bounds().min, scene.bounds().max].map(pixel);
    for row in low[0]..=high[0] {
        let line: String =
            (low[1]..=high[1]).map(|column| map.get(&[row, column]).unwrap_or(&' ')).collect();
        println!("{}", line.trim_end());
    }
    Ok(())
}

/// The direction of each ray of a turn, a column of beams at a time.
fn beam_direction(index: u16) -> Vec3 {
    let pitch = 30.0 * f32::from(index % BEAMS) / f32::from(BEAMS - 1) - 15.0;
    let heading = 360.0 * f32::from(index / BEAMS) / f32::from(COLUMNS);
    Rotation::about([0.0, 1.0, 0.0], heading.to_radians())
        * Rotation::about([0.0, 0.0, 1.0], pitch.to_radians())
        * Vec3::new(1.0, 0.0, 0.0)
}
