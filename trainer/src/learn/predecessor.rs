//! Training again: the new model keeps the old one's indices, and starts from its vectors.

use std::collections::HashMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use sneq_formats::model::{Gone, Link, ModelParts};
use sneq_input::{Dataset, counted, listed, message, quoted};

use super::embedding::FloatModel;
use super::quantise::{self, AdditiveCodes, Targets};
use super::ridge;
use crate::catalogue;
use crate::error::{Result, require};
use crate::math::dense::Matrix;
use crate::model_file::ModelFile;
use crate::progress::Progress;

/// The model that a new one follows: see [`Settings::from`](super::Settings::from).
#[derive(Clone)]
pub struct Predecessor(Arc<OldModel>);

struct OldModel {
    shown: String,
    is_directed: bool,
    parts: ModelParts,
    names: Vec<String>,
    /// The index of each user's name, and of each other node's.
    places: [HashMap<String, u32>; 2],
}

impl fmt::Debug for Predecessor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Predecessor({})", self.0.shown)
    }
}

impl Hash for Predecessor {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.0.parts.words, &self.0.parts.codes, &self.0.names).hash(hasher);
    }
}

/// For each node of a successor, the node of the trained model that it is, unless the data no longer has it.
pub(super) type Sources = Vec<Option<u32>>;

impl Predecessor {
    /// A model whose names were left out is an [`Error::Model`](crate::Error::Model).
    pub fn new(model: &ModelFile) -> Result<Self> {
        let mut parts = model.editable()?;
        (parts.edges, parts.links) = (None, None);
        let (names, mut places) = (catalogue::names(&parts), <[HashMap<_, _>; 2]>::default());
        for (node, name) in (0..).zip(&names) {
            places[usize::from(node >= parts.users)].insert(name.clone(), node);
        }
        let shown = model.to_string();
        Ok(Predecessor(Arc::new(OldModel {
            shown,
            is_directed: model.is_directed(),
            parts,
            names,
            places,
        })))
    }

    fn place(&self, is_user: bool, name: &str) -> Option<u32> {
        self.0.places[usize::from(!is_user)].get(name).copied()
    }

    /// The number of nodes of a successor that is trained on these `items`.
    pub(super) fn nodes_with(&self, items: &[String]) -> usize {
        let new = items
            .iter()
            .filter(|name| self.place(false, name).is_none());
        self.0.names.len() + new.count()
    }

    /// Checks that a model of `dataset`, with or without its users, can follow this one.
    pub(super) fn check(&self, dataset: &Dataset, items_only: bool) -> Result<()> {
        let (old, shown) = (&self.0.parts, &self.0.shown);
        let keeps_users = dataset.users.is_some() && !items_only;
        require!(old.users == 0 || keeps_users, Settings,
            "{shown} has users before its items, and the new model would have none"; "give <bipartite>, and drop <items_only>");
        require!(old.users > 0 || !keeps_users, Settings,
            "{shown} has no users, and the new model's would move its items"; "add <items_only>");
        require!(!old.is_items_only || items_only, Settings,
            "{shown} holds the items of a graph of users and items"; "add <bipartite> and <items_only>");
        let items = &dataset.names[dataset.users.unwrap_or(0)..];
        let examples = |names: &[String]| listed(names.iter().take(3).map(|name| quoted(name)));
        require!(self.nodes_with(items) < self.0.names.len() + items.len(), Settings,
            "{shown} has none of the data's ids: it has {}, and the data {}", examples(&self.0.names[old.users as usize..]), examples(items);
            "name the model that was trained on this catalogue, or drop <from>");
        Ok(())
    }

    /// Warns if a model of `dataset` would lose this one's directions.
    pub(super) fn note_lost_direction(&self, dataset: &Dataset, progress: Progress) {
        if self.0.is_directed && dataset.arcs.is_none() {
            progress.warn(message!("{} is directed, and the new model is not", self.0.shown; "add <directed> to keep that"));
        }
    }

    /// Gives each node of `dataset` that the old model has its old vector, or as much of it as fits.
    pub(super) fn lend_vectors(&self, dataset: &Dataset, vectors: &mut Matrix) {
        let old = AdditiveCodes::of_model(&self.0.parts).floats(0).vectors;
        let shared = old.width().min(vectors.width());
        for (node, name) in dataset.names.iter().enumerate() {
            if let Some(place) = self.place(Some(node) < dataset.users, name) {
                vectors.row_mut(node)[..shared].copy_from_slice(&old.row(place as usize)[..shared]);
            }
        }
    }

