//! One seeded round of every kind of query. The same code is hashed on each platform, and linked
//! where no panic can be.

use core::{fmt::Debug, ops::ControlFlow};

use trailcast::{
    Aabb, Aligned, Area, AreaFilter, Containment, Corridor, FloodQuery, Hit, HitBuffer, Markers,
    Mesh, Mover, NavPoint, Navigator, PathQuery, PathStatus, PolygonRef, Query, Ray, Response,
    Result, Search, Shape, Sweep, Vec3, Waypoint,
};

use crate::{Dice, NavMesh, Scene, Witness};

/// A ray at a mesh. Half are aimed at `mark`, which is a corner or on an edge.
pub fn mesh_ray(
    mesh: &Mesh<&[u8]>,
    mark: Vec3,
    dice: &mut Dice,
    witness: &mut impl Witness,
) -> Result<()> {
    let origin = dice.point();
    let direction = if dice.one_in(2) { mark - origin } else { dice.direction() };
    let ray = Ray::new(dice.spoiled(origin), dice.spoiled(direction), dice.range())?;
    let hit = mesh.raycast(&ray);
    witness.see(&(hit, mesh.is_hit(&ray)));
    witness.count(hit.is_some());
    Ok(())
}

/// A solid near `mark`, against a mesh.
pub fn mesh_solid(
    mesh: &Mesh<&[u8]>,
    mark: Vec3,
    dice: &mut Dice,
    witness: &mut impl Witness,
) -> Result<()> {
    let center = mark + dice.offset(2.0);
    let solid = dice.solid(center)?;
    let hit = mesh.sweep(&Sweep::new(solid, dice.direction(), dice.range())?);
    witness.see(&(hit, mesh.overlaps(&solid)));
    witness.count(hit.is_some());
    witness.see(&mesh.closest_point(dice.spoiled(center), dice.range())?);
    Ok(())
}

/// Some flags, and a filter under which shapes block, touch or are ignored by their ids.
fn query(dice: &mut Dice) -> Query<fn(&Shape) -> Response> {
    let by_id: fn(&Shape) -> Response = |shape| match shape.id % 5 {
        0..=1 => Response::Block,
        2..=3 => Response::Touch,
        _ => Response::Ignore,
    };
    let query = Query::new().filter(by_id).any_hit(dice.one_in(8)).no_block(dice.one_in(8));
    let query = query.every_crossing(dice.one_in(4)).cull_back_faces(dice.one_in(4));
    query.depth(dice.one_in(2)).sliding(dice.one_in(4))
}

fn see_hits(hits: &HitBuffer<[Hit; 3]>, witness: &mut impl Witness) {
    witness.see(&(hits.block(), hits.touches(), hits.overflow()));
    witness.count(hits.block().is_some() || !hits.touches().is_empty());
}

/// A ray through a scene, with touches and a block.
pub fn scene_ray(scene: &Scene<'_>, dice: &mut Dice, witness: &mut impl Witness) -> Result<()> {
    let origin = dice.point();
    let direction = dice.direction();
    let query = query(dice);
    let ray = Ray::new(dice.spoiled(origin), direction, dice.range())?;
    let mut hits = HitBuffer::new([Hit::EMPTY; 3]);
    scene.raycast(&ray, &query, &mut hits);
    see_hits(&hits, witness);
    witness.see(&scene.raycast_block(&ray, &query));
    if hits.overflow() {
        scene.in_batches(&ray, &query, &mut [Hit::EMPTY; 2], |batch| witness.see(&batch));
    }
    Ok(())
}

/// A sweep, an overlap, a push and a closest point in a scene, and two solids alone.
pub fn scene_solid(scene: &Scene<'_>, dice: &mut Dice, witness: &mut impl Witness) -> Result<()> {
    let center = dice.point();
    let query = query(dice);
    let solid = dice.solid(center)?;
    let mut hits = HitBuffer::new([Hit::EMPTY; 3]);
    let sweep = Sweep::new(solid, dice.direction(), dice.range())?;
    scene.sweep(&sweep, &query, &mut hits);
    see_hits(&hits, witness);
    scene.overlap(&solid, &query, &mut hits);
    see_hits(&hits, witness);
    if dice.one_in(4) {
        witness.see(&scene.push_out(&solid, &query));
        witness.see(&(scene.sweep_block(&sweep, &query), scene.overlaps(&solid, &query)));
    }
    let beside = center + dice.offset(2.0);
    let other = dice.solid(beside)?;
    witness.see(&(solid.separation(&other), sweep.cast_at(&other)));
    witness.see(&scene.closest_point(dice.spoiled(center), dice.range(), &query)?);
    Ok(())
}

/// A stride of a character, which falls too.
pub fn stride(
    scene: &Scene<'_>,
    mover: &mut Mover,
    dice: &mut Dice,
    witness: &mut impl Witness,
) -> Result<()> {
    let fall = mover.settings().up.vector() * dice.length(1.0);
    let movement = mover.advance(scene, &query(dice), dice.offset(1.0) - fall)?;
    witness.see(&movement);
    witness.count(mover.is_grounded());
    Ok(())
}

