//! Every kind of query, with seeded inputs. `same-bits` hashes their answers on each platform, and
//! `no-panic` links the same code to prove that it can't panic.

use core::{fmt::Debug, ops::ControlFlow};

use trailcast::{
    Aabb, Aligned, Area, AreaFilter, Containment, Corridor, FloodQuery, Hit, HitBuffer, Markers,
    Mesh, Mover, NavPoint, Navigator, PathFollower, PathQuery, PathStatus, PolygonRef, Query, Ray,
    Response, Result, Search, Shape, Sweep, Vec3, Waypoint,
};

use crate::{AnswerSink, InputRng, NavMesh, Scene};

/// Casts a ray at a mesh. Half of the rays aim at `target`, which is a vertex or on an edge.
pub fn mesh_ray(
    mesh: &Mesh<&[u8]>,
    target: Vec3,
    rng: &mut InputRng,
    sink: &mut impl AnswerSink,
) -> Result<()> {
    let origin = rng.point();
    let direction = if rng.one_in(2) { target - origin } else { rng.direction() };
    let ray = Ray::new(
        rng.sometimes_extreme(origin),
        rng.sometimes_extreme(direction),
        rng.max_distance(),
    )?;
    let hit = mesh.raycast(&ray);
    sink.record(&(hit, mesh.is_hit(&ray)));
    sink.count_query(hit.is_some());
    Ok(())
}

/// Runs a sweep, an overlap and a closest-point query on a mesh, from near `target`.
pub fn mesh_solid(
    mesh: &Mesh<&[u8]>,
    target: Vec3,
    rng: &mut InputRng,
    sink: &mut impl AnswerSink,
) -> Result<()> {
    let center = target + rng.offset(2.0);
    let solid = rng.solid(center)?;
    let hit = mesh.sweep(&Sweep::new(solid, rng.direction(), rng.max_distance())?);
    sink.record(&(hit, mesh.overlaps(&solid)));
    sink.count_query(hit.is_some());
    sink.record(&mesh.closest_point(rng.sometimes_extreme(center), rng.max_distance())?);
    Ok(())
}

/// A query with random flags, whose filter blocks, touches or ignores shapes by their ids.
fn random_query(rng: &mut InputRng) -> Query<fn(&Shape) -> Response> {
    let by_id: fn(&Shape) -> Response = |shape| match shape.id % 5 {
        0..=1 => Response::Block,
        2..=3 => Response::Touch,
        _ => Response::Ignore,
    };
    let query = Query::new().filter(by_id).any_hit(rng.one_in(8)).no_block(rng.one_in(8));
    let query = query.every_crossing(rng.one_in(4)).cull_back_faces(rng.one_in(4));
    query.depth(rng.one_in(2)).sliding(rng.one_in(4))
}

fn record_hits(hits: &HitBuffer<[Hit; 3]>, sink: &mut impl AnswerSink) {
    sink.record(&(hits.block(), hits.touches(), hits.overflow()));
    sink.count_query(hits.block().is_some() || !hits.touches().is_empty());
}

/// Casts a ray through a scene, gathering touches and a block.
pub fn scene_ray(scene: &Scene<'_>, rng: &mut InputRng, sink: &mut impl AnswerSink) -> Result<()> {
    let origin = rng.point();
    let direction = rng.direction();
    let query = random_query(rng);
    let ray = Ray::new(rng.sometimes_extreme(origin), direction, rng.max_distance())?;
    let ray = if rng.one_in(4) { ray.starting_at(rng.length(2.0))? } else { ray };
    let mut hits = HitBuffer::new([Hit::EMPTY; 3]);
    scene.raycast(&ray, &query, &mut hits);
    record_hits(&hits, sink);
    sink.record(&scene.raycast_block(&ray, &query));
    if hits.overflow() {
        scene.in_batches(&ray, &query, &mut [Hit::EMPTY; 2], |batch| sink.record(&batch));
    }
    Ok(())
}