    /// `trained` with the old nodes at their old indices, and then the new items. Nodes that it lacks get blank codes.
    pub(super) fn reorder(&self, mut trained: ModelParts) -> (ModelParts, Sources) {
        let (old, names) = (&self.0.parts, catalogue::names(&trained));
        let mut sources: Sources = vec![None; old.nodes()];
        for (node, name) in (0..).zip(&names) {
            match self.place(node < trained.users, name) {
                Some(place) => sources[place as usize] = Some(node),
                // A new user's place would come before the items'.
                None => sources.extend((node >= trained.users).then_some(Some(node))),
            }
        }
        let mut places = vec![None; names.len()];
        for (place, source) in (0..).zip(&sources) {
            source.inspect(|&node| places[node as usize] = Some(place));
        }
        let place = |node: u32| places[node as usize];

        let (length, blank) = (
            trained.shape.codebooks(),
            vec![0; trained.shape.codebooks()],
        );
        let codes = Vec::from_iter(trained.codes.chunks(length));
        trained.codes = gather(&sources, &codes, |_| &blank).concat();
        trained.names = Some(gather(&sources, &names, |node| self.0.names[node].clone()));
        if let Some(titles) = &mut trained.display_names {
            let old_title = |node: usize| Some(old.display_names.as_ref()?[node].clone());
            *titles = gather(&sources, titles, |node| old_title(node).unwrap_or_default());
        }
        if let Some(edges) = &mut trained.edges {
            edges.neighbours = renumbered(&sources, &edges.neighbours, place);
        }
        if let Some(links) = &mut trained.links {
            let moved = |link: Link| {
                Some(Link {
                    target: place(link.target)?,
                    ..link
                })
            };
            links.lists = renumbered(&sources, &links.lists, moved);
        }
        if let Some(popular) = &mut trained.popular {
            let moved = |&[node, boost]: &[u32; 2]| Some([place(node)?, boost]);
            popular.boosts = popular.boosts.iter().filter_map(moved).collect();
            popular.boosts.sort_unstable();
        }
        let absent =
            (old.users..old.nodes() as u32).filter(|&node| sources[node as usize].is_none());
        let removed =
            (old.standing.gone.clone().into_iter()).filter(|(_, why)| *why == Gone::Removed);
        (trained.standing.gone).extend(absent.map(|node| (node, Gone::Absent)).chain(removed));
        (trained.users, trained.stamps) = (old.users, old.stamps.clone());
        (trained, sources)
    }

    /// The whole successor. Nodes that the data no longer has are carried into the new space, so that a history
    /// which holds them means what it did.
    pub(super) fn succeed(&self, trained: ModelParts, progress: Progress) -> Result<ModelParts> {
        let trained_nodes = trained.nodes();
        let (mut model, sources) = self.reorder(trained);
        let (kept, lost): (Vec<u32>, Vec<u32>) =
            (0..self.0.names.len() as u32).partition(|&node| sources[node as usize].is_some());
        if !lost.is_empty() {
            let mut old = AdditiveCodes::of_model(&self.0.parts).floats(0);
            // In place of the bias, the regression's intercept.
            old.bias.fill(1.0);
            let new = AdditiveCodes::of_model(&model);
            let wanted = new.floats(0).rows(&kept);
            let map = ridge::solve_dense(&old.rows(&kept), &wanted, &vec![10.0; kept.len()]);
            let carried = Targets::of(FloatModel::from_rows(&old.rows(&lost).product(&map)));
            let codes = quantise::encode(&new.books, &carried, progress)?;
            quantise::store(&mut model, &lost, &codes);
        }
        if !self.0.parts.cells.is_empty() {
            progress.note(message!("{} has cells, and the new model has none", self.0.shown; "export it again with cells"));
        }
        let new = model.nodes() - self.0.names.len();
        self.report(&model, new, trained_nodes - kept.len() - new, progress);
        Ok(model)
    }

    fn report(&self, model: &ModelParts, new: usize, new_users: usize, progress: Progress) {
        let (old, shown) = (&self.0.parts, &self.0.shown);
        let (was, is) = (&old.standing.gone, &model.standing.gone);
        let left = is.keys().filter(|node| !was.contains_key(node)).count();
        let back = was.keys().filter(|node| !is.contains_key(node)).count();
        progress.note(message!(
            "kept the {} indices of {shown}; {new} new, {left} no longer in the data, {back} back; {} gone in all",
            old.nodes(), is.len()
        ));
        if old.names.is_none() && old.popular.is_none() {
            progress.warn(
                message!("{shown} stores no names, so its indices were taken for ids";
                "if it was saved with <no_names>, train from the copy that has them"),
            );
        }
        if 2 * left > old.nodes() - old.users as usize {
            progress.warn(
                message!("most of {shown} is not in the data, and will never be recommended";
                "train on the whole log, with the same ids"),
            );
        }
        if new_users > 0 {
            progress.warn(message!("left out {}, whose places would move the items", counted(new_users, "new user");
                "ask for them by history, with <like>"));
        }
    }
}

/// The value of each source, or what `lacking` gives for the place of a node that has none.
fn gather<T: Clone>(sources: &Sources, values: &[T], lacking: impl Fn(usize) -> T) -> Vec<T> {
    let value = |(place, source): (usize, &Option<u32>)| match source {
        Some(node) => values[*node as usize].clone(),
        None => lacking(place),
    };
    sources.iter().enumerate().map(value).collect()
}

/// Each source's list, with its entries `moved` and in order again.
fn renumbered<T: Copy + Ord>(
    sources: &Sources,
    lists: &[Vec<T>],
    moved: impl Fn(T) -> Option<T>,
) -> Vec<Vec<T>> {
    let mut lists = gather(sources, lists, |_| Vec::new());
    for list in &mut lists {
        *list = list.iter().copied().filter_map(&moved).collect();
        list.sort_unstable();
    }
    lists
}
