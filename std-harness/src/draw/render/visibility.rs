//! What shows of each face and line, as shapes, for a format that has no depth.
//!
//! Faces are painted from far to near, which is nearly right. The canvas says where it isn't: which
//! earlier faces own some of a later one's pixels. Those are cut out of it.

use trailcast::Vec3;

use super::{
    clip::Polygon,
    scan::{Band, rows},
    screen::{Face, Stroke},
    work::Work,
};

/// Each face that shows and its convex parts, in the order in which to paint them.
pub(super) fn faces(work: &Work) -> Vec<(&Face, Vec<Polygon>)> {
    let canvas = &work.canvas;
    let opaque = &work.screen.opaque;
    let mut seen: Vec<u32> = canvas.owners.chunk_by(u32::eq).map(|run| run[0]).collect();
    seen.retain(|&owner| (owner as usize) < opaque.len());
    seen.sort_unstable();
    seen.dedup();
    let farthest = |owner: u32| opaque[owner as usize].nearness_range()[0];
    seen.sort_by(|&left, &right| farthest(left).total_cmp(&farthest(right)));

    let mut is_painted = vec![false; opaque.len()];
    let in_order = seen.iter().map(|&owner| (Some(owner as usize), &opaque[owner as usize]));
    let all = in_order.chain(work.screen.translucent.iter().map(|face| (None, face)));
    let cut = |(number, face): (Option<usize>, &'_ Face)| {
        let mut rivals = Vec::new();
        rows(face, &Band { width: canvas.size[0], rows: 0..canvas.size[1] }, |pixels, _| {
            rivals.extend(canvas.owners[pixels].chunk_by(u32::eq).map(|run| run[0] as usize));
        });
        rivals.retain(|&rival| is_painted.get(rival) == Some(&true));
        rivals.sort_unstable();
        rivals.dedup();
        number.into_iter().for_each(|number| is_painted[number] = true);
        let slack = if number.is_some() { 0.0 } else { 0.5 };
        let whole = vec![Polygon(face.corners.to_vec())];
        rivals.iter().fold(whole, |parts, &rival| {
            without(parts, &opaque[rival], |it| work.projection.nearer(it, slack))
        })
    };
    let parts: Vec<Vec<Polygon>> = all.clone().map(cut).collect();
    all.map(|(_, face)| face).zip(parts).filter(|(_, parts)| !parts.is_empty()).collect()
}

/// Some parts of a face, less where a rival is in front of them.
fn without(parts: Vec<Polygon>, rival: &Face, biased: impl Fn(f32) -> f32) -> Vec<Polygon> {
    let depth = |side: usize, point: Vec3| match rival.corners.get(side) {
        Some(&from) => (rival.corners[(side + 1) % 3] - from).cross(point - from).z,
        None => rival.nearness_at(point.x, point.y) - biased(point.z),
    };
    let mut kept = Vec::new();
    for part in parts {
        let mut hidden = part.clone();
        let mut around = Vec::new();
        for side in 0..4 {
            around.push(hidden.inside(|point| -depth(side, point)).0);
            hidden = hidden.inside(|point| depth(side, point)).0;
        }
        if has_area(&hidden) {
            kept.extend(around.into_iter().filter(has_area));
        } else {
            kept.push(part);
        }
    }
    kept
}

fn has_area(polygon: &Polygon) -> bool {
    let fan = (2..polygon.len())
        .map(|last| (polygon[last - 1] - polygon[0]).cross(polygon[last] - polygon[0]).z);
    fan.sum::<f32>() > 0.1
}

/// Where an opaque face is seen to end in front of another, or of nothing.
pub(super) fn outlines(work: &Work) -> impl Iterator<Item = [Vec3; 2]> {
    let Work { canvas, screen, projection, .. } = work;
    let edges = (0..).zip(&screen.opaque).flat_map(|(owner, Face { corners: [a, b, c], .. })| {
        [[*a, *b], [*b, *c], [*c, *a]].map(|ends| (owner, ends))
    });
    edges.flat_map(move |(owner, ends @ [from, to]): (u32, _)| {
        let inward = Vec3::new(from.y - to.y, to.x - from.x, 0.0).normalized().unwrap_or_default();
        let is_rim = |point: Vec3| {
            let [outside, inside] =
                [point - inward, point + inward * 0.75].map(|it| canvas.pixel_at(it.x, it.y));
            outside.zip(inside).is_some_and(|(far, near)| {
                canvas.owners[near] == owner
                    && canvas.is_step([far, near], &screen.opaque, projection)
            })
        };
        split(ends, is_rim).into_iter().filter_map(|(ends, is_rim)| is_rim.then_some(ends))
    })
}

/// A line in stretches, each with whether it is in front of the faces.
pub(super) fn stretches(work: &Work, stroke: &Stroke) -> Vec<([Vec3; 2], bool)> {
    let Work { canvas, screen, projection, .. } = work;
    split(stroke.ends, |point| {
        canvas.pixel_at(point.x, point.y).is_none_or(|pixel| {
            canvas.shows(point, stroke.radius, pixel, &screen.opaque, projection)
        })
    })
}

/// Asks a question at each pixel of a line, and cuts the line where the answer changes.
fn split([from, to]: [Vec3; 2], ask: impl Fn(Vec3) -> bool) -> Vec<([Vec3; 2], bool)> {
    let steps = ((to.x - from.x).hypot(to.y - from.y) as usize).max(1);
    let at = |step: f32| from.lerp(to, step / steps as f32);
    let answers: Vec<bool> = (0..steps).map(|step| ask(at(step as f32 + 0.5))).collect();
    let mut done = 0;
    let stretch = |run: &[bool]| {
        done += run.len();
        ([at((done - run.len()) as f32), at(done as f32)], run[0])
    };
    answers.chunk_by(bool::eq).map(stretch).collect()
}
