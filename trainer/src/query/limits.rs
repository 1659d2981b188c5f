//! What the lists may hold, by index.

use sneq_input::{Sparse, SparseRows, file_name};
use sneq_runtime::retrieve::Filter;

use super::askers::Asker;
use super::lists::NodeList;
use super::options::RecommendOptions;
use crate::error::{Result, require};
use crate::model_file::ModelFile;
use crate::names::{Directory, Side};
use crate::progress::Progress;

pub(super) struct Limits {
    /// A row of hidden nodes for each node.
    hidden: Option<Sparse>,
    only: Option<Vec<u32>>,
    allows: Box<dyn Fn(u32) -> bool + Send + Sync>,
    allow_seen: bool,
}

impl Limits {
    pub fn new(
        model: &ModelFile,
        options: &RecommendOptions,
        dislikes: &[u32],
        progress: Progress<'_>,
    ) -> Result<Self> {
        let (directory, nodes) = (model.directory(), model.view().nodes() as usize);
        let (mut hidden, mut only) = (None, None);
        if let Some(pairs) = &options.exclude {
            let found = pairs.find(directory, progress)?;
            found.warn(progress);
            let count = if model.is_directed() { 1 } else { 2 };
            let ways = |&[a, b]: &[u32; 2]| [(a, b, 1.0), (b, a, 1.0)].into_iter().take(count);
            let entries = Vec::from_iter(found.nodes.as_chunks().0.iter().flat_map(ways));
            hidden = Some(Sparse::from_entries(nodes, nodes, entries, f32::max));
        }
        let find = |list: &NodeList| {
            let found = list.find(directory, Side::Target, progress)?;
            found.warn(progress);
            Result::<_>::Ok(found)
        };
        if let Some(list) = &options.only {
            let mut found = find(list)?;
            let list = match list {
                NodeList::File(file) => file_name(&file.path),
                _ => "the list".to_owned(),
            };
            require!(!found.nodes.is_empty() || found.unknown == 0, UnknownName,
                "{list} names nothing that the model can recommend"; "check that it lists one id a line");
            found.nodes.sort_unstable();
            found.nodes.dedup();
            only = Some(found.nodes);
        }
        let without = options.without.as_ref().map(find).transpose()?;
        let mut is_denied = Vec::new();
        for &node in without
            .iter()
            .flat_map(|found| &found.nodes)
            .chain(dislikes)
        {
            is_denied.resize(nodes, false);
            is_denied[node as usize] = true;
        }
        Ok(Limits {
            hidden,
            only,
            allows: Box::new(move |node| is_denied.get(node as usize) != Some(&true)),
            allow_seen: options.allow_seen,
        })
    }

    /// The partners of the query's nodes among the hidden pairs, and those of the user whose history it is.
    pub fn hidden_from(&self, asker: &Asker, directory: &Directory<'_>) -> Vec<u32> {
        let Some(hidden) = &self.hidden else {
            return Vec::new();
        };
        let (user, members) = match asker {
            Asker::Node(node) => (Some(*node), &[][..]),
            Asker::Vector(..) => (None, &[][..]),
            Asker::History(name, members) => {
                let name = name.as_ref().filter(|_| directory.is_bipartite());
                (
                    name.and_then(|name| directory.get(Side::Source, name)),
                    &members[..],
                )
            }
        };
        let partners = |&node: &u32| hidden.columns(node as usize);
        user.iter()
            .chain(members)
            .flat_map(partners)
            .copied()
            .collect()
    }

    pub fn filter<'f>(&'f self, hidden: &'f [u32]) -> Filter<'f> {
        let filter = Filter::default().except(hidden).allow_seen(self.allow_seen);
        let filter = filter.matching(&*self.allows);
        self.only.as_ref().map_or(filter, |only| filter.only(only))
    }
}
