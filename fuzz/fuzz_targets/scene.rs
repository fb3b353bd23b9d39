//! A scene under any edits answers as its shapes do one by one, with no tree over them; and no ray
//! passes through a triangle that it plainly meets in `f64`.
#![no_main]

use std::collections::BTreeMap;

use trailcast::{
    Cast, Error, Geometry, Hit, HitBuffer, Hull, HullData, Mesh, Motion, Query, Ray, Scene,
    SceneSize, Shape, ShapeHandle, Transform, Vec3,
};
use trailcast_fuzz::{Dice, rubbish, world};

const SHAPES: usize = 24;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let dice = &mut Dice(bytes);
    let mut model = Model::new(dice);
    for _ in 0..100 {
        if dice.is_spent() {
            break;
        }
        match dice.below(8) {
            0..3 => model.put(dice),
            3 => model.remove(dice.below(32) as u32),
            4 => model.shift(dice),
            5 => model.scene.repair(dice.below(16)),
            _ => model.ask(dice),
        }
        assert_eq!(model.scene.validate(), Ok(()));
    }
});

struct Model {
    /// Where the shapes are, and how far they spread.
    place: (Vec3, f32),
    scene: Scene<Vec<u8>>,
    /// It has the same mesh and hull, and one shape at a time.
    alone: Scene<Vec<u8>>,
    assets: Vec<Geometry>,
    shapes: BTreeMap<u32, (ShapeHandle, Shape)>,
}

impl Model {
    fn new(dice: &mut Dice<'_>) -> Self {
        let reach = dice.pick(&[8.0, 0.008, 8000.0]);
        let place = (Vec3::splat(reach * dice.pick(&[0.0, 100.0])), reach);
        let level = world::level(&world::triangles(dice, 4, 0.5 * reach));
        let mesh: Mesh<Vec<u8>> =
            level.numbered_mesh(|data| data.compact(dice.flip())).expect("a sound mesh");
        let data = HullData::new(&level.vertices);
        let hull =
            Hull::build(&data, rubbish(data.storage_bytes()), &mut rubbish(data.scratch_bytes()))
                .ok();
        let size = SceneSize::new(SHAPES, 2, 1 << 14);
        let [(scene, assets), (alone, _)] = [(); 2].map(|()| {
            let mut scene = Scene::new(&size, rubbish(size.storage_bytes())).expect("room");
            let mut assets = vec![scene.add_mesh(&mesh).expect("room").into()];
            assets.extend(
                hull.iter().map(|hull| Geometry::from(scene.add_hull(hull).expect("room"))),
            );
            (scene, assets)
        });
        Self { place, scene, alone, assets, shapes: BTreeMap::new() }
    }

    fn transform(&self, dice: &mut Dice<'_>) -> Transform {
        let position = self.place.0 + dice.point(self.place.1);
        let transform = Transform::at(dice.or_wild_point(position));
        match dice.below(3) {
            0 => transform,
            1 => transform.with_rotation(dice.rotation()),
            _ => transform.with_rotation(dice.rotation()).with_scale(dice.point(2.0)),
        }
    }

    /// Adds a shape, or replaces the one that has its id. A failure must change nothing.
    fn put(&mut self, dice: &mut Dice<'_>) {
        let size = dice.point(0.25 * self.place.1).abs();
        let geometry = match dice.below(5) {
            0 => Geometry::sphere(dice.or_wild(size.x)),
            1 => Geometry::capsule(size.x, size.y),
            2 => Geometry::cuboid(size),
            _ => dice.pick(&self.assets),
        };
        let shape =
            Shape::new(dice.below(32) as u32, geometry).with_transform(self.transform(dice));
        let shape = shape.with_motion(dice.pick(&[Motion::Static, Motion::Dynamic]));
        let outcome = match self.shapes.get(&shape.id) {
            Some(&(handle, _)) => self.scene.replace_shape(handle, &shape).map(|()| handle),
            None => self.scene.add_shape(&shape),
        };
        match outcome {
            Ok(handle) => _ = self.shapes.insert(shape.id, (handle, shape)),
            Err(Error::Full { .. }) => assert_eq!(self.shapes.len(), SHAPES),
            Err(_) => assert!(self.alone.add_shape(&shape).is_err()),
        }
    }

