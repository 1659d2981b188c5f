//! What the user asks for, and the kernel that it comes to.

use sneq_formats::message::Cut;
use sneq_input::message;
use sneq_runtime::cluster::{Settings, Sketches};

use super::kernels::{Family, KernelChoice};
use crate::error::{Error, Result};

/// How to cluster. Bits, a cut or neighbours, with no kernel named, pick the kernel that they belong to.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ClusterOptions {
    /// How many clusters to find, at least 2, or [`AUTO`](Self::AUTO) for as many as there are: 1 to 32.
    pub clusters: u8,
    /// `None` to choose from the data and the RAM.
    pub kernel: Option<Family>,
    /// The nearest points that the graph joins each to, or [`AUTO`](Self::AUTO) for a number that suits
    /// the points. By default ten, unless the clusters are `AUTO`.
    pub neighbours: Option<u8>,
    /// Bits an entry of the quantised kernel: 2, the default, 3 or 4.
    pub kernel_bits: Option<u8>,
    /// Cut at √2 times this many standard deviations of the inner products.
    pub threshold: Option<f64>,
    /// Cut so that about this share of the entries is not zero.
    pub density: Option<f64>,
    /// Keep only a sign sketch of each point, of this many bits.
    pub sketch: Option<usize>,
    /// Give every column the same spread.
    pub standardise: bool,
    /// Do not subtract the mean point.
    pub no_centre: bool,
    /// The seed of the eigensolver's and k-means' random starts.
    pub seed: u32,
    /// The most RAM that a device may need, sketches included.
    pub ram: Option<usize>,
}

impl ClusterOptions {
    /// In place of a number of clusters or of neighbours, has it chosen.
    pub const AUTO: u8 = 0;

    /// The defaults, for this many clusters.
    pub fn new(clusters: u8) -> Self {
        ClusterOptions {
            clusters,
            ..Self::default()
        }
    }

    /// The kernel that these name, if any, or an error if one is out of range or contradicts another.
    pub fn named_kernel(&self) -> Result<Option<KernelChoice>> {
        let (bits, threshold, density) = (self.kernel_bits, self.threshold, self.density);
        let family = (self.kernel.or(bits.and(Some(Family::Quantised))))
            .or(threshold.or(density).and(Some(Family::Binary)));
        let chooses = self.clusters == Self::AUTO;
        let neighbours = self.neighbours.or(chooses.then_some(Self::AUTO));
        let family = family.or(neighbours.and(Some(Family::Neighbours)));
        let thins = family.is_some_and(Family::thins);
        let is_quantised = family == Some(Family::Quantised);
        let is_sketch =
            |bits: usize| bits.is_multiple_of(32) && (1..=Sketches::MAX_BITS).contains(&bits);
        let advice = if self.clusters == 1 {
            "give <clusters> from 2 to 255"
        } else if chooses && family != Some(Family::Neighbours) {
            "give <clusters> a number, or use <kernel> neighbours"
        } else if neighbours.is_some() && family != Some(Family::Neighbours) {
            "<neighbours> goes with <kernel> neighbours"
        } else if bits.is_some_and(|bits| !(2..=4).contains(&bits)) {
            "give <kernel_bits> of 2, 3 or 4"
        } else if threshold.is_some_and(|s| !(0.0..=10.0).contains(&s)) {
            "give <threshold> a number from 0 to 10"
        } else if density.is_some_and(|share| !(1e-6..=1.0).contains(&share)) {
            "give <density> a share from 0.000001 to 1, such as 0.1"
        } else if !self.sketch.is_none_or(is_sketch) {
            "give <sketch> a multiple of 32, at most 4096"
        } else if threshold.and(density).is_some() {
            "give <threshold> or <density>, not both"
        } else if bits.is_some() && !is_quantised {
            "<kernel_bits> goes with <kernel> quantised"
        } else if density.is_some() && !thins {
            "<density> goes with <kernel> binary or sparse"
        } else if threshold.is_some() && !thins && !is_quantised {
            "<threshold> goes with <kernel> binary, quantised or sparse"
        } else {
            let cut = (threshold.map(|s| Cut::Threshold((s * 1e3).round() as u32)))
                .or(density.map(|share| Cut::Density((share * 1e6).round() as u32)));
            let (bits, cut) = (bits.unwrap_or(2), cut.unwrap_or(Cut::Default));
            return Ok(family.map(|family| KernelChoice {
                family,
                bits,
                cut,
                neighbours,
            }));
        };
        Err(Error::Settings(
            message!("these settings cannot be used"; advice),
        ))
    }

    pub(super) fn settings(&self, kernel: KernelChoice, points: usize) -> Settings {
        let settings = Settings::asked(kernel.runtime(), self.clusters.into(), points);
        settings.centre(!self.no_centre).seed(self.seed)
    }
}
