//! The views of navmeshes, volumes, searches and paths, against figures worked out by hand.

use trailcast::{
    Aabb, Area, Crowd, CrowdAgentSettings, CrowdSize, FloodQuery, Link, Obstacle, PathQuery,
    TileCoord, UpAxis, Vec3, Volume, WithVolumes,
    draw::{Color, CorridorView, CrowdView, NavMeshView, PathView, SearchView, VolumeView},
};

use super::{PrimitiveLog, changes, exact_settings, is_ground, large_outputs};
use crate::support::*;

#[test]
fn a_navmesh_is_drawn_whole_with_walls_only_at_its_edge() {
    let navmesh = navmesh(&floor([0.0, 20.0], 0.0, [0.0, 10.0]), &exact_settings());
    let drawn = PrimitiveLog::of(&navmesh);
    let [width, depth] = [20.0, 10.0].map(between_ledges);
    assert_near(drawn.length_of_color(Color::WALL_EDGE), 2.0 * (width + depth), 1e-3);
    assert_near(drawn.top_down_area(is_ground), width * depth, 1e-2);
    assert_eq!(drawn.length_of_color(Color::TILE_BORDER), 0.0);

    // Tiles are 6.4 wide, and both draw the border between them.
    let view = NavMeshView::new(&navmesh).with_tile_borders(true);
    assert_near(
        PrimitiveLog::of(&view).length_of_color(Color::TILE_BORDER),
        2.0 * (width + 3.0 * depth),
        1e-3,
    );
    assert_near(
        PrimitiveLog::of(&view.only(TileCoord::new(1, 0))).top_down_area(is_ground),
        6.4 * (6.4 - LEDGE_MARGIN),
        1e-3,
    );
}

#[test]
fn areas_shut_doors_and_links_have_their_own_colours() {
    let ground = floor([0.0, 20.0], 0.0, [0.0, 10.0]);
    let mud = Area::new(2).unwrap();
    let strip = |from, to, area| {
        Volume::cuboid(Aabb::new([from, -1.0, -1.0], [to, 1.0, 11.0])).with_area(area)
    };
    let volumes = [strip(2.0, 4.0, mud), strip(8.0, 9.0, Area::GROUND).with_tag(5)];
    let set =
        bake_within(&WithVolumes::new(&ground[..], &volumes), &bounds(&ground), &exact_settings());
    let size = trailcast::NavMeshSize::of(&set).with_links(2);
    let mut navmesh =
        trailcast::NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()]).unwrap();
    navmesh.load_all().unwrap();
    let mut outputs = large_outputs();
    outputs.update(&navmesh).unwrap();

    navmesh.set_flags(5, 0).unwrap();
    assert_eq!(changes(&mut outputs, &navmesh), "g g");
    navmesh.add_link(&Link::one_way(1, [1.0, 0.0, 5.0], [15.0, 0.0, 5.0], 1.0)).unwrap();
    navmesh.add_link(&Link::two_way(2, [1.0, 0.0, 5.0], [1.0, 0.0, 25.0], 1.0)).unwrap();
    assert_eq!(changes(&mut outputs, &navmesh), "+ +");
    let drawn = PrimitiveLog::of_outputs(&outputs);
    let depth = between_ledges(10.0);
    assert_near(drawn.top_down_area(|color| color == Color::of_area(mud)), 2.0 * depth, 1e-2);
    assert_near(drawn.top_down_area(|color| color == Color::SHUT), depth, 1e-2);
    assert!(
        drawn.length_of_color(Color::LINK) > 14.0
            && drawn.length_of_color(Color::LOOSE_LINK) > 20.0
    );
}

#[test]
fn volumes_are_closed_prisms_whichever_way_is_up_or_their_outline_runs() {
    for up in [UpAxis::Y, UpAxis::Z] {
        let mut outline =
            [[0.0, 0.0], [4.0, 0.0], [0.0, 3.0]].map(|[x, z]| up.to_world(Vec3::new(x, 0.0, z)));
        let volume_of =
            |volume: Volume<'_>| PrimitiveLog::of(&VolumeView::new(&[volume], up)).volume();
        assert_near(
            volume_of(Volume::prism(&outline, 1.0, 3.0).with_area(Area::GROUND)),
            12.0,
            1e-4,
        );
        outline.reverse();
        assert_near(volume_of(Obstacle::prism(&outline, 1.0, 3.0).into()), 12.0, 1e-4);
        assert_near(
            volume_of(Obstacle::cuboid(Aabb::new([1.0; 3], [2.0, 3.0, 4.0])).into()),
            6.0,
            1e-4,
        );
        assert_near(volume_of(Obstacle::cylinder(Vec3::ZERO, 1.0, 1.0).into()), 3.1, 0.1);
    }
}

