//! Appending new nodes to a model. No index changes, and no code that training drew from edges.

mod roll;

use sneq_formats::model::{Gone, Model, ModelParts};
use sneq_input::{
    Additions, Dataset, InputFile, Known, Sparse, SparseRows, Summary, listed, message, quoted,
};

use super::encoder::{Encoder, Vectors};
use super::links::Growth;
use super::quantise::{self, AdditiveCodes, Codebooks, Targets};
use crate::error::{Result, require};
use crate::math::dense::Matrix;
use crate::math::graph::tempered;
use crate::model_file::ModelFile;
use crate::names::Side;
use crate::progress::Progress;
use crate::{catalogue, cells};
use roll::Roll;

/// A model and its encoder, which together code new nodes with no retraining.
///
/// ```
/// # use sneq::{DatasetBuilder, ModelFile, Progress, Settings, learn};
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let (mut graph, mut news) = (DatasetBuilder::new(), DatasetBuilder::new());
/// graph.edge("tea", "milk")?.edge("milk", "coffee")?;
/// news.edge("sugar", "tea")?;
///
/// let mut settings = Settings::default();
/// settings.with_encoder = true;
/// let trained = learn::train_with(&graph.build()?, &settings, Progress::SILENT)?;
/// let (model, encoder) = (ModelFile::from_bytes(trained.bytes)?, trained.encoder.unwrap());
/// let grown = learn::Extender::new(&model, &encoder)?.add(&news.build()?, Progress::SILENT)?;
/// assert_eq!((grown.nodes, grown.added), (4, 1));
/// # Ok(()) }
/// ```
pub struct Extender<'a> {
    model: &'a ModelFile,
    encoder: &'a Encoder,
}

/// What [`Extender::add`] makes.
#[derive(Debug)]
#[non_exhaustive]
pub struct ExtendedModel {
    /// The `.sneq` file.
    pub bytes: Vec<u8>,
    /// The number of nodes in the model, old and new.
    pub nodes: usize,
    /// The number of new ones.
    pub added: usize,
    /// The number of old ones that were coded again, since the additions have more of their edges.
    pub recoded: usize,
}

impl<'a> Extender<'a> {
    /// Another model's encoder is an [`Error::Model`](crate::Error::Model).
    pub fn new(model: &'a ModelFile, encoder: &'a Encoder) -> Result<Self> {
        require!(encoder.belongs_to(&ModelParts::from(model.view())), Model, "the encoder belongs to another model than {model}";
            "name the one that <save_encoder> wrote in the same training");
        Ok(Extender { model, encoder })
    }

    /// Reads every node that `files` name, old or new, with its attributes in the columns that training had.
    pub fn read(&self, files: &Additions<'_>) -> Result<(Dataset, Summary)> {
        self.read_with(files, &InputFile::open)
    }

    /// [`read`](Self::read), with the files from `open`, which may hold them in memory.
    pub fn read_with(
        &self,
        files: &Additions<'_>,
        open: &dyn Fn(&std::path::Path) -> sneq_input::Result<InputFile>,
    ) -> Result<(Dataset, Summary)> {
        let known = Known {
            columns: &self.encoder.about.columns,
            notation: self.encoder.about.notation,
            bipartite: self.encoder.about.bipartite,
            directed: self.model.is_directed(),
            knows: &|name| self.model.directory().knows(name),
        };
        Ok(files.read(&known, open)?)
    }

