//! A model, and the encoder that may come with it.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::buffer::PyBuffer;
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict};
use sneq::input::{Notes, read_pairs};
use sneq::learn::{Encoder, Extender};
use sneq::query::{NodeList, PairList};
use sneq::{Columns, ModelFile, Outputs, Side, TableOptions};

use crate::asking::{Asking, List, unzipped};
use crate::call::{Line, call};
use crate::errors::{exception, in_argument};
use crate::export::export;
use crate::learn::{EndColumns, summarised};
use crate::options::{Options, count};
use crate::reading;
use crate::source::{Source, opener};

#[pyclass(frozen, module = "sneq._sneq")]
pub struct Model {
    pub file: ModelFile,
    encoder: Option<Arc<Encoder>>,
}

impl Model {
    pub fn of(file: ModelFile, encoder: Option<Encoder>) -> Self {
        let encoder = encoder.map(Arc::new);
        Model { file, encoder }
    }

    fn checked(file: ModelFile, encoder: Option<Encoder>) -> sneq::Result<Self> {
        (encoder.iter()).try_for_each(|encoder| Extender::new(&file, encoder).map(drop))?;
        Ok(Self::of(file, encoder))
    }

    fn encoder(&self) -> PyResult<&Encoder> {
        const LACK: &str =
            "the model has no encoder; train it with encoder=True, or give `load` its `encoder`";
        (self.encoder.as_deref()).ok_or_else(|| PyValueError::new_err(LACK))
    }

    fn pairs(
        &self,
        source: &Source,
        (table, columns): &(TableOptions, Columns),
        line: &Line,
    ) -> sneq::Result<PairList> {
        let (knows, mut notes) = (|name: &str| self.file.directory().knows(name), Notes::new());
        let pairs = read_pairs(&source.open(line)?, *table, columns, &knows, &mut notes);
        notes.iter().for_each(|note| line.note(note));
        let names = pairs?.into_iter().map(|pair| [pair.source, pair.target]);
        Ok(PairList::Names(names.collect()))
    }
}

fn form_of_pairs(options: &mut Options) -> PyResult<(TableOptions, Columns)> {
    Ok((reading::table(options)?, reading::ends(options)?))
}

fn integers<'py>(py: Python<'py>, values: &[i64]) -> Bound<'py, PyByteArray> {
    PyByteArray::new(py, bytemuck::cast_slice(values))
}

#[pymethods]
impl Model {
    #[new]
    fn new(bytes: &[u8], encoder: Option<&[u8]>) -> PyResult<Self> {
        let open = || {
            Self::checked(
                ModelFile::from_bytes(bytes.into())?,
                encoder.map(Encoder::from_bytes).transpose()?,
            )
        };
        open().map_err(exception)
    }

