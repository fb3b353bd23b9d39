//! Whatever the edits of a crowd and of its level, agents stay on the navmesh and under their top
//! speed, no step makes or deepens an overlap, and a refused edit changes nothing.
#![no_main]

use trailcast::{
    Aabb, Area, AreaFilter, BakeSettings, Baker, Crowd, CrowdAgent, CrowdAgentSettings,
    CrowdHandle, CrowdSize, CrowdStatus, Focus, Link, NavMesh, NavMeshSize, Obstacle,
    ObstacleHandle, PathQuery, PathStatus, Streamer, StreamerSize, Triangle, Vec3, Volume,
    WithVolumes,
};
use trailcast_fuzz::{FuzzInput, dirty_buffer, generate};

const HALF_EXTENT: f32 = 5.0;
const HEIGHT: f32 = 1.0;
const DOOR: u32 = 1;

/// What the game knows of an agent.
#[derive(Clone, Copy)]
struct Entity {
    handle: CrowdHandle,
    settings: CrowdAgentSettings,
    is_placed: bool,
}

struct Game {
    triangles: Vec<Triangle>,
    volumes: [Volume<'static>; 2],
    navmesh: NavMesh<Vec<u8>>,
    streamer: Streamer<Vec<u8>>,
    obstacle: Option<ObstacleHandle>,
    filters: [AreaFilter; 2],
    crowd: Crowd<Vec<u8>>,
    /// Those that were removed are kept, for their stale handles.
    entities: Vec<Entity>,
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut FuzzInput(bytes);
    let mut game = Game::new(input);
    for _ in 0..200 {
        match input.below(16) {
            _ if input.is_exhausted() => break,
            0 => game.edit_level(input),
            1..=4 => (0..=input.below(30)).for_each(|_| game.step(input.0.first().copied())),
            _ => game.edit_crowd(input),
        }
    }
});

fn agent_settings(input: &mut FuzzInput<'_>) -> CrowdAgentSettings {
    let [radius, speed, acceleration] =
        [0.1 + input.up_to(0.7), input.up_to(6.0), 1.0 + input.up_to(20.0)];
    let mut settings =
        CrowdAgentSettings::new(input.or_extreme(radius), speed, input.or_extreme(acceleration));
    settings.link_speed = input.pick(&[speed, 0.0]);
    settings.filter = input.pick(&[0, 0, 1]);
    settings.priority = input.pick(&[0, 0, 1, 255]);
    settings
}

/// A point that is usually on the ground floor.
fn point(input: &mut FuzzInput<'_>) -> Vec3 {
    let point = input.point(HALF_EXTENT);
    let usual = Vec3 { y: input.pick(&[0.0, 0.0, 0.0, point.y]), ..point };
    input.or_extreme_point(usual)
}

impl Game {
    fn new(input: &mut FuzzInput<'_>) -> Self {
        let mut settings = BakeSettings::for_agent(0.3, HEIGHT, 0.3);
        settings.max_drop = input.pick(&[0.0, 3.0]);
        let ground = Aabb::new([-HALF_EXTENT, 0.0, -HALF_EXTENT], [HALF_EXTENT, 0.0, HALF_EXTENT]);
        let ramp = Aabb::new([-3.0, 0.0, -3.0], [3.0, 0.0, input.up_to(3.0)]);
        let floors = [(ground, 0.0), (ramp, input.up_to(3.0))];
        let floors = floors.iter().flat_map(|(bounds, rise)| generate::floor_quad(bounds, *rise));
        let mut triangles: Vec<Triangle> = floors.map(Triangle::new).collect();
        triangles.extend(generate::triangles(input, 6, HALF_EXTENT));
        let [door, mud] = [(); 2].map(|()| Volume::cuboid(input.bounds(HALF_EXTENT)));

        let baker = Baker::new(&settings, dirty_buffer(1 << 19)).expect("sound settings");
        let size = NavMeshSize::new(64, 1 << 19).with_links(2048);
        let navmesh =
            NavMesh::new(baker.grid(), &size, dirty_buffer(size.storage_bytes())).expect("room");
        let size = StreamerSize::new(64, 1).with_generated_links(512);
        let streamer =
            Streamer::new(baker, &size, dirty_buffer(size.storage_bytes())).expect("room");
        let size = CrowdSize::new(24, PathQuery::scratch_bytes(input.pick(&[512, 512, 8, 1])));
        let mut game = Self {
            triangles,
            volumes: [door.with_tag(DOOR), mud.with_area(Area::new(1).expect("an area"))],
            crowd: Crowd::new(navmesh.grid(), &size, dirty_buffer(size.storage_bytes()))
                .expect("room"),
            navmesh,
            streamer,
            obstacle: None,
            filters: [AreaFilter::new(), generate::FilterRules::new(input).filter()],
            entities: Vec::new(),
        };
        game.stream(Focus::new(Vec3::ZERO, 2.0 * HALF_EXTENT));
        game
    }

    fn stream(&mut self, focus: Focus) {
        let source = WithVolumes::new(&self.triangles[..], &self.volumes);
        let mut step = || self.streamer.step(&mut self.navmesh, &source, &[focus], u32::MAX);
        while !step().expect("a step").is_settled {}
    }

