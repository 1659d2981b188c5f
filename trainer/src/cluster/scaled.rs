//! The integers that are clustered: scaled points, sketched or not.

use std::collections::HashSet;

use sneq_input::message;
use sneq_runtime::cluster::{Kernel, Reader, Settings, Sketches, Source};

use super::kernels::KernelChoice;
use super::options::ClusterOptions;
use super::points::PointSet;
use super::scaling::{Scaling, outlier};
use crate::error::{Result, require};
use crate::progress::Progress;

pub(crate) struct Scaled {
    /// What a device is given: one point after another.
    pub values: Vec<i16>,
    pub count: usize,
    pub dims: usize,
    /// The points' sketches, as values of ±1, and the bits of each.
    sketches: Option<(Vec<i16>, usize)>,
    pub(super) scaling: Scaling,
    /// The RAM that a device needs for sketches, and to decode a model's nodes.
    pub(super) source_bytes: usize,
}

impl Scaled {
    pub fn new(
        points: &PointSet,
        options: &ClusterOptions,
        progress: Progress<'_>,
    ) -> Result<Self> {
        options.named_kernel()?;
        let (count, dims, clusters) = (points.count(), points.dims, options.clusters);
        let most = Settings::MAX_DIMS;
        require!(dims <= most, Settings, "its points have {dims} values and the limit is {most}"; "use fewer columns");
        require!(count > 1 || clusters > 0, Settings, "it takes at least 2 points to cluster, and there are {count}"; "give more");
        require!(
            count >= clusters.into(),
            Settings, "{clusters} clusters need at least as many points, and there are {count}"; "lower <clusters>"
        );
        if let Some(point) = outlier(&points.values, dims) {
            progress.warn(message!(
                "point {point} lies hundreds of times farther out than most, which squeezes the rest together";
                "remove it if it is a fault or stands for a missing value"
            ));
        }
        let scaling = Scaling::fit(points, options);
        let values = scaling.apply(points);
        let sketches =
            (options.sketch).map(|bits| sketched(&values, dims, bits).map(|signs| (signs, bits)));
        let buffer_len = points
            .names
            .as_ref()
            .map_or(0, |_| Reader::buffer_len(dims));
        let sketch_bytes = options
            .sketch
            .map_or(0, |bits| Sketches::bytes(count, bits));
        Ok(Scaled {
            sketches: sketches.transpose()?,
            values,
            count,
            dims,
            scaling,
            source_bytes: sketch_bytes + buffer_len * size_of::<i16>(),
        })
    }

    /// The kernel that `options` name, if any, with a number of neighbours that suits these points.
    pub fn named_kernel(&self, options: &ClusterOptions) -> Result<Option<KernelChoice>> {
        let mut kernel = options.named_kernel()?;
        let neighbours = kernel
            .as_mut()
            .and_then(|kernel| kernel.neighbours.as_mut());
        if let Some(count) = neighbours.filter(|count| **count == ClusterOptions::AUTO) {
            let (values, dims) = self.compared();
            let distinct: HashSet<_> = values.chunks(dims).collect();
            *count = Kernel::suitable_neighbours(distinct.len());
        }
        Ok(kernel)
    }

    /// What the kernel compares, the points or their sketches, and the values in each.
    pub(super) fn compared(&self) -> (&[i16], usize) {
        match &self.sketches {
            Some((signs, bits)) => (signs, *bits),
            None => (&self.values, self.dims),
        }
    }

    /// New points, scaled and sketched as these were.
    pub(super) fn alike(&self, new: &PointSet, progress: Progress<'_>) -> Result<Vec<i16>> {
        let (theirs, dims) = (new.dims, self.dims);
        require!(
            theirs == dims,
            Settings,
            "the new points have {theirs} values and the clustered ones {dims}"
        );
        if self.scaling.rounds(new) {
            progress.warn(message!(
                "the clustered points are all integers, so the new ones are rounded";
                "<standardise> keeps their fractions"
            ));
        }
        let values = self.scaling.apply(new);
        match self.sketches {
            Some((_, bits)) => sketched(&values, dims, bits),
            None => Ok(values),
        }
    }
}

fn sketched(values: &[i16], dims: usize, bits: usize) -> Result<Vec<i16>> {
    let mut memory = vec![0; Sketches::bytes(1, bits)];
    let mut sketch = Sketches::new(bits, &mut memory)?;
    let mut signs = vec![0; values.len() / dims * bits];
    for (point, signs) in values.chunks(dims).zip(signs.chunks_mut(bits)) {
        sketch.clear();
        sketch.push(point)?;
        sketch.read(0, signs);
    }
    Ok(signs)
}
