//! Makes Detour join tiles exactly where we do.
//!
//! Detour knows only the two ends of an edge on a border. It joins two edges that overlap if they
//! cross in height or come within twice the climb at an end of the overlap, and joins each to at
//! most four. A long edge over a hill can so miss its neighbour, or meet another storey. Such edges
//! are halved until the rule gives our answer.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, bail};
use trailcast::{Grid, PolygonRef, TileCoord, Vec3};

use super::{
    Tiles,
    layout::Side,
    piece::{Beyond, Sources, thin_out},
    place_name,
};

const MOST_JOINS: usize = 4;

/// Detour takes this off each end of an edge, whatever the world's units.
const END_MARGIN: f32 = 0.01;

/// Returns the number of joins that lead out of each tile.
pub(super) fn mend(
    tiles: &mut Tiles,
    sources: &Sources,
    grid: &Grid,
    warnings: &mut Vec<String>,
) -> Result<HashMap<TileCoord, usize>> {
    loop {
        let Review { joins, to_cut, too_narrow } = review(tiles, sources, grid)?;
        if to_cut.is_empty() {
            warnings.extend((too_narrow > 0).then(|| {
                format!(
                    "Detour won't cross {} openings between tiles, which are under {} wide; to \
                     keep them, bake in smaller units with --scale",
                    too_narrow / 2,
                    2.0 * END_MARGIN
                )
            }));
            return Ok(joins);
        }
        for (coord, pieces) in tiles.iter_mut() {
            let cuts = to_cut.range((*coord, 0)..=(*coord, usize::MAX));
            for (&(_, piece), &(edge, cells)) in cuts {
                let half = pieces[piece].cut_edge(edge, cells, grid);
                pieces.push(half);
            }
            thin_out(pieces, grid)?;
        }
    }
}

#[derive(Default)]
struct Review {
    joins: HashMap<TileCoord, usize>,
    /// By tile and piece, an edge and its length in cells.
    to_cut: BTreeMap<(TileCoord, usize), (usize, f32)>,
    too_narrow: usize,
}

/// An edge on a border.
struct Seam {
    tile: TileCoord,
    piece: usize,
    edge: usize,
    source: PolygonRef,
    start: Vec3,
    /// The place along the border and the height of each end, the lower place first.
    ends: [[f32; 2]; 2],
}

fn review(tiles: &Tiles, sources: &Sources, grid: &Grid) -> Result<Review> {
    let borders = borders(tiles);
    let mut review = Review::default();
    review.joins.extend(tiles.keys().map(|&coord| (coord, 0)));
    for (&(tile, side), seams) in &borders {
        let facing = borders.get(&(Side(side).beyond(tile), Side(side).opposite().0));
        for seam in seams {
            let mut joins = 0;
            for other in facing.into_iter().flatten() {
                let is_joined = seam.meets(other, grid.agent_climb());
                let overlap = seam.overlap(other, 0.0);
                joins += usize::from(is_joined == Some(true));
                let is_wanted = sources.joined.contains(&[seam.source, other.source]);
                match is_joined {
                    _ if overlap[1] - overlap[0] < 0.5 * grid.cell_size() => {}
                    None => review.too_narrow += usize::from(is_wanted),
                    Some(is_joined) if is_joined == is_wanted => {}
                    Some(_) if review.cut(seam, grid) | review.cut(other, grid) => {}
                    Some(_) => bail!(fault(is_wanted, &place_name(grid, seam.start))),
                }
            }
            if joins > MOST_JOINS && !review.cut(seam, grid) {
                bail!(fault(false, &place_name(grid, seam.start)));
            }
            *review.joins.entry(tile).or_default() += joins;
        }
    }
    Ok(review)
}

fn fault(is_wanted: bool, place: &str) -> String {
    if is_wanted {
        format!(
            "Detour would not join the tiles at {place}, where their heights differ by over twice \
             the agent's climb; lower --detail-spacing and --detail-error, or raise --agent-climb"
        )
    } else {
        format!(
            "Detour would join two storeys at {place}, since they are within twice the agent's \
             climb; lower --agent-climb to under half of --agent-height"
        )
    }
}

fn borders(tiles: &Tiles) -> BTreeMap<(TileCoord, u8), Vec<Seam>> {
    let mut borders = BTreeMap::<_, Vec<Seam>>::new();
    for (&tile, pieces) in tiles {
        for (piece, whole) in pieces.iter().enumerate() {
            for (edge, (ends, beyond)) in whole.edges().enumerate() {
                let Beyond::Tile(side) = beyond else { continue };
                let start = ends[0];
                let mut ends = ends.map(|end| [side.along(end), end.y]);
                ends.sort_by(|a, b| a[0].total_cmp(&b[0]));
                let seam = Seam { tile, piece, edge, source: whole.source, start, ends };
                borders.entry((tile, side.0)).or_default().push(seam);
            }
        }
    }
    borders
}

impl Review {
    /// Notes that an edge is to be halved, unless it is only one cell long.
    fn cut(&mut self, seam: &Seam, grid: &Grid) -> bool {
        let cells = ((seam.ends[1][0] - seam.ends[0][0]) / grid.cell_size()).round();
        if cells >= 2.0 {
            self.to_cut.insert((seam.tile, seam.piece), (seam.edge, cells));
        }
        cells >= 2.0
    }
}

impl Seam {
    fn overlap(&self, other: &Self, margin: f32) -> [f32; 2] {
        [
            self.ends[0][0].max(other.ends[0][0]) + margin,
            self.ends[1][0].min(other.ends[1][0]) - margin,
        ]
    }

    fn height_at(&self, place: f32) -> f32 {
        let [[start, low], [end, high]] = self.ends;
        low + (high - low) * (place - start) / (end - start)
    }

    /// Whether Detour joins them, if it sees them overlap at all.
    fn meets(&self, other: &Self, climb: f32) -> Option<bool> {
        let overlap = self.overlap(other, END_MARGIN);
        let [first, last] = overlap.map(|place| other.height_at(place) - self.height_at(place));
        let is_near = first.abs().min(last.abs()) <= 2.0 * climb;
        (overlap[0] <= overlap[1]).then_some(first * last < 0.0 || is_near)
    }
}
