//! A [`Volume`] as plain bytes, for a streamer's table and a tile set's sections.

use bytemuck::{Pod, Zeroable};

use super::volume::{Volume, VolumeShape};
use crate::{
    geometry::Area,
    math::{Aabb, Vec3},
    memory::ContentHash,
};

const NOTHING: u8 = 0;
const BOX: u8 = 1;
const CYLINDER: u8 = 2;
const PRISM: u8 = 3;

/// The stored area of a volume that sets none.
const NO_AREA: u8 = Area::COUNT;

/// All of a volume but a prism's outline, which is stored apart.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PackedVolume {
    /// A box's minimum and maximum; a cylinder's base, then its radius and height; or nothing, then
    /// a prism's bottom and top.
    parameters: [Vec3; 2],
    tag: u32,
    kind: u8,
    /// How many points a prism's outline has.
    outline_len: u8,
    area: u8,
    is_grown: u8,
}

impl PackedVolume {
    pub(crate) fn new(volume: &Volume<'_>) -> Self {
        let pair = |first: f32, second: f32| Vec3::new(first, second, 0.0);
        let (kind, parameters) = match volume.shape {
            VolumeShape::Nothing => (NOTHING, [Vec3::ZERO; 2]),
            VolumeShape::Box(Aabb { min, max }) => (BOX, [min, max]),
            VolumeShape::Cylinder { base, radius, height } => {
                (CYLINDER, [base, pair(radius, height)])
            }
            VolumeShape::Prism { bottom, top, .. } => (PRISM, [Vec3::ZERO, pair(bottom, top)]),
        };
        Self {
            parameters,
            tag: volume.tag,
            kind,
            outline_len: volume.outline().len() as u8,
            area: volume.area.map_or(NO_AREA, Area::id),
            is_grown: volume.is_grown.into(),
        }
    }

    /// The volume, whose outline is at the start of `points`. Gives `None` for damaged bytes.
    pub(crate) fn unpack<'a>(&self, points: &'a [Vec3]) -> Option<Volume<'a>> {
        let Self { parameters: [first, second], tag, kind, outline_len, area, is_grown } = *self;
        let outline = points.get(..outline_len.into())?;
        let shape = match kind {
            NOTHING => VolumeShape::Nothing,
            BOX => VolumeShape::Box(Aabb { min: first, max: second }),
            CYLINDER => VolumeShape::Cylinder { base: first, radius: second.x, height: second.y },
            PRISM => VolumeShape::Prism { outline, bottom: second.x, top: second.y },
            _ => return None,
        };
        let area = if area == NO_AREA { None } else { Some(Area::from_id(area)?) };
        Some(Volume { shape, area, tag, is_grown: is_grown != 0 })
    }
}

impl Volume<'_> {
    /// A hash of all that the volume is.
    pub(crate) fn content_hash(&self) -> ContentHash {
        let packed = PackedVolume::new(self);
        let kind = [packed.kind, packed.outline_len, packed.area, packed.is_grown];
        let start = ContentHash::START.add([packed.tag, u32::from_le_bytes(kind), 0, 0]);
        packed.parameters.iter().chain(self.outline()).fold(start, |hash, point| {
            let [x, y, z] = point.to_array().map(ContentHash::word);
            hash.add([x, y, z, 0])
        })
    }
}
