//! Whole runs: in the form that a GPU uses, cancelled, resumed and refused.

use std::ops::ControlFlow;
use std::sync::Mutex;

use anyhow::Result;
use candle_core::Device;
use sneq_input::SparseRows;

use super::ops::{Engine, OpForm, SENT};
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

/// Each recipe on each kind of graph that it takes.
fn every_kind() -> Result<Vec<(Recipe, Dataset)>> {
    let mut ordered = DatasetBuilder::bipartite();
    ordered.ordered();
    let kinds = [
        DatasetBuilder::new(),
        DatasetBuilder::bipartite(),
        DatasetBuilder::directed(),
        ordered,
    ];
    let mut cases = Vec::new();
    for kind in kinds {
        cases.push((Recipe::Tuned, rings(kind)?));
    }
    let bare = Dataset {
        attributes: None,
        ..rings(DatasetBuilder::new())?
    };
    cases.extend([
        (Recipe::Tuned, bare.clone()),
        (Recipe::Paper, bare),
        (Recipe::Paper, rings(DatasetBuilder::new())?),
    ]);
    Ok(cases)
}

fn vectors_after(steps: usize, recipe: Recipe, dataset: &Dataset, form: OpForm) -> Result<Matrix> {
    let settings = Settings {
        recipe,
        steps: Some(steps),
        ..Settings::default()
    };
    let task = TrainingTask {
        dataset,
        settings: &settings,
        graph: &dataset.adjacency,
        validation: &[],
        whole: None,
        journal: None,
        progress: Progress::SILENT,
    };
    Ok(training::run_on(&task, &Engine::new(Device::Cpu, form))?
        .learned
        .floats
        .vectors)
}

#[test]
fn plain_tensor_ops_train_what_the_fused_ones_do() -> Result<()> {
    for (recipe, dataset) in every_kind()? {
        let vectors = |steps, form| vectors_after(steps, recipe, &dataset, form);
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
fn a_step_sends_the_device_its_batch_and_no_attributes() -> Result<()> {
    let bytes_a_step = |dataset: &Dataset| {
        let [short, long] = [6, 36].map(|steps| {
            SENT.set(0);
            vectors_after(steps, Recipe::Tuned, dataset, OpForm::Plain).map(|_| SENT.get())
        });
        anyhow::Ok((long? - short?) / 30)
    };
    let mut described = DatasetBuilder::new();
    for (node, column) in (0..120).flat_map(|node| (0..200).map(move |column| (node, column))) {
        described.attribute(
            &node.to_string(),
            &column.to_string(),
            (node * column % 17) as f32,
        )?;
    }
    let [few, many] = [DatasetBuilder::new(), described].map(rings);
    let [few, many] = [few?, many?].map(|dataset| {
        bytes_a_step(&Dataset {
            labels: None,
            ..dataset
        })
    });
    let (few, many) = (few?, many?);
    // Some 72 pairs and 256 rivals, at a few words each.
    assert!(few < 16 * 4 * (2 * 72 + 256) / 2, "{few}");
    assert!(many.abs_diff(few) < few / 10, "{many} against {few}");
    Ok(())
}

/// Trains, and cancels at the report of a step that has this `number`. Returns the file, and the reports heard.
fn stopped_at(
    number: usize,
    dataset: &Dataset,
    settings: &Settings,
) -> (crate::Result<Vec<u8>>, usize) {
    let heard = Mutex::new(0);
    let callback = |event: Event<'_>| {
        let mut heard = heard.lock().unwrap();
        *heard += usize::from(matches!(
            event,
            Event::Step {
                stage: "training" | "cooling",
                ..
            }
        ));
        if *heard == number {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let trained = train_with(dataset, settings, Progress::new(&callback));
    (trained.map(|trained| trained.bytes), *heard.lock().unwrap())
}

#[test]
fn a_run_that_is_stopped_again_and_again_ends_with_the_same_bytes() -> Result<()> {
    let fixed = |(recipe, dataset)| {
        (
            Settings {
                recipe,
                steps: Some(45),
                ..Settings::default()
            },
            dataset,
        )
    };
    let mut cases = Vec::from_iter(every_kind()?.into_iter().map(fixed));
    // With enough edges to validate on, several networks are trained, and each stops by itself.
    let mut larger = DatasetBuilder::new();
    for node in 0..400 {
        larger.edge(&node.to_string(), &(node * 7 % 120).to_string())?;
    }
    let larger = rings(larger)?;
    let budget = Settings {
        links: LinkCount::Auto,
        size: CodeSize::FileBytes(8192),
        ..Settings::default()
    };
    cases.extend([
        (
            Settings {
                with_edges: true,
                ..Settings::default()
            },
            larger.clone(),
        ),
        (budget, larger),
    ]);
    for (mut settings, dataset) in cases {
        let (whole, steps) = stopped_at(usize::MAX, &dataset, &settings);
        let folder = tempfile::tempdir()?;
        let checkpoints = Checkpoints::new(folder.path().join("state"));
        settings.checkpoints = Some(checkpoints.clone());
        // No run is given the time to finish alone.
        let runs = (0..6).map(|_| stopped_at(steps / 3 + 9, &dataset, &settings).0);
        let ended = runs
            .enumerate()
            .find(|(_, file)| *file != Err(Error::Cancelled));
        assert!(
            matches!(ended, Some((1.., file)) if file == whole),
            "{settings:?}"
        );
        checkpoints.clear();
        assert_eq!(folder.path().join("state").read_dir()?.count(), 0);
    }
    Ok(())
}

#[test]
fn each_part_of_the_paper_s_recipe_can_be_left_out_and_is_missed() -> Result<()> {
    use RecipePart::*;
    let dataset = rings(DatasetBuilder::new())?;
    let trained = |without| {
        train(
            &dataset,
            &Settings {
                recipe: Recipe::Paper,
                steps: Some(8),
                without,
                ..Settings::default()
            },
        )
    };
    let whole = trained(Vec::new())?;
    for part in [Structure, AdaptiveMargin, Labels, Quantisation, HardCodes] {
        assert!(trained(vec![part])? != whole, "{part:?}");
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
