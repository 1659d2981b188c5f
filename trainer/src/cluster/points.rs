//! What is clustered: points from memory or a file, or a model's nodes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sneq_formats::model::{Error as Fault, Model};
use sneq_input::{
    Columns, FilePoints, InputFile, Notes, TableOptions, read_nodes, read_points, read_truth,
    read_vectors,
};

use crate::error::{Result, require};
use crate::model_file::ModelFile;
use crate::names::Side;
use crate::progress::Progress;

/// Points with the same number of values each.
#[derive(Clone, Debug)]
pub struct PointSet {
    pub(super) values: Vec<f32>,
    /// The same with all their digits, or nothing.
    precise: Vec<f64>,
    pub(super) dims: usize,
    /// The names of a model's nodes. Other points go by their row, from 0.
    pub names: Option<Vec<String>>,
    /// The nodes' titles, if the model has them.
    pub display_names: Option<Vec<String>>,
    /// Each point's true class, if a file of them was read.
    pub classes: Option<Vec<Option<String>>>,
}

impl PointSet {
    /// Points of `dims` finite values, one after another.
    pub fn new(values: Vec<f32>, dims: usize) -> Result<Self> {
        let count = values.len();
        require!(
            dims > 0 && count.is_multiple_of(dims),
            Settings,
            "{count} values are not whole points of {dims}"
        );
        let finite = values.iter().take_while(|value| value.is_finite()).count();
        require!(finite == count, Settings, "point {} has a value that is not finite", finite / dims; "remove it");
        Ok(PointSet {
            values,
            precise: Vec::new(),
            dims,
            names: None,
            display_names: None,
            classes: None,
        })
    }

    /// [`new`](Self::new) for values that may differ only beyond the seven digits of an `f32`.
    pub fn precise(precise: Vec<f64>, dims: usize) -> Result<Self> {
        let points = Self::new(precise.iter().map(|&value| value as f32).collect(), dims)?;
        Ok(PointSet { precise, ..points })
    }

    fn of_file(read: FilePoints) -> Result<Self> {
        let (points, precise) = (Self::new(read.values, read.dims)?, read.precise);
        Ok(PointSet { precise, ..points })
    }

    /// Frees the further digits, unless a column lies so far from zero that it needs them. [`PointFiles`] does so
    /// with the points to cluster.
    pub fn narrow(&mut self) {
        /// Below this many times its range, an `f32` keeps 14 bits of that range.
        const FAR: f64 = 1024.0;
        let is_far = |[least, most]: [f64; 2]| least.abs() > FAR * (most - least);
        if !self.precise.is_empty() && !self.ranges().into_iter().any(is_far) {
            self.precise = Vec::new();
        }
    }

    /// What the codes of `nodes` decode to. [`ModelFile::directory`] finds their indices.
    pub fn of_nodes(model: &ModelFile, nodes: &[u32]) -> Result<Self> {
        let (directory, dims) = (model.directory(), model.view().shape().dims());
        let (mut values, mut point) = (Vec::with_capacity(nodes.len() * dims), vec![0; dims]);
        for &node in nodes {
            let is_node = model.view().decode(node, &mut point).is_some();
            require!(is_node, UnknownName, "{model} has no node {node}");
            values.extend(point.iter().copied().map(f32::from));
        }
        let titles = nodes.iter().map(|&node| directory.display_name(node));
        Ok(PointSet {
            names: Some(nodes.iter().map(|&node| directory.name(node)).collect()),
            display_names: directory.has_display_names().then(|| titles.collect()),
            ..Self::new(values, dims)?
        })
    }

    /// The number of points.
    pub fn count(&self) -> usize {
        self.values.len() / self.dims
    }

    /// The number of values in each.
    pub fn dims(&self) -> usize {
        self.dims
    }

    pub(crate) fn row(&self, index: usize) -> impl Iterator<Item = f64> + Clone {
        let value = |at: usize| {
            self.precise
                .get(at)
                .copied()
                .unwrap_or(self.values[at].into())
        };
        (index * self.dims..(index + 1) * self.dims).map(value)
    }

    /// The least and the greatest value in each column.
    pub(super) fn ranges(&self) -> Vec<[f64; 2]> {
        match self.precise.is_empty() {
            true => ranges(
                self.values
                    .chunks(self.dims)
                    .map(|row| row.iter().map(|&value| value.into())),
                self.dims,
            ),
            false => ranges(self.rows(), self.dims),
        }
    }

