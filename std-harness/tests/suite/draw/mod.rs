//! Drawing, from the core's frames to the renderer's pixels.

mod extraction;
mod frames;
mod outputs;
mod pictures;
mod renderer;
mod trees;
mod viewer;
mod views;

use trailcast::{
    Vec3,
    draw::{
        Camera, Change, Color, Extract, Extractor, Outputs, OutputsSize, Sink, Style, {self},
    },
};

const RED: Color = Color([255, 0, 0, 255]);
const GREEN: Color = Color([0, 255, 0, 255]);
const BLUE: Color = Color([0, 0, 255, 255]);

/// A type that the core knows nothing of: a dot on the x axis.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Dot(f32);

impl Extract for Dot {
    fn extract(&self, out: &mut Extractor<'_>) {
        out.points(Style::THIN, |pen| pen.add([Vec3::new(self.0, 0.0, 0.0)], RED));
    }
}

/// Draws whatever its closure does.
struct Sketch<F: Fn(&mut Extractor<'_>)>(F);

impl<F: Fn(&mut Extractor<'_>)> Extract for Sketch<F> {
    fn extract(&self, out: &mut Extractor<'_>) {
        self.0(out);
    }
}

/// Every primitive, in the world's coordinates.
#[derive(Clone, Debug, Default, PartialEq)]
struct Drawn {
    points: Vec<(Vec3, Color)>,
    lines: Vec<([Vec3; 2], Color)>,
    triangles: Vec<([Vec3; 3], Color)>,
    labels: Vec<(Vec3, String)>,
    cameras: Vec<Camera>,
}

impl Sink for Drawn {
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

impl Drawn {
    fn of(subject: &(impl Extract + ?Sized)) -> Self {
        let mut drawn = Self::default();
        draw::immediately(subject, &mut drawn).unwrap();
        drawn
    }

    fn kept_in(outputs: &Outputs<Vec<u8>>) -> Self {
        let mut drawn = Self::default();
        outputs.iter().for_each(|output| output.draw(&mut drawn));
        drawn
    }

    fn xs(&self) -> Vec<f32> {
        self.points.iter().map(|(position, _)| position.x).collect()
    }

    fn points_in(&self, color: Color) -> Vec<Vec3> {
        self.points.iter().filter(|it| it.1 == color).map(|it| it.0).collect()
    }

    fn length_in(&self, color: Color) -> f32 {
        self.lines.iter().filter(|it| it.1 == color).map(|([from, to], _)| from.distance(*to)).sum()
    }

    /// Of the triangles that face up, as seen from above.
    fn area_where(&self, is_counted: impl Fn(Color) -> bool) -> f64 {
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

fn ample_outputs() -> Outputs<Vec<u8>> {
    outputs_of_size(OutputsSize::new(512, 1 << 22))
}

/// Updates, and gives a letter for each change: `-` and `+`, or those of geometry, transform and
/// style.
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
