//! An agent that follows its corridor, and where it is at each stride.

use anyhow::{Result, ensure};
use trailcast::{Corridor, NavPoint, PathQuery, Vec3, Waypoint, WaypointKind};

use crate::navmesh::{Journey, LoadedNavMesh, PathFinder, status_name};

pub(super) struct Walk {
    pub(super) journey: Journey,
    /// About a cell apart, from the start to as near the end as it gets. There is at least one.
    pub(super) strides: Vec<NavPoint>,
}

impl Walk {
    pub(super) fn new(navmesh: &LoadedNavMesh, from: Vec3, to: Vec3) -> Result<Self> {
        let (query, stride) =
            (PathQuery::new(from, to).as_near_as_possible(), navmesh.grid().cell_size());
        let (mut finder, navigator) = (PathFinder::new(navmesh, None), navmesh.navigator());
        let journey = finder.journey(&query)?;
        ensure!(
            !journey.points.is_empty(),
            "there is no path to walk: {}",
            status_name(journey.status)
        );
        let mut corridor = Corridor::new(vec![0; Corridor::bytes_for(journey.polygons.len())])?;
        corridor.follow(&navigator, &navigator.find_route(&query, &mut finder.scratch)?)?;

        let mut strides = vec![corridor.position()];
        for _ in 0..2 * ((journey.length / stride) as usize + journey.points.len()) {
            let corners = &mut [Waypoint::default()];
            let [next] = *corridor.corners(&navigator, corners)?.found() else { break };
            let here = corridor.position().position;
            let fraction = (stride / here.distance(next.position)).min(1.0);
            strides.push(corridor.move_to(&navigator, here.lerp(next.position, fraction))?);
            match next.kind {
                WaypointKind::End if fraction == 1.0 => break,
                WaypointKind::LinkStart(_) if fraction == 1.0 => {
                    strides.extend(corridor.take_link(&navigator)?);
                }
                _ => {}
            }
        }
        Ok(Self { journey, strides })
    }

    /// Where it is when a fraction of its strides are taken.
    pub(super) fn at(&self, progress: f32) -> Vec3 {
        self.strides[(progress * (self.strides.len() - 1) as f32).round() as usize].position
    }
}
