//! Verdicts against a plain search, and holds against a look back.

use proptest::prelude::*;
use sneq_formats::monitor::{MAX_BYTES, MonitorParts, Prototype};

use super::*;

/// A monitor with a state for each of `centres`.
fn monitor_of(framing: Framing, centres: &[i8], reach: u32) -> Vec<u8> {
    let row = |(state, centre): (usize, &[i8])| {
        let (state, accepted, weight, leeway) = (state as u8, false, 1, 0);
        let head = Prototype {
            state,
            accepted,
            weight,
            leeway,
            reach,
            centre,
        }
        .head();
        [&head, bytemuck::cast_slice::<_, u8>(centre)].concat()
    };
    let rows: Vec<_> = centres
        .chunks(framing.features())
        .enumerate()
        .map(row)
        .collect();
    let parts = MonitorParts {
        description: Description::new(framing),
        states: rows.len() as u8,
        prototypes: &rows.concat(),
    };
    let mut file = vec![0; MAX_BYTES];
    parts.write(&mut file).unwrap();
    file
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_verdict_is_that_of_the_nearest_prototype(
        features in 1..=256_usize, count in 1..14_usize, down in 0..8_u32, reach in 1..1_u32 << 22, seed: u32,
    ) {
        let (mut random, reach) = (Random(seed), (reach >> (2 * down)).max(1));
        let values: Vec<i8> = (0..features * (count + 1)).map(|_| (random.next() as i8 >> down).clamp(-127, 126)).collect();
        let (window, centres) = values.split_at(features);
        let file = monitor_of(Framing::points(features).unwrap(), centres, reach);
        let monitor = Monitor::open(&file).unwrap();
        let verdict = judge(&monitor, window).unwrap();

        let gaps = |centre: &[i8]| -> Vec<i32> { window.iter().zip(centre).map(|(&x, &y)| i32::from(x) - i32::from(y)).collect() };
        let square = |gaps: &[i32]| gaps.iter().map(|gap| (gap * gap) as u32).sum::<u32>();
        let (state, gaps) = centres.chunks(features).map(gaps).enumerate().min_by_key(|(_, gaps)| square(gaps)).unwrap();
        let novelty = 1000.0 * (f64::from(square(&gaps)) / f64::from(reach)).sqrt();
        prop_assert_eq!((usize::from(verdict.state), verdict.alarm), (state, square(&gaps) > reach));
        prop_assert!((-1e-6..1.0).contains(&(f64::from(verdict.novelty) - novelty)));
        prop_assert_eq!(i32::from(verdict.unusual.excess), gaps[usize::from(verdict.unusual.channel)]);
        prop_assert!(gaps.iter().all(|gap| gap.abs() <= verdict.unusual.excess.abs().into()));
        prop_assert_eq!(judge(&monitor, &window[1..]), None);
    }

    #[test]
    fn a_hold_shows_the_last_value_that_lasted(windows in 1..5_usize, values in prop::collection::vec(0..3_i8, 1..60)) {
        // The value 0 is state 0, 1 is state 1, and 2 is state 1 with an alarm.
        let file = monitor_of(Framing::points(1).unwrap(), &[0, 10], 1);
        let monitor = Monitor::open(&file).unwrap();
        let plain: Vec<Verdict> = values.iter().map(|value| judge(&monitor, &[10 * value]).unwrap()).collect();
        let mut hold = Hold::new(windows as u16);
        for (index, &verdict) in plain.iter().enumerate() {
            let lasted = |of: fn(&Verdict) -> u8| {
                let mut runs = plain[..=index].windows(windows);
                runs.rfind(|run| run.iter().all(|verdict| of(verdict) == of(&run[0]))).map(|run| run[0])
            };
            let held = hold.apply(verdict);
            prop_assert_eq!(held.state, lasted(|verdict| verdict.state).unwrap_or(plain[0]).state);
            prop_assert_eq!(held.alarm, lasted(|verdict| verdict.alarm.into()).is_some_and(|verdict| verdict.alarm));
            prop_assert_eq!(held.novelty, verdict.novelty);
        }
    }
}

#[test]
fn a_clipped_value_is_novel_however_far_its_prototype_reaches() {
    let file = monitor_of(Framing::points(2).unwrap(), &[60, -120], 200 * 200);
    let alarm = |window: [i8; 2]| {
        judge(&Monitor::open(&file).unwrap(), &window)
            .unwrap()
            .alarm
    };
    assert_eq!(
        [[126, -120], [60, -128], [127, -120]].map(alarm),
        [false, false, true]
    );
}

#[test]
fn a_new_tone_is_traced_to_its_channel_and_band() {
    let (framing, random) = (Framing::windows(3, 256, 256).unwrap(), &mut Random(3));
    let mut window = |tone: f64| -> Vec<i16> {
        let tone = |t: usize| tone * (core::f64::consts::TAU * 30.0 / 128.0 * t as f64).sin();
        let sample =
            |at: usize| 50.0 * gaussian(random) + if at % 3 == 2 { tone(at / 3) } else { 0.0 };
        (0..3 * 256)
            .map(sample)
            .map(|sample| sample as i16)
            .collect()
    };
    let features = |window: Vec<i16>| {
        let mut out = vec![0; framing.features()];
        crate::signal::features(framing, &window, &mut out)
            .map(|()| out)
            .unwrap()
    };
    let normal: Vec<_> = (0..100).map(|_| features(window(0.0))).collect();
    let file = taught(Description::new(framing), 128, &normal);
    let monitor = Monitor::open(&file).unwrap();

    let needed = 2 * crate::signal::Extractor::buffer_len(framing);
    let refusal = Watcher::new(monitor, Hold::new(1), &mut []).err();
    assert_eq!(refusal, Some(Error::MemoryTooSmall { needed }));
    let mut buffer = vec![0; needed / 2];
    let mut watcher = Watcher::new(monitor, Hold::new(2), &mut buffer).unwrap();
    let [first, second] = [0; 2].map(|_| watcher.push(&mut &window(200.0)[..]).unwrap());
    assert!(!first.alarm && second.alarm);
    let Unusual {
        channel,
        feature,
        excess,
        ..
    } = second.unusual;
    assert_eq!((channel, feature), (2, Feature::Band { from: 26, to: 37 }));
    assert!(excess > 10);
}
