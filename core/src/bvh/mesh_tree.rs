//! A mesh's tree as bytes: its layout, the check on loading, and a view for reading it in place.
//!
//! The bytes are an envelope, a [`Header`], the leaves, the nodes, and the materials if any. A
//! heightfield stores no leaves: its [`Field`] comes last, and makes each when it is wanted.
#![deny(clippy::indexing_slicing)]

use bytemuck::{Pod, Zeroable};
use wide::i32x8;

use super::{
    heightfield::Field,
    node::{LEAF, MAX_DEPTH, MAX_PENDING, Node},
    traverse::{Probe, traverse},
};
use crate::{
    error::{Error, Result, intact},
    geometry::{Crossing, ShearedRay, Triangles, padded_bounds},
    math::{
        Aabb, MAX_COORDINATE, Vec3,
        lanes::{Lanes, lane},
    },
    memory::{Envelope, Format, NONE, Reader},
};

pub(super) const FORMAT: Format =
    Format { magic: *b"TCMS", version: 1, other_kind: "it is not a Trailcast mesh" };

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    pub(super) envelope: Envelope,
    pub(super) triangles: u32,
    pub(super) leaves: u32,
    pub(super) nodes: u32,
    /// Zero, or one for each triangle.
    pub(super) materials: u32,
    pub(super) bounds: Aabb,
    /// Where a heightfield's [`Field`] starts, and otherwise zero.
    pub(super) field_offset: u32,
    /// Zero. It makes the header as long as a cache line.
    pub(super) reserved: u32,
}

/// Up to eight triangles. Their corners are here, so a test reads nothing else.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Leaf {
    pub(crate) corners: Triangles,
    /// Each triangle's place in the caller's list, or [`NONE`].
    pub(crate) triangles: [u32; 8],
}

const _: () = assert!(size_of::<Header>() == 64 && size_of::<Leaf>() == 320);

impl Leaf {
    /// A bit for each lane that holds a triangle.
    #[inline(always)]
    pub(crate) fn used(&self) -> u32 {
        // Of the numbers that can be here, only `NONE` has its top bit set.
        i32x8::from_array(bytemuck::cast(self.triangles)).to_bitmask() ^ 0xff
    }

    /// Each triangle's number and corners.
    pub(crate) fn into_triangles(self) -> impl Iterator<Item = (u32, [Vec3; 3])> {
        Lanes(self.used()).map(move |index| (lane(&self.triangles, index), self.corners.get(index)))
    }

