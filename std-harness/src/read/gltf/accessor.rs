//! Numbers out of a glTF's buffers: strided, quantised or sparse. They are read one element at a
//! time, since many primitives may each use a little of one large accessor.

use anyhow::{Context, Result, bail, ensure};
use gltf::json::{
    Index,
    accessor::{ComponentType, sparse::Sparse},
    validation::Checked,
    {self},
};

use super::{buffers::Buffers, document::item};

/// A list whose elements have `WIDTH` numbers each.
pub(super) struct Accessor<'a, const WIDTH: usize> {
    pub(super) count: usize,
    /// Without it, every element is zero.
    base: Option<Elements<'a>>,
    /// The places of some elements, in order, and what replaces them.
    patch: Option<[Elements<'a>; 2]>,
    /// What a number is divided by, if it is a fraction stored as an integer.
    full_scale: Option<f64>,
}

impl<'a, const WIDTH: usize> Accessor<'a, WIDTH> {
    pub(super) fn new(buffers: &'a Buffers<'_>, index: Index<json::Accessor>) -> Result<Self> {
        let accessor = item(&buffers.document.accessors, index, "accessor")?;
        let own = Self::check(buffers, accessor).with_context(|| format!("accessor {index}"))?;
        // Once is enough, however many primitives share it.
        if let Some([places, _]) = &own.patch
            && !buffers.is_checked[index.value()].replace(true)
        {
            let bounded =
                (0..places.count).map(|at| places.number(at, 0)).chain([own.count as f64]);
            let is_sound = bounded.is_sorted_by(|earlier, later| earlier < later);
            ensure!(is_sound, "accessor {index}: its sparse indices are out of order or range");
        }
        Ok(own)
    }

    fn check(buffers: &'a Buffers<'_>, accessor: &json::Accessor) -> Result<Self> {
        let kind = valid(accessor.component_type)?.0;
        let count = accessor.count.0 as usize;
        let width = valid(accessor.type_)?.multiplicity();
        ensure!(width == WIDTH, "its elements have {width} numbers each, and should have {WIDTH}");
        let base = accessor.buffer_view.map(|view| {
            let start = accessor.byte_offset.unwrap_or_default().0;
            Elements::new(buffers.view(view)?, start, kind, [count, WIDTH])
        });
        let patch = accessor.sparse.as_ref().map(|sparse| Self::patch(buffers, sparse, kind));
        let base = base.transpose()?;
        let patch = patch.transpose()?;
        if base.is_none() {
            // Such a count has no bytes behind it, and so could be anything.
            let given = patch.as_ref().map_or(0, |[places, _]| places.count);
            ensure!(
                count <= given.saturating_mul(256),
                "it counts {count} elements, and the file holds {given}; if it is compressed, export \
                 it without compression"
            );
        }
        let full_scale = match kind {
            ComponentType::I8 => i8::MAX.into(),
            ComponentType::U8 => u8::MAX.into(),
            ComponentType::I16 => i16::MAX.into(),
            ComponentType::U16 => u16::MAX.into(),
            ComponentType::U32 | ComponentType::F32 => 0.0,
        };
        let full_scale = (accessor.normalized && full_scale > 0.0).then_some(full_scale);
        Ok(Self { count, base, patch, full_scale })
    }

    fn patch(
        buffers: &'a Buffers<'_>,
        Sparse { count, indices, values, .. }: &Sparse,
        kind: ComponentType,
    ) -> Result<[Elements<'a>; 2]> {
        let count = count.0 as usize;
        let packed = |view| anyhow::Ok((buffers.view(view)?.0, None));
        let view = packed(indices.buffer_view)?;
        let place_kind = valid(indices.component_type)?.0;
        let places = Elements::new(view, indices.byte_offset.0, place_kind, [count, 1])?;
        let view = packed(values.buffer_view)?;
        Ok([places, Elements::new(view, values.byte_offset.0, kind, [count, WIDTH])?])
    }

    /// `index` is under `count`.
    pub(super) fn get(&self, index: usize) -> [f64; WIDTH] {
        let patched = self
            .patch
            .as_ref()
            .and_then(|[places, values]| Some((values, places.position_of(index as f64)?)));
        let source = patched.or(self.base.as_ref().map(|base| (base, index)));
        std::array::from_fn(|part| {
            let number = source.map_or(0.0, |(elements, at)| elements.number(at, part));
            self.full_scale.map_or(number, |scale| (number / scale).max(-1.0))
        })
    }
}

/// Elements that are known to lie within their bytes.
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    kind: ComponentType,
    count: usize,
}

impl<'a> Elements<'a> {
    fn new(
        (view, stride): (&'a [u8], Option<usize>),
        start: u64,
        kind: ComponentType,
        [count, width]: [usize; 2],
    ) -> Result<Self> {
        let bytes = view.get(start as usize..).unwrap_or_default();
        let size = width * kind.size();
        let stride = stride.unwrap_or(size);
        ensure!(stride >= size, "its elements take {size} bytes, and are only {stride} apart");
        let room = bytes.len().checked_sub(size).map_or(0, |spare| spare / stride + 1);
        ensure!(count <= room, "it counts {count} elements, and its view holds {room}");
        Ok(Self { bytes, stride, kind, count })
    }

    fn number(&self, element: usize, part: usize) -> f64 {
        let bytes = &self.bytes[element * self.stride + part * self.kind.size()..];
        let two = || [bytes[0], bytes[1]];
        let four = || [bytes[0], bytes[1], bytes[2], bytes[3]];
        match self.kind {
            ComponentType::I8 => bytes[0].cast_signed().into(),
            ComponentType::U8 => bytes[0].into(),
            ComponentType::I16 => i16::from_le_bytes(two()).into(),
            ComponentType::U16 => u16::from_le_bytes(two()).into(),
            ComponentType::U32 => u32::from_le_bytes(four()).into(),
            ComponentType::F32 => f32::from_le_bytes(four()).into(),
        }
    }

    /// Where a number is among ascending ones.
    fn position_of(&self, wanted: f64) -> Option<usize> {
        let mut low = 0;
        let mut high = self.count;
        while low < high {
            let middle = low.midpoint(high);
            (low, high) =
                if self.number(middle, 0) < wanted { (middle + 1, high) } else { (low, middle) };
        }
        (low < self.count && self.number(low, 0) == wanted).then_some(low)
    }
}

pub(super) fn valid<T>(checked: Checked<T>) -> Result<T> {
    let Checked::Valid(value) = checked else { bail!("it has a type or a mode that glTF lacks") };
    Ok(value)
}
