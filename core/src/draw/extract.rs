//! Extraction: a value in, any number of outputs out, each with a key by which it is known again.
//!
//! An output's geometry is passed as a closure that emits it. So the consumer can count it, compare
//! it with the last frame's or skip it, all without scratch memory.

use core::cell::Cell;

use super::{
    Camera, Color, Id, Kind, Matrix, PrimitiveWriter, Style, primitive::IndexedPrimitives,
};
use crate::{
    error::{Error, Result},
    math::Vec3,
    memory::hash_u64,
};

/// Something that can be drawn.
///
/// ```
/// use trailcast::Vec3;
/// use trailcast::draw::{Color, Extract, Extractor, Label, Style};
///
/// struct Beacon(Vec3);
///
/// impl Extract for Beacon {
///     fn extract(&self, out: &mut Extractor<'_>) {
///         let top = Vec3::new(0.0, 3.0, 0.0);
///         out.with_transform(self.0, |out| {
///             out.lines(Style::new(2.0), |lines| lines.add([Vec3::ZERO, top], Color::PATH));
///             Label::new(top, "beacon").extract(out);
///         });
///     }
/// }
/// ```
pub trait Extract {
    /// Yields this value's outputs. It may be called several times for one frame, and must yield
    /// the same outputs each time.
    fn extract(&self, out: &mut Extractor<'_>);
}

/// Everything about an output except its vertices and indices.
pub(super) struct OutputHeader<'a> {
    pub(super) key: u64,
    pub(super) kind: Kind,
    pub(super) style: Style,
    pub(super) text: &'a str,
    pub(super) inherited: &'a InheritedState,
    /// The output's index among those of its frame item.
    pub(super) part: u32,
}

