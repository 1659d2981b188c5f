//! A grid of SVG panels in one palette.

use plotters::prelude::{IntoDrawingArea, SVGBackend};

mod draw;

/// A legend's entry, or none if it is empty, and the points that share its colour.
pub type Series = (String, Vec<(f64, f64)>);

/// A panel's title, and the names of its x and y axes.
pub type Titles<'a> = [&'a str; 3];

/// One chart. Values that are not finite are left out.
pub enum Panel<'a> {
    /// Each series as dots. Large series are thinned evenly, to keep the file small.
    Scatter(Titles<'a>, Vec<Series>),
    /// Each series as a line, with a dot on each point where they are few.
    Lines(Titles<'a>, Vec<Series>),
    /// A title, and a named horizontal bar for each value, which is at least zero.
    Bars(&'a str, Vec<(String, f64)>),
}

/// An SVG document of `panels`, in rows of `columns`.
pub fn figure(columns: usize, panels: &[Panel<'_>]) -> String {
    let (mut svg, rows) = (String::new(), panels.len().div_ceil(columns));
    let size = (520 * columns as u32, 440 * rows as u32);
    let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    draw::page(page, (rows, columns), panels).expect("writing to a string cannot fail");
    svg
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        let series = ("<script>&\u{1b}".into(), vec![(0.0, 1.0), (1.0, 2.0)]);
        let svg = figure(1, &[Panel::Scatter([""; 3], vec![series])]);
        assert!(svg.contains("&lt;script&gt;&amp;\u{fffd}"), "{svg}");
    }

    #[test]
    fn degenerate_data_still_draws() {
        for points in [vec![], vec![(3.0, 3.0)], vec![(f64::NAN, f64::INFINITY)]] {
            let series = vec![("only".to_owned(), points)];
            let panels = [
                Panel::Scatter([""; 3], series.clone()),
                Panel::Lines([""; 3], series),
                Panel::Bars("title", vec![("none".into(), f64::NAN)]),
            ];
            let svg = figure(3, &panels);
            assert!(svg.trim_end().ends_with("</svg>") && !svg.contains("NaN"));
        }
    }
}