    fn remove(&mut self, id: u32) {
        assert_eq!(self.scene.find_shape(id), self.shapes.get(&id).map(|&(handle, _)| handle));
        if let Some((handle, _)) = self.shapes.remove(&id) {
            assert_eq!(self.scene.remove_shape(handle).map(|shape| shape.id), Ok(id));
            assert_eq!(self.scene.remove_shape(handle), Err(Error::StaleHandle));
        }
    }

    fn shift(&mut self, dice: &mut Dice<'_>) {
        let place = dice.below(self.shapes.len());
        let to = self.transform(dice);
        if let Some((handle, shape)) = self.shapes.values_mut().nth(place)
            && self.scene.set_transform(*handle, to).is_ok()
        {
            shape.transform = to;
        }
    }

    fn ask(&mut self, dice: &mut Dice<'_>) {
        let query =
            Query::new().cull_back_faces(dice.flip()).depth(dice.flip()).sliding(dice.flip());
        let query = query.no_block(dice.flip());
        let capacity = dice.below(6);
        world::with_cast(dice, self.place, |cast| {
            let [mut found, mut expected] =
                [(); 2].map(|()| HitBuffer::new(vec![Hit::EMPTY; capacity]));
            self.scene.gather(cast, &query, &mut found);
            for (_, shape) in self.shapes.values() {
                let handle = self.alone.add_shape(shape).expect("a sound shape");
                self.alone.gather(cast, &query, &mut expected);
                self.alone.remove_shape(handle).expect("a live shape");
            }
            assert_eq!(summary(&found), summary(&expected));
            if let Cast::Ray(ray) = cast {
                self.check_no_leak(ray);
            }
        });
    }

    fn check_no_leak(&self, ray: &Ray) {
        let found = self.scene.raycast_block(ray, &Query::new());
        let is_near = |point: Vec3| point.distance(self.place.0) < 4.0 * self.place.1;
        let meshes =
            self.shapes.values().filter(|(_, shape)| matches!(shape.geometry, Geometry::Mesh(_)));
        let triangles =
            meshes.flat_map(|&(handle, _)| self.scene.triangles(handle).expect("a live shape"));
        let tame = triangles
            .filter(|corners| is_near(ray.origin()) && corners.iter().all(|&at| is_near(at)));
        let slack = 0.01 * f64::from(self.place.1);
        for distance in tame.filter_map(|corners| plain_crossing(ray, corners, slack)) {
            assert!(
                found.is_some_and(|hit| f64::from(hit.distance) <= distance + slack),
                "{found:?}"
            );
        }
    }
}

/// All of an answer but its handles, which differ from scene to scene.
fn summary(hits: &HitBuffer<Vec<Hit>>) -> impl PartialEq + std::fmt::Debug {
    let facts = |hit: &Hit| {
        assert!(
            hit.distance >= 0.0 && hit.position.is_finite() && hit.normal.is_finite(),
            "{hit:?}"
        );
        (hit.id, hit.triangle, hit.distance, hit.position, hit.normal, hit.depth)
    };
    (hits.block().map(facts), hits.touches().iter().map(facts).collect::<Vec<_>>(), hits.overflow())
}

/// Where a ray meets a triangle steeply, and over `slack` from its edges and from its own ends.
fn plain_crossing(ray: &Ray, corners: [Vec3; 3], slack: f64) -> Option<f64> {
    type Vector = [f64; 3];
    let wide = |vector: Vec3| vector.to_array().map(f64::from);
    let minus = |a: Vector, b: Vector| [0, 1, 2].map(|axis| a[axis] - b[axis]);
    let dot = |a: Vector, b: Vector| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let cross =
        |a: Vector, b: Vector| [(1, 2), (2, 0), (0, 1)].map(|(u, v)| a[u] * b[v] - a[v] * b[u]);
    let unit = |a: Vector| a.map(|part| part / dot(a, a).sqrt());

    let [a, b, c] = corners.map(|at| minus(wide(at), wide(ray.origin())));
    let direction = wide(ray.direction());
    let normal = unit(cross(minus(b, a), minus(c, a)));
    let distance = dot(a, normal) / dot(direction, normal);
    let point = direction.map(|part| part * distance);
    let is_inside = |[from, to]: [Vector; 2]| {
        dot(cross(unit(minus(to, from)), minus(point, from)), normal) > slack
    };
    let is_within = (slack..f64::from(ray.max_distance()) - slack).contains(&distance);
    let is_plain = is_within
        && dot(direction, normal).abs() > 0.1
        && [[a, b], [b, c], [c, a]].into_iter().all(is_inside);
    is_plain.then_some(distance)
}
