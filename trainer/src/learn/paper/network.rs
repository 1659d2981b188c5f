//! The paper's encoder and self-attention layer, as functions of their weights.

use candle_core::{D, Result, Tensor};

use crate::math::dense::Matrix;
use crate::math::random::Generator;

/// The width of the hidden layer.
pub(super) const HIDDEN: usize = 512;

/// Everything after the first layer's product with the sparse input.
pub(super) struct Network {
    pub hidden_bias: Tensor,
    pub output: Tensor,
    pub output_bias: Tensor,
    /// W_s of Eq. 9, which all blocks share.
    pub attention: Tensor,
    pub attention_bias: Tensor,
}

/// The layers' first values, in the order of [`Network::from_layers`].
pub(super) fn first_layers(dims: usize, words: usize, random: &mut Generator) -> [Matrix; 5] {
    let mut attention = Matrix::random(words, words, 0.1, random);
    // Attention starts by favouring a block's largest value.
    attention.update_rows(|word, row| row[word] += 4.0);
    let output = Matrix::random(HIDDEN, dims, (HIDDEN as f32).sqrt().recip(), random);
    [
        Matrix::zeros(1, HIDDEN),
        output,
        Matrix::zeros(1, dims),
        attention,
        Matrix::zeros(1, words),
    ]
}

impl Network {
    pub fn from_layers(
        [hidden_bias, output, output_bias, attention, attention_bias]: [Tensor; 5],
    ) -> Self {
        Network {
            hidden_bias,
            output,
            output_bias,
            attention,
            attention_bias,
        }
    }

    /// Eq. 1: the embeddings, from the inputs times the first layer's weights.
    pub fn embed(&self, projected: &Tensor) -> Result<Tensor> {
        let hidden = projected.broadcast_add(&self.hidden_bias)?.relu()?;
        hidden
            .matmul(&self.output)?
            .broadcast_add(&self.output_bias)?
            .tanh()
    }

    /// Eq. 7 and 9: a row for each block of each embedding, with its share for each of the K words.
    pub fn assign(&self, embeddings: &Tensor) -> Result<Tensor> {
        let blocks = embeddings.reshape(((), self.attention.dim(0)?))?;
        let logits = blocks
            .matmul(&self.attention)?
            .broadcast_add(&self.attention_bias)?
            .relu()?;
        // The softmax's own divisor cancels in the L1 normalisation.
        let attention = logits
            .broadcast_sub(&logits.detach().max_keepdim(D::Minus1)?)?
            .exp()?;
        let shares = (blocks.affine(0.5, 0.5 + 1e-6)? * attention)?;
        shares.broadcast_div(&shares.sum_keepdim(D::Minus1)?)
    }

    /// Eq. 10: each block's strongest word.
    pub fn codes(&self, embeddings: &Tensor) -> Result<Vec<u8>> {
        let words = self
            .assign(embeddings)?
            .argmax(D::Minus1)?
            .to_vec1::<u32>()?;
        Ok(words.into_iter().map(|word| word as u8).collect())
    }
}
