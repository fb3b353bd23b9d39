//! Reads glTF accessors: strided, quantised or sparse. Elements are decoded one at a time, since
//! many primitives may each use a small part of one large accessor.

use anyhow::{Context, Result, bail, ensure};
use gltf::json::{
    self, Index,
    accessor::{ComponentType, sparse::Sparse},
    validation::Checked,
};

use super::{buffers::Buffers, document::item};

/// A validated accessor whose elements have `WIDTH` components each.
pub(super) struct Accessor<'a, const WIDTH: usize> {
    pub(super) count: usize,
    /// The dense elements. If there are none, every element defaults to zero.
    dense: Option<Elements<'a>>,
    /// The sparse overrides: ascending element indices, and their values.
    sparse: Option<[Elements<'a>; 2]>,
    /// The divisor for the components of a normalised integer accessor.
    divisor: Option<f64>,
}

impl<'a, const WIDTH: usize> Accessor<'a, WIDTH> {
    pub(super) fn new(buffers: &'a Buffers<'_>, index: Index<json::Accessor>) -> Result<Self> {
        let accessor = Self::unbounded(buffers, index)?;
        let count = accessor.count;
        // With no buffer to bound the count, the number of sparse values does.
        let given = accessor.sparse.as_ref().map_or(0, |[sparse_indices, _]| sparse_indices.count);
        ensure!(
            accessor.dense.is_some() || count <= given.saturating_mul(256),
            "accessor {index}: it counts {count} elements, and the file holds {given}; if it is \
             compressed, export it without compression"
        );
        Ok(accessor)
    }

    /// An accessor with an element for each of `count` things. It may be all zeros.
    pub(super) fn for_each_of(
        count: usize,
        buffers: &'a Buffers<'_>,
        index: Index<json::Accessor>,
    ) -> Result<Self> {
        let accessor = Self::unbounded(buffers, index)?;
        let has = accessor.count;
        ensure!(has >= count, "accessor {index}: it has {has} elements, and needs {count}");
        Ok(accessor)
    }

    fn unbounded(buffers: &'a Buffers<'_>, index: Index<json::Accessor>) -> Result<Self> {
        let accessor = item(&buffers.document.accessors, index, "accessor")?;
        let checked =
            Self::check(buffers, accessor).with_context(|| format!("accessor {index}"))?;
        // Check an accessor's sparse indices only once, however many primitives share it.
        if let Some([sparse_indices, _]) = &checked.sparse
            && !buffers.is_checked[index.value()].replace(true)
        {
            let bounded = (0..sparse_indices.count)
                .map(|at| sparse_indices.number(at, 0))
                .chain([checked.count as f64]);
            let is_valid = bounded.is_sorted_by(|earlier, later| earlier < later);
            ensure!(is_valid, "accessor {index}: its sparse indices are out of order or range");
        }
        Ok(checked)
    }

    fn check(buffers: &'a Buffers<'_>, accessor: &json::Accessor) -> Result<Self> {
        let kind = valid(accessor.component_type)?.0;
        let count = accessor.count.0 as usize;
        let width = valid(accessor.type_)?.multiplicity();
        ensure!(width == WIDTH, "its elements have {width} numbers each, and should have {WIDTH}");
        let dense = accessor.buffer_view.map(|view| {
            let start = accessor.byte_offset.unwrap_or_default().0;
            Elements::new(buffers.view(view)?, start, kind, [count, WIDTH])
        });
        let sparse = accessor.sparse.as_ref().map(|sparse| Self::sparse(buffers, sparse, kind));
        let dense = dense.transpose()?;
        let sparse = sparse.transpose()?;
        let divisor = match kind {
            ComponentType::I8 => i8::MAX.into(),
            ComponentType::U8 => u8::MAX.into(),
            ComponentType::I16 => i16::MAX.into(),
            ComponentType::U16 => u16::MAX.into(),
            ComponentType::U32 | ComponentType::F32 => 0.0,
        };
        let divisor = (accessor.normalized && divisor > 0.0).then_some(divisor);
        Ok(Self { count, dense, sparse, divisor })
    }

    fn sparse(
        buffers: &'a Buffers<'_>,
        Sparse { count, indices, values, .. }: &Sparse,
        kind: ComponentType,
    ) -> Result<[Elements<'a>; 2]> {
        let count = count.0 as usize;
        let packed = |view| anyhow::Ok((buffers.view(view)?.0, None));
        let view = packed(indices.buffer_view)?;
        let index_kind = valid(indices.component_type)?.0;
        let sparse_indices = Elements::new(view, indices.byte_offset.0, index_kind, [count, 1])?;
        let view = packed(values.buffer_view)?;
        Ok([sparse_indices, Elements::new(view, values.byte_offset.0, kind, [count, WIDTH])?])
    }

    /// Decodes one element. `index` must be under `count`.
    pub(super) fn get(&self, index: usize) -> [f64; WIDTH] {
        let overridden = self.sparse.as_ref().and_then(|[sparse_indices, values]| {
            Some((values, sparse_indices.position_of(index as f64)?))
        });
        let source = overridden.or(self.dense.as_ref().map(|dense| (dense, index)));
        std::array::from_fn(|component| {
            let number = source.map_or(0.0, |(elements, at)| elements.number(at, component));
            self.divisor.map_or(number, |scale| (number / scale).max(-1.0))
        })
    }
}

/// A strided array whose elements are checked to lie within its bytes.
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
        let capacity = bytes.len().checked_sub(size).map_or(0, |spare| spare / stride + 1);
        ensure!(count <= capacity, "it counts {count} elements, and its view holds {capacity}");
        Ok(Self { bytes, stride, kind, count })
    }

    fn number(&self, element: usize, component: usize) -> f64 {
        let bytes = &self.bytes[element * self.stride + component * self.kind.size()..];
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

    /// Finds a value by binary search. The elements must be ascending scalars.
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
