//! The 2D overlay: the caption, the legend and the labels. One layout serves both PNG and SVG.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use trailcast::draw::{Color, Kind};

use super::{Caption, Image, View, legend::LegendEntry};

pub(super) const GLYPH_PIXELS: [i32; 2] =
    [get_raster_width(FontWeight::Regular, RasterHeight::Size16) as i32, 16];
const LINE_HEIGHT: i32 = GLYPH_PIXELS[1] + 2;
const PADDING: i32 = 5;

const TEXT_COLOR: Color = Color([25, 25, 30, 255]);
const PANEL_COLOR: Color = Color([250, 250, 248, 225]);

/// Each variant's first field is its top left corner.
#[derive(Clone, Debug)]
pub(super) enum OverlayItem {
    /// A corner, a size, the radius of the rounded corners, and a colour.
    Rect([i32; 2], [i32; 2], f32, Color),
    Text([i32; 2], String, Color),
}

#[derive(Debug, Default)]
pub(super) struct Overlay {
    pub(super) items: Vec<OverlayItem>,
    /// The pixels that the title takes at the top, the legend at the bottom, and a long list of
    /// notes at the left. The camera frames its subject inside these.
    pub(super) margins: [f32; 3],
}

fn width_of(text: &str) -> i32 {
    text.chars().count().min(10_000) as i32 * GLYPH_PIXELS[0]
}

impl Overlay {
    /// Lays out the caption and the legend, or neither if they would take over half the image.
    pub(super) fn new(caption: &Caption, legend: &[LegendEntry], view: &View) -> Self {
        let [width, height] = view.size.map(u32::cast_signed);
        let mut overlay = Self::default();
        let title =
            wrap_words(&caption.title, ((width - 2 * PADDING) / GLYPH_PIXELS[0]).max(1) as usize);
        let positions = layout_legend(legend, width);
        let band = |lines: i32| if lines == 0 { 0 } else { lines * LINE_HEIGHT + 2 * PADDING };
        let top = band(title.len() as i32);
        let bottom = band(positions.last().map_or(0, |position| position[1] + 1));
        if !view.has_legend || 2 * (top + bottom) > height {
            return overlay;
        }
        overlay.add_panel([0, 0], width, title);
        let widest = caption.notes.iter().map(|note| width_of(note)).max().unwrap_or(0);
        let left = if caption.notes.len() > 2 && 2 * widest < width { widest } else { 0 };
        overlay.margins = [top, bottom, left].map(|pixels| pixels as f32);
        overlay.add_panel([0, top], widest + 2 * PADDING, caption.notes.clone());
        overlay.items.push(OverlayItem::Rect(
            [0, height - bottom],
            [width, bottom],
            0.0,
            PANEL_COLOR,
        ));
        for (entry, [x, row]) in legend.iter().zip(positions) {
            overlay.entry([x, height - bottom + PADDING + row * LINE_HEIGHT], entry);
        }
        overlay
    }

    fn add_panel(&mut self, corner @ [x, y]: [i32; 2], width: i32, lines: Vec<String>) {
        if !lines.is_empty() {
            self.items.push(OverlayItem::Rect(
                corner,
                [width, lines.len() as i32 * LINE_HEIGHT + 2 * PADDING],
                0.0,
                PANEL_COLOR,
            ));
        }
        let text = |(row, line)| {
            OverlayItem::Text([x + PADDING, y + PADDING + row * LINE_HEIGHT], line, TEXT_COLOR)
        };
        self.items.extend((0..).zip(lines).map(text));
    }

    fn entry(&mut self, [x, y]: [i32; 2], LegendEntry { color, kind, meaning }: &LegendEntry) {
        let (size @ [width, height], corner_radius) = match kind {
            Kind::Triangles => ([14, 12], 2.0),
            Kind::Lines => ([14, 4], 2.0),
            _ => ([10, 10], 5.0),
        };
        let corner @ [left, top] = [x + 7 - width / 2, y + 8 - height / 2];
        // A pale swatch needs a border to show against the panel.
        if color.0[..3].iter().all(|&channel| channel > 190) {
            self.items.push(OverlayItem::Rect(
                [left - 1, top - 1],
                [width + 2, height + 2],
                corner_radius,
                Color([120, 120, 120, 255]),
            ));
        }
        self.items.push(OverlayItem::Rect(corner, size, corner_radius, *color));
        self.items.push(OverlayItem::Text([x + 19, y], meaning.clone(), TEXT_COLOR));
    }

