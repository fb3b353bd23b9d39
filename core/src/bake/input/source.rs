//! Where the baker gets its triangles: it pulls them, for one box, a chunk at a time.

use core::{iter::successors, ops::ControlFlow};

use super::{
    rules::AreaRules,
    volume::Volume,
    volume_index::{VolumeIndex, VolumeOrder, hash_of_list},
};
use crate::{
    bvh::MeshData,
    error::{Buffer, Error, Result},
    geometry::Triangle,
    math::Aabb,
    scene::{PlaneWindow, UnfinishedShape},
};

/// A source's position among its triangles. It starts as zero, and only the source gives it
/// meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Cursor(pub [u64; 2]);

/// Whether a source has more triangles to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Supply {
    /// There may be more triangles, so the baker pulls again.
    More,
    /// This chunk is the last.
    Done,
}

/// A small buffer of triangles, which a [`Source`] fills for the baker.
#[derive(Clone, Debug, Default)]
pub struct Chunk {
    pub(in crate::bake) triangles: heapless::Vec<Triangle, 32>,
    pub(in crate::bake) work: u32,
    /// What a scene needs for its next pull that doesn't fit in a [`Cursor`].
    pub(super) unfinished: Option<UnfinishedShape>,
    /// The tile that is pulled for, if any.
    pub(super) window: Option<PlaneWindow>,
}

impl Chunk {
    pub(in crate::bake) fn for_tile(window: PlaneWindow) -> Self {
        Self { window: Some(window), ..Self::default() }
    }

    /// How many more triangles fit. A chunk starts with room for at least 16.
    #[inline]
    pub fn room(&self) -> usize {
        self.triangles.capacity() - self.triangles.len()
    }

    /// Adds a triangle.
    ///
    /// # Errors
    /// The chunk is full.
    #[inline]
    pub fn push(&mut self, triangle: Triangle) -> Result<()> {
        let had = self.triangles.capacity();
        self.triangles.push(triangle).or(Err(Error::Full {
            buffer: Buffer::Chunk,
            had,
            needed: had + 1,
        }))
    }

    /// Counts the source's own work against the step's budget: one unit for each item that it
    /// looked at.
    pub fn charge(&mut self, work: u32) {
        self.work = self.work.saturating_add(work);
    }
}

/// The geometry to bake: a slice of triangles, a [`Mesh`](crate::Mesh), a [`Scene`](crate::Scene),
/// or the caller's own file or generator.
///
/// ```
/// use trailcast::{Aabb, Baker, Chunk, Cursor, Result, BakeSettings, Source, Supply, TileCoord, Triangle};
///
/// /// A floor that goes on for ever.
/// struct Plain;
///
/// impl Source for Plain {
///     fn pull(&self, bounds: &Aabb, _: &mut Cursor, chunk: &mut Chunk) -> Result<Supply> {
///         let corner = bounds.min;
///         let size = bounds.size() * 2.0;
///         let at = |x, z| [corner.x + x, 0.0, corner.z + z];
///         chunk.push(Triangle::new([at(0.0, 0.0), at(0.0, size.z), at(size.x, 0.0)]))?;
///         Ok(Supply::Done)
///     }
/// }
///
/// let settings = BakeSettings::default();
/// let mut baker = Baker::new(&settings, vec![0; settings.scratch_bytes(1)])?;
/// assert_eq!(baker.bake(TileCoord::new(100, -7), &Plain)?.polygons().len(), 1);
/// # Ok::<(), trailcast::Error>(())
/// ```
pub trait Source {
    /// Adds to `chunk` the next triangles that may overlap `bounds`, and moves `cursor` past them.
    ///
    /// Order doesn't matter, and triangles outside `bounds` do no harm. A call may add none, and
    /// should look at no more than a few hundred items. A tile is pulled several times, each from
    /// a fresh cursor, and must get the same triangles each time.
    ///
    /// # Errors
    /// Any error ends the tile's bake.
    fn pull(&self, bounds: &Aabb, cursor: &mut Cursor, chunk: &mut Chunk) -> Result<Supply>;

