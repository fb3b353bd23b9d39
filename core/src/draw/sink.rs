//! Drawing at once, for a renderer or a device that keeps nothing.

use super::{
    Camera, Color, Extract, Extractor, Kind, Matrix, Style,
    extract::{Fill, Head, Target},
};
use crate::{error::Result, math::Vec3};

/// Takes primitives in the world's coordinates, in scene order.
pub trait Sink {
    /// Draws a line.
    fn line(&mut self, ends: [Vec3; 2], color: Color, style: Style);

    /// Draws a triangle, anticlockwise from its front: by default, as its three edges.
    fn triangle(&mut self, [a, b, c]: [Vec3; 3], color: Color) {
        for ends in [[a, b], [b, c], [c, a]] {
            self.line(ends, color, Style::THIN);
        }
    }

    /// Draws a dot: by default, as a line of no length.
    fn point(&mut self, position: Vec3, color: Color, style: Style) {
        self.line([position; 2], color, style);
    }

    /// Writes at a point: by default, nothing.
    fn label(&mut self, _position: Vec3, _text: &str, _color: Color) {}

    /// Is told of a camera: by default, to no effect.
    fn camera(&mut self, _camera: &Camera) {}
}

/// Draws a subject to a sink, and keeps nothing.
///
/// # Errors
/// A transform or an index of the subject's is unsound. All else has been drawn.
pub fn immediately(
    subject: &(impl Extract + ?Sized),
    sink: &mut (impl Sink + ?Sized),
) -> Result<()> {
    Extractor::run(subject, &mut Immediate(sink))
}

struct Immediate<'a, S: ?Sized>(&'a mut S);

impl<S: Sink + ?Sized> Target for Immediate<'_, S> {
    fn output(&mut self, head: &Head<'_>, fill: Fill<'_>) {
        let brush = Brush::new(head.kind, head.style, &head.context.transform, head.text);
        fill(&mut |piece| {
            let vertex = |index: u32| Some((*piece.corners.get(index as usize)?, piece.color));
            brush.paint(piece.indices, vertex, self.0);
        });
    }

    fn camera(&mut self, camera: &Camera) {
        self.0.camera(camera);
    }
}

/// Turns an output's indices into a sink's primitives.
pub(super) struct Brush<'a> {
    kind: Kind,
    style: Style,
    transform: &'a Matrix,
    mirrors: bool,
    text: &'a str,
}

impl<'a> Brush<'a> {
    pub(super) fn new(kind: Kind, style: Style, transform: &'a Matrix, text: &'a str) -> Self {
        Self { kind, style, transform, mirrors: transform.mirrors(), text }
    }

    #[inline]
    pub(super) fn paint(
        &self,
        indices: &[u32],
        vertex: impl Fn(u32) -> Option<(Vec3, Color)>,
        sink: &mut (impl Sink + ?Sized),
    ) -> Option<()> {
        let placed = |index| vertex(index).map(|(at, color)| (self.transform.apply(at), color));
        match self.kind {
            Kind::Points => indices.iter().try_for_each(|&index| {
                placed(index).map(|(at, color)| sink.point(at, color, self.style))
            }),
            Kind::Label => {
                placed(*indices.first()?).map(|(at, color)| sink.label(at, self.text, color))
            }
            Kind::Lines => indices.as_chunks().0.iter().try_for_each(|&[from, to]| {
                let (from, color) = placed(from)?;
                let (to, _) = placed(to)?;
                sink.line([from, to], color, self.style);
                Some(())
            }),
            Kind::Triangles => indices.as_chunks().0.iter().try_for_each(|&[a, b, c]| {
                let (a, color) = placed(a)?;
                let (b, _) = placed(b)?;
                let (c, _) = placed(c)?;
                sink.triangle(if self.mirrors { [a, c, b] } else { [a, b, c] }, color);
                Some(())
            }),
        }
    }
}
