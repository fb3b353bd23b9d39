//! `trailcast view`: opens the interactive viewer on a level.

use anyhow::{Context, Result, bail};
use clap::Args;

use super::{bake::prepare_source, flags::LevelFlags, picture::ViewFlags, settings::BakeFlags};
use crate::draw::viewer::Viewer;

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct ViewCommand {
    #[command(flatten)]
    level: LevelFlags,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    settings: BakeFlags,
}

impl ViewCommand {
    pub(super) fn run(&self) -> Result<()> {
        let level = self.level.read()?;
        let setup = self.settings.resolve(&self.level, &level)?;
        let settings = setup.one_agent()?;
        let path = self.level.path.display();
        let instead = || {
            format!(
                "to write a picture instead, run `trailcast render {path} -o level.png` with the same flags"
            )
        };
        if !has_display() {
            bail!("there is no display to open a window on; {}", instead());
        }
        let source = prepare_source(&level, &setup.annotations)?;
        let viewer = Viewer::new(&source, settings, self.view.view(settings.up))
            .with_context(|| path.to_string())?;
        open(viewer).map_err(|error| anyhow::anyhow!("{error:#}; {}", instead()))
    }
}

/// Whether a window can be opened. Only X11 and Wayland systems can lack a display.
fn has_display() -> bool {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos"))
        || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
}

#[cfg(feature = "view")]
use crate::draw::viewer::window::open;

#[cfg(not(feature = "view"))]
fn open(_: Viewer<'_>) -> Result<()> {
    bail!("this build has no window: build or install it with `--features view`")
}
