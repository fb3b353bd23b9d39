//! Times sweeps, overlaps and closest points on one mesh or heightfield, beside parry3d and PhysX.

use std::{hint::black_box, ops::ControlFlow};

use fastrand::Rng;
use parry3d::{
    math::{Pose, Vector},
    query::{self, PointQuery, RayCast},
    shape::{HeightField, HeightFieldCellStatus, TriMesh},
    utils::Array2,
};
use trailcast::{
    HeightfieldData, Hit, HitBuffer, Mesh, Query, Ray, Scene, SceneSize, Shape, Sweep, Vec3,
};
#[cfg(feature = "physx-calls")]
use trailcast_benches::peers::physx;
use trailcast_benches::{
    Agreement, Bench, Implementations, OURS, levels,
    peers::parry::{self, pose, vector},
    random_rays,
    solids::{Solid, SolidKind, random_direction},
};
use trailcast_std::Level;

const QUERY_COUNT: usize = 3000;
const RANGES: [f32; 2] = [1.0, 10.0];

/// A query's origin and direction.
type QueryStart = [Vec3; 2];

/// One level's mesh in each library, and query origins near its surface.
struct MeshBench<'a> {
    bench: &'a mut Bench,
    name: &'static str,
    starts: &'a [QueryStart],
    ours: &'a Mesh<Vec<u8>>,
    parry: &'a TriMesh,
    #[cfg(feature = "physx-calls")]
    physx: &'a physx::PhysxMesh,
}

fn main() {
    let bench = &mut Bench::default();
    let rng = &mut Rng::with_seed(2);
    // The solids are about the size of a person.
    let solids =
        SolidKind::ALL.map(|(kind, name)| (Solid::new(kind, Vec3::new(0.4, 0.5, 0.4), rng), name));
    for (name, level) in levels() {
        let mut mesh_bench = MeshBench {
            bench,
            name,
            starts: &random_rays(&level, QUERY_COUNT),
            ours: &level.mesh().expect("a sound level"),
            parry: &parry_mesh(&level),
            #[cfg(feature = "physx-calls")]
            physx: &physx::PhysxMesh::new(&level.vertices, &level.indices().collect::<Vec<_>>()),
        };
        for (solid, kind) in &solids {
            mesh_bench.sweeps(solid, kind);
            mesh_bench.overlaps(solid, kind);
            mesh_bench.depths(solid, kind);
        }
        mesh_bench.closest_points();
        mesh_bench.mesh_against_mesh();
    }
    heightfield(bench, &solids, rng);
}

fn parry_mesh(level: &Level) -> TriMesh {
    parry::mesh(&level.vertices, &level.indices().collect::<Vec<_>>())
}

fn sweep(
    mesh: &Mesh<Vec<u8>>,
    solid: &Solid,
    &[start, direction]: &QueryStart,
    range: f32,
) -> Option<f32> {
    Some(
        black_box(&mesh.sweep(&Sweep::new(solid.at(start)?, direction, range).ok()?))
            .as_ref()?
            .distance,
    )
}

