//! After any edits, a scene's answers equal those of testing its shapes one by one. No ray leaks
//! through a triangle that it clearly hits in `f64`, and a batch of rays equals single rays.
#![no_main]

use std::collections::BTreeMap;

use trailcast::{
    Cast, Error, Geometry, Hit, HitBuffer, Hull, HullData, Mesh, Motion, Query, Ray, Response,
    Scene, SceneSize, Shape, ShapeHandle, Transform, Vec3,
};
use trailcast_fuzz::{FuzzInput, dirty_buffer, generate};

const MAX_SHAPES: usize = 24;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut FuzzInput(bytes);
    let mut model = Model::new(input);
    for _ in 0..100 {
        if input.is_exhausted() {
            break;
        }
        match input.below(11) {
            0..3 => model.add_or_replace(input),
            3 => model.remove(input.below(32) as u32),
            4 => model.move_shape(input),
            5 => model.scene.repair(input.below(16)),
            6..8 => model.check_query(input),
            8 => model.add_in_bulk(input),
            9 => model.scene.rebuild_tree(),
            _ => model.check_batch(input),
        }
        assert_eq!(model.scene.validate(), Ok(()));
    }
});

/// The scene under test, and what it should hold.
struct Model {
    /// The centre of the region that the shapes are in, and its half extent.
    region: (Vec3, f32),
    scene: Scene<Vec<u8>>,
    /// A scene with the same mesh and hull, which holds one shape at a time to give reference
    /// answers.
    reference: Scene<Vec<u8>>,
    assets: Vec<Geometry>,
    shapes: BTreeMap<u32, (ShapeHandle, Shape)>,
}

impl Model {
    fn new(input: &mut FuzzInput<'_>) -> Self {
        let half_extent = input.pick(&[8.0, 0.008, 8000.0]);
        let region = (Vec3::splat(half_extent * input.pick(&[0.0, 100.0])), half_extent);
        let level = generate::level(&generate::triangles(input, 4, 0.5 * half_extent));
        let mesh: Mesh<Vec<u8>> =
            level.mesh_with_object_ids(|data| data.compact(input.boolean())).expect("a sound mesh");
        let data = HullData::new(&level.vertices);
        let hull = Hull::build(
            &data,
            dirty_buffer(data.storage_bytes()),
            &mut dirty_buffer(data.scratch_bytes()),
        )
        .ok();
        let size = SceneSize::new(MAX_SHAPES, 2, 1 << 14);
        let [(scene, assets), (reference, _)] = [(); 2].map(|()| {
            let mut scene = Scene::new(&size, dirty_buffer(size.storage_bytes())).expect("room");
            let mut assets = vec![scene.add_mesh(&mesh).expect("room").into()];
            assets.extend(
                hull.iter().map(|hull| Geometry::from(scene.add_hull(hull).expect("room"))),
            );
            (scene, assets)
        });
        Self { region, scene, reference, assets, shapes: BTreeMap::new() }
    }

    fn transform(&self, input: &mut FuzzInput<'_>) -> Transform {
        let position = self.region.0 + input.point(self.region.1);
        let transform = Transform::at(input.or_extreme_point(position));
        match input.below(3) {
            0 => transform,
            1 => transform.with_rotation(input.rotation()),
            _ => transform.with_rotation(input.rotation()).with_scale(input.point(2.0)),
        }
    }

    fn shape(&self, input: &mut FuzzInput<'_>) -> Shape {
        let size = input.point(0.25 * self.region.1).abs();
        let geometry = match input.below(7) {
            5 => Geometry::cylinder(size.x, size.y),
            6 => Geometry::plane(input.point(1.0)),
            0 => Geometry::sphere(input.or_extreme(size.x)),
            1 => Geometry::capsule(size.x, size.y),
            2 => Geometry::cuboid(size),
            _ => input.pick(&self.assets),
        };
        let shape =
            Shape::new(input.below(32) as u32, geometry).with_transform(self.transform(input));
        shape.with_motion(input.pick(&[Motion::Static, Motion::Dynamic]))
    }

