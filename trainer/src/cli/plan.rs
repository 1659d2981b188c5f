//! `sneq plan`: each kernel's memory and predicted error, before there is any data.

use std::path::PathBuf;

use anyhow::Result;
use sneq_runtime::cluster::Kernel;

use super::files::Files;
use super::report::{self, Cell, Format, FormatArgs};
use super::terminal::{say, say_lines};
use crate::plan::{Forecast, Plan};

const NAMING: [&str; 3] = ["kernel", "bits", "threshold"];
const SIZES: [&str; 3] = ["density", "kernel_bytes", "workspace_bytes"];
const VERDICT: [&str; 2] = ["fits", "error"];
const MOMENTS: [&str; 3] = ["a1", "a2", "nu"];
const SPECTRUM: [&str; 4] = ["transition", "bulk_edge", "eigenvalue", "alignment"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The number of points to cluster
    #[arg(long, value_name = "N")]
    points: usize,
    /// The number of values in a point
    #[arg(long, value_name = "P")]
    dims: usize,
    /// Signal-to-noise ratio: the squared distance from a class's mean to the midpoint, over one value's variance
    #[arg(long, value_name = "RHO", default_value_t = 2.0, value_parser = ratio, allow_negative_numbers = true)]
    snr: f64,
    /// The RAM that clustering may use, such as 64KiB
    #[arg(long, value_name = "SIZE", value_parser = crate::parse_size)]
    ram: Option<usize>,
    /// Draw the limiting spectrum, and the error against the signal-to-noise ratio
    #[arg(long, value_name = "SVG")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    output: FormatArgs,
}

fn ratio(text: &str) -> Result<f64, &'static str> {
    let is_ratio = |ratio: &f64| ratio.is_finite() && *ratio >= 0.0;
    (text.parse().ok().filter(is_ratio)).ok_or("expected a number, zero or more")
}

pub(crate) fn run(args: Args) -> Result<()> {
    let plan = Plan::new(args.points, args.dims, args.snr, args.ram)?;
    if let Some(path) = &args.plot {
        let mut files = Files::beside_results([path], None::<PathBuf>)?;
        files.put(path, plan.plot())?;
        files.write()?;
    }
    let (format, rows) = (args.output.format, plan.forecasts());
    if format == Format::Table {
        // One table would be wider than a terminal, so the theory follows in a second.
        let costs = (rows.iter()).map(|row| named(row, args.costs(row)));
        report::print(format, &[&NAMING[..], &SIZES, &VERDICT].concat(), costs)?;
        report::to_stdout(|out| writeln!(out))?;
        let covered = rows.iter().filter(|row| row.spectrum.is_some());
        let theory = covered.map(|row| named(row, args.theory(row)));
        report::print(format, &[&NAMING[..], &MOMENTS, &SPECTRUM].concat(), theory)?;
    } else {
        let cells = |row| named(row, args.costs(row).into_iter().chain(args.theory(row)));
        let header = [&NAMING[..], &SIZES, &VERDICT, &MOMENTS, &SPECTRUM].concat();
        report::print(format, &header, rows.iter().map(cells))?;
    }
    args.explain(&rows, plan.best_stored());
    Ok(())
}

fn real(value: Option<f64>, decimals: usize) -> Cell {
    value.map_or(Cell::Empty, |value| Cell::Real(value, decimals))
}

/// The cells of [`NAMING`], and then `cells`.
fn named(row: &Forecast, cells: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
    let bits = (row.kernel.bits()).map_or(Cell::Empty, |bits| Cell::Integer(bits.into()));
    let threshold = real(row.function.map(|function| function.threshold()), 3);
    let naming = [Cell::Text(row.kernel.family.to_string()), bits, threshold];
    naming.into_iter().chain(cells).collect()
}

impl Args {
    fn costs(&self, row: &Forecast) -> [Cell; 5] {
        let fits = if row.fits { "yes" } else { "no" };
        [
            real(row.function.map(|function| function.density()), 4),
            Cell::Integer(row.kernel_bytes as i64),
            Cell::Integer(row.workspace_bytes as i64),
            self.ram.map_or(Cell::Empty, |_| Cell::Text(fits.into())),
            real(row.error, 4),
        ]
    }

    fn theory(&self, row: &Forecast) -> [Cell; 7] {
        let (moments, spectrum) = (row.function.map(|f| f.moments()), row.spectrum);
        let figures = [
            moments.map(|moments| moments.a1),
            moments.map(|moments| moments.a2),
            moments.map(|moments| moments.nu),
            spectrum.map(|spectrum| spectrum.phase_transition()),
            spectrum.map(|spectrum| spectrum.bulk_edge()),
            spectrum.map(|spectrum| spectrum.top_eigenvalue(self.snr)),
            spectrum.map(|spectrum| spectrum.alignment(self.snr)),
        ];
        figures.map(|figure| real(figure, 3))
    }

    fn explain(&self, rows: &[Forecast], best: Option<Forecast>) {
        say_lines(&format!(
            "\nThe errors are predictions for the two-class Gaussian model at a signal-to-noise ratio of {};\n\
             real data can order the kernels differently, and the theory does not cover `neighbours`.\n\
             `linear` stores no kernel, and reads every point again for each product.",
            self.snr
        ));
        if (rows.iter()).all(|row| row.error.is_none_or(|error| error == 0.5)) {
            say(
                "That ratio is below every phase transition: no kernel beats chance. More points would help.",
            );
        }
        let most = Kernel::sign().max_points();
        if self.points > most {
            say(&format!("A stored kernel takes at most {most} points."));
        } else if let Some(best) = self.ram.and(best) {
            let (family, bits) = (best.kernel.family, best.kernel.bits());
            let bits = bits.map(|bits| format!(" --kernel-bits {bits}"));
            let threshold = best.function.map(|f| f.threshold()).filter(|&s| s > 0.0);
            let cut = threshold.map(|s| format!(" --threshold {s:.3}"));
            let [bits, cut] = [bits, cut].map(Option::unwrap_or_default);
            say(&format!(
                "The best stored kernel that fits: --kernel {family}{bits}{cut}"
            ));
            if family.thins() {
                say(
                    "Its size varies with the data; --ram in place of --threshold thins it until it fits.",
                );
            }
        } else if !rows.iter().any(|row| row.fits) {
            say(
                "Nothing fits. Cluster fewer points, and label the rest with `sneq cluster --assign`.",
            );
        }
    }
}
