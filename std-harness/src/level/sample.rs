//! The sample level: a walled courtyard and a building of two storeys, in metres with y up.
//!
//! Stairs inside the building lead to its open upper storey. From there a bridge crosses to a
//! lookout on pillars, and a ramp comes back down. Beside the bridge stands a perch, which only a jump
//! reaches, and from which a drop leads to the courtyard.

use std::{f32::consts::TAU, fmt::Write};

use trailcast::Vec3;

use trailcast_std::level::{Level, Object};

/// The start and end of a path from a corner of the courtyard to the upper storey.
pub const PATH: [[f32; 3]; 2] = [[3.0, 0.0, 24.0], [15.5, STOREY, 9.5]];

/// The origin and direction of a shot through a bush and a glass screen into the building's wall.
pub const SHOT: [[f32; 3]; 2] = [[24.0, 1.3, 24.5], [-0.93, 0.02, -1.0]];

const STOREY: f32 = 3.6;
const SLAB: f32 = 0.3;

/// Builds the sample level.
pub fn level() -> Level {
    let mut builder = SampleBuilder::default();
    builder.courtyard();
    builder.ground_storey();
    builder.upper_storey();
    builder.lookout();
    builder.garden();
    builder.perch();
    builder.level
}

/// Whether an object of the sample level lets a shot through.
pub(crate) fn is_see_through(name: &str) -> bool {
    name.starts_with("glass") || name.starts_with("foliage")
}

/// The trips of twelve agents from the courtyard to the upper storey, and of twelve back.
pub fn trips() -> impl Iterator<Item = [Vec3; 2]> {
    (0..12_u8).flat_map(|index| {
        let [x, z] = [index % 6, index / 6].map(|at| 1.8 * f32::from(at));
        let ends = [Vec3::new(2.0 + x, 0.0, 23.0 + z), Vec3::new(5.5 + x, STOREY, 8.0 + z)];
        [ends, [ends[1], ends[0]]]
    })
}

/// [`trips`] as a batch file.
pub(crate) fn trips_csv() -> String {
    let row =
        |ends: [Vec3; 2]| ends.map(|Vec3 { x, y, z }| format!("{x:.1},{y:.1},{z:.1}")).join(",");
    trips().map(|ends| row(ends) + "\n").collect()
}

/// A level as OBJ text.
pub fn to_obj(level: &Level) -> String {
    let mut text = String::from("# The Trailcast sample level: metres, y up.\n");
    for [x, y, z] in &level.vertices {
        let _ = writeln!(text, "v {x} {y} {z}");
    }
    for object in &level.objects {
        let _ = writeln!(text, "o {}", object.name);
        for [a, b, c] in object.triangles.iter().map(|triangle| triangle.map(|vertex| vertex + 1)) {
            let _ = writeln!(text, "f {a} {b} {c}");
        }
    }
    text
}

#[derive(Default)]
struct SampleBuilder {
    level: Level,
}

impl SampleBuilder {
    fn courtyard(&mut self) {
        self.object("ground").block([0.0, 36.0], [-SLAB, 0.0], [0.0, 27.0]);
        self.object("courtyard_wall");
        for (x, z) in [
            ([0.0, 36.0], [0.0, 0.4]),
            ([0.0, 36.0], [26.6, 27.0]),
            ([0.0, 0.4], [0.4, 26.6]),
            ([35.6, 36.0], [0.4, 26.6]),
        ] {
            self.block(x, [0.0, 1.2], z);
        }
        self.object("pillars");
        for x in [4.0, 8.5, 13.0] {
            self.pillar(x, 20.0, [0.0, 3.0]);
        }
    }

    fn ground_storey(&mut self) {
        let walls = [0.0, STOREY - SLAB];
        self.object("building_wall").block([1.0, 19.0], [0.0, 6.6], [1.0, 1.4]);
        self.block([1.0, 1.4], [0.0, 6.6], [1.4, 13.0]);
        self.block([18.6, 19.0], walls, [1.4, 12.6]);
        // The front, around a doorway and a window.
        for x in [[1.4, 6.0], [9.4, 14.6], [17.8, 19.0]] {
            self.block(x, walls, [12.6, 13.0]);
        }
        self.block([14.6, 17.8], [0.0, 1.1], [12.6, 13.0]);
        self.block([14.6, 17.8], [2.7, walls[1]], [12.6, 13.0]);
        self.object("doorway").block([6.0, 9.4], [2.7, walls[1]], [12.6, 13.0]);
        self.object("glass_window").block([14.6, 17.8], [1.1, 2.7], [12.77, 12.83]);
        self.object("stairs");
        for step in 0..16_u8 {
            let x = 5.0 + 0.5 * f32::from(step);
            self.block([x, x + 0.5], [0.0, STOREY * f32::from(step + 1) / 16.0], [1.4, 5.2]);
        }
    }

