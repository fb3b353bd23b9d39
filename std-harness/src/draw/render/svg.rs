//! Writes an image as SVG: triangles and lines as paths, and the overlay as text.

use std::fmt::{self, Write};

use anyhow::{Result, ensure};
use trailcast::{Vec3, draw::Color};
use trailcast_std::{limits, memory};

use super::{
    clip::ClipPolygon,
    image::{BACKGROUND, pack_rgb},
    overlay::{GLYPH_PIXELS, OverlayItem},
    primitives::ScreenTriangle,
    state::RenderState,
    target::{HIDDEN_LINE_OPACITY, OUTLINE, opacity},
    visibility,
};

/// About the most bytes in one path's data. libxml2, and so librsvg, refuses an attribute of 10 MB.
const PATH_BYTES: usize = 1 << 20;

pub(super) fn write(state: &RenderState) -> Result<String> {
    let primitives = &state.primitives;
    let count = primitives.opaque.len() + primitives.translucent.len() + primitives.lines.len();
    memory::check(count, 400, "write it as SVG; write a PNG")?;
    let [width, height] = state.image.size;
    let mut svg = String::new();
    writeln!(
        svg,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">"#
    )?;
    writeln!(svg, r##"<rect width="{width}" height="{height}" fill="#{BACKGROUND:06x}"/>"##)?;
    let scale = width as f32 / state.target.size[0] as f32;
    writeln!(
        svg,
        r#"<g transform="scale({scale})" stroke-linecap="round" stroke-linejoin="round">"#
    )?;
    let visible = visibility::triangles(state);
    let (opaque, translucent) =
        visible.split_at(visible.partition_point(|(triangle, _)| opacity(triangle.color) == 1.0));
    triangles(&mut svg, opaque)?;
    let outlines = visibility::outlines(state);
    paths(&mut svg, &stroke(OUTLINE, 1.0 / scale), outlines.map(Line))?;
    triangles(&mut svg, translucent)?;
    lines(&mut svg, state)?;
    writeln!(svg, "</g>")?;
    writeln!(svg, r#"<g font-family="monospace" font-size="12" xml:space="preserve">"#)?;
    state.overlay.items.iter().try_for_each(|item| overlay(&mut svg, item))?;
    writeln!(svg, "</g>\n</svg>")?;
    let limit = limits::SVG_ELEMENTS;
    ensure!(
        svg.lines().count() <= limit,
        "it would have over {limit} elements, which viewers refuse; write a PNG, or show less with --tile or --slice"
    );
    Ok(svg)
}

/// Consecutive triangles of one colour share a path, so that no seam shows between them. Opaque
/// paths also get a hairline stroke, to close the seams between colours.
fn triangles(svg: &mut String, triangles: &[(&ScreenTriangle, Vec<ClipPolygon>)]) -> fmt::Result {
    for run in triangles.chunk_by(|(left, _), (right, _)| left.color == right.color) {
        let color = run[0].0.color;
        let mut attributes = Paint("fill", color).to_string();
        if opacity(color) == 1.0 {
            write!(attributes, "{}", Paint("stroke", color))?;
        }
        paths(svg, &attributes, run.iter().flat_map(|(_, parts)| parts).map(|part| Polygon(part)))?;
    }
    Ok(())
}

/// Writes subpaths as one path, or as several if there are very many.
fn paths(
    svg: &mut String,
    attributes: &str,
    subpaths: impl Iterator<Item = impl fmt::Display>,
) -> fmt::Result {
    let mut subpaths = subpaths.peekable();
    while subpaths.peek().is_some() {
        write!(svg, r#"<path{attributes} d=""#)?;
        let start = svg.len();
        while let Some(subpath) = subpaths.next_if(|_| svg.len() < start + PATH_BYTES) {
            write!(svg, "{subpath}")?;
        }
        // libxml2 also refuses 10 MB of long paths in a row, unless one of its reads ends between two.
        let padding = if svg.len() - start > PATH_BYTES / 32 { 5000 } else { 0 };
        writeln!(svg, r#""/>{:padding$}"#, "")?;
    }
    Ok(())
}

fn stroke(color: Color, width: f32) -> String {
    format!(r#" fill="none"{} stroke-width="{width}""#, Paint("stroke", color))
}

fn lines(svg: &mut String, state: &RenderState) -> fmt::Result {
    let runs = state.primitives.lines.chunk_by(|left, right| {
        (left.color, left.radius, left.shows_through)
            == (right.color, right.radius, right.shows_through)
    });
    for run in runs {
        let style = run[0];
        let segments: Vec<_> =
            run.iter().flat_map(|line| visibility::line_segments(state, line)).collect();
        let those = |are_visible: bool| {
            segments.iter().filter(move |it| it.1 == are_visible).map(|it| Line(it.0))
        };
        if style.shows_through {
            let faint =
                style.color.with_opacity((f32::from(style.color.0[3]) * HIDDEN_LINE_OPACITY) as u8);
            paths(svg, &stroke(faint, 2.0 * style.radius), those(false))?;
        }
        paths(svg, &stroke(style.color, 2.0 * style.radius), those(true))?;
    }
    Ok(())
}

fn overlay(svg: &mut String, item: &OverlayItem) -> fmt::Result {
    match item {
        &OverlayItem::Rect([x, y], [width, height], corner_radius, color) => {
            let paint = Paint("fill", color);
            writeln!(
                svg,
                r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{corner_radius}"{paint}/>"#
            )
        }
        OverlayItem::Text([x, y], text, color) => {
            let baseline = y + 12;
            let paint = Paint("fill", *color);
            let length = text.chars().count() * GLYPH_PIXELS[0] as usize;
            writeln!(
                svg,
                r#"<text x="{x}" y="{baseline}" textLength="{length}"{paint}>{}</text>"#,
                Escaped(text)
            )
        }
    }
}

/// Formats the attributes of a fill or a stroke.
struct Paint(&'static str, Color);

impl fmt::Display for Paint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(part, color) = *self;
        write!(out, r##" {part}="#{:06x}""##, pack_rgb(color))?;
        if opacity(color) < 1.0 {
            write!(out, r#" {part}-opacity="{:.2}""#, opacity(color))
        } else {
            Ok(())
        }
    }
}

struct Line([Vec3; 2]);

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        polyline(out, &self.0)
    }
}

struct Polygon<'a>(&'a [Vec3]);

impl fmt::Display for Polygon<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        polyline(out, self.0).and_then(|()| out.write_char('z'))
    }
}

/// Formats path data: a move to the first point, and lines through the rest.
fn polyline(out: &mut fmt::Formatter<'_>, points: &[Vec3]) -> fmt::Result {
    let mut steps = ['M'].into_iter().chain(std::iter::repeat('L')).zip(points);
    steps.try_for_each(|(step, point)| write!(out, "{step}{:.1} {:.1}", point.x, point.y))
}

struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            // XML can't represent these characters, even escaped.
            '\0'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => {
                out.write_char(char::REPLACEMENT_CHARACTER)
            }
            _ => out.write_char(character),
        })
    }
}