/// Casts a batch of any length, in part of `scratch`, at a scene and at a mesh. Returns whether
/// every answer equals a single ray's.
pub fn ray_batches(
    scene: &Scene<'_>,
    mesh: &Mesh<&[u8]>,
    scratch: &mut [u8],
    rng: &mut InputRng,
    sink: &mut impl AnswerSink,
) -> Result<bool> {
    const MOST: usize = 72;
    let mut rays = [Ray::new(Vec3::ZERO, [0.0, 1.0, 0.0], 0.0)?; MOST];
    let rays = rays.get_mut(..rng.next_u32() as usize % (MOST + 1)).unwrap_or_default();
    for ray in &mut *rays {
        *ray = Ray::new(rng.point(), rng.direction(), rng.max_distance()).unwrap_or(*ray);
    }
    let room = Ray::batch_scratch_bytes(1 + rng.next_u32() as usize % MOST);
    let scratch = scratch.get_mut(..room).unwrap_or_default();
    let mut hits = [None; MOST];
    let hits = hits.get_mut(..rays.len()).unwrap_or_default();
    let mut are_hit = [false; MOST];
    let are_hit = are_hit.get_mut(..rays.len()).unwrap_or_default();

    let query = random_query(rng);
    scene.raycast_batch(rays, &query, hits, scratch)?;
    sink.record(&hits);
    sink.count_query(hits.iter().any(Option::is_some));
    let mut is_equal =
        rays.iter().zip(&*hits).all(|(ray, hit)| scene.raycast_block(ray, &query) == *hit);

    mesh.raycast_batch(rays, hits, scratch)?;
    mesh.is_hit_batch(rays, are_hit, scratch)?;
    sink.record(&hits);
    for ((ray, hit), is_hit) in rays.iter().zip(hits).zip(are_hit) {
        is_equal &= mesh.raycast(ray) == *hit && mesh.is_hit(ray) == *is_hit;
    }
    Ok(is_equal)
}

/// Runs a sweep, an overlap, a push-out and a closest-point query in a scene, and tests one pair of
/// solids.
pub fn scene_solid(
    scene: &Scene<'_>,
    rng: &mut InputRng,
    sink: &mut impl AnswerSink,
) -> Result<()> {
    let center = rng.point();
    let query = random_query(rng);
    let solid = rng.solid(center)?;
    let mut hits = HitBuffer::new([Hit::EMPTY; 3]);
    let sweep = Sweep::new(solid, rng.direction(), rng.max_distance())?;
    scene.sweep(&sweep, &query, &mut hits);
    record_hits(&hits, sink);
    if let Some(block) = hits.block() {
        sink.record(&(
            scene.hit_triangle(block)?,
            scene.face_normal(block, sweep.path().direction())?,
        ));
    }
    scene.overlap(&solid, &query, &mut hits);
    record_hits(&hits, sink);
    if rng.one_in(4) {
        sink.record(&scene.push_out(&solid, &query));
        sink.record(&(scene.sweep_block(&sweep, &query), scene.overlaps(&solid, &query)));
    }
    let beside = center + rng.offset(2.0);
    let other = rng.solid(beside)?;
    sink.record(&(solid.separation(&other), sweep.cast_at(&other)));
    sink.record(&scene.closest_point(rng.sometimes_extreme(center), rng.max_distance(), &query)?);
    Ok(())
}

/// Advances a mover by one random step, with some downward motion added. Some steps change its
/// height first, and list what it touches.
pub fn mover_step(
    scene: &Scene<'_>,
    mover: &mut Mover,
    rng: &mut InputRng,
    sink: &mut impl AnswerSink,
) -> Result<()> {
    let fall = mover.settings().up.vector() * rng.length(1.0);
    let query = random_query(rng);
    let displacement = rng.offset(1.0) - fall;
    let movement = if rng.one_in(4) {
        let height = 2.0 * mover.settings().radius + rng.length(1.5);
        sink.record(&(mover.try_set_height(scene, &query, height)?, mover.capsule().bounds()));
        let mut hits = HitBuffer::new([Hit::EMPTY; 3]);
        let movement = mover.advance_with_touches(scene, &query, displacement, &mut hits)?;
        sink.record(&(hits.touches(), hits.overflow()));
        movement
    } else {
        mover.advance(scene, &query, displacement)?
    };
    sink.record(&movement);
    sink.count_query(mover.is_grounded());
    Ok(())
}

