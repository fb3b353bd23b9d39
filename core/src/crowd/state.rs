//! The part of an agent that only it reads: its orders, its ground, its route and its progress.

use bytemuck::{Pod, Zeroable};

use super::{
    corridor::AgentCorridor,
    ground::{CurrentPolygon, LocalBoundary},
    report::CrowdStatus,
};
use crate::{
    math::{Vec2, Vec3},
    nav::{PathStatus, PolygonRef},
};

/// What the game has told an agent to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Order(u8);

impl Order {
    /// Take the place where it stands as its goal, once it has ground.
    pub(super) const STAY: Self = Self(0);
    pub(super) const GO: Self = Self(1);
    pub(super) const CHASE: Self = Self(2);
    /// Go at the velocity that is in place of its goal.
    pub(super) const DRIVE: Self = Self(3);
    /// The game moves it.
    pub(super) const PLACED: Self = Self(4);

    pub(super) fn has_goal(self) -> bool {
        self == Self::GO || self == Self::CHASE
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Phase(u8);

impl Phase {
    /// It has not been put on the ground yet, or there was none.
    pub(super) const OFF_MESH: Self = Self(0);
    /// The ground that it had is gone, and it takes the nearest of its storey.
    pub(super) const STRANDED: Self = Self(1);
    pub(super) const WALKING: Self = Self(2);
    pub(super) const SETTLED: Self = Self(3);
    /// It has a link to itself, and waits for the landing to be clear.
    pub(super) const CLAIMING: Self = Self(4);
    pub(super) const CROSSING: Self = Self(5);

    pub(super) fn is_on_ground(self) -> bool {
        [Self::WALKING, Self::SETTLED, Self::CLAIMING].contains(&self)
    }

    pub(super) fn holds_link(self) -> bool {
        self == Self::CLAIMING || self == Self::CROSSING
    }
}

/// What an agent tries while it gets no nearer to its goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Recovery(u8);

impl Recovery {
    pub(super) const NONE: Self = Self(0);
    /// Head straight for the corner, and push whoever is in the way.
    pub(super) const INSIST: Self = Self(1);
    /// Back off, and let everyone else push.
    pub(super) const YIELD: Self = Self(2);
    /// Walk to one side, round something that won't be pushed.
    pub(super) const VEER_RIGHT: Self = Self(3);
    pub(super) const VEER_LEFT: Self = Self(4);
}

/// A set of the constants below.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct AgentFlags(u16);

impl AgentFlags {
    pub(super) const WANTS_ROUTE: Self = Self(1);
    /// It has settled since it was last sent, so it is at most going back.
    pub(super) const HAS_ARRIVED: Self = Self(2);
    /// Its goal's flood didn't reach it.
    pub(super) const MISSED_BY_FLOOD: Self = Self(4);
    /// The game has said that its link is played.
    pub(super) const FINISHES_LINK: Self = Self(8);
    /// Its ground must be checked against its filter.
    pub(super) const HAS_NEW_FILTER: Self = Self(16);
    pub(super) const LINK_STARTED: Self = Self(32);
    pub(super) const LINK_ENDED: Self = Self(64);
    pub(super) const ARRIVED: Self = Self(128);
    /// Its route fell short, and the navmesh or its goal has changed since.
    pub(super) const MAY_HAVE_NEW_ROUTE: Self = Self(256);
    /// It had the goal of the planner's flood when that began.
    pub(super) const SHARES_FLOOD: Self = Self(512);
    /// Its goal is only the place where it was told to stay.
    pub(super) const IS_IDLE: Self = Self(1024);
    /// It has just given up a link, and lets others claim it first.
    pub(super) const GAVE_UP_LINK: Self = Self(2048);
    pub(super) const LINK_EVENTS: Self = Self(32 | 64);
    pub(super) const EVENTS: Self = Self(32 | 64 | 128);

    #[inline]
    pub(super) fn has(self, any_of: Self) -> bool {
        self.0 & any_of.0 != 0
    }

    #[inline]
    pub(super) fn set(&mut self, flags: Self, is_on: bool) {
        self.0 = if is_on { self.0 | flags.0 } else { self.0 & !flags.0 };
    }
}

/// An agent's passage over a link.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LinkTraversal {
    pub(super) id: u32,
    /// From the link's start to its landing.
    pub(super) way: [Vec3; 4],
    /// Which of those points is next.
    pub(super) next: u32,
    /// How long it has waited for the landing.
    pub(super) wait_seconds: f32,
}

/// Sums over the agents that share a goal. Their *cluster* is those that have settled, or nearly reach
/// those.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GoalGroup {
    /// Over the cluster: the squared radii, and each of those times the agent's way to the goal.
    pub(super) area: f32,
    pub(super) moment: Vec2,
    /// How many of the cluster have settled, and how many have never arrived.
    pub(super) settled: u32,
    pub(super) newcomers: u32,
    /// How many of the whole group want a route.
    pub(super) requests: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct AgentState {
    pub(super) order: Order,
    pub(super) phase: Phase,
    pub(super) recovery: Recovery,
    pub(super) filter: u8,
    pub(super) priority: u8,
    /// How many times it has stalled near `stall_position`.
    pub(super) stalls: u8,
    pub(super) flags: AgentFlags,
    /// The time until it next thinks.
    pub(super) think_seconds: f32,
    /// The velocity that avoids its neighbours, along and to the right of its heading, over its speed.
    pub(super) swerve: Vec2,
    /// How far it turns its heading to the right of oncoming agents, as a tangent.
    pub(super) keep_right: f32,
    /// Its recent speed along its course, as a share of its top speed.
    pub(super) momentum: f32,
    pub(super) corridor: AgentCorridor,
    pub(super) ground: CurrentPolygon,
    pub(super) walls: LocalBoundary,
    /// The part of its last move that rounding lost.
    pub(super) unwalked: Vec2,
    pub(super) goal: Vec3,
    /// The bits of the handle of the agent that it chases.
    pub(super) target: [u32; 2],
    pub(super) link_speed: f32,
    /// How far ahead it looks for neighbours.
    pub(super) sight: f32,
    /// How many times it has thought since `distance_before` was noted.
    pub(super) thinks: u8,
    /// For how many stalls in a row it hasn't moved at all.
    pub(super) frozen_stalls: u8,
    /// How many times other settled agents have pushed it from its place.
    pub(super) disputes: u16,
    pub(super) distance_before: f32,
    pub(super) stall_position: Vec2,
    /// How far it can be pushed from its goal before it goes back.
    pub(super) leash: f32,
    pub(super) group: GoalGroup,
    /// The radius of the cluster that the others with its goal make, or 0 if none has arrived.
    pub(super) cluster_radius: f32,
    /// The velocity at which it moves with that cluster.
    pub(super) drift: Vec2,
    pub(super) traversal: LinkTraversal,
}

impl AgentState {
    pub(super) fn status(&self) -> CrowdStatus {
        match self.phase {
            _ if self.order == Order::PLACED => CrowdStatus::Moving,
            Phase::CROSSING => CrowdStatus::OnLink(self.traversal.id),
            _ if self.corridor.status() != PathStatus::Complete
                && self.corridor.is_partial == 0 =>
            {
                CrowdStatus::Blocked(self.corridor.status())
            }
            _ if self.order == Order::DRIVE => CrowdStatus::Moving,
            Phase::SETTLED => CrowdStatus::Arrived,
            _ if self.order == Order::STAY => CrowdStatus::Arrived,
            _ if self.corridor.len() == 0 => CrowdStatus::WaitingForRoute,
            _ => CrowdStatus::Moving,
        }
    }

