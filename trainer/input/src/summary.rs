//! The short account of what was read.

use crate::SparseRows;
use crate::message;
use std::fmt;

use super::draft::Dropped;
use super::{Message, Notes, counted, listed, quoted, slips};
use crate::dataset::Dataset;

/// What was read, dropped and left unmatched. It displays as a few lines for a person to check.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    lines: Vec<String>,
    notes: Notes,
}

/// Where each part of a [`Dataset`] came from, in words.
#[derive(Default)]
pub(super) struct Origins {
    pub edges: Option<String>,
    pub attributes: Option<String>,
    pub labels: Option<String>,
}

impl Summary {
    pub(super) fn new(
        dataset: &Dataset,
        dropped: Dropped,
        origins: Origins,
        mut notes: Notes,
    ) -> Self {
        let count = dataset.node_count();
        let sides = dataset.users.map_or(String::new(), |users| {
            format!(
                " ({}, {})",
                counted(users, "user"),
                counted(count - users, "item")
            )
        });
        let mut lines = vec![format!(
            "Read {}{sides} and {}; dropped {} and {}",
            counted(count, "node"),
            counted(dataset.edge_count(), "edge"),
            counted(dropped.repeats, "repeat"),
            counted(dropped.loops, "loop")
        )];
        lines.extend(
            origins
                .edges
                .map(|origin| format!("  edges       {origin}")),
        );

        let has_attributes = |node: usize| {
            dataset
                .attributes
                .as_ref()
                .is_some_and(|all| !all.matrix.columns(node).is_empty())
        };
        let lone = || (0..count).filter(|&node| dataset.adjacency.columns(node).is_empty());
        if let Some((attributes, origin)) = dataset.attributes.as_ref().zip(origins.attributes) {
            let described = counted(
                (0..count).filter(|&node| has_attributes(node)).count(),
                "node",
            );
            let edgeless = match lone().filter(|&node| has_attributes(node)).count() {
                0 => String::new(),
                edgeless => format!(" ({edgeless} with no edge)"),
            };
            lines.push(format!(
                "  attributes  {} for {described}{edgeless}, from {origin}",
                attributes.columns.len()
            ));
        }
        if let Some((labels, origin)) = dataset.labels.as_ref().zip(origins.labels) {
            let labelled = (0..count)
                .filter(|&node| !labels.membership.columns(node).is_empty())
                .count();
            let classes = counted(labels.classes.len(), "class");
            lines.push(format!(
                "  labels      {classes} on {}, from {origin}",
                counted(labelled, "node")
            ));
        }

        if dropped.not_positive > 0 {
            let rows = counted(dropped.not_positive, "edge");
            notes.push(message!(
                "dropped {rows} with a weight of zero or less"; "<unweighted> keeps them"
            ));
        }
        notes.extend(slips::notes(dataset));
        let bare: Vec<usize> = lone().filter(|&node| !has_attributes(node)).collect();
        if !bare.is_empty() {
            notes.push(message!(
                "nothing can be learned about {} with no edge and no attributes: {}",
                counted(bare.len(), "node"),
                listed(bare.iter().map(|&node| quoted(&dataset.names[node])))
            ));
        }
        Summary { lines, notes }
    }

    /// What the readers skipped or had to choose.
    pub fn notes(&self) -> &[Message] {
        &self.notes
    }

    /// The whole account, with `spell` given the name of each setting in it, as for [`Message::spelled`].
    pub fn spelled(&self, spell: impl Fn(&str) -> String) -> String {
        let notes = (self.notes.iter()).map(|note| format!("\nnote: {}", note.spelled(&spell)));
        self.lines.join("\n") + &notes.collect::<String>()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.spelled(|name| format!("`{name}`")))
    }
}