/// Passes an output's geometry to a callback. It can be called repeatedly.
pub(super) type EmitGeometry<'a> = &'a dyn Fn(&mut dyn FnMut(IndexedPrimitives<'_>));

/// Receives the outputs and cameras of an extraction.
pub(super) trait OutputConsumer {
    fn output(&mut self, header: &OutputHeader<'_>, fill: EmitGeometry<'_>);

    fn camera(&mut self, _camera: &Camera) {}
}

/// The state that outputs inherit from the enclosing transforms, revisions and frame item.
#[derive(Clone, Copy)]
pub(super) struct InheritedState {
    pub(super) transform: Matrix,
    pub(super) revision: Option<u64>,
    pub(super) source: Id,
    pub(super) order: u32,
}

/// Collects a value's outputs. An output is identified across frames by its position in the
/// sequence of calls, so an empty output still takes a position.
pub struct Extractor<'a> {
    consumer: &'a mut dyn OutputConsumer,
    inherited: InheritedState,
    /// The key of the next output or group.
    key: u64,
    part: u32,
    first_error: Option<Error>,
}

/// Hashes two numbers into one. Their order matters.
pub(super) const fn hash_pair(first: u64, second: u64) -> u64 {
    hash_u64(hash_u64(first.wrapping_add(1)) ^ second)
}

impl<'a> Extractor<'a> {
    /// Extracts every valid part of `subject`, and returns the first error.
    pub(super) fn run(
        subject: &(impl Extract + ?Sized),
        consumer: &'a mut dyn OutputConsumer,
    ) -> Result<()> {
        let inherited = InheritedState {
            transform: Matrix::IDENTITY,
            revision: None,
            source: Id::default(),
            order: 0,
        };
        let mut out = Self { consumer, inherited, key: 0, part: 0, first_error: None };
        subject.extract(&mut out);
        out.first_error.map_or(Ok(()), Err)
    }

    /// Yields an output of points. `fill` may be called any number of times.
    pub fn points(&mut self, style: Style, fill: impl Fn(&mut PrimitiveWriter<'_, 1>)) {
        self.output(Kind::Points, style, "", &fill);
    }

    /// Yields an output of lines. `fill` may be called any number of times.
    pub fn lines(&mut self, style: Style, fill: impl Fn(&mut PrimitiveWriter<'_, 2>)) {
        self.output(Kind::Lines, style, "", &fill);
    }

    /// Yields an output of triangles. `fill` may be called any number of times.
    pub fn triangles(&mut self, fill: impl Fn(&mut PrimitiveWriter<'_, 3>)) {
        self.output(Kind::Triangles, Style::THIN, "", &fill);
    }

    /// Yields a line of text, anchored at `position`.
    pub fn label(&mut self, position: Vec3, text: &str, color: Color) {
        self.output::<1>(Kind::Label, Style::THIN, text, &|writer| writer.add([position], color));
    }

    /// Applies `transform`, and then the current transform, to what `subtree` yields. If the
    /// product isn't finite the subtree is skipped, and the extraction ends in an error.
    pub fn with_transform(
        &mut self,
        transform: impl Into<Matrix>,
        subtree: impl FnOnce(&mut Self),
    ) {
        let transform = self.inherited.transform * transform.into();
        if transform.is_finite() {
            self.with_inherited(InheritedState { transform, ..self.inherited }, subtree);
        } else {
            self.report_invalid("a drawing's transform", "finite");
        }
    }

    /// Promises that `subtree` yields the same geometry whenever `revision` is the same. A stored
    /// output with that revision is then not filled again, though its transform and style may still
    /// change. Nested revisions are combined.
    ///
    /// The promise applies to the output's position. If a different object may take that position,
    /// the revision must identify the object too: a checksum does, and a counter doesn't.
    pub fn with_revision(&mut self, revision: u64, subtree: impl FnOnce(&mut Self)) {
        let revision =
            Some(self.inherited.revision.map_or(revision, |outer| hash_pair(outer, revision)));
        self.with_inherited(InheritedState { revision, ..self.inherited }, subtree);
    }

    /// Draws keyed members that come and go, such as tiles. The group takes one position. A
    /// member's outputs are identified by its key, so changes to other members don't affect them.
    /// Members that share a key are told apart by their order, in quadratic time.
    pub fn group<T>(
        &mut self,
        members: impl IntoIterator<Item = (u64, T)>,
        mut draw: impl FnMut(&mut Self, T),
    ) {
        let group = self.key;
        for (key, member) in members {
            self.key = hash_pair(group, key);
            draw(self, member);
        }
        self.key = group.wrapping_add(1);
    }

    /// Draws one item of a frame.
    pub(super) fn input(&mut self, source: Id, order: u32, value: &dyn Extract) {
        let outer = core::mem::take(&mut self.part);
        self.with_inherited(InheritedState { source, order, ..self.inherited }, |out| {
            value.extract(out);
        });
        self.part = outer;
    }

    /// Records an error, unless there is an earlier one. Extraction carries on.
    pub(super) fn report_invalid(&mut self, what: &'static str, expected: &'static str) {
        self.first_error.get_or_insert(Error::Invalid { what, expected });
    }

    fn with_inherited(&mut self, inherited: InheritedState, subtree: impl FnOnce(&mut Self)) {
        let outer = core::mem::replace(&mut self.inherited, inherited);
        subtree(self);
        self.inherited = outer;
    }

    fn output<const VERTICES: usize>(
        &mut self,
        kind: Kind,
        style: Style,
        text: &str,
        fill: &dyn Fn(&mut PrimitiveWriter<'_, VERTICES>),
    ) {
        let key = self.key;
        let part = self.part;
        let has_bad_index = &Cell::new(false);
        let header = OutputHeader { key, kind, style, text, inherited: &self.inherited, part };
        self.consumer.output(&header, &|emit| fill(&mut PrimitiveWriter { emit, has_bad_index }));
        self.key = key.wrapping_add(1);
        self.part = part.wrapping_add(1);
        if has_bad_index.get() {
            self.report_invalid("an index that is drawn", "that of one of its corners");
        }
    }
}

impl Extract for Camera {
    fn extract(&self, out: &mut Extractor<'_>) {
        out.consumer.camera(&self.transformed(&out.inherited.transform));
    }
}
