//! One output: as it is stored, and as an engine sees it.

use bytemuck::{Pod, Zeroable, bytes_of, cast};

use super::{Vertex, geometry::Counts};
use crate::draw::{Id, Kind, Matrix, Sink, Style, extract::Head, sink::Brush};

/// Names an output until it is removed. After that a new one may have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct OutputId(pub(super) u32);

impl OutputId {
    /// A small number, to index an engine's own buffers by.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A range of points, lines or triangles, or a label: one draw call. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Output<'a> {
    /// Its name.
    pub id: OutputId,
    /// What its indices make.
    pub kind: Kind,
    /// The frame's item that it came from.
    pub source: Id,
    /// That item's order, and how many outputs the item yielded before this one.
    pub source_order: [u32; 2],
    /// Its place in the order of drawing, from 0 and with no gaps. Within one frame that is the order
    /// of `source_order`.
    pub scene_order: u32,
    /// From its vertices' space to the world.
    pub transform: Matrix,
    /// How it looks.
    pub style: Style,
    /// Its vertex buffer.
    pub vertices: &'a [Vertex],
    /// Its index buffer.
    pub indices: &'a [u32],
    /// A label's text.
    pub text: &'a str,
}

impl Output<'_> {
    /// Sends its primitives to a sink, in the world's coordinates.
    pub fn draw(&self, sink: &mut (impl Sink + ?Sized)) {
        let vertex =
            |index: u32| self.vertices.get(index as usize).map(|it| (it.position, it.color));
        Brush::new(self.kind, self.style, &self.transform, self.text).paint(
            self.indices,
            vertex,
            sink,
        );
    }
}

/// What an update did to one output.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Change<'a> {
    /// It is gone.
    Removed(OutputId),
    /// It is new.
    Added(Output<'a>),
    /// These parts of it are new.
    Changed(Output<'a>, Changed),
}

/// Which parts of an output differ from the last frame's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Changed {
    /// Its vertices, indices or text.
    pub geometry: bool,
    /// Its transform.
    pub transform: bool,
    /// Its style.
    pub style: bool,
}

/// What the update in hand has done to a record.
pub(super) mod state {
    pub(in super::super) const CLAIMED: u8 = 1;
    pub(in super::super) const ADDED: u8 = 2;
    pub(in super::super) const REFILLED: u8 = 4;
    pub(super) const MOVED: u8 = 8;
    pub(super) const RESTYLED: u8 = 16;
}

/// A `u64` with the alignment of stored types.
type Halves = [u32; 2];

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    key: Halves,
    revision: Halves,
    animation: u32,
    part: Halves,
    source_order: [u32; 2],
    transform: Matrix,
    width: f32,
    pub(super) counts: Counts,
    kind: u8,
    shows_through: u8,
    has_revision: u8,
    pub(super) state: u8,
}

impl Record {
    pub(super) fn new(key: u64, head: &Head<'_>, counts: Counts) -> Self {
        let context = head.context;
        Self {
            key: cast(key),
            revision: cast(context.revision.unwrap_or(0)),
            animation: context.source.animation,
            part: cast(context.source.part),
            source_order: [context.order, head.part],
            transform: context.transform,
            width: head.style.width,
            counts,
            kind: head.kind as u8,
            shows_through: head.style.shows_through.into(),
            has_revision: context.revision.is_some().into(),
            state: state::CLAIMED,
        }
    }

    pub(super) fn key(&self) -> u64 {
        cast(self.key)
    }

    pub(super) fn kind(&self) -> Kind {
        let kinds = [Kind::Points, Kind::Lines, Kind::Triangles];
        kinds.get(usize::from(self.kind)).copied().unwrap_or(Kind::Label)
    }

    /// Whether a revision vouches for its geometry.
    pub(super) fn is_current(&self, revision: Option<u64>) -> bool {
        self.has_revision != 0 && revision == Some(cast(self.revision))
    }

    /// The marks that it gains by taking an older record's place.
    pub(super) fn differences_from(&self, old: &Self) -> u8 {
        let style = |record: &Self| (record.width.to_bits(), record.shows_through);
        (state::MOVED * u8::from(bytes_of(&self.transform) != bytes_of(&old.transform)))
            | (state::RESTYLED * u8::from(style(self) != style(old)))
    }

    pub(super) fn has(&self, mark: u8) -> bool {
        self.state & mark != 0
    }

    pub(super) fn output<'a>(&self, id: OutputId, scene_order: u32, block: &'a [u8]) -> Output<'a> {
        let (vertices, indices, text) = self.counts.read(block);
        Output {
            id,
            kind: self.kind(),
            source: Id::new(self.animation, cast(self.part)),
            source_order: self.source_order,
            scene_order,
            transform: self.transform,
            style: Style { width: self.width, shows_through: self.shows_through != 0 },
            vertices,
            indices,
            text,
        }
    }

    pub(super) fn change<'a>(&self, output: Output<'a>) -> Option<Change<'a>> {
        if self.has(state::ADDED) {
            return Some(Change::Added(output));
        }
        let [geometry, transform, style] =
            [state::REFILLED, state::MOVED, state::RESTYLED].map(|mark| self.has(mark));
        (geometry || transform || style)
            .then_some(Change::Changed(output, Changed { geometry, transform, style }))
    }
}
