//! Making a stored level live: its settings must match, and its size must suffice.

use std::collections::BTreeSet;

use trailcast::{Aabb, BakeSettings, Error, Focus, LiveSize, UpAxis};
use trailcast_std::navmesh::load_all;

use crate::support::{stored_level::*, streaming::*, *};

#[test]
fn a_mismatch_of_settings_names_the_setting_and_both_values() {
    type Change = fn(&mut BakeSettings);
    let changes: [(Change, &str); 20] = [
        (|it| it.agent_radius = 0.5, "agent_radius 0.4, not 0.5"),
        (|it| it.agent_height = 2.0, "agent_height 1.8, not 2"),
        (|it| it.agent_climb = 0.55, "agent_climb 0.4, not 0.55"),
        (|it| it.up = UpAxis::Z, "up y, not z"),
        (|it| it.origin.z = -0.5, "origin.z 0, not -0.5"),
        (|it| it.cell_size = Some(0.1), "cell_size 0.2, not 0.1"),
        (|it| it.cell_height = Some(0.05), "cell_height 0.17999999, not 0.05"),
        (|it| it.tile_cells = 48, "tile_cells 32, not 48"),
        (|it| it.max_slope_degrees = 30.0, "max_slope_degrees 45, not 30"),
        (|it| it.strict_clearance = true, "strict_clearance false, not true"),
        (|it| it.bounds = Some(Aabb::new([1.0; 3], [99.0; 3])), "bounds.min.x none, not 1"),
        (|it| it.bounds = Some(Aabb::new([1.0; 3], [2.0; 3])), "bounds.min.x none, not 1"),
        (|it| it.border_cells = Some(6), "border_cells 4, not 6"),
        (|it| it.max_edge_length = Some(0.0), "max_edge_length 8, not 0"),
        (|it| it.max_edge_error_cells = 2.0, "max_edge_error_cells 1.3, not 2"),
        (|it| it.min_region_cells = 0, "min_region_cells 64, not 0"),
        (|it| it.merge_region_cells = 9, "merge_region_cells 400, not 9"),
        (|it| it.max_polygon_corners = 3, "max_polygon_corners 6, not 3"),
        (|it| it.detail_spacing_cells = 0, "detail_spacing_cells 6, not 0"),
        (|it| it.detail_error_cells = 0.5, "detail_error_cells 1, not 0.5"),
    ];
    let room = Room::variants(1).next().unwrap();
    let scene = room.scene();
    let set = room.bake(&scene);
    let mut causes = BTreeSet::new();
    for (number, (change, expected)) in changes.into_iter().enumerate() {
        let mut other = room.settings;
        change(&mut other);
        let mut live = LiveLevel::assemble(set.clone(), &other, room.bounds());
        let error = live.streamer.step(&mut live.navmesh, &scene, &live.foci, 99).unwrap_err();
        assert_eq!(error.to_string(), format!("the tiles were baked with {expected}"));
        let Error::OtherSetting(mismatch) = error.cause else { panic!("{error:?}") };
        causes.insert(mismatch.setting());

        // A set gives back any settings. A lone tile names those that its grid shows.
        let baked = bake_set(&scene, &room.bounds(), &other);
        assert_eq!((baked.settings(), baked.check_settings(&other)), (Ok(Some(other)), Ok(())));
        let tile = set.tiles().next().unwrap().unwrap();
        let refusal = empty_navmesh(&other, 1, 9999).add_tile(&tile).unwrap_err();
        assert_eq!(refusal, if number < 8 { error.cause } else { Error::OtherSettings });
    }
    assert_eq!(causes.len(), 19);
}

#[test]
fn a_level_goes_live_in_the_bytes_that_its_size_gives_however_many_floors_were_pruned() {
    let storeys: Vec<_> = (0..30_u8)
        .flat_map(|storey| floor([0., 12.], 2.5 * f32::from(storey), [0., 12.]))
        .collect();
    let whole = load_all(bake_set(&storeys[..], &bounds(&storeys), &person_settings())).unwrap();
    let navigator = whole.navigator();
    let start = navigator.snap_point([3., 0., 3.]).unwrap().unwrap();
    let storage = vec![0; navigator.reachable_storage_bytes()];
    let scratch = &mut vec![0; navigator.reachable_scratch_bytes()];
    let set = navigator.write_reachable(&[start], storage, scratch).unwrap();

    let size = LiveSize::new(4, 1);
    let mut memory = vec![0xa5; size.storage_bytes(&set).unwrap()];
    let mut unused = &mut memory[..];
    let (mut navmesh, mut streamer) =
        set.into_live(&size, |bytes| unused.split_off_mut(..bytes).unwrap()).unwrap();
    assert!(unused.is_empty());
    streamer.add_obstacle(cylinder_obstacle(6.4, 6.4, 1.0)).unwrap();
    let progress =
        streamer.step(&mut navmesh, &storeys[..], &[Focus::over(bounds(&storeys))], u32::MAX);
    assert_eq!(progress.map(|it| (it.baked, it.is_settled)), Ok((4, true)));
    assert!(navmesh.snap_point([3., 72.5, 3.]).unwrap().is_some() && navmesh.has_islands());
}

#[test]
fn more_room_than_there_can_be_has_no_size() {
    let floor = [trailcast::Triangle::new([[0., 0., 0.], [0., 0., 9.], [9., 0., 0.]])];
    let set = bake_set(&floor[..], &bounds(&floor), &person_settings());
    let most = usize::MAX;
    for size in
        [LiveSize::new(most, 1), LiveSize::new(4, most), LiveSize::new(4, 1).with_links(most)]
    {
        assert!(matches!(size.storage_bytes(&set), Err(Error::Invalid { .. })), "{size:?}");
    }
}
