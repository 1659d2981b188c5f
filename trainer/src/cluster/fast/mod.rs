//! The runtime's two hooks, filled with threads and SIMD: inner products, and products with a kernel.

#[cfg(target_arch = "x86_64")]
mod avx2;

use std::ops::Range;

use rayon::prelude::*;
use sneq_runtime::cluster::{Part, Points, Source, Strip, Workers};

const LANES: usize = Strip::POINTS;
/// The strips whose products are worked out together, so that the points pass through the cache
/// once for all of them.
const BAND: usize = 8;
/// The other points in one thread's share of a band.
const RUN: usize = 32;
/// Points are padded to a multiple of this many values.
const VECTOR: usize = 16;

type Products = [i64; LANES];
/// The products of a strip's points, one after another, with one more, given that they fit 32 bits.
type Narrow = fn(&[i16], &[i16]) -> [i32; LANES];

/// Points whose products are worked out ahead, a band of strips at a time, on all threads.
pub(super) struct FastPoints {
    padded: Padded,
    count: usize,
    dims: usize,
    /// The strips in `ahead`.
    band: Range<usize>,
    ahead: Vec<[[Products; RUN]; BAND]>,
    /// The points whose strips of the kernel have been begun.
    pub points_compared: usize,
}

/// Points with zeros up to a whole vector, and points of zeros up to a whole strip.
struct Padded {
    values: Vec<i16>,
    width: usize,
    narrow: Narrow,
}

impl Padded {
    fn point(&self, index: usize) -> &[i16] {
        &self.values[index * self.width..][..self.width]
    }

    fn products(&self, strip: Strip, other: usize) -> Products {
        if strip.narrow {
            let points = &self.values[strip.first * self.width..][..LANES * self.width];
            (self.narrow)(points, self.point(other)).map(i64::from)
        } else {
            Points::new(&self.values, self.width).products(strip, other)
        }
    }
}

fn portable(points: &[i16], other: &[i16]) -> [i32; LANES] {
    std::array::from_fn(|lane| {
        let pairs = points[lane * other.len()..].iter().zip(other);
        pairs.fold(0_i32, |sum, (&x, &y)| {
            sum.wrapping_add(i32::from(x).wrapping_mul(y.into()))
        })
    })
}

fn fastest() -> Narrow {
    #[cfg(target_arch = "x86_64")]
    if let Some(products) = avx2::detect() {
        return products;
    }
    portable
}

impl FastPoints {
    pub fn new((points, dims): (&[i16], usize)) -> Self {
        let count = points.len() / dims;
        let width = dims.next_multiple_of(VECTOR);
        let mut values = vec![0; count.next_multiple_of(LANES) * width];
        for (padded, point) in values.chunks_mut(width).zip(points.chunks(dims)) {
            padded[..dims].copy_from_slice(point);
        }
        let narrow = fastest();
        FastPoints {
            padded: Padded {
                values,
                width,
                narrow,
            },
            count,
            dims,
            band: 0..0,
            ahead: Vec::new(),
            points_compared: 0,
        }
    }
}

impl Source for FastPoints {
    fn count(&self) -> usize {
        self.count
    }

    fn dims(&self) -> usize {
        self.dims
    }

    fn read(&mut self, index: usize, values: &mut [i16]) {
        values.copy_from_slice(&self.padded.point(index)[..self.dims]);
    }

    fn products(&mut self, strip: Strip, other: usize) -> Products {
        let index = strip.first / LANES;
        if self.band.contains(&index) && other < strip.first + LANES {
            self.ahead[other / RUN][index - self.band.start][other % RUN]
        } else {
            self.padded.products(strip, other)
        }
    }

    fn prepare(&mut self, strip: Strip) {
        let index = strip.first / LANES;
        self.points_compared = strip.first;
        if self.band.contains(&index) {
            return;
        }
        self.band = index..(index + BAND).min(self.count.div_ceil(LANES));
        let runs = (self.band.end * LANES).div_ceil(RUN);
        self.ahead.resize(runs, [[[0; LANES]; RUN]; BAND]);
        let (padded, band) = (&self.padded, &self.band);
        self.ahead
            .par_iter_mut()
            .enumerate()
            .for_each(|(run, ahead)| {
                let mut strip = strip;
                for (index, ahead) in band.clone().zip(ahead) {
                    strip.first = index * LANES;
                    for (other, products) in (run * RUN..strip.first + LANES).zip(ahead) {
                        *products = padded.products(strip, other);
                    }
                }
            });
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
        for (count, dims, peak) in [(9, 3, 100), (601, 37, 127), (130, 16, 32_767)] {
            let values = (0..count * dims).map(|_| random.random_range(-peak..=peak));
            let values: Vec<i16> = values.collect();
            let products = [fastest(), portable].into_iter().cycle();
            for (&family, narrow) in Family::value_variants().iter().zip(products) {
                let settings = Settings::new(KernelChoice::of(family).runtime(), 3);
                let mut workspaces = [0; 2].map(|_| vec![0; settings.workspace_bytes(count, dims)]);
                let [on_device, on_host] = &mut workspaces;

                let plain = &mut Points::new(&values, dims);
                let mut device = Clusterer::new(settings, plain, on_device).unwrap();
                device.run(plain).unwrap();

                let fast = &mut FastPoints::new((&values, dims));
                fast.padded.narrow = narrow;
                let mut host = Clusterer::new(settings, fast, on_host).unwrap();
                pool.install(
                    || while host.step_with(fast, &mut Threads).unwrap() != Stage::Done {},
                );

                assert_eq!(
                    (host.labels(), host.summary()),
                    (device.labels(), device.summary())
                );
                assert!(host.eigenvalues().eq(device.eigenvalues()));
            }
        }
    }
}
