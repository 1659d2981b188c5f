//! The eigenvalues and top eigenvector of a compressed kernel, and the error that follows.

use std::f64::consts::PI;

use super::{Error, KernelFunction, Moments, search};

/// The limiting spectrum of one kernel function at one ratio of dimensions to points.
///
/// Methods that take `snr` mean the signal-to-noise ratio ρ = |μ|².
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spectrum {
    moments: Moments,
    /// c = p / n.
    dims_per_point: f64,
}

impl Spectrum {
    /// The spectrum of the kernel of `points` points with `dims` values each.
    pub fn new(function: KernelFunction, points: usize, dims: usize) -> Result<Self, Error> {
        if points == 0 || dims == 0 {
            return Err(Error::Empty);
        }
        Ok(Spectrum {
            moments: function.moments(),
            dims_per_point: dims as f64 / points as f64,
        })
    }

    /// The density of the noise's eigenvalues at `eigenvalue` (Eq. 4).
    ///
    /// The linear kernel of n > p points also has n − p eigenvalues at exactly −1, which no
    /// density can show.
    pub fn bulk_density(&self, eigenvalue: f64) -> f64 {
        let (Moments { a1, nu, .. }, c, z) = (self.moments, self.dims_per_point, eigenvalue);
        // In u = 1 / m(z), Eq. 4 is the cubic u³ + b₂u² + b₁u + b₀ = 0, even where ν = a₁².
        let b2 = z + a1 / c;
        let b1 = (nu + z * a1) / c;
        let b0 = a1 * (nu - a1 * a1) / (c * c);
        // Cardano's formula. With three real roots, z lies outside the bulk.
        let third_p = b1 / 3.0 - b2 * b2 / 9.0;
        let half_q = b2.powi(3) / 27.0 - b2 * b1 / 6.0 + b0 / 2.0;
        let discriminant = half_q * half_q + third_p.powi(3);
        if discriminant <= 0.0 {
            return 0.0;
        }
        let first = (-half_q - discriminant.sqrt().copysign(half_q)).cbrt();
        let second = -third_p / first;
        let real = -(first + second) / 2.0 - b2 / 3.0;
        let imaginary = (first - second).abs() * 3f64.sqrt() / 2.0;
        imaginary / (real * real + imaginary * imaginary) / PI
    }

    /// The largest eigenvalue that noise alone gives: G(γ).
    pub fn bulk_edge(&self) -> f64 {
        self.spike(self.phase_transition())
    }

    /// γ, the signal-to-noise ratio at and below which clustering is no better than chance.
    pub fn phase_transition(&self) -> f64 {
        // F has one positive root, and F(x) > x²(1 + x)² − c(ν / a₁²)(1 + x)² bounds it.
        let bound = (self.dims_per_point * self.moments.noise_ratio()).sqrt();
        search::boundary(0.0, 2.0 * bound, |snr| self.signed_alignment(snr) > 0.0)
    }

    /// The top eigenvalue: the spike G(ρ) past the phase transition, else the bulk's edge (Eq. 5).
    pub fn top_eigenvalue(&self, snr: f64) -> f64 {
        self.spike(snr.max(self.phase_transition()))
    }

    /// α, the squared cosine between the top eigenvector and the true classes (Eq. 5).
    pub fn alignment(&self, snr: f64) -> f64 {
        if snr > self.phase_transition() {
            self.signed_alignment(snr)
        } else {
            0.0
        }
    }

    /// The share of points that the top eigenvector's sign puts in the wrong class, ½ at worst.
    pub fn error_rate(&self, snr: f64) -> f64 {
        let alignment = self.alignment(snr);
        libm::erfc((alignment / (2.0 - 2.0 * alignment)).sqrt()) / 2.0
    }

    /// F(x) / (x (1 + x)³), arranged so that no large x overflows it or lifts it above one.
    fn signed_alignment(&self, x: f64) -> f64 {
        let signal_share = 1.0 / (1.0 + 1.0 / x);
        let added_noise = (self.moments.noise_ratio() - 1.0) * signal_share * signal_share;
        signal_share - self.dims_per_point * (1.0 + added_noise) / (x * (1.0 + x))
    }

