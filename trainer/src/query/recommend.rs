//! The best nodes for a node, a history or a vector.

use rayon::prelude::*;
use sneq_input::message;
use sneq_runtime::retrieve::{Hit, Query, Retriever, Variety};

use super::answers::note_missing_users;
use super::askers::Asker;
use super::batch::top_k_of_each;
use super::limits::Limits;
use super::lists::NodeList;
use super::options::{Queries, Reason, RecommendOptions, Recommendation, Recommendations};
use crate::error::{Result, require};
use crate::model_file::ModelFile;
use crate::names::Side;
use crate::progress::Progress;

/// About as many answers as are held in memory at once.
const ANSWERS_AT_ONCE: usize = 1 << 16;

impl ModelFile {
    /// The best `k` nodes for one node or user.
    pub fn recommend_for(&self, name: &str, k: usize) -> Result<Vec<Recommendation>> {
        self.one_list(Queries::Each(NodeList::of([name])), k)
    }

    /// The best `k` nodes for a history of nodes or items, oldest first. With none, they are the popular ones.
    pub fn recommend_like(&self, history: &[&str], k: usize) -> Result<Vec<Recommendation>> {
        self.one_list(Queries::Like(NodeList::of(history.iter().copied())), k)
    }

    fn one_list(&self, query: Queries, k: usize) -> Result<Vec<Recommendation>> {
        let mut lists = self.recommend(&query, &RecommendOptions::top(k), Progress::SILENT)?;
        Ok(lists.next().expect("one query has one list")?.best)
    }

    /// Each query's list, in order. Every name is checked first; the lists are then worked out on every core, a
    /// batch at a time as they are taken. Stop at the first error, such as `progress` cancelling.
    pub fn recommend<'a>(
        &'a self,
        queries: &Queries,
        options: &RecommendOptions,
        progress: Progress<'a>,
    ) -> Result<Box<dyn Iterator<Item = Result<Recommendations>> + Send + 'a>> {
        let (model, directory) = (self.view(), self.directory());
        let variety = Variety::percent(options.check(queries)?);
        require!(!options.titles || directory.has_display_names(), Model,
            "{self} has no titles"; "give <name_column> when you train or pack it");
        let is_each = matches!(queries, Queries::Each(_));
        let names_askers = is_each && !matches!(queries, Queries::Each(NodeList::All));
        if names_askers || options.exclude.is_some() {
            note_missing_users(model, progress);
        }
        let askers = queries.find(self, progress)?;
        let find = |name: &String| directory.find(Side::Target, name);
        let dislikes = options
            .dislikes
            .iter()
            .map(find)
            .collect::<Result<Vec<_>>>()?;
        let lister = Lister {
            model: self,
            limits: Limits::new(self, options, &dislikes, progress)?,
            dislikes,
            variety,
            k: options.k,
            visit: options.visit,
            explains: options.explain,
            has_titles: options.titles,
        };
        let lists_own = model.edges().is_none() && options.exclude.is_none() && !options.allow_seen;
        if is_each && directory.is_bipartite() && lists_own {
            progress.note(message!("users' own items are listed too"; "<exclude> with their ratings hides them"));
        }
        let batch = ANSWERS_AT_ONCE / variety.pool(options.k).max(1);
        let batch = batch.max(16 * rayon::current_num_threads());
        let batches = (0..askers.len()).step_by(batch).map(move |start| {
            let end = askers.len().min(start + batch);
            let lists = lister.lists(&askers[start..end])?;
            progress.step("recommending", end, askers.len())?;
            Ok(lists.into_iter().map(Ok).collect())
        });
        let or_error = |lists: Result<_>| lists.unwrap_or_else(|error| vec![Err(error)]);
        Ok(Box::new(batches.flat_map(or_error)))
    }
}

/// What all the lists of one call have in common.
struct Lister<'a> {
    model: &'a ModelFile,
    limits: Limits,
    dislikes: Vec<u32>,
    variety: Variety,
    k: usize,
    visit: Option<f64>,
    explains: bool,
    has_titles: bool,
}

impl Lister<'_> {
    fn lists(&self, askers: &[Asker]) -> Result<Vec<Recommendations>> {
        let directory = self.model.directory();
        let tastes = Vec::from_iter(askers.iter().map(|asker| asker.taste(&self.dislikes)));
        let queries = Vec::from_iter(
            askers
                .iter()
                .zip(&tastes)
                .map(|(asker, taste)| asker.query(taste)),
        );
        let hidden = Vec::from_iter(
            askers
                .iter()
                .map(|asker| self.limits.hidden_from(asker, directory)),
        );
        let pools = top_k_of_each(
            self.model,
            self.visit,
            &queries,
            self.variety.pool(self.k),
            |place| self.limits.filter(&hidden[place]),
        )?;
        let asked = pools.into_par_iter().zip(askers).zip(queries);
        let lists = asked.map_init(
            self.model.recommenders(askers.len()),
            |recommender, ((mut pool, asker), query)| {
                let retriever = &mut recommender.retriever();
                let picks = retriever.diversify(&mut pool, self.k, self.variety).iter();
                Ok(Recommendations {
                    query: asker.name(directory),
                    best: (picks.map(|&hit| self.named(retriever, query, hit)))
                        .collect::<Result<_>>()?,
                })
            },
        );
        lists.collect()
    }

    fn named(
        &self,
        retriever: &mut Retriever<'_>,
        query: Query<'_>,
        hit: Hit,
    ) -> Result<Recommendation> {
        let directory = self.model.directory();
        let title = |node| match self.has_titles {
            true => directory.display_name(node),
            false => String::new(),
        };
        let because = self.explains.then(|| retriever.explain(query, hit.node));
        Ok(Recommendation {
            node: hit.node,
            name: directory.name(hit.node),
            score: hit.score,
            title: title(hit.node),
            because: because.transpose()?.flatten().map(|node| Reason {
                node,
                name: directory.name(node),
                title: title(node),
            }),
        })
    }
}
