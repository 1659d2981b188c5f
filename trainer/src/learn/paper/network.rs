//! The paper's encoder and self-attention layer.

use candle_core::{D, Result, Tensor};
use candle_nn::{Activation, Linear, VarBuilder, ops};
use sneq_formats::model::Shape;

use crate::math::dense::Matrix;
use crate::math::random::Generator;

/// The width of the hidden layer.
pub(super) const HIDDEN: usize = 512;

/// Everything after the first layer's product with the sparse input.
pub(super) struct PaperNetwork {
    hidden_bias: Tensor,
    output: Linear,
    /// W_s of Eq. 9, which all blocks share.
    attention: Linear,
}

/// The weights' first values, by name. Candle's own initialisers cannot be seeded on the CPU.
pub(super) fn first_weights(shape: Shape, random: &mut Generator) -> [(&'static str, Matrix); 2] {
    let mut attention = Matrix::random(shape.words(), shape.words(), 0.1, random);
    // Attention starts by favouring a block's largest value.
    attention.update_rows(|word, row| row[word] += 4.0);
    let output = Matrix::random(HIDDEN, shape.dims(), (HIDDEN as f32).sqrt().recip(), random);
    [
        ("attention.weight", attention.transposed()),
        ("output.weight", output.transposed()),
    ]
}

impl PaperNetwork {
    /// A bias that `weights` lacks starts at zero.
    pub fn new(shape: Shape, weights: &VarBuilder) -> Result<Self> {
        let layer = |name: &str, inputs: usize, outputs: usize| {
            let layer = weights.pp(name);
            let bias = layer.get(outputs, "bias")?;
            layer
                .get((outputs, inputs), "weight")
                .map(|weight| Linear::new(weight, Some(bias)))
        };
        Ok(PaperNetwork {
            hidden_bias: weights.get(HIDDEN, "hidden.bias")?,
            output: layer("output", HIDDEN, shape.dims())?,
            attention: layer("attention", shape.words(), shape.words())?,
        })
    }

    /// Eq. 1: the embeddings, from the inputs times the first layer's weights.
    pub fn embed(&self, projected: &Tensor) -> Result<Tensor> {
        let hidden = projected.broadcast_add(&self.hidden_bias)?;
        hidden.apply(&Activation::Relu)?.apply(&self.output)?.tanh()
    }

    /// Eq. 7 and 9: a row for each block of each embedding, with its share for each of the K words.
    pub fn assign(&self, embeddings: &Tensor) -> Result<Tensor> {
        let blocks = embeddings.reshape(((), self.attention.weight().dim(0)?))?;
        let logits = blocks.apply(&self.attention)?.apply(&Activation::Relu)?;
        // Weighing (z + 1) / 2 by a softmax and normalising again is one softmax.
        ops::softmax(
            &(logits + blocks.affine(0.5, 0.5 + 1e-6)?.log()?)?,
            D::Minus1,
        )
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
