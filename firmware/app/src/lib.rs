//! The firmware that every board runs: it recommends, classifies, clusters, learns and watches a machine, and takes
//! new models over a UART, and logs by defmt. A board's crate brings the UART and the flash.
//!
//! Built with `SNEQ_PUBLIC_KEY` set, it takes only the files that that key signed, and does not learn.
#![no_std]

mod flash;
mod trust;

use sneq_formats::message::Reply;
use sneq_runtime::store::{Store, Trust};

pub use flash::{Controller, OnChipFlash};
pub use sneq_formats::board::Board;
pub use sneq_runtime::serve::Link;
pub use sneq_runtime::store::MappedFlash;
pub use trust::workspace_bytes;

/// Serves for ever. `flash` starts at the board's first model slot.
pub fn run(board: &Board, uart: impl Link, flash: impl MappedFlash, workspace: &mut [u8]) -> ! {
    let mut store = defmt::unwrap!(Store::trusting(
        trust::TRUST,
        flash,
        board.slot_bytes as usize
    ));
    trust::mark_the_image();
    greet(board, &store);
    let mut link = Logged(uart);
    loop {
        sneq_runtime::serve::serve(board.name, &mut link, &mut store, workspace);
    }
}

/// Has its own frame, so that the model does not stay on the stack.
#[inline(never)]
fn greet(board: &Board, store: &Store<impl MappedFlash, impl Trust>) {
    if let Some(key) = store.key() {
        let Some(release) = store.release() else {
            return defmt::warn!(
                "sneq on {=str}: nothing signed by {=[u8]:02x}; send a file with `sneq device push`",
                board.name,
                key[..]
            );
        };
        defmt::info!("release {=u32}, signed by {=[u8]:02x}", release, key[..]);
    }
    if let Some(monitor) = store.monitor() {
        return defmt::info!(
            "sneq on {=str}: monitor {=u32:08x} of {=usize} states",
            board.name,
            monitor.checksum(),
            monitor.states()
        );
    }
    match store.model() {
        Ok(model) => defmt::info!(
            "sneq on {=str}: model {=u32:08x} of {=u32} nodes",
            board.name,
            model.checksum(),
            model.nodes()
        ),
        Err(error) => defmt::warn!(
            "sneq on {=str}: no model ({}); send one with `sneq device push`",
            board.name,
            error
        ),
    }
}

struct Logged<L>(L);

impl<L: Link> Link for Logged<L> {
    fn receive(&mut self) -> Option<u8> {
        self.0.receive()
    }

    fn send(&mut self, frame: &[u8]) {
        self.0.send(frame);
    }

    fn observe(&mut self, reply: &Reply<'_>) {
        match reply {
            Reply::Refused(refusal) => defmt::warn!("refused: {}", refusal),
            Reply::Info(info) => defmt::info!("model: {}", info.model),
            Reply::Hits(hits) => {
                for (node, score) in sneq_formats::message::unpack_hits(hits) {
                    defmt::info!("recommended node {=u32}, score {=i64}", node, score);
                }
            }
            Reply::Clustered(outcome) => defmt::info!("clustered: {}", outcome),
            Reply::Verdict(finding) if finding.alarm => defmt::warn!("alarm: {}", finding),
            _ => {}
        }
    }
}
