//! Gathers what the core draws, and renders it in order: solids, then glass, then lines.

use anyhow::Result;
use trailcast::{
    Vec3,
    draw::{Color, Sink, Style},
};

use super::{View, camera::Camera, canvas::Canvas};

/// Pictures are rendered this many times as wide and high, and then averaged, to smooth edges.
const OVERSAMPLING: usize = 2;

/// Lines and triangles, waiting for a camera.
#[derive(Debug, Default)]
pub struct Picture {
    triangles: Vec<([Vec3; 3], Color)>,
    lines: Vec<([Vec3; 2], Style)>,
}

impl Sink for Picture {
    fn line(&mut self, ends: [Vec3; 2], style: Style) {
        self.lines.push((ends, style));
    }

    fn triangle(&mut self, corners: [Vec3; 3], color: Color) {
        self.triangles.push((corners, color));
    }
}

impl Picture {
    /// Renders everything drawn so far.
    pub fn render(&self, view: &View) -> Image {
        let [width, height] = view.size.map(|side| side as usize);
        let mut canvas = Canvas::new([width * OVERSAMPLING, height * OVERSAMPLING]);
        let points = self
            .triangles
            .iter()
            .flat_map(|(corners, _)| *corners)
            .chain(self.lines.iter().flat_map(|(ends, _)| *ends));
        let camera = Camera::framing(points, view, canvas.size);

        let projected = self
            .triangles
            .iter()
            .map(|(corners, color)| (corners.map(|corner| camera.project(corner)), *color));
        let (opaque, mut clear): (Vec<_>, Vec<_>) =
            projected.partition(|(_, color)| color.0[3] == u8::MAX);
        opaque.into_iter().for_each(|(corners, color)| canvas.triangle(corners, color));
        canvas.outline_silhouettes();
        let nearness = |corners: &[Vec3; 3]| corners.iter().map(|corner| corner.z).sum::<f32>();
        clear.sort_by(|(first, _), (second, _)| nearness(first).total_cmp(&nearness(second)));
        clear.into_iter().for_each(|(corners, color)| canvas.triangle(corners, color));
        for (ends, style) in &self.lines {
            canvas.line(ends.map(|end| camera.project(end)), *style, OVERSAMPLING as f32);
        }

        let average = |pixel: usize| {
            let corner = (pixel / width * canvas.size[0] + pixel % width) * OVERSAMPLING;
            let samples = (0..OVERSAMPLING)
                .flat_map(|row| &canvas.colors[corner + row * canvas.size[0]..][..OVERSAMPLING]);
            [0, 1, 2].map(|channel| {
                (samples.clone().map(|sample| usize::from(sample[channel])).sum::<usize>()
                    / OVERSAMPLING.pow(2)) as u8
            })
        };
        Image { size: view.size, pixels: (0..width * height).map(average).collect() }
    }
}

/// A finished picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// Its width and height.
    pub size: [u32; 2],
    /// Red, green and blue, row by row from the top.
    pub pixels: Vec<[u8; 3]>,
}

impl Image {
    /// The picture as a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}
