//! The figure of `sneq plan`.

use sneq_chart::{Panel, Series, figure};

use crate::cluster::Family;
use crate::plan::Plan;
use crate::theory::Spectrum;

const SAMPLES: u32 = 240;

impl Plan {
    /// An SVG document: each family's limiting spectrum, and its error from no signal to past the plan's.
    pub fn plot(&self) -> String {
        let drawn = (self.at_default_cuts().into_iter())
            .filter(|row| row.kernel.bits().is_none_or(|bits| bits == 2));
        let kernels: Vec<(Family, Spectrum)> = drawn
            .filter_map(|row| Some((row.kernel.family, row.spectrum?)))
            .collect();
        let curves = |point: &dyn Fn(&Spectrum, f64) -> (f64, f64)| -> Vec<Series> {
            let shares = || (0..=SAMPLES).map(|index| f64::from(index) / f64::from(SAMPLES));
            let curve = |spectrum| shares().map(|share| point(spectrum, share)).collect();
            (kernels.iter())
                .map(|(family, spectrum)| (family.to_string(), curve(spectrum)))
                .collect()
        };
        // Noise is skewed to the right, so its lowest eigenvalue is above minus its highest.
        let mut densities = curves(&|spectrum, share| {
            let eigenvalue = spectrum.bulk_edge() * (2.0 * share - 1.0);
            (eigenvalue, spectrum.bulk_density(eigenvalue))
        });
        for (_, points) in &mut densities {
            let first = points.iter().position(|point| point.1 > 0.0).unwrap_or(0);
            points.drain(..first.saturating_sub(1));
        }
        let transitions = kernels.iter().map(|kernel| kernel.1.phase_transition());
        let widest = 2.0 * transitions.fold(self.snr, f64::max);
        let errors = curves(&|spectrum, x| (x * widest, 100.0 * spectrum.error_rate(x * widest)));
        let noise = ["The noise's eigenvalues", "eigenvalue", "density"];
        let title = "Error on two Gaussian classes";
        let errors = Panel::Lines([title, "signal-to-noise ratio", "% of points"], errors);
        figure(2, &[Panel::Lines(noise, densities), errors])
    }
}
