//! The owned, editable form of a model, and its writer.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::cells::CellParts;
use super::codes;
use super::container::{self, BIAS, CLASSES, CODES, DISPLAY, EDGES, NAMES, SHAPE, WORDS};
use super::container::{CELLS, GONE, ITEMS_ONLY, LEDGER, LINKS, ORDER, POPULAR, SPACE, STAMPS};
use super::container::{Section, ShapeSection, put};
use super::edge_parts::EdgeParts;
use super::error::Error;
use super::link_parts::LinkParts;
use super::names::{self, Names};
use super::order::OrderParts;
use super::popular::PopularParts;
use super::shape::Shape;
use super::space::SpaceParts;
use super::standing::Standing;
use super::view::{self, Model};

/// A model as plain vectors: what a trainer fills in, and what an editor changes and writes again.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelParts {
    /// The sizes of the codebooks and codes.
    pub shape: Shape,
    /// What one unit of a word stands for in the trained embedding: positive and finite.
    pub scale: f32,
    /// M × K × dims values: codebook by codebook, word by word.
    pub words: Vec<i8>,
    /// M bytes a node, each the index of a word. This fixes the number of nodes.
    pub codes: Vec<u8>,
    /// M × K entries. A node's bias is the sum of its words' entries.
    pub bias: Option<Vec<i32>>,
    /// The nodes below this count are users, and are never recommended.
    pub users: u32,
    /// Whether the nodes are the items of a graph whose users were left out.
    pub is_items_only: bool,
    /// One name a node. `None` names each by its index.
    pub names: Option<Vec<String>>,
    /// One name to show for each node, empty where it has none.
    pub display_names: Option<Vec<String>>,
    /// The classes, if there are any.
    pub classes: Vec<Class>,
    /// The graph's edges, with a list for every node.
    pub edges: Option<EdgeParts>,
    /// The weights of ages and the turn. Not beside `edges`.
    pub order: Option<OrderParts>,
    /// The links, with a list for every node. Not beside `edges`.
    pub links: Option<LinkParts>,
    /// What most people choose.
    pub popular: Option<PopularParts>,
    /// Where the nodes lie among the vectors that they were packed from.
    pub space: Option<SpaceParts>,
    /// The [stamps](Model::stamp) of the models whose indices this one keeps, and last its own.
    pub stamps: Vec<u32>,
    /// The nodes that are gone, and those that were added.
    pub standing: Standing,
    /// The cells, if there are any.
    pub cells: Vec<CellParts>,
}

/// One class, which scores `vector · x + intercept` on a node's decoded integer vector x.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Class {
    /// The label, as it was typed.
    pub name: String,
    /// `dims` values, on a scale that all the classes share.
    pub vector: Vec<i8>,
    /// On the scale of the product.
    pub intercept: i32,
}

impl ModelParts {
    /// A model of codebooks and codes alone.
    pub fn new(shape: Shape, scale: f32, words: Vec<i8>, codes: Vec<u8>) -> Self {
        ModelParts {
            shape,
            scale,
            words,
            codes,
            bias: None,
            users: 0,
            is_items_only: false,
            names: None,
            display_names: None,
            classes: Vec::new(),
            edges: None,
            order: None,
            links: None,
            popular: None,
            space: None,
            stamps: Vec::new(),
            standing: Standing::default(),
            cells: Vec::new(),
        }
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.codes.len() / self.shape.codebooks()
    }

    /// A bound on the size of any score: 2 M Σₘ maxₖ |word|² + Σₘ maxₖ |bias|.
    ///
    /// [`to_bytes`](Self::to_bytes) refuses a model whose bound is above `i32::MAX`. Dividing the
    /// words by s and the biases by s² divides it by s².
    pub fn score_bound(&self) -> u64 {
        view::score_bound(self.shape, &self.words, self.bias.iter().flatten().copied())
    }

