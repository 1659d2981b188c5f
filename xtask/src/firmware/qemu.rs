//! Running a program on an emulated core, and reading its log.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::cores::Core;
use super::toolchain::Toolchain;

/// Far longer than any run takes on a busy machine, so that a hang fails instead of stalling CI.
pub const PATIENCE: Duration = Duration::from_secs(600);
const POLL: Duration = Duration::from_millis(20);

/// An emulated machine that has not started.
pub struct Machine {
    core: Core,
    qemu: Command,
    /// Absent if the program prints plain text.
    decoder: Option<Command>,
}

impl Machine {
    /// A machine for a program that prints plain text.
    pub fn plain(toolchain: &Toolchain, core: Core, program: &Path) -> Result<Machine> {
        let mut qemu = toolchain.command(core.emulator())?;
        qemu.args(["-machine", core.board().name, "-display", "none"]);
        qemu.args(["-monitor", "none", "-nic", "none"]);
        qemu.args(["-semihosting-config", "enable=on,target=native"]);
        if core == Core::Rv32 {
            qemu.args(["-bios", "none"]);
        }
        qemu.arg("-kernel").arg(program);
        let decoder = None;
        Ok(Machine {
            core,
            qemu,
            decoder,
        })
    }

    /// Builds `name`, one of the programs in `firmware/qemu`, and gives it a machine.
    pub fn new(toolchain: &Toolchain, core: Core, name: &str) -> Result<Machine> {
        Machine::build(toolchain, core, name, None)
    }

    /// The whole firmware, which takes only what `key` signed if there is one.
    pub fn firmware(toolchain: &Toolchain, core: Core, key: Option<&Path>) -> Result<Machine> {
        Machine::build(toolchain, core, "serve", key)
    }

    fn build(toolchain: &Toolchain, core: Core, name: &str, key: Option<&Path>) -> Result<Machine> {
        let is_short_of_flash = core == Core::M0 || (core == Core::Rv32 && key.is_some());
        // A count is of a build with no more than it needs, and the firmware takes any model.
        let features = match name {
            "serve" if is_short_of_flash => "edges links taste",
            "serve" => "edges links reasons taste vectors",
            "count-edges" => "edges",
            "count-histories" => "links taste",
            _ => "",
        };
        let program = toolchain.build("sneq-qemu", name, features, key, core.target())?;
        let mut machine = Machine::plain(toolchain, core, &program)?;
        let mut decoder = toolchain.tool("decode-log")?;
        decoder.arg(program);
        machine.decoder = Some(decoder);
        Ok(machine)
    }

    /// Puts the bytes of `file` at `address`.
    pub fn load(mut self, file: &Path, address: u32) -> Machine {
        let loader = format!(
            "loader,file={},addr={address:#x},force-raw=on",
            escaped(file)
        );
        self.qemu.args(["-device", &loader]);
        self
    }

    /// Loads an Intel HEX file, as a programmer would.
    pub fn load_hex(mut self, file: &Path) -> Machine {
        self.qemu
            .args(["-device", &format!("loader,file={}", escaped(file))]);
        self
    }

    /// Gives QEMU more arguments. A second `-machine` replaces the first.
    pub fn with_arguments(mut self, arguments: &[&str]) -> Machine {
        self.qemu.args(arguments);
        self
    }

    /// Lets [`reset`] reach it at `socket`.
    pub fn with_controls(mut self, socket: &Path) -> Machine {
        let controls = format!("unix:{},server=on,wait=off", escaped(socket));
        self.qemu.args(["-qmp", &controls]);
        self
    }

    /// Runs to the end, with a clock that counts instructions, and returns the log.
    pub fn run(mut self) -> Result<String> {
        // The timers of the Arm machines need several ticks an instruction; RISC-V counts the nanoseconds.
        let shift = if self.core == Core::Rv32 { 0 } else { 8 };
        self.qemu
            .args(["-icount", &format!("shift={shift},sleep=off")]);
        self.qemu.args(["-serial", "null"]);
        self.start(Stdio::piped)?.wait(PATIENCE)
    }

    /// Starts with the UART on a Unix socket, and with the log sent to `log`.
    pub fn serve(mut self, socket: &Path, log: fn() -> Stdio) -> Result<Running> {
        let serial = format!("unix:{},server=on,wait=off", escaped(socket));
        self.qemu.args(["-serial", &serial]);
        let mut running = self.start(log)?;
        // The file appears a moment before QEMU listens.
        while std::os::unix::net::UnixStream::connect(socket).is_err() {
            if running.qemu.try_wait()?.is_some() {
                bail!("QEMU did not start:\n{}", running.log());
            }
            thread::sleep(POLL);
        }
        Ok(running)
    }

    fn start(mut self, log: fn() -> Stdio) -> Result<Running> {
        let qemu = self.qemu.stdin(Stdio::null()).stderr(Stdio::piped());
        let mut qemu = qemu
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start QEMU")?;
        let mut printed = qemu.stdout.take();
        let mut decoder = None;
        if let Some((mut command, raw)) = self
            .decoder
            .and_then(|command| Some((command, printed.take()?)))
        {
            let started = decoder.insert(command.stdin(raw).stdout(log()).spawn()?);
            printed = started.stdout.take();
        }
        let readers = (printed.map(read_in_background).into_iter())
            .chain(qemu.stderr.take().map(read_in_background))
            .collect();
        Ok(Running {
            qemu,
            decoder,
            readers,
        })
    }
}

/// Resets the machine whose controls are at `socket`. It keeps its flash, and starts its program again.
pub fn reset(socket: &Path) -> Result<()> {
    let mut controls = std::os::unix::net::UnixStream::connect(socket)?;
    controls.set_read_timeout(Some(PATIENCE))?;
    controls.write_all(br#"{"execute": "qmp_capabilities"} {"execute": "system_reset"}"#)?;
    for line in BufReader::new(controls).lines() {
        if line?.contains("RESET") {
            return Ok(());
        }
    }
    bail!("QEMU did not reset the machine")
}

/// A machine that runs until it is dropped.
pub struct Running {
    qemu: Child,
    decoder: Option<Child>,
    readers: Vec<JoinHandle<String>>,
}

impl Running {
    /// Waits for the program to end with success, and returns the log.
    pub fn wait(mut self, patience: Duration) -> Result<String> {
        let started = Instant::now();
        while started.elapsed() < patience {
            if let Some(status) = self.qemu.try_wait()? {
                let log = self.log();
                ensure!(status.success(), "the emulated program failed:\n{log}");
                return Ok(log);
            }
            thread::sleep(POLL);
        }
        bail!("the emulated program hangs:\n{}", self.log())
    }

    /// Stops the machine, and returns the log.
    pub fn log(&mut self) -> String {
        // These fail only if the process has already gone.
        let _ = self.qemu.kill();
        let _ = self.qemu.wait();
        let _ = self.decoder.as_mut().map(Child::wait);
        let log: String = self.readers.drain(..).flat_map(JoinHandle::join).collect();
        // QEMU warns that the board's Ethernet is unplugged.
        let lines = log.split_inclusive('\n');
        lines.filter(|line| !line.contains("has no peer")).collect()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.log();
    }
}

fn read_in_background(mut pipe: impl Read + Send + 'static) -> JoinHandle<String> {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        // What arrived before an error is still the log.
        let _ = pipe.read_to_end(&mut bytes);
        String::from_utf8_lossy(&bytes).into_owned()
    })
}

/// `path` as a value in one of QEMU's comma-separated options.
fn escaped(path: &Path) -> String {
    path.display().to_string().replace(',', ",,")
}
