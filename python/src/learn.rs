//! Training, evaluation and packing.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use sneq::cluster::PointFiles;
use sneq::eval::{Protocol, SplitRule};
use sneq::learn::{Checkpoints, PackSettings, Predecessor};
use sneq::{CodeSize, Dataset, GraphFiles, Layout, LinkCount, ModelFile, Settings, Summary};

use crate::call::{Line, call};
use crate::errors::{as_argument, exception};
use crate::model::Model;
use crate::options::{Options, not_both};
use crate::reading;
use crate::source::{Source, opener};

const ANY: std::ops::RangeInclusive<u64> = 1..=u64::MAX;

/// The columns that held each edge's ends, if the graph was an edge list.
pub type EndColumns = Option<[usize; 2]>;

pub fn summarised((dataset, summary): (Dataset, Summary), line: &Line) -> (Dataset, EndColumns) {
    line.say(summary.spelled(as_argument));
    (dataset, summary.end_columns())
}

fn settings(options: &mut Options, files: &GraphFiles) -> PyResult<Settings> {
    let mut settings = Settings::default();
    settings.recipe = options.variant("recipe")?.unwrap_or_default();
    let (bits, file_bytes) = (options.count("bits", ANY)?, options.size("max_size")?);
    let (codebooks, words) = (
        options.count("codebooks", ANY)?,
        options.count("words", ANY)?,
    );
    settings.size =
        CodeSize::asked(settings.recipe, bits, codebooks, words, file_bytes).map_err(exception)?;
    settings.dims = options.count("dims", ANY)?;
    settings.steps = options.count("steps", ANY)?;
    settings.seed = options.count("seed", 0..=u64::MAX)?.unwrap_or(0);
    settings.backend = options.variant("backend")?.unwrap_or_default();
    settings.items_only = (options.switch("items_only")?).unwrap_or(files.layout != Layout::Edges);
    settings.with_edges = options.flag("with_edges")?;
    if let Some(links) = options.count_or_auto("links", 0..=u64::MAX)? {
        settings.links = links.map_or(LinkCount::Auto, LinkCount::Each);
    }
    settings.check().map_err(exception)?;
    Ok(settings)
}

#[pyfunction]
pub fn train(
    reporter: &Bound<'_, PyAny>,
    data: &Source,
    features: Option<&Source>,
    labels: Option<&Source>,
    options: &Bound<'_, PyDict>,
) -> PyResult<(Model, EndColumns)> {
    let (files, settings) = Options::read(options, |options| {
        let files = reading::graph(options, data, features, labels)?;
        let mut settings = settings(options, &files)?;
        settings.with_encoder = options.flag("encoder")?;
        settings.checkpoints =
            (options.typed::<PathBuf>("checkpoints", "a path")?).map(Checkpoints::new);
        if let Some(old) = options.typed::<Py<Model>>("from_model", "a Model")? {
            settings.from = Some(Predecessor::new(&old.get().file).map_err(exception)?);
        }
        Ok((files, settings))
    })?;
    call(reporter, |progress, line| {
        let sources = [Some(data), features, labels];
        let (dataset, ends) = summarised(files.read_with(&opener(&sources, line))?, line);
        let trained = sneq::learn::train_with(&dataset, &settings, progress)?;
        settings.checkpoints.iter().for_each(Checkpoints::clear);
        Ok((
            Model::of(ModelFile::from_bytes(trained.bytes)?, trained.encoder),
            ends,
        ))
    })
}

/// Each method's name and figures.
type Figures = Vec<(&'static str, Vec<(&'static str, Option<f64>)>)>;

/// The figures, the length of the lists that were judged, and the plot.
#[pyfunction]
pub fn evaluate(
    reporter: &Bound<'_, PyAny>,
    data: &Source,
    features: Option<&Source>,
    labels: Option<&Source>,
    test: Option<&Source>,
    options: &Bound<'_, PyDict>,
) -> PyResult<(Figures, usize, String)> {
    let (files, settings, mut protocol) = Options::read(options, |options| {
        let mut files = reading::graph(options, data, features, labels)?;
        let mut protocol = Protocol::default();
        let rules = [
            ("random", SplitRule::Random),
            ("entries", SplitRule::Entries),
            ("last", SplitRule::Last),
            ("time", SplitRule::Time),
        ];
        protocol.split = options.choice("split", &rules)?;
        not_both([
            ("test", test.is_some()),
            ("split", protocol.split.is_some()),
        ])?;
        not_both([
            ("test", test.is_some()),
            ("baskets", files.layout == Layout::Baskets),
        ])?;
        let splits_entries = protocol.split == Some(SplitRule::Entries);
        not_both([
            ("directed", files.directed),
            ("split='entries'", splits_entries),
        ])?;
        files.directed |= splits_entries;
        protocol.k = options.count("k", 1..=u64::MAX)?;
        protocol.runs = options
            .count("runs", 1..=u64::MAX)?
            .unwrap_or(protocol.runs);
        protocol.label_share = options
            .number("label_share")?
            .unwrap_or(protocol.label_share);
        protocol.spare_test = options.flag("spare_test")?;
        protocol.baselines = options.switch("baselines")?.unwrap_or(protocol.baselines);
        let settings = settings(options, &files)?;
        Ok((files, settings, protocol))
    })?;
    call(reporter, |progress, line| {
        let sources = [Some(data), features, labels, test];
        let open = opener(&sources, line);
        let (dataset, _) = summarised(files.read_with(&open)?, line);
        if let Some(test) = test {
            let (pairs, _) = summarised(files.read_more_with(&test.path, &dataset, &open)?, line);
            protocol.split = Some(SplitRule::matching(&pairs, &dataset, progress)?);
        }
        let found = sneq::eval::evaluate(&dataset, &settings, &protocol, progress)?;
        let figures = found
            .methods()
            .iter()
            .map(|row| (row.method, row.columns()));
        Ok((figures.collect(), found.depth(), found.plot()))
    })
}

#[pyfunction]
pub fn pack(
    reporter: &Bound<'_, PyAny>,
    vectors: &Source,
    options: &Bound<'_, PyDict>,
) -> PyResult<Model> {
    let (mut form, mut settings) = (PointFiles::default(), PackSettings::default());
    let (ids, titles) = Options::read(options, |options| {
        settings.metric = options.variant("metric")?.unwrap_or_default();
        let (bits, file_bytes) = (options.count("bits", ANY)?, options.size("max_size")?);
        settings.size =
            CodeSize::asked(Default::default(), bits, None, None, file_bytes).map_err(exception)?;
        settings.seed = options.count("seed", 0..=u64::MAX)?.unwrap_or(0);
        form.columns.node = options.column("node_column")?;
        form.columns.display_name = options.column("name_column")?;
        form.columns.only = options.columns("columns")?;
        Ok((
            options.typed("ids", "ids")?,
            options.typed("titles", "texts")?,
        ))
    })?;
    call(reporter, |progress, line| {
        let mut rows = form.read_vectors_in(&vectors.open(line)?, progress)?;
        (rows.names, rows.display_names) = (ids.or(rows.names), titles.or(rows.display_names));
        let packed = sneq::learn::pack(&rows, &settings, progress)?;
        Ok(Model::of(ModelFile::from_bytes(packed.bytes)?, None))
    })
}
