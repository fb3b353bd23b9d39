//! Stored data that is truncated or corrupted is refused at load, or else is safe to query.

use fastrand::Rng;
use trailcast::{
    Convex, Corridor, Error, FloodQuery, HeightfieldData, Hull, Link, Mesh, NavMesh, NavMeshSize,
    PathQuery, PolygonRef, Ray, Sweep, Tile, TileSet, Vec3,
};
use trailcast_std::level::build_mesh;

use super::hilly_set;
use crate::support::*;

/// A copy of stored data with up to three bytes changed, under a valid checksum.
fn corrupted(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(16..bytes.len());
        bytes[at] = [0, 0xff, 0x7f, bytes[at] ^ 1, rng.u8(..)][rng.usize(..5)];
    }
    reseal(bytes)
}

fn random_hull(rng: &mut Rng) -> Hull<Vec<u8>> {
    shapes::hull(&[(); 20].map(|()| random::point(rng, 1.0).to_array())).unwrap()
}

fn run_every_query(navmesh: &NavMesh<Vec<u8>>, from: Vec3, to: Vec3) -> Result<(), Error> {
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
fn any_cut_or_flipped_bit_or_misalignment_is_noticed() {
    let mesh = mesh(&closed_box([0.0, 1.0], [0.0, 1.0], [0.0, 1.0]));
    let set = hilly_set();
    let hull = random_hull(&mut Rng::with_seed(89));
    type Loader = fn(&[u8]) -> Result<(), Error>;
    let kinds: [(&[u8], Loader); 4] = [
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
        let as_version = |version: u8| open(&[&bytes[..4], &[version], &bytes[5..]].concat());
        let next = [2, 3, 3, 3][kind];
        assert_eq!(as_version(next), Err(Error::Version(next.into())));
        assert!(as_version(bytes[4] - 1).is_err());
        for at in 0..bytes.len() {
            let mut flipped = bytes.to_vec();
            flipped[at] ^= 1 << (at % 8);
            assert!(open(&bytes[..at]).is_err() && open(&flipped).is_err(), "at byte {at}");
        }
    }
}

#[test]
fn no_query_panics_or_loops_on_a_corrupted_mesh_heightfield_or_hull_that_loads() {
    let rng = &mut Rng::with_seed(90);
    let heights = [(); 77].map(|()| rng.f32());
    let field = shapes::heightfield(&HeightfieldData::new(&heights, 11, [0.3; 2])).unwrap();
    let compact =
        meshes::with_mesh_data(&tiled_floor(6), |data| build_mesh(&data.compact(true))).unwrap();
    let meshes = [mesh(&random::soup(rng, 90, 2.0, 1.0)), field, compact];
    let original_hull = random_hull(rng);
    let mut loaded = 0;
    let mut invalid = 0;
    for mesh in meshes.iter().cycle().take(10_000) {
        let Ok(mesh) = Mesh::from_bytes(corrupted(mesh.as_bytes(), rng)) else { continue };
        let hull = Hull::from_bytes(corrupted(original_hull.as_bytes(), rng))
            .unwrap_or(original_hull.clone());
        let ray = Ray::new(random::point(rng, 3.0), random::point(rng, 1.0), 99.0).unwrap();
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
fn no_query_panics_or_loops_on_corrupted_tiles_that_load() {
    let set = hilly_set();
    let mut rng = Rng::with_seed(91);
    let mut loaded = 0;
    let mut answered = 0;
    let size = NavMeshSize::new(9, 99_999).with_links(1);
    for _ in 0..8000 {
        let mut navmesh = NavMesh::new(set.grid(), &size, vec![0; size.storage_bytes()]).unwrap();
        for original in set.tiles().map(Result::unwrap) {
            let bytes = corrupted(original.as_bytes(), &mut rng);
            let tile = Tile::from_bytes(&bytes)
                .inspect(|tile| _ = (tile.validate(), tile.walkable_area()));
            loaded += usize::from(tile.and_then(|tile| navmesh.add_tile(&tile)).is_ok());
        }
        let [from, to] = [(); 2].map(|()| random::point(&mut rng, 6.0) + 6.0);
        let _ = navmesh.add_link(&Link::two_way(0, from, to * 0.5, 3.0));
        navmesh.update_islands(u32::MAX).unwrap();
        answered += usize::from(run_every_query(&navmesh, from, to).is_ok());
    }
    assert!((8000..30_000).contains(&loaded) && answered > 2000, "{loaded}, {answered}");
}
