//! Random shapes of every kind, each as the library's types and as the `f64` reference's.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use trailcast::{
    Convex, Geometry, HeightfieldData, Hull, HullData, Mesh, Rotation, Scene, SceneSize, Shape,
    Transform, Triangle, Vec3,
};

use super::{
    mesh, random,
    reference::{Vector, cross, to_f64},
    separating_axes::{RoundedHull, add_scaled},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ShapeKind {
    Point,
    Sphere,
    Capsule,
    Cuboid,
    Hull,
    Mesh,
    Heightfield,
}

pub(crate) const SOLID_KINDS: [ShapeKind; 4] =
    [ShapeKind::Sphere, ShapeKind::Capsule, ShapeKind::Cuboid, ShapeKind::Hull];
pub(crate) const TARGET_KINDS: [ShapeKind; 6] = [
    ShapeKind::Sphere,
    ShapeKind::Capsule,
    ShapeKind::Cuboid,
    ShapeKind::Hull,
    ShapeKind::Mesh,
    ShapeKind::Heightfield,
];

/// How random positions, sizes and rotations are drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sampling {
    Any,
    /// Quarter turns and half units, so that many faces are parallel or touch exactly.
    AxisAligned,
    /// Some sizes are zero or nearly so.
    Degenerate,
}

#[derive(Clone, Debug)]
pub(crate) enum TestGeometry {
    Primitive(Geometry),
    Hull(Vec<[f32; 3]>, Hull<Vec<u8>>),
    /// A mesh or a heightfield, with the triangles that it should have.
    Mesh(Vec<Triangle>, Mesh<Vec<u8>>),
}

#[derive(Clone, Debug)]
pub(crate) struct TestShape {
    pub(crate) geometry: TestGeometry,
    pub(crate) transform: Transform,
}

pub(crate) fn hull(points: &[[f32; 3]]) -> trailcast::Result<Hull<Vec<u8>>> {
    let data = HullData::new(points);
    Hull::build(&data, vec![0xa5; data.storage_bytes()], &mut vec![0xa5; data.scratch_bytes()])
}

pub(crate) fn heightfield(data: &HeightfieldData<'_>) -> trailcast::Result<Mesh<Vec<u8>>> {
    Mesh::heightfield(data, vec![0xa5; data.storage_bytes()])
}

/// The triangles that the manual promises for a heightfield with y up.
pub(crate) fn grid_triangles(heights: &[f32], columns: usize, spacing: [f32; 2]) -> Vec<Triangle> {
    let at = |index: usize| {
        [
            (index % columns) as f32 * spacing[0],
            heights[index],
            (index / columns) as f32 * spacing[1],
        ]
    };
    let cells = (0..heights.len() - columns).filter(|index| index % columns != columns - 1);
    cells
        .flat_map(|low| {
            super::quad([at(low), at(low + columns), at(low + columns + 1), at(low + 1)])
        })
        .collect()
}

pub(crate) fn empty_scene(shapes: usize) -> Scene<Vec<u8>> {
    let size = SceneSize::new(shapes, shapes, 20_000 + 2000 * shapes);
    Scene::new(&size, vec![0xa5; size.storage_bytes()]).unwrap()
}

impl Sampling {
    pub(crate) fn point(self, rng: &mut Rng, reach: f32) -> Vec3 {
        let point = random::point(rng, reach);
        if self == Self::AxisAligned {
            point.to_array().map(|component| (2.0 * component).round() / 2.0).into()
        } else {
            point
        }
    }

    fn length(self, rng: &mut Rng) -> f32 {
        match self {
            Self::AxisAligned => 0.5 * f32::from(rng.u8(1..3)),
            Self::Degenerate if rng.bool() => [0.0, 0.0, 1e-6, 1e-4, 1e-2][rng.usize(..5)],
            _ => random::between(rng, 0.1, 1.2),
        }
    }

