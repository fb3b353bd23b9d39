//! Meshes, hulls, tiles and sets as bytes: whole, cut, damaged, and forged with a good checksum.

use fastrand::Rng;
use trailcast::{
    Convex, Corridor, Error, FloodQuery, HeightfieldData, Hull, Link, Mesh, NavMesh, NavMeshSize,
    PathQuery, PolygonRef, Ray, Sweep, Tile, TileCoord, TileSet, Vec3,
};
use trailcast_harness::level::build_mesh;

use crate::support::{random, *};

const TILE_HEADER: usize = 112;
const POLYGON: usize = 68;

fn forged(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(16..bytes.len());
        bytes[at] = [0, 0xff, 0x7f, bytes[at] ^ 1, random.u8(..)][random.usize(..5)];
    }
    reseal(bytes)
}

fn rock(random: &mut Rng) -> Hull<Vec<u8>> {
    bodies::hull(&[(); 20].map(|()| random::point(random, 1.0).to_array())).unwrap()
}

fn hilly_set() -> TileSet<Vec<u8>> {
    let hill =
        [slope([0.0, 4.0], [0.0, 2.0], [0.0, 12.0]), slope([4.0, 12.0], [2.0, 0.0], [0.0, 12.0])]
            .concat();
    bake(&[hill, block([2.0, 2.5], [0.0, 5.0], [3.0, 3.5])].concat(), &person())
}

#[test]
fn any_cut_or_flipped_bit_or_misalignment_is_noticed() {
    let mesh = mesh(&block([0.0, 1.0], [0.0, 1.0], [0.0, 1.0]));
    let set = hilly_set();
    let hull = rock(&mut Rng::with_seed(89));
    type Open = fn(&[u8]) -> Result<(), Error>;
    let kinds: [(&[u8], Open); 4] = [
        (hull.as_bytes(), |bytes| Hull::from_bytes(bytes).map(drop)),
        (mesh.as_bytes(), |bytes| Mesh::from_bytes(bytes).map(drop)),
        (set.tiles().next().unwrap().unwrap().as_bytes(), |bytes| {
            Tile::from_bytes(bytes).map(drop)
        }),
        (set.as_bytes(), |bytes| {
            TileSet::from_bytes(bytes)?.tiles().try_for_each(|tile| tile.map(drop))
        }),
    ];
    for (kind, (bytes, open)) in kinds.into_iter().enumerate() {
        assert_eq!(open(bytes), Ok(()));
        assert_eq!(open(&[&[0], bytes].concat()[1..]), Err(Error::Misaligned));
        assert!(matches!(open(kinds[(kind + 1) % 4].0), Err(Error::Damaged(_))));
        assert_eq!(open(&[&bytes[..4], &[2], &bytes[5..]].concat()), Err(Error::Version(2)));
        for at in 0..bytes.len() {
            let mut flipped = bytes.to_vec();
            flipped[at] ^= 1 << (at % 8);
            assert!(open(&bytes[..at]).is_err() && open(&flipped).is_err(), "at byte {at}");
        }
    }
}

#[test]
fn no_query_panics_or_loops_on_a_forged_mesh_heightfield_or_hull_that_loads() {
    let random = &mut Rng::with_seed(90);
    let heights = [(); 77].map(|()| random.f32());
    let field = bodies::heightfield(&HeightfieldData::new(&heights, 11, [0.3; 2])).unwrap();
    let compact =
        trees::with_data(&tiled_floor(6), |data| build_mesh(&data.compact(true))).unwrap();
    let meshes = [mesh(&random::soup(random, 90, 2.0, 1.0)), field, compact];
    let rock = rock(random);
    let mut loaded = 0;
    let mut invalid = 0;
    for mesh in meshes.iter().cycle().take(10_000) {
        let Ok(mesh) = Mesh::from_bytes(forged(mesh.as_bytes(), random)) else { continue };
        let hull = Hull::from_bytes(forged(rock.as_bytes(), random)).unwrap_or(rock.clone());
        let ray = Ray::new(random::point(random, 3.0), random::point(random, 1.0), 99.0).unwrap();
        let solid =
            Convex::hull(ray.origin(), &hull).or(Convex::sphere(ray.origin(), 1.0)).unwrap();
        let sweep = Sweep::new(solid, ray.direction(), 99.0).unwrap();
        let hits = [
            mesh.raycast(&ray),
            mesh.sweep(&sweep),
            mesh.closest_point(ray.origin(), 99.0).unwrap(),
        ];
        assert!(
            hits.iter()
                .flatten()
                .all(|hit| hit.triangle < mesh.triangle_count() as u32 && hit.distance <= 99.0)
        );
        assert!(
            solid.separation(&solid).distance.is_finite()
                && solid.triangles().count() < 999
                && mesh.stats().leaves < 99
        );
        loaded += 1;
        invalid += usize::from(mesh.validate().is_err());
    }
    assert!(
        (2000..9800).contains(&loaded) && (500..loaded).contains(&invalid),
        "{loaded} loaded, {invalid} invalid"
    );
}

#[test]
fn the_mesh_validator_finds_a_stray_corner_and_a_repeated_triangle() {
    let fault_after = |at: usize, word: [u8; 4]| {
        let mut bytes = mesh(&tiled_floor(2)).as_bytes().to_vec();
        bytes[64 + at..][..4].copy_from_slice(&word);
        Mesh::from_bytes(reseal(bytes)).unwrap().validate().unwrap_err()
    };
    assert_eq!(
        fault_after(0, 9.0_f32.to_le_bytes()),
        Error::Damaged("a box doesn't hold its contents")
    );
    assert_eq!(
        fault_after(288, 5_u32.to_le_bytes()),
        Error::Damaged("a triangle is missing or repeated")
    );
}

