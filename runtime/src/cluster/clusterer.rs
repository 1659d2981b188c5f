//! The stages of a clustering, in order.

use super::arena::view;
use super::assign::{self, Assignment};
use super::centring::Centring;
use super::cursor::Cursor;
use super::eigen::Solver;
use super::embedding::{self, RADIUS};
use super::error::Error;
use super::fit::Fit;
use super::kernel::{Operator, USES_SPARE, Workers, neighbour_lists};
use super::kmeans::{self, KMeans};
use super::scale::Scale;
use super::settings::Settings;
use super::source::Source;
use super::storage::Storage;
use super::summary::{Summary, stands_clear};
use crate::fixed::{Random, at, mul_div, split};

/// What the next step will work on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Stage {
    /// The points' mean and spread.
    Measuring,
    /// The kernel.
    Building,
    /// A product of the kernel with a vector.
    Multiplying,
    /// The rest of an iteration of the eigensolver.
    Solving,
    /// k-means, and what new points need.
    Grouping,
    /// Nothing: the labels are ready.
    Done,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Phase {
    Measure,
    Sample,
    Build,
    Overflowed,
    Start,
    Multiply,
    Iterate,
    Embed,
    Group,
    Settle,
    Finish,
    Done,
}

/// One clustering, from its first step to the labelling of new points.
pub struct Clusterer<'w> {
    settings: Settings,
    pub(super) operator: &'static dyn Operator,
    pub(super) fit: Fit<'w>,
    phase: Phase,
    solver: Solver,
    kmeans: KMeans,
    clusters_found: usize,
}

impl<'w> Clusterer<'w> {
    /// Prepares to cluster `source` in `workspace`, whose contents and alignment do not matter.
    ///
    /// A thresholded kernel gets all of the workspace that the rest leaves. If it turns out to need
    /// more, [`step`](Self::step) says how much.
    pub fn new(
        settings: Settings,
        source: &dyn Source,
        workspace: &'w mut [u8],
    ) -> Result<Self, Error> {
        let (points, dims) = (source.count(), source.dims());
        settings.check(points, dims)?;
        let operator = settings.kernel.operator.ok_or(Error::Setting)?;
        let layout = settings.layout(points, dims);
        let beside_kernel = layout.bytes_beside_kernel();
        let needed = beside_kernel + settings.kernel.bytes(points);
        let thins = matches!(settings.kernel.storage, Storage::Thinned(_));
        if workspace.len() < if thins { beside_kernel } else { needed } {
            return Err(Error::WorkspaceTooSmall { needed });
        }
        let is_graph = settings.kernel.storage.is_graph();
        let spare = Settings::SPARE_BYTES * usize::from(USES_SPARE && !is_graph);
        let fit = Fit {
            layout,
            memory: layout.memory(split(workspace, needed + spare).0),
            centring: Centring::new(settings.centre, is_graph),
            scale: Scale::default(),
            cursor: Cursor::default(),
            random: Random(settings.seed),
            kernel_bytes: 0,
            nonzero_pairs: 0,
        };
        Ok(Self {
            settings,
            operator,
            fit,
            phase: Phase::Measure,
            solver: Solver::new(is_graph, operator.input_bits(&layout)),
            kmeans: KMeans::default(),
            clusters_found: 0,
        })
    }

    /// Does a bounded amount of work, and returns the stage of the next step.
    ///
    /// A step reads 32 points, compares 256 pairs, multiplies about 8 KiB of a kernel (or a strip,
    /// or a whole graph), or passes over the eigenvectors once for each cluster.
    pub fn step(&mut self, source: &mut dyn Source) -> Result<Stage, Error> {
        self.advance(source, None)
    }

    /// [`step`](Self::step), but a product with a packed kernel or a large graph is one step, shared among `workers`.
    pub fn step_with(
        &mut self,
        source: &mut dyn Source,
        workers: &mut dyn Workers,
    ) -> Result<Stage, Error> {
        self.advance(source, Some(workers))
    }

    /// Runs all the steps that are left.
    pub fn run(&mut self, source: &mut dyn Source) -> Result<Summary, Error> {
        while self.step(source)? != Stage::Done {}
        self.summary().ok_or(Error::Unfinished)
    }