    /// Places each label beside its anchor, or up to two lines away to avoid earlier labels. A
    /// label that still overlaps is dropped. Labels are drawn under the caption and the legend.
    pub(super) fn add_labels(&mut self, labels: &[([f32; 2], String, Color)], view: &View) {
        let mut occupied = Vec::<[i32; 3]>::new();
        let mut items = Vec::new();
        for ([x, y], text, color) in labels {
            let width = width_of(text) + 4;
            let top = *y as i32 - LINE_HEIGHT / 2;
            let left = (*x as i32 + 6).min(view.size[0].cast_signed() - width).max(0);
            let is_clear = |top: &i32| {
                occupied.iter().all(|&[from, to, other]| {
                    to <= left || left + width <= from || (other - top).abs() >= LINE_HEIGHT
                })
            };
            let mut tops = [0, -1, 1, -2, 2].into_iter().map(|lines| top + lines * LINE_HEIGHT);
            let Some(top) = tops.find(is_clear) else { continue };
            occupied.push([left, left + width, top]);
            items.push(OverlayItem::Rect([left, top], [width, LINE_HEIGHT], 3.0, PANEL_COLOR));
            items.push(OverlayItem::Text([left + 2, top + 1], text.clone(), *color));
        }
        self.items.splice(0..0, items);
    }

    pub(super) fn draw(&self, image: &mut Image) {
        for item in &self.items {
            match item {
                &OverlayItem::Rect(corner, size, 0.0, color) => {
                    image.blend_rect(corner, size, color);
                }
                &OverlayItem::Rect(corner, size, corner_radius, color) => {
                    draw_rounded_rect(image, corner, size, corner_radius, color);
                }
                OverlayItem::Text(corner, text, color) => draw_text(image, *corner, text, *color),
            }
        }
    }
}

/// Each legend entry's x and row, wrapped to `width`.
fn layout_legend(legend: &[LegendEntry], width: i32) -> Vec<[i32; 2]> {
    let mut x = PADDING;
    let mut row = 0;
    let position = |entry: &LegendEntry| {
        let entry_width = 19 + width_of(&entry.meaning);
        if x > PADDING && x + entry_width > width {
            x = PADDING;
            row += 1;
        }
        let left = x;
        x += entry_width + 2 * GLYPH_PIXELS[0];
        [left, row]
    };
    legend.iter().map(position).collect()
}

fn wrap_words(text: &str, columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + 1 + word.chars().count() <= columns => {
                line.extend([" ", word]);
            }
            _ => lines.push(word.into()),
        }
    }
    lines
}

fn draw_rounded_rect(
    image: &mut Image,
    [left, top]: [i32; 2],
    [width, height]: [i32; 2],
    corner_radius: f32,
    color: Color,
) {
    // How far a pixel is into a corner's quarter circle, on one axis.
    let into = |at: i32, side: i32| (corner_radius - (at.min(side - 1 - at) as f32 + 0.5)).max(0.0);
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let (dx, dy) = (into(x, width), into(y, height));
        let coverage =
            if dx * dy > 0.0 { (corner_radius + 0.5 - dx.hypot(dy)).clamp(0.0, 1.0) } else { 1.0 };
        image.blend_pixel([left + x, top + y], color, coverage);
    }
}

/// The font covers Latin-1. Any other character is drawn as a question mark.
fn draw_text(image: &mut Image, [left, top]: [i32; 2], text: &str, color: Color) {
    let raster = |character| get_raster(character, FontWeight::Regular, RasterHeight::Size16);
    let glyphs = text.chars().filter_map(|character| raster(character).or_else(|| raster('?')));
    for (left, glyph) in
        (left..image.size[0].cast_signed()).step_by(GLYPH_PIXELS[0] as usize).zip(glyphs)
    {
        for (y, row) in (top..).zip(glyph.rows()) {
            for (x, &coverage) in (left..).zip(row).filter(|(_, coverage)| **coverage > 0) {
                image.blend_pixel([x, y], color, (f32::from(coverage) / 200.0).min(1.0));
            }
        }
    }
}
