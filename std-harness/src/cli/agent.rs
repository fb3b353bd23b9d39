//! One of several agents to bake for, from a flag or from a config file.

use std::str::FromStr;

use serde::Deserialize;
use trailcast::BakeSettings;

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
    pub(super) fn applied_to(&self, mut settings: BakeSettings) -> BakeSettings {
        (settings.agent_radius, settings.agent_height, settings.agent_climb) =
            (self.radius, self.height, self.climb);
        settings.max_slope_degrees = self.max_slope.unwrap_or(settings.max_slope_degrees);
        settings
    }
}

/// An agent in full, or the name of one that the config has.
#[derive(Clone)]
pub(super) enum AgentFlag {
    Given(Agent),
    Named(String),
}

impl AgentFlag {
    pub(super) fn among(&self, listed: &[Agent]) -> Result<Agent, String> {
        match self {
            Self::Given(agent) => Ok(agent.clone()),
            Self::Named(name) => {
                listed.iter().find(|agent| agent.name == *name).cloned().ok_or_else(|| {
                    format!(
                        "no config has an agent {name}; give its sizes, as in {name}:0.4,1.8,0.4"
                    )
                })
            }
        }
    }
}

impl FromStr for AgentFlag {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let Some((name, sizes)) = text.split_once(':') else {
            return checked_name(text.into()).map(Self::Named);
        };
        let [radius, height, climb] = flags::numbers(sizes)
            .ok_or("expected a name and three lengths, such as rat:0.1,0.3,0.1")?;
        Ok(Self::Given(Agent {
            name: checked_name(name.into())?,
            radius,
            height,
            climb,
            max_slope: None,
        }))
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
