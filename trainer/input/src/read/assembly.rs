//! Reading a graph's files in turn, each matched to the nodes that came before.

use itertools::Itertools;

use super::attributes::{self, Described};
use super::content::Content;
use super::labels::{self, Labelled};
use super::summary::{Origins, Summary};
use super::{edges, item_lists};
use crate::data::dataset::Dataset;
use crate::data::draft::Draft;
use crate::data::key::Key;
use crate::decode::arrays::{ADJACENCY, ATTRIBUTES, Arrays};
use crate::decode::column::folded;
use crate::decode::file::InputFile;
use crate::error::{At, Result};
use crate::guess::expected::{Expected, Knows};
use crate::guess::labels::{LabelCells, of_nodes};
use crate::guess::{nodes, suspect_names};
use crate::message::{Notes, counted, quoted_list};
use crate::settings::{Columns, Layout, Notation, TableOptions};

pub struct Assembly<'a> {
    pub draft: Draft,
    table: TableOptions,
    columns: &'a Columns,
    /// Nodes that are known apart from the draft.
    knows: Knows<'a>,
    origins: Origins,
    notes: Notes,
}

impl<'a> Assembly<'a> {
    pub fn new(draft: Draft, table: TableOptions, columns: &'a Columns, knows: Knows<'a>) -> Self {
        Assembly {
            draft,
            table,
            columns,
            knows,
            origins: Origins::default(),
            notes: Notes::new(),
        }
    }

    /// Reads the edges, and lets `beside` take what else a file of arrays holds.
    pub fn add_edges(
        &mut self,
        file: &InputFile,
        weighted: bool,
        beside: impl FnOnce(&Arrays) -> Result<()>,
    ) -> Result<()> {
        let (columns, draft) = (self.columns, &mut self.draft);
        let mut expected = Expected::new(2, self.table, columns, self.knows);
        expected.is_streamed = true;
        draft.merges_early = !draft.is_ordered && columns.time.is_none();
        let origin = if draft.layout == Layout::Edges {
            file.read(&expected, &mut self.notes, |content| match content {
                Content::Table(table) => {
                    let (ends, origin) = edges::from_table(table, columns, weighted, draft)?;
                    self.origins.ends = Some(ends);
                    Ok(origin)
                }
                Content::Arrays(arrays, notes) => {
                    require!(columns.time.is_none(), "it is a matrix, with no column of times"; "drop <time_column>");
                    let origin = edges::from_matrix(&*arrays.main(ADJACENCY)?, weighted, draft, notes)?;
                    beside(arrays).map(|()| origin)
                }
            })?
        } else {
            require!(
                expected.names.is_empty(),
                "lists and baskets have no columns of ends, weights or times"; "leave out those options; <ordered> takes the file's order"
            );
            item_lists::add_edges(
                file,
                draft.layout,
                self.table,
                self.knows,
                &mut self.notes,
                draft,
            )?
        };
        let order = if draft.is_ordered && columns.time.is_none() {
            ", oldest first"
        } else {
            ""
        };
        self.origins.edges = Some(format!("{}: {origin}{order}", file.name()));
        Ok(())
    }

    pub fn describe(
        &mut self,
        file: &InputFile,
        trained: Option<(&[Key], Notation)>,
        holds_labels: bool,
    ) -> Result<Described> {
        let (columns, (trained, like)) = (self.columns, trained.unzip());
        let knows = |id: &str| self.draft.nodes.0.contains(id) || (self.knows)(id);
        let mut expected = Expected::new(1, self.table, columns, &knows);
        expected.is_companion = self.origins.edges.is_some();
        let names = trained.into_iter().flatten().map(Key::column);
        expected.names.extend(names.map(folded));
        expected.like = like;
        let describe = |content: Content| match content {
            Content::Arrays(arrays, _) => {
                let lists = [&columns.only, &columns.ignored, &columns.categories];
                require!(
                    columns.display_name.is_none() && lists.into_iter().all(Vec::is_empty),
                    "it is a matrix, whose columns cannot be chosen"; "leave out those options"
                );
                attributes::from_matrix(&*arrays.main(ATTRIBUTES)?, trained)
            }
            Content::Table(table) => {
                // Training on a node's label as an attribute would give the answer away.
                let cells = || of_nodes(table, columns, nodes::likeliest(table, columns, &knows));
                let labels = match holds_labels.then(cells).transpose()? {
                    Some(LabelCells::Column(column)) => Some(column),
                    Some(_) => {
                        fail!(Ambiguous, "it holds both attributes and labels"; "name the labels with <label_column>")
                    }
                    None => None,
                };
                attributes::from_table(table, columns, &knows, trained, labels)
            }
        };
        file.read(&expected, &mut self.notes, |content| {
            let notation = content.notation();
            Ok(Described {
                notation,
                ..describe(content)?
            })
        })
    }