    #[inline(never)]
    fn advance(
        &mut self,
        source: &mut dyn Source,
        workers: Option<&mut dyn Workers>,
    ) -> Result<Stage, Error> {
        self.check_source(source)?;
        let (fit, operator, is_graph) = (&mut self.fit, self.operator, self.solver.is_graph);
        let next = match self.phase {
            Phase::Measure => (fit.centring)
                .measure(&fit.layout, &mut fit.memory, &mut fit.cursor, source)
                .then_some(Phase::Sample),
            Phase::Sample => {
                let sampling = self.settings.kernel.sampling;
                sampling
                    .is_none_or(|(sample, number)| sample(fit, source, number))
                    .then_some(Phase::Build)
            }
            Phase::Build => operator.build(fit, source).then(|| {
                let fits = fit.kernel_bytes <= fit.memory.kernel.len();
                if fits {
                    Phase::Start
                } else {
                    Phase::Overflowed
                }
            }),
            Phase::Start => {
                self.solver.start(fit);
                Some(Phase::Multiply)
            }
            Phase::Multiply => operator
                .multiply(fit, source, workers)
                .then_some(Phase::Iterate),
            Phase::Iterate if (self.settings.iterate)(&mut self.solver, fit) => Some(Phase::Embed),
            Phase::Iterate => Some(Phase::Multiply),
            Phase::Embed => {
                // The kernel of identical points holds nothing but the ties' coin flips.
                if fit.centring.has_no_spread() {
                    fit.layout.spectrum(fit.memory.scratch).values.fill(0);
                }
                operator.complete_vectors(fit);
                embedding::scale_axes(fit, is_graph);
                embedding::normalise_points(fit);
                Some(Phase::Group)
            }
            Phase::Group => {
                let (kmeans, confirm) = (&mut self.kmeans, self.settings.confirm);
                (kmeans.step(fit) && confirm.is_none_or(|confirm| confirm(kmeans, fit)))
                    .then_some(Phase::Settle)
            }
            Phase::Settle => operator.settle(fit, source).then_some(Phase::Finish),
            Phase::Finish => assign::prepare(fit, source, operator).then(|| {
                self.clusters_found = kmeans::renumber(fit);
                Phase::Done
            }),
            Phase::Done | Phase::Overflowed => None,
        };
        if let Some(next) = next {
            self.phase = next;
            fit.cursor = Cursor::default();
            if next == Phase::Multiply {
                fit.memory.per_point32.fill(0);
            }
        }
        if self.phase == Phase::Overflowed {
            let needed = self.workspace_bytes();
            return Err(Error::WorkspaceTooSmall { needed });
        }
        Ok(self.stage())
    }

    /// What the next step will work on.
    pub fn stage(&self) -> Stage {
        match self.phase {
            Phase::Measure | Phase::Sample => Stage::Measuring,
            Phase::Build | Phase::Overflowed => Stage::Building,
            Phase::Multiply => Stage::Multiplying,
            Phase::Start | Phase::Iterate => Stage::Solving,
            Phase::Embed | Phase::Group | Phase::Settle | Phase::Finish => Stage::Grouping,
            Phase::Done => Stage::Done,
        }
    }

    /// How many eigenvectors are ready, of at most one more than the clusters: a measure of progress.
    pub fn eigenvectors_found(&self) -> usize {
        self.solver.index
    }

    /// Each point's cluster, numbered from 0 in order of first appearance. Empty until done.
    pub fn labels(&self) -> &[u8] {
        view(self.fit.memory.per_point16)
            .get(..self.done_points())
            .unwrap_or_default()
    }

    /// What the clustering says of itself, once done.
    pub fn summary(&self) -> Option<Summary> {
        let (fit, kernel) = (&self.fit, self.settings.kernel);
        let (values, ..) = fit.layout.results(fit.memory.scratch);
        let (axes, points) = (fit.layout.axes, fit.layout.points);
        (self.phase == Phase::Done).then(|| Summary {
            clusters: self.clusters_found,
            axes,
            converged: !self.solver.gave_up,
            stands_clear: self.clusters_found == fit.layout.clusters
                && stands_clear(values, axes, points, self.solver.is_graph),
            products: self.solver.products,
            kernel_bytes: fit.kernel_bytes,
            workspace_bytes: self.workspace_bytes(),
            nonzero_pairs: fit.nonzero_pairs,
            threshold: fit
                .scale
                .threshold
                .filter(|_| kernel.storage != Storage::Nothing),
        })
    }

