//! Makes a stored level live in one call, with sizes that follow from the level.

use super::{Streamer, StreamerSize};
use crate::{
    bake::{BakeSettings, Baker, StoredSettings, VolumeList},
    error::{Error, Limit, Result},
    memory::{OptionalCode, Storage, StorageMut},
    nav::{NavMesh, NavMeshSize},
    tile::{EmptyTiles, StoredPolygon, TileRange, TileSet, tag},
};

/// The room that a stored level is given to change in, by [`TileSet::into_live`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct LiveSize {
    changed_tiles: usize,
    obstacles: usize,
    corners: usize,
    links: usize,
    tags: usize,
    scratch_bytes: Option<usize>,
    portal_table: OptionalCode<AddTable>,
    guide: OptionalCode<AddTable>,
}

/// Adds an optional table to a navmesh's size, given its set and the bytes of its changed tiles.
type AddTable = fn(NavMeshSize, &TileSet<&[u8]>, usize) -> NavMeshSize;

/// A [`LiveSize`], worked out for one set.
struct LiveSizes {
    settings: BakeSettings,
    navmesh: NavMeshSize,
    streamer: StreamerSize,
    scratch_bytes: usize,
}

impl LiveSize {
    /// Room for so many tiles at a time to differ from the stored ones, and for so many obstacles.
    /// A thing that is up to half a tile wide changes four at most.
    ///
    /// There is also room for 16 more links, and for the flags of a tag for each volume and each
    /// obstacle, and of 16 more. If the set generates links, each changed tile may gain 32.
    pub const fn new(changed_tiles: usize, obstacles: usize) -> Self {
        let corners = StreamerSize::DEFAULT_CORNERS;
        Self {
            changed_tiles,
            obstacles,
            corners,
            links: 16,
            tags: 16,
            scratch_bytes: None,
            portal_table: OptionalCode(None),
            guide: OptionalCode(None),
        }
    }

    /// With room for so many links beside the set's own, generated ones included.
    pub const fn with_links(self, links: usize) -> Self {
        Self { links, ..self }
    }

    /// With room for the flags of so many tags beside those of the set's volumes and the obstacles.
    pub const fn with_tags(self, tags: usize) -> Self {
        Self { tags, ..self }
    }

    /// Sets the most corners that each obstacle's outline can have. The default is eight.
    pub const fn with_corners(self, corners: usize) -> Self {
        Self { corners, ..self }
    }

    /// With this much scratch for the baker. The default is a generous estimate from the level's
    /// floors.
    pub const fn with_scratch_bytes(self, bytes: usize) -> Self {
        Self { scratch_bytes: Some(bytes), ..self }
    }

    /// With a [portal table](NavMeshSize::with_portal_table), which the streamer keeps up to date.
    pub const fn with_portal_table(self) -> Self {
        let add: AddTable = |size, set, changed_bytes| {
            // Tiles take about 40 bytes for each of their portals, and seldom under 24.
            size.with_portal_table(set.portal_count().saturating_add(changed_bytes / 24))
        };
        Self { portal_table: OptionalCode(Some(add)), ..self }
    }

    /// With the use of the set's [guide](NavMeshSize::with_guide), if it has one. Call
    /// [`NavMesh::update_guide`] after the streamer's steps.
    pub const fn with_guide(self) -> Self {
        let add: AddTable = |size, set, _| size.with_guide(set.guide_bytes());
        Self { guide: OptionalCode(Some(add)), ..self }
    }

    /// All the bytes that [`TileSet::into_live`] asks for.
    ///
    /// # Errors
    /// The set has no settings or is damaged, or no navmesh or streamer can be so large.
    pub fn storage_bytes(&self, set: &TileSet<impl Storage>) -> Result<usize> {
        let LiveSizes { navmesh, streamer, scratch_bytes, .. } = self.for_set(set)?;
        let parts = [navmesh.storage_bytes(), streamer.storage_bytes()];
        if parts.contains(&0) {
            let expected = "under 4 GiB, and within the limits on tiles and links";
            return Err(Error::Invalid { what: "a live level's room", expected });
        }
        Ok(parts.into_iter().fold(scratch_bytes, usize::saturating_add))
    }

