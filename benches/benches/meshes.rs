//! Sweeps, overlaps and closest points on one mesh or heightfield, beside parry3d.

use std::{hint::black_box, ops::ControlFlow};

use criterion::Criterion;
use fastrand::Rng;
use parry3d::{
    math::{Pose, Vector},
    query::{self, PointQuery, RayCast, ShapeCastOptions},
    shape::{HeightField, HeightFieldCellStatus, Shape as TheirShape, TriMesh},
    utils::Array2,
};
use trailcast::{
    HeightfieldData, Hit, HitBuffer, Mesh, Query, Ray, Scene, SceneSize, Shape, Sweep, Vec3,
};
use trailcast_benches::{
    Contests, criterion, levels, rays,
    solids::{Kind, Solid, direction, pose, vector},
};
use trailcast_harness::level::Level;

const QUESTIONS: usize = 3000;

struct Bench {
    criterion: Criterion,
    contests: Contests,
    /// About a person's size.
    solids: [(Solid, &'static str); 4],
}

/// A mesh for each side, and places and directions near its surface.
struct Ground<'a> {
    name: &'static str,
    ours: &'a Mesh<Vec<u8>>,
    theirs: &'a TriMesh,
    starts: &'a [[Vec3; 2]],
}

fn main() {
    let random = &mut Rng::with_seed(2);
    let solids =
        Kind::ALL.map(|(kind, name)| (Solid::new(kind, Vec3::new(0.4, 0.5, 0.4), random), name));
    let mut bench = Bench { criterion: criterion(), contests: Contests::new("parry"), solids };
    for (name, level) in levels() {
        let (ours, theirs) = (level.mesh().expect("a sound level"), their_mesh(&level));
        let ground =
            Ground { name, ours: &ours, theirs: &theirs, starts: &rays(&level, QUESTIONS) };
        bench.sweeps(&ground, (&Pose::IDENTITY, &theirs), "");
        bench.overlaps(&ground);
        bench.closest_points(&ground);
        bench.tree_against_tree(&ground);
    }
    bench.heightfield(random);
    bench.contests.print();
}

fn their_mesh(level: &Level) -> TriMesh {
    TriMesh::new(
        level.vertices.iter().copied().map(Vector::from_array).collect(),
        level.indices().collect(),
    )
    .expect("a sound level")
}

impl Bench {
    /// `rival` is the shape of parry's that is timed. Answers are checked against its triangle
    /// mesh, since its sweeps pass through some cells of a heightfield.
    fn sweeps(&mut self, ground: &Ground<'_>, rival: (&Pose, &dyn TheirShape), suffix: &str) {
        for ((solid, kind), range) in
            self.solids.iter().flat_map(|solid| [(solid, 1.0), (solid, 10.0)])
        {
            let ours = |&[start, direction]: &[Vec3; 2]| {
                Some(
                    black_box(
                        ground.ours.sweep(&Sweep::new(solid.at(start)?, direction, range).ok()?),
                    )?
                    .distance,
                )
            };
            // Parry would otherwise work out the depth of a start in overlap, which we aren't asked
            // for.
            let options = ShapeCastOptions {
                compute_impact_geometry_on_penetration: false,
                ..ShapeCastOptions::with_max_time_of_impact(range)
            };
            let theirs = |(place, shape): (&Pose, &dyn TheirShape),
                          &[start, direction]: &[Vec3; 2]| {
                let hit = query::cast_shapes(
                    place,
                    Vector::ZERO,
                    shape,
                    &pose(start),
                    vector(direction),
                    &*solid.theirs,
                    options,
                );
                Some(black_box(hit).ok()??.time_of_impact)
            };
            let contest = self.contests.at(&format!("{kind} sweep, {range} m{suffix}"));
            contest.check(ground.name, ground.starts, ours, |start: &_| {
                theirs((&Pose::IDENTITY, ground.theirs), start)
            });
            contest.race(&mut self.criterion, ground.name, ground.starts, ours, |start: &_| {
                theirs(rival, start)
            });
        }
    }