    /// The largest eigenvalues of K = f(t) / √p, or of the normalised graph, descending, in 65,536ths:
    /// those of the [axes](Summary::axes), then a rough value of the next, and any more that were
    /// sought to choose the number of clusters. Empty until done.
    pub fn eigenvalues(&self) -> impl Iterator<Item = i64> {
        let (values, ..) = self.fit.layout.results(self.fit.memory.scratch);
        let found = self.done_points().min(self.solver.index);
        let values = values.iter().take(found);
        let unit = self.operator.unit(&self.fit);
        values.map(move |&value| mul_div(value, 1 << 16, unit))
    }

    /// Entry `point` of eigenvector `axis`, scaled by √λ (but for a graph) and so that the farthest
    /// point is about 8,192 from the origin. `None` until done, or beyond the points or the axes.
    pub fn coordinate(&self, point: usize, axis: usize) -> Option<i16> {
        let layout = &self.fit.layout;
        let (_, on_sphere, distances) = layout.results(self.fit.memory.scratch);
        (point < self.done_points() && axis < layout.axes).then(|| {
            let on_sphere = i32::from(at(on_sphere, axis * layout.points + point));
            (on_sphere * i32::from(at(distances, point)) / RADIUS as i32) as i16
        })
    }

    /// The points nearest to `point`, nearest first. Empty until the kernel is built, or if it is not
    /// [`neighbours`](super::Kernel::neighbours).
    ///
    /// Where many points are repeated, a copy has its original in every entry, and an original with
    /// fewer neighbours than entries has itself in the rest.
    pub fn neighbours(&self, point: usize) -> &[u16] {
        if self.solver.is_graph && self.phase >= Phase::Start {
            neighbour_lists(&self.fit)(point)
        } else {
            &[]
        }
    }

    /// Labels point `index` of `new` with no refit, by three passes over `source`, the points that
    /// were clustered. `new` is of the same kind: a sketch, if they were sketches.
    pub fn assign(
        &mut self,
        source: &mut dyn Source,
        new: &mut dyn Source,
        index: usize,
    ) -> Result<Assignment, Error> {
        self.check_source(source)?;
        if self.phase != Phase::Done {
            Err(Error::Unfinished)
        } else if new.dims() != source.dims() {
            Err(Error::Dims)
        } else if index >= new.count() {
            Err(Error::NoSuchPoint)
        } else {
            let kernel = (self.operator, self.solver.is_graph);
            let (fit, clusters) = (&mut self.fit, self.clusters_found);
            Ok(assign::assign(fit, kernel, clusters, source, (new, index)))
        }
    }

    /// The same clustering in `workspace`, which must be the memory that it was in, untouched since.
    /// Between steps that can be nothing, so that the memory's owner can hold the clustering too.
    #[inline(never)]
    pub(crate) fn moved_to<'n>(&self, workspace: &'n mut [u8]) -> Clusterer<'n> {
        let fit = &self.fit;
        Clusterer {
            settings: self.settings,
            operator: self.operator,
            fit: Fit {
                layout: fit.layout,
                memory: fit.layout.memory(workspace),
                centring: fit.centring,
                scale: fit.scale,
                cursor: fit.cursor,
                random: fit.random,
                kernel_bytes: fit.kernel_bytes,
                nonzero_pairs: fit.nonzero_pairs,
            },
            phase: self.phase,
            solver: self.solver,
            kmeans: self.kmeans,
            clusters_found: self.clusters_found,
        }
    }

    fn done_points(&self) -> usize {
        self.fit.layout.points * usize::from(self.phase == Phase::Done)
    }

    fn workspace_bytes(&self) -> usize {
        self.fit.layout.bytes_beside_kernel() + self.fit.kernel_bytes
    }

    fn check_source(&self, source: &dyn Source) -> Result<(), Error> {
        let layout = &self.fit.layout;
        let is_same = (source.count(), source.dims()) == (layout.points, layout.dims);
        is_same.then_some(()).ok_or(Error::SourceChanged)
    }
}
