//! The checked view of a model's bytes.

use core::ops::Range;

use super::cells::StoredCells;
use super::classes::Classes;
use super::codes::{self, Code};
use super::container::{self, BIAS, CLASSES, CODES, DISPLAY, EDGES, NAMES, SHAPE, WORDS};
use super::container::{CELLS, CHECKS_LISTS, GONE, LINKS, ORDER, POPULAR, SPACE, STAMPS};
use super::container::{Section, ShapeSection};
use super::edges::Edges;
use super::error::{Error, SectionName};
use super::links::Links;
use super::names::{Name, Names};
use super::order::Order;
use super::popular::Popular;
use super::shape::Shape;
use super::space::Space;

/// A model, read in place from flash or memory at any alignment.
///
/// [`Model::open`] checks it once. No method panics: a node that the model lacks gives
/// `None`.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    file: &'a [u8],
    shape: Shape,
    nodes: u32,
    users: u32,
    scale: f32,
    score_bound: u32,
    words: &'a [i8],
    codes: &'a [u8],
    // An absent section is empty.
    bias: &'a [[u8; 4]],
    names: &'a [u8],
    display_names: &'a [u8],
    classes: &'a [u8],
    edges: &'a [u8],
    order: &'a [u8],
    links: &'a [u8],
    gone: &'a [u8],
}

const KNOWN_SECTIONS: [&str; 11] = [
    SHAPE, WORDS, CODES, BIAS, NAMES, DISPLAY, CLASSES, EDGES, ORDER, LINKS, GONE,
];

impl<'a> Model<'a> {
    /// Checks `bytes`, which may go on past the model's end.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let file = container::check(bytes)?;
        let [shape_section, words, codes, bias, optional @ ..] = known_sections(file)?;
        let [names, display_names, classes, edges, order, links, gone] = optional;
        let ShapeSection {
            nodes,
            users,
            sizes: [codebooks, words_each, dims],
            scale,
        } = ShapeSection::read(shape_section).ok_or_else(|| Error::bad(SHAPE))?;
        let shape = Shape::new(codebooks as usize, words_each as usize, dims as usize)?;

        let are_valid = |names: Names<'_>| !CHECKS_LISTS || names.is_valid();
        let classes_are_valid = || {
            Classes::read(shape.dims(), classes).is_some_and(|classes| are_valid(classes.names()))
        };
        // Evidence from edges is on the scale of a sum, and these sections rank by means.
        let order_is_valid = || edges.is_empty() && Order::read(shape, order).is_some();
        let links_are_valid =
            || edges.is_empty() && Links::read(nodes, links).is_some_and(|links| links.is_valid());
        let malformed = if words.len() != shape.total_words() * shape.dims() {
            Some(WORDS)
        } else if Some(codes.len()) != codes::section_bytes(shape, nodes) {
            Some(CODES)
        } else if !bias.is_empty() && bias.len() != shape.total_words() * 4 {
            Some(BIAS)
        } else if !are_valid(Names::new(nodes, names)) {
            Some(NAMES)
        } else if !are_valid(Names::new(nodes, display_names)) {
            Some(DISPLAY)
        } else if !classes.is_empty() && !classes_are_valid() {
            Some(CLASSES)
        } else if !edges.is_empty() && !Edges::new(nodes, edges).is_valid() {
            Some(EDGES)
        } else if CHECKS_LISTS && !order.is_empty() && !order_is_valid() {
            Some(ORDER)
        } else if CHECKS_LISTS && !links.is_empty() && !links_are_valid() {
            Some(LINKS)
        } else {
            None
        };
        if let Some(section) = malformed {
            return Err(Error::bad(section));
        }

