//! OBJ files, as people save them.

use crate::support::folder::Folder;
use trailcast::{Ray, Vec3};
use trailcast_harness::level::sample;
use trailcast_std::{Level, read::obj};

use super::utf16;
use crate::support::{DOWN, assert_near};

const CLEAN: &str = "v 0 0 0\nv 0 0.5 4\nv 4 0 4\nv 4 0 0\nf 1 2 3 4\n";

fn parse(text: impl AsRef<[u8]>) -> Level {
    obj::parse(text.as_ref(), 1.0).unwrap()
}

#[test]
fn a_concave_face_keeps_its_area_and_winding_from_any_vertex_in_any_plane() {
    let outline = [(3, 0), (0, 0), (0, 3), (1, 3), (1, 1), (3, 1)];
    for (first, plane, reversed) in (0..36).map(|case| (case % 6, case / 6 % 3, case >= 18)) {
        let in_plane =
            |x: f32, y: f32, z: f32| Vec3::from([[x, y, z], [z, x, y], [y, z, x]][plane]);
        let vertices = outline
            .map(|(x, z)| in_plane(x as f32, 0.0, z as f32))
            .map(|at| format!("v {} {} {}\n", at.x, at.y, at.z));
        let indices = (0..6)
            .map(|step| format!(" {}", 1 + (first + if reversed { 6 - step } else { step }) % 6));
        let level = parse(format!("{}f{}", vertices.concat(), indices.collect::<String>()));
        assert_near(level.surface_area(), 5.0, 1e-9);
        let cast = |x, z| {
            level.mesh().unwrap().raycast(
                &Ray::new(in_plane(x, 1.0, z), in_plane(DOWN[0], DOWN[1], DOWN[2]), 9.0).unwrap(),
            )
        };
        assert_eq!(cast(1.4, 1.4), None);
        assert!(
            [(0.5, 2.5), (2.5, 0.5), (0.3, 0.4)]
                .into_iter()
                .all(|(x, z)| cast(x, z).unwrap().entering != reversed)
        );
    }
}

#[test]
fn dialects_of_obj_give_the_clean_files_triangles() {
    let dialects = [
        format!("\u{feff}{CLEAN}").into_bytes(),
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.replace(' ', " \t ").into(),
        CLEAN.replace('\n', " # note\n").into(),
        CLEAN.replace("0.5", "0,5").into(),
        CLEAN.replace("0.5", "+5E-1").into(),
        CLEAN.replace("1 2 3 4", "-4 -3 -2 -1").into(),
        CLEAN.replace("1 2 3 4", "1/1/1 2//2 \\\r\n 3/3 4").into(),
        CLEAN.replace("\nv", " 1.0 0.2 0.2\nv").into(),
        format!("f 1 2 3 4\n{}", CLEAN.replace("f 1 2 3 4", "vn 0 1 0\nl 1 2")).into(),
        [b"mtllib C:\\missing\\\no \xb5\xd8\xc3\xe6\n", CLEAN.as_bytes()].concat(),
        utf16(&format!("\u{feff}{CLEAN}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{CLEAN}"), u16::to_be_bytes),
    ];
    for dialect in dialects {
        assert!(
            parse(&dialect).triangles().eq(parse(CLEAN).triangles()),
            "{}",
            dialect.escape_ascii()
        );
    }
}

#[test]
fn each_object_or_group_is_one_shape_however_often_it_is_named() {
    let level = parse(format!(
        "{CLEAN}o Wall#2\nf 1 2 3\ng Old glass # note\nf 1 2 3\ng unused\ng\nf 1 2 3\no Roof\nf 1 2 3"
    ));
    let shapes: Vec<_> = level
        .objects
        .iter()
        .map(|object| (&*object.name, object.names().nth(1), object.triangles.len()))
        .collect();
    assert_eq!(
        shapes,
        [
            ("default", None, 2),
            ("Wall#2", None, 2),
            ("Old glass", Some("Wall#2"), 1),
            ("Roof", None, 1)
        ]
    );
}

