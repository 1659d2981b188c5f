//! Receiving a model or points into flash.

use sneq_formats::message::{Refusal, Reply, Request};

use super::port::Port;
use crate::store::{Error, MappedFlash, Store};

#[inline(never)]
pub(super) fn model<F: MappedFlash>(
    port: &mut Port<'_>,
    store: &mut Store<F>,
    length: u32,
) -> Option<()> {
    let mut update = accept(port, store.update(length as usize).map_err(refusal))?;
    receive(port, &mut |bytes| update.write(bytes).map_err(refusal))?;
    accept(port, update.commit().map_err(refusal))
}

#[inline(never)]
pub(super) fn points<F: MappedFlash>(
    port: &mut Port<'_>,
    store: &mut Store<F>,
    length: u32,
) -> Option<()> {
    let mut writer = accept(port, store.write_points(length as usize).map_err(refusal))?;
    receive(port, &mut |bytes| writer.write(bytes).map_err(refusal))?;
    accept(port, writer.check_whole().map_err(refusal))
}

/// Replies `Done` and goes on, or refuses.
pub(super) fn accept<T>(port: &mut Port<'_>, outcome: Result<T, Refusal>) -> Option<T> {
    port.reply(
        outcome
            .as_ref()
            .map(|_| Reply::Done)
            .map_err(|&refusal| refusal),
    );
    outcome.ok()
}

/// Gives `take` the data in order, and returns with `End` waiting for its reply. `None` if the transfer breaks off.
pub(super) fn receive(
    port: &mut Port<'_>,
    take: &mut dyn FnMut(&[u8]) -> Result<(), Refusal>,
) -> Option<()> {
    let mut received = 0;
    loop {
        let taken = match port.request()?.0 {
            Request::Data { offset, bytes } if offset as usize == received => {
                received += bytes.len();
                take(bytes)
            }
            Request::Data { .. } => Err(Refusal::OutOfOrder),
            Request::End => return Some(()),
            _ => return None,
        };
        accept(port, taken)?;
    }
}

fn refusal(error: Error) -> Refusal {
    match error {
        Error::TooLarge { room } => Refusal::TooLarge { room: room as u32 },
        Error::WrongLength => Refusal::OutOfOrder,
        Error::Layout | Error::Flash(_) => Refusal::Flash,
        Error::Model(error) => Refusal::BadModel(error.into()),
    }
}
