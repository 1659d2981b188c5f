//! Each fused op against its twin, and against `candle_nn`'s where it has one: the same values, and the same gradients.

use candle_core::{Device, Result, Tensor, Var};
use candle_nn::{AdamW, Optimizer, ParamsAdamW, loss};
use rand::Rng;
use sneq_input::{Sparse, SparseRows};

use super::engine::upload;
use super::*;
use crate::math::dense::Matrix;
use crate::math::graph;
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
        assert_product(random, &dense(&matrix), |form, input| {
            SparseMap::new(matrix.clone(), form).apply(input)
        });
    }
}

/// `matrix` with every entry stored.
fn dense(matrix: &Sparse) -> Tensor {
    upload(
        Matrix::new(matrix.to_dense().into_iter().collect(), matrix.cols()),
        &Device::Cpu,
    )
    .unwrap()
}

/// Holds both forms of `op` to the product with `matrix`.
fn assert_product(
    random: &mut Generator,
    matrix: &Tensor,
    op: impl Fn(OpForm, &Tensor) -> Result<Tensor>,
) {
    assert_twins(random, &op);
    assert_twins(random, |form, input| match form {
        OpForm::Fused => op(form, input),
        OpForm::Plain => matrix.matmul(input),
    });
}

/// What a draw leaves of `graph` in each form, and as a graph. Its first five edges are never hidden.
fn partly_hidden(
    graph: &Sparse,
    random: &mut Generator,
) -> (impl Fn(OpForm) -> EdgesInView + use<>, Sparse) {
    let hideable = Vec::from_iter(graph::edges(graph).skip(5).map(|edge| edge.0));
    let draw = Lottery::new(hideable.len(), 0.4, random).draw(random);
    let hidden = graph::from_pairs(
        NODES,
        &Vec::from_iter(draw.winners().map(|edge| hideable[edge])),
    );
    let left = graph.filter_map(|a, b, weight| (!hidden.contains(a, b)).then_some(weight));
    assert!(0 < left.nnz() && left.nnz() < graph.nnz());
    let graph = graph.clone();
    (
        move |form| {
            Neighbourhoods::new(&graph, hideable.iter().copied(), form).without(Some(&draw))
        },
        left,
    )
}

#[test]
fn smoothing_is_a_sum_of_powers_of_the_graph_in_view() -> Result<()> {
    for (case, random) in cases().collect::<Vec<_>>().iter_mut().enumerate() {
        let graph = random_graph(random);
        let (view, left) = partly_hidden(&graph, random);
        let looped = (dense(&left) + Tensor::eye(NODES, candle_core::DType::F32, &Device::Cpu)?)?;
        let roots = looped.sum_keepdim(1)?.sqrt()?;
        let (step, hops) = ((looped / roots.matmul(&roots.t()?)?)?, 1 + case % 3);
        let powers = (1..hops).try_fold(step.clone(), |sum, _| step.matmul(&sum)? + &step)?;
        assert_product(random, &powers, |form, input| {
            view(form).smooth(input, hops)
        });
    }
    Ok(())
}

#[test]
fn a_user_becomes_the_mean_of_the_items_in_view() {
    const USERS: u32 = 15;
    for random in &mut cases().collect::<Vec<_>>() {
        let graph = random_graph(random)
            .filter_map(|a, b, weight| ((a < USERS) != (b < USERS)).then_some(weight));
        let (view, left) = partly_hidden(&graph, random);
        let degrees = graph::degrees(&left);
        let means = left.entries().filter(|entry| entry.0 < USERS);
        let means = means.map(|(user, item, weight)| (user, item, weight / degrees[user as usize]));
        let items = (USERS..NODES as u32).map(|item| (item, item, 1.0));
        let means = Sparse::from_entries(NODES, NODES, means.chain(items).collect(), f32::max);
        assert_product(random, &dense(&means), |form, input| {
            view(form).with_user_means(input, USERS as usize)
        });
    }
}

#[test]
fn dropout_drops_the_same_entries_in_both_forms_and_keeps_the_mean() -> Result<()> {
    let matrix = random_graph(&mut Seed(0).generator())
        .filter_map(|a, b, value| (a < b + 9).then_some(value));
    let dropout = |form| Dropout::new(&matrix, 0.7, form, &mut Seed(1).generator());
    let [fused, plain] = [OpForm::Fused, OpForm::Plain].map(dropout);
    for (case, mut random) in cases().enumerate() {
        assert_twins(&mut random, |form, input| {
            let dropout = if form == OpForm::Fused {
                &fused
            } else {
                &plain
            };
            dropout.draw(&mut Seed(2).at(case).generator()).apply(input)
        });
    }
    let (ones, random) = (
        Tensor::new(&[[1f32]; NODES], &Device::Cpu)?,
        &mut Seed(3).generator(),
    );
    let sums = (0..200).map(|_| {
        fused
            .draw(random)
            .apply(&ones)?
            .sum_all()?
            .to_scalar::<f32>()
    });
    let (sums, whole) = (
        sums.collect::<Result<Vec<_>>>()?,
        matrix.data().iter().sum::<f32>(),
    );
    assert!((sums.iter().sum::<f32>() / 200.0 / whole - 1.0).abs() < 0.04 && sums[0] != sums[1]);
    Ok(())
}

#[test]
fn tangents_agree() {
    cases()
        .for_each(|mut random| assert_twins(&mut random, |form, input| form.tanh(&(input * 8.0)?)));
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
                head_starts: nodes(anchors)
                    .iter()
                    .map(|&draw| draw as f32 / 20.0 - 2.0)
                    .collect(),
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
                    head_starts: vec![-1.5; 10],
                    weights: vec![0.1; 10],
                    rivals: (20..50).collect(),
                };
                return Contrast::new(vec![group], 4.0, NODES, form).loss(input);
            }
            let anchors = (input.narrow(0, 0, 10)? * 4.0)?;
            let own = ((&anchors * input.narrow(0, 10, 10)?)?.sum_keepdim(1)? - 1.5)?;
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
                let values = table
                    .as_detached_tensor()
                    .index_select(&Tensor::new(&rows, &Device::Cpu)?, 0)?;
                adam.step_rows(&rows, values)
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
