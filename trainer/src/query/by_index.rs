//! Lists by index, for callers that keep their own arrays of names.

use sneq_runtime::retrieve::{Filter, Hit, Query};

use super::batch::top_k_of_each;
use crate::error::Result;
use crate::model_file::ModelFile;
use crate::progress::Progress;

impl ModelFile {
    /// The list that [`recommend`](Self::recommend) gives each of `nodes`, with no name looked up.
    pub fn top_k(&self, nodes: &[u32], k: usize, progress: Progress<'_>) -> Result<Vec<Vec<Hit>>> {
        let mut lists = Vec::with_capacity(nodes.len());
        for batch in nodes.chunks(1024 * rayon::current_num_threads()) {
            let queries = Vec::from_iter(batch.iter().copied().map(Query::Node));
            lists.extend(top_k_of_each(self, None, &queries, k, |_| {
                Filter::default()
            })?);
            progress.step("recommending", lists.len(), nodes.len())?;
        }
        Ok(lists)
    }
}
