//! A hunter chases its prey across the sample level: through a door that shuts and opens again, up the
//! stairs, over a gap and down a drop. Run it with `cargo run --example chase`.

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use trailcast::{
    Aabb, BakeSettings, Corridor, DEFAULT_FLAGS, FollowerStatus, LinkKind, Mover, MoverSettings,
    PathFollower, PathQuery, Query, Scene, TileSet, UpAxis, Vec3, Volume, WithVolumes,
};
use trailcast_harness::level::sample;
use trailcast_std::{LoadedNavMesh, navmesh::load_all};

const FRAME_SECONDS: f32 = 1.0 / 60.0;
const GRAVITY: f32 = 9.8;
const RADIUS: f32 = 0.4;
const HEIGHT: f32 = 1.8;
const CLIMB: f32 = 0.4;

/// The tag of the building's doorway.
const DOOR: u32 = 1;
/// When the door is shut, from just after the prey is through it.
const SHUT_SECONDS: Range<f32> = 1.8..3.3;
/// The prey runs to each in turn: into the building, up to the perch, and into the courtyard.
const HIDEOUTS: [[f32; 3]; 3] = [[7.7, 0.0, 9.0], [23.0, 3.6, 12.3], [22.0, 0.0, 18.5]];

/// A body, and the follower that steers it.
struct Runner {
    mover: Mover,
    follower: PathFollower<Vec<u8>>,
    speed: f32,
    falling_speed: f32,
    /// What is left of the way of the link that it is on, with the next point last.
    flight: Vec<Vec3>,
    links_taken: Vec<LinkKind>,
}

impl Runner {
    fn new(position: [f32; 3], speed: f32) -> Result<Self> {
        Ok(Self {
            mover: Mover::new(&MoverSettings::for_agent(RADIUS, HEIGHT, CLIMB), position)?,
            follower: PathFollower::new(vec![0; Corridor::storage_bytes(64)])?,
            speed,
            falling_speed: 0.0,
            flight: Vec::new(),
            links_taken: Vec::new(),
        })
    }

    /// Runs towards `target` for one frame.
    fn run(
        &mut self,
        scene: &Scene<Vec<u8>>,
        navmesh: &LoadedNavMesh,
        target: Vec3,
        scratch: &mut [u8],
    ) -> Result<FollowerStatus> {
        let query = PathQuery::new(self.mover.position(), target).or_nearest();
        let heading = self.follower.steer(&navmesh.navigator(), &query, scratch)?;
        if let FollowerStatus::OnLink(id) = heading.status
            && self.flight.is_empty()
            && let Some(link) = navmesh.link(id)
        {
            self.flight.extend(link.way(UpAxis::Y).into_iter().flatten().rev());
            self.links_taken.push(link.kind());
        }
        if !self.flight.is_empty() {
            self.fly()?;
            return Ok(heading.status);
        }

        let gained = self.falling_speed + GRAVITY * FRAME_SECONDS;
        self.falling_speed = if self.mover.is_grounded() { 0.0 } else { gained };
        let fall = Vec3::new(0.0, -self.falling_speed * FRAME_SECONDS, 0.0);
        self.mover.advance(
            scene,
            &Query::new(),
            heading.step(self.speed * FRAME_SECONDS) + fall,
        )?;
        Ok(heading.status)
    }

    /// Goes on along a link's way for one frame. The way is known to be clear, so it needs no sweeps.
    fn fly(&mut self) -> Result<()> {
        let mut feet = self.mover.position();
        let mut left = self.speed * FRAME_SECONDS;
        while let Some(next) = self.flight.pop_if(|next| feet.distance(*next) <= left) {
            left -= feet.distance(next);
            feet = next;
        }
        if let Some(&next) = self.flight.last() {
            feet = feet.lerp(next, left / feet.distance(next));
        }
        Ok(self.mover.teleport(feet)?)
    }
}

fn bake(scene: &Scene<Vec<u8>>) -> Result<LoadedNavMesh> {
    let doorway = Aabb::new([6.0, -0.5, 12.6], [9.4, 1.0, 13.0]);
    let doors = [Volume::cuboid(doorway).with_tag(DOOR).grown()];
    let mut settings = BakeSettings::for_agent(RADIUS, HEIGHT, CLIMB);
    settings.max_drop = 4.0;
    settings.max_jump_length = 2.5;
    let level = WithVolumes::new(scene, &doors);
    let tiles = TileSet::bake(&settings, &level, &scene.bounds(), Vec::new(), &mut Vec::new())?;
    load_all(tiles)
}

fn main() -> Result<()> {
    let scene = sample::level().scene()?;
    let mut navmesh = bake(&scene)?;
    let mut scratch = vec![0; navmesh.search_scratch_bytes()];
    let mut prey = Runner::new([7.0, 0.0, 17.0], 3.0)?;
    let mut hunter = Runner::new([2.0, 0.0, 24.0], 3.8)?;
    let mut hideout = 0;
    let mut has_come_indoors = false;

    for frame in 0..3600_u16 {
        let seconds = f32::from(frame) * FRAME_SECONDS;
        let status = prey.run(&scene, &navmesh, HIDEOUTS[hideout].into(), &mut scratch)?;
        // It feels safe on the perch until the hunter has jumped too.
        let feels_safe = hideout == 1 && hunter.links_taken.is_empty();
        if status == FollowerStatus::Arrived && !feels_safe && hideout + 1 < HIDEOUTS.len() {
            hideout += 1;
        }
        let is_shut = SHUT_SECONDS.contains(&seconds);
        navmesh.set_flags(DOOR, if is_shut { 0 } else { DEFAULT_FLAGS })?;

        let status = hunter.run(&scene, &navmesh, prey.mover.position(), &mut scratch)?;
        let Vec3 { x, y, z } = hunter.mover.position();
        has_come_indoors |= x < 18.0 && y < 1.0 && z < 12.0;
        if frame % 60 == 0 {
            let left = hunter.follower.corridor().distance_left(&navmesh.navigator())?;
            println!("{seconds:5.2} s  at {x:5.2},{y:5.2},{z:5.2}  {status:?}, {left:.1} m to go");
        }
        if status == FollowerStatus::Arrived {
            let gap = hunter.mover.position().distance(prey.mover.position());
            ensure!(gap < 2.5 * RADIUS, "it stopped {gap} from its prey");
            ensure!(has_come_indoors, "it didn't go through the door");
            let taken = &hunter.links_taken;
            ensure!(*taken == [LinkKind::Jump, LinkKind::Drop], "it took the links {taken:?}");
            let plans = hunter.follower.plans();
            println!("caught after {seconds:.2} s, with {plans} plans in {frame} frames");
            return Ok(());
        }
    }
    bail!("the prey got away; the hunter is at {:?}", hunter.mover.position())
}
