//! Sweeps, overlaps and closest points on one mesh or heightfield, beside parry3d and PhysX.

use std::{hint::black_box, ops::ControlFlow};

use fastrand::Rng;
use parry3d::{
    math::{Pose, Vector},
    query::{
        PointQuery, RayCast, {self},
    },
    shape::{HeightField, HeightFieldCellStatus, TriMesh},
    utils::Array2,
};
use trailcast::{
    HeightfieldData, Hit, HitBuffer, Mesh, Query, Ray, Scene, SceneSize, Shape, Sweep, Vec3,
};
#[cfg(feature = "physx-calls")]
use trailcast_benches::peers::physx;
use trailcast_benches::{
    Agreement, Bench, Entrants, OURS, levels,
    peers::parry::{
        pose, vector, {self},
    },
    rays,
    solids::{Kind, Solid, direction},
};
use trailcast_harness::level::Level;

const QUESTIONS: usize = 3000;
const RANGES: [f32; 2] = [1.0, 10.0];

/// A place and a direction.
type Start = [Vec3; 2];

/// A mesh for each entrant, and starts near its surface.
struct Ground<'a> {
    bench: &'a mut Bench,
    name: &'static str,
    starts: &'a [Start],
    ours: &'a Mesh<Vec<u8>>,
    parry: &'a TriMesh,
    #[cfg(feature = "physx-calls")]
    physx: &'a physx::Mesh,
}

fn main() {
    let bench = &mut Bench::default();
    let random = &mut Rng::with_seed(2);
    // About a person's size.
    let solids =
        Kind::ALL.map(|(kind, name)| (Solid::new(kind, Vec3::new(0.4, 0.5, 0.4), random), name));
    for (name, level) in levels() {
        let mut ground = Ground {
            bench,
            name,
            starts: &rays(&level, QUESTIONS),
            ours: &level.mesh().expect("a sound level"),
            parry: &parry_mesh(&level),
            #[cfg(feature = "physx-calls")]
            physx: &physx::Mesh::new(&level.vertices, &level.indices().collect::<Vec<_>>()),
        };
        for (solid, kind) in &solids {
            ground.sweeps(solid, kind);
            ground.overlaps(solid, kind);
            ground.depths(solid, kind);
        }
        ground.closest_points();
        ground.tree_against_tree();
    }
    heightfield(bench, &solids, random);
}

fn parry_mesh(level: &Level) -> TriMesh {
    parry::mesh(&level.vertices, &level.indices().collect::<Vec<_>>())
}

fn sweep(
    mesh: &Mesh<Vec<u8>>,
    solid: &Solid,
    &[start, direction]: &Start,
    range: f32,
) -> Option<f32> {
    Some(
        black_box(&mesh.sweep(&Sweep::new(solid.at(start)?, direction, range).ok()?))
            .as_ref()?
            .distance,
    )
}

impl Ground<'_> {
    fn ask(&mut self, work: &str, starts: &[Start], entrants: &Entrants<'_, Start>) {
        self.bench.ask([&format!("mesh: {work}"), self.name], Agreement::SOLIDS, starts, entrants);
    }

    /// PhysX, which comes last, takes no part with a hull.
    fn ask_of(
        &mut self,
        solid: &Solid,
        work: &str,
        starts: &[Start],
        entrants: &Entrants<'_, Start>,
    ) {
        self.ask(work, starts, if solid.kind == Kind::Hull { &entrants[..2] } else { entrants });
    }

    /// They start clear of the mesh, since PhysX misses an overlap that a capsule is leaving.
    fn sweeps(&mut self, solid: &Solid, kind: &str) {
        let Self {
            ours,
            parry,
            #[cfg(feature = "physx-calls")]
            physx,
            ..
        } = *self;
        let is_clear = |&[at, _]: &Start| solid.at(at).is_some_and(|solid| !ours.overlaps(&solid));
        let starts: Vec<Start> = self.starts.iter().copied().filter(is_clear).collect();
        for range in RANGES {
            self.ask_of(
                solid,
                &format!("{kind} sweep of {range}"),
                &starts,
                &[
                    (OURS, &|start: &_| sweep(ours, solid, start, range)),
                    ("parry", &|start: &_| {
                        parry::sweep((&Pose::IDENTITY, parry), solid, start, range)
                    }),
                    #[cfg(feature = "physx-calls")]
                    ("PhysX", &|&[start, direction]: &Start| {
                        physx.sweep(&physx::Solid::new(solid, start)?, direction, range)
                    }),
                ],
            );
        }
    }

    fn overlaps(&mut self, solid: &Solid, kind: &str) {
        let Self {
            ours,
            parry,
            #[cfg(feature = "physx-calls")]
            physx,
            ..
        } = *self;
        self.ask_of(
            solid,
            &format!("{kind} overlap"),
            self.starts,
            &[
                (OURS, &|&[at, _]: &Start| ours.overlaps(&solid.at(at)?).then_some(1.0)),
                ("parry", &|&[at, _]: &Start| {
                    parry::overlaps((&Pose::IDENTITY, parry), solid, at).then_some(1.0)
                }),
                #[cfg(feature = "physx-calls")]
                ("PhysX", &|&[at, _]: &Start| {
                    physx.overlaps(&physx::Solid::new(solid, at)?).then_some(1.0)
                }),
            ],
        );
    }

    fn depths(&mut self, solid: &Solid, kind: &str) {
        let size = SceneSize::of([self.ours]);
        let parry = self.parry;
        let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).expect("room");
        scene
            .add_mesh(self.ours)
            .and_then(|mesh| scene.add_shape(&Shape::new(0, mesh)))
            .expect("room");
        let ours = |&[at, _]: &Start| {
            let mut hits = HitBuffer::new([Hit::EMPTY]);
            scene.overlap(&solid.at(at)?, &Query::new().depth(true), &mut hits);
            Some(black_box(hits.touches().first())?.depth)
        };
        let theirs = |&[at, _]: &Start| parry::depth((&Pose::IDENTITY, parry), solid, at);
        self.ask(&format!("{kind} depth"), self.starts, &[(OURS, &ours), ("parry", &theirs)]);
    }

    fn closest_points(&mut self) {
        let Self { ours, parry, .. } = *self;
        let ours = |&[point, _]: &Start| {
            Some(black_box(ours.closest_point(point, f32::INFINITY)).ok()??.distance)
        };
        let theirs = |&[point, _]: &Start| {
            Some(
                black_box(parry.project_local_point(vector(point), false))
                    .point
                    .distance(vector(point)),
            )
        };
        self.ask("closest point", self.starts, &[(OURS, &ours), ("parry", &theirs)]);
    }

    /// Whether a bush of 76 triangles cuts the level.
    fn tree_against_tree(&mut self) {
        let Self { ours, parry, .. } = &*self;
        let mut bush = trailcast_harness::level::sample::level();
        bush.objects.retain(|object| &*object.name == "foliage_bush");
        let center = bush.bounds().center();
        let our_bush = bush.mesh().expect("a mesh");
        let their_bush = parry_mesh(&bush);
        let ours = |&[at, _]: &Start| {
            ours.triangle_pairs(&our_bush, at - center, 0.0, |_| ControlFlow::Break(1.0))
                .ok()?
                .break_value()
        };
        let theirs = |&[at, _]: &Start| {
            let test =
                query::intersection_test(&Pose::IDENTITY, *parry, &pose(at - center), &their_bush);
            test.ok()?.intersecting.then_some(1.0)
        };
        let starts = &self.starts[..QUESTIONS / 4];
        self.bench.ask(
            ["mesh: another mesh", self.name],
            Agreement::SOLIDS,
            starts,
            &[(OURS, &ours), ("parry", &theirs)],
        );
    }
}

