//! The report on a path that `path` and `demo` print.

use std::fmt;

use serde::Serialize;
use trailcast::{Path, PathQuery, Result, Vec3};

use super::output::{number, vector};
use crate::navmesh::{LINK_KINDS, PathFinder, TakenLink, status_name};

#[derive(Serialize)]
pub(super) struct PathReport {
    pub(super) status: &'static str,
    pub(super) length: f32,
    pub(super) cost: f32,
    pub(super) points: Vec<[f32; 3]>,
    links: Vec<LinkReport>,
    pub(super) nodes: usize,
}

#[derive(Serialize)]
struct LinkReport {
    kind: &'static str,
    id: u32,
    from: [f32; 3],
    to: [f32; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    way: Option<[[f32; 3]; 4]>,
}

impl PathReport {
    pub(super) fn new(path: &Path<'_>) -> Self {
        Self {
            status: status_name(path.status),
            length: path.length(),
            cost: path.cost,
            points: path.points.iter().map(|point| point.to_array()).collect(),
            links: Vec::new(),
            nodes: path.nodes,
        }
    }

    /// Finds a path, and reports it with the links that it takes.
    pub(super) fn find(finder: &mut PathFinder<'_>, query: &PathQuery) -> Result<Self> {
        let up = finder.navmesh.grid().up();
        let report = |&TakenLink { link, ends: [from, to] }: &TakenLink| LinkReport {
            kind: LINK_KINDS.iter().find(|it| it.0 == link.kind()).map_or("unknown", |it| it.1),
            id: link.id,
            from: from.into(),
            to: to.into(),
            way: link.way(up).map(|way| way.map(Vec3::to_array)),
        };
        let links = finder.links_taken(query)?.iter().map(report).collect();
        Ok(Self { links, ..Self::new(&finder.find(query)?) })
    }
}

impl fmt::Display for PathReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [length, cost] = [self.length, self.cost].map(|value| number(value.into()));
        let Self { status, points, links, .. } = self;
        writeln!(out, "{status}: length {length}, {} points, cost {cost}", points.len())?;
        points.iter().try_for_each(|&point| writeln!(out, "  {}", vector(point)))?;
        let mut generated = links.iter().filter(|link| link.way.is_some());
        generated.try_for_each(|LinkReport { kind, from, to, .. }| {
            writeln!(out, "{kind} from {} to {}", vector(*from), vector(*to))
        })
    }
}
