//! The true shortest paths on a navmesh's polygons, in 2D and in `f64`: Dijkstra's algorithm over
//! a visibility graph. Visibility passes only through portals, which keeps storeys apart.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
};

use trailcast::{NavFilter, NavPoint, PathStatus, PolygonRef, Vec3};
use trailcast_std::LoadedNavMesh;

use super::{all_polygons, find_path_with, length_2d};

/// A 2D point in subcells, so that every vertex is at whole numbers.
type Point2 = [f64; 2];

fn signed_area(a: Point2, b: Point2, c: Point2) -> f64 {
    (b[1] - a[1]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[1] - a[1])
}

fn distance(a: Point2, b: Point2) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

pub(crate) struct VisibilityGraph {
    subcell_size: f64,
    indices: HashMap<PolygonRef, usize>,
    /// For each polygon, its portals: the right and left ends, and the polygon beyond.
    portals: Vec<Vec<([Point2; 2], usize)>>,
    /// The graph's vertices: each end of a portal, once for each polygon that has the portal.
    vertices: Vec<(Point2, usize)>,
    /// For each polygon, its indices into `vertices`.
    polygon_vertices: Vec<Vec<usize>>,
    /// For each vertex, the vertices visible from it and their distances.
    visible: Vec<Vec<(usize, f64)>>,
}

impl VisibilityGraph {
    pub(crate) fn new(navmesh: &LoadedNavMesh) -> Self {
        let polygons = all_polygons(navmesh);
        // A tile's longer side has at most 2¹⁵ subcells, and a cell has a power of two.
        let cell_size = navmesh.grid().cell_size();
        let [width, depth] = navmesh.grid().tile_size();
        let tile_cells = (width.max(depth) / cell_size).round() as u32;
        let subcell_size =
            f64::from(cell_size) * f64::from(tile_cells.next_power_of_two()) / 32_768.0;
        let indices: HashMap<_, _> = polygons.iter().copied().zip(0..).collect();
        let mut graph = Self {
            subcell_size,
            indices,
            portals: vec![],
            vertices: vec![],
            polygon_vertices: vec![],
            visible: vec![],
        };
        for (index, &polygon) in polygons.iter().enumerate() {
            let mut portals = Vec::new();
            let add_portal = |segment: trailcast::Segment| {
                let ends = segment.ends.map(|end| graph.in_subcells(end).map(f64::round));
                portals.extend(segment.beyond.map(|beyond| (ends, graph.indices[&beyond])));
            };
            navmesh.navigator().segments(polygon, add_portal).unwrap();
            let first = graph.vertices.len();
            for end in portals.iter().flat_map(|(ends, _)| *ends) {
                if !graph.vertices[first..].contains(&(end, index)) {
                    graph.vertices.push((end, index));
                }
            }
            graph.polygon_vertices.push((first..graph.vertices.len()).collect());
            graph.portals.push(portals);
        }
        graph.visible = graph
            .vertices
            .iter()
            .map(|&(point, polygon)| graph.visible_vertices(point, polygon))
            .collect();
        graph
    }

    fn in_subcells(&self, point: Vec3) -> Point2 {
        [point.x, point.z].map(|at| f64::from(at) / self.subcell_size)
    }

    /// Whether rounding to `f32` has left a point on the inner side of all its polygon's portals.
    fn is_inside(&self, point: &NavPoint) -> bool {
        let portals = &self.portals[self.indices[&point.polygon]];
        portals.iter().all(|&([right, left], _)| {
            signed_area(self.in_subcells(point.position), right, left) > 8.0 * distance(right, left)
        })
    }

    /// Calls `visit` with each polygon that is partly visible from `eye`, and with a test of
    /// whether a point of that polygon is visible. `eye` lies in `eye_polygon`.
    fn visit_visible(
        &self,
        eye: Point2,
        eye_polygon: usize,
        mut visit: impl FnMut(usize, &dyn Fn(Point2) -> bool),
    ) {
        let mut cones = vec![(eye_polygon, None::<[Point2; 2]>)];
        while let Some((polygon, cone)) = cones.pop() {
            visit(polygon, &|point| {
                cone.is_none_or(|[right, left]| {
                    signed_area(eye, right, point) >= 0.0 && signed_area(eye, left, point) <= 0.0
                })
            });
            for &([mut right, mut left], beyond) in self.portals[polygon]
                .iter()
                .filter(|([right, left], _)| signed_area(eye, *right, *left) > 0.0)
            {
                if let Some([old_right, old_left]) = cone {
                    if signed_area(eye, old_right, left) <= 0.0
                        || signed_area(eye, old_left, right) >= 0.0
                    {
                        continue;
                    }
                    right =
                        if signed_area(eye, old_right, right) < 0.0 { old_right } else { right };
                    left = if signed_area(eye, old_left, left) > 0.0 { old_left } else { left };
                }
                cones.push((beyond, Some([right, left])));
            }
        }
    }

