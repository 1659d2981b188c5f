//! A learner that takes every window as normal.

use proptest::prelude::*;
use sneq_formats::board::Board;

use super::*;

#[test]
fn states_are_found_whether_or_not_their_number_is_given() {
    for (states, capacity) in [(1, 200), (2, 40), (5, 96), (9, 512)] {
        let mut machine = Machine::new(states as u32);
        let windows = machine.windows(capacity, states);
        for clusters in [0, states as u8] {
            let file = taught(DESCRIPTION.with_clusters(clusters), capacity, &windows);
            assert_eq!(Monitor::open(&file).unwrap().states(), states);
            assert!(
                sorted(machine.numbers(&file, states))
                    .into_iter()
                    .eq(0..states as u8)
            );
            assert_eq!(machine.share_of_alarms(&file, 20), 1.0);
        }
    }
}

#[test]
fn false_alarms_come_at_about_the_stated_rate() {
    for (windows, millionths) in [(600, 10_000), (600, 100_000), (60, 10_000), (300, 1_000)] {
        let share = |seed| {
            let mut machine = Machine::new(seed);
            let description = DESCRIPTION.with_false_alarms(millionths);
            let file = taught(description, windows, &machine.windows(windows, 3));
            (0..3)
                .map(|state| machine.share_of_alarms(&file, state))
                .sum::<f64>()
                / 3.0
        };
        let ratio = (0..6).map(share).sum::<f64>() / 6.0 / (f64::from(millionths) / 1e6);
        assert!(
            (0.2..2.0).contains(&ratio),
            "{ratio} times {millionths} from {windows}"
        );
    }
}

#[test]
fn rare_states_and_early_ones_are_kept() {
    let mut machine = Machine::new(4);
    let mut windows: Vec<Window> = (0..40).map(|_| machine.window(6)).collect();
    for _ in 0..8000 {
        let state = machine.mostly_first(6);
        windows.push(machine.window(state));
    }
    let file = taught(DESCRIPTION, 200, &windows);
    assert_eq!(sorted(machine.numbers(&file, 7)), [0, 1, 2, 3, 4, 5, 6]);
    assert!((0..7).all(|state| machine.share_of_alarms(&file, state) < 0.05));
}

#[test]
fn still_readings_and_a_wild_one_leave_the_alarm_awake() {
    let idle: Vec<[i8; 1]> = (0..40)
        .map(|index| [if index < 20 { -64 } else { 62 + index % 3 }])
        .collect();
    let wild: Vec<[i8; 1]> = (0..40)
        .map(|index| [-64 + index / 25])
        .chain([[64]])
        .collect();
    for (windows, clusters) in [(&idle, 2), (&idle, 0), (&wild, 2), (&wild, 0)] {
        let description = Description::new(Framing::points(1).unwrap()).with_clusters(clusters);
        let file = taught(description, 64, windows);
        let alarm = |window: &[i8; 1]| judge(&Monitor::open(&file).unwrap(), window).unwrap().alarm;
        assert!(!windows.iter().any(alarm));
        assert!([[-128], [-40], [0], [40], [127]].iter().all(alarm));
    }
}

#[test]
fn a_start_up_or_a_knock_leaves_the_alarm_awake() {
    for (count, shifts) in [
        (60, &[-40.0, -25.0, -15.0, -10.0, -7.0][..]),
        (20, &[40.0]),
        (300, &[-40.0, -30.0, -20.0, -15.0, 30.0, 40.0]),
    ] {
        for seed in 0..8 {
            let mut machine = Machine::new(seed);
            let mut windows = machine.windows(count, 1);
            windows.extend(shifts.iter().map(|&shift| machine.shifted(0, shift)));
            let file = taught(DESCRIPTION, 512, &windows);
            let monitor = Monitor::open(&file).unwrap();
            // Three times the noise in every feature, and in no direction that the odd windows took.
            let mut fault = machine.window(0);
            for (index, value) in fault.iter_mut().enumerate() {
                *value += [9, -9][index % 2];
            }
            assert!(judge(&monitor, &fault).unwrap().alarm, "{count}, {seed}");
        }
    }
}

#[test]
fn overlapping_windows_are_thinned() {
    for (hop, kept) in [(64, 40), (32, 40), (16, 20), (8, 10)] {
        let description = Description::new(Framing::windows(1, 64, hop).unwrap());
        let mut memory = memory(&description, 64);
        let mut learner = Learner::new(description, &mut memory).unwrap();
        for _ in 0..40 {
            learner.observe(&[0; 18]);
        }
        assert_eq!(learner.stored(), kept);
    }
}

#[test]
fn what_cannot_be_learned_is_refused() {
    let mut memory = memory(&DESCRIPTION, 0);
    let needed = memory.len();
    let refusal = |description, memory: &mut [u8]| Learner::new(description, memory).err();
    assert_eq!(
        refusal(DESCRIPTION, &mut memory[1..]),
        Some(Error::MemoryTooSmall { needed })
    );
    let too_wide = Description::new(Framing::points(256).unwrap()).with_clusters(20);
    for description in [
        DESCRIPTION.with_false_alarms(0),
        DESCRIPTION.with_clusters(33),
        too_wide,
    ] {
        assert_eq!(refusal(description, &mut memory), Some(Error::Setting));
    }
    let mut learner = Learner::new(DESCRIPTION, &mut memory).unwrap();
    assert_eq!(learner.observe(&[0; FEATURES + 1]), None);
    assert_eq!((learner.stored(), learner.step()), (0, Progress::Idle));
    assert_eq!(
        learner.finish_teaching(),
        Err(Error::TooFewWindows { needed: 8 })
    );
    assert_eq!(learner.accept(None), Err(Error::Teaching));
    assert!(learner.monitor().is_none());
}

#[test]
fn a_thousand_windows_of_six_channels_fit_a_board_of_192_kib() {
    let framing = Framing::windows(6, 256, 256).unwrap();
    assert!(
        Learner::memory_bytes(&Description::new(framing), 1024)
            <= Board::MPS2_AN386.workspace_bytes as usize
    );
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_windows_give_one_file_at_any_alignment(
        features in prop_oneof![1..6_usize, 200..=256_usize], capacity in 16..70_usize, count in 8..150_usize,
        clusters in 0..8_u8, down in 0..8_u32, false_alarms in 1..=500_000_u32, seed: u32,
    ) {
        let description = Description::new(Framing::points(features).unwrap());
        let description = description.with_clusters(clusters).with_false_alarms(false_alarms >> down | 1);
        let mut random = Random(seed);
        let mut window = |_| (0..features).map(|_| random.next() as i8 >> down << (seed % (down + 1))).collect();
        let windows: Vec<Vec<i8>> = (0..count).map(&mut window).collect();
        let bytes = Learner::memory_bytes(&description, capacity);
        let mut memory = vec![seed as u8; bytes + 8];
        prop_assert!(Learner::new(description, &mut memory[..bytes]).unwrap().capacity() >= capacity);
        let file = teach(description, &mut memory[1 + seed as usize % 7..][..bytes], &windows);
        prop_assert_eq!(&file, &taught(description, capacity, &windows));

        // And whatever follows, it stays a sound file.
        let mut learner = resumed(&file, &mut memory[..bytes]);
        for index in 0..200 {
            prop_assert!(show(&mut learner, &window(index)).is_some());
            if index % 20 == 0 {
                let _ = learner.accept(None);
                prop_assert!(learner.monitor().is_some());
            }
        }
    }
}
