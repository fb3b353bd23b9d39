//! The command line: arguments come in; reports, files and an exit code go out.
//!
//! Each command's file holds its flags, its `run` method and its report. The doc comments on flags
//! and commands are the text of `--help`.

mod agent;
mod bake;
mod budget;
mod crowd;
mod demo;
mod explain;
mod export;
mod flags;
mod hits;
mod import;
mod inspect;
mod mesh;
mod navmesh_report;
mod output;
mod path;
mod path_report;
mod picture;
mod queries;
mod render;
mod settings;
mod stored_report;
mod touch_filter;
mod view;

use std::{fmt, io, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use output::Output;
pub use settings::check_config;

/// Scene queries and navigation for games and robots.
#[derive(Parser)]
#[command(name = "trailcast", version, after_help = "To see it all at work: trailcast demo")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the result as one line of JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Bake the built-in level, find a path, cast a ray, and draw the results
    #[command(after_help = example("demo --out demo"))]
    Demo(demo::Demo),
    /// Describe a level or a navmesh
    #[command(after_help = example_after_demo("inspect demo/level.obj"))]
    Inspect(inspect::Inspect),
    /// Cast a ray through a level
    #[command(after_help = example_after_demo(
        "raycast demo/level.obj --from 24,1.3,24.5 --dir -0.93,0.02,-1 \
         --touch 'glass*' --touch 'foliage*'"
    ))]
    Raycast(queries::Raycast),
    /// Sweep a sphere, a capsule or a box through a level
    #[command(after_help = example_after_demo(
        "sweep demo/level.obj --shape capsule:0.4,0.5 --from 10,1,24 --dir 0,0,-1 --max-distance 20"
    ))]
    Sweep(queries::SweepSolid),
    /// List the shapes of a level that a sphere, a capsule or a box overlaps
    #[command(after_help = example_after_demo("overlap demo/level.obj --shape sphere:0.5 --at 10,0.4,26.4"))]
    Overlap(queries::Overlap),
    /// Bake a level into a navmesh
    #[command(after_help = example_after_demo("bake demo/level.obj -o person.nav --agent-radius 0.4 --agent-height 1.8"))]
    Bake(bake::Bake),
    /// Find a path across a navmesh
    #[command(after_help = example_after_demo("path demo/level.nav --from 3,0,24 --to 15.5,3.6,9.5"))]
    Path(path::FindPath),
    /// Run a crowd of agents across a navmesh
    #[command(after_help = example_after_demo("crowd demo/level.nav --batch demo/trips.csv --seconds 30"))]
    Crowd(crowd::RunCrowd),
    /// Say why a point of a level is not walkable, or why two points are not connected
    #[command(after_help = example_after_demo("explain demo/level.obj --at 3,0,24 --to 15.5,3.6,9.5 --agent-radius 1"))]
    Explain(explain::Explain),
    /// Write a level's triangles and their tree as a mesh file, which a program can use in place
    #[command(after_help = example_after_demo("mesh demo/level.obj -o level.mesh --compact"))]
    Mesh(mesh::WriteMesh),
    /// Write a navmesh as OBJ, or as a tile set for Detour
    #[command(after_help = example_after_demo("export demo/level.nav --format obj -o navmesh.obj"))]
    Export(export::ExportNavMesh),
    /// Make a navmesh from Detour's tile set, or from one that was drawn as a mesh, without baking
    #[command(after_help = example_after_demo("import demo/navmesh.obj -o imported.nav"))]
    Import(import::ImportNavMesh),
    /// Measure the RAM and flash that a level needs on a device
    #[command(after_help = example_after_demo("budget demo/level.obj --obstacles 2"))]
    Budget(budget::MeasureBudget),
    /// Draw a level, its tree, a stage of its bake, its navmesh, a path or a ray, as PNG or SVG
    #[command(after_help = example_after_demo("render demo/level.obj --from 3,0,24 --to 15.5,3.6,9.5 -o path.png"))]
    Render(render::RenderCommand),
    /// Explore a level in a window: click for paths and rays, drop obstacles, watch the bake
    #[command(after_help = example_after_demo("view demo/level.obj"))]
    View(view::ViewCommand),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = example("completions bash > trailcast.bash"))]
    Completions {
        /// The shell to write the script for
        shell: Shell,
    },
}

fn example(call: &str) -> String {
    format!("Example:\n  trailcast {call}")
}

fn example_after_demo(call: &str) -> String {
    format!("Example, after `trailcast demo --out demo`:\n  trailcast {call}")
}

fn completions(shell: Shell) -> Result<String> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "trailcast", &mut script);
    Ok(String::from_utf8(script)?)
}

/// A usage error that clap can't detect, such as two settings that conflict. It exits with 2.
#[derive(Debug)]
struct UsageError(String);

impl fmt::Display for UsageError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}; see --help", self.0)
    }
}

impl std::error::Error for UsageError {}

/// Runs the command in the process's arguments. The exit code is 0 for an answer, 1 for a failure
/// and 2 for a usage error.
pub fn main() -> ExitCode {
    let Err(error) = run(Arguments::parse()) else { return ExitCode::SUCCESS };
    // A reader that closes the pipe early, as `head` does, is not a failure.
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    output::say("error", format_args!("{error:#}"));
    ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
}

fn run(Arguments { command, json }: Arguments) -> Result<()> {
    let mut output = Output::new(json);
    match command {
        Command::Demo(command) => command.run(&mut output),
        Command::Inspect(command) => command.run(&mut output),
        Command::Raycast(command) => command.run(&mut output),
        Command::Sweep(command) => command.run(&mut output),
        Command::Overlap(command) => command.run(&mut output),
        Command::Bake(command) => command.run(&mut output),
        Command::Path(command) => command.run(&mut output),
        Command::Crowd(command) => command.run(&mut output),
        Command::Explain(command) => command.run(&mut output),
        Command::Mesh(command) => command.run(&mut output),
        Command::Export(command) => command.run(&mut output),
        Command::Import(command) => command.run(&mut output),
        Command::Budget(command) => command.run(&mut output),
        Command::Render(command) => command.run(&mut output),
        Command::View(command) => command.run(),
        Command::Completions { shell } => output.text(&completions(shell)?),
    }?;
    output.finish()
}
