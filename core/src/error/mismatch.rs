//! A setting in which two bakes differ, as an error carries it.

use core::fmt;

/// A bake setting, with the value that some tiles were baked with and the one that was expected or
/// given instead. Its `Display` names all three.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SettingMismatch {
    setting: Setting,
    /// The bits of the stored value, and of the other.
    values: [u32; 2],
}

/// How a setting's 32 bits are read.
#[derive(Clone, Copy)]
enum ValueKind {
    /// An `f32`, with NaN for none.
    Number,
    Count,
    Choice([&'static str; 2]),
}

macro_rules! settings {
    ($($variant:ident $name:literal $kind:expr,)+) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub(crate) enum Setting {
            $($variant,)+
        }

        impl Setting {
            fn name_and_kind(self) -> (&'static str, ValueKind) {
                use ValueKind::{Choice, Count, Number};
                match self {
                    $(Self::$variant => ($name, $kind),)+
                }
            }
        }
    };
}

settings! {
    AgentRadius "agent_radius" Number,
    AgentHeight "agent_height" Number,
    AgentClimb "agent_climb" Number,
    MaxSlope "max_slope_degrees" Number,
    StrictClearance "strict_clearance" Choice(["false", "true"]),
    Up "up" Choice(["y", "z"]),
    OriginX "origin.x" Number,
    OriginY "origin.y" Number,
    OriginZ "origin.z" Number,
    BoundsMinX "bounds.min.x" Number,
    BoundsMinY "bounds.min.y" Number,
    BoundsMinZ "bounds.min.z" Number,
    BoundsMaxX "bounds.max.x" Number,
    BoundsMaxY "bounds.max.y" Number,
    BoundsMaxZ "bounds.max.z" Number,
    CellSize "cell_size" Number,
    CellHeight "cell_height" Number,
    TileCells "tile_cells" Count,
    BorderCells "border_cells" Count,
    MaxEdgeLength "max_edge_length" Number,
    MaxEdgeError "max_edge_error_cells" Number,
    MinRegion "min_region_cells" Count,
    MergeRegion "merge_region_cells" Count,
    MaxPolygonCorners "max_polygon_corners" Count,
    DetailSpacing "detail_spacing_cells" Count,
    DetailError "detail_error_cells" Number,
    MaxDrop "max_drop" Number,
    MaxJumpLength "max_jump_length" Number,
    MaxJumpHeight "max_jump_height" Number,
}

/// A setting and the bits of its value.
pub(crate) type SettingValue = (Setting, u32);

impl Setting {
    pub(crate) fn number(self, value: f32) -> SettingValue {
        (self, (value + 0.0).to_bits())
    }

    pub(crate) fn optional(self, value: Option<f32>) -> SettingValue {
        value.map_or((self, f32::NAN.to_bits()), |value| self.number(value))
    }
}

impl SettingMismatch {
    /// The first difference between two lists of the same settings.
    pub(crate) fn find(stored: &[SettingValue], other: &[SettingValue]) -> Option<Self> {
        let (&(setting, stored), &(_, other)) =
            stored.iter().zip(other).find(|(stored, other)| stored != other)?;
        Some(Self { setting, values: [stored, other] })
    }

    /// The setting's field in [`BakeSettings`](crate::BakeSettings), such as `agent_climb`.
    pub fn setting(&self) -> &'static str {
        self.setting.name_and_kind().0
    }
}

impl fmt::Display for SettingMismatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, kind) = self.setting.name_and_kind();
        let [stored, other] = self.values.map(|bits| Value(kind, bits));
        write!(out, "{name} {stored}, not {other}")
    }
}

impl fmt::Debug for SettingMismatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// Gives the setting's number and the values' bits, since the names would cost every firmware
/// flash.
#[cfg(feature = "defmt")]
impl defmt::Format for SettingMismatch {
    fn format(&self, out: defmt::Formatter<'_>) {
        let [stored, other] = self.values;
        defmt::write!(
            out,
            "setting {=u8}: {=u32:#x}, not {=u32:#x}",
            self.setting as u8,
            stored,
            other
        );
    }
}

struct Value(ValueKind, u32);

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self(ValueKind::Number, bits) if f32::from_bits(bits).is_nan() => out.write_str("none"),
            Self(ValueKind::Number, bits) => f32::from_bits(bits).fmt(out),
            Self(ValueKind::Count, count) => count.fmt(out),
            Self(ValueKind::Choice([first, second]), bits) => {
                out.write_str(if bits == 0 { first } else { second })
            }
        }
    }
}
