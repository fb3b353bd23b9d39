//! The prelude can be imported beside an engine's.

/// The names in the prelude of Bevy 0.19 that are also at this crate's root.
const IN_BEVY: [&str; 10] = [
    "Event",
    "Handle",
    "Mesh",
    "Observer",
    "Polygon",
    "Query",
    "Result",
    "Scene",
    "Transform",
    "Vec3",
];

#[test]
fn the_prelude_has_none_of_bevys_names() {
    let (_, exports) = include_str!("../src/prelude.rs").split_once("pub use").unwrap();
    let names: Vec<&str> = exports.split(|c: char| !c.is_alphanumeric()).collect();
    assert!(names.contains(&"NavMesh"));
    assert!(IN_BEVY.iter().all(|name| !names.contains(name)));
}
