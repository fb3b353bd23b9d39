//! Turns a level's areas and solids into the rules that its tile set stores, so that a program can
//! rebake from the level's bare triangles.

use trailcast::{Area, Triangle, TriangleRule};

/// The rules for `count` triangles. `object_of` gives a triangle's object, which is its material in
/// the mesh that `trailcast mesh` writes.
pub(super) fn triangle_rules(
    count: usize,
    triangle: impl Fn(usize) -> Triangle,
    object_of: impl Fn(usize) -> usize,
) -> Vec<TriangleRule> {
    let place = |index: usize| TriangleRule::new(&Triangle::new(triangle(index).corners));
    let mut by_place: Vec<(TriangleRule, u32)> =
        (0..count).map(|index| (place(index), index as u32)).collect();
    by_place.sort_unstable();

    let mut rules = Vec::new();
    for coincident in by_place.chunk_by(|left, right| left.0 == right.0) {
        let merge = |members: &[(TriangleRule, u32)]| {
            members.iter().map(|&(_, index)| triangle(index as usize)).reduce(merged)
        };
        let Some(shared) = merge(coincident) else { continue };
        if shared.area != Area::GROUND || shared.solid {
            rules.push(TriangleRule::new(&shared));
        }
        let object = |&(_, index): &(TriangleRule, u32)| object_of(index as usize);
        for members in coincident.chunk_by(|left, right| object(left) == object(right)) {
            let own = merge(members).filter(|own| *own != shared);
            let rule = own.and_then(|own| {
                Some(TriangleRule::for_material(&own, object(&members[0]).try_into().ok()?))
            });
            rules.extend(rule);
        }
    }
    rules.sort_unstable();
    rules
}

/// What two triangles with the same corners are to a source that can't tell them apart. The higher
/// area wins in a bake anyway, and a solid's face must not be counted twice.
fn merged(first: Triangle, second: Triangle) -> Triangle {
    first.with_area(first.area.max(second.area)).with_solid(first.solid && second.solid)
}