fn heightfield(bench: &mut Bench, solids: &[(Solid, &str)], random: &mut Rng) {
    const SIDE: usize = 513;
    let height = |x: f32, z: f32| {
        9.0 * (x / 31.0).sin() * (z / 23.0).cos() + (x / 3.0).sin() * (z / 4.0).sin()
    };
    let heights: Vec<f32> = (0..SIDE * SIDE)
        .map(|index| height((index % SIDE) as f32, (index / SIDE) as f32))
        .collect();
    let data = HeightfieldData::new(&heights, SIDE, [1.0; 2]);
    let ours = Mesh::heightfield(&data, vec![0; data.storage_bytes()]).expect("a sound grid");
    let bytes = ours.as_bytes().len() as f64 / ours.triangle_count() as f64;
    bench.note("terrain: bytes a triangle", "hills", OURS, bytes);

    // Parry's is stored by columns, is centred, and has the other diagonal by default.
    let by_columns = (0..SIDE * SIDE).map(|index| heights[index % SIDE * SIDE + index / SIDE]);
    let side = (SIDE - 1) as f32;
    let mut theirs = HeightField::new(
        Array2::new(SIDE, SIDE, by_columns.collect()),
        Vector::new(side, 1.0, side),
    );
    (0..(SIDE - 1).pow(2)).for_each(|cell| {
        theirs.set_cell_status(
            cell / (SIDE - 1),
            cell % (SIDE - 1),
            HeightFieldCellStatus::ZIGZAG_SUBDIVISION,
        );
    });
    let middle = pose([0.5 * side, 0.0, 0.5 * side]);

    let start = |_| {
        let (x, z) = (side * random.f32(), side * random.f32());
        [Vec3::new(x, height(x, z) + 0.2 + 1.8 * random.f32(), z), direction(random)]
    };
    let starts: Vec<[Vec3; 2]> = (0..QUESTIONS).map(start).collect();
    let our_ray = |&[origin, direction]: &[Vec3; 2]| {
        Some(black_box(&ours.raycast(&Ray::new(origin, direction, 100.0).ok()?)).as_ref()?.distance)
    };
    let their_ray = |ray: &Start| {
        Some(
            black_box(&theirs.cast_ray_and_get_normal(&middle, &parry::ray(ray), 100.0, false))
                .as_ref()?
                .time_of_impact,
        )
    };
    bench.ask(
        ["terrain: ray", "hills"],
        Agreement::SOLIDS,
        &starts,
        &[(OURS, &our_ray), ("parry", &their_ray)],
    );

    // Parry's sweeps pass through some cells of a heightfield, so the answers are checked
    // against its triangle mesh.
    let corners: Vec<Vector> =
        ours.triangles().flat_map(|(_, corners)| corners.map(vector)).collect();
    let indices =
        (0..corners.len() as u32 / 3).map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner));
    let as_mesh = TriMesh::new(corners, indices.collect()).expect("a sound grid");
    for ((solid, kind), range) in solids.iter().flat_map(|solid| RANGES.map(|range| (solid, range)))
    {
        let work = format!("terrain: {kind} sweep of {range}");
        let ours = |start: &_| sweep(&ours, solid, start, range);
        let on_mesh = |start: &_| parry::sweep((&Pose::IDENTITY, &as_mesh), solid, start, range);
        let on_field = |start: &_| parry::sweep((&middle, &theirs), solid, start, range);
        Agreement::SOLIDS.check(&work, &starts, &[(OURS, &ours), ("parry", &on_mesh)]);
        bench.race([&work, "hills"], &starts, &[(OURS, &ours), ("parry", &on_field)]);
    }
}