impl MeshBench<'_> {
    fn compare(
        &mut self,
        benchmark: &str,
        starts: &[QueryStart],
        implementations: &Implementations<'_, QueryStart>,
    ) {
        self.bench.compare_queries(
            [&format!("mesh: {benchmark}"), self.name],
            Agreement::SOLIDS,
            starts,
            implementations,
        );
    }

    /// Like `compare`, but leaves out PhysX, the third implementation, if `solid` is a hull.
    fn compare_for_solid(
        &mut self,
        solid: &Solid,
        benchmark: &str,
        starts: &[QueryStart],
        implementations: &Implementations<'_, QueryStart>,
    ) {
        self.compare(
            benchmark,
            starts,
            if solid.kind == SolidKind::Hull { &implementations[..2] } else { implementations },
        );
    }

    /// Sweeps start clear of the mesh, since PhysX misses an initial overlap that a capsule is
    /// leaving.
    fn sweeps(&mut self, solid: &Solid, kind: &str) {
        let Self {
            ours,
            parry,
            #[cfg(feature = "physx-calls")]
            physx,
            ..
        } = *self;
        let is_clear = |&[position, _]: &QueryStart| {
            solid.at(position).is_some_and(|solid| !ours.overlaps(&solid))
        };
        let starts: Vec<QueryStart> = self.starts.iter().copied().filter(is_clear).collect();
        for range in RANGES {
            self.compare_for_solid(
                solid,
                &format!("{kind} sweep of {range}"),
                &starts,
                &[
                    (OURS, &|start: &_| sweep(ours, solid, start, range)),
                    ("parry", &|start: &_| {
                        parry::sweep((&Pose::IDENTITY, parry), solid, start, range)
                    }),
                    #[cfg(feature = "physx-calls")]
                    ("PhysX", &|&[start, direction]: &QueryStart| {
                        physx.sweep(&physx::PhysxSolid::new(solid, start)?, direction, range)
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
        self.compare_for_solid(
            solid,
            &format!("{kind} overlap"),
            self.starts,
            &[
                (OURS, &|&[position, _]: &QueryStart| {
                    ours.overlaps(&solid.at(position)?).then_some(1.0)
                }),
                ("parry", &|&[position, _]: &QueryStart| {
                    parry::overlaps((&Pose::IDENTITY, parry), solid, position).then_some(1.0)
                }),
                #[cfg(feature = "physx-calls")]
                ("PhysX", &|&[position, _]: &QueryStart| {
                    physx.overlaps(&physx::PhysxSolid::new(solid, position)?).then_some(1.0)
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
        let ours = |&[position, _]: &QueryStart| {
            let mut hits = HitBuffer::new([Hit::EMPTY]);
            scene.overlap(&solid.at(position)?, &Query::new().depth(true), &mut hits);
            Some(black_box(hits.touches().first())?.depth)
        };
        let theirs =
            |&[position, _]: &QueryStart| parry::depth((&Pose::IDENTITY, parry), solid, position);
        // Our timed query goes on to lead out of the whole mesh, which parry can't do. So the
        // answers that are compared are the deepest triangle's.
        let deepest = |&[position, _]: &QueryStart| {
            let mut hits = HitBuffer::new([Hit::EMPTY; 512]);
            let query = Query::new().depth(true).every_crossing(true);
            scene.overlap(&solid.at(position)?, &query, &mut hits);
            assert!(!hits.overflow(), "the solid overlaps too many triangles");
            hits.touches().iter().map(|hit| hit.depth).reduce(f32::max)
        };
        let title = format!("mesh: {kind} depth");
        let answers: &Implementations<'_, QueryStart> = &[(OURS, &deepest), ("parry", &theirs)];
        Agreement::SOLIDS.check(&format!("{title} on {}", self.name), self.starts, answers);
        let timed: &Implementations<'_, QueryStart> = &[(OURS, &ours), ("parry", &theirs)];
        self.bench.time_queries([&title, self.name], self.starts, timed);
    }

    fn closest_points(&mut self) {
        let Self { ours, parry, .. } = *self;
        let ours = |&[point, _]: &QueryStart| {
            Some(black_box(ours.closest_point(point, f32::INFINITY)).ok()??.distance)
        };
        let theirs = |&[point, _]: &QueryStart| {
            Some(
                black_box(parry.project_local_point(vector(point), false))
                    .point
                    .distance(vector(point)),
            )
        };
        self.compare("closest point", self.starts, &[(OURS, &ours), ("parry", &theirs)]);
    }

    /// Times the test of whether a bush of 76 triangles intersects the level.
    fn mesh_against_mesh(&mut self) {
        let Self { ours, parry, .. } = &*self;
        let mut bush = trailcast_harness::level::sample::level();
        bush.objects.retain(|object| &*object.name == "foliage_bush");
        let center = bush.bounds().center();
        let our_bush = bush.mesh().expect("a mesh");
        let their_bush = parry_mesh(&bush);
        let ours = |&[position, _]: &QueryStart| {
            ours.triangle_pairs(&our_bush, position - center, 0.0, |_| ControlFlow::Break(1.0))
                .ok()?
                .break_value()
        };
        let theirs = |&[position, _]: &QueryStart| {
            let test = query::intersection_test(
                &Pose::IDENTITY,
                *parry,
                &pose(position - center),
                &their_bush,
            );
            test.ok()?.intersecting.then_some(1.0)
        };
        let starts = &self.starts[..QUERY_COUNT / 4];
        self.bench.compare_queries(
            ["mesh: another mesh", self.name],
            Agreement::SOLIDS,
            starts,
            &[(OURS, &ours), ("parry", &theirs)],
        );
    }
}

fn heightfield(bench: &mut Bench, solids: &[(Solid, &str)], rng: &mut Rng) {
    // The grid is square.
    const COLUMNS: usize = 513;
    let height = |x: f32, z: f32| {
        9.0 * (x / 31.0).sin() * (z / 23.0).cos() + (x / 3.0).sin() * (z / 4.0).sin()
    };
    let heights: Vec<f32> = (0..COLUMNS * COLUMNS)
        .map(|index| height((index % COLUMNS) as f32, (index / COLUMNS) as f32))
        .collect();
    let data = HeightfieldData::new(&heights, COLUMNS, [1.0; 2]);
    let ours = Mesh::heightfield(&data, vec![0; data.storage_bytes()]).expect("a sound grid");
    let bytes = ours.as_bytes().len() as f64 / ours.triangle_count() as f64;
    bench.record("terrain: bytes a triangle", "hills", OURS, bytes);

    // Parry's heightfield is column-major and centred, and by default splits cells along the other
    // diagonal.
    let by_columns =
        (0..COLUMNS * COLUMNS).map(|index| heights[index % COLUMNS * COLUMNS + index / COLUMNS]);
    let side = (COLUMNS - 1) as f32;
    let mut theirs = HeightField::new(
        Array2::new(COLUMNS, COLUMNS, by_columns.collect()),
        Vector::new(side, 1.0, side),
    );
    (0..(COLUMNS - 1).pow(2)).for_each(|cell| {
        theirs.set_cell_status(
            cell / (COLUMNS - 1),
            cell % (COLUMNS - 1),
            HeightFieldCellStatus::ZIGZAG_SUBDIVISION,
        );
    });
    let center = pose([0.5 * side, 0.0, 0.5 * side]);

    let start = |_| {
        let x = side * rng.f32();
        let z = side * rng.f32();
        [Vec3::new(x, height(x, z) + 0.2 + 1.8 * rng.f32(), z), random_direction(rng)]
    };
    let starts: Vec<[Vec3; 2]> = (0..QUERY_COUNT).map(start).collect();
    let our_ray = |&[origin, direction]: &[Vec3; 2]| {
        Some(black_box(&ours.raycast(&Ray::new(origin, direction, 100.0).ok()?)).as_ref()?.distance)
    };
    let their_ray = |ray: &QueryStart| {
        Some(
            black_box(&theirs.cast_ray_and_get_normal(&center, &parry::ray(ray), 100.0, false))
                .as_ref()?
                .time_of_impact,
        )
    };
    bench.compare_queries(
        ["terrain: ray", "hills"],
        Agreement::SOLIDS,
        &starts,
        &[(OURS, &our_ray), ("parry", &their_ray)],
    );

    // Parry's sweeps pass through some cells of a heightfield, so the answers are checked
    // against its triangle mesh.
    let vertices: Vec<Vector> =
        ours.triangles().flat_map(|(_, vertices)| vertices.map(vector)).collect();
    let indices = (0..vertices.len() as u32 / 3)
        .map(|triangle| [0, 1, 2].map(|vertex| 3 * triangle + vertex));
    let as_mesh = TriMesh::new(vertices, indices.collect()).expect("a sound grid");
    for ((solid, kind), range) in solids.iter().flat_map(|solid| RANGES.map(|range| (solid, range)))
    {
        let benchmark = format!("terrain: {kind} sweep of {range}");
        let ours = |start: &_| sweep(&ours, solid, start, range);
        let on_mesh = |start: &_| parry::sweep((&Pose::IDENTITY, &as_mesh), solid, start, range);
        let on_field = |start: &_| parry::sweep((&center, &theirs), solid, start, range);
        Agreement::SOLIDS.check(&benchmark, &starts, &[(OURS, &ours), ("parry", &on_mesh)]);
        bench.time_queries([&benchmark, "hills"], &starts, &[(OURS, &ours), ("parry", &on_field)]);
    }
}
