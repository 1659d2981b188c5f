//! Finding a vector's code by beam search, one codebook at a time.

use rayon::prelude::*;

use super::codebooks::{Codebooks, Targets};
use crate::math::dense::{Matrix, add_scaled, dot, multiply_add, vectorised};

/// The best code found for each target, keeping `width` partial codes at each codebook.
pub(super) fn encode(books: &Codebooks, targets: &Targets, width: usize) -> Vec<u8> {
    let (codebooks, words) = (books.shape.codebooks(), books.shape.words());
    let of_book = |book: usize| {
        books.words.select(
            &(0..words)
                .map(|word| (book * words + word) as u32)
                .collect::<Vec<_>>(),
        )
    };
    let search = BeamSearch {
        books,
        targets,
        width,
        columns: (0..codebooks)
            .map(|book| of_book(book).transposed())
            .collect(),
        squares: books.words.rows().map(|word| dot(word, word)).collect(),
    };
    let mut codes = vec![0; targets.vectors.height() * codebooks];
    codes
        .par_chunks_mut(64 * codebooks)
        .enumerate()
        .for_each(|(task, codes)| {
            let mut scratch = Scratch::default();
            for (offset, code) in codes.chunks_mut(codebooks).enumerate() {
                vectorised(
                    #[inline(always)]
                    || search.best_code(64 * task + offset, &mut scratch, code),
                );
            }
        });
    codes
}

struct BeamSearch<'a> {
    books: &'a Codebooks,
    targets: &'a Targets,
    width: usize,
    /// Each codebook with its words as columns.
    columns: Vec<Matrix>,
    /// Each word's squared length.
    squares: Vec<f32>,
}

/// Partial codes.
#[derive(Default)]
struct Beam {
    residuals: Vec<f32>,
    /// The residuals' squared lengths.
    errors: Vec<f32>,
    biases: Vec<f32>,
}

#[derive(Default)]
struct Scratch {
    beam: Beam,
    next: Beam,
    /// The cost of each partial code followed by each word.
    costs: Vec<f32>,
    /// The cost's bits above the index in `costs`.
    ranked: Vec<u64>,
    /// For each codebook, the indices in `costs` that were kept.
    trail: Vec<u32>,
}

impl BeamSearch<'_> {
    #[inline(always)]
    fn best_code(&self, node: usize, scratch: &mut Scratch, code: &mut [u8]) {
        let (vector, words) = (self.targets.vectors.row(node), self.books.shape.words());
        scratch.beam.clear();
        scratch.beam.push(vector, dot(vector, vector), 0.0);
        scratch.trail.resize(code.len() * self.width, 0);
        for book in 0..code.len() {
            let is_last = book + 1 == code.len();
            self.price_words(book, scratch);
            if is_last {
                self.price_biases(node, book, scratch);
            }
            scratch.keep_cheapest(if is_last { 1 } else { self.width });
            scratch.next.clear();
            for (place, &entry) in scratch.ranked.iter().enumerate() {
                let index = entry as u32 as usize;
                let (parent, word) = (index >> words.ilog2(), book * words + (index & (words - 1)));
                let residual = &scratch.beam.residuals[parent * vector.len()..][..vector.len()];
                scratch.next.push(
                    residual,
                    scratch.costs[index],
                    scratch.beam.biases[parent] + self.books.bias[word],
                );
                add_scaled(
                    &mut scratch.next.residuals[place * vector.len()..],
                    -1.0,
                    self.books.words.row(word),
                );
                scratch.trail[book * self.width + place] = index as u32;
            }
            std::mem::swap(&mut scratch.beam, &mut scratch.next);
        }
        let mut place = 0;
        for (book, word) in code.iter_mut().enumerate().rev() {
            let index = scratch.trail[book * self.width + place] as usize;
            (place, *word) = (index / words, (index % words) as u8);
        }
    }

    /// Sets each cost to the squared error that the word would leave.
    #[inline(always)]
    fn price_words(&self, book: usize, Scratch { beam, costs, .. }: &mut Scratch) {
        let words = self.books.shape.words();
        costs.clear();
        costs.resize(beam.errors.len() * words, 0.0);
        multiply_add(costs, &beam.residuals, &self.columns[book]);
        for (costs, error) in costs.chunks_exact_mut(words).zip(&beam.errors) {
            for (cost, square) in costs.iter_mut().zip(&self.squares[book * words..]) {
                *cost = (error + square - 2.0 * *cost).abs();
            }
        }
    }

    /// Adds the error in the bias, which depends on the whole code and so waits for the last word.
    #[inline(always)]
    fn price_biases(&self, node: usize, book: usize, Scratch { beam, costs, .. }: &mut Scratch) {
        let (vector, words) = (self.targets.vectors.row(node), self.books.shape.words());
        let square = dot(vector, vector);
        let mut along_words = [0.0; 256];
        multiply_add(&mut along_words[..words], vector, &self.columns[book]);
        let partial_codes = beam.residuals.chunks_exact(vector.len()).zip(&beam.biases);
        for (costs, (residual, bias)) in costs.chunks_exact_mut(words).zip(partial_codes) {
            let along_residual = dot(vector, residual);
            for ((cost, along_word), word_bias) in costs
                .iter_mut()
                .zip(along_words)
                .zip(&self.books.bias[book * words..])
            {
                let decoded_square = square - 2.0 * (along_residual - along_word) + *cost;
                *cost = self
                    .targets
                    .cost(node, *cost, decoded_square, bias + word_bias);
            }
        }
    }
}

