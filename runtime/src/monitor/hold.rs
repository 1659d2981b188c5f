//! Against flicker.

use super::verdict::Verdict;

/// Lets the state and the alarm change only once a number of windows in a row agree.
#[derive(Clone, Copy, Debug)]
pub struct Hold {
    windows: u16,
    state: Option<Held>,
    alarm: Held,
}

/// What is shown, and the value that the last `run` windows had.
#[derive(Clone, Copy, Debug)]
struct Held {
    shown: u8,
    latest: u8,
    run: u16,
}

impl Hold {
    /// A change shows with the last of `windows` in a row, so 1 changes nothing. It starts with no
    /// alarm, in the state of the first window.
    pub const fn new(windows: u16) -> Self {
        Self {
            windows,
            state: None,
            alarm: Held::new(0),
        }
    }

    /// The next window's `verdict`, with its state and alarm held.
    pub fn apply(&mut self, verdict: Verdict) -> Verdict {
        let state = self.state.get_or_insert(Held::new(verdict.state));
        Verdict {
            state: state.follow(verdict.state, self.windows),
            alarm: self.alarm.follow(verdict.alarm.into(), self.windows) != 0,
            ..verdict
        }
    }
}

impl Held {
    const fn new(value: u8) -> Self {
        Self {
            shown: value,
            latest: value,
            run: 0,
        }
    }

    fn follow(&mut self, value: u8, windows: u16) -> u8 {
        let before = if value == self.latest { self.run } else { 0 };
        (self.latest, self.run) = (value, before.saturating_add(1));
        if self.run >= windows {
            self.shown = value;
        }
        self.shown
    }
}
