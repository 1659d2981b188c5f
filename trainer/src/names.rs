//! From a node's name to its index, and back.

use std::collections::HashMap;
use std::ops::Range;

use sneq_formats::model::{Model, Name};
use sneq_input::message;

use crate::error::{Error, Result};

const SUGGESTIONS: usize = 3;
/// The least Jaro–Winkler similarity of a name worth suggesting.
const NEAR: f64 = 0.8;

/// Which nodes a name may mean. In a model without users, either side is every node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Those that ask: the users.
    Source,
    /// Those that are recommended: the items.
    Target,
}

/// The names of a model's nodes. A method that is given an index panics if it is not a node's.
pub struct Directory<'a> {
    names: Vec<Name<'a>>,
    display_names: Option<Vec<Name<'a>>>,
    users: u32,
    /// Keyed by whether the node is a user, and its name.
    nodes: HashMap<(bool, Name<'a>), u32>,
}

impl<'a> Directory<'a> {
    pub(crate) fn new(model: &Model<'a>) -> Self {
        let names: Vec<_> = model.names().iter().collect();
        let users = model.candidates().start;
        Directory {
            nodes: (names.iter().zip(0..))
                .map(|(&name, node)| ((node < users, name), node))
                .collect(),
            display_names: model.display_names().map(|names| names.iter().collect()),
            names,
            users,
        }
    }

    /// Whether the model has users as well as items.
    pub fn is_bipartite(&self) -> bool {
        self.users > 0
    }

    /// The indices of a side.
    pub fn nodes(&self, side: Side) -> Range<u32> {
        if self.is_users(side) {
            0..self.users
        } else {
            self.users..self.names.len() as u32
        }
    }

    fn is_users(&self, side: Side) -> bool {
        self.is_bipartite() && side == Side::Source
    }

    /// The id that the node had in the training files.
    pub fn name(&self, node: u32) -> String {
        self.names[node as usize].to_string()
    }

    /// Whether nodes have titles beside their ids.
    pub fn has_display_names(&self) -> bool {
        self.display_names.is_some()
    }

    /// The title, which is empty for a node that has none.
    pub fn display_name(&self, node: u32) -> String {
        (self.display_names.as_ref())
            .map_or_else(String::new, |names| names[node as usize].to_string())
    }

    /// The node of this name, if there is one.
    pub fn get(&self, side: Side, name: &str) -> Option<u32> {
        self.nodes.get(&(self.is_users(side), name.into())).copied()
    }

    /// Whether any node has this name.
    pub fn knows(&self, name: &str) -> bool {
        self.get(Side::Source, name)
            .or(self.get(Side::Target, name))
            .is_some()
    }

    /// The node of this name, or an error that suggests near names.
    pub fn find(&self, side: Side, name: &str) -> Result<u32> {
        (self.get(side, name)).ok_or_else(|| self.unknown(side, name))
    }

    pub(crate) fn unknown(&self, side: Side, name: &str) -> Error {
        let kind = match side {
            _ if !self.is_bipartite() => "node",
            Side::Source => "user",
            Side::Target => "item",
        };
        let near = self.near(side, name);
        let fact = format!("the model has no {kind} `{name}`");
        Error::UnknownName(match side {
            Side::Source if self.knows(name) => {
                message!("{fact}"; "that is an item, which `recommend <like>` takes")
            }
            Side::Target if self.knows(name) => message!("{fact}"; "that is a user"),
            _ if near.is_empty() => message!(
                "{fact}; its names look like {}, and `sneq add` codes new nodes",
                self.listed(self.nodes(side).take(SUGGESTIONS).collect())
            ),
            _ => message!("{fact}; did you mean {}?", self.listed(near)),
        })
    }

    /// The nodes whose names, or display names, are most like `wanted`. Those that equal it stand alone.
    fn near(&self, side: Side, wanted: &str) -> Vec<u32> {
        let wanted = wanted.to_lowercase();
        let likeness = |name: String| {
            let name = name.to_lowercase();
            let floor = if name.contains(&wanted) { NEAR } else { 0.0 };
            strsim::jaro_winkler(&wanted, &name).max(floor)
        };
        let mut near: Vec<(f64, u32)> = (self.nodes(side))
            .map(|node| {
                (
                    likeness(self.name(node)).max(likeness(self.display_name(node))),
                    node,
                )
            })
            .filter(|&(likeness, _)| likeness >= NEAR)
            .collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        if near.first().is_some_and(|&(likeness, _)| likeness >= 1.0) {
            near.retain(|&(likeness, _)| likeness >= 1.0);
        }
        near.into_iter()
            .take(SUGGESTIONS)
            .map(|(_, node)| node)
            .collect()
    }

    fn listed(&self, nodes: Vec<u32>) -> String {
        let quoted = |node| match self.display_name(node).as_str() {
            "" => format!("`{}`", self.name(node)),
            shown => format!("`{}` ({shown})", self.name(node)),
        };
        nodes
            .into_iter()
            .map(quoted)
            .collect::<Vec<_>>()
            .join(" or ")
    }
}
