//! The true shortest paths on a navmesh's polygons, on the ground plane and in `f64`: Dijkstra over
//! the graph of which vertices see which. Storeys are kept apart by looking through openings.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
};

use trailcast::{NavPoint, PathStatus, PolygonRef, Vec3};
use trailcast_harness::navmesh::LoadedNavMesh;

use super::{all_polygons, plan_length, route};

/// In cells, so that every vertex is at whole numbers.
type Point = [f64; 2];

fn turn(a: Point, b: Point, c: Point) -> f64 {
    (b[1] - a[1]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[1] - a[1])
}

fn distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

pub(crate) struct Shortest {
    cell: f64,
    indices: HashMap<PolygonRef, usize>,
    /// By polygon: each opening's right and left ends, and the polygon beyond.
    openings: Vec<Vec<([Point; 2], usize)>>,
    /// An end of an opening, once for each polygon that it is in.
    posts: Vec<(Point, usize)>,
    posts_of: Vec<Vec<usize>>,
    sights: Vec<Vec<(usize, f64)>>,
}

impl Shortest {
    pub(crate) fn new(navmesh: &LoadedNavMesh) -> Self {
        let polygons = all_polygons(navmesh);
        let cell = f64::from(navmesh.grid().cell_size());
        let indices: HashMap<_, _> = polygons.iter().copied().zip(0..).collect();
        let mut this = Self {
            cell,
            indices,
            openings: vec![],
            posts: vec![],
            posts_of: vec![],
            sights: vec![],
        };
        for (index, &polygon) in polygons.iter().enumerate() {
            let mut openings = Vec::new();
            let note = |segment: trailcast::Segment| {
                let ends = segment.ends.map(|end| this.in_cells(end).map(f64::round));
                openings.extend(segment.beyond.map(|beyond| (ends, this.indices[&beyond])));
            };
            navmesh.navigator().segments(polygon, note).unwrap();
            let first = this.posts.len();
            for end in openings.iter().flat_map(|(ends, _)| *ends) {
                if !this.posts[first..].contains(&(end, index)) {
                    this.posts.push((end, index));
                }
            }
            this.posts_of.push((first..this.posts.len()).collect());
            this.openings.push(openings);
        }
        this.sights =
            this.posts.iter().map(|&(point, polygon)| this.posts_seen(point, polygon)).collect();
        this
    }

    fn in_cells(&self, point: Vec3) -> Point {
        [point.x, point.z].map(|at| f64::from(at) / self.cell)
    }

    /// Whether rounding to `f32` has left a point on its own side of its polygon's openings.
    fn is_inside(&self, point: &NavPoint) -> bool {
        let openings = &self.openings[self.indices[&point.polygon]];
        openings.iter().all(|&([right, left], _)| {
            turn(self.in_cells(point.position), right, left) > 0.01 * distance(right, left)
        })
    }

    /// Calls `visit` with each polygon that can be seen into from `eye`, and a test of its points.
    fn look(&self, eye: Point, home: usize, mut visit: impl FnMut(usize, &dyn Fn(Point) -> bool)) {
        let mut cones = vec![(home, None::<[Point; 2]>)];
        while let Some((polygon, cone)) = cones.pop() {
            visit(polygon, &|point| {
                cone.is_none_or(|[right, left]| {
                    turn(eye, right, point) >= 0.0 && turn(eye, left, point) <= 0.0
                })
            });
            for &([mut right, mut left], beyond) in self.openings[polygon]
                .iter()
                .filter(|([right, left], _)| turn(eye, *right, *left) > 0.0)
            {
                if let Some([old_right, old_left]) = cone {
                    if turn(eye, old_right, left) <= 0.0 || turn(eye, old_left, right) >= 0.0 {
                        continue;
                    }
                    right = if turn(eye, old_right, right) < 0.0 { old_right } else { right };
                    left = if turn(eye, old_left, left) > 0.0 { old_left } else { left };
                }
                cones.push((beyond, Some([right, left])));
            }
        }
    }

    fn posts_seen(&self, eye: Point, home: usize) -> Vec<(usize, f64)> {
        let mut seen = Vec::new();
        self.look(eye, home, |polygon, sees| {
            seen.extend(self.posts_of[polygon].iter().filter(|&&post| sees(self.posts[post].0)));
        });
        // An eye on an opening is in the polygon beyond it too.
        for (_, beyond) in self.openings[home].iter().filter(|(ends, _)| ends.contains(&eye)) {
            seen.extend(&self.posts_of[*beyond]);
        }
        seen.sort_unstable();
        seen.dedup();
        seen.into_iter().map(|post: usize| (post, distance(eye, self.posts[post].0))).collect()
    }

    /// The length of the shortest path to each goal, or infinity.
    pub(crate) fn lengths(&self, from: &NavPoint, goals: &[NavPoint]) -> Vec<f64> {
        let start = self.in_cells(from.position);
        let home = self.indices[&from.polygon];
        let mut costs = vec![f64::INFINITY; self.posts.len()];
        let mut open: BinaryHeap<_> = self
            .posts_seen(start, home)
            .into_iter()
            .map(|(post, cost)| Reverse((cost.to_bits(), post)))
            .collect();
        let mut best = costs.clone();
        while let Some(Reverse((cost, post))) = open.pop() {
            if costs[post].is_infinite() {
                costs[post] = f64::from_bits(cost);
                for &(next, step) in &self.sights[post] {
                    if costs[post] + step < best[next] {
                        best[next] = costs[post] + step;
                        open.push(Reverse((best[next].to_bits(), next)));
                    }
                }
            }
        }
        let length_to = |goal: &NavPoint| {
            let end = self.in_cells(goal.position);
            let polygon = self.indices[&goal.polygon];
            let mut least = self
                .posts_seen(end, polygon)
                .iter()
                .map(|&(post, step)| costs[post] + step)
                .fold(f64::INFINITY, f64::min);
            self.look(end, polygon, |polygon, sees| {
                if polygon == home && sees(start) {
                    least = distance(start, end);
                }
            });
            least * self.cell
        };
        goals.iter().map(length_to).collect()
    }
}

/// By what fraction the paths between random points are longer than the shortest, in order. It also
/// checks that none is shorter, and that just the same pairs are reachable.
pub(crate) fn excess(navmesh: &LoadedNavMesh, starts: usize, goals_each: usize) -> Vec<f64> {
    let shortest = Shortest::new(navmesh);
    let mut excess = Vec::new();
    let mut points = (0..)
        .map(|seed| navmesh.navigator().random_point(seed).unwrap())
        .filter(|point| shortest.is_inside(point));
    for _ in 0..starts {
        let from = points.next().unwrap();
        let goals: Vec<NavPoint> = points.by_ref().take(goals_each).collect();
        for (goal, least) in goals.iter().zip(shortest.lengths(&from, &goals)) {
            let route = route(navmesh, from.position, goal.position);
            assert_eq!(
                route.status == PathStatus::Complete,
                least.is_finite(),
                "{from:?} to {goal:?}"
            );
            if least.is_finite() {
                // Each point is rounded to `f32`, and each end to a thousandth of a cell.
                let rounding = 1e-3
                    + route
                        .points
                        .iter()
                        .map(|point| f64::from(2.0 * f32::EPSILON * point.length()))
                        .sum::<f64>();
                assert!(
                    plan_length(&route.points) > least - rounding,
                    "{route:?} is under {least}"
                );
                excess.push((plan_length(&route.points) / least - 1.0).max(0.0));
            }
        }
    }
    excess.sort_by(f64::total_cmp);
    excess
}
