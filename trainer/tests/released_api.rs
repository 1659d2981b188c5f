//! What `sneq` exported when it was last released. This file is only ever added to.

#![cfg(feature = "train")]
#![allow(clippy::type_complexity)]

use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;

use anyhow::Result;
use sneq::theory::{self, KernelFunction, Moments, Spectrum};
use sneq::{
    Backend, CodeSize, Columns, Dataset, DatasetBuilder, Decimal, GraphFiles, Recipe, Settings,
    Summary, TableOptions,
};

macro_rules! implements {
    ($($bound:path),+: $($kind:ty),+) => {{
        fn check<T: $($bound +)+>() {}
        $(check::<$kind>();)+
    }};
}

/// Fails to compile when a type loses a trait.
const _: fn() = || {
    implements!(Clone, Debug, Send, Sync, Unpin, UnwindSafe, RefUnwindSafe:
        Backend, CodeSize, Columns, Dataset, DatasetBuilder, Decimal, GraphFiles, Recipe, Settings, Summary,
        TableOptions, KernelFunction, Moments, Spectrum, theory::Error);
    implements!(Default: Backend, Columns, DatasetBuilder, Recipe, Settings, Summary, TableOptions);
    implements!(Copy: TableOptions);
    implements!(Copy, PartialEq: Decimal, KernelFunction, Moments, Spectrum, theory::Error);
    implements!(Copy, Eq: Backend, CodeSize, Recipe);
    implements!(clap::ValueEnum: Backend, Recipe);
    implements!(Display: Summary);
    implements!(std::error::Error: theory::Error);
};

/// Fails to compile when a function changes its signature.
const _: fn() = || {
    type Builder = DatasetBuilder;
    type Checked<T> = Result<T, theory::Error>;

    let _: fn(&Dataset, &Settings) -> Result<Vec<u8>> = sneq::train;
    let _: fn(&Dataset) -> &[String] = Dataset::names;
    let _: [fn(&Dataset) -> usize; 2] = [Dataset::node_count, Dataset::edge_count];
    let _: fn(&Dataset) -> Option<usize> = Dataset::user_count;
    let _: (fn(PathBuf) -> GraphFiles, fn(&'static str) -> GraphFiles) =
        (GraphFiles::new, GraphFiles::new);
    let _: fn(&GraphFiles) -> Result<(Dataset, Summary)> = GraphFiles::read;

    let _: [fn() -> Builder; 2] = [Builder::new, Builder::bipartite];
    let _: [for<'a> fn(&'a mut Builder, &str, &str) -> Result<&'a mut Builder>; 3] =
        [Builder::edge, Builder::label, Builder::display_name];
    let _: [for<'a> fn(&'a mut Builder, &str, &str, f32) -> Result<&'a mut Builder>; 2] =
        [Builder::weighted_edge, Builder::attribute];
    let _: for<'a> fn(&'a mut Builder, &str, &str, &str) -> Result<&'a mut Builder> = Builder::tag;
    let _: fn(Builder) -> Result<Dataset> = Builder::build;

    let _: [KernelFunction; 2] = [KernelFunction::LINEAR, KernelFunction::SIGN];
    let _: f64 = KernelFunction::MAX_THRESHOLD;
    let _: [fn(f64) -> Checked<KernelFunction>; 2] =
        [KernelFunction::sparse, KernelFunction::binary];
    let _: fn(u8, f64) -> Checked<KernelFunction> = KernelFunction::quantised;
    let _: [fn(&KernelFunction) -> f64; 2] = [KernelFunction::threshold, KernelFunction::density];
    let _: fn(KernelFunction) -> KernelFunction = KernelFunction::with_best_threshold;
    let _: fn(&KernelFunction, f64) -> f64 = KernelFunction::apply;
    let _: fn(&KernelFunction) -> Moments = KernelFunction::moments;
    let _: fn(&Moments) -> f64 = Moments::noise_ratio;
    let _: fn(f64) -> Checked<f64> = theory::threshold_for_density;
    let _: fn(KernelFunction, usize, usize) -> Checked<Spectrum> = Spectrum::new;
    let _: [fn(&Spectrum) -> f64; 2] = [Spectrum::bulk_edge, Spectrum::phase_transition];
    let _: [fn(&Spectrum, f64) -> f64; 4] = [
        Spectrum::bulk_density,
        Spectrum::top_eigenvalue,
        Spectrum::alignment,
        Spectrum::error_rate,
    ];
};

/// Fails to compile when a field or a variant changes.
const _: fn(Settings, GraphFiles, Moments) = |settings, files, moments| {
    let _: (Recipe, CodeSize, u64, Backend) = (
        settings.recipe,
        settings.size,
        settings.seed,
        settings.backend,
    );
    let _: [Option<usize>; 2] = [settings.dims, settings.steps];
    let _: [bool; 2] = [settings.items_only, settings.with_edges];
    let _: (PathBuf, [Option<PathBuf>; 2]) = (files.graph, [files.features, files.labels]);
    let _: [bool; 3] = [files.bipartite, files.unweighted, files.communities];
    let (table, columns): (TableOptions, Columns) = (files.table, files.columns);
    let _: (Option<bool>, Option<char>, Option<Decimal>) =
        (table.header, table.delimiter, table.decimal);
    let _: [Option<String>; 3] = [columns.source, columns.target, columns.weight];
    let _: [Option<String>; 3] = [columns.node, columns.label, columns.display_name];
    let _: [Vec<String>; 3] = [columns.only, columns.ignored, columns.categories];
    let _: [f64; 3] = [moments.a1, moments.a2, moments.nu];

    let _ = [Recipe::Tuned, Recipe::Paper];
    let _ = [Backend::Auto, Backend::Cpu, Backend::Cuda];
    let _ = [Decimal::Point, Decimal::Comma];
    let _ = [CodeSize::Bits(48_usize), CodeSize::FileBytes(1024_usize)];
    let _ = CodeSize::Codebooks {
        codebooks: 12_usize,
        words: 16_usize,
    };
    let _ = [
        theory::Error::Threshold(0_f64),
        theory::Error::Density(0_f64),
    ];
    let _ = [theory::Error::Bits(0_u8), theory::Error::Empty];
};

#[test]
fn a_released_call_still_says_what_went_wrong_and_what_to_do() -> Result<()> {
    let mut graph = DatasetBuilder::new();
    graph.edge("a", "b")?;
    let mut settings = Settings::default();
    settings.items_only = true;
    let error = sneq::train(&graph.build()?, &settings).unwrap_err();
    assert!(format!("{error:#}").contains("bipartite"), "{error:#}");
    assert!(matches!(
        error.downcast_ref(),
        Some(sneq::Error::Settings(_))
    ));
    Ok(())
}
