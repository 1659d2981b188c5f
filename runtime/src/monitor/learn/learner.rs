//! The learner as firmware sees it.

use sneq_formats::monitor::{Description, Monitor, MonitorParts};

use super::intake::Intake;
use super::plan::{MAX_CAPACITY, MIN_CAPACITY, Plan};
use super::refit::{Knowledge, Mode, Progress, Stage};
use super::store::Store;
use super::table::Table;
use crate::cluster::arena::{aligned, take};
use crate::fixed::{Random, copy};
use crate::monitor::error::Error;
use crate::monitor::verdict::Verdict;
use crate::signal::Extractor;

/// Fewer windows than these tell nothing of what is normal.
const LEAST_WINDOWS: usize = 8;

/// Learns a monitor from a stream of samples, in the caller's memory and in short steps.
///
/// A [new](Self::new) learner is **taught**: it takes every window as normal, until
/// [`finish_teaching`](Self::finish_teaching). From then on, and once [resumed](Self::resume), it
/// **guards**: it learns only from normal windows in calm times, keeps the numbers of its states, and
/// calls nothing normal that was over 1.5 times the threshold from every prototype, unless told to
/// [`accept`](Self::accept) it.
pub struct Learner<'m> {
    extractor: Extractor<'m>,
    knowledge: Knowledge<'m>,
    intake: Intake<'m>,
}

impl<'m> Learner<'m> {
    /// The fewest windows that a learner has room for.
    pub const MIN_CAPACITY: usize = MIN_CAPACITY;
    /// The most windows that a learner keeps.
    pub const MAX_CAPACITY: usize = MAX_CAPACITY;

    /// The memory in which a new learner keeps the features of `windows` windows, which are brought
    /// within the limits, and the samples of one.
    ///
    /// It holds at any alignment, and on 32 and 64 bits alike.
    pub const fn memory_bytes(description: &Description<'_>, windows: usize) -> usize {
        let capacity = match windows {
            ..MIN_CAPACITY => MIN_CAPACITY,
            MAX_CAPACITY.. => MAX_CAPACITY,
            _ => windows,
        };
        Plan::new(description, capacity, 0).bytes()
    }

    /// A learner that knows nothing, and keeps as many windows as `memory` has room for.
    pub fn new(description: Description<'_>, memory: &'m mut [u8]) -> Result<Self, Error> {
        Self::with_room_for(description, 0, memory)
    }

    /// A learner that goes on from `monitor`, as after a power cut, and guards.
    ///
    /// In the memory that the monitor was learned in, it keeps about as many windows as it did then.
    #[inline(never)]
    pub fn resume(monitor: &Monitor<'_>, memory: &'m mut [u8]) -> Result<Self, Error> {
        let prototypes = monitor.prototypes().count();
        let mut learner = Self::with_room_for(monitor.description(), prototypes, memory)?;
        let knowledge = &mut learner.knowledge;
        monitor
            .prototypes()
            .for_each(|row| knowledge.table.push(row));
        (knowledge.states, knowledge.mode) = (monitor.parts().states, Mode::Guarding);
        knowledge.survey();
        Ok(learner)
    }

    fn with_room_for(
        description: Description<'_>,
        prototypes: usize,
        memory: &'m mut [u8],
    ) -> Result<Self, Error> {
        let least_rows = prototypes.max(description.clusters.into());
        let most_rows = Plan::new(&description, MAX_CAPACITY, prototypes).rows;
        if !description.is_valid() || least_rows > most_rows {
            return Err(Error::Setting);
        }
        let plan = Plan::within(&description, prototypes, memory.len());
        let plan = plan.map_err(|needed| Error::MemoryTooSmall { needed })?;
        let memory = &mut aligned(memory);
        let extractor = Extractor::new(description.framing, take(memory, plan.buffer_len));
        let scale = take(memory, description.scale.len());
        copy(scale, description.scale);
        let knowledge = Knowledge {
            description: description.with_scale(scale),
            plan,
            mode: Mode::Teaching,
            table: Table::new(take(memory, plan.table_bytes()), plan.features, 0),
            states: 0,
            store: Store::new(&plan, memory),
            random: Random(0),
            stage: Stage::Idle,
            has_changed: false,
            clusterer: None,
            labels: take(memory, plan.capacity),
            workspace: take(memory, plan.workspace_bytes),
        };
        Ok(Self {
            extractor: extractor.ok_or(Error::Setting)?,
            knowledge,
            intake: Intake::new(&plan, memory),
        })
    }

