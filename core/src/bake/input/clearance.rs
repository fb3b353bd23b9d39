//! How far erosion keeps from walls, and how much of that simplification may give back.

use crate::math::{ceil, max, min, square_root};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clearance {
    /// The distance from walls at which the cells' sides are cut.
    pub(crate) erosion_cells: f32,
    /// The same distance from a cell that is blocked whole, as at a ledge. A body doesn't touch a
    /// ledge, so it needs no skin.
    pub(crate) ledge_erosion_cells: f32,
    /// How far a simplified contour may stray from the raw one towards a wall.
    pub(crate) tolerance_cells: f32,
}

impl Clearance {
    /// A raw contour crosses a cell by a chord, at most √2 long, between two points at the
    /// erosion's distance. Adding this to the square of a distance keeps the whole chord that far
    /// away.
    const CHORD: f32 = 0.5;

    /// What else can bring a contour nearer, added likewise: a wall's margin that covers only the
    /// middle of a side (1/4), and a wall that is hidden behind a measured cell (1).
    const UNMEASURED: f32 = 1.25;

    /// The clearance for a radius and a skin, both in cells.
    pub(super) fn new(radius: f32, skin: f32, is_strict: bool) -> Self {
        let with_room = |distance: f32, room: f32| square_root(distance * distance + room);
        let (least, tolerance) = match radius {
            0.0 => (0.0, 0.0),
            _ if is_strict => (with_room(radius, Self::CHORD + Self::UNMEASURED), 0.0),
            // In cells this coarse, chords take all of the 5% that a contour may come nearer.
            ..1.9 => (with_room(radius, Self::CHORD), 0.05 * radius),
            _ => (with_room(0.95 * radius, Self::CHORD), 0.05 * radius),
        };
        // The default border has open spans up to one cell beyond the radius, rounded up.
        let farthest = (ceil(radius - 1e-4) + 1) as f32;
        let erosion = min(max(radius + skin, least), farthest);
        // A margin that ended exactly on a grid line would leave a row of cells with no area.
        let ledge_erosion = if is_strict { erosion } else { min(radius + 1.0 / 128.0, erosion) };
        Self {
            erosion_cells: erosion,
            ledge_erosion_cells: ledge_erosion,
            tolerance_cells: min(tolerance, 0.1),
        }
    }
}
