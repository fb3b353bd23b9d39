//! Rules that give triangles their areas and make them solid, in a form that a tile set can store.

use bytemuck::{Pod, Zeroable};

use crate::{
    geometry::{Area, Triangle},
    memory::ContentHash,
};

/// The rules that a [`Source`](crate::Source) has applied to its triangles.
///
/// A tile set stores them, and a streamer applies them to a source that has none of the same kind.
/// So a bare [`Mesh`](crate::Mesh) rebakes with the areas and solids that its level was baked with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AreaRules<'a> {
    /// An [`Area::id`] for each material. Any other value gives no area.
    pub(in crate::bake) materials: &'a [u8],
    pub(in crate::bake) triangles: &'a [TriangleRule],
}

impl<'a> AreaRules<'a> {
    /// Gives each triangle of a mesh the area `areas[material]`, as
    /// [`Selection::with_areas`](crate::Selection::with_areas) does.
    pub fn by_material(areas: &'a [Area]) -> Self {
        let areas = areas.get(..Triangle::NO_MATERIAL.into()).unwrap_or(areas);
        Self { materials: bytemuck::cast_slice(areas), triangles: &[] }
    }

    /// Rules for single triangles, in any order.
    pub const fn by_triangle(rules: &'a [TriangleRule]) -> Self {
        Self { materials: &[], triangles: rules }
    }

    /// The area of each material, from material 0 on.
    pub fn material_areas(&self) -> impl Iterator<Item = Area> + use<'a> {
        self.materials.iter().map_while(|&id| Area::from_id(id))
    }

    /// The rules for single triangles.
    pub const fn triangle_rules(&self) -> &'a [TriangleRule] {
        self.triangles
    }

    pub(in crate::bake) const fn is_empty(&self) -> bool {
        self.materials.is_empty() && self.triangles.is_empty()
    }

    /// Applies the rules, which must be sorted. A triangle's own area outranks a rule for it.
    pub(in crate::bake) fn apply(&self, triangle: &mut Triangle) {
        let id = self.materials.get(usize::from(triangle.material));
        if let Some(area) = id.and_then(|&id| Area::from_id(id)) {
            triangle.area = area;
        }
        if let Some(rule) = self.rule_for(triangle) {
            triangle.solid |= rule.is_solid();
            if triangle.area == Area::GROUND {
                triangle.area = rule.area();
            }
        }
    }

    fn rule_for(&self, triangle: &Triangle) -> Option<&TriangleRule> {
        if self.triangles.is_empty() {
            return None;
        }
        let hash = hash_of_corners(triangle);
        let find = |material: u16| {
            let key = TriangleRule::key_of(hash, material);
            self.triangles.get(self.triangles.binary_search_by_key(&key, |rule| rule.key()).ok()?)
        };
        let has_material = triangle.material != Triangle::NO_MATERIAL;
        has_material
            .then(|| find(triangle.material))
            .flatten()
            .or_else(|| find(Triangle::NO_MATERIAL))
    }
}

/// The area and the solidity of one triangle, in eight bytes. The triangle is known by its corners
/// in world space, so the rule finds it in any mesh or scene, and no longer applies once it moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C, packed(4))]
pub struct TriangleRule(u64);

impl TriangleRule {
    const SOLID: u64 = 0x80;

    /// Gives this triangle's area and solidity to every triangle with the same corners.
    pub fn new(triangle: &Triangle) -> Self {
        Self::for_material(triangle, Triangle::NO_MATERIAL)
    }

    /// A rule that applies only to a mesh's triangles of one material, and outranks any other. It
    /// tells apart triangles that coincide.
    pub fn for_material(triangle: &Triangle, material: u16) -> Self {
        let area = u64::from(triangle.area.id().min(Area::COUNT));
        let solid = if triangle.solid { Self::SOLID } else { 0 };
        Self(Self::key_of(hash_of_corners(triangle), material) << 8 | solid | area)
    }

    /// The area that the rule gives.
    pub fn area(self) -> Area {
        Area::new((self.0 & !Self::SOLID) as u8).unwrap_or(Area::BLOCKED)
    }

    /// Whether the rule makes its triangle part of a solid.
    pub fn is_solid(self) -> bool {
        self.0 & Self::SOLID != 0
    }

    fn key(self) -> u64 {
        self.0 >> 8
    }

    fn key_of(corners: ContentHash, material: u16) -> u64 {
        corners.add([material.into(), 0, 0, 0]).0 >> 8
    }
}

#[inline(always)]
pub(in crate::bake) fn hash_of_corners(triangle: &Triangle) -> ContentHash {
    let word = ContentHash::word;
    let [a, b, c] = triangle.corners;
    ContentHash::START
        .add([word(a.x), word(a.y), word(a.z), word(b.x)])
        .add([word(b.y), word(b.z), word(c.x), word(c.y)])
        .add([word(c.z), 0, 0, 0])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn floor(y: f32) -> Triangle {
        Triangle::new([[0., y, 0.], [0., y, 1.], [1., y, 0.]])
    }

    fn applied(rules: &mut [TriangleRule], mut triangle: Triangle) -> (Area, bool) {
        rules.sort();
        AreaRules::by_triangle(rules).apply(&mut triangle);
        (triangle.area, triangle.solid)
    }

    #[test]
    fn a_rule_finds_its_triangle_by_its_corners_and_yields_to_the_triangles_own_area() {
        let lava = floor(0.0).with_area(Area::BLOCKED);
        let rock = floor(1.0).with_area(Area(63)).with_solid(true);
        let rules = &mut [lava, rock].map(|triangle| TriangleRule::new(&triangle));
        assert_eq!(applied(rules, Triangle { material: 4, ..floor(-0.0) }), (Area::BLOCKED, false));
        assert_eq!(applied(rules, floor(1.0)), (Area(63), true));
        assert_eq!(applied(rules, floor(1.0).with_area(Area(2))), (Area(2), true));
        assert_eq!(applied(rules, floor(1.0_f32.next_up())), (Area::GROUND, false));
    }

    #[test]
    fn a_material_tells_apart_triangles_that_coincide() {
        let solid = floor(0.0).with_solid(true);
        let rules = &mut [TriangleRule::new(&solid), TriangleRule::for_material(&floor(0.0), 1)];
        let is_solid = [0, 1].map(|material| applied(rules, Triangle { material, ..floor(0.0) }).1);
        assert_eq!(is_solid, [true, false]);
    }
}