/// Traverses a mesh's and a scene's trees within a box, and tests each tree against itself for
/// pairs.
pub fn traversals_and_pairs(
    mesh: &Mesh<&[u8]>,
    scene: &Scene<'_>,
    rng: &mut InputRng,
    sink: &mut impl AnswerSink,
) -> Result<()> {
    fn record(sink: &mut impl AnswerSink, part: impl Debug) -> ControlFlow<()> {
        sink.record(&part);
        ControlFlow::Continue(())
    }
    let within = |region: Aabb| {
        move |bounds: &Aabb| {
            if bounds.overlaps(&region) { Containment::Intersects } else { Containment::Miss }
        }
    };
    let [near, far] =
        [[rng.offset(2.0), rng.offset(2.0)], [rng.point(), rng.point()]].map(Aabb::around);
    let _ = mesh.traverse(within(near), |triangle, _, _| record(sink, triangle));
    let _ = scene.traverse(within(far), |shape, _, _| record(sink, shape));
    let _ =
        mesh.triangle_pairs(mesh, rng.offset(2.0), rng.length(0.2), |pair| record(sink, pair))?;
    let _ = scene.shape_pairs(scene, |pair| record(sink, pair));
    Ok(())
}

type FilteredNavigator<'a> = Navigator<'a, &'a AreaFilter>;

/// Finds a path between two random points, then runs one other group of navmesh queries.
pub fn navmesh_queries(
    navmesh: &NavMesh<'_>,
    scratch: &mut [u8],
    rng: &mut InputRng,
    sink: &mut impl AnswerSink,
) -> Result<()> {
    let costs = AreaFilter::new().with_cost(Area::new(1)?, rng.pick([1.0, 0.5, 4.0]))?;
    let navigator = navmesh.navigator_with(&costs);
    let [Some(start), Some(end)] = [(); 2].map(|()| navigator.random_point(rng.next_u32().into()))
    else {
        return Ok(());
    };
    // Either end may be exactly on a polygon's vertex, or anywhere in the box.
    let [from, to] = [start, end].map(|point| {
        let vertex =
            navmesh.polygon(point.polygon).ok().and_then(|polygon| polygon.corners().next());
        let at = point.position;
        let anywhere = rng.point();
        let chosen = rng.pick([at, at, at, vertex.unwrap_or(at), vertex.unwrap_or(at), anywhere]);
        rng.sometimes_extreme(chosen)
    });
    let query = PathQuery::new(from, to);
    let query = rng.pick([query, query.or_nearest(), query.or_nearest(), query.thorough()]);

    let mut points = [Vec3::ZERO; 24];
    let scratch_bytes = if rng.one_in(16) { 240 } else { scratch.len() };
    let path = navigator.find_path(
        &query,
        scratch.get_mut(..scratch_bytes).unwrap_or_default(),
        &mut points,
    )?;
    sink.record(&path);
    sink.count_query(path.status == PathStatus::Complete);
    match rng.next_u32() % 4 {
        0 => sliced_search_and_corridor(&navigator, &query, scratch, rng, sink),
        1 => flood(&navigator, [start, end], scratch, rng, sink),
        2 if rng.one_in(2) => follow(&navigator, [start, end], scratch, rng, sink),
        _ => local_queries(&navigator, &start, scratch, rng, sink),
    }
}

