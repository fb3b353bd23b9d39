//! The table of obstacles and volumes that are added at run time, and the source that gives them to
//! the baker.

use bytemuck::{Pod, Zeroable};

use crate::{
    bake::{Chunk, Cursor, Source, Supply, Volume, VolumeShape},
    error::{Buffer, Error, Result},
    geometry::Area,
    math::{Aabb, Vec3},
    memory::{Extent, Handle, Layout, Pool, Usage},
    tile::{TileCoord, TileRange},
};

/// Names an obstacle or a volume in a [`Streamer`](super::Streamer).
pub type ObstacleHandle = Handle<Volume<'static>>;

const BOX: u8 = 0;
const CYLINDER: u8 = 1;
const PRISM: u8 = 2;

/// The stored area of a volume that sets none.
const NO_AREA: u8 = Area::COUNT;

/// A [`Volume`] packed into the streamer's storage. A prism's outline is stored apart.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct StoredObstacle {
    /// A box's minimum and maximum; a cylinder's base, then its radius and height; or nothing, then
    /// a prism's bottom and top.
    parameters: [Vec3; 2],
    /// The tiles that the volume reaches.
    tiles: TileRange,
    tag: u32,
    /// [`BOX`], [`CYLINDER`] or [`PRISM`].
    kind: u8,
    /// How many vertices a prism's outline has.
    vertex_count: u8,
    area: u8,
    is_grown: u8,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ObstacleTable {
    slots: Pool<StoredObstacle>,
    /// The outlines of prisms, with room for `max_vertices` for each slot.
    outlines: Extent<Vec3>,
    max_vertices: usize,
}

impl ObstacleTable {
    pub(super) const fn new(layout: &mut Layout, capacity: usize, max_vertices: usize) -> Self {
        let slots = Pool::new(Buffer::Obstacles, layout, capacity);
        Self { slots, outlines: layout.take(capacity.saturating_mul(max_vertices)), max_vertices }
    }

    pub(super) fn usage(&self) -> Usage {
        self.slots.usage()
    }

    /// Adds a volume that reaches `tiles`. On an error the table is unchanged.
    pub(super) fn insert(
        &mut self,
        bytes: &mut [u8],
        volume: &Volume<'_>,
        tiles: TileRange,
    ) -> Result<ObstacleHandle> {
        self.pack(volume, tiles)?;
        let handle = self.slots.insert(bytes, StoredObstacle::zeroed())?;
        self.replace(bytes, handle, volume, tiles).map(|_| handle)
    }

    /// Replaces a volume, and returns the tiles that the old one reached, or `None` if nothing
    /// changed.
    pub(super) fn replace(
        &mut self,
        bytes: &mut [u8],
        handle: ObstacleHandle,
        volume: &Volume<'_>,
        tiles: TileRange,
    ) -> Result<Option<TileRange>> {
        let old = self.slots.get(bytes, handle)?.tiles;
        let (new, outline) = self.pack(volume, tiles)?;
        if old == tiles && self.volume(bytes, handle.slot()) == Some(*volume) {
            return Ok(None);
        }
        *self
            .slots
            .values_mut(bytes)
            .get_mut(handle.slot() as usize)
            .ok_or(Error::StaleHandle)? = new;
        let room = self
            .outlines
            .slice_mut(bytes)
            .iter_mut()
            .skip(handle.slot() as usize * self.max_vertices);
        debug_assert!(room.len() >= self.max_vertices, "a slot has no room for its outline");
        room.zip(outline).for_each(|(copy, vertex)| *copy = *vertex);
        Ok(Some(old))
    }

    /// Removes a volume, and returns the tiles that it reached.
    pub(super) fn remove(&mut self, bytes: &mut [u8], handle: ObstacleHandle) -> Result<TileRange> {
        self.slots.remove(bytes, handle).map(|removed| removed.tiles)
    }

