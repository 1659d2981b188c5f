//! Reading a graph's files in turn, each matched to the nodes that came before.

use std::collections::HashSet;

use crate::error::{At, Result, fail, require};
use crate::message;

use super::arrays::{ADJACENCY, ATTRIBUTES, Arrays};
use super::attributes::{self, Described, Key, Request};
use super::draft::Draft;
use super::labels::{self, Labelled, Layout};
use super::source::{Content, Source};
use super::summary::Origins;
use super::table::Expected;
use super::{Columns, Notes, Summary, TableOptions, counted, edges, listed, quoted, slips};
use crate::dataset::Dataset;

pub(super) struct Reading<'a> {
    pub draft: Draft,
    table: TableOptions,
    columns: &'a Columns,
    /// Nodes that are known apart from the draft.
    knows: &'a dyn Fn(&str) -> bool,
    origins: Origins,
    notes: Notes,
}

impl<'a> Reading<'a> {
    pub fn new(
        bipartite: bool,
        table: TableOptions,
        columns: &'a Columns,
        knows: &'a dyn Fn(&str) -> bool,
    ) -> Self {
        Reading {
            draft: Draft::new(bipartite),
            table,
            columns,
            knows,
            origins: Origins::default(),
            notes: Notes::new(),
        }
    }

    /// Reads the edges, and lets `beside` take what else a file of arrays holds.
    pub fn edges<T>(
        &mut self,
        source: &Source,
        weighted: bool,
        beside: impl FnOnce(&mut Arrays) -> Result<T>,
    ) -> Result<Option<T>> {
        let expected = Expected::new(self.table, 2)
            .knowing(self.knows)
            .naming(self.columns.of_pairs());
        let (origin, extra) =
            source.read(&expected, &mut self.notes, |content, notes| match content {
                Content::Table(table) => Ok((
                    edges::from_table(&table, self.columns, weighted, &mut self.draft, notes)?,
                    None,
                )),
                Content::Arrays(mut arrays) => {
                    let origin = edges::from_matrix(
                        &arrays.main(ADJACENCY)?,
                        weighted,
                        &mut self.draft,
                        notes,
                    )?;
                    Ok((origin, Some(beside(&mut arrays)?)))
                }
            })?;
        self.origins.edges = Some(format!("{}: {origin}", source.name()));
        Ok(extra)
    }

    pub fn describe(
        &mut self,
        source: &Source,
        trained: Option<&[Key]>,
        holds_labels: bool,
    ) -> Result<Described> {
        let columns = self.columns;
        let knows = |id: &str| self.draft.nodes.find(id).is_some() || (self.knows)(id);
        let expected = (Expected::new(self.table, 1)
            .knowing(&knows)
            .companion(self.origins.edges.is_some()))
        .naming(columns.of_nodes())
        .naming(trained.into_iter().flatten().map(Key::column));
        source.read(&expected, &mut self.notes, |content, notes| match content {
            Content::Arrays(mut arrays) => {
                require!(
                    columns.display_name.is_none()
                        && columns.only.is_empty()
                        && columns.ignored.is_empty()
                        && columns.categories.is_empty(),
                    "it is a matrix, whose columns cannot be chosen"; "leave out those options"
                );
                attributes::from_matrix(&arrays.main(ATTRIBUTES)?, trained)
            }
            Content::Table(table) => {
                // Training on a node's label as an attribute would give the answer away.
                let node = || columns.node(&table, &knows, &mut Notes::new());
                let labels = match holds_labels
                    .then(|| labels::layout(&table, columns, node()))
                    .transpose()?
                {
                    Some(Layout::Column(column)) => Some(column),
                    Some(_) => fail!(
                        Ambiguous, "it holds both attributes and labels"; "name the labels with <label_column>"
                    ),
                    None => None,
                };
                attributes::from_table(
                    &table,
                    &Request {
                        columns,
                        knows: &knows,
                        trained,
                        labels,
                    },
                    notes,
                )
            }
        })
    }

    pub fn label(&mut self, source: &Source, are_communities: bool) -> Result<Labelled> {
        let knows = |id: &str| self.draft.nodes.find(id).is_some();
        let expected = Expected::new(self.table, 1)
            .knowing(&knows)
            .naming(self.columns.of_nodes())
            .companion(true)
            .of_rows(self.draft.nodes.len());
        source.read(&expected, &mut self.notes, |content, notes| match content {
            Content::Table(table) if are_communities => labels::communities(&table),
            Content::Table(table) => labels::from_table(&table, self.columns, &knows, notes),
            Content::Arrays(mut arrays) => arrays
                .labels_or_main(self.columns.label.as_deref())
                .map(Labelled::by_position),
        })
    }

