//! A path, with all that its views borrow.

use anyhow::Result;
use trailcast::{
    Navigator, PathQuery, Vec3,
    draw::{CorridorView, Label, PathView, SearchView},
};

use super::{Exhibit, unreached_ends};
use crate::navmesh::{Journey, LoadedNavMesh, PathFinder};

pub(crate) struct Trip<'a> {
    navmesh: &'a LoadedNavMesh,
    navigator: Navigator<'a>,
    ends: [Vec3; 2],
    scratch: Vec<u8>,
    pub(crate) journey: Journey,
}

fn query([from, to]: [Vec3; 2]) -> PathQuery {
    PathQuery::new(from, to).or_nearest()
}

impl<'a> Trip<'a> {
    pub(crate) fn new(navmesh: &'a LoadedNavMesh, ends: [Vec3; 2]) -> Result<Self> {
        let mut finder = PathFinder::new(navmesh, None);
        let journey = finder.journey(&query(ends))?;
        Ok(Self { navmesh, navigator: navmesh.navigator(), ends, scratch: finder.scratch, journey })
    }

    /// Adds the path, and perhaps under it the corridor and the search's nodes.
    pub(crate) fn show<'s>(
        &'s mut self,
        exhibit: &mut Exhibit<'s>,
        with_search: bool,
    ) -> Result<()> {
        if with_search {
            let explored = self.navigator.explore(&query(self.ends), &mut self.scratch)?;
            exhibit.add(CorridorView::new(self.navmesh, &self.journey.polygons))?;
            exhibit.add(SearchView::new(explored))?;
        }
        exhibit.add(PathView::new(&self.journey.points, self.navmesh.grid()))
    }

    pub(crate) fn unreached_ends<'any>(&self) -> Vec<Label<'any>> {
        unreached_ends(&self.journey, self.ends)
    }
}
