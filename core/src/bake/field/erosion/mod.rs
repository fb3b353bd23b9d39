//! The `Erode` stage. Connected spans come in; they go out with gates that keep the agent's radius
//! from every wall, and without the spans that have no gate left.
//!
//! A missing connection says only which cell a wall is in. So `measure` reads the triangles again,
//! and finds each `wall` within its cell from their `outline`s. `stamp` narrows the gates around
//! it, and `close` acts on what is left of each cell.

mod close;
mod measure;
mod outline;
mod stamp;
mod wall;

pub(crate) use close::CloseGatesStage;
pub(crate) use measure::MeasureWallsStage;
pub(crate) use stamp::StampWallsStage;
