//! Having a device learn a monitor, and watch with it, on samples from the host.

use sneq_formats::message::{self, CHUNK_BYTES, Refusal, Reply, Request};
use sneq_formats::monitor::Framing;
use sneq_input::Recording;
use sneq_runtime::monitor::Hold;

use super::connection::Device;
use super::link::{refused, unexpected};
use crate::error::{Error, Result, require};
use crate::monitor::{
    Accepted, Feed, Fitted, Lesson, MonitorFile, MonitorOptions, Verdict, WatchOptions,
};
use crate::progress::Progress;

impl Device {
    /// The monitor in use, with all that the device has learned.
    pub fn monitor(&self) -> Result<&MonitorFile> {
        (self.status.monitor.as_ref()).ok_or_else(|| refused(Refusal::NoMonitor, 0))
    }

    /// As [`push`](Self::push), for a monitor.
    pub fn push_monitor(&mut self, monitor: &MonitorFile, progress: Progress<'_>) -> Result<()> {
        (self.status.room.check_monitor(monitor))
            .map_err(|why| why.at(format!("{monitor} does not fit")))?;
        self.replace(monitor.view().as_bytes(), progress)?;
        require!(self.monitor()?.view().checksum() == monitor.view().checksum(), Device,
            "it took the monitor, but uses another"; "push it again");
        Ok(())
    }

    /// As [`fit`](crate::monitor::fit), in the device's own RAM. The monitor replaces what it has in flash.
    pub fn fit_monitor(
        &mut self,
        recordings: &[Recording],
        options: &MonitorOptions,
        progress: Progress<'_>,
    ) -> Result<Fitted> {
        let lesson = Lesson::new(recordings, options)?;
        let (description, section) = (lesson.description(), &mut Default::default());
        require!(
            description.scale.len() <= message::Lesson::MAX_SCALED_CHANNELS, DoesNotFit,
            "the scale of so many columns is too long to send"; "fit on the host, and push the monitor"
        );
        let teach = Request::Teach(message::Lesson::new(&description, section));
        let taught = self.despite_resets(progress, |device| {
            let capacity = device.begin(teach)?;
            device.stream(
                Feed::new(&description),
                description.framing,
                recordings,
                progress,
            )?;
            device.order(Request::End).map(|()| capacity)
        });
        let capacity = taught.map_err(|error| match error {
            Error::Refused(Refusal::TooFewWindows { needed }, _) => lesson.too_few(needed as usize),
            other => other,
        })?;
        self.refresh()?;
        lesson.review(self.monitor()?.clone(), capacity, progress)
    }

    /// The device's verdicts on each of `recordings`. What it learns, it saves in its flash.
    pub fn watch(
        &mut self,
        recordings: &[Recording],
        options: &WatchOptions,
        progress: Progress<'_>,
    ) -> Result<Vec<Vec<Verdict>>> {
        let verdicts = self.watch_on(recordings, options.hold, options.learn, progress)?;
        self.refresh().map(|()| verdicts)
    }

    /// Has it watch `recordings`, and then make the latest alarm normal, as part of `state` or else as a new one.
    pub fn accept(
        &mut self,
        recordings: &[Recording],
        state: Option<u8>,
        progress: Progress<'_>,
    ) -> Result<Accepted> {
        let states = self.monitor()?.states();
        if state.is_some_and(|state| !states.contains(&state)) {
            return Err(sneq_runtime::monitor::Error::NoSuchState.into());
        }
        let feed = Feed::new(&self.monitor()?.view().description());
        (recordings.iter()).try_for_each(|each| feed.check_acceptable(each))?;
        self.watch_on(recordings, 1, true, progress)?;
        let state = match self.link.ask(Request::Accept { state }) {
            Ok(Reply::State(state)) => state,
            Err(Error::Refused(Refusal::OutOfRange, _)) => {
                return Err(sneq_runtime::monitor::Error::TooManyStates.into());
            }
            other => return other.and(Err(unexpected())),
        };
        self.refresh()?;
        let monitor = self.monitor()?.clone();
        Ok(Accepted { monitor, state })
    }

    fn watch_on(
        &mut self,
        recordings: &[Recording],
        hold: u16,
        learn: bool,
        progress: Progress<'_>,
    ) -> Result<Vec<Vec<Verdict>>> {
        let description = self.monitor()?.view().description();
        let (feed, framing) = (Feed::new(&description), description.framing);
        recordings.iter().try_for_each(|each| feed.check(each))?;
        // Only the host knows of clipped values, so then it must hold the alarms that they raise.
        let (hold, mut own_hold) = match recordings.iter().any(|each| feed.clips(each)) {
            true => (1, Hold::new(hold)),
            false => (hold, Hold::new(1)),
        };
        self.begin(Request::Watch { hold, learn })?;
        let mut verdicts = self.stream(feed, framing, recordings, progress)?;
        for verdict in verdicts.iter_mut().flatten() {
            *verdict = own_hold.apply(*verdict);
        }
        Ok(verdicts)
    }

    /// Starts to teach or to watch, and returns the windows that a learner has room for.
    fn begin(&mut self, request: Request<'_>) -> Result<usize> {
        match self.link.ask(request) {
            Ok(Reply::Learning(capacity)) => Ok(capacity as usize),
            Ok(Reply::Done) => Ok(0),
            Err(Error::Refused(why @ Refusal::Workspace { .. }, message)) => Err(Error::Refused(
                why,
                message.advise("fit with a shorter <window>"),
            )),
            Err(Error::Refused(Refusal::OutOfRange, _)) => {
                Err(sneq_runtime::monitor::Error::Setting.into())
            }
            other => other.and(Err(unexpected())),
        }
    }

    fn stream(
        &mut self,
        mut feed: Feed,
        framing: Framing,
        recordings: &[Recording],
        progress: Progress<'_>,
    ) -> Result<Vec<Vec<Verdict>>> {
        let (mut sent, total) = (
            0,
            recordings
                .iter()
                .map(|each| each.values.len())
                .sum::<usize>(),
        );
        let mut send = |samples: &[i16], mut after_gap| {
            let mut verdict = None;
            for samples in samples.chunks(CHUNK_BYTES / size_of::<i16>()) {
                let bytes = &Vec::from_iter(samples.iter().flat_map(|sample| sample.to_le_bytes()));
                verdict = match self.link.ask(Request::Samples { after_gap, bytes })? {
                    Reply::Verdict(finding) => {
                        Some(Verdict::from_finding(finding, framing).ok_or_else(unexpected)?)
                    }
                    Reply::Done => None,
                    _ => return Err(unexpected()),
                };
                (after_gap, sent) = (false, sent + samples.len());
                progress.step("sending", sent, total)?;
            }
            Ok(verdict)
        };
        recordings
            .iter()
            .map(|each| feed.whole(each, progress, &mut send))
            .collect()
    }
}