    fn rotation(self, rng: &mut Rng) -> Rotation {
        if self == Self::AxisAligned {
            let quarter = Rotation::about(
                [[1., 0., 0.], [0., 1., 0.], [0., 0., 1.]][rng.usize(..3)],
                FRAC_PI_2 * f32::from(rng.u8(..4)),
            );
            // Nearly parallel is harder than parallel.
            return quarter
                * Rotation::about(
                    random::point(rng, 1.0),
                    [0.0, 0.0, 0.0, 1e-6, 1e-4, 1e-2][rng.usize(..6)],
                );
        }
        Rotation::from([(); 4].map(|()| random::between(rng, -1.0, 1.0)))
    }
}

impl TestShape {
    /// A shape about `size` across, at the origin.
    pub(crate) fn random(rng: &mut Rng, kind: ShapeKind, sampling: Sampling, size: f32) -> Self {
        let [first, second, third] = [(); 3].map(|()| sampling.length(rng) * size);
        let geometry = match kind {
            ShapeKind::Point => TestGeometry::Primitive(Geometry::sphere(0.0)),
            ShapeKind::Sphere => TestGeometry::Primitive(Geometry::sphere(first)),
            ShapeKind::Capsule => TestGeometry::Primitive(Geometry::capsule(0.5 * first, second)),
            ShapeKind::Cuboid => TestGeometry::Primitive(Geometry::cuboid([first, second, third])),
            ShapeKind::Hull => loop {
                let stretch = Vec3::new(size, size, first.max(1e-4 * size));
                let points: Vec<_> = (0..rng.usize(4..8))
                    .map(|_| (sampling.point(rng, 1.0) * stretch).to_array())
                    .collect();
                if let Ok(hull) = hull(&points) {
                    break TestGeometry::Hull(points, hull);
                }
            },
            ShapeKind::Mesh => {
                let mut triangle = |_| {
                    let [a, b, c] = [(); 3].map(|()| sampling.point(rng, 1.5) * size);
                    let thin = |point: Vec3, to: Vec3, rng: &mut Rng| {
                        to.lerp(
                            point,
                            if sampling == Sampling::Degenerate {
                                sampling.length(rng)
                            } else {
                                1.0
                            },
                        )
                    };
                    let b = thin(b, a, rng);
                    Triangle::new([a, b, thin(c, a.lerp(b, rng.f32()), rng)])
                };
                let triangles: Vec<_> = (0..2).map(&mut triangle).collect();
                TestGeometry::Mesh(triangles.clone(), mesh(&triangles))
            }
            ShapeKind::Heightfield => {
                let heights: Vec<f32> = (0..6).map(|_| sampling.point(rng, 0.6).y * size).collect();
                let spacing = [first, second].map(|length| length.max(1e-4 * size));
                let holes = [false, rng.bool(), false, rng.bool()];
                let field =
                    heightfield(&HeightfieldData::new(&heights, 3, spacing).with_holes(&holes))
                        .unwrap();
                let triangles = grid_triangles(&heights, 3, spacing).into_iter().zip(holes);
                TestGeometry::Mesh(
                    triangles.filter_map(|(triangle, hole)| (!hole).then_some(triangle)).collect(),
                    field,
                )
            }
        };
        let mut factor = || [1.0, 1.0, -1.0, 0.5, -1.5][rng.usize(..5)];
        let scale = if matches!(kind, ShapeKind::Point | ShapeKind::Sphere | ShapeKind::Capsule) {
            Vec3::splat(factor())
        } else {
            [(); 3].map(|()| factor()).into()
        };
        let transform = Transform::IDENTITY.with_scale(scale).with_rotation(sampling.rotation(rng));
        Self { geometry, transform: if rng.u8(..5) == 0 { Transform::IDENTITY } else { transform } }
    }

    pub(crate) fn at(mut self, position: Vec3) -> Self {
        self.transform.position = position;
        self
    }

