//! Draws a crowd's run, as an animated PNG or as its last frame.

use anyhow::Result;
use trailcast::draw::{CrowdView, NavMeshView};

use super::DrawList;
use crate::{
    crowd_run::{CrowdPlan, CrowdRun},
    draw::render::{AnimatedPng, Caption, Renderer, View},
};

/// How long each image shows. A run that would need too many is played faster.
const IMAGE_SECONDS: f32 = 0.08;

/// The most pixels in all of an animation's images, which are held until it is written.
const MAX_PIXELS: u64 = 1 << 27;

/// Runs a plan up to `last_frame`, and returns a file's bytes. An SVG file gets only that frame.
pub(crate) fn draw_crowd(
    as_svg: bool,
    plan: &CrowdPlan<'_>,
    last_frame: u32,
    view: &View,
) -> Result<Vec<u8>> {
    let mut run = CrowdRun::new(plan)?;
    if as_svg {
        (0..last_frame).try_for_each(|_| run.step())?;
        return draw_list(plan, &run)?.encode(as_svg, view);
    }
    let pixels = u64::from(view.size[0]) * u64::from(view.size[1]);
    let most_images = (MAX_PIXELS / pixels).clamp(2, 400) as u32;
    let in_real_time = ((IMAGE_SECONDS * plan.rate).round() as u32).max(1);
    let stride = in_real_time.max(last_frame.div_ceil(most_images - 1));
    let milliseconds = (1000.0 * in_real_time as f32 / plan.rate) as u16;

    let mut animation = AnimatedPng::new(view.size)?;
    let mut renderer = Renderer::new()?;
    loop {
        let is_last = run.frame == last_frame;
        if is_last || run.frame.is_multiple_of(stride) {
            let image =
                draw_list(plan, &run)?.render_from(renderer.camera(), &mut renderer, view)?;
            animation.push(image, if is_last { 1500 } else { milliseconds })?;
        }
        if is_last {
            return animation.to_png();
        }
        run.step()?;
    }
}

fn draw_list<'a>(plan: &CrowdPlan<'a>, run: &'a CrowdRun<'_>) -> Result<DrawList<'a>> {
    let agents = plan.trips.len();
    let arrived = agents - run.latecomers().count();
    let title = format!("{:.1} s: {arrived} of {agents} have arrived", run.seconds());
    let mut list = DrawList::new(Caption::new(title))?;
    list.add(NavMeshView::new(plan.navmesh).opaque(true))?;
    list.add(CrowdView::new(&*run.crowd))?;
    Ok(list)
}
