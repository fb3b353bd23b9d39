//! Hidden-surface and hidden-line removal, for SVG, which has no depth buffer.
//!
//! Triangles are painted back to front, which is nearly right. The render target shows where it is
//! wrong: an earlier triangle is visible within a later one, and is then cut out of it.

use trailcast::Vec3;

use super::{
    clip::ClipPolygon,
    primitives::{ScreenLine, ScreenTriangle},
    scanline::{Band, scanlines},
    state::RenderState,
};

/// Each visible triangle with its convex parts, in painting order.
pub(super) fn triangles(state: &RenderState) -> Vec<(&ScreenTriangle, Vec<ClipPolygon>)> {
    let target = &state.target;
    let opaque = &state.primitives.opaque;
    let mut visible_ids: Vec<u32> =
        target.triangle_ids.chunk_by(u32::eq).map(|run| run[0]).collect();
    visible_ids.retain(|&triangle_id| (triangle_id as usize) < opaque.len());
    visible_ids.sort_unstable();
    visible_ids.dedup();
    let farthest = |triangle_id: u32| opaque[triangle_id as usize].depth_range()[0];
    visible_ids.sort_by(|&left, &right| farthest(left).total_cmp(&farthest(right)));

    let mut is_painted = vec![false; opaque.len()];
    let in_order = visible_ids
        .iter()
        .map(|&triangle_id| (Some(triangle_id as usize), &opaque[triangle_id as usize]));
    let all = in_order.chain(state.primitives.translucent.iter().map(|triangle| (None, triangle)));
    let cut = |(id, triangle): (Option<usize>, &'_ ScreenTriangle)| {
        let mut occluders = Vec::new();
        scanlines(
            triangle,
            &Band { width: target.size[0], rows: 0..target.size[1] },
            |pixels, _| {
                occluders.extend(
                    target.triangle_ids[pixels].chunk_by(u32::eq).map(|run| run[0] as usize),
                );
            },
        );
        occluders.retain(|&occluder| is_painted.get(occluder) == Some(&true));
        occluders.sort_unstable();
        occluders.dedup();
        id.into_iter().for_each(|id| is_painted[id] = true);
        let bias_pixels = if id.is_some() { 0.0 } else { 0.5 };
        let whole = vec![ClipPolygon(triangle.vertices.to_vec())];
        occluders.iter().fold(whole, |parts, &occluder| {
            subtract_occluder(parts, &opaque[occluder], |depth| {
                state.projection.bias_depth(depth, bias_pixels)
            })
        })
    };
    let parts: Vec<Vec<ClipPolygon>> = all.clone().map(cut).collect();
    all.map(|(_, triangle)| triangle).zip(parts).filter(|(_, parts)| !parts.is_empty()).collect()
}

/// Removes from a triangle's parts whatever lies behind `occluder`. The hidden volume is bounded by
/// the occluder's three edges and its plane.
fn subtract_occluder(
    parts: Vec<ClipPolygon>,
    occluder: &ScreenTriangle,
    biased: impl Fn(f32) -> f32,
) -> Vec<ClipPolygon> {
    let plane_distance = |side: usize, point: Vec3| match occluder.vertices.get(side) {
        Some(&from) => (occluder.vertices[(side + 1) % 3] - from).cross(point - from).z,
        None => occluder.depth_at(point.x, point.y) - biased(point.z),
    };
    let mut kept = Vec::new();
    for part in parts {
        let mut hidden = part.clone();
        let mut around = Vec::new();
        for side in 0..4 {
            around.push(hidden.inside(|point| -plane_distance(side, point)).0);
            hidden = hidden.inside(|point| plane_distance(side, point)).0;
        }
        if has_area(&hidden) {
            kept.extend(around.into_iter().filter(has_area));
        } else {
            kept.push(part);
        }
    }
    kept
}

fn has_area(polygon: &ClipPolygon) -> bool {
    let fan = (2..polygon.len())
        .map(|last| (polygon[last - 1] - polygon[0]).cross(polygon[last] - polygon[0]).z);
    fan.sum::<f32>() > 0.1
}

/// The visible silhouette edges of the opaque triangles.
pub(super) fn outlines(state: &RenderState) -> impl Iterator<Item = [Vec3; 2]> {
    let RenderState { target, primitives, projection, .. } = state;
    let edges = (0..).zip(&primitives.opaque).flat_map(
        |(triangle_id, ScreenTriangle { vertices: [a, b, c], .. })| {
            [[*a, *b], [*b, *c], [*c, *a]].map(|ends| (triangle_id, ends))
        },
    );
    edges.flat_map(move |(triangle_id, ends @ [from, to]): (u32, _)| {
        let inward = Vec3::new(from.y - to.y, to.x - from.x, 0.0).normalized().unwrap_or_default();
        let is_silhouette = |point: Vec3| {
            let [outside, inside] = [point - inward, point + inward * 0.75]
                .map(|point| target.pixel_at(point.x, point.y));
            outside.zip(inside).is_some_and(|(far, near)| {
                target.triangle_ids[near] == triangle_id
                    && target.is_depth_discontinuity([far, near], &primitives.opaque, projection)
            })
        };
        split(ends, is_silhouette)
            .into_iter()
            .filter_map(|(ends, is_silhouette)| is_silhouette.then_some(ends))
    })
}

/// Splits a line into segments, each with whether it passes the depth test.
pub(super) fn line_segments(state: &RenderState, line: &ScreenLine) -> Vec<([Vec3; 2], bool)> {
    let RenderState { target, primitives, projection, .. } = state;
    split(line.ends, |point| {
        target.pixel_at(point.x, point.y).is_none_or(|pixel| {
            target.line_passes_depth_test(point, line.radius, pixel, &primitives.opaque, projection)
        })
    })
}

/// Evaluates `predicate` at each pixel along a line, and splits the line where the result changes.
fn split([from, to]: [Vec3; 2], predicate: impl Fn(Vec3) -> bool) -> Vec<([Vec3; 2], bool)> {
    let steps = ((to.x - from.x).hypot(to.y - from.y) as usize).max(1);
    let at = |step: f32| from.lerp(to, step / steps as f32);
    let answers: Vec<bool> = (0..steps).map(|step| predicate(at(step as f32 + 0.5))).collect();
    let mut done = 0;
    let segment = |run: &[bool]| {
        done += run.len();
        ([at((done - run.len()) as f32), at(done as f32)], run[0])
    };
    answers.chunk_by(bool::eq).map(segment).collect()
}