#[test]
fn a_search_its_corridor_and_its_path_are_those_that_were_found() {
    let level = [
        floor([0.0, 20.0], 0.0, [0.0, 20.0]),
        solid(closed_box([9.0, 11.0], [0.0, 1.0], [0.0, 15.0])),
    ];
    let navmesh = navmesh(&level.concat(), &person_settings());
    let navigator = navmesh.navigator();
    let query = PathQuery::new([3.0, 0.0, 3.0], [17.0, 0.0, 3.0]);
    let mut scratch = vec![0xa5; PathQuery::scratch_bytes(256)];
    let mut points = [Vec3::ZERO; 16];
    let path = navigator.find_path(&query, &mut scratch, &mut points).unwrap();
    let drawn = PrimitiveLog::of(&PathView::new(path.points, navmesh.grid()));
    assert_near(drawn.length_of_color(Color::PATH), path.length().into(), 1e-4);
    assert_eq!(
        drawn.points_of_color(Color::START).iter().map(|it| [it.x, it.z]).collect::<Vec<_>>(),
        [[3.0, 3.0]]
    );

    // The nodes form a tree, so there is a line for each node but the root.
    let explored = navigator.explore(&query, &mut scratch).unwrap();
    let drawn = PrimitiveLog::of(&SearchView::new(explored));
    assert_eq!([drawn.points.len(), drawn.lines.len() + 1], [path.nodes; 2]);
    assert!(!drawn.points_of_color(Color::OPEN_NODE).is_empty());

    let route = navigator.find_route(&query, &mut scratch).unwrap();
    let area = |&polygon| {
        let vertices: Vec<Vec3> = navmesh.polygon(polygon).unwrap().corners().collect();
        vertices
            .windows(2)
            .map(|it| (it[0] - vertices[0]).cross(it[1] - vertices[0]).y / 2.0)
            .sum::<f32>()
    };
    let corridor = PrimitiveLog::of(&CorridorView::new(&navmesh, route.polygons));
    assert_near(
        route.polygons.iter().map(area).sum::<f32>(),
        corridor.top_down_area(|_| true),
        1e-2,
    );

    let start = route.start;
    let flood = navigator.flood(&FloodQuery::new(&start), &mut scratch).unwrap();
    let drawn = PrimitiveLog::of(&SearchView::new(flood.explored()));
    assert_eq!(drawn.points_of_color(Color::SEARCHED).len(), flood.reached().len());
}

#[test]
fn a_crowd_is_drawn_by_status_with_velocities_and_corners() {
    let navmesh = navmesh(&floor([0.0, 20.0], 0.0, [0.0, 10.0]), &exact_settings());
    let size = CrowdSize::new(2, 9600);
    let mut crowd = Crowd::new(navmesh.grid(), &size, vec![0; size.storage_bytes()]).unwrap();
    let walker = crowd.add([2.0, 0.0, 2.0], &CrowdAgentSettings::new(0.5, 2.0, 8.0)).unwrap();
    crowd.send_to(walker, [18.0, 0.0, 2.0]).unwrap();
    crowd.add([9.0, 0.0, 8.0], &CrowdAgentSettings::new(1.0, 2.0, 8.0)).unwrap();
    crowd.step(&navmesh, 2.0, 1000).unwrap();

    let drawn = PrimitiveLog::of(&CrowdView::new(&crowd).with_corners(true));
    let left = 18.0 - crowd.agent(walker).unwrap().position.x;
    assert_near(drawn.length_of_color(Color::PATH), left.into(), 1e-3);
    assert_near(drawn.length_of_color(Color::VELOCITY), 1.0, 1e-3);
    let [moving, arrived] =
        [Color::AGENT, Color::ARRIVED].map(|it| drawn.top_down_area(|color| color == it));
    assert!(moving > 0.7);
    assert_near(arrived / moving, 4.0, 1e-3);
}
