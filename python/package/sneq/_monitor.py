"""A machine's states and alarms."""

from collections.abc import Sequence
from typing import Any, Literal, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _sneq
from ._estimator import Estimator, not_fitted
from ._options import ColumnName, ExportOptions, Size
from ._report import Reporter, warn
from ._sources import Data, Path, as_path, column_order, existing, of_recordings
from ._verdicts import Verdicts


class Monitor(Estimator):
    """Learns a healthy machine's states from its samples, and raises an alarm at anything else.

    `X` is a recording, with a row a sample and a column a channel: an array, a frame, or the path
    of a file or a folder. It may be a list of recordings. Results have an entry for each window.

    Args:
        window: The rows in a window, from 8 to 32768. With None, each row is already a point.
        hop: The rows from one window's start to the next one's. By default, a window.
        n_clusters: How many states to find, from 1 to 32, or 'auto' for as many as there are.
        false_alarms: The percentage of normal windows that may raise the alarm.
        hold: Change the state or the alarm only once so many windows in a row agree.
        rate: Rows a second, which puts bands in Hz.
        columns: The columns of a table that are channels. By default, those of numbers that are
            not times, ids or labels.
        standardise: With no `window`, give every column the same spread.
        ram: Learn as a device does in so much RAM, such as '11KiB'.
        verbose: Show notes and progress on standard error.

    Attributes:
        states_: The numbers of the states.
        n_features_in_: The number of channels.
    """

    __module__ = "sneq"

    states_: list[int]
    n_features_in_: int
    # A monitor's file does not name its channels, so frames are put in the order that `fit` saw.
    _column_order: Sequence[str] = ()

    def __init__(
        self,
        window: int | None = None,
        *,
        hop: int | None = None,
        n_clusters: int | Literal["auto"] = "auto",
        false_alarms: float = 1.0,
        hold: int = 1,
        rate: int | None = None,
        columns: Sequence[ColumnName] | None = None,
        standardise: bool = False,
        ram: Size | None = None,
        verbose: bool = False,
    ) -> None:
        self.window = window
        self.hop = hop
        self.n_clusters = n_clusters
        self.false_alarms = false_alarms
        self.hold = hold
        self.rate = rate
        self.columns = columns
        self.standardise = standardise
        self.ram = ram
        self.verbose = verbose

    @classmethod
    def load(cls, path: Path | bytes) -> Self:
        """The fitted monitor in a file or in its bytes."""
        if isinstance(path, bytes):
            return cls._of(_sneq.Monitor(path))
        return cls._of(_sneq.Monitor.read(existing("path", path)))

    @classmethod
    def _of(cls, file: _sneq.Monitor) -> Self:
        window, hop, rate, false_alarms = file.fitted_with()
        return cls(window, hop=hop, rate=rate, false_alarms=false_alarms)._use(file)

    def _use(self, file: _sneq.Monitor) -> Self:
        self._file = file
        self.states_, self.n_features_in_ = list(file.states()), file.channels()
        return self

    def _fitted(self) -> _sneq.Monitor:
        if not hasattr(self, "_file"):
            raise not_fitted(self)
        return self._file

    def _options(self, **more: object) -> dict[str, Any]:
        options = {**self.get_params(), **more}
        del options["verbose"]
        return options

    def _recordings(self, X: Data) -> list[_sneq.Source]:
        return of_recordings("X", X, self._column_order)

    def _reporter(self) -> Reporter:
        return Reporter(self.verbose, threads=1)

    def __bytes__(self) -> bytes:
        """The monitor's file."""
        return self._fitted().to_bytes()

    def fit(self, X: Data, y: object = None) -> Self:
        """Learns what is normal, as `sneq monitor fit` does. `y` is ignored."""
        with self._reporter() as reporter:
            file = _sneq.Monitor.fit(reporter, of_recordings("X", X), self._options())
        self._column_order = column_order(X)
        return self._use(file)

    def partial_fit(self, X: Data, y: object = None) -> Self:
        """Goes on learning from normal windows: follows drift, and finds states that were rare."""
        if not hasattr(self, "_file"):
            return self.fit(X)
        with self._reporter() as reporter:
            _, file = self._file.run(reporter, self._recordings(X), self._options(learn=True))
            _sneq.check_signature_kept(reporter, bytes(self), file.to_bytes())
        return self._use(file)

    def run(self, X: Data) -> Verdicts:
        """Each window's state, novelty and alarm, as `sneq monitor run` prints them."""
        with self._reporter() as reporter:
            verdicts, _ = self._fitted().run(reporter, self._recordings(X), self._options())
        return Verdicts(verdicts)

    def predict(self, X: Data) -> NDArray[np.int64]:
        """Each window's state: the nearest one, even if the window raises the alarm."""
        return self.run(X).states

    def fit_predict(self, X: Data, y: object = None) -> NDArray[np.int64]:
        """`fit`, and then `predict`."""
        return self.fit(X).predict(X)

    def decision_function(self, X: Data) -> NDArray[np.float64]:
        """1 less each window's novelty: negative for an outlier, as in scikit-learn."""
        return 1 - self.run(X).novelty

    def accept(self, X: Data, state: int | None = None) -> int:
        """Makes the novel windows normal, as part of `state` or as a new one, which it returns."""
        options = {"state": state, "columns": self.columns}
        with self._reporter() as reporter:
            state, file = self._fitted().accept(reporter, self._recordings(X), options)
            _sneq.check_signature_kept(reporter, bytes(self), file.to_bytes())
        self._use(file)
        return state

    def save(self, path: Path) -> None:
        """Replaces the file at `path` in one step."""
        self._fitted().save(as_path("path", path))

    def export(self, path: Path, **options: Unpack[ExportOptions]) -> None:
        """As `Model.export`, in the forms for flash."""
        with self._reporter() as reporter:
            self._fitted().export(reporter, as_path("path", path), dict(options))
        if scale := self._file.scale_in_words():
            warn(f"it was not fitted on integers, so firmware must scale each value v: {scale}")
