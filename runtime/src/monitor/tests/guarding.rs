//! A learner that goes on by itself.

use proptest::prelude::*;

use super::*;

#[test]
fn numbers_outlast_refits_and_power_cuts() {
    let mut machine = Machine::new(1);
    let mut saved = taught(DESCRIPTION, 256, &machine.windows(256, 6));
    let numbers = machine.numbers(&saved, 6);
    let (mut memory, mut refits) = (memory(&DESCRIPTION, 256), 0);
    // Between two of the cuts, only one state is ever seen.
    for states in [6, 1, 6, 3] {
        let mut learner = resumed(&saved, &mut memory);
        for _ in 0..4000 {
            let state = if states > 1 {
                machine.mostly_first(states)
            } else {
                0
            };
            assert_eq!(
                learner.observe(&machine.window(state)).unwrap().state,
                numbers[state]
            );
            // A few steps a window, as a busy device takes them.
            for _ in 0..40 {
                let progress = learner.step();
                refits += usize::from(matches!(progress, Progress::Changed | Progress::Unchanged));
                if progress == Progress::Changed {
                    saved = file(&mut learner);
                }
            }
        }
        assert_eq!(saved, file(&mut learner));
    }
    assert!(refits >= 12);
    assert!((0..6).all(|state| machine.share_of_alarms(&saved, state) < 0.04));
}

#[test]
fn states_that_were_too_rare_to_tell_apart_are_found_later() {
    let mut machine = Machine::new(2);
    let states: Vec<usize> = (0..20_000).map(|_| machine.mostly_first(6)).collect();
    let windows: Vec<Window> = states.iter().map(|&state| machine.window(state)).collect();
    let first = taught(DESCRIPTION, 512, &windows[..512]);
    assert!(Monitor::open(&first).unwrap().states() < 6);
    let mut memory = memory(&DESCRIPTION, 512);
    let mut learner = resumed(&first, &mut memory);
    for window in &windows[512..] {
        show(&mut learner, window);
    }
    let numbers = machine.numbers(&file(&mut learner), 6);
    assert_eq!(numbers[0], machine.numbers(&first, 1)[0]);
    assert!(sorted(numbers).is_sorted_by(|one, next| one < next));
}

#[test]
fn slight_drift_is_followed() {
    let mut machine = Machine::new(3);
    let first = taught(DESCRIPTION, 256, &machine.windows(256, 2));
    let mut memory = memory(&DESCRIPTION, 256);
    let mut learner = resumed(&first, &mut memory);
    for index in 0..20_000 {
        show(
            &mut learner,
            &machine.shifted(index % 2, index as f64 / 8000.0),
        );
    }
    machine.centres[0] = machine.centres[0].map(|centre| centre + 2.5);
    let [before, after] = [first, file(&mut learner)].map(|file| machine.share_of_alarms(&file, 0));
    assert!(after < before / 2.0, "{before}, {after}");
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn no_fault_is_absorbed_however_it_comes(windows_a_step in 1..1500_u32, period in 1..30_usize, seed: u32) {
        let mut machine = Machine::new(seed);
        let mut saved = taught(DESCRIPTION, 128, &machine.windows(128, 2));
        let first = saved.clone();
        let first = Monitor::open(&first).unwrap();
        let is_far = |window: &Window| first.prototypes().all(|prototype| {
            4 * distance::distance(window, prototype.centre) > 9 * prototype.reach
        });
        let (mut memory, mut far) = (memory(&DESCRIPTION, 128), 0);
        for cut in 0..20 {
            let mut learner = resumed(&saved, &mut memory);
            for index in 800 * cut..800 * (cut + 1) {
                // One fault creeps in, and another comes and goes.
                let shift = (index as f64 / f64::from(windows_a_step)).min(8.0);
                let window = machine.shifted(if index % (period + 1) == 0 { 9 } else { index % 2 }, shift);
                let verdict = show(&mut learner, &window).unwrap();
                prop_assert!(verdict.alarm || !is_far(&window));
                far += usize::from(is_far(&window));
            }
            saved = file(&mut learner);
        }
        prop_assert!(far > 4000);
    }
}

#[test]
fn an_accepted_alarm_is_a_state_for_good_and_the_fault_before_it_is_not() {
    let mut machine = Machine::new(5);
    let first = taught(DESCRIPTION, 512, &machine.windows(512, 3));
    let mut memory = memory(&DESCRIPTION, 512);
    let mut learner = resumed(&first, &mut memory);
    assert_eq!(learner.accept(None), Err(Error::NoAlarm));
    for state in [[8; 20], [3; 20], [3; 20]].concat() {
        assert!(show(&mut learner, &machine.window(state)).unwrap().alarm);
    }
    assert_eq!(learner.accept(Some(3)), Err(Error::NoSuchState));
    assert_eq!(learner.accept(None), Ok(3));
    assert_eq!(learner.accept(None), Err(Error::NoAlarm));
    for _ in 0..30 {
        show(&mut learner, &machine.window(4));
    }
    assert_eq!(learner.accept(Some(1)), Ok(1));

    let saved = file(&mut learner);
    let mut learner = resumed(&saved, &mut memory);
    for window in machine.windows(5000, 5) {
        show(&mut learner, &window);
    }
    let last = file(&mut learner);
    assert_eq!(
        machine.numbers(&last, 5),
        [machine.numbers(&first, 3), vec![3, 1]].concat()
    );
    assert!((0..5).all(|state| machine.share_of_alarms(&last, state) < 0.06));
    assert_eq!(machine.share_of_alarms(&last, 8), 1.0);
}

#[test]
fn new_states_take_room_from_old_ones_until_there_is_none() {
    let mut machine = Machine::new(6);
    let first = taught(DESCRIPTION, 64, &machine.windows(64, 2));
    let mut memory = memory(&DESCRIPTION, 64);
    let mut learner = resumed(&first, &mut memory);
    let mut states = 2;
    let refusal = loop {
        let windows: Vec<Window> = (0..20).map(|_| machine.window(states)).collect();
        match learner.accept_windows(windows.as_flattened(), None) {
            Ok(number) => assert_eq!(usize::from(number), states),
            Err(error) => break error,
        }
        states += 1;
    };
    assert_eq!((refusal, states), (Error::TooManyStates, 20));
    assert!(
        sorted(machine.numbers(&file(&mut learner), states))
            .into_iter()
            .eq(0..20)
    );
}

#[test]
fn saving_in_the_middle_of_a_refit_does_no_harm() {
    let mut machine = Machine::new(7);
    let mut memory = memory(&DESCRIPTION, 64);
    let mut learner = Learner::new(DESCRIPTION, &mut memory).unwrap();
    for window in machine.windows(64, 3) {
        show(&mut learner, &window);
    }
    learner.finish_teaching().unwrap();
    for steps in (1..).step_by(7) {
        let is_done = (0..steps).any(|_| learner.step() != Progress::Working);
        assert_eq!(sorted(machine.numbers(&file(&mut learner), 3)), [0, 1, 2]);
        if is_done {
            break;
        }
    }
    assert!(!learner.is_being_taught());
}
