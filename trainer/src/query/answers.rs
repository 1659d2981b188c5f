//! Scores of pairs, classes of nodes, and what a model holds.

use rayon::prelude::*;
use sneq_formats::model::{Links, Model};
use sneq_input::message;
use sneq_runtime::retrieve::{self, Query, Retriever, Scan};

use super::lists::{NodeList, PairList};
use crate::error::{Result, fail};
use crate::model_file::ModelFile;
use crate::names::Side;
use crate::progress::Progress;

/// The pairs or nodes between two reports of progress.
const BATCH: usize = 1 << 16;

impl ModelFile {
    /// Each pair's indices, and the score that [`recommend`](Self::recommend) would give it.
    pub fn score(&self, pairs: &PairList, progress: Progress<'_>) -> Result<Vec<([u32; 2], i64)>> {
        note_missing_users(self.view(), progress);
        let pairs = pairs.find(self.directory(), progress)?.all()?;
        self.answer(
            "scoring",
            pairs.as_chunks().0,
            progress,
            |retriever, [a, b]| Ok(([a, b], retriever.score(Query::Node(a), b)?)),
        )
    }

    /// Each node's index, and the name of its best class. In a model with users, the nodes are items.
    pub fn classify(&self, nodes: &NodeList, progress: Progress<'_>) -> Result<Vec<(u32, String)>> {
        let Some(classes) = self.view().classes() else {
            fail!(Model, "{self} has no classes"; "train it with <labels>");
        };
        let labels = Vec::from_iter(classes.names().iter());
        let directory = self.directory();
        let nodes = nodes.find(directory, Side::Target, progress)?.all()?;
        self.answer("classifying", &nodes, progress, |retriever, node| {
            Ok((node, labels[retriever.classify(node)? as usize].to_string()))
        })
    }

    fn answer<Q: Copy + Sync, A: Send>(
        &self,
        stage: &'static str,
        questions: &[Q],
        progress: Progress<'_>,
        answer: impl Fn(&mut Retriever<'_>, Q) -> Result<A, retrieve::Error> + Sync,
    ) -> Result<Vec<A>> {
        let mut answers = Vec::with_capacity(questions.len());
        for batch in questions.chunks(BATCH) {
            let batch = batch.par_iter().map_init(
                self.recommenders(questions.len()),
                |recommender, &question| answer(&mut recommender.retriever(), question),
            );
            answers.extend(batch.collect::<Result<Vec<_>, _>>()?);
            progress.step(stage, answers.len(), questions.len())?;
        }
        Ok(answers)
    }

    /// The number of nodes that are never recommended, having been removed or left out of the data.
    pub fn gone(&self) -> usize {
        let model = self.view();
        model
            .candidates()
            .filter(|&node| model.is_gone(node))
            .count()
    }

    /// Whether it was trained on a directed graph, and so ranks what a node may point to.
    pub fn is_directed(&self) -> bool {
        // Only users have histories, so any other turn is a direction.
        let model = self.view();
        model.order().is_some() && model.candidates().start == 0 && !model.is_items_only()
    }

    /// Whether it was trained on histories in order of time.
    pub(crate) fn is_ordered(&self) -> bool {
        self.view().order().is_some() && !self.is_directed()
    }

    /// The model's counts and sizes, under the names that `sneq inspect` prints.
    pub fn describe(&self) -> Vec<(String, usize)> {
        let model = self.view();
        let (shape, classes) = (model.shape(), model.classes());
        let counts = [
            ("nodes", model.nodes() as usize),
            ("users", model.candidates().start as usize),
            ("items_only", usize::from(model.is_items_only())),
            ("classes", classes.map_or(0, |all| all.count() as usize)),
            ("code_bits", shape.code_bits()),
            ("codebooks", shape.codebooks()),
            ("words", shape.words()),
            ("dims", shape.dims()),
            ("workspace_bytes", Scan::Fast.workspace_bytes(model)),
            ("small_workspace_bytes", Scan::Small.workspace_bytes(model)),
            ("file_bytes", model.as_bytes().len()),
        ];
        let mut counts = Vec::from(counts.map(|(name, count)| (name.to_owned(), count)));
        if model.ranks_by_means() {
            let of = |links: Links<'_>| (0..model.nodes()).map(|node| links.of(node).len()).sum();
            counts.push(("ordered".to_owned(), self.is_ordered().into()));
            counts.push(("links".to_owned(), model.links().map_or(0, of)));
        }
        counts.extend(self.is_directed().then(|| ("directed".to_owned(), 1)));
        if self.gone() > 0 {
            counts.push(("gone".to_owned(), self.gone()));
        }
        model.for_each_section(|section| {
            let name = format!("{}_section_bytes", section.name.escape_ascii());
            counts.push((name, section.bytes.len()));
        });
        counts
    }
}

/// Users' ids often overlap with items', and would be taken for them.
pub(super) fn note_missing_users(model: &Model<'_>, progress: Progress<'_>) {
    if model.is_items_only() {
        progress.note(message!(
            "this model has no users, so every id is read as an item's";
            "to ask for a user, give their items to `recommend <like>`"
        ));
    }
}
