"""What a monitor says of each window."""

import numpy as np
from numpy.typing import NDArray

from . import _sneq


class Verdicts:
    """What a monitor says of each window, in order. A notebook draws it.

    Attributes:
        states: The nearest state.
        novelty: The distance to that state, which is 1 at the threshold of the alarm.
        alarms: Whether the alarm is raised.
        channels: The channel that differs most from that state, from 0.
        unusual: What differs there, in words.
        recordings: The recording that the window is of, from 0.
    """

    __module__ = "sneq"

    def __init__(self, verdicts: _sneq.Verdicts) -> None:
        """Private: use `Monitor.run`."""
        recordings, states, novelty, alarms, channels, unusual = verdicts.columns()
        self.states: NDArray[np.int64] = np.array(states, np.int64)
        self.novelty: NDArray[np.float64] = np.array(novelty, np.float64)
        self.alarms: NDArray[np.bool_] = np.array(alarms, np.bool_)
        self.channels: NDArray[np.int64] = np.array(channels, np.int64)
        self.unusual: list[str] = unusual
        self.recordings: NDArray[np.int64] = np.array(recordings, np.int64)
        self._drawing: _sneq.Verdicts | str = verdicts

    @property
    def svg(self) -> str:
        """The states and the novelty over time, as an SVG document."""
        if not isinstance(self._drawing, str):
            self._drawing = self._drawing.plot()
        return self._drawing

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_drawing": self.svg}

    def __len__(self) -> int:
        return len(self.states)

    def __repr__(self) -> str:
        return f"<sneq.Verdicts: an alarm in {self.alarms.sum()} of {len(self)} windows>"

    def _repr_svg_(self) -> str:
        return self.svg
