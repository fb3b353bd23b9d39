//! Queries on a bare mesh, with no scene, transform or filter.

use super::{
    Hit, HitBuffer, Mesh, Query,
    posed::MeshInstance,
    query::{ClosestQuery, HitFilter, OverlapQuery, QueryKind, SweepQuery},
};
use crate::{
    bvh::{Leaf, MeshTree, STOP, UnorderedProbe},
    error::Result,
    geometry::{Convex, Ray, SharpBox, ShearedRay, Sweep},
    math::{IntoVec3, Vec3Batch, batch::batches, lanes::lane},
    memory::Storage,
};

impl<S: Storage> Mesh<S> {
    /// The nearest hit, on either side of a triangle. Of equally near hits, the one with the lowest
    /// triangle index wins.
    #[inline]
    pub fn raycast(&self, ray: &Ray) -> Option<Hit> {
        nearest_hit(self.storage.bytes(), ray)
    }

    /// Whether the ray hits anything. It is faster than [`Self::raycast`].
    #[inline]
    pub fn is_hit(&self, ray: &Ray) -> bool {
        is_hit(self.storage.bytes(), ray)
    }

    /// The first hit of a moving solid. For filters and flags, put the mesh in a
    /// [`Scene`](super::Scene).
    pub fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        if sweep.is_still {
            return self.run_query(&OverlapQuery::new(&sweep.solid), &Query::new());
        }
        self.run_query(&SweepQuery::new(sweep), &Query::new())
    }

    /// Whether any triangle shares a point with a solid.
    pub fn overlaps(&self, solid: &Convex<'_>) -> bool {
        match solid.as_sharp_box() {
            Some(sharp_box) => overlaps_box(self.storage.bytes(), solid, sharp_box),
            None => {
                self.run_query(&OverlapQuery::new(solid), &Query::new().any_hit(true)).is_some()
            }
        }
    }

    /// The nearest point of the surface, if it is within `max_distance`, which may be infinite.
    ///
    /// # Errors
    /// The point isn't finite, or `max_distance` is negative.
    pub fn closest_point(&self, point: impl IntoVec3, max_distance: f32) -> Result<Option<Hit>> {
        Ok(self.run_query(&ClosestQuery::new(point.into_vec3(), max_distance)?, &Query::new()))
    }

    #[inline]
    fn run_query(&self, kind: &impl QueryKind, query: &Query) -> Option<Hit> {
        let mut hits = HitBuffer::new([]);
        let mut hit_filter = HitFilter::new(query, hits.collector(), kind.range(), false);
        kind.against_mesh(&MeshInstance { tree: self.tree(), frame: None }, &mut hit_filter, ());
        hit_filter.end_mesh();
        hits.block().copied()
    }
}

/// Takes bytes and not a tree, so that the tree's sections stay in registers.
#[inline(never)]
fn nearest_hit(bytes: &[u8], ray: &Ray) -> Option<Hit> {
    let tree = MeshTree::from_checked_bytes(bytes);
    let sheared = ShearedRay::new(ray);
    let mut nearest = None;
    let mut rank = (f32::INFINITY, 0);
    tree.for_each_ray_hit(
        &sheared,
        &sheared.slabs,
        ray.max_distance(),
        |block, index, crossing| {
            let candidate = (crossing.distance, lane(&block.triangles, index));
            if candidate < rank {
                nearest = Some(crossing);
                rank = candidate;
            }
            rank.0
        },
    );
    nearest.map(|crossing| Hit::on_triangle(ray, &tree, rank.1, &crossing))
}

#[inline(never)]
fn is_hit(bytes: &[u8], ray: &Ray) -> bool {
    let sheared = ShearedRay::new(ray);
    let mut found = false;
    MeshTree::from_checked_bytes(bytes).for_each_ray_hit(
        &sheared,
        &UnorderedProbe(&sheared.slabs),
        ray.max_distance(),
        |_, _, _| {
            found = true;
            STOP
        },
    );
    found
}

/// Separating axes decide a whole leaf at once, so no triangle needs a test or a hit of its own.
#[inline(never)]
fn overlaps_box(bytes: &[u8], solid: &Convex<'_>, sharp_box: SharpBox<'_>) -> bool {
    let bounds = solid.bounds();
    let center = Vec3Batch::splat(solid.center);
    let mut found = false;
    MeshTree::from_checked_bytes(bytes).for_each_leaf(
        &bounds,
        0.0,
        |Leaf { block, lanes }, cutoff| {
            let mut touched = block.vertices.boxes(lanes).overlapping(&bounds) & lanes;
            if touched == 0 {
                return cutoff;
            }
            for part in batches(touched) {
                let vertex = |vertex: usize| block.vertices.vertex(part, vertex) - center;
                touched &= !part.lanes(sharp_box.is_apart_from(&[vertex(0), vertex(1), vertex(2)]));
            }
            found = touched != 0;
            if found { STOP } else { cutoff }
        },
    );
    found
}
