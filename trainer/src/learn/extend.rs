//! Appending new nodes to a model. No old code or index changes.

use sneq_formats::model::ModelParts;
use sneq_input::{
    Additions, Dataset, InputFile, Known, SparseRows, Summary, listed, message, quoted,
};

use super::encoder::Encoder;
use super::quantise::{self, Codebooks};
use crate::error::{Result, require};
use crate::math::dense::Matrix;
use crate::math::graph::{self, tempered};
use crate::model_file::ModelFile;
use crate::names::Side;
use crate::progress::Progress;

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
        let known = Known {
            columns: &self.encoder.about.columns,
            notation: self.encoder.about.notation,
            bipartite: self.encoder.about.bipartite,
            knows: &|name| self.model.directory().knows(name),
        };
        Ok(files.read(&known, &InputFile::open)?)
    }

    /// The model with every node of `additions` that it lacks. Attributes must come through [`read`](Self::read).
    ///
    /// # Errors
    ///
    /// [`Error::Settings`](crate::Error::Settings) when `additions` is not of the model's kind, or gives nothing to code a node from.
    pub fn add(&self, additions: &Dataset, progress: Progress<'_>) -> Result<ExtendedModel> {
        let (model, directory, encoder) = (self.model.view(), self.model.directory(), self.encoder);
        require!(additions.users.is_some() == encoder.about.bipartite, Settings,
            "only one of the model and the additions has users and items"; "give both the same <bipartite>");
        let mut attributes = additions.attributes.iter();
        require!(attributes.all(|given| given.columns == encoder.about.columns), Settings,
            "the additions' attributes are not those of training"; "read them with `Extender::read`");
        if directory.has_display_names() && additions.display_names.is_none() {
            progress.warn(message!("the new nodes get no display names"; "<name_column> takes them from <features>"));
        }
        let mut parts = ModelParts::from(model);
        let (users, books, length) = (
            additions.users.unwrap_or(0),
            Codebooks::of_model(&parts),
            parts.shape.codebooks(),
        );
        let place = |(node, name): (usize, &String)| match node < users {
            true => directory
                .get(Side::Source, name)
                .filter(|_| directory.is_bipartite()),
            false => directory.get(Side::Target, name),
        };
        let mut places: Vec<Option<u32>> = additions.names.iter().enumerate().map(place).collect();
        let decoded = |place: &Option<u32>| {
            place.map(|place| {
                books
                    .decode(&parts.codes[place as usize * length..][..length])
                    .into_values()
            })
        };
        let graph = tempered(&additions.adjacency);
        let known: Vec<_> = places.iter().map(decoded).collect();
        let vectors = encoder.vectors(additions, &graph, &known, progress)?;

        let new: Vec<usize> = (users..places.len())
            .filter(|&node| places[node].is_none())
            .collect();
        let names = Vec::from_iter(new.iter().map(|&node| &additions.names[node]));
        let known_names = directory
            .nodes(Side::Target)
            .map(|node| directory.name(node));
        let twin = sneq_input::near_match(&names, known_names);
        if !twin.is_empty() {
            progress.note(message!("every unknown id is a new node{twin}"; "if they are one, spell them alike"));
        }
        let mut blank = new
            .iter()
            .filter(|&&node| vectors[node].is_none())
            .map(|&node| quoted(&additions.names[node]))
            .peekable();
        require!(blank.peek().is_none(), Settings,
            "there is nothing to code {} from: no attribute that training saw, and no path to a node that has one or is in the model",
            listed(blank); "add such an edge or attribute, or leave them out");
        let values = new
            .iter()
            .filter_map(|&node| vectors[node].as_ref())
            .flatten()
            .copied()
            .collect();
        let degrees = graph::degrees(&graph);
        let targets = encoder.targets(
            Matrix::new(values, parts.shape.dims()),
            new.iter().map(|&node| degrees[node]),
        );
        parts
            .codes
            .extend(quantise::encode(&books, &targets, progress)?);

        let old = 0..model.nodes();
        new.iter()
            .zip(old.end..)
            .for_each(|(&node, place)| places[node] = Some(place));
        let names = old.clone().map(|node| directory.name(node));
        parts.names = Some(
            names
                .chain(new.iter().map(|&node| additions.names[node].clone()))
                .collect(),
        );
        if directory.has_display_names() || additions.display_names.is_some() {
            let of_new = |&node: &usize| {
                additions
                    .display_names
                    .as_ref()
                    .map(|names| names[node].clone())
                    .unwrap_or_default()
            };
            parts.display_names = Some(
                old.clone()
                    .map(|node| directory.display_name(node))
                    .chain(new.iter().map(of_new))
                    .collect(),
            );
        }
        if let Some(edges) = &mut parts.edges {
            edges.neighbours.resize(old.len() + new.len(), Vec::new());
            for (a, b) in graph
                .entries()
                .filter_map(|(a, b, _)| places[a as usize].zip(places[b as usize]))
            {
                edges.neighbours[a as usize].push(b);
            }
            for list in &mut edges.neighbours {
                list.sort_unstable();
                list.dedup();
            }
        }
        if let Some(links) = parts.links.as_mut().filter(|_| !new.is_empty()) {
            links.lists.resize(old.len() + new.len(), Vec::new());
            progress.note(message!("the new nodes have codes, but no links from or to them"; "training again gives them links"));
        }
        // A new user's place would come before the items', which must not move.
        let left_out = places[..users].iter().filter(|user| user.is_none()).count();
        if directory.is_bipartite() && left_out > 0 {
            progress.warn(message!("only items can be added, so new users ({left_out}) were left out"; "ask for them by history, with <like>"));
        }
        Ok(ExtendedModel {
            bytes: parts.to_bytes()?,
            nodes: parts.nodes(),
            added: new.len(),
        })
    }
}
