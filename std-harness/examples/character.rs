//! A character on the sample level: along a wall, in at the door, up the stairs, over the bridge
//! and down the ramp. It prints each object that it touches for the first time. Run it with `cargo run --example character`.

use anyhow::{Result, ensure};
use trailcast::{Hit, HitBuffer, Mover, MoverSettings, Query, Vec3};
use trailcast_harness::level::sample;

const FRAME_SECONDS: f32 = 1.0 / 60.0;
const WALKING_SPEED: f32 = 4.0;
const GRAVITY: f32 = 9.8;

/// The waypoints, as x and z. The first leg runs into the building's front and slides along it.
const ROUTE: [[f32; 2]; 8] = [
    [7.7, 11.0],
    [3.5, 7.0],
    [3.5, 3.3],
    [15.0, 3.3],
    [17.0, 6.8],
    [32.0, 6.8],
    [32.0, 16.0],
    [32.0, 24.0],
];

fn main() -> Result<()> {
    let level = sample::level();
    let scene = level.scene()?;
    let mut mover = Mover::new(&MoverSettings::for_agent(0.4, 1.8, 0.35), [2.0, 1.0, 14.5])?;
    let mut frames = 0_u16;
    let mut falling_speed = 0.0;
    let mut hits = HitBuffer::new([Hit::EMPTY; 8]);
    let mut is_touched = vec![false; level.objects.len()];

    for [x, z] in ROUTE {
        loop {
            let ahead = Vec3::new(x, mover.position().y, z) - mover.position();
            let Some(heading) = ahead.normalized().filter(|_| ahead.length() > 0.1) else { break };
            falling_speed =
                if mover.is_grounded() { 0.0 } else { falling_speed + GRAVITY * FRAME_SECONDS };
            let velocity = heading * WALKING_SPEED - Vec3::new(0.0, falling_speed, 0.0);
            mover.advance_with_touches(
                &scene,
                &Query::new(),
                velocity * FRAME_SECONDS,
                &mut hits,
            )?;

            frames += 1;
            ensure!(frames < 3600, "stuck at {:?}", mover.position());
            for object in hits.touches().iter().map(|hit| hit.id as usize) {
                if std::mem::replace(&mut is_touched[object], true) {
                    continue;
                }
                let seconds = f32::from(frames) * FRAME_SECONDS;
                let Vec3 { x, y, z } = mover.position();
                println!(
                    "{seconds:5.2} s  at {x:5.2},{y:5.2},{z:5.2}  touched {}",
                    level.objects[object].name
                );
            }
        }
    }
    println!("arrived after {:.2} s", f32::from(frames) * FRAME_SECONDS);
    Ok(())
}