    /// Adds the mesh or hull, if any, to the scene. Returns the `Shape`, which is not yet added.
    pub(crate) fn shape(&self, scene: &mut Scene<Vec<u8>>, id: u32) -> Shape {
        let geometry = match &self.geometry {
            TestGeometry::Primitive(geometry) => *geometry,
            TestGeometry::Hull(_, hull) => scene.add_hull(hull).unwrap().into(),
            TestGeometry::Mesh(_, mesh) => scene.add_mesh(mesh).unwrap().into(),
        };
        Shape::new(id, geometry).with_transform(self.transform)
    }

    /// A scene that holds only this shape.
    pub(crate) fn scene_alone(&self, id: u32) -> Scene<Vec<u8>> {
        let mut scene = empty_scene(1);
        let shape = self.shape(&mut scene, id);
        scene.add_shape(&shape).unwrap();
        scene
    }

    pub(crate) fn convex(&self) -> Convex<'_> {
        let transform = self.transform;
        let scale = self.transform.scale.x.abs();
        match self.geometry {
            TestGeometry::Primitive(Geometry::Sphere { radius }) => {
                Convex::sphere(transform.position, radius * scale)
            }
            TestGeometry::Primitive(Geometry::Capsule { radius, half_length }) => Convex::capsule(
                transform.apply([0.0, -half_length, 0.0]),
                transform.apply([0.0, half_length, 0.0]),
                radius * scale,
            ),
            TestGeometry::Primitive(Geometry::Cuboid { half_extents }) => {
                Convex::cuboid(transform, half_extents)
            }
            TestGeometry::Primitive(Geometry::Cylinder { radius, half_length }) => {
                Convex::cylinder(transform, radius, half_length)
            }
            TestGeometry::Hull(_, ref hull) => Convex::hull(transform, hull),
            _ => panic!("{self:?} isn't convex"),
        }
        .unwrap()
    }

    /// The shape in world space for the reference: one part for a solid, one per triangle for a
    /// mesh.
    pub(crate) fn parts(&self) -> Vec<RoundedHull> {
        let part = |points: Vec<Vec3>, radius: f32| RoundedHull {
            points: points.into_iter().map(|point| self.to_world(point)).collect(),
            radius: f64::from(radius) * f64::from(self.transform.scale.x.abs()),
        };
        match &self.geometry {
            &TestGeometry::Primitive(Geometry::Sphere { radius }) => {
                vec![part(vec![Vec3::ZERO], radius)]
            }
            &TestGeometry::Primitive(Geometry::Capsule { radius, half_length }) => vec![part(
                [-half_length, half_length].map(|y| Vec3::new(0.0, y, 0.0)).into(),
                radius,
            )],
            &TestGeometry::Primitive(Geometry::Cuboid { half_extents }) => {
                let corner = |bits: u8| {
                    half_extents
                        * Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }))
                };
                vec![part((0..8).map(corner).collect(), 0.0)]
            }
            TestGeometry::Primitive(other) => panic!("{other:?}"),
            TestGeometry::Hull(points, _) => {
                vec![part(points.iter().copied().map(Vec3::from).collect(), 0.0)]
            }
            TestGeometry::Mesh(triangles, _) => {
                triangles.iter().map(|triangle| part(triangle.corners.into(), 0.0)).collect()
            }
        }
    }

    pub(crate) fn to_world(&self, point: Vec3) -> Vector {
        let [x, y, z, w] = <[f32; 4]>::from(self.transform.rotation).map(f64::from);
        let axis = [x, y, z];
        let twice = 2.0 / (x * x + y * y + z * z + w * w);
        let scaled = [0, 1, 2].map(|axis| to_f64(point)[axis] * to_f64(self.transform.scale)[axis]);
        let turned =
            add_scaled(scaled, cross(axis, add_scaled(cross(axis, scaled), scaled, w)), twice);
        add_scaled(turned, to_f64(self.transform.position), 1.0)
    }
}
