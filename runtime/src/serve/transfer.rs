//! Receiving a model or points into flash.

use sneq_formats::message::{Refusal, Reply, Request};

use super::port::{Port, Stop};
use crate::store::{Error, MappedFlash, Store, Trust};

#[inline(never)]
pub(super) fn model<F: MappedFlash>(
    port: &mut Port<'_>,
    store: &mut Store<F, impl Trust>,
    length: u32,
) -> Result<(), Stop> {
    let mut update = store.update(length as usize).map_err(refusal)?;
    receive(port, &mut |bytes| update.write(bytes).map_err(refusal))?;
    update.commit_in_place().map_err(refusal)?;
    port.reply(Reply::Done);
    Ok(())
}

/// Says whose files [`model`] takes.
#[inline(never)]
pub(super) fn key<F: MappedFlash>(
    port: &mut Port<'_>,
    store: &Store<F, impl Trust>,
) -> Result<(), Stop> {
    let key = store.key().ok_or(Refusal::Unsupported)?;
    let release = store.release().unwrap_or(0);
    port.reply(Reply::Key { key, release });
    Ok(())
}

#[inline(never)]
pub(super) fn points<F: MappedFlash>(
    port: &mut Port<'_>,
    store: &mut Store<F, impl Trust>,
    length: u32,
) -> Result<(), Stop> {
    let mut writer = store.write_points(length as usize).map_err(refusal)?;
    receive(port, &mut |bytes| writer.write(bytes).map_err(refusal))?;
    writer.check_whole().map_err(refusal)?;
    port.reply(Reply::Done);
    Ok(())
}

/// Accepts the request that begins a transfer, gives `take` the data in order, and leaves `End` waiting.
pub(super) fn receive(
    port: &mut Port<'_>,
    take: &mut dyn FnMut(&[u8]) -> Result<(), Refusal>,
) -> Result<(), Stop> {
    let mut received = 0;
    loop {
        port.reply(Reply::Done);
        match port.request()?.0 {
            Request::Data { offset, bytes } if offset as usize == received => {
                received += bytes.len();
                take(bytes)?;
            }
            Request::Data { .. } => return Err(Refusal::OutOfOrder.into()),
            Request::End => return Ok(()),
            _ => return Err(Stop::Abandoned),
        }
    }
}

pub(super) fn refusal(error: Error) -> Refusal {
    match error {
        Error::TooLarge { room } => Refusal::TooLarge { room: room as u32 },
        Error::WrongLength => Refusal::OutOfOrder,
        Error::Layout | Error::Flash(_) => Refusal::Flash,
        Error::Model(error) => Refusal::BadModel(error.into()),
        Error::Signature(fault) => Refusal::BadSignature(fault),
    }
}
