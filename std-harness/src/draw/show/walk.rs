//! An agent that follows its corridor, and where it is at each stride.

use anyhow::{Result, ensure};
use trailcast::{Corridor, NavPoint, PathQuery, Vec3, WaypointKind};

use crate::navmesh::{Journey, LoadedNavMesh, PathFinder, status_name};

pub(super) struct Walk {
    pub(super) journey: Journey,
    /// About a cell apart, from the start to as near the end as it gets. There is at least one.
    pub(super) strides: Vec<NavPoint>,
}

impl Walk {
    pub(super) fn new(navmesh: &LoadedNavMesh, from: Vec3, to: Vec3) -> Result<Self> {
        let query = PathQuery::new(from, to).or_nearest();
        let stride = navmesh.grid().cell_size();
        let mut finder = PathFinder::new(navmesh, None);
        let navigator = navmesh.navigator();
        let journey = finder.journey(&query)?;
        ensure!(
            !journey.points.is_empty(),
            "there is no path to walk: {}",
            status_name(journey.status)
        );
        let mut corridor =
            Corridor::new(from, vec![0; Corridor::storage_bytes(journey.polygons.len())])?;
        corridor.follow(&navigator, &navigator.find_route(&query, &mut finder.scratch)?)?;

        let mut strides = vec![corridor.position()];
        for _ in 0..2 * ((journey.length / stride) as usize + journey.points.len()) {
            let stop = corridor.advance(&navigator, stride)?;
            strides.push(corridor.position());
            match stop {
                Some(WaypointKind::LinkStart(_)) => strides.extend(corridor.take_link(&navigator)?),
                Some(_) => break,
                None => {}
            }
        }
        Ok(Self { journey, strides })
    }

    /// Where it is when a fraction of its strides are taken.
    pub(super) fn at(&self, progress: f32) -> Vec3 {
        self.strides[(progress * (self.strides.len() - 1) as f32).round() as usize].position
    }
}
