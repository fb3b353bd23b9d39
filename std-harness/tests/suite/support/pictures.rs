//! Decodes the PNG and SVG files that the renderer writes.

use trailcast::draw::Color;
use trailcast_harness::draw::render::Image;

/// Each frame of an animated PNG, composited over the frames before, with its delay in
/// milliseconds.
pub(crate) fn png_frames(file: &[u8]) -> Vec<(Image, u32)> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let info = reader.info();
    let size = [info.width, info.height];
    let count = info.animation_control.map_or(1, |it| it.num_frames);
    let mut image = Image { size, pixels: vec![0; (size[0] * size[1]) as usize] };
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let next = |_| {
        let patch = reader.next_frame(&mut bytes).unwrap();
        let control = reader.info().frame_control.unwrap_or_default();
        for (at, pixel) in
            (0..patch.width * patch.height).zip(bytes.chunks(patch.color_type.samples()))
        {
            let [x, y] = [control.x_offset + at % patch.width, control.y_offset + at / patch.width];
            image.pixels[(y * size[0] + x) as usize] =
                u32::from_be_bytes([0, pixel[0], pixel[1], pixel[2]]);
        }
        let delay = reader
            .info()
            .frame_control
            .map(|it| 1000 * u32::from(it.delay_num) / u32::from(it.delay_den));
        (image.clone(), delay.unwrap_or(0))
    };
    (0..count).map(next).collect()
}

/// The text of an SVG file, which must be well formed.
pub(crate) fn svg_texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap_or_default().into()).collect()
}

/// The pixels that are of exactly this colour, as the middle of a line or a dot is.
pub(crate) fn pixels_in(image: &Image, color: Color) -> Vec<[u32; 2]> {
    let [width, height] = image.size;
    let all = (0..width * height).map(|at| [at % width, at / width]);
    all.filter(|&at| image.color_at(at) == color.0[..3]).collect()
}
