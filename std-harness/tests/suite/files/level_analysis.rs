//! What `inspect` guesses about a level, and levels in other axes and units.

use serde_json::Value;
use trailcast::{Triangle, UpAxis, Vec3};
use trailcast_harness::level::sample;
use trailcast_std::{Level, read};

use crate::support::{
    assert_near,
    data::{data, table},
    floor,
    folder::{Folder, number},
    quad, tiled_floor, transformed,
};

fn inspect(triangles: &[Triangle]) -> Value {
    let folder = Folder::new();
    folder.write_level("a.obj", triangles);
    folder.json("inspect a.obj")
}

fn assert_guesses_each_axis_and_unit(name: &str, level: &Level) {
    let triangles: Vec<Triangle> = level.triangles().map(Triangle::new).collect();
    for (up, axis, scale, units) in
        [(UpAxis::Y, "y", 1.0, "metres"), (UpAxis::Z, "z", 1000.0, "millimetres")]
    {
        let report = inspect(&transformed(triangles.clone(), |at| up.to_world(at) * scale));
        assert_eq!([&report["likely_up"], &report["likely_units"]], [axis, units], "{name}");
        assert_ne!(report["winding"], "clockwise", "{name}");
    }
}

#[test]
fn the_up_axis_and_the_units_are_guessed() {
    assert_guesses_each_axis_and_unit("sample", &sample::level());
    assert_guesses_each_axis_and_unit("floor", &crate::support::level(&tiled_floor(6)));
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn the_up_axis_and_the_units_of_every_real_level_are_guessed() {
    for row in table("levels") {
        let level =
            read::level(&data(&format!("levels/{}", row["file"])), row["scale"].parse().unwrap());
        assert_guesses_each_axis_and_unit(&row["name"], &level.unwrap());
    }
}

#[test]
fn flipped_and_degenerate_triangles_are_counted() {
    let mut triangles = tiled_floor(3);
    triangles[8].corners.reverse();
    triangles.extend([[Vec3::ZERO; 3], [20.0, 21.0, 23.0].map(Vec3::splat)].map(Triangle::new));
    let report = inspect(&triangles);
    assert!(
        report["winding"] == "mixed"
            && report["flipped_edges"] == 3
            && report["degenerate_triangles"] == 2,
        "{report}"
    );
    triangles.iter_mut().for_each(|triangle| triangle.corners.reverse());
    assert_eq!(inspect(&triangles)["winding"], "clockwise");

    let mut solid = crate::support::closed_box([0.0, 9.0], [0.0, 1.0], [0.0, 9.0]);
    assert_eq!(inspect(&solid)["winding"], "outward");
    solid.iter_mut().for_each(|triangle| triangle.corners.reverse());
    assert_eq!(inspect(&solid)["winding"], "inward");
}

#[test]
fn a_floor_in_millimetres_with_z_up_bakes_and_exports_as_it_does_in_metres() {
    let folder = Folder::new();
    let ground = floor([0.0, 6.0], 0.0, [-6.0, 0.0]);
    folder.write_level("m.obj", &ground);
    folder.write_level("mm.obj", &transformed(ground, |at| UpAxis::Z.to_world(at) * 1000.0));
    folder.json("bake m.obj -o m.nav --agent-radius 0.4 --agent-height 1.8 --agent-climb 0.4");
    folder.json(
        "bake mm.obj -o mm.nav --up z --agent-radius 400 --agent-height 1800 --agent-climb 400",
    );
    let [metres, millimetres] = ["m", "mm"].map(|name| {
        folder.json(&format!("export {name}.nav --format obj -o out.obj"));
        read::level(&folder.0.path().join("out.obj"), 1.0).unwrap()
    });
    assert!(metres.objects == millimetres.objects && metres.surface_area() > 20.0);
    for (&small, &large) in metres.vertices.iter().zip(&millimetres.vertices) {
        assert_near((UpAxis::Z.to_world(small.into()) * 1000.0).distance(large.into()), 0.0, 0.01);
    }
    assert_near(
        number(&folder.json("path mm.nav --from 1000,1000,0 --to 4000,5000,0")["length"]),
        5000.0,
        0.1,
    );
}

#[test]
fn a_corridor_and_a_tapering_block_get_no_wrong_advice() {
    let folder = Folder::new();
    let wall = |z: f32, [from, to]: [f32; 2]| {
        quad([[from, 0.0, z], [to, 0.0, z], [to, 10.0, z], [from, 10.0, z]])
    };
    let corridor =
        [floor([0.0, 20.0], 0.0, [0.0, 4.0]), wall(0.0, [0.0, 20.0]), wall(4.0, [20.0, 0.0])];
    let taper = |at: Vec3| at * Vec3::new(1.0 - 0.5 * at.y, 1.0, 1.0 - 0.5 * at.y);
    let block =
        transformed(crate::support::closed_box([-1.0, 1.0], [0.0, 1.0], [-1.0, 1.0]), taper);
    for triangles in [corridor.concat(), block] {
        folder.write_level("a.obj", &triangles);
        let [report, _] = folder.run("inspect a.obj", 0);
        let [_, failure] = folder.run("bake a.obj -o a.nav --agent-radius 3", 1);
        assert!(report.contains("likely up      y\n"), "{report}");
        for text in [report, failure] {
            assert!(!text.contains("--up") && !text.contains("face down"), "{text}");
        }
    }
}
