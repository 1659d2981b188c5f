//! Each reader on files held in memory, and on published files.

use std::fmt::Debug;
use std::io::{Cursor, Write};
use std::path::Path;

use itertools::Itertools;

use crate::data::key::Key;
use crate::{Dataset, GraphFiles, InputFile, Result, Sparse, SparseRows};

mod arrays;
mod attributes;
mod edges;
mod histories;
mod labels;
mod layouts;
mod limits;
mod lists;
#[cfg(feature = "parquet")]
mod parquet;
mod points;
mod published;

/// A setting as the command line spells it.
fn as_flag(setting: &str) -> String {
    format!("--{}", setting.replace('_', "-"))
}

fn file(bytes: impl AsRef<[u8]>) -> InputFile {
    InputFile::from_reader("file".to_owned(), bytes.as_ref()).unwrap()
}

/// The files `graph`, `features` and `labels`, with the options to read them.
#[derive(Clone)]
struct Case {
    options: GraphFiles,
    contents: Vec<(&'static str, Vec<u8>)>,
}

fn graph(bytes: impl AsRef<[u8]>) -> Case {
    Case {
        options: GraphFiles::new("graph"),
        contents: vec![("graph", bytes.as_ref().to_vec())],
    }
}

impl Case {
    fn features(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.contents.push(("features", bytes.as_ref().to_vec()));
        self.with(|options| options.features = Some("features".into()))
    }

    fn labels(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.contents.push(("labels", bytes.as_ref().to_vec()));
        self.with(|options| options.labels = Some("labels".into()))
    }

    fn bipartite(&self) -> Self {
        self.with(|options| options.bipartite = true)
    }

    fn with(&self, change: impl FnOnce(&mut GraphFiles)) -> Self {
        let mut changed = self.clone();
        change(&mut changed.options);
        changed
    }

    fn try_read(&self) -> Result<(Dataset, String)> {
        let open = |path: &Path| {
            let (name, bytes) = self.contents.iter().find(|own| path == own.0).unwrap();
            InputFile::from_reader(name.to_string(), bytes.as_slice())
        };
        let (dataset, summary) = self.options.read_with(&open)?;
        Ok((dataset, summary.spelled(as_flag)))
    }

    /// The start of the last file, to tell which of a test's cases failed.
    fn shown(&self) -> String {
        let (_, bytes) = self.contents.last().unwrap();
        String::from_utf8_lossy(&bytes[..bytes.len().min(200)]).into_owned()
    }

    #[track_caller]
    fn read(&self) -> Dataset {
        self.says("")
    }

    /// Expects success, with `words` in the summary.
    #[track_caller]
    fn says(&self, words: &str) -> Dataset {
        let shown = self.shown();
        let (dataset, summary) = self.try_read().expect(&shown);
        assert!(summary.contains(words), "{summary}\n{shown}");
        dataset
    }

    #[track_caller]
    fn has_names(&self, names: &[&str]) -> &Self {
        assert_eq!(self.read().names, names, "{}", self.shown());
        self
    }

    #[track_caller]
    fn has_edges(&self, edges: &str) -> &Self {
        assert_eq!(edges_of(&self.read()), edges, "{}", self.shown());
        self
    }

    #[track_caller]
    fn has_attributes(&self, rows: &[&str]) -> &Self {
        assert_eq!(attributes_of(&self.read()), rows, "{}", self.shown());
        self
    }

    #[track_caller]
    fn has_labels(&self, rows: &[&str]) -> &Self {
        let dataset = self.read();
        let labels = dataset.labels.as_ref().unwrap();
        let class = |class: usize, _| labels.classes[class].clone();
        let found = by_node(&dataset, &labels.membership, class);
        assert_eq!(found, rows, "{}", self.shown());
        self
    }

    #[track_caller]
    fn is_refused(&self, words: &[&str]) {
        assert_refused(self.try_read().map(|(_, summary)| summary), words);
    }
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T, impl Into<anyhow::Error>>, words: &[&str]) {
    let error: crate::Error = result.map_err(Into::into).unwrap_err().downcast().unwrap();
    let message = error.message().spelled(as_flag);
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

/// Each edge once, as `a-b`, or `a-b:2.5` where its weight is not 1.
fn edges_of(dataset: &Dataset) -> String {
    let name = |node: u32| &dataset.names[node as usize];
    let shown = |(a, b, weight)| match weight {
        1.0 => format!("{}-{}", name(a), name(b)),
        _ => format!("{}-{}:{weight}", name(a), name(b)),
    };
    let edges = dataset.adjacency.entries().filter(|(a, b, _)| a < b);
    edges.map(shown).join(" ")
}

/// What each node that has anything in `rows` has, as `node: this that`.
fn by_node(dataset: &Dataset, rows: &Sparse, show: impl Fn(usize, f32) -> String) -> Vec<String> {
    let filled = (0..rows.rows()).filter(|&node| !rows.columns(node).is_empty());
    let shown = filled.map(|node| {
        let mut parts = (rows.row(node)).map(|(column, value)| show(column as usize, value));
        format!("{}: {}", dataset.names[node], parts.join(" "))
    });
    shown.collect()
}

fn attributes_of(dataset: &Dataset) -> Vec<String> {
    let attributes = dataset.attributes.as_ref().unwrap();
    let show = |column: usize, value| match Key::from_stored(&attributes.columns[column]).unwrap() {
        Key::Number(name, _) => format!("{name}={value}"),
        Key::Element(name, place) => format!("{name}[{place}]={value}"),
        Key::Tag(name, tag) => format!("{name}#{tag}"),
    };
    by_node(dataset, &attributes.matrix, show)
}

/// The text of a row for each of `numbers`.
fn rows(numbers: impl Iterator<Item = u32>, row: impl Fn(u32) -> String) -> String {
    numbers.map(|number| row(number) + "\n").collect()
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

fn npy(descr: &str, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}\n");
    let length = (header.len() as u16).to_le_bytes();
    let start = [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes()].concat();
    start.into_iter().chain(data).collect()
}

fn integers(shape: &str, values: &[i64]) -> Vec<u8> {
    npy("<i8", shape, values.iter().flat_map(|x| x.to_le_bytes()))
}

fn vector(values: &[i64]) -> Vec<u8> {
    integers(&format!("({},)", values.len()), values)
}

fn floats(shape: &str, values: &[f64]) -> Vec<u8> {
    npy("<f8", shape, values.iter().flat_map(|x| x.to_le_bytes()))
}

fn zip(files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    for (name, bytes) in files {
        writer.start_file(*name, options).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}
