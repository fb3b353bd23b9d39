//! Meshes and scenes as sources, when a program pulls from them itself.

use trailcast::{Aabb, Chunk, Cursor, Scene, SceneSize, Shape, Source, Supply, Transform};

use crate::support::*;

fn cube(half_side: f32) -> Aabb {
    Aabb::new([-half_side; 3], [half_side; 3])
}

fn count_triangles(source: &impl Source, bounds: &Aabb) -> usize {
    let mut cursor = Cursor::default();
    let mut count = 0;
    loop {
        let mut chunk = Chunk::default();
        let room = chunk.room();
        let supply = source.pull(bounds, &mut cursor, &mut chunk).unwrap();
        count += room - chunk.room();
        if supply == Supply::Done {
            return count;
        }
    }
}

#[test]
fn an_unbounded_box_holds_every_triangle_and_a_nan_box_holds_none() {
    let mesh = mesh(&tiled_floor(5));
    let size = SceneSize::of([&mesh]).and_shapes(1);
    let mut scene = Scene::new(&size, vec![0; size.storage_bytes()]).unwrap();
    let handle = scene.add_mesh(&mesh).unwrap();
    for (id, scale) in [(0, 1e-6), (1, 1e6)] {
        let transform = Transform::at([1.0, 2.0, 3.0]).with_scale([scale; 3]);
        scene.add_shape(&Shape::new(id, handle).with_transform(transform)).unwrap();
    }
    for half_side in [1e12, f32::MAX, f32::INFINITY] {
        assert_eq!(count_triangles(&mesh, &cube(half_side)), 50);
        assert_eq!(count_triangles(&scene, &cube(half_side)), 100);
        assert_eq!(scene.fingerprint(&cube(half_side)), scene.fingerprint(&scene.bounds()));
    }
    assert_eq!(count_triangles(&mesh, &cube(f32::NAN)), 0);
    assert_eq!(count_triangles(&scene, &cube(f32::NAN)), 0);
    assert_eq!(scene.fingerprint(&cube(f32::NAN)), scene.fingerprint(&Aabb::EMPTY));
}

#[test]
fn the_last_rule_that_names_a_triangles_object_and_material_gives_its_area() {
    use trailcast::{Area, TriangleRule};
    use trailcast_std::{Level, annotations::*, bake::source::LevelSource, level::Object};
    const NAMES: [&str; 4] = ["road", "roof", "rock", "lava"];
    for seed in seeds(200) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut level = Level { materials: NAMES.map(String::from).into(), ..Level::default() };
        let parts: Vec<_> = (0..20).map(|at| (NAMES[at % 4], (at / 4).checked_sub(1))).collect();
        for (first, &(name, material)) in (0..).step_by(3).zip(&parts) {
            level
                .vertices
                .extend([[0., 0.], [0., 1.], [1., 0.]].map(|[x, z]| [x, first as f32, z]));
            let triangles = vec![[first, first + 1, first + 2]];
            let material_changes = vec![(0, material)];
            level.objects.push(Object {
                name: name.into(),
                triangles,
                material_changes,
                group: None,
            });
        }
        let mut pattern = || {
            let globs = ["ro*", "*", "lava", "r??f", "*k"];
            globs.get(rng.usize(..8)).map(|glob| glob.parse::<NamePattern>().unwrap())
        };
        let solids: Vec<_> = pattern().into_iter().collect();
        let rule = |id| AreaRule {
            object: pattern(),
            material: pattern(),
            area: AreaValue(Area::new(id).unwrap()),
        };
        let annotations =
            Annotations { areas: (1..6).map(rule).collect(), solids, ..Annotations::default() };

        let annotated = level.triangles().zip(&parts).map(|(corners, &(name, material))| {
            let applies = |rule: &&AreaRule| {
                rule.object.as_ref().is_none_or(|it| it.matches(name))
                    && rule
                        .material
                        .as_ref()
                        .is_none_or(|it| material.is_some_and(|at| it.matches(NAMES[at])))
            };
            let area =
                annotations.areas.iter().rfind(applies).map_or(Area::GROUND, |rule| rule.area.0);
            let solid = annotations.solids.iter().any(|it| it.matches(name));
            trailcast::Triangle::new(corners).with_area(area).with_solid(solid)
        });
        let mut expected: Vec<_> = annotated
            .filter(|it| it.solid || it.area != Area::GROUND)
            .map(|it| TriangleRule::new(&it))
            .collect();
        expected.sort();
        let source = LevelSource::new(&level, &annotations).unwrap();
        assert_eq!(
            trailcast::Source::area_rules(&source).triangle_rules(),
            expected,
            "seed {seed}"
        );
    }
}
