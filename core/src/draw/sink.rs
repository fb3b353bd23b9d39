//! Immediate-mode drawing, for a renderer or a device that stores no geometry.

use super::{
    Camera, Color, Extract, Extractor, Kind, Matrix, Style,
    extract::{EmitGeometry, OutputConsumer, OutputHeader},
};
use crate::{error::Result, math::Vec3};

/// Receives primitives in world space, in scene order.
pub trait Sink {
    /// Draws a line.
    fn line(&mut self, ends: [Vec3; 2], color: Color, style: Style);

    /// Draws a triangle, anticlockwise from its front: by default, as its three edges.
    fn triangle(&mut self, [a, b, c]: [Vec3; 3], color: Color) {
        for ends in [[a, b], [b, c], [c, a]] {
            self.line(ends, color, Style::THIN);
        }
    }

    /// Draws a point: by default, as a line of zero length.
    fn point(&mut self, position: Vec3, color: Color, style: Style) {
        self.line([position; 2], color, style);
    }

    /// Draws text anchored at a point. The default draws nothing.
    fn label(&mut self, _position: Vec3, _text: &str, _color: Color) {}

    /// Receives a camera. The default ignores it.
    fn camera(&mut self, _camera: &Camera) {}
}

/// Draws a subject to a sink, and keeps nothing.
///
/// # Errors
/// The subject has an invalid transform or index. Everything else has been drawn.
pub fn immediately(
    subject: &(impl Extract + ?Sized),
    sink: &mut (impl Sink + ?Sized),
) -> Result<()> {
    Extractor::run(subject, &mut ImmediateConsumer(sink))
}

struct ImmediateConsumer<'a, S: ?Sized>(&'a mut S);

impl<S: Sink + ?Sized> OutputConsumer for ImmediateConsumer<'_, S> {
    fn output(&mut self, header: &OutputHeader<'_>, fill: EmitGeometry<'_>) {
        let assembler = PrimitiveAssembler::new(
            header.kind,
            header.style,
            &header.inherited.transform,
            header.text,
        );
        fill(&mut |primitives| {
            let vertex =
                |index: u32| Some((*primitives.vertices.get(index as usize)?, primitives.color));
            assembler.assemble(primitives.indices, vertex, self.0);
        });
    }

    fn camera(&mut self, camera: &Camera) {
        self.0.camera(camera);
    }
}

/// Primitive assembly: groups an output's indices into world-space primitives for a sink.
pub(super) struct PrimitiveAssembler<'a> {
    kind: Kind,
    style: Style,
    transform: &'a Matrix,
    mirrors: bool,
    text: &'a str,
}

impl<'a> PrimitiveAssembler<'a> {
    pub(super) fn new(kind: Kind, style: Style, transform: &'a Matrix, text: &'a str) -> Self {
        Self { kind, style, transform, mirrors: transform.mirrors(), text }
    }

    #[inline]
    pub(super) fn assemble(
        &self,
        indices: &[u32],
        vertex: impl Fn(u32) -> Option<(Vec3, Color)>,
        sink: &mut (impl Sink + ?Sized),
    ) -> Option<()> {
        let world_vertex =
            |index| vertex(index).map(|(position, color)| (self.transform.apply(position), color));
        match self.kind {
            Kind::Points => indices.iter().try_for_each(|&index| {
                world_vertex(index).map(|(position, color)| sink.point(position, color, self.style))
            }),
            Kind::Label => world_vertex(*indices.first()?)
                .map(|(position, color)| sink.label(position, self.text, color)),
            Kind::Lines => indices.as_chunks().0.iter().try_for_each(|&[from, to]| {
                let (from, color) = world_vertex(from)?;
                let (to, _) = world_vertex(to)?;
                sink.line([from, to], color, self.style);
                Some(())
            }),
            Kind::Triangles => indices.as_chunks().0.iter().try_for_each(|&[a, b, c]| {
                let (a, color) = world_vertex(a)?;
                let (b, _) = world_vertex(b)?;
                let (c, _) = world_vertex(c)?;
                sink.triangle(if self.mirrors { [a, c, b] } else { [a, b, c] }, color);
                Some(())
            }),
        }
    }
}
