//! A map's pixels, each as free or as what else it is.

use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use glam::{DAffine2, DVec2};
use image::{DynamicImage, GenericImageView, ImageDecoder, ImageReader, Rgba};

use super::metadata::{Metadata, Mode};
use crate::{limits, memory};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pixel {
    Free,
    /// Free in the map, and occupied in a mask.
    KeptOut,
    /// Wholly or partly.
    Occupied,
    Unknown,
}

pub(super) struct OccupancyGrid {
    /// The width and the height.
    pub(super) size: [usize; 2],
    /// Row by row, from the lowest y.
    pixels: Vec<Pixel>,
    /// Takes a column and a row to the map's frame.
    pub(super) to_map: DAffine2,
    pub(super) resolution: f64,
}

impl OccupancyGrid {
    pub(super) fn decode(metadata: &Metadata, bytes: &[u8]) -> Result<Self> {
        const UNREADABLE: &str = "it is not a sound PGM, PNG or BMP image";
        let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
        reader.no_limits();
        let decoder = reader.into_decoder().context(UNREADABLE)?;
        let (width, height) = decoder.dimensions();
        let count = u64::from(width) * u64::from(height);
        let limit = limits::MAP_PIXELS;
        ensure!(
            count <= limit,
            "it is {width} by {height}, and the limit is {limit} pixels; split it"
        );
        memory::check((decoder.total_bytes() + count) as usize, 1, "read it; split the map")?;
        let image = DynamicImage::from_decoder(decoder).context(UNREADABLE)?;

        let by_sum: Vec<Pixel> = (0..=3 * 255).map(|sum| classify(metadata, sum)).collect();
        let pixel_at = |column: u32, row: u32| {
            let Rgba([red, green, blue, alpha]) = image.get_pixel(column, row);
            match alpha == u8::MAX || metadata.mode == Mode::Raw {
                true => by_sum[usize::from(red) + usize::from(green) + usize::from(blue)],
                false => Pixel::Unknown,
            }
        };
        let mut pixels = Vec::with_capacity(count as usize);
        for row in (0..height).rev() {
            pixels.extend((0..width).map(|column| pixel_at(column, row)));
        }
        let Metadata { resolution, origin: [x, y, yaw], .. } = *metadata;
        let to_map =
            DAffine2::from_scale_angle_translation(DVec2::splat(resolution), yaw, DVec2::new(x, y));
        Ok(Self { size: [width as usize, height as usize], pixels, to_map, resolution })
    }

    /// The pixel in a column and a row. All around the image is unknown.
    pub(super) fn get(&self, [column, row]: [usize; 2]) -> Pixel {
        let [width, height] = self.size;
        if column < width && row < height {
            self.pixels[row * width + column]
        } else {
            Pixel::Unknown
        }
    }

    /// Marks each free pixel that an occupied pixel of a mask may overlap. Returns a warning if the mask
    /// may not do what was meant.
    pub(super) fn keep_out_of(&mut self, mask: &Self) -> Option<&'static str> {
        let to_mask = mask.to_map.inverse() * self.to_map;
        // A little less than half a pixel, so that pixels which only touch don't count.
        let reach = 0.499 * (to_mask.matrix2.x_axis.abs() + to_mask.matrix2.y_axis.abs());
        let mask_size = DVec2::from(mask.size.map(|side| side as f64));
        let mut has_zones = false;
        let mut has_unknowns = false;
        for (index, pixel) in self.pixels.iter_mut().enumerate() {
            if matches!(pixel, Pixel::Occupied | Pixel::Unknown) {
                continue;
            }
            let place = DVec2::new((index % self.size[0]) as f64, (index / self.size[0]) as f64);
            let center = to_mask.transform_point2(place + 0.5);
            let [first, end] = [(center - reach).floor(), (center + reach).ceil()]
                .map(|corner| corner.min(mask_size).as_usizevec2());
            for place in (first.y..end.y).flat_map(|row| (first.x..end.x).map(move |it| [it, row]))
            {
                has_unknowns |= mask.get(place) == Pixel::Unknown;
                if mask.get(place) == Pixel::Occupied {
                    *pixel = Pixel::KeptOut;
                    has_zones = true;
                }
            }
        }
        match (has_zones, has_unknowns) {
            (false, _) => {
                Some("no occupied pixel of this mask lies on free ground; check its origin")
            }
            (_, true) => Some("the unknown pixels of this mask keep nothing out, as in Nav2"),
            _ => None,
        }
    }
}

/// What an opaque pixel is, from the sum of its three channels.
fn classify(metadata: &Metadata, sum: u16) -> Pixel {
    let darkness = if metadata.negate.0 { sum } else { 3 * 255 - sum };
    let occupancy = f64::from(darkness) / (3.0 * 255.0);
    match metadata.mode {
        Mode::Raw => match (sum + 1) / 3 {
            0 => Pixel::Free,
            1..=100 => Pixel::Occupied,
            _ => Pixel::Unknown,
        },
        _ if occupancy >= metadata.occupied_thresh => Pixel::Occupied,
        _ if occupancy <= metadata.free_thresh => Pixel::Free,
        Mode::Scale => Pixel::Occupied,
        Mode::Trinary => Pixel::Unknown,
    }
}
