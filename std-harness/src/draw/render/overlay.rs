//! What lies flat on a picture: its caption, its legend and its labels. It is laid out once, for
//! pixels and for SVG alike.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use trailcast::draw::{Color, Kind};

use super::{Caption, Image, View, legend::Entry};

pub(super) const LETTER: [i32; 2] =
    [get_raster_width(FontWeight::Regular, RasterHeight::Size16) as i32, 16];
const LINE: i32 = LETTER[1] + 2;
const PADDING: i32 = 5;

const INK: Color = Color([25, 25, 30, 255]);
const PAPER: Color = Color([250, 250, 248, 225]);

/// Each has its top left corner.
#[derive(Clone, Debug)]
pub(super) enum Mark {
    /// With its size, and the radius of its corners.
    Patch([i32; 2], [i32; 2], f32, Color),
    Text([i32; 2], String, Color),
}

#[derive(Debug, Default)]
pub(super) struct Overlay {
    pub(super) marks: Vec<Mark>,
    /// The pixels that the title takes at the top, the legend at the bottom and a long list of notes
    /// at the left.
    pub(super) margins: [f32; 3],
}

fn width_of(text: &str) -> i32 {
    text.chars().count().min(10_000) as i32 * LETTER[0]
}

impl Overlay {
    /// Words that would take over half the picture are left out.
    pub(super) fn new(caption: &Caption, legend: &[Entry], view: &View) -> Self {
        let [width, height] = view.size.map(u32::cast_signed);
        let mut overlay = Self::default();
        let title = wrapped(&caption.title, ((width - 2 * PADDING) / LETTER[0]).max(1) as usize);
        let places = flowed(legend, width);
        let band = |lines: i32| if lines == 0 { 0 } else { lines * LINE + 2 * PADDING };
        let top = band(title.len() as i32);
        let bottom = band(places.last().map_or(0, |place| place[1] + 1));
        if !view.has_legend || 2 * (top + bottom) > height {
            return overlay;
        }
        overlay.block([0, 0], width, title);
        let widest = caption.notes.iter().map(|note| width_of(note)).max().unwrap_or(0);
        let left = if caption.notes.len() > 2 && 2 * widest < width { widest } else { 0 };
        overlay.margins = [top, bottom, left].map(|pixels| pixels as f32);
        overlay.block([0, top], widest + 2 * PADDING, caption.notes.clone());
        overlay.marks.push(Mark::Patch([0, height - bottom], [width, bottom], 0.0, PAPER));
        for (entry, [x, row]) in legend.iter().zip(places) {
            overlay.entry([x, height - bottom + PADDING + row * LINE], entry);
        }
        overlay
    }

    fn block(&mut self, corner @ [x, y]: [i32; 2], width: i32, lines: Vec<String>) {
        if !lines.is_empty() {
            self.marks.push(Mark::Patch(
                corner,
                [width, lines.len() as i32 * LINE + 2 * PADDING],
                0.0,
                PAPER,
            ));
        }
        let text = |(row, line)| Mark::Text([x + PADDING, y + PADDING + row * LINE], line, INK);
        self.marks.extend((0..).zip(lines).map(text));
    }

    fn entry(&mut self, [x, y]: [i32; 2], Entry { color, kind, meaning }: &Entry) {
        let (size @ [width, height], rounding) = match kind {
            Kind::Triangles => ([14, 12], 2.0),
            Kind::Lines => ([14, 4], 2.0),
            _ => ([10, 10], 5.0),
        };
        let corner @ [left, top] = [x + 7 - width / 2, y + 8 - height / 2];
        // A pale sample needs a rim to show against the paper.
        if color.0[..3].iter().all(|&channel| channel > 190) {
            self.marks.push(Mark::Patch(
                [left - 1, top - 1],
                [width + 2, height + 2],
                rounding,
                Color([120, 120, 120, 255]),
            ));
        }
        self.marks.push(Mark::Patch(corner, size, rounding, *color));
        self.marks.push(Mark::Text([x + 19, y], meaning.clone(), INK));
    }

    /// Each stands beside its point, or a few lines off if that keeps it clear of those before it,
    /// and is left out if nothing does. They go under the caption and the legend.
    pub(super) fn add_labels(&mut self, labels: &[([f32; 2], String, Color)], view: &View) {
        let mut taken = Vec::<[i32; 3]>::new();
        let mut marks = Vec::new();
        for ([x, y], text, color) in labels {
            let width = width_of(text) + 4;
            let top = *y as i32 - LINE / 2;
            let left = (*x as i32 + 6).min(view.size[0].cast_signed() - width).max(0);
            let is_clear = |top: &i32| {
                taken.iter().all(|&[from, to, other]| {
                    to <= left || left + width <= from || (other - top).abs() >= LINE
                })
            };
            let mut tops = [0, -1, 1, -2, 2].into_iter().map(|lines| top + lines * LINE);
            let Some(top) = tops.find(is_clear) else { continue };
            taken.push([left, left + width, top]);
            marks.push(Mark::Patch([left, top], [width, LINE], 3.0, PAPER));
            marks.push(Mark::Text([left + 2, top + 1], text.clone(), *color));
        }
        self.marks.splice(0..0, marks);
    }

    pub(super) fn paint(&self, image: &mut Image) {
        for mark in &self.marks {
            match mark {
                &Mark::Patch(corner, size, 0.0, color) => image.tint(corner, size, color),
                &Mark::Patch(corner, size, rounding, color) => {
                    patch(image, corner, size, rounding, color);
                }
                Mark::Text(corner, text, color) => write(image, *corner, text, *color),
            }
        }
    }
}

/// Each entry's x and its row.
fn flowed(legend: &[Entry], width: i32) -> Vec<[i32; 2]> {
    let mut x = PADDING;
    let mut row = 0;
    let place = |entry: &Entry| {
        let own = 19 + width_of(&entry.meaning);
        if x > PADDING && x + own > width {
            (x, row) = (PADDING, row + 1);
        }
        let left = x;
        x += own + 2 * LETTER[0];
        [left, row]
    };
    legend.iter().map(place).collect()
}

fn wrapped(text: &str, letters: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + 1 + word.chars().count() <= letters => {
                line.extend([" ", word]);
            }
            _ => lines.push(word.into()),
        }
    }
    lines
}

fn patch(
    image: &mut Image,
    [left, top]: [i32; 2],
    [width, height]: [i32; 2],
    rounding: f32,
    color: Color,
) {
    // How far a pixel is into a corner's quarter circle, on one axis.
    let into = |at: i32, side: i32| (rounding - (at.min(side - 1 - at) as f32 + 0.5)).max(0.0);
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let (dx, dy) = (into(x, width), into(y, height));
        let cover =
            if dx * dy > 0.0 { (rounding + 0.5 - dx.hypot(dy)).clamp(0.0, 1.0) } else { 1.0 };
        image.paint([left + x, top + y], color, cover);
    }
}

/// The font has Latin-1. Any other letter is a question mark.
fn write(image: &mut Image, [left, top]: [i32; 2], text: &str, color: Color) {
    let raster = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size16);
    let glyphs = text.chars().filter_map(|letter| raster(letter).or_else(|| raster('?')));
    for (left, glyph) in (left..image.size[0].cast_signed()).step_by(LETTER[0] as usize).zip(glyphs)
    {
        for (y, row) in (top..).zip(glyph.rows()) {
            for (x, &cover) in (left..).zip(row).filter(|(_, cover)| **cover > 0) {
                image.paint([x, y], color, (f32::from(cover) / 200.0).min(1.0));
            }
        }
    }
}
