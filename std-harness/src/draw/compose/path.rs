//! A path to draw, which owns the buffers that its views borrow.

use anyhow::Result;
use trailcast::{
    Navigator, PathQuery, Vec3,
    draw::{CorridorView, Label, SearchView},
};
use trailcast_std::{LoadedNavMesh, PathFinder};

use super::{DrawList, unreached_end_labels};
use crate::paths::{Journey, PathFilter};

pub(crate) struct PathDrawing<'a> {
    navmesh: &'a LoadedNavMesh,
    navigator: Navigator<'a>,
    ends: [Vec3; 2],
    query: PathQuery,
    scratch: Vec<u8>,
    pub(crate) journey: Journey,
}

impl<'a> PathDrawing<'a> {
    pub(crate) fn new(navmesh: &'a LoadedNavMesh, ends: [Vec3; 2]) -> Result<Self> {
        let query = PathQuery::new(ends[0], ends[1]).or_nearest();
        let journey = Journey::between(navmesh, ends)?;
        let (query, scratch) =
            PathFinder::default().into_search(navmesh, &query, &PathFilter::default())?;
        Ok(Self { navmesh, navigator: navmesh.navigator(), ends, query, scratch, journey })
    }

    /// Adds the path. `with_search` adds the corridor and the search's nodes beneath it.
    pub(crate) fn add_to<'s>(
        &'s mut self,
        list: &mut DrawList<'s>,
        with_search: bool,
    ) -> Result<()> {
        if with_search {
            let explored = self.navigator.explore(&self.query, &mut self.scratch)?;
            list.add(CorridorView::new(self.navmesh, &self.journey.polygons))?;
            list.add(SearchView::new(explored))?;
        }
        list.add(self.journey.view(self.navmesh.grid()))
    }

    pub(crate) fn unreached_end_labels<'any>(&self) -> Vec<Label<'any>> {
        unreached_end_labels(&self.journey, self.ends)
    }
}