    /// The model with every node of `additions` that it lacks. Attributes must come through [`read`](Self::read).
    ///
    /// A node that was added before, or trained with no edge, is coded again if more of its edges are given now.
    ///
    /// # Errors
    ///
    /// [`Error::Settings`](crate::Error::Settings) when `additions` is not of the model's kind, or gives nothing to code a node from.
    pub fn add(&self, additions: &Dataset, progress: Progress<'_>) -> Result<ExtendedModel> {
        let (directory, about) = (self.model.directory(), &self.encoder.about);
        require!(additions.users.is_some() == about.bipartite, Settings,
            "only one of the model and the additions has users and items"; "give both the same <bipartite>");
        require!(additions.arcs.is_some() == self.model.is_directed(), Settings,
            "only one of the model and the additions is directed"; "read them with `Extender::read`");
        let mut attributes = additions.attributes.iter();
        require!(attributes.all(|given| given.columns == about.columns), Settings,
            "the additions' attributes are not those of training"; "read them with `Extender::read`");
        require!(additions.histories.is_none() || self.model.is_ordered(), Settings,
            "{} was trained with no order", self.model; "drop <ordered> and <time_column>");
        let (mut parts, graph) = (self.model.editable()?, tempered(&additions.adjacency));
        let had_cells = !std::mem::take(&mut parts.cells).is_empty();
        let roll = Roll::call(directory, &parts.standing, &about.loners, additions);
        self.note_oddities(additions, &roll, progress);

        self.code(&mut parts, additions, &graph, &roll, progress)?;
        name(&mut parts, additions, &roll);
        add_edges(&mut parts, &graph, &roll);
        self.link(&mut parts, additions, &graph, &roll, progress)?;
        let standing = &mut parts.standing;
        (standing.added).extend(
            roll.fresh
                .iter()
                .map(|&node| (roll.place(node), roll.anchors[node])),
        );
        let gone = standing.gone.len();
        for place in roll.places.iter().flatten() {
            if standing.gone.get(place) == Some(&Gone::Absent) {
                standing.gone.remove(place);
            }
        }
        if let back @ 1.. = gone - standing.gone.len() {
            progress.warn(message!("the files name nodes ({back}) that training no longer had, and they are recommended again";
                "if that is wrong, give the log that training had, or use `sneq remove`"));
        }
        catalogue::stamp(&mut parts);
        if had_cells {
            parts.cells = cells::group(&Model::open(&parts.to_bytes()?)?)?;
        }
        Ok(ExtendedModel {
            bytes: parts.to_bytes()?,
            nodes: parts.nodes(),
            added: roll.new.len(),
            recoded: roll.fresh.len() - roll.new.len(),
        })
    }

    fn note_oddities(&self, additions: &Dataset, roll: &Roll, progress: Progress) {
        let directory = self.model.directory();
        if directory.has_display_names()
            && additions.display_names.is_none()
            && !roll.new.is_empty()
        {
            progress.warn(message!("the new nodes get no display names"; "<name_column> takes them from <features>"));
        }
        let names = Vec::from_iter(roll.new.iter().map(|&node| &additions.names[node]));
        let known = directory
            .nodes(Side::Target)
            .map(|node| directory.name(node));
        let twin = sneq_input::near_match(&names, known);
        if !twin.is_empty() {
            progress.note(message!("every unknown id is a new node{twin}"; "if they are one, spell them alike"));
        }
        let users = &roll.places[..additions.users.unwrap_or(0)];
        let left_out = users.iter().filter(|user| user.is_none()).count();
        // A new user's place would come before the items', which must not move.
        if directory.is_bipartite() && left_out > 0 {
            progress.warn(message!("only items can be added, so new users ({left_out}) were left out"; "ask for them by history, with <like>"));
        }
        let edges: usize = (roll
            .new
            .iter()
            .map(|&node| additions.adjacency.columns(node).len()))
        .sum();
        let anchored: usize = roll
            .new
            .iter()
            .map(|&node| roll.anchors[node] as usize)
            .sum();
        if !users.is_empty() && 2 * anchored < edges {
            progress.warn(
                message!("most users of the new items have no old item, so little places them";
                "give those users' whole histories in <edges>"),
            );
        }
    }

