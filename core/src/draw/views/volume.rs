//! Obstacles and other volumes, drawn as prisms.

use super::tessellation::{UprightPrism, circle};
use crate::{
    bake::{Volume, VolumeShape},
    draw::{Color, Extract, Extractor, Style},
    geometry::Area,
    math::{Aabb, UpAxis, Vec3},
    memory::{StorageMut, reverse},
    stream::Streamer,
};

/// A set of volumes. Those of [`Area::BLOCKED`] are coloured as obstacles.
#[derive(Clone, Copy)]
#[must_use]
pub struct VolumeView<'a>(VolumeSource<'a>);

#[derive(Clone, Copy)]
enum VolumeSource<'a> {
    Listed(&'a [Volume<'a>], UpAxis),
    Streamed(&'a dyn Extract),
}

impl<'a> VolumeView<'a> {
    /// The volumes in a list.
    pub const fn new(volumes: &'a [Volume<'a>], up: UpAxis) -> Self {
        Self(VolumeSource::Listed(volumes, up))
    }

    /// The obstacles that a streamer has.
    pub fn of(streamer: &'a Streamer<impl StorageMut, impl StorageMut>) -> Self {
        Self(VolumeSource::Streamed(streamer))
    }
}

impl Extract for VolumeView<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        match self.0 {
            VolumeSource::Listed(volumes, up) => {
                out.group((0..).zip(volumes), |out, volume| draw(out, volume, up));
            }
            VolumeSource::Streamed(streamer) => streamer.extract(out),
        }
    }
}

impl<S: StorageMut, B: StorageMut> Extract for Streamer<S, B> {
    fn extract(&self, out: &mut Extractor<'_>) {
        let obstacles = self.obstacles().map(|(handle, volume)| (handle.to_bits(), volume));
        out.group(obstacles, |out, volume| draw(out, &volume, self.grid().up()));
    }
}

fn draw(out: &mut Extractor<'_>, volume: &Volume<'_>, up: UpAxis) {
    if volume.validate(up).is_err() {
        return out.report_invalid("a volume that is drawn", "one that a baker would take");
    }
    let mut outline = heapless::Vec::<Vec3, 32>::new();
    let (origin, heights) = match volume.shape {
        VolumeShape::Nothing => return,
        VolumeShape::Box(bounds) => {
            let Aabb { min, max } = up.box_to_y_up(&bounds);
            outline.extend([min, Vec3 { z: max.z, ..min }, max, Vec3 { z: min.z, ..max }]);
            (Vec3::ZERO, [min.y, max.y])
        }
        VolumeShape::Cylinder { base, radius, height } => {
            outline.extend(circle(radius));
            (base, [0.0, height])
        }
        VolumeShape::Prism { outline: world_outline, bottom, top } => {
            outline.extend(world_outline.iter().map(|&vertex| up.to_y_up(vertex)));
            wind_anticlockwise(&mut outline);
            (Vec3::ZERO, [bottom, top])
        }
    };
    let prism = UprightPrism { outline: &outline, heights, up };
    let color = if volume.area == Some(Area::BLOCKED) { Color::OBSTACLE } else { Color::VOLUME };
    out.with_transform(origin, |out| {
        out.triangles(|writer| prism.write_triangles(writer, color));
        out.lines(Style::new(1.3), |writer| prism.write_edges(writer, color.with_opacity(255)));
    });
}

fn wind_anticlockwise(outline: &mut [Vec3]) {
    let [first, rest @ ..] = &*outline else { return };
    let signed_areas = rest
        .iter()
        .zip(rest.iter().skip(1))
        .map(|(&from, &to)| (from - *first).cross(to - *first).y);
    if signed_areas.sum::<f32>() < 0.0 {
        reverse(outline);
    }
}
