//! Any triangles, volumes and settings are refused as invalid, or bake to a tile that validates.
//! Neither the order of the input nor the step budget changes the tile's bytes.
#![no_main]

use trailcast::{
    Aabb, Area, BakeError, BakeSettings, Baker, Error, TileCoord, Triangle, UpAxis, Vec3, Volume,
    WithVolumes,
};
use trailcast_fuzz::{FuzzInput, dirty_buffer, generate};

const HALF_EXTENT: f32 = 3.2;
const SCRATCH_BYTES: usize = 1 << 19;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut FuzzInput(bytes);
    let settings = settings(input);
    let budget = 1 + 7 * u32::from(input.byte());
    let outline = [(); 3].map(|()| input.point(HALF_EXTENT));
    let mut volumes: Vec<Volume<'_>> =
        (0..input.below(4)).map(|_| volume(input, &outline)).collect();
    let displacement = input.or_extreme_point(Vec3::ZERO);
    let vertex_index = input.below(256);
    let mut triangles = generate::triangles(input, 40, HALF_EXTENT);
    if let Some(triangle) = triangles.get_mut(vertex_index / 3) {
        triangle.corners[vertex_index % 3] += displacement;
    }
    for triangle in &mut triangles {
        triangle.corners = triangle.corners.map(|corner| settings.up.to_world(corner));
    }

    let Ok(mut baker) = Baker::new(&settings, dirty_buffer(SCRATCH_BYTES)) else { return };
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

fn settings(input: &mut FuzzInput<'_>) -> BakeSettings {
    let mut settings = generate::settings(input);
    settings.up = input.pick(&[UpAxis::Y, UpAxis::Z]);
    settings.origin = input.or_extreme_point(settings.up.to_world(settings.origin));
    settings.border_cells = (input.byte() > 240).then(|| input.below(12) as u32);
    if input.byte() > 224 {
        settings.bounds = Some(input.bounds(HALF_EXTENT));
        settings.tile_cells = input.pick(&[0, 16]);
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
        *length = input.or_extreme(*length);
    }
    settings
}

fn volume<'a>(input: &mut FuzzInput<'_>, outline: &'a [Vec3]) -> Volume<'a> {
    let area = Area::new(input.byte() % 4).unwrap_or(Area::GROUND);
    let Aabb { min, max } = input.bounds(HALF_EXTENT);
    let area = if input.below(4) == 0 { Area::BLOCKED } else { area };
    let volume = match input.below(3) {
        0 => Volume::cuboid(Aabb::new(min, input.or_extreme_point(max))).with_area(area),
        1 => Volume::cylinder(min, input.or_extreme(0.5 * (max.x - min.x)), max.y - min.y)
            .with_area(area),
        _ => Volume::prism(outline, min.y, input.or_extreme(max.y)).with_area(area),
    };
    if input.boolean() { volume.grown() } else { volume }.with_tag(input.below(3) as u32)
}
