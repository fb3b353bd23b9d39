//! The baker: triangles and settings go in, and validated tiles come out.

mod course;
mod determinism;
mod hard_levels;
mod limits;
mod many_volumes;
mod random_levels;
mod real_levels;
mod regressions;
mod scratch;
mod sources;
mod stages;
mod stepping;
mod whole_levels;

use std::collections::BTreeMap;

use trailcast::{
    Aabb, BakeSettings, Baker, Chunk, Cursor, Source, Stage, Supply, TileCoord, Triangle,
};

use crate::support::*;

/// A floor that covers tile (0, 0) and its border.
fn ground() -> Vec<Triangle> {
    floor([-2.0, 9.0], 0.0, [-2.0, 9.0])
}

const ORIGIN_TILE: TileCoord = TileCoord::new(0, 0);

/// A source that supplies every triangle, whatever the bounds, a given number at a time.
struct ChunkedSource<'a>(&'a [Triangle], usize);

impl Source for ChunkedSource<'_> {
    fn pull(
        &self,
        _: &Aabb,
        Cursor([next, _]): &mut Cursor,
        chunk: &mut Chunk,
    ) -> trailcast::Result<Supply> {
        for triangle in self.0[*next as usize..].iter().take(self.1.min(chunk.room())) {
            chunk.push(*triangle).unwrap();
            *next += 1;
        }
        Ok(if *next as usize == self.0.len() { Supply::Done } else { Supply::More })
    }
}

/// Bakes a tile in steps. Returns its bytes, and for each stage the most work of a step begun in
/// it.
fn bake_in_steps(
    source: &(impl Source + ?Sized),
    settings: &BakeSettings,
    budget: u32,
) -> (Vec<u8>, BTreeMap<Stage, u32>) {
    let mut baker = Baker::new(settings, vec![0xa5; settings.scratch_bytes(60)]).unwrap();
    let mut stage = Stage::Rasterize;
    let mut most = BTreeMap::new();
    loop {
        let step = baker.step(source, budget, &mut ()).unwrap();
        let most_in_stage = most.entry(std::mem::replace(&mut stage, step.stage)).or_default();
        *most_in_stage = step.work.max(*most_in_stage);
        if let Some(tile) = step.tile {
            return (tile.as_bytes().to_vec(), most);
        }
    }
}