    fn __getnewargs__(&self) -> PyResult<(&[u8], Option<Vec<u8>>)> {
        let encoder = self.encoder.as_deref().map(Encoder::to_bytes);
        Ok((self.to_bytes(), encoder.transpose().map_err(exception)?))
    }

    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf, encoder: Option<PathBuf>) -> PyResult<Self> {
        let read = || {
            Self::checked(
                ModelFile::read(path)?,
                encoder.map(Encoder::read).transpose()?,
            )
        };
        py.detach(read).map_err(exception)
    }

    fn to_bytes(&self) -> &[u8] {
        self.file.view().as_bytes()
    }

    fn save(
        &self,
        reporter: &Bound<'_, PyAny>,
        path: PathBuf,
        encoder: Option<PathBuf>,
    ) -> PyResult<()> {
        let mut files = vec![(path, self.to_bytes().to_vec())];
        if let Some(path) = encoder {
            files.push((path, self.encoder()?.to_bytes().map_err(exception)?));
        }
        call(reporter, |progress, _| {
            let paths = Vec::from_iter(files.iter().map(|file| &*file.0));
            let mut outputs = Outputs::claim(&paths, &[], progress)?;
            (files.into_iter()).try_for_each(|(path, bytes)| outputs.put(&path, bytes))?;
            outputs.replace()
        })
    }

    fn export(
        &self,
        reporter: &Bound<'_, PyAny>,
        path: PathBuf,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<()> {
        export(reporter, path, options, |export, progress| {
            export.model(&self.file, progress)
        })
    }

    fn without_names(&self) -> PyResult<Self> {
        Ok(Self::of(
            self.file.without_names().map_err(exception)?,
            None,
        ))
    }

    fn describe(&self) -> Vec<(String, usize)> {
        self.file.describe()
    }

    fn names(&self) -> Vec<String> {
        Vec::from_iter((0..self.file.view().nodes()).map(|node| self.file.directory().name(node)))
    }

    fn titles(&self) -> Option<Vec<String>> {
        let (directory, nodes) = (self.file.directory(), 0..self.file.view().nodes());
        (directory.has_display_names())
            .then(|| nodes.map(|node| directory.display_name(node)).collect())
    }

    fn users(&self) -> u32 {
        self.file.directory().nodes(Side::Target).start
    }

    fn classes(&self) -> Vec<String> {
        let classes = self.file.view().classes();
        Vec::from_iter(
            classes
                .iter()
                .flat_map(|all| all.names().iter().map(|name| name.to_string())),
        )
    }

    fn find(&self, names: Vec<String>, are_users: bool) -> PyResult<Vec<u32>> {
        let side = if are_users {
            Side::Source
        } else {
            Side::Target
        };
        let find = |name: &String| {
            self.file
                .directory()
                .find(side, name)
                .map_err(in_argument("ids"))
        };
        names
            .iter()
            .map(find)
            .collect::<Result<_, _>>()
            .map_err(exception)
    }

    /// As a `.npy` file.
    fn vectors(&self, py: Python<'_>, with_biases: bool) -> PyResult<Vec<u8>> {
        Ok(py.detach(|| match with_biases {
            true => sneq::export::vectors_with_biases(self.file.view()),
            false => sneq::export::vectors(self.file.view()),
        })?)
    }

    fn stamp(&self) -> u32 {
        self.file.view().stamp()
    }

    fn keeps(&self, stamp: &Bound<'_, PyAny>) -> PyResult<bool> {
        Ok(self
            .file
            .view()
            .keeps(count("stamp", stamp, 0..=u32::MAX.into())?))
    }

    /// This model with `names` removed, or recommended again.
    fn with_removed(
        &self,
        reporter: &Bound<'_, PyAny>,
        names: Vec<String>,
        are_removed: bool,
    ) -> PyResult<Self> {
        let file = call(reporter, |progress, _| {
            let change = if are_removed {
                ModelFile::remove
            } else {
                ModelFile::restore
            };
            change(&self.file, &NodeList::Names(names), progress).map_err(in_argument("ids"))
        })?;
        let encoder = self.encoder.clone();
        Ok(Model { file, encoder })
    }

    fn recommend(
        &self,
        reporter: &Bound<'_, PyAny>,
        exclude: Option<&Source>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<Vec<List>> {
        let (mut asking, form) = Options::read(options, |options| {
            Ok((Asking::read(options)?, form_of_pairs(options)?))
        })?;
        call(reporter, |progress, line| {
            asking.options.exclude = exclude
                .map(|pairs| self.pairs(pairs, &form, line))
                .transpose()?;
            let (queries, options) = asking.queries(progress, line)?;
            let lists = self.file.recommend(queries, options, progress);
            (lists.map_err(in_argument(&asking.arguments))?)
                .map(|list| list.map(unzipped))
                .collect()
        })
    }

    /// The length of a row; then all the rows of nodes, and all those of scores, as 64-bit integers.
    fn top_k<'py>(
        &self,
        reporter: &Bound<'py, PyAny>,
        indices: PyBuffer<i64>,
        k: &Bound<'py, PyAny>,
    ) -> PyResult<(usize, Bound<'py, PyByteArray>)> {
        let (py, model) = (reporter.py(), self.file.view());
        let k = count::<usize>("k", k, 1..=u64::MAX)?.min(model.candidates().len());
        let node = |index: i64| {
            let node = u32::try_from(index)
                .ok()
                .filter(|&node| node < model.nodes());
            node.ok_or_else(|| PyIndexError::new_err(format!(
                "`indices` has {index}, and the model's go from 0 to {}; `index` finds those of ids", model.nodes() - 1
            )))
        };
        let nodes = indices
            .to_vec(py)?
            .into_iter()
            .map(node)
            .collect::<PyResult<Vec<_>>>()?;
        let lists = call(reporter, |progress, _| self.file.top_k(&nodes, k, progress))?;
        let bytes = PyByteArray::new_with(py, 2 * lists.len() * k * size_of::<i64>(), |bytes| {
            let cells = bytes.as_chunks_mut().0;
            let (nodes, scores) = cells.split_at_mut(cells.len() / 2);
            for (list, (nodes, scores)) in lists
                .iter()
                .zip(nodes.chunks_mut(k.max(1)).zip(scores.chunks_mut(k.max(1))))
            {
                for (rank, (node, score)) in nodes.iter_mut().zip(scores).enumerate() {
                    let hit = list
                        .get(rank)
                        .map_or([-1, i64::MIN], |hit| [hit.node.into(), hit.score]);
                    [*node, *score] = hit.map(i64::to_ne_bytes);
                }
            }
            Ok(())
        })?;
        Ok((k, bytes))
    }

    fn score<'py>(
        &self,
        reporter: &Bound<'py, PyAny>,
        pairs: &Source,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let form = Options::read(options, form_of_pairs)?;
        let scores = call(reporter, |progress, line| {
            let scores = self.file.score(&self.pairs(pairs, &form, line)?, progress);
            Ok(Vec::from_iter(
                scores
                    .map_err(in_argument("pairs"))?
                    .iter()
                    .map(|pair| pair.1),
            ))
        })?;
        Ok(integers(reporter.py(), &scores))
    }

    fn classify(
        &self,
        reporter: &Bound<'_, PyAny>,
        names: Option<Vec<String>>,
    ) -> PyResult<Vec<String>> {
        call(reporter, |progress, _| {
            let classes = self
                .file
                .classify(&names.map_or(NodeList::All, NodeList::Names), progress);
            Ok(classes
                .map_err(in_argument("ids"))?
                .into_iter()
                .map(|node| node.1)
                .collect())
        })
    }

    fn add(
        &self,
        reporter: &Bound<'_, PyAny>,
        edges: Option<&Source>,
        features: Option<&Source>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<(Self, EndColumns)> {
        let (mut files, encoder) = (Options::read(options, reading::additions)?, self.encoder()?);
        [files.edges, files.features] = [edges, features].map(|source| Some(&*source?.path));
        call(reporter, |progress, line| {
            let (extender, sources) = (Extender::new(&self.file, encoder)?, [edges, features]);
            let (additions, ends) =
                summarised(extender.read_with(&files, &opener(&sources, line))?, line);
            let file = ModelFile::from_bytes(extender.add(&additions, progress)?.bytes)?;
            let encoder = self.encoder.clone();
            Ok((Model { file, encoder }, ends))
        })
    }
}