    pub(super) fn any_reaches(&self, bytes: &[u8], tile: TileCoord) -> bool {
        self.slots.iter::<()>(bytes).any(|(_, stored)| stored.tiles.contains(tile))
    }

    fn pack<'v>(
        &self,
        volume: &Volume<'v>,
        tiles: TileRange,
    ) -> Result<(StoredObstacle, &'v [Vec3])> {
        let pair = |first: f32, second: f32| Vec3::new(first, second, 0.0);
        let (kind, parameters, outline) = match volume.shape {
            VolumeShape::Nothing => (BOX, [Vec3::ZERO; 2], &[][..]),
            VolumeShape::Box(Aabb { min, max }) => (BOX, [min, max], &[][..]),
            VolumeShape::Cylinder { base, radius, height } => {
                (CYLINDER, [base, pair(radius, height)], &[][..])
            }
            VolumeShape::Prism { outline, bottom, top } => {
                (PRISM, [Vec3::ZERO, pair(bottom, top)], outline)
            }
        };
        if outline.len() > self.max_vertices {
            return Err(Error::Full {
                buffer: Buffer::ObstacleCorners,
                had: self.max_vertices,
                needed: outline.len(),
            });
        }
        let vertex_count = outline.len() as u8;
        let area = volume.area.map_or(NO_AREA, Area::id);
        let is_grown = volume.is_grown.into();
        Ok((
            StoredObstacle {
                parameters,
                tiles,
                tag: volume.tag,
                kind,
                vertex_count,
                area,
                is_grown,
            },
            outline,
        ))
    }

    pub(super) fn get<'a>(&self, bytes: &'a [u8], handle: ObstacleHandle) -> Result<Volume<'a>> {
        self.slots.get(bytes, handle)?;
        self.volume(bytes, handle.slot()).ok_or(Error::StaleHandle)
    }

    pub(super) fn iter<'a>(
        &self,
        bytes: &'a [u8],
    ) -> impl Iterator<Item = (ObstacleHandle, Volume<'a>)> {
        self.slots
            .iter(bytes)
            .filter_map(move |(handle, _)| Some((handle, self.get(bytes, handle).ok()?)))
    }

    fn volume<'a>(&self, bytes: &'a [u8], slot: u32) -> Option<Volume<'a>> {
        self.slots.handle_at::<()>(bytes, slot)?;
        let StoredObstacle {
            parameters: [first, second],
            tag,
            kind,
            vertex_count,
            area,
            is_grown,
            ..
        } = *self.slots.values(bytes).get(slot as usize)?;
        let outline = self
            .outlines
            .slice(bytes)
            .get(slot as usize * self.max_vertices..)?
            .get(..vertex_count.into())?;
        let shape = match kind {
            BOX => VolumeShape::Box(Aabb::new(first, second)),
            CYLINDER => VolumeShape::Cylinder { base: first, radius: second.x, height: second.y },
            _ => VolumeShape::Prism { outline, bottom: second.x, top: second.y },
        };
        Some(Volume {
            shape,
            area: (area != NO_AREA).then_some(Area(area)),
            tag,
            is_grown: is_grown != 0,
        })
    }
}

/// A source with the streamer's obstacles added to its volumes. The streamer watches both for
/// edits, so this source reports none to the baker.
pub(super) struct SourceWithObstacles<'a, W: ?Sized> {
    pub(super) source: &'a W,
    pub(super) obstacles: &'a ObstacleTable,
    pub(super) bytes: &'a [u8],
}

