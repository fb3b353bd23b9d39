//! The views of queries, bakes and navigation, measured against hand-worked figures.

use fastrand::Rng;
use trailcast::{
    Aabb, Area, BakeSettings, Buffer, Convex, Error, FloodQuery, Geometry, Hit, HitBuffer, Link,
    Obstacle, PathQuery, Query, Ray, Response, Shape, Stage, Sweep, TileCoord, Trace, Triangle,
    UpAxis, Vec3, Volume, WithVolumes,
    draw::{
        BakePainter, Color, CorridorView, NavMeshView, PathView, QueryView, Recording, SceneView,
        SearchView, VolumeView,
    },
};

use super::{Drawn, RED, ample_outputs, changes};
use crate::support::{living::plaza, *};

#[test]
fn shapes_are_drawn_closed_and_in_their_places_or_not_at_all() {
    let mut scene = plaza();
    scene.add_shape(&Shape::new(1, Geometry::cuboid([1.0, 2.0, 3.0])).at([0.0, 9.0, 0.0])).unwrap();
    scene.add_shape(&Shape::new(2, Geometry::sphere(1.0))).unwrap();
    scene.add_shape(&Shape::new(3, Geometry::capsule(1.0, 2.0))).unwrap();
    let only = |id| {
        Drawn::of(&SceneView::new(&scene).with_colors(&|shape| (shape.id == id).then_some(RED)))
    };
    let corners = only(1).triangles.into_iter().flat_map(|it| it.0);
    assert_eq!(Aabb::around(corners), Aabb::new([-1.0, 7.0, -3.0], [1.0, 11.0, 3.0]));
    assert_near(only(1).volume(), 48.0, 1e-3);
    // Round ones are a little under their true volumes, of 4.19 and 16.76.
    assert!((3.6..4.19).contains(&only(2).volume()) && (15.0..16.76).contains(&only(3).volume()));
}

/// Upright, across the x axis.
fn pane(x: f32) -> Vec<Triangle> {
    quad([[x, -1.0, -1.0], [x, 2.0, -1.0], [x, 2.0, 3.0], [x, -1.0, 3.0]])
}

fn odd_ids_touch(shape: &Shape) -> Response {
    if shape.id % 2 == 1 { Response::Touch } else { Response::Block }
}

#[test]
fn a_ray_shows_its_way_its_kept_and_purged_touches_and_its_block() {
    // The box of shape 3 is entered before the block, so its touch is found and then purged.
    let aside = moved(pane(1.0), |at| at + Vec3::new(0.0, 9.0, 0.0));
    let scene = scene(&[(1, pane(2.0)), (2, pane(5.0)), (3, [aside, pane(8.0)].concat())]);
    let ray = Ray::new(Vec3::ZERO, [1.0, 0.0, 0.0], 99.0).unwrap();
    let query = Query::new().filter(odd_ids_touch);
    let mut hits = HitBuffer::new([Hit::EMPTY; 4]);
    scene.raycast(&ray, &query, &mut hits);

    let view = QueryView::new(&ray, &hits);
    let plain = Drawn::of(&view);
    let traced = Drawn::of(&view.traced(&scene, &query));
    let marks =
        [(0.0, Color::START), (8.0, Color::PURGED), (2.0, Color::TOUCH), (5.0, Color::BLOCK)];
    assert_eq!(traced.points, marks.map(|(x, color)| (Vec3::new(x, 0.0, 0.0), color)));
    assert_eq!((plain.xs(), plain.length_in(Color::RAY)), (vec![0.0, 2.0, 5.0], 5.0));
    let normal = plain.lines.iter().find(|line| line.1 == Color::BLOCK).unwrap().0;
    assert_eq!((normal[1] - normal[0]).normalized(), Some(Vec3::new(-1.0, 0.0, 0.0)));
    assert!(plain.length_in(Color::VISITED) == 0.0 && traced.length_in(Color::VISITED) > 0.0);

    let back = Ray::new(Vec3::ZERO, [-1.0, 0.0, 0.0], f32::INFINITY).unwrap();
    hits.clear();
    assert_eq!(Drawn::of(&QueryView::new(&back, &hits).reaching(7.0)).length_in(Color::RAY), 7.0);
}

