//! A map's YAML: where its image is, where that lies, and what its greys mean.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;

use crate::read::text::{self, shorten};

#[derive(Deserialize)]
pub(super) struct Metadata {
    image: String,
    /// The side of a pixel.
    pub(super) resolution: f64,
    /// The x and y of the image's lower left corner, and its yaw about that.
    pub(super) origin: [f64; 3],
    pub(super) negate: Negate,
    pub(super) free_thresh: f64,
    pub(super) occupied_thresh: f64,
    #[serde(default)]
    pub(super) mode: Mode,
}

/// Whether white is occupied, and black free.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Negate(pub(super) bool);

impl TryFrom<String> for Negate {
    type Error = anyhow::Error;

    fn try_from(text: String) -> Result<Self> {
        match &*text.to_lowercase() {
            "true" | "yes" | "on" => Ok(Self(true)),
            "false" | "no" | "off" => Ok(Self(false)),
            number => {
                Ok(Self(number.parse::<i64>().ok().context("negate is 0, 1, true or false")? != 0))
            }
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(super) enum Mode {
    /// What lies between the thresholds is unknown.
    #[default]
    Trinary,
    /// What lies between the thresholds is partly occupied.
    Scale,
    /// A grey is the occupancy itself, from 0 to 100.
    Raw,
}

impl TryFrom<String> for Mode {
    type Error = anyhow::Error;

    fn try_from(text: String) -> Result<Self> {
        Ok(match &*text.to_lowercase() {
            "trinary" => Self::Trinary,
            "scale" => Self::Scale,
            "raw" => Self::Raw,
            _ => bail!("the mode is trinary, scale or raw, not \"{}\"", shorten(&text)),
        })
    }
}

impl Metadata {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        let metadata: Self = serde_saphyr::from_str(&text::decode(bytes)).map_err(|error| {
            anyhow!(
                "{}; a map's YAML has image, resolution, origin: [x, y, yaw], negate, free_thresh and \
                 occupied_thresh",
                error.without_snippet()
            )
        })?;
        let Self { resolution, origin, free_thresh, occupied_thresh, .. } = metadata;
        ensure!(
            (1e-6..=1e6).contains(&resolution),
            "its resolution, {resolution}, is not from 1e-6 to 1e6"
        );
        ensure!(origin.iter().all(|it| it.is_finite()), "its origin is not three numbers");
        ensure!(
            [0.0, free_thresh, occupied_thresh, 1.0].is_sorted(),
            "free_thresh, {free_thresh}, and occupied_thresh, {occupied_thresh}, must be from 0 to 1, and \
             in that order"
        );
        Ok(metadata)
    }

    /// Finds the image. A map that was saved with an absolute path may since have been copied
    /// elsewhere, so it is also looked for beside the YAML.
    pub(super) fn find_image(&self, own_path: &Path) -> Result<PathBuf> {
        let name = PathBuf::from(self.image.replace('\\', "/"));
        let folder = own_path.parent().unwrap_or(Path::new(""));
        let candidates = [folder.join(&name), folder.join(name.file_name().unwrap_or_default())];
        candidates.into_iter().find(|path| path.is_file()).with_context(|| {
            format!("its image, {}, can't be found; put it beside the YAML", shorten(&self.image))
        })
    }
}
