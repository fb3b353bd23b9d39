//! A random scene of many solids, as a description from which each library builds its own scene.

use fastrand::Rng;
use trailcast::{
    Geometry, Motion, Rotation, Scene, SceneSize, Shape, ShapeHandle, Transform, Vec3,
};

use crate::{
    CacheAligned,
    solids::{Solid, SolidKind, random_direction},
};

/// Randomly rotated solids from 0.6 to 3 across, in a layer 30 high. Ten thousand cover 200 by 200.
pub struct SceneDescription {
    /// Each solid and its transform.
    pub solids: Vec<(Solid, Transform)>,
    /// The number of dynamic solids. They are the first tenth of the list.
    pub dynamic_count: usize,
    /// The size of the box that holds the solids' centres, from the origin.
    pub extent: Vec3,
}

impl SceneDescription {
    /// Generates `count` solids, cycling through `kinds`.
    pub fn new(count: usize, kinds: &[SolidKind]) -> Self {
        let rng = &mut Rng::with_seed(3);
        let side = 2.0 * (count as f32).sqrt();
        let mut description = Self {
            solids: Vec::new(),
            dynamic_count: count / 10,
            extent: Vec3::new(side, 30.0, side),
        };
        for &kind in kinds.iter().cycle().take(count) {
            let solid = Solid::new(kind, [(); 3].map(|()| 0.3 + 1.2 * rng.f32()).into(), rng);
            let rotation = Rotation::about(random_direction(rng), 6.3 * rng.f32());
            description.solids.push((
                solid,
                Transform::at(description.random_point(rng)).with_rotation(rotation),
            ));
        }
        description
    }

    /// A uniformly random point within the extent.
    pub fn random_point(&self, rng: &mut Rng) -> Vec3 {
        Vec3::from([(); 3].map(|()| rng.f32())) * self.extent
    }

    /// Loads Trailcast's scene in bulk, and returns it with each solid's handle.
    pub fn build_scene(&self) -> (Scene<CacheAligned>, Vec<ShapeHandle>) {
        let (mut scene, shapes) = self.empty_scene();
        scene.add_shapes(&shapes).expect("room");
        let handles = shapes.iter().filter_map(|shape| scene.find_shape(shape.id)).collect();
        (scene, handles)
    }

    /// Builds the same scene one shape at a time.
    pub fn grow_scene(&self) -> Scene<CacheAligned> {
        let (mut scene, shapes) = self.empty_scene();
        shapes.iter().for_each(|shape| _ = scene.add_shape(shape).expect("room"));
        scene
    }

    /// A scene that holds only the hulls, and the shapes that it has room for.
    fn empty_scene(&self) -> (Scene<CacheAligned>, Vec<Shape>) {
        let hulls = self.solids.iter().filter_map(|(solid, _)| solid.hull.as_ref());
        let size = SceneSize::new(
            self.solids.len(),
            hulls.clone().count(),
            hulls.map(|hull| hull.as_bytes().len()).sum(),
        );
        let mut scene = Scene::new(&size, CacheAligned::new(size.storage_bytes())).expect("room");
        let shape = |(id, (solid, transform)): (usize, &(Solid, Transform))| {
            let geometry = match (solid.kind, &solid.hull) {
                (_, Some(hull)) => scene.add_hull(hull).expect("room").into(),
                (SolidKind::Sphere, _) => Geometry::sphere(solid.size.x),
                (SolidKind::Capsule, _) => Geometry::capsule(solid.size.x, solid.size.y),
                _ => Geometry::cuboid(solid.size),
            };
            let motion = if id < self.dynamic_count { Motion::Dynamic } else { Motion::Static };
            Shape::new(id as u32, geometry).with_transform(*transform).with_motion(motion)
        };
        let shapes = self.solids.iter().enumerate().map(shape).collect();
        (scene, shapes)
    }
}
