//! Watching recordings with a monitor, and accepting its alarms.

use self_cell::{MutBorrow, self_cell};
use sneq_input::{Notes, Recording, RecordingStream};
use sneq_runtime::monitor::{self, Hold, Learner, Verdict, judge};

use super::feed::Feed;
use super::file::MonitorFile;
use super::options::WatchOptions;
use crate::error::{Result, require};
use crate::progress::Progress;

/// Up to this many times the expected false alarms may come by chance.
const CHANCE: f64 = 3.0;

self_cell!(
    struct OwnedLearner {
        owner: MutBorrow<Vec<u8>>,
        #[covariant]
        dependent: Learner,
    }
);

/// A monitor at work. What it holds and learns carries on from one recording to the next.
pub struct Watch {
    learner: OwnedLearner,
    learns: bool,
    hold: Hold,
    feed: Feed,
}

/// A monitor for which some windows have become normal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Accepted {
    /// The new monitor.
    pub monitor: MonitorFile,
    /// The state that they have.
    pub state: u8,
}

impl MonitorFile {
    /// Starts to watch.
    pub fn watch(&self, options: &WatchOptions) -> Result<Watch> {
        require!(options.hold > 0, Settings, "these settings cannot be used"; "give a <hold> of 1 or more");
        Ok(Watch {
            learner: self.resume(options.ram.filter(|_| options.learn))?,
            learns: options.learn,
            hold: Hold::new(options.hold),
            feed: Feed::new(&self.view().description()),
        })
    }

    /// Makes the novel windows of `recordings` normal, as part of `state` or else as a new state.
    pub fn accept(
        &self,
        recordings: &[Recording],
        state: Option<u8>,
        progress: Progress<'_>,
    ) -> Result<Accepted> {
        let (view, mut novel) = (self.view(), Vec::new());
        let mut feed = Feed::new(&view.description());
        let mut all = 0;
        for recording in recordings {
            feed.check_acceptable(recording)?;
            let features = feed.features(recording, progress)?;
            all += features.len() / view.framing().features();
            let is_novel =
                |window: &&[i8]| judge(&view, window).is_some_and(|verdict| verdict.alarm);
            novel.extend(
                features
                    .chunks(view.framing().features())
                    .filter(is_novel)
                    .map(Vec::from),
            );
        }
        require!(
            !novel.is_empty(),
            Settings,
            "no window is novel to {self}, so there is no alarm to accept"
        );
        let false_alarms = all as f64 * f64::from(view.description().false_alarms) / 1e6;
        require!(
            state.is_some() || novel.len() as f64 > CHANCE * false_alarms, Settings,
            "only {} of {all} windows are novel, which may be false alarms and no new state", novel.len();
            "give the part that is new, or add them to a <state>"
        );
        let spread = novel
            .iter()
            .step_by(novel.len().div_ceil(Learner::MAX_CAPACITY));
        let windows: Vec<i8> = spread.flatten().copied().collect();
        self.resume(None)?.with_dependent_mut(|_, learner| {
            let state = learner.accept_windows(&windows, state)?;
            let monitor = MonitorFile::of(learner)?;
            Ok(Accepted { monitor, state })
        })
    }

    fn resume(&self, ram: Option<usize>) -> Result<OwnedLearner> {
        let memory = MutBorrow::new(vec![
            0;
            self.learning_bytes().min(ram.unwrap_or(usize::MAX))
        ]);
        Ok(OwnedLearner::try_new(memory, |memory| {
            Learner::resume(&self.view(), memory.borrow_mut())
        })?)
    }
}

impl Watch {
    /// Fails unless `recording` has the monitor's channels and rate, and holds a window.
    pub fn check(&self, recording: &Recording) -> Result<()> {
        self.feed.check(recording)
    }

    /// The verdict on each window of `recording`. No window spans two recordings.
    pub fn run(&mut self, recording: &Recording, progress: Progress<'_>) -> Result<Vec<Verdict>> {
        self.check(recording)?;
        self.feed.gap();
        self.push(recording, progress)
    }

    /// The verdicts on the windows that end in `piece`, which follows the last with no gap.
    pub fn push(&mut self, piece: &Recording, progress: Progress<'_>) -> Result<Vec<Verdict>> {
        let verdicts = self.learner.with_dependent_mut(|_, learner| {
            let mut windows = 0;
            self.feed.more(piece, progress, &mut |samples, after_gap| {
                windows += 1;
                // Only a long piece is worth a report.
                if windows % 1024 == 0 {
                    progress.step("windows", windows, None)?;
                }
                Ok(show(learner, samples, after_gap, self.learns))
            })
        })?;
        Ok(verdicts
            .into_iter()
            .map(|verdict| self.hold.apply(verdict))
            .collect())
    }

    /// Waits for the next windows of `stream` to end, and gives their verdicts. `None` at its end.
    pub fn follow(
        &mut self,
        stream: &mut RecordingStream<impl std::io::BufRead>,
        progress: Progress<'_>,
    ) -> Result<Option<Vec<Verdict>>> {
        let mut notes = Notes::new();
        let piece = stream.read(self.feed.rows_wanted(), &mut notes);
        notes.into_iter().for_each(|note| progress.note(note));
        match piece? {
            Some(piece) => self.push(&piece, progress).map(Some),
            None => self
                .feed
                .check_length(stream.name(), self.feed.rows())
                .map(|()| None),
        }
    }

    /// The monitor with all that it has learned so far.
    pub fn monitor(&mut self) -> Result<MonitorFile> {
        self.learner
            .with_dependent_mut(|_, learner| MonitorFile::of(learner))
    }
}

/// Gives `learner` samples that end at most one window. It changes only if it is let to `refit`.
pub(super) fn show(
    learner: &mut Learner<'_>,
    mut samples: &[i16],
    after_gap: bool,
    refit: bool,
) -> Option<Verdict> {
    if after_gap {
        learner.restart();
    }
    let verdict = learner.push(&mut samples);
    if refit {
        finish_refit(learner);
    }
    verdict
}

pub(super) fn finish_refit(learner: &mut Learner<'_>) {
    while learner.step() == monitor::Progress::Working {}
}
