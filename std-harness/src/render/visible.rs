//! What shows of each face and line, as shapes, for a format that has no depth.
//!
//! Faces are painted from far to near, which is nearly right. The canvas says where it isn't: which
//! earlier faces own some of a later one's pixels. Those are cut out of it.

use trailcast::Vec3;

use super::{
    canvas::rows,
    clip::Polygon,
    renderer::Work,
    screen::{Face, Stroke},
};

/// Each face that shows and its convex parts, in the order in which to paint them.
pub(super) fn faces(work: &Work) -> Vec<(&Face, Vec<Polygon>)> {
    let (canvas, opaque) = (&work.canvas, &work.screen.opaque);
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
        rows(face, canvas.size, |pixels, _| {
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
        let (mut hidden, mut around) = (part.clone(), Vec::new());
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

/// A line in stretches, each with whether it is in front of the faces.
pub(super) fn stretches(work: &Work, stroke: &Stroke) -> Vec<([Vec3; 2], bool)> {
    let ([from, to], Work { canvas, screen, projection, .. }) = (stroke.ends, work);
    let steps = ((to.x - from.x).hypot(to.y - from.y) as usize).max(1);
    let at = |step: f32| from.lerp(to, step / steps as f32);
    let shows = |step: usize| {
        let point = at(step as f32 + 0.5);
        canvas.pixel_at(point.x, point.y).is_none_or(|pixel| {
            canvas.shows(point, stroke.radius, pixel, &screen.opaque, projection)
        })
    };
    let (samples, mut done): (Vec<bool>, _) = ((0..steps).map(shows).collect(), 0);
    let stretch = |run: &[bool]| {
        done += run.len();
        ([at((done - run.len()) as f32), at(done as f32)], run[0])
    };
    samples.chunk_by(bool::eq).map(stretch).collect()
}
