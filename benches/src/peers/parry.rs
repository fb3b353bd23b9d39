//! Parry3d: conversions to its types, its queries, and a scene made of its `Bvh` and its shapes.

use std::hint::black_box;

use parry3d::{
    bounding_volume::Aabb,
    math::{Pose, Rotation, Vector},
    partitioning::{Bvh, BvhBuildStrategy, BvhNode, BvhWorkspace},
    query::{self, Ray, RayCast, ShapeCastOptions},
    shape::{Shape, SharedShape, TriMesh},
};
use trailcast::{Transform, Vec3};

use crate::{scene_description::SceneDescription, solids::Solid};

/// Converts a vector to parry's.
#[inline]
pub fn vector(ours: Vec3) -> Vector {
    Vector::from_array(ours.to_array())
}

/// Converts a transform to parry's pose, dropping the scale.
#[inline]
pub fn pose(ours: impl Into<Transform>) -> Pose {
    let ours = ours.into();
    Pose::from_parts(vector(ours.position), Rotation::from_array(ours.rotation.into()))
}

/// Makes parry's ray from an origin and a direction.
#[inline]
pub fn ray(&[origin, direction]: &[Vec3; 2]) -> Ray {
    Ray::new(vector(origin), vector(direction))
}

/// Builds parry's triangle mesh.
pub fn mesh(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> TriMesh {
    TriMesh::new(vertices.iter().copied().map(Vector::from_array).collect(), triangles.to_vec())
        .expect("a sound level")
}

/// The distance that `solid` sweeps before it hits `shape`.
#[inline]
pub fn sweep(
    (shape_pose, shape): (&Pose, &dyn Shape),
    solid: &Solid,
    &[start, direction]: &[Vec3; 2],
    range: f32,
) -> Option<f32> {
    // By default parry computes the depth of an initial overlap, which no other library here does.
    let options = ShapeCastOptions {
        compute_impact_geometry_on_penetration: false,
        ..ShapeCastOptions::with_max_time_of_impact(range)
    };
    let hit = query::cast_shapes(
        shape_pose,
        Vector::ZERO,
        shape,
        &pose(start),
        vector(direction),
        &*solid.parry_shape,
        options,
    );
    Some(black_box(hit).ok()??.time_of_impact)
}

/// Whether `solid` overlaps `shape`.
#[inline]
pub fn overlaps((shape_pose, shape): (&Pose, &dyn Shape), solid: &Solid, position: Vec3) -> bool {
    query::intersection_test(shape_pose, shape, &pose(position), &*solid.parry_shape)
        .is_ok_and(|test| test.intersecting)
}

/// The penetration depth of `solid` in `shape`.
#[inline]
pub fn depth(
    (shape_pose, shape): (&Pose, &dyn Shape),
    solid: &Solid,
    position: Vec3,
) -> Option<f32> {
    Some(
        -black_box(query::contact(shape_pose, shape, &pose(position), &*solid.parry_shape, 0.0))
            .ok()??
            .dist,
    )
}

/// Parry's shapes under one BVH, built by binning.
pub struct ParryScene {
    shapes: Vec<(Pose, SharedShape)>,
    tree: Bvh,
    workspace: BvhWorkspace,
}

impl ParryScene {
    /// Builds the scene that `description` lists.
    pub fn new(description: &SceneDescription) -> Self {
        let shapes: Vec<_> = description
            .solids
            .iter()
            .map(|(solid, transform)| (pose(*transform), solid.parry_shape.clone()))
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

    /// Sorts and counts the touches before the block. Shapes with even indices touch.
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

    /// The distance that `solid` sweeps before its first hit.
    pub fn sweep(
        &self,
        solid: &Solid,
        start @ &[position, direction]: &[Vec3; 2],
        range: f32,
    ) -> Option<f32> {
        let bounds = solid.parry_shape.compute_aabb(&pose(position));
        let ray = Ray::new(bounds.center(), vector(direction));
        let half = bounds.half_extents();
        let entry_distance = |node: &BvhNode, range| {
            Aabb::new(node.mins() - half, node.maxs() + half)
                .cast_local_ray(&ray, range, true)
                .unwrap_or(f32::MAX)
        };
        Some(
            self.tree
                .find_best(range, entry_distance, |index, range| {
                    sweep(self.shape(index), solid, start, range)
                })?
                .1,
        )
    }

    /// The number of shapes that `solid` overlaps.
    pub fn overlaps(&self, solid: &Solid, position: Vec3) -> usize {
        let bounds = solid.parry_shape.compute_aabb(&pose(position));
        self.tree
            .intersect_aabb(&bounds)
            .filter(|&index| overlaps(self.shape(index), solid, position))
            .count()
    }

    /// The sum of the penetration depths of `solid` in the shapes that it overlaps.
    pub fn depths(&self, solid: &Solid, position: Vec3) -> f32 {
        let bounds = solid.parry_shape.compute_aabb(&pose(position));
        self.tree
            .intersect_aabb(&bounds)
            .filter_map(|index| depth(self.shape(index), solid, position))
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

    /// One frame's update: gives the first shapes new transforms, refits the tree, and optimises it
    /// once.
    pub fn move_first_shapes(&mut self, transforms: impl Iterator<Item = Transform>) {
        for ((index, (shape_pose, shape)), transform) in (0..).zip(&mut self.shapes).zip(transforms)
        {
            *shape_pose = pose(transform);
            self.tree.insert_or_update_partially(shape.compute_aabb(shape_pose), index, 0.0);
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