        let (words, bias) = (bytemuck::cast_slice(words), bias.as_chunks().0);
        let entries = bias.iter().map(|&entry| i32::from_le_bytes(entry));
        let bound = score_bound(shape, words, entries);
        let score_bound = i32::try_from(bound).map_err(|_| Error::ScoreOverflow)? as u32;
        let model = Model {
            file,
            shape,
            nodes,
            users,
            scale,
            score_bound,
            words,
            codes,
            bias,
            names,
            display_names,
            classes,
            edges,
            order,
            links,
            gone,
        };
        match CHECKS_LISTS.then(|| model.malformed_extra()).flatten() {
            Some(section) => Err(Error::bad(section)),
            None => Ok(model),
        }
    }

    /// The first malformed one of the sections that are found when they are asked for.
    fn malformed_extra(&self) -> Option<&'static str> {
        let has_boosts = |popular: Popular<'_>| popular.boosts.are_valid(self.nodes);
        let checks = [
            (GONE, self.gone.len() <= self.nodes.div_ceil(8) as usize),
            (POPULAR, self.popular().is_some_and(has_boosts)),
            (STAMPS, self.section(STAMPS).len().is_multiple_of(4)),
            (SPACE, self.space().is_some()),
            (
                CELLS,
                self.cells()
                    .is_some_and(|cells| cells.hold(self.candidates())),
            ),
            #[cfg(feature = "alloc")]
            (container::LEDGER, super::Standing::read(self).is_some()),
        ];
        let is_bad = |&(name, is_valid): &(&str, bool)| !is_valid && !self.section(name).is_empty();
        checks.into_iter().find(is_bad).map(|(name, _)| name)
    }

    /// The contents of a section, empty if it is absent. Few callers need these, so opening does not keep them.
    #[inline(never)]
    pub(super) fn section(&self, name: &str) -> &'a [u8] {
        let mut contents = &[][..];
        self.for_each_section(|section| {
            if section.name == name.as_bytes() {
                contents = section.bytes;
            }
        });
        contents
    }

    /// The file's bytes, without whatever followed its end.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.file
    }

    /// The CRC-32 in the file's header, which tells one model from another.
    pub fn checksum(&self) -> u32 {
        container::stated_checksum(self.file)
    }

    /// Calls `visit` on every section of the file, known or not.
    pub fn for_each_section(&self, mut visit: impl FnMut(Section<'a>)) {
        // Opening has been through the table, so it holds no error.
        let _ = container::visit_sections(self.file, |section| {
            visit(section);
            Ok(())
        });
    }

    /// The sizes of the codebooks and codes.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The number of nodes: one or more.
    pub fn nodes(&self) -> u32 {
        self.nodes
    }

    /// The nodes that may be recommended: all of them, or the items, which follow the users.
    pub fn candidates(&self) -> Range<u32> {
        self.users..self.nodes
    }

    /// Whether the nodes are the items of a graph whose users were left out. No answer depends on it.
    pub fn is_items_only(&self) -> bool {
        !self.section(container::ITEMS_ONLY).is_empty()
    }

    /// Whether `node` has left the catalogue. It is never recommended, and still counts in a history.
    #[inline]
    pub fn is_gone(&self, node: u32) -> bool {
        (self.gone.get(node as usize / 8)).is_some_and(|byte| byte >> (node % 8) & 1 != 0)
    }

    /// What stands for this model's numbering of its nodes. Store it beside any indices that you keep.
    pub fn stamp(&self) -> u32 {
        self.stamps().last().unwrap_or(self.checksum())
    }

    /// Whether indices that were stored under `stamp` mean the same nodes in this model.
    pub fn keeps(&self, stamp: u32) -> bool {
        stamp == self.checksum() || self.stamps().any(|own| own == stamp)
    }

    pub(super) fn stamps(&self) -> impl Iterator<Item = u32> {
        let stamps = self.section(STAMPS).as_chunks().0;
        stamps.iter().map(|&stamp| u32::from_le_bytes(stamp))
    }

    /// What one unit of a word stands for in the trained embedding. No answer depends on it.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// A bound, below 2³¹, on the size of a score from the codes and of every partial sum in it.
    pub fn score_bound(&self) -> u32 {
        self.score_bound
    }

    /// Word `word` of codebook `codebook`.
    #[inline]
    pub fn word(&self, codebook: usize, word: u8) -> Option<&'a [i8]> {
        let start = self.entry(codebook, word)? * self.shape.dims();
        self.words.get(start..)?.get(..self.shape.dims())
    }

    /// What that word adds to the bias of a node that has it: 0 without a bias table.
    #[inline]
    pub fn word_bias(&self, codebook: usize, word: u8) -> i32 {
        let entry = self
            .entry(codebook, word)
            .and_then(|entry| self.bias.get(entry));
        entry.map_or(0, |&entry| i32::from_le_bytes(entry))
    }

    #[inline]
    fn entry(&self, codebook: usize, word: u8) -> Option<usize> {
        let (words, word) = (self.shape.words(), usize::from(word));
        (codebook < self.shape.codebooks() && word < words).then(|| codebook * words + word)
    }

    /// The bias of `node`: the sum of its words' biases.
    pub fn bias(&self, node: u32) -> Option<i32> {
        let words = self.code(node)?.enumerate();
        Some(words.map(|(book, word)| self.word_bias(book, word)).sum())
    }

    /// Whether the model has a bias table.
    pub fn has_bias(&self) -> bool {
        !self.bias.is_empty()
    }

    /// The code of `node`.
    #[inline]
    pub fn code(&self, node: u32) -> Option<Code<'a>> {
        (node < self.nodes).then(|| Code::new(self.shape, self.codes, node))
    }

    /// Every word as it is stored: codebook by codebook, word by word.
    pub fn packed_words(&self) -> &'a [i8] {
        self.words
    }

    /// Each word's bias in the same order, as a little-endian `i32`. Empty without a bias table.
    pub fn packed_biases(&self) -> &'a [[u8; 4]] {
        self.bias
    }

    /// Every code as it is stored, in blocks of [`BLOCK_NODES`](super::BLOCK_NODES) nodes.
    pub fn packed_codes(&self) -> &'a [u8] {
        self.codes
    }

    /// Writes the vector of `node`, the sum of its words, to the first `dims` places of `vector`.
    /// No value is beyond ±8,192. `None` if there is no such node or `vector` is too short.
    pub fn decode(&self, node: u32, vector: &mut [i16]) -> Option<()> {
        let vector = vector.get_mut(..self.shape.dims())?;
        vector.fill(0);
        for (codebook, word) in self.code(node)?.enumerate() {
            for (sum, &value) in vector.iter_mut().zip(self.word(codebook, word)?) {
                *sum += i16::from(value);
            }
        }
        Some(())
    }

    /// The nodes' names, which are their indices if the model stores none. A user and an item may
    /// have the same name.
    pub fn names(&self) -> Names<'a> {
        Names::new(self.nodes, self.names)
    }

    /// Whether the model stores names, as it does unless they are the nodes' indices.
    pub fn has_names(&self) -> bool {
        !self.names.is_empty()
    }

    /// A name to show for each node, empty where it has none.
    pub fn display_names(&self) -> Option<Names<'a>> {
        (!self.display_names.is_empty()).then(|| Names::new(self.nodes, self.display_names))
    }

    /// The name to show for `node`, which is empty if it has none.
    pub fn title(&self, node: u32) -> Option<Name<'a>> {
        match self.display_names() {
            Some(titles) => titles.get(node),
            None => (node < self.nodes).then_some(Name::Text("")),
        }
    }

    /// The classes, if the model was trained with labels.
    pub fn classes(&self) -> Option<Classes<'a>> {
        Classes::read(self.shape.dims(), self.classes)
    }

    /// The graph's edges, if the model was trained `--with-edges`.
    pub fn edges(&self) -> Option<Edges<'a>> {
        (!self.edges.is_empty()).then(|| Edges::new(self.nodes, self.edges))
    }

    /// The weights of ages and the turn, if the model was trained `--ordered`.
    pub fn order(&self) -> Option<Order<'a>> {
        Order::read(self.shape, self.order)
    }

    /// The links, if the model was trained with `--links`.
    pub fn links(&self) -> Option<Links<'a>> {
        Links::read(self.nodes, self.links)
    }

    /// What most people choose, if training recorded it.
    pub fn popular(&self) -> Option<Popular<'a>> {
        Popular::read(self.shape, self.section(POPULAR))
    }

    /// Where the nodes lie among the vectors that they were packed from, if they were moved or scaled.
    pub fn space(&self) -> Option<Space<'a>> {
        Space::read(self.shape, self.section(SPACE))
    }

    /// The cells that let a device skip most nodes, if the model was exported with them.
    pub fn cells(&self) -> Option<StoredCells<'a>> {
        StoredCells::read(self.shape, self.section(CELLS))
    }

    /// Whether the model has an order or links. It then scores a query by the mean of its members, not their sum.
    pub fn ranks_by_means(&self) -> bool {
        !self.order.is_empty() || !self.links.is_empty()
    }
}

