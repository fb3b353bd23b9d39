//! Puts triangles and obstacles at a seeded angle and offset on the grid, and bakes them there.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, TAU};

use fastrand::Rng;
use trailcast::{Aabb, Area, BakeSettings, Obstacle, Triangle, UpAxis, Vec3, Volume, WithVolumes};
use trailcast_std::{LoadedNavMesh, navmesh::load_all};

use super::*;

/// A transform from metres with y up to a world's units and axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    angle: f32,
    is_along_grid: bool,
    offset: Vec3,
    /// The world's units in a metre.
    metre: f32,
    up: UpAxis,
}

impl Placement {
    /// A quarter of the seeds lie along the grid, a quarter at 45°, and the rest at any angle.
    pub(crate) fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let quarter_turns = FRAC_PI_2 * f32::from(rng.u8(..4));
        let angle = match seed % 4 {
            0 => quarter_turns,
            1 => quarter_turns + FRAC_PI_4,
            _ => TAU * rng.f32(),
        };
        let offset = random::point(&mut rng, 10.0);
        Self { angle, is_along_grid: seed.is_multiple_of(4), offset, metre: 1.0, up: UpAxis::Y }
    }

    pub(crate) fn in_world(self, metre: f32, up: UpAxis) -> Self {
        Self { metre, up, ..self }
    }

    pub(crate) fn to_world(self, point: Vec3) -> Vec3 {
        self.up.to_world((turned(point, self.angle) + self.offset) * self.metre)
    }

    pub(crate) fn to_local(self, point: Vec3) -> Vec3 {
        turned(self.up.to_y_up(point) / self.metre - self.offset, -self.angle)
    }

    pub(crate) fn triangles(self, triangles: &[Triangle]) -> Vec<Triangle> {
        transformed(triangles.to_vec(), |point| self.to_world(point))
    }

    /// Settings in metres, converted to the world's units.
    pub(crate) fn settings(self, mut settings: BakeSettings) -> BakeSettings {
        settings.agent_radius *= self.metre;
        settings.agent_height *= self.metre;
        settings.agent_climb *= self.metre;
        settings.cell_size = settings.cell_size.map(|size| size * self.metre);
        settings.cell_height = settings.cell_height.map(|height| height * self.metre);
        settings.max_drop *= self.metre;
        settings.max_jump_length *= self.metre;
        settings.max_jump_height *= self.metre;
        settings.up = self.up;
        settings
    }

    /// Bakes triangles with obstacles on them.
    pub(crate) fn bake(
        self,
        triangles: &[Triangle],
        obstacles: &[Footprint],
        settings: &BakeSettings,
    ) -> LoadedNavMesh {
        self.bake_blocked(triangles, obstacles, true, settings)
    }

    /// Bakes triangles under blocked volumes, which are obstacles if they are grown.
    pub(crate) fn bake_blocked(
        self,
        triangles: &[Triangle],
        footprints: &[Footprint],
        is_grown: bool,
        settings: &BakeSettings,
    ) -> LoadedNavMesh {
        let outlines: Vec<Vec<Vec3>> = footprints
            .iter()
            .map(|footprint| footprint.outline().iter().map(|&at| self.to_world(at)).collect())
            .collect();
        let volumes: Vec<_> = footprints
            .iter()
            .zip(&outlines)
            .map(|(footprint, outline)| self.volume(footprint, outline, is_grown))
            .collect();
        let triangles = self.triangles(triangles);
        let source = WithVolumes::new(&triangles[..], &volumes);
        load_all(bake_within(&source, &bounds(&triangles), &self.settings(*settings))).unwrap()
    }

    fn volume<'a>(self, footprint: &Footprint, outline: &'a [Vec3], is_grown: bool) -> Volume<'a> {
        let [bottom, top] = Footprint::HEIGHTS.map(|y| (y + self.offset.y) * self.metre);
        let [down, up] = Footprint::HEIGHTS.map(|y| self.up.vector() * (y * self.metre));
        let (obstacle, volume) = match *footprint {
            Footprint::Rectangle { .. } if self.is_along_grid => {
                let bounds = Aabb::around([outline[0] + down, outline[2] + up]);
                (Obstacle::cuboid(bounds), Volume::cuboid(bounds))
            }
            Footprint::Circle { center, radius } => {
                let base = self.to_world(center) + down;
                let radius = radius * self.metre;
                let height = top - bottom;
                (Obstacle::cylinder(base, radius, height), Volume::cylinder(base, radius, height))
            }
            _ => (Obstacle::prism(outline, bottom, top), Volume::prism(outline, bottom, top)),
        };
        if is_grown { obstacle.into() } else { volume.with_area(Area::BLOCKED) }
    }
}

fn turned(point: Vec3, angle: f32) -> Vec3 {
    let (sine, cosine) = angle.sin_cos();
    Vec3::new(point.x * cosine + point.z * sine, point.y, point.z * cosine - point.x * sine)
}

/// The convex base of an upright solid on the floor at y = 0.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Footprint {
    Rectangle {
        x: [f32; 2],
        z: [f32; 2],
    },
    Circle {
        center: Vec3,
        radius: f32,
    },
    /// An isosceles triangle, with its base on the z axis and its tip on the x axis.
    Wedge {
        length: f32,
        width: f32,
    },
}

impl Footprint {
    const HEIGHTS: [f32; 2] = [-1.0, 3.0];

    /// The vertices, anticlockwise from above. A circle's 64 stray from it by 0.12% of its radius.
    pub(crate) fn outline(&self) -> Vec<Vec3> {
        let at = |x, z| Vec3::new(x, 0.0, z);
        match *self {
            Self::Rectangle { x, z } => {
                vec![at(x[0], z[0]), at(x[0], z[1]), at(x[1], z[1]), at(x[1], z[0])]
            }
            Self::Circle { center, radius } => (0..64_u8)
                .map(|index| center + turned(at(0.0, radius), TAU * f32::from(index) / 64.0))
                .collect(),
            Self::Wedge { length, width } => {
                vec![at(0.0, -0.5 * width), at(0.0, 0.5 * width), at(length, 0.0)]
            }
        }
    }

    /// A level sheet that fills the outline.
    pub(crate) fn lid(&self, y: f32) -> Vec<Triangle> {
        let outline: Vec<_> = self.outline().iter().map(|&at| Vec3 { y, ..at }).collect();
        outline[1..].windows(2).map(|edge| Triangle::new([outline[0], edge[0], edge[1]])).collect()
    }

    /// The solid's sides.
    pub(crate) fn walls(&self) -> Vec<Triangle> {
        let outline = self.outline();
        let [bottom, top] = Self::HEIGHTS;
        let wall = |(from, to): (&Vec3, &Vec3)| {
            let vertices = [(from, bottom), (to, bottom), (to, top), (from, top)];
            quad(vertices.map(|(at, y)| [at.x, y, at.z]))
        };
        outline.iter().zip(outline.iter().cycle().skip(1)).flat_map(wall).collect()
    }
}
