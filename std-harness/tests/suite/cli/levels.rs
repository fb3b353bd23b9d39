//! Levels with named objects and materials, for the tests of `bake` and `explain`.

use trailcast::{Triangle, Vec3};

use crate::support::{folder::*, *};

/// An OBJ with an object for each entry. A name such as `hut:wood` also gives the object's
/// material.
pub(super) fn obj(objects: &[(&str, Vec<Triangle>)]) -> String {
    let object = |(name, triangles): &(&str, Vec<Triangle>)| {
        let (name, material) = name.split_once(':').unwrap_or((name, ""));
        let face = |triangle: &Triangle| {
            triangle.corners.map(|Vec3 { x, y, z }| format!("v {x} {y} {z}\n")).concat()
                + "f -3 -2 -1\n"
        };
        format!("o {name}\nusemtl {material}\n{}", triangles.iter().map(face).collect::<String>())
    };
    objects.iter().map(object).collect()
}

/// A folder with a level and its config: a field of 30 by 20 with a pond, a hut and an island.
pub(super) fn pond_level() -> Folder {
    let folder = Folder::new();
    let objects = [
        (
            "field:grass",
            [floor([0.0, 10.0], 0.0, [0.0, 20.0]), floor([14.0, 30.0], 0.0, [0.0, 20.0])].concat(),
        ),
        ("field:water#1", floor([10.0, 14.0], 0.0, [0.0, 14.0])),
        ("bridge", floor([10.0, 14.0], 0.0, [14.0, 20.0])),
        ("hut:wood", closed_box([20.0, 26.0], [0.0, 4.0], [10.0, 16.0])),
        ("island:grass", floor([34.0, 40.0], 0.0, [0.0, 6.0])),
    ];
    folder.write("estate.obj", obj(&objects));
    let config = "
        agent_radius = 0.4
        agent_height = 1.8
        agent_climb = 0.4
        cell_height = 0.1
        solid = ['hu*']

        [[areas]]
        material = 'water*'
        area = 1

        [[volumes]]
        min = [11, -1, 13]
        max = [13, 1, 21]
        tag = 7

        [[links]]
        from = [30, 0, 3]
        to = [
            34, -0.1, 3]
        flags = 2
    ";
    folder.write("estate.toml", config);
    folder
}
