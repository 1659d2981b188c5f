//! The softmax loss: an anchor should score its partner above the rivals that its group shares.

use candle_core::{D, Result, Tensor};
use rayon::prelude::*;

use super::attach::Output;
use super::engine::{OpForm, send, with_values};
use super::sparse_map::SparseMap;
use crate::math::dense::{Matrix, add_scaled, dot, multiply_add, softmax, vectorised};

/// The logit of an anchor that meets itself among its rivals.
const EXCLUDED: f32 = -1e4;
/// The anchors whose logits are held at once, so that they stay in the cache.
const TILE: usize = 32;

/// One group of a batch. Every group has as many anchors as any other, and as many rivals.
pub(crate) struct ContrastGroup {
    pub anchors: Vec<u32>,
    pub partners: Vec<u32>,
    /// What each partner's logit gains.
    pub head_starts: Vec<f32>,
    /// How much each anchor counts.
    pub weights: Vec<f32>,
    pub rivals: Vec<u32>,
}

type GroupRole = fn(&ContrastGroup) -> &[u32];
const ROLES: [GroupRole; 3] = [
    |group| &group.anchors,
    |group| &group.partners,
    |group| &group.rivals,
];

/// The weighted cross-entropy of a batch, with logits of `sharpness` times a product.
pub(crate) struct Contrast {
    groups: Vec<ContrastGroup>,
    sharpness: f32,
    /// In the plain form, the map that picks all the anchors, then the partners, then the rivals.
    picks: Option<SparseMap>,
}

impl Contrast {
    pub fn new(groups: Vec<ContrastGroup>, sharpness: f32, nodes: usize, form: OpForm) -> Self {
        let picked = ROLES
            .into_iter()
            .flat_map(|role| groups.iter().flat_map(role));
        let picks =
            (form == OpForm::Plain).then(|| SparseMap::selection(picked.copied(), nodes, form));
        Contrast {
            groups,
            sharpness,
            picks,
        }
    }

    pub fn loss(&self, vectors: &Tensor) -> Result<Tensor> {
        match &self.picks {
            Some(picks) => self.plain(vectors, picks),
            None => self.fused(vectors),
        }
    }

    fn plain(&self, vectors: &Tensor, picks: &SparseMap) -> Result<Tensor> {
        let (count, dims, device) = (self.groups.len(), vectors.dim(1)?, vectors.device());
        let (picked, mut end) = (picks.apply(vectors)?, 0);
        let [anchors, partners, rivals] = ROLES.map(|role| {
            let (start, each) = (end, role(&self.groups[0]).len());
            end += count * each;
            picked
                .narrow(0, start, count * each)?
                .reshape((count, each, dims))
        });
        let anchors = (anchors? * f64::from(self.sharpness))?;
        let of_anchors = |values: fn(&ContrastGroup) -> &[f32]| {
            let values = Vec::from_iter(self.groups.iter().flat_map(values).copied());
            send(values, (count, self.groups[0].anchors.len(), 1), device)
        };
        let own = (row_sums(&(&anchors * partners?)?)? + of_anchors(|group| &group.head_starts)?)?;
        let nodes = |role: GroupRole| {
            let nodes = Vec::from_iter(self.groups.iter().flat_map(role).copied());
            send(nodes, (count, role(&self.groups[0]).len()), device)
        };
        let is_itself = nodes(ROLES[0])?
            .reshape((count, (), 1))?
            .broadcast_eq(&nodes(ROLES[2])?.reshape((count, 1, ()))?)?;
        let logits = (anchors.matmul(&rivals?.t()?)?
            + (is_itself.to_dtype(vectors.dtype())? * f64::from(EXCLUDED))?)?;
        let weights = of_anchors(|group| &group.weights)?;

        let peaks = logits
            .detach()
            .max_keepdim(D::Minus1)?
            .maximum(&own.detach())?;
        let own = (own - &peaks)?;
        let sums = (row_sums(&logits.broadcast_sub(&peaks)?.exp()?)? + own.exp()?)?;
        ((sums.log()? - own)? * weights)?.sum_all()
    }

