//! Having a device cluster points.

use sneq_formats::message::{self, Job, Kernel, Outcome, Refusal, Reply, Request, Sample};
use sneq_runtime::cluster::Cut;

use super::connection::Device;
use super::link::{is_refusal, unexpected};
use crate::cluster::{self, Family, Integers, Recipe};
use crate::error::Result;
use crate::progress::Progress;

impl Device {
    /// Sends `points`, unless the device holds them already, and returns their labels.
    pub(crate) fn cluster(
        &mut self,
        points: &Integers,
        request: &cluster::Request,
        recipe: Recipe,
    ) -> anyhow::Result<(Outcome, Vec<u8>)> {
        let (sample, bytes) = narrowest(&points.values);
        let job = Job {
            points: points.count().try_into()?,
            dims: points.dims.try_into()?,
            sample,
            clusters: request.clusters.try_into()?,
            kernel: kernel(recipe),
            centre: request.centre,
            seed: request.seed,
        };
        let sketch = request.sketch.map(u16::try_from).transpose()?;
        Ok(self.despite_resets(Progress::SILENT, |device| {
            let outcome = match sketch {
                Some(bits) => device.cluster_streamed(job, bits, &bytes),
                None => device.cluster_stored(job, &bytes),
            }?;
            Ok((outcome, device.labels(job.points)?))
        })?)
    }

    fn cluster_streamed(&mut self, job: Job, bits: u16, bytes: &[u8]) -> Result<Outcome> {
        self.send(Request::BeginStream { job, bits }, bytes, Progress::SILENT)?;
        self.outcome(Request::End)
    }

    fn cluster_stored(&mut self, job: Job, bytes: &[u8]) -> Result<Outcome> {
        let checksum = message::checksum(bytes);
        let request = Request::Cluster { job, checksum };
        match self.outcome(request) {
            Err(error) if is_refusal(&error, Refusal::NoPoints) => {
                let length = bytes.len() as u32;
                self.send(Request::BeginPoints { length }, bytes, Progress::SILENT)?;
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

fn kernel(recipe: Recipe) -> Kernel {
    let cut = match recipe.cut {
        Cut::Threshold(threshold) => message::Cut::Threshold(threshold),
        Cut::Density(density) => message::Cut::Density(density),
        _ => message::Cut::Default,
    };
    match recipe.family {
        Family::Sign => Kernel::Sign,
        Family::Binary => Kernel::Binary(cut),
        Family::Quantised(bits) => Kernel::Quantised(bits, cut),
        Family::Sparse => Kernel::Sparse(cut),
        Family::Neighbours => Kernel::Neighbours,
        Family::Linear => Kernel::Linear,
    }
}
