//! The runtime's hooks, filled with threads, SIMD and a tree: inner products, near pairs, and products with a kernel.

mod tile;
mod tree;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::ops::Range;

use rayon::prelude::*;
use sneq_runtime::cluster::{Part, Points, Source, Strip, Workers};

use tile::{Multiply, PANEL, Pairs};

const LANES: usize = Strip::POINTS;
/// The most panels whose products are worked out together, so that the points pass through the cache once for all.
const BAND: usize = 8;
/// The other points in one share of a band.
const RUN: usize = 128;
/// A thread is worth waking for about this many multiplications.
const WORK_A_THREAD: usize = 1 << 21;

/// Points whose products are worked out ahead, a band of strips at a time, on all threads.
pub(super) struct FastPoints<'a> {
    values: &'a [i16],
    plain: Points<'a, i16>,
    /// The points again, in panels, with zeros after the last value and the last point.
    panels: Vec<Pairs>,
    multiply: Multiply,
    /// The strips in `ahead`, or the one in `wide`.
    band: Range<usize>,
    /// Run by run, and within one strip by strip.
    ahead: Vec<[[i32; LANES]; RUN]>,
    /// For points whose products outgrow 32 bits.
    wide: Vec<[i64; LANES]>,
    /// The length of list that a tree was last asked about, and its answer.
    candidates: (usize, Option<Vec<Vec<u32>>>),
    /// The points whose strips of the kernel have been begun.
    pub points_compared: usize,
}

impl<'a> FastPoints<'a> {
    pub fn new((values, dims): (&'a [i16], usize)) -> Self {
        let (points, length) = (values.par_chunks(PANEL * dims), dims.div_ceil(2));
        let mut panels = vec![Pairs::default(); points.len() * length];
        (panels.par_chunks_mut(length).zip(points)).for_each(|(panel, points)| {
            for (lane, point) in points.chunks(dims).enumerate() {
                let (whole, odd) = point.as_chunks();
                let pairs = whole
                    .iter()
                    .copied()
                    .chain(odd.iter().map(|&last| [last, 0]));
                pairs
                    .enumerate()
                    .for_each(|(place, pair)| panel[place].0[lane] = pair);
            }
        });
        FastPoints {
            values,
            plain: Points::new(values, dims),
            panels,
            multiply: tile::available()[0],
            band: 0..0,
            ahead: Vec::new(),
            wide: Vec::new(),
            candidates: (0, None),
            points_compared: 0,
        }
    }

    fn work_ahead(&mut self, first: usize) {
        let length = self.dims().div_ceil(2);
        // Short points stay in the cache anyway, and the products of a tall band would not.
        let end = (first + (length / 16).clamp(1, BAND)).min(self.panels.len() / length);
        let (panels, multiply) = (&self.panels[..end * length], self.multiply);
        self.band = 2 * first..2 * end;
        let size = (end * PANEL).div_ceil(RUN) * self.band.len();
        self.ahead
            .resize(size.max(self.ahead.len()), [[0; LANES]; RUN]);
        let runs = self.ahead.par_chunks_mut(self.band.len());
        let runs = runs.zip(panels.par_chunks(RUN / PANEL * length));
        let work = RUN * (end - first) * PANEL * 2 * length;
        (runs.with_min_len(WORK_A_THREAD.div_ceil(work))).for_each(|(strips, run)| {
            for (others, start) in run.chunks(length).zip((0..).step_by(PANEL)) {
                let band = panels[first * length..].chunks(length);
                for (panel, [low, high]) in band.zip(strips.as_chunks_mut().0) {
                    for (place, products) in (start..).zip(multiply(panel, others)) {
                        [low[place], high[place]] = bytemuck::cast(products);
                    }
                }
            }
        });
    }
}

impl Source for FastPoints<'_> {
    fn count(&self) -> usize {
        self.plain.count()
    }

    fn dims(&self) -> usize {
        self.plain.dims()
    }

    fn read(&mut self, index: usize, values: &mut [i16]) {
        self.plain.read(index, values);
    }

    fn products(&mut self, strip: Strip, other: usize) -> [i64; LANES] {
        let is_ahead = !strip.narrow && self.band.contains(&(strip.first / LANES));
        let wide = self.wide.get(other).copied().filter(|_| is_ahead);
        let narrow = self.prepared(strip, other).first();
        (narrow.map(|products| products.map(i64::from)).or(wide))
            .unwrap_or_else(|| self.plain.products(strip, other))
    }

    fn prepared(&self, strip: Strip, other: usize) -> &[[i32; LANES]] {
        let index = strip.first / LANES;
        if !strip.narrow || !self.band.contains(&index) || other >= strip.first + LANES {
            return &[];
        }
        let run = &self.ahead[other / RUN * self.band.len() + index - self.band.start];
        let rest = &run[other % RUN..];
        &rest[..rest.len().min(strip.first + LANES - other)]
    }

