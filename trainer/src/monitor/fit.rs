//! Teaching a monitor from recordings of a healthy machine.

use sneq_formats::monitor::{Description, Framing};
use sneq_input::{Recording, message};
use sneq_runtime::monitor::{self, Learner};

use super::feed::Feed;
use super::file::MonitorFile;
use super::options::{MonitorOptions, WatchOptions};
use super::scale::{self, Pair};
use super::watch::{finish_refit, show};
use crate::error::{Error, Result, fail};
use crate::progress::Progress;

/// More rows than these are likelier a signal than points.
const LONG: usize = 10_000;

/// A new monitor, and what it was made from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fitted {
    /// The monitor.
    pub monitor: MonitorFile,
    /// How many of the recordings' windows it puts in each state.
    pub sizes: Vec<usize>,
    /// How many windows the learner had room for.
    pub capacity: usize,
}

/// Recordings that suit each other, and what a learner is to make of them.
pub(crate) struct Lesson<'a> {
    pub recordings: &'a [Recording],
    unscaled: Description<'static>,
    scale: Vec<Pair>,
}

impl<'a> Lesson<'a> {
    pub fn new(recordings: &'a [Recording], options: &MonitorOptions) -> Result<Self> {
        let Some(first) = recordings.first() else {
            fail!(Settings, "there is no recording"; "give one or more");
        };
        let framing = options.framing(first)?;
        let rate = options
            .rate
            .or(recordings.iter().find_map(|each| each.rate));
        let unscaled = Description::new(framing)
            .with_rate(rate.unwrap_or(0))
            .with_clusters(options.clusters)
            .with_false_alarms((options.false_alarms * 1e4).round() as u32);
        let feed = Feed::new(&unscaled);
        recordings.iter().try_for_each(|each| feed.check(each))?;
        let scale = scale::fit(recordings, framing, options.standardise);
        Ok(Lesson {
            recordings,
            unscaled,
            scale,
        })
    }

    pub fn description(&self) -> Description<'_> {
        self.unscaled.with_scale(&self.scale)
    }

    pub fn windows(&self) -> usize {
        let framing = self.unscaled.framing;
        let windows = |each: &Recording| (each.rows() - framing.window()) / framing.hop() + 1;
        self.recordings.iter().map(windows).sum()
    }

    pub fn too_few(&self, needed: usize) -> Error {
        let advice = "record for longer, shorten <window> or lower <clusters>";
        let framing = self.unscaled.framing;
        let overlap = if 2 * framing.hop() < framing.window() {
            " that overlap by at most half"
        } else {
            ""
        };
        Error::Settings(
            message!("it takes at least {needed} windows{overlap} to learn from, and there are {} in all", self.windows(); advice),
        )
    }

    /// What `monitor`, which was taught with room for `capacity` windows, makes of the recordings.
    pub fn review(
        &self,
        monitor: MonitorFile,
        capacity: usize,
        progress: Progress<'_>,
    ) -> Result<Fitted> {
        let mut sizes = vec![0; monitor.view().states()];
        let mut watch = monitor.watch(&WatchOptions::default())?;
        for recording in self.recordings {
            for verdict in watch.run(recording, Progress::SILENT)? {
                sizes[usize::from(verdict.state)] += 1;
            }
        }
        let (asked, found) = (usize::from(self.unscaled.clusters), sizes.len());
        if found < asked {
            progress.warn(message!("found only {found} of the {asked} states asked for: the other windows are too like these"));
        }
        let (kept, telling) = (
            capacity.min(self.windows()),
            1_000_000 / self.unscaled.false_alarms as usize,
        );
        if kept < telling {
            progress.note(message!("{kept} windows cannot show one false alarm in {telling}, so the threshold is an estimate"));
        }
        if let Some(column) = scale::drowned(self.recordings, &self.description()) {
            progress.note(message!(
                "value {column} of each point, from 0, varies so much less than another that a change in it barely counts";
                "<standardise> gives each the same weight"
            ));
        }
        Ok(Fitted {
            monitor,
            sizes,
            capacity,
        })
    }
}

/// Learns what is normal from `recordings`, as a device does that is fed them in this order.
pub fn fit(
    recordings: &[Recording],
    options: &MonitorOptions,
    progress: Progress<'_>,
) -> Result<Fitted> {
    let lesson = Lesson::new(recordings, options)?;
    let description = lesson.description();
    if options.window.is_none()
        && recordings
            .iter()
            .any(|each| each.rate.is_some() || each.rows() > LONG)
    {
        progress.warn(message!("each row is taken as a point by itself"; "if the rows are a signal's samples, give <window>"));
    }
    let most = Learner::memory_bytes(&description, Learner::MAX_CAPACITY);
    let memory = &mut vec![0; most.min(options.ram.unwrap_or(most))];
    let mut learner = Learner::new(description, memory)?;
    let (mut feed, mut done, total) = (Feed::new(&description), 0, lesson.windows());
    for recording in recordings {
        feed.whole(recording, progress, &mut |samples, after_gap| {
            done = total.min(done + 1);
            progress.step("windows", done, total)?;
            Ok(show(&mut learner, samples, after_gap, true))
        })?;
    }
    match learner.finish_teaching() {
        Err(monitor::Error::TooFewWindows { needed }) => return Err(lesson.too_few(needed)),
        other => other?,
    }
    finish_refit(&mut learner);
    lesson.review(MonitorFile::of(&mut learner)?, learner.capacity(), progress)
}

/// How `recordings` are framed, and for each the features of its windows, one after another.
pub fn features(
    recordings: &[Recording],
    options: &MonitorOptions,
    progress: Progress<'_>,
) -> Result<(Framing, Vec<Vec<i8>>)> {
    let lesson = Lesson::new(recordings, options)?;
    if !lesson.scale.is_empty() {
        progress.note(message!(
            "the values were scaled to fit 16 bits, so these features compare only with each other"
        ));
    }
    let mut feed = Feed::new(&lesson.description());
    let of_one = |(index, recording)| {
        progress.step("recordings", index + 1, recordings.len())?;
        feed.features(recording, progress)
    };
    let features: Result<_> = recordings.iter().enumerate().map(of_one).collect();
    Ok((lesson.unscaled.framing, features?))
}
