//! Each fused op against its twin, and against `candle_nn`'s where it has one: the same values, and the same gradients.

use candle_core::{Device, Result, Tensor, Var};
use candle_nn::{AdamW, Optimizer, ParamsAdamW, loss};
use rand::Rng;
use sneq_input::{Sparse, SparseRows};

use super::engine::upload;
use super::*;
use crate::math::dense::Matrix;
use crate::math::graph::{self, Pair};
use crate::math::random::{Generator, Seed};

const NODES: usize = 70;

fn assert_close(fused: &Tensor, plain: &Tensor) {
    assert_eq!(fused.dims(), plain.dims());
    let [fused, plain] =
        [fused, plain].map(|tensor| tensor.flatten_all().unwrap().to_vec1::<f32>().unwrap());
    assert!(
        plain.iter().any(|value| value.abs() > 1e-3),
        "nothing to compare"
    );
    for (fused, plain) in fused.iter().zip(&plain) {
        assert!(
            (fused - plain).abs() <= 1e-3 * (1.0 + plain.abs()),
            "{fused} is not {plain}"
        );
    }
}

/// Runs both `ops` on one random input, and sends one random gradient back through each.
fn assert_twins(random: &mut Generator, op: impl Fn(OpForm, &Tensor) -> Result<Tensor>) {
    let dims = random.random_range(2..40);
    let input =
        Var::from_tensor(&upload(Matrix::random(NODES, dims, 0.3, random), &Device::Cpu).unwrap())
            .unwrap();
    let outputs = [OpForm::Fused, OpForm::Plain].map(|form| op(form, &input).unwrap());
    assert_close(&outputs[0], &outputs[1]);
    let weights = Matrix::random(1, outputs[0].elem_count(), 1.0, random).into_values();
    let weights = Tensor::from_vec(weights, outputs[0].shape(), &Device::Cpu).unwrap();
    let [fused, plain] = outputs.map(|output| {
        (output * &weights)
            .unwrap()
            .sum_all()
            .unwrap()
            .backward()
            .unwrap()
    });
    assert_close(fused.get(&input).unwrap(), plain.get(&input).unwrap());
}

/// Node 0 is a hub, and the last node has no edge.
fn random_graph(random: &mut Generator) -> Sparse {
    let mut edge = |a: u32| {
        (
            [a, random.random_range(a + 1..NODES as u32 - 1)],
            random.random_range(0.5..2.0),
        )
    };
    graph::from_edges(NODES, (0..60).chain(0..20).chain([0; 50]).map(&mut edge))
}

fn cases() -> impl Iterator<Item = Generator> {
    (0..8).map(|case| Seed(case).generator())
}

#[test]
fn sparse_products_agree_with_each_other_and_with_a_dense_one() {
    for random in &mut cases().collect::<Vec<_>>() {
        let matrix = random_graph(random)
            .filter_map(|row, column, value| (row < column + 9).then_some(value));
        let mut dense = Matrix::zeros(NODES, NODES);
        matrix
            .entries()
            .for_each(|(row, column, value)| dense.row_mut(row as usize)[column as usize] = value);
        let dense = upload(dense, &Device::Cpu).unwrap();
        assert_twins(random, |form, input| {
            SparseMap::new(matrix.clone(), form).apply(input)
        });
        assert_twins(random, |form, input| match form {
            OpForm::Fused => SparseMap::new(matrix.clone(), form).apply(input),
            OpForm::Plain => dense.matmul(input),
        });
    }
}

#[test]
fn averagings_agree() {
    for (case, random) in cases().collect::<Vec<_>>().iter_mut().enumerate() {
        let graph = random_graph(random);
        let hidden: Vec<(Pair, f32)> = graph::edges(&graph).take(case * 12).step_by(2).collect();
        let shares = |node: usize, degree: f32| {
            let into = (1.0 + degree).recip();
            Shares {
                own: (node % 3) as f32,
                into,
                from: if case % 2 == 0 { into } else { 1.0 },
            }
        };
        assert_twins(random, |form, input| {
            Neighbourhoods::new(&graph, form)
                .averaging(&hidden, shares)
                .apply(input)
        });
    }
}

