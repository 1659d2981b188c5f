//! Clustering the points in flash, or the sketches of points that stream in.

use sneq_formats::message::{self, CHUNK_BYTES, Job, Outcome, Refusal, Reply, Request, Sample};

use super::port::{Port, Stop};
use super::transfer::receive;
use crate::cluster::{Clusterer, Error, Kernel, Points, Settings, Sketches, Source, Stage};
use crate::store::{MappedFlash, Store, Trust};

/// Carries out the waiting request, on the points in flash or on those that follow it.
#[inline(never)]
pub(super) fn run<F: MappedFlash>(
    port: &mut Port<'_>,
    store: &Store<F, impl Trust>,
    workspace: &mut [u8],
) -> Result<(), Stop> {
    match port.request()?.0 {
        Request::Cluster { job, checksum } => stored(port, job, checksum, store, workspace),
        Request::BeginStream { job, bits } => streamed(port, job, bits.into(), workspace),
        _ => Ok(()),
    }
}

/// Clusters the first points in flash, if they have that `checksum`.
fn stored<F: MappedFlash>(
    port: &mut Port<'_>,
    job: Job,
    checksum: u32,
    store: &Store<F, impl Trust>,
    workspace: &mut [u8],
) -> Result<(), Stop> {
    // First whatever the host would only learn after it had sent the points.
    let dims = job.dims.into();
    let settings = settings(&job, dims, workspace.len(), 0)?;
    let room = store.points().len();
    let length = (job.points as usize)
        .checked_mul(job.point_bytes())
        .filter(|&length| length <= room)
        .ok_or(Refusal::TooLarge { room: room as u32 })?;
    let bytes = store.read_points(length);
    let bytes = bytes.filter(|bytes| message::checksum(bytes) == checksum);
    let bytes = bytes.ok_or(Refusal::NoPoints)?;
    let source: &mut dyn Source = match job.sample {
        Sample::I8 => &mut Points::<i8>::new(cast(bytes)?, dims),
        Sample::U8 => &mut Points::new(bytes, dims),
        _ => &mut Points::<i16>::new(cast(bytes)?, dims),
    };
    fit(port, settings, source, workspace, 0)
}

/// Sketches each point as its last byte arrives, and clusters the sketches at the `End`.
fn streamed(port: &mut Port<'_>, job: Job, bits: usize, workspace: &mut [u8]) -> Result<(), Stop> {
    let sketch_bytes = Sketches::bytes(job.points as usize, bits);
    let settings = settings(&job, bits, workspace.len(), sketch_bytes)?;
    // Until the fit starts, its workspace holds the point that is arriving.
    let needed = (sketch_bytes + job.point_bytes() + 1) as u32;
    let too_small = Refusal::Workspace { needed };
    let (memory, workspace) = (workspace.split_at_mut_checked(sketch_bytes)).ok_or(too_small)?;
    let mut sketches = Sketches::new(bits, memory).map_err(|error| refusal(error, 0))?;
    let aligned = bytemuck::pod_align_to_mut::<u8, i16>(workspace).1;
    let point = bytemuck::cast_slice_mut::<i16, u8>(aligned).get_mut(..job.point_bytes());
    let point = point.ok_or(too_small)?;

    let mut arrived = 0;
    receive(port, &mut |bytes| {
        for &byte in bytes {
            *point.get_mut(arrived).ok_or(Refusal::OutOfRange)? = byte;
            arrived += 1;
            if arrived == point.len() {
                arrived = 0;
                let pushed = match job.sample {
                    Sample::I8 => sketches.push::<i8>(cast(point)?),
                    Sample::U8 => sketches.push(point),
                    _ => sketches.push::<i16>(cast(point)?),
                };
                pushed.map_err(|_| Refusal::OutOfOrder)?;
            }
        }
        Ok(())
    })?;
    if (sketches.count(), arrived) != (job.points as usize, 0) {
        return Err(Refusal::OutOfOrder.into());
    }
    fit(port, settings, &mut sketches, workspace, sketch_bytes)
}

/// Answers the waiting request with the outcome, and then hands out the labels. Sketches take `sketch_bytes`.
#[inline(never)]
fn fit(
    port: &mut Port<'_>,
    settings: Settings,
    source: &mut dyn Source,
    workspace: &mut [u8],
    sketch_bytes: usize,
) -> Result<(), Stop> {
    let refusal = |error| refusal(error, sketch_bytes);
    let mut clusterer = Clusterer::new(settings, source, workspace).map_err(refusal)?;
    while clusterer.step(source).map_err(refusal)? != Stage::Done {
        port.still_working();
    }
    let summary = clusterer.summary().ok_or(Refusal::OutOfOrder)?;
    port.reply(Reply::Clustered(Outcome {
        clusters: summary.clusters as u8,
        converged: summary.converged,
        stands_clear: summary.stands_clear,
        kernel_bytes: summary.kernel_bytes as u32,
        workspace_bytes: (sketch_bytes + summary.workspace_bytes) as u32,
    }));

    while let Request::Labels { first } = port.request()?.0 {
        let rest = clusterer.labels().get(first as usize..).unwrap_or_default();
        port.reply(Reply::Labels(rest.get(..CHUNK_BYTES).unwrap_or(rest)));
    }
    Ok(())
}

/// The settings of `job` for points of `dims` values, if they may fit in `room` beside the sketches.
fn settings(job: &Job, dims: usize, room: usize, sketch_bytes: usize) -> Result<Settings, Refusal> {
    let kernel = Kernel::try_from(job.kernel).map_err(|_| Refusal::Unsupported)?;
    let settings = Settings::asked(kernel, job.clusters.into(), job.points as usize)
        .centre(job.centre)
        .seed(job.seed);
    let points = job.points as usize;
    settings
        .check(points, dims)
        .map_err(|error| refusal(error, sketch_bytes))?;
    if sketch_bytes.saturating_add(settings.workspace_bytes_with(points, dims, 0)) > room {
        let needed = settings.workspace_bytes(points, dims);
        return Err(refusal(Error::WorkspaceTooSmall { needed }, sketch_bytes));
    }
    Ok(settings)
}

fn cast<T: bytemuck::Pod>(bytes: &[u8]) -> Result<&[T], Refusal> {
    bytemuck::try_cast_slice(bytes).map_err(|_| Refusal::Unsupported)
}

fn refusal(error: Error, sketch_bytes: usize) -> Refusal {
    match error {
        Error::WorkspaceTooSmall { needed } => Refusal::Workspace {
            needed: needed
                .saturating_add(sketch_bytes)
                .try_into()
                .unwrap_or(u32::MAX),
        },
        _ => Refusal::OutOfRange,
    }
}
