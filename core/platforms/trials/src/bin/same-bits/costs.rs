//! The instructions and the stack that each kind of work takes on a board, on the level.

use core::hint::black_box;

use board::{Stack, Stopwatch};
use trailcast::{Baker, Convex, Mover, MoverSettings, PathQuery, Query, Ray, Sweep, Vec3};
use trailcast_trials::{Dice, Files, Level, Memory, Outcome, budget};

use crate::host::print;

pub(crate) fn measure<'a>(files: Files<'a>, mut memory: Memory<'a>) -> Outcome {
    let Level { mesh, scene, navmesh, search } = Level::load(files, &mut memory)?;
    let dice = &mut Dice::new(0, mesh.bounds(), 1.0);
    let up = budget::SETTINGS.up.vector();
    let ground =
        |seed: u32| navmesh.navigator().random_point(seed.into()).unwrap_or_default().position;

    // Each starts a metre above the ground, in any direction.
    let mut ray = |seed: u32, range: f32| {
        Ray::new(ground(seed) + up, [(); 3].map(|()| dice.between(-1.0, 1.0)), range)
    };
    let mut cost = Cost::new("ray");
    for seed in 0..500 {
        let ray = ray(seed, f32::INFINITY)?;
        cost.add(&mut || _ = black_box(mesh.raycast(&ray)));
    }
    cost.print();

    let mut cost = Cost::new("sweep");
    for seed in 0..100 {
        let ray = ray(seed, 10.0)?;
        let sweep =
            Sweep::new(Convex::sphere(ray.origin(), 0.5)?, ray.direction(), ray.max_distance())?;
        cost.add(&mut || _ = black_box(mesh.sweep(&sweep)));
    }
    cost.print();

    let mut cost = Cost::new("stride");
    for seed in 0..20 {
        let mut mover = Mover::new(&MoverSettings::for_agent(0.4, 1.8, 0.4), ground(seed))?;
        let by = (ray(seed, 0.0)?.direction() - up) * 0.1;
        cost.add(&mut || _ = black_box(mover.advance(&scene, &Query::new(), by)));
    }
    cost.print();

    let mut cost = Cost::new("path");
    let mut points = [Vec3::ZERO; 64];
    for seed in 0..100 {
        let query = PathQuery::new(ground(seed), ground(seed + 100)).or_nearest();
        cost.add(&mut || _ = black_box(navmesh.find_path(&query, search, &mut points)));
    }
    cost.print();

    let mut cost = Cost::new("tile");
    let mut baker = Baker::new(&budget::SETTINGS, memory.take(budget::baked::BAKE_SCRATCH_BYTES))?;
    for coord in navmesh.coords().step_by(4) {
        let mut outcome = Ok(());
        cost.add(&mut || outcome = baker.bake(coord, &mesh).map(drop));
        outcome?;
    }
    cost.print();
    Ok(())
}

struct Cost {
    name: &'static str,
    runs: u32,
    instructions: u64,
    stack_bytes: usize,
}

impl Cost {
    fn new(name: &'static str) -> Self {
        Self { name, runs: 0, instructions: 0, stack_bytes: 0 }
    }

    /// Nothing is inlined across this, so the work's frame is all below the paint's edge.
    #[inline(never)]
    fn add(&mut self, work: &mut dyn FnMut()) {
        let stack = Stack::paint();
        let stopwatch = Stopwatch::start();
        black_box(work)();
        self.instructions += u64::from(stopwatch.instructions());
        self.stack_bytes = self.stack_bytes.max(stack.depth_bytes());
        self.runs += 1;
    }

    fn print(&self) {
        let Self { name, runs, instructions, stack_bytes } = self;
        print(format_args!("cost {name} {} {stack_bytes}", instructions / u64::from(*runs)));
    }
}
