//! The host's side of the protocol in `docs/protocol.md`.

mod clustering;
mod connection;
mod link;
mod monitoring;
mod pace;
mod port;
mod queries;
mod recommend;

pub use clustering::DeviceClustering;
pub use connection::{Device, Status};
