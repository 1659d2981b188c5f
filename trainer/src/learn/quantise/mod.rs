//! Additive codes: a node's vector and its bias are each the sum of one entry from every codebook.

mod beam;
mod codebooks;
mod fit;
mod together;

use rand::seq::index;
use sneq_formats::model::{ModelParts, Shape};
use sneq_input::Sparse;

use super::embedding::FloatModel;
use crate::error::Result;
use crate::math::dense::{Matrix, add_scaled, dot};
use crate::math::random::{Generator, Seed};
use crate::progress::Progress;
use codebooks::BIAS_WEIGHT;
pub(crate) use codebooks::{Codebooks, Targets};

/// Codebooks are fitted on this many nodes for each word of a codebook; the rest are only encoded.
const NODES_A_WORD: usize = 1024;
const ROUNDS: usize = 32;
/// The noise in the first round, as a share of the squared error.
const FIRST_NOISE: f32 = 1.0;
const FITTING_BEAM: usize = 8;
const FINAL_BEAM: usize = 32;

/// Codebooks, and M words for each node.
#[derive(Clone)]
pub(crate) struct AdditiveCodes {
    pub books: Codebooks,
    pub codes: Vec<u8>,
}

/// Residual k-means, then beam search and least squares by turns, under fading noise. Any `companions` get codes
/// that err alike.
pub(crate) fn quantise(
    targets: &Targets,
    companions: Option<&Sparse>,
    shape: Shape,
    seed: Seed,
    progress: Progress,
) -> Result<AdditiveCodes> {
    let mut fitted = fit_to_sample(targets, shape, NODES_A_WORD, ROUNDS, seed, progress)?;
    match companions {
        Some(companions) => {
            fitted.codes = together::encode(
                &fitted.books,
                targets,
                companions,
                FINAL_BEAM,
                seed.of("order"),
                progress,
            )?;
        }
        None => {
            fitted.codes = encode(&fitted.books, targets, progress)?;
            fitted.refit(targets);
        }
    }
    Ok(fitted)
}

/// Codebooks alone, for targets that may have hundreds of values. The longer a round takes, the fewer there are.
pub(super) fn fit_books(
    targets: &Targets,
    shape: Shape,
    seed: Seed,
    progress: Progress,
) -> Result<Codebooks> {
    /// Values times codebooks, over all the rounds: some ten seconds of one core.
    const WORK: usize = 1 << 28;
    const FEWEST_ROUNDS: usize = 6;
    let sample = targets.vectors.height().min(NODES_A_WORD * shape.words());
    let rounds = (WORK / (sample * shape.dims() * shape.codebooks())).clamp(FEWEST_ROUNDS, ROUNDS);
    Ok(fit_to_sample(targets, shape, NODES_A_WORD, rounds, seed, progress)?.books)
}

/// About the codes of the nodes from `first` on, in a tenth of the time.
pub(super) fn quantise_roughly(
    targets: &Targets,
    first: usize,
    shape: Shape,
    seed: Seed,
    progress: Progress,
) -> Result<AdditiveCodes> {
    let targets = targets.select(&Vec::from_iter(
        first as u32..targets.vectors.height() as u32,
    ));
    let mut fitted = fit_to_sample(
        &targets,
        shape,
        NODES_A_WORD / 4,
        ROUNDS / 4,
        seed,
        progress,
    )?;
    fitted.codes = beam::encode(&fitted.books, &targets, FITTING_BEAM);
    fitted.refit(&targets);
    Ok(fitted)
}

