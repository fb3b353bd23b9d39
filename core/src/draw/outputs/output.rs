//! One output: as it is stored, and as an engine sees it.

use bytemuck::{Pod, Zeroable, bytes_of, cast};

use super::geometry::{GeometryCounts, Vertex};
use crate::draw::{Id, Kind, Matrix, Sink, Style, extract::OutputHeader, sink::PrimitiveAssembler};

/// Identifies an output until it is removed. A new output may then reuse the id.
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
    /// The id, which is stable while the output exists.
    pub id: OutputId,
    /// The type of primitive that the indices form.
    pub kind: Kind,
    /// The id of the frame item that yielded the output.
    pub source: Id,
    /// That item's order in the frame, and the output's index within the item.
    pub source_order: [u32; 2],
    /// The index in drawing order, from 0 and with no gaps. Within one frame, this sorts outputs as
    /// `source_order` does.
    pub scene_order: u32,
    /// From the vertices' space to world space.
    pub transform: Matrix,
    /// The width and visibility of lines and points.
    pub style: Style,
    /// The vertex buffer.
    pub vertices: &'a [Vertex],
    /// The index buffer.
    pub indices: &'a [u32],
    /// A label's text.
    pub text: &'a str,
}

impl Output<'_> {
    /// Sends the output's primitives to a sink, in world space.
    pub fn draw(&self, sink: &mut (impl Sink + ?Sized)) {
        let vertex = |index: u32| {
            self.vertices.get(index as usize).map(|vertex| (vertex.position, vertex.color))
        };
        PrimitiveAssembler::new(self.kind, self.style, &self.transform, self.text).assemble(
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
    /// The output no longer exists.
    Removed(OutputId),
    /// The output is new.
    Added(Output<'a>),
    /// The output existed before, and these parts of it changed.
    Changed(Output<'a>, Changed),
}

/// Which parts of an output differ from the last frame's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Changed {
    /// The vertices, indices or text changed.
    pub geometry: bool,
    /// The transform changed.
    pub transform: bool,
    /// The style changed.
    pub style: bool,
}

/// Flags that say what the current update has done to a record.
pub(super) mod state {
    /// The subject yielded this output, so the update keeps it.
    pub(in super::super) const CLAIMED: u8 = 1;
    pub(in super::super) const ADDED: u8 = 2;
    pub(in super::super) const GEOMETRY_CHANGED: u8 = 4;
    pub(super) const TRANSFORM_CHANGED: u8 = 8;
    pub(super) const STYLE_CHANGED: u8 = 16;
}

/// A `u64` as two words, since stored types may need only 4-byte alignment.
type U64Words = [u32; 2];

/// An output as it is stored, apart from its block of geometry.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct OutputRecord {
    key: U64Words,
    revision: U64Words,
    animation: u32,
    part: U64Words,
    source_order: [u32; 2],
    transform: Matrix,
    width: f32,
    pub(super) counts: GeometryCounts,
    kind: u8,
    shows_through: u8,
    has_revision: u8,
    pub(super) state: u8,
}

impl OutputRecord {
    pub(super) fn new(key: u64, header: &OutputHeader<'_>, counts: GeometryCounts) -> Self {
        let inherited = header.inherited;
        Self {
            key: cast(key),
            revision: cast(inherited.revision.unwrap_or(0)),
            animation: inherited.source.animation,
            part: cast(inherited.source.part),
            source_order: [inherited.order, header.part],
            transform: inherited.transform,
            width: header.style.width,
            counts,
            kind: header.kind as u8,
            shows_through: header.style.shows_through.into(),
            has_revision: inherited.revision.is_some().into(),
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

    /// Whether the stored geometry has this revision, and so needn't be compared.
    pub(super) fn is_current(&self, revision: Option<u64>) -> bool {
        self.has_revision != 0 && revision == Some(cast(self.revision))
    }

    /// The `state` flags for a transform or a style that differs from `old`'s.
    pub(super) fn change_flags(&self, old: &Self) -> u8 {
        let style = |record: &Self| (record.width.to_bits(), record.shows_through);
        (state::TRANSFORM_CHANGED * u8::from(bytes_of(&self.transform) != bytes_of(&old.transform)))
            | (state::STYLE_CHANGED * u8::from(style(self) != style(old)))
    }

    pub(super) fn has(&self, flag: u8) -> bool {
        self.state & flag != 0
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
            [state::GEOMETRY_CHANGED, state::TRANSFORM_CHANGED, state::STYLE_CHANGED]
                .map(|flag| self.has(flag));
        (geometry || transform || style)
            .then_some(Change::Changed(output, Changed { geometry, transform, style }))
    }
}
