//! Colours, and the palette of the built-in views.

use bytemuck::{Pod, Zeroable};

use crate::{bake::DropReason, geometry::Area, math::clamp};

/// Red, green, blue and opacity, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(transparent)]
pub struct Color(pub [u8; 4]);

macro_rules! palette {
    ($($name:ident = $rgba:expr, $meaning:literal;)*) => {
        impl Color {
            $(#[doc = concat!("In a legend: ", $meaning, ".")]
            pub const $name: Self = Self($rgba);)*

            /// The palette's colours and their meanings. A view may change their opacity.
            pub const LEGEND: &[(Self, &str)] = &[$((Self::$name, $meaning)),*];
        }
    };
}

palette! {
    LEVEL = [222, 217, 206, 255], "level";
    WALL_EDGE = [5, 50, 90, 255], "edge of the navmesh";
    INNER_EDGE = [10, 80, 130, 130], "edge between polygons";
    DETAIL_EDGE = [250, 252, 255, 170], "detail triangle";
    TILE_BORDER = [30, 30, 34, 255], "tile border";
    PORTAL = [255, 225, 40, 255], "portal to the next tile";
    SHUT = [215, 30, 45, 200], "shut";
    LINK = [0, 140, 70, 255], "link";
    DROP = [115, 45, 195, 255], "drop";
    JUMP = [215, 40, 130, 255], "jump";
    LOOSE_LINK = [150, 110, 60, 255], "link that misses the navmesh";
    VOLUME = [130, 90, 200, 60], "volume";
    OBSTACLE = [200, 60, 50, 150], "obstacle";
    SEARCHED = [70, 30, 140, 255], "searched";
    OPEN_NODE = [120, 225, 60, 255], "reached, not yet searched";
    GUIDE_BLOCK = [20, 60, 40, 255], "block of the guide";
    STALE_BLOCK = [230, 20, 110, 255], "block that awaits repair";
    GATE = [255, 150, 0, 255], "gate";
    GUIDE_EDGE = [250, 250, 235, 70], "way between gates";
    CORRIDOR = [255, 222, 110, 225], "corridor";
    PATH = [235, 70, 20, 255], "path";
    START = [20, 170, 80, 255], "start";
    AGENT = [250, 130, 20, 255], "agent";
    WAITING = [150, 150, 160, 255], "agent that waits for a route";
    ON_LINK = [150, 70, 220, 255], "agent on a link";
    ARRIVED = [60, 190, 90, 255], "agent that has arrived";
    STUCK = [200, 20, 40, 255], "agent that can't arrive";
    VELOCITY = [20, 20, 25, 255], "velocity, over half a second";
    TREE_BOX = [0, 135, 90, 255], "box at this depth";
    TREE_LEAF = [225, 120, 0, 255], "leaf";
    TREE_PARENT = [95, 95, 190, 255], "parent";
    RAY = [190, 20, 150, 255], "ray or sweep";
    VISITED = [0, 140, 150, 150], "node visited";
    TOUCH = [255, 200, 0, 255], "touch";
    PURGED = [110, 115, 125, 255], "touch purged or evicted";
    BLOCK = [225, 20, 20, 255], "block and its normal";
    SOLID = [188, 180, 166, 255], "solid span";
    WALKABLE = [95, 185, 235, 255], "walkable";
    BOUNDARY = [25, 85, 165, 255], "lacks a neighbour";
    UNWALKABLE = [150, 145, 140, 255], "too steep, facing down or blocked";
    INSIDE_SOLID = [105, 75, 55, 255], "inside a solid";
    LOW_HEADROOM = [165, 80, 215, 255], "too little headroom";
    LEDGE = [230, 55, 50, 255], "ledge";
    LINTEL = [240, 130, 190, 255], "lintel";
    ERODED = [250, 165, 40, 255], "within the agent's radius";
    BLOCKED = [125, 25, 35, 255], "in a blocked volume";
    SMALL_ISLAND = [70, 70, 75, 255], "small island";
}

impl Color {
    /// The colour of navmesh polygons in an area. Area 0 is blue, and each area differs.
    pub const fn of_area(area: Area) -> Self {
        let [red, green, blue] = match area.id() % 8 {
            0 => [40, 165, 235],
            1 => [60, 90, 220],
            2 => [200, 150, 70],
            3 => [200, 90, 200],
            4 => [90, 200, 90],
            5 => [240, 130, 110],
            6 => [50, 200, 185],
            _ => [160, 170, 60],
        };
        let shade = area.id() / 8 % 8 * 5;
        Self([red - shade, green - shade, blue - shade, 175])
    }

    /// The colour of a span that the baker dropped for `reason`.
    pub(super) const fn of_drop(reason: DropReason) -> Self {
        match reason {
            DropReason::Unwalkable | DropReason::Rim => Self::UNWALKABLE,
            DropReason::InsideSolid => Self::INSIDE_SOLID,
            DropReason::Headroom(_) => Self::LOW_HEADROOM,
            DropReason::Ledge => Self::LEDGE,
            DropReason::Lintel => Self::LINTEL,
            DropReason::Eroded => Self::ERODED,
            DropReason::Blocked => Self::BLOCKED,
            DropReason::SmallIsland => Self::SMALL_ISLAND,
        }
    }

    /// A colour for a numbered thing, such as a region. Nearby numbers differ in hue.
    pub(super) fn of_number(number: u32) -> Self {
        // Consecutive numbers are the golden angle apart on the colour wheel.
        let hue = (number.wrapping_mul(0x9e37_79b9) >> 16) as f32 * (6.0 / 65_536.0);
        let to_channel = |level: f32| (110.0 + 125.0 * clamp(level, 0.0, 1.0)) as u8;
        let levels = [(hue - 3.0).abs() - 1.0, 2.0 - (hue - 2.0).abs(), 2.0 - (hue - 4.0).abs()];
        let [red, green, blue] = levels.map(to_channel);
        Self([red, green, blue, 255])
    }

    /// The same colour with another opacity.
    #[must_use]
    pub const fn with_opacity(self, opacity: u8) -> Self {
        let Self([red, green, blue, _]) = self;
        Self([red, green, blue, opacity])
    }

    /// Interpolates every channel linearly, from `self` at 0 to `other` at 1.
    #[must_use]
    pub fn mixed(mut self, other: Self, fraction: f32) -> Self {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            *own = (f32::from(*own) + (f32::from(other) - f32::from(*own)) * fraction + 0.5) as u8;
        }
        self
    }
}