/// Codebooks, with the codes of a sample of the targets.
fn fit_to_sample(
    targets: &Targets,
    shape: Shape,
    nodes_a_word: usize,
    rounds: usize,
    seed: Seed,
    progress: Progress,
) -> Result<AdditiveCodes> {
    let random = &mut seed.generator();
    let nodes = targets.vectors.height();
    let sample = index::sample(
        random,
        nodes,
        nodes.min(nodes_a_word * shape.words()).min(1 << 16),
    );
    let sample = targets.select(&sample.iter().map(|node| node as u32).collect::<Vec<_>>());

    let mut fitted = AdditiveCodes::by_residuals(&sample, shape, random);
    for round in 0..rounds {
        let heat = (1.0 - round as f32 / (0.7 * rounds as f32)).max(0.0);
        let deviation =
            (FIRST_NOISE * heat * fitted.mean_error(&sample.vectors) / shape.dims() as f32).sqrt();
        let mut vectors = Matrix::random(sample.vectors.height(), shape.dims(), deviation, random);
        add_scaled(vectors.values_mut(), 1.0, sample.vectors.values());
        let shaken = Targets {
            vectors,
            ..sample.clone()
        };
        fitted.codes = beam::encode(&fitted.books, &shaken, FITTING_BEAM);
        fitted.refit(&sample);
        progress.step("codebooks", round + 1, rounds)?;
    }
    Ok(fitted)
}

/// The code of each target.
pub(crate) fn encode(books: &Codebooks, targets: &Targets, progress: Progress) -> Result<Vec<u8>> {
    const NODES_A_STEP: usize = 8192;
    let nodes: Vec<u32> = (0..targets.vectors.height() as u32).collect();
    let (mut codes, steps) = (Vec::new(), nodes.len().div_ceil(NODES_A_STEP));
    for (step, nodes) in (1..).zip(nodes.chunks(NODES_A_STEP)) {
        codes.extend(beam::encode(books, &targets.select(nodes), FINAL_BEAM));
        progress.step("codes", step, steps)?;
    }
    Ok(codes)
}

/// Gives `nodes` of `model`, which may go on past its last, these `codes`.
pub(crate) fn store(model: &mut ModelParts, nodes: &[u32], codes: &[u8]) {
    let length = model.shape.codebooks();
    for (&node, code) in nodes.iter().zip(codes.chunks(length)) {
        let end = (node as usize + 1) * length;
        model.codes.resize(model.codes.len().max(end), 0);
        model.codes[end - length..end].copy_from_slice(code);
    }
}

impl AdditiveCodes {
    fn by_residuals(targets: &Targets, shape: Shape, random: &mut Generator) -> Self {
        let (codebooks, dims) = (shape.codebooks(), shape.dims());
        let books = Codebooks {
            shape,
            words: Matrix::zeros(shape.total_words(), dims),
            bias: vec![0.0; shape.total_words()],
        };
        let mut fitted = AdditiveCodes {
            books,
            codes: vec![0; targets.vectors.height() * codebooks],
        };
        // A last column holds the error in the bias, which only the last codebook is to mend.
        let mut residuals = Matrix::from_rows(targets.vectors.height(), dims + 1, |node, row| {
            row[..dims].copy_from_slice(targets.vectors.row(node));
        });
        let weight = BIAS_WEIGHT.sqrt();
        for book in 0..codebooks {
            if book + 1 == codebooks {
                let wanted = fitted.refit_bias(targets);
                let reached = fitted.books.biases(&fitted.codes);
                residuals.update_rows(|node, row| {
                    row[dims] = weight * (wanted.values()[node] - reached[node])
                });
            }
            let (centres, picks) =
                fit::peel(&mut residuals, &targets.weights, shape.words(), random);
            let first = book * shape.words();
            let shared_bias = fitted.books.bias[first];
            for (word, centre) in (first..).zip(centres.rows()) {
                fitted
                    .books
                    .words
                    .row_mut(word)
                    .copy_from_slice(&centre[..dims]);
                fitted.books.bias[word] = shared_bias + centre[dims] / weight;
            }
            fitted
                .codes
                .iter_mut()
                .skip(book)
                .step_by(codebooks)
                .zip(picks)
                .for_each(|(word, pick)| *word = pick);
        }
        fitted
    }

