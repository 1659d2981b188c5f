//! A query as one vector: the weighted sum of its nodes' words.

use sneq_formats::model::{Model, Order};

use super::error::Error;
use super::query::{Query, Weighted};
use crate::fixed;

/// The values that are multiplied in a loop of known length, which is vectorised even for short words.
const RUN: usize = if cfg!(target_os = "none") { 1 } else { 16 };

/// q = Σ wᵢ aᵢ, or what [`QueryVector::new`] makes of that. No value is beyond `MAX_TOTAL_WEIGHT` × 8,192, which is less than 2³¹.
#[derive(Clone, Copy)]
pub(super) struct QueryVector<'a> {
    model: &'a Model<'a>,
    pub values: &'a [i32],
    /// Σ wᵢ, by which the bias is multiplied.
    pub weight: i32,
    /// Σ |wᵢ|.
    pub size: u32,
    /// No score, and no partial sum in one, is larger in size.
    pub score_bound: u64,
}

impl<'a> QueryVector<'a> {
    /// The vector by which `model` ranks. One that ranks by means needs as many `spare` values as dimensions.
    #[inline]
    pub fn new(
        model: &'a Model<'a>,
        query: Query<'_>,
        values: &'a mut [i32],
        spare: &mut [u32],
    ) -> Result<Self, Error> {
        if !(cfg!(feature = "links") && model.ranks_by_means()) {
            return Self::sum(model, query, values);
        }
        // Dividing towards zero lengthens no vector, so the model's bound holds for the mean.
        let size = QueryVector::sum(model, query, values)?.size.max(1);
        (values.iter_mut()).for_each(|value| *value = value.checked_div(size as i32).unwrap_or(0));
        let mut score_bound = u64::from(model.score_bound());
        if let Some(order) = model.order() {
            turn(order, values, bytemuck::cast_slice_mut(spare));
            // No value of a node's vector is beyond 128 M.
            let sizes = values.iter().map(|value| u64::from(value.unsigned_abs()));
            score_bound += sizes.sum::<u64>() * (256 * model.shape().codebooks()) as u64;
        }
        Ok(QueryVector {
            model,
            values,
            weight: 1,
            size: 1,
            score_bound,
        })
    }

    /// The weighted sum of the members' vectors.
    pub fn sum(
        model: &'a Model<'a>,
        query: Query<'_>,
        values: &'a mut [i32],
    ) -> Result<Self, Error> {
        let order = cfg!(feature = "links").then(|| model.order()).flatten();
        let ages = order.map(|order| order.age_weights);
        let (weight, size) = query.weights(model.nodes(), ages)?;
        values.fill(0);
        for Weighted { node, weight } in query.members_by_age(ages) {
            for (codebook, word) in code(model, node) {
                let word = model.word(codebook, word).unwrap_or_default();
                for (sum, &value) in values.iter_mut().zip(word) {
                    *sum += i32::from(weight) * i32::from(value);
                }
            }
        }
        let score_bound = u64::from(size) * u64::from(model.score_bound());
        Ok(QueryVector {
            model,
            values,
            weight,
            size,
            score_bound,
        })
    }

    /// Whether scores fit an `i32`, as a single node's always do.
    pub fn scores_fit_i32(&self) -> bool {
        self.score_bound <= i32::MAX as u64
    }

    /// What one word adds to the score of a node that has it: a term of Eq. 12, summed over the query's words.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn word_score(&self, codebook: usize, word: u8) -> i64 {
        let bias = self.model.word_bias(codebook, word);
        let word = self.model.word(codebook, word).unwrap_or_default();
        if self.scores_fit_i32() {
            // The bound rules out overflow; saying so keeps the loop vectorised where overflow is checked.
            let dot = |values: &[i32], word: &[i8]| {
                let products = (values.iter().zip(word)).map(|(&q, &w)| q.wrapping_mul(w.into()));
                products.fold(0, i32::wrapping_add)
            };
            let ((values, more_values), (word, more)) =
                (self.values.as_chunks::<RUN>(), word.as_chunks::<RUN>());
            let whole = (values.iter().zip(word)).map(|(values, word)| dot(values, word));
            (2 * whole.fold(dot(more_values, more), i32::wrapping_add) + self.weight * bias).into()
        } else {
            2 * self.dot(word) + i64::from(self.weight) * i64::from(bias)
        }
    }

    pub fn dot(&self, vector: &[i8]) -> i64 {
        let pairs = self.values.iter().zip(vector);
        pairs.map(|(&q, &v)| i64::from(q) * i64::from(v)).sum()
    }

    /// The exact score of `node` from the codes, with no table.
    #[inline(never)]
    pub fn score(&self, node: u32) -> i64 {
        code(self.model, node)
            .map(|(codebook, word)| self.word_score(codebook, word))
            .sum()
    }
}

/// Multiplies a mean vector by the order's matrix. A row's sum is of at most 2¹⁰ products of at most 2²⁰.
fn turn(order: Order<'_>, values: &mut [i32], mean: &mut [i32]) {
    fixed::copy(mean, values);
    let dims = values.len();
    for (row, value) in values.iter_mut().enumerate() {
        let entries = fixed::row(order.turn, row, dims).iter().zip(&*mean);
        let products = entries.map(|(&entry, &mean)| i32::from(entry) * mean);
        *value = products.sum::<i32>() / Order::ONE;
    }
}

/// Each `(codebook, word)` of a node.
fn code<'a>(model: &Model<'a>, node: u32) -> impl Iterator<Item = (usize, u8)> + use<'a> {
    model.code(node).unwrap_or_default().enumerate()
}
