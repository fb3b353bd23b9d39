//! Ledges, cliffs, gaps and fences just inside and just outside each limit. A limit holds to within a
//! cell height or two cells.

use super::*;

const BOTH_WAYS: [bool; 2] = [true, true];
const ONE_WAY: [bool; 2] = [true, false];
const NO_WAY: [bool; 2] = [false, false];

/// From a floor at height 0 to one at `rise`, across a gap.
#[track_caller]
fn across(gap: f32, rise: f32, limits: [f32; 3]) -> [bool; 2] {
    let level = [cliff([-4.0, 0.0], 0.0), cliff([gap, gap + 4.0], rise)].concat();
    ways(&level, &jumper(limits), [[-2.0, 0.0, 0.0], [gap + 2.0, rise, 0.0]])
}

#[test]
fn a_cliff_is_dropped_from_up_to_the_limit_and_never_climbed() {
    for drop in [0.7, 2.0, 6.0] {
        assert_eq!(across(0.0, -drop, [drop, 0.0, 0.0]), ONE_WAY, "{drop}");
        assert_eq!(across(0.0, -drop - 0.18, [drop, 0.0, 0.0]), NO_WAY, "{drop}");
    }
}

#[test]
fn a_thin_ledge_over_a_floor_is_dropped_from_and_jumped_up_to() {
    let balcony = |y: f32, limits: [f32; 3]| {
        let level = [floor([-4.0, 0.0], y, [-2.0, 2.0]), floor([-8.0, 6.0], 0.0, [-6.0, 6.0])];
        ways(&level.concat(), &jumper(limits), [[-2.0, y, 0.0], [3.0, 0.0, 0.0]])
    };
    assert_eq!(balcony(3.0, [3.0, 0.0, 0.0]), ONE_WAY);
    assert_eq!(balcony(3.18, [3.0, 0.0, 0.0]), NO_WAY);
    assert_eq!(balcony(3.0, [3.0, 0.0, 3.0]), BOTH_WAYS);
    assert_eq!(balcony(3.0, [3.0, 0.0, 2.82]), ONE_WAY);
    assert_eq!(balcony(3.0, [0.0, 0.0, 3.0]), [false, true]);
}

#[test]
fn a_ledge_is_jumped_up_to_the_limit() {
    for height in [0.7, 1.5] {
        assert_eq!(across(0.0, height, [0.0, 0.0, height]), ONE_WAY, "{height}");
        assert_eq!(across(0.0, height + 0.18, [0.0, 0.0, height]), NO_WAY, "{height}");
    }
}

#[test]
fn a_gap_is_jumped_both_ways_up_to_the_limit() {
    for length in [0.5, 2.0, 7.5] {
        assert_eq!(across(length, 0.0, [0.0, length, 0.0]), BOTH_WAYS, "{length}");
        assert_eq!(across(length + 0.4, 0.0, [0.0, length, 0.0]), NO_WAY, "{length}");
    }
    assert_eq!(across(1.0, 0.0, [5.0, 0.0, 1.0]), NO_WAY);
}

#[test]
fn the_limits_combine_and_each_direction_is_judged_alone() {
    assert_eq!(across(2.0, -3.0, [3.0, 2.0, 1.0]), ONE_WAY);
    assert_eq!(across(2.0, -1.0, [3.0, 2.0, 1.0]), BOTH_WAYS);
    assert_eq!(across(2.0, -1.18, [3.0, 2.0, 1.0]), ONE_WAY);
    assert_eq!(across(2.4, -1.0, [3.0, 2.0, 1.0]), NO_WAY);
    assert_eq!(across(2.0, 1.0, [0.5, 2.0, 1.0]), ONE_WAY);
}

#[test]
fn a_fence_is_cleared_up_to_the_jump_s_height() {
    let over = |height: f32, thickness: f32, limits: [f32; 3]| {
        let fence = closed_box([0.0, thickness], [-0.5, height], [-4.0, 4.0]);
        let level = [floor([-4.0, 4.0], 0.0, [-3.0, 3.0]), fence].concat();
        ways(&level, &jumper(limits), [[-2.0, 0.0, 0.0], [2.0, 0.0, 0.0]])
    };
    for thickness in [0.0, 0.1, 0.7] {
        assert_eq!(over(1.0, thickness, [0.0, 0.0, 1.0]), BOTH_WAYS, "{thickness}");
        assert_eq!(over(1.18, thickness, [3.0, 2.0, 1.0]), NO_WAY, "{thickness}");
    }
    assert_eq!(over(0.9, 0.1, [3.0, 2.0, 0.0]), NO_WAY);
}