impl Scratch {
    /// Leaves the `count` cheapest in `ranked`. Costs are not negative, so their bits sort as they do.
    #[inline(always)]
    fn keep_cheapest(&mut self, count: usize) {
        // The dearest of `count` minima over separate costs bounds the answer, and rules out most of them unsorted.
        let mut minima = [f32::INFINITY; MAX_WIDTH];
        for costs in self.costs.chunks(count + 1) {
            minima
                .iter_mut()
                .zip(costs)
                .for_each(|(least, &cost)| *least = if cost < *least { cost } else { *least });
        }
        let bound = minima[..count]
            .iter()
            .fold(0, |bound, least| least.to_bits().max(bound));
        self.ranked.resize(self.costs.len(), 0);
        let mut kept = 0;
        for (index, cost) in self.costs.iter().enumerate() {
            self.ranked[kept] = u64::from(cost.to_bits()) << 32 | index as u64;
            kept += usize::from(cost.to_bits() <= bound);
        }
        self.ranked.truncate(kept);
        if kept > count {
            self.ranked.select_nth_unstable(count - 1);
            self.ranked.truncate(count);
        }
    }
}

/// One more than the widest beam.
const MAX_WIDTH: usize = 257;

impl Beam {
    fn clear(&mut self) {
        self.residuals.clear();
        self.errors.clear();
        self.biases.clear();
    }

    #[inline(always)]
    fn push(&mut self, residual: &[f32], error: f32, bias: f32) {
        self.residuals.extend_from_slice(residual);
        self.errors.push(error);
        self.biases.push(bias);
    }
}

#[cfg(test)]
mod tests {
    use sneq_formats::model::Shape;

    use super::*;
    use crate::math::random::Seed;

    #[test]
    fn a_beam_wide_enough_for_every_code_finds_the_cheapest() {
        let random = &mut Seed(4).generator();
        let shape = Shape::new(3, 4, 5).unwrap();
        let bias = Matrix::random(1, 12, 0.3, random).into_values();
        let books = Codebooks {
            shape,
            words: Matrix::random(12, 5, 0.3, random),
            bias,
        };
        let priors = Matrix::random(1, 100, 0.3, random).into_values();
        let targets = Targets {
            vectors: Matrix::random(100, 5, 0.5, random),
            priors,
            weights: Vec::new(),
            length_penalty: 1.0,
        };
        let cost = |node: usize, code: &[u8]| {
            let mut decoded = books.decode(code).into_values();
            let square = dot(&decoded, &decoded);
            add_scaled(&mut decoded, -1.0, targets.vectors.row(node));
            targets.cost(node, dot(&decoded, &decoded), square, books.biases(code)[0])
        };
        for (node, code) in encode(&books, &targets, 16).chunks(3).enumerate() {
            let cheapest = (0..64)
                .map(|all| cost(node, &[all & 3, all >> 2 & 3, all >> 4]))
                .fold(f32::MAX, f32::min);
            assert!(cost(node, code) <= cheapest + 1e-4);
        }
    }

    #[test]
    fn the_cheapest_kept_are_those_of_a_full_sort() {
        let random = &mut Seed(5).generator();
        for (length, count) in [
            (1, 1),
            (16, 1),
            (16, 16),
            (16, 32),
            (256, 16),
            (512, 32),
            (40, 7),
        ] {
            let costs = Matrix::random(1, length, 9.0, random)
                .values()
                .iter()
                .map(|cost| cost.abs().round())
                .collect();
            let mut scratch = Scratch {
                costs,
                ..Scratch::default()
            };
            scratch.keep_cheapest(count);
            scratch.ranked.sort_unstable();
            let mut sorted: Vec<usize> = (0..length).collect();
            sorted.sort_by(|&a, &b| scratch.costs[a].total_cmp(&scratch.costs[b]));
            sorted.truncate(count);
            assert_eq!(
                scratch
                    .ranked
                    .iter()
                    .map(|&entry| entry as u32 as usize)
                    .collect::<Vec<_>>(),
                sorted
            );
        }
    }
}
