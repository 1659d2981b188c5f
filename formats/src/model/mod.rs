//! The `.sneq` model file, as `docs/model-format.md` specifies it.
//!
//! [`Model`] reads one in place. With the `alloc` feature, `ModelParts` writes and edits one.

mod cells;
mod classes;
mod codes;
pub(crate) mod container;
#[cfg(feature = "alloc")]
mod edge_parts;
mod edges;
mod error;
#[cfg(feature = "alloc")]
mod link_parts;
mod links;
mod names;
mod order;
#[cfg(feature = "alloc")]
mod parts;
mod popular;
mod shape;
mod space;
#[cfg(feature = "alloc")]
mod standing;
mod view;

#[cfg(feature = "alloc")]
pub use cells::CellParts;
pub use cells::StoredCells;
pub use classes::Classes;
pub use codes::{BLOCK_NODES, Code};
pub use container::{Section, stated_length};
#[cfg(feature = "alloc")]
pub use edge_parts::EdgeParts;
pub use edges::{Cursor, Edges, SIGNALS};
pub use error::{Error, SectionName};
#[cfg(feature = "alloc")]
pub use link_parts::LinkParts;
pub use links::{LEVELS, Link, Links};
pub use names::{Name, Names};
#[cfg(feature = "alloc")]
pub use order::OrderParts;
pub use order::{BANDS, Order, band};
#[cfg(feature = "alloc")]
pub use parts::{Class, ModelParts};
#[cfg(feature = "alloc")]
pub use popular::PopularParts;
pub use popular::{Boosts, Popular};
pub use shape::Shape;
pub use space::Space;
#[cfg(feature = "alloc")]
pub use space::SpaceParts;
#[cfg(feature = "alloc")]
pub use standing::{Gone, Standing};
pub use view::Model;
