//! A graph's files together: its edges, then the attributes and labels of its nodes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::assembly::Assembly;
use super::attributes::{self, Described};
use super::labels;
use super::summary::Summary;
use crate::data::dataset::Dataset;
use crate::data::draft::Draft;
use crate::data::key::Key;
use crate::data::names::check_name;
use crate::decode::arrays::{ATTRIBUTES, Arrays};
use crate::decode::file::{InputFile, is_standard_input};
use crate::error::{At, Result};
use crate::guess::expected::Knows;
use crate::settings::{Columns, Layout, Notation, Repeats, TableOptions};

/// A way to get the file at a path.
type Open<'a> = &'a dyn Fn(&Path) -> Result<InputFile>;

/// The files that hold a graph, and how to read them. A path of `-` is standard input.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("ratings.csv");
/// std::fs::write(&path, "user,film,rating\nann,Up,5\nann,Heat,3\nbob,Up,4\n")?;
///
/// let mut files = sneq_input::GraphFiles::new(path);
/// files.bipartite = true;
/// let (dataset, summary) = files.load()?;
/// assert_eq!(dataset.names(), ["ann", "bob", "Up", "Heat"]);
/// eprintln!("{summary}");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GraphFiles {
    /// An edge list, which may be Parquet or a folder of it, or an `.npz`, `.npy` or `.mtx` matrix.
    pub graph: PathBuf,
    /// A table of attributes whose first column is the node, or a matrix whose row i is node `i`.
    pub features: Option<PathBuf>,
    /// `node,label` rows, or communities one a line.
    pub labels: Option<PathBuf>,
    /// Edges join a user to an item, whose ids are apart. Attributes and labels describe items.
    pub bipartite: bool,
    /// An edge leads from its first node to its second, as a follow or a citation does. It gives [`Dataset::arcs`].
    pub directed: bool,
    /// What a line of the graph holds. Lists and baskets are bipartite, whatever that field says.
    pub layout: Layout,
    /// Earlier in the file is earlier in time. This or [`Columns::time`] gives the graph [`Dataset::histories`].
    pub ordered: bool,
    /// What a repeated edge weighs.
    pub repeats: Repeats,
    /// Every edge counts the same, whatever weights the file has.
    pub unweighted: bool,
    /// The labels are communities, one a line, even if they could be read as `node,label`.
    pub communities: bool,
    /// How the tables are written.
    pub table: TableOptions,
    /// Which of their columns to read.
    pub columns: Columns,
}

impl GraphFiles {
    /// The graph at `path`, with everything else found from the file.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        GraphFiles {
            graph: path.into(),
            features: None,
            labels: None,
            bipartite: false,
            directed: false,
            layout: Layout::default(),
            ordered: false,
            repeats: Repeats::default(),
            unweighted: false,
            communities: false,
            table: TableOptions::default(),
            columns: Columns::default(),
        }
    }

    /// [`GraphFiles::load`], with its [`Error`](crate::Error) inside an `anyhow` one.
    pub fn read(&self) -> anyhow::Result<(Dataset, Summary)> {
        Ok(self.load()?)
    }

    /// Reads the files. An error names the file, the place and the remedy.
    pub fn load(&self) -> Result<(Dataset, Summary)> {
        self.read_with(&InputFile::open)
    }

    /// Reads more edges of the graph that these files gave as `known`, such as a test set, in the same way.
    ///
    /// They are a graph of their own, which [`Dataset::places_in`] matches to the known one.
    pub fn load_more(&self, path: &Path, known: &Dataset) -> Result<(Dataset, Summary)> {
        self.read_more_with(path, known, &InputFile::open)
    }

    /// [`GraphFiles::load_more`], with the file from `open`.
    pub fn read_more_with(
        &self,
        path: &Path,
        known: &Dataset,
        open: Open,
    ) -> Result<(Dataset, Summary)> {
        let own = [
            Some(&*self.graph),
            self.features.as_deref(),
            self.labels.as_deref(),
        ];
        (own.into_iter()).try_for_each(|own| check_standard_input(&[own, Some(path)]))?;
        let names: HashSet<&str> = known.names.iter().map(String::as_str).collect();
        let knows = |name: &str| names.contains(name);
        Ok(self.edges(&open(path)?, &knows, |_| Ok(()))?.finish())
    }

    fn edges<'a>(
        &'a self,
        file: &InputFile,
        knows: Knows<'a>,
        beside: impl FnOnce(&Arrays) -> Result<()>,
    ) -> Result<Assembly<'a>> {
        let mut draft = Draft::new(self.bipartite || self.layout != Layout::Edges);
        (draft.layout, draft.is_ordered, draft.repeats) = (self.layout, self.ordered, self.repeats);
        require!(
            !self.directed || draft.users.is_none(),
            "an edge from a user to an item has a direction already"; "<directed> and <split> entries are for nodes of one kind"
        );
        draft.is_directed = self.directed;
        let mut assembly = Assembly::new(draft, self.table, &self.columns, knows);
        assembly.add_edges(file, !self.unweighted, beside)?;
        require!(
            assembly.draft.has_edges(),
            "{}: it has no edge between two different nodes with a positive weight", file.name();
            "check its columns, or pass <unweighted>"
        );
        Ok(assembly)
    }

    /// [`GraphFiles::load`], with the files from `open`, which may hold them in memory.
    pub fn read_with(&self, open: Open) -> Result<(Dataset, Summary)> {
        let (features, labels) = (self.features.as_deref(), self.labels.as_deref());
        let real =
            |path: Option<&Path>| path.map(|path| path.canonicalize().unwrap_or(path.into()));
        let is_one_file = features.is_some() && real(features) == real(labels);
        check_standard_input(&[Some(&self.graph), features, labels.filter(|_| !is_one_file)])?;
        let (file, mut own_attributes, mut own_labels) = (open(&self.graph)?, None, None);
        let mut assembly = self.edges(&file, &|_| false, |arrays| {
            if features.is_none() {
                own_attributes = self.attributes_beside(arrays)?;
            }
            if labels.is_none() {
                own_labels = labels::beside_matrix(arrays, &self.columns)?;
            }
            Ok(())
        })?;
        let graph = file.name().to_owned();
        drop(file);

        let features = features.map(open).transpose()?;
        match (&features, own_attributes) {
            (Some(file), _) => {
                let described = assembly.describe(file, None, is_one_file)?;
                let ids = described.nodes.0.iter().collect();
                assembly.match_ids(file.name(), "kept, with no edge", ids)?;
                assembly.add_attributes(file.name(), described)?;
            }
            (None, Some(described)) => assembly.add_attributes(&graph, described)?,
            (None, None) => require!(
                self.columns.display_name.is_none(),
                "a column of display names was given, and no attributes";
                "<name_column> is a column of those, so pass their file with <features>"
            ),
        }
        let labels = (features.filter(|_| is_one_file).map(Ok)).or_else(|| labels.map(open));
        match (labels.transpose()?, own_labels) {
            (Some(file), _) => {
                let labelled = assembly.label(&file, self.communities)?;
                assembly.add_labels(file.name(), labelled)?;
            }
            (None, Some(labelled)) => assembly.add_labels(&graph, labelled)?,
            (None, None) => require!(
                self.columns.label.is_none(),
                "a column of labels was given, and no file of them";
                "<label_column> needs <labels>, even if that is the file of <features>"
            ),
        }
        Ok(assembly.finish())
    }

    /// The attributes and display names that an archive holds beside its graph.
    fn attributes_beside(&self, arrays: &Arrays) -> Result<Option<Described>> {
        let described = (arrays.named(ATTRIBUTES)?).map(|own| attributes::from_matrix(&own, None));
        let mut described = described.transpose().at(|| "its attributes")?;
        if let Some(array) = &self.columns.display_name {
            let names = arrays.array(array)?.texts()?;
            names.iter().try_for_each(|name| check_name(name))?;
            let described = described.get_or_insert_default();
            for (row, name) in names.into_iter().enumerate() {
                described
                    .display_names
                    .push((described.nodes.add(&row.to_string())?, name));
            }
        }
        Ok(described)
    }
}

