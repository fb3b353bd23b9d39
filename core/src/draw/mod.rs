//! Debug drawing: the library's state as lines and triangles, for any renderer.
//!
//! Nothing is kept or allocated. Implement [`Sink`] over your renderer, and pass it to a view.
//!
//! ```
//! use trailcast::{Vec3, draw};
//!
//! struct Count(usize);
//!
//! impl draw::Sink for Count {
//!     fn line(&mut self, _ends: [Vec3; 2], _style: draw::Style) {
//!         self.0 += 1;
//!     }
//! }
//!
//! let mut lines = Count(0);
//! draw::triangles([[Vec3::ZERO; 3]], draw::Color::LEVEL, &mut lines);
//! assert_eq!(lines.0, 3);
//! ```

mod sink;
mod views;

pub use sink::{Color, Sink, Style};
pub use views::{navmesh, path, raycast, scene, tile, triangles};
