//! Codebooks, and what their codes should stand for.

use sneq_formats::model::{ModelParts, Shape};

use crate::learn::embedding::FloatModel;
use crate::math::dense::{Matrix, add_scaled, dot};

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
    /// For codes that should decode to `floats` as they are.
    pub fn of(floats: FloatModel) -> Self {
        Targets {
            weights: vec![1.0; floats.bias.len()],
            vectors: floats.vectors,
            priors: floats.bias,
            length_penalty: 0.0,
        }
    }

    #[inline(always)]
    fn bias(&self, node: usize, decoded_square: f32) -> f32 {
        self.priors[node] - self.length_penalty * decoded_square
    }

    /// The cost of a code, from its vector's squared error and squared length, and its bias.
    #[inline(always)]
    pub(super) fn cost(&self, node: usize, error: f32, decoded_square: f32, bias: f32) -> f32 {
        error + BIAS_WEIGHT * (bias - self.bias(node, decoded_square)).powi(2)
    }

    pub(super) fn biases(&self, decoded: &Matrix) -> Matrix {
        Matrix::from_rows(decoded.height(), 1, |node, bias| {
            bias[0] = self.bias(node, dot(decoded.row(node), decoded.row(node)))
        })
    }

    pub(super) fn select(&self, nodes: &[u32]) -> Targets {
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
pub(super) const BIAS_WEIGHT: f32 = 10.0;

/// M × K words, each with a bias.
#[derive(Clone)]
pub(crate) struct Codebooks {
    pub shape: Shape,
    pub words: Matrix,
    pub bias: Vec<f32>,
}

/// The sums of the rows of `table` that each code picks.
pub(super) fn sums(table: &Matrix, shape: Shape, codes: &[u8]) -> Matrix {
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

    pub fn decode(&self, codes: &[u8]) -> Matrix {
        sums(&self.words, self.shape, codes)
    }

    pub fn biases(&self, codes: &[u8]) -> Vec<f32> {
        sums(&Matrix::new(self.bias.clone(), 1), self.shape, codes).into_values()
    }
}
