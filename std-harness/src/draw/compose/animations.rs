//! Builds the timelines of a bake and of a walking agent, and renders them to animated PNGs.

use anyhow::Result;
use trailcast::{
    Stage, Vec3,
    draw::{
        Agent, Clip, CorridorView, Evaluate, NavMeshView, Recording, SceneView, Timeline,
        Transformed, VolumeView,
    },
};

use super::{DrawList, draw_list::DrawListTypes, stage_title, walk::AgentWalk};
use crate::draw::render::{AnimatedPng, Caption, Renderer, View};
use trailcast_std::LoadedNavMesh;

/// Renders a timeline at intervals of `milliseconds`. The camera is fitted to the first frame, and
/// then stays still.
fn render_timeline<'a>(
    timeline: &impl Evaluate<DrawListTypes<'a>>,
    milliseconds: u16,
    view: &View,
) -> Result<AnimatedPng> {
    let mut animation = AnimatedPng::new(view.size)?;
    let mut renderer = Renderer::new()?;
    let mut list = DrawList::default();
    let times = (0..).map(|frame: u16| f32::from(frame) * f32::from(milliseconds) / 1000.0);
    for seconds in times.take_while(|&seconds| seconds < timeline.end()) {
        list.evaluate(timeline, seconds)?;
        animation.push(list.render_from(renderer.camera(), &mut renderer, view)?, milliseconds)?;
    }
    Ok(animation)
}

/// Shows each stage in turn, and the last one for twice as long.
pub(super) fn animate_bake(
    level: Option<SceneView<'_>>,
    stages: &[(Stage, Recording<Vec<u8>>)],
    view: &View,
) -> Result<AnimatedPng> {
    const SECONDS: f32 = 1.5;
    let clips = (0_u8..).zip(stages).map(|(number, (stage, recording))| {
        let start = f32::from(number) * SECONDS;
        let seconds = if *stage == Stage::Seal { 2.0 * SECONDS } else { SECONDS };
        let caption = Clip::still(seconds, [Caption::new(stage_title(*stage))]);
        (Clip::still(seconds, [recording.view()]).starting_at(start), caption.starting_at(start))
    });
    let clips: Vec<_> = clips.collect();
    render_timeline(&(Clip::still(clips.end(), level), &clips[..]), 1500, view)
}

/// A navmesh and its views, before or after the doors shut.
#[derive(Clone, Copy)]
pub(super) struct NavMeshState<'a> {
    pub(super) navmesh: &'a LoadedNavMesh,
    pub(super) view: NavMeshView<'a>,
    pub(super) volumes: VolumeView<'a>,
}

/// Shows an agent walking. Given `after_shutting`, the doors shut when the agent is three quarters
/// of the way to the first one, and it replans.
pub(super) fn animate_walk(
    level: Option<SceneView<'_>>,
    first: NavMeshState<'_>,
    after_shutting: Option<NavMeshState<'_>>,
    [from, to]: [Vec3; 2],
    view: &View,
) -> Result<AnimatedPng> {
    let mut legs = vec![(first, AgentWalk::new(first.navmesh, from, to)?, "an agent sets out")];
    if let (Some(after_shutting), [(_, walk, _)]) = (after_shutting, &mut legs[..]) {
        // Both navmeshes were loaded in the same way, so a polygon's reference is valid in both.
        let navigator = after_shutting.navmesh.navigator();
        let to_door = walk.steps.iter().position(|step| !navigator.can_enter(step.polygon));
        walk.steps.truncate(1 + to_door.unwrap_or(walk.steps.len()) * 3 / 4);
        let onward = AgentWalk::new(after_shutting.navmesh, walk.at(1.0), to)?;
        legs.push((after_shutting, onward, "the door shuts, and it plans again"));
    }

    let steps: usize = legs.iter().map(|(_, walk, _)| walk.steps.len()).sum();
    let agent = Agent::of(first.navmesh.grid());
    let mut end = 0.0;
    let clips =
        legs.iter().enumerate().map(|(index, (state, walk @ AgentWalk { journey, .. }, event))| {
            let walking =
                Clip::new(6.0 * walk.steps.len() as f32 / steps as f32, move |progress| {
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
                clip_during(during, state.view),
                clip_during(during, CorridorView::new(state.navmesh, &journey.polygons)),
                clip_during(during, state.volumes),
                clip_during(during, journey.view(state.navmesh.grid())),
                clip_during(during, Caption::new(format!("{event}; {journey}"))),
                walking,
            )
        });
    let clips: Vec<_> = clips.collect();
    render_timeline(&(Clip::still(end, level), &clips[..]), 80, view)
}

fn clip_during<T>([start, end]: [f32; 2], value: T) -> Clip<[T; 1]> {
    Clip::still(end - start, [value]).starting_at(start)
}
