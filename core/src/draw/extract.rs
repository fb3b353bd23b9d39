//! Extraction: a value in, any number of outputs out, each with a key by which it is known again.
//!
//! An output is handed over as a closure that draws it. So its receiver can count it, compare it
//! with the last frame's or skip it, and needs no scratch for any of those.

use core::cell::Cell;

use super::{Camera, Color, Id, Kind, Matrix, Pen, Style, pen::Piece};
use crate::{
    error::{Error, Result},
    math::Vec3,
    memory::scramble,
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
///             out.lines(Style::new(2.0), |pen| pen.add([Vec3::ZERO, top], Color::PATH));
///             Label::new(top, "beacon").extract(out);
///         });
///     }
/// }
/// ```
pub trait Extract {
    /// Yields its outputs. It may be called more than once for a frame, and must do the same each
    /// time.
    fn extract(&self, out: &mut Extractor<'_>);
}

/// All of an output but its geometry.
pub(super) struct Head<'a> {
    pub(super) key: u64,
    pub(super) kind: Kind,
    pub(super) style: Style,
    pub(super) text: &'a str,
    pub(super) context: &'a Context,
    /// How many outputs of its input came before it.
    pub(super) part: u32,
}

/// Draws an output's geometry, as often as it is called.
pub(super) type Fill<'a> = &'a dyn Fn(&mut dyn FnMut(Piece<'_>));

/// Where outputs go.
pub(super) trait Target {
    fn output(&mut self, head: &Head<'_>, fill: Fill<'_>);

    fn camera(&mut self, _camera: &Camera) {}
}

/// What a subtree inherits.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub(super) transform: Matrix,
    pub(super) revision: Option<u64>,
    pub(super) source: Id,
    pub(super) order: u32,
}

/// Takes a value's outputs. Each is known from frame to frame by its position: the first, the
/// second and so on. One that is empty still takes its position.
pub struct Extractor<'a> {
    target: &'a mut dyn Target,
    context: Context,
    /// The key of the next output or group.
    key: u64,
    part: u32,
    fault: Option<Error>,
}

/// One number for two.
pub(super) const fn mix(first: u64, second: u64) -> u64 {
    scramble(scramble(first.wrapping_add(1)) ^ second)
}

impl<'a> Extractor<'a> {
    /// Extracts all that can be, and returns the first fault.
    pub(super) fn run(subject: &(impl Extract + ?Sized), target: &'a mut dyn Target) -> Result<()> {
        let context = Context {
            transform: Matrix::IDENTITY,
            revision: None,
            source: Id::default(),
            order: 0,
        };
        let mut out = Self { target, context, key: 0, part: 0, fault: None };
        subject.extract(&mut out);
        out.fault.map_or(Ok(()), Err)
    }

    /// Yields an output of dots. `fill` may be called any number of times.
    pub fn points(&mut self, style: Style, fill: impl Fn(&mut Pen<'_, 1>)) {
        self.output(Kind::Points, style, "", &fill);
    }

    /// Yields an output of lines, likewise.
    pub fn lines(&mut self, style: Style, fill: impl Fn(&mut Pen<'_, 2>)) {
        self.output(Kind::Lines, style, "", &fill);
    }

    /// Yields an output of triangles, likewise.
    pub fn triangles(&mut self, fill: impl Fn(&mut Pen<'_, 3>)) {
        self.output(Kind::Triangles, Style::THIN, "", &fill);
    }

    /// Yields a line of text that stands at a point.
    pub fn label(&mut self, position: Vec3, text: &str, color: Color) {
        self.output::<1>(Kind::Label, Style::THIN, text, &|pen| pen.add([position], color));
    }

    /// Sets the camera, under the present transform.
    pub fn set_camera(&mut self, camera: &Camera) {
        self.target.camera(&camera.moved_by(&self.context.transform));
    }

    /// Puts what `subtree` yields under the present transform × this one. If that isn't finite the
    /// subtree is left out, and the extraction ends in an error.
    pub fn with_transform(
        &mut self,
        transform: impl Into<Matrix>,
        subtree: impl FnOnce(&mut Self),
    ) {
        let transform = self.context.transform * transform.into();
        if transform.is_finite() {
            self.within(Context { transform, ..self.context }, subtree);
        } else {
            self.refuse("a drawing's transform", "finite");
        }
    }

    /// Promises that the geometry which `subtree` yields is the same whenever `revision` is. An
    /// output that has been kept with that revision is then not filled again. Its transform and its
    /// style may still change. An inner revision adds to an outer one.
    ///
    /// The promise is about the position. If another object may come to stand there, the revision
    /// must say which object it is too, as a checksum does and a counter doesn't.
    pub fn with_revision(&mut self, revision: u64, subtree: impl FnOnce(&mut Self)) {
        let revision = Some(self.context.revision.map_or(revision, |outer| mix(outer, revision)));
        self.within(Context { revision, ..self.context }, subtree);
    }

    /// Draws members that come and go, such as tiles. The group takes one position. A member's
    /// outputs are known by its key, so no change to the others disturbs them. Members that share
    /// a key are told apart by their order, in quadratic time.
    pub fn group<T>(
        &mut self,
        members: impl IntoIterator<Item = (u64, T)>,
        mut draw: impl FnMut(&mut Self, T),
    ) {
        let group = self.key;
        for (key, member) in members {
            self.key = mix(group, key);
            draw(self, member);
        }
        self.key = group.wrapping_add(1);
    }

    /// Draws one item of a frame.
    pub(super) fn input(&mut self, source: Id, order: u32, value: &dyn Extract) {
        let outer = core::mem::take(&mut self.part);
        self.within(Context { source, order, ..self.context }, |out| value.extract(out));
        self.part = outer;
    }

    pub(super) fn refuse(&mut self, what: &'static str, expected: &'static str) {
        self.fault.get_or_insert(Error::Invalid { what, expected });
    }

    fn within(&mut self, context: Context, subtree: impl FnOnce(&mut Self)) {
        let outer = core::mem::replace(&mut self.context, context);
        subtree(self);
        self.context = outer;
    }

    fn output<const CORNERS: usize>(
        &mut self,
        kind: Kind,
        style: Style,
        text: &str,
        fill: &dyn Fn(&mut Pen<'_, CORNERS>),
    ) {
        let key = self.key;
        let part = self.part;
        let has_bad_index = &Cell::new(false);
        let head = Head { key, kind, style, text, context: &self.context, part };
        self.target.output(&head, &|take| fill(&mut Pen { take, has_bad_index }));
        (self.key, self.part) = (key.wrapping_add(1), part.wrapping_add(1));
        if has_bad_index.get() {
            self.refuse("an index that is drawn", "that of one of its corners");
        }
    }
}
