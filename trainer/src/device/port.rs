//! The byte stream to a device: a serial port, or one of QEMU's sockets.

use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use serial2::SerialPort;

/// The longest that a read waits, after which it fails as `TimedOut` or `WouldBlock`.
const POLL: Duration = Duration::from_millis(20);

pub(super) trait Port: Read + Write + Send {}

impl<T: Read + Write + Send> Port for T {}

/// Opens `tcp:HOST:PORT`, `unix:PATH`, or the path of a socket or a serial port.
pub(super) fn open(name: &str, baud: u32, timeout: Duration) -> io::Result<Box<dyn Port>> {
    if let Some(address) = name.strip_prefix("tcp:") {
        let stream = connect(address, timeout)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(POLL))?;
        stream.set_write_timeout(Some(timeout))?;
        return Ok(Box::new(stream));
    }
    #[cfg(unix)]
    if let Some(path) = socket_path(name) {
        let stream = std::os::unix::net::UnixStream::connect(path)?;
        stream.set_read_timeout(Some(POLL))?;
        stream.set_write_timeout(Some(timeout))?;
        return Ok(Box::new(stream));
    }
    let mut port = SerialPort::open(name, baud)?;
    port.set_read_timeout(POLL)?;
    port.set_write_timeout(timeout)?;
    // Some USB bridges pass nothing until DTR is set, and a pseudo-terminal has no such line.
    let _ = port.set_dtr(true);
    Ok(Box::new(port))
}

fn connect(address: &str, timeout: Duration) -> io::Result<TcpStream> {
    let mut outcome = Err(io::ErrorKind::AddrNotAvailable.into());
    for address in address.to_socket_addrs()? {
        outcome = outcome.or_else(|_| TcpStream::connect_timeout(&address, timeout));
    }
    outcome
}

#[cfg(unix)]
fn socket_path(name: &str) -> Option<&str> {
    use std::os::unix::fs::FileTypeExt;
    let is_socket = std::fs::metadata(name).is_ok_and(|found| found.file_type().is_socket());
    name.strip_prefix("unix:").or(is_socket.then_some(name))
}
