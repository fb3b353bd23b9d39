//! A scene query's result, drawn with the names of the objects that it hit.

use std::fmt;

use anyhow::Result;
use trailcast::{
    Cast, Filter, Hit, HitBuffer, Query, Scene,
    draw::{Label, QueryView},
};

use super::DrawList;
use trailcast_std::Level;

/// More labels than this would hide the image.
const MAX_LABELED_TOUCHES: usize = 12;

/// Its `Display` is the image's title.
pub(crate) struct QueryDrawing<'a> {
    level: &'a Level,
    cast: Cast<'a>,
    hits: &'a HitBuffer<Vec<Hit>>,
    labels: Vec<Label<'a>>,
}

impl<'a> QueryDrawing<'a> {
    pub(crate) fn new(level: &'a Level, cast: Cast<'a>, hits: &'a HitBuffer<Vec<Hit>>) -> Self {
        let mut named: Vec<&Hit> = hits.touches().iter().collect();
        named.dedup_by_key(|hit| hit.id);
        named.truncate(MAX_LABELED_TOUCHES);
        let label = |hit: &Hit| Label::new(hit.position, &level.objects[hit.id as usize].name);
        Self {
            level,
            cast,
            hits,
            labels: hits.block().into_iter().chain(named).map(label).collect(),
        }
    }

    /// Adds the cast, its hits and their labels. `with_nodes` adds the tree nodes that it visited.
    pub(crate) fn add_to<'s>(
        &'s self,
        list: &mut DrawList<'s>,
        (scene, query): (&'s Scene<Vec<u8>>, &'s Query<impl Filter>),
        with_nodes: bool,
    ) -> Result<()> {
        list.add(self.view().traced(scene, query).with_nodes(with_nodes))?;
        list.add(&self.labels[..])
    }

    /// The query's view. A cast that nothing blocks is drawn until it has left the level.
    pub(crate) fn view(&self) -> QueryView<'a> {
        let view = QueryView::new(self.cast, self.hits);
        let bounds = self.level.bounds();
        let ray = match self.cast {
            Cast::Ray(ray) => ray,
            Cast::Sweep(sweep) => sweep.path(),
            _ => return view,
        };
        let to_center = (bounds.center() - ray.origin()).dot(ray.direction()).max(0.0);
        view.with_max_length(to_center + 0.5 * bounds.size().length())
    }
}

impl fmt::Display for QueryDrawing<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.cast {
            Cast::Ray(_) => "ray",
            Cast::Sweep(_) => "sweep",
            _ => "overlap",
        };
        let count = self.hits.touches().len();
        write!(out, "{kind}: {count} {}", if count == 1 { "touch" } else { "touches" })?;
        if self.hits.overflow() {
            write!(out, ", and more that didn't fit")?;
        }
        match self.hits.block() {
            Some(Hit { id, distance, .. }) => write!(
                out,
                "; blocked by {} after {distance:.2}",
                self.level.objects[*id as usize].name
            ),
            None if kind == "overlap" => Ok(()),
            None => write!(out, "; no block"),
        }
    }
}
