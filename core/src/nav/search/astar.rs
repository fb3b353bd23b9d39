//! A* over polygons and links, or with no goal, a flood. Costs are in the units of tiles.

use super::{
    Ground, NavFilter, Navigator,
    crossings::Crossing,
    filter::payable,
    map::{Face, Map},
    navigator::Anchor,
    nodes::{NO_NODE, Node, Nodes},
    place::Place,
    quest::{Aim, Outcome, Quest},
    survey::Exits,
    way::{PackedWay, Way},
};
use crate::{math::Vec2, tile::Point};

/// A node's way, ready to go on.
struct Arrival<'a> {
    index: u16,
    place: Place,
    ground: Ground<'a>,
    rate: f32,
    way: Way,
    /// Up to the way's corner.
    cost: f32,
    /// The goal, in the units of the polygon's tile.
    target: Option<Vec2>,
}

impl<'a, F: NavFilter> Navigator<'a, F> {
    pub(super) fn open(&self, quest: &mut Quest, nodes: &mut Nodes<'_>) -> Option<()> {
        let start = quest.start;
        let rate = self.rate(&Ground::at(&self.map, start.place)?).unwrap_or(0.0);
        let estimate = self.estimate_from(quest, &start, rate);
        quest.offer(nodes, start.place, NO_NODE, estimate, PackedWay::default, NO_NODE);
        Some(())
    }

    /// Goes on from so many nodes at most.
    #[inline(never)]
    pub(super) fn run(
        &self,
        quest: &mut Quest,
        nodes: &mut Nodes<'_>,
        budget: u32,
    ) -> Option<Outcome> {
        for _ in 0..budget {
            let Some((index, node)) = nodes.pop().filter(|_| !quest.is_out_of_nodes) else {
                return Some(Outcome::Ended);
            };
            if quest.goal().is_some_and(|goal| goal.place == node.place) {
                return Some(Outcome::Found(index));
            }
            match self.map.face(node.place) {
                Some(face) => self.leave_polygon(quest, nodes, index, &face)?,
                None => self.leave_link(quest, nodes, index, &node)?,
            }
        }
        Some(Outcome::OutOfBudget)
    }

    #[inline]
    fn leave_polygon(
        &self,
        quest: &mut Quest,
        nodes: &mut Nodes<'_>,
        index: u16,
        face: &Face<'a>,
    ) -> Option<()> {
        let node = *nodes.get(index)?;
        let came_from = nodes.get(node.parent).map_or(Place::NONE, |parent| parent.place);
        let attachments = self.map.attachments(face.place);
        let mut skipped = 0;
        loop {
            let mut exits = Exits::new();
            let survey = self.map.survey(nodes, face, (came_from, skipped), &mut exits);
            quest.meets_missing_tile |= survey.meets_missing_tile;
            if exits.is_empty() && attachments.is_empty() {
                return Some(());
            }
            let way = match survey.entrance {
                Some(opening) => self.map.way_through(&node, opening),
                None => self.map.way_of(quest, nodes, &node, face)?,
            };
            let ground = self.ground_of(face.place, face.stored);
            let rate = self.rate(&ground).unwrap_or(0.0);
            let target = quest.target(&self.map, face.place);
            let cost = node.estimate() - way.cost_to(target, self.rates(quest, face.place, rate));
            let arrival = Arrival { index, place: face.place, ground, rate, way, cost, target };
            for (crossing, known) in &exits {
                self.cross(quest, nodes, &arrival, crossing, *known);
            }
            if !survey.has_more {
                for attachment in attachments {
                    self.enter_link(quest, nodes, &arrival, attachment.link);
                }
                return Some(());
            }
            skipped = survey.looked_at;
        }
    }

    /// Offers a way on into a polygon whose node is `known`.
    #[inline(always)]
    fn cross(
        &self,
        quest: &mut Quest,
        nodes: &mut Nodes<'_>,
        arrival: &Arrival<'_>,
        crossing: &Crossing<'a>,
        known: u16,
    ) -> Option<()> {
        let &Arrival { rate, target, .. } = arrival;
        let opening = crossing.opening();
        self.is_in_radius(quest, arrival.place, opening).then_some(())?;
        let (new_rate, toll) =
            self.fare(&arrival.ground, &self.ground_of(crossing.into, crossing.beyond))?;
        let (mut way, turned) = arrival.way.through(opening);
        let rates = self.rates(quest, crossing.into, new_rate);
        let mut cost = arrival.cost + rate * turned;
        if toll > 0.0 {
            cost += toll / self.map.grid().subcell_size();
        }
        if new_rate != rate {
            // A straight stretch has one rate, so a border between two counts as a corner.
            let (entry, length) = way.entry(target, [rate, rates[1]]);
            (cost, way) = (cost + rate * length, Way::from_point(entry));
        }
        let estimate = cost + way.cost_to(target, rates);
        let step = self.map.corner_step();
        quest.offer(
            nodes,
            crossing.into,
            known,
            estimate,
            || way.pack(opening, step),
            arrival.index,
        );
        Some(())
    }

