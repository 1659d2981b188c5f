"""`pico.py UART_SOCKET USB_SOCKET`: a Raspberry Pi Pico in rp2040py, started by its boot ROM.

It takes the commands of `xtask/src/firmware/boards/emulator.rs` on standard input.
"""

import select
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from rp2040py.device.bootrom import BOOTROM_B1
from rp2040py.external.bootsel_button import BootselButton
from rp2040py.peripherals.peripheral import BasePeripheral
from rp2040py.peripherals.ssi import CMD_PAGE_PROGRAM, CMD_SECTOR_ERASE
from rp2040py.rp2040 import RP2040
from rp2040py.utils.logging import ConsoleLogger, LogLevel

from cable import Cable
from usb_drivers import copy_to_drive, serial_port
from usb_host import UsbHost, require

FLASH_BYTES, SECTOR_BYTES = 2 << 20, 4096
CACHE_ADDRESS = 0x1500_0000
UART_FUNCTION, BAUD, BAUD_TOLERANCE = 2, 115_200, 0.02
INSTRUCTIONS_A_TURN = 2000
ANSWER = "answer:"


class CacheAsRam(BasePeripheral):
    """The boot ROM's drive keeps track of blocks in the flash's cache, which rp2040py lacks."""

    def __init__(self, chip: RP2040) -> None:
        super().__init__(chip, "XIP_SRAM")
        self._words: dict[int, int] = {}

    def read_uint32(self, offset: int) -> int:
        return self._words.get(offset, 0)

    def write_uint32_atomic(self, offset: int, value: int, atomic_type: int) -> None:
        self._words[atomic_type << 12 | offset] = value


class Pico:
    def __init__(self, uart: Cable, usb: Cable) -> None:
        self._uart, self._usb = uart, usb
        self._chip = RP2040()
        # The PC's end of the USB cable, while the firmware has power.
        self._driver: Iterator[None] | None = None
        self._sent = bytearray()
        self._changes_left: int | None = None
        self._is_cut = False

    def obey(self, line: str) -> str:
        match shlex.split(line)[1:]:
            case ["Program", path]:
                self._drag(Path(path).read_bytes())
            case ["PowerOn", paint]:
                self._power_on(int(paint, 0))
                self._driver = serial_port(UsbHost(self._chip), self._usb)
            case ["CutPowerAfter", changes]:
                self._changes_left = int(changes, 0)
            case ["WasCut"]:
                return str(self._is_cut)
            case ["Peek", address, length]:
                start, read = int(address, 0), self._chip.read_uint8
                return bytes(map(read, range(start, start + int(length, 0)))).hex()
            case ["Poke", address, word]:
                self._chip.write_uint32(int(address, 0), int(word, 0))
            case _:
                raise ValueError(f"unknown command: {line}")
        return ""

    @property
    def is_asleep(self) -> bool:
        return self._driver is None or self._chip.core.waiting

    def run(self) -> None:
        """Runs the processor for a moment, and then the cables."""
        if self._driver is None:
            return
        self._execute()
        uart = self._chip.uart[0]
        is_wired = all(pin.function_select == UART_FUNCTION for pin in self._chip.gpio[:2])
        if is_wired and uart.enabled and abs(uart.baud_rate / BAUD - 1) < BAUD_TOLERANCE:
            self._uart.give(bytes(self._sent))
            for byte in self._uart.take(uart.rx_fifo.size - uart.rx_fifo.item_count):
                uart.feed_byte(byte)
        self._sent.clear()
        next(self._driver)

    def _execute(self) -> None:
        core = self._chip.core
        execute = core.execute_instruction
        for _ in range(INSTRUCTIONS_A_TURN):
            if core.waiting:
                return
            execute()

    def _drag(self, uf2: bytes) -> None:
        """Plugs the board in with BOOTSEL held, and copies the file to the boot ROM's drive."""
        self._power_on(0)
        self._chip.peripherals[CACHE_ADDRESS >> 12] = CacheAsRam(self._chip)
        self._driver, button = None, BootselButton()
        button.attach(self._chip)
        button.press()
        for _ in copy_to_drive(UsbHost(self._chip), uf2):
            require(not self._chip.core.waiting, "the boot ROM's drive hangs")
            self._execute()
        require(self._chip.watchdog.timer.enable, "the boot ROM does not restart after this file")

    def _power_on(self, paint: int) -> None:
        flash, chip = bytes(self._chip.flash[:FLASH_BYTES]), RP2040()
        chip.logger = ConsoleLogger(LogLevel.ERROR)
        chip.load_bootrom(BOOTROM_B1)
        chip.flash[:FLASH_BYTES] = flash
        chip.sram[:] = bytes([paint]) * len(chip.sram)
        chip.uart[0].on_byte = self._sent.append
        self._carry_out = chip.ssi._apply_command
        chip.ssi._apply_command = self._flash_command  # type: ignore[method-assign]
        self._chip, self._changes_left, self._is_cut = chip, None, False

    def _flash_command(self) -> None:
        """A cut leaves every other byte of its change undone, and all of any later one."""
        command, flash = self._chip.ssi._tx_buffer, self._chip.flash
        if self._changes_left is None or not command:
            return self._carry_out()
        if command[0] not in (CMD_PAGE_PROGRAM, CMD_SECTOR_ERASE):
            return self._carry_out()
        start = int.from_bytes(command[1:4]) // SECTOR_BYTES * SECTOR_BYTES
        before = bytes(flash[start : start + SECTOR_BYTES])
        self._carry_out()
        if self._changes_left > 0:
            self._changes_left -= 1
            return
        stride = 1 if self._is_cut else 2
        flash[start : start + SECTOR_BYTES : stride] = before[::stride]
        self._is_cut = True


def main() -> None:
    cables = [Cable(path) for path in sys.argv[1:]]
    pico = Pico(*cables)
    while True:
        ready, _, _ = select.select([sys.stdin, *cables], [], [], None if pico.is_asleep else 0)
        for source in ready:
            if isinstance(source, Cable):
                source.attend()
            elif line := sys.stdin.readline():
                print(ANSWER + pico.obey(line), flush=True)
            else:
                return
        pico.run()


if __name__ == "__main__":
    main()
