//! Bakes a whole level in one call: its tiles, and then the links between them.

use super::LinkGenerator;
use crate::{
    bake::{
        AreaRules, BakeError, BakeSettings, Chunk, Cursor, Source, Supply, bake_tiles, grow_to,
    },
    error::{Buffer, Error, Result},
    math::Aabb,
    memory::{Extent, StorageMut},
    nav::{NavMesh, NavMeshSize},
    tile::{SetWriter, StoredLink, TileSet},
};

impl<S: StorageMut + Extend<u8>> TileSet<S> {
    /// Bakes every tile that `bounds` overlaps, on this thread, and generates any links that the
    /// settings ask for. The set also stores the settings, and the source's volumes and
    /// [rules](Source::area_rules).
    ///
    /// The sizes that `storage` and `scratch` need can't be known beforehand, so both must be able
    /// to grow. An empty `Vec` will do. For fixed buffers, several threads or a budget, use a
    /// [`Baker`](crate::Baker) and a [`LinkGenerator`].
    ///
    /// # Errors
    /// A setting is out of range, the bounds cover more tiles than a navmesh holds, or a tile can't
    /// be baked.
    ///
    /// # Panics
    /// If extending a buffer panics, as extending a full `heapless::Vec` does.
    pub fn bake(
        settings: &BakeSettings,
        source: &(impl Source + ?Sized),
        bounds: &Aabb,
        storage: S,
        scratch: &mut (impl StorageMut + Extend<u8>),
    ) -> Result<Self, BakeError> {
        let set = bake_tiles(settings, source, bounds, storage, scratch)?;
        if !settings.generates_links() {
            return Ok(set);
        }
        let mut room = 64 + set.polygon_count() / 2;
        let links = loop {
            match generate_links(&set.borrowed(), source, scratch, room) {
                Err(Error::Full { buffer: Buffer::GeneratedLinks, .. }) => {
                    room = room.saturating_mul(2);
                }
                links => break links?,
            }
        };
        let len = set.as_bytes().len();
        let links = links.slice_mut(scratch.bytes_mut());
        let mut storage = set.into_storage();
        let bytes = grow_to(&mut storage, len.saturating_add(size_of_val(links)), Buffer::TileSet)?;
        SetWriter::insert_links(bytes, len, links)?;
        Ok(Self::from_bytes(storage)?)
    }
}

/// Leaves every tile's links at the start of the scratch, if there are no more than `room`.
fn generate_links(
    set: &TileSet<&[u8]>,
    source: &(impl Source + ?Sized),
    scratch: &mut (impl StorageMut + Extend<u8>),
    room: usize,
) -> Result<Extent<StoredLink>> {
    let size = NavMeshSize::of(set);
    let found = Extent::<StoredLink>::new(0, room);
    let generator_bytes = LinkGenerator::scratch_bytes(room);
    let needed = found.end().saturating_add(generator_bytes).saturating_add(size.storage_bytes());
    let (slots, rest) = grow_to(scratch, needed, Buffer::BakeScratch)?.split_at_mut(found.end());
    let (for_generator, for_navmesh) = rest.split_at_mut(generator_bytes);
    let mut navmesh = NavMesh::with_tile_set(set.clone(), &size, for_navmesh)?;
    navmesh.load_all()?;
    let mut generator = LinkGenerator::new(&set.settings()?.unwrap_or_default(), for_generator)?;

    // The set has the source's volumes, sorted by place.
    let triangles = TrianglesOf(source);
    let source = set.source(&triangles)?;
    let mut slots = found.slice_mut(slots).iter_mut();
    for coord in set.coords() {
        for kept in generator.generate(coord, &navmesh, &source)?.kept {
            let full = Error::Full { buffer: Buffer::GeneratedLinks, had: room, needed: room + 1 };
            *slots.next().ok_or(full)? = kept.link;
        }
    }
    Ok(found.with_len(room - slots.len()))
}

/// A source without its volumes.
struct TrianglesOf<'a, W: ?Sized>(&'a W);

impl<W: Source + ?Sized> Source for TrianglesOf<'_, W> {
    fn pull(&self, bounds: &Aabb, cursor: &mut Cursor, chunk: &mut Chunk) -> Result<Supply> {
        self.0.pull(bounds, cursor, chunk)
    }

    fn area_rules(&self) -> AreaRules<'_> {
        self.0.area_rules()
    }
}
