//! A graph while it is being read, before its nodes have their final order.

use std::collections::HashMap;

use crate::error::{Result, require};

use super::{limits, quoted};
use crate::dataset::{Attributes, Dataset, Labels};
use crate::sparse::{Sparse, SparseRows};

/// Distinct names, numbered in order of first appearance.
#[derive(Clone, Debug, Default)]
pub(super) struct Names(HashMap<String, u32>);

impl Names {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.0.get(name).copied()
    }

    /// The names, in no order.
    pub fn iter(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    pub fn add(&mut self, name: &str) -> Result<u32> {
        check_name(name)?;
        self.add_of_any_length(name)
    }

    pub fn add_of_any_length(&mut self, name: &str) -> Result<u32> {
        if let Some(number) = self.find(name) {
            return Ok(number);
        }
        require!(
            self.len() < limits::NODES,
            TooLarge, "there are more than the limit of {} distinct names", limits::NODES; "use a part of the data"
        );
        let number = self.len() as u32;
        self.0.insert(name.to_owned(), number);
        Ok(number)
    }

    /// The names in order of first appearance.
    pub fn into_list(self) -> Vec<String> {
        let mut names = vec![String::new(); self.len()];
        for (name, number) in self.0 {
            names[number as usize] = name;
        }
        names
    }

    /// The names in their final order, and the place in it of each number.
    fn into_ordered(self) -> (Vec<String>, Vec<u32>) {
        let mut names = self.into_list();
        let mut order: Vec<usize> = (0..names.len()).collect();
        if let Some(values) = names
            .iter()
            .map(|name| plain_integer(name))
            .collect::<Option<Vec<_>>>()
        {
            order.sort_unstable_by_key(|&number| values[number]);
        }
        let mut places = vec![0; names.len()];
        for (place, &number) in (0..).zip(&order) {
            places[number] = place;
        }
        (
            order
                .iter()
                .map(|&number| std::mem::take(&mut names[number]))
                .collect(),
            places,
        )
    }
}

pub(super) fn check_name(name: &str) -> Result<()> {
    require!(
        name.len() <= limits::NAME_BYTES,
        TooLarge, "{} is longer than the limit of {} bytes for a name", quoted(name), limits::NAME_BYTES;
        "check the delimiter and the quotes"
    );
    // A C string would end there.
    require!(
        !name.contains('\0'),
        "{} holds a NUL, which no name may", quoted(name); "remove it, or save the file as UTF-8"
    );
    Ok(())
}

/// The value of `7` or `-7`, but not of `007` or `+7`.
fn plain_integer(name: &str) -> Option<i128> {
    let is_plain = name == "0"
        || name
            .trim_start_matches('-')
            .starts_with(|c| ('1'..='9').contains(&c));
    name.parse().ok().filter(|_| is_plain)
}

#[derive(Clone, Debug, Default)]
pub(super) struct Draft {
    /// The first end of each edge, in a bipartite graph.
    pub users: Option<Names>,
    /// Every other node: those that attributes, labels and display names describe.
    pub nodes: Names,
    edges: Vec<(u32, u32, f32)>,
    pub dropped: Dropped,
    pub columns: Vec<String>,
    /// Node, column and value.
    pub attributes: Vec<(u32, u32, f32)>,
    classes: Names,
    /// Node, class and 1.
    labels: Vec<(u32, u32, f32)>,
    pub display_names: Vec<(u32, String)>,
}

/// Rows that gave no edge of their own.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Dropped {
    /// In either direction.
    pub repeats: usize,
    pub loops: usize,
    pub not_positive: usize,
}

impl Draft {
    pub fn new(bipartite: bool) -> Self {
        Draft {
            users: bipartite.then(Names::default),
            ..Draft::default()
        }
    }

    /// The names of edges' first ends.
    pub fn sources(&mut self) -> &mut Names {
        self.users.as_mut().unwrap_or(&mut self.nodes)
    }

    /// The numbers of an edge's ends, which become nodes.
    pub fn ends(&mut self, source: &str, target: &str) -> Result<(u32, u32)> {
        Ok((self.sources().add(source)?, self.nodes.add(target)?))
    }

    pub fn add_edge(&mut self, source: &str, target: &str, weight: f32) -> Result<()> {
        let (source, target) = self.ends(source, target)?;
        self.link(source, target, weight);
        Ok(())
    }

    /// Joins a number from [`Draft::sources`] to one from `nodes`.
    pub fn link(&mut self, source: u32, target: u32, weight: f32) {
        if self.users.is_none() && source == target {
            self.dropped.loops += 1;
        } else if weight > 0.0 {
            self.edges.push((source, target, weight));
        } else {
            self.dropped.not_positive += 1;
        }
    }

    pub fn has_edges(&self) -> bool {
        !self.edges.is_empty()
    }

    pub fn add_label(&mut self, node: u32, class: &str) -> Result<()> {
        self.labels.push((node, self.classes.add(class)?, 1.0));
        Ok(())
    }

    /// Orders the nodes, and keeps the largest weight of each repeated edge.
    pub fn finish(self) -> (Dataset, Dropped) {
        let (mut names, user_places) = self.users.map(Names::into_ordered).unzip();
        let users = names.as_ref().map(Vec::len);
        let (others, mut places) = self.nodes.into_ordered();
        places
            .iter_mut()
            .for_each(|place| *place += users.unwrap_or(0) as u32);
        names.get_or_insert_default().extend(others);
        let names = names.unwrap_or_default();
        let count = names.len();

        let mut edges = self.edges;
        let rows = edges.len();
        for (source, target, _) in &mut edges {
            let ends = (
                user_places.as_ref().unwrap_or(&places)[*source as usize],
                places[*target as usize],
            );
            (*source, *target) = (ends.0.min(ends.1), ends.0.max(ends.1));
        }
        edges.sort_unstable_by(|a, b| (a.0, a.1).cmp(&(b.0, b.1)).then(b.2.total_cmp(&a.2)));
        edges.dedup_by_key(|edge| (edge.0, edge.1));
        let distinct = edges.len();
        edges.extend_from_within(..);
        edges[distinct..]
            .iter_mut()
            .for_each(|edge| std::mem::swap(&mut edge.0, &mut edge.1));

        let by_node = |mut entries: Vec<(u32, u32, f32)>, width| {
            entries
                .iter_mut()
                .for_each(|entry| entry.0 = places[entry.0 as usize]);
            Sparse::from_entries(count, width, entries, |_, last| last)
        };
        let attributes = (!self.columns.is_empty()).then(|| Attributes {
            matrix: by_node(self.attributes, self.columns.len()),
            columns: self.columns,
        });
        let (classes, class_places) = self.classes.into_ordered();
        let mut labels = self.labels;
        labels
            .iter_mut()
            .for_each(|label| label.1 = class_places[label.1 as usize]);
        let labels = (!classes.is_empty()).then(|| Labels {
            membership: by_node(labels, classes.len()),
            classes,
        });
        let display_names = (!self.display_names.is_empty()).then(|| {
            let mut shown = vec![String::new(); count];
            for (node, name) in self.display_names {
                shown[places[node as usize] as usize] = name;
            }
            shown
        });

        let adjacency = Sparse::from_entries(count, count, edges, f32::max);
        let dropped = Dropped {
            repeats: rows - distinct,
            ..self.dropped
        };
        (
            Dataset {
                names,
                display_names,
                adjacency,
                users,
                attributes,
                labels,
            },
            dropped,
        )
    }
}