/// What is known of the graph that [`Additions`] join.
pub struct Known<'a> {
    /// The keys of its attributes, empty if it had none.
    pub columns: &'a [String],
    /// How its attributes were written.
    pub notation: Notation,
    /// Whether its edges join a user to an item.
    pub bipartite: bool,
    /// Whether its edges have a direction.
    pub directed: bool,
    /// Whether it has a node of this name.
    pub knows: &'a dyn Fn(&str) -> bool,
}

/// The files that bring new nodes to a graph that was read before.
#[derive(Default)]
pub struct Additions<'a> {
    /// The new nodes' edges, to old nodes or to each other.
    pub edges: Option<&'a Path>,
    /// The new nodes' attributes, in the columns that training had.
    pub features: Option<&'a Path>,
    /// What a line of the edges holds.
    pub layout: Layout,
    /// Earlier in the file is earlier in time.
    pub ordered: bool,
    /// What a repeated edge weighs.
    pub repeats: Repeats,
    /// Every edge counts the same, whatever weights the file has.
    pub unweighted: bool,
    /// How the tables are written.
    pub table: TableOptions,
    /// Which of their columns to read.
    pub columns: Columns,
}

impl Additions<'_> {
    /// Every node that the files name, old or new, with its attributes in the columns that training had.
    pub fn read(&self, known: &Known, open: Open) -> Result<(Dataset, Summary)> {
        check_standard_input(&[self.edges, self.features])?;
        require!(
            known.bipartite || self.layout == Layout::Edges,
            "lists and baskets join users to items, and the known graph has neither"; "give one edge a line"
        );
        let mut draft = Draft::new(known.bipartite);
        draft.is_directed = known.directed;
        (draft.layout, draft.is_ordered, draft.repeats) = (self.layout, self.ordered, self.repeats);
        let mut assembly = Assembly::new(draft, self.table, &self.columns, known.knows);
        if let Some(path) = self.edges {
            assembly.add_edges(&open(path)?, !self.unweighted, |_| Ok(()))?;
        }
        if let Some(file) = self.features.map(open).transpose()? {
            require!(
                !known.columns.is_empty() || self.columns.display_name.is_some(),
                "the known nodes came without attributes, so {} cannot help", file.name();
                "give the new nodes' edges with <edges>"
            );
            let keys = known.columns.iter().map(|key| Key::from_stored(key));
            let keys = keys.collect::<Result<Vec<_>>>()?;
            let described = assembly.describe(&file, Some((&keys, known.notation)), false)?;
            assembly.add_attributes(file.name(), described)?;
            assembly.draft.columns = known.columns.iter().cloned().collect();
        }
        Ok(assembly.finish())
    }
}

fn check_standard_input(paths: &[Option<&Path>]) -> Result<()> {
    let piped = paths
        .iter()
        .flatten()
        .filter(|path| is_standard_input(path));
    require!(piped.count() < 2, "only one file can come from standard input"; "save the others to files");
    Ok(())
}
