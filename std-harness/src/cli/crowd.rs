//! `trailcast crowd`: runs a crowd across a navmesh, and reports who arrived.

use std::{fmt, io::Write, path::PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;
use trailcast::{Aabb, CrowdAgentSettings, CrowdStatus, Vec3};

use super::{
    flags,
    output::{Output, number, vector},
    picture::PictureFlags,
};
use crate::{
    crowd_run::{CrowdPlan, CrowdRun},
    draw::compose::{bounds_of, crop_to_subject, draw_crowd, is_svg},
    draw::render::AnimatedPng,
    paths::status_name,
    read::batch::{Role, Row},
    write::{self, FileSet},
};
use trailcast_std::limits;

/// The most latecomers that the text lists. The JSON has all.
const MAX_LISTED: usize = 10;

#[derive(Args)]
pub(super) struct RunCrowd {
    /// A navmesh from `trailcast bake`; the agents have the radius that it was baked for
    #[arg(value_name = "NAV")]
    navmesh: PathBuf,
    /// Read an agent's start and goal from each row
    #[arg(long, value_name = "FILE")]
    batch: PathBuf,
    /// How long to run for
    #[arg(long, value_name = "S", value_parser = flags::length, allow_negative_numbers = true)]
    seconds: f32,
    /// The agents' top speed
    #[arg(long, value_name = "V", default_value = "3.5", value_parser = positive, allow_negative_numbers = true)]
    speed: f32,
    /// The agents' acceleration
    #[arg(long, value_name = "A", default_value = "8", value_parser = positive, allow_negative_numbers = true)]
    acceleration: f32,
    /// Frames a second
    #[arg(long, value_name = "HZ", default_value = "30", value_parser = rate, allow_negative_numbers = true)]
    rate: f32,
    /// Remove an agent once it is this near its goal
    #[arg(long, value_name = "D", value_parser = flags::length, allow_negative_numbers = true)]
    leave_within: Option<f32>,
    /// Write each agent's position in each frame as CSV: frame,agent,x,y,z
    #[arg(long, value_name = "FILE.csv")]
    trace: Option<PathBuf>,
    #[command(flatten)]
    picture: PictureFlags,
}

fn positive(text: &str) -> Result<f32, &'static str> {
    flags::length(text).ok().filter(|&it| it >= 1e-9).ok_or("expected a number from 1e-9 to 1e9")
}

fn rate(text: &str) -> Result<f32, &'static str> {
    let rate = text.parse().ok().filter(|rate| (0.1..=10_000.0).contains(rate));
    rate.ok_or("expected a number from 0.1 to 10000")
}

/// What is gathered over the frames of a run.
struct RunSummary {
    /// When all had first arrived.
    arrival_seconds: Option<f64>,
    /// The last frame in which any agent moved or left.
    last_change: u32,
    /// All the ground that they covered.
    bounds: Aabb,
}

impl RunCrowd {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        self.trace.iter().try_for_each(|path| write::claim(path))?;
        self.picture.claim()?;
        let navmesh = &flags::read_navmesh(&self.navmesh)?;
        let rows = flags::read_batch(&self.batch, Role::End)?.rows;
        let frames = self.frames(rows.len())?;
        let grid = navmesh.grid();
        if self.picture.file().is_some_and(|path| !is_svg(path)) {
            AnimatedPng::new(self.picture.view(grid.up()).size)?;
        }
        ensure!(
            grid.agent_radius() > 0.0,
            "{} was baked for an agent with no radius; bake it with --agent-radius",
            self.navmesh.display()
        );
        let plan = &CrowdPlan {
            navmesh,
            trips: rows.iter().map(|row| row.vectors).collect(),
            settings: CrowdAgentSettings::new(grid.agent_radius(), self.speed, self.acceleration),
            rate: self.rate,
            leave_within: self.leave_within,
        };
        let run = &mut CrowdRun::new(plan)?;
        let mut summary = RunSummary { arrival_seconds: None, last_change: 0, bounds: Aabb::EMPTY };
        let mut files = FileSet::default();
        match &self.trace {
            Some(path) => files.add_streamed(path, |out| summary.gather(run, frames, Some(out)))?,
            None => summary.gather(run, frames, None)?,
        }
        if let Some(path) = self.picture.file() {
            let margin = 2.0 * grid.agent_height();
            let view = self.picture.view(grid.up());
            let view = crop_to_subject(view, &summary.bounds, margin, &bounds_of(navmesh)?);
            files.add(path, &draw_crowd(is_svg(path), plan, summary.last_change, &view)?)?;
        }
        files.commit()?;
        output.print(&CrowdReport::new(run, &rows, summary.arrival_seconds))
    }

    fn frames(&self, agents: usize) -> Result<u32> {
        let most = limits::CROWD_AGENTS;
        ensure!(agents <= most, "{} has over {most} rows; split it", self.batch.display());
        let frames = (f64::from(self.seconds) * f64::from(self.rate)).round();
        // A slow frame is split into steps.
        let steps = frames.max(f64::from(self.seconds) * 30.0) * agents.max(8) as f64;
        let most = limits::AGENT_STEPS;
        ensure!(
            steps <= most as f64,
            "that is over {most} steps of agents; lower --seconds or --rate"
        );
        Ok(frames as u32)
    }
}