    fn candidates(&mut self, strip: Strip, nearest: usize) -> Option<&[u32]> {
        if self.candidates.0 != nearest && self.count() >= tree::LEAST_POINTS {
            self.candidates = (nearest, tree::candidates(self.values, self.dims(), nearest));
        }
        self.points_compared = strip.first;
        Some(&self.candidates.1.as_ref()?[strip.first / LANES])
    }

    fn prepare(&mut self, strip: Strip) {
        let (index, plain) = (strip.first / LANES, self.plain);
        self.points_compared = strip.first;
        if !strip.narrow {
            self.band = index..index + 1;
            let others = (0..plain.count().min(strip.first + LANES)).into_par_iter();
            (others
                .with_min_len(RUN)
                .map(|other| { plain }.products(strip, other)))
            .collect_into_vec(&mut self.wide);
        } else if !self.band.contains(&index) {
            self.work_ahead(strip.first / PANEL);
        }
    }
}

/// Shares each product with a kernel among rayon's threads.
pub(super) struct Threads;

impl Workers for Threads {
    fn add_up(&mut self, sums: &mut [i32], part: &Part) {
        /// A thread is worth waking for about this many rows.
        const ROWS_A_THREAD: usize = 256;
        let count = rayon::current_num_threads().min(sums.len().div_ceil(ROWS_A_THREAD));
        if count == 1 {
            return part(0, 1, sums);
        }
        let mut shares = vec![vec![0; sums.len()]; count];
        (shares.par_iter_mut().enumerate()).for_each(|(index, share)| part(index, count, share));
        for share in shares {
            for (sum, share) in sums.iter_mut().zip(share) {
                *sum = sum.wrapping_add(share);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;
    use rand::prelude::*;
    use sneq_runtime::cluster::{Clusterer, Settings, Stage};

    use super::*;
    use crate::cluster::kernels::{Family, KernelChoice};

    #[test]
    fn threads_and_simd_give_what_a_device_gives() {
        let random = &mut StdRng::seed_from_u64(1);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(3)
            .build()
            .unwrap();
        for (count, dims, peak) in [
            (9, 3, 100),
            (601, 77, 127),
            (130, 16, 32_767),
            (700, 2, 9),
            (300, 5, 9000),
            (500, 2, 32_767),
            (400, 8, 32_767),
            (600, 1, 2),
        ] {
            // Half the points crowd together, where rounding decides between them.
            let peak = |place| {
                if place < count * dims / 2 {
                    peak
                } else {
                    peak.min(40)
                }
            };
            let values =
                (0..count * dims).map(|place| random.random_range(-peak(place)..=peak(place)));
            let values: Vec<i16> = values.collect();
            let ways = tile::available().into_iter().cycle().skip(dims);
            for (&family, multiply) in Family::value_variants().iter().zip(ways) {
                let settings = Settings::new(KernelChoice::of(family).runtime(), 3);
                let mut workspaces = [0; 2].map(|_| vec![0; settings.workspace_bytes(count, dims)]);
                let [on_device, on_host] = &mut workspaces;

                let plain = &mut Points::new(&values, dims);
                let mut device = Clusterer::new(settings, plain, on_device).unwrap();
                device.run(plain).unwrap();

                let fast = &mut FastPoints::new((&values, dims));
                fast.multiply = multiply;
                let mut host = Clusterer::new(settings, fast, on_host).unwrap();
                pool.install(
                    || while host.step_with(fast, &mut Threads).unwrap() != Stage::Done {},
                );

                assert_eq!(
                    (host.labels(), host.summary()),
                    (device.labels(), device.summary())
                );
                assert!((0..count).all(|point| host.neighbours(point) == device.neighbours(point)));
                assert!(host.eigenvalues().eq(device.eigenvalues()));
            }
        }
    }

    #[test]
    fn threads_share_a_large_graph_exactly() {
        let random = &mut StdRng::seed_from_u64(2);
        let values = Vec::from_iter(
            (0..2 * 8200).map(|place| random.random_range(0..900) + place % 6 / 2 * 1000),
        );
        let settings = Settings::new(KernelChoice::of(Family::Neighbours).runtime(), 3);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build();
        let (pool, points) = (pool.unwrap(), &mut FastPoints::new((&values, 2)));
        let [alone, shared] = [false, true].map(|is_shared| {
            let mut workspace = vec![0; settings.workspace_bytes(8200, 2)];
            let mut clusterer = Clusterer::new(settings, points, &mut workspace).unwrap();
            pool.install(|| {
                while is_shared && clusterer.step_with(points, &mut Threads).unwrap() != Stage::Done
                {
                }
            });
            clusterer.run(points).unwrap();
            (
                clusterer.labels().to_vec(),
                Vec::from_iter(clusterer.eigenvalues()),
            )
        });
        assert_eq!(alone, shared);
    }
}
