//! Floors on three real machines, by the runtime that the host and a device share.

use rand::prelude::*;
use sneq_runtime::monitor::{Description, Framing, Learner, Monitor, Progress, Verdict, judge};
use sneq_runtime::signal::features;
use sneq_tests::real_data;
use sneq_tests::signals::{REAL, Signals};

/// A window's class and its features.
type Window = (usize, Vec<i8>);

/// The windows of machine `index`, class after class, in order of time.
fn machine(index: usize) -> Option<(Description<'static>, Vec<Window>)> {
    let (file, window) = REAL[index];
    let signals = Signals::read(&real_data(file)?, window);
    let framing = Framing::windows(signals.channels, window, window).unwrap();
    let mut windows = Vec::new();
    for (class, samples) in signals.classes.iter().enumerate() {
        for samples in samples {
            let mut out = vec![0; framing.features()];
            features(framing, samples, &mut out).unwrap();
            windows.push((class, out));
        }
    }
    Some((Description::new(framing), windows))
}

/// Ends any refit that is due, and says whether there was one.
fn refit(learner: &mut Learner) -> bool {
    std::iter::repeat_with(|| learner.step())
        .take_while(|&step| step == Progress::Working)
        .count()
        > 0
}

fn memory(description: &Description) -> Vec<u8> {
    vec![0; Learner::memory_bytes(description, Learner::MAX_CAPACITY)]
}

fn verdicts(learner: &mut Learner, windows: &[Window]) -> Vec<Verdict> {
    let monitor: Monitor = learner.monitor().unwrap();
    windows
        .iter()
        .map(|window| judge(&monitor, &window.1).unwrap())
        .collect()
}

fn taught(description: Description, lesson: &[Window], test: &[Window]) -> Vec<Verdict> {
    let memory = &mut memory(&description);
    let learner = &mut Learner::new(description, memory).unwrap();
    for (_, window) in lesson {
        learner.observe(window);
        refit(learner);
    }
    learner.finish_teaching().unwrap();
    refit(learner);
    verdicts(learner, test)
}

/// The percentage that is right when each class has a state of its own, at best.
fn accuracy(windows: &[Window], verdicts: &[Verdict]) -> f64 {
    let mut counts = [[0; 10]; 32];
    for ((class, _), verdict) in windows.iter().zip(verdicts) {
        counts[usize::from(verdict.state)][*class] += 1;
    }
    // For each set of classes, the most that the states so far can get right of them.
    let mut best = [0; 1 << 10];
    for counts in counts {
        for set in (0..best.len()).rev() {
            let with = (0..10)
                .filter(|class| set >> class & 1 == 1)
                .map(|class| best[set ^ 1 << class] + counts[class]);
            best[set] = with.fold(best[set], usize::max);
        }
    }
    100.0 * best[best.len() - 1] as f64 / windows.len() as f64
}

fn percent(verdicts: &[Verdict]) -> f64 {
    100.0 * verdicts.iter().filter(|verdict| verdict.alarm).count() as f64 / verdicts.len() as f64
}

#[test]
fn states_are_found_and_left_out_faults_are_caught() {
    for (index, [given, chosen, caught]) in
        [[96.0, 90.0, 95.0], [99.0, 99.0, 98.0], [72.0, 66.0, 44.0]]
            .into_iter()
            .enumerate()
    {
        let Some((description, mut windows)) = machine(index) else {
            return;
        };
        let classes = windows.last().unwrap().0 + 1;
        for (clusters, floor) in [(classes as u8, given), (0, chosen)] {
            let found = accuracy(
                &windows,
                &taught(description.with_clusters(clusters), &windows, &windows),
            );
            assert!(
                found >= floor,
                "machine {index}, {clusters} clusters: {found}"
            );
        }
        windows.shuffle(&mut SmallRng::seed_from_u64(0));
        let (early, late) =
            windows[..windows.len().min(1024)].split_at(windows.len().min(1024) / 2);
        let (mut found, mut false_alarms) = (0.0, 0.0);
        for fault in 0..classes {
            let lesson = Vec::from_iter(early.iter().filter(|window| window.0 != fault).cloned());
            let (faulty, normal): (Vec<_>, Vec<_>) =
                late.iter().cloned().partition(|window| window.0 == fault);
            let verdicts = taught(description, &lesson, &[&faulty[..], &normal].concat());
            found += percent(&verdicts[..faulty.len()]) / classes as f64;
            false_alarms += percent(&verdicts[faulty.len()..]) / classes as f64;
        }
        assert!(
            found >= caught && false_alarms <= 2.5,
            "machine {index}: {found}, {false_alarms}"
        );
    }
}

/// Streams 50,000 windows, of which class `common` takes 90% if there is one, and teaches the first 2,000.
/// Returns the accuracy on all classes alike at the end, and the mean percentage of the stream's windows that
/// kept their state across a refit.
fn endless(
    description: Description,
    windows: &[Window],
    common: Option<usize>,
    seed: u64,
) -> [f64; 2] {
    let (random, memory) = (
        &mut SmallRng::seed_from_u64(seed),
        &mut memory(&description),
    );
    let learner = &mut Learner::new(description, memory).unwrap();
    let (often, others): (Vec<_>, Vec<_>) =
        windows.iter().partition(|window| Some(window.0) == common);
    let mut draw = |_| match common.is_some() && random.random_bool(0.9) {
        true => *often.choose(random).unwrap(),
        false => *others.choose(random).unwrap(),
    };
    let probes = Vec::from_iter((0..1000).map(&mut draw).cloned());
    let (mut last, mut kept) = (Vec::<Verdict>::new(), Vec::new());
    for index in 0..50_000 {
        learner.observe(&draw(index).1);
        if index == 2000 {
            learner.finish_teaching().unwrap();
        }
        if refit(learner) && index >= 2000 {
            let now = verdicts(learner, &probes);
            let same = now
                .iter()
                .zip(&last)
                .filter(|(now, last)| now.state == last.state);
            kept.extend((index > 2000).then_some(same.count() as f64 / 10.0));
            last = now;
        }
    }
    assert!(kept.len() >= 8, "{} refits", kept.len());
    [accuracy(windows, &verdicts(learner, windows)), mean(&kept)]
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn numbers_and_accuracy_outlast_50_000_windows_of_mostly_one_state() {
    // The points of accuracy that may be lost, on average over the class that is common.
    for (index, loss) in [5.0, 2.0, 9.0].into_iter().enumerate() {
        let Some((description, windows)) = machine(index) else {
            return;
        };
        // One run says little: an early refit that goes another way changes all that follows.
        let runs = |common| (1..=3).map(move |seed| (common, seed));
        let run = |(common, seed)| endless(description, &windows, common, seed);
        let balanced = mean(&Vec::from_iter(
            runs(None).map(run).map(|figures| figures[0]),
        ));
        let classes = (0..=windows.last().unwrap().0).map(Some);
        let (skewed, kept): (Vec<_>, Vec<_>) =
            classes.flat_map(runs).map(|each| run(each).into()).unzip();
        let shown = |all: &[f64]| {
            format!(
                "{:.1} ({:.1})",
                mean(all),
                all.iter().fold(f64::MAX, |a, &b| a.min(b))
            )
        };
        let report = format!(
            "{}: kept {}; accuracy {} against {balanced:.1}",
            REAL[index].0,
            shown(&kept),
            shown(&skewed)
        );
        println!("{report}");
        assert!(
            mean(&kept) >= 95.0 && mean(&skewed) >= balanced - loss,
            "{report}"
        );
    }
}
