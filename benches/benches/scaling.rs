//! Measures how costs grow with ten times the triangles, the shapes, the walkable area, the links,
//! the volumes, the storeys or the area rules.
//!
//! Builds and bakes are timed for the same amount of input: ten small ones against one large.

use std::hint::black_box;

use fastrand::Rng;
use trailcast::{
    Aabb, Area, BakeSettings, Link, NavMesh, NavMeshSize, Query, Ray, TileSet, Triangle, Vec3,
    Volume, WithVolumes,
};
use trailcast_benches::{
    Bench, Implementation, bake_level, is_timing, random_rays,
    scene_description::SceneDescription,
    solids::{SolidKind, random_direction},
    town,
};
use trailcast_std::{
    Level,
    annotations::{Annotations, AreaRule, AreaValue},
    bake::source::LevelSource,
    level::Object,
};

const SIZES: [&str; 2] = ["small", "ten times"];
const RAY_COUNT: usize = 20_000;

fn main() {
    let mut bench = Bench::default();
    scale_towns(&mut bench);
    scale_scenes(&mut bench);
    scale_links_and_volumes(&mut bench);
    scale_storeys(&mut bench);
    scale_rules(&mut bench);
}

/// A level of square floors, each an object that is named for its number.
fn floors(side: f32, corners: impl Iterator<Item = Vec3>) -> Level {
    let mut level = Level::default();
    for (number, corner) in (0_u32..).zip(corners) {
        let offsets = [[0., 0., 0.], [0., 0., side], [side, 0., side], [side, 0., 0.]];
        level.vertices.extend(offsets.map(|offset| (corner + Vec3::from(offset)).to_array()));
        let triangles = [[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|at| 4 * number + at));
        let name = format!("floor {number}").into();
        level.objects.push(Object { name, triangles: triangles.into(), ..Object::default() });
    }
    level
}

fn scale_storeys(bench: &mut Bench) {
    let towers = if is_timing() { [10, 100] } else { [1, 10] }.map(|storeys: u8| {
        floors(50.0, (0..storeys).map(|storey| Vec3::new(0.0, 3.0 * f32::from(storey), 0.0)))
    });
    time_builds(bench, ["growth with storeys", "tower"], |size| {
        drop(black_box(bake_level(&towers[size], 1)));
    });
}

/// Ten times the objects and ten times the rules, so matching each against each would show.
fn scale_rules(bench: &mut Bench) {
    let inputs = if is_timing() { [100, 1000] } else { [1, 10] }.map(|rules: u16| {
        let rule = |number: u16| AreaRule {
            object: format!("floor {number}?").parse().ok(),
            material: None,
            area: AreaValue(Area::new(1).expect("a sound area")),
        };
        let level = floors(1.0, (0..10 * rules).map(|at| Vec3::new(at.into(), 0.0, 0.0)));
        (level, Annotations { areas: (0..rules).map(rule).collect(), ..Annotations::default() })
    });
    time_builds(bench, ["growth with rules", "floors"], |size| {
        black_box(LevelSource::new(&inputs[size].0, &inputs[size].1).expect("a sound level"));
    });
}

fn scale_towns(bench: &mut Bench) {
    let towns = if is_timing() { [5, 16] } else { [1, 3] }.map(town);
    time_builds(bench, ["growth of a build", "town"], |size| drop(black_box(towns[size].mesh())));
    time_builds(bench, ["growth of a bake", "town"], |size| {
        drop(black_box(bake_level(&towns[size], 1)));
    });
    for (size, town) in SIZES.iter().zip(&towns) {
        bench.record(
            "growth of bake scratch, KiB",
            "town",
            size,
            bake_level(town, 1).scratch_peak_bytes as f64 / 1024.0,
        );
    }
    let [small, large] = towns.map(|town| {
        let mesh = town.mesh().expect("a sound level");
        let rays = random_rays(&town, RAY_COUNT);
        move |&index: &usize| {
            let [origin, direction] = rays[index];
            Some(black_box(mesh.raycast(&Ray::new(origin, direction, 1e4).ok()?))?.distance)
        }
    });
    time_raycasts(bench, "town", [&small, &large]);
}