    /// G(x).
    fn spike(&self, x: f64) -> f64 {
        let Moments { a1, nu, .. } = self.moments;
        a1 / self.dims_per_point * (1.0 + x) + a1 / x + (nu - a1 * a1) / (a1 * (1.0 + x))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compressed_functions() -> Result<[KernelFunction; 4], Error> {
        Ok([
            KernelFunction::SIGN,
            KernelFunction::binary(1.5)?,
            KernelFunction::quantised(2, 0.691)?,
            KernelFunction::sparse(1.163)?,
        ])
    }

    #[test]
    fn the_linear_kernel_follows_marchenko_pastur() -> Result<(), Error> {
        let spectrum = Spectrum::new(KernelFunction::LINEAR, 512, 2048)?;
        // XᵀX / p at n / p = ¼ spans ¼ to 2¼, and the zero diagonal moves that down by one.
        for x in [0.3, 0.7, 1.0, 2.2] {
            let law = ((2.25f64 - x) * (x - 0.25)).sqrt() / (2.0 * PI * 0.25 * x);
            assert!((spectrum.bulk_density(x - 1.0) - law).abs() < 1e-9);
        }
        assert!((spectrum.bulk_edge() - 1.25).abs() < 1e-9);
        assert!((spectrum.phase_transition() - 2.0).abs() < 1e-9);
        Ok(())
    }

    #[test]
    fn the_bulk_has_the_moments_of_the_kernel_and_ends_at_its_edge() -> Result<(), Error> {
        for function in compressed_functions()? {
            for dims in [512, 4096] {
                let spectrum = Spectrum::new(function, 2048, dims)?;
                let edge = spectrum.bulk_edge();
                let step = edge / 20_000.0;
                let moment = |power| -> f64 {
                    (-20_000..20_000)
                        .map(|index| (f64::from(index) + 0.5) * step)
                        .map(|x| x.powi(power) * spectrum.bulk_density(x) * step)
                        .sum()
                };
                // tr K = 0, and tr K² / n = n ν / p.
                let mean_square = function.moments().nu * 2048.0 / dims as f64;
                assert!((moment(0) - 1.0).abs() < 1e-4, "{spectrum:?}");
                assert!(moment(1).abs() < 1e-4, "{spectrum:?}");
                assert!((moment(2) / mean_square - 1.0).abs() < 1e-4, "{spectrum:?}");
                assert!(spectrum.bulk_density(edge * 0.999) > 0.0);
                assert_eq!(spectrum.bulk_density(edge * 1.001), 0.0);
            }
        }
        Ok(())
    }

    #[test]
    fn alignment_and_transition_follow_the_published_quartic() -> Result<(), Error> {
        for function in compressed_functions()? {
            let spectrum = Spectrum::new(function, 1000, 3000)?;
            let (c, noise) = (3.0, function.moments().noise_ratio());
            let quartic =
                |x: f64| x.powi(4) + 2.0 * x.powi(3) + (1.0 - c * noise) * x * x - 2.0 * c * x - c;
            let transition = spectrum.phase_transition();
            assert!(quartic(transition).abs() < 1e-8);
            let snr = 2.0 * transition;
            let published = quartic(snr) / (snr * (1.0 + snr).powi(3));
            assert!((spectrum.alignment(snr) - published).abs() < 1e-12);
            assert!(spectrum.top_eigenvalue(snr) > spectrum.bulk_edge());
            assert_eq!(spectrum.top_eigenvalue(0.0), spectrum.bulk_edge());
            assert_eq!(spectrum.error_rate(transition), 0.5);
            assert_eq!(spectrum.error_rate(f64::INFINITY), 0.0);
        }
        Ok(())
    }

    #[test]
    fn error_rates_at_a_quarter_dimension_a_point() -> Result<(), Error> {
        for (function, error) in [
            (KernelFunction::LINEAR, 0.098),
            (KernelFunction::SIGN, 0.103),
            (KernelFunction::binary(0.433)?, 0.100),
            (KernelFunction::quantised(2, 0.691)?, 0.100),
        ] {
            let spectrum = Spectrum::new(function, 2048, 512)?;
            assert!(
                (spectrum.error_rate(2.0) - error).abs() < 1e-3,
                "{function:?}"
            );
        }
        assert_eq!(Spectrum::new(KernelFunction::SIGN, 0, 5), Err(Error::Empty));
        Ok(())
    }
}
