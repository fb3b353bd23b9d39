//! The obstacles and volumes that come and go at run time, and a source that has them.

use bytemuck::{Pod, Zeroable};

use crate::{
    bake::{Chunk, Cursor, Form, Source, Supply, Volume},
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

const NO_AREA: u8 = Area::COUNT;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Stored {
    /// A box's corners; a cylinder's base, and its radius and height; or a prism's bottom and top.
    measures: [Vec3; 2],
    tiles: TileRange,
    tag: u32,
    form: u8,
    corners: u8,
    area: u8,
    is_grown: u8,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Obstacles {
    slots: Pool<Stored>,
    /// Room for `corners` in each slot.
    outlines: Extent<Vec3>,
    corners: usize,
}

impl Obstacles {
    pub(super) const fn new(layout: &mut Layout, capacity: usize, corners: usize) -> Self {
        let slots = Pool::new(Buffer::Obstacles, layout, capacity);
        Self { slots, outlines: layout.take(capacity.saturating_mul(corners)), corners }
    }

    pub(super) fn usage(&self) -> Usage {
        self.slots.usage()
    }

    pub(super) fn insert(
        &mut self,
        bytes: &mut [u8],
        volume: &Volume<'_>,
        tiles: TileRange,
    ) -> Result<ObstacleHandle> {
        self.pack(volume, tiles)?;
        let handle = self.slots.insert(bytes, Stored::zeroed())?;
        self.replace(bytes, handle, volume, tiles).map(|_| handle)
    }

    /// Returns the tiles that it reached before, unless it is just as it was.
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
        let room =
            self.outlines.of_mut(bytes).iter_mut().skip(handle.slot() as usize * self.corners);
        room.zip(outline).for_each(|(copy, corner)| *copy = *corner);
        Ok(Some(old))
    }

    /// Returns the tiles that it reached.
    pub(super) fn remove(&mut self, bytes: &mut [u8], handle: ObstacleHandle) -> Result<TileRange> {
        self.slots.remove(bytes, handle).map(|removed| removed.tiles)
    }

    pub(super) fn any_reaches(&self, bytes: &[u8], tile: TileCoord) -> bool {
        self.slots.iter::<()>(bytes).any(|(_, stored)| stored.tiles.contains(tile))
    }

    fn pack<'v>(&self, volume: &Volume<'v>, tiles: TileRange) -> Result<(Stored, &'v [Vec3])> {
        let pair = |first: f32, second: f32| Vec3::new(first, second, 0.0);
        let (form, measures, outline) = match volume.form {
            Form::Nothing => (BOX, [Vec3::ZERO; 2], &[][..]),
            Form::Box(Aabb { min, max }) => (BOX, [min, max], &[][..]),
            Form::Cylinder { base, radius, height } => {
                (CYLINDER, [base, pair(radius, height)], &[][..])
            }
            Form::Prism { outline, bottom, top } => {
                (PRISM, [Vec3::ZERO, pair(bottom, top)], outline)
            }
        };
        if outline.len() > self.corners {
            return Err(Error::Full {
                buffer: Buffer::ObstacleCorners,
                had: self.corners,
                needed: outline.len(),
            });
        }
        let corners = outline.len() as u8;
        let area = volume.area.map_or(NO_AREA, Area::id);
        let is_grown = volume.is_grown.into();
        Ok((Stored { measures, tiles, tag: volume.tag, form, corners, area, is_grown }, outline))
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
        let Stored { measures: [first, second], tag, form, corners, area, is_grown, .. } =
            *self.slots.values(bytes).get(slot as usize)?;
        let outline =
            self.outlines.of(bytes).get(slot as usize * self.corners..)?.get(..corners.into())?;
        let form = match form {
            BOX => Form::Box(Aabb::new(first, second)),
            CYLINDER => Form::Cylinder { base: first, radius: second.x, height: second.y },
            _ => Form::Prism { outline, bottom: second.x, top: second.y },
        };
        Some(Volume {
            form,
            area: (area != NO_AREA).then_some(Area(area)),
            tag,
            is_grown: is_grown != 0,
        })
    }
}

/// A source and the obstacles. The streamer watches both for edits, so the baker is told of none.
pub(super) struct Obstructed<'a, W: ?Sized> {
    pub(super) source: &'a W,
    pub(super) obstacles: &'a Obstacles,
    pub(super) bytes: &'a [u8],
}

impl<W: Source + ?Sized> Source for Obstructed<'_, W> {
    fn pull(&self, bounds: &Aabb, cursor: &mut Cursor, chunk: &mut Chunk) -> Result<Supply> {
        self.source.pull(bounds, cursor, chunk)
    }

    /// Every slot has a number, filled or not, so that an edit elsewhere moves no cursor.
    fn volume(&self, index: u32) -> Option<Volume<'_>> {
        match index.checked_sub(self.obstacles.usage().capacity as u32) {
            Some(own) => self.source.volume(own),
            None => Some(self.obstacles.volume(self.bytes, index).unwrap_or(Volume::NOTHING)),
        }
    }
}
