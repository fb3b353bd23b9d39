//! A crowd that grows as agents are added.

use std::ops::{Deref, DerefMut};

use anyhow::Result;
use trailcast::{
    Crowd, CrowdAgentSettings, CrowdHandle, CrowdProgress, CrowdSize, Grid, IntoVec3, NavFilter,
};

use crate::{memory, navmesh::LoadedNavMesh};

/// A [`Crowd`] that never runs out of slots. It has all of that type's methods.
///
/// ```
/// use trailcast_std::prelude::*;
///
/// let level = Level::from_triangles(&[[0., 0., 0.], [0., 0., 20.], [20., 0., 0.]], &[[0, 1, 2]]);
/// let world = World::bake(&level, &BakeSettings::for_agent(0.4, 1.8, 0.4))?;
/// let mut crowd = GrowingCrowd::new(world.navmesh())?;
/// let agent = crowd.add([2., 0., 2.], &CrowdAgentSettings::new(0.4, 3.5, 8.0))?;
/// crowd.send_to(agent, [9., 0., 6.])?;
/// while crowd.agent(agent)?.status != CrowdStatus::Arrived {
///     crowd.step(world.navmesh(), 1.0 / 30.0, u32::MAX)?;
/// }
/// # Ok::<(), trailcast_std::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct GrowingCrowd {
    crowd: Crowd<Vec<u8>>,
    search_bytes: usize,
}

impl GrowingCrowd {
    /// A crowd with no agents, for this navmesh.
    ///
    /// # Errors
    /// There is no memory for it.
    pub fn new(navmesh: &LoadedNavMesh) -> Result<Self> {
        let search_bytes = navmesh.search_scratch_bytes();
        Ok(Self { crowd: allocate(navmesh.grid(), 16, search_bytes)?, search_bytes })
    }

    /// As [`Crowd::add`].
    ///
    /// # Errors
    /// The position or a setting is out of range, or there is no memory for another agent.
    pub fn add(
        &mut self,
        position: impl IntoVec3,
        settings: &CrowdAgentSettings,
    ) -> Result<CrowdHandle> {
        let slots = self.crowd.usage();
        if slots.used == slots.capacity {
            self.grow(2 * slots.capacity, self.search_bytes)?;
        }
        Ok(self.crowd.add(position, settings)?)
    }

    /// As [`Crowd::step`], with room for any search of the navmesh as it is now.
    ///
    /// # Errors
    /// As [`Crowd::step`].
    pub fn step(
        &mut self,
        navmesh: &LoadedNavMesh,
        seconds: f32,
        budget: u32,
    ) -> Result<CrowdProgress> {
        self.fit(navmesh)?;
        Ok(self.crowd.step(navmesh, seconds, budget)?)
    }

    /// As [`Crowd::step_with`], with room for any search of the navmesh as it is now.
    ///
    /// # Errors
    /// As [`Crowd::step_with`].
    pub fn step_with(
        &mut self,
        navmesh: &LoadedNavMesh,
        filters: &[impl NavFilter],
        seconds: f32,
        budget: u32,
    ) -> Result<CrowdProgress> {
        self.fit(navmesh)?;
        Ok(self.crowd.step_with(navmesh, filters, seconds, budget)?)
    }

    fn fit(&mut self, navmesh: &LoadedNavMesh) -> Result<()> {
        match navmesh.search_scratch_bytes() {
            needed if needed > self.search_bytes => {
                self.grow(self.crowd.usage().capacity, 2 * needed)
            }
            _ => Ok(()),
        }
    }

    fn grow(&mut self, agents: usize, search_bytes: usize) -> Result<()> {
        let mut crowd = allocate(self.crowd.grid(), agents, search_bytes)?;
        crowd.copy_from(&self.crowd)?;
        *self = Self { crowd, search_bytes };
        Ok(())
    }
}

fn allocate(grid: &Grid, agents: usize, search_bytes: usize) -> Result<Crowd<Vec<u8>>> {
    let size = CrowdSize::new(agents, search_bytes).with_route_polygons(256);
    Ok(Crowd::new(grid, &size, memory::zeroed(size.storage_bytes(), "hold the crowd")?)?)
}

impl Deref for GrowingCrowd {
    type Target = Crowd<Vec<u8>>;

    fn deref(&self) -> &Self::Target {
        &self.crowd
    }
}

impl DerefMut for GrowingCrowd {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.crowd
    }
}
