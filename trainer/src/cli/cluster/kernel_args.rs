//! The flags that say what to cluster with, on the host or on a device.

use std::ops::RangeInclusive;

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;

use crate::cli::terminal::with_flags;
use crate::cluster::{ClusterOptions, Family};

#[derive(clap::Args, Clone)]
pub(crate) struct KernelArgs {
    /// How many clusters to find, from 2 to 255, or `auto` for as many as there are
    #[arg(long, short = 'k', value_name = "K|auto", value_parser = |text: &str| count_or_auto(text, 2..=u8::MAX))]
    clusters: u8,
    /// How to compare and store each pair of points
    #[arg(long, default_value = "auto", value_parser = family())]
    // Spelled in full, so that clap takes the option from the parser.
    kernel: std::option::Option<Family>,
    /// How many nearest points the neighbours kernel joins each to, or `auto` to suit the data [default: 10]
    #[arg(long, alias = "neighbors", value_name = "N|auto", value_parser = |text: &str| count_or_auto(text, 1..=u8::MAX))]
    neighbours: Option<u8>,
    /// Bits an entry of the quantised kernel: 2, 3 or 4 [default: 2]
    #[arg(long, value_name = "BITS")]
    kernel_bits: Option<u8>,
    /// Cut the binary, quantised or sparse kernel at √2 · S standard deviations of the inner products
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    threshold: Option<f64>,
    /// Cut the binary or sparse kernel so that about this share of its entries is not zero
    #[arg(long, value_name = "D", allow_negative_numbers = true)]
    density: Option<f64>,
    /// Keep only a sign sketch of each point, of this many bits: a multiple of 32, such as 256
    #[arg(long, value_name = "BITS")]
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

pub(in crate::cli) fn count_or_auto(text: &str, range: RangeInclusive<u8>) -> Result<u8, String> {
    let count = text.parse().ok().filter(|count| range.contains(count));
    (count.or((text == "auto").then_some(ClusterOptions::AUTO))).ok_or_else(|| {
        format!(
            "give a number from {} to {}, or `auto`",
            range.start(),
            range.end()
        )
    })
}

fn family() -> impl TypedValueParser<Value = Option<Family>> {
    let auto = PossibleValue::new("auto").help("Choose from the data and the RAM");
    let named = Family::value_variants()
        .iter()
        .map(Family::to_possible_value);
    PossibleValuesParser::new([auto].into_iter().chain(named.flatten()))
        .map(|name| Family::from_str(&name, false).ok())
}

impl KernelArgs {
    /// Exits as for any bad usage if a flag is out of range or contradicts another.
    pub fn options(&self, ram: Option<usize>) -> ClusterOptions {
        let options = ClusterOptions {
            clusters: self.clusters,
            kernel: self.kernel,
            neighbours: self.neighbours,
            kernel_bits: self.kernel_bits,
            threshold: self.threshold,
            density: self.density,
            sketch: self.sketch,
            standardise: self.standardise,
            no_centre: self.no_centre,
            seed: self.seed,
            ram,
        };
        if let Err(error) = options.named_kernel() {
            let message = with_flags(&error.message()) + "\n";
            clap::Error::raw(ErrorKind::ArgumentConflict, message).exit();
        }
        options
    }
}
