//! A crowd: each agent as a cylinder in the colour of its status, with its velocity and its next corner.

use super::tessellation::{UprightPrism, circle};
use crate::{
    crowd::{Crowd, CrowdAgent, CrowdStatus},
    draw::{Color, Extract, Extractor, Style},
    math::Vec3,
    memory::Storage,
    tile::Grid,
};

/// A crowd, whatever its storage.
trait AnyCrowd {
    fn grid(&self) -> &Grid;
    fn for_each_agent(&self, visit: &mut dyn FnMut(CrowdAgent));
}

impl<S: Storage> AnyCrowd for Crowd<S> {
    fn grid(&self) -> &Grid {
        self.grid()
    }

    fn for_each_agent(&self, visit: &mut dyn FnMut(CrowdAgent)) {
        self.agents().for_each(|(_, agent)| visit(agent));
    }
}

/// The agents of a [`Crowd`], each in the colour of its status and with its velocity.
#[derive(Clone, Copy)]
#[must_use]
pub struct CrowdView<'a> {
    crowd: &'a dyn AnyCrowd,
    has_corners: bool,
}

impl<'a> CrowdView<'a> {
    /// The agents and their velocities.
    pub fn new(crowd: &'a Crowd<impl Storage>) -> Self {
        Self { crowd, has_corners: false }
    }

    /// Sets whether a line leads from each agent to the next corner of its path.
    pub const fn with_corners(self, on: bool) -> Self {
        Self { has_corners: on, ..self }
    }

    fn for_each_body(&self, mut visit: impl FnMut(&UprightPrism<'_>, Color)) {
        let grid = self.crowd.grid();
        let unit_circle = circle(1.0);
        self.crowd.for_each_agent(&mut |agent| {
            let feet = grid.up().to_y_up(agent.position);
            let outline = &unit_circle.map(|it| it * agent.radius + Vec3 { y: 0.0, ..feet });
            let heights = [feet.y, feet.y + grid.agent_height()];
            let color = match agent.status {
                CrowdStatus::Moving => Color::AGENT,
                CrowdStatus::WaitingForRoute => Color::WAITING,
                CrowdStatus::OnLink(_) => Color::ON_LINK,
                CrowdStatus::Arrived => Color::ARRIVED,
                CrowdStatus::Blocked(_) => Color::STUCK,
            };
            visit(&UprightPrism { outline, heights, up: grid.up() }, color);
        });
    }
}

impl Extract for CrowdView<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        let grid = self.crowd.grid();
        let over_head = grid.up().vector() * (1.02 * grid.agent_height());
        out.triangles(|writer| {
            self.for_each_body(|body, color| body.write_triangles(writer, color));
        });
        out.lines(Style::new(1.5), |writer| {
            self.crowd.for_each_agent(&mut |agent| {
                let head = agent.position + over_head;
                if self.has_corners && agent.corner != agent.position {
                    writer.add([head, agent.corner + over_head], Color::PATH);
                }
                if agent.velocity != Vec3::ZERO {
                    writer.add([head, head + agent.velocity * 0.5], Color::VELOCITY);
                }
            });
        });
    }
}
