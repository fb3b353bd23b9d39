//! An off-mesh link, as a caller gives it and as it is stored.

use bytemuck::{Pod, Zeroable};

use super::{Flight, LinkKind};
use crate::{
    error::{Result, require},
    geometry::Area,
    math::{IntoVec3, MAX_COORDINATE, UpAxis, Vec3, max},
    memory::{ContentHash, short_hash},
};

/// The flags that polygons and links have until they are given others.
pub const DEFAULT_FLAGS: u32 = 1;

/// An off-mesh link: a connection between two points that isn't walked, such as a jump, a ladder or
/// a lift.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Link {
    /// The link's id, unique in the navmesh. A generated link's follows from its ends, and gives way
    /// to any of the caller's.
    pub id: u32,
    /// The link's start and end, which may be any number of tiles apart.
    pub ends: [Vec3; 2],
    /// Each end attaches to the nearest ground within this distance on each horizontal axis, and
    /// within this distance plus the agent's climb up or down.
    pub radius: f32,
    /// Whether the link can also be taken from its end to its start.
    pub is_two_way: bool,
    /// Taking the link costs its length times this area's cost.
    pub area: Area,
    /// The flags by which filters include or exclude the link.
    pub flags: u32,
    flight: Flight,
}

impl Link {
    /// A link that is taken only from `start` to `end`.
    pub fn one_way(id: u32, start: impl IntoVec3, end: impl IntoVec3, radius: f32) -> Self {
        let ends = [start.into_vec3(), end.into_vec3()];
        let flight = Flight::CUSTOM;
        Self {
            id,
            ends,
            radius,
            is_two_way: false,
            area: Area::GROUND,
            flags: DEFAULT_FLAGS,
            flight,
        }
    }

    pub(crate) fn generated(ends @ [start, end]: [Vec3; 2], radius: f32, flight: Flight) -> Self {
        let hash = ends.iter().fold(ContentHash::START, |hash, end| {
            hash.add([end.x, end.y, end.z, 0.0].map(ContentHash::word))
        });
        Self { flight, ..Self::one_way(Self::next_id(short_hash(hash.0)), start, end, radius) }
    }

    /// The id that a generated link tries if its own is taken. Such ids have their top bit set, which
    /// few of a caller's do.
    pub(crate) const fn next_id(id: u32) -> u32 {
        id.wrapping_add(1) | 1 << 31
    }

    /// Whether the link is the caller's own, or a generated drop or jump.
    #[inline]
    pub const fn kind(&self) -> LinkKind {
        self.flight.kind()
    }

    /// The clear way of a generated link, as four positions of the agent's feet: its start, straight
    /// above that, straight above its end, and its end. A capsule that moves from each to the next
    /// touches nothing. A custom link has none.
    pub fn way(&self, up: UpAxis) -> Option<[Vec3; 4]> {
        let [start, end] = self.ends.map(|end| up.to_y_up(end));
        let y = max(start.y, end.y) + self.flight.lift();
        let way = [start, Vec3 { y, ..start }, Vec3 { y, ..end }, end];
        (self.kind() != LinkKind::Custom).then(|| way.map(|point| up.to_world(point)))
    }

    /// A link that is taken in both directions.
    pub fn two_way(id: u32, start: impl IntoVec3, end: impl IntoVec3, radius: f32) -> Self {
        Self { is_two_way: true, ..Self::one_way(id, start, end, radius) }
    }

    /// The same link with another area.
    #[must_use]
    pub const fn with_area(self, area: Area) -> Self {
        Self { area, ..self }
    }

    /// The same link with other flags.
    #[must_use]
    pub const fn with_flags(self, flags: u32) -> Self {
        Self { flags, ..self }
    }

    /// Checks the link as a navmesh would when it is added.
    ///
    /// # Errors
    /// An end or the radius is out of range, or the area is [`Area::BLOCKED`].
    pub fn validate(&self) -> Result<()> {
        self.ends.iter().try_for_each(|end| end.checked("a link's end").map(drop))?;
        let is_in_range = (0.0..=MAX_COORDINATE).contains(&self.radius);
        require(is_in_range, "a link's radius", "from zero to 1e9")?;
        require(self.area.id() < Area::COUNT, "a link's area", "from 0 to 63")
    }
}

/// A [`Link`] as a tile set stores it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct StoredLink {
    pub(crate) id: u32,
    /// In world space, whichever axis is up.
    pub(crate) ends: [Vec3; 2],
    pub(crate) radius: f32,
    pub(crate) flags: u32,
    pub(crate) area: u8,
    pub(crate) is_two_way: u8,
    pub(crate) flight: Flight,
}

const _: () = assert!(size_of::<StoredLink>() == 40);

impl StoredLink {
    pub(crate) fn new(&Link { id, ends, radius, is_two_way, area, flags, flight }: &Link) -> Self {
        let area = area.id();
        let is_two_way = is_two_way.into();
        Self { id, ends, radius, flags, area, is_two_way, flight }
    }

    pub(crate) fn unpack(&self) -> Link {
        let Self { id, ends, radius, flags, area, is_two_way, flight } = *self;
        Link { id, ends, radius, is_two_way: is_two_way != 0, area: Area(area), flags, flight }
    }

    pub(crate) fn is_generated(&self) -> bool {
        self.flight.kind() != LinkKind::Custom
    }

    /// Whether two generated links differ at most in their ids and flags.
    pub(crate) fn has_way_of(&self, other: &Self) -> bool {
        (self.ends, self.flight, self.area) == (other.ends, other.flight, other.area)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_stored_as_ten_known_words() {
        let link =
            Link::two_way(7, [1., 2., 3.], [4., 5., 6.], 0.5).with_flags(9).with_area(Area(5));
        let stored = StoredLink::new(&link);
        let words: [u32; 10] = bytemuck::cast(stored);
        assert_eq!(words[1..8], [1., 2., 3., 4., 5., 6., 0.5].map(f32::to_bits));
        assert_eq!((words[0], words[8], words[9].to_ne_bytes()), (7, 9, [5, 1, 0, 0]));
        assert_eq!(stored.unpack(), link);
    }

    #[test]
    fn a_link_with_a_bad_end_radius_or_area_is_refused() {
        let link = Link::one_way(0, [0.0; 3], [1.0; 3], 0.0);
        assert_eq!(link.validate(), Ok(()));
        for bad in [
            Link { ends: [Vec3::ZERO, Vec3::splat(f32::NAN)], ..link },
            Link { radius: -1.0, ..link },
            Link { radius: f32::INFINITY, ..link },
            link.with_area(Area::BLOCKED),
        ] {
            assert!(bad.validate().is_err(), "{bad:?}");
        }
    }
}