#[test]
fn a_sweep_shows_its_solid_at_both_ends() {
    let sweep =
        Sweep::new(Convex::cuboid(Vec3::ZERO, [0.5; 3]).unwrap(), [1.0, 0.0, 0.0], 99.0).unwrap();
    let mut hits = HitBuffer::new([Hit::EMPTY; 1]);
    scene(&[(0, pane(5.0))]).sweep(&sweep, &Query::new(), &mut hits);
    let drawn = Drawn::of(&QueryView::new(&sweep, &hits));
    let reach = Aabb::around(drawn.triangles.iter().flat_map(|it| it.0));
    assert_near(drawn.volume(), 2.0, 1e-4);
    assert_near(reach.size().x, 5.5, 1e-3);
}

#[test]
fn a_trace_gives_the_querys_own_block_and_only_nodes_that_the_ray_meets() {
    let random = &mut Rng::with_seed(7);
    let soups: Vec<_> = (0..6).map(|id| (id, random::soup(random, 700, 6.0, 0.5))).collect();
    let scene = scene(&soups);
    let query = Query::new().filter(odd_ids_touch);
    let mut blocks = 0;
    for _ in 0..200 {
        let ray = Ray::new(random::point(random, 6.0), random::point(random, 1.0), 20.0).unwrap();
        let mut hits = HitBuffer::new([Hit::EMPTY; 6]);
        let mut nodes = Vec::new();
        let mut touches = Vec::new();
        scene.raycast(&ray, &query, &mut hits);
        let block = scene.trace(&ray, &query, |step| match step {
            Trace::Node { bounds, .. } => nodes.push(bounds),
            Trace::Touch(hit) => touches.push(hit),
            _ => {}
        });
        assert_eq!(block.as_ref(), hits.block());
        assert!(hits.touches().iter().all(|kept| touches.contains(kept)));
        let holds = |bounds: &Aabb, point: Vec3| {
            point.max(bounds.min).min(bounds.max).distance(point) < 0.011
        };
        assert!(
            nodes
                .iter()
                .all(|bounds| (0..=1000).any(|step| holds(bounds, ray.at(0.02 * step as f32))))
        );
        // The scene's root, the mesh's, and the node that has the leaf.
        assert!(
            block.is_none_or(|hit| nodes.iter().filter(|it| holds(it, hit.position)).count() >= 3)
        );
        blocks += usize::from(block.is_some());
    }
    assert!(blocks > 50);
}

/// Contours keep to their cells.
fn exact() -> BakeSettings {
    let mut settings = person();
    settings.max_edge_error_cells = 0.0;
    settings
}

fn is_ground(color: Color) -> bool {
    color == Color::of_area(Area::GROUND)
}

#[test]
fn a_navmesh_is_drawn_whole_with_walls_only_at_its_edge() {
    let navmesh = navmesh(&floor([0.0, 20.0], 0.0, [0.0, 10.0]), &exact());
    let drawn = Drawn::of(&navmesh);
    // Each side loses the agent's radius and the cell at the ledge.
    assert_near(drawn.length_in(Color::WALL_EDGE), 2.0 * (18.8 + 8.8), 1e-3);
    assert_near(drawn.area_where(is_ground), 18.8 * 8.8, 1e-2);
    assert_eq!(drawn.length_in(Color::TILE_BORDER), 0.0);

    // Tiles are 6.4 wide, and both draw the border between them.
    let view = NavMeshView::new(&navmesh).with_tile_borders(true);
    assert_near(Drawn::of(&view).length_in(Color::TILE_BORDER), 2.0 * (18.8 + 3.0 * 8.8), 1e-3);
    assert_near(Drawn::of(&view.only(TileCoord::new(1, 0))).area_where(is_ground), 6.4 * 5.8, 1e-3);
}

