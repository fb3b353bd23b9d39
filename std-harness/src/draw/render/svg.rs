//! A picture as SVG: faces and lines as paths, and words as text.

use std::fmt::{
    Write, {self},
};

use trailcast::{Vec3, draw::Color};

use super::{
    canvas::{FAINT, OUTLINE, opacity},
    clip::Polygon,
    image::{BACKGROUND, packed},
    overlay::{LETTER, Mark},
    screen::Face,
    visible,
    work::Work,
};

pub(super) fn write(work: &Work) -> Result<String, fmt::Error> {
    let [width, height] = work.image.size;
    let mut svg = String::new();
    writeln!(
        svg,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">"#
    )?;
    writeln!(svg, r##"<rect width="{width}" height="{height}" fill="#{BACKGROUND:06x}"/>"##)?;
    let scale = width as f32 / work.canvas.size[0] as f32;
    writeln!(
        svg,
        r#"<g transform="scale({scale})" stroke-linecap="round" stroke-linejoin="round">"#
    )?;
    let seen = visible::faces(work);
    let (opaque, translucent) =
        seen.split_at(seen.partition_point(|(face, _)| opacity(face.color) == 1.0));
    faces(&mut svg, opaque)?;
    write!(
        svg,
        r#"<path fill="none"{} stroke-width="{}" d=""#,
        Paint("stroke", OUTLINE),
        1.0 / scale
    )?;
    visible::outlines(work).try_for_each(|ends| write!(svg, "{}", Points(&ends)))?;
    writeln!(svg, r#""/>"#)?;
    faces(&mut svg, translucent)?;
    strokes(&mut svg, work)?;
    writeln!(svg, "</g>")?;
    writeln!(svg, r#"<g font-family="monospace" font-size="12" xml:space="preserve">"#)?;
    work.overlay.marks.iter().try_for_each(|mark| overlay(&mut svg, mark))?;
    writeln!(svg, "</g>\n</svg>")?;
    Ok(svg)
}

/// Faces of one colour in a row share a path, so that no seam shows between them. For those that
/// don't, opaque ones have a hairline.
fn faces(svg: &mut String, faces: &[(&Face, Vec<Polygon>)]) -> fmt::Result {
    for run in faces.chunk_by(|(left, _), (right, _)| left.color == right.color) {
        let color = run[0].0.color;
        write!(svg, "<path{}", Paint("fill", color))?;
        if opacity(color) == 1.0 {
            write!(svg, "{}", Paint("stroke", color))?;
        }
        write!(svg, r#" d=""#)?;
        run.iter()
            .flat_map(|(_, parts)| parts)
            .try_for_each(|part| write!(svg, "{}z", Points(part)))?;
        writeln!(svg, r#""/>"#)?;
    }
    Ok(())
}

fn strokes(svg: &mut String, work: &Work) -> fmt::Result {
    let runs = work.screen.strokes.chunk_by(|left, right| {
        (left.color, left.radius, left.shows_through)
            == (right.color, right.radius, right.shows_through)
    });
    for run in runs {
        let look = run[0];
        let mut paths = [String::new(), String::new()];
        for (ends, is_seen) in run.iter().flat_map(|stroke| visible::stretches(work, stroke)) {
            if is_seen || look.shows_through {
                write!(paths[usize::from(is_seen)], "{}", Points(&ends))?;
            }
        }
        let faint = look.color.with_opacity((f32::from(look.color.0[3]) * FAINT) as u8);
        for (path, color) in
            paths.iter().zip([faint, look.color]).filter(|(path, _)| !path.is_empty())
        {
            let paint = Paint("stroke", color);
            let width = 2.0 * look.radius;
            writeln!(svg, r#"<path fill="none"{paint} stroke-width="{width}" d="{path}"/>"#)?;
        }
    }
    Ok(())
}

fn overlay(svg: &mut String, mark: &Mark) -> fmt::Result {
    match mark {
        &Mark::Patch([x, y], [width, height], rounding, color) => {
            let paint = Paint("fill", color);
            writeln!(
                svg,
                r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{rounding}"{paint}/>"#
            )
        }
        Mark::Text([x, y], text, color) => {
            let baseline = y + 12;
            let paint = Paint("fill", *color);
            let length = text.chars().count() * LETTER[0] as usize;
            writeln!(
                svg,
                r#"<text x="{x}" y="{baseline}" textLength="{length}"{paint}>{}</text>"#,
                Escaped(text)
            )
        }
    }
}

/// A fill's or a stroke's attributes.
struct Paint(&'static str, Color);

impl fmt::Display for Paint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(part, color) = *self;
        write!(out, r##" {part}="#{:06x}""##, packed(color))?;
        if opacity(color) < 1.0 {
            write!(out, r#" {part}-opacity="{:.2}""#, opacity(color))
        } else {
            Ok(())
        }
    }
}

/// A move to the first point, and lines through the rest.
struct Points<'a>(&'a [Vec3]);

impl fmt::Display for Points<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut steps = ['M'].into_iter().chain(std::iter::repeat('L')).zip(self.0);
        steps.try_for_each(|(step, point)| write!(out, "{step}{:.1} {:.1}", point.x, point.y))
    }
}

struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            // XML has no way to write these.
            '\0'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => {
                out.write_char(char::REPLACEMENT_CHARACTER)
            }
            _ => out.write_char(letter),
        })
    }
}
