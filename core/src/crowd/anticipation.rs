//! Looks a few seconds ahead, and chooses a swerve that will miss the nearest neighbours. That makes a crowd
//! smooth. It is the solver that makes it arrive.

use super::{
    body::{AgentBody, Contacts, Role},
    grid::unless_piled,
    ground::MAX_WALLS,
    scoring::{Candidates, Disc, WallEnds, score},
    state::{AgentState, Phase, Recovery},
    steering::Course,
    substep::Substep,
    tables::CrowdTables,
};
use crate::math::{Vec2, clamp, max, min};

const MAX_DISCS: usize = 8;

/// An agent looks as far as it walks in this time, or less where that would find too many.
const SIGHT_SECONDS: f32 = 2.0;

/// An agent keeps right of one whose heading is over about 50 degrees from its own, by up to 35 degrees.
const CROSSING_COSINE: f32 = 0.63;
const MAX_KEEP_RIGHT: f32 = 0.7;

/// The swerves to choose from, along and to the right of the heading.
const SWERVES: [[[f32; 2]; 8]; 3] = [
    [
        [1.0, 0.0],
        [0.99, 0.14],
        [0.99, -0.14],
        [0.95, 0.31],
        [0.95, -0.31],
        [0.85, 0.53],
        [0.85, -0.53],
        [0.75, 0.0],
    ],
    [
        [0.64, 0.77],
        [0.64, -0.77],
        [0.65, 0.25],
        [0.65, -0.25],
        [0.5, 0.0],
        [0.42, 0.42],
        [0.42, -0.42],
        [0.25, 0.0],
    ],
    [
        [0.17, 0.78],
        [0.17, -0.78],
        [0.2, 0.25],
        [0.2, -0.25],
        [0.05, 0.0],
        [-0.2, 0.5],
        [-0.2, -0.5],
        [0.88, 0.0],
    ],
];

const STRAIGHT: Vec2 = Vec2 { x: 1.0, z: 0.0 };

impl CrowdTables<'_> {
    /// Sets an agent's swerve, and how far it keeps right.
    pub(super) fn anticipate(&mut self, slot: usize, substep: &Substep) {
        let Some((body, state)) = self.bodies.get(slot).zip(self.states.get(slot)) else { return };
        let course = state.course(body);
        let contacts = self.contacts.get(slot).map_or(&[][..], Contacts::slots);
        let bodies = |&slot: &u32| self.bodies.get(slot as usize);
        let is_in_traffic = contacts.iter().filter_map(bodies).any(|it| it.role == Role::MOVING);
        let mut nearest = heapless::Vec::<u32, MAX_DISCS>::new();
        let mut sight = state.sight;
        let (swerve, neighbors) = match state.recovery {
            _ if state.phase != Phase::WALKING || course.speed <= 0.0 => (STRAIGHT, &[][..]),
            Recovery::INSIST => (STRAIGHT, contacts),
            Recovery::YIELD if !contacts.is_empty() => (Vec2 { x: -0.5, z: 0.0 }, contacts),
            Recovery::VEER_RIGHT => (Vec2 { x: 0.0, z: 0.9 }, contacts),
            Recovery::VEER_LEFT => (Vec2 { x: 0.0, z: -0.9 }, contacts),
            // In a press every swerve collides, and agents that try them only lose their places.
            _ if is_in_traffic => (STRAIGHT, contacts),
            _ => {
                sight = self.nearest_ahead((slot, body), (&course, sight), substep, &mut nearest);
                let discs = nearest
                    .iter()
                    .filter_map(bodies)
                    .filter_map(|other| disc_of(body, other, &course));
                let discs: heapless::Vec<Disc, MAX_DISCS> = discs.collect();
                let swerve = if discs.is_empty() {
                    STRAIGHT
                } else {
                    best_swerve(body, state, &course, &discs, substep)
                };
                (swerve, &nearest[..])
            }
        };
        let keep_right = self.keep_right((body, state), &course, neighbors);
        let forward = max(body.velocity.dot(course.heading), 0.0) / max(body.speed, 1e-9);
        if let Some(state) = self.states.get_mut(slot) {
            state.momentum += (forward - state.momentum) * 0.3;
            // It lasts a while after the last oncoming agent, so that a lane holds together.
            let rate = if keep_right > state.keep_right { 0.4 } else { 0.2 };
            state.keep_right += (keep_right - state.keep_right) * rate;
            state.swerve = swerve;
            state.sight = sight;
        }
    }

    /// The tangent of the turn to the right that oncoming and crossing agents call for. It sorts opposed
    /// streams into lanes, and crossing ones into a roundabout.
    fn keep_right(
        &self,
        (body, state): (&AgentBody, &AgentState),
        course: &Course,
        neighbors: &[u32],
    ) -> f32 {
        let mut opposition = 0.0;
        let mut of_leaders = 0.0;
        for &other in neighbors {
            let agent = self.bodies.get(other as usize).zip(self.states.get(other as usize));
            let Some((it, its)) = agent.filter(|(it, _)| it.role == Role::MOVING) else { continue };
            // Agents that converge side by side turn before they meet, or they would knot into a ball.
            if state.corridor.is_bend | its.corridor.is_bend == 0 {
                let right = (state.corridor.corner - body.center()).direction().right();
                let [side, goal_side] = [it.center(), its.corridor.corner]
                    .map(|point| (point - body.center()).dot(right));
                if side * goal_side < 0.0 && goal_side.abs() > body.radius {
                    opposition += 0.22;
                }
            }
            if (it.center() - body.center()).dot(course.heading) > 0.0 {
                opposition += max(CROSSING_COSINE - it.heading.dot(course.heading), 0.0);
                of_leaders = max(of_leaders, its.keep_right);
            }
        }
        // Before a corner the turn is handed back down a stream, which can't see what is coming.
        let handed_back = if state.corridor.is_bend != 0 { 0.78 * of_leaders } else { 0.0 };
        max(min(0.5 * opposition, MAX_KEEP_RIGHT), handed_back)
    }

    /// Finds the nearest neighbours in a disc that lies mostly ahead. Returns the radius for next time,
    /// which adapts so that few more are found than are kept.
    fn nearest_ahead(
        &self,
        (slot, body): (usize, &AgentBody),
        (course, sight): (&Course, f32),
        substep: &Substep,
        slots: &mut heapless::Vec<u32, MAX_DISCS>,
    ) -> f32 {
        let least = body.radius + substep.widest_radius;
        let most = least + SIGHT_SECONDS * body.speed;
        let sight = if sight > 0.0 { clamp(sight, least, most) } else { most };
        let mut nearest = [u64::MAX; MAX_DISCS];
        let mut found = 0;
        self.grid.for_each_near(body.center() + course.heading * (0.6 * sight), sight, |other| {
            if let Some(it) = self.bodies.get(other as usize).filter(|_| other as usize != slot)
                && (it.position.y - body.position.y).abs() < substep.storey
            {
                // The bits of a distance that isn't negative sort as it does.
                let distance = (it.center() - body.center()).length_squared().to_bits();
                let mut key = u64::from(distance) << 32 | u64::from(other);
                for kept in &mut nearest {
                    [*kept, key] = [key.min(*kept), key.max(*kept)];
                }
                found += 1;
            }
            unless_piled(found)
        });
        slots.extend(nearest.iter().take(found).map(|&key| key as u32));
        sight
            * if found > MAX_DISCS + 2 {
                0.85
            } else if found < MAX_DISCS {
                1.2
            } else {
                1.0
            }
    }
}

