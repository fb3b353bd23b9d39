//! Each output in the world's coordinates, cropped. Only what a frame changed is made again.

use std::collections::HashSet;

use trailcast::{
    Aabb, Vec3,
    draw::{Change, Color, Kind, Output, Outputs, Sink, Style},
};

use super::clip;

/// Where the crop cuts through an opaque face.
pub(super) const CUT: Color = Color([60, 52, 44, 255]);

#[derive(Debug, Default)]
pub(super) struct Model {
    pub(super) faces: Vec<([Vec3; 3], Color)>,
    /// A dot is a line of no length.
    pub(super) strokes: Vec<([Vec3; 2], Color, Style)>,
    pub(super) labels: Vec<(Vec3, String, Color)>,
    /// The colours that it uses, for the legend.
    pub(super) colors: HashSet<(Color, Kind)>,
    /// The lowest and the highest corner of the box around its faces, if it has any.
    pub(super) corners: Option<[Vec3; 2]>,
}

impl Model {
    fn new(output: &Output<'_>, crop: &Aabb) -> Self {
        let mut cropper = Cropper { crop: *crop, model: Self::default(), last: None };
        output.draw(&mut cropper);
        let Aabb { min, max } = Aabb::around(cropper.model.faces.iter().flat_map(|face| face.0));
        Self { corners: min.is_finite().then_some([min, max]), ..cropper.model }
    }

    pub(super) fn points(&self) -> impl Iterator<Item = Vec3> {
        let corners = self.faces.iter().flat_map(|(corners, _)| *corners);
        corners.chain(self.strokes.iter().flat_map(|(ends, ..)| *ends))
    }
}

#[derive(Debug, Default)]
pub(super) struct Models {
    /// By output id.
    models: Vec<Model>,
    /// The crop that they were made with, unless all are to be made again.
    crop: Option<Aabb>,
}

impl Models {
    pub(super) fn update(&mut self, outputs: &Outputs<Vec<u8>>, crop: &Aabb) {
        let is_kept = self.crop.replace(*crop) == Some(*crop);
        let mut set = |index: usize, model: Model| {
            self.models.resize_with(self.models.len().max(index + 1), Model::default);
            self.models[index] = model;
        };
        for change in outputs.changes() {
            match change {
                Change::Removed(id) => set(id.index(), Model::default()),
                Change::Added(output) | Change::Changed(output, _) if is_kept => {
                    set(output.id.index(), Model::new(&output, crop));
                }
                _ => {}
            }
        }
        for output in outputs.iter().filter(|_| !is_kept) {
            set(output.id.index(), Model::new(&output, crop));
        }
    }

    pub(super) fn in_scene_order<'a>(
        &'a self,
        outputs: &'a Outputs<Vec<u8>>,
    ) -> impl Iterator<Item = &'a Model> {
        outputs.iter().filter_map(|output| self.models.get(output.id.index()))
    }
}

struct Cropper {
    crop: Aabb,
    model: Model,
    /// Colours come in long runs, which needn't each be hashed.
    last: Option<(Color, Kind)>,
}

impl Cropper {
    fn margins(&self) -> impl Fn(Vec3) -> [f32; 6] + Copy + use<> {
        let Aabb { min, max } = self.crop;
        move |point| {
            let above = point - min;
            let below = max - point;
            [above.x, above.z, below.x, below.z, above.y, below.y]
        }
    }

    fn note(&mut self, color: Color, kind: Kind) {
        if self.last.replace((color, kind)) != Some((color, kind)) {
            self.model.colors.insert((color, kind));
        }
    }

    fn stroke(&mut self, ends: [Vec3; 2], color: Color, style: Style, kind: Kind) {
        if let Some(ends) = clip::line(ends, self.margins()).filter(|ends| are_finite(ends)) {
            self.model.strokes.push((ends, color, style));
            self.note(color, kind);
        }
    }
}

fn are_finite(points: &[Vec3]) -> bool {
    points.iter().all(|point| point.is_finite())
}

impl Sink for Cropper {
    fn line(&mut self, ends: [Vec3; 2], color: Color, style: Style) {
        self.stroke(ends, color, style, Kind::Lines);
    }

    fn point(&mut self, position: Vec3, color: Color, style: Style) {
        self.stroke([position; 2], color, style, Kind::Points);
    }

    fn triangle(&mut self, corners: [Vec3; 3], color: Color) {
        let margins = self.margins();
        let before = self.model.faces.len();
        let mut cuts = Vec::new();
        if are_finite(&corners) {
            clip::triangle(
                corners,
                margins,
                |corners| self.model.faces.push((corners, color)),
                |ends| cuts.push(ends),
            );
        }
        if self.model.faces.len() > before {
            self.note(color, Kind::Triangles);
        }
        // A wall that is seen edge on, as in a plan, has only this to show for itself.
        for ends in cuts.into_iter().filter(|_| color.0[3] == u8::MAX) {
            let slack =
                1e-5 * corners.iter().fold(0.0, |most: f32, it| most.max(it.abs().max_element()));
            let cut = clip::line(ends, |point| margins(point).map(|margin| margin + slack));
            self.model.strokes.extend(cut.map(|ends| (ends, CUT, Style::new(1.5))));
        }
    }

    fn label(&mut self, position: Vec3, text: &str, color: Color) {
        if position.is_finite() && self.margins()(position).iter().all(|&margin| margin >= 0.0) {
            self.model.labels.push((position, text.into(), color));
        }
    }
}
