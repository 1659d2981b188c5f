"""One of a board's serial ports, as a Unix socket."""

import contextlib
import socket


class Cable:
    """Takes one program at a time, as a serial port does."""

    def __init__(self, path: str) -> None:
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(path)
        self._listener.listen()
        self._program: socket.socket | None = None
        self.to_board = bytearray()

    @property
    def is_open(self) -> bool:
        return self._program is not None

    def fileno(self) -> int:
        return (self._program or self._listener).fileno()

    def attend(self) -> None:
        """Call this when `select` finds the cable readable."""
        if self._program is None:
            self._program, _ = self._listener.accept()
            return
        arrived = b""
        with contextlib.suppress(ConnectionError):
            arrived = self._program.recv(4096)
        self.to_board += arrived
        if not arrived:
            self._program.close()
            self._program = None

    def take(self, most: int) -> bytes:
        taken = bytes(self.to_board[:most])
        del self.to_board[:most]
        return taken

    def give(self, sent: bytes) -> None:
        if self._program is not None:
            with contextlib.suppress(ConnectionError):
                self._program.sendall(sent)