    fn overlaps(&mut self, ground: &Ground<'_>) {
        let size = SceneSize::of([ground.ours]);
        let mut scene = Scene::new(&size, vec![0; size.bytes()]).expect("room");
        scene
            .add_mesh(ground.ours)
            .and_then(|mesh| scene.add_shape(&Shape::new(0, mesh)))
            .expect("room");
        for (solid, kind) in &self.solids {
            let ours = |&[at, _]: &[Vec3; 2]| ground.ours.overlaps(&solid.at(at)?).then_some(1.0);
            let theirs = |&[at, _]: &[Vec3; 2]| {
                query::intersection_test(&Pose::IDENTITY, ground.theirs, &pose(at), &*solid.theirs)
                    .ok()?
                    .intersecting
                    .then_some(1.0)
            };
            self.contests.at(&format!("{kind} overlap")).ask(
                &mut self.criterion,
                ground.name,
                ground.starts,
                ours,
                theirs,
            );

            let ours = |&[at, _]: &[Vec3; 2]| {
                let mut hits = HitBuffer::new([Hit::EMPTY]);
                scene.overlap(&solid.at(at)?, &Query::new().depth(true), &mut hits);
                Some(black_box(hits.touches().first())?.depth)
            };
            let theirs = |&[at, _]: &[Vec3; 2]| {
                Some(
                    -black_box(query::contact(
                        &Pose::IDENTITY,
                        ground.theirs,
                        &pose(at),
                        &*solid.theirs,
                        0.0,
                    ))
                    .ok()??
                    .dist,
                )
            };
            self.contests.at(&format!("{kind} depth")).ask(
                &mut self.criterion,
                ground.name,
                ground.starts,
                ours,
                theirs,
            );
        }
    }

    fn closest_points(&mut self, ground: &Ground<'_>) {
        let ours = |&[point, _]: &[Vec3; 2]| {
            Some(black_box(ground.ours.closest_point(point, f32::INFINITY)).ok()??.distance)
        };
        let theirs = |&[point, _]: &[Vec3; 2]| {
            Some(
                black_box(ground.theirs.project_local_point(vector(point), false))
                    .point
                    .distance(vector(point)),
            )
        };
        self.contests.at("closest point").ask(
            &mut self.criterion,
            ground.name,
            ground.starts,
            ours,
            theirs,
        );
    }

    /// Whether a bush of 76 triangles cuts the level.
    fn tree_against_tree(&mut self, ground: &Ground<'_>) {
        let mut bush = trailcast_harness::sample::level();
        bush.objects.retain(|object| object.name == "foliage_bush");
        let (center, our_bush, their_bush) =
            (bush.bounds().center(), bush.mesh().expect("a mesh"), their_mesh(&bush));
        let ours = |&[at, _]: &[Vec3; 2]| {
            ground
                .ours
                .triangle_pairs(&our_bush, at - center, 0.0, |_| ControlFlow::Break(1.0))
                .ok()?
                .break_value()
        };
        let theirs = |&[at, _]: &[Vec3; 2]| {
            query::intersection_test(
                &Pose::IDENTITY,
                ground.theirs,
                &pose(at - center),
                &their_bush,
            )
            .ok()?
            .intersecting
            .then_some(1.0)
        };
        self.contests.at("mesh against mesh").ask(
            &mut self.criterion,
            ground.name,
            &ground.starts[..QUESTIONS / 4],
            ours,
            theirs,
        );
    }

    fn heightfield(&mut self, random: &mut Rng) {
        const SIDE: usize = 513;
        let height = |x: f32, z: f32| {
            9.0 * (x / 31.0).sin() * (z / 23.0).cos() + (x / 3.0).sin() * (z / 4.0).sin()
        };
        let heights: Vec<f32> = (0..SIDE * SIDE)
            .map(|index| height((index % SIDE) as f32, (index / SIDE) as f32))
            .collect();
        let data = HeightfieldData::new(&heights, SIDE, [1.0; 2]);
        let ours = Mesh::heightfield(&data, vec![0; data.storage_bytes()]).expect("a sound grid");
        println!(
            "heightfield: {:.1} bytes a triangle",
            ours.as_bytes().len() as f64 / ours.triangle_count() as f64
        );

        // Parry's is stored by columns, is centred, and has the other diagonal by default.
        let (by_columns, side) = (
            (0..SIDE * SIDE).map(|index| heights[index % SIDE * SIDE + index / SIDE]),
            (SIDE - 1) as f32,
        );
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
            Some(black_box(ours.raycast(&Ray::new(origin, direction, 100.0).ok()?))?.distance)
        };
        let their_ray = |&[origin, direction]: &[Vec3; 2]| {
            Some(
                black_box(theirs.cast_ray_and_get_normal(
                    &middle,
                    &query::Ray::new(vector(origin), vector(direction)),
                    100.0,
                    false,
                ))?
                .time_of_impact,
            )
        };
        self.contests.at("ray, terrain").ask(
            &mut self.criterion,
            "heightfield",
            &starts,
            our_ray,
            their_ray,
        );
        let corners: Vec<Vector> =
            ours.triangles().flat_map(|(_, corners)| corners.map(vector)).collect();
        let indices = (0..corners.len() as u32 / 3)
            .map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner));
        let as_mesh = TriMesh::new(corners, indices.collect()).expect("a sound grid");
        self.sweeps(
            &Ground { name: "heightfield", ours: &ours, theirs: &as_mesh, starts: &starts },
            (&middle, &theirs),
            ", terrain",
        );
    }
}
