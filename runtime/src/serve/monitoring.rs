//! Teaching a monitor, and watching with it, on samples that the host sends.

use sneq_formats::message::{CHUNK_BYTES, Refusal, Reply, Request};

use super::port::{Port, Replier, Stop};
use super::transfer;
use crate::monitor::{Error, Hold, Learner, Progress, Verdict, Watcher};
use crate::store::{MappedFlash, Store, Trust};

#[inline(never)]
pub(super) fn read<F: MappedFlash>(
    port: &mut Port<'_>,
    store: &Store<F, impl Trust>,
    offset: u32,
) -> Result<(), Stop> {
    let file = store.monitor().ok_or(Refusal::NoMonitor)?.as_bytes();
    let rest = file.get(offset as usize..).unwrap_or_default();
    port.reply(Reply::Bytes(rest.get(..CHUNK_BYTES).unwrap_or(rest)));
    Ok(())
}

/// Watches with the monitor where it lies in flash.
#[inline(never)]
pub(super) fn watch<F: MappedFlash>(
    port: &mut Port<'_>,
    store: &Store<F, impl Trust>,
    hold: u16,
    workspace: &mut [u8],
) -> Result<(), Stop> {
    let monitor = store.monitor().ok_or(Refusal::NoMonitor)?;
    let buffer = bytemuck::pod_align_to_mut(workspace).1;
    let mut watcher = Watcher::new(monitor, Hold::new(hold), buffer).map_err(refusal)?;
    port.reply(Reply::Done);
    while let (Request::Samples { after_gap, bytes }, replier) = port.request()? {
        if after_gap {
            watcher.restart();
        }
        let verdicts = samples(bytes)?.filter_map(|sample| watcher.push(&mut &[sample][..]));
        replier.reply(reply(verdicts.last()));
    }
    Ok(())
}

/// Takes every window as normal until the `End`. What is in flash stays until then.
#[inline(never)]
pub(super) fn teach<F: MappedFlash>(
    port: &mut Port<'_>,
    store: &mut Store<F, impl Trust>,
    workspace: &mut [u8],
) -> Result<(), Stop> {
    let (Request::Teach(lesson), _) = port.any_request()? else {
        return Ok(());
    };
    let description = lesson.description().ok_or(Refusal::OutOfRange)?;
    let mut learner = Learner::new(description, workspace);
    learn(
        port,
        store,
        learner.as_mut().map_err(|error| refusal(*error))?,
        1,
    )
}

/// Watches, and goes on learning.
#[inline(never)]
pub(super) fn guard<F: MappedFlash>(
    port: &mut Port<'_>,
    store: &mut Store<F, impl Trust>,
    hold: u16,
    workspace: &mut [u8],
) -> Result<(), Stop> {
    let mut learner = Learner::resume(&store.monitor().ok_or(Refusal::NoMonitor)?, workspace);
    learn(
        port,
        store,
        learner.as_mut().map_err(|error| refusal(*error))?,
        hold,
    )
}

#[inline(never)]
fn learn<F: MappedFlash>(
    port: &mut Port<'_>,
    store: &mut Store<F, impl Trust>,
    learner: &mut Learner<'_>,
    hold: u16,
) -> Result<(), Stop> {
    let mut hold = Hold::new(hold);
    port.reply(Reply::Learning(learner.capacity() as u32));
    loop {
        let (request, replier) = port.request()?;
        let answer = match request {
            Request::Samples { after_gap, bytes } => {
                if after_gap {
                    learner.restart();
                }
                let mut latest = None;
                for sample in samples(bytes)? {
                    let verdict = learner.push(&mut &[sample][..]);
                    latest = verdict.map(|verdict| hold.apply(verdict)).or(latest);
                    refit(replier, store, learner)?;
                }
                Ok(reply(latest))
            }
            Request::End => {
                learner.finish_teaching().map_err(refusal)?;
                refit(replier, store, learner).map(|()| Reply::Done)
            }
            Request::Accept { state } => (learner.accept(state).map_err(refusal))
                .and_then(|state| save(store, learner).map(|()| Reply::State(state))),
            _ => return Ok(()),
        };
        replier.reply(answer.unwrap_or_else(Reply::Refused));
    }
}

/// Runs any refit that is due to its end, as the host does, and saves what it changes.
fn refit<F: MappedFlash>(
    replier: &mut Replier<'_>,
    store: &mut Store<F, impl Trust>,
    learner: &mut Learner<'_>,
) -> Result<(), Refusal> {
    loop {
        match learner.step() {
            Progress::Working => replier.still_working(),
            Progress::Changed if !learner.is_being_taught() => return save(store, learner),
            _ => return Ok(()),
        }
    }
}

#[inline(never)]
fn save<F: MappedFlash>(
    store: &mut Store<F, impl Trust>,
    learner: &mut Learner<'_>,
) -> Result<(), Refusal> {
    let monitor = learner.monitor().ok_or(Refusal::NoMonitor)?;
    store.save(monitor.as_bytes()).map_err(transfer::refusal)
}

fn samples(bytes: &[u8]) -> Result<impl Iterator<Item = i16>, Refusal> {
    match bytes.as_chunks() {
        (pairs, []) => Ok(pairs.iter().map(|&pair| i16::from_le_bytes(pair))),
        _ => Err(Refusal::OutOfRange),
    }
}

fn reply(verdict: Option<Verdict>) -> Reply<'static> {
    verdict.map_or(Reply::Done, |verdict| Reply::Verdict(verdict.into()))
}

fn refusal(error: Error) -> Refusal {
    match error {
        Error::MemoryTooSmall { needed } => Refusal::Workspace {
            needed: needed as u32,
        },
        Error::TooFewWindows { needed } => Refusal::TooFewWindows {
            needed: needed as u32,
        },
        Error::NoAlarm => Refusal::NoAlarm,
        Error::Teaching => Refusal::OutOfOrder,
        Error::Setting | Error::NoSuchState | Error::TooManyStates => Refusal::OutOfRange,
    }
}