    /// The source's volume at `index`. Indices run from 0 up to the first that gives `None`.
    fn volume(&self, _index: u32) -> Option<Volume<'_>> {
        None
    }

    /// Lets a tile skip the volumes that are far from it. It gives an index from `first` on, and no
    /// volume between the two may overlap `bounds`, seen from above. An index past the last volume
    /// ends the list. A source that wraps another should pass this on, or it skips none.
    fn next_volume(&self, first: u32, _bounds: &Aabb) -> u32 {
        first
    }

    /// The rules by which the source gave its triangles their areas, for a tile set to store.
    fn area_rules(&self) -> AreaRules<'_> {
        AreaRules::default()
    }

    /// A box around all the triangles, if the source knows one. When a stored level has changed,
    /// only tiles in that box may have ground that the level's set lacks.
    fn extent(&self) -> Option<Aabb> {
        None
    }

    /// For a world that changes between steps: a number that every edit changes.
    fn revision(&self) -> u64 {
        0
    }

    /// For a world that changes between steps: a number that changes only with edits that overlap
    /// `bounds`. When it changes, the tile starts again. Other edits must leave cursors valid.
    fn fingerprint(&self, _bounds: &Aabb) -> u64 {
        self.revision()
    }

    /// Whether a cursor stays valid through every edit, so that at worst the edited triangles are
    /// missed or given twice.
    ///
    /// A streamer bakes on through the edits of a tile that never stops changing. Unless this is
    /// true, it then ends each pass over the tile's triangles within one step, whatever the budget.
    fn has_stable_cursors(&self) -> bool {
        false
    }
}

/// All of a source's volumes.
pub(crate) fn volumes_of(
    source: &(impl Source + ?Sized),
) -> impl Iterator<Item = Volume<'_>> + Clone {
    (0..u32::MAX).map_while(|index| source.volume(index))
}

/// Those of a source's volumes that may overlap `bounds`, seen from above.
pub(crate) fn volumes_near<'a>(
    source: &'a (impl Source + ?Sized),
    bounds: &Aabb,
) -> impl Iterator<Item = Volume<'a>> {
    let next = move |first| source.next_volume(first, bounds).max(first);
    let indices = successors(Some(next(0)), move |index| index.checked_add(1).map(next));
    indices.map_while(|index| source.volume(index))
}

/// Calls `visit` with the triangles that may overlap `bounds`, until it breaks. Returns the work that
/// the source charged.
pub(crate) fn for_each_triangle(
    source: &dyn Source,
    bounds: &Aabb,
    visit: &mut impl FnMut(&Triangle) -> ControlFlow<()>,
) -> Result<u32> {
    let mut cursor = Cursor::default();
    let mut chunk = Chunk::default();
    loop {
        let supply = source.pull(bounds, &mut cursor, &mut chunk)?;
        if chunk.triangles.iter().try_for_each(&mut *visit).is_break() || supply == Supply::Done {
            return Ok(chunk.work);
        }
        chunk.triangles.clear();
    }
}

/// [`Source::next_volume`] for a source whose volumes come after `listed` others.
pub(crate) fn next_volume_after(
    listed: usize,
    source: &(impl Source + ?Sized),
    first: u32,
    bounds: &Aabb,
) -> u32 {
    let listed = listed as u32;
    let next = |own_first| source.next_volume(own_first, bounds).saturating_add(listed);
    first.checked_sub(listed).map_or(first, next)
}

/// Pulls from a list by looking at every triangle in it.
fn pull_from_list(
    len: usize,
    triangle: impl Fn(usize) -> Result<Triangle>,
    bounds: &Aabb,
    Cursor([next, _]): &mut Cursor,
    chunk: &mut Chunk,
) -> Result<Supply> {
    let end = (len as u64).min(next.saturating_add(256));
    while *next < end && chunk.room() > 0 {
        let triangle = triangle(*next as usize)?;
        for corner in triangle.corners {
            corner.checked("a triangle's corner")?;
        }
        chunk.triangles.extend(triangle.bounds().overlaps(bounds).then_some(triangle));
        chunk.charge(1);
        *next += 1;
    }
    Ok(if *next < len as u64 { Supply::More } else { Supply::Done })
}

