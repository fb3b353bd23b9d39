//! A scene of many solids, as a list from which each entrant makes its own.

use fastrand::Rng;
use trailcast::{
    Geometry, Motion, Rotation, Scene, SceneSize, Shape, ShapeHandle, Transform, Vec3,
};

use crate::{
    Lines,
    solids::{Kind, Solid, direction},
};

/// Solids from 0.6 to 3 across, turned every way, in a layer 30 high. Ten thousand take 200 by 200.
pub struct Crowd {
    /// Each solid, and its place.
    pub solids: Vec<(Solid, Transform)>,
    /// How many of the first are dynamic: a tenth.
    pub moving: usize,
    /// The size of the space that they are in.
    pub extent: Vec3,
}

impl Crowd {
    /// So many solids, of these kinds in turn.
    pub fn new(count: usize, kinds: &[Kind]) -> Self {
        let random = &mut Rng::with_seed(3);
        let side = 2.0 * (count as f32).sqrt();
        let mut crowd =
            Self { solids: Vec::new(), moving: count / 10, extent: Vec3::new(side, 30.0, side) };
        for &kind in kinds.iter().cycle().take(count) {
            let solid = Solid::new(kind, [(); 3].map(|()| 0.3 + 1.2 * random.f32()).into(), random);
            let rotation = Rotation::about(direction(random), 6.3 * random.f32());
            crowd
                .solids
                .push((solid, Transform::at(crowd.somewhere(random)).with_rotation(rotation)));
        }
        crowd
    }

    /// A random point of its space.
    pub fn somewhere(&self, random: &mut Rng) -> Vec3 {
        Vec3::from([(); 3].map(|()| random.f32())) * self.extent
    }

    /// Ours, repaired as the manual advises after loading, and each solid's handle.
    pub fn scene(&self) -> (Scene<Lines>, Vec<ShapeHandle>) {
        let hulls = self.solids.iter().filter_map(|(solid, _)| solid.hull.as_ref());
        let size = SceneSize::new(
            self.solids.len(),
            hulls.clone().count(),
            hulls.map(|hull| hull.as_bytes().len()).sum(),
        );
        let mut scene = Scene::new(&size, Lines::new(size.storage_bytes())).expect("room");
        let add = |(id, (solid, transform)): (usize, &(Solid, Transform))| {
            let geometry = match (solid.kind, &solid.hull) {
                (_, Some(hull)) => scene.add_hull(hull).expect("room").into(),
                (Kind::Sphere, _) => Geometry::sphere(solid.size.x),
                (Kind::Capsule, _) => Geometry::capsule(solid.size.x, solid.size.y),
                _ => Geometry::cuboid(solid.size),
            };
            let motion = if id < self.moving { Motion::Dynamic } else { Motion::Static };
            scene
                .add_shape(
                    &Shape::new(id as u32, geometry).with_transform(*transform).with_motion(motion),
                )
                .expect("room")
        };
        let handles = self.solids.iter().enumerate().map(add).collect();
        scene.repair(self.solids.len() / 10);
        (scene, handles)
    }
}
