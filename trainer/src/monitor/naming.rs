//! What features are called.

use sneq_formats::monitor::{FRAME, Feature, Framing};
use sneq_runtime::monitor::Unusual;

/// Feature `index` as a column's name, such as `ch0_bins_4_7` or `ch2_level`.
pub fn feature_name(framing: Framing, index: usize) -> Option<String> {
    let (channel, feature) = framing.feature(index)?;
    Some(match feature {
        Feature::Band { from, to } => format!("ch{channel}_bins_{from}_{to}"),
        other => format!("ch{channel}_{}", noun(other)),
    })
}

/// What is unusual in a channel of `rate` rows a second, or 0 if that is unknown: `375–656 Hz, +12 dB`.
pub fn in_words(unusual: Unusual, rate: u32) -> String {
    /// A band's steps are quarters of a doubling of its power.
    const DECIBELS_A_STEP: f64 = 0.7526;
    let Feature::Band { from, to } = unusual.feature else {
        return format!(
            "{}, {}",
            noun(unusual.feature),
            if unusual.excess < 0 { "low" } else { "high" }
        );
    };
    let (whole, unit) = match rate {
        0 => (100.0, "% of the rate"),
        _ => (f64::from(rate), " Hz"),
    };
    let [from, to] = [from, to].map(|bin| whole * f64::from(bin) / FRAME as f64);
    let decimals = usize::from(whole < 1000.0) + usize::from(whole < 20.0);
    let excess = DECIBELS_A_STEP * f64::from(unusual.excess);
    format!("{from:.decimals$}–{to:.decimals$}{unit}, {excess:+.0} dB")
}

fn noun(feature: Feature) -> &'static str {
    match feature {
        Feature::Level => "level",
        Feature::Spikiness => "spikiness",
        Feature::Coupling => "coupling",
        _ => "value",
    }
}