/// What a mesh and a scene hold in a box, and their parts that meet each other.
pub fn toolbox(
    mesh: &Mesh<&[u8]>,
    scene: &Scene<'_>,
    dice: &mut Dice,
    witness: &mut impl Witness,
) -> Result<()> {
    fn see(witness: &mut impl Witness, part: impl Debug) -> ControlFlow<()> {
        witness.see(&part);
        ControlFlow::Continue(())
    }
    let within = |region: Aabb| {
        move |bounds: &Aabb| {
            if bounds.overlaps(&region) { Containment::Intersects } else { Containment::Miss }
        }
    };
    let [near, far] =
        [[dice.offset(2.0), dice.offset(2.0)], [dice.point(), dice.point()]].map(Aabb::around);
    let _ = mesh.traverse(within(near), |triangle, _, _| see(witness, triangle));
    let _ = scene.traverse(within(far), |shape, _, _| see(witness, shape));
    let _ =
        mesh.triangle_pairs(mesh, dice.offset(2.0), dice.length(0.2), |pair| see(witness, pair))?;
    let _ = scene.shape_pairs(scene, |pair| see(witness, pair));
    Ok(())
}

type Agent<'a> = Navigator<'a, &'a AreaFilter>;

/// A path between two points, then one other question about the ground.
pub fn navigate(
    navmesh: &NavMesh<'_>,
    scratch: &mut [u8],
    dice: &mut Dice,
    witness: &mut impl Witness,
) -> Result<()> {
    let costs = AreaFilter::new().with_cost(Area::new(1)?, dice.pick([1.0, 0.5, 4.0]))?;
    let agent = navmesh.navigator_with(&costs);
    let [Some(start), Some(end)] = [(); 2].map(|()| agent.random_point(dice.number().into()))
    else {
        return Ok(());
    };
    // Either end may be a polygon's very corner, or anywhere at all.
    let [from, to] = [start, end].map(|point| {
        let corner =
            navmesh.polygon(point.polygon).ok().and_then(|polygon| polygon.corners().next());
        let at = point.position;
        let anywhere = dice.point();
        let chosen = dice.pick([at, at, at, corner.unwrap_or(at), corner.unwrap_or(at), anywhere]);
        dice.spoiled(chosen)
    });
    let query = PathQuery::new(from, to);
    let query = if dice.one_in(2) { query.or_nearest() } else { query };

    let mut points = [Vec3::ZERO; 24];
    let room = if dice.one_in(16) { 240 } else { scratch.len() };
    let path = agent.find_path(&query, scratch.get_mut(..room).unwrap_or_default(), &mut points)?;
    witness.see(&path);
    witness.count(path.status == PathStatus::Complete);
    match dice.number() % 4 {
        0 => follow(&agent, &query, scratch, dice, witness),
        1 => flood(&agent, [start, end], scratch, dice, witness),
        _ => look_around(&agent, &start, scratch, dice, witness),
    }
}

/// Searches in slices, and walks some of the way in a corridor.
fn follow(
    agent: &Agent<'_>,
    query: &PathQuery,
    scratch: &mut [u8],
    dice: &mut Dice,
    witness: &mut impl Witness,
) -> Result<()> {
    let mut search = Search::new(query, scratch);
    let mut waypoints = [Waypoint::default(); 8];
    for _ in 0..8 {
        search.step(agent, dice.number() % 16)?;
    }
    let route = search.stop(agent)?;
    witness.see(&route);
    let markers = dice.pick([Markers::None, Markers::Areas, Markers::Polygons]);
    witness.see(&agent.waypoints(&route, markers, &mut waypoints)?.found());

    let mut storage = Aligned([0; Corridor::storage_bytes(64)]);
    let mut corridor = Corridor::new(Vec3::ZERO, &mut storage.0[..])?;
    witness.see(&corridor.follow(agent, &route)?);
    for _ in 0..3 {
        let next =
            corridor.corners(agent, &mut waypoints)?.found().first().copied().unwrap_or_default();
        witness.see(&corridor.move_to(agent, next.position + dice.offset(0.4))?);
        witness.see(&corridor.take_link(agent)?);
    }
    witness.see(&corridor.move_target(agent, corridor.target().position + dice.offset(2.0))?);
    corridor.shorten(agent)?;
    witness.see(&(corridor.route(), corridor.is_valid(agent)));
    Ok(())
}

fn flood(
    agent: &Agent<'_>,
    [start, end]: [NavPoint; 2],
    scratch: &mut [u8],
    dice: &mut Dice,
    witness: &mut impl Witness,
) -> Result<()> {
    let flood = agent.flood(&FloodQuery::new(&start).within_cost(dice.length(30.0)), scratch)?;
    flood.reached().for_each(|reached| witness.see(&reached));
    witness.see(&(flood.cost_to(&end)?, flood.route_to(&end, &mut [PolygonRef::NONE; 32])?));
    Ok(())
}

fn look_around(
    agent: &Agent<'_>,
    at: &NavPoint,
    scratch: &mut [u8],
    dice: &mut Dice,
    witness: &mut impl Witness,
) -> Result<()> {
    let to = at.position + dice.offset(8.0);
    let radius = dice.length(4.0);
    let polygons = &mut [PolygonRef::NONE; 8];
    witness.see(&(agent.raycast(at, to)?, agent.move_along(at, to)?));
    witness.see(&agent.raycast_through(at, to, polygons)?.1.found());
    witness.see(&agent.move_through(at, to, polygons)?.1.found());
    witness.see(&agent.nearest_wall(at, radius, scratch)?);
    witness.see(&agent.neighborhood(at, radius, scratch, polygons)?.found());
    witness.see(&agent.random_point_near(at, radius, dice.number().into(), scratch)?);
    witness.see(&agent.polygons_in_box(&Aabb::around([at.position, to]), polygons)?.found());
    witness.see(&agent.polygons_in_circle(to, radius, radius, polygons)?.found());
    witness.see(&(agent.nearest_in(at.polygon, to)?, agent.height(at.polygon, to)?));
    agent.segments(at.polygon, |segment| witness.see(&segment))?;
    witness.see(&agent.nearest(dice.spoiled(to), dice.offset(3.0).abs())?);
    Ok(())
}
