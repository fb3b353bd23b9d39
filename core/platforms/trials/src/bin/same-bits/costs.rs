//! Measures the instructions and the stack that each kind of work takes on a board, on the level.

use core::hint::black_box;

use board::{Stack, Stopwatch};
use trailcast::{Baker, Convex, Mover, MoverSettings, PathQuery, Query, Ray, Sweep, Vec3};
use trailcast_trials::{Arena, InputRng, Level, LevelFiles, TrialResult, budget};

use crate::host::print;

pub(crate) fn measure<'a>(files: LevelFiles<'a>, mut memory: Arena<'a>) -> TrialResult {
    let Level { mesh, scene, navmesh, search } = Level::load(files, &mut memory)?;
    let rng = &mut InputRng::new(0, mesh.bounds(), 1.0);
    let up = budget::SETTINGS.up.vector();
    let navmesh_point =
        |seed: u32| navmesh.navigator().random_point(seed.into()).unwrap_or_default().position;

    // Each ray starts a metre above the navmesh, in a random direction.
    let mut ray = |seed: u32, range: f32| {
        Ray::new(navmesh_point(seed) + up, [(); 3].map(|()| rng.between(-1.0, 1.0)), range)
    };
    let mut meter = CostMeter::new("ray");
    for seed in 0..500 {
        let ray = ray(seed, f32::INFINITY)?;
        meter.measure(&mut || _ = black_box(mesh.raycast(&ray)));
    }
    meter.print();

    let mut meter = CostMeter::new("sweep");
    for seed in 0..100 {
        let ray = ray(seed, 10.0)?;
        let sweep =
            Sweep::new(Convex::sphere(ray.origin(), 0.5)?, ray.direction(), ray.max_distance())?;
        meter.measure(&mut || _ = black_box(mesh.sweep(&sweep)));
    }
    meter.print();

    let mut meter = CostMeter::new("mover-step");
    for seed in 0..20 {
        let mut mover = Mover::new(&MoverSettings::for_agent(0.4, 1.8, 0.4), navmesh_point(seed))?;
        let displacement = (ray(seed, 0.0)?.direction() - up) * 0.1;
        meter.measure(&mut || _ = black_box(mover.advance(&scene, &Query::new(), displacement)));
    }
    meter.print();

    let mut meter = CostMeter::new("path");
    let mut points = [Vec3::ZERO; 64];
    for seed in 0..100 {
        let query = PathQuery::new(navmesh_point(seed), navmesh_point(seed + 100)).or_nearest();
        meter.measure(&mut || _ = black_box(navmesh.find_path(&query, search, &mut points)));
    }
    meter.print();

    // In the least scratch a tile is rasterised in narrow strips, and its walls are taken in parts.
    let least = budget::baked::BAKE_SCRATCH_BYTES;
    let scratch = memory.alloc(2 * least);
    for (name, bytes) in [("tile", 2 * least), ("tight-tile", least)] {
        let mut meter = CostMeter::new(name);
        let mut baker = Baker::new(&budget::SETTINGS, &mut scratch[..bytes])?;
        for coord in navmesh.coords().step_by(4) {
            let mut outcome = Ok(());
            meter.measure(&mut || outcome = baker.bake(coord, &mesh).map(drop));
            outcome?;
        }
        meter.print();
    }
    Ok(())
}

struct CostMeter {
    name: &'static str,
    runs: u32,
    instructions: u64,
    stack_bytes: usize,
}

impl CostMeter {
    fn new(name: &'static str) -> Self {
        Self { name, runs: 0, instructions: 0, stack_bytes: 0 }
    }

    /// Measures one run. Nothing is inlined across this call, so all of `work`'s stack is painted.
    #[inline(never)]
    fn measure(&mut self, work: &mut dyn FnMut()) {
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
