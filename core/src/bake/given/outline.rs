//! Clips a given polygon to a tile, by Sutherland and Hodgman's method, and rounds it to an outline.

use bytemuck::{Pod, Zeroable};

use super::{PolygonData, data::MAX_CORNERS, frame::TileFrame};
use crate::{
    error::{Error, Result},
    geometry::Area,
    math::{Vec3, max, min},
    memory::reverse,
    tile::TilePoint,
};

/// A vertex of an outline. An outline's vertices are consecutive, and run anticlockwise.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct OutlineVertex {
    pub(super) point: TilePoint,
    /// 1 if the edge that starts here is a wall.
    pub(super) is_wall: u16,
    /// The index of the given polygon.
    pub(super) source: u32,
}

pub(super) fn is_same_outline(left: &OutlineVertex, right: &OutlineVertex) -> bool {
    left.source == right.source
}

/// A corner in the tile's units, with whether the edge that starts there is a wall.
pub(super) type Corner = (Vec3, bool);

/// Each of a tile's sides adds one corner at most to a convex polygon.
pub(super) type Corners = heapless::Vec<Corner, { MAX_CORNERS + 4 }>;

/// The part of a polygon that lies in the tile, anticlockwise.
pub(super) fn clip(polygon: &PolygonData<'_>, frame: &TileFrame) -> Result<Corners> {
    let mut corners = Corners::new();
    for (index, &corner) in polygon.corners.iter().enumerate() {
        push(&mut corners, (frame.local(corner), polygon.walls >> index & 1 == 1))?;
    }
    let [width, depth] = frame.size.map(f32::from);
    let borders = [(0, 0.0, 1.0), (0, width, -1.0), (2, 0.0, 1.0), (2, depth, -1.0)];
    for (axis, border, inward) in borders {
        let inside = |point: Vec3| (point.to_array()[axis] - border) * inward;
        if polygon.area == Area::BLOCKED || corners.iter().all(|&(point, _)| inside(point) <= 0.0) {
            return Ok(Corners::new());
        }
        let mut kept = Corners::new();
        for (&(from, is_wall), &(to, _)) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            // From the inner end, so that both polygons on an edge get the same point.
            let crossing = |inner: Vec3, outer: Vec3| {
                let fraction = inside(inner) / (inside(inner) - inside(outer));
                let mut point = (inner + (outer - inner) * fraction).to_array();
                point[axis] = border;
                on_surface(polygon, frame, point.into())
            };
            let [here, there] = [inside(from), inside(to)];
            if here >= 0.0 {
                push(&mut kept, (from, is_wall && (here > 0.0 || there >= 0.0)))?;
            }
            if here > 0.0 && there < 0.0 {
                push(&mut kept, (crossing(from, to), false))?;
            } else if here < 0.0 && there > 0.0 {
                push(&mut kept, (crossing(to, from), is_wall))?;
            }
        }
        corners = kept;
    }
    wind_anticlockwise(&mut corners);
    Ok(corners)
}

fn push(corners: &mut Corners, corner: Corner) -> Result<()> {
    corners.push(corner).or(Err(Error::Invalid { what: "a given polygon", expected: "convex" }))
}

fn wind_anticlockwise(corners: &mut [Corner]) {
    let [(first, _), rest @ ..] = &*corners else { return };
    let fan = rest.iter().zip(rest.iter().skip(1));
    let double_area: f32 = fan.map(|((a, _), (b, _))| (*a - *first).cross(*b - *first).y).sum();
    if double_area < 0.0 {
        // Each edge now starts at what was its end.
        let last = corners.last().is_some_and(|&(_, is_wall)| is_wall);
        corners.iter_mut().fold(last, |before, (_, is_wall)| core::mem::replace(is_wall, before));
        reverse(corners);
    }
}

/// Moves a local point up or down onto the polygon's surface, if it has one. The triangle that the
/// point is least outside of gives the height.
fn on_surface(polygon: &PolygonData<'_>, frame: &TileFrame, point: Vec3) -> Vec3 {
    let mut best = (f32::NEG_INFINITY, point.y);
    for triangle in polygon.surface {
        let [a, b, c] = triangle.map(|vertex| frame.local(vertex) - Vec3 { y: 0.0, ..point });
        let weights = Vec3::new(b.cross(c).y, c.cross(a).y, a.cross(b).y);
        let weights = weights / (weights.x + weights.y + weights.z);
        let height = weights.dot(Vec3::new(a.y, b.y, c.y));
        if height.is_finite() {
            let margin = min(min(weights.x, weights.y), weights.z);
            let within = min(max(height, min(min(a.y, b.y), c.y)), max(max(a.y, b.y), c.y));
            best = if margin > best.0 { (margin, within) } else { best };
        }
    }
    Vec3 { y: best.1, ..point }
}
