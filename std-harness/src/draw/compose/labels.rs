//! Text labels for a level's objects and a path's ends.

use trailcast::{Aabb, PathStatus, Vec3, draw::Label};

use trailcast_std::Level;

use crate::paths::Journey;

/// Each object's name, on the triangle nearest to the centre of its bounds.
pub(super) fn object_labels(level: &Level) -> Vec<Label<'_>> {
    let labels = level.objects.iter().filter_map(|object| {
        let vertices =
            |triangle: &[u32; 3]| triangle.map(|index| Vec3::from(level.vertices[index as usize]));
        let center = Aabb::around(object.triangles.iter().flat_map(vertices)).center();
        let centroids = object.triangles.iter().map(vertices).map(|[a, b, c]| (a + b + c) / 3.0);
        let nearest = centroids
            .min_by(|left, right| left.distance(center).total_cmp(&right.distance(center)))?;
        Some(Label::new(nearest, &object.name))
    });
    labels.collect()
}

/// Labels for the requested start and goal, where the path doesn't reach them.
pub(crate) fn unreached_end_labels(
    journey: &Journey,
    [from, to]: [Vec3; 2],
) -> Vec<Label<'static>> {
    let ends = [
        (from, "from", journey.points.is_empty()),
        (to, "to", journey.status != PathStatus::Complete),
    ];
    ends.into_iter()
        .filter(|end| end.2)
        .map(|(position, text, _)| Label::new(position, text))
        .collect()
}
