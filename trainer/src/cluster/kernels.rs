//! The host's one list of kernels.

use std::fmt;

use clap::ValueEnum;
use sneq_formats::message::{self, Cut};
use sneq_runtime::cluster::Kernel;

use crate::theory::{KernelFunction, threshold_for_density};

/// How each pair of points is compared and stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Family {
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

impl Family {
    /// Whether a higher cut makes it smaller.
    pub fn thins(self) -> bool {
        matches!(self, Family::Binary | Family::Sparse)
    }
}

impl fmt::Display for Family {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

/// One kernel of a family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelChoice {
    /// Its family.
    pub family: Family,
    pub(crate) bits: u8,
    pub(crate) cut: Cut,
    /// The nearest points in a graph, if they are not the usual ten.
    pub(crate) neighbours: Option<u8>,
}

impl KernelChoice {
    pub(crate) const fn of(family: Family) -> Self {
        KernelChoice {
            family,
            bits: 2,
            cut: Cut::Default,
            neighbours: None,
        }
    }

    pub(crate) const fn quantised(bits: u8) -> Self {
        KernelChoice {
            bits,
            ..Self::of(Family::Quantised)
        }
    }

    pub(crate) const fn with_cut(self, cut: Cut) -> Self {
        KernelChoice { cut, ..self }
    }

    /// The bits of a quantised kernel's entry.
    pub fn bits(self) -> Option<u8> {
        (self.family == Family::Quantised).then_some(self.bits)
    }

    /// As a device is asked for it.
    pub(crate) fn message(self) -> message::Kernel {
        match self.family {
            Family::Sign => message::Kernel::Sign,
            Family::Binary => message::Kernel::Binary(self.cut),
            Family::Quantised => message::Kernel::Quantised(self.bits, self.cut),
            Family::Sparse => message::Kernel::Sparse(self.cut),
            Family::Neighbours => {
                (self.neighbours).map_or(message::Kernel::Neighbours, message::Kernel::Nearest)
            }
            Family::Linear => message::Kernel::Linear,
        }
    }

    /// As the runtime takes it.
    pub fn runtime(self) -> Kernel {
        (self.message().try_into()).expect("the runtime has every kernel")
    }

    /// As the theory sees it, unless it is a graph.
    pub fn function(self) -> Option<KernelFunction> {
        let threshold = match (self.cut, self.family) {
            (Cut::Threshold(thousandths), _) => Some(f64::from(thousandths) / 1e3),
            (Cut::Density(share), _) => threshold_for_density(f64::from(share) / 1e6).ok(),
            (_, Family::Sparse) => threshold_for_density(0.1).ok(),
            _ => None,
        };
        let function = match self.family {
            Family::Sign => return Some(KernelFunction::SIGN),
            Family::Binary => KernelFunction::binary(threshold.unwrap_or(0.0)).ok()?,
            Family::Quantised => {
                KernelFunction::quantised(self.bits, threshold.unwrap_or(0.0)).ok()?
            }
            Family::Sparse => KernelFunction::sparse(threshold?).ok()?,
            Family::Neighbours => return None,
            Family::Linear => return Some(KernelFunction::LINEAR),
        };
        Some(threshold.map_or_else(|| function.with_best_threshold(), |_| function))
    }
}

impl fmt::Display for KernelChoice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.bits(), self.neighbours) {
            (Some(bits), _) => write!(out, "{bits}-bit {}", self.family),
            (_, Some(count)) => write!(out, "{count} {}", self.family),
            _ => self.family.fmt(out),
        }
    }
}
