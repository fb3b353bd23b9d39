//! Pixels, and the faces and lines that fill them.
//!
//! Opaque faces first write only their nearness and their number. So each pixel is coloured once,
//! and a line can be tested against the very plane that it lies in.

use trailcast::{Vec3, draw::Color};

use super::{
    Projection,
    image::{BACKGROUND, blend, packed},
    scan::{Band, bands, between, rows},
    screen::{Face, Screen, Stroke},
};

/// The owner of a pixel that no face covers.
const NO_FACE: u32 = u32::MAX;

/// How much of its opacity a line keeps where it shows through.
pub(super) const FAINT: f32 = 0.28;

/// The rim of a face that ends in front of another, on a canvas as large as the picture.
pub(super) const OUTLINE: Color = Color([40, 40, 40, 115]);

#[derive(Debug, Default)]
pub(super) struct Canvas {
    pub(super) size: [usize; 2],
    pub(super) colors: Vec<u32>,
    nearness: Vec<f32>,
    /// Each pixel's opaque face.
    pub(super) owners: Vec<u32>,
}

/// One of two, by a mask. With a branch in its place, loops over pixels aren't vectorised.
#[inline]
fn select(condition: bool, if_so: u32, if_not: u32) -> u32 {
    if_not ^ ((if_so ^ if_not) & u32::from(condition).wrapping_neg())
}