/// Every tile looks at every triangle. For more than a few thousand, bake from a `Mesh`.
impl Source for [Triangle] {
    fn pull(&self, bounds: &Aabb, cursor: &mut Cursor, chunk: &mut Chunk) -> Result<Supply> {
        pull_from_list(self.len(), |index| Ok(self[index]), bounds, cursor, chunk)
    }

    fn extent(&self) -> Option<Aabb> {
        Some(Aabb::around(self.iter().flat_map(|triangle| triangle.corners)))
    }

    fn has_stable_cursors(&self) -> bool {
        true
    }
}

/// Every tile looks at every triangle. For more than a few thousand, bake from a `Mesh`.
impl Source for MeshData<'_> {
    fn pull(&self, bounds: &Aabb, cursor: &mut Cursor, chunk: &mut Chunk) -> Result<Supply> {
        let triangle = |index| self.checked_vertices(index as u32).map(Triangle::new);
        pull_from_list(self.len(), triangle, bounds, cursor, chunk)
    }

    fn has_stable_cursors(&self) -> bool {
        true
    }
}

/// A source with a list of volumes added. A streamer notices when it is given another list; for a
/// [`Baker`](crate::Baker) the list must stay the same while a tile bakes.
#[derive(Debug)]
pub struct WithVolumes<'a, S: ?Sized> {
    source: &'a S,
    volumes: &'a [Volume<'a>],
    /// The order in which the volumes are given, if not the list's own.
    order: Option<&'a VolumeOrder<'a>>,
    volumes_hash: u64,
}

// A derive would require `S: Clone`, though only a reference is copied.
impl<S: ?Sized> Clone for WithVolumes<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: ?Sized> Copy for WithVolumes<'_, S> {}

impl<'a, S: Source + ?Sized> WithVolumes<'a, S> {
    /// The triangles of `source`, with `volumes` listed before the source's own.
    pub fn new(source: &'a S, volumes: &'a [Volume<'a>]) -> Self {
        Self { source, volumes, order: None, volumes_hash: hash_of_list(volumes) }
    }

    /// As [`Self::new`], for a long list. It takes constant time, and each tile looks only at the
    /// volumes near it.
    pub fn indexed(source: &'a S, index: &'a VolumeIndex<'a>) -> Self {
        Self { source, volumes: index.volumes, order: Some(&index.order), volumes_hash: index.hash }
    }
}

impl<S: Source + ?Sized> Source for WithVolumes<'_, S> {
    fn pull(&self, bounds: &Aabb, cursor: &mut Cursor, chunk: &mut Chunk) -> Result<Supply> {
        self.source.pull(bounds, cursor, chunk)
    }

    fn volume(&self, index: u32) -> Option<Volume<'_>> {
        let in_list = self.order.and_then(|order| order.index_at(index)).unwrap_or(index);
        let listed = self.volumes.get(in_list as usize).copied();
        listed.or_else(|| self.source.volume(index - self.volumes.len() as u32))
    }

    fn next_volume(&self, first: u32, bounds: &Aabb) -> u32 {
        let first = self.order.map_or(first, |order| order.next_near(first, bounds));
        next_volume_after(self.volumes.len(), self.source, first, bounds)
    }

    fn area_rules(&self) -> AreaRules<'_> {
        self.source.area_rules()
    }

    fn extent(&self) -> Option<Aabb> {
        self.source.extent()
    }

    fn revision(&self) -> u64 {
        self.source.revision() ^ self.volumes_hash
    }

    fn fingerprint(&self, bounds: &Aabb) -> u64 {
        self.source.fingerprint(bounds)
    }

    fn has_stable_cursors(&self) -> bool {
        self.source.has_stable_cursors()
    }
}