fn ask_everything(navmesh: &NavMesh<Vec<u8>>, from: Vec3, to: Vec3) -> Result<(), Error> {
    let navigator = navmesh.navigator();
    let mut scratch = vec![0; 9999];
    let mut points = [Vec3::ZERO; 99];
    let mut polygons = [PolygonRef::NONE; 99];
    let Some(start) = navigator.nearest(from, [1e8; 3])? else { return Ok(()) };
    let _ =
        (navigator.random_point(1), navigator.polygons_in_circle(from, 5.0, 5.0, &mut polygons));
    let _ = (navigator.move_along(&start, to), navigator.segments(start.polygon, drop));
    let _ = navigator.nearest_wall(&start, 9.0, &mut scratch);
    let _ = navigator.neighborhood(&start, 9.0, &mut scratch, &mut polygons);
    let _ = navigator.random_point_near(&start, 5.0, 1, &mut scratch);
    let _ = navigator.flood(&FloodQuery::new(&start), &mut scratch);
    let _ = navigator.write_reachable(
        &[start],
        vec![0; navigator.reachable_storage_bytes()],
        &mut scratch,
    );
    let query = PathQuery::new(from, to).snap_within([1e8; 3]).or_nearest();
    assert!(
        navigator
            .find_path(&query, &mut scratch, &mut points)?
            .points
            .iter()
            .all(|point| point.is_finite())
    );
    let mut corridor = Corridor::new(Vec3::ZERO, vec![0; 999])?;
    corridor.follow(&navigator, &navigator.find_route(&query, &mut scratch)?)?;
    corridor.shorten(&navigator)
}

#[test]
fn no_query_panics_or_loops_on_forged_tiles_that_load() {
    let set = hilly_set();
    let mut random = Rng::with_seed(91);
    let mut loaded = 0;
    let mut answered = 0;
    let size = NavMeshSize::new(9, 99_999).with_links(1);
    for _ in 0..8000 {
        let mut navmesh = NavMesh::new(set.grid(), &size, vec![0; size.storage_bytes()]).unwrap();
        for original in set.tiles().map(Result::unwrap) {
            let bytes = forged(original.as_bytes(), &mut random);
            let tile = Tile::from_bytes(&bytes)
                .inspect(|tile| _ = (tile.validate(), tile.walkable_area()));
            loaded += usize::from(tile.and_then(|tile| navmesh.add_tile(&tile)).is_ok());
        }
        let [from, to] = [(); 2].map(|()| random::point(&mut random, 6.0) + 6.0);
        let _ = navmesh.add_link(&Link::two_way(0, from, to * 0.5, 3.0));
        navmesh.update_islands(u32::MAX).unwrap();
        answered += usize::from(ask_everything(&navmesh, from, to).is_ok());
    }
    assert!((8000..30_000).contains(&loaded) && answered > 2000, "{loaded}, {answered}");
}

#[test]
fn the_validator_finds_each_kind_of_fault() {
    let set = hilly_set();
    let tile = set.tile(TileCoord::new(0, 0)).unwrap().unwrap();
    let fault_after = |bytes: &[u8], change: &dyn Fn(&mut [u8])| {
        let mut bytes = bytes.to_vec();
        change(&mut bytes[TILE_HEADER..]);
        let Err(Error::Damaged(fault)) = Tile::from_bytes(&reseal(bytes)).unwrap().validate()
        else {
            panic!("no fault found")
        };
        fault
    };
    let swap_corners = |polygons: &mut [u8]| (6..12).for_each(|at| polygons.swap(at, at + 6));
    assert_eq!(fault_after(tile.as_bytes(), &swap_corners), "a polygon isn't convex");
    assert_eq!(
        fault_after(tile.as_bytes(), &|polygons| polygons[36..48].fill(0xff)),
        "adjacency isn't symmetric"
    );
    let detailed = tile
        .polygons()
        .position(|polygon| polygon.surface().count() > polygon.corners().len() - 2)
        .unwrap();
    let drop_triangle = |polygons: &mut [u8]| polygons[detailed * POLYGON + 58] -= 1;
    assert_eq!(
        fault_after(tile.as_bytes(), &drop_triangle),
        "detail triangles don't cover their polygon"
    );

    // Two pads, one over the other, and then the upper one sunk into the lower.
    let pads = [
        floor([0.0, 6.0], 0.0, [0.0, 6.0]),
        floor([1.0, 5.0], 3.0, [1.0, 5.0]),
        floor([0.0, 6.0], 6.0, [0.0, 6.0]),
    ]
    .concat();
    let pads = bake(&pads, &person());
    let sink = |polygons: &mut [u8]| {
        let polygon = polygons.chunks_mut(POLYGON).find(|polygon| polygon[2] == 30).unwrap();
        [2, 8, 14, 20, 26, 32, 48, 50].into_iter().for_each(|height| polygon[height] = 0);
    };
    assert_eq!(
        fault_after(pads.tiles().next().unwrap().unwrap().as_bytes(), &sink),
        "two polygons overlap"
    );
}

#[test]
fn a_sets_bytes_do_not_depend_on_its_tiles_order_and_no_place_is_held_twice() {
    let set = hilly_set();
    let mut tiles: Vec<Tile<'_>> = set.tiles().map(Result::unwrap).collect();
    tiles.reverse();
    assert_eq!(
        TileSet::write(set.grid(), &tiles, &[], vec![0; 99_999]).unwrap().as_bytes(),
        set.as_bytes()
    );
    tiles.push(tiles[0]);
    assert!(matches!(
        TileSet::write(set.grid(), &tiles, &[], vec![0; 99_999]),
        Err(Error::Invalid { .. })
    ));
}
