//! A graph from values in memory.

use std::collections::HashMap;

use crate::error::require;
use anyhow::Result;

use super::attributes::Key;
use super::draft::{Draft, check_name};
use super::{limits, quoted};
use crate::dataset::Dataset;

/// Builds a [`Dataset`] by the rules for files: edges are undirected, and loops and repeats are dropped.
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
pub struct DatasetBuilder {
    draft: Draft,
    columns: HashMap<String, u32>,
}

impl DatasetBuilder {
    /// A graph whose nodes are all of one kind.
    pub fn new() -> Self {
        Self::default()
    }

    /// A graph whose edges join a user to an item. Attributes, labels and display names describe items.
    pub fn bipartite() -> Self {
        DatasetBuilder {
            draft: Draft::new(true),
            ..Self::default()
        }
    }

    /// Adds an edge of weight 1.
    pub fn edge(&mut self, source: &str, target: &str) -> Result<&mut Self> {
        self.weighted_edge(source, target, 1.0)
    }

    /// Adds an edge, whose weight must be positive. A repeated edge keeps its largest weight.
    pub fn weighted_edge(&mut self, source: &str, target: &str, weight: f32) -> Result<&mut Self> {
        require!(
            weight > 0.0 && weight.is_finite(),
            "the edge from {} to {} has the weight {weight}", quoted(source), quoted(target);
            "weights must be positive and finite"
        );
        self.draft.add_edge(source, target, weight)?;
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
        self.set(
            node,
            Key::Tag(name.to_owned(), tag.trim().to_lowercase()),
            1.0,
        )
    }

    fn set(&mut self, node: &str, key: Key, value: f32) -> Result<&mut Self> {
        let node = self.draft.nodes.add(node)?;
        let key = key.stored();
        if !self.columns.contains_key(&key) {
            limits::check_columns(self.columns.len() + 1)?;
            self.columns.insert(key.clone(), self.columns.len() as u32);
            self.draft.columns.push(key.clone());
        }
        self.draft
            .attributes
            .push((node, self.columns[&key], value));
        Ok(self)
    }

    /// Puts `node` in `class`. A node may be in several classes, or in none.
    pub fn label(&mut self, node: &str, class: &str) -> Result<&mut Self> {
        let node = self.draft.nodes.add(node)?;
        self.draft.add_label(node, class)?;
        Ok(self)
    }

    /// Sets the name that results show for `node`.
    pub fn display_name(&mut self, node: &str, name: &str) -> Result<&mut Self> {
        check_name(name)?;
        let node = self.draft.nodes.add(node)?;
        self.draft.display_names.push((node, name.to_owned()));
        Ok(self)
    }

    /// The graph, ready to train on. Fails if it has no edge.
    pub fn build(self) -> Result<Dataset> {
        require!(
            self.draft.has_edges(),
            "the graph has no edge between two different nodes"; "add one"
        );
        Ok(self.draft.finish().0)
    }
}