    fn for_set(&self, set: &TileSet<impl Storage>) -> Result<LiveSizes> {
        let (Some(settings), Some(stored)) = (set.settings()?, StoredSettings::of(set)?) else {
            let expected = "one that has its settings; bake it again, or use `Streamer::new`";
            return Err(Error::Invalid { what: "the tile set", expected });
        };
        let sections = set.sections();
        let floors = (stored.floors as usize).min(MAX_FLOORS);
        let directory = set.directory();
        let lengths = set.coords().filter_map(|coord| Some(directory.locate(coord)?.len()));
        let largest = lengths.max().unwrap_or(0);
        // Obstacles split polygons, and a rebaked tile gets back those that were pruned.
        let tile_bytes = largest.saturating_mul(2).max(settings.tile_bytes(floors + 1));

        let saved = VolumeList::read(sections, tag::OBSTACLES)?;
        let obstacles = self.obstacles.max(saved.len());
        let corners =
            saved.iter().map(|(_, volume)| volume.outline().len()).fold(self.corners, usize::max);
        let tags = set.volumes()?.filter(|volume| volume.tag() != 0).count();
        let flags = sections.array::<[u32; 2]>(tag::FLAGS)?.len();
        let tracked = match EmptyTiles::read(sections) {
            Some(EmptyTiles(empty)) => set.coords().len() + empty.len(),
            // With no digests of empty tiles, the void among the others is tracked too.
            None => {
                let around = set
                    .coords()
                    .fold(TileRange::EMPTY, |all, tile| all.union(&TileRange::of(tile)));
                around.grown(1).count().min(Limit::NavMeshTiles.maximum() as u64) as usize
            }
        };
        let tracked = tracked.saturating_add(self.changed_tiles).min(Limit::NavMeshTiles.maximum());
        let changed_bytes = self.changed_tiles.saturating_mul(tile_bytes);
        let mut streamer = StreamerSize::new(tracked, obstacles).with_corners(corners);
        let mut links = set.links().len().saturating_add(self.links);
        if settings.generates_links() {
            let per_tile = 64 + 2 * set.links().len().min(largest / size_of::<StoredPolygon>());
            let per_tile = per_tile.max(self.links);
            streamer = streamer.with_generated_links(per_tile);
            links = links
                .saturating_add(self.changed_tiles.saturating_mul(32))
                .saturating_add(per_tile);
        }
        let navmesh = NavMeshSize::of(set)
            .and_tiles(self.changed_tiles, changed_bytes)
            .with_tags([tags, obstacles, self.tags].into_iter().fold(flags, usize::saturating_add))
            .with_links(links);
        let tables = [self.portal_table.0, self.guide.0].into_iter().flatten();
        Ok(LiveSizes {
            settings,
            navmesh: tables.fold(navmesh, |size, add| add(size, &set.borrowed(), changed_bytes)),
            streamer,
            // The baker also holds the floors that erosion and the filters take away.
            scratch_bytes: self.scratch_bytes.unwrap_or(settings.scratch_bytes(2 * floors + 4)),
        })
    }
}

/// No column has more floors, so a damaged set can't ask for more memory than a real one.
const MAX_FLOORS: usize = Limit::ColumnFloors.maximum();

impl<R: Storage> TileSet<R> {
    /// Makes a stored level or a [saved game](Streamer::save) live. It returns a navmesh with all
    /// the tiles in place, and a streamer with the set's own settings, volumes, rules and
    /// obstacles.
    ///
    /// `allocate` is asked for three buffers, of [`LiveSize::storage_bytes`] in all.
    ///
    /// ```
    /// use trailcast::prelude::*;
    ///
    /// let floor = [Triangle::new([[0., 0., 0.], [0., 0., 40.], [40., 0., 0.]])];
    /// let bounds = floor[0].bounds();
    /// let set = TileSet::bake(&BakeSettings::default(), &floor[..], &bounds, Vec::new(), &mut Vec::new())?;
    ///
    /// let (mut navmesh, mut streamer) = set.into_live(&LiveSize::new(4, 1), |bytes| vec![0; bytes])?;
    /// streamer.add_obstacle(Obstacle::cylinder([5., 0., 5.], 1.0, 2.0))?;
    /// let progress = streamer.step(&mut navmesh, &floor[..], &[Focus::over(bounds)], u32::MAX)?;
    /// assert_eq!((progress.baked, progress.is_settled), (1, true));
    /// # Ok::<(), trailcast::Error>(())
    /// ```
    ///
    /// # Errors
    /// The set has no [settings](Self::settings) or is damaged, or a buffer is too small or
    /// misaligned.
    pub fn into_live<S: StorageMut>(
        self,
        size: &LiveSize,
        mut allocate: impl FnMut(usize) -> S,
    ) -> Result<(NavMesh<S, R>, Streamer<S>)> {
        let sizes = size.for_set(&self)?;
        let navmesh_storage = allocate(sizes.navmesh.storage_bytes());
        let streamer_storage = allocate(sizes.streamer.storage_bytes());
        let baker = Baker::new(&sizes.settings, allocate(sizes.scratch_bytes))?;
        let mut streamer = Streamer::new(baker, &sizes.streamer, streamer_storage)?;
        streamer.restore_obstacles(&self)?;
        let mut navmesh = NavMesh::with_tile_set(self, &sizes.navmesh, navmesh_storage)?;
        navmesh.load_all()?;
        Ok((navmesh, streamer))
    }
}
