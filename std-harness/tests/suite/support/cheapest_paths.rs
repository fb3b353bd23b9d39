//! The cheapest paths on a navmesh's polygons, in 2D and in `f64`: Dijkstra's algorithm over a fine
//! lattice of points along every portal. Any two points of one polygon are joined, since it is
//! convex.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
};

use trailcast::{AreaFilter, NavFilter, NavPoint, PolygonRef, Vec3};
use trailcast_std::LoadedNavMesh;

use super::{all_polygons, length_2d};

pub(crate) struct Lattice {
    indices: HashMap<PolygonRef, usize>,
    /// For each polygon, its cost per unit and the points on its portals.
    polygons: Vec<(f64, Vec<usize>)>,
    /// Each point, and the polygons on its two sides.
    points: Vec<(Vec3, [usize; 2])>,
}

impl Lattice {
    /// No two neighbouring points of a portal are farther apart than `spacing`.
    pub(crate) fn new(navmesh: &LoadedNavMesh, filter: &AreaFilter, spacing: f32) -> Self {
        let navigator = navmesh.navigator();
        let references = all_polygons(navmesh);
        let indices: HashMap<_, _> = references.iter().copied().zip(0..).collect();
        let cost = |&polygon| f64::from(filter.cost(&navigator.ground(polygon).unwrap()));
        let mut polygons: Vec<_> = references.iter().map(|it| (cost(it), Vec::new())).collect();
        let mut points = Vec::new();
        for (own, &polygon) in references.iter().enumerate() {
            let add_portal = |segment: trailcast::Segment| {
                let Some(other) = segment.beyond.map(|it| indices[&it]).filter(|&it| it > own)
                else {
                    return;
                };
                let [right, left] = segment.ends;
                let steps = (right.distance(left) / spacing).ceil().max(1.0);
                for step in 0..=steps as u16 {
                    [own, other].into_iter().for_each(|side| polygons[side].1.push(points.len()));
                    points.push((right.lerp(left, f32::from(step) / steps), [own, other]));
                }
            };
            navigator.segments(polygon, add_portal).unwrap();
        }
        Self { indices, polygons, points }
    }

    /// The ways straight from a point of a polygon to each point on its portals, and their costs.
    fn steps(&self, from: Vec3, polygon: usize) -> impl Iterator<Item = (usize, f64)> {
        let (unit_cost, points) = &self.polygons[polygon];
        points.iter().map(move |&to| (to, unit_cost * length_2d(&[from, self.points[to].0])))
    }

    /// The cost of the cheapest path to each goal, or infinity.
    pub(crate) fn costs(&self, from: &NavPoint, goals: &[NavPoint]) -> Vec<f64> {
        let start = self.indices[&from.polygon];
        let mut costs = vec![f64::INFINITY; self.points.len()];
        let mut open = BinaryHeap::new();
        let mut reached = vec![(from.position, start, 0.0)];
        loop {
            for (position, polygon, cost) in reached.drain(..) {
                for (to, step) in self.steps(position, polygon) {
                    if cost + step < costs[to] {
                        costs[to] = cost + step;
                        open.push(Reverse((costs[to].to_bits(), to)));
                    }
                }
            }
            let Some(Reverse((bits, point))) = open.pop() else { break };
            if bits == costs[point].to_bits() {
                let (position, sides) = self.points[point];
                reached.extend(sides.map(|polygon| (position, polygon, costs[point])));
            }
        }
        let cost_to = |goal: &NavPoint| {
            let polygon = self.indices[&goal.polygon];
            let straight = self.polygons[polygon].0 * length_2d(&[from.position, goal.position]);
            let by_portals = self.steps(goal.position, polygon).map(|(to, step)| costs[to] + step);
            by_portals.fold(if polygon == start { straight } else { f64::INFINITY }, f64::min)
        };
        goals.iter().map(cost_to).collect()
    }
}
