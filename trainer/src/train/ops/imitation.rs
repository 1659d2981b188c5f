//! The loss by which a student learns a teacher's choice among each node's shortlist.

use std::sync::OnceLock;

use candle_core::{D, Result, Tensor};
use rayon::prelude::*;

use super::attach::Output;
use super::{EXCLUDED, Form, SparseMap, row_sums, with_values};
use crate::dense::{Matrix, add_scaled, dot, multiply_add, softmax, vectorised};

/// The nodes that share their rivals.
const GROUP: usize = 64;
/// Each adds up a gradient of its own, so the sums do not depend on the number of threads.
const SHARDS: usize = 4;

/// One place in a node's shortlist.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub node: u32,
    /// The logarithm of the number of nodes that it stands for.
    pub offset: f32,
    /// The teacher's probability. A list's shares add up to the weight of its node.
    pub share: f32,
}

/// The mean cross-entropy of shortlists of one length, with logits of `sharpness` × (a·b + bias(b) / 2).
/// Random rivals join each softmax, to push off nodes that are on no list.
pub(crate) struct Imitation {
    entries: Vec<Entry>,
    length: usize,
    sharpness: f32,
    form: Form,
    resident: OnceLock<Resident>,
}

/// In the plain form, the lists stay on the device.
struct Resident {
    pick: SparseMap,
    offsets: Tensor,
    shares: Tensor,
}

/// One step's rivals: as many for each group of nodes.
pub(crate) struct Rivals {
    nodes: Vec<u32>,
    count: usize,
    offset: f32,
    pick: Option<SparseMap>,
}

impl Imitation {
    pub fn new(entries: Vec<Entry>, length: usize, sharpness: f32, form: Form) -> Self {
        Imitation {
            entries,
            length,
            sharpness,
            form,
            resident: OnceLock::new(),
        }
    }

    pub fn nodes(&self) -> usize {
        self.entries.len() / self.length
    }

    /// `count` rivals for each group, each with `offset` added to its logits.
    pub fn rivals(&self, count: usize, offset: f32, draw: impl FnMut() -> u32) -> Rivals {
        let nodes: Vec<u32> = std::iter::repeat_with(draw)
            .take(count * self.nodes().div_ceil(GROUP))
            .collect();
        let pick = (self.form == Form::Plain)
            .then(|| SparseMap::selection(nodes.iter().copied(), self.nodes(), self.form));
        Rivals {
            nodes,
            count,
            offset,
            pick,
        }
    }

    /// `table` has a row for each node: its vector, then its bias.
    pub fn loss(&self, table: &Tensor, rivals: &Rivals) -> Result<Tensor> {
        match &rivals.pick {
            Some(pick) => self.plain(table, rivals, pick),
            None => self.fused(table, rivals),
        }
    }

    fn resident(&self, like: &Tensor) -> Result<&Resident> {
        if let Some(resident) = self.resident.get() {
            return Ok(resident);
        }
        let upload = |field: fn(&Entry) -> f32| {
            Tensor::from_vec(
                self.entries.iter().map(field).collect(),
                ((), self.length),
                like.device(),
            )
        };
        let pick = SparseMap::selection(
            self.entries.iter().map(|entry| entry.node),
            self.nodes(),
            self.form,
        );
        let resident = Resident {
            pick,
            offsets: upload(|entry| entry.offset)?,
            shares: upload(|entry| entry.share)?,
        };
        Ok(self.resident.get_or_init(|| resident))
    }

    fn plain(&self, table: &Tensor, rivals: &Rivals, pick_rivals: &SparseMap) -> Result<Tensor> {
        let ((nodes, width), device) = (table.dims2()?, table.device());
        let Resident {
            pick,
            offsets,
            shares,
        } = self.resident(table)?;
        let halves = Tensor::full(0.5f32, (nodes, 1), device)?;
        let askers = (Tensor::cat(&[&table.narrow(1, 0, width - 1)?, &halves], 1)?
            .contiguous()?
            * f64::from(self.sharpness))?;
        let listed = pick.apply(table)?.reshape((nodes, self.length, width))?;
        let listed = (listed.matmul(&askers.unsqueeze(2)?)?.squeeze(2)? + offsets)?;

        let groups = nodes.div_ceil(GROUP);
        let grouped = askers
            .pad_with_zeros(0, 0, groups * GROUP - nodes)?
            .reshape((groups, GROUP, width))?;
        let others = grouped.matmul(
            &pick_rivals
                .apply(table)?
                .reshape((groups, rivals.count, width))?
                .t()?,
        )?;
        let places =
            Tensor::arange(0, (groups * GROUP) as u32, device)?.reshape((groups, GROUP, 1))?;
        let is_itself = places.broadcast_eq(&Tensor::from_slice(
            &rivals.nodes,
            (groups, 1, rivals.count),
            device,
        )?)?;
        let others = (others
            + is_itself
                .to_dtype(table.dtype())?
                .affine(EXCLUDED.into(), rivals.offset.into())?)?;
        let others = others.reshape(((), rivals.count))?.narrow(0, 0, nodes)?;

        let peaks = listed
            .detach()
            .max_keepdim(D::Minus1)?
            .maximum(&others.detach().max_keepdim(D::Minus1)?)?;
        let [listed, others] = [listed.broadcast_sub(&peaks)?, others.broadcast_sub(&peaks)?];
        let sums = (row_sums(&listed.exp()?)? + row_sums(&others.exp()?)?)?;
        ((sums.log()? * row_sums(shares)?)? - row_sums(&(listed * shares)?)?)?.mean_all()
    }

