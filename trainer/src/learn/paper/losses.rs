//! The paper's three losses, and their weights.

use candle_core::{Result, Tensor};
use candle_nn::loss::mse;

use super::batch::{BATCH, PaperBatch};
use super::network::PaperNetwork;
use super::rings::RINGS;
use crate::learn::ops::send;
use crate::learn::settings::{RecipePart, Settings};

/// The squared distance that a hop stands for in a margin.
const HOP: f64 = 10.0;
/// The hops of every margin, where it does not adapt: about their mean.
const FIXED_HOPS: f64 = 4.0;
/// M_c of Eq. 4.
const SEMANTIC_MARGIN: f64 = 8.0;
/// Eq. 8 at its full weight would have the embeddings shrink to what is easily coded.
const QUANTISATION_WEIGHT: f64 = 0.1;

/// Eq. 13 on the `embeddings` of a `batch`, at `progress` (μ) from 0 to 1.
pub(super) fn joint(
    embeddings: &Tensor,
    batch: &PaperBatch,
    (network, words): (&PaperNetwork, &Tensor),
    progress: f64,
    settings: &Settings,
) -> Result<Tensor> {
    let has = |part| settings.has(part);
    let (alpha, beta) = schedule(progress);
    // Every weight needs a gradient, and candle passes none through a product with the number zero.
    let weighed = |loss: Tensor, part, weight: f64| match has(part) {
        true => loss * weight,
        false => &loss * loss.zeros_like()?,
    };
    let anchors = embeddings.narrow(0, 0, BATCH)?;
    let rings = embeddings.narrow(0, BATCH, RINGS * BATCH)?;
    let structure = adaptive_margin(
        &anchors,
        &rings,
        &batch.hops,
        has(RecipePart::AdaptiveMargin),
    )?;
    let shares = network.assign(&anchors)?;
    let shares = if has(RecipePart::HardCodes) {
        hardened(&shares)?
    } else {
        shares
    };
    let decoded = shares.reshape(anchors.shape())?.matmul(words)?;
    let quantisation = (mse(&anchors, &decoded)? * anchors.dim(1)? as f64)?;
    let loss = (weighed(structure, RecipePart::Structure, 1.0)?
        + weighed(
            quantisation,
            RecipePart::Quantisation,
            beta * QUANTISATION_WEIGHT,
        )?)?;
    let Some(labelled) = &batch.labelled else {
        return Ok(loss);
    };
    let vectors = embeddings.narrow(0, (1 + RINGS) * BATCH, labelled.nodes.len())?;
    loss + (labelled.loss(&vectors, SEMANTIC_MARGIN)? * alpha)?
}

/// The weights α of the semantic loss and β of the quantisation loss, with ω = 0.5.
fn schedule(progress: f64) -> (f64, f64) {
    let rise = 1.0 / (1.0 + (-0.5 * progress).exp());
    (0.1 * rise, 1.0 - rise)
}

/// Eq. 2 in squared distances, over every two of an anchor's `rings` that are unequal `hops` from it.
fn adaptive_margin(anchors: &Tensor, rings: &Tensor, hops: &[f32], adapts: bool) -> Result<Tensor> {
    let count = anchors.dim(0)?;
    let distances = (rings.reshape((RINGS, count, ()))?.broadcast_sub(anchors)?)
        .sqr()?
        .sum(2)?;
    // The value of each ring less that of each other.
    let differences = |values: &Tensor| values.unsqueeze(1)?.broadcast_sub(&values.unsqueeze(0)?);
    let gaps = differences(&send(hops.to_vec(), (RINGS, count), anchors.device())?)?.neg()?;
    let is_triplet = gaps.gt(0.0)?.to_dtype(gaps.dtype())?;
    let margins = if adapts {
        gaps.affine(HOP, 0.0)?
    } else {
        gaps.affine(0.0, FIXED_HOPS * HOP)?
    };
    let excess = ((differences(&distances)? + margins)?.relu()? * is_triplet)?;
    excess.sum_all()? / (count * RINGS * (RINGS - 1) / 2) as f64
}

/// The one-hot codes of Eq. 10, with the gradient of the soft `shares`. The words then learn the sums that are stored.
fn hardened(shares: &Tensor) -> Result<Tensor> {
    let soft = shares.detach();
    let hard = soft
        .broadcast_eq(&soft.max_keepdim(1)?)?
        .to_dtype(soft.dtype())?;
    shares + (hard - soft)?
}

#[cfg(test)]
mod tests {
    use candle_core::{Device, Var};

    use super::*;

    #[test]
    fn the_margin_loss_equals_a_worked_example() -> Result<()> {
        // Squared distances of 1, 4, 25 and 49, at 1, 2, 2 and 8 hops.
        let anchor = Tensor::new(&[[0f32]], &Device::Cpu)?;
        let rings = Tensor::new(&[[1f32], [-2.0], [5.0], [7.0]], &Device::Cpu)?;
        let loss = |adapts| {
            adaptive_margin(&anchor, &rings, &[1.0, 2.0, 2.0, 8.0], adapts)?.to_scalar::<f32>()
        };
        assert!((6.0 * loss(true)? - (7.0 + 0.0 + 22.0 + 15.0 + 36.0)).abs() < 1e-3);
        assert!((6.0 * loss(false)? - (37.0 + 16.0 + 0.0 + 0.0 + 16.0)).abs() < 1e-3);
        Ok(())
    }

    #[test]
    fn hard_codes_pass_the_gradient_of_soft_ones() -> Result<()> {
        let shares = Var::new(&[[0.25f32, 0.75]], &Device::Cpu)?;
        let hard = hardened(&shares)?;
        assert_eq!(hard.to_vec2::<f32>()?, [[0.0, 1.0]]);
        let gradients = (hard * Tensor::new(&[[3f32, 5.0]], &Device::Cpu)?)?
            .sum_all()?
            .backward()?;
        assert_eq!(
            gradients.get(&shares).unwrap().to_vec2::<f32>()?,
            [[3.0, 5.0]]
        );
        Ok(())
    }
}
