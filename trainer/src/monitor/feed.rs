//! Handing recordings to the runtime, here or on a device, a window at a time.

use sneq_formats::monitor::{Description, Framing};
use sneq_input::{Recording, counted, message};
use sneq_runtime::monitor::Verdict;
use sneq_runtime::signal::Extractor;

use super::scale::{self, Pair};
use crate::error::{Result, require};
use crate::progress::Progress;

/// A value of this many times the limit is no mere peak.
const FAR_PAST_THE_LIMIT: f64 = 1.125;

/// Takes samples that end at most one window, at their last, and whether they follow a gap.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(&[i16], bool) -> Result<Option<Verdict>>;

pub(crate) struct Feed {
    framing: Framing,
    rate: u32,
    scale: Vec<Pair>,
    /// The rows of this recording so far.
    rows: usize,
    /// The last of them that was far past the limit.
    last_clipped: Option<usize>,
    has_warned: bool,
}

impl Feed {
    pub fn new(description: &Description<'_>) -> Self {
        Feed {
            framing: description.framing,
            rate: description.rate,
            scale: description.scale.to_vec(),
            rows: 0,
            last_clipped: None,
            has_warned: false,
        }
    }

    /// Fails unless `piece` has the monitor's channels and rate.
    fn check_kind(&self, piece: &Recording) -> Result<()> {
        let Recording { name, channels, .. } = piece;
        let (wanted, rate) = (self.framing.channels(), self.rate);
        require!(
            *channels == wanted, Settings,
            "{name} has {} and the monitor has {wanted}", counted(*channels, "channel"); "give it the same channels, or choose <columns>"
        );
        let own = piece.rate.filter(|_| rate != 0).unwrap_or(rate);
        require!(
            own == rate, Settings,
            "{name} has a rate of {own} Hz and the monitor has {rate} Hz"; "resample it, or fit a monitor at its rate"
        );
        let is_sound = piece.values.len().is_multiple_of(wanted)
            && piece.values.iter().all(|value| value.is_finite());
        require!(is_sound, Settings, "{name} is not whole rows of finite values"; "remove the others");
        Ok(())
    }

    /// Fails unless a recording of `rows` rows holds a window.
    pub fn check_length(&self, name: &str, rows: usize) -> Result<()> {
        let window = self.framing.window();
        require!(
            rows >= window, Settings,
            "{name} is shorter than a window: it has {rows} rows, and a window has {window}";
            "record for longer, or fit with a shorter <window>"
        );
        Ok(())
    }

    pub fn check(&self, recording: &Recording) -> Result<()> {
        self.check_kind(recording)?;
        self.check_length(&recording.name, recording.rows())
    }

    /// Whether `recording` has a value that raises the alarm, whatever the monitor has learned.
    pub fn clips(&self, recording: &Recording) -> bool {
        let sample = |(index, &value)| scale::apply(&self.scale, index % recording.channels, value);
        (recording.values.iter().enumerate().map(sample)).any(|sample| self.is_clipped(sample))
    }

    fn is_clipped(&self, sample: f64) -> bool {
        sample.abs() > FAR_PAST_THE_LIMIT * scale::limit(self.framing)
    }

    /// Fails unless the windows of `recording` can become normal.
    pub fn check_acceptable(&self, recording: &Recording) -> Result<()> {
        self.check(recording)?;
        require!(
            !self.clips(recording), Settings,
            "{} has values beyond the monitor's range, which always raise the alarm", recording.name;
            "cut them out, or fit again with this recording among the healthy ones"
        );
        Ok(())
    }

    /// The rows so far since a gap.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The rows until the next window ends.
    pub fn rows_wanted(&self) -> usize {
        match self.rows.checked_sub(self.framing.window()) {
            Some(since_the_first) => self.framing.hop() - since_the_first % self.framing.hop(),
            None => self.framing.window() - self.rows,
        }
    }

    /// What follows is another recording.
    pub fn gap(&mut self) {
        (self.rows, self.last_clipped) = (0, None);
    }

    /// Gives `sink` all of `recording`, and returns its verdicts.
    pub fn whole(
        &mut self,
        recording: &Recording,
        progress: Progress<'_>,
        sink: Sink<'_>,
    ) -> Result<Vec<Verdict>> {
        self.check_length(&recording.name, recording.rows())?;
        self.gap();
        self.more(recording, progress, sink)
    }

    /// The same for the next `piece` of a recording.
    pub fn more(
        &mut self,
        piece: &Recording,
        progress: Progress<'_>,
        sink: Sink<'_>,
    ) -> Result<Vec<Verdict>> {
        self.check_kind(piece)?;
        if !self.has_warned
            && self.scale.is_empty()
            && piece.values.iter().any(|value| value.fract() != 0.0)
        {
            self.has_warned = true;
            let name = &piece.name;
            progress.warn(message!("the monitor was fitted on whole numbers, so the values of {name} are rounded"; "check that its units are the same"));
        }
        let channels = piece.channels;
        let (mut rest, mut samples, mut verdicts) = (&piece.values[..], Vec::new(), Vec::new());
        while !rest.is_empty() {
            let values;
            (values, rest) = rest.split_at(rest.len().min(self.rows_wanted() * channels));
            samples.clear();
            for (index, &value) in values.iter().enumerate() {
                let sample = scale::apply(&self.scale, index % channels, value);
                if self.is_clipped(sample) {
                    self.last_clipped = Some(self.rows + index / channels);
                }
                samples.push(sample.round() as i16);
            }
            let verdict = sink(&samples, self.rows == 0)?;
            self.rows += values.len() / channels;
            verdicts.extend(verdict.map(|verdict| self.despite_clipping(verdict)));
        }
        Ok(verdicts)
    }

    /// The samples cannot show how far out a clipped value lay.
    fn despite_clipping(&self, mut verdict: Verdict) -> Verdict {
        if self
            .last_clipped
            .is_some_and(|row| row + self.framing.window() >= self.rows)
        {
            (verdict.alarm, verdict.novelty) = (true, verdict.novelty.max(2 * Verdict::THRESHOLD));
        }
        verdict
    }

    /// The features of each window of `recording`, one after another.
    pub fn features(&mut self, recording: &Recording, progress: Progress<'_>) -> Result<Vec<i8>> {
        let mut buffer = vec![0; Extractor::buffer_len(self.framing)];
        let mut extractor =
            Extractor::new(self.framing, &mut buffer).expect("the buffer was sized for it");
        let mut features = Vec::new();
        self.whole(recording, progress, &mut |mut samples, _| {
            features.extend(extractor.push(&mut samples).unwrap_or_default());
            Ok(None)
        })?;
        Ok(features)
    }
}
