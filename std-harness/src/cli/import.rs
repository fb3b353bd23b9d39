//! `trailcast import`: makes a navmesh file from Detour's tiles, or from a mesh that was drawn as one.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use trailcast_std::{
    Level,
    import::{self, Imported},
    navmesh::{copy_of, load_all},
};

use super::{
    UsageError,
    flags::LevelFlags,
    navmesh_report::NavMeshReport,
    output::{Output, warn},
    settings::{BakeFlags, ImportFlags},
};
use crate::write;

const FILE_HELP: &str =
    "Detour's tile set, as RecastDemo saves it, or a navmesh drawn as OBJ, glTF, GLB or STL";

#[derive(Args)]
#[command(allow_negative_numbers = true)]
#[command(mut_arg("path", |path| path.value_name("FILE").help(FILE_HELP)))]
#[command(mut_arg("keep_out", |keep_out| keep_out.hide(true)))]
pub(super) struct ImportNavMesh {
    #[command(flatten)]
    file: LevelFlags,
    /// The navmesh file to write
    #[arg(short, long, value_name = "NAV")]
    output: PathBuf,
    #[command(flatten)]
    settings: ImportFlags,
}

impl ImportNavMesh {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        write::claim(&self.output)?;
        write::protect(&self.file.path)?;
        let Imported { tiles, warnings, .. } = self.import()?;
        warnings.iter().for_each(|it| warn(format_args!("{}: {it}", self.file.path.display())));
        let report = NavMeshReport::new(&load_all(copy_of(&tiles)?)?);
        write::file(&self.output, tiles.as_bytes())?;
        output.print(&report)
    }

    fn import(&self) -> Result<Imported> {
        let flags = BakeFlags::from(self.settings.clone());
        let imported = if let Some(bytes) = import::read_if_detour(&self.file.path)? {
            if self.settings.has_sizes() || self.file.scale != 1.0 || !self.file.keep_out.is_empty()
            {
                let fault = "Detour's tiles bring their own agent, cells and scale, so give none";
                return Err(UsageError(fault.into()).into());
            }
            let setup = flags.resolve(&self.file, &Level::default())?;
            import::detour(&bytes, setup.one_agent()?.up, &setup.annotations)
        } else {
            let mut level = self.file.read()?;
            let setup = flags.resolve(&self.file, &level)?;
            // Its warnings have been printed, and the setup has its volumes and links.
            level = Level { warnings: Vec::new(), volumes: Vec::new(), links: Vec::new(), ..level };
            import::drawn(&level, setup.one_agent()?, &setup.annotations)
        };
        imported.with_context(|| self.file.path.display().to_string())
    }
}
