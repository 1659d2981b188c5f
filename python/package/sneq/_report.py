"""The library's progress, notes and warnings, in a terminal or a notebook."""

import sys
import time
import warnings
from types import FrameType
from typing import Self

_BAR_WIDTH = 30
_SECONDS_BETWEEN_BARS = 0.2


class Reporter:
    """Hears one call, on Python's own thread.

    With `verbose` True, notes and progress go to standard error, and with False nowhere. With None,
    as for queries, notes are warnings. Warnings always are.
    """

    def __init__(self, verbose: bool | None = None, threads: int | None = None) -> None:
        self.threads = threads
        self._verbose = verbose
        self._bar_length = 0
        self._drawn = time.monotonic()
        self._warnings: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._draw("")
        for text in self._warnings:
            warn(text)

    def say(self, text: str) -> None:
        if self._verbose and sys.stderr is not None:
            self._draw("")
            print(_printable(text), file=sys.stderr)

    def note(self, text: str) -> None:
        if self._verbose is None:
            self.warn(text)
        self.say(f"note: {text}")

    def warn(self, text: str) -> None:
        # Raised later, since a filter may turn it into an error that would lose the work's place.
        self._warnings.append(text)

    def step(self, stage: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        if self._verbose is False or now - self._drawn < _SECONDS_BETWEEN_BARS or not _is_watched():
            return
        self._drawn = now
        if total:
            bar = "#" * (_BAR_WIDTH * min(done, total) // total)
            self._draw(f"{stage:>12} [{bar:<{_BAR_WIDTH}}] {done}/{total}")
        else:
            self._draw(f"{stage:>12} step {done}")

    def _draw(self, bar: str) -> None:
        if bar or self._bar_length:
            sys.stderr.write(f"\r{bar:<{self._bar_length}}" + ("" if bar else "\r"))
            sys.stderr.flush()
        self._bar_length = len(bar)


def warn(text: str) -> None:
    """Warns at the user's own line."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(_printable(text), stacklevel=level)


def _is_watched() -> bool:
    return sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)


def _printable(text: str) -> str:
    """With control characters escaped, so that an id cannot steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
