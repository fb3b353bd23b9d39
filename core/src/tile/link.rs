//! An off-mesh link, as a caller gives it and as it is stored.

use bytemuck::{Pod, Zeroable};

use crate::{
    error::{Result, require},
    geometry::Area,
    math::{IntoVec3, MAX_COORDINATE, Vec3},
};

/// The flags that polygons and links have until they are given others.
pub const DEFAULT_FLAGS: u32 = 1;

/// A way from one place to another that isn't walked: a jump, a ladder, a lift.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Link {
    /// The caller's name for it, unique in the navmesh.
    pub id: u32,
    /// Where it starts and where it ends, any number of tiles apart.
    pub ends: [Vec3; 2],
    /// Each end joins the nearest ground within this distance on each level axis, and within this
    /// plus the agent's climb up or down.
    pub radius: f32,
    /// Whether it can be taken from its end to its start too.
    pub is_two_way: bool,
    /// Taking it costs its length times this area's cost.
    pub area: Area,
    /// What filters include or exclude it by.
    pub flags: u32,
}

impl Link {
    /// A link that is taken only from `start` to `end`.
    pub fn one_way(id: u32, start: impl IntoVec3, end: impl IntoVec3, radius: f32) -> Self {
        let ends = [start.into_vec3(), end.into_vec3()];
        Self { id, ends, radius, is_two_way: false, area: Area::GROUND, flags: DEFAULT_FLAGS }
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

    /// Says whether a navmesh would take it.
    ///
    /// # Errors
    /// An end or the radius is out of range, or the area is [`Area::BLOCKED`].
    pub fn validate(&self) -> Result<()> {
        self.ends.iter().try_for_each(|end| end.checked("a link's end").map(drop))?;
        let is_sound = (0.0..=MAX_COORDINATE).contains(&self.radius);
        require(is_sound, "a link's radius", "from zero to 1e9")?;
        require(self.area.id() < Area::COUNT, "a link's area", "from 0 to 63")
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct StoredLink {
    pub(crate) id: u32,
    /// In the world's own axes.
    pub(crate) ends: [Vec3; 2],
    pub(crate) radius: f32,
    pub(crate) flags: u32,
    pub(crate) area: u8,
    pub(crate) is_two_way: u8,
    padding: [u8; 2],
}

const _: () = assert!(size_of::<StoredLink>() == 40);

impl StoredLink {
    pub(crate) fn new(&Link { id, ends, radius, is_two_way, area, flags }: &Link) -> Self {
        let area = area.id();
        let is_two_way = is_two_way.into();
        Self { id, ends, radius, flags, area, is_two_way, padding: [0; 2] }
    }

    pub(crate) fn unpack(&self) -> Link {
        let Self { id, ends, radius, flags, area, is_two_way, .. } = *self;
        Link { id, ends, radius, is_two_way: is_two_way != 0, area: Area(area), flags }
    }
}
