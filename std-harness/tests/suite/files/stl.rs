//! STL files, as text and as binary.

use trailcast::Triangle;
use trailcast_std::{Level, read::stl};

use super::{assert_fails, utf16};
use crate::support::{floor, folder::Folder};

fn triangles() -> Vec<Triangle> {
    floor([0.0, 6.0], 0.5, [0.0, 6.0])
}

fn solid(name: &str, triangles: &[Triangle]) -> String {
    let facet = |triangle: &Triangle| {
        let vertices = triangle.corners.map(|at| format!("vertex {} {} {}\n", at.x, at.y, at.z));
        format!("facet normal 0 1 0\nouter loop\n{}endloop\nendfacet\n", vertices.concat())
    };
    format!("solid {name}\n{}endsolid {name}\n", triangles.iter().map(facet).collect::<String>())
}

fn binary(header: &str, count: u32) -> Vec<u8> {
    let mut bytes = [format!("{header:80}").as_bytes(), &count.to_le_bytes()].concat();
    for triangle in triangles() {
        let numbers = [[f32::NAN; 3]].into_iter().chain(triangle.corners.map(Into::into)).flatten();
        bytes.extend(numbers.flat_map(f32::to_le_bytes).chain([0, 0]));
    }
    bytes
}

fn parse(bytes: impl AsRef<[u8]>) -> anyhow::Result<Level> {
    stl::parse(bytes.as_ref(), 1.0)
}

#[test]
fn every_form_of_stl_gives_every_triangle_under_any_name() {
    let whole = triangles();
    let clean = solid("floor", &triangles());
    let dialects = [
        (solid("a", &whole[..1]) + &solid("b", &whole[1..])).into_bytes(),
        clean.to_uppercase().into(),
        solid("", &whole).replace("solid ", "solid").into(),
        clean.replace("normal 0 1 0", "normal nan -nan(ind) -1.#IND00").into(),
        clean.replace('\n', "\r\n\t ").replace("0.5", "5,0E-01").into(),
        clean.replace("p\n", "p ").replace("0\n", "0 ").into(),
        utf16(&format!("\u{feff}{clean}"), u16::to_le_bytes),
        binary("exported", 2),
        binary("solid floor", 2),
        binary("streamed", 0),
        [binary("solid", 2), b"\r\n".into()].concat(),
        [binary("padded", 2), vec![0; 328]].concat(),
    ];
    let folder = Folder::new();
    for (number, dialect) in dialects.iter().enumerate() {
        let level = parse(dialect).unwrap_or_else(|error| panic!("{number}: {error}"));
        assert!(level.triangles().eq(whole.iter().map(|it| it.corners)), "{number}");
        let name = if number < 9 { "upload" } else { "floor.STL" };
        folder.write(name, dialect);
        assert_eq!(folder.json(&format!("inspect {name}"))["surface_area"], 36.0, "{number}");
    }
    let level = parse(&dialects[0]).unwrap();
    assert!(level.objects.iter().map(|object| &*object.name).eq(["a", "b"]));
    assert_eq!(parse(solid("a", &whole[..1]) + &solid("a", &whole[1..])).unwrap().objects.len(), 2);
}

#[test]
fn a_fault_in_an_stl_names_its_line_or_facet_and_cause() {
    let clean = solid("floor", &triangles());
    assert_fails(
        parse(binary("x", u32::MAX)),
        "counts 4294967295 facets, but its 184 bytes hold 2",
    );
    assert_fails(parse(&binary("solid x", 2)[..150]), "counts 2 facets, but its 150 bytes hold 1");
    assert_fails(parse(binary("x", 1)), "counts 1 facets");
    assert_fails(parse(clean.replacen("0.5", "nan", 1)), "line 4: \"nan\" is not a finite number");
    assert_fails(parse(clean.replacen("vertex", "vertx", 1)), "line 4: \"vertx\"");
    assert_fails(parse(&clean[..clean.rfind("vertex").unwrap()]), "line 12: it ends in a facet");
    assert_fails(parse(&clean[..clean.rfind("outer").unwrap()]), "line 9: it ends in a facet");
    assert_fails(parse(&clean[..clean.rfind("facet normal").unwrap()]), "endsolid");
    assert_fails(parse(clean.replace("0.5", "1,500")), "line 4: \"1,500\" could be");
    assert_fails(parse("solid\nendsolid\n"), "no facets");
    let mut stray = binary("x", 2);
    stray[146..150].copy_from_slice(&1e30_f32.to_le_bytes());
    assert_fails(parse(stray), "facet 2: the coordinate 1.000e30 is beyond 1e9");
}