#[test]
fn unit_rows_agree() {
    cases().for_each(|mut random| assert_twins(&mut random, OpForm::unit_rows));
}

#[test]
fn contrast_losses_agree() {
    for (case, mut random) in cases().enumerate() {
        assert_twins(&mut random, |form, input| {
            let random = &mut Seed(0).at(case).generator();
            let (anchors, rivals) = (random.random_range(1..80), random.random_range(20..50));
            let mut nodes = |count| {
                (0..count)
                    .map(|_| random.random_range(0..NODES as u32))
                    .collect::<Vec<_>>()
            };
            let group = |_| ContrastGroup {
                anchors: nodes(anchors),
                partners: nodes(anchors),
                weights: nodes(anchors)
                    .iter()
                    .map(|&draw| draw as f32 / 40.0)
                    .collect(),
                rivals: nodes(rivals),
            };
            Contrast::new((0..3).map(group).collect(), 4.0, NODES, form).loss(input)
        });
    }
}

#[test]
fn the_contrast_loss_is_a_cross_entropy() {
    for mut random in cases() {
        assert_twins(&mut random, |form, input| {
            if form == OpForm::Fused {
                let group = ContrastGroup {
                    anchors: (0..10).collect(),
                    partners: (10..20).collect(),
                    weights: vec![0.1; 10],
                    rivals: (20..50).collect(),
                };
                return Contrast::new(vec![group], 4.0, NODES, form).loss(input);
            }
            let anchors = (input.narrow(0, 0, 10)? * 4.0)?;
            let own = (&anchors * input.narrow(0, 10, 10)?)?.sum_keepdim(1)?;
            let logits = Tensor::cat(&[own, anchors.matmul(&input.narrow(0, 20, 30)?.t()?)?], 1)?;
            loss::cross_entropy(&logits, &Tensor::new(&[0u32; 10], &Device::Cpu)?)
        });
    }
}

/// How far `train` moves a random table.
fn moved(train: impl Fn(&Var) -> Result<()>) -> Tensor {
    let start = upload(
        Matrix::random(NODES, 90, 1.0, &mut Seed(0).generator()),
        &Device::Cpu,
    )
    .unwrap();
    let table = Var::from_tensor(&start).unwrap();
    train(&table).unwrap();
    (table.as_detached_tensor() - start).unwrap()
}

#[test]
fn adam_agrees_with_adamw() {
    fn by<O: Optimizer<Config: Clone>>(config: O::Config) -> Tensor {
        moved(|table| {
            let mut optimiser = O::from_slice(&[table], config.clone())?;
            (0..6).try_for_each(|_| optimiser.backward_step(&table.exp()?.sum_all()?))
        })
    }
    let like_ours = ParamsAdamW {
        lr: 0.1,
        beta2: 0.99,
        weight_decay: 0.0,
        ..ParamsAdamW::default()
    };
    for form in [OpForm::Fused, OpForm::Plain] {
        assert_close(&by::<Adam>((0.1, form)), &by::<AdamW>(like_ours.clone()));
    }
}

#[test]
fn adam_agrees_on_rows() {
    let [fused, plain] = [OpForm::Fused, OpForm::Plain].map(|form| {
        moved(|table| {
            let mut adam = Adam::from_slice(&[table], (0.1, form))?;
            (0..6).try_for_each(|step| {
                let rows = [step, 20, 69];
                let lent = adam.lend_rows(&rows)?;
                adam.step_rows(&rows, &lent, &lent.sqr()?.sum_all()?.backward()?)
            })
        })
    });
    assert_close(&fused, &plain);
}

#[test]
fn a_parameter_with_no_gradient_is_an_error() -> Result<()> {
    let [idle, used] = [(); 2].map(|()| Var::new(&[0f32], &Device::Cpu).unwrap());
    let mut adam = Adam::from_slice(&[&used, &idle], (0.1, OpForm::Fused))?;
    assert!(adam.backward_step(&used.sum_all()?).is_err());
    Ok(())
}
