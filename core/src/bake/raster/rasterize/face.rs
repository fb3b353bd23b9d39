//! The windings that a closed solid's triangles give to columns.

/// A solid's face, for counting windings. Its vertices' x and z are in 256ths of a cell.
#[derive(Clone, Copy)]
pub(super) struct Face([[i64; 2]; 3]);

impl Face {
    /// The work of finding a block's windings.
    pub(super) const WORK: usize = 4;

    /// `None` if the face is upright, and so covers no cell's centre.
    pub(super) fn new(x: [f32; 3], z: [f32; 3]) -> Option<Self> {
        let [a, b, c] = [0, 1, 2].map(|at| [x[at], z[at]].map(|cells| (cells * 256.0) as i64));
        let has_area = (b[0] - a[0]) * (c[1] - a[1]) != (b[1] - a[1]) * (c[0] - a[0]);
        has_area.then_some(Self([a, b, c]))
    }

    /// +1 if the face is turned up over the centre of a cell, -1 if it is turned down, and 0 if it
    /// doesn't cover the centre. The test is exact, and gives a point on an edge to one side, so a
    /// closed surface always sums to zero.
    #[inline]
    pub(super) fn winding_at(&self, cell: [i32; 2]) -> i16 {
        let [center_x, center_z] = cell.map(|cell| i64::from(cell) * 256 + 128);
        let [a, b, c] = self.0.map(|[x, z]| (x - center_x, z - center_z));
        let side = |from: (i64, i64), to: (i64, i64)| {
            (from.1 * to.0).cmp(&(from.0 * to.1)).then(from.cmp(&to)) as i16
        };
        (side(a, b) + side(b, c) + side(c, a)) / 3
    }
}
