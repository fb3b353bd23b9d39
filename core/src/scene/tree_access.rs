//! Direct access to the trees of meshes and scenes: walks, custom traversals, tree against tree,
//! statistics and validators.

use core::ops::{ControlFlow, Range};

use super::{
    Geometry, Mesh, Scene, Shape, ShapeHandle,
    posed::{EVERYWHERE, MeshInstance, check_range},
};
use crate::{
    bvh::{Containment, MeshTree, TreeStats, Walk, leaf_pairs},
    error::{Result, require_intact},
    geometry::{Convex, HalfSpace, checked_length},
    math::{Aabb, Transform, Vec3, lanes::LaneIndices},
    memory::Storage,
};

impl<S: Storage> Mesh<S> {
    /// The branches of the mesh's tree, parents first.
    pub fn walk(&self) -> Walk<'_> {
        let tree = self.tree();
        Walk::new(tree.nodes, Some(tree))
    }

    /// The index and the vertices of each triangle in the range that a [leaf](crate::Branch::leaf)
    /// gives.
    pub fn triangles_in(&self, leaf_range: Range<u32>) -> impl Iterator<Item = (u32, [Vec3; 3])> {
        let tree = self.tree();
        let blocks = (leaf_range.start / 8..leaf_range.end.div_ceil(8))
            .map_while(move |block| Some((block, tree.copy_of_block(block)?)));
        let positioned =
            blocks.flat_map(|(block_index, block)| block.into_triangles().zip(8 * block_index..));
        positioned.filter_map(move |(triangle, position)| {
            leaf_range.contains(&position).then_some(triangle)
        })
    }

    /// A custom traversal. `classify` tests each bounding box. `visit` is given the index and the
    /// vertices of each triangle that isn't culled, and whether a box around the triangle was
    /// [contained](Containment::Contained).
    ///
    /// ```
    /// use core::ops::ControlFlow;
    /// use trailcast::{Containment, HeightfieldData, Mesh};
    ///
    /// let data = HeightfieldData::new(&[0., 0., 0., 0., 0., 9.], 3, [1., 1.]);
    /// let mesh = Mesh::heightfield(&data, vec![0; data.storage_bytes()])?;
    /// let above_water = mesh.traverse(
    ///     |bounds| if bounds.max.y > 5.0 { Containment::Intersects } else { Containment::Miss },
    ///     |triangle, corners, _| match corners.iter().any(|corner| corner.y > 5.0) {
    ///         true => ControlFlow::Break(triangle),
    ///         false => ControlFlow::Continue(()),
    ///     },
    /// );
    /// assert_eq!(above_water, ControlFlow::Break(2));
    /// # Ok::<(), trailcast::Error>(())
    /// ```
    pub fn traverse<B>(
        &self,
        classify: impl FnMut(&Aabb) -> Containment,
        mut visit: impl FnMut(u32, [Vec3; 3], bool) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.walk().for_each_classified_leaf(classify, |leaf_range, is_contained| {
            self.triangles_in(leaf_range)
                .try_for_each(|(triangle, vertices)| visit(triangle, vertices, is_contained))
        })
    }

    /// Tree against tree: gives `visit` the indices of each pair of triangles, one of this mesh and
    /// one of `other`, that come within `distance`. At 0 those are the pairs that touch or cross.
    /// `transform` places `other` in this mesh's space.
    ///
    /// # Errors
    /// The transform is invalid, or the distance is negative or isn't finite.
    pub fn triangle_pairs<B>(
        &self,
        other: &Mesh<impl Storage>,
        transform: impl Into<Transform>,
        distance: f32,
        mut visit: impl FnMut([u32; 2]) -> ControlFlow<B>,
    ) -> Result<ControlFlow<B>> {
        let transform = transform.into();
        let distance = checked_length(distance, "a distance")?;
        transform.check()?;
        let ours = self.tree();
        let theirs = MeshInstance::new(other.tree(), &transform);
        check_range(&theirs.box_to_world(&other.bounds()))?;
        Ok(leaf_pairs([ours.nodes, theirs.tree.nodes], &transform.prepared(), distance, |leaves| {
            visit_close_triangles(&ours, &theirs, leaves, distance, &mut visit)
        }))
    }

    /// The size and quality of the tree.
    pub fn stats(&self) -> TreeStats {
        TreeStats { bytes: self.as_bytes().len(), ..TreeStats::from_walk(self.walk()) }
    }

    /// Checks more than loading does: that each box contains everything under it, and that each
    /// triangle is in the tree once.
    ///
    /// # Errors
    /// [`Error::Damaged`](crate::Error::Damaged) names the fault.
    pub fn validate(&self) -> Result<()> {
        self.tree().validate()
    }
}

/// Visits each pair of triangles, one from each of two leaves, that come within `distance`.
fn visit_close_triangles<B>(
    ours: &MeshTree<'_>,
    theirs: &MeshInstance<'_>,
    leaves: [u32; 2],
    distance: f32,
    visit: &mut impl FnMut([u32; 2]) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let our_unpacked = &mut None;
    let their_unpacked = &mut None;
    let (Some(our_leaf), Some(their_leaf)) =
        (ours.leaf(leaves[0], our_unpacked), theirs.tree.leaf(leaves[1], their_unpacked))
    else {
        return ControlFlow::Continue(());
    };
    let our_boxes = our_leaf.block.vertices.boxes(our_leaf.lanes);
    for (their_triangle, vertices) in
        LaneIndices(their_leaf.lanes).map(|index| their_leaf.block.get(index))
    {
        let vertices @ [center, ..] = theirs.triangle_to_world(vertices);
        let inflated = Convex { radius: distance, ..Convex::triangle_from(center, vertices) };
        let Aabb { min, max } = Aabb::around(vertices);
        let near = our_boxes.overlapping(&Aabb::new(min - distance, max + distance).padded());
        for (our_triangle, vertices) in
            LaneIndices(near & our_leaf.lanes).map(|index| our_leaf.block.get(index))
        {
            if inflated.overlaps(&Convex::triangle_from(center, vertices)) {
                visit([our_triangle, their_triangle])?;
            }
        }
    }
    ControlFlow::Continue(())
}