#[test]
fn the_ends_of_narrow_walkways_and_the_corners_of_platforms_are_joined() {
    let slab = |x: [f32; 2], z: [f32; 2]| solid(closed_box(x, [-1.0, 0.0], z));
    let walkways = [slab([0.0, 6.0], [0.0, 1.7]), slab([8.0, 14.0], [0.0, 1.7])].concat();
    assert_eq!(ways(&walkways, &ATHLETE, [[3.0, 0.0, 0.85], [11.0, 0.0, 0.85]]), BOTH_WAYS);
    for overlap in [1.5, 0.5, -0.5] {
        let offset =
            [slab([0.0, 4.0], [0.0, 4.0]), slab([5.0, 9.0], [4.0 - overlap, 8.0])].concat();
        assert_eq!(
            ways(&offset, &ATHLETE, [[2.0, 0.0, 2.0], [7.0, 0.0, 6.0]]),
            BOTH_WAYS,
            "{overlap}"
        );
    }
}

#[test]
fn a_drop_clears_a_thick_parapet_an_eave_and_a_leaning_cliff() {
    let down = |edge: Vec<Triangle>, yard: [f32; 2], limits: [f32; 3]| {
        let level = [floor([0.0, 6.0], 3.0, [0.0, 8.0]), edge, floor(yard, 0.0, [0.0, 8.0])];
        ways(&level.concat(), &jumper(limits), [[2.0, 3.0, 4.0], [yard[1] - 1.2, 0.0, 4.0]])
    };
    let parapet = closed_box([6.0, 6.8], [2.8, 3.8], [-1.0, 9.0]);
    assert_eq!(down(parapet, [0.0, 20.0], [4.0, 1.0, 1.0]), ONE_WAY);
    assert_eq!(
        down(slope([6.0, 6.8], [3.0, 2.0], [0.0, 8.0]), [0.0, 20.0], [4.0, 1.0, 0.0]),
        ONE_WAY
    );
    assert_eq!(
        down(slope([6.0, 6.5], [3.0, 0.0], [0.0, 8.0]), [6.5, 20.0], [4.0, 0.0, 0.0]),
        ONE_WAY
    );
    assert_eq!(down(Vec::new(), [0.0, 7.5], [4.0, 0.0, 0.0]), ONE_WAY);
}

#[test]
fn a_small_platform_is_kept_as_a_stepping_stone() {
    let stone = solid(closed_box([2.0, 3.8], [-10.0, 0.0], [0.8, 2.6]));
    let level = [cliff([-4.0, 0.0], 0.0), stone, cliff([5.8, 9.0], 0.0)].concat();
    assert_eq!(
        ways(&level, &jumper([0.0, 2.3, 0.0]), [[-2.0, 0.0, 0.0], [7.5, 0.0, 0.0]]),
        BOTH_WAYS
    );
    assert_eq!(navmesh(&level, &jumper([0.0; 3])).snap_point([2.9, 0.0, 1.7]), Ok(None));
}

#[test]
fn a_link_is_a_drop_only_if_it_lands_more_than_the_climb_lower() {
    for (rise, kind) in [(0.8, LinkKind::Jump), (-0.3, LinkKind::Jump), (-0.6, LinkKind::Drop)] {
        let level = [cliff([-4.0, 0.0], 0.0), cliff([1.5, 5.0], rise)].concat();
        let links = generated(&linked(&level, &ATHLETE));
        let kinds: HashSet<_> =
            links.iter().filter(|it| it.ends[0].x < 0.0).map(Link::kind).collect();
        assert_eq!(kinds, HashSet::from([kind]));
    }
}

#[test]
fn limits_out_of_range_are_refused() {
    for index in 0..3 {
        for value in [-0.1, f32::NAN, f32::INFINITY] {
            let mut limits = [1.0; 3];
            limits[index] = value;
            assert!(jumper(limits).grid().is_err(), "{limits:?}");
        }
    }
    assert!(jumper([0.0, 201.0, 0.0]).grid().is_err() && jumper([0.0, 0.0, 181.0]).grid().is_err());
    assert!(jumper([1e6, 199.0, 179.0]).grid().is_ok());
}
