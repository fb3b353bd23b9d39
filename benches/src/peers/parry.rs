//! Parry3d: its types from ours, and a scene made of its `Bvh` and its shapes.

use std::hint::black_box;

use parry3d::{
    bounding_volume::Aabb,
    math::{Pose, Rotation, Vector},
    partitioning::{Bvh, BvhBuildStrategy, BvhNode, BvhWorkspace},
    query::{
        Ray, RayCast, ShapeCastOptions, {self},
    },
    shape::{Shape, SharedShape, TriMesh},
};
use trailcast::{Transform, Vec3};

use crate::{crowd::Crowd, solids::Solid};

/// Its vector.
#[inline]
pub fn vector(ours: Vec3) -> Vector {
    Vector::from_array(ours.to_array())
}

/// Its pose, which has no scale.
#[inline]
pub fn pose(ours: impl Into<Transform>) -> Pose {
    let ours = ours.into();
    Pose::from_parts(vector(ours.position), Rotation::from_array(ours.rotation.into()))
}

/// Its ray, from an origin and a direction.
#[inline]
pub fn ray(&[origin, direction]: &[Vec3; 2]) -> Ray {
    Ray::new(vector(origin), vector(direction))
}

/// Its mesh.
pub fn mesh(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> TriMesh {
    TriMesh::new(vertices.iter().copied().map(Vector::from_array).collect(), triangles.to_vec())
        .expect("a sound level")
}

/// How far a solid gets before it meets a shape.
#[inline]
pub fn sweep(
    (place, shape): (&Pose, &dyn Shape),
    solid: &Solid,
    &[start, direction]: &[Vec3; 2],
    range: f32,
) -> Option<f32> {
    // It would otherwise work out the depth of a start in overlap, which no other entrant does.
    let options = ShapeCastOptions {
        compute_impact_geometry_on_penetration: false,
        ..ShapeCastOptions::with_max_time_of_impact(range)
    };
    let hit = query::cast_shapes(
        place,
        Vector::ZERO,
        shape,
        &pose(start),
        vector(direction),
        &*solid.theirs,
        options,
    );
    Some(black_box(hit).ok()??.time_of_impact)
}

/// Whether a solid meets a shape.
#[inline]
pub fn overlaps((place, shape): (&Pose, &dyn Shape), solid: &Solid, at: Vec3) -> bool {
    query::intersection_test(place, shape, &pose(at), &*solid.theirs)
        .is_ok_and(|test| test.intersecting)
}

/// How deep a solid is in a shape.
#[inline]
pub fn depth((place, shape): (&Pose, &dyn Shape), solid: &Solid, at: Vec3) -> Option<f32> {
    Some(-black_box(query::contact(place, shape, &pose(at), &*solid.theirs, 0.0)).ok()??.dist)
}

/// Shapes under one binned tree.
pub struct Scene {
    shapes: Vec<(Pose, SharedShape)>,
    tree: Bvh,
    workspace: BvhWorkspace,
}

impl Scene {
    /// Builds it.
    pub fn new(crowd: &Crowd) -> Self {
        let shapes: Vec<_> = crowd
            .solids
            .iter()
            .map(|(solid, place)| (pose(*place), solid.theirs.clone()))
            .collect();
        let boxes: Vec<Aabb> =
            shapes.iter().map(|(pose, shape)| shape.compute_aabb(pose)).collect();
        Self {
            shapes,
            tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes),
            workspace: BvhWorkspace::default(),
        }
    }

    /// The distance to the nearest hit.
    pub fn raycast(&self, start: &[Vec3; 2], range: f32) -> Option<f32> {
        let ray = ray(start);
        Some(self.tree.cast_ray(&ray, range, |index, range| self.hit(index, &ray, range))?.1)
    }

    /// Counts and sorts the touches before the block, when the shapes in even places touch.
    pub fn touches(&self, start: &[Vec3; 2], range: f32, touches: &mut Vec<f32>) -> usize {
        let ray = ray(start);
        touches.clear();
        let touches = std::cell::RefCell::new(touches);
        let block = self.tree.cast_ray(&ray, range, |index, range| {
            let distance = self.hit(index, &ray, range)?;
            touches.borrow_mut().extend(index.is_multiple_of(2).then_some(distance));
            (index % 2 == 1).then_some(distance)
        });
        let touches = touches.into_inner();
        touches.retain(|&distance| block.is_none_or(|(_, block)| distance <= block));
        touches.sort_unstable_by(f32::total_cmp);
        touches.len()
    }

    /// How far a solid gets.
    pub fn sweep(
        &self,
        solid: &Solid,
        start @ &[at, direction]: &[Vec3; 2],
        range: f32,
    ) -> Option<f32> {
        let own = solid.theirs.compute_aabb(&pose(at));
        let ray = Ray::new(own.center(), vector(direction));
        let half = own.half_extents();
        let reach = |node: &BvhNode, range| {
            Aabb::new(node.mins() - half, node.maxs() + half)
                .cast_local_ray(&ray, range, true)
                .unwrap_or(f32::MAX)
        };
        Some(
            self.tree
                .find_best(range, reach, |index, range| {
                    sweep(self.shape(index), solid, start, range)
                })?
                .1,
        )
    }

    /// How many shapes a solid meets.
    pub fn overlaps(&self, solid: &Solid, at: Vec3) -> usize {
        let bounds = solid.theirs.compute_aabb(&pose(at));
        self.tree
            .intersect_aabb(&bounds)
            .filter(|&index| overlaps(self.shape(index), solid, at))
            .count()
    }

    /// The sum of a solid's depths in them.
    pub fn depths(&self, solid: &Solid, at: Vec3) -> f32 {
        let bounds = solid.theirs.compute_aabb(&pose(at));
        self.tree
            .intersect_aabb(&bounds)
            .filter_map(|index| depth(self.shape(index), solid, at))
            .sum()
    }

    /// The distance to the nearest shape.
    pub fn distance(&self, point: Vec3, range: f32) -> Option<f32> {
        let project = |index: u32, _| {
            let (pose, shape) = self.shape(index);
            Some(shape.project_point(pose, vector(point), true))
        };
        Some(black_box(self.tree.project_point(vector(point), range, project))?.1.0)
    }

    /// A frame: moves the first shapes, refits, and optimises once.
    pub fn move_first(&mut self, places: impl Iterator<Item = Transform>) {
        for ((index, (own, shape)), place) in (0..).zip(&mut self.shapes).zip(places) {
            *own = pose(place);
            self.tree.insert_or_update_partially(shape.compute_aabb(own), index, 0.0);
        }
        self.tree.refit(&mut self.workspace);
        self.tree.optimize_incremental(&mut self.workspace);
    }

    #[inline]
    fn shape(&self, index: u32) -> (&Pose, &dyn Shape) {
        let (pose, shape) = &self.shapes[index as usize];
        (pose, &**shape)
    }

    #[inline]
    fn hit(&self, index: u32, ray: &Ray, range: f32) -> Option<f32> {
        let (pose, shape) = self.shape(index);
        Some(
            black_box(&shape.cast_ray_and_get_normal(pose, ray, range, true))
                .as_ref()?
                .time_of_impact,
        )
    }
}
