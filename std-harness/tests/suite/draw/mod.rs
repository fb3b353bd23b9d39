//! Drawing, from the core's frames to the renderer's pixels, and the helpers that those tests
//! share.

mod bake_views;
mod commands;
mod extraction;
mod frames;
mod navigation_views;
mod outputs;
mod renderer;
mod scene_views;
mod schedule;
mod tree_boxes;
mod viewer;

use trailcast::{
    Area, BakeSettings, Vec3,
    draw::{self, Camera, Change, Color, Extract, Extractor, Outputs, OutputsSize, Sink, Style},
};

use crate::support::person_settings;

const RED: Color = Color([255, 0, 0, 255]);
const GREEN: Color = Color([0, 255, 0, 255]);
const BLUE: Color = Color([0, 0, 255, 255]);

/// A user-defined type: a point on the x axis.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Dot(f32);

impl Extract for Dot {
    fn extract(&self, out: &mut Extractor<'_>) {
        out.points(Style::THIN, |writer| writer.add([Vec3::new(self.0, 0.0, 0.0)], RED));
    }
}

/// Implements `Extract` with a closure.
struct DrawFn<F: Fn(&mut Extractor<'_>)>(F);

impl<F: Fn(&mut Extractor<'_>)> Extract for DrawFn<F> {
    fn extract(&self, out: &mut Extractor<'_>) {
        self.0(out);
    }
}

/// A sink that stores every primitive, in world space.
#[derive(Clone, Debug, Default, PartialEq)]
struct PrimitiveLog {
    points: Vec<(Vec3, Color)>,
    lines: Vec<([Vec3; 2], Color)>,
    triangles: Vec<([Vec3; 3], Color)>,
    labels: Vec<(Vec3, String)>,
    cameras: Vec<Camera>,
}

impl Sink for PrimitiveLog {
    fn line(&mut self, ends: [Vec3; 2], color: Color, _: Style) {
        self.lines.push((ends, color));
    }

    fn triangle(&mut self, corners: [Vec3; 3], color: Color) {
        self.triangles.push((corners, color));
    }

    fn point(&mut self, position: Vec3, color: Color, _: Style) {
        self.points.push((position, color));
    }

    fn label(&mut self, position: Vec3, text: &str, _: Color) {
        self.labels.push((position, text.into()));
    }

    fn camera(&mut self, camera: &Camera) {
        self.cameras.push(*camera);
    }
}

impl PrimitiveLog {
    fn of(subject: &(impl Extract + ?Sized)) -> Self {
        let mut drawn = Self::default();
        draw::immediately(subject, &mut drawn).unwrap();
        drawn
    }

    fn of_outputs(outputs: &Outputs<Vec<u8>>) -> Self {
        let mut drawn = Self::default();
        outputs.iter().for_each(|output| output.draw(&mut drawn));
        drawn
    }

    fn point_xs(&self) -> Vec<f32> {
        self.points.iter().map(|(position, _)| position.x).collect()
    }

    fn points_of_color(&self, color: Color) -> Vec<Vec3> {
        self.points.iter().filter(|it| it.1 == color).map(|it| it.0).collect()
    }

    fn length_of_color(&self, color: Color) -> f32 {
        self.lines.iter().filter(|it| it.1 == color).map(|([from, to], _)| from.distance(*to)).sum()
    }

    /// The area, seen from above, of the upward-facing triangles whose colour is counted.
    fn top_down_area(&self, is_counted: impl Fn(Color) -> bool) -> f64 {
        let area = |[a, b, c]: [Vec3; 3]| f64::from((b - a).cross(c - a).y.max(0.0)) / 2.0;
        self.triangles.iter().filter(|it| is_counted(it.1)).map(|it| area(it.0)).sum()
    }

    /// By the divergence theorem: positive if the triangles close a solid and face out of it.
    fn volume(&self) -> f32 {
        self.triangles.iter().map(|([a, b, c], _)| a.cross(*b).dot(*c) / 6.0).sum()
    }
}

fn outputs_of_size(size: OutputsSize) -> Outputs<Vec<u8>> {
    Outputs::new(&size, vec![0xa5; size.storage_bytes()]).unwrap()
}

fn large_outputs() -> Outputs<Vec<u8>> {
    outputs_of_size(OutputsSize::new(512, 1 << 22))
}

/// Updates the outputs, and describes each change: `-` for removed, `+` for added, and `g`, `t` and
/// `s` for a changed geometry, transform and style.
fn changes(outputs: &mut Outputs<Vec<u8>>, subject: &(impl Extract + ?Sized)) -> String {
    outputs.update(subject).unwrap();
    let letters = |change| match change {
        Change::Removed(_) => "-".to_owned(),
        Change::Added(_) => "+".to_owned(),
        Change::Changed(_, parts) => {
            let parts = [(parts.geometry, 'g'), (parts.transform, 't'), (parts.style, 's')];
            parts.iter().filter(|part| part.0).map(|part| part.1).collect()
        }
    };
    outputs.changes().map(letters).collect::<Vec<_>>().join(" ")
}

/// Settings under which contours follow the cells exactly.
fn exact_settings() -> BakeSettings {
    let mut settings = person_settings();
    settings.max_edge_error_cells = 0.0;
    settings
}

fn is_ground(color: Color) -> bool {
    color == Color::of_area(Area::GROUND)
}
