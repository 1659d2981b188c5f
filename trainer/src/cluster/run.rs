//! One clustering with one kernel, through the runtime.

use std::sync::Arc;

use self_cell::MutBorrow;
use sneq_runtime::cluster::{Clusterer, Error, Source, Stage};

use super::clustering::{Clustering, OwnedClusterer};
use super::fast::{FastPoints, Threads};
use super::graph::NeighbourGraph;
use super::kernels::{Family, KernelChoice};
use super::options::ClusterOptions;
use super::scaled::Scaled;
use crate::error::{Result, require};
use crate::progress::Progress;

/// Most of the runtime's steps take microseconds.
const STEPS_A_REPORT: usize = 16;

/// What every kernel tried on the same points shares.
pub(super) struct Runner<'a> {
    pub options: &'a ClusterOptions,
    pub points: &'a Arc<Scaled>,
    pub source: FastPoints<'a>,
    pub progress: Progress<'a>,
    /// Once a kernel of neighbours has been built.
    pub graph: Option<NeighbourGraph>,
}

impl Runner<'_> {
    /// All the RAM for `kernel`, if one that thins is left `capacity` bytes.
    pub fn ram_bytes(&self, kernel: KernelChoice, capacity: usize) -> usize {
        (self.options.settings(kernel, self.points.count))
            .workspace_bytes_with(self.points.count, self.source.dims(), capacity)
            .saturating_add(self.points.source_bytes)
    }

    pub fn run(&mut self, kernel: KernelChoice) -> Result<Clustering> {
        let built = self.build(kernel)?;
        self.solve(kernel, built)
    }

    pub fn build(&mut self, kernel: KernelChoice) -> Result<OwnedClusterer> {
        let (count, limit) = (self.points.count, kernel.runtime().max_points());
        require!(
            count <= limit,
            DoesNotFit, "the {kernel} kernel takes at most {limit} points and there are {count}";
            "cluster a sample and label the rest with <assign>"
        );
        let settings = self.options.settings(kernel, count);
        let bytes = settings.workspace_bytes(count, self.source.dims());
        // Zeroed memory costs nothing until it is used, but asking for too much would abort.
        let is_there = Vec::<u8>::new().try_reserve_exact(bytes).is_ok();
        require!(is_there, DoesNotFit, "cannot get {bytes} bytes for the {kernel} kernel"; "choose a smaller one");
        let mut built = OwnedClusterer::try_new(MutBorrow::new(vec![0; bytes]), |workspace| {
            Clusterer::new(settings, &self.source, workspace.borrow_mut())
        })?;
        self.source.points_compared = 0;
        built.with_dependent_mut(|_, clusterer| self.advance(clusterer, Stage::Solving))?;
        if kernel.family == Family::Neighbours {
            self.graph = Some(NeighbourGraph::of(built.borrow_dependent(), count));
        }
        Ok(built)
    }

    pub fn solve(
        &mut self,
        kernel: KernelChoice,
        mut clusterer: OwnedClusterer,
    ) -> Result<Clustering> {
        clusterer.with_dependent_mut(|_, clusterer| self.advance(clusterer, Stage::Done))?;
        let summary = (clusterer.borrow_dependent().summary()).ok_or(Error::Unfinished)?;
        Ok(Clustering {
            kernel,
            reason: None,
            summary,
            ram_bytes: summary.workspace_bytes + self.points.source_bytes,
            pieces: self.graph.as_ref().map(NeighbourGraph::pieces),
            clusters_wanted: self.options.clusters.into(),
            points: self.points.clone(),
            clusterer,
        })
    }

    fn advance(&mut self, clusterer: &mut Clusterer<'_>, until: Stage) -> Result<()> {
        let (count, clusters) = (self.points.count, self.options.clusters);
        let vectors = (clusters != ClusterOptions::AUTO).then_some(usize::from(clusters) + 1);
        while clusterer.stage() != until {
            // The work on a kernel grows with the square of the points.
            let percent = 100 * self.source.points_compared.pow(2) / count.pow(2);
            let (stage, done, total) = match until {
                Stage::Done => ("eigenvectors", clusterer.eigenvectors_found(), vectors),
                _ => ("kernel", percent, Some(100)),
            };
            self.progress.step(stage, done, total)?;
            for _ in 0..STEPS_A_REPORT {
                if clusterer.step_with(&mut self.source, &mut Threads)? == until {
                    break;
                }
            }
        }
        Ok(())
    }
}