    /// Finds the gradient along with the loss, so that no logit is kept.
    fn fused(&self, input: &Tensor, rivals: &Rivals) -> Result<Tensor> {
        let (nodes, width) = input.dims2()?;
        let table = with_values(input, |values| Table {
            vectors: Matrix::from_rows(nodes, width - 1, |node, row| {
                row.copy_from_slice(&values[node * width..][..width - 1])
            }),
            biases: values
                .chunks(width)
                .map(|row| row[width - 1] / 2.0)
                .collect(),
        })?;
        let shard = |first: usize| {
            let mut slopes = Table {
                vectors: Matrix::zeros(nodes, width - 1),
                biases: vec![0.0; nodes],
            };
            let groups = rivals
                .nodes
                .chunks(rivals.count)
                .enumerate()
                .skip(first)
                .step_by(SHARDS);
            let loss: f64 = groups
                .map(|(group, among)| {
                    f64::from(self.group(&table, group * GROUP, among, rivals.offset, &mut slopes))
                })
                .sum();
            (loss, slopes)
        };
        let (losses, shards): (Vec<f64>, Vec<Table>) =
            (0..SHARDS).into_par_iter().map(shard).unzip();
        let scale = self.sharpness / nodes as f32;
        let gradient = move |_: &Tensor, outer: &Tensor| {
            let scale = scale * outer.reshape(())?.to_scalar::<f32>()?;
            Ok(Output::Host(Matrix::from_rows(
                nodes,
                width,
                |node, row| {
                    for slopes in &shards {
                        add_scaled(&mut row[..width - 1], scale, slopes.vectors.row(node));
                        row[width - 1] += scale / 2.0 * slopes.biases[node];
                    }
                },
            )))
        };
        let loss = losses.iter().sum::<f64>() / nodes as f64;
        Output::Host(Matrix::new(vec![loss as f32], 1))
            .attach(input, gradient)?
            .reshape(())
    }

    /// Adds the slopes of the group that starts at `first`, less the factor of the sharpness, and returns its loss.
    fn group(
        &self,
        table: &Table,
        first: usize,
        rivals: &[u32],
        offset: f32,
        slopes: &mut Table,
    ) -> f32 {
        let (dims, members) = (
            table.vectors.width(),
            first..self.nodes().min(first + GROUP),
        );
        let values = members.start * dims..members.end * dims;
        let rival_vectors = table.vectors.select(rivals);
        let rival_biases: Vec<f32> = rivals
            .iter()
            .map(|&rival| table.biases[rival as usize])
            .collect();
        let mut pushes = Matrix::new(rival_biases.repeat(members.len()), rivals.len());
        multiply_add(
            pushes.values_mut(),
            &table.vectors.values()[values.clone()],
            &rival_vectors.transposed(),
        );

        let mut logits = vec![0.0; self.length + rivals.len()];
        let (mut loss, mut own_slope, mut rival_bias_slopes) =
            (0.0, vec![0.0; dims], vec![0.0; rivals.len()]);
        vectorised(
            #[inline(always)]
            || {
                for node in members.clone() {
                    let (own, list) = (
                        table.vectors.row(node),
                        &self.entries[node * self.length..][..self.length],
                    );
                    let (mut weight, pushes) = (0.0, pushes.row_mut(node - first));
                    for (logit, entry) in logits.iter_mut().zip(list) {
                        let other = entry.node as usize;
                        *logit = self.sharpness
                            * (dot(own, table.vectors.row(other)) + table.biases[other])
                            + entry.offset;
                        loss -= entry.share * *logit;
                        weight += entry.share;
                    }
                    for ((logit, score), &rival) in
                        logits[self.length..].iter_mut().zip(&*pushes).zip(rivals)
                    {
                        *logit = if rival == node as u32 {
                            EXCLUDED
                        } else {
                            self.sharpness * score + offset
                        };
                    }
                    loss += weight * softmax(&mut logits, EXCLUDED);
                    own_slope.fill(0.0);
                    for (chance, entry) in logits.iter().zip(list) {
                        let (other, slope) = (entry.node as usize, weight * chance - entry.share);
                        add_scaled(&mut own_slope, slope, table.vectors.row(other));
                        add_scaled(slopes.vectors.row_mut(other), slope, own);
                        slopes.biases[other] += slope;
                    }
                    add_scaled(slopes.vectors.row_mut(node), 1.0, &own_slope);
                    pushes
                        .iter_mut()
                        .zip(&logits[self.length..])
                        .for_each(|(push, chance)| *push = weight * chance);
                    add_scaled(&mut rival_bias_slopes, 1.0, pushes);
                }
            },
        );
        multiply_add(
            &mut slopes.vectors.values_mut()[values.clone()],
            pushes.values(),
            &rival_vectors,
        );
        let mut rival_slopes = Matrix::zeros(dims, rivals.len());
        let columns = Matrix::new(table.vectors.values()[values].to_vec(), dims).transposed();
        multiply_add(rival_slopes.values_mut(), columns.values(), &pushes);
        for ((&rival, slope), bias_slope) in rivals
            .iter()
            .zip(rival_slopes.transposed().rows())
            .zip(rival_bias_slopes)
        {
            add_scaled(slopes.vectors.row_mut(rival as usize), 1.0, slope);
            slopes.biases[rival as usize] += bias_slope;
        }
        loss
    }
}

/// Each node's vector and half its bias, or the slopes of those.
struct Table {
    vectors: Matrix,
    biases: Vec<f32>,
}
