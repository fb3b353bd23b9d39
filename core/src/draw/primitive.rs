//! What one output is made of: its kind, its style, and the pieces that a pen adds to it.

use core::cell::Cell;

use super::Color;
use crate::math::Vec3;

/// What an output's indices make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Kind {
    /// A dot each, as wide as the style says.
    Points,
    /// A line for every two.
    Lines,
    /// A triangle for every three, anticlockwise from its front.
    Triangles,
    /// There is one, and the output's text stands there.
    Label,
}

/// How an output looks, apart from its colours.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Style {
    /// The width of its lines or points, in pixels.
    pub width: f32,
    /// Whether those should still show, faintly, behind other things.
    pub shows_through: bool,
}

impl Style {
    /// One pixel wide, and hidden by what is in front.
    pub const THIN: Self = Self::new(1.0);

    /// So many pixels wide, and hidden by what is in front.
    pub const fn new(width: f32) -> Self {
        Self { width, shows_through: false }
    }

    /// The same, showing through what hides it.
    #[must_use]
    pub const fn showing_through(self) -> Self {
        Self { shows_through: true, ..self }
    }
}

/// Some corners in one colour, and the primitives that share them. No index is out of range.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub(super) corners: &'a [Vec3],
    pub(super) indices: &'a [u32],
    pub(super) color: Color,
}

/// Adds points, lines or triangles to an output: primitives of one, two or three `CORNERS`.
pub struct Pen<'a, const CORNERS: usize> {
    pub(super) take: &'a mut dyn FnMut(Piece<'_>),
    pub(super) has_bad_index: &'a Cell<bool>,
}

impl<const CORNERS: usize> Pen<'_, CORNERS> {
    /// Adds one.
    #[inline]
    pub fn add(&mut self, corners: [Vec3; CORNERS], color: Color) {
        let indices: [u32; CORNERS] = core::array::from_fn(|index| index as u32);
        (self.take)(Piece { corners: &corners, indices: &indices, color });
    }

    /// Adds several that share their corners. If an index is out of range none is added, and the
    /// extraction ends in an error.
    pub fn add_indexed(&mut self, corners: &[Vec3], indices: &[[u32; CORNERS]], color: Color) {
        let indices = indices.as_flattened();
        if indices.iter().any(|&index| index as usize >= corners.len()) {
            self.has_bad_index.set(true);
        } else if !indices.is_empty() {
            (self.take)(Piece { corners, indices, color });
        }
    }
}

impl Pen<'_, 2> {
    /// Adds a line from each point to the next.
    pub fn add_strip(&mut self, points: impl IntoIterator<Item = Vec3>, color: Color) {
        points.into_iter().reduce(|from, to| {
            self.add([from, to], color);
            to
        });
    }
}
