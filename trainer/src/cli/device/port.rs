//! The flags that say where a device is.

use std::time::Duration;

use anyhow::{Context, Result};

use crate::device::Device;

#[derive(clap::Args)]
pub(super) struct PortArgs {
    /// A serial port such as /dev/ttyACM0 or COM3, the path of QEMU's socket, or tcp:HOST:PORT
    #[arg(long)]
    port: String,
    /// The serial port's speed
    #[arg(long, global = true, default_value_t = 115_200, value_parser = clap::value_parser!(u32).range(1..))]
    baud: u32,
    /// Give up when the device has been silent for this long
    #[arg(long, global = true, default_value = "10", value_name = "SECONDS", value_parser = seconds)]
    timeout: Duration,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = (text.parse().ok()).filter(|seconds| (0.1..=86_400.0).contains(seconds));
    (seconds.map(Duration::from_secs_f64)).ok_or("give a number of seconds from 0.1 to 86400")
}

impl PortArgs {
    /// Runs `work` on the device. Errors name the port.
    pub fn with_device<T>(&self, work: impl FnOnce(&mut Device) -> Result<T>) -> Result<T> {
        Device::connect(&self.port, self.baud, self.timeout)
            .map_err(Into::into)
            .and_then(|mut device| work(&mut device))
            .with_context(|| format!("the device on {}", self.port))
    }
}
