//! A device's side of the protocol in `docs/protocol.md`: queries, updates, clustering and monitoring over any byte link.
//!
//! The link is not authenticated. Whoever can write to it can replace the model, unless the store has a key. Then
//! only signed files are taken, and the device does not learn, since what it learned would not be signed.

mod asking;
mod clustering;
mod monitoring;
mod port;
mod queries;
mod ranks;
#[cfg(test)]
mod tests;
mod transfer;

use sneq_formats::message::{Refusal, Request};

use crate::store::{MappedFlash, Store, Trust};
pub use port::Link;
use port::{Port, Stop};

/// Answers requests until `link` ends. `board` is the name that the device gives for itself.
pub fn serve<F: MappedFlash>(
    board: &str,
    link: &mut impl Link,
    store: &mut Store<F, impl Trust>,
    workspace: &mut [u8],
) {
    let port = &mut Port::new(link);
    // Each exchange goes on until a request is not its own, and leaves that one waiting. So whatever it borrows,
    // such as an opened model, lives on its stack for just that long.
    while let Some(exchange) = Exchange::next(port) {
        let ended = match exchange {
            Exchange::Model(length) => transfer::model(port, store, length),
            Exchange::Points(length) => transfer::points(port, store, length),
            Exchange::Clustering => clustering::run(port, store, workspace),
            Exchange::ReadMonitor(offset) => monitoring::read(port, store, offset),
            Exchange::Key => transfer::key(port, store),
            Exchange::Teach | Exchange::Guard(_) if store.key().is_some() => {
                Err(Refusal::SignedOnly.into())
            }
            Exchange::Teach => monitoring::teach(port, store, workspace),
            Exchange::Watch(hold) => monitoring::watch(port, store, hold as u16, workspace),
            Exchange::Guard(hold) => monitoring::guard(port, store, hold as u16, workspace),
            Exchange::Queries => queries::answer(port, board, store, workspace),
        };
        if let Err(Stop::Refused(refusal)) = &ended {
            port.refuse(refusal);
        }
    }
}

/// What the waiting request starts. A whole request would lie under every exchange, and deepen the stack.
/// With fields of one type, this is passed in registers.
enum Exchange {
    Model(u32),
    Points(u32),
    Clustering,
    ReadMonitor(u32),
    Key,
    Teach,
    Watch(u32),
    Guard(u32),
    Queries,
}

impl Exchange {
    #[inline(never)]
    fn next(port: &mut Port<'_>) -> Option<Exchange> {
        Some(match port.any_request().ok()?.0 {
            Request::BeginModel { length } => Exchange::Model(length),
            Request::BeginPoints { length } => Exchange::Points(length),
            Request::Cluster { .. } | Request::BeginStream { .. } => Exchange::Clustering,
            Request::ReadMonitor { offset } => Exchange::ReadMonitor(offset),
            Request::Key => Exchange::Key,
            Request::Teach(_) => Exchange::Teach,
            Request::Watch { hold, learn: false } => Exchange::Watch(hold.into()),
            Request::Watch { hold, learn: true } => Exchange::Guard(hold.into()),
            _ => Exchange::Queries,
        })
    }
}
