//! Spectral clustering.

use std::sync::Mutex;

use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sneq::Progress;
use sneq::cluster::{ClusterOptions, PointFiles, PointSet};

use crate::call::{call, lock};
use crate::errors::exception;
use crate::options::Options;

/// A path, or a matrix of doubles.
pub enum Points {
    File(Box<PointFiles>),
    Memory(PointSet),
}

impl Points {
    pub fn of(points: &Bound<'_, PyAny>) -> PyResult<Self> {
        let Ok(matrix) = PyBuffer::<f64>::get(points) else {
            let path: std::path::PathBuf = points.extract()?;
            return Ok(Points::File(PointFiles::new(path).into()));
        };
        let dims = matrix.shape().last().copied().unwrap_or(0);
        let points = PointSet::precise(matrix.to_vec(points.py())?, dims);
        points.map(Points::Memory).map_err(exception)
    }

    /// As the command has the points that it clusters.
    pub fn into_clustered(self, progress: Progress<'_>) -> sneq::Result<PointSet> {
        let mut points = self.read(progress)?;
        points.narrow();
        Ok(points)
    }

    fn read(self, progress: Progress<'_>) -> sneq::Result<PointSet> {
        match self {
            Points::File(files) => Ok(files.read(progress)?.0),
            Points::Memory(points) => Ok(points),
        }
    }
}

pub fn cluster_options(options: &Bound<'_, PyDict>) -> PyResult<ClusterOptions> {
    Options::read(options, |options| {
        let or_auto = |count: Option<u8>| count.unwrap_or(ClusterOptions::AUTO);
        let mut own = ClusterOptions::new(or_auto(
            options.count_or_auto("n_clusters", 1..=255)?.flatten(),
        ));
        own.kernel = options.variant("kernel")?;
        own.neighbours = options.count_or_auto("n_neighbors", 1..=255)?.map(or_auto);
        own.kernel_bits = options.count("kernel_bits", 2..=4)?;
        own.threshold = options.number("threshold")?;
        own.density = options.number("density")?;
        own.sketch = options.count("sketch", 1..=u64::MAX)?;
        own.standardise = options.flag("standardise")?;
        own.no_centre = options.switch("centre")? == Some(false);
        own.seed = options
            .count("random_state", 0..=u32::MAX.into())?
            .unwrap_or(0);
        own.ram = options.size("ram")?;
        Ok(own)
    })
}

#[pyclass(frozen, module = "sneq._sneq")]
pub struct Clustering {
    found: Mutex<sneq::cluster::Clustering>,
    #[pyo3(get)]
    labels: Vec<u8>,
    #[pyo3(get)]
    eigenvalues: Vec<f64>,
    #[pyo3(get)]
    kernel: String,
    #[pyo3(get)]
    ram_bytes: usize,
    #[pyo3(get)]
    dims: usize,
}

#[pymethods]
impl Clustering {
    #[new]
    fn new(
        reporter: &Bound<'_, PyAny>,
        points: &Bound<'_, PyAny>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<Self> {
        let (points, options) = (Points::of(points)?, cluster_options(options)?);
        call(reporter, |progress, line| {
            let points = points.into_clustered(progress)?;
            let found = sneq::cluster::cluster(&points, &options, progress)?;
            found.doubt().iter().for_each(|doubt| line.note(doubt));
            Ok(Clustering {
                labels: found.labels().into(),
                eigenvalues: found.eigenvalues(),
                kernel: found.kernel.to_string(),
                ram_bytes: found.ram_bytes,
                dims: points.dims(),
                found: Mutex::new(found),
            })
        })
    }

    fn assign(&self, reporter: &Bound<'_, PyAny>, points: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
        let points = Points::of(points)?;
        call(reporter, |progress, _| {
            let assigned = lock(&self.found).assign(&points.read(progress)?, progress)?;
            Ok(assigned.iter().map(|each| each.cluster).collect())
        })
    }
}
