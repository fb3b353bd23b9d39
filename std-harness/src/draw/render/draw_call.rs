//! Draw calls: each output in world space, clipped to the crop box. Only those whose outputs
//! changed are rebuilt.

use std::collections::HashSet;

use trailcast::{
    Aabb, Vec3,
    draw::{Change, Color, Kind, Output, Outputs, Sink, Style},
};

use super::clip;

/// The colour of the line along which the crop box cuts an opaque triangle.
pub(super) const SECTION_COLOR: Color = Color([60, 52, 44, 255]);

/// One output's primitives.
#[derive(Debug, Default)]
pub(super) struct DrawCall {
    pub(super) triangles: Vec<([Vec3; 3], Color)>,
    /// A point is stored as a line of zero length.
    pub(super) lines: Vec<([Vec3; 2], Color, Style)>,
    pub(super) labels: Vec<(Vec3, String, Color)>,
    /// The colours in use, for the legend.
    pub(super) colors: HashSet<(Color, Kind)>,
    /// The minimum and maximum of the triangles' bounding box, if there are any triangles.
    pub(super) bounds: Option<[Vec3; 2]>,
    /// Whether triangles were left out for lack of memory.
    pub(super) is_cut_short: bool,
}

impl DrawCall {
    fn new(output: &Output<'_>, crop: &Aabb) -> Self {
        let mut sink = CropSink { crop: *crop, draw_call: Self::default(), last_color: None };
        output.draw(&mut sink);
        let Aabb { min, max } =
            Aabb::around(sink.draw_call.triangles.iter().flat_map(|triangle| triangle.0));
        Self { bounds: min.is_finite().then_some([min, max]), ..sink.draw_call }
    }

    pub(super) fn points(&self) -> impl Iterator<Item = Vec3> {
        let vertices = self.triangles.iter().flat_map(|(vertices, _)| *vertices);
        vertices.chain(self.lines.iter().flat_map(|(ends, ..)| *ends))
    }
}

#[derive(Debug, Default)]
pub(super) struct DrawCallCache {
    /// Indexed by output id.
    draw_calls: Vec<DrawCall>,
    /// The crop box that the draw calls were clipped to. `None` makes the next update rebuild all.
    crop: Option<Aabb>,
}

impl DrawCallCache {
    pub(super) fn update(&mut self, outputs: &Outputs<Vec<u8>>, crop: &Aabb) {
        let is_same_crop = self.crop.replace(*crop) == Some(*crop);
        let mut set = |index: usize, draw_call: DrawCall| {
            self.draw_calls.resize_with(self.draw_calls.len().max(index + 1), DrawCall::default);
            self.draw_calls[index] = draw_call;
        };
        for change in outputs.changes() {
            match change {
                Change::Removed(id) => set(id.index(), DrawCall::default()),
                Change::Added(output) | Change::Changed(output, _) if is_same_crop => {
                    set(output.id.index(), DrawCall::new(&output, crop));
                }
                _ => {}
            }
        }
        for output in outputs.iter().filter(|_| !is_same_crop) {
            set(output.id.index(), DrawCall::new(&output, crop));
        }
    }

    pub(super) fn in_scene_order<'a>(
        &'a self,
        outputs: &'a Outputs<Vec<u8>>,
    ) -> impl Iterator<Item = &'a DrawCall> {
        outputs.iter().filter_map(|output| self.draw_calls.get(output.id.index()))
    }
}

struct CropSink {
    crop: Aabb,
    draw_call: DrawCall,
    /// Colours come in long runs, so remembering the last one saves most of the hashing.
    last_color: Option<(Color, Kind)>,
}

impl CropSink {
    fn plane_distances(&self) -> impl Fn(Vec3) -> [f32; 6] + Copy + use<> {
        let Aabb { min, max } = self.crop;
        move |point| {
            let above = point - min;
            let below = max - point;
            [above.x, above.z, below.x, below.z, above.y, below.y]
        }
    }

    fn record_color(&mut self, color: Color, kind: Kind) {
        if self.last_color.replace((color, kind)) != Some((color, kind)) {
            self.draw_call.colors.insert((color, kind));
        }
    }

    fn add_line(&mut self, ends: [Vec3; 2], color: Color, style: Style, kind: Kind) {
        if let Some(ends) = clip::line(ends, self.plane_distances()).filter(|ends| are_finite(ends))
        {
            self.draw_call.lines.push((ends, color, style));
            self.record_color(color, kind);
        }
    }
}

fn are_finite(points: &[Vec3]) -> bool {
    points.iter().all(|point| point.is_finite())
}

impl Sink for CropSink {
    fn line(&mut self, ends: [Vec3; 2], color: Color, style: Style) {
        self.add_line(ends, color, style, Kind::Lines);
    }

    fn point(&mut self, position: Vec3, color: Color, style: Style) {
        self.add_line([position; 2], color, style, Kind::Points);
    }

    fn triangle(&mut self, vertices: [Vec3; 3], color: Color) {
        let plane_distances = self.plane_distances();
        let before = self.draw_call.triangles.len();
        // A clipped triangle has nine vertices at most.
        self.draw_call.is_cut_short =
            self.draw_call.is_cut_short || self.draw_call.triangles.try_reserve(7).is_err();
        if self.draw_call.is_cut_short {
            return;
        }
        let mut cuts = Vec::new();
        if are_finite(&vertices) {
            clip::triangle(
                vertices,
                plane_distances,
                |vertices| self.draw_call.triangles.push((vertices, color)),
                |ends| cuts.push(ends),
            );
        }
        if self.draw_call.triangles.len() > before {
            self.record_color(color, Kind::Triangles);
        }
        // A wall that is seen edge on, as from straight above, shows only by this section line.
        for ends in cuts.into_iter().filter(|_| color.0[3] == u8::MAX) {
            let tolerance = 1e-5
                * vertices
                    .iter()
                    .fold(0.0, |most: f32, vertex| most.max(vertex.abs().max_element()));
            let cut = clip::line(ends, |point| {
                plane_distances(point).map(|distance| distance + tolerance)
            });
            self.draw_call.lines.extend(cut.map(|ends| (ends, SECTION_COLOR, Style::new(1.5))));
        }
    }

    fn label(&mut self, position: Vec3, text: &str, color: Color) {
        if position.is_finite()
            && self.plane_distances()(position).iter().all(|&distance| distance >= 0.0)
        {
            self.draw_call.labels.push((position, text.into(), color));
        }
    }
}
