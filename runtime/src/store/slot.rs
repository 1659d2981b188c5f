//! Reading what a slot holds, without touching flash that would fault.

use core::ops::Range;

use sneq_formats::model::{self, Error, Model, SectionName};
use sneq_formats::monitor::Monitor;

use super::flash::MappedFlash;

/// Enough of a file to state its length.
const HEADER_BYTES: usize = 16;

/// As much of `slot` as its file says that it fills. What lies beyond may be torn, and is of no account.
fn contents(flash: &impl MappedFlash, slot: Range<usize>) -> Result<&[u8], Error> {
    let front = |length: usize| {
        let span = slot.start..slot.start + length.min(slot.len());
        flash.try_mapped(span).ok_or(Error::Checksum)
    };
    let header = front(HEADER_BYTES)?;
    model::stated_length(header).map_or(Ok(header), |length| front(length.max(HEADER_BYTES)))
}

pub(super) fn open_model(flash: &impl MappedFlash, slot: Range<usize>) -> Result<Model<'_>, Error> {
    let model = Model::open(contents(flash, slot)?)?;
    // A model that this build cannot query must not replace one that it can.
    if !cfg!(feature = "edges") && model.edges().is_some() {
        return Err(Error::UnknownSection(SectionName::new(b"edges")));
    }
    if !cfg!(feature = "links") && model.ranks_by_means() {
        return Err(Error::UnknownSection(SectionName::new(b"links")));
    }
    Ok(model)
}

pub(super) fn open_monitor(
    flash: &impl MappedFlash,
    slot: Range<usize>,
) -> Result<Monitor<'_>, Error> {
    Monitor::open(contents(flash, slot)?)
}

/// The bytes of the model or the monitor in `slot`, if it opens.
#[inline(never)]
pub(super) fn file(flash: &impl MappedFlash, slot: Range<usize>) -> Result<&[u8], Error> {
    let bytes = contents(flash, slot.clone())?;
    if Monitor::is_monitor(bytes) {
        open_monitor(flash, slot)?;
    } else {
        open_model(flash, slot)?;
    }
    Ok(bytes)
}
