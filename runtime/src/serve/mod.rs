//! A device's side of the protocol in `docs/protocol.md`: queries, updates, clustering and monitoring over any byte link.
//!
//! The link is not authenticated. Whoever can write to it can replace the model.

mod asking;
mod clustering;
mod monitoring;
mod port;
mod queries;
mod ranks;
#[cfg(test)]
mod tests;
mod transfer;

use sneq_formats::message::{Reply, Request};

use crate::store::{MappedFlash, Store};
pub use port::Link;
use port::{Port, Stop};

/// Answers requests until `link` ends. `board` is the name that the device gives for itself.
pub fn serve<F: MappedFlash>(
    board: &str,
    link: &mut impl Link,
    store: &mut Store<F>,
    workspace: &mut [u8],
) {
    let port = &mut Port::new(link);
    // Each exchange goes on until a request is not its own, and leaves that one waiting. So whatever it borrows,
    // such as an opened model, lives on its stack for just that long.
    while let Ok((request, _)) = port.any_request() {
        let ended = match request {
            Request::BeginModel { length } => transfer::model(port, store, length),
            Request::BeginPoints { length } => transfer::points(port, store, length),
            Request::Cluster { job, checksum } => {
                clustering::stored(port, job, checksum, store.points(), workspace)
            }
            Request::BeginStream { job, bits } => {
                clustering::streamed(port, job, bits.into(), workspace)
            }
            Request::ReadMonitor { offset } => monitoring::read(port, store, offset),
            Request::Teach(_) => monitoring::teach(port, store, workspace),
            Request::Watch { hold, learn: false } => {
                monitoring::watch(port, store, hold, workspace)
            }
            Request::Watch { hold, learn: true } => monitoring::guard(port, store, hold, workspace),
            _ => queries::answer(port, board, store, workspace),
        };
        if let Err(Stop::Refused(refusal)) = ended {
            port.reply(Reply::Refused(refusal));
        }
    }
}
