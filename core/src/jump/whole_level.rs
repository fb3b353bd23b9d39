//! Bakes a whole level in one call: its tiles, and then the links between them.

use super::LinkGenerator;
use crate::{
    bake::{AreaRules, BakeError, BakeSettings, Chunk, Cursor, Source, Supply, bake_tiles},
    error::{Buffer, Error, Result},
    math::Aabb,
    memory::{Extent, Growable, Held, StorageMut, aligned, with_slack},
    nav::{NavMesh, NavMeshSize},
    tile::{SetWriter, StoredLink, TileSet},
};

impl<S: StorageMut + Extend<u8>> TileSet<S> {
    /// Bakes every tile that `bounds` overlaps, on this thread, and generates any links that the
    /// settings ask for. The set also stores the settings, and the source's volumes and
    /// [rules](Source::area_rules).
    ///
    /// The sizes that `storage` and `scratch` need can't be known beforehand, so both grow. An empty
    /// `Vec` will do. For buffers that can't grow without limit, use [`TileSet::bake_fixed`]; for
    /// several threads or a budget, a [`Baker`](crate::Baker) and a [`LinkGenerator`].
    ///
    /// # Errors
    /// A setting is out of range, the bounds cover more tiles than a navmesh holds, or a tile can't
    /// be baked.
    ///
    /// # Panics
    /// If a buffer's own `extend` does.
    pub fn bake(
        settings: &BakeSettings,
        source: &(impl Source + ?Sized),
        bounds: &Aabb,
        mut storage: S,
        scratch: &mut (impl StorageMut + Extend<u8>),
    ) -> Result<Self, BakeError> {
        let buffers = (Growable::new(&mut storage), Growable::new(scratch));
        bake_level(settings, source, bounds, buffers)?;
        Ok(Self::open(Held::new(storage))?)
    }
}

impl<S: StorageMut> TileSet<S> {
    /// As [`TileSet::bake`], in buffers of a fixed size, such as arrays or a `heapless::Vec` that has
    /// been filled to its capacity. `trailcast budget` measures a level's needs.
    ///
    /// ```
    /// use trailcast::{Aligned, Buffer, Error, prelude::*};
    ///
    /// const SETTINGS: BakeSettings = BakeSettings::for_agent(0.4, 1.8, 0.4);
    /// let floor = [Triangle::new([[0., 0., 0.], [0., 0., 9.], [9., 0., 0.]])];
    /// let bounds = floor[0].bounds();
    /// let scratch = &mut [0; SETTINGS.scratch_bytes(1)];
    ///
    /// let set = TileSet::bake_fixed(&SETTINGS, &floor[..], &bounds, Aligned([0; 4096]), scratch)?;
    /// assert!(set.polygon_count() > 0);
    /// let small = TileSet::bake_fixed(&SETTINGS, &floor[..], &bounds, Aligned([0; 256]), scratch);
    /// assert!(matches!(small.unwrap_err().cause, Error::Full { buffer: Buffer::TileSet, .. }));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`TileSet::bake`], or a buffer is too small.
    pub fn bake_fixed(
        settings: &BakeSettings,
        source: &(impl Source + ?Sized),
        bounds: &Aabb,
        mut storage: S,
        scratch: &mut [u8],
    ) -> Result<Self, BakeError> {
        let scratch = &mut aligned(scratch);
        let buffers = (Growable::fixed(&mut storage), Growable::fixed(scratch));
        bake_level(settings, source, bounds, buffers)?;
        Ok(Self::open(Held::new(storage))?)
    }
}

fn bake_level(
    settings: &BakeSettings,
    source: &(impl Source + ?Sized),
    bounds: &Aabb,
    (mut storage, mut scratch): (Growable<'_, impl StorageMut>, Growable<'_, impl StorageMut>),
) -> Result<(), BakeError> {
    bake_tiles(settings, source, bounds, &mut storage, &mut scratch)?;
    if !settings.generates_links() {
        return Ok(());
    }
    let set = TileSet::from_bytes(&*storage.bytes())?;
    let mut room = 64 + set.polygon_count() / 2;
    let links = loop {
        match generate_links(&set, source, &mut scratch, room) {
            Err(Error::Full { buffer: Buffer::GeneratedLinks, .. }) => {
                room = room.saturating_mul(2);
            }
            links => break links?,
        }
    };
    let len = set.as_bytes().len();
    let links = links.slice_mut(scratch.bytes());
    let bytes = storage.grow_towards(with_slack(len.saturating_add(size_of_val(links))));
    Ok(SetWriter::insert_links(bytes, len, links)?)
}

/// Leaves every tile's links at the start of the scratch, if there are no more than `room`.
fn generate_links(
    set: &TileSet<&[u8]>,
    source: &(impl Source + ?Sized),
    scratch: &mut Growable<'_, impl StorageMut>,
    room: usize,
) -> Result<Extent<StoredLink>> {
    let size = NavMeshSize::of(set);
    let found = Extent::<StoredLink>::new(0, room);
    let generator_bytes = LinkGenerator::scratch_bytes(room);
    let needed = found.end().saturating_add(generator_bytes).saturating_add(size.storage_bytes());
    let (slots, rest) = scratch.grow_to(needed, Buffer::BakeScratch)?.split_at_mut(found.end());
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