    /// A link's node has the cost up to its far end, and on from there at the least rate.
    fn enter_link(
        &self,
        quest: &mut Quest,
        nodes: &mut Nodes<'_>,
        arrival: &Arrival<'_>,
        place: Place,
    ) -> Option<()> {
        let (link, end) =
            self.map.link_at(place).filter(|(link, end)| link.can_be_taken_from(*end))?;
        let (rate, toll) = self.fare(&arrival.ground, &Ground::at(&self.map, place)?)?;
        let [near, far] = link.ends_from(end);
        quest.meets_missing_tile |= far.is_waiting != 0;
        let near = &near.anchor;
        let far = Some(&far.anchor).filter(|far| far.place != Place::NONE)?;
        if [near, far].iter().all(|end| self.is_in_radius(quest, end.place, [end.plan(); 2])) {
            let walk = arrival.way.cost_to(Some(near.plan()), [arrival.rate; 2]);
            let ride = (rate * near.position.distance(far.position) + toll)
                / self.map.grid().subcell_size();
            let estimate = arrival.cost + walk + ride + self.guess_from(quest, far);
            quest.offer(
                nodes,
                place,
                nodes.find(place),
                estimate,
                PackedWay::default,
                arrival.index,
            );
        }
        Some(())
    }

    fn leave_link(
        &self,
        quest: &mut Quest,
        nodes: &mut Nodes<'_>,
        index: u16,
        node: &Node,
    ) -> Option<()> {
        let far = self.map.far_end(node.place)?;
        let [link, beyond] = [node.place, far.place].map(|place| Ground::at(&self.map, place));
        if let Some((rate, toll)) = self.fare(&link?, &beyond?) {
            let cost = node.estimate() - self.guess_from(quest, far)
                + toll / self.map.grid().subcell_size();
            let estimate = cost + self.estimate_from(quest, far, rate);
            quest.offer(
                nodes,
                far.place,
                nodes.find(far.place),
                estimate,
                PackedWay::default,
                index,
            );
        }
        Some(())
    }

    /// A polygon's rate, and that of the rest of the way, which in the goal's polygon is known.
    #[inline]
    fn rates(&self, quest: &Quest, place: Place, rate: f32) -> [f32; 2] {
        let is_goal = quest.goal().is_some_and(|goal| goal.place == place);
        [rate, if is_goal { rate } else { payable(self.filter.least_cost()).unwrap_or(0.0) }]
    }

    /// The cost of the rest of the way from a point whose polygon has this rate.
    fn estimate_from(&self, quest: &Quest, point: &Anchor, rate: f32) -> f32 {
        let target = quest.target(&self.map, point.place);
        Way::from_point(point.plan()).cost_to(target, self.rates(quest, point.place, rate))
    }

    fn guess_from(&self, quest: &Quest, point: &Anchor) -> f32 {
        self.estimate_from(quest, point, payable(self.filter.least_cost()).unwrap_or(0.0))
    }

    /// Whether a segment in the units of a polygon's tile is within a flood's radius.
    #[inline]
    fn is_in_radius(&self, quest: &Quest, place: Place, segment: [Vec2; 2]) -> bool {
        let Aim::Everywhere { radius, .. } = quest.aim else { return true };
        let center = quest.start.plan() + self.map.offset(quest.start.place, place);
        center.nearest_on(segment).distance(center) <= radius
    }
}

impl<'a> Map<'a> {
    /// A quarter of a cell.
    #[inline]
    fn corner_step(&self) -> f32 {
        (1 << self.grid().subcell_bits()) as f32 / 4.0
    }

    /// Where a link leads to.
    pub(super) fn far_end(&self, link: Place) -> Option<&'a Anchor> {
        self.link_at(link).map(|(link, end)| &link.ends_from(end)[1].anchor)
    }

    /// The way by which a search entered a polygon.
    pub(super) fn way_of(
        &self,
        quest: &Quest,
        nodes: &Nodes<'_>,
        node: &Node,
        face: &Face<'a>,
    ) -> Option<Way> {
        let Some(parent) = nodes.get(node.parent) else {
            return Some(Way::from_point(quest.start.plan()));
        };
        if let Some(landing) = self.far_end(parent.place) {
            return Some(Way::from_point(landing.plan()));
        }
        Some(self.way_through(node, self.opening(face, parent.place)?))
    }

    /// The same, given the opening back into its parent.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn way_through(&self, node: &Node, [left, right]: [Point; 2]) -> Way {
        Way::unpack(node.way, [right.to_vec2(), left.to_vec2()], self.corner_step())
    }
}
