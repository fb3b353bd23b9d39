//! Crowded tiles bake in 64 KiB, to the same bytes as with plenty.

use trailcast::{BakeSettings, Triangle};
use trailcast_std::{BakeOptions, Level, bake::bake};

use crate::support::{data, *};

fn bake_in(
    level: &Level,
    settings: &BakeSettings,
    memory: Option<usize>,
) -> Result<Vec<u8>, String> {
    let baked = bake(level, settings, &BakeOptions { memory, ..BakeOptions::default() });
    baked.map(|baked| baked.set.as_bytes().to_vec()).map_err(|error| error.to_string())
}

/// The size that the error for this much memory names. It must be the least that suffices.
#[track_caller]
fn named_size(level: &Level, settings: &BakeSettings, memory: usize) -> usize {
    let message = bake_in(level, settings, Some(memory)).unwrap_err();
    let size = message.split("at least ").nth(1).and_then(|rest| rest.split(' ').next());
    let size: usize = size.unwrap().parse().unwrap();
    assert!(bake_in(level, settings, Some(size)) == bake_in(level, settings, None), "{message}");
    assert!(bake_in(level, settings, Some(size - 4)).is_err(), "{message}");
    size
}

fn storeys(count: u8) -> Vec<Triangle> {
    (0..count)
        .flat_map(|storey| floor([-5.0, 25.0], 3.0 * f32::from(storey), [-5.0, 25.0]))
        .collect()
}

#[test]
fn four_full_storeys_bake_in_64_kib() {
    let settings = BakeSettings::default();
    for level in [3, 4].map(|count| level(&storeys(count))) {
        assert!(
            bake_in(&level, &settings, Some(65_536)).unwrap()
                == bake_in(&level, &settings, None).unwrap()
        );
    }
}

#[test]
fn running_out_names_the_least_memory_in_which_the_whole_level_bakes() {
    let size = named_size(&level(&storeys(5)), &BakeSettings::default(), 65_536);
    assert!(size < 78_000, "{size}");
    named_size(&level(&storeys(1)), &BakeSettings::default(), 100);
}

#[test]
fn walls_that_are_taken_in_shares_give_the_same_bytes() {
    for seed in seeds(4) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        // Posts make throats, and shelves make long runs of like walls on every storey.
        let mut triangles = [0.0, 3.0].map(|y| floor([-1.0, 7.0], y, [-1.0, 7.0])).concat();
        for size in [[[0.1, 0.1]; 24].as_slice(), &[[0.3, 4.0], [4.0, 0.3]]].concat() {
            let [x, z] = size.map(|side| {
                let start = random::between(rng, 0.0, 6.4 - side);
                [start, start + side]
            });
            triangles.extend(closed_box(x, [0.0, 6.0], z));
        }
        named_size(&level(&triangles), &person_settings(), 10_000);
    }
}

#[test]
#[ignore = "needs TRAILCAST_DATA"]
fn real_levels_bake_in_64_kib() {
    let agents = [(0.4, 1.8, 0.55), (0.4, 1.8, 0.4)]
        .map(|(radius, height, climb)| BakeSettings::for_agent(radius, height, climb));
    for (name, scale) in data::LEVELS {
        let level = data::read_level(name, scale);
        for settings in [BakeSettings::default(), agents[0], agents[1]] {
            // The smaller agent's tiles hold thirteen of the tower's storeys.
            let memory = if name.starts_with("tower") && settings.agent_radius < 0.5 {
                67 << 10
            } else {
                64 << 10
            };
            let tight = bake_in(&level, &settings, Some(memory));
            assert!(
                tight.is_ok() && tight == bake_in(&level, &settings, Some(1 << 20)),
                "{name}: {:?}",
                tight.err()
            );
        }
    }
}

#[test]
fn a_wall_at_any_offset_from_the_windows_edge_is_stamped_within_it() {
    let mut settings = person_settings();
    settings.border_cells = Some(0);
    for cell in 0..8_u8 {
        let x = 4.85 + 0.2 * f32::from(cell);
        let triangles =
            [floor([0.0, 6.4], 0.0, [0.0, 6.4]), closed_box([x, x + 0.1], [0.0, 3.0], [3.0, 3.1])];
        let navmesh = navmesh(&triangles.concat(), &settings);
        assert!(height(&navmesh, [x - 0.3, 0.0, 3.05]).is_none(), "{x}");
        assert!(height(&navmesh, [x - 0.7, 0.0, 3.05]).is_some(), "{x}");
    }
}
