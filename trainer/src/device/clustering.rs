//! Having a device cluster points.

use std::sync::Arc;

use sneq_formats::message::{self, Job, Outcome, Refusal, Reply, Request, Sample};

use super::connection::Device;
use super::link::{is_refusal, unexpected};
use crate::cluster::{ClusterOptions, KernelChoice, PointSet, Scaled, cluster_scaled};
use crate::error::{Error, Result};
use crate::progress::Progress;

/// The clusters that a device found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceClustering {
    /// The kernel that it used.
    pub kernel: KernelChoice,
    /// What it says of the result.
    pub outcome: Outcome,
    /// Each point's cluster.
    pub labels: Vec<u8>,
}

impl Device {
    /// As [`cluster`](crate::cluster::cluster), in the device's own RAM. Points that it holds are not sent again.
    pub fn cluster(
        &mut self,
        points: &PointSet,
        options: &ClusterOptions,
        progress: Progress<'_>,
    ) -> Result<DeviceClustering> {
        let (mut options, ram) = (*options, self.status.room.workspace_bytes as usize);
        options.ram = Some(ram);
        let points = Arc::new(Scaled::new(points, &options, progress)?);
        let kernel = match points.named_kernel(&options)? {
            Some(kernel) => kernel,
            // The choice depends on trial runs, which are quick on the host.
            None => match cluster_scaled(&points, &options, progress) {
                Ok(trial) => trial.kernel,
                // The device's RAM is not a setting that could be raised.
                Err(Error::DoesNotFit(why)) => {
                    return Err(Error::DoesNotFit(
                        why.advise("use fewer points or clusters"),
                    ));
                }
                Err(error) => return Err(error),
            },
        };
        let (sample, bytes) = narrowest(&points.values);
        let job = Job {
            points: points.count.try_into().unwrap_or(u32::MAX),
            dims: points.dims as u16,
            sample,
            clusters: options.clusters,
            kernel: kernel.message(),
            centre: !options.no_centre,
            seed: options.seed,
        };
        self.despite_resets(progress, |device| {
            let outcome = match options.sketch.map(|bits| bits as u16) {
                Some(bits) => {
                    device.send(Request::BeginStream { job, bits }, &bytes, progress)?;
                    device.outcome(Request::End)?
                }
                None => device.cluster_stored(job, &bytes, progress)?,
            };
            let labels = device.labels(job.points)?;
            Ok(DeviceClustering {
                kernel,
                outcome,
                labels,
            })
        })
    }

    fn cluster_stored(
        &mut self,
        job: Job,
        bytes: &[u8],
        progress: Progress<'_>,
    ) -> Result<Outcome> {
        let checksum = message::checksum(bytes);
        let request = Request::Cluster { job, checksum };
        match self.outcome(request) {
            Err(error) if is_refusal(&error, Refusal::NoPoints) => {
                let length = bytes.len() as u32;
                self.send(Request::BeginPoints { length }, bytes, progress)?;
                self.order(Request::End)?;
                self.outcome(request)
            }
            outcome => outcome,
        }
    }

    fn outcome(&mut self, request: Request<'_>) -> Result<Outcome> {
        match self.link.ask(request)? {
            Reply::Clustered(outcome) => Ok(outcome),
            _ => Err(unexpected()),
        }
    }

    fn labels(&mut self, count: u32) -> Result<Vec<u8>> {
        let mut labels = Vec::new();
        while labels.len() < count as usize {
            let first = labels.len() as u32;
            match self.link.ask(Request::Labels { first })? {
                Reply::Labels(page @ [_, ..]) => labels.extend(page),
                _ => return Err(unexpected()),
            }
        }
        (labels.len() == count as usize)
            .then_some(labels)
            .ok_or_else(unexpected)
    }
}

/// `values` in the smallest type that holds them all. The labels do not depend on it.
fn narrowest(values: &[i16]) -> (Sample, Vec<u8>) {
    let low_bytes = || values.iter().map(|&value| value as u8).collect();
    if values.iter().all(|&value| i8::try_from(value).is_ok()) {
        (Sample::I8, low_bytes())
    } else if values.iter().all(|&value| u8::try_from(value).is_ok()) {
        (Sample::U8, low_bytes())
    } else {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes());
        (Sample::I16, bytes.collect())
    }
}