    /// Adds shapes with unused ids, and now and then one with any id. A failure must add none.
    fn add_in_bulk(&mut self, input: &mut FuzzInput<'_>) {
        let unused = (0..32).filter(|id| !self.shapes.contains_key(id)).take(input.below(16));
        let with_id = |id: u32| {
            let mut shape = self.shape(input);
            if input.below(32) != 31 {
                shape.id = id;
            }
            shape
        };
        let shapes: Vec<Shape> = unused.map(with_id).collect();
        if self.scene.add_shapes(&shapes).is_ok() {
            for shape in shapes {
                let handle = self.scene.find_shape(shape.id).expect("an added shape");
                assert!(self.shapes.insert(shape.id, (handle, shape)).is_none());
            }
        }
        assert_eq!(self.scene.usage().shapes.used, self.shapes.len());
    }

    fn check_batch(&self, input: &mut FuzzInput<'_>) {
        let (center, half_extent) = self.region;
        let ray = |input: &mut FuzzInput<'_>| {
            let start = center + input.point(half_extent);
            let range = input.up_to(4.0 * half_extent);
            Ray::new(input.or_extreme_point(start), input.point(1.0), input.or_extreme(range)).ok()
        };
        let scratch = &mut dirty_buffer(Ray::batch_scratch_bytes(1 + input.below(65)));
        let responses =
            [(); 3].map(|()| input.pick(&[Response::Block, Response::Touch, Response::Ignore]));
        let query = Query::new()
            .filter(|shape: &Shape| responses[shape.id as usize % 3])
            .any_hit(input.boolean())
            .cull_back_faces(input.boolean());
        // A few rays, repeated, make a long batch out of little input.
        let len = input.below(160);
        let distinct: Vec<Ray> = (0..=input.below(8)).filter_map(|_| ray(input)).collect();
        let rays: Vec<Ray> = distinct.into_iter().cycle().take(len).collect();

        let mut hits = vec![None; rays.len()];
        self.scene.raycast_batch(&rays, &query, &mut hits, scratch).expect("room");
        let singles: Vec<_> =
            rays.iter().map(|ray| self.scene.raycast_block(ray, &query)).collect();
        assert_eq!(format!("{hits:?}"), format!("{singles:?}"));

        let Geometry::Mesh(handle) = self.assets[0] else { unreachable!("the mesh is first") };
        let mesh = self.scene.mesh(handle).expect("a live mesh");
        let mut are_hit = vec![false; rays.len()];
        mesh.raycast_batch(&rays, &mut hits, scratch).expect("room");
        mesh.is_hit_batch(&rays, &mut are_hit, scratch).expect("room");
        for ((ray, hit), is_hit) in rays.iter().zip(hits).zip(are_hit) {
            assert_eq!(format!("{hit:?}"), format!("{:?}", mesh.raycast(ray)));
            assert_eq!(is_hit, hit.is_some());
        }
    }

    /// Adds a shape, or replaces the one that has its id. A failure must change nothing.
    fn add_or_replace(&mut self, input: &mut FuzzInput<'_>) {
        let shape = self.shape(input);
        let outcome = match self.shapes.get(&shape.id) {
            Some(&(handle, _)) => self.scene.replace_shape(handle, &shape).map(|()| handle),
            None => self.scene.add_shape(&shape),
        };
        match outcome {
            Ok(handle) => _ = self.shapes.insert(shape.id, (handle, shape)),
            Err(Error::Full { .. }) => assert_eq!(self.shapes.len(), MAX_SHAPES),
            Err(_) => assert!(self.reference.add_shape(&shape).is_err()),
        }
    }

    fn remove(&mut self, id: u32) {
        assert_eq!(self.scene.find_shape(id), self.shapes.get(&id).map(|&(handle, _)| handle));
        if let Some((handle, _)) = self.shapes.remove(&id) {
            assert_eq!(self.scene.remove_shape(handle).map(|shape| shape.id), Ok(id));
            assert_eq!(self.scene.remove_shape(handle), Err(Error::StaleHandle));
        }
    }

    fn move_shape(&mut self, input: &mut FuzzInput<'_>) {
        let index = input.below(self.shapes.len());
        let to = self.transform(input);
        if let Some((handle, shape)) = self.shapes.values_mut().nth(index)
            && self.scene.set_transform(*handle, to).is_ok()
        {
            shape.transform = to;
        }
    }

    fn check_query(&mut self, input: &mut FuzzInput<'_>) {
        let query = Query::new()
            .cull_back_faces(input.boolean())
            .depth(input.boolean())
            .sliding(input.boolean());
        let query = query.no_block(input.boolean());
        let capacity = input.below(6);
        generate::with_cast(input, self.region, |cast| {
            let [mut found, mut expected] =
                [(); 2].map(|()| HitBuffer::new(vec![Hit::EMPTY; capacity]));
            self.scene.gather(cast, &query, &mut found);
            for (_, shape) in self.shapes.values() {
                let handle = self.reference.add_shape(shape).expect("a sound shape");
                self.reference.gather(cast, &query, &mut expected);
                self.reference.remove_shape(handle).expect("a live shape");
            }
            assert_eq!(summary(&found), summary(&expected));
            if let Cast::Ray(ray) = cast {
                self.check_no_leak(ray);
            }
        });
    }

    fn check_no_leak(&self, ray: &Ray) {
        let found = self.scene.raycast_block(ray, &Query::new());
        let is_near = |point: Vec3| point.distance(self.region.0) < 4.0 * self.region.1;
        let meshes =
            self.shapes.values().filter(|(_, shape)| matches!(shape.geometry, Geometry::Mesh(_)));
        let triangles =
            meshes.flat_map(|&(handle, _)| self.scene.triangles(handle).expect("a live shape"));
        let nearby = triangles
            .filter(|vertices| is_near(ray.origin()) && vertices.iter().all(|&at| is_near(at)));
        let slack = 0.01 * f64::from(self.region.1);
        for distance in nearby.filter_map(|vertices| clear_hit_distance(ray, vertices, slack)) {
            assert!(
                found.is_some_and(|hit| f64::from(hit.distance) <= distance + slack),
                "{found:?}"
            );
        }
    }
}