    /// Fails if none of a file's `ids` is a node, and notes those that are not, with their `fate`.
    pub fn match_ids<'i>(
        &mut self,
        file: &str,
        fate: &str,
        ids: impl IntoIterator<Item = &'i String> + Clone,
    ) -> Result<()> {
        let nodes = &self.draft.nodes;
        let kind = if self.draft.users.is_some() {
            "an item"
        } else {
            "a node"
        };
        let mut seen = HashSet::new();
        let unmatched: Vec<&String> = (ids.clone().into_iter())
            .filter(|&id| nodes.find(id).is_none() && seen.insert(id))
            .collect();
        let hint = slips::near_match(&unmatched, nodes.iter());
        require!(
            ids.clone().into_iter().any(|id| nodes.find(id).is_some()),
            "{file}: none of its ids ({}) is {kind} of the graph{hint}",
            listed(ids.into_iter().take(3).map(|id| quoted(id))); "use the graph's ids, or pass <node_column>"
        );
        if !unmatched.is_empty() {
            self.notes.push(message!(
                "{file}: {} matched nothing in the graph ({fate}): {}{hint}",
                counted(unmatched.len(), "id"),
                listed(unmatched.iter().map(|id| quoted(id)))
            ));
        }
        let has = |wanted: &str| ids.clone().into_iter().any(|id| id == wanted);
        let last = nodes.len().to_string();
        let graph_counts_from_0 = nodes.find("0").is_some();
        if graph_counts_from_0 != has("0")
            && nodes.find(&last).is_some() != has(&last)
            && has(&last) == graph_counts_from_0
        {
            let (own, graph) = if graph_counts_from_0 { (1, 0) } else { (0, 1) };
            self.notes.push(message!(
                "{file}: its ids seem to count from {own} and the graph's from {graph}";
                "if so, renumber one of them"
            ));
        }
        Ok(())
    }

    pub fn add_attributes(&mut self, file: &str, described: Described) -> Result<()> {
        let add = |id: &String| self.draft.nodes.add(id);
        let nodes = described
            .nodes
            .iter()
            .map(add)
            .collect::<Result<Vec<_>>>()
            .at(|| file.to_owned())?;
        let draft = &mut self.draft;
        draft.columns = described.keys.iter().map(Key::stored).collect();
        draft.attributes = described.entries;
        draft
            .attributes
            .iter_mut()
            .for_each(|entry| entry.0 = nodes[entry.0 as usize]);
        draft.display_names = described.display_names;
        draft
            .display_names
            .iter_mut()
            .for_each(|name| name.0 = nodes[name.0 as usize]);
        self.origins.attributes = Some(format!("{file}: {}", described.origin));
        Ok(())
    }

    pub fn add_labels(&mut self, file: &str, labelled: Labelled) -> Result<()> {
        require!(
            !labelled.is_positional || self.draft.nodes.find("1").is_some(),
            "{file}: it has labels and no ids, and the graph's nodes are not row numbers"; "write node,label"
        );
        self.match_ids(file, "left out", labelled.rows.iter().map(|(id, _)| id))?;
        let count = self.draft.nodes.len();
        require!(
            !labelled.is_positional || labelled.rows.len() >= count,
            "{file}: it has {} and no ids, for {}", counted(labelled.rows.len(), "label"), counted(count, "node");
            "give one for each node, or write node,label"
        );
        for (id, labels) in &labelled.rows {
            if let Some(node) = self.draft.nodes.find(id) {
                labels
                    .iter()
                    .try_for_each(|label| self.draft.add_label(node, label))
                    .at(|| file.to_owned())?;
            }
        }
        if labelled.rows.iter().all(|(_, labels)| labels.is_empty()) {
            self.notes.push(message!("{file}: every label is blank"));
        }
        self.origins.labels = Some(format!("{file}: {}", labelled.origin));
        Ok(())
    }

    pub fn finish(self) -> (Dataset, Summary) {
        let (dataset, dropped) = self.draft.finish();
        let summary = Summary::new(&dataset, dropped, self.origins, self.notes);
        (dataset, summary)
    }
}
