//! A query as one vector: the weighted sum of its nodes' words.

use sneq_formats::model::{Boosts, Model, Order};

use super::error::Error;
use super::products;
use super::query::{Query, Weighted};
use super::weights::{Weights, ages};
use crate::fixed;
use crate::wide::accelerated;

/// No value of a node's vector is larger in size.
const LARGEST: i32 = 8192;

/// q = Σ wᵢ aᵢ, or what [`QueryVector::new`] makes of that. No value is beyond `MAX_TOTAL_WEIGHT` × 8,192, which is less than 2³¹.
#[derive(Clone, Copy)]
pub(super) struct QueryVector<'a> {
    model: &'a Model<'a>,
    pub values: &'a [i32],
    /// What the bias is multiplied by.
    pub weight: i32,
    /// No score, and no partial sum in one, is larger in size.
    pub score_bound: u64,
    /// The popular nodes, and the 256ths of their boosts that they get. Without the feature it takes no stack.
    lean: [(Boosts<'a>, u32); cfg!(feature = "taste") as usize],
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
        let bound = u64::from(model.score_bound());
        #[cfg(feature = "vectors")]
        if let Query::Vector(given) = query {
            super::outside::place(model, given, values)?;
            return Ok(Self::of_values(model, values, bound + square(values)));
        }
        let weights = Weights::of(model, query)?;
        values.fill(0);
        for Weighted { node, weight } in query.members_by_age(ages(model)) {
            add_node(model, node, weight.into(), values);
        }
        let (mut weight, mut share) = (weights.whole, 256 * weights.crowd());
        let mut score_bound = u64::from(weight + weights.dislikes) * bound;
        if let Some(crowd) = weights.popular {
            // A dislike counts for how it differs from the crowd, so what is popular stays so.
            let times = weights.crowd() + weights.dislikes;
            add_word(crowd.vector, times as i32, values);
            let squares = crowd.vector.iter().map(|&v| i32::from(v).pow(2) as u32);
            score_bound += u64::from(times) * (bound + u64::from(squares.sum::<u32>()));
        }
        if cfg!(feature = "links") && model.ranks_by_means() {
            let mean = |sum: i32| sum.checked_div(weight as i32).unwrap_or(0);
            (values.iter_mut()).for_each(|sum| *sum = mean(*sum).clamp(-LARGEST, LARGEST));
            if let Some(order) = model.order() {
                turn(order, values, bytemuck::cast_slice_mut(spare));
            }
            (weight, share) = (1, share.checked_div(weight).unwrap_or(0));
            score_bound = bound + square(values);
        }
        let leant_on = weights.popular.filter(|_| share > 0);
        Ok(QueryVector {
            weight: weight as i32,
            lean: [(leant_on.map(|all| all.boosts).unwrap_or_default(), share); _],
            ..Self::of_values(model, values, score_bound)
        })
    }

    /// A node's own vector, with no turn.
    pub fn of_node(model: &'a Model<'a>, node: u32, values: &'a mut [i32]) -> Result<Self, Error> {
        Error::check_node(node, model.nodes())?;
        values.fill(0);
        add_node(model, node, 1, values);
        Ok(Self::of_values(model, values, model.score_bound().into()))
    }

    #[inline(always)]
    fn of_values(model: &'a Model<'a>, values: &'a [i32], score_bound: u64) -> Self {
        QueryVector {
            model,
            values,
            weight: 1,
            score_bound,
            lean: [Default::default(); _],
        }
    }

    /// The nodes that gain from leaning on the crowd.
    #[inline]
    pub fn boosts(&self) -> Boosts<'a> {
        self.lean.first().map(|lean| lean.0).unwrap_or_default()
    }

    /// What `node` gains by that. It is never negative.
    #[inline]
    pub fn boost(&self, node: u32) -> i64 {
        let lean = self.lean.first().filter(|lean| !lean.0.is_empty());
        lean.map_or(0, |(boosts, share)| {
            (i64::from(boosts.of(node)) * i64::from(*share)) >> 8
        })
    }

    /// Whether scores fit an `i32`, as a single node's always do.
    pub fn scores_fit_i32(&self) -> bool {
        self.score_bound <= i32::MAX as u64
    }

    /// Sets `scores` to [`word_score`](Self::word_score) for each of `rows` and its entry of `biases`, several times
    /// faster. Returns false if the query is too large for that.
    #[inline(always)]
    pub fn score_rows(&self, rows: &[i8], biases: &[[u8; 4]], scores: &mut [i32]) -> bool {
        if !(self.scores_fit_i32() && products::multiply(self.values, rows, scores)) {
            return false;
        }
        let (biased, others) = fixed::split(scores, biases.len());
        for (score, &bias) in biased.iter_mut().zip(biases) {
            *score = (*score << 1).wrapping_add(self.weight.wrapping_mul(i32::from_le_bytes(bias)));
        }
        others.iter_mut().for_each(|score| *score <<= 1);
        true
    }

    /// What one word adds to the score of a node that has it: a term of Eq. 12, summed over the query's words.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn word_score(&self, codebook: usize, word: u8) -> i64 {
        let bias = self.model.word_bias(codebook, word);
        let word = self.model.word(codebook, word).unwrap_or_default();
        if self.scores_fit_i32() {
            // The bound rules out overflow; saying so keeps the loop vectorised where overflow is checked.
            let products = (self.values.iter().zip(word)).map(|(&q, &w)| q.wrapping_mul(w.into()));
            (2 * products.fold(0, i32::wrapping_add) + self.weight * bias).into()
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

/// Adds `times` the vector of `node`.
#[inline]
pub(super) fn add_node(model: &Model<'_>, node: u32, times: i32, sums: &mut [i32]) {
    accelerated(
        #[inline(always)]
        move || {
            for (codebook, word) in code(model, node) {
                add_word(model.word(codebook, word).unwrap_or_default(), times, sums);
            }
        },
    );
}

#[inline]
fn add_word(word: &[i8], times: i32, sums: &mut [i32]) {
    for (sum, &value) in sums.iter_mut().zip(word) {
        *sum = sum.wrapping_add(times.wrapping_mul(value.into()));
    }
}

/// |q|², for at most 2¹⁴ values within 2²⁴. With the model's bound it bounds a score, since 2 q·b ≤ |q|² + |b|².
#[cfg_attr(target_os = "none", inline(never))]
pub(super) fn square(values: &[i32]) -> u64 {
    values.iter().map(|&v| i64::from(v).pow(2) as u64).sum()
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
