//! Any triangles, volumes and settings are refused as unsound, or bake to a tile that validates.
//! Their order and the size of the steps change none of its bytes.
#![no_main]

use trailcast::{
    Aabb, Area, BakeError, BakeSettings, Baker, Error, TileCoord, Triangle, UpAxis, Vec3, Volume,
    WithVolumes,
};
use trailcast_fuzz::{Dice, rubbish, world};

const REACH: f32 = 3.2;
const SCRATCH_BYTES: usize = 1 << 19;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let dice = &mut Dice(bytes);
    let settings = settings(dice);
    let budget = 1 + 7 * u32::from(dice.byte());
    let outline = [(); 3].map(|()| dice.point(REACH));
    let mut volumes: Vec<Volume<'_>> = (0..dice.below(4)).map(|_| volume(dice, &outline)).collect();
    let stray = dice.or_wild_point(Vec3::ZERO);
    let place = dice.below(256);
    let mut triangles = world::triangles(dice, 40, REACH);
    if let Some(triangle) = triangles.get_mut(place / 3) {
        triangle.corners[place % 3] += stray;
    }
    for triangle in &mut triangles {
        triangle.corners = triangle.corners.map(|corner| settings.up.to_world(corner));
    }

    let Ok(mut baker) = Baker::new(&settings, rubbish(SCRATCH_BYTES)) else { return };
    let tile = baker.grid().tile_at(Vec3::splat(-0.01));
    let first = match bake(&mut baker, tile, (&triangles, &volumes), u32::MAX) {
        Ok(bytes) => bytes,
        Err(BakeError {
            cause: Error::Invalid { .. } | Error::Limit(_) | Error::Full { .. },
            ..
        }) => return,
        Err(error) => panic!("{error}"),
    };
    triangles.reverse();
    volumes.reverse();
    match bake(&mut baker, tile, (&triangles, &volumes), budget) {
        Err(BakeError { cause: Error::Full { .. }, .. }) => {}
        second => assert!(second == Ok(first)),
    }
});

fn bake(
    baker: &mut Baker<Vec<u8>>,
    tile: TileCoord,
    (triangles, volumes): (&[Triangle], &[Volume<'_>]),
    budget: u32,
) -> Result<Vec<u8>, BakeError> {
    baker.start(tile);
    loop {
        if let Some(tile) = baker.step(&WithVolumes::new(triangles, volumes), budget, &mut ())?.tile
        {
            tile.validate().expect("a valid tile");
            return Ok(tile.as_bytes().to_vec());
        }
    }
}

fn settings(dice: &mut Dice<'_>) -> BakeSettings {
    let mut settings = world::settings(dice);
    settings.up = dice.pick(&[UpAxis::Y, UpAxis::Z]);
    settings.origin = dice.or_wild_point(settings.up.to_world(settings.origin));
    settings.border_cells = (dice.byte() > 240).then(|| dice.below(12) as u32);
    if dice.byte() > 224 {
        (settings.bounds, settings.tile_cells) = (Some(dice.bounds(REACH)), dice.pick(&[0, 16]));
    }
    let lengths = [
        &mut settings.agent_radius,
        &mut settings.agent_height,
        &mut settings.agent_climb,
        &mut settings.max_slope_degrees,
        &mut settings.max_edge_error_cells,
        &mut settings.detail_error_cells,
    ];
    let optional =
        [&mut settings.cell_size, &mut settings.cell_height, &mut settings.max_edge_length];
    for length in lengths.into_iter().chain(optional.into_iter().flatten()) {
        *length = dice.or_wild(*length);
    }
    settings
}

fn volume<'a>(dice: &mut Dice<'_>, outline: &'a [Vec3]) -> Volume<'a> {
    let area = Area::new(dice.byte() % 4).unwrap_or(Area::GROUND);
    let Aabb { min, max } = dice.bounds(REACH);
    let area = if dice.below(4) == 0 { Area::BLOCKED } else { area };
    let volume = match dice.below(3) {
        0 => Volume::cuboid(Aabb::new(min, dice.or_wild_point(max))).with_area(area),
        1 => Volume::cylinder(min, dice.or_wild(0.5 * (max.x - min.x)), max.y - min.y)
            .with_area(area),
        _ => Volume::prism(outline, min.y, dice.or_wild(max.y)).with_area(area),
    };
    if dice.flip() { volume.grown() } else { volume }.with_tag(dice.below(3) as u32)
}