#[test]
fn areas_shut_doors_and_links_have_their_own_colours() {
    let ground = floor([0.0, 20.0], 0.0, [0.0, 10.0]);
    let mud = Area::new(2).unwrap();
    let strip = |from, to, area| {
        Volume::cuboid(Aabb::new([from, -1.0, -1.0], [to, 1.0, 11.0])).with_area(area)
    };
    let volumes = [strip(2.0, 4.0, mud), strip(8.0, 9.0, Area::GROUND).with_tag(5)];
    let set = bake_within(&WithVolumes::new(&ground[..], &volumes), &bounds(&ground), &exact());
    let size = trailcast::NavMeshSize::of(&set).with_links(2);
    let mut navmesh =
        trailcast::NavMesh::with_tile_set(set, &size, vec![0; size.storage_bytes()]).unwrap();
    navmesh.load_all().unwrap();
    let mut outputs = ample_outputs();
    outputs.update(&navmesh).unwrap();

    navmesh.set_flags(5, 0).unwrap();
    assert_eq!(changes(&mut outputs, &navmesh), "g g");
    navmesh.add_link(&Link::one_way(1, [1.0, 0.0, 5.0], [15.0, 0.0, 5.0], 1.0)).unwrap();
    navmesh.add_link(&Link::two_way(2, [1.0, 0.0, 5.0], [1.0, 0.0, 25.0], 1.0)).unwrap();
    assert_eq!(changes(&mut outputs, &navmesh), "+ +");
    let drawn = Drawn::kept_in(&outputs);
    assert_near(drawn.area_where(|color| color == Color::of_area(mud)), 2.0 * 8.8, 1e-2);
    assert_near(drawn.area_where(|color| color == Color::SHUT), 8.8, 1e-2);
    assert!(drawn.length_in(Color::LINK) > 14.0 && drawn.length_in(Color::LOOSE_LINK) > 20.0);
}

