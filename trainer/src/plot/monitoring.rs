//! The figure of `sneq monitor run`.

use sneq_chart::{Panel, Series, figure};

use crate::monitor::{MonitorFile, Verdict};

/// Beyond this many windows, each point of the novelty's line is the highest of several.
const MOST_POINTS: usize = 2000;

impl MonitorFile {
    /// An SVG document: the states and the novelty of `verdicts` over time.
    pub fn plot(&self, verdicts: &[Verdict]) -> String {
        let description = self.view().description();
        let (unit, step) = match description.rate {
            0 => ("window", 1.0),
            rate => (
                "seconds",
                description.framing.hop() as f64 / f64::from(rate),
            ),
        };
        let timed = || (0..).map(|index| step * f64::from(index)).zip(verdicts);
        let dots = |name: &str, alarm: bool| -> Series {
            let chosen = timed().filter(|(_, verdict)| verdict.alarm == alarm);
            (
                name.to_owned(),
                chosen
                    .map(|(time, verdict)| (time, verdict.state.into()))
                    .collect(),
            )
        };
        let stride = verdicts.len().div_ceil(MOST_POINTS).max(1);
        let highest = |stretch: &[Verdict]| {
            stretch
                .iter()
                .map(|verdict| verdict.novelty)
                .max()
                .unwrap_or(0)
        };
        let novelty =
            (timed().step_by(stride).zip(verdicts.chunks(stride))).map(|((time, _), stretch)| {
                (
                    time,
                    f64::from(highest(stretch)) / f64::from(Verdict::THRESHOLD),
                )
            });
        let end = step * verdicts.len().saturating_sub(1) as f64;
        let lines = vec![
            ("novelty".into(), novelty.collect()),
            ("threshold".into(), vec![(0.0, 1.0), (end, 1.0)]),
        ];
        let panels = [
            Panel::Scatter(
                ["States", unit, "nearest state"],
                vec![dots("normal", false), dots("alarm", true)],
            ),
            Panel::Lines(["Novelty", unit, "times the threshold"], lines),
        ];
        figure(1, &panels)
    }
}
