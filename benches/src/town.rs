//! A generated town: rolling ground, and on each plot a house, a fence and some trees.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use trailcast::{Rotation, Vec3};
use trailcast_std::{Level, level::Object};

/// The side of a plot, streets included.
const PLOT_SIDE: f32 = 24.0;
const STOREY_HEIGHT: f32 = 3.0;

/// A square town with `plots` plots along a side, each of about 2,100 triangles.
pub fn town(plots: usize) -> Level {
    let town = build(plots);
    let object = Object { name: "town".into(), triangles: town.triangles, ..Object::default() };
    Level { vertices: town.vertices, objects: vec![object], ..Level::default() }
}

/// The same town as objects, for rules to name: "boxes", "rest", and strips of the ground called
/// "ground 0" to "ground 3".
pub fn town_in_parts(plots: usize) -> Level {
    let town = build(plots);
    let names = ["ground 0", "ground 1", "ground 2", "ground 3", "boxes", "rest"];
    let mut objects = names.map(|name| Object { name: name.into(), ..Object::default() });
    let row_triangles = 2 * 12 * plots;
    for (index, &triangle) in town.triangles.iter().enumerate() {
        let boxes_before = town.box_starts.partition_point(|&start| start <= index);
        let part = match boxes_before.checked_sub(1) {
            None => index / row_triangles % 4,
            Some(last) if index < town.box_starts[last] + 12 => 4,
            Some(_) => 5,
        };
        objects[part].triangles.push(triangle);
    }
    Level { vertices: town.vertices, objects: objects.into(), ..Level::default() }
}

fn build(plots: usize) -> TownBuilder {
    let mut town = TownBuilder {
        vertices: Vec::new(),
        triangles: Vec::new(),
        box_starts: Vec::new(),
        rng: Rng::with_seed(5),
    };
    let steps = 12 * plots;
    town.add_grid([steps, steps], |across, along| {
        on_terrain(Vec3::new(across, 0.0, along) * (PLOT_SIDE * plots as f32))
    });
    for plot in 0..plots * plots {
        let center =
            Vec3::new((plot % plots) as f32 + 0.5, 0.0, (plot / plots) as f32 + 0.5) * PLOT_SIDE;
        town.add_house(on_terrain(center));
        town.add_fence(center);
        for corner in [[-1.0, 0.0, -1.0], [1.0, 0.0, -1.0], [1.0, 0.0, 1.0]] {
            let offset = Vec3::from(corner) * town.between(6.5, 8.0);
            town.add_tree(on_terrain(center + offset));
        }
    }
    town
}

fn on_terrain(Vec3 { x, z, .. }: Vec3) -> Vec3 {
    Vec3::new(x, 4.0 * (x / 47.0).sin() * (z / 59.0).cos() + 0.3 * (x / 7.0 + z / 11.0).sin(), z)
}

fn rotated_about_y(vector: impl Into<Vec3>, angle: f32) -> Vec3 {
    Rotation::about([0.0, 1.0, 0.0], angle) * vector.into()
}

struct TownBuilder {
    vertices: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    /// The first triangle of each box.
    box_starts: Vec<usize>,
    rng: Rng,
}

impl TownBuilder {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.rng.f32()
    }

    fn add_house(&mut self, base: Vec3) {
        let angle = self.between(-0.4, 0.4);
        let storeys = self.rng.u8(1..=3);
        let half = self.between(3.5, 5.0);
        let height = STOREY_HEIGHT * f32::from(storeys);
        self.add_box(
            base + Vec3::new(0.0, 0.5 * height - 0.5, 0.0),
            [half, 0.5 * height + 0.5, half],
            angle,
        );
        self.add_revolved(base, angle + 0.25 * PI, [4, 1], |rise| {
            (1.6 * half * (1.0 - rise), height + 2.5 * rise)
        });
        for (side, storey, bay) in
            (0..12 * storeys).map(|window| (window % 4, window / 12, window / 4 % 3))
        {
            let angle = angle + 0.5 * PI * f32::from(side);
            let position = [
                0.6 * half * (f32::from(bay) - 1.0),
                STOREY_HEIGHT * f32::from(storey) + 1.7,
                half,
            ];
            let center = base + rotated_about_y(position, angle);
            self.add_box(center, [0.6, 0.7, 0.05], angle);
            self.add_box(center - Vec3::new(0.0, 0.75, 0.0), [0.7, 0.05, 0.15], angle);
        }
    }

    /// Adds a square fence with a gate in each side.
    fn add_fence(&mut self, center: Vec3) {
        for (side, panel) in (0..48_i8).map(|index| (index % 4, index / 4 - 6)) {
            let angle = 0.5 * PI * f32::from(side);
            let base = on_terrain(
                center + rotated_about_y([1.5 * f32::from(panel) + 0.75, 0.0, 9.0], angle),
            );
            if !(-1..=0).contains(&panel) {
                self.add_box(base, [0.6, 1.2, 0.04], angle);
            }
        }
    }

    fn add_tree(&mut self, base: Vec3) {
        let trunk = self.between(2.5, 4.0);
        let crown = self.between(1.2, 2.2);
        let angle = self.between(0.0, TAU);
        self.add_revolved(base, angle, [8, 2], |rise| {
            (0.3 - 0.1 * rise, (trunk + 0.5) * rise - 0.3)
        });
        self.add_revolved(base, angle, [14, 8], |rise| {
            (crown * (0.03 + (PI * rise).sin()), trunk + crown * (1.0 - (PI * rise).cos()))
        });
    }

    /// Adds a surface of revolution about the vertical. `profile` gives the radius and the height,
    /// from 0 at the bottom to 1 at the top.
    fn add_revolved(
        &mut self,
        base: Vec3,
        angle: f32,
        steps: [usize; 2],
        profile: impl Fn(f32) -> (f32, f32),
    ) {
        self.add_grid(steps, |around, rise| {
            let (radius, height) = profile(rise);
            base + rotated_about_y([radius, height, 0.0], angle - TAU * around.fract())
        });
    }

    /// Adds a grid of quads that `position` maps from the unit square. It faces up if laid along x
    /// and z.
    fn add_grid(&mut self, [columns, rows]: [usize; 2], position: impl Fn(f32, f32) -> Vec3) {
        let first = self.vertices.len();
        let stride = columns + 1;
        let fraction = |index: usize, of: usize| index as f32 / of as f32;
        let corner = |index: usize| {
            position(fraction(index % stride, columns), fraction(index / stride, rows))
        };
        self.vertices.extend((0..stride * (rows + 1)).map(|index| corner(index).to_array()));
        for cell in 0..columns * rows {
            self.add_quad(
                first + cell / columns * stride + cell % columns,
                [0, stride, stride + 1, 1],
            );
        }
    }

    fn add_box(&mut self, center: Vec3, half: [f32; 3], angle: f32) {
        const FACES: [[usize; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let first = self.vertices.len();
        let corner = |bits: usize| [0, 1, 2].map(|axis| half[axis] * [-1.0, 1.0][bits >> axis & 1]);
        self.vertices
            .extend((0..8).map(|bits| (center + rotated_about_y(corner(bits), angle)).to_array()));
        self.box_starts.push(self.triangles.len());
        FACES.into_iter().for_each(|face| self.add_quad(first, face));
    }

    fn add_quad(&mut self, first: usize, corners: [usize; 4]) {
        let [a, b, c, d] = corners.map(|corner| (first + corner) as u32);
        self.triangles.extend([[a, b, c], [a, c, d]]);
    }
}
