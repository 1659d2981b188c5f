//! A monitor of format version 1, with every section, which every release must judge by in the same way.
//!
//! The expected values come from a separate reader that follows `docs/monitor-format.md`. Never write the file again.

use sneq_runtime::monitor::{Framing, Monitor, judge};
use sneq_runtime::signal::features;

const FILE: &[u8] = include_bytes!("fixtures/monitor-1.sneq");

#[test]
fn its_contents_and_its_verdicts_are_the_same() {
    let monitor = Monitor::open(FILE).unwrap();
    let description = monitor.description();
    assert_eq!(Some(description.framing), Framing::windows(2, 64, 64));
    assert_eq!(
        (
            description.rate,
            description.false_alarms,
            description.clusters
        ),
        (100, 10_000, 2)
    );
    assert_eq!(
        description.scale[1].map(f32::from_le_bytes),
        [0.0, 7717.893]
    );
    let rows = monitor
        .prototypes()
        .map(|row| (row.state, row.accepted, row.reach));
    assert!(rows.eq([
        (0, false, 2266),
        (1, false, 2184),
        (1, false, 2278),
        (0, false, 2126),
        (2, true, 2324)
    ]));

    for (row, step, state, novelty) in [
        (0, 1, 0, 85),
        (1, 2, 1, 172),
        (4, 1, 2, 83),
        (2, 30, 1, 2572),
    ] {
        let mut window = monitor.prototypes().nth(row).unwrap().centre.to_vec();
        window
            .iter_mut()
            .step_by(3)
            .for_each(|value| *value += step);
        window[21] += step + step / 4;
        let verdict = judge(&monitor, &window).unwrap();
        assert_eq!((verdict.state, verdict.novelty), (state, novelty));
    }
}

/// A stored monitor means something only while the features stay what they were.
#[test]
fn its_features_are_the_same() {
    const EXPECTED: [i8; 38] = [
        26, 28, 29, 31, 36, 40, 29, 34, 33, 30, 44, 29, 46, 49, 30, 35, -63, 7, 2, 30, 31, 25, 30,
        21, 21, 2, 19, 25, 28, 20, 30, 11, 17, 28, 23, 25, 5, 2,
    ];
    let rows = (0..64).map(|t| [(t * 37 % 101 - 50) * 40, t * t % 53 * 20 + 3000]);
    let found = &mut [0; 38];
    features(
        Monitor::open(FILE).unwrap().framing(),
        &Vec::from_iter(rows.flatten()),
        found,
    )
    .unwrap();
    assert!(
        found
            .iter()
            .zip(EXPECTED)
            .all(|(found, expected)| found.abs_diff(expected) <= 1),
        "{found:?}"
    );
}
