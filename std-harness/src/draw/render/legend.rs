//! The words of a picture. Its legend is made from the colours that it has, so it can't list what
//! isn't there.

use std::collections::HashMap;

use trailcast::{
    Area,
    draw::{Color, Kind},
};

use super::prepare::Model;

/// What a picture says of itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caption {
    /// What it shows, at the top.
    pub title: String,
    /// Lines of small print under that.
    pub notes: Vec<String>,
    /// What colours other than the core's stand for.
    pub colors: Vec<(Color, &'static str)>,
}

impl Caption {
    /// A title alone.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) color: Color,
    pub(super) kind: Kind,
    pub(super) meaning: String,
}

pub(super) fn entries<'a>(
    models: impl Iterator<Item = &'a Model>,
    caption: &Caption,
) -> Vec<Entry> {
    let mut used = HashMap::<Color, (Color, Kind)>::new();
    // Of several uses, the one that takes the most room gives the sample.
    let rank =
        |&(color, kind): &(Color, Kind)| (kind == Kind::Triangles, kind == Kind::Lines, color.0[3]);
    for &sample in models.flat_map(|model| &model.colors) {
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
        used.get(&color.with_opacity(255)).map(|&(color, kind)| Entry { color, kind, meaning })
    };
    areas.chain(named).filter_map(entry).collect()
}
