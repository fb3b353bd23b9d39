//! Writes animated PNGs. Each frame after the first stores only the rectangle that changed.

use anyhow::{Result, ensure};
use trailcast_std::{limits, memory};

use super::{
    Image,
    image::{channels, encoder},
};

/// A sequence of images of one size.
#[derive(Debug)]
pub struct AnimatedPng {
    last: Image,
    frames: Vec<ApngFrame>,
}

#[derive(Debug)]
struct ApngFrame {
    corner: [u32; 2],
    size: [u32; 2],
    channels: Vec<u8>,
    milliseconds: u16,
}

impl AnimatedPng {
    /// An animation with no images yet. Fails if those of this size are too large.
    pub fn new([width, height]: [u32; 2]) -> Result<Self> {
        let limit = limits::ANIMATION_PIXELS;
        ensure!(
            u64::from(width) * u64::from(height) <= limit,
            "an animation's images have at most {limit} pixels; lower --size"
        );
        Ok(Self { last: Image::default(), frames: Vec::new() })
    }

    /// Appends an image that shows for `milliseconds`. A repeat of the last image prolongs it.
    pub fn push(&mut self, image: &Image, milliseconds: u16) -> Result<()> {
        memory::check(image.pixels.len(), 12, "hold the animation; lower --size")?;
        let width = image.size[0];
        let differing = (0..)
            .zip(&image.pixels)
            .filter(|&(index, new)| self.last.pixels.get(index as usize) != Some(new));
        let rectangle = differing
            .map(|(index, _): (u32, _)| [[index % width, index / width]; 2])
            .reduce(|[low, high], [at, _]| {
                [[low[0].min(at[0]), low[1].min(at[1])], [high[0].max(at[0]), high[1].max(at[1])]]
            });
        if let Some([corner @ [left, top], [right, bottom]]) = rectangle {
            let rows =
                image.pixels.chunks(width as usize).take(bottom as usize + 1).skip(top as usize);
            let channels = channels(rows.flat_map(|row| &row[left as usize..=right as usize]));
            self.frames.push(ApngFrame {
                corner,
                size: [right + 1 - left, bottom + 1 - top],
                channels,
                milliseconds,
            });
            self.last.clone_from(image);
        } else if let Some(last) = self.frames.last_mut() {
            last.milliseconds = last.milliseconds.saturating_add(milliseconds);
        }
        Ok(())
    }

    /// Encodes a looping animation. A viewer without APNG support shows the first frame.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = encoder(&mut bytes, self.last.size);
        encoder.set_animated(self.frames.len() as u32, 0)?;
        let mut writer = encoder.write_header()?;
        for ApngFrame { corner, size, channels, milliseconds } in &self.frames {
            writer.reset_frame_position()?;
            writer.set_frame_dimension(size[0], size[1])?;
            writer.set_frame_position(corner[0], corner[1])?;
            writer.set_frame_delay(*milliseconds, 1000)?;
            writer.write_image_data(channels)?;
        }
        writer.finish()?;
        Ok(bytes)
    }
}