    fn code(
        &self,
        parts: &mut ModelParts,
        additions: &Dataset,
        graph: &Sparse,
        roll: &Roll,
        progress: Progress,
    ) -> Result<()> {
        let coded = AdditiveCodes::of_model(parts);
        let old = coded.floats(0);
        let settled = || (0..graph.rows()).map(|node| roll.settled_place(node));
        let known: Vectors = settled()
            .map(|place| Some(old.vectors.row(place?).to_vec()))
            .collect();
        let biases =
            Vec::from_iter(settled().map(|place| place.map_or(0.0, |place| old.bias[place])));
        let vectors = self.encoder.vectors(additions, graph, &known, progress)?;

        let blank = roll.fresh.iter().filter(|&&node| vectors[node].is_none());
        let mut blank = blank.map(|&node| quoted(&additions.names[node])).peekable();
        require!(blank.peek().is_none(), Settings,
            "there is nothing to code {} from: no attribute that training saw, and no path to a node that has one or is in the model",
            listed(blank); "add such an edge or attribute, or leave them out");
        let values = roll.fresh.iter().filter_map(|&node| vectors[node].as_ref());
        let first = Matrix::new(values.flatten().copied().collect(), parts.shape.dims());
        let floats = self
            .encoder
            .settle(additions, graph, (&known, &biases), &roll.fresh, first);
        let codes = quantise::encode(&coded.books, &Targets::of(floats), progress)?;
        let places = Vec::from_iter(roll.fresh.iter().map(|&node| roll.place(node)));
        quantise::store(parts, &places, &codes);
        Ok(())
    }

    fn link(
        &self,
        parts: &mut ModelParts,
        additions: &Dataset,
        graph: &Sparse,
        roll: &Roll,
        progress: Progress,
    ) -> Result<()> {
        let (nodes, is_ordered) = (parts.nodes(), self.model.is_ordered());
        let has_edges = roll.fresh.iter().any(|&node| roll.anchors[node] > 0);
        let lacks_order = is_ordered && additions.histories.is_none();
        if lacks_order && has_edges {
            progress.warn(message!("the model has an order and the edges have none, so the new items are placed less well, and get no links";
                "pass <time_column> or <ordered>, as in training"));
        }
        let Some(mut links) = parts.links.take() else {
            return Ok(());
        };
        links.lists.resize(nodes, Vec::new());
        if let Some(rule) = self
            .encoder
            .about
            .links
            .filter(|_| has_edges && !lacks_order)
        {
            let mut is_fresh = vec![false; nodes];
            (roll.fresh.iter()).for_each(|&node| is_fresh[roll.place(node) as usize] = true);
            // The rows of users whom the model lacks are not read.
            let rows = Vec::from_iter(roll.places.iter().map(|place| place.unwrap_or(0)));
            let growth = Growth {
                additions,
                graph,
                vectors: Codebooks::of_model(parts)
                    .decode(&parts.codes)
                    .select(&rows),
                places: &roll.places,
                is_fresh: &is_fresh,
            };
            growth.link(&mut links, &rule, progress)?;
        }
        parts.links = Some(links);
        Ok(())
    }
}

fn name(parts: &mut ModelParts, additions: &Dataset, roll: &Roll) {
    let (mut names, old) = (catalogue::names(parts), parts.nodes() - roll.new.len());
    names.truncate(old);
    names.extend(roll.new.iter().map(|&node| additions.names[node].clone()));
    parts.names = Some(names);
    let nodes = parts.nodes();
    if parts.display_names.is_some() || additions.display_names.is_some() {
        let titles = parts.display_names.get_or_insert_default();
        titles.resize(nodes, String::new());
        for (title, place) in additions.display_names.iter().flatten().zip(&roll.places) {
            if let Some(place) = place.filter(|_| !title.is_empty()) {
                titles[place as usize].clone_from(title);
            }
        }
    }
}

fn add_edges(parts: &mut ModelParts, graph: &Sparse, roll: &Roll) {
    let nodes = parts.nodes();
    if let Some(edges) = &mut parts.edges {
        edges.neighbours.resize(nodes, Vec::new());
        let ends = |(a, b, _)| roll.places[a as usize].zip(roll.places[b as usize]);
        for (a, b) in graph.entries().filter_map(ends) {
            edges.neighbours[a as usize].push(b);
        }
        for list in &mut edges.neighbours {
            list.sort_unstable();
            list.dedup();
        }
    }
}
