//! Timelines, and the animated PNGs that they render to.

use anyhow::Result;
use trailcast::{
    Stage, Vec3,
    draw::{
        Agent, Clip, CorridorView, Evaluate, NavMeshView, PathView, Recording, SceneView, Timeline,
        Transformed, VolumeView,
    },
};

use super::{Exhibit, Shown, stage_title, walk::Walk};
use crate::{
    draw::render::{Caption, Film, Renderer, View},
    navmesh::LoadedNavMesh,
};

/// Samples a timeline at even times. The camera frames the first picture, and stays.
fn film<'a>(timeline: &impl Evaluate<Shown<'a>>, milliseconds: u16, view: &View) -> Result<Film> {
    let mut film = Film::default();
    let mut renderer = Renderer::new()?;
    let mut exhibit = Exhibit::default();
    let times = (0..).map(|picture: u16| f32::from(picture) * f32::from(milliseconds) / 1000.0);
    for seconds in times.take_while(|&seconds| seconds < timeline.end()) {
        exhibit.0.evaluate(timeline, seconds)?;
        film.push(exhibit.render_from(renderer.camera(), &mut renderer, view)?, milliseconds);
    }
    Ok(film)
}

/// Each stage in turn, and the last for longer.
pub(crate) fn bake_film(
    level: Option<SceneView<'_>>,
    stages: &[(Stage, Recording<Vec<u8>>)],
    view: &View,
) -> Result<Film> {
    const SECONDS: f32 = 1.5;
    let clips = (0_u8..).zip(stages).map(|(number, (stage, recording))| {
        let start = f32::from(number) * SECONDS;
        let seconds = if *stage == Stage::Seal { 2.0 * SECONDS } else { SECONDS };
        let caption = Clip::still(seconds, [Caption::new(stage_title(*stage))]);
        (Clip::still(seconds, [recording.view()]).starting_at(start), caption.starting_at(start))
    });
    let clips: Vec<_> = clips.collect();
    film(&(Clip::still(clips.end(), level), &clips[..]), 1500, view)
}

/// What an agent walks on, at one time.
#[derive(Clone, Copy)]
pub(crate) struct Backdrop<'a> {
    pub(crate) navmesh: &'a LoadedNavMesh,
    pub(crate) view: NavMeshView<'a>,
    pub(crate) volumes: VolumeView<'a>,
}

/// An agent walks. If there is a `later`, its doors shut when the agent is most of the way to them.
pub(crate) fn walk_film(
    level: Option<SceneView<'_>>,
    first: Backdrop<'_>,
    later: Option<Backdrop<'_>>,
    [from, to]: [Vec3; 2],
    view: &View,
) -> Result<Film> {
    let mut legs = vec![(first, Walk::new(first.navmesh, from, to)?, "an agent sets out")];
    if let (Some(later), [(_, walk, _)]) = (later, &mut legs[..]) {
        // Both were loaded alike, so a polygon has one name in both.
        let navigator = later.navmesh.navigator();
        let to_door = walk.strides.iter().position(|stride| !navigator.can_enter(stride.polygon));
        walk.strides.truncate(1 + to_door.unwrap_or(walk.strides.len()) * 3 / 4);
        let onward = Walk::new(later.navmesh, walk.at(1.0), to)?;
        legs.push((later, onward, "the door shuts, and it plans again"));
    }

    let strides: usize = legs.iter().map(|(_, walk, _)| walk.strides.len()).sum();
    let agent = Agent::of(first.navmesh.grid());
    let mut end = 0.0;
    let clips =
        legs.iter().enumerate().map(|(index, (backdrop, walk @ Walk { journey, .. }, event))| {
            let walking =
                Clip::new(6.0 * walk.strides.len() as f32 / strides as f32, move |progress| {
                    [Transformed::new(walk.at(progress), agent)]
                });
            let walking = walking.starting_at(end).lagged(0.8).held(if index + 1 == legs.len() {
                1.2
            } else {
                0.0
            });
            let during = [end, walking.end()];
            end = walking.end();
            (
                shown(during, backdrop.view),
                shown(during, CorridorView::new(backdrop.navmesh, &journey.polygons)),
                shown(during, backdrop.volumes),
                shown(during, PathView::new(&journey.points, backdrop.navmesh.grid())),
                shown(during, Caption::new(format!("{event}; {journey}"))),
                walking,
            )
        });
    let clips: Vec<_> = clips.collect();
    film(&(Clip::still(end, level), &clips[..]), 80, view)
}

fn shown<T>([start, end]: [f32; 2], value: T) -> Clip<[T; 1]> {
    Clip::still(end - start, [value]).starting_at(start)
}
