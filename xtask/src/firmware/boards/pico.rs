//! The Pico's UF2 in rp2040py, over its UART and its USB port.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use sneq_formats::board::Board;
use sneq_formats::message::{Frame, Reply, Request};

use super::bench::Bench;
use super::emulator::Emulator;
use super::files::{LONG_NAME, PLAIN};
use super::story;
use crate::firmware::cores::Core;
use crate::firmware::costs::Costs;
use crate::firmware::inputs::Inputs;
use crate::firmware::qemu::PATIENCE;
use crate::firmware::serving::{Rig, send_noise};
use crate::firmware::toolchain::Toolchain;
use crate::python::Python;

const PACKET_BYTES: usize = 64;

pub fn check(toolchain: &Toolchain, inputs: &Inputs, costs: &mut Costs) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [socket, usb] = ["uart", "usb"].map(|name| folder.path().join(name));
    let mut emulator = Python::emulators()?.script("pico.py", 1);
    emulator.args([&socket, &usb]);
    let bench = Bench {
        board: Board::PICO,
        firmware: toolchain.build("sneq-pico", "sneq-pico", "", None, Core::M0.target())?,
        form: "uf2",
        emulator: Emulator::start(emulator)?,
        rig: Rig { inputs, socket },
        deepest_stack: None,
    };
    let own = |bench: &mut Bench<'_>| over_usb(bench, &usb).context("over USB");
    story::check(toolchain, bench, own, Core::M0, costs)
}

fn over_usb(bench: &mut Bench<'_>, usb: &Path) -> Result<()> {
    let (inputs, socket) = (bench.rig.inputs, usb.to_owned());
    let rig = Rig { inputs, socket };
    send_noise(usb)?;
    rig.device(&format!("push {}", PLAIN[0]))?;
    bench.restart()?;

    let request = Frame::new(1, &Request::Name { node: 0 }).context("it is short")?;
    let reply = Frame::new(1, &Reply::Text(LONG_NAME)).context("it is short")?;
    let (request, reply) = (request.bytes(), reply.bytes());
    ensure!(reply.len() == PACKET_BYTES, "the name has the wrong length");
    exchange(UnixStream::connect(usb)?, request, reply).context("a full packet is held back")?;
    rig.answers_from(PLAIN[0])?;

    let (front, back) = request.split_at(4);
    let mut uart = UnixStream::connect(&bench.rig.socket)?;
    uart.write_all(front)?;
    rig.device("info")?;
    exchange(uart, back, reply).context("it spoils a frame that is arriving on the UART")?;

    UnixStream::connect(usb)?.write_all(&request.repeat(40))?;
    story::recommends_from(bench, PLAIN[0]).context("a program asked and left")?;
    rig.device("info").map(drop)
}

/// Sends only once, unlike `sneq device`.
fn exchange(mut port: UnixStream, request: &[u8], expected: &[u8]) -> Result<()> {
    port.set_read_timeout(Some(PATIENCE / 10))?;
    port.write_all(request)?;
    let mut reply = vec![0; expected.len()];
    port.read_exact(&mut reply).context("no reply came")?;
    ensure!(reply == expected, "the reply is {reply:02x?}");
    Ok(())
}