    /// Joins the queue for a route, and goes on along what it has until then.
    pub(super) fn ask_for_route(&mut self) {
        self.flags.set(AgentFlags::WANTS_ROUTE, self.order.has_goal());
    }

    pub(super) fn lose_route(&mut self) {
        self.corridor.drop_route();
        self.ask_for_route();
        if self.phase == Phase::CLAIMING {
            self.phase = Phase::WALKING;
        }
    }

    /// Takes a new order, with none of the last one's route or progress.
    pub(super) fn start_afresh(&mut self, order: Order) {
        self.order = order;
        self.corridor = AgentCorridor::zeroed();
        self.flags.set(AgentFlags::SHARES_FLOOD, false);
        self.lose_route();
        self.set_out();
    }

    /// Starts towards a goal that it hasn't been at.
    pub(super) fn set_out(&mut self) {
        self.flags.set(AgentFlags::HAS_ARRIVED, false);
        self.flags.set(AgentFlags::IS_IDLE, false);
        self.disputes = 0;
        self.cluster_radius = 0.0;
        self.drift = Vec2::ZERO;
        self.wake();
    }

    pub(super) fn wake(&mut self) {
        if self.phase == Phase::SETTLED {
            self.phase = Phase::WALKING;
        }
        self.recovery = Recovery::NONE;
        self.stalls = 0;
        self.thinks = 0;
        self.distance_before = f32::INFINITY;
        self.swerve = Vec2 { x: 1.0, z: 0.0 };
    }

    pub(super) fn leave_ground(&mut self, phase: Phase) {
        self.phase = phase;
        self.flags.set(AgentFlags::FINISHES_LINK, false);
        self.ground.polygon = PolygonRef::NONE;
        self.walls = LocalBoundary::zeroed();
    }
}
