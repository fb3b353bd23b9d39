//! Random shapes of every kind, each as the library takes it and as the reference does.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use trailcast::{
    Convex, Geometry, HeightfieldData, Hull, HullData, Mesh, Rotation, Scene, SceneSize, Shape,
    Transform, Triangle, Vec3,
};

use super::{
    exact::{Piece, plus},
    mesh, random,
    reference::{Vector, cross, widen},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Point,
    Sphere,
    Capsule,
    Cuboid,
    Hull,
    Mesh,
    Heightfield,
}

pub(crate) const SOLIDS: [Kind; 4] = [Kind::Sphere, Kind::Capsule, Kind::Cuboid, Kind::Hull];
pub(crate) const TARGETS: [Kind; 6] =
    [Kind::Sphere, Kind::Capsule, Kind::Cuboid, Kind::Hull, Kind::Mesh, Kind::Heightfield];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Style {
    Any,
    /// Quarter turns and half units, so that much is parallel or touches exactly.
    Square,
    /// Some sizes are zero or nearly so.
    Degenerate,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Primitive(Geometry),
    Hull(Vec<[f32; 3]>, Hull<Vec<u8>>),
    /// With the triangles that it should have.
    Mesh(Vec<Triangle>, Mesh<Vec<u8>>),
}

#[derive(Clone, Debug)]
pub(crate) struct Body {
    pub(crate) form: Form,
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

impl Style {
    pub(crate) fn point(self, random: &mut Rng, reach: f32) -> Vec3 {
        let point = random::point(random, reach);
        if self == Self::Square {
            point.to_array().map(|part| (2.0 * part).round() / 2.0).into()
        } else {
            point
        }
    }

    fn length(self, random: &mut Rng) -> f32 {
        match self {
            Self::Square => 0.5 * f32::from(random.u8(1..3)),
            Self::Degenerate if random.bool() => [0.0, 0.0, 1e-6, 1e-4, 1e-2][random.usize(..5)],
            _ => random::between(random, 0.1, 1.2),
        }
    }

    fn rotation(self, random: &mut Rng) -> Rotation {
        if self == Self::Square {
            let quarter = Rotation::about(
                [[1., 0., 0.], [0., 1., 0.], [0., 0., 1.]][random.usize(..3)],
                FRAC_PI_2 * f32::from(random.u8(..4)),
            );
            // Nearly parallel is harder than parallel.
            return quarter
                * Rotation::about(
                    random::point(random, 1.0),
                    [0.0, 0.0, 0.0, 1e-6, 1e-4, 1e-2][random.usize(..6)],
                );
        }
        Rotation::from([(); 4].map(|()| random::between(random, -1.0, 1.0)))
    }
}

impl Body {
    /// About `size` across, at the origin.
    pub(crate) fn random(random: &mut Rng, kind: Kind, style: Style, size: f32) -> Self {
        let [first, second, third] = [(); 3].map(|()| style.length(random) * size);
        let form = match kind {
            Kind::Point => Form::Primitive(Geometry::sphere(0.0)),
            Kind::Sphere => Form::Primitive(Geometry::sphere(first)),
            Kind::Capsule => Form::Primitive(Geometry::capsule(0.5 * first, second)),
            Kind::Cuboid => Form::Primitive(Geometry::cuboid([first, second, third])),
            Kind::Hull => loop {
                let stretch = Vec3::new(size, size, first.max(1e-4 * size));
                let points: Vec<_> = (0..random.usize(4..8))
                    .map(|_| (style.point(random, 1.0) * stretch).to_array())
                    .collect();
                if let Ok(hull) = hull(&points) {
                    break Form::Hull(points, hull);
                }
            },
            Kind::Mesh => {
                let mut triangle = |_| {
                    let [a, b, c] = [(); 3].map(|()| style.point(random, 1.5) * size);
                    let thin = |point: Vec3, to: Vec3, random: &mut Rng| {
                        to.lerp(
                            point,
                            if style == Style::Degenerate { style.length(random) } else { 1.0 },
                        )
                    };
                    let b = thin(b, a, random);
                    Triangle::new([a, b, thin(c, a.lerp(b, random.f32()), random)])
                };
                let triangles: Vec<_> = (0..2).map(&mut triangle).collect();
                Form::Mesh(triangles.clone(), mesh(&triangles))
            }
            Kind::Heightfield => {
                let heights: Vec<f32> = (0..6).map(|_| style.point(random, 0.6).y * size).collect();
                let spacing = [first, second].map(|length| length.max(1e-4 * size));
                let holes = [false, random.bool(), false, random.bool()];
                let field =
                    heightfield(&HeightfieldData::new(&heights, 3, spacing).with_holes(&holes))
                        .unwrap();
                let triangles = grid_triangles(&heights, 3, spacing).into_iter().zip(holes);
                Form::Mesh(
                    triangles.filter_map(|(triangle, hole)| (!hole).then_some(triangle)).collect(),
                    field,
                )
            }
        };
        let mut factor = || [1.0, 1.0, -1.0, 0.5, -1.5][random.usize(..5)];
        let scale = if matches!(kind, Kind::Point | Kind::Sphere | Kind::Capsule) {
            Vec3::splat(factor())
        } else {
            [(); 3].map(|()| factor()).into()
        };
        let transform = Transform::IDENTITY.with_scale(scale).with_rotation(style.rotation(random));
        Self { form, transform: if random.u8(..5) == 0 { Transform::IDENTITY } else { transform } }
    }