    fn visible_vertices(&self, eye: Point2, eye_polygon: usize) -> Vec<(usize, f64)> {
        let mut seen = Vec::new();
        self.visit_visible(eye, eye_polygon, |polygon, sees| {
            seen.extend(
                self.polygon_vertices[polygon]
                    .iter()
                    .filter(|&&vertex| sees(self.vertices[vertex].0)),
            );
        });
        // An eye at an end of a portal is also in the polygon beyond that portal.
        for (_, beyond) in self.portals[eye_polygon].iter().filter(|(ends, _)| ends.contains(&eye))
        {
            seen.extend(&self.polygon_vertices[*beyond]);
        }
        seen.sort_unstable();
        seen.dedup();
        seen.into_iter()
            .map(|vertex: usize| (vertex, distance(eye, self.vertices[vertex].0)))
            .collect()
    }

    /// The length of the shortest path to each goal, or infinity.
    pub(crate) fn lengths(&self, from: &NavPoint, goals: &[NavPoint]) -> Vec<f64> {
        let start = self.in_subcells(from.position);
        let eye_polygon = self.indices[&from.polygon];
        let mut costs = vec![f64::INFINITY; self.vertices.len()];
        let mut open: BinaryHeap<_> = self
            .visible_vertices(start, eye_polygon)
            .into_iter()
            .map(|(vertex, cost)| Reverse((cost.to_bits(), vertex)))
            .collect();
        let mut best = costs.clone();
        while let Some(Reverse((cost, vertex))) = open.pop() {
            if costs[vertex].is_infinite() {
                costs[vertex] = f64::from_bits(cost);
                for &(next, step) in &self.visible[vertex] {
                    if costs[vertex] + step < best[next] {
                        best[next] = costs[vertex] + step;
                        open.push(Reverse((best[next].to_bits(), next)));
                    }
                }
            }
        }
        let length_to = |goal: &NavPoint| {
            let end = self.in_subcells(goal.position);
            let polygon = self.indices[&goal.polygon];
            let mut least = self
                .visible_vertices(end, polygon)
                .iter()
                .map(|&(vertex, step)| costs[vertex] + step)
                .fold(f64::INFINITY, f64::min);
            self.visit_visible(end, polygon, |polygon, sees| {
                if polygon == eye_polygon && sees(start) {
                    least = distance(start, end);
                }
            });
            least * self.subcell_size
        };
        goals.iter().map(length_to).collect()
    }
}

/// The fractions by which paths between random points are longer than the shortest, sorted. Asserts
/// that no path is shorter, and that the navmesh and the graph agree on which pairs are reachable.
pub(crate) fn excess(navmesh: &LoadedNavMesh, starts: usize, goals_each: usize) -> Vec<f64> {
    excess_with(navmesh, (&(), 0.0), starts, goals_each)
}

/// As [`excess`], under a filter by which all of the navmesh's ground costs the same, and for the
/// paths of at least some length.
pub(crate) fn excess_with(
    navmesh: &LoadedNavMesh,
    (filter, least_length): (&dyn NavFilter, f64),
    starts: usize,
    goals_each: usize,
) -> Vec<f64> {
    let graph = VisibilityGraph::new(navmesh);
    let mut excess = Vec::new();
    let mut points = (0..)
        .map(|seed| navmesh.navigator().random_point(seed).unwrap())
        .filter(|point| graph.is_inside(point));
    for _ in 0..starts {
        let from = points.next().unwrap();
        let goals: Vec<NavPoint> = points.by_ref().take(goals_each).collect();
        for (goal, least) in goals.iter().zip(graph.lengths(&from, &goals)) {
            let route = find_path_with(navmesh, filter, from.position, goal.position);
            assert_eq!(
                route.status == PathStatus::Complete,
                least.is_finite(),
                "{from:?} to {goal:?}"
            );
            if least.is_finite() && least >= least_length {
                // Each point is rounded to `f32`, and each end to a thousandth of a cell.
                let rounding = 1e-3
                    + route
                        .points
                        .iter()
                        .map(|point| f64::from(2.0 * f32::EPSILON * point.length()))
                        .sum::<f64>();
                assert!(length_2d(&route.points) > least - rounding, "{route:?} is under {least}");
                excess.push((length_2d(&route.points) / least - 1.0).max(0.0));
            }
        }
    }
    excess.sort_by(f64::total_cmp);
    excess
}
