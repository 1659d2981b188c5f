//! Progress bars on standard error, drawn only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar for `steps` steps of `stage`, cleared when dropped.
pub(crate) fn bar(stage: &str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix:>12} {wide_bar} {pos}/{len} {eta:>4} {msg}")
        .expect("the template is valid");
    ProgressBar::new(steps as u64)
        .with_style(style)
        .with_prefix(stage.to_owned())
        .with_finish(ProgressFinish::AndClear)
}
