//! Trials of the guide, on a floor whose tiles are so small that it makes several blocks.

use trailcast::{
    Aabb, Area, BakeSettings, Baker, Focus, Link, NavMeshSize, Obstacle, PathQuery, Streamer,
    StreamerSize, TileSet, Triangle, Vec3, Volume, WithVolumes,
};

use crate::{
    Arena, InputRng, NavMesh, TrialResult, queries,
    sink::{AnswerSink, Digest},
};

const SIDE: f32 = 36.0;
const DOOR: u32 = 1;

pub(crate) fn run_trials(
    mut memory: Arena<'_>,
    report: &mut dyn FnMut(&str, &Digest),
) -> TrialResult {
    let bounds = Aabb::new([0.0; 3], [SIDE, 0.0, SIDE]);
    let baked = bake(&bounds, &mut memory)?;
    let storage = memory.alloc(baked.guided_storage_bytes());
    let scratch = memory.alloc(baked.guide_scratch_bytes());
    let set = TileSet::from_bytes(&*baked.write_with_guide(storage, scratch)?.into_storage())?;
    let mut digest = Digest::default();
    digest.record_bytes(set.as_bytes());

    let size = NavMeshSize::of(&set).with_links(1).with_guide(set.guide_bytes());
    let mut navmesh = NavMesh::with_tile_set(set, &size, memory.alloc(size.storage_bytes()))?;
    navmesh.load_all()?;
    let rng = &mut InputRng::new(2, bounds, 1.0);
    let search = memory.alloc(PathQuery::scratch_bytes(4096));
    for round in 0..4 {
        match round {
            1 => {
                navmesh.set_flags(DOOR, 0)?;
                navmesh.add_link(&Link::two_way(1, [9.0, 0.0, 20.0], [27.0, 0.0, 22.0], 1.0))?;
            }
            2 => {
                while !navmesh.update_guide(2000, scratch)? {
                    digest.record(&navmesh.guide_usage());
                }
            }
            3 => {
                let hole = navmesh.grid().tiles_in(&Aabb::centered(bounds.center(), [6.0; 3]));
                hole.iter().for_each(|coord| _ = navmesh.remove_tile(coord));
            }
            _ => {}
        }
        for _ in 0..8 {
            digest.run_query(|sink| queries::navmesh_queries(&navmesh, search, rng, sink));
        }
    }
    report("guided/paths", &digest);
    Ok(())
}

/// A floor with a pond, and a wall that has a door at one end and a gap at the other.
fn bake<'a>(bounds: &Aabb, memory: &mut Arena<'a>) -> TrialResult<TileSet<&'a mut [u8]>> {
    let mut settings = BakeSettings::for_agent(0.1, 1.0, 0.3);
    settings.cell_size = Some(0.5);
    settings.tile_cells = 2;
    settings.min_region_cells = 0;
    let Aabb { min, max } = *bounds;
    let floor = [[min, Vec3 { x: 0.0, ..max }, max], [min, max, Vec3 { z: 0.0, ..max }]];
    let wall = |from: f32, to: f32| Aabb::new([14.0, -1.0, from], [15.0, 2.0, to]);
    let volumes = [
        Obstacle::cuboid(wall(3.0, 33.0)).into(),
        Volume::cuboid(wall(0.0, 3.0)).with_tag(DOOR),
        Volume::cylinder([26.0, -1.0, 10.0], 4.0, 2.0).with_area(Area::new(1)?),
    ];

    let baker = Baker::new(&settings, memory.alloc(32 * 1024))?;
    let tiles = Focus::most_tiles(0.5 * SIDE, settings.tile_size());
    let size = NavMeshSize::new(tiles, 400 * tiles);
    let mut navmesh =
        trailcast::NavMesh::new(baker.grid(), &size, memory.alloc(size.storage_bytes()))?;
    let size = StreamerSize::new(tiles, 0);
    let mut streamer = Streamer::new(baker, &size, memory.alloc(size.storage_bytes()))?;
    let floor = floor.map(Triangle::new);
    let source = WithVolumes::new(&floor[..], &volumes);
    while !streamer.step(&mut navmesh, &source, &[Focus::over(*bounds)], u32::MAX)?.is_settled {}
    Ok(streamer.save(&navmesh, memory.alloc(streamer.save_bytes(&navmesh)))?)
}
