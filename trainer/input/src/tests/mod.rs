//! Each reader on files held in memory, and on published files.

use crate::SparseRows;
use std::io::{Cursor, Write};
use std::path::Path;

use crate::Result;

use super::attributes::Key;
use super::{GraphFiles, Source};
use crate::dataset::Dataset;

mod arrays;
mod attributes;
mod edges;
mod labels;
mod limits;
mod lists;
mod points;
mod published;

/// A setting as the command line spells it.
fn as_flag(setting: &str) -> String {
    format!("--{}", setting.replace('_', "-"))
}

fn source(bytes: impl AsRef<[u8]>) -> Source {
    Source::from_reader("file".to_owned(), bytes.as_ref()).unwrap()
}

/// The files `graph`, `features` and `labels`, with the options to read them.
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

    fn bipartite(self) -> Self {
        self.with(|options| options.bipartite = true)
    }

    fn with(mut self, change: impl FnOnce(&mut GraphFiles)) -> Self {
        change(&mut self.options);
        self
    }

    fn try_read(&self) -> Result<(Dataset, String)> {
        let open = |path: &Path| {
            let (name, bytes) = self
                .contents
                .iter()
                .find(|(name, _)| path == Path::new(name))
                .unwrap();
            Source::from_reader(name.to_string(), bytes.as_slice())
        };
        self.options
            .read_with(&open)
            .map(|(dataset, summary)| (dataset, summary.spelled(as_flag)))
    }

    #[track_caller]
    fn read(&self) -> Dataset {
        self.succeeds().0
    }

    #[track_caller]
    fn succeeds(&self) -> (Dataset, String) {
        let shown = String::from_utf8_lossy(&self.contents.last().unwrap().1);
        self.try_read()
            .map_err(|error| format!("{error:#} for {shown:.200}"))
            .unwrap()
    }

    /// Expects success, with `words` in the summary.
    #[track_caller]
    fn says(&self, words: &str) -> Dataset {
        let (dataset, summary) = self.succeeds();
        assert!(summary.contains(words), "{summary}");
        dataset
    }

    #[track_caller]
    fn is_refused(&self, words: &[&str]) {
        assert_refused(self.try_read().map(|(_, summary)| summary), words);
    }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, impl Into<anyhow::Error>>, words: &[&str]) {
    let error: crate::Error = result.map_err(Into::into).unwrap_err().downcast().unwrap();
    let message = error.message().spelled(as_flag);
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

/// Each edge once, as `a-b`, or `a-b:2.5` where its weight is not 1.
fn edges_of(dataset: &Dataset) -> String {
    let shown = dataset
        .adjacency
        .entries()
        .filter(|(a, b, _)| a < b)
        .map(|(a, b, weight)| {
            let weight = if weight == 1.0 {
                String::new()
            } else {
                format!(":{weight}")
            };
            format!(
                "{}-{}{weight}",
                dataset.names[a as usize], dataset.names[b as usize]
            )
        });
    shown.collect::<Vec<_>>().join(" ")
}

/// What each node that has anything in `rows` has, as `node: this that`.
fn by_node(
    dataset: &Dataset,
    rows: &crate::sparse::Sparse,
    show: impl Fn(usize, f32) -> String,
) -> Vec<String> {
    let filled = (0..rows.height()).filter(|&node| !rows.columns(node).is_empty());
    let shown = filled.map(|node| {
        let parts: Vec<String> = rows
            .row(node)
            .map(|(column, value)| show(column as usize, value))
            .collect();
        format!("{}: {}", dataset.names[node], parts.join(" "))
    });
    shown.collect()
}

fn attributes_of(dataset: &Dataset) -> Vec<String> {
    let attributes = dataset.attributes.as_ref().unwrap();
    by_node(
        dataset,
        &attributes.matrix,
        |column, value| match Key::from_stored(&attributes.columns[column]).unwrap() {
            Key::Number(name, _) => format!("{name}={value}"),
            Key::Element(name, place) => format!("{name}[{place}]={value}"),
            Key::Tag(name, tag) => format!("{name}#{tag}"),
        },
    )
}

fn labels_of(dataset: &Dataset) -> Vec<String> {
    let labels = dataset.labels.as_ref().unwrap();
    by_node(dataset, &labels.membership, |class, _| {
        labels.classes[class].clone()
    })
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

fn npy(descr: &str, shape: &str, data: impl AsRef<[u8]>) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}\n");
    [
        b"\x93NUMPY\x01\x00",
        &(header.len() as u16).to_le_bytes()[..],
        header.as_bytes(),
        data.as_ref(),
    ]
    .concat()
}

fn integers(shape: &str, values: &[i64]) -> Vec<u8> {
    npy(
        "<i8",
        shape,
        values
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect::<Vec<_>>(),
    )
}

fn vector(values: &[i64]) -> Vec<u8> {
    integers(&format!("({},)", values.len()), values)
}

fn floats(shape: &str, values: &[f64]) -> Vec<u8> {
    npy(
        "<f8",
        shape,
        values
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect::<Vec<_>>(),
    )
}

fn zip(files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}