/// Runs a sliced search, and moves a corridor along part of the route.
fn sliced_search_and_corridor(
    navigator: &FilteredNavigator<'_>,
    query: &PathQuery,
    scratch: &mut [u8],
    rng: &mut InputRng,
    sink: &mut impl AnswerSink,
) -> Result<()> {
    let mut search = Search::new(query, scratch);
    let mut waypoints = [Waypoint::default(); 8];
    for _ in 0..8 {
        search.step(navigator, rng.next_u32() % 16)?;
    }
    let route = search.stop(navigator)?;
    sink.record(&(route, navigator.route_cost(&route)?));
    let markers = rng.pick([Markers::None, Markers::Areas, Markers::Polygons]);
    sink.record(&navigator.waypoints(&route, markers, &mut waypoints)?.found());

    let mut storage = Aligned([0; Corridor::storage_bytes(64)]);
    let mut corridor = Corridor::new(Vec3::ZERO, &mut storage.0[..])?;
    sink.record(&corridor.follow(navigator, &route)?);
    for _ in 0..3 {
        let next = corridor
            .corners(navigator, &mut waypoints)?
            .found()
            .first()
            .copied()
            .unwrap_or_default();
        sink.record(&corridor.move_to(navigator, next.position + rng.offset(0.4))?);
        sink.record(&corridor.take_link(navigator)?);
    }
    sink.record(&corridor.move_target(navigator, corridor.target().position + rng.offset(2.0))?);
    corridor.shorten(navigator)?;
    sink.record(&(corridor.route(), corridor.is_valid(navigator)));
    Ok(())
}

/// Steers a body that is jostled towards a target that wanders.
fn follow(
    navigator: &FilteredNavigator<'_>,
    ends: [NavPoint; 2],
    scratch: &mut [u8],
    rng: &mut InputRng,
    sink: &mut impl AnswerSink,
) -> Result<()> {
    let mut storage = Aligned([0; Corridor::storage_bytes(16)]);
    let mut follower = PathFollower::new(&mut storage.0[..])?;
    let [mut body, mut target] = ends.map(|end| end.position);
    for _ in 0..6 {
        let query = PathQuery::new(body, target).or_nearest();
        let heading = follower.steer(navigator, &query, scratch)?;
        sink.record(&heading);
        body += heading.step(rng.length(2.0)) + rng.offset(0.3);
        target += rng.offset(0.3);
    }
    sink.record(&(follower.plans(), follower.corridor().distance_left(navigator)?));
    Ok(())
}

fn flood(
    navigator: &FilteredNavigator<'_>,
    [start, end]: [NavPoint; 2],
    scratch: &mut [u8],
    rng: &mut InputRng,
    sink: &mut impl AnswerSink,
) -> Result<()> {
    let flood = navigator.flood(&FloodQuery::new(&start).within_cost(rng.length(30.0)), scratch)?;
    flood.reached().for_each(|reached| sink.record(&reached));
    sink.record(&(flood.cost_to(&end)?, flood.route_to(&end, &mut [PolygonRef::NONE; 32])?));
    Ok(())
}

fn local_queries(
    navigator: &FilteredNavigator<'_>,
    at: &NavPoint,
    scratch: &mut [u8],
    rng: &mut InputRng,
    sink: &mut impl AnswerSink,
) -> Result<()> {
    let to = at.position + rng.offset(8.0);
    let radius = rng.length(4.0);
    let polygons = &mut [PolygonRef::NONE; 8];
    sink.record(&(navigator.raycast(at, to)?, navigator.move_along(at, to)?));
    sink.record(&navigator.raycast_through(at, to, polygons)?.1.found());
    sink.record(&navigator.move_through(at, to, polygons)?.1.found());
    sink.record(&navigator.nearest_wall(at, radius, scratch)?);
    sink.record(&navigator.neighborhood(at, radius, scratch, polygons)?.found());
    sink.record(&navigator.random_point_near(at, radius, rng.next_u32().into(), scratch)?);
    sink.record(&navigator.polygons_in_box(&Aabb::around([at.position, to]), polygons)?.found());
    sink.record(&navigator.polygons_in_circle(to, radius, radius, polygons)?.found());
    sink.record(&(navigator.nearest_in(at.polygon, to)?, navigator.height(at.polygon, to)?));
    navigator.segments(at.polygon, |segment| sink.record(&segment))?;
    sink.record(&navigator.nearest(rng.sometimes_extreme(to), rng.offset(3.0).abs())?);
    Ok(())
}