    /// The model's file. Whatever this returns, [`Model::open`] opens.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let bias = (self.bias.iter().flatten()).flat_map(|entry| entry.to_le_bytes());
        let items_only = Vec::from_iter(self.is_items_only.then_some(1));
        let order = self.order.as_ref().map(OrderParts::pack);
        let space = self.space.as_ref().map(SpaceParts::pack);
        let stamps = self.stamps.iter().flat_map(|stamp| stamp.to_le_bytes());
        let gone = self.standing.pack_gone(self.nodes());
        let cells = CellParts::pack(&self.cells, self.shape);
        let names = |section, list: &Option<Vec<_>>| self.packed_names(section, list.as_deref());
        let contents = [
            (SHAPE, true, self.shape_section()?),
            (WORDS, true, bytemuck::cast_slice(&self.words).to_vec()),
            (CODES, true, self.packed_codes()?),
            (BIAS, true, bias.collect()),
            (EDGES, true, self.packed_edges()?),
            (ORDER, true, order.unwrap_or_default()),
            (LINKS, true, self.packed_links()?),
            (GONE, true, gone.ok_or(Error::bad(GONE))?),
            (ITEMS_ONLY, false, items_only),
            (POPULAR, false, self.packed_popular()?),
            (SPACE, false, space.unwrap_or_default()),
            (CELLS, false, cells.ok_or(Error::bad(CELLS))?),
            (STAMPS, false, stamps.collect()),
            (LEDGER, false, self.standing.pack_ledger()),
            (CLASSES, false, self.packed_classes()?),
            (NAMES, false, names(NAMES, &self.names)?),
            (DISPLAY, false, names(DISPLAY, &self.display_names)?),
        ];
        let sections: Vec<Section<'_>> = (contents.iter())
            .filter(|(_, _, bytes)| !bytes.is_empty())
            .map(|(name, required, bytes)| Section {
                name: name.as_bytes(),
                required: *required,
                bytes,
            })
            .collect();
        let file = container::seal(&sections)?;
        Model::open(&file)?;
        Ok(file)
    }

    fn shape_section(&self) -> Result<Vec<u8>, Error> {
        let shape = self.shape;
        let shape_section = ShapeSection {
            nodes: self.nodes().try_into().map_err(|_| Error::TooLarge)?,
            users: self.users,
            sizes: [shape.codebooks(), shape.words(), shape.dims()].map(|size| size as u32),
            scale: self.scale,
        };
        let mut bytes = Vec::new();
        put(&mut bytes, &shape_section);
        Ok(bytes)
    }

    fn packed_codes(&self) -> Result<Vec<u8>, Error> {
        let is_a_word = |&word: &u8| usize::from(word) < self.shape.words();
        let are_whole = self.codes.len().is_multiple_of(self.shape.codebooks());
        (are_whole && self.codes.iter().all(is_a_word))
            .then(|| codes::pack(self.shape, &self.codes))
            .ok_or(Error::bad(CODES))
    }

    fn packed_edges(&self) -> Result<Vec<u8>, Error> {
        let packed = self.edges.as_ref().map(|edges| edges.pack(self.nodes()));
        packed.unwrap_or(Some(Vec::new())).ok_or(Error::bad(EDGES))
    }

    fn packed_links(&self) -> Result<Vec<u8>, Error> {
        let packed = self.links.as_ref().map(|links| links.pack(self.nodes()));
        packed.unwrap_or(Some(Vec::new())).ok_or(Error::bad(LINKS))
    }

    fn packed_popular(&self) -> Result<Vec<u8>, Error> {
        let packed = self.popular.as_ref().map(|all| all.pack(self.shape));
        (packed.unwrap_or(Some(Vec::new()))).ok_or(Error::bad(POPULAR))
    }

    fn packed_names(&self, section: &str, list: Option<&[String]>) -> Result<Vec<u8>, Error> {
        match list {
            Some(list) if list.len() != self.nodes() => Err(Error::bad(section)),
            list => Ok(list.map(names::pack).unwrap_or_default()),
        }
    }

    fn packed_classes(&self) -> Result<Vec<u8>, Error> {
        let (mut bytes, mut vectors, mut names) = (Vec::new(), Vec::new(), Vec::new());
        if !self.classes.is_empty() {
            put(&mut bytes, &self.classes.len());
        }
        for class in &self.classes {
            if class.vector.len() != self.shape.dims() {
                return Err(Error::bad(CLASSES));
            }
            bytes.extend(class.intercept.to_le_bytes());
            vectors.extend_from_slice(bytemuck::cast_slice(&class.vector));
            names.push(class.name.clone());
        }
        Ok([bytes, vectors, names::pack(&names)].concat())
    }
}

/// Sections that this version does not know are left behind.
impl From<&Model<'_>> for ModelParts {
    fn from(model: &Model<'_>) -> Self {
        let shape = model.shape();
        let owned = |names: Names<'_>| names.iter().map(|name| name.to_string()).collect();
        let entries = (0..shape.codebooks())
            .flat_map(|codebook| (0..shape.words()).map(move |word| (codebook, word as u8)));
        let classes = (model.classes().into_iter())
            .flat_map(|classes| classes.names().iter().zip(classes.iter()))
            .map(|(name, (vector, intercept))| Class {
                name: name.to_string(),
                vector: vector.to_vec(),
                intercept,
            });
        let words = (entries.clone()).filter_map(|(codebook, word)| model.word(codebook, word));
        let biases = entries.map(|(codebook, word)| model.word_bias(codebook, word));
        let codes = (0..model.nodes()).filter_map(|node| model.code(node));
        ModelParts {
            shape,
            scale: model.scale(),
            words: words.flatten().copied().collect(),
            codes: codes.flatten().collect(),
            bias: model.has_bias().then(|| biases.collect()),
            users: model.candidates().start,
            is_items_only: model.is_items_only(),
            names: model.has_names().then(|| owned(model.names())),
            display_names: model.display_names().map(owned),
            classes: classes.collect(),
            edges: model.edges().map(EdgeParts::from),
            order: model.order().map(OrderParts::from),
            links: model.links().map(LinkParts::from),
            popular: model.popular().map(PopularParts::from),
            space: model.space().map(SpaceParts::from),
            stamps: model.stamps().collect(),
            standing: Standing::read(model).unwrap_or_default(),
            cells: model
                .cells()
                .map_or(Vec::new(), |cells| CellParts::of(cells, shape)),
        }
    }
}
