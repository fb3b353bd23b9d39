//! Where drawing goes.

use crate::math::Vec3;

/// Red, green, blue and opacity, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Color(pub [u8; 4]);

impl Color {
    /// A level's geometry.
    pub const LEVEL: Self = Self([205, 200, 190, 255]);
    /// Where the navmesh ends.
    pub const WALL_EDGE: Self = Self([5, 50, 90, 255]);
    /// Between two polygons.
    pub const INNER_EDGE: Self = Self([10, 80, 130, 110]);
    /// A path.
    pub const PATH: Self = Self([235, 70, 20, 255]);
    /// A ray, and its block.
    pub const RAY: Self = Self([190, 20, 150, 255]);
    /// A ray's touches.
    pub const TOUCH: Self = Self([255, 200, 0, 255]);

    /// The navmesh in an area. Area 0 is blue.
    pub const fn of_area(area: crate::Area) -> Self {
        const HUES: [[u8; 3]; 6] = [
            [40, 165, 235],
            [60, 90, 220],
            [240, 190, 60],
            [200, 90, 200],
            [90, 200, 90],
            [240, 120, 90],
        ];
        let [red, green, blue] = HUES[area.id() as usize % HUES.len()];
        Self([red, green, blue, 170])
    }
}

/// How a line looks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Style {
    /// Its colour.
    pub color: Color,
    /// Its width in pixels.
    pub width: f32,
    /// Whether it should still show, faintly, behind other things.
    pub shows_through: bool,
}

impl Style {
    /// A line that other things hide.
    pub const fn new(color: Color, width: f32) -> Self {
        Self { color, width, shows_through: false }
    }

    /// The same line, showing through what hides it.
    #[must_use]
    pub const fn showing_through(self) -> Self {
        Self { shows_through: true, ..self }
    }
}

/// Takes lines and triangles, in the world's coordinates.
pub trait Sink {
    /// Draws a line.
    fn line(&mut self, ends: [Vec3; 2], style: Style);

    /// Draws a triangle: by default, as its three edges.
    fn triangle(&mut self, [a, b, c]: [Vec3; 3], color: Color) {
        for ends in [[a, b], [b, c], [c, a]] {
            self.line(ends, Style::new(color, 1.0));
        }
    }

    /// Marks a point: by default, with a cross that reaches `radius` along each axis.
    fn point(&mut self, position: Vec3, radius: f32, style: Style) {
        for arm in [[radius, 0.0, 0.0], [0.0, radius, 0.0], [0.0, 0.0, radius]].map(Vec3::from) {
            self.line([position - arm, position + arm], style);
        }
    }
}
