//! A grid of SVG panels in one palette. `cargo xtask bench` compiles this folder too.

use std::ops::Range;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

mod panels;

pub(crate) use panels::{Series, bars, lines, scatter};

/// The part of a figure that one chart is drawn on.
pub(crate) type Panel<'svg> = DrawingArea<SVGBackend<'svg>, Shift>;

type Chart<'panel, 'svg> =
    ChartContext<'panel, SVGBackend<'svg>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

/// A panel's title and the names of its axes.
#[derive(Clone, Copy)]
pub(crate) struct Titles<'a> {
    pub panel: &'a str,
    pub x: &'a str,
    pub y: &'a str,
}

const PANEL_SIZE: (u32, u32) = (520, 440);
const FONT: &str = "sans-serif";

/// An SVG document of `rows` × `columns` panels, which `draw` receives row by row.
pub(crate) fn figure(
    (rows, columns): (u32, u32),
    draw: impl FnOnce(&[Panel<'_>]) -> Result<()>,
) -> Result<String> {
    let mut svg = String::new();
    let size = (PANEL_SIZE.0 * columns, PANEL_SIZE.1 * rows);
    {
        let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        page.fill(&WHITE)?;
        draw(&page.split_evenly((rows as usize, columns as usize)))?;
        page.present()?;
    }
    Ok(svg)
}

/// The colour of series `index`: Okabe and Ito's colour-blind-safe set, then well-spread hues.
fn colour(index: usize) -> RGBAColor {
    const OKABE_ITO: [RGBColor; 7] = [
        RGBColor(0, 114, 178),
        RGBColor(230, 159, 0),
        RGBColor(0, 158, 115),
        RGBColor(213, 94, 0),
        RGBColor(204, 121, 167),
        RGBColor(86, 180, 233),
        RGBColor(40, 40, 40),
    ];
    const GOLDEN_TURN: f64 = 0.381_966;
    match OKABE_ITO.get(index) {
        Some(colour) => colour.to_rgba(),
        None => {
            let lightness = [0.35, 0.6][index % 2];
            HSLColor((index as f64 * GOLDEN_TURN + 0.1).fract(), 0.6, lightness).to_rgba()
        }
    }
}

/// A range with a margin around the finite `values`, and never an empty one.
fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) = values
        .filter(|value| value.is_finite())
        .map(|value| (value, value))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or((0.0, 1.0));
    let margin = if high > low {
        (high - low) * 0.05
    } else {
        low.abs().max(1.0) * 0.5
    };
    low - margin..high + margin
}

/// `name`, short enough for a legend and without the characters that XML cannot hold.
/// Plotters escapes the markup.
fn label(name: &str) -> String {
    const LONGEST: usize = 36;
    let is_text = |c: char| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}');
    let shown = name
        .chars()
        .map(|c| if is_text(c) { c } else { '\u{fffd}' });
    let ellipsis = (name.chars().count() > LONGEST).then_some('…');
    shown.take(LONGEST).chain(ellipsis).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TITLES: Titles<'_> = Titles {
        panel: "title",
        x: "x",
        y: "y",
    };

    #[test]
    fn names_stay_text() -> Result<()> {
        let series = [Series {
            name: "<script>&\u{1b}".into(),
            points: vec![(0.0, 1.0), (1.0, 2.0)],
        }];
        let svg = figure((1, 1), |panels| scatter(&panels[0], TITLES, &series))?;
        assert!(svg.contains("&lt;script&gt;&amp;\u{fffd}"), "{svg}");
        Ok(())
    }

    #[test]
    fn degenerate_data_still_draws() -> Result<()> {
        for points in [vec![], vec![(3.0, 3.0)], vec![(f64::NAN, f64::INFINITY)]] {
            let name = "only".to_owned();
            let series = [Series { name, points }];
            let svg = figure((1, 3), |panels| {
                scatter(&panels[0], TITLES, &series)?;
                lines(&panels[1], TITLES, &series)?;
                bars(&panels[2], "title", &[("none".into(), f64::NAN)])
            })?;
            assert!(svg.trim_end().ends_with("</svg>") && !svg.contains("NaN"));
        }
        Ok(())
    }
}
