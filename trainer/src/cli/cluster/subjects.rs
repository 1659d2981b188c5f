//! What is to be clustered and labelled, from a file of points or from a model.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use sneq_runtime::model::{Error, Model};

use super::Args;
use crate::cli::report::Cell;
use crate::cluster::{Data, Integers, Request};
use crate::query::{Directory, ModelFile, Side};
use sneq_input::InputFile;

pub(super) struct Subjects {
    pub data: Data,
    /// Node names, or row numbers from 0.
    pub names: Vec<String>,
    /// What the file of points calls them, if anything, for `--truth`.
    pub ids: Vec<String>,
    /// The points to label afterwards, in the units of the file.
    pub new_values: Vec<f32>,
    pub new_names: Vec<String>,
    /// The display names of the nodes that are printed, if the model has them.
    pub display_names: Option<Vec<String>>,
    are_nodes: bool,
}

impl Subjects {
    pub fn read(args: &Args, request: &Request) -> Result<Self> {
        let source = InputFile::open(&args.input)?;
        // A table may begin with the same letters as a model, but it has no zero byte.
        let has_magic = !matches!(
            Model::open(source.bytes()),
            Err(Error::NotAModel | Error::Erased | Error::Blank)
        );
        if has_magic && source.bytes().contains(&0) {
            let file = ModelFile::from_bytes(&args.input, source.bytes().to_vec());
            Self::of_model(&file.open()?, args, request)
        } else {
            Self::of_points(&source, args, request)
        }
    }

    fn of_points(source: &InputFile, args: &Args, request: &Request) -> Result<Self> {
        ensure!(
            args.only.is_none(),
            "--only picks a model's nodes, and {} is not a model; leave it out",
            source.name()
        );
        let points = args.reading.read(source, args.truth.is_some())?;
        let new = (args.assign.as_ref())
            .map(|path| args.reading.read_like(&InputFile::open(path)?, &points));
        let new_values = new.transpose()?.map(|new| new.values).unwrap_or_default();
        let rows = |count: usize| (0..count).map(|row| row.to_string()).collect();
        Ok(Subjects {
            data: Data::of_points(&points.values, points.dims, request)
                .with_context(|| format!("cannot cluster {}", source.name()))?,
            names: rows(points.count()),
            new_names: rows(new_values.len() / points.dims),
            new_values,
            ids: points.ids,
            display_names: None,
            are_nodes: false,
        })
    }

    /// Of a bipartite model, the items.
    fn of_model(model: &Model<'_>, args: &Args, request: &Request) -> Result<Self> {
        let directory = Directory::new(model);
        let listed = |path: &Path| -> Result<Vec<u32>> {
            let nodes = args.reading.nodes(path, &|name| directory.knows(name))?;
            let find = |node: &sneq_input::ListedNode| {
                let place = || format!("{}, line {}", sneq_input::file_name(path), node.line);
                directory.find(Side::Target, &node.name).with_context(place)
            };
            nodes.iter().map(find).collect()
        };
        let mut nodes = match &args.only {
            Some(path) => listed(path)?,
            None => directory.nodes(Side::Target).collect(),
        };
        let mut seen = HashSet::new();
        nodes.retain(|&node| seen.insert(node));
        let new_nodes = args
            .assign
            .as_deref()
            .map(listed)
            .transpose()?
            .unwrap_or_default();

        let values = |nodes: &[u32]| -> Result<Vec<f32>> {
            Ok(Integers::of_nodes(model, nodes)?
                .values
                .into_iter()
                .map(f32::from)
                .collect())
        };
        let names = |nodes: &[u32]| nodes.iter().map(|&node| directory.name(node)).collect();
        let printed = if args.assign.is_some() {
            &new_nodes
        } else {
            &nodes
        };
        let display_names = (directory.has_display_names()).then(|| {
            printed
                .iter()
                .map(|&node| directory.display_name(node))
                .collect()
        });
        Ok(Subjects {
            data: Data::of_codes(&values(&nodes)?, model.shape().dims(), request)?,
            names: names(&nodes),
            ids: Vec::new(),
            new_values: values(&new_nodes)?,
            new_names: names(&new_nodes),
            display_names,
            are_nodes: true,
        })
    }

    /// A node's name is text, and a row's number a number.
    pub fn cell(&self, names: &[String], index: usize) -> Cell {
        if self.are_nodes {
            Cell::Text(names[index].clone())
        } else {
            Cell::Integer(index as i64)
        }
    }
}