impl<S: Storage, R: Storage> Scene<S, R> {
    /// The branches of the scene's tree, parents first. Each leaf is one shape. Planes have none.
    pub fn walk(&self) -> Walk<'_> {
        self.tables.tree.walk(self.storage.bytes())
    }

    /// The shapes in the range that a [leaf](crate::Branch::leaf) gives.
    pub fn shapes_in(&self, leaf_range: Range<u32>) -> impl Iterator<Item = (ShapeHandle, Shape)> {
        let slots = leaf_range.start..leaf_range.end.min(self.usage().shapes.high_water as u32);
        slots.filter_map(|slot| {
            let handle = self.tables.shapes.handle_at(self.storage.bytes(), slot)?;
            Some((handle, self.shape(handle).ok()?))
        })
    }

    /// A custom traversal, such as frustum culling. It works as [`Mesh::traverse`] does. Planes come
    /// last, with the whole range of coordinates as their box.
    pub fn traverse<B>(
        &self,
        mut classify: impl FnMut(&Aabb) -> Containment,
        mut visit: impl FnMut(ShapeHandle, &Shape, bool) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.walk().for_each_classified_leaf(&mut classify, |leaf_range, is_contained| {
            self.shapes_in(leaf_range)
                .try_for_each(|(handle, shape)| visit(handle, &shape, is_contained))
        })?;
        self.planes().try_for_each(|(handle, shape, _)| match classify(&EVERYWHERE) {
            Containment::Miss => ControlFlow::Continue(()),
            containment => visit(handle, &shape, containment == Containment::Contained),
        })
    }

    /// Tree against tree: gives `visit` each pair of shapes, one of this scene and one of `other`,
    /// whose boxes overlap. A scene against itself gives each pair both ways, and each shape with
    /// itself. A plane pairs with every box that reaches it or lies behind it, and with every plane.
    pub fn shape_pairs<B>(
        &self,
        other: &Scene<impl Storage, impl Storage>,
        mut visit: impl FnMut([ShapeHandle; 2]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let trees = [
            self.tables.tree.nodes(self.storage.bytes()),
            other.tables.tree.nodes(other.storage.bytes()),
        ];
        leaf_pairs(trees, &Transform::IDENTITY.prepared(), 0.0, |[ours, theirs]| {
            let handles = self
                .tables
                .shapes
                .handle_at(self.storage.bytes(), ours)
                .zip(other.tables.shapes.handle_at(other.storage.bytes(), theirs));
            handles.map_or(ControlFlow::Continue(()), |handles| visit(handles.into()))
        })?;
        for (ours, _, plane) in self.planes() {
            other.for_each_reaching(&plane, |theirs| visit([ours, theirs]))?;
            other.planes().try_for_each(|(theirs, ..)| visit([ours, theirs]))?;
        }
        other.planes().try_for_each(|(theirs, _, plane)| {
            self.for_each_reaching(&plane, |ours| visit([ours, theirs]))
        })
    }

    /// Visits each shape of the tree whose box isn't wholly in front of a plane.
    fn for_each_reaching<B>(
        &self,
        plane: &HalfSpace,
        mut visit: impl FnMut(ShapeHandle) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let classify = |bounds: &Aabb| match plane.reaches(bounds) {
            true => Containment::Intersects,
            false => Containment::Miss,
        };
        self.walk().for_each_classified_leaf(classify, |leaf_range, _| {
            self.shapes_in(leaf_range).try_for_each(|(handle, _)| visit(handle))
        })
    }

    /// The size and quality of the tree.
    pub fn stats(&self) -> TreeStats {
        self.tables.tree.stats(self.storage.bytes())
    }

    /// Checks that the scene's tree is balanced and tight, and holds each shape once, with that
    /// shape's bounds.
    ///
    /// # Errors
    /// [`Error::Damaged`](crate::Error::Damaged) names the fault, which is a bug in Trailcast:
    /// please report it.
    pub fn validate(&self) -> Result<()> {
        let belongs_in_tree = |(_, shape): &(ShapeHandle, Shape)| {
            !self.pose(&shape.geometry, &shape.transform).bounds().is_empty()
        };
        let bounds_of = |slot| self.shape_bounds(self.shapes_in(slot..slot + 1).next()?.0).ok();
        let leaves = self.tables.tree.check(self.storage.bytes(), bounds_of)?;
        require_intact(
            leaves == self.shapes().filter(belongs_in_tree).count(),
            "a shape is missing from its tree",
        )?;
        let planes = self.shapes().filter(|(_, it)| matches!(it.geometry, Geometry::Plane { .. }));
        require_intact(
            self.planes().count() == planes.count(),
            "a plane is missing from its list",
        )?;
        require_intact(
            self.shapes().all(|(handle, shape)| self.find_shape(shape.id) == Some(handle)),
            "an id doesn't lead to its shape",
        )
    }
}