#[inline]
fn in_frame(course: &Course, vector: Vec2) -> Vec2 {
    Vec2 { x: vector.dot(course.heading), z: vector.dot(course.heading.right()) }
}

/// Lengths are over the course's speed, so that the candidates are the swerves themselves.
fn disc_of(body: &AgentBody, other: &AgentBody, course: &Course) -> Option<Disc> {
    let offset = other.center() - body.center();
    let reach = 1.05 * (body.radius + other.radius);
    let distance_squared = offset.length_squared();
    // An agent that will do its share of the swerving counts as partly moving with this one.
    let (weight, share) = match other.role {
        Role::FIXED => (1.5, 0.0),
        Role::MOVING => (0.5, 0.4),
        _ => (0.15, 0.0),
    };
    // What is beyond the goal, or on it, can't be walked round.
    let is_in_the_way =
        reach < course.to_goal && distance_squared < course.to_goal * course.to_goal;
    let scale = 1.0 / course.speed;
    is_in_the_way.then(|| Disc {
        offset: in_frame(course, offset) * scale,
        velocity: in_frame(course, other.velocity.lerp(body.velocity, share)) * scale,
        clearance: max(distance_squared - reach * reach, 0.1 * reach * reach) * scale * scale,
        weight,
    })
}

fn best_swerve(
    body: &AgentBody,
    state: &AgentState,
    course: &Course,
    discs: &[Disc],
    substep: &Substep,
) -> Vec2 {
    let scale = 1.0 / course.speed;
    let mut walls = heapless::Vec::<WallEnds, MAX_WALLS>::new();
    for ends in state.walls.all() {
        let [start, end] = ends.map(|it| in_frame(course, Vec2::from_xz(it) - body.center()));
        // The agent's own course may graze a wall, and ends before those behind its corner.
        if start.cross(end) > 1e-3 * body.radius * body.radius
            && min(start.x, end.x) < course.to_corner + body.radius
            && ends.iter().any(|it| (it.y - body.position.y).abs() < substep.storey)
        {
            walls.extend([[start * scale, end * scale]]);
        }
    }
    let current = in_frame(course, body.velocity) * scale;
    let mut best = (f32::INFINITY, STRAIGHT);
    for swerves in &SWERVES {
        // Lost speed, going sideways and changing course all cost, and the left a little more than the right.
        let cost = |[x, z]: [f32; 2]| {
            let change = (Vec2 { x, z } - current).length_squared();
            (1.0 - x) + (0.4 * z - 0.3) * z + 0.2 * change
        };
        let [x, z] = [swerves.map(|it| it[0]), swerves.map(|it| it[1])];
        let scores = score(&Candidates { x, z, cost: swerves.map(cost) }, discs, &walls);
        for (&score, &[x, z]) in scores.iter().zip(swerves) {
            if score < best.0 {
                best = (score, Vec2 { x, z });
            }
        }
    }
    best.1
}
