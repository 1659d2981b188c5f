//! A graph from values in memory.

use anyhow::Result;

use super::dataset::Dataset;
use super::draft::Draft;
use super::key::Key;
use super::names::check_name;
use crate::limits;
use crate::message::quoted;
use crate::settings::Repeats;

/// Builds a [`Dataset`] by the rules for files: loops and repeats are dropped.
///
/// Any call that names a node adds it. Each fails if a name is too long, a limit is passed or a number is
/// not finite.
///
/// ```
/// let mut graph = sneq_input::DatasetBuilder::new();
/// graph.edge("gimp", "inkscape")?.edge("git", "tig")?;
/// graph.tag("gimp", "uses", "gtk")?.attribute("gimp", "megabytes", 19.4)?;
/// graph.label("git", "vcs")?;
///
/// let dataset = graph.build()?;
/// assert_eq!((dataset.node_count(), dataset.edge_count()), (4, 2));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct DatasetBuilder(Draft);

impl DatasetBuilder {
    /// A graph whose nodes are all of one kind, and whose edges have no direction.
    pub fn new() -> Self {
        Self::default()
    }

    /// A graph in which an edge leads from its source to its target, as a follow or a citation does.
    pub fn directed() -> Self {
        let mut graph = Self::default();
        graph.0.is_directed = true;
        graph
    }

    /// A graph whose edges join a user to an item. Attributes, labels and display names describe items.
    pub fn bipartite() -> Self {
        DatasetBuilder(Draft::new(true))
    }

    /// Edges are added from the oldest to the newest, so the graph has [`Dataset::histories`].
    pub fn ordered(&mut self) -> &mut Self {
        self.0.is_ordered = true;
        self
    }

    /// Sets what a repeated edge weighs.
    pub fn repeats(&mut self, repeats: Repeats) -> &mut Self {
        self.0.repeats = repeats;
        self
    }

    /// Adds an edge of weight 1 from `user` to each of `items` in turn. A basket is a user of its own.
    pub fn list(
        &mut self,
        user: &str,
        items: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<&mut Self> {
        (items.into_iter()).try_fold(self, |graph, item| graph.edge(user, item.as_ref()))
    }

    /// Adds an edge of weight 1.
    pub fn edge(&mut self, source: &str, target: &str) -> Result<&mut Self> {
        self.weighted_edge(source, target, 1.0)
    }

    /// Adds an edge, whose weight must be positive. A repeated edge keeps its largest weight, unless [`repeats`](Self::repeats) says otherwise.
    pub fn weighted_edge(&mut self, source: &str, target: &str, weight: f32) -> Result<&mut Self> {
        self.link(source, target, weight, None)
    }

    /// Adds an edge with its time, in any unit. Edges of one time keep their order. If one edge has a time, all must.
    pub fn timed_edge(
        &mut self,
        source: &str,
        target: &str,
        weight: f32,
        time: f64,
    ) -> Result<&mut Self> {
        require!(
            time.is_finite(),
            "the edge from {} to {} has the time {time}", quoted(source), quoted(target); "times must be finite"
        );
        self.link(source, target, weight, Some(time))
    }

    fn link(
        &mut self,
        source: &str,
        target: &str,
        weight: f32,
        time: Option<f64>,
    ) -> Result<&mut Self> {
        require!(
            weight > 0.0 && weight.is_finite(),
            "the edge from {} to {} has the weight {weight}", quoted(source), quoted(target);
            "weights must be positive and finite"
        );
        let ends = self.0.ends(source, target)?;
        self.0.link(ends, weight, time);
        Ok(self)
    }

    /// Sets the number `name` of `node`, on any scale. Where it is not set it is zero.
    pub fn attribute(&mut self, node: &str, name: &str, value: f32) -> Result<&mut Self> {
        require!(
            value.is_finite(),
            "{} of {} is {value}", quoted(name), quoted(node); "attributes must be finite"
        );
        self.set(node, Key::Number(name.to_owned(), 0.0), value)
    }

    /// Gives `node` a category or one of several tags, under the attribute `name`. Case is ignored.
    pub fn tag(&mut self, node: &str, name: &str, tag: &str) -> Result<&mut Self> {
        let tag = tag.trim().to_lowercase();
        self.set(node, Key::Tag(name.to_owned(), tag), 1.0)
    }

    fn set(&mut self, node: &str, key: Key, value: f32) -> Result<&mut Self> {
        let (node, key) = (self.0.nodes.add(node)?, key.stored());
        let columns = &mut self.0.columns;
        limits::check_columns(columns.len() + usize::from(!columns.contains(&key)))?;
        let (column, _) = columns.insert_full(key);
        self.0.attributes.push((node, column as u32, value));
        Ok(self)
    }

    /// Puts `node` in `class`. A node may be in several classes, or in none.
    pub fn label(&mut self, node: &str, class: &str) -> Result<&mut Self> {
        let node = self.0.nodes.add(node)?;
        self.0.add_label(node, class)?;
        Ok(self)
    }

    /// Sets the name that results show for `node`.
    pub fn display_name(&mut self, node: &str, name: &str) -> Result<&mut Self> {
        check_name(name)?;
        let node = self.0.nodes.add(node)?;
        self.0.display_names.push((node, name.to_owned()));
        Ok(self)
    }

    /// The graph, ready to train on. Fails if it has no edge.
    pub fn build(self) -> Result<Dataset> {
        require!(
            self.0.has_edges(),
            "the graph has no edge between two different nodes"; "add one"
        );
        require!(!self.0.is_partly_timed(), "only some edges have a time"; "give one to all or to none");
        Ok(self.0.finish().0)
    }
}