    pub(crate) fn at(mut self, position: Vec3) -> Self {
        self.transform.position = position;
        self
    }

    /// Adds its mesh or hull to the scene, but not the shape.
    pub(crate) fn shape(&self, scene: &mut Scene<Vec<u8>>, id: u32) -> Shape {
        let geometry = match &self.form {
            Form::Primitive(geometry) => *geometry,
            Form::Hull(_, hull) => scene.add_hull(hull).unwrap().into(),
            Form::Mesh(_, mesh) => scene.add_mesh(mesh).unwrap().into(),
        };
        Shape::new(id, geometry).with_transform(self.transform)
    }

    /// A scene with nothing else in it.
    pub(crate) fn alone(&self, id: u32) -> Scene<Vec<u8>> {
        let mut scene = empty_scene(1);
        let shape = self.shape(&mut scene, id);
        scene.add_shape(&shape).unwrap();
        scene
    }

    pub(crate) fn convex(&self) -> Convex<'_> {
        let transform = self.transform;
        let scale = self.transform.scale.x.abs();
        match self.form {
            Form::Primitive(Geometry::Sphere { radius }) => {
                Convex::sphere(transform.position, radius * scale)
            }
            Form::Primitive(Geometry::Capsule { radius, half_length }) => Convex::capsule(
                transform.apply([0.0, -half_length, 0.0]),
                transform.apply([0.0, half_length, 0.0]),
                radius * scale,
            ),
            Form::Primitive(Geometry::Cuboid { half_extents }) => {
                Convex::cuboid(transform, half_extents)
            }
            Form::Hull(_, ref hull) => Convex::hull(transform, hull),
            _ => panic!("{self:?} isn't convex"),
        }
        .unwrap()
    }

    /// One for a solid, and one for each triangle of a mesh.
    pub(crate) fn pieces(&self) -> Vec<Piece> {
        let piece = |points: Vec<Vec3>, radius: f32| Piece {
            points: points.into_iter().map(|point| self.to_world(point)).collect(),
            radius: f64::from(radius) * f64::from(self.transform.scale.x.abs()),
        };
        match &self.form {
            &Form::Primitive(Geometry::Sphere { radius }) => vec![piece(vec![Vec3::ZERO], radius)],
            &Form::Primitive(Geometry::Capsule { radius, half_length }) => vec![piece(
                [-half_length, half_length].map(|y| Vec3::new(0.0, y, 0.0)).into(),
                radius,
            )],
            &Form::Primitive(Geometry::Cuboid { half_extents }) => {
                let corner = |bits: u8| {
                    half_extents
                        * Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }))
                };
                vec![piece((0..8).map(corner).collect(), 0.0)]
            }
            Form::Primitive(other) => panic!("{other:?}"),
            Form::Hull(points, _) => {
                vec![piece(points.iter().copied().map(Vec3::from).collect(), 0.0)]
            }
            Form::Mesh(triangles, _) => {
                triangles.iter().map(|triangle| piece(triangle.corners.into(), 0.0)).collect()
            }
        }
    }

    pub(crate) fn to_world(&self, point: Vec3) -> Vector {
        let [x, y, z, w] = <[f32; 4]>::from(self.transform.rotation).map(f64::from);
        let axis = [x, y, z];
        let twice = 2.0 / (x * x + y * y + z * z + w * w);
        let scaled = [0, 1, 2].map(|axis| widen(point)[axis] * widen(self.transform.scale)[axis]);
        let turned = plus(scaled, cross(axis, plus(cross(axis, scaled), scaled, w)), twice);
        plus(turned, widen(self.transform.position), 1.0)
    }
}