#[test]
fn volumes_are_closed_prisms_whichever_way_is_up_or_their_outline_runs() {
    for up in [UpAxis::Y, UpAxis::Z] {
        let mut outline =
            [[0.0, 0.0], [4.0, 0.0], [0.0, 3.0]].map(|[x, z]| up.to_world(Vec3::new(x, 0.0, z)));
        let volume_of = |volume: Volume<'_>| Drawn::of(&VolumeView::new(&[volume], up)).volume();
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
    let level =
        [floor([0.0, 20.0], 0.0, [0.0, 20.0]), solid(block([9.0, 11.0], [0.0, 1.0], [0.0, 15.0]))];
    let navmesh = navmesh(&level.concat(), &person());
    let navigator = navmesh.navigator();
    let query = PathQuery::new([3.0, 0.0, 3.0], [17.0, 0.0, 3.0]);
    let mut scratch = vec![0xa5; PathQuery::scratch_bytes(256)];
    let mut points = [Vec3::ZERO; 16];
    let path = navigator.find_path(&query, &mut scratch, &mut points).unwrap();
    let drawn = Drawn::of(&PathView::new(path.points, navmesh.grid()));
    assert_near(drawn.length_in(Color::PATH), path.length().into(), 1e-4);
    assert_eq!(
        drawn.points_in(Color::START).iter().map(|it| [it.x, it.z]).collect::<Vec<_>>(),
        [[3.0, 3.0]]
    );

    // The nodes are a tree, which has a line for each but its root.
    let explored = navigator.explore(&query, &mut scratch).unwrap();
    let drawn = Drawn::of(&SearchView::new(explored));
    assert_eq!([drawn.points.len(), drawn.lines.len() + 1], [path.nodes; 2]);
    assert!(!drawn.points_in(Color::OPEN_NODE).is_empty());

    let route = navigator.find_route(&query, &mut scratch).unwrap();
    let area = |&polygon| {
        let corners: Vec<Vec3> = navmesh.polygon(polygon).unwrap().corners().collect();
        corners
            .windows(2)
            .map(|it| (it[0] - corners[0]).cross(it[1] - corners[0]).y / 2.0)
            .sum::<f32>()
    };
    let corridor = Drawn::of(&CorridorView::new(&navmesh, route.polygons));
    assert_near(route.polygons.iter().map(area).sum::<f32>(), corridor.area_where(|_| true), 1e-2);

    let start = route.start;
    let flood = navigator.flood(&FloodQuery::new(&start), &mut scratch).unwrap();
    let drawn = Drawn::of(&SearchView::new(flood.explored()));
    assert_eq!(drawn.points_in(Color::SEARCHED).len(), flood.reached().len());
}

/// Four tiles.
fn terrace() -> Vec<Triangle> {
    floor([0.0, 10.0], 0.0, [0.0, 10.0])
}

fn bake_terrace(observer: &mut impl trailcast::Observer, tiles: &[[i32; 2]]) {
    let mut baker = baker(&exact());
    let terrace = terrace();
    for &[x, z] in tiles {
        baker.start(TileCoord::new(x, z));
        while baker.step(&terrace[..], 3000, observer).unwrap().tile.is_none() {}
    }
}

const TILES: [[i32; 2]; 4] = [[0, 0], [0, 1], [1, 0], [1, 1]];

fn recorded(stage: Stage, bytes: usize) -> Recording<Vec<u8>> {
    let mut recording = Recording::new(&exact().grid().unwrap(), stage, vec![0xa5; bytes]).unwrap();
    bake_terrace(&mut recording, &TILES);
    recording
}

#[test]
fn each_stage_shows_what_it_made_and_what_it_dropped() {
    // The floor is 10 wide; the ledge takes a cell from each side, and the radius two more.
    let open = 9.6 * 9.6;
    let eroded = 8.8 * 8.8;
    for &stage in Stage::ALL {
        let drawn = Drawn::of(&recorded(stage, 1 << 20));
        // Every other cell is a shade darker.
        let area_of = |wanted: Color| {
            drawn.area_where(|color| {
                color.0.iter().zip(wanted.0).all(|(&it, own)| it <= own && own - it < 14)
            })
        };
        let outline = drawn.lines.iter().filter(|line| line.1 != Color::TILE_BORDER);
        let outline: f32 = outline.map(|([from, to], _)| from.distance(*to)).sum();
        let figures = match stage {
            Stage::Rasterize => vec![(area_of(Color::WALKABLE), 100.0)],
            Stage::Filter => {
                vec![(area_of(Color::WALKABLE), open), (area_of(Color::LEDGE), 100.0 - open)]
            }
            Stage::Link => vec![(area_of(Color::BOUNDARY), open - 9.2 * 9.2)],
            Stage::Erode => {
                vec![(area_of(Color::WALKABLE), eroded), (area_of(Color::ERODED), open - eroded)]
            }
            Stage::Mark | Stage::Distance | Stage::Regions => {
                vec![(drawn.area_where(|_| true), eroded)]
            }
            Stage::Trace | Stage::Simplify => vec![(outline.into(), 4.0 * 8.8)],
            Stage::Portals => vec![(drawn.length_in(Color::PORTAL).into(), 4.0 * 8.8)],
            _ => vec![
                (drawn.area_where(is_ground), eroded),
                (drawn.length_in(Color::WALL_EDGE).into(), 4.0 * 8.8),
            ],
        };
        assert!(
            figures.iter().all(|(found, wanted)| (found - wanted).abs() < 0.01),
            "{stage:?}: {figures:?}"
        );
        let has = |color| drawn.length_in(color) > 0.0;
        assert_eq!(has(Color::TILE_BORDER), stage != Stage::Portals, "{stage:?}");
        assert_eq!(has(Color::DETAIL_EDGE), stage == Stage::Detail, "{stage:?}");
    }
}

#[test]
fn a_painter_draws_at_once_what_a_recording_keeps() {
    fn sorted(items: &[impl std::fmt::Debug]) -> Vec<String> {
        let mut items: Vec<_> = items.iter().map(|item| format!("{item:?}")).collect();
        items.sort();
        items
    }

    for &stage in Stage::ALL {
        let kept = Drawn::of(&recorded(stage, 1 << 20));
        let mut painted = Drawn::default();
        bake_terrace(&mut BakePainter::new(&exact().grid().unwrap(), stage, &mut painted), &TILES);
        let [kept, painted] = [kept, painted]
            .map(|it| [sorted(&it.triangles), sorted(&it.lines), sorted(&it.points)]);
        assert!(kept == painted, "{stage:?}");
    }
}

#[test]
fn a_recording_replaces_a_rebaked_tile_and_drops_whole_ones_when_it_is_full() {
    let mut recording = recorded(Stage::Regions, 1 << 20);
    let mut outputs = ample_outputs();
    outputs.update(&recording).unwrap();
    bake_terrace(&mut recording, &TILES[1..2]);
    assert_eq!(changes(&mut outputs, &recording), "");

    let Err(Error::Full { buffer: Buffer::Recording, had: 0, needed }) =
        recorded(Stage::Regions, 0).check_room()
    else {
        panic!("it needs room");
    };
    let [short, enough] = [needed - 4, needed].map(|bytes| recorded(Stage::Regions, bytes));
    assert!(short.check_room().is_err() && enough.check_room().is_ok());
    assert_near(Drawn::of(&short).area_where(|_| true), 8.8 * 8.8 - 3.0 * 3.0, 0.01);
    assert_eq!(changes(&mut outputs, &enough), "");
}
