//! The kinds of chart: scatter, lines and bars.

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Chart, FONT, Panel, Titles, colour, label, span};

/// Points that share a colour and a legend entry. An empty name has no entry.
pub(crate) struct Series {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

impl Series {
    fn finite(&self) -> impl Iterator<Item = (f64, f64)> + '_ {
        let points = self.points.iter().copied();
        points.filter(|(x, y)| x.is_finite() && y.is_finite())
    }
}

/// Draws each series as dots. Large series are thinned evenly, to keep the file small.
pub(crate) fn scatter(panel: &Panel<'_>, titles: Titles<'_>, series: &[Series]) -> Result<()> {
    const MOST_DOTS: usize = 5000;
    let total: usize = series.iter().map(|series| series.points.len()).sum();
    let stride = total.div_ceil(MOST_DOTS).max(1);
    let (radius, opacity) = if total > 200 { (2, 0.6) } else { (4, 0.9) };
    let panel = below_legend(panel, titles.panel, series)?;
    let mut chart = axes(&panel, titles, series)?;
    // Taking the series in turns stops the last one from covering the others.
    let mut dots: Vec<_> = (series.iter().enumerate())
        .flat_map(|(index, series)| {
            let points = series.finite().step_by(stride).enumerate();
            points.map(move |(turn, point)| (turn, index, point))
        })
        .collect();
    dots.sort_by_key(|&(turn, ..)| std::cmp::Reverse(turn));
    chart.draw_series(dots.into_iter().map(|(_, index, point)| {
        Circle::new(point, radius, colour(index).mix(opacity).filled())
    }))?;
    Ok(())
}

/// Draws each series as a line, with a dot on each point where they are few.
pub(crate) fn lines(panel: &Panel<'_>, titles: Titles<'_>, series: &[Series]) -> Result<()> {
    let panel = below_legend(panel, titles.panel, series)?;
    let mut chart = axes(&panel, titles, series)?;
    for (index, series) in series.iter().enumerate() {
        let style = colour(index).filled().stroke_width(2);
        let radius = if series.points.len() <= 40 { 3 } else { 0 };
        chart.draw_series(LineSeries::new(series.finite(), style).point_size(radius))?;
    }
    Ok(())
}

/// Draws a named horizontal bar for each value, which is at least zero. Bar i has colour i.
pub(crate) fn bars(panel: &Panel<'_>, title: &str, values: &[(String, f64)]) -> Result<()> {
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
fn below_legend<'svg>(panel: &Panel<'svg>, title: &str, series: &[Series]) -> Result<Panel<'svg>> {
    const MOST_ENTRIES: usize = 12;
    const LEFT: i32 = 24;
    const LINE: i32 = 18;
    // No font is loaded, so widths are estimates.
    const LETTER_WIDTH: i32 = 7;
    let text = |size| TextStyle::from((FONT, size)).pos(Pos::new(HPos::Left, VPos::Center));
    panel.draw_text(title, &text(20), (LEFT - 6, 22))?;
    let named = || (series.iter().enumerate()).filter(|(_, series)| !series.name.is_empty());
    let right = panel.dim_in_pixel().0 as i32;
    let (mut x, mut y) = (right, 28);
    let unlisted = named().count().saturating_sub(MOST_ENTRIES);
    let entries = (named().take(MOST_ENTRIES))
        .map(|(index, series)| (colour(index), label(&series.name)))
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
    panel: &'panel Panel<'svg>,
    titles: Titles<'_>,
    series: &[Series],
) -> Result<Chart<'panel, 'svg>> {
    let points = || series.iter().flat_map(Series::finite);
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
        .x_desc(titles.x)
        .y_desc(titles.y)
        .label_style((FONT, 15))
        .draw()?;
    Ok(chart)
}