    /// Finds the gradient along with the loss, so that no logit is kept.
    fn fused(&self, vectors: &Tensor) -> Result<Tensor> {
        const GROUPS_AT_ONCE: usize = 64;
        let (nodes, dims) = vectors.dims2()?;
        let (mut loss, mut gradient) = (0.0, Matrix::zeros(nodes, dims));
        with_values(vectors, |vectors| {
            for groups in self.groups.chunks(GROUPS_AT_ONCE) {
                let slopes: Vec<Slopes> = groups
                    .par_iter()
                    .map(|group| group.slopes(vectors, dims, self.sharpness))
                    .collect();
                for (group, slopes) in groups.iter().zip(slopes) {
                    loss += slopes.loss;
                    let nodes = ROLES.iter().flat_map(|role| role(group));
                    for (&node, slope) in nodes.zip(slopes.by_role.iter().flat_map(Matrix::rows)) {
                        add_scaled(gradient.row_mut(node as usize), 1.0, slope);
                    }
                }
            }
        })?;
        let scaled = move |_: &Tensor, scale: &Tensor| {
            let scale = scale.reshape(())?.to_scalar::<f32>()?;
            Ok(Output::Host(Matrix::from_rows(nodes, dims, |node, row| {
                add_scaled(row, scale, gradient.row(node))
            })))
        };
        Output::Host(Matrix::new(vec![loss], 1))
            .attach(vectors, scaled)?
            .reshape(())
    }
}

/// Sums along the last axis by a product, since CUDA's reduction takes a block of threads for each row.
fn row_sums(rows: &Tensor) -> Result<Tensor> {
    let (count, height, width) = rows.dims3()?;
    let ones = Tensor::ones((width, 1), rows.dtype(), rows.device())?.contiguous()?;
    rows.reshape(((), width))?
        .matmul(&ones)?
        .reshape((count, height, 1))
}

struct Slopes {
    loss: f32,
    /// The gradients of the anchors, the partners and the rivals.
    by_role: [Matrix; 3],
}

impl ContrastGroup {
    fn slopes(&self, vectors: &[f32], dims: usize, sharpness: f32) -> Slopes {
        let [mut anchors, partners, rivals] =
            ROLES.map(|role| Matrix::gather(vectors, dims, role(self)));
        anchors
            .values_mut()
            .iter_mut()
            .for_each(|value| *value *= sharpness);
        let rival_columns = rivals.transposed();
        let (mut of_anchors, mut of_partners) = (
            Matrix::zeros(anchors.height(), dims),
            Matrix::zeros(anchors.height(), dims),
        );
        let mut of_rivals = Matrix::zeros(dims, rivals.height());
        let (mut loss, mut buffer) = (0.0, Vec::new());
        for start in (0..anchors.height()).step_by(TILE) {
            let tile = start..anchors.height().min(start + TILE);
            let values = tile.start * dims..tile.end * dims;
            buffer.resize(tile.len() * rivals.height(), 0.0);
            let mut shares = Matrix::new(buffer, rivals.height());
            multiply_add(
                shares.values_mut(),
                &anchors.values()[values.clone()],
                &rival_columns,
            );
            let mut weighted_columns = Matrix::zeros(dims, tile.len());
            vectorised(
                #[inline(always)]
                || {
                    for index in tile {
                        let (anchor, weight, logits) = (
                            anchors.row(index),
                            self.weights[index],
                            shares.row_mut(index - start),
                        );
                        let node = self.anchors[index];
                        for (logit, &rival) in logits.iter_mut().zip(&self.rivals) {
                            *logit = if rival == node { EXCLUDED } else { *logit };
                        }
                        let own = dot(anchor, partners.row(index)) + self.head_starts[index];
                        let surprise = softmax(logits, own) - own;
                        let pull = (-surprise).exp() - 1.0;
                        loss += weight * surprise;
                        add_scaled(of_partners.row_mut(index), weight * pull, anchor);
                        add_scaled(of_anchors.row_mut(index), pull, partners.row(index));
                        (0..dims).for_each(|dim| {
                            weighted_columns.row_mut(dim)[index - start] = weight * anchor[dim]
                        });
                    }
                },
            );
            multiply_add(
                &mut of_anchors.values_mut()[values],
                shares.values(),
                &rivals,
            );
            multiply_add(of_rivals.values_mut(), weighted_columns.values(), &shares);
            buffer = shares.into_values();
            buffer.clear();
        }
        for (slope, weight) in of_anchors.values_mut().chunks_mut(dims).zip(&self.weights) {
            slope
                .iter_mut()
                .for_each(|value| *value *= weight * sharpness);
        }
        Slopes {
            loss,
            by_role: [of_anchors, of_partners, of_rivals.transposed()],
        }
    }
}
