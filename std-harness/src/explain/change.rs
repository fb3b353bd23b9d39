//! The single changes to a bake that might join two points, and how far each departs from the
//! user's settings.

use std::fmt;

use serde::{Serialize, Serializer, ser::SerializeMap};
use trailcast::{BakeSettings, Grid};

use trailcast_std::annotations::Annotations;

/// A numeric setting that can part two points. Of equal departures, the first listed is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Setting {
    Slope,
    Climb,
    CellHeight,
    Height,
    CellSize,
    Radius,
    MinRegion,
    Drop,
    JumpLength,
    JumpHeight,
}

impl Setting {
    pub(super) const OF_LINKS: [Self; 3] = [Self::Drop, Self::JumpLength, Self::JumpHeight];

    pub(super) const OF_GROUND: [Self; 7] = [
        Self::Slope,
        Self::Climb,
        Self::CellHeight,
        Self::Height,
        Self::CellSize,
        Self::Radius,
        Self::MinRegion,
    ];
}

/// A list of annotations that can remove ground.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum AnnotationList {
    Volumes,
    Areas,
    Solids,
}

impl AnnotationList {
    pub(super) const ALL: [Self; 3] = [Self::Volumes, Self::Areas, Self::Solids];

    /// The annotations without this list, unless it is empty already.
    pub(super) fn removed_from(self, annotations: &Annotations) -> Option<Annotations> {
        let mut rest = annotations.clone();
        let count = match self {
            Self::Volumes => rest.volumes.drain(..).count(),
            Self::Areas => rest.areas.drain(..).count(),
            Self::Solids => rest.solids.drain(..).count(),
        };
        (count > 0).then_some(rest)
    }
}

/// One change to the user's call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Change {
    Set(Setting, f32),
    Remove(AnnotationList),
}

impl Change {
    pub(super) fn flag(self) -> &'static str {
        match self {
            Self::Set(Setting::Slope, _) => "--max-slope",
            Self::Set(Setting::Climb, _) => "--agent-climb",
            Self::Set(Setting::CellHeight, _) => "--cell-height",
            Self::Set(Setting::Height, _) => "--agent-height",
            Self::Set(Setting::CellSize, _) => "--cell-size",
            Self::Set(Setting::Radius, _) => "--agent-radius",
            Self::Set(Setting::MinRegion, _) => "--min-region-area",
            Self::Set(Setting::Drop, _) => "--drop",
            Self::Set(Setting::JumpLength, _) => "--jump-length",
            Self::Set(Setting::JumpHeight, _) => "--jump-height",
            Self::Remove(AnnotationList::Volumes | AnnotationList::Areas) => "--config",
            Self::Remove(AnnotationList::Solids) => "--solid",
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flag = self.flag();
        match self {
            Self::Set(_, value) => write!(out, "{flag} {value}"),
            Self::Remove(AnnotationList::Volumes) => write!(out, "{flag} with no blocked volumes"),
            Self::Remove(AnnotationList::Areas) => write!(out, "{flag} with no blocked areas"),
            Self::Remove(AnnotationList::Solids) => write!(out, "{flag} left out"),
        }
    }
}

impl Serialize for Change {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry("setting", self.flag())?;
        match self {
            Self::Set(Setting::MinRegion, cells) => map.serialize_entry("value", &(*cells as u32)),
            Self::Set(_, value) => map.serialize_entry("value", value),
            Self::Remove(list) => map.serialize_entry("remove", list),
        }?;
        map.end()
    }
}

/// The departure of removing annotations. They were put there on purpose, so a small change of a
/// number comes first, but they are a likelier cause than an agent of another size.
const ANNOTATION_DEPARTURE: f32 = 0.25;

/// The user's settings, from which changes depart.
#[derive(Clone, Copy)]
pub(super) struct Baseline {
    pub(super) settings: BakeSettings,
    pub(super) grid: Grid,
    /// Whether the climb is the [default](default_climb) for the agent's height.
    pub(super) climb_follows_height: bool,
}

/// The climb of an agent for which none is given. It is never over half the height, since Detour
/// would then join storeys.
pub(crate) fn default_climb(agent_height: f32) -> f32 {
    let BakeSettings { agent_climb: climb, agent_height: height, .. } = BakeSettings::default();
    if 2.0 * climb > agent_height { climb * (agent_height / height) } else { climb }
}

