//! A navmesh's guide: its blocks, their gates, and the edges between those.

use super::{AnyNavMesh, lift};
use crate::{
    draw::{Color, Extract, Extractor, Style},
    math::Vec3,
    memory::Storage,
    nav::NavMesh,
};

/// The [guide](crate::NavMeshSize::with_guide) that a navmesh uses, if any. Each block is outlined
/// at the mean height of its gates, in a colour that says whether it awaits repair.
#[derive(Clone, Copy)]
#[must_use]
pub struct GuideView<'a> {
    navmesh: &'a dyn AnyNavMesh,
    has_edges: bool,
}

impl<'a> GuideView<'a> {
    /// The blocks, the gates and the edges.
    pub fn new(navmesh: &'a NavMesh<impl Storage, impl Storage>) -> Self {
        Self { navmesh, has_edges: true }
    }

    /// Sets whether a line joins each two gates that a block has a way between.
    pub const fn with_edges(self, on: bool) -> Self {
        Self { has_edges: on, ..self }
    }
}

impl Extract for GuideView<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        let navmesh = self.navmesh.get();
        let grid = navmesh.grid();
        out.with_transform(lift(grid, 1.5), |out| {
            out.lines(Style::new(1.0).showing_through(), |writer| {
                navmesh.for_each_gate(|gate, others| {
                    let others = others.filter(|_| self.has_edges);
                    others.for_each(|other| writer.add([gate, other], Color::GUIDE_EDGE));
                });
            });
            out.lines(Style::new(2.5).showing_through(), |writer| {
                navmesh.for_each_guide_block(|bounds, is_stale| {
                    let (low, high) = (bounds.min, bounds.max);
                    let corners =
                        [low, Vec3 { z: high.z, ..low }, high, Vec3 { x: high.x, ..low }, low];
                    let color = if is_stale { Color::STALE_BLOCK } else { Color::GUIDE_BLOCK };
                    writer.add_strip(corners.map(|corner| grid.up().to_world(corner)), color);
                });
            });
            out.points(Style::new(7.0).showing_through(), |writer| {
                navmesh.for_each_gate(|gate, _| writer.add([gate], Color::GATE));
            });
        });
    }
}
