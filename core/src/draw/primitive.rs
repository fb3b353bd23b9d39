//! Primitives: their kind, their style, and the writer that adds them to an output.

use core::cell::Cell;

use super::Color;
use crate::math::Vec3;

/// The type of primitive that an output's indices form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Kind {
    /// A point for each index, as wide as the style says.
    Points,
    /// A line for every two indices.
    Lines,
    /// A triangle for every three indices, anticlockwise from its front.
    Triangles,
    /// One index, whose vertex anchors the output's text.
    Label,
}

/// How an output looks, apart from its colours.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Style {
    /// The width of lines or points, in pixels.
    pub width: f32,
    /// Whether lines and points are still drawn, faintly, where they fail the depth test.
    pub shows_through: bool,
}

impl Style {
    /// One pixel wide, and hidden by what is in front.
    pub const THIN: Self = Self::new(1.0);

    /// A style that is `width` pixels wide, and hidden by what is in front.
    pub const fn new(width: f32) -> Self {
        Self { width, shows_through: false }
    }

    /// This style, but drawn faintly where it is hidden.
    #[must_use]
    pub const fn showing_through(self) -> Self {
        Self { shows_through: true, ..self }
    }
}

/// Primitives of one colour that share vertices. Every index is in range.
#[derive(Clone, Copy)]
pub(super) struct IndexedPrimitives<'a> {
    pub(super) vertices: &'a [Vec3],
    pub(super) indices: &'a [u32],
    pub(super) color: Color,
}

/// Adds points, lines or triangles to an output: primitives of one, two or three `VERTICES`.
pub struct PrimitiveWriter<'a, const VERTICES: usize> {
    pub(super) emit: &'a mut dyn FnMut(IndexedPrimitives<'_>),
    pub(super) has_bad_index: &'a Cell<bool>,
}

impl<const VERTICES: usize> PrimitiveWriter<'_, VERTICES> {
    /// Adds one primitive.
    #[inline]
    pub fn add(&mut self, vertices: [Vec3; VERTICES], color: Color) {
        let indices: [u32; VERTICES] = core::array::from_fn(|index| index as u32);
        (self.emit)(IndexedPrimitives { vertices: &vertices, indices: &indices, color });
    }

    /// Adds primitives that share vertices. If an index is out of range, none is added and the
    /// extraction ends in an error.
    pub fn add_indexed(&mut self, vertices: &[Vec3], indices: &[[u32; VERTICES]], color: Color) {
        let indices = indices.as_flattened();
        if indices.iter().any(|&index| index as usize >= vertices.len()) {
            self.has_bad_index.set(true);
        } else if !indices.is_empty() {
            (self.emit)(IndexedPrimitives { vertices, indices, color });
        }
    }
}

impl PrimitiveWriter<'_, 2> {
    /// Adds a line from each point to the next.
    pub fn add_strip(&mut self, points: impl IntoIterator<Item = Vec3>, color: Color) {
        points.into_iter().reduce(|from, to| {
            self.add([from, to], color);
            to
        });
    }
}
