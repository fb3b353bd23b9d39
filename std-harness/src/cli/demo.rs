//! `trailcast demo`: bakes the sample level, finds a path, casts a ray, and draws the results.

use std::{fmt, path::PathBuf, time::Instant};

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use trailcast::{
    AreaFilter, BakeSettings, Hit, HitBuffer, PathQuery, Query, Ray, Response, Shape,
    draw::{Color, NavMeshView, PathView, QueryView, SceneView},
};
use trailcast_std::export::obj;

use super::{
    bake::bake_nonempty, hits, navmesh_report::NavMeshReport, output::Output,
    path_report::PathReport,
};
use crate::{
    draw::{
        compose::DrawList,
        render::{Caption, Renderer, View},
    },
    level::sample,
    write::{self, FileSet},
};
use trailcast_std::{
    BakeOptions, PathFinder, annotations::Annotations, bake::source::LevelSource, navmesh::load_all,
};

#[derive(Args)]
pub(super) struct Demo {
    /// The folder for the pictures, the level, its navmesh and trips for a crowd
    #[arg(long, value_name = "DIR", default_value = "trailcast-demo")]
    out: PathBuf,
}

impl Demo {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        write::folder(&self.out)?;
        let mut files = FileSet::default();
        let mut paths = Vec::new();
        let mut save = |name: &str, bytes: &[u8]| {
            let path = self.out.join(name);
            paths.push(path.display().to_string());
            write::claim_unnamed(&path, |old| old == bytes)?;
            files.add(&path, bytes)
        };

        let level = sample::level();
        save("level.obj", sample::to_obj(&level).as_bytes())?;
        let (scene, scene_seconds) = timed(|| level.scene());
        let scene = scene?;
        let name_of = |shape: &Shape| &*level.objects[shape.id as usize].name;

        let baked = bake_nonempty(
            &LevelSource::new(&level, &Annotations::default())?,
            &BakeSettings::default(),
            &BakeOptions { threads: 1, ..BakeOptions::default() },
        )?;
        save("level.nav", baked.set.as_bytes())?;
        save("trips.csv", sample::trips_csv().as_bytes())?;
        let navmesh = load_all(baked.set)?;
        save("navmesh.obj", obj::write(&navmesh).as_bytes())?;
        let query = PathQuery::new(sample::PATH[0], sample::PATH[1]);
        let (path, route_seconds) =
            timed(|| PathFinder::default().find(&navmesh, &query, &AreaFilter::new()));
        let path = path?;

        let ray = Ray::new(sample::SHOT[0], sample::SHOT[1], 100.0)?;
        let bullet = Query::new().filter(|shape: &Shape| {
            if sample::is_see_through(name_of(shape)) { Response::Touch } else { Response::Block }
        });
        let mut hits = HitBuffer::new(vec![Hit::EMPTY; 8]);
        let ((), shot_seconds) = timed(|| scene.raycast(&ray, &bullet, &mut hits));

        let tint = |shape: &Shape| Some(color_of(name_of(shape)));
        let mut renderer = Renderer::new()?;
        let view = View::default();
        let mut list = DrawList::new(Caption::default())?;
        list.add(SceneView::new(&scene).with_colors(&tint))?;
        save("level.png", &list.render(&mut renderer, &view)?.to_png()?)?;
        list.add(NavMeshView::new(&navmesh))?;
        list.add(PathView::new(&path.points, navmesh.grid()))?;
        list.add(QueryView::new(&ray, &hits))?;
        save("plan.png", &list.render(&mut renderer, &view.top_down())?.to_png()?)?;
        save("path.png", &list.render(&mut renderer, &view)?.to_png()?)?;

        files.commit()?;

        output.print(&DemoReport {
            paths,
            triangles: level.indices().count(),
            shapes: level.objects.len(),
            mesh_bytes: scene.usage().mesh_bytes.used,
            scene_seconds,
            navmesh: NavMeshReport::new(&navmesh),
            scratch_peak_bytes: baked.scratch_peak_bytes,
            bake_seconds: baked.time.as_secs_f64(),
            route: PathReport::new(&path, navmesh.grid().up()),
            route_seconds,
            shot: hits::HitsReport::new(&hits, &level),
            shot_seconds,
        })
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let started = Instant::now();
    (work(), started.elapsed().as_secs_f64())
}

fn color_of(name: &str) -> Color {
    match name.split('_').next() {
        Some("glass") => Color([150, 235, 235, 130]),
        Some("foliage") => Color([95, 175, 80, 255]),
        Some("trunks") => Color([140, 100, 70, 255]),
        Some("building" | "doorway" | "parapet") => Color([240, 205, 165, 255]),
        Some("ground") => Color([190, 190, 180, 255]),
        _ => Color([232, 228, 218, 255]),
    }
}

#[derive(Serialize)]
struct DemoReport<'a> {
    paths: Vec<String>,
    triangles: usize,
    shapes: usize,
    mesh_bytes: usize,
    scene_seconds: f64,
    navmesh: NavMeshReport,
    scratch_peak_bytes: usize,
    bake_seconds: f64,
    route: PathReport,
    route_seconds: f64,
    shot: hits::HitsReport<'a>,
    shot_seconds: f64,
}

impl fmt::Display for DemoReport<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { triangles, shapes, navmesh, route, shot, .. } = self;
        let kib = |bytes: usize| format!("{:.1} KiB", bytes as f64 / 1024.0);
        let mut row = |name: &str, seconds: f64, what: String| {
            writeln!(out, "{name:<6}{:>9.3} ms  {what}", seconds * 1e3)
        };
        row(
            "scene",
            self.scene_seconds,
            format!("{triangles} triangles in {shapes} shapes, {}", kib(self.mesh_bytes)),
        )?;
        let tiles = kib(navmesh.tile_bytes);
        let scratch = kib(self.scratch_peak_bytes);
        row(
            "bake",
            self.bake_seconds,
            format!(
                "{} polygons in {} tiles, {tiles}, with {scratch} of scratch",
                navmesh.polygons, navmesh.tiles
            ),
        )?;
        let search = kib(PathQuery::scratch_bytes(route.nodes));
        row(
            "path",
            self.route_seconds,
            format!(
                "{}: {:.1} m to the upper storey, with {search} of scratch",
                route.status, route.length
            ),
        )?;
        let through: Vec<&str> = shot.touches.iter().map(|touch| touch.name).collect();
        let into = shot.block.as_ref().map_or("nothing".into(), |block| {
            format!("{} after {:.1} m", block.name, block.distance)
        });
        row("shot", self.shot_seconds, format!("through {} into {into}", through.join(" and ")))?;
        writeln!(out)?;
        self.paths.iter().try_for_each(|path| writeln!(out, "wrote {path}"))?;
        self.paths.last().map_or(Ok(()), |path| {
            writeln!(
                out,
                "\nOpen {path}: the navmesh is blue, the path orange and the shot purple."
            )
        })
    }
}
