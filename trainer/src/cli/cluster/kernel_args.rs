//! The flags that say what to cluster with, on the host or on a device.

use clap::ValueEnum;
use clap::error::ErrorKind;
use sneq_runtime::cluster::{Cut, Sketches};

use crate::cluster::{Family, Recipe, Request};

#[derive(clap::Args, Clone)]
pub(crate) struct KernelArgs {
    /// How many clusters to find, from 2 to 255
    #[arg(long, short = 'k', value_name = "K", value_parser = clap::value_parser!(u8).range(2..))]
    clusters: u8,
    /// How to compare and store each pair of points
    #[arg(long, value_enum, default_value_t)]
    kernel: KernelName,
    /// Bits an entry of the quantised kernel: 2, 3 or 4 [default: 2]
    #[arg(long, value_name = "BITS", value_parser = clap::value_parser!(u8).range(2..=4))]
    kernel_bits: Option<u8>,
    /// Cut the binary, quantised or sparse kernel at √2 · S standard deviations of the inner products
    #[arg(long, value_name = "S", value_parser = threshold, conflicts_with = "density", allow_negative_numbers = true)]
    threshold: Option<Cut>,
    /// Cut the binary or sparse kernel so that about this share of its entries is not zero
    #[arg(long, value_name = "D", value_parser = density, allow_negative_numbers = true)]
    density: Option<Cut>,
    /// Keep only a sign sketch of each point, of this many bits: a multiple of 32, such as 256
    #[arg(long, value_name = "BITS", value_parser = sketch)]
    sketch: Option<usize>,
    /// Give every column the same spread, for values in different units
    #[arg(long, alias = "standardize")]
    standardise: bool,
    /// Do not subtract the mean point
    #[arg(long, alias = "no-center")]
    no_centre: bool,
    /// The seed of the eigensolver's and k-means' random starts
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum KernelName {
    /// Choose from the data and the RAM
    #[default]
    Auto,
    /// The sign of each inner product: 1 bit a pair
    Sign,
    /// −1, 0 or 1: 2 bits a pair, or less as it thins
    #[value(alias = "binarised")]
    Binary,
    /// A few levels: 2 to 4 bits a pair
    #[value(alias = "quantized")]
    Quantised,
    /// Only the large inner products: 2 bytes for each
    Sparse,
    /// Each point's ten nearest: 20 bytes a point
    #[value(alias = "neighbors")]
    Neighbours,
    /// The inner products themselves, never stored
    Linear,
}

fn threshold(text: &str) -> Result<Cut, &'static str> {
    let threshold = text.parse().ok().filter(|s| (0.0..=10.0).contains(s));
    let threshold: f64 = threshold.ok_or("give a number from 0 to 10")?;
    Ok(Cut::Threshold((threshold * 1e3).round() as u32))
}

fn density(text: &str) -> Result<Cut, &'static str> {
    let share = text
        .parse()
        .ok()
        .filter(|share| (1e-6..=1.0).contains(share));
    let share: f64 = share.ok_or("give a share from 0.000001 to 1, such as 0.1")?;
    Ok(Cut::Density((share * 1e6).round() as u32))
}

fn sketch(text: &str) -> Result<usize, String> {
    let is_valid =
        |bits: &usize| bits.is_multiple_of(32) && (1..=Sketches::MAX_BITS).contains(bits);
    let bits = text.parse().ok().filter(is_valid);
    bits.ok_or(format!(
        "give a multiple of 32, at most {}",
        Sketches::MAX_BITS
    ))
}

impl KernelArgs {
    /// Exits as for any bad usage if the flags contradict each other.
    pub fn request(&self, ram: Option<usize>) -> Request {
        let conflict =
            |message| clap::Error::raw(ErrorKind::ArgumentConflict, format!("{message}\n")).exit();
        Request {
            clusters: self.clusters.into(),
            recipe: self.recipe().unwrap_or_else(conflict),
            sketch: self.sketch,
            standardise: self.standardise,
            centre: !self.no_centre,
            seed: self.seed,
            ram,
        }
    }

    /// Bits or a cut, with no kernel named, pick the kernel that they belong to.
    fn recipe(&self) -> Result<Option<Recipe>, &'static str> {
        let cut = self.threshold.or(self.density);
        let quantised = Family::Quantised(self.kernel_bits.unwrap_or(2));
        let family = match self.kernel {
            KernelName::Auto if self.kernel_bits.is_some() => quantised,
            KernelName::Auto if cut.is_some() => Family::Binary,
            KernelName::Auto => return Ok(None),
            KernelName::Sign => Family::Sign,
            KernelName::Binary => Family::Binary,
            KernelName::Quantised => quantised,
            KernelName::Sparse => Family::Sparse,
            KernelName::Neighbours => Family::Neighbours,
            KernelName::Linear => Family::Linear,
        };
        if self.kernel_bits.is_some() && family != quantised {
            Err("--kernel-bits goes with --kernel quantised")
        } else if self.density.is_some() && !family.thins() {
            Err("--density goes with --kernel binary or sparse")
        } else if self.threshold.is_some() && !family.thins() && family != quantised {
            Err("--threshold goes with --kernel binary, quantised or sparse")
        } else {
            let cut = cut.unwrap_or(Cut::Default);
            Ok(Some(Recipe { family, cut }))
        }
    }
}
