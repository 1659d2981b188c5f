//! The kinds of chart, on plotters.

use std::ops::Range;

use plotters::coord::{Shift, types::RangedCoordf64};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::{Panel, Series, Titles};

type Area<'svg> = DrawingArea<SVGBackend<'svg>, Shift>;
type Plane = Cartesian2d<RangedCoordf64, RangedCoordf64>;
type Result<T> = std::result::Result<T, DrawingAreaErrorKind<std::io::Error>>;

const FONT: &str = "sans-serif";

pub(crate) fn page(page: Area<'_>, grid: (usize, usize), panels: &[Panel<'_>]) -> Result<()> {
    page.fill(&WHITE)?;
    for (area, panel) in page.split_evenly(grid).iter().zip(panels) {
        match panel {
            Panel::Scatter(titles, series) => scatter(area, *titles, series)?,
            Panel::Lines(titles, series) => lines(area, *titles, series)?,
            Panel::Bars(title, values) => bars(area, title, values)?,
        }
    }
    page.present()
}

fn finite((_, points): &Series) -> impl Iterator<Item = (f64, f64)> {
    (points.iter().copied()).filter(|(x, y)| x.is_finite() && y.is_finite())
}

fn scatter(panel: &Area<'_>, titles: Titles<'_>, series: &[Series]) -> Result<()> {
    const MOST_DOTS: usize = 5000;
    let total: usize = series.iter().map(|series| series.1.len()).sum();
    let stride = total.div_ceil(MOST_DOTS).max(1);
    let (radius, opacity) = if total > 200 { (2, 0.6) } else { (4, 0.9) };
    let panel = below_legend(panel, titles[0], series)?;
    let mut chart = axes(&panel, titles, series)?;
    // Taking the series in turns stops the last one from covering the others.
    let mut dots: Vec<_> = (series.iter().enumerate())
        .flat_map(|(index, series)| {
            let points = finite(series).step_by(stride).enumerate();
            points.map(move |(turn, point)| (turn, index, point))
        })
        .collect();
    dots.sort_by_key(|&(turn, ..)| std::cmp::Reverse(turn));
    chart.draw_series(dots.into_iter().map(|(_, index, point)| {
        Circle::new(point, radius, colour(index).mix(opacity).filled())
    }))?;
    Ok(())
}

fn lines(panel: &Area<'_>, titles: Titles<'_>, series: &[Series]) -> Result<()> {
    let panel = below_legend(panel, titles[0], series)?;
    let mut chart = axes(&panel, titles, series)?;
    for (index, series) in series.iter().enumerate() {
        let style = colour(index).filled().stroke_width(2);
        let radius = if series.1.len() <= 40 { 3 } else { 0 };
        chart.draw_series(LineSeries::new(finite(series), style).point_size(radius))?;
    }
    Ok(())
}

fn bars(panel: &Area<'_>, title: &str, values: &[(String, f64)]) -> Result<()> {
    const NAMES_WIDTH: i32 = 190;
    const FIGURES_WIDTH: i32 = 60;
    let panel = below_legend(panel, title, &[])?;
    let (width, height) = panel.dim_in_pixel();
    let pitch = ((height as i32 - 30) / values.len().max(1) as i32).min(48);
    let longest = f64::from(width as i32 - NAMES_WIDTH - FIGURES_WIDTH);
    let largest = values.iter().map(|bar| bar.1).fold(f64::EPSILON, f64::max);
    let text = |side| TextStyle::from((FONT, 16)).pos(Pos::new(side, VPos::Center));
    for (index, (name, value)) in values.iter().enumerate() {
        if !value.is_finite() {
            continue;
        }
        let middle = 10 + pitch * index as i32 + pitch / 2;
        let end = NAMES_WIDTH + (longest * value / largest) as i32;
        let corners = [(NAMES_WIDTH, middle - pitch / 3), (end, middle + pitch / 3)];
        panel.draw(&Rectangle::new(corners, colour(index).filled()))?;
        panel.draw_text(&label(name), &text(HPos::Right), (NAMES_WIDTH - 8, middle))?;
        panel.draw_text(&format!("{value:.1}"), &text(HPos::Left), (end + 6, middle))?;
    }
    Ok(())
}

/// Writes the title and the legend at the top of `panel`, clear of the data, and returns the rest.
fn below_legend<'svg>(panel: &Area<'svg>, title: &str, series: &[Series]) -> Result<Area<'svg>> {
    const MOST_ENTRIES: usize = 12;
    const LEFT: i32 = 24;
    const LINE: i32 = 18;
    // No font is loaded, so widths are estimates.
    const LETTER_WIDTH: i32 = 7;
    let text = |size| TextStyle::from((FONT, size)).pos(Pos::new(HPos::Left, VPos::Center));
    panel.draw_text(title, &text(20), (LEFT - 6, 22))?;
    let named = || (series.iter().enumerate()).filter(|(_, series)| !series.0.is_empty());
    let right = panel.dim_in_pixel().0 as i32;
    let (mut x, mut y) = (right, 28);
    let unlisted = named().count().saturating_sub(MOST_ENTRIES);
    let entries = (named().take(MOST_ENTRIES))
        .map(|(index, series)| (colour(index), label(&series.0)))
        .chain((unlisted > 0).then(|| (TRANSPARENT, format!("and {unlisted} more"))));
    for (colour, name) in entries {
        let width = 26 + LETTER_WIDTH * name.chars().count() as i32;
        if x + width > right {
            (x, y) = (LEFT, y + LINE);
        }
        panel.draw(&Circle::new((x, y), 5, colour.filled()))?;
        panel.draw_text(&name, &text(15), (x + 10, y))?;
        x += width;
    }
    Ok(panel.margin(y + LINE / 2, 0, 0, 0))
}

/// Draws axes that take in every series.
fn axes<'panel, 'svg>(
    panel: &'panel Area<'svg>,
    [_, x_title, y_title]: Titles<'_>,
    series: &[Series],
) -> Result<ChartContext<'panel, SVGBackend<'svg>, Plane>> {
    let points = || series.iter().flat_map(finite);
    let mut chart = ChartBuilder::on(panel)
        .margin(8)
        .margin_right(20)
        .x_label_area_size(42)
        .y_label_area_size(60)
        .build_cartesian_2d(span(points().map(|p| p.0)), span(points().map(|p| p.1)))?;
    // Rounding first drops both float noise and a trailing ".0".
    let tick = |value: &f64| ((value * 1e6).round() / 1e6 + 0.0).to_string();
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.08))
        .x_labels(8)
        .y_labels(8)
        .x_label_formatter(&tick)
        .y_label_formatter(&tick)
        .x_desc(x_title)
        .y_desc(y_title)
        .label_style((FONT, 15))
        .draw()?;
    Ok(chart)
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

/// A range with a margin around `values`, and never an empty one.
fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) = values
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
