//! A board or an emulator that runs the firmware.

use std::sync::Mutex;
use std::time::Duration;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sneq::input::message;
use sneq::{Error, Progress};

use crate::asking::{Asking, List, unzipped};
use crate::call::{Line, call, lock};
use crate::cluster::{Points, cluster_options};
use crate::errors::in_argument;
use crate::model::Model;
use crate::monitor::{Monitor, Verdicts, settings};
use crate::options::Options;
use crate::source::Source;

#[pyclass(frozen, module = "sneq._sneq")]
pub struct Device {
    port: String,
    link: Mutex<Option<sneq::device::Device>>,
}

/// The board, the bytes of its slot and of its workspace, and the checksum and the stamp of the model in use.
type Status = (String, u32, u32, Option<u32>, Option<u32>);

fn on_port(port: &str) -> impl Fn(Error) -> Error {
    move |error| match error {
        Error::Device(why) | Error::Refused(_, why) => {
            Error::Device(why.at(format!("the device on {port}")))
        }
        other => other,
    }
}

impl Device {
    fn ask<T: Send>(
        &self,
        reporter: &Bound<'_, PyAny>,
        work: impl FnOnce(&mut sneq::device::Device, Progress<'_>, &Line) -> sneq::Result<T> + Send,
    ) -> PyResult<T> {
        call(reporter, |progress, line| {
            let closed = || Error::Device(message!("it was closed"; "connect again"));
            let mut link = lock(&self.link);
            let outcome =
                (link.as_mut().ok_or_else(closed)).and_then(|device| work(device, progress, line));
            outcome.map_err(on_port(&self.port))
        })
    }
}

#[pymethods]
impl Device {
    #[new]
    fn new(
        reporter: &Bound<'_, PyAny>,
        port: String,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<Self> {
        let (baud, seconds) = Options::read(options, |options| {
            Ok((
                options.count("baud", 1..=u32::MAX.into())?,
                options.number("timeout")?,
            ))
        })?;
        let (Some(baud), Some(seconds @ 0.1..=86_400.0)) = (baud, seconds) else {
            return Err(PyValueError::new_err(
                "give a `baud`, and a `timeout` from 0.1 to 86400 seconds",
            ));
        };
        let connect =
            || sneq::device::Device::connect(&port, baud, Duration::from_secs_f64(seconds));
        let link = Mutex::new(Some(call(reporter, |_, _| {
            connect().map_err(on_port(&port))
        })?));
        Ok(Device { port, link })
    }

    fn close(&self, py: Python<'_>) {
        py.detach(|| *lock(&self.link) = None);
    }

    fn status(&self, reporter: &Bound<'_, PyAny>) -> PyResult<(Status, Option<Monitor>)> {
        self.ask(reporter, |device, _, _| {
            let status = device.status.clone();
            let (room, checksum) = (status.room, status.model.ok().map(|model| model.checksum));
            let stamp = checksum.map(|_| device.stamp()).transpose()?.flatten();
            Ok((
                (
                    status.board,
                    room.slot_bytes,
                    room.workspace_bytes,
                    checksum,
                    stamp,
                ),
                status.monitor.map(Monitor),
            ))
        })
    }

    fn push(&self, reporter: &Bound<'_, PyAny>, model: &Model, with_names: bool) -> PyResult<()> {
        self.ask(reporter, |device, progress, _| match with_names {
            true => device.push(&model.file, progress),
            false => device.push(&model.file.without_names()?, progress),
        })
    }

    fn use_names(&self, reporter: &Bound<'_, PyAny>, model: &Model) -> PyResult<()> {
        let copy = || sneq::ModelFile::from_bytes(model.file.view().as_bytes().into());
        self.ask(reporter, |device, _, _| device.use_names(copy()?))
    }

    fn push_monitor(&self, reporter: &Bound<'_, PyAny>, monitor: &Monitor) -> PyResult<()> {
        self.ask(reporter, |device, progress, _| {
            device.push_monitor(&monitor.0, progress)
        })
    }

    fn recommend(
        &self,
        reporter: &Bound<'_, PyAny>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<Vec<List>> {
        let mut asking = Options::read(options, Asking::read)?;
        self.ask(reporter, |device, progress, line| {
            let (queries, options) = asking.queries(progress, line)?;
            let lists = device.recommend(queries, options, progress);
            Ok(lists
                .map_err(in_argument(&asking.arguments))?
                .into_iter()
                .map(unzipped)
                .collect())
        })
    }

    fn classify(&self, reporter: &Bound<'_, PyAny>, names: Vec<String>) -> PyResult<Vec<String>> {
        self.ask(reporter, |device, _, _| {
            (names
                .iter()
                .map(|name| device.classify(name).map_err(in_argument("ids"))))
            .collect()
        })
    }

    fn cluster(
        &self,
        reporter: &Bound<'_, PyAny>,
        points: &Bound<'_, PyAny>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<Vec<u8>> {
        let (points, options) = (Points::of(points)?, cluster_options(options)?);
        self.ask(reporter, |device, progress, _| {
            Ok(device
                .cluster(&points.into_clustered(progress)?, &options, progress)?
                .labels)
        })
    }

    fn fit_monitor(
        &self,
        reporter: &Bound<'_, PyAny>,
        sources: Vec<Py<Source>>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<Monitor> {
        let (recordings, options, _) = settings(sources, options)?;
        self.ask(reporter, |device, progress, line| {
            let fitted =
                device.fit_monitor(&recordings.read(progress, line)?, &options, progress)?;
            Ok(Monitor(fitted.monitor))
        })
    }

    fn watch(
        &self,
        reporter: &Bound<'_, PyAny>,
        sources: Vec<Py<Source>>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<Verdicts> {
        let (recordings, _, options) = settings(sources, options)?;
        self.ask(reporter, |device, progress, line| {
            let verdicts = device.watch(&recordings.read(progress, line)?, &options, progress)?;
            Ok(Verdicts(verdicts, device.monitor()?.clone()))
        })
    }
}