    fn upper_storey(&mut self) {
        let slab = [STOREY - SLAB, STOREY];
        let parapet = [STOREY, STOREY + 1.1];
        self.object("upper_floor").block([13.0, 19.0], slab, [1.4, 7.6]);
        self.block([1.4, 19.0], slab, [7.6, 13.0]);
        self.object("parapet").block([1.4, 19.0], parapet, [12.7, 13.0]);
        self.block([18.7, 19.0], parapet, [1.4, 5.0]);
        self.block([18.7, 19.0], parapet, [8.6, 12.7]);
    }

    fn lookout(&mut self) {
        let slab = [STOREY - SLAB, STOREY];
        self.object("bridge").block([19.0, 27.0], slab, [5.0, 8.6]);
        self.object("lookout").block([27.0, 34.0], slab, [3.0, 10.0]);
        for (x, z) in [(27.6, 3.6), (33.4, 3.6), (27.6, 9.4), (33.4, 9.4)] {
            self.pillar(x, z, [0.0, slab[0]]);
        }
        let ramp = |drop: f32| {
            [(30.0, STOREY, 10.0), (30.0, 0.0, 22.0), (34.0, 0.0, 22.0), (34.0, STOREY, 10.0)]
                .map(|(x, y, z)| Vec3::new(x, y - drop, z))
        };
        self.object("ramp").loft(&[ramp(SLAB), ramp(0.0)]);
    }

    /// It tapers to its foot, which leaves no room for a floor inside it.
    fn perch(&mut self) {
        let foot = rectangle([22.6, 23.4], 0.0, [11.9, 12.7]);
        self.object("perch").loft(&[foot, rectangle([21.0, 25.0], STOREY, [10.6, 14.0])]);
    }

    fn garden(&mut self) {
        self.object("glass_screen").block([15.5, 20.0], [0.0, 2.4], [17.5, 17.56]);
        self.object("foliage_bush").bush(21.2, 21.5, 0.0, 1.2);
        for (name, x, z) in [("foliage_tree_1", 25.5, 15.5), ("foliage_tree_2", 22.8, 2.4)] {
            self.object("trunks").loft(&[0.0, 3.0].map(|y| ring(x, y, z, 0.25)));
            self.object(name).bush(x, z, 2.4, 1.5);
        }
    }

    /// Makes the named object the target of the geometry that follows, creating it if needed.
    fn object(&mut self, name: &str) -> &mut Self {
        let objects = &mut self.level.objects;
        let existing = objects
            .iter()
            .position(|object| &*object.name == name)
            .map(|index| objects.remove(index));
        objects.push(existing.unwrap_or_else(|| Object { name: name.into(), ..Object::default() }));
        self
    }

    fn block(&mut self, x: [f32; 2], y: [f32; 2], z: [f32; 2]) {
        self.loft(&y.map(|y| rectangle(x, y, z)));
    }

    fn pillar(&mut self, x: f32, z: f32, y: [f32; 2]) {
        self.loft(&y.map(|y| ring(x, y, z, 0.45)));
    }

    fn bush(&mut self, x: f32, z: f32, bottom: f32, radius: f32) {
        let profile = [(0.0, 0.5), (0.5, 1.0), (1.2, 0.95), (1.8, 0.55), (2.1, 0.1)];
        self.loft(
            &profile.map(|(height, width)| ring(x, bottom + height * radius, z, width * radius)),
        );
    }

    /// Adds a closed surface through convex rings. The rings go from the bottom up, and each runs
    /// anticlockwise seen from above.
    fn loft<const VERTICES: usize>(&mut self, rings: &[[Vec3; VERTICES]]) {
        let Level { vertices, objects, .. } = &mut self.level;
        let first = vertices.len();
        let top = rings.len() - 1;
        vertices.extend(rings.as_flattened().iter().map(|vertex| vertex.to_array()));
        let index =
            |ring: usize, vertex: usize| (first + ring * VERTICES + vertex % VERTICES) as u32;
        let sides = (0..top)
            .flat_map(|ring| (0..VERTICES).map(move |vertex| (ring, vertex)))
            .flat_map(|(ring, vertex)| {
                let [a, b, c, d] = [
                    index(ring, vertex),
                    index(ring, vertex + 1),
                    index(ring + 1, vertex + 1),
                    index(ring + 1, vertex),
                ];
                [[a, b, c], [a, c, d]]
            });
        let caps = (2..VERTICES).flat_map(|vertex| {
            [
                [index(0, 0), index(0, vertex), index(0, vertex - 1)],
                [index(top, 0), index(top, vertex - 1), index(top, vertex)],
            ]
        });
        if let Some(object) = objects.last_mut() {
            object.triangles.extend(sides.chain(caps));
        }
    }
}

fn rectangle(x: [f32; 2], y: f32, z: [f32; 2]) -> [Vec3; 4] {
    [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(across, along)| Vec3::new(x[across], y, z[along]))
}

/// An octagon, rounded to millimetres so that platforms whose sines differ get the same vertices.
fn ring(x: f32, y: f32, z: f32, radius: f32) -> [Vec3; 8] {
    std::array::from_fn(|vertex| {
        let (sine, cosine) = (TAU * vertex as f32 / 8.0).sin_cos();
        [x + radius * sine, y, z + radius * cosine]
            .map(|metres| (metres * 1000.0).round() / 1000.0)
            .into()
    })
}