/// Gives `each` the pixels whose owner isn't that of the pixel `step` further on.
#[inline]
fn changes_of_owner(owners: &[u32], step: usize, mut each: impl FnMut(usize)) {
    const BLOCK: usize = 16;
    let later = owners.get(step..).unwrap_or_default();
    let blocks = owners.as_chunks::<BLOCK>().0.iter().zip(later.as_chunks::<BLOCK>().0);
    for (block, (here, next)) in blocks.enumerate() {
        let mut bits = (0..BLOCK).fold(0, |bits, at| bits | u32::from(here[at] != next[at]) << at);
        while bits != 0 {
            each(block * BLOCK + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
    (later.len() / BLOCK * BLOCK..later.len()).filter(|&at| owners[at] != later[at]).for_each(each);
}

impl Canvas {
    /// Each band is emptied as its turn comes, which saves a trip through memory.
    pub(super) fn resize(&mut self, size: [usize; 2]) {
        self.size = size;
        self.colors.resize(size[0] * size[1], 0);
        self.nearness.resize(self.colors.len(), 0.0);
        self.owners.resize(self.colors.len(), 0);
    }

    pub(super) fn write_depth(&mut self, opaque: &[Face]) {
        for (band, numbers) in bands(self.size, opaque.iter().map(Face::reach)) {
            self.nearness[band.pixels()].fill(f32::MIN);
            self.owners[band.pixels()].fill(NO_FACE);
            numbers
                .into_iter()
                .for_each(|number| self.claim(&band, &opaque[number as usize], number));
        }
    }

    fn claim(&mut self, band: &Band, face: &Face, number: u32) {
        rows(face, band, |pixels, ramp| {
            let slots = self.nearness[pixels.clone()].iter_mut().zip(&mut self.owners[pixels]);
            for (pixel, (nearest, owner)) in slots.enumerate() {
                let nearness = ramp.at(pixel);
                let wins = nearness >= *nearest;
                *nearest = f32::from_bits(select(wins, nearness.to_bits(), nearest.to_bits()));
                *owner = select(wins, number, *owner);
            }
        });
    }

    pub(super) fn color(&mut self, screen: &Screen, projection: &Projection, samples: usize) {
        let Screen { opaque, translucent, strokes, .. } = screen;
        let faces = bands(self.size, translucent.iter().map(Face::reach));
        let lines = bands(self.size, strokes.iter().map(Stroke::reach));
        for ((band, faces), (_, lines)) in faces.into_iter().zip(lines) {
            self.shade(&band, opaque);
            self.outline(&band, opaque, projection, opacity(OUTLINE) * samples as f32);
            faces
                .into_iter()
                .for_each(|face| self.tint(&band, &translucent[face as usize], projection));
            lines
                .into_iter()
                .for_each(|line| self.stroke(&band, &strokes[line as usize], opaque, projection));
        }
    }

    /// Colours each pixel by its face.
    fn shade(&mut self, band: &Band, opaque: &[Face]) {
        let owners = &self.owners[band.pixels()];
        let colors = &mut self.colors[band.pixels()];
        let mut start = 0;
        let mut end_run = |last: usize| {
            let face = opaque.get(owners[last] as usize);
            colors[start..=last].fill(face.map_or(BACKGROUND, |face| packed(face.color)));
            start = last + 1;
        };
        changes_of_owner(owners, 1, &mut end_run);
        owners.len().checked_sub(1).into_iter().for_each(end_run);
    }

    /// Darkens a face where it ends in front of another, so that floors of one shade can be told apart.
    fn outline(&mut self, band: &Band, opaque: &[Face], projection: &Projection, darkness: f32) {
        let mut colors = std::mem::take(&mut self.colors);
        let pixels = band.pixels();
        for step in [1, band.width] {
            let first = pixels.start.saturating_sub(step);
            changes_of_owner(
                &self.owners[first..self.owners.len().min(pixels.end + step)],
                step,
                |offset| {
                    let pixel = first + offset;
                    let next = first + offset + step;
                    let [far, near] = if self.nearness[pixel] < self.nearness[next] {
                        [pixel, next]
                    } else {
                        [next, pixel]
                    };
                    let are_neighbors = || step == band.width || next % band.width != 0;
                    if self.is_step([far, near], opaque, projection)
                        && pixels.contains(&near)
                        && are_neighbors()
                    {
                        colors[near] = blend(colors[near], packed(OUTLINE), darkness);
                    }
                },
            );
        }
        self.colors = colors;
    }

    /// Whether neither pixel's plane, carried on to the other pixel, comes close to it.
    #[inline]
    pub(super) fn is_step(
        &self,
        [far, near]: [usize; 2],
        opaque: &[Face],
        projection: &Projection,
    ) -> bool {
        let width = self.size[0] as u32;
        let carried = |from: usize, to: usize| {
            let [x, y] = [to as u32 % width, to as u32 / width].map(|at| at as f32 + 0.5);
            opaque.get(self.owners[from] as usize).map_or(f32::MIN, |face| face.nearness_at(x, y))
        };
        let is_behind = |back: f32, front: f32| back < projection.nearer(front, -3.0);
        is_behind(self.nearness[far], self.nearness[near])
            && is_behind(self.nearness[far], carried(near, far))
            && is_behind(carried(far, near), self.nearness[near])
    }

    fn tint(&mut self, band: &Band, face: &Face, &projection: &Projection) {
        let color = packed(face.color);
        let opacity = opacity(face.color);
        rows(face, band, |pixels, ramp| {
            let slots = self.colors[pixels.clone()].iter_mut().zip(&self.nearness[pixels]);
            for (pixel, (slot, &nearest)) in slots.enumerate() {
                let is_seen = projection.nearer(ramp.at(pixel), 0.5) >= nearest;
                *slot = select(is_seen, blend(*slot, color, opacity), *slot);
            }
        });
    }

    fn stroke(&mut self, band: &Band, stroke: &Stroke, opaque: &[Face], projection: &Projection) {
        let Stroke { ends: [from, to], radius, .. } = *stroke;
        let [top, bottom] = stroke.reach();
        let width = band.width;
        let color = packed(stroke.color);
        let opacity = opacity(stroke.color);
        let hidden = if stroke.shows_through { FAINT } else { 0.0 };
        let along = to - from;
        let reach = radius + 0.5;
        let per_square = 1.0 / (along.x * along.x + along.y * along.y).max(1e-6);
        for row in between(top, bottom, &band.rows) {
            let y = row as f32 + 0.5;
            let x_at = |y: f32, if_level: f32| {
                from.x
                    + along.x
                        * if along.y == 0.0 {
                            if_level
                        } else {
                            ((y - from.y) / along.y).clamp(0.0, 1.0)
                        }
            };
            let first = x_at(y - reach, 0.0);
            let second = x_at(y + reach, 1.0);
            for column in between(first.min(second) - reach, first.max(second) + reach, &(0..width))
            {
                let x = column as f32 + 0.5;
                let fraction = ((x - from.x) * along.x + (y - from.y) * along.y) * per_square;
                let closest = from + along * fraction.clamp(0.0, 1.0);
                let (dx, dy) = (closest.x - x, closest.y - y);
                // A line under a pixel wide can't cover more of one than its width.
                let cover = (reach - (dx * dx + dy * dy).sqrt()).min(1.0).min(2.0 * radius);
                if cover > 0.0 {
                    let pixel = row * width + column;
                    let is_seen = self.shows(closest, radius, pixel, opaque, projection);
                    let strength = opacity * cover * if is_seen { 1.0 } else { hidden };
                    self.colors[pixel] = blend(self.colors[pixel], color, strength);
                }
            }
        }
    }

    /// Whether a point on a line's middle is in front of a pixel's face. The line is as deep as it
    /// is wide, and one that lies in the face's plane shows however that slopes.
    #[inline]
    pub(super) fn shows(
        &self,
        point: Vec3,
        radius: f32,
        pixel: usize,
        opaque: &[Face],
        projection: &Projection,
    ) -> bool {
        let nearness = projection.nearer(point.z, radius + 1.0);
        let under = |face: &Face| face.nearness_at(point.x, point.y).max(face.nearness_range()[0]);
        nearness >= self.nearness[pixel]
            || opaque.get(self.owners[pixel] as usize).is_none_or(|face| nearness >= under(face))
    }

    /// The number of the pixel that a point is in.
    pub(super) fn pixel_at(&self, x: f32, y: f32) -> Option<usize> {
        let [width, height] = self.size;
        let is_inside = (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y);
        is_inside.then(|| y as usize * width + x as usize)
    }
}

pub(super) fn opacity(color: Color) -> f32 {
    f32::from(color.0[3]) / 255.0
}
