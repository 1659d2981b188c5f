//! The largest eigenvalues and their vectors, one after another, by conjugate gradients on the
//! Rayleigh quotient.
//!
//! Each iteration takes one product with the kernel, turns the vector x as far towards a search
//! direction d as raises the quotient most, and makes a new direction from the residual r. That needs
//! no shift for a kernel with negative eigenvalues, no bound on the spectrum, and only three vectors
//! of 16 bits and one of 32. Eigenvalues and the residual's length are in Q16 of the kernel's integers.

use super::arena::cast;
use super::fit::Fit;
use super::vector::{
    DIRECTION_BITS, Direction, UNIT, add, component, dot, peak_bits, remove, rescale, round_into,
};
use super::workspace::Spectrum;
use crate::fixed::{at, bits, divide, mul_div, put, root, row, shift, split};

/// The most iterations for one eigenvector.
const MAX_ITERATIONS: u32 = 500;
/// A random start can meet a rough tolerance before it has shown a large eigenvalue.
const LEAST_ROUGH_ITERATIONS: u32 = 4;

#[derive(Clone, Copy, Default)]
pub(super) struct Solver {
    /// A graph's wanted eigenvalues crowd just below the first.
    pub is_graph: bool,
    /// The bits that a direction may have.
    pub input_bits: i32,
    /// Whether an eigenvector that k-means uses ran out of iterations.
    pub gave_up: bool,
    pub products: u32,
    /// The eigenvector being sought.
    pub index: usize,
    iteration: u32,
    value: i64,
    residual: i64,
    /// The lengths of x, r and d as they are stored.
    x_length: i64,
    r_length: i64,
    d_length: i64,
    /// The slope of the quotient along d: d·r for a unit d.
    slope: i64,
}

impl Solver {
    pub fn new(is_graph: bool, input_bits: i32) -> Self {
        Self {
            is_graph,
            input_bits,
            ..Self::default()
        }
    }

    /// Leaves a random direction in `per_point16`, to be multiplied by the kernel.
    pub fn start(&mut self, fit: &mut Fit) {
        let spectrum = fit.layout.spectrum(fit.memory.scratch);
        // Values of 19 bits keep 2²⁰ of them within a unit's length.
        fit.memory
            .per_point32
            .fill_with(|| fit.random.next() as i32 >> 12);
        // Twice, because the last vector of a small kernel is mostly removed by the first pass.
        for _ in 0..2 {
            remove_found(
                fit.memory.per_point32,
                spectrum.vectors,
                spectrum.lengths,
                self.index,
            );
        }
        self.d_length = round_into(
            fit.memory.per_point32,
            fit.memory.per_point16,
            self.input_bits,
        )
        .0;
        (self.iteration, self.residual, self.x_length, self.r_length) = (0, 0, 0, 0);
    }

    /// Takes K · d from `per_point32`, and leaves the next d in `per_point16`. Returns whether all are found.
    pub fn iterate(&mut self, fit: &mut Fit) -> bool {
        let (layout, sums) = (&fit.layout, &mut *fit.memory.per_point32);
        let spectrum = layout.spectrum(fit.memory.scratch);
        let (found, x) = split(spectrum.vectors, self.index * layout.points);
        let x = split(x, layout.points).0;
        let d = Direction(fit.memory.per_point16, self.d_length);
        self.products += 1;

        let curvature = mul_div(component(sums, d), 1 << 16, self.d_length);
        let (cos, sin) = self.turn(curvature);
        self.iteration += 1;

        // The new residual is what cos · r + sin · K d has outside the plane of x and d.
        let image = shift(root((layout.points as i64) << 8) + 1, peak_bits(sums) + 12);
        let image = divide(image, self.d_length) + 1;
        let reach = mul_div(self.residual, cos, UNIT) + mul_div(image, sin.abs(), UNIT) + 1;
        rescale(
            sums,
            mul_div(mul_div(sin, 1 << 32, self.d_length), 1 << 16, reach),
        );
        let old_r = Direction(spectrum.residual, self.r_length);
        add(sums, old_r, mul_div(self.residual, cos, reach));
        remove(sums, d);
        remove(sums, Direction(x, self.x_length));
        remove_found(sums, found, spectrum.lengths, self.index);
        let along_old = component(sums, old_r);
        let (r_length, length) = round_into(sums, spectrum.residual, DIRECTION_BITS);
        let r = Direction(spectrum.residual, r_length);
        let residual = mul_div(length, reach, UNIT);
        // Polak and Ribière's weight for the old direction, against `slope` for the residual.
        let momentum = (residual - mul_div(self.residual, along_old, length)).max(0);
        (self.residual, self.r_length) = (residual, r_length);

        sums.fill(0);
        add(sums, Direction(x, self.x_length), cos);
        add(sums, d, sin);
        self.x_length = round_into(sums, x, DIRECTION_BITS).0;

        let first = if self.index == 0 {
            self.value
        } else {
            at(spectrum.values, 0)
        };
        let is_axis = self.index < layout.axes;
        let is_rough = layout.has_many_clusters();
        let converged = residual <= self.tolerance(first, is_axis, is_rough)
            && (!is_rough || self.iteration >= LEAST_ROUGH_ITERATIONS);
        if converged || self.iteration == MAX_ITERATIONS {
            self.gave_up |= is_axis && !converged;
            self.keep(spectrum, layout.points);
            if self.index == layout.vectors {
                return true;
            }
            self.start(fit);
            return false;
        }

        let (fresh, kept) = if self.iteration == 1 || self.slope <= 0 {
            (1, 0)
        } else {
            (self.slope, momentum)
        };
        sums.fill(0);
        add(sums, r, mul_div(UNIT, fresh, fresh + kept));
        add(sums, d, mul_div(UNIT, kept, fresh + kept));
        remove(sums, Direction(x, self.x_length));
        self.d_length = round_into(sums, fit.memory.per_point16, self.input_bits).0;
        let overlap = divide(dot(fit.memory.per_point16, r.0), r_length);
        self.slope = mul_div(residual, overlap, self.d_length);
        false
    }

