//! One clustering with one kernel, through the runtime.

use anyhow::{Context, Result, bail};
use sneq_runtime::cluster::{Assignment, Clusterer, Error, Points, Source, Stage, Summary};

use super::fast::{FastPoints, Threads};
use super::graph::Graph;
use super::{Data, Family, Integers, Recipe, Request};
use crate::progress;

/// A finished clustering.
pub(crate) struct Clustering {
    pub recipe: Recipe,
    /// Why that kernel, if the user did not name it.
    pub reason: Option<String>,
    pub labels: Vec<u8>,
    pub summary: Summary,
    /// All the RAM that a device needs: the runtime's workspace, and any sketches or buffer.
    pub ram_bytes: usize,
    /// Descending, on the scale of K = f(t) / √p. The last lies beyond those that were used.
    pub eigenvalues: Vec<f64>,
    /// Each point on the first three axes, or as many as there are.
    pub axes: Vec<Vec<f64>>,
    /// The neighbour graph's separate parts, if it was built, whichever kernel was then used.
    pub pieces: Option<usize>,
    /// The clusters of the new points.
    pub assignments: Vec<Assignment>,
}

impl Clustering {
    /// The share of the entries off the diagonal that are not zero.
    pub fn density(&self) -> f64 {
        let count = self.labels.len() as f64;
        self.summary.nonzero_pairs as f64 / (count * (count - 1.0) / 2.0)
    }

    /// The number of points in each cluster.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.summary.clusters];
        self.labels
            .iter()
            .for_each(|&label| sizes[usize::from(label)] += 1);
        sizes
    }
}

/// What every kernel tried on the same data shares.
pub(super) struct Runner<'a> {
    pub request: &'a Request,
    source: FastPoints,
    source_bytes: usize,
    new_points: Integers,
    graph: Option<Graph>,
}

impl<'a> Runner<'a> {
    pub fn new(data: &Data, request: &'a Request, new_points: &[f32]) -> Result<Self> {
        Ok(Runner {
            request,
            source: FastPoints::new(data.compared()),
            source_bytes: data.source_bytes,
            new_points: data.alike(new_points)?,
            graph: None,
        })
    }

    pub fn count(&self) -> usize {
        self.source.count()
    }

    /// The neighbour graph, which an earlier run has built.
    pub fn graph(&self) -> &Graph {
        self.graph.as_ref().expect("the graph is tried first")
    }

    /// All the RAM for `recipe`, given the bytes of a kernel that thins, or else the most that it takes.
    pub fn ram_bytes(&self, recipe: Recipe, kernel_bytes: Option<usize>) -> usize {
        let (settings, capacity) = (
            self.request.settings(recipe),
            kernel_bytes.unwrap_or(usize::MAX),
        );
        settings
            .workspace_bytes_with(self.count(), self.source.dims(), capacity)
            .saturating_add(self.source_bytes)
    }

    pub fn run(&mut self, recipe: Recipe) -> Result<Clustering> {
        Ok(self
            .run_if(recipe, |_| true)?
            .expect("every graph is accepted"))
    }

    /// Gives up after building a neighbour graph whose shape `accepts` turns down.
    pub fn run_if(
        &mut self,
        recipe: Recipe,
        accepts: impl FnOnce(&Graph) -> bool,
    ) -> Result<Option<Clustering>> {
        let (settings, count) = (self.request.settings(recipe), self.count());
        match settings.check(count, self.source.dims()) {
            Err(Error::TooFewPoints) => bail!(
                "{} clusters need at least as many points, and there are {count}; lower --clusters",
                self.request.clusters
            ),
            Err(Error::TooManyPoints { limit }) => bail!(
                "the {recipe} kernel takes at most {limit} points and there are {count}; \
                 cluster a sample and label the rest with --assign"
            ),
            other => other?,
        }
        let bytes = settings.workspace_bytes(count, self.source.dims());
        // Zeroed memory costs nothing until it is used, but asking for too much would abort.
        (Vec::<u8>::new().try_reserve_exact(bytes)).with_context(|| {
            format!("cannot get {bytes} bytes for the {recipe} kernel; choose a smaller one")
        })?;
        let mut workspace = vec![0; bytes];
        let mut clusterer = Clusterer::new(settings, &self.source, &mut workspace)?;

        self.source.progress = progress::bar("kernel", self.source.strip_pairs());
        while clusterer.step(&mut self.source)? != Stage::Solving {}
        self.source.progress.finish_and_clear();
        if recipe.family == Family::Neighbours
            && !accepts(self.graph.insert(Graph::of(&clusterer, count)))
        {
            return Ok(None);
        }
        let bar = progress::bar("eigenvectors", self.request.clusters + 1);
        while clusterer.step_with(&mut self.source, &mut Threads)? != Stage::Done {
            bar.set_position(clusterer.eigenvectors_found() as u64);
        }
        drop(bar);
        self.collect(recipe, &mut clusterer).map(Some)
    }

    fn collect(&mut self, recipe: Recipe, done: &mut Clusterer<'_>) -> Result<Clustering> {
        let summary = done.summary().ok_or(Error::Unfinished)?;
        let new = &mut Points::new(&self.new_points.values, self.new_points.dims);
        let bar = progress::bar("new points", new.count());
        let assignments = (bar.wrap_iter(0..new.count()))
            .map(|index| done.assign(&mut self.source, new, index))
            .collect::<Result<_, _>>()?;
        let axis = |axis| {
            (0..)
                .map_while(|point| done.coordinate(point, axis))
                .map(|value| f64::from(value) / 8192.0)
                .collect()
        };
        Ok(Clustering {
            recipe,
            reason: None,
            labels: done.labels().to_vec(),
            summary,
            ram_bytes: summary.workspace_bytes + self.source_bytes,
            eigenvalues: done
                .eigenvalues()
                .map(|value| value as f64 / 65_536.0)
                .collect(),
            axes: (0..summary.axes.min(3)).map(axis).collect(),
            pieces: self.graph.as_ref().map(Graph::pieces),
            assignments,
        })
    }
}
