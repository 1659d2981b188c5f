//! The runtime's queries, with the memory they need.

use sneq_formats::model::Model;
use sneq_runtime::retrieve::{Hit, Hubs, Retriever, Scan};
#[cfg(feature = "train")]
use {
    crate::error::Result,
    sneq_runtime::retrieve::{Filter, Query},
};

/// No longer history is sure to fit the integers that weigh it by age.
pub(crate) const LONGEST_HISTORY: usize = 30_000;

/// A model and a workspace for it. Make one a thread.
pub(crate) struct Recommender<'a> {
    model: &'a Model<'a>,
    hubs: Option<&'a Hubs<'a>>,
    workspace: Vec<u8>,
}

impl<'a> Recommender<'a> {
    pub fn new(model: &'a Model<'a>) -> Self {
        Recommender {
            model,
            hubs: None,
            workspace: vec![0; Scan::Fast.workspace_bytes(model)],
        }
    }

    pub fn with_hubs(self, hubs: Option<&'a Hubs<'a>>) -> Self {
        Recommender { hubs, ..self }
    }

    /// For pair scores and classes.
    pub fn retriever(&mut self) -> Retriever<'_> {
        let retriever = Retriever::new(self.model, Scan::Fast, &mut self.workspace)
            .expect("the workspace was sized for the model");
        self.hubs.into_iter().fold(retriever, Retriever::with_hubs)
    }

    /// The best `k` answers, or as many as exist.
    #[cfg(feature = "train")]
    pub fn top_k(&mut self, query: Query<'_>, filter: &Filter<'_>, k: usize) -> Result<Vec<Hit>> {
        let mut hits = room_for(self.model, k);
        Ok(self.retriever().top_k(query, filter, &mut hits)?.to_vec())
    }
}

pub(crate) fn room_for(model: &Model<'_>, k: usize) -> Vec<Hit> {
    vec![Hit::default(); k.min(model.candidates().len())]
}
