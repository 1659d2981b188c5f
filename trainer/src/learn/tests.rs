//! Whole runs in the form that a GPU uses, on the CPU.

use candle_core::Device;

use super::ops::Form;
use super::*;
use crate::DatasetBuilder;
use crate::math::dense::Matrix;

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
            let job = Job {
                dataset: &dataset,
                settings: &settings,
                graph: &dataset.adjacency,
                validation: &[],
                whole: None,
            };
            anyhow::Ok(
                job.run_on(&Engine::new(Device::Cpu, form))?
                    .learned
                    .floats
                    .vectors,
            )
        };
        let distance = |a: &Matrix, b: &Matrix| {
            a.values()
                .iter()
                .zip(b.values())
                .map(|(a, b)| (a - b).abs())
                .sum::<f32>()
        };
        let fused = vectors(12, Form::Fused)?;
        let (apart, moved) = (
            distance(&fused, &vectors(12, Form::Plain)?),
            distance(&fused, &vectors(1, Form::Fused)?),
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
