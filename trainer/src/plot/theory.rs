//! The figure of `sneq plan`.

use anyhow::Result;

use super::{Series, Titles, figure, lines};
use crate::theory::Spectrum;

const SAMPLES: u32 = 240;

/// Each kernel's limiting spectrum, and its error from no signal to past `snr`.
pub(crate) fn draw(kernels: &[(&str, Spectrum)], snr: f64) -> Result<String> {
    let curves = |point: &dyn Fn(&Spectrum, f64) -> (f64, f64)| -> Vec<Series> {
        let shares = || (0..=SAMPLES).map(|index| f64::from(index) / f64::from(SAMPLES));
        let curve = |(name, spectrum): &(&str, Spectrum)| Series {
            name: (*name).to_owned(),
            points: shares().map(|share| point(spectrum, share)).collect(),
        };
        kernels.iter().map(curve).collect()
    };
    // Noise is skewed to the right, so its lowest eigenvalue is above minus its highest.
    let mut densities = curves(&|spectrum, share| {
        let eigenvalue = spectrum.bulk_edge() * (2.0 * share - 1.0);
        (eigenvalue, spectrum.bulk_density(eigenvalue))
    });
    for Series { points, .. } in &mut densities {
        let first = points.iter().position(|point| point.1 > 0.0).unwrap_or(0);
        points.drain(..first.saturating_sub(1));
    }
    let transitions = kernels.iter().map(|kernel| kernel.1.phase_transition());
    let widest = 2.0 * transitions.fold(snr, f64::max);
    let errors =
        curves(&|spectrum, share| (share * widest, 100.0 * spectrum.error_rate(share * widest)));
    figure((1, 2), |panels| {
        let titles = Titles {
            panel: "The noise's eigenvalues",
            x: "eigenvalue",
            y: "density",
        };
        lines(&panels[0], titles, &densities)?;
        let titles = Titles {
            panel: "Error on two Gaussian classes",
            x: "signal-to-noise ratio",
            y: "% of points",
        };
        lines(&panels[1], titles, &errors)
    })
}
