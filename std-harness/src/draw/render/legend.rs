//! An image's caption and legend. The legend is built from the colours that were drawn, so it never
//! lists one that is absent.

use std::collections::HashMap;

use trailcast::{
    Area,
    draw::{Color, Kind},
};

use super::draw_call::DrawCall;

/// The text that goes with an image.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caption {
    /// The title, at the top.
    pub title: String,
    /// Lines of text under the title.
    pub notes: Vec<String>,
    /// Legend entries for colours outside the core's palette.
    pub colors: Vec<(Color, &'static str)>,
}

impl Caption {
    /// A caption with only a title.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug)]
pub(super) struct LegendEntry {
    pub(super) color: Color,
    pub(super) kind: Kind,
    pub(super) meaning: String,
}

pub(super) fn entries<'a>(
    draw_calls: impl Iterator<Item = &'a DrawCall>,
    caption: &Caption,
) -> Vec<LegendEntry> {
    let mut used = HashMap::<Color, (Color, Kind)>::new();
    // If several kinds of primitive use a colour, the largest kind gives the legend's swatch.
    let rank =
        |&(color, kind): &(Color, Kind)| (kind == Kind::Triangles, kind == Kind::Lines, color.0[3]);
    for &sample in draw_calls.flat_map(|draw_call| &draw_call.colors) {
        let best = used.entry(sample.0.with_opacity(255)).or_insert(sample);
        *best = std::cmp::max_by_key(*best, sample, rank);
    }
    let areas = (0..).map_while(|id| Area::new(id).ok()).map(|area| {
        (
            Color::of_area(area),
            if area == Area::GROUND { "navmesh".into() } else { format!("area {}", area.id()) },
        )
    });
    let named = Color::LEGEND
        .iter()
        .chain(&caption.colors)
        .map(|&(color, meaning)| (color, meaning.into()));
    let entry = |(color, meaning): (Color, String)| {
        used.get(&color.with_opacity(255)).map(|&(color, kind)| LegendEntry {
            color,
            kind,
            meaning,
        })
    };
    areas.chain(named).filter_map(entry).collect()
}