    pub(super) fn bounds(&self) -> Aabb {
        let union = |union: Aabb, index| union.union(&padded_bounds(self.corners.get(index)));
        let Aabb { min, max } = Lanes(self.used()).fold(Aabb::EMPTY, union);
        // Adding zero turns -0 into +0: which of them a minimum picks depends on the CPU.
        Aabb::new(min + 0.0, max + 0.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct MeshTree<'a> {
    pub(super) header: &'a Header,
    leaves: &'a [Leaf],
    pub(crate) nodes: &'a [Node],
    pub(crate) materials: &'a [u16],
    bytes: &'a [u8],
}

impl<'a> MeshTree<'a> {
    pub(super) fn bytes_for(nodes: usize, leaves: usize, materials: usize) -> usize {
        let sections =
            [(leaves, size_of::<Leaf>()), (nodes, size_of::<Node>()), (materials.div_ceil(2), 4)];
        let add =
            |sum: usize, (len, size): (usize, usize)| sum.saturating_add(len.saturating_mul(size));
        sections.into_iter().fold(size_of::<Header>(), add)
    }

    /// Finds the sections of bytes that have passed [`Self::check`], or came from the builder.
    #[inline]
    pub(crate) fn of(bytes: &'a [u8]) -> Self {
        const NOTHING: &Header = &Header {
            envelope: Envelope::BLANK,
            triangles: 0,
            leaves: 0,
            nodes: 1,
            materials: 0,
            bounds: Aabb::EMPTY,
            field_offset: 0,
            reserved: 0,
        };
        Self::read(bytes).unwrap_or(Self {
            header: NOTHING,
            leaves: &[],
            nodes: &[Node::EMPTY],
            materials: &[],
            bytes: &[],
        })
    }

    #[inline]
    fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = Reader(bytes);
        let header: &Header = reader.one()?;
        let (leaves, nodes) = (reader.many(header.leaves)?, reader.many(header.nodes)?);
        Some(Self { header, leaves, nodes, materials: reader.many(header.materials)?, bytes })
    }

    /// Checks the mesh at the start of `bytes`.
    pub(crate) fn check(bytes: &'a [u8]) -> Result<()> {
        const CUT: Error = Error::Damaged("its sections don't fit in it");
        let tree = Self::read(FORMAT.open(bytes)?).ok_or(CUT)?;
        let Header { triangles, materials, bounds, .. } = *tree.header;
        intact(
            materials == 0 || materials == triangles,
            "its materials don't match its triangles",
        )?;
        intact(triangles <= i32::MAX as u32, "it has too many triangles")?;
        intact(!tree.nodes.iter().any(|node| node.boxes.has_nan()), "a box holds NaN")?;
        match tree.header.field_offset {
            0 => tree.check_shape()?,
            _ => tree.field().ok_or(CUT)?.check(tree.header, tree.nodes)?,
        }
        let root_bounds = tree.nodes.first().map(|root| root.boxes.union());
        let in_range = |corner: Vec3| corner.all_within(Vec3::splat(1.01 * MAX_COORDINATE));
        let sound = bounds == Aabb::EMPTY || (in_range(bounds.min) && in_range(bounds.max));
        intact(sound && root_bounds == Some(bounds), "its bounds are wrong")?;
        for leaf in tree.leaves {
            for (index, triangle) in leaf.triangles.into_iter().enumerate() {
                let corners = leaf.corners.get(index);
                let unused = triangle == NONE && corners == [Vec3::ZERO; 3];
                let used = triangle < triangles && corners.into_iter().all(in_range);
                intact(used || unused, "a triangle is out of range")?;
            }
        }
        Ok(())
    }

    /// Nodes and leaves must be numbered in the order in which the builder's walk meets them. That
    /// proves that each has one parent, with no memory of which were seen.
    fn check_shape(&self) -> Result<()> {
        const MISSHAPEN: &str = "its nodes don't form a tree";
        let mut pending = heapless::Vec::<(u32, usize), MAX_PENDING>::from_array([(0, 1)]);
        let (mut next_node, mut next_leaf) = (1, LEAF);
        while let Some((index, depth)) = pending.pop() {
            let node = self.nodes.get(index as usize).ok_or(Error::Damaged(MISSHAPEN))?;
            for (index, child) in node.children.into_iter().enumerate() {
                if child == next_node {
                    let fits = depth < MAX_DEPTH && pending.push((child, depth + 1)).is_ok();
                    intact(fits, "its tree is too deep")?;
                    next_node += 1;
                } else if child == next_leaf {
                    next_leaf += 1;
                } else {
                    intact(child == NONE && node.boxes.get(index) == Aabb::EMPTY, MISSHAPEN)?;
                }
            }
        }
        intact(next_node == self.header.nodes && next_leaf - LEAF == self.header.leaves, MISSHAPEN)
    }

    pub(crate) fn bounds(&self) -> Aabb {
        self.header.bounds
    }

    pub(crate) fn triangle_count(&self) -> usize {
        self.header.triangles as usize
    }

    #[inline]
    pub(crate) fn material(&self, triangle: u32) -> u16 {
        self.materials.get(triangle as usize).copied().unwrap_or(0)
    }

    /// The part of the bytes that it takes.
    pub(crate) fn as_bytes(&self) -> &'a [u8] {
        Envelope::covered(self.bytes)
    }

    pub(super) fn field(&self) -> Option<Field<'a>> {
        let offset = Some(self.header.field_offset as usize).filter(|&offset| offset > 0)?;
        Field::read(self.bytes.get(offset..)?)
    }

    /// A leaf: in place, or made in `spare` if this is a heightfield.
    #[inline(always)]
    pub(crate) fn leaf<'b>(&'b self, number: u32, spare: &'b mut Option<Leaf>) -> Option<&'b Leaf> {
        self.leaves.get(number as usize).or_else(|| self.make_leaf(number, spare))
    }

    #[inline(never)]
    fn make_leaf<'b>(&self, number: u32, spare: &'b mut Option<Leaf>) -> Option<&'b Leaf> {
        *spare = self.field()?.leaf(number);
        spare.as_ref()
    }

    /// Calls `visit` with each leaf that the probe reaches, and the cutoff so far. It returns the
    /// new cutoff.
    #[inline(always)]
    pub(crate) fn reach(
        &self,
        probe: &impl Probe,
        cutoff: f32,
        mut visit: impl FnMut(&Leaf, f32) -> f32,
    ) {
        let mut spare = None;
        traverse(self.nodes, 0, probe, cutoff, |number, _, cutoff| {
            self.leaf(number, &mut spare).map_or(cutoff, |leaf| visit(leaf, cutoff))
        });
    }

    /// Calls `found` with the leaf and lane of each triangle that the ray meets within the cutoff,
    /// in no order. It returns the new cutoff.
    #[inline(always)]
    pub(crate) fn cast(
        &self,
        ray: &ShearedRay,
        cutoff: f32,
        mut found: impl FnMut(&Leaf, usize, Crossing) -> f32,
    ) {
        self.reach(&ray.slabs, cutoff, |leaf, cutoff| {
            ray.cross_triangles(&leaf.corners, cutoff, |index, crossing| {
                found(leaf, index, crossing)
            })
        });
    }

    pub(crate) fn copy_of_leaf(&self, number: u32) -> Option<Leaf> {
        self.leaf(number, &mut None).copied()
    }

    /// Every triangle's number and corners, in the tree's order.
    pub(crate) fn triangles(self) -> impl Iterator<Item = (u32, [Vec3; 3])> + use<'a> {
        (0..).map_while(move |leaf| self.copy_of_leaf(leaf)).flat_map(Leaf::into_triangles)
    }
}