impl Baseline {
    /// The settings of the user's call with a change made, including the defaults that follow it.
    pub(super) fn with(&self, change: Change) -> BakeSettings {
        let mut settings = self.settings;
        let Change::Set(setting, value) = change else { return settings };
        match setting {
            Setting::Slope => settings.max_slope_degrees = value,
            Setting::Climb => settings.agent_climb = value,
            Setting::CellHeight => settings.cell_height = Some(value),
            Setting::Height => {
                if self.climb_follows_height {
                    settings.agent_climb = default_climb(value);
                }
                settings.agent_height = value;
            }
            Setting::CellSize => settings.cell_size = Some(value),
            Setting::Radius => settings.agent_radius = value,
            Setting::MinRegion => settings.min_region_cells = value as u32,
            Setting::Drop => settings.max_drop = value,
            Setting::JumpLength => settings.max_jump_length = value,
            Setting::JumpHeight => settings.max_jump_height = value,
        }
        settings
    }

    /// The change of the cells alone that comes with `change`, as default cells shrink with the
    /// agent.
    pub(super) fn side_effect(&self, change: Change) -> Option<Change> {
        let grid = self.with(change).grid().ok()?;
        let (setting, size) = match change {
            Change::Set(Setting::Radius, _) => (Setting::CellSize, grid.cell_size()),
            Change::Set(Setting::Height, _) => (Setting::CellHeight, grid.cell_height()),
            _ => return None,
        };
        let four_digits = format!("{size:.3e}").parse().ok()?;
        (size != self.value(setting)).then_some(Change::Set(setting, four_digits))
    }

    /// How far a change departs from the user's settings: the ratio of the greater value to the
    /// lesser, less one. So halving and doubling are both 1.
    pub(super) fn departure(&self, change: Change) -> f32 {
        let Change::Set(setting, value) = change else { return ANNOTATION_DEPARTURE };
        let own = self.value(setting);
        // These three may be zero.
        let least_base = match setting {
            Setting::Slope | Setting::MinRegion => 1.0,
            Setting::Climb => self.grid.cell_height(),
            _ => 0.0,
        };
        (value - own).abs() / value.min(own).max(least_base)
    }

    /// The round values that relax a setting, nearest first: whole degrees and cells, and lengths
    /// no more than a thirtieth apart.
    pub(super) fn relaxations(&self, setting: Setting) -> Vec<Change> {
        let BakeSettings { agent_radius, agent_height, agent_climb, .. } = self.settings;
        let own = self.value(setting);
        let (limit, step) = match setting {
            Setting::Slope => (own.max(89.0), 1.0),
            Setting::Climb => (agent_height, decimal_step(own.max(0.1 * agent_height))),
            Setting::Height if !self.climb_follows_height => {
                (agent_climb.max(0.25 * own), decimal_step(own))
            }
            Setting::Radius if own == 0.0 => return Vec::new(),
            // A quarter of the radius makes default cells, and so the bake, 16 times as costly.
            Setting::Radius | Setting::Height | Setting::CellHeight => {
                (0.25 * own, decimal_step(own))
            }
            Setting::CellSize => {
                ((0.5 * agent_radius).clamp(0.25 * own, 0.5 * own), decimal_step(own))
            }
            Setting::MinRegion => (0.0, decimal_step(own).max(1.0)),
            Setting::Drop | Setting::JumpLength | Setting::JumpHeight => return Vec::new(),
        };
        let (low, high) = (own.min(limit), own.max(limit));
        let [first, last] = [low, high].map(|value| (f64::from(value) / step).round() as u32);
        let mut changes: Vec<Change> = (first..=last)
            .map(|count| (f64::from(count) * step) as f32)
            .filter(|&value| value != own && (low..=high).contains(&value))
            .map(|value| Change::Set(setting, value))
            .collect();
        if limit < own {
            changes.reverse();
        }
        changes
    }

    pub(super) fn value(&self, setting: Setting) -> f32 {
        match setting {
            Setting::Slope => self.settings.max_slope_degrees,
            Setting::Climb => self.settings.agent_climb,
            Setting::CellHeight => self.grid.cell_height(),
            Setting::Height => self.settings.agent_height,
            Setting::CellSize => self.grid.cell_size(),
            Setting::Radius => self.settings.agent_radius,
            Setting::MinRegion => self.settings.min_region_cells as f32,
            Setting::Drop => self.settings.max_drop,
            Setting::JumpLength => self.settings.max_jump_length,
            Setting::JumpHeight => self.settings.max_jump_height,
        }
    }
}

/// The greatest power of ten that is no more than a thirtieth of a length.
pub(super) fn decimal_step(length: f32) -> f64 {
    10_f64.powf((f64::from(length) / 30.0).log10().floor())
}
