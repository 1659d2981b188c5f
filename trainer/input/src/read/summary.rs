//! The short account of what was read.

use std::fmt;

use crate::data::dataset::Dataset;
use crate::data::draft::Dropped;
use crate::data::sparse::{Sparse, SparseRows};
use crate::guess::suspect_names;
use crate::message::{Message, Notes, counted, quoted_list};

/// What was read, dropped and left unmatched. It displays as a few lines for a person to check.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    lines: Vec<String>,
    notes: Notes,
    ends: Option<[usize; 2]>,
}

/// Where each part of a [`Dataset`] came from, in words.
#[derive(Default)]
pub struct Origins {
    pub edges: Option<String>,
    /// The columns of an edge list's two ends.
    pub ends: Option<[usize; 2]>,
    pub attributes: Option<String>,
    pub labels: Option<String>,
}

impl Summary {
    pub(super) fn new(graph: &Dataset, dropped: Dropped, from: Origins, mut notes: Notes) -> Self {
        let count = graph.node_count();
        let sides = graph.users.map_or(String::new(), |users| {
            let (users, items) = (counted(users, "user"), counted(count - users, "item"));
            format!(" ({users}, {items})")
        });
        let edge = if graph.arcs.is_some() {
            "directed edge"
        } else {
            "edge"
        };
        let (nodes, edges) = (counted(count, "node"), counted(graph.edge_count(), edge));
        let (repeats, loops) = (
            counted(dropped.repeats, "repeat"),
            counted(dropped.loops, "loop"),
        );
        let read = match dropped.are_repeats_summed {
            true => {
                format!("Read {nodes}{sides} and {edges}; summed {repeats} and dropped {loops}")
            }
            false => format!("Read {nodes}{sides} and {edges}; dropped {repeats} and {loops}"),
        };
        let mut lines = vec![read];
        lines.extend(from.edges.map(|origin| format!("  edges       {origin}")));

        let has = |rows: &Sparse, node| !rows.columns(node).is_empty();
        let is_described =
            |&node: &usize| graph.attributes.iter().any(|all| has(&all.matrix, node));
        let edgeless = (0..count).filter(|&node| !has(&graph.adjacency, node));
        let (only_described, bare): (Vec<_>, Vec<_>) = edgeless.partition(is_described);
        if let Some((attributes, origin)) = graph.attributes.as_ref().zip(from.attributes) {
            let mut nodes = counted((0..count).filter(is_described).count(), "node");
            if !only_described.is_empty() {
                nodes += &format!(" ({} with no edge)", only_described.len());
            }
            let columns = attributes.columns.len();
            lines.push(format!(
                "  attributes  {columns} for {nodes}, from {origin}"
            ));
        }
        if let Some((labels, origin)) = graph.labels.as_ref().zip(from.labels) {
            let classes = counted(labels.classes.len(), "class");
            let nodes = counted(labels.labelled_nodes().len(), "node");
            lines.push(format!("  labels      {classes} on {nodes}, from {origin}"));
        }

        // A plain graph often lists each edge once from either end.
        let is_both_ways =
            graph.users.is_none() && graph.arcs.is_none() && dropped.repeats == graph.edge_count();
        if dropped.repeats > 0 && !dropped.are_repeats_summed && !is_both_ways {
            notes.push(message!("a repeated edge counts once, at its largest weight"; "<repeats> sum adds them up"));
        }
        if dropped.not_positive > 0 {
            let edges = counted(dropped.not_positive, "edge");
            notes.push(message!("dropped {edges} with a weight of zero or less"; "<unweighted> keeps them"));
        }
        notes.extend(suspect_names::of_graph(graph));
        if !bare.is_empty() {
            notes.push(message!(
                "nothing can be learned about {} with no edge and no attributes: {}",
                counted(bare.len(), "node"),
                quoted_list(bare.iter().map(|&node| &graph.names[node]))
            ));
        }
        let ends = from.ends;
        Summary { lines, notes, ends }
    }

    /// The columns, from 0, that were taken for each edge's source and target, if the graph was an edge list.
    pub fn end_columns(&self) -> Option<[usize; 2]> {
        self.ends
    }

    /// What the readers skipped or had to choose.
    pub fn notes(&self) -> &[Message] {
        &self.notes
    }

    /// The whole account, with `spell` given the name of each setting in it, as for [`Message::spelled`].
    pub fn spelled(&self, spell: impl Fn(&str) -> String) -> String {
        let notes = (self.notes.iter()).map(|note| format!("note: {}", note.spelled(&spell)));
        // A file's or a column's name may hold a line end.
        let lines = (self.lines.iter().cloned().chain(notes)).map(|line| line.replace('\n', "\\n"));
        Vec::from_iter(lines).join("\n")
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.spelled(|name| format!("`{name}`")))
    }
}
