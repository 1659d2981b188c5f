//! What compressing a kernel costs spectral clustering, from *Sparse Quantized Spectral
//! Clustering* (Liao, Couillet and Mahoney, ICLR 2021).
//!
//! Every figure is a limit for many points of many dimensions, drawn from two Gaussian classes
//! N(±μ, I) with signal-to-noise ratio ρ = |μ|². The kernel is Kᵢⱼ = f(xᵢ·xⱼ / √p) / √p, with a
//! zero diagonal.
//!
//! ```
//! use sneq::theory::{KernelFunction, Spectrum};
//!
//! let full = Spectrum::new(KernelFunction::LINEAR, 2048, 512)?;
//! let one_bit = Spectrum::new(KernelFunction::SIGN, 2048, 512)?;
//! // One bit an entry mislabels one more point in two hundred.
//! assert!(one_bit.error_rate(2.0) - full.error_rate(2.0) < 0.006);
//! # Ok::<(), sneq::theory::Error>(())
//! ```

use std::fmt;

mod function;
mod search;
mod spectrum;

pub use function::{KernelFunction, Moments, threshold_for_density};
pub use spectrum::Spectrum;

/// A setting that the theory does not cover.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A threshold outside 0 to [`KernelFunction::MAX_THRESHOLD`].
    Threshold(f64),
    /// A share of non-zero entries outside (0, 1].
    Density(f64),
    /// Bits an entry outside 2 to 8.
    Bits(u8),
    /// No points, or no dimensions.
    Empty,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let most = KernelFunction::MAX_THRESHOLD;
        match self {
            Error::Threshold(s) => write!(out, "a threshold is from 0 to {most}, not {s}"),
            Error::Density(share) => write!(out, "a density is above 0 and at most 1, not {share}"),
            Error::Bits(bits) => write!(out, "a quantised entry has 2 to 8 bits, not {bits}"),
            Error::Empty => out.write_str("the theory needs at least one point and one dimension"),
        }
    }
}

impl std::error::Error for Error {}