#[test]
fn a_fault_in_an_obj_names_its_line_and_cause() {
    let faults = [
        ("v 1 2", "three numbers"),
        ("v 1 2 x", "\"x\" is not a number"),
        ("v 1 2 nan", "not a finite number"),
        ("v 1 2 1e30", "beyond 1e9"),
        ("v 1 2 1,000", "mixes commas and points"),
        ("v 1 2 -1.#IND00", "is not a number"),
        ("f 1 2", "at least three"),
        ("f 1 2 0", "no vertex 0"),
        ("f 1 2 5", "no vertex 5"),
        ("f 1 2 -5", "no vertex -5"),
        ("f 1 2 3.5", "not a vertex's number"),
    ];
    for (line, cause) in faults {
        let message = obj::parse(format!("{CLEAN}{line}").as_bytes(), 1.0).unwrap_err().to_string();
        assert!(message.starts_with("line 6: ") && message.contains(cause), "{message}");
    }
    assert!(obj::parse(b"solid cube\n", 1.0).unwrap_err().to_string().contains("no faces"));
}

#[test]
fn the_sample_level_survives_being_written_and_read() {
    assert_eq!(parse(sample::to_obj(&sample::level())), sample::level());
}

#[test]
fn a_free_form_surface_is_not_dropped_in_silence() {
    assert!(parse(format!("{CLEAN}surf 0 1 0 1 1 2 3 4\n")).warnings[0].contains("free-form"));
}

#[test]
fn a_material_touches_even_as_part_of_an_object_that_blocks() {
    let folder = Folder::new();
    let pane = |x: u8| format!("v {x} -1 -1\nv {x} 2 -1\nv {x} -1 2\nf -3 -2 -1\n");
    folder
        .write("house.obj", format!("o house\nusemtl glass\n{}usemtl brick\n{}", pane(1), pane(2)));
    let answer = folder.json("raycast house.obj --from 0,0,0 --dir 1,0,0 --touch gl*");
    for (hit, material, distance) in
        [(&answer["touches"][0], "glass", 1.0), (&answer["block"], "brick", 2.0)]
    {
        assert!(
            hit["name"] == "house" && hit["material"] == material && hit["distance"] == distance,
            "{answer}"
        );
    }
}

#[test]
fn names_keep_their_numbers_and_each_word_of_a_group_names_one() {
    let level = parse(format!(
        "{CLEAN}usemtl Material #25\nf 1 2 3\nf 1 2\ng glass window\nusemtl Material #26 # old\nf 1 2 3"
    ));
    assert_eq!(level.materials, ["Material #25", "Material #26"]);
    assert!(
        level.objects[1].names().eq(["glass window", "glass", "window"])
            && level.warnings.len() == 1
    );
}

#[test]
fn commas_that_could_all_be_thousands_are_refused() {
    super::assert_fails(
        obj::parse(b"v 0 0 0\nv 0 0 6,000\nv 6,000 0 0\nf 1 2 3", 1.0),
        "line 2: \"6,000\" could be",
    );
}

#[test]
fn a_group_that_is_named_before_its_objects_holds_them() {
    let level = parse("v 0 0 0\nv 0 0 1\nv 1 0 0\ng Glass\no pane1\nf 1 2 3\no pane2\nf 1 2 3");
    for (object, name) in level.objects.iter().zip(["pane1", "pane2"]) {
        assert!(object.names().any(|it| it == name) && object.names().any(|it| it == "Glass"));
    }
    assert_eq!(level.objects.len(), 2);
}

#[test]
fn a_name_cannot_command_the_terminal() {
    let folder = Folder::new();
    folder.write("a.obj", "o red\u{1b}[31m\u{9b}\nv 0 0 0\nv 0 0 9\nv 9 0 0\nf 1 2 3");
    for call in [
        "inspect a.obj",
        "raycast a.obj --from 1,1,1 --dir 0,-1,0",
        "explain a.obj --at 1,0,1 --max-slope 0",
    ] {
        let text = folder.run(call, 0).concat();
        assert!(!text.contains(['\u{1b}', '\u{9b}']), "{text}");
        assert!(call.starts_with("explain") || text.contains(r"red\u{1b}[31m"), "{text}");
    }
    assert_eq!(folder.json("inspect a.obj")["shapes"][0], "red\u{1b}[31m\u{9b}");
}