    /// What the codes decode to, after zeros for so many nodes `before` them.
    pub fn floats(&self, before: usize) -> FloatModel {
        let dims = self.books.shape.dims();
        let decoded = self.books.decode(&self.codes);
        FloatModel::new(
            Matrix::new([&vec![0.0; before * dims], decoded.values()].concat(), dims),
            [vec![0.0; before], self.books.biases(&self.codes)].concat(),
        )
    }

    /// The codes of a stored model, on the scale that they were trained at.
    pub fn of_model(parts: &ModelParts) -> Self {
        AdditiveCodes {
            books: Codebooks::of_model(parts),
            codes: parts.codes.clone(),
        }
    }

    /// Fits the words to `vectors` by least squares, with the codes fixed.
    pub fn refit_words(&mut self, vectors: &Matrix, weights: &[f32], sweeps: usize) {
        fit::least_squares(
            &mut self.books.words,
            self.books.shape,
            &self.codes,
            vectors,
            weights,
            sweeps,
        );
    }

    fn refit(&mut self, targets: &Targets) {
        self.refit_words(&targets.vectors, &targets.weights, 2);
        self.refit_bias(targets);
    }

    /// Returns the biases that it aimed at.
    fn refit_bias(&mut self, targets: &Targets) -> Matrix {
        let wanted = targets.biases(&self.books.decode(&self.codes));
        let mut bias = Matrix::new(std::mem::take(&mut self.books.bias), 1);
        fit::least_squares(
            &mut bias,
            self.books.shape,
            &self.codes,
            &wanted,
            &targets.weights,
            2,
        );
        self.books.bias = bias.into_values();
        wanted
    }

    /// The mean squared distance from each vector to its code's.
    pub fn mean_error(&self, vectors: &Matrix) -> f32 {
        let mut errors = self.books.decode(&self.codes);
        add_scaled(errors.values_mut(), -1.0, vectors.values());
        dot(errors.values(), errors.values()) / vectors.height() as f32
    }

    /// Rounds to int8 words and i32 biases, at the finest scale at which no score can overflow.
    pub fn into_parts(self) -> ModelParts {
        let AdditiveCodes { books, codes } = self;
        let peak = books
            .words
            .values()
            .iter()
            .fold(1e-4, |peak: f32, value| peak.max(value.abs()));
        let mut parts = ModelParts::new(books.shape, peak / 127.0, Vec::new(), codes);
        loop {
            let scale = parts.scale;
            parts.words = books
                .words
                .values()
                .iter()
                .map(|value| (value / scale).round() as i8)
                .collect();
            parts.bias = (books.bias.iter().any(|&bias| bias != 0.0)).then(|| {
                books
                    .bias
                    .iter()
                    .map(|bias| (bias / (scale * scale)).round() as i32)
                    .collect()
            });
            if parts.score_bound() < i32::MAX as u64 {
                return parts;
            }
            parts.scale *= 1.25;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_come_near_the_limit_for_gaussian_vectors_and_carry_the_prior() {
        let random = &mut Seed(6).generator();
        let priors = Matrix::random(1, 4000, 0.1, random).into_values();
        let targets = Targets {
            vectors: Matrix::random(4000, 16, 0.25, random),
            priors,
            weights: vec![1.0; 4000],
            length_penalty: 1.0,
        };
        let fitted = quantise(
            &targets,
            None,
            Shape::new(8, 16, 16).unwrap(),
            Seed(0),
            Progress::SILENT,
        )
        .unwrap();
        // Seven nibbles of 16 dimensions cannot pass 0.088 on fresh vectors, and scalar codes of as many bits give 0.18.
        assert!(
            fitted.mean_error(&targets.vectors) < 0.135,
            "{}",
            fitted.mean_error(&targets.vectors)
        );

        let stored = fitted.into_parts();
        let books = Codebooks::of_model(&stored);
        let mut errors = books.biases(&stored.codes);
        add_scaled(
            &mut errors,
            -1.0,
            targets.biases(&books.decode(&stored.codes)).values(),
        );
        assert!((dot(&errors, &errors) / 4000.0).sqrt() < 0.04);
    }
}