fn scale_scenes(bench: &mut Bench) {
    let shapes = if is_timing() { [10_000, 100_000] } else { [100, 1000] };
    let descriptions = shapes.map(|shapes| SceneDescription::new(shapes, SolidKind::MIXED));
    time_builds(bench, ["growth of a build", "scene"], |size| {
        drop(black_box(descriptions[size].build_scene()));
    });
    let [small, large] = descriptions.map(|description| {
        let scene = description.build_scene().0;
        let rng = &mut Rng::with_seed(7);
        let rays: Vec<[Vec3; 2]> = (0..RAY_COUNT)
            .map(|_| [description.random_point(rng), random_direction(rng)])
            .collect();
        move |&index: &usize| {
            let [origin, direction] = rays[index];
            let ray = Ray::new(origin, direction, 100.0).ok()?;
            Some(black_box(scene.raycast_block(&ray, &Query::new()))?.distance)
        }
    });
    time_raycasts(bench, "scene", [&small, &large]);
}

/// A square floor with a link and a volume in each square of 6 by 6.
struct MarkedFloor {
    triangles: [Triangle; 2],
    links: Vec<Link>,
    volumes: Vec<Volume<'static>>,
}

impl MarkedFloor {
    fn new(squares: u32) -> Self {
        let side = 6.0 * squares as f32;
        let [a, b, c, d] = [[0., 0., 0.], [0., 0., side], [side, 0., side], [side, 0., 0.]];
        let center = |id: u32| {
            Vec3::new((id % squares) as f32 + 0.5, 0.0, (id / squares) as f32 + 0.5) * 6.0
        };
        let step = Vec3::new(1.5, 0.0, 0.0);
        let link = |id: u32| Link::two_way(id, center(id) - step, center(id) + step, 0.5);
        let water = Area::new(1).expect("a sound area");
        let volume = |id: u32| {
            Volume::cuboid(Aabb::new(center(id) - 1.0, center(id) + 1.0)).with_area(water)
        };
        Self {
            triangles: [Triangle::new([a, b, c]), Triangle::new([a, c, d])],
            links: (0..squares * squares).map(link).collect(),
            volumes: (0..squares * squares).map(volume).collect(),
        }
    }

    fn bake(&self) -> TileSet<Vec<u8>> {
        let source = WithVolumes::new(&self.triangles[..], &self.volumes);
        let bounds = self.triangles[0].bounds();
        TileSet::bake(&BakeSettings::default(), &source, &bounds, Vec::new(), &mut Vec::new())
            .expect("a sound level")
    }

    /// Adds the links, and then loads the tiles under them.
    fn load(&self, set: &TileSet<Vec<u8>>) -> trailcast::Result<()> {
        let size = NavMeshSize::of(set).with_links(self.links.len());
        let set = TileSet::from_bytes(set.as_bytes())?;
        let mut navmesh = NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()])?;
        self.links.iter().try_for_each(|link| navmesh.add_link(link))?;
        navmesh.load_all()?;
        assert!(!navmesh.link_ends(0).contains(&None));
        Ok(())
    }
}

fn scale_links_and_volumes(bench: &mut Bench) {
    let floors = if is_timing() { [60, 190] } else { [6, 19] }.map(MarkedFloor::new);
    time_builds(bench, ["growth with volumes", "floor"], |size| {
        drop(black_box(floors[size].bake()));
    });
    let sets = floors.each_ref().map(MarkedFloor::bake);
    time_builds(bench, ["growth with links", "floor"], |size| {
        floors[size].load(&sets[size]).expect("a sound navmesh");
    });
}

fn time_builds(bench: &mut Bench, title: [&str; 2], build: impl Fn(usize)) {
    bench.time(
        title,
        1,
        &[(SIZES[0], &|| (0..10).for_each(|_| build(0))), (SIZES[1], &|| build(1))],
    );
}

fn time_raycasts(bench: &mut Bench, level: &str, [small, large]: [&dyn Implementation<usize>; 2]) {
    let indices: Vec<usize> = (0..RAY_COUNT).collect();
    bench.time_queries(
        ["growth of a ray", level],
        &indices,
        &[(SIZES[0], small), (SIZES[1], large)],
    );
}
