"""A PC's side of USB, in whole packets.

rp2040py's own host takes each packet the moment it is offered, and knows only serial ports. The
steps of this one are generators, which yield while they wait for the board.
"""

import struct
from collections.abc import Generator
from dataclasses import dataclass
from typing import NamedTuple

from rp2040py.peripherals import usb as registers
from rp2040py.rp2040 import RP2040

PACKET_BYTES = 64
ADDRESS = 7
STALL = 1 << 11
DEVICE, CONFIGURATION, STRING, INTERFACE, ENDPOINT = 1, 2, 3, 4, 5
# A request's type and its number.
GET_DESCRIPTOR, SET_ADDRESS, SET_CONFIGURATION = (0x80, 6), (0x00, 5), (0x00, 9)
ENGLISH = 0x409


class UsbError(Exception):
    """The board did something that a PC would not accept."""


def require(holds: object, what: str) -> None:
    if not holds:
        raise UsbError(what)


@dataclass
class Endpoint:
    """One direction of one endpoint, in the controller's RAM."""

    host: "UsbHost"
    number: int
    is_out: bool
    is_data1: bool = False

    @property
    def is_ready(self) -> bool:
        require(not self._control & STALL, f"endpoint {self.number} stalls")
        return self.host.is_heeded and bool(self._control & registers.USB_BUF_CTRL_AVAILABLE)

    def exchange(self, packet: bytes = b"") -> bytes:
        """Gives an OUT endpoint that is ready its `packet`, or returns an IN endpoint's."""
        controller, ram, control = self.host.chip.usb_ctrl, self.host.chip.usb_dpram, self._control
        is_data1 = bool(control & registers.USB_BUF_CTRL_DATA1_PID)
        require(is_data1 == self.is_data1, f"endpoint {self.number} has the wrong data toggle")

        at = controller._get_endpoint_buffer_offset(self.number, self.is_out)
        at += self._buffer * PACKET_BYTES
        length = control & registers.USB_BUF_CTRL_LEN_MASK
        control &= ~(registers.USB_BUF_CTRL_AVAILABLE | registers.USB_BUF_CTRL_FULL)
        if self.is_out:
            require(len(packet) <= length, f"endpoint {self.number} has no room")
            ram[at : at + len(packet)] = packet
            control += registers.USB_BUF_CTRL_FULL + len(packet) - length
        else:
            packet = bytes(ram[at : at + length])
        struct.pack_into("<H", ram, self._control_at, control)
        self.host.second_buffers = self._buffer << (2 * self.number + self.is_out)
        self.is_data1 = not is_data1
        controller._indicate_buffer_ready(self.number, self.is_out)
        return packet

    def transfer(self, packet: bytes = b"") -> Generator[None, None, bytes]:
        while not self.is_ready:
            yield
        return self.exchange(packet)

    @property
    def _buffer(self) -> int:
        """Where there are two, they take turns as the data toggle does."""
        if self.number == 0:
            return 0
        setting = self.host.chip.usb_ctrl._read_endpoint_control_reg(self.number, self.is_out)
        return int(self.is_data1 and bool(setting & registers.USB_CTRL_DOUBLE_BUF))

    @property
    def _control_at(self) -> int:
        first = registers.EP0_IN_BUFFER_CONTROL + 8 * self.number + 4 * self.is_out
        return first + 2 * self._buffer

    @property
    def _control(self) -> int:
        return int(struct.unpack_from("<H", self.host.chip.usb_dpram, self._control_at)[0])


class Interface(NamedTuple):
    number: int
    endpoints: list[Endpoint]

    def pipes(self) -> tuple[Endpoint, Endpoint]:
        """The endpoints to read and to write."""
        reading, writing = sorted(self.endpoints, key=lambda endpoint: endpoint.is_out)
        return reading, writing


class UsbHost:
    def __init__(self, chip: RP2040) -> None:
        self.chip = chip
        # The controller's register BUFF_CPU_SHOULD_HANDLE, which rp2040py lacks.
        self.second_buffers = 0
        self._read_register = chip.usb_ctrl.read_uint32
        chip.usb_ctrl.read_uint32 = self._read  # type: ignore[method-assign]
        chip.usb_ctrl.dpram_updated = lambda *_: None  # type: ignore[method-assign]

    @property
    def is_heeded(self) -> bool:
        """Whether the board has dealt with all that the host has done."""
        return not (self.chip.core.ipsr or self.chip.usb_ctrl.int_status)

    def enumerate(self, name: str) -> Generator[None, None, dict[int, Interface]]:
        """Waits for the product `name`, configures it, and returns its interfaces by class."""
        yield from self._reset_bus()
        device = yield from self._describe(DEVICE, 64)
        require(len(device) == 18 and device[7] == PACKET_BYTES, f"the device is {device.hex()}")
        yield from self.order(SET_ADDRESS, ADDRESS)
        yield from self._until_heeded()
        require(self._read(registers.ADDR_ENDP) == ADDRESS, "it did not take its address")
        product = yield from self._describe(STRING, 255, device[15], ENGLISH)
        require(product[2:].decode("utf-16-le") == name, f"the product is {product!r}")

        rest = yield from self._describe(CONFIGURATION, 255)
        require(len(rest) == int.from_bytes(rest[2:4], "little"), "the configuration is cut short")
        yield from self.order(SET_CONFIGURATION, rest[5])
        interfaces: dict[int, Interface] = {}
        while rest:
            part, rest = rest[: rest[0]], rest[rest[0] :]
            if part[1] == INTERFACE:
                interface = interfaces[part[5]] = Interface(part[2], [])
            elif part[1] == ENDPOINT:
                interface.endpoints.append(Endpoint(self, part[2] & 0xF, part[2] < 0x80))
        return interfaces

    def order(
        self, request: tuple[int, int], value: int, index: int = 0, data: bytes = b""
    ) -> Generator[None, None, None]:
        reading, writing = yield from self._set_up(request, value, index, len(data))
        if data:
            yield from writing.transfer(data)
        yield from reading.transfer()

    def _describe(
        self, kind: int, most: int, number: int = 0, language: int = 0
    ) -> Generator[None, None, bytes]:
        which = kind << 8 | number
        reading, writing = yield from self._set_up(GET_DESCRIPTOR, which, language, most)
        packet = descriptor = yield from reading.transfer()
        while len(packet) == PACKET_BYTES and len(descriptor) < most:
            packet = yield from reading.transfer()
            descriptor += packet
        yield from writing.transfer()
        return descriptor

    def _set_up(
        self, request: tuple[int, int], value: int, index: int, length: int
    ) -> Generator[None, None, tuple[Endpoint, Endpoint]]:
        yield from self._until_heeded()
        self.chip.usb_ctrl.send_setup_packet(struct.pack("<BBHHH", *request, value, index, length))
        return Endpoint(self, 0, False, True), Endpoint(self, 0, True, True)

    def _reset_bus(self) -> Generator[None, None, None]:
        controller = self.chip.usb_ctrl
        while not self._read(registers.SIE_CTRL) & registers.SIE_CTRL_PULLUP_EN:
            yield
        # The workaround for erratum E5 waits for an idle line.
        controller._sie_status |= registers.SIELineState.J << registers.SIE_LINE_STATE_SHIFT
        controller._on_reset_alarm()
        while self._read(registers.SIE_STATUS) & registers.SIE_BUS_RESET:
            yield

    def _until_heeded(self) -> Generator[None, None, None]:
        while not self.is_heeded:
            yield

    def _read(self, offset: int) -> int:
        if offset == registers.BUFF_CPU_SHOULD_HANDLE:
            return self.second_buffers
        return self._read_register(offset)
