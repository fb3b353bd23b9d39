//! Named agents to bake for, from `--agent` or from a config's `[[agents]]` tables.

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
    drop: Option<f32>,
    jump_length: Option<f32>,
    jump_height: Option<f32>,
}

impl Agent {
    /// The settings with this agent's size, slope and jumps. Cell sizes follow the agent's size unless
    /// they are set explicitly.
    pub(super) fn applied_to(&self, mut settings: BakeSettings) -> BakeSettings {
        settings.agent_radius = self.radius;
        settings.agent_height = self.height;
        settings.agent_climb = self.climb;
        settings.max_slope_degrees = self.max_slope.unwrap_or(settings.max_slope_degrees);
        settings.max_drop = self.drop.unwrap_or(settings.max_drop);
        settings.max_jump_length = self.jump_length.unwrap_or(settings.max_jump_length);
        settings.max_jump_height = self.jump_height.unwrap_or(settings.max_jump_height);
        settings
    }
}

/// A value of `--agent`: an agent with its sizes, or the name of an agent in the config.
#[derive(Clone)]
pub(super) enum AgentFlag {
    Given(Agent),
    Named(String),
}

impl AgentFlag {
    /// The agent that the flag stands for. A bare name is looked up in `listed`.
    pub(super) fn resolve(&self, listed: &[Agent]) -> Result<Agent, String> {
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
            drop: None,
            jump_length: None,
            jump_height: None,
        }))
    }
}

/// Allows only characters that are safe in a file name, since the agent's name becomes part of one.
fn checked_name(name: String) -> Result<String, &'static str> {
    let is_plain = !name.is_empty()
        && name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
    is_plain.then_some(name).ok_or("an agent's name is made of letters, digits, - and _")
}

fn read_name<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    checked_name(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}