    pub fn label(&mut self, file: &InputFile, are_communities: bool) -> Result<Labelled> {
        let (columns, nodes) = (self.columns, &self.draft.nodes.0);
        let knows = |id: &str| nodes.contains(id);
        let expected = Expected::labels(nodes.len(), self.table, columns, &knows);
        file.read(&expected, &mut self.notes, |content| match content {
            Content::Table(table) if are_communities => labels::communities(table),
            Content::Table(table) => labels::from_table(table, columns, &knows),
            Content::Arrays(arrays, _) => labels::from_arrays(arrays, columns),
        })
    }

    /// Fails if none of a file's `ids` is a node, and notes those that are not, with their `fate`.
    pub fn match_ids(&mut self, file: &str, fate: &str, ids: Vec<&String>) -> Result<()> {
        let nodes = &self.draft.nodes.0;
        let kind = self.draft.users.as_ref().map_or("a node", |_| "an item");
        let unmatched = ids.iter().copied().filter(|&id| !nodes.contains(id));
        let unmatched = unmatched.unique().collect_vec();
        let hint = suspect_names::near_match(&unmatched, nodes.iter());
        require!(
            ids.iter().any(|&id| nodes.contains(id)),
            "{file}: none of its ids ({}) is {kind} of the graph{hint}", quoted_list(ids.iter().take(3));
            "use the graph's ids, or pass <node_column>"
        );
        if !unmatched.is_empty() {
            let (count, ids) = (counted(unmatched.len(), "id"), quoted_list(unmatched));
            self.notes.push(message!(
                "{file}: {count} matched nothing in the graph ({fate}): {ids}{hint}"
            ));
        }
        // Numbers from 0 have the first of these, and numbers from 1 the second.
        let bounds = [0, nodes.len()].map(|number| number.to_string());
        let in_graph = bounds.each_ref().map(|id| nodes.contains(id));
        if in_graph[0] != in_graph[1] && bounds.each_ref().map(|id| !ids.contains(&id)) == in_graph
        {
            let (own, graph) = if in_graph[0] { (1, 0) } else { (0, 1) };
            self.notes.push(message!(
                "{file}: its ids seem to count from {own} and the graph's from {graph}"; "if so, renumber one of them"
            ));
        }
        Ok(())
    }

    pub fn add_attributes(&mut self, file: &str, described: Described) -> Result<()> {
        let draft = &mut self.draft;
        let nodes = described.nodes.0.iter().map(|id| draft.nodes.add(id));
        let nodes = nodes.collect::<Result<Vec<_>>>().at(|| file)?;
        draft.notation = described.notation;
        draft.columns = described.keys.iter().map(Key::stored).collect();
        (draft.attributes, draft.display_names) = (described.entries, described.display_names);
        let numbers = draft.attributes.iter_mut().map(|(node, ..)| node);
        for node in numbers.chain(draft.display_names.iter_mut().map(|(node, _)| node)) {
            *node = nodes[*node as usize];
        }
        self.origins.attributes = Some(format!("{file}: {}", described.origin));
        Ok(())
    }

    pub fn add_labels(&mut self, file: &str, Labelled { rows, origin }: Labelled) -> Result<()> {
        let count = self.draft.nodes.0.len();
        require!(
            origin.is_some() || self.draft.nodes.0.contains("1"),
            "{file}: it has labels and no ids, and the graph's nodes are not row numbers"; "write node,label"
        );
        self.match_ids(file, "left out", rows.iter().map(|(id, _)| id).collect())?;
        require!(
            origin.is_some() || rows.len() >= count,
            "{file}: it has {} and no ids, for {}", counted(rows.len(), "label"), counted(count, "node");
            "give one for each node, or write node,label"
        );
        for (id, labels) in &rows {
            if let Some(node) = self.draft.nodes.find(id) {
                (labels.iter())
                    .try_for_each(|label| self.draft.add_label(node, label).at(|| file))?;
            }
        }
        if rows.iter().all(|(_, labels)| labels.is_empty()) {
            self.notes.push(message!("{file}: every label is blank"));
        }
        let origin = origin.as_deref().unwrap_or("a list whose row i is node i");
        self.origins.labels = Some(format!("{file}: {origin}"));
        Ok(())
    }

    pub fn finish(self) -> (Dataset, Summary) {
        let (dataset, dropped) = self.draft.finish();
        let summary = Summary::new(&dataset, dropped, self.origins, self.notes);
        (dataset, summary)
    }
}
