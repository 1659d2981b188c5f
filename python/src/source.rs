//! An input, as a path or in memory, for the library's readers.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList, PyString, PyTuple};
use sneq::input::{self, Cells, InputFile, Value};

use crate::call::{Line, lock};
use crate::errors::exception;

const ROWS_BETWEEN_LOOKS: usize = 1 << 16;
/// Deeper than this, a list may hold itself.
const MOST_DEPTH: usize = 8;

/// One that is in memory can be read once.
#[pyclass(frozen, module = "sneq._sneq")]
pub struct Source {
    /// What the library asks for it by.
    pub path: PathBuf,
    memory: Option<Mutex<Option<InputFile>>>,
}

#[pymethods]
impl Source {
    #[staticmethod]
    fn at(path: PathBuf) -> Self {
        Source { path, memory: None }
    }

    /// The bytes of a file, which messages call `name`.
    #[staticmethod]
    fn of_bytes(name: String, bytes: &[u8]) -> PyResult<Self> {
        Self::in_memory(InputFile::from_reader(name, bytes))
    }

    /// A table whose columns are each a name and an iterable of values.
    #[staticmethod]
    fn of_columns(name: String, columns: Vec<(String, Bound<'_, PyAny>)>) -> PyResult<Self> {
        let read = |(name, values): (String, Bound<'_, PyAny>)| {
            let mut cells = Cells::default();
            for (row, each) in (1_usize..).zip(values.try_iter()?) {
                cells.push(&value(&each?, 0)?);
                if row.is_multiple_of(ROWS_BETWEEN_LOOKS) {
                    // Other threads get a turn.
                    values.py().detach(|| ());
                    values.py().check_signals()?;
                }
            }
            Ok((name, cells))
        };
        let columns = columns.into_iter().map(read).collect::<PyResult<_>>()?;
        Self::in_memory(InputFile::from_columns(name, columns))
    }
}

impl Source {
    fn in_memory(file: input::Result<InputFile>) -> PyResult<Self> {
        let file = file.map_err(exception)?;
        Ok(Source {
            // No file has such a path.
            path: format!("\0{}", file.name()).into(),
            memory: Some(Mutex::new(Some(file))),
        })
    }

    pub fn is_in_memory(&self) -> bool {
        self.memory.is_some()
    }

    pub fn open(&self, line: &Line) -> input::Result<InputFile> {
        let file = match &self.memory {
            Some(memory) => lock(memory).take().expect("a source is read once"),
            None => InputFile::open(&self.path)?,
        };
        let line = line.clone();
        Ok(file.reporting(move |done, total| line.step("reading", done, total)))
    }
}

/// Opens the one of `sources` that has a path.
pub fn opener<'a>(
    sources: &'a [Option<&'a Source>],
    line: &'a Line,
) -> impl Fn(&Path) -> input::Result<InputFile> + 'a {
    |path| {
        let mut sources = sources.iter().flatten();
        let source = sources.find(|source| source.path == path);
        source.expect("the paths are the sources'").open(line)
    }
}

/// `sneq._ids.text` spells an id as this does.
fn value<'a>(object: &'a Bound<'_, PyAny>, depth: usize) -> PyResult<Value<'a>> {
    if let Ok(text) = object.cast::<PyString>() {
        return Ok(Value::Text(text.to_cow()?));
    } else if object.is_none() {
        return Ok(Value::Missing);
    } else if let Ok(number) = object.cast::<PyFloat>() {
        return Ok(Value::Real(number.value()));
    } else if object.is_instance_of::<PyInt>() && !object.is_instance_of::<PyBool>() {
        return Ok((object.extract().map(Value::Integer)).unwrap_or_else(|_| as_text(object)));
    }
    let plain = match object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
        true => object.clone(),
        false => plain(object)?,
    };
    match plain.cast::<PyList>().is_ok() || plain.cast::<PyTuple>().is_ok() {
        true if depth < MOST_DEPTH => {
            let items = plain
                .try_iter()?
                .map(|item| Ok(owned(value(&item?, depth + 1)?)));
            Ok(Value::List(items.collect::<PyResult<_>>()?))
        }
        true => Ok(as_text(object)),
        false => Ok(owned(value(&plain, depth)?)),
    }
}

/// Any other object as `None`, a number, text or a list.
fn plain<'py>(object: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    static PLAIN: pyo3::sync::PyOnceLock<Py<PyAny>> = pyo3::sync::PyOnceLock::new();
    PLAIN
        .import(object.py(), "sneq._ids", "plain")?
        .call1((object,))
}

fn as_text(object: &Bound<'_, PyAny>) -> Value<'static> {
    Value::Text(object.to_string().into())
}

fn owned(value: Value<'_>) -> Value<'static> {
    match value {
        Value::Text(text) => Value::Text(text.into_owned().into()),
        Value::List(items) => Value::List(items.into_iter().map(owned).collect()),
        Value::Integer(number) => Value::Integer(number),
        Value::Real(number) => Value::Real(number),
        _ => Value::Missing,
    }
}
