//! The functions that compress a kernel's entries, and their Gaussian moments.

use std::f64::consts::{FRAC_2_PI, FRAC_2_SQRT_PI, SQRT_2};

use libm::{erf, erfc};

use super::{Error, search};

/// The function f that turns a standardised inner product into a kernel entry.
///
/// A threshold s cuts at |t| = √2 · s, so a share erfc(s) of the entries lies beyond it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KernelFunction {
    shape: Shape,
    threshold: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Sparse,
    /// With `steps` equal steps between zero and the cut.
    Quantised {
        steps: u32,
    },
    Binary,
}

/// The three numbers through which f shapes the spectrum (Eq. 3), for a standard normal ξ.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moments {
    /// a₁ = E ξ f(ξ): the linear part of f, which carries the signal.
    pub a1: f64,
    /// a₂ = E ξ² f(ξ) / √2. Every f here is odd, so it is zero and no spurious eigenvalue appears.
    pub a2: f64,
    /// ν = E f(ξ)²: signal and noise together.
    pub nu: f64,
}

impl Moments {
    /// ν / a₁²: 1 for the uncompressed kernel, and larger the more noise f adds.
    pub fn noise_ratio(&self) -> f64 {
        self.nu / (self.a1 * self.a1)
    }
}

impl KernelFunction {
    /// f(t) = t, the uncompressed kernel.
    pub const LINEAR: Self = KernelFunction {
        shape: Shape::Sparse,
        threshold: 0.0,
    };

    /// f(t) = ±1, at one bit an entry.
    pub const SIGN: Self = KernelFunction {
        shape: Shape::Binary,
        threshold: 0.0,
    };

    /// The largest threshold. It keeps one entry in 10⁴⁴.
    pub const MAX_THRESHOLD: f64 = 10.0;

    /// f₁: t beyond the cut, and zero within it.
    pub fn sparse(threshold: f64) -> Result<Self, Error> {
        Self::new(Shape::Sparse, threshold)
    }

    /// f₂: ±1 beyond the cut, and the middle of one of 2^(`bits` − 1) equal steps within it.
    pub fn quantised(bits: u8, threshold: f64) -> Result<Self, Error> {
        if !(2..=8).contains(&bits) {
            return Err(Error::Bits(bits));
        }
        let steps = 1 << (bits - 2);
        Self::new(Shape::Quantised { steps }, threshold)
    }

    /// f₃: ±1 beyond the cut, and zero within it.
    pub fn binary(threshold: f64) -> Result<Self, Error> {
        Self::new(Shape::Binary, threshold)
    }

    fn new(shape: Shape, threshold: f64) -> Result<Self, Error> {
        if (0.0..=Self::MAX_THRESHOLD).contains(&threshold) {
            Ok(KernelFunction { shape, threshold })
        } else {
            Err(Error::Threshold(threshold))
        }
    }

    /// The threshold s.
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    /// The same kind of function at the threshold that clusters best, whatever n, p and ρ are:
    /// the one with the least [`Moments::noise_ratio`]. For f₁ that is zero.
    #[must_use]
    pub fn with_best_threshold(self) -> Self {
        let at = |threshold| KernelFunction { threshold, ..self };
        // Past 3 the quantised kernels flatten out, too gently for a slope to be read.
        at(search::valley(0.0, 3.0, |s| at(s).moments().noise_ratio()))
    }

    /// f(t).
    pub fn apply(&self, t: f64) -> f64 {
        let cut = SQRT_2 * self.threshold;
        match self.shape {
            Shape::Sparse if t.abs() > cut => t,
            Shape::Binary if t.abs() > cut => t.signum(),
            Shape::Sparse | Shape::Binary => 0.0,
            Shape::Quantised { .. } if t.abs() >= cut => t.signum(),
            Shape::Quantised { steps } => {
                let steps = f64::from(steps);
                ((t * steps / cut).floor() + 0.5) / steps
            }
        }
    }

    /// The expected share of entries that are not zero.
    pub fn density(&self) -> f64 {
        match self.shape {
            Shape::Sparse | Shape::Binary => erfc(self.threshold),
            Shape::Quantised { .. } => 1.0,
        }
    }