/// The parts of a result that two scenes must agree on: all but the handles.
fn summary(hits: &HitBuffer<Vec<Hit>>) -> impl PartialEq + std::fmt::Debug {
    let fields = |hit: &Hit| {
        assert!(
            hit.distance >= 0.0 && hit.position.is_finite() && hit.normal.is_finite(),
            "{hit:?}"
        );
        (hit.id, hit.triangle, hit.distance, hit.position, hit.normal, hit.depth)
    };
    (
        hits.block().map(fields),
        hits.touches().iter().map(fields).collect::<Vec<_>>(),
        hits.overflow(),
    )
}

/// The distance at which a ray hits a triangle, in `f64`. It is `None` if the hit is grazing, or
/// within `slack` of the triangle's edges or the ray's ends.
fn clear_hit_distance(ray: &Ray, vertices: [Vec3; 3], slack: f64) -> Option<f64> {
    type Vector = [f64; 3];
    let to_f64 = |vector: Vec3| vector.to_array().map(f64::from);
    let minus = |a: Vector, b: Vector| [0, 1, 2].map(|axis| a[axis] - b[axis]);
    let dot = |a: Vector, b: Vector| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let cross =
        |a: Vector, b: Vector| [(1, 2), (2, 0), (0, 1)].map(|(u, v)| a[u] * b[v] - a[v] * b[u]);
    let unit = |a: Vector| a.map(|part| part / dot(a, a).sqrt());

    let [a, b, c] = vertices.map(|at| minus(to_f64(at), to_f64(ray.origin())));
    let direction = to_f64(ray.direction());
    let normal = unit(cross(minus(b, a), minus(c, a)));
    let distance = dot(a, normal) / dot(direction, normal);
    let point = direction.map(|part| part * distance);
    let is_inside = |[from, to]: [Vector; 2]| {
        dot(cross(unit(minus(to, from)), minus(point, from)), normal) > slack
    };
    let is_within = (f64::from(ray.min_distance()) + slack..f64::from(ray.max_distance()) - slack)
        .contains(&distance);
    let is_clear = is_within
        && dot(direction, normal).abs() > 0.1
        && [[a, b], [b, c], [c, a]].into_iter().all(is_inside);
    is_clear.then_some(distance)
}
