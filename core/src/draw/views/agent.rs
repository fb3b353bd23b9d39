//! Annotations: an agent's cylinder, and a text label.

use super::tessellation::{UprightPrism, circle};
use crate::{
    draw::{Color, Extract, Extractor, Style},
    math::{IntoVec3, UpAxis, Vec3},
    tile::Grid,
};

/// An upright cylinder with its base at the origin. Position it with
/// [`Transformed`](crate::draw::Transformed).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct Agent {
    radius: f32,
    height: f32,
    up: UpAxis,
    color: Color,
}

impl Agent {
    /// An agent of this size.
    pub const fn new(radius: f32, height: f32, up: UpAxis) -> Self {
        Self { radius, height, up, color: Color::AGENT }
    }

    /// An agent of the size that this grid's tiles were baked for.
    pub fn of(grid: &Grid) -> Self {
        Self::new(grid.agent_radius(), grid.agent_height(), grid.up())
    }

    /// Sets the agent's colour.
    pub const fn with_color(self, color: Color) -> Self {
        Self { color, ..self }
    }
}

impl Extract for Agent {
    fn extract(&self, out: &mut Extractor<'_>) {
        let body = UprightPrism {
            outline: &circle(self.radius),
            heights: [0.0, self.height],
            up: self.up,
        };
        out.triangles(|writer| body.write_triangles(writer, self.color));
        out.lines(Style::new(1.5).showing_through(), |writer| body.write_edges(writer, self.color));
    }
}

/// A dot, and a line of text beside it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct Label<'a> {
    position: Vec3,
    text: &'a str,
    color: Color,
}

impl<'a> Label<'a> {
    /// Black text at a point.
    pub fn new(position: impl IntoVec3, text: &'a str) -> Self {
        Self { position: position.into_vec3(), text, color: Color([0, 0, 0, 255]) }
    }

    /// Sets the colour of the dot and the text.
    pub const fn with_color(self, color: Color) -> Self {
        Self { color, ..self }
    }
}

impl Extract for Label<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        out.points(Style::new(6.0).showing_through(), |writer| {
            writer.add([self.position], self.color);
        });
        out.label(self.position, self.text, self.color);
    }
}