impl<W: Source + ?Sized> Source for SourceWithObstacles<'_, W> {
    fn pull(&self, bounds: &Aabb, cursor: &mut Cursor, chunk: &mut Chunk) -> Result<Supply> {
        self.source.pull(bounds, cursor, chunk)
    }

    /// Every obstacle slot has an index, filled or not, so that adding or removing one obstacle
    /// moves no cursor.
    fn volume(&self, index: u32) -> Option<Volume<'_>> {
        match index.checked_sub(self.obstacles.usage().capacity as u32) {
            Some(source_index) => self.source.volume(source_index),
            None => Some(self.obstacles.volume(self.bytes, index).unwrap_or(Volume::NOTHING)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use super::*;
    use crate::{bake::WithVolumes, geometry::Triangle};

    const SQUARE: [Vec3; 4] =
        [Vec3::ZERO, Vec3::new(0., 0., 1.), Vec3::new(1., 0., 1.), Vec3::new(1., 0., 0.)];

    fn table(capacity: usize, max_vertices: usize) -> (ObstacleTable, Vec<u8>) {
        let bytes = vec![0xff; 1024];
        let mut layout = Layout::over(Buffer::StreamerStorage, &bytes, 0).unwrap();
        (ObstacleTable::new(&mut layout, capacity, max_vertices), bytes)
    }

    fn column(x: i32) -> TileRange {
        TileRange::of(TileCoord::new(x, 0))
    }

    #[test]
    fn every_kind_of_volume_reads_back_as_it_was_added() {
        let volumes = [
            Volume::prism(&SQUARE, -1.0, 2.0).with_area(Area::BLOCKED),
            Volume::prism(&SQUARE[1..], 0.0, 3.0).with_area(Area::GROUND),
            Volume::cuboid(Aabb::new([1., 2., 3.], [4., 5., 6.])).with_tag(7).grown(),
            Volume::cylinder([1., 2., 3.], 4.0, 5.0),
        ];
        let (mut table, mut bytes) = table(4, 4);
        let added =
            volumes.map(|volume| (table.insert(&mut bytes, &volume, column(0)).unwrap(), volume));
        assert!(table.iter(&bytes).eq(added));
    }

    #[test]
    fn edits_report_the_tiles_that_the_old_volume_reached() {
        let (mut table, mut bytes) = table(1, 0);
        let [here, there] = [0., 9.].map(|x| Volume::cylinder([x, 0., 0.], 1.0, 1.0));
        let handle = table.insert(&mut bytes, &here, column(0)).unwrap();
        assert_eq!(table.replace(&mut bytes, handle, &here, column(0)), Ok(None));
        assert_eq!(table.replace(&mut bytes, handle, &there, column(1)), Ok(Some(column(0))));
        assert_eq!([0, 1].map(|x| table.any_reaches(&bytes, TileCoord::new(x, 0))), [false, true]);
        assert_eq!(table.remove(&mut bytes, handle), Ok(column(1)));
        assert_eq!(table.remove(&mut bytes, handle), Err(Error::StaleHandle));
        assert!(!table.any_reaches(&bytes, TileCoord::new(1, 0)));
    }

    #[test]
    fn an_outline_that_does_not_fit_is_refused_and_takes_no_slot() {
        let (mut table, mut bytes) = table(1, 3);
        let full = Error::Full { buffer: Buffer::ObstacleCorners, had: 3, needed: 4 };
        assert_eq!(
            table.insert(&mut bytes, &Volume::prism(&SQUARE, 0.0, 1.0), column(0)),
            Err(full)
        );
        assert_eq!(table.usage().used, 0);
    }

    #[test]
    fn removing_an_obstacle_renumbers_no_other_volume() {
        let (mut table, mut bytes) = table(2, 0);
        let [removed, kept, own] =
            [1., 2., 3.].map(|radius| Volume::cylinder([0.0; 3], radius, 1.0));
        let handle = table.insert(&mut bytes, &removed, column(0)).unwrap();
        table.insert(&mut bytes, &kept, column(0)).unwrap();
        table.remove(&mut bytes, handle).unwrap();
        let own_volumes = [own];
        let source = WithVolumes::<[Triangle]>::new(&[], &own_volumes);
        let source = SourceWithObstacles { source: &source, obstacles: &table, bytes: &bytes };
        assert_eq!(
            [0, 1, 2, 3].map(|index| source.volume(index)),
            [Some(Volume::NOTHING), Some(kept), Some(own), None]
        );
    }
}
