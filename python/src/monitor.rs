//! Monitors, and their verdicts.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use sneq::Progress;
use sneq::input::{Notes, read_recording};
use sneq::monitor::{
    MonitorFile, MonitorOptions, Recording, RecordingFiles, Verdict, WatchOptions, in_words,
};

use crate::call::{Line, call};
use crate::errors::exception;
use crate::export::export;
use crate::options::Options;
use crate::source::Source;

/// Recordings that are yet to be read.
pub struct Recordings {
    sources: Vec<Py<Source>>,
    form: RecordingFiles,
}

impl Recordings {
    pub fn new(sources: Vec<Py<Source>>, options: &mut Options) -> PyResult<Self> {
        let mut form = RecordingFiles::default();
        form.columns.only = options.columns("columns")?;
        Ok(Recordings { sources, form })
    }

    pub fn read(mut self, progress: Progress<'_>, line: &Line) -> sneq::Result<Vec<Recording>> {
        let mut recordings = Vec::new();
        for source in self.sources.iter().map(Py::get) {
            if source.is_in_memory() {
                let (file, mut notes) = (source.open(line)?, Notes::new());
                let recording =
                    read_recording(&file, self.form.table, &self.form.columns, &mut notes);
                notes.iter().for_each(|note| line.note(note));
                recordings.push(recording?);
            } else {
                self.form.paths = vec![source.path.clone()];
                recordings.extend(self.form.read(progress)?);
            }
        }
        if let [first, rest @ ..] = &mut *recordings {
            rest.iter_mut().for_each(|each| each.order_like(first));
        }
        Ok(recordings)
    }
}

/// All that `sneq.Monitor` is set to.
pub fn settings(
    sources: Vec<Py<Source>>,
    options: &Bound<'_, PyDict>,
) -> PyResult<(Recordings, MonitorOptions, WatchOptions)> {
    Options::read(options, |options| {
        let mut fit = MonitorOptions::new(options.count::<usize>("window", 1..=u64::MAX)?);
        fit.hop = options.count("hop", 1..=u64::MAX)?;
        fit.clusters =
            (options.count_or_auto("n_clusters", 1..=32)?.flatten()).unwrap_or(fit.clusters);
        fit.false_alarms = options.number("false_alarms")?.unwrap_or(fit.false_alarms);
        fit.ram = options.size("ram")?;
        fit.rate = options.count("rate", 1..=u32::MAX.into())?;
        fit.standardise = options.flag("standardise")?;
        let mut watch = WatchOptions::default();
        watch.hold = options
            .count("hold", 1..=u16::MAX.into())?
            .unwrap_or(watch.hold);
        (watch.learn, watch.ram) = (options.flag("learn")?, fit.ram);
        Ok((Recordings::new(sources, options)?, fit, watch))
    })
}

#[pyclass(frozen, module = "sneq._sneq")]
pub struct Monitor(pub MonitorFile);

#[pymethods]
impl Monitor {
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        MonitorFile::from_bytes(bytes.into())
            .map(Monitor)
            .map_err(exception)
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.to_bytes(),)
    }

    #[staticmethod]
    fn read(path: PathBuf) -> PyResult<Self> {
        MonitorFile::read(path).map(Monitor).map_err(exception)
    }

    #[staticmethod]
    fn fit(
        reporter: &Bound<'_, PyAny>,
        sources: Vec<Py<Source>>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<Self> {
        let (recordings, options, _) = settings(sources, options)?;
        call(reporter, |progress, line| {
            let fitted = sneq::monitor::fit(&recordings.read(progress, line)?, &options, progress)?;
            Ok(Monitor(fitted.monitor))
        })
    }

    /// The verdicts, and the monitor with anything that it learned.
    fn run(
        &self,
        reporter: &Bound<'_, PyAny>,
        sources: Vec<Py<Source>>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<(Verdicts, Self)> {
        let (recordings, _, options) = settings(sources, options)?;
        call(reporter, |progress, line| {
            let (mut watch, recordings) =
                (self.0.watch(&options)?, recordings.read(progress, line)?);
            let verdicts = recordings.iter().map(|each| watch.run(each, progress));
            let verdicts = Verdicts(verdicts.collect::<Result<_, _>>()?, self.0.clone());
            Ok((verdicts, Monitor(watch.monitor()?)))
        })
    }

    fn accept(
        &self,
        reporter: &Bound<'_, PyAny>,
        sources: Vec<Py<Source>>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<(u8, Self)> {
        let (recordings, state) = Options::read(options, |options| {
            Ok((
                Recordings::new(sources, options)?,
                options.count("state", 0..=255)?,
            ))
        })?;
        call(reporter, |progress, line| {
            let accepted = self
                .0
                .accept(&recordings.read(progress, line)?, state, progress)?;
            Ok((accepted.state, Monitor(accepted.monitor)))
        })
    }

    fn states(&self) -> Vec<u8> {
        self.0.states()
    }

    fn channels(&self) -> usize {
        self.0.view().framing().channels()
    }

    /// The window and the hop, unless rows are points; the rate, if known; and the percentage of false alarms.
    fn fitted_with(&self) -> (Option<usize>, Option<usize>, Option<u32>, f64) {
        let about = self.0.view().description();
        let windows = Some(about.framing).filter(|framing| !framing.is_points());
        let (window, hop) = windows.map(|own| (own.window(), own.hop())).unzip();
        (
            window,
            hop,
            Some(about.rate).filter(|&rate| rate > 0),
            f64::from(about.false_alarms) / 1e4,
        )
    }

    fn scale_in_words(&self) -> Option<String> {
        self.0.scale_in_words()
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.0.view().as_bytes().into()
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(exception)
    }

    fn export(
        &self,
        reporter: &Bound<'_, PyAny>,
        path: PathBuf,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<()> {
        export(reporter, path, options, |export, progress| {
            export.monitor(&self.0, progress)
        })
    }
}

/// Those on each recording, and the monitor that gave them.
#[pyclass(frozen, module = "sneq._sneq")]
pub struct Verdicts(pub Vec<Vec<Verdict>>, pub MonitorFile);

/// Each window's recording, state, novelty, alarm, most unusual channel, and what is unusual there.
type VerdictColumns = (
    Vec<usize>,
    Vec<u32>,
    Vec<f64>,
    Vec<bool>,
    Vec<u32>,
    Vec<String>,
);

#[pymethods]
impl Verdicts {
    fn columns(&self) -> VerdictColumns {
        let rate = self.1.view().description().rate;
        let row = |recording, own: &Verdict| {
            let novelty = f64::from(own.novelty) / f64::from(Verdict::THRESHOLD);
            let (state, channel) = (u32::from(own.state), u32::from(own.unusual.channel));
            (
                recording,
                state,
                novelty,
                own.alarm,
                channel,
                in_words(own.unusual, rate),
            )
        };
        let recordings = self.0.iter().enumerate();
        (recordings.flat_map(|(at, all)| all.iter().map(move |own| row(at, own)))).collect()
    }

    fn plot(&self, py: Python<'_>) -> String {
        py.detach(|| self.1.plot(&self.0.concat()))
    }
}
