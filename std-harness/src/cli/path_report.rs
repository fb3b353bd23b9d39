//! The report on a path that `path` and `demo` print.

use std::fmt;

use serde::Serialize;
use trailcast::{UpAxis, Vec3};
use trailcast_std::{OwnedPath, TakenLink};

use super::output::{number, vector};
use crate::paths::{LINK_KINDS, status_name};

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
    pub(super) fn new(path: &OwnedPath, up: UpAxis) -> Self {
        let report = |&TakenLink { link, ends: [from, to], .. }: &TakenLink| LinkReport {
            kind: LINK_KINDS.iter().find(|it| it.0 == link.kind()).map_or("unknown", |it| it.1),
            id: link.id,
            from: from.into(),
            to: to.into(),
            way: link.way(up).map(|way| way.map(Vec3::to_array)),
        };
        Self {
            status: status_name(path.status),
            length: path.length(),
            cost: path.cost,
            points: path.points.iter().map(|point| point.to_array()).collect(),
            links: path.links.iter().map(report).collect(),
            nodes: path.nodes,
        }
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
