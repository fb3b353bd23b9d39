//! `trailcast bake`: its defaults, its memory, and its diagnosis of empty or suspect results.

use serde_json::json;
use trailcast::Vec3;

use crate::support::{folder::*, *};

#[test]
fn a_navmesh_remembers_that_z_is_up() {
    let folder = Folder::new();
    folder.write_level(
        "z.obj",
        &transformed(floor([0.0, 20.0], 3.0, [0.0, 20.0]), |at| Vec3::new(at.x, -at.z, at.y)),
    );
    folder.json("bake z.obj --up z -o z.nav");
    let path = folder.json("path z.nav --from 2,-2,4.5 --to 5,-6,3");
    assert_eq!(
        (&path["points"], number(&path["length"])),
        (&json!([[2.0, -2.0, 3.0], [5.0, -6.0, 3.0]]), 5.0)
    );
}

#[test]
fn a_bake_that_yields_nothing_fails_with_the_likely_cause_and_keeps_the_old_file() {
    let folder = Folder::new();
    let ground = floor([0.0, 20.0], 0.0, [0.0, 20.0]);
    folder.write("old.nav", "old");
    type Mistake = fn(Vec3) -> Vec3;
    let mistakes: [(Mistake, &str); 4] = [
        (|at| at * 0.01, "Check the scale"),
        (|at| at * 1000.0, "use --scale"),
        (|at| Vec3::new(at.x, -at.z, at.y), "try --up z"),
        (|at| Vec3 { x: -at.x, ..at }, "Check the winding"),
    ];
    for (mistake, message_part) in mistakes {
        folder.write_level("wrong.obj", &transformed(ground.clone(), mistake));
        folder.fails("bake wrong.obj -o old.nav", 1, message_part);
    }
    assert_eq!(folder.read("old.nav"), b"old");
}

#[test]
fn a_bake_of_almost_nothing_warns_of_the_up_axis() {
    let folder = Folder::new();
    let yard =
        [floor([0.0, 40.0], 0.0, [0.0, 40.0]), closed_box([9.0, 15.0], [0.0, 6.0], [9.0, 15.0])];
    folder.write_level("z.obj", &transformed(yard.concat(), |at| Vec3::new(at.x, -at.z, at.y)));
    assert!(folder.run("bake z.obj -o z.nav", 0)[1].contains("try --up z"));
    assert_eq!(folder.run("bake z.obj -o z.nav --up z", 0)[1], "");
}

#[test]
fn ground_beyond_the_grids_reach_is_an_error_until_the_origin_is_moved() {
    let folder = Folder::new();
    let pad = |x: f32| floor([x, x + 20.0], 0.0, [0.0, 20.0]);
    folder.write_level("apart.obj", &[pad(0.0), pad(2e6)].concat());
    folder.fails("bake apart.obj -o x.nav", 1, "--origin 1000010,0,10");
    let area =
        number(&folder.json("bake apart.obj -o x.nav --origin 1000010,0,10")["walkable_area"]);
    // Each side loses three cells, of which the first may be only partly covered.
    assert!((18.2..18.8).contains(&(area / 2.0).sqrt()), "{area}");
}

#[test]
fn a_level_too_far_from_zero_for_f32_is_refused_with_the_shift_that_mends_it() {
    let folder = Folder::new();
    folder.write_level("far.obj", &floor([5e5, 500_030.0], 0.0, [5.4e6, 5_400_030.0]));
    folder.fails("bake far.obj -o x.nav", 1, "subtract 500015,0,5400015");
    folder.fails(
        "bake far.obj -o x.nav --origin 500015,0,5400015",
        1,
        "subtract the level's centre",
    );
}

#[test]
fn a_short_agent_climbs_less_by_default_and_never_more_than_its_height() {
    let folder = Folder::new();
    folder.json("bake level.obj -o default.nav --agent-height 0.5");
    folder.json("bake level.obj -o given.nav --agent-height 0.5 --agent-climb 0.225");
    assert_eq!(folder.read("default.nav"), folder.read("given.nav"));
    folder.fails("bake level.obj -o x.nav --agent-climb 2.5", 2, "no more than its height");
}

#[test]
fn the_reported_scratch_suffices_and_too_little_is_an_error() {
    let folder = Folder::new();
    let peak = folder.json("bake level.obj -o free.nav")["scratch_peak_bytes"].clone();
    assert!(
        number(
            &folder.json(&format!("bake level.obj -o exact.nav --memory {peak}"))["scratch_peak_bytes"]
        ) <= number(&peak)
    );
    assert_eq!(folder.read("exact.nav"), folder.read("free.nav"));
    folder.fails("bake level.obj -o small.nav --memory 9000", 1, "raise --memory");
}

#[test]
fn the_climb_is_not_rounded_to_whole_cell_heights() {
    let folder = Folder::new();
    for (step, is_climbed) in [(0.35, true), (0.4, false)] {
        let ground = [floor([0.0, 9.0], 0.0, [0.0, 9.0]), floor([9.0, 18.0], step, [0.0, 9.0])];
        folder.write_level("step.obj", &ground.concat());
        let [_, warnings] =
            folder.run("bake step.obj -o a.nav --agent-climb 0.375 --cell-height 0.25", 0);
        let path = folder.json(&format!("path a.nav --from 2,0,4 --to 16,{step},4"));
        assert_eq!((path["status"] == "complete", &*warnings), (is_climbed, ""));
    }
}