    /// a₁, a₂ and ν, in closed form.
    pub fn moments(&self) -> Moments {
        let s = self.threshold;
        let bell = |x: f64| (-x * x).exp();
        let (a1, nu) = match self.shape {
            Shape::Sparse => {
                let kept = erfc(s) + FRAC_2_SQRT_PI * s * bell(s);
                (kept, kept)
            }
            Shape::Binary => (FRAC_2_PI.sqrt() * bell(s), erfc(s)),
            Shape::Quantised { steps } => {
                let step = 1.0 / f64::from(steps);
                let inner_edges = || (1..steps).map(|k| f64::from(k) * step);
                let inner_jumps: f64 = inner_edges().map(|edge| bell(edge * s)).sum();
                let inner_squares: f64 = inner_edges().map(|edge| edge * erf(edge * s)).sum();
                (
                    FRAC_2_PI.sqrt() * step * ((1.0 + bell(s)) / 2.0 + inner_jumps),
                    1.0 - step * ((1.0 - step / 4.0) * erf(s) + 2.0 * inner_squares),
                )
            }
        };
        Moments { a1, a2: 0.0, nu }
    }
}

/// The threshold at which f₁ and f₃ keep the share `density` of the entries.
pub fn threshold_for_density(density: f64) -> Result<f64, Error> {
    if density > 0.0 && density <= 1.0 {
        let most = KernelFunction::MAX_THRESHOLD;
        Ok(search::boundary(0.0, most, |s| erfc(s) <= density))
    } else {
        Err(Error::Density(density))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// E g(ξ) by the midpoint rule.
    fn expectation(g: impl Fn(f64) -> f64) -> f64 {
        const STEP: f64 = 1e-4;
        let sum: f64 = (-80_000..80_000)
            .map(|index| (f64::from(index) + 0.5) * STEP)
            .map(|t| g(t) * (-t * t / 2.0).exp())
            .sum();
        sum * STEP / std::f64::consts::TAU.sqrt()
    }

    #[test]
    fn closed_forms_equal_numerical_integrals() -> Result<(), Error> {
        for s in [0.0, 0.2, 0.433, 0.8, 1.5, 2.5] {
            let mut functions = vec![KernelFunction::sparse(s)?, KernelFunction::binary(s)?];
            for bits in [2, 3, 4, 8] {
                functions.push(KernelFunction::quantised(bits, s)?);
            }
            for f in functions {
                let Moments { a1, a2, nu } = f.moments();
                for (closed, integral) in [
                    (0.0, expectation(|t| f.apply(t))),
                    (a1, expectation(|t| t * f.apply(t))),
                    (a2, expectation(|t| t * t * f.apply(t)) / SQRT_2),
                    (nu, expectation(|t| f.apply(t).powi(2))),
                    (f.density(), expectation(|t| f64::from(f.apply(t) != 0.0))),
                ] {
                    assert!(
                        (closed - integral).abs() < 1e-4,
                        "{f:?}: {closed}, {integral}"
                    );
                }
            }
        }
        Ok(())
    }

    #[test]
    fn best_thresholds_and_their_noise() -> Result<(), Error> {
        for (function, threshold, noise_ratio) in [
            (KernelFunction::sparse(1.0)?, 0.0, 1.0),
            (KernelFunction::binary(0.0)?, 0.433, 1.235),
            (KernelFunction::quantised(2, 0.0)?, 0.691, 1.188),
            (KernelFunction::quantised(3, 0.0)?, 1.128, 1.087),
            (KernelFunction::quantised(4, 0.0)?, 1.497, 1.032),
        ] {
            let best = function.with_best_threshold();
            assert!((best.threshold() - threshold).abs() < 1e-3, "{best:?}");
            assert!((best.moments().noise_ratio() - noise_ratio).abs() < 1e-3);
        }
        let sign = KernelFunction::SIGN.moments();
        assert!((sign.noise_ratio() - std::f64::consts::FRAC_PI_2).abs() < 1e-12);
        Ok(())
    }

    #[test]
    fn a_density_gives_its_threshold() -> Result<(), Error> {
        assert!(threshold_for_density(1.0)? < 1e-12);
        let tenth = KernelFunction::sparse(threshold_for_density(0.1)?)?;
        assert!((tenth.threshold() - 1.163).abs() < 1e-3);
        assert!((tenth.moments().noise_ratio() - 2.28).abs() < 5e-3);
        Ok(())
    }

    #[test]
    fn settings_outside_the_theory_are_refused() {
        for bad in [-0.1, 10.5, f64::NAN, f64::INFINITY] {
            assert!(matches!(
                KernelFunction::binary(bad),
                Err(Error::Threshold(_))
            ));
            assert!(matches!(threshold_for_density(bad), Err(Error::Density(_))));
        }
        assert_eq!(threshold_for_density(0.0), Err(Error::Density(0.0)));
        assert_eq!(KernelFunction::quantised(1, 0.5), Err(Error::Bits(1)));
        assert_eq!(KernelFunction::quantised(9, 0.5), Err(Error::Bits(9)));
    }
}
