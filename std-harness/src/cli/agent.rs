//! One of several agents to bake for, from a flag or from a config file.

use std::str::FromStr;

use serde::Deserialize;
use trailcast::Settings;

use super::flags;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Agent {
    #[serde(deserialize_with = "read_name")]
    pub(super) name: String,
    radius: f32,
    height: f32,
    climb: f32,
    max_slope: Option<f32>,
}

impl Agent {
    /// Cells follow the agent's size, unless the settings give theirs.
    pub(super) fn applied_to(&self, mut settings: Settings) -> Settings {
        (settings.agent_radius, settings.agent_height, settings.agent_climb) =
            (self.radius, self.height, self.climb);
        settings.max_slope_degrees = self.max_slope.unwrap_or(settings.max_slope_degrees);
        settings
    }
}

impl FromStr for Agent {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts =
            text.split_once(':').and_then(|(name, sizes)| Some((name, flags::numbers(sizes)?)));
        let (name, [radius, height, climb]) =
            parts.ok_or("expected a name and three lengths, such as rat:0.1,0.3,0.1")?;
        Ok(Self { name: checked_name(name.into())?, radius, height, climb, max_slope: None })
    }
}

/// It becomes part of a file's name.
fn checked_name(name: String) -> Result<String, &'static str> {
    let is_plain = !name.is_empty()
        && name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
    is_plain.then_some(name).ok_or("an agent's name is made of letters, digits, - and _")
}

fn read_name<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    checked_name(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}
