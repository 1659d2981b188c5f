//! The memory and the predicted error of each clustering kernel, before there is any data.

use sneq_formats::message::Cut;
use sneq_runtime::cluster::{Kernel, Settings};

use crate::cluster::{Family, KernelChoice};
use crate::error::{Error, Result, require};
use crate::theory::{KernelFunction, Spectrum};

/// The theory is for two classes.
const CLUSTERS: usize = 2;
const KERNELS: [KernelChoice; 8] = [
    KernelChoice::of(Family::Linear),
    KernelChoice::quantised(4),
    KernelChoice::quantised(3),
    KernelChoice::quantised(2),
    KernelChoice::of(Family::Binary),
    KernelChoice::of(Family::Sparse),
    KernelChoice::of(Family::Sign),
    KernelChoice::of(Family::Neighbours),
];

/// A clustering to come, of two Gaussian classes.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    points: usize,
    dims: usize,
    pub(crate) snr: f64,
    ram: Option<usize>,
}

/// What one kernel would take and give.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Forecast {
    /// The kernel.
    pub kernel: KernelChoice,
    /// Its bytes, at the expected density.
    pub kernel_bytes: usize,
    /// The whole workspace's.
    pub workspace_bytes: usize,
    /// Whether that is within the plan's RAM, if it has a limit.
    pub fits: bool,
    /// The kernel's function. The theory does not cover a graph.
    pub function: Option<KernelFunction>,
    /// Its limiting spectrum.
    pub spectrum: Option<Spectrum>,
    /// The share of points that it would mislabel.
    pub error: Option<f64>,
}

impl Plan {
    /// For `points` points of `dims` values, at the signal-to-noise ratio `snr`, within `ram` bytes.
    pub fn new(points: usize, dims: usize, snr: f64, ram: Option<usize>) -> Result<Self> {
        require!(snr.is_finite() && snr >= 0.0, Settings, "{snr} is no signal-to-noise ratio"; "give <snr> of zero or more");
        (Settings::new(Kernel::linear(), CLUSTERS).check(points, dims)).map_err(|error| {
            Error::from(error).at(format!("cannot cluster {points} points of {dims} values"))
        })?;
        Ok(Plan {
            points,
            dims,
            snr,
            ram,
        })
    }

    /// Each kernel that takes this many points; then, if the binary one does not fit, the densest that does.
    pub fn forecasts(&self) -> Vec<Forecast> {
        let mut forecasts = self.at_default_cuts();
        forecasts.extend(self.thinned_to_fit());
        forecasts.retain(|row| self.points <= row.kernel.runtime().max_points());
        forecasts
    }

    /// The stored kernel that fits with the least error, if one beats chance.
    pub fn best_stored(&self) -> Option<Forecast> {
        let stored = (self.forecasts().into_iter()).filter(|row| row.fits && row.kernel_bytes > 0);
        let errors = stored.filter_map(|row| Some((row.error.filter(|&error| error < 0.5)?, row)));
        errors
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, row)| row)
    }

    pub(crate) fn at_default_cuts(&self) -> Vec<Forecast> {
        KERNELS.map(|kernel| self.forecast(kernel)).into()
    }

    fn thinned_to_fit(&self) -> Option<Forecast> {
        let binary = KernelChoice::of(Family::Binary);
        let best = binary.function()?.threshold();
        let mut thinner = ((best * 1000.0).round() as u32..=3000)
            .map(|thousandths| self.forecast(binary.with_cut(Cut::Threshold(thousandths))));
        let densest = thinner.find(|row| row.fits)?;
        (densest.function?.threshold() > best + 0.001).then_some(densest)
    }

    fn forecast(&self, kernel: KernelChoice) -> Forecast {
        let (function, points, dims) = (kernel.function(), self.points, self.dims);
        let millionths = 1e6 * function.map_or(1.0, |function| function.density());
        let kernel_bytes = (kernel.runtime()).bytes_at_density(points, millionths.round() as u32);
        let settings = Settings::new(kernel.runtime(), CLUSTERS);
        let workspace_bytes = settings.workspace_bytes_with(points, dims, kernel_bytes);
        let spectrum = function.and_then(|function| Spectrum::new(function, points, dims).ok());
        Forecast {
            kernel,
            kernel_bytes,
            workspace_bytes,
            fits: self.ram.is_none_or(|ram| workspace_bytes <= ram),
            function,
            spectrum,
            error: spectrum.map(|spectrum| spectrum.error_rate(self.snr)),
        }
    }
}
