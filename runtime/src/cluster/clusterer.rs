//! The stages of a clustering, in order.

use super::Error;
use super::assign::{self, Assignment};
use super::centring::{self, Centring};
use super::eigen::Solver;
use super::embedding::{self, RADIUS};
use super::job::{Cursor, Job};
use super::kernel::{Form, Workers, neighbour_lists};
use super::kmeans::{self, KMeans};
use super::scale::Scale;
use super::settings::{Settings, Storage};
use super::source::Source;
use super::summary::{Summary, stands_clear};
use super::workspace::{Layout, view};
use crate::fixed::{Random, at, mul_div, split};

/// What the next step will work on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    Finish,
    Done,
}

/// One clustering, from its first step to the labelling of new points.
pub struct Clusterer<'w> {
    settings: Settings,
    pub(super) form: &'static dyn Form,
    pub(super) job: Job<'w>,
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
        let form = settings.kernel.form.ok_or(Error::Setting)?;
        let layout = Layout::new(settings, points, dims);
        let beside_kernel = layout.bytes_beside_kernel();
        let needed = beside_kernel + settings.kernel.bytes(points);
        let thins = matches!(settings.kernel.storage, Storage::Thinned(_));
        if workspace.len() < if thins { beside_kernel } else { needed } {
            return Err(Error::WorkspaceTooSmall { needed });
        }
        let is_graph = settings.kernel.storage == Storage::Neighbours;
        let job = Job {
            layout,
            memory: layout.memory(split(workspace, needed).0),
            centring: Centring::new(settings.centre, is_graph),
            scale: Scale::default(),
            cursor: Cursor::default(),
            random: Random(settings.seed),
            kernel_bytes: 0,
            nonzero_pairs: 0,
        };
        Ok(Self {
            settings,
            form,
            job,
            phase: Phase::Measure,
            solver: Solver::new(is_graph, form.input_bits(&layout)),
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

    /// [`step`](Self::step), but a product with a packed kernel is one step, shared among `workers`.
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
        let (job, form, is_graph) = (&mut self.job, self.form, self.solver.crowded);
        let next = match self.phase {
            Phase::Measure => centring::measure(job, source).then_some(Phase::Sample),
            Phase::Sample => {
                let sampling = self.settings.kernel.sampling;
                sampling
                    .is_none_or(|(sample, number)| sample(job, source, number))
                    .then_some(Phase::Build)
            }
            Phase::Build => form.build(job, source).then(|| {
                let fits = job.kernel_bytes <= job.memory.kernel.len();
                if fits {
                    Phase::Start
                } else {
                    Phase::Overflowed
                }
            }),
            Phase::Start => {
                self.solver.start(job);
                Some(Phase::Multiply)
            }
            Phase::Multiply => form
                .multiply(job, source, workers)
                .then_some(Phase::Iterate),
            Phase::Iterate if self.solver.iterate(job) => Some(Phase::Embed),
            Phase::Iterate => Some(Phase::Multiply),
            Phase::Embed => {
                // The kernel of identical points holds nothing but the ties' coin flips.
                if job.centring.has_no_spread() {
                    job.layout.spectrum(job.memory.scratch).values.fill(0);
                }
                embedding::scale_axes(job, is_graph);
                embedding::normalise_points(job);
                Some(Phase::Group)
            }
            Phase::Group => self.kmeans.step(job).then_some(Phase::Finish),
            Phase::Finish => assign::prepare(job, source, form).then(|| {
                self.clusters_found = kmeans::renumber(job);
                Phase::Done
            }),
            Phase::Done | Phase::Overflowed => None,
        };
        if let Some(next) = next {
            self.phase = next;
            job.cursor = Cursor::default();
            if next == Phase::Multiply {
                job.memory.wide.fill(0);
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
            Phase::Embed | Phase::Group | Phase::Finish => Stage::Grouping,
            Phase::Done => Stage::Done,
        }
    }

    /// How many eigenvectors are ready, of at most one more than the clusters: a measure of progress.
    pub fn eigenvectors_found(&self) -> usize {
        self.solver.index
    }

    /// Each point's cluster, numbered from 0 in order of first appearance. Empty until done.
    pub fn labels(&self) -> &[u8] {
        view(self.job.memory.short)
            .get(..self.done_points())
            .unwrap_or_default()
    }

    /// What the clustering says of itself, once done.
    pub fn summary(&self) -> Option<Summary> {
        let (job, kernel) = (&self.job, self.settings.kernel);
        let (values, ..) = job.layout.results(job.memory.scratch);
        let (axes, points) = (job.layout.axes, job.layout.points);
        (self.phase == Phase::Done).then(|| Summary {
            clusters: self.clusters_found,
            axes,
            converged: !self.solver.gave_up,
            stands_clear: self.clusters_found == job.layout.clusters
                && stands_clear(values, axes, points, self.solver.crowded),
            products: self.solver.products,
            kernel_bytes: job.kernel_bytes,
            workspace_bytes: self.workspace_bytes(),
            nonzero_pairs: job.nonzero_pairs,
            threshold: job
                .scale
                .threshold
                .filter(|_| kernel.storage != Storage::Nothing),
        })
    }

    /// The largest eigenvalues of K = f(t) / √p, or of the normalised graph, descending, in 65,536ths:
    /// those of the [axes](Summary::axes), then a rough value of the next. Empty until done.
    pub fn eigenvalues(&self) -> impl Iterator<Item = i64> {
        let (values, ..) = self.job.layout.results(self.job.memory.scratch);
        let (values, unit) = (
            values.iter().take(self.done_points()),
            self.form.unit(&self.job),
        );
        values.map(move |&value| mul_div(value, 1 << 16, unit))
    }

    /// Entry `point` of eigenvector `axis`, scaled by √λ (but for a graph) and so that the farthest
    /// point is about 8,192 from the origin. `None` until done, or beyond the points or the axes.
    pub fn coordinate(&self, point: usize, axis: usize) -> Option<i16> {
        let layout = &self.job.layout;
        let (_, on_sphere, distances) = layout.results(self.job.memory.scratch);
        (point < self.done_points() && axis < layout.axes).then(|| {
            let on_sphere = i32::from(at(on_sphere, axis * layout.points + point));
            (on_sphere * i32::from(at(distances, point)) / RADIUS as i32) as i16
        })
    }

    /// The points nearest to `point`, nearest first. Empty until the kernel is built, or if it is not
    /// [`neighbours`](super::Kernel::neighbours).
    pub fn neighbours(&self, point: usize) -> &[u16] {
        if self.solver.crowded && self.phase >= Phase::Start {
            neighbour_lists(&self.job)(point)
        } else {
            &[]
        }
    }

    /// Labels point `index` of `new` with no refit, by two passes over `source`, the points that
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
            let (job, clusters) = (&mut self.job, self.clusters_found);
            Ok(assign::assign(
                job,
                (self.form, self.solver.crowded),
                clusters,
                source,
                (new, index),
            ))
        }
    }

    fn done_points(&self) -> usize {
        self.job.layout.points * usize::from(self.phase == Phase::Done)
    }

    fn workspace_bytes(&self) -> usize {
        self.job.layout.bytes_beside_kernel() + self.job.kernel_bytes
    }

    fn check_source(&self, source: &dyn Source) -> Result<(), Error> {
        let layout = &self.job.layout;
        let is_same = (source.count(), source.dims()) == (layout.points, layout.dims);
        if is_same {
            Ok(())
        } else {
            Err(Error::SourceChanged)
        }
    }
}
