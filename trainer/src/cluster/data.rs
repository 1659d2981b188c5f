//! The integers that are clustered: scaled points or a model's codes, sketched or not.

use anyhow::{Result, ensure};
use sneq_runtime::cluster::{Codes, Reader, Settings, Sketches, Source};
use sneq_runtime::model::Model;

use super::Request;
use super::scaling::{Scaling, outlier};

/// Points, one after another.
#[derive(Clone)]
pub(crate) struct Integers {
    pub values: Vec<i16>,
    pub dims: usize,
}

impl Integers {
    pub fn count(&self) -> usize {
        self.values.len() / self.dims
    }

    /// The decoded vectors of `nodes`.
    pub fn of_nodes(model: &Model<'_>, nodes: &[u32]) -> Result<Self> {
        let mut buffer = vec![0; Reader::buffer_len(model.shape().dims())];
        Ok(Self::read(
            &mut Codes::new(model, &mut buffer)?.subset(nodes)?,
        ))
    }

    fn read(source: &mut dyn Source) -> Self {
        let dims = source.dims();
        let mut values = vec![0; source.count() * dims];
        for (index, point) in values.chunks_mut(dims).enumerate() {
            source.read(index, point);
        }
        Integers { values, dims }
    }

    /// The points' sketches, as values of ±1.
    fn sketched(&self, bits: usize) -> Result<Self> {
        let mut memory = vec![0; Sketches::bytes(self.count().max(1), bits)];
        let mut sketches = Sketches::new(bits, &mut memory)?;
        for point in self.values.chunks(self.dims) {
            sketches.push(point)?;
        }
        Ok(Self::read(&mut sketches))
    }
}

pub(crate) struct Data {
    /// What a device is given.
    pub points: Integers,
    sketches: Option<Integers>,
    scaling: Scaling,
    /// The RAM that a device needs for the source itself.
    pub(super) source_bytes: usize,
}

impl Data {
    pub fn of_points(values: &[f32], dims: usize, request: &Request) -> Result<Self> {
        ensure!(
            dims <= Settings::MAX_DIMS,
            "its points have {dims} values and the limit is {}; use fewer columns",
            Settings::MAX_DIMS
        );
        if let Some(point) = (!values.is_empty())
            .then(|| outlier(values, dims))
            .flatten()
        {
            eprintln!(
                "warning: point {point} lies hundreds of times farther out than most, which squeezes the rest together; \
                 remove it if it is a fault or stands for a missing value"
            );
        }
        let scaling = Scaling::fit(values, dims, request);
        let values = scaling.apply(values);
        let points = Integers { values, dims };
        let sketches = request
            .sketch
            .map(|bits| points.sketched(bits))
            .transpose()?;
        let source_bytes = request
            .sketch
            .map_or(0, |bits| Sketches::bytes(points.count(), bits));
        Ok(Data {
            points,
            sketches,
            scaling,
            source_bytes,
        })
    }

    /// As [`of_points`](Self::of_points), for the decoded vectors of a model's nodes.
    pub fn of_codes(values: &[f32], dims: usize, request: &Request) -> Result<Self> {
        let mut data = Self::of_points(values, dims, request)?;
        data.source_bytes += Reader::buffer_len(dims) * size_of::<i16>();
        Ok(data)
    }

    /// What the kernel compares: the points, or their sketches.
    pub(super) fn compared(&self) -> &Integers {
        self.sketches.as_ref().unwrap_or(&self.points)
    }

    /// New points, scaled and sketched as these were.
    pub(super) fn alike(&self, values: &[f32]) -> Result<Integers> {
        if self.scaling.rounds(values) {
            eprintln!(
                "warning: the clustered points are all integers, so the new ones are rounded; --standardise keeps their fractions"
            );
        }
        let (values, dims) = (self.scaling.apply(values), self.points.dims);
        let points = Integers { values, dims };
        match &self.sketches {
            Some(sketches) => points.sketched(sketches.dims),
            None => Ok(points),
        }
    }
}
