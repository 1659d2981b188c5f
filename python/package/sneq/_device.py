"""A board or an emulator that runs the firmware."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _sneq
from ._asking import Recommendations, by_name, one_query
from ._ids import Id, IdType, text, texts
from ._model import Model
from ._options import ListOptions
from ._report import Reporter
from ._sources import Data, Path, as_path, column_order, of_recordings
from ._verdicts import Verdicts

if TYPE_CHECKING:
    from ._clustering import SpectralClustering
    from ._monitor import Monitor


@dataclass(frozen=True)
class DeviceStatus:
    """What a device says of itself.

    Attributes:
        board: The board's name.
        slot_bytes: Its flash for a model.
        workspace_bytes: Its RAM for a query.
        checksum: That of the model in use, if it has one.
        stamp: That model's. `Model.keeps` says whether histories stored there fit another.
        monitor: The monitor that it has in place of a model, with all that it has learned.
    """

    __module__ = "sneq"

    board: str
    slot_bytes: int
    workspace_bytes: int
    checksum: int | None
    stamp: int | None
    monitor: "Monitor | None"


class Device:
    """A device that runs the firmware. Its answers are the host's, bit for bit.

    Args:
        port: A serial port such as '/dev/ttyACM0' or 'COM3', a socket's path, or 'tcp:HOST:PORT'.
        baud: The serial port's speed.
        timeout: Give up after so many seconds of silence, with a `ConnectionError`.
        model: A copy of the model that the device has, for its ids and titles. `push` sets it too.
    """

    __module__ = "sneq"

    def __init__(
        self, port: Path, *, baud: int = 115_200, timeout: float = 10, model: Model | None = None
    ) -> None:
        with _reporter() as reporter:
            options = {"baud": baud, "timeout": timeout}
            self._link = _sneq.Device(reporter, as_path("port", port), options)
            if model is not None:
                self._link.use_names(reporter, model._file)
        self._model = model

    def close(self) -> None:
        """Frees the port, as leaving a `with` block does."""
        self._link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def status(self) -> DeviceStatus:
        """The device's room, and what it holds."""
        with _reporter() as reporter:
            room, monitor = self._link.status(reporter)
        if monitor is None:
            return DeviceStatus(*room, None)
        from ._monitor import Monitor

        return DeviceStatus(*room, Monitor._of(monitor))

    def push(self, model: "Model | Monitor", *, names: bool = True) -> None:
        """Replaces the model or the monitor with either. If that is cut short, the old one stays.

        With `names=False` the device gets no ids or titles, and this object looks them up.
        """
        self._model = None
        with _reporter() as reporter:
            if isinstance(model, Model):
                self._link.push(reporter, model._file, names)
                self._link.use_names(reporter, model._file)
                self._model = model
            elif hasattr(model, "_fitted"):
                self._link.push_monitor(reporter, model._fitted())
            else:
                raise TypeError(f"`model` must be a Model or a Monitor, not {type(model).__name__}")

    def recommend(
        self,
        node: Id = None,
        *,
        like: Iterable[Id] | None = None,
        vector: ArrayLike | None = None,
        k: int = 10,
        **options: Unpack[ListOptions],
    ) -> Recommendations:
        """As `Model.recommend`, for at most 100 answers, and with no `only` or `exclude`."""
        query, history = one_query(node, like, vector)
        asked = {**by_name(options), **query, "k": k}
        with _reporter() as reporter:
            [found] = self._link.recommend(reporter, asked)
        if self._model is not None:
            return self._model._named(found, asked, history or self._model._as_items([node]))
        _, _, names, scores, reasons = found
        ids = IdType().like(history or [node]).restored(names)
        liked = {text(own): own for own in history or [node]}
        because = [why and liked.get(why[1]) for why in reasons] if asked.get("explain") else None
        return Recommendations(ids, scores, None, because)

    def classify(self, ids: Iterable[Id]) -> list[Id]:
        """As `Model.classify`."""
        with _reporter() as reporter:
            names = self._link.classify(reporter, texts("ids", ids) or [])
        return IdType().restored(names) if self._model is None else self._model._classes(names)

    def cluster(self, clustering: "SpectralClustering", X: Data) -> NDArray[np.int64]:
        """The labels that it finds for `X` in its own RAM, with the options of `clustering`."""
        unfitted = type(clustering)(**clustering.get_params())
        with _reporter() as reporter:
            labels = self._link.cluster(reporter, unfitted._points(X, True), unfitted._options())
        return np.frombuffer(labels, np.uint8).astype(np.int64)

    def fit(self, monitor: "Monitor", X: Data) -> "Monitor":
        """Has it learn from `X` with the options of `monitor`, which then holds the result."""
        self._model = None
        with _reporter() as reporter:
            file = self._link.fit_monitor(reporter, of_recordings("X", X), monitor._options())
        monitor._column_order = column_order(X)
        return monitor._use(file)

    def run(self, X: Data, *, hold: int = 1, learn: bool = False) -> Verdicts:
        """As `Monitor.run`, by the device's monitor. What it learns, it saves in its flash."""
        with _reporter() as reporter:
            options = {"hold": hold, "learn": learn}
            return Verdicts(self._link.watch(reporter, of_recordings("X", X), options))


def _reporter() -> Reporter:
    return Reporter(threads=1)
