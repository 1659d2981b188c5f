//! A sparse product in plain tensor ops. CUDA's `index_add` runs on one thread a column, so this only ever gathers.

use std::ops::Range;

use candle_core::{Result, Tensor, bail};
use sneq_input::Sparse;

use super::engine::Resident;
use super::lottery::{Draw, NO_TICKET};

/// No row, which likewise gives zeros.
const NOTHING: u32 = NO_TICKET;
/// The entries that one level adds up.
const LANES: usize = 4;

/// A sparse matrix, which goes to the device when it is first used and stays there.
pub(crate) struct Gathers {
    /// The first gathers rows of the dense side, and each other the sums of the one before.
    levels: Vec<Level>,
    /// What the first level's rows are scaled by, unless that is one for all.
    weights: Option<Resident<f32>>,
    /// And their tickets, if a draw may take entries out.
    tickets: Option<Resident<u32>>,
}

/// Gathers rows, and adds up each run of `lanes`. The rows are listed lane by lane.
struct Level {
    lanes: usize,
    rows: Resident<u32>,
}

/// Stretches of a list, each of at most `lanes` places.
struct Runs {
    lanes: usize,
    stretches: Vec<Range<usize>>,
}

impl Runs {
    /// Cuts `rows` into runs, and replaces each by the numbers of its runs. Rows that are short enough stay whole.
    fn cut(rows: &mut [Range<usize>]) -> Runs {
        let longest = rows.iter().map(Range::len).max().unwrap_or(0);
        if longest <= 1 {
            return Runs {
                lanes: 1,
                stretches: rows.to_vec(),
            };
        }
        let mut stretches = Vec::new();
        for row in rows {
            let (first, end) = (stretches.len(), row.end);
            stretches.extend(
                row.clone()
                    .step_by(LANES)
                    .map(|start| start..end.min(start + LANES)),
            );
            *row = first..stretches.len();
        }
        Runs {
            lanes: LANES,
            stretches,
        }
    }

    /// The `value` at each place, lane by lane, with `blank` where a run is short.
    fn by_lane<T: candle_core::WithDType>(
        &self,
        value: impl Fn(usize) -> T,
        blank: T,
    ) -> Resident<T> {
        let places = (0..self.lanes)
            .flat_map(|lane| self.stretches.iter().map(move |run| run.clone().nth(lane)));
        Resident::new(places.map(|place| place.map_or(blank, &value)).collect())
    }

    fn level(&self, row: impl Fn(usize) -> u32) -> Level {
        Level {
            lanes: self.lanes,
            rows: self.by_lane(row, NOTHING),
        }
    }
}

impl Gathers {
    /// Cuts the rows into runs of equal length, then sums each row's runs in the same way, until one is left.
    pub fn new(matrix: &Sparse, tickets: Option<&[u32]>) -> Self {
        let mut rows = Vec::from_iter(matrix.indptr().iter_outer_sz());
        let first = Runs::cut(&mut rows);
        let mut levels = vec![first.level(|entry| matrix.indices()[entry])];
        while levels.last().is_some_and(|level| level.lanes > 1) {
            levels.push(Runs::cut(&mut rows).level(|run| run as u32));
        }
        let is_weighted = tickets.is_some() || matrix.data().iter().any(|&weight| weight != 1.0);
        Gathers {
            levels,
            weights: is_weighted.then(|| first.by_lane(|entry| matrix.data()[entry], 0.0)),
            tickets: tickets.map(|tickets| first.by_lane(|entry| tickets[entry], NO_TICKET)),
        }
    }

    /// The matrix, less the entries that are `dropped`, times `dense`.
    pub fn times(&self, dense: &Tensor, dropped: Option<&Draw>) -> Result<Tensor> {
        let device = dense.device();
        let weights = self
            .weights
            .as_ref()
            .map(|weights| weights.on(device)?.unsqueeze(1));
        let mut weights = weights.transpose()?;
        if let (Some(weights), Some(tickets), Some(dropped)) =
            (&mut weights, &self.tickets, dropped)
        {
            let is_dropped = dropped
                .column(device)?
                .index_select(tickets.on(device)?, 0)?;
            *weights = (is_dropped.affine(-1.0, 1.0)? * &*weights)?;
        }
        let mut sums = dense.contiguous()?;
        for level in &self.levels {
            // CUDA's gather counts in 32 bits.
            if level.rows.values.len() * dense.dim(1)? > u32::MAX as usize {
                bail!("the graph is too large for the GPU's kernels; train on the CPU");
            }
            sums = sums.index_select(level.rows.on(device)?, 0)?;
            if let Some(weights) = weights.take() {
                sums = sums.broadcast_mul(&weights)?;
            }
            for _ in 0..level.lanes.ilog2() {
                let half = sums.dim(0)? / 2;
                sums = (sums.narrow(0, 0, half)? + sums.narrow(0, half, half)?)?;
            }
        }
        Ok(sums)
    }
}
