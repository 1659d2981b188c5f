//! The paper's encoder and self-attention layer.

use candle_core::{D, Result, Tensor};
use candle_nn::{Linear, VarBuilder, ops};
use sneq_formats::model::Shape;

use crate::learn::ops::OpForm;
use crate::math::dense::Matrix;
use crate::math::random::Generator;

/// The width of the hidden layer.
pub(super) const HIDDEN: usize = 512;

/// Everything after the first layer's product with the sparse input.
pub(super) struct PaperNetwork {
    output: Linear,
    /// W_s of Eq. 9. As in the authors' code, each block's attention sees the whole embedding.
    attention: Linear,
    words: usize,
    form: OpForm,
}

/// The weights' first values, by name. Candle's own initialisers cannot be seeded on the CPU.
pub(super) fn first_weights(shape: Shape, random: &mut Generator) -> [(&'static str, Matrix); 2] {
    [
        ("attention.weight", shape.dims()),
        ("output.weight", HIDDEN),
    ]
    .map(|(name, inputs)| {
        (
            name,
            Matrix::random(shape.dims(), inputs, (inputs as f32).sqrt().recip(), random),
        )
    })
}

impl PaperNetwork {
    /// A bias that `weights` lacks starts at zero.
    pub fn new(shape: Shape, weights: &VarBuilder, form: OpForm) -> Result<Self> {
        let layer = |name: &str, inputs: usize| {
            let layer = weights.pp(name);
            let bias = layer.get(shape.dims(), "bias")?;
            (layer.get((shape.dims(), inputs), "weight"))
                .map(|weight| Linear::new(weight, Some(bias)))
        };
        Ok(PaperNetwork {
            output: layer("output", HIDDEN)?,
            attention: layer("attention", shape.dims())?,
            words: shape.words(),
            form,
        })
    }

    /// Eq. 1: the embeddings, from the inputs times the first layer's weights.
    pub fn embed(&self, projected: &Tensor) -> Result<Tensor> {
        self.form
            .tanh(&self.form.tanh(projected)?.apply(&self.output)?)
    }

    /// Eq. 7 and 9: a row for each block of each embedding, with its share for each of the K words.
    pub fn assign(&self, embeddings: &Tensor) -> Result<Tensor> {
        // Weighing (z + 1) / 2 by a softmax and normalising again is one softmax.
        let logits =
            (embeddings.apply(&self.attention)? + embeddings.affine(0.5, 0.5 + 1e-3)?.log()?)?;
        ops::softmax(&logits.reshape(((), self.words))?, D::Minus1)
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