    /// What its monitor is asked to be.
    pub fn description(&self) -> Description<'m> {
        self.knowledge.description
    }

    /// How many windows it has room for.
    pub fn capacity(&self) -> usize {
        self.knowledge.plan.capacity
    }

    /// How many windows it has.
    pub fn stored(&self) -> usize {
        self.knowledge.store.len
    }

    /// Whether it still takes every window as normal, or has yet to end its last refit on them.
    pub fn is_being_taught(&self) -> bool {
        self.knowledge.mode != Mode::Guarding
    }

    /// Takes interleaved samples from the front of `samples` until a window ends or none are left, and
    /// [observes](Self::observe) that window.
    pub fn push(&mut self, samples: &mut &[i16]) -> Option<Verdict> {
        let features = self.extractor.push(samples)?;
        self.intake.observe(&mut self.knowledge, features)
    }

    /// Judges the `features` of the next window, and perhaps keeps them. None is kept during a refit.
    ///
    /// `None` until the first refit has ended, or if they are not as many as the framing gives.
    pub fn observe(&mut self, features: &[i8]) -> Option<Verdict> {
        self.intake.observe(&mut self.knowledge, features)
    }

    /// Forgets the window under way, as after a gap in the stream.
    pub fn restart(&mut self) {
        self.extractor.restart();
        self.intake.overlap = 0;
    }

    /// Does a bounded part of a refit, if one is due: when the store first fills, whenever half of
    /// it has changed, and at the end of teaching.
    ///
    /// Two learners agree bit for bit if each ends every refit before its next window.
    pub fn step(&mut self) -> Progress {
        self.knowledge.step()
    }

    /// Stops taking every window as normal. The [steps](Self::step) that follow make the monitor.
    pub fn finish_teaching(&mut self) -> Result<(), Error> {
        let known = &mut self.knowledge;
        let needed = LEAST_WINDOWS.max(known.description.clusters.into());
        if known.mode == Mode::Teaching {
            if known.store.len < needed {
                return Err(Error::TooFewWindows { needed });
            }
            (known.mode, known.stage) = (Mode::Finishing, Stage::Start);
        }
        Ok(())
    }

    /// Makes the latest alarm normal, as part of `state` or else as a new state, and returns its number.
    ///
    /// It takes up to 64 novel windows, back to the last sudden change among them or the last 16
    /// normal ones in a row. The monitor changes at once, with no [step](Self::step) to say so: save it now.
    pub fn accept(&mut self, state: Option<u8>) -> Result<u8, Error> {
        let state = add_state(&mut self.knowledge, self.intake.episode.latest(), state)?;
        self.intake.episode.clear();
        Ok(state)
    }

    /// [`accept`](Self::accept) for the features of any `windows`, one after another. It takes as
    /// many of the first as the store has room for.
    pub fn accept_windows(&mut self, windows: &[i8], state: Option<u8>) -> Result<u8, Error> {
        add_state(&mut self.knowledge, windows, state)
    }

    /// What its monitor holds now. `None` until the first refit has ended.
    pub fn parts(&self) -> Option<MonitorParts<'_>> {
        let known = &self.knowledge;
        (known.table.len > 0).then(|| parts(known.description, known.states, &known.table))
    }

    /// Its monitor as a file, written where refits work, so one that is under way starts again.
    /// `None` until the first refit has ended.
    pub fn monitor(&mut self) -> Option<Monitor<'_>> {
        let known = &mut self.knowledge;
        if known.table.len == 0 {
            return None;
        }
        known.rewind();
        parts(known.description, known.states, &known.table)
            .write(known.workspace)
            .ok()?;
        Monitor::open(known.workspace).ok()
    }
}

fn parts<'a>(description: Description<'a>, states: u8, table: &'a Table) -> MonitorParts<'a> {
    MonitorParts {
        description,
        states,
        prototypes: table.rows().as_bytes(),
    }
}

fn add_state(knowledge: &mut Knowledge, windows: &[i8], state: Option<u8>) -> Result<u8, Error> {
    if knowledge.mode != Mode::Guarding {
        Err(Error::Teaching)
    } else if windows.len() < knowledge.plan.features {
        Err(Error::NoAlarm)
    } else {
        knowledge.add_state(windows, state)
    }
}
