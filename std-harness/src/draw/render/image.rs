//! A finished image, blending into it, and its PNG encoding.

use anyhow::Result;
use trailcast::draw::Color;

pub(super) const BACKGROUND: u32 = 0xfa_fa_f8;

/// An RGB image.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    /// The width and height in pixels.
    pub size: [u32; 2],
    /// Pixels as `0xRRGGBB`, row by row from the top.
    pub pixels: Vec<u32>,
}

pub(super) fn pack_rgb(Color([red, green, blue, _]): Color) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}

/// Alpha-blends two packed colours. Red and blue share one multiplication.
#[inline]
pub(super) fn blend(under: u32, over: u32, opacity: f32) -> u32 {
    let weight = (opacity * 256.0 + 0.5) as u32;
    let mixed = |mask: u32| {
        (((under & mask) * (256 - weight) + (over & mask) * weight + (mask & 0x80_80_80)) >> 8)
            & mask
    };
    mixed(0xff_00_ff) | mixed(0x00_ff_00)
}

impl Image {
    /// The red, green and blue of one pixel.
    pub fn color_at(&self, [x, y]: [u32; 2]) -> [u8; 3] {
        let [_, color @ ..] = self.pixels[(y * self.size[0] + x) as usize].to_be_bytes();
        color
    }

    /// Encodes the image as a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut writer = encoder(&mut bytes, self.size).write_header()?;
        writer.write_image_data(&channels(self.pixels.iter()))?;
        writer.finish()?;
        Ok(bytes)
    }

    /// Copies a render target of the same size, or box-filters one that is twice as wide and high.
    pub(super) fn resolve(&mut self, size: [u32; 2], target: &[u32]) {
        let width = size[0] as usize;
        self.size = size;
        self.pixels.clear();
        if target.len() == width * size[1] as usize {
            return self.pixels.extend_from_slice(target);
        }
        for (upper, lower) in target.chunks_exact(4 * width).map(|rows| rows.split_at(2 * width)) {
            let squares = upper.as_chunks().0.iter().zip(lower.as_chunks().0);
            self.pixels.extend(squares.map(|(&[a, b], &[c, d])| {
                let mean = |mask: u32| {
                    (((a & mask) + (b & mask) + (c & mask) + (d & mask) + (mask & 0x02_02_02)) >> 2)
                        & mask
                };
                mean(0xff_00_ff) | mean(0x00_ff_00)
            }));
        }
    }

    /// Blends a colour into a rectangle, clipped to the image.
    pub(super) fn blend_rect(&mut self, corner: [i32; 2], size: [i32; 2], color: Color) {
        let [columns, rows] = [0, 1].map(|axis| {
            let within = |at: i32| at.clamp(0, self.size[axis].cast_signed()) as usize;
            within(corner[axis])..within(corner[axis] + size[axis])
        });
        let over = pack_rgb(color);
        let opacity = f32::from(color.0[3]) / 255.0;
        for row in rows {
            let pixels = &mut self.pixels[row * self.size[0] as usize..][columns.clone()];
            pixels.iter_mut().for_each(|pixel| *pixel = blend(*pixel, over, opacity));
        }
    }

    /// Blends a colour into a pixel, unless the pixel is outside the image.
    pub(super) fn blend_pixel(&mut self, [x, y]: [i32; 2], color: Color, coverage: f32) {
        let [width, height] = self.size;
        if x.cast_unsigned() < width && y.cast_unsigned() < height {
            let pixel = &mut self.pixels[y as usize * width as usize + x as usize];
            *pixel = blend(*pixel, pack_rgb(color), coverage * f32::from(color.0[3]) / 255.0);
        }
    }
}

pub(super) fn encoder(
    bytes: &mut Vec<u8>,
    [width, height]: [u32; 2],
) -> png::Encoder<'static, &mut Vec<u8>> {
    let mut encoder = png::Encoder::new(bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    // Flat colours compress better unfiltered.
    encoder.set_filter(png::Filter::NoFilter);
    encoder
}

pub(super) fn channels<'a>(pixels: impl Iterator<Item = &'a u32>) -> Vec<u8> {
    pixels.flat_map(|pixel| pixel.to_be_bytes().into_iter().skip(1)).collect()
}
