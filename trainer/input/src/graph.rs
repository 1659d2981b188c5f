//! A graph's files together: its edges, then the attributes and labels of its nodes.

use std::path::{Path, PathBuf};

use crate::error::{At, Result, require};

use super::arrays::{ATTRIBUTES, Arrays};
use super::attributes::{self, Described, Key};
use super::draft::check_name;
use super::labels::Labelled;
use super::reading::Reading;
use super::source::{Source, is_standard_input};
use super::{Columns, Summary, TableOptions};
use crate::dataset::Dataset;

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
    /// An edge list, or an `.npz`, `.npy` or `.mtx` matrix.
    pub graph: PathBuf,
    /// A table of attributes whose first column is the node, or a matrix whose row i is node `i`.
    pub features: Option<PathBuf>,
    /// `node,label` rows, or communities one a line.
    pub labels: Option<PathBuf>,
    /// Edges join a user to an item, whose ids are apart. Attributes and labels describe items.
    pub bipartite: bool,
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
        self.read_with(&Source::open)
    }

    pub fn read_with(&self, open: &dyn Fn(&Path) -> Result<Source>) -> Result<(Dataset, Summary)> {
        let (features, labels) = (self.features.as_deref(), self.labels.as_deref());
        let is_one_file = features.zip(labels).is_some_and(|(a, b)| {
            a == b
                || a.canonicalize()
                    .is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
        });
        check_standard_input([
            Some(&*self.graph),
            features,
            labels.filter(|_| !is_one_file),
        ])?;
        let mut reading = Reading::new(self.bipartite, self.table, &self.columns, &|_| false);

        let graph = open(&self.graph)?;
        let (own_attributes, own_labels) = reading
            .edges(&graph, !self.unweighted, |arrays| {
                let attributes = if features.is_none() {
                    self.attributes_beside(arrays)?
                } else {
                    None
                };
                let labels = if labels.is_none() {
                    arrays.labels(self.columns.label.as_deref())?
                } else {
                    None
                };
                Ok((attributes, labels.map(Labelled::by_position)))
            })?
            .unwrap_or_default();
        require!(
            reading.draft.has_edges(),
            "{}: it has no edge between two different nodes with a positive weight", graph.name();
            "check its columns, or pass <unweighted>"
        );
        let graph = graph.name().to_owned();

        let features = features.map(open).transpose()?;
        match (&features, own_attributes) {
            (Some(source), _) => {
                let described = reading.describe(source, None, is_one_file)?;
                reading.match_ids(source.name(), "kept, with no edge", &described.nodes)?;
                reading.add_attributes(source.name(), described)?;
            }
            (None, Some(described)) => reading.add_attributes(&graph, described)?,
            (None, None) => require!(
                self.columns.display_name.is_none(),
                "a column of display names was given, and no attributes";
                "<name_column> is a column of those, so pass their file with <features>"
            ),
        }
        let labels = if is_one_file {
            features
        } else {
            labels.map(open).transpose()?
        };
        match (labels, own_labels) {
            (Some(source), _) => {
                let labelled = reading.label(&source, self.communities)?;
                reading.add_labels(source.name(), labelled)?;
            }
            (None, Some(labelled)) => reading.add_labels(&graph, labelled)?,
            (None, None) => require!(
                self.columns.label.is_none(),
                "a column of labels was given, and no file of them";
                "<label_column> needs <labels>, even if that is the file of <features>"
            ),
        }
        Ok(reading.finish())
    }

    /// The attributes and display names that an archive holds beside its graph.
    fn attributes_beside(&self, arrays: &mut Arrays) -> Result<Option<Described>> {
        let matrix = arrays.named(ATTRIBUTES)?;
        let mut described = matrix
            .map(|matrix| attributes::from_matrix(&matrix, None))
            .transpose()
            .at(|| "its attributes")?;
        if let Some(array) = &self.columns.display_name {
            let names = arrays.texts(array)?;
            names.iter().try_for_each(|name| check_name(name))?;
            let described = described.get_or_insert_default();
            described
                .nodes
                .extend((described.nodes.len()..names.len()).map(|node| node.to_string()));
            described.display_names = (0..).zip(names).collect();
        }
        Ok(described)
    }
}

/// What is known of the graph that [`Additions`] join.
pub struct Known<'a> {
    /// The keys of its attributes, empty if it had none.
    pub columns: &'a [String],
    pub bipartite: bool,
    /// Whether it has a node of this name.
    pub knows: &'a dyn Fn(&str) -> bool,
}

/// The files that bring new nodes to a graph that was read before.
pub struct Additions<'a> {
    pub edges: Option<&'a Path>,
    pub features: Option<&'a Path>,
    pub unweighted: bool,
    pub table: TableOptions,
    pub columns: Columns,
}

impl Additions<'_> {
    /// Every node that the files name, old or new, with its attributes in the columns that training had.
    pub fn read(
        &self,
        trained: &Known,
        open: &dyn Fn(&Path) -> Result<Source>,
    ) -> Result<(Dataset, Summary)> {
        check_standard_input([self.edges, self.features])?;
        let mut reading = Reading::new(trained.bipartite, self.table, &self.columns, trained.knows);
        if let Some(path) = self.edges {
            reading.edges(&open(path)?, !self.unweighted, |_| Ok(()))?;
        }
        if let Some(path) = self.features {
            let source = open(path)?;
            require!(
                !trained.columns.is_empty() || self.columns.display_name.is_some(),
                "the known nodes came without attributes, so {} cannot help", source.name();
                "give the new nodes' edges with <edges>"
            );
            let keys = trained
                .columns
                .iter()
                .map(|key| Key::from_stored(key))
                .collect::<Result<Vec<_>>>()?;
            let described = reading.describe(&source, Some(&keys), false)?;
            reading.add_attributes(source.name(), described)?;
            reading.draft.columns = trained.columns.to_vec();
        }
        Ok(reading.finish())
    }
}

fn check_standard_input<const N: usize>(paths: [Option<&Path>; N]) -> Result<()> {
    require!(
        paths
            .into_iter()
            .flatten()
            .filter(|path| is_standard_input(path))
            .count()
            < 2,
        "only one file can come from standard input"; "save the others to files"
    );
    Ok(())
}
