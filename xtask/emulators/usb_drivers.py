"""What a PC does with the two things that a Pico can be: a serial port, and a drive."""

import struct
from collections.abc import Generator

from cable import Cable
from usb_host import PACKET_BYTES, UsbHost, require

CDC_CONTROL, CDC_DATA, MASS_STORAGE = 2, 10, 8
SET_LINE_CODING, SET_CONTROL_LINES = (0x21, 0x20), (0x21, 0x22)
DTR_AND_RTS = 3
BLOCK_BYTES, WRITE_10 = 512, 0x2A
# Somewhere among the drive's files.
FIRST_BLOCK = 1024


def serial_port(host: UsbHost, cable: Cable) -> Generator[None, None, None]:
    """Like Linux's, it reads only while it is open, and passes bytes on only at a short packet."""
    interfaces = yield from host.enumerate("sneq")
    control, (reading, writing) = interfaces[CDC_CONTROL].number, interfaces[CDC_DATA].pipes()
    is_open, held = False, b""
    while True:
        if cable.is_open != is_open:
            is_open, held = not is_open, b""
            coding = struct.pack("<IBBB", 115_200, 0, 0, 8)
            yield from host.order(SET_LINE_CODING, 0, control, coding)
            yield from host.order(SET_CONTROL_LINES, DTR_AND_RTS * is_open, control)
        if is_open and reading.is_ready:
            packet = reading.exchange()
            held += packet
            if len(packet) < PACKET_BYTES:
                cable.give(held)
                held = b""
        if cable.to_board and writing.is_ready:
            writing.exchange(cable.take(PACKET_BYTES))
        yield


def copy_to_drive(host: UsbHost, file: bytes) -> Generator[None, None, None]:
    """Writes the blocks of `file` by one SCSI command. The boot ROM needs no directory entry."""
    interfaces = yield from host.enumerate("RP2 Boot")
    reading, writing = interfaces[MASS_STORAGE].pipes()
    command = struct.pack(">BxIxHx", WRITE_10, FIRST_BLOCK, len(file) // BLOCK_BYTES)
    wrapped = struct.pack("<4sIIxxB16s", b"USBC", 0, len(file), len(command), command)
    yield from writing.transfer(wrapped)
    for at in range(0, len(file), PACKET_BYTES):
        yield from writing.transfer(file[at : at + PACKET_BYTES])
    status = yield from reading.transfer()
    require(status == b"USBS" + bytes(9), f"the drive's status is {status.hex()}")