    fn edit_level(&mut self, input: &mut FuzzInput<'_>) {
        let mut focus = Focus::new(Vec3::ZERO, 2.0 * HALF_EXTENT);
        match input.below(4) {
            0 => self.navmesh.set_flags(DOOR, input.pick(&[0, 1])).expect("room"),
            1 => focus = Focus::new(input.point(4.0 * HALF_EXTENT), 1.0),
            2 => match self.obstacle.take() {
                Some(obstacle) => self.streamer.remove_obstacle(obstacle).expect("an obstacle"),
                None => {
                    self.obstacle =
                        self.streamer.add_obstacle(Obstacle::cuboid(input.bounds(3.0))).ok()
                }
            },
            _ => {
                let link = Link::two_way(input.pick(&[2, 3]), point(input), point(input), 1.0);
                if self.navmesh.remove_link(link.id).is_none() {
                    let _ = self.navmesh.add_link(&link);
                }
            }
        }
        self.stream(focus);
    }

    fn edit_crowd(&mut self, input: &mut FuzzInput<'_>) {
        let before: Vec<_> = self.crowd.agents().collect();
        let Self { crowd, entities, .. } = self;
        let [own, other] = [(); 2].map(|()| input.below(entities.len().max(1)));
        let other = entities.get(other).map(|entity| entity.handle);
        let result = match (input.below(16), entities.get_mut(own).zip(other)) {
            (0..=4, _) | (_, None) => {
                let settings = agent_settings(input);
                let added = crowd.add(point(input), &settings);
                added.map(|handle| entities.push(Entity { handle, settings, is_placed: false }))
            }
            (5, Some((entity, _))) => {
                let settings = agent_settings(input);
                crowd.configure(entity.handle, &settings).map(|()| entity.settings = settings)
            }
            (6, Some((entity, _))) => match input.below(4) {
                0 => crowd.remove(entity.handle),
                1 => crowd.replan(entity.handle),
                2 => crowd.finish_link(entity.handle),
                _ => crowd.teleport(entity.handle, point(input)),
            },
            (order, Some((entity, other))) => match order {
                7 => crowd.place(entity.handle, point(input), input.point(3.0)),
                8 => crowd.stop(entity.handle),
                9 => crowd.drive(entity.handle, point(input)),
                10 => crowd.chase(entity.handle, other),
                11 => crowd.send_to(entity.handle, Vec3::ZERO),
                _ => crowd.send_to(entity.handle, point(input)),
            }
            .map(|()| entity.is_placed = order == 7),
        };
        assert!(result.is_ok() || crowd.agents().eq(before));
    }

    /// The byte chooses the time and the budget.
    fn step(&mut self, byte: Option<u8>) {
        let byte = usize::from(byte.unwrap_or(0));
        let seconds = [1.0 / 30.0, 1.0 / 144.0, 0.1, 0.5][byte % 4];
        let budget = [u32::MAX, 0, 20, 300][byte / 4 % 4];
        // An agent whose ground is gone snaps to other ground, which is no move of its own.
        self.crowd.step_with(&self.navmesh, &self.filters, 0.0, 0).expect("a step");
        let states = |crowd: &Crowd<Vec<u8>>| crowd.agents().collect::<Vec<_>>();
        let before = states(&self.crowd);
        self.crowd.step_with(&self.navmesh, &self.filters, seconds, budget).expect("a step");
        let after = states(&self.crowd);

        for (index, (&(handle, was), &(_, is))) in before.iter().zip(&after).enumerate() {
            let entity = self.entities.iter().find(|it| it.handle == handle).expect("an entity");
            self.check_move(entity, [was, is], seconds);
            for ((_, other_was), (_, other_is)) in before.iter().zip(&after).take(index) {
                let deepening = overlap(&is, other_is) - overlap(&was, other_was);
                assert!(deepening <= 1e-3, "{was:?} {other_was:?} to {is:?} {other_is:?}");
            }
        }
    }

    fn check_move(&self, entity: &Entity, [was, is]: [CrowdAgent; 2], seconds: f32) {
        let has_no_ground = [PathStatus::StartOffMesh, PathStatus::TileNotLoaded]
            .into_iter()
            .any(|reason| is.status == CrowdStatus::Blocked(reason) && is.position == was.position);
        let is_on_link = |it: CrowdAgent| matches!(it.status, CrowdStatus::OnLink(_));
        if entity.is_placed || has_no_ground {
            return assert_eq!(is.position, was.position);
        }
        // The game may have finished a link, which puts the agent at its end at once.
        if !is_on_link(was) {
            let moved = distance_2d(was.position, is.position);
            assert!(moved <= entity.settings.speed * seconds + 1e-3, "{was:?} to {is:?}");
        }
        if !is_on_link(is) && is.status != CrowdStatus::Blocked(PathStatus::StartOffMesh) {
            let ground =
                self.navmesh.nearest(is.position, [0.01, 0.1, 0.01]).expect("a sound point");
            let awaits_tile = is.status == CrowdStatus::Blocked(PathStatus::TileNotLoaded);
            assert!(ground.is_some() || is_on_link(was) && awaits_tile, "{was:?} to {is:?}");
        }
    }
}

fn distance_2d(first: Vec3, second: Vec3) -> f32 {
    (first.x - second.x).hypot(first.z - second.z)
}

/// As a share of the two radii.
fn overlap(first: &CrowdAgent, second: &CrowdAgent) -> f32 {
    let depth = 1.0 - distance_2d(first.position, second.position) / (first.radius + second.radius);
    if (first.position.y - second.position.y).abs() < HEIGHT { depth.max(0.0) } else { 0.0 }
}
