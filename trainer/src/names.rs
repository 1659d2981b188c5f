//! From a node's name to its index, and back.

use std::collections::HashMap;
use std::ops::Range;

use sneq_formats::model::{Model, Name};
use sneq_input::message;

use crate::error::{Error, Result, fail};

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

impl Side {
    /// The error for a `name` that only the other side has.
    pub(crate) fn mistaken(self, name: &str) -> Error {
        Error::UnknownName(match self {
            Side::Source => {
                message!("the model has no user `{name}`"; "that is an item, which `recommend <like>` takes")
            }
            Side::Target => message!("the model has no item `{name}`"; "that is a user"),
        })
    }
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
        self.get(Side::Source, name).is_some() || self.get(Side::Target, name).is_some()
    }

    /// The node of this name, or an error that suggests near names.
    pub fn find(&self, side: Side, name: &str) -> Result<u32> {
        if let Some(node) = self.get(side, name) {
            return Ok(node);
        }
        if self.knows(name) {
            return Err(side.mistaken(name));
        }
        let kind = match side {
            _ if !self.is_bipartite() => "node",
            Side::Source => "user",
            Side::Target => "item",
        };
        let hint = match self.near(side, name) {
            near if near.is_empty() => format!(
                "its names look like {}, and `sneq add` codes new nodes",
                self.first_few(self.nodes(side))
            ),
            near => format!("did you mean {}?", self.first_few(near)),
        };
        fail!(UnknownName, "the model has no {kind} `{name}`; {hint}");
    }

    /// The nodes whose names, or display names, are most like `wanted`. Those that equal it stand alone.
    fn near(&self, side: Side, wanted: &str) -> Vec<u32> {
        let wanted = wanted.to_lowercase();
        let likeness = |name: String| {
            let name = name.to_lowercase();
            let floor = if name.contains(&wanted) { NEAR } else { 0.0 };
            strsim::jaro_winkler(&wanted, &name).max(floor)
        };
        let of_node = |node| likeness(self.name(node)).max(likeness(self.display_name(node)));
        let mut near = Vec::from_iter(self.nodes(side).map(|node| (of_node(node), node)));
        let has_equal = near.iter().any(|&(likeness, _)| likeness >= 1.0);
        near.retain(|&(likeness, _)| likeness >= if has_equal { 1.0 } else { NEAR });
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        near.into_iter().map(|(_, node)| node).collect()
    }

    fn first_few(&self, nodes: impl IntoIterator<Item = u32>) -> String {
        let quoted = |node| match self.display_name(node).as_str() {
            "" => format!("`{}`", self.name(node)),
            shown => format!("`{}` ({shown})", self.name(node)),
        };
        Vec::from_iter(nodes.into_iter().take(SUGGESTIONS).map(quoted)).join(" or ")
    }
}