    /// Solves the 2 × 2 problem in the plane of x and d, given d's own quotient. Raises the
    /// eigenvalue, and returns the cosine and sine of the turn.
    fn turn(&mut self, curvature: i64) -> (i64, i64) {
        if self.iteration == 0 {
            self.value = curvature;
            return (0, UNIT);
        }
        let half_gap = (self.value - curvature) / 2;
        let exponent = 29 - bits(half_gap.abs() | self.slope.abs());
        let (half_gap, slope) = (shift(half_gap, exponent), shift(self.slope, exponent));
        let radius = root(half_gap * half_gap + slope * slope);
        // Two forms of one eigenvector; each is free of cancellation on its side.
        let (along_x, along_d) = if half_gap >= 0 {
            (radius + half_gap + i64::from(radius == 0), slope)
        } else {
            (slope.abs(), (radius - half_gap) * (slope >> 63 | 1))
        };
        let length = root(along_x * along_x + along_d * along_d);
        self.value += shift(radius - half_gap, -exponent);
        (
            mul_div(along_x, UNIT, length),
            mul_div(along_d, UNIT, length),
        )
    }

    /// The residual that is small enough. A vector's error is its residual over the gap to the
    /// unwanted eigenvalues; the vector after the axes is sought only for its value.
    ///
    /// Among many eigenvectors it `is_rough`: nearly all of one's error lies along others that are
    /// wanted too, and k-means sees only their span.
    fn tolerance(&self, first: i64, is_axis: bool, is_rough: bool) -> i64 {
        let scale = if self.is_graph {
            (first - self.value) * 4
        } else {
            self.value.abs()
        };
        let (of_scale, of_first) = match (is_rough, self.is_graph) {
            (true, true) => (-4, -9),
            (true, false) => (-3, -7),
            (false, _) => (if is_axis { -9 } else { -7 }, -13),
        };
        shift(scale, of_scale).max(shift(first.abs(), of_first))
    }

    /// Files the finished vector. Of two that are nearly equal, the lesser may be found first.
    fn keep(&mut self, spectrum: Spectrum, points: usize) {
        const WIDTH: usize = size_of::<i64>() / size_of::<i16>();
        let mut place = self.index;
        put(spectrum.values, place, self.value);
        put(spectrum.lengths, place, self.x_length);
        while place > 0 && at(spectrum.values, place - 1) < self.value {
            place -= 1;
            swap_rows(cast(spectrum.values), place, WIDTH);
            swap_rows(cast(spectrum.lengths), place, WIDTH);
            swap_rows(spectrum.vectors, place, points);
        }
        self.index += 1;
    }
}

/// Exchanges row `index` of a table that has `width` columns with the next.
#[inline(never)]
fn swap_rows(table: &mut [i16], index: usize, width: usize) {
    let (row, rest) = split(split(table, index * width).1, width);
    for (one, other) in row.iter_mut().zip(rest) {
        core::mem::swap(one, other);
    }
}

/// Makes `sums` orthogonal to the first `count` of `vectors`.
fn remove_found(sums: &mut [i32], vectors: &[i16], lengths: &[i64], count: usize) {
    for (index, &length) in lengths.iter().enumerate().take(count) {
        remove(sums, Direction(row(vectors, index, sums.len()), length));
    }
}