/// The contents of each of [`KNOWN_SECTIONS`], empty where it is absent.
fn known_sections(file: &[u8]) -> Result<[&[u8]; KNOWN_SECTIONS.len()], Error> {
    let mut found: [&[u8]; KNOWN_SECTIONS.len()] = Default::default();
    container::visit_sections(file, |section| {
        let mut places = KNOWN_SECTIONS.iter().zip(&mut found);
        match places.find(|(name, _)| name.as_bytes() == section.name) {
            Some((name, place)) if !place.is_empty() => return Err(Error::bad(name)),
            Some((_, place)) => *place = section.bytes,
            None if section.required => {
                return Err(Error::UnknownSection(SectionName::new(section.name)));
            }
            None => {}
        }
        Ok(())
    })?;
    Ok(found)
}

/// 2 M Σₘ maxₖ |word|² + Σₘ maxₖ |bias|. By Cauchy–Schwarz, |a·b| ≤ (Σₘ maxₖ |word|)² ≤ M Σₘ maxₖ |word|².
pub(super) fn score_bound(
    shape: Shape,
    mut words: &[i8],
    mut bias: impl Iterator<Item = i32>,
) -> u64 {
    let mut bound = 0;
    for _ in 0..shape.codebooks() {
        let (mut longest, mut largest_bias) = (0, 0);
        for _ in 0..shape.words() {
            let word;
            (word, words) = words.split_at_checked(shape.dims()).unwrap_or_default();
            // At most 2¹⁴ squares of at most 2¹⁴.
            let squares = word.iter().map(|&value| i32::from(value).pow(2) as u32);
            longest = squares.sum::<u32>().max(longest);
            largest_bias = bias.next().unwrap_or(0).unsigned_abs().max(largest_bias);
        }
        bound += u64::from(longest) * (2 * shape.codebooks()) as u64 + u64::from(largest_bias);
    }
    bound
}
