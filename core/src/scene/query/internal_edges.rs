//! The normal of a sweep that lands on an edge or a vertex of a mesh.
//!
//! A triangle alone allows normals there that point into its neighbours. The mesh's own normal is
//! that of the triangle which was nearest just before the contact. It depends on no other hit, so
//! filters see it, and no order of traversal can change it.

use crate::{
    geometry::{Convex, ConvexCore, Impact, ImpactNormal},
    math::Vec3,
    scene::posed::MeshInstance,
};

/// The normal of `mesh` at `position`, where the solid that started at `center` made `impact` on
/// one of its triangles. It is `None` for a contact that only grazes.
#[inline(never)]
pub(super) fn surface_normal(
    mesh: &MeshInstance<'_>,
    center: Vec3,
    impact: &Impact<'_>,
    position: Vec3,
) -> Option<ImpactNormal> {
    // `position` is inexact where two edges meet at a small angle, so the search is much wider.
    let around = Convex { radius: impact.standoff(), ..Convex::point(position) };
    let to_query_space = mesh.to_query_space(center);
    let mut nearest = None;
    mesh.for_each_triangle_near(&around.bounds(), |triangle, vertices| {
        let neighbor = ConvexCore::Triangle(vertices.map(&to_query_space));
        if around.overlaps(&Convex { center, core: neighbor, radius: 0.0 })
            && let Some((distance, normal)) = impact.against(&neighbor).approach()
            && nearest.is_none_or(|(least, _)| (distance, triangle) < least)
        {
            nearest = Some(((distance, triangle), normal));
        }
    });
    // In a valley each triangle keeps its own normal, since its neighbour's would cut through it.
    let normal = nearest.map(|(_, normal)| normal);
    normal
        .filter(|found| impact.has_normal(found.normal))
        .or_else(|| impact.face_normal())
        .or(normal)
}
