//! Whole runs: in the form that a GPU uses, cancelled, and refused.

use std::ops::ControlFlow;
use std::sync::Mutex;

use anyhow::Result;
use candle_core::Device;
use sneq_input::SparseRows;

use super::ops::{Engine, OpForm};
use super::task::TrainingTask;
use super::*;
use crate::math::dense::Matrix;
use crate::model_file::ModelFile;
use crate::{Dataset, DatasetBuilder, Error, Event, Progress};

/// Three rings of 40 nodes with chords, and a tag and a label for each ring.
fn rings(mut graph: DatasetBuilder) -> Result<Dataset> {
    for node in 0..120 {
        let (name, ring) = (node.to_string(), (node / 40).to_string());
        for stride in [1, 3, 7] {
            graph.weighted_edge(
                &name,
                &(node / 40 * 40 + (node + stride) % 40).to_string(),
                stride as f32,
            )?;
        }
        graph.tag(&name, "ring", &ring)?.label(&name, &ring)?;
    }
    graph.build()
}

#[test]
fn plain_tensor_ops_train_what_the_fused_ones_do() -> Result<()> {
    let cases = [
        (Recipe::Tuned, DatasetBuilder::new()),
        (Recipe::Tuned, DatasetBuilder::bipartite()),
        (Recipe::Paper, DatasetBuilder::new()),
    ];
    for (recipe, builder) in cases {
        let dataset = rings(builder)?;
        let vectors = |steps, form| {
            let settings = Settings {
                recipe,
                steps: Some(steps),
                ..Settings::default()
            };
            let task = TrainingTask {
                dataset: &dataset,
                settings: &settings,
                graph: &dataset.adjacency,
                validation: &[],
                whole: None,
                progress: Progress::SILENT,
            };
            let run = training::run_on(&task, &Engine::new(Device::Cpu, form));
            run.map(|run| run.learned.floats.vectors)
        };
        let distance = |a: &Matrix, b: &Matrix| {
            a.values()
                .iter()
                .zip(b.values())
                .map(|(a, b)| (a - b).abs())
                .sum::<f32>()
        };
        let fused = vectors(12, OpForm::Fused)?;
        let (apart, moved) = (
            distance(&fused, &vectors(12, OpForm::Plain)?),
            distance(&fused, &vectors(1, OpForm::Fused)?),
        );
        assert!(apart < 0.02 * moved, "{recipe:?}: {apart} against {moved}");
    }
    Ok(())
}

#[test]
fn a_run_that_diverges_is_an_error() -> Result<()> {
    let mut dataset = rings(DatasetBuilder::new())?;
    // No reader lets this through; it stands for any overflow during training.
    dataset.adjacency = dataset
        .adjacency
        .filter_map(|a, b, _| Some(if a + b == 1 { f32::INFINITY } else { 1.0 }));
    let error = train(&dataset, &Settings::default()).unwrap_err();
    assert!(error.to_string().contains("diverged"), "{error}");
    Ok(())
}

#[test]
fn every_stage_can_be_cancelled() -> Result<()> {
    let dataset = rings(DatasetBuilder::new())?;
    for (recipe, stages) in [
        (
            Recipe::Tuned,
            "smoothing training cooling codebooks codes classes evidence regression",
        ),
        (Recipe::Paper, "training codes"),
    ] {
        let settings = Settings {
            recipe,
            steps: Some(3),
            with_edges: true,
            with_encoder: true,
            ..Settings::default()
        };
        for last in stages.split(' ') {
            let heard = Mutex::new(Vec::new());
            let callback = |event: Event<'_>| {
                let mut heard = heard.lock().unwrap();
                if let Event::Step { stage, .. } = event {
                    heard.push(stage);
                }
                if heard.contains(&last) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            };
            let result = train_with(&dataset, &settings, Progress::new(&callback));
            assert_eq!(result.unwrap_err(), Error::Cancelled);
            let heard = heard.into_inner()?;
            assert_eq!(
                heard.iter().position(|&stage| stage == last),
                Some(heard.len() - 1)
            );
        }
    }
    Ok(())
}

#[test]
fn additions_of_another_kind_are_refused() -> Result<()> {
    let settings = Settings {
        steps: Some(3),
        with_encoder: true,
        ..Settings::default()
    };
    let trained = train_with(&rings(DatasetBuilder::new())?, &settings, Progress::SILENT)?;
    let model = ModelFile::from_bytes(trained.bytes)?;
    let extender = Extender::new(&model, trained.encoder.as_ref().unwrap())?;
    let (mut rated, mut tagged) = (DatasetBuilder::bipartite(), DatasetBuilder::new());
    rated.edge("user", "0")?;
    tagged.edge("new", "0")?.tag("new", "colour", "red")?;
    for additions in [rated.build()?, tagged.build()?] {
        let result = extender.add(&additions, Progress::SILENT);
        assert!(matches!(result, Err(Error::Settings(_))), "{result:?}");
    }
    Ok(())
}
