//! A finished clustering.

use std::sync::Arc;

use self_cell::{MutBorrow, self_cell};
use sneq_input::{Message, message};
use sneq_runtime::cluster::{Assignment, Clusterer, Points, Summary};

use super::kernels::KernelChoice;
use super::points::PointSet;
use super::scaled::Scaled;
use crate::error::Result;
use crate::progress::Progress;

self_cell!(
    /// A clusterer with its workspace.
    pub(super) struct OwnedClusterer {
        owner: MutBorrow<Vec<u8>>,
        #[covariant]
        dependent: Clusterer,
    }
);

/// A finished clustering, which can label new points.
pub struct Clustering {
    /// The kernel that was used.
    pub kernel: KernelChoice,
    /// Why that one, if it is not as the options named it.
    pub reason: Option<String>,
    /// What the runtime says of it.
    pub summary: Summary,
    /// All the RAM that a device needs: the runtime's workspace, and any sketches or buffer.
    pub ram_bytes: usize,
    /// The neighbour graph's separate parts, if it was built, whichever kernel was then used.
    pub(crate) pieces: Option<usize>,
    pub(super) clusters_wanted: usize,
    pub(super) points: Arc<Scaled>,
    pub(super) clusterer: OwnedClusterer,
}

impl Clustering {
    /// Each point's cluster, numbered from 0 in order of first appearance.
    pub fn labels(&self) -> &[u8] {
        self.clusterer.borrow_dependent().labels()
    }

    /// The number of points in each cluster.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.summary.clusters];
        for &label in self.labels() {
            sizes[usize::from(label)] += 1;
        }
        sizes
    }

    /// The share of the kernel's entries off the diagonal that are not zero.
    pub fn density(&self) -> f64 {
        let count = self.points.count as f64;
        self.summary.nonzero_pairs as f64 / (count * (count - 1.0) / 2.0)
    }

    /// Descending, on the scale of K = f(t) / √p. The last, or the last few, lie beyond those that were used.
    pub fn eigenvalues(&self) -> Vec<f64> {
        let values = self.clusterer.borrow_dependent().eigenvalues();
        values.map(|value| value as f64 / 65_536.0).collect()
    }

    /// Each point's place, from −1 to 1, along one of the eigenvectors that were used.
    pub fn axis(&self, axis: usize) -> Vec<f64> {
        let place = |point| self.clusterer.borrow_dependent().coordinate(point, axis);
        (0..)
            .map_while(place)
            .map(|x| f64::from(x) / 8192.0)
            .collect()
    }

    /// Labels `new` points, which are in the units of the clustered ones, with no refit.
    pub fn assign(&mut self, new: &PointSet, progress: Progress<'_>) -> Result<Vec<Assignment>> {
        let (values, dims) = self.points.compared();
        let integers = self.points.alike(new, progress)?;
        let out_of_range = self.points.scaling.out_of_range(new);
        let (old, new) = (
            &mut Points::new(values, dims),
            &mut Points::new(&integers, dims),
        );
        self.clusterer.with_dependent_mut(|_, clusterer| {
            let assign = |(index, &is_out): (usize, &bool)| {
                progress.step("new points", index + 1, out_of_range.len())?;
                let mut assignment = clusterer.assign(old, new, index)?;
                assignment.confidence *= u8::from(!is_out);
                Ok(assignment)
            };
            out_of_range.iter().enumerate().map(assign).collect()
        })
    }

    /// The most specific reason to doubt the labels, if there is one.
    pub fn doubt(&self) -> Option<Message> {
        let summary = &self.summary;
        let is_chosen = self.clusters_wanted == 0;
        let wanted = if is_chosen {
            summary.clusters
        } else {
            self.clusters_wanted
        };
        let found = match summary.clusters {
            1 => format!("found only 1 cluster of the {wanted} asked for"),
            found => format!("found only {found} clusters of the {wanted} asked for"),
        };
        Some(if summary.clusters < wanted && summary.nonzero_pairs == 0 {
            message!("{found}: no inner product passes the cut"; "lower <threshold>, unless the points are identical")
        } else if summary.clusters < wanted {
            message!(
                "{found}: the other points are identical to these, or too alike for this kernel"
            )
        } else if let Some(pieces) = self.pieces.filter(|&pieces| pieces > wanted) {
            message!(
                "the points fall into {pieces} separate groups, with no neighbours in common, so some share a cluster";
                "try <clusters> "
            )
            .followed_by(pieces.to_string())
        } else if !summary.converged {
            message!("the eigenvectors did not converge, so the labels are rough"; "try another kernel or number of clusters")
        } else if !summary.stands_clear && !is_chosen {
            message!(
                "the eigenvalues used do not stand clear of the next: the points may hold more or fewer \
                 than {wanted} groups, or only noise"
            )
        } else {
            return None;
        })
    }
}