    /// Whether every value is a 16-bit integer.
    pub(super) fn are_integers(&self) -> bool {
        let is_integer = |value: f64| f64::from(value as i16) == value;
        let are_all = |row: &[f32]| {
            row.iter()
                .fold(true, |all, &value| all & is_integer(value.into()))
        };
        self.values.par_chunks(self.dims).all(are_all)
            && self.precise.iter().copied().all(is_integer)
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = f64> + Clone> {
        (0..self.count()).map(|index| self.row(index))
    }
}

/// The least and the greatest value in each of `dims` columns.
pub(crate) fn ranges(
    rows: impl Iterator<Item = impl Iterator<Item = f64>>,
    dims: usize,
) -> Vec<[f64; 2]> {
    let mut ranges = vec![[f64::INFINITY, f64::NEG_INFINITY]; dims];
    for row in rows {
        for ([least, most], value) in ranges.iter_mut().zip(row) {
            // Unlike `min` and `max`, which allow for NaN, each of these is one vector instruction.
            *least = if value < *least { value } else { *least };
            *most = if value > *most { value } else { *most };
        }
    }
    ranges
}

/// The files of one clustering.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PointFiles {
    /// Points, or a model, of whose nodes the items are clustered. `-` is standard input.
    pub points: PathBuf,
    /// A list of the model's nodes to cluster, in place of all.
    pub only: Option<PathBuf>,
    /// New points, or a list of the model's nodes, to label afterwards.
    pub assign: Option<PathBuf>,
    /// The true classes of the clustered points.
    pub truth: Option<PathBuf>,
    /// How the tables are written.
    pub table: TableOptions,
    /// Which of their columns to read.
    pub columns: Columns,
}

impl PointFiles {
    /// The points or the model at `path`, and nothing else.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        PointFiles {
            points: path.into(),
            ..Self::default()
        }
    }

    /// The points to cluster, and those to assign. The notes are passed on even if reading fails.
    pub fn read(&self, progress: Progress<'_>) -> Result<(PointSet, Option<PointSet>)> {
        let mut notes = Notes::new();
        let sets = self.read_noting(&mut notes);
        notes.into_iter().for_each(|note| progress.note(note));
        sets
    }

    /// The points as vectors to pack or to ask with: a table's column of ids names them, and `columns.display_name` gives titles.
    pub fn read_vectors(&self, progress: Progress<'_>) -> Result<PointSet> {
        self.read_vectors_in(&InputFile::open(&self.points)?, progress)
    }

    /// The same from `source`, which may be in memory, in place of the file of points.
    pub fn read_vectors_in(&self, source: &InputFile, progress: Progress<'_>) -> Result<PointSet> {
        let mut notes = Notes::new();
        let read = read_vectors(source, self.table, &self.columns, &mut notes);
        notes.into_iter().for_each(|note| progress.note(note));
        let (mut points, display_names) = read?;
        let names = Some(std::mem::take(&mut points.ids)).filter(|ids| !ids.is_empty());
        Ok(PointSet {
            names,
            display_names,
            ..PointSet::of_file(points)?
        })
    }

    fn read_noting(&self, notes: &mut Notes) -> Result<(PointSet, Option<PointSet>)> {
        let (source, table, columns) = (InputFile::open(&self.points)?, self.table, &self.columns);
        let opened = Model::open(source.bytes());
        let has_magic = !matches!(opened, Err(Fault::NotAModel | Fault::Erased | Fault::Blank));
        // A table may begin with the same letters as a model, but it has no zero byte.
        let (mut points, new, ids) = if has_magic && source.bytes().contains(&0) {
            let model = ModelFile::new(Some(&self.points), source.bytes().to_vec())?;
            let mut nodes = match &self.only {
                Some(path) => self.nodes(&model, path, notes)?,
                None => model.directory().nodes(Side::Target).collect(),
            };
            let mut seen = HashSet::new();
            nodes.retain(|&node| seen.insert(node));
            let new = |path| PointSet::of_nodes(&model, &self.nodes(&model, path, notes)?);
            let new = self.assign.as_deref().map(new).transpose()?;
            (PointSet::of_nodes(&model, &nodes)?, new, Vec::new())
        } else {
            let name = source.name();
            require!(self.only.is_none(), Settings, "{name} is not a model"; "leave out <only>, which picks a model's nodes");
            let mut read = read_points(&source, table, columns, None, self.truth.is_some(), notes)?;
            let new = |path| {
                let source = InputFile::open(path)?;
                let new = read_points(&source, table, columns, Some(&read), false, notes)?;
                PointSet::of_file(new)
            };
            let new = self.assign.as_deref().map(new).transpose()?;
            let ids = std::mem::take(&mut read.ids);
            let mut points = PointSet::of_file(read)?;
            points.narrow();
            (points, new, ids)
        };
        if let Some(path) = &self.truth {
            let rows = || (0..points.count()).map(|row| row.to_string()).collect();
            let names = points.names.clone().unwrap_or_else(rows);
            let source = InputFile::open(path)?;
            points.classes = Some(read_truth(&source, table, columns, &names, &ids, notes)?);
        }
        Ok((points, new))
    }

    fn nodes(&self, model: &ModelFile, path: &Path, notes: &mut Notes) -> Result<Vec<u32>> {
        let (source, directory) = (InputFile::open(path)?, model.directory());
        let knows = |name: &str| directory.knows(name);
        let listed = read_nodes(&source, self.table, &self.columns, &knows, notes)?;
        let found = listed.iter().map(|node| {
            (directory.find(Side::Target, &node.name))
                .map_err(|error| error.at(format!("{}, line {}", source.name(), node.line)))
        });
        found.collect()
    }
}
