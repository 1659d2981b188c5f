//! Additive codes: a node's vector and its bias are each the sum of one entry from every codebook.

mod beam;
mod fit;

use rand::seq::index;
use sneq_formats::model::{ModelParts, Shape};

use crate::math::dense::{Matrix, add_scaled, dot};
use crate::math::random::{Generator, Seed};
use crate::progress;

/// Codebooks are fitted on this many nodes for each word of a codebook; the rest are only encoded.
const NODES_A_WORD: usize = 1024;
const ROUNDS: usize = 32;
/// The noise in the first round, as a share of the squared error.
const FIRST_NOISE: f32 = 1.0;
const FITTING_BEAM: usize = 8;
const FINAL_BEAM: usize = 32;

/// What the codes should stand for.
#[derive(Clone)]
pub(crate) struct Targets {
    pub vectors: Matrix,
    /// What each node's score should gain, whoever asks.
    pub priors: Vec<f32>,
    /// How much each node counts when the codebooks are fitted.
    pub weights: Vec<f32>,
    /// How much of the decoded vector's squared length the bias takes off. At one, scores rank by distance,
    /// which the errors of coding disturb less than a product, because near nodes share much of theirs.
    pub length_penalty: f32,
}

impl Targets {
    #[inline(always)]
    fn bias(&self, node: usize, decoded_square: f32) -> f32 {
        self.priors[node] - self.length_penalty * decoded_square
    }

    /// The cost of a code, from its vector's squared error and squared length, and its bias.
    #[inline(always)]
    fn cost(&self, node: usize, error: f32, decoded_square: f32, bias: f32) -> f32 {
        error + BIAS_WEIGHT * (bias - self.bias(node, decoded_square)).powi(2)
    }

    fn biases(&self, decoded: &Matrix) -> Matrix {
        Matrix::from_rows(decoded.height(), 1, |node, bias| {
            bias[0] = self.bias(node, dot(decoded.row(node), decoded.row(node)))
        })
    }

    fn select(&self, nodes: &[u32]) -> Targets {
        let pick = |values: &[f32]| nodes.iter().map(|&node| values[node as usize]).collect();
        Targets {
            vectors: self.vectors.select(nodes),
            priors: pick(&self.priors),
            weights: pick(&self.weights),
            ..*self
        }
    }
}

/// An error in the bias reaches every score whole; one in the vector, only by its part along the way to the query.
const BIAS_WEIGHT: f32 = 10.0;

/// M × K words, each with a bias.
#[derive(Clone)]
pub(crate) struct Codebooks {
    pub shape: Shape,
    pub words: Matrix,
    pub bias: Vec<f32>,
}

/// Codebooks, and M words for each node.
#[derive(Clone)]
pub(crate) struct Quantised {
    pub books: Codebooks,
    pub codes: Vec<u8>,
}

/// Residual k-means, then beam search and least squares by turns, under fading noise.
pub(crate) fn quantise(targets: &Targets, shape: Shape, seed: Seed) -> Quantised {
    let random = &mut seed.generator();
    let nodes = targets.vectors.height();
    let sample = index::sample(
        random,
        nodes,
        nodes.min(NODES_A_WORD * shape.words()).min(1 << 16),
    );
    let sample = targets.select(&sample.iter().map(|node| node as u32).collect::<Vec<_>>());
    let bar = progress::bar("codebooks", ROUNDS);
    let mut fitted = Quantised::by_residuals(&sample, shape, random);
    for round in 0..ROUNDS {
        let heat = (1.0 - round as f32 / (0.7 * ROUNDS as f32)).max(0.0);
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
        bar.inc(1);
    }
    drop(bar);
    fitted.codes = fitted.books.encode(targets);
    fitted.refit(targets);
    fitted
}

/// The sums of the rows of `table` that each code picks.
fn sums(table: &Matrix, shape: Shape, codes: &[u8]) -> Matrix {
    Matrix::from_rows(
        codes.len() / shape.codebooks(),
        table.width(),
        |node, sum| {
            for (book, &word) in codes[node * shape.codebooks()..][..shape.codebooks()]
                .iter()
                .enumerate()
            {
                add_scaled(
                    sum,
                    1.0,
                    table.row(book * shape.words() + usize::from(word)),
                );
            }
        },
    )
}

impl Codebooks {
    /// The codebooks of a stored model, on the scale that they were trained at.
    pub fn of_model(parts: &ModelParts) -> Self {
        let words = parts
            .words
            .iter()
            .map(|&value| f32::from(value) * parts.scale)
            .collect();
        let bias = match &parts.bias {
            Some(bias) => bias
                .iter()
                .map(|&entry| entry as f32 * parts.scale.powi(2))
                .collect(),
            None => vec![0.0; parts.shape.total_words()],
        };
        Codebooks {
            shape: parts.shape,
            words: Matrix::new(words, parts.shape.dims()),
            bias,
        }
    }

    pub fn encode(&self, targets: &Targets) -> Vec<u8> {
        const NODES_A_TICK: usize = 8192;
        let nodes: Vec<u32> = (0..targets.vectors.height() as u32).collect();
        let bar = progress::bar("codes", nodes.len().div_ceil(NODES_A_TICK));
        bar.wrap_iter(nodes.chunks(NODES_A_TICK))
            .flat_map(|nodes| beam::encode(self, &targets.select(nodes), FINAL_BEAM))
            .collect()
    }

    pub fn decode(&self, codes: &[u8]) -> Matrix {
        sums(&self.words, self.shape, codes)
    }

    pub fn biases(&self, codes: &[u8]) -> Vec<f32> {
        sums(&Matrix::new(self.bias.clone(), 1), self.shape, codes).into_values()
    }
}

impl Quantised {
    fn by_residuals(targets: &Targets, shape: Shape, random: &mut Generator) -> Self {
        let (codebooks, dims) = (shape.codebooks(), shape.dims());
        let books = Codebooks {
            shape,
            words: Matrix::zeros(shape.total_words(), dims),
            bias: vec![0.0; shape.total_words()],
        };
        let mut fitted = Quantised {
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
        let Quantised { books, codes } = self;
        let peak = books
            .words
            .values()
            .iter()
            .fold(1e-6, |peak: f32, value| peak.max(value.abs()));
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
        let fitted = quantise(&targets, Shape::new(8, 16, 16).unwrap(), Seed(0));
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