impl RunSummary {
    /// Runs up to the frame `last`, or until every agent has left.
    fn gather(
        &mut self,
        run: &mut CrowdRun<'_>,
        last: u32,
        mut trace: Option<&mut dyn Write>,
    ) -> Result<()> {
        if let Some(out) = &mut trace {
            writeln!(out, "frame,agent,x,y,z")?;
        }
        let mut count_before = 0;
        loop {
            let mut count = 0;
            let mut has_moved = false;
            for (index, agent) in run.agents() {
                let Vec3 { x, y, z } = agent.position;
                if let Some(out) = &mut trace {
                    writeln!(out, "{},{index},{x},{y},{z}", run.frame)?;
                }
                self.bounds = self.bounds.union(&Aabb::around([agent.position]));
                has_moved |=
                    agent.velocity != Vec3::ZERO || matches!(agent.status, CrowdStatus::OnLink(_));
                count += 1;
            }
            if has_moved || count != count_before {
                self.last_change = last.min(run.frame + 1);
            }
            if self.arrival_seconds.is_none() && run.latecomers().next().is_none() {
                self.arrival_seconds = Some(run.seconds());
            }
            if run.frame == last || count == 0 {
                return Ok(());
            }
            count_before = count;
            run.step()?;
        }
    }
}

#[derive(Serialize)]
struct CrowdReport {
    agents: usize,
    arrived: usize,
    /// The time that was run.
    seconds: f64,
    /// When all had first arrived.
    arrival_seconds: Option<f64>,
    not_arrived: Vec<Latecomer>,
}

#[derive(Serialize)]
struct Latecomer {
    agent: usize,
    line: usize,
    status: &'static str,
    position: [f32; 3],
    distance_left: f32,
}

impl CrowdReport {
    fn new(run: &CrowdRun<'_>, rows: &[Row], arrival_seconds: Option<f64>) -> Self {
        let latecomers = run.latecomers().map(|(index, agent)| Latecomer {
            agent: index,
            line: rows[index].line,
            status: match agent.status {
                CrowdStatus::Blocked(reason) => status_name(reason),
                CrowdStatus::OnLink(_) => "on_link",
                CrowdStatus::WaitingForRoute => "waiting_for_route",
                _ => "moving",
            },
            position: agent.position.to_array(),
            distance_left: agent.distance_left,
        });
        let not_arrived: Vec<Latecomer> = latecomers.collect();
        let arrived = rows.len() - not_arrived.len();
        Self { agents: rows.len(), arrived, seconds: run.seconds(), arrival_seconds, not_arrived }
    }
}

impl fmt::Display for CrowdReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { agents, arrived, seconds, arrival_seconds, not_arrived } = self;
        let seconds = arrival_seconds.filter(|_| not_arrived.is_empty()).unwrap_or(*seconds);
        writeln!(out, "{arrived} of {agents} agents arrived in {seconds:.1} s")?;
        for Latecomer { agent, line, status, position, distance_left } in
            not_arrived.iter().take(MAX_LISTED)
        {
            let [at, left] = [vector(*position), number((*distance_left).into())];
            writeln!(
                out,
                "  agent {agent}, of line {line}: {status} at {at}, with {left} of its path left"
            )?;
        }
        match not_arrived.len().saturating_sub(MAX_LISTED) {
            0 => Ok(()),
            more => writeln!(out, "  and {more} more, which --json lists"),
        }
    }
}
