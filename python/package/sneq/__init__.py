"""Recommendation, clustering and machine monitoring for devices with kilobytes of RAM.

    model = sneq.train(ratings, bipartite=True, items_only=True)
    model.recommend(like=[1, 260], k=5).ids

`train`, `pack` and `load` give a `Model`, and `evaluate` judges one. `SpectralClustering` and
`Monitor` are scikit-learn estimators, and a `Device` is a board that runs the firmware.
"""

import importlib
import os
from typing import TYPE_CHECKING

from ._asking import Recommendations
from ._device import Device, DeviceStatus
from ._evaluation import Evaluation, evaluate
from ._ids import UnknownIdError
from ._model import Model, load
from ._packing import pack
from ._signing import keygen, sign, verify
from ._sneq import VERSION as __version__
from ._training import train
from ._verdicts import Verdicts

if TYPE_CHECKING:
    from ._clustering import SpectralClustering
    from ._monitor import Monitor
else:
    # These import scikit-learn, which takes a second.
    def __getattr__(name: str) -> object:
        module = {"SpectralClustering": "._clustering", "Monitor": "._monitor"}.get(name)
        if module is None:
            raise AttributeError(f"module 'sneq' has no attribute {name!r}")
        return getattr(importlib.import_module(module, __name__), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Device",
    "DeviceStatus",
    "Evaluation",
    "Model",
    "Monitor",
    "Recommendations",
    "SpectralClustering",
    "UnknownIdError",
    "Verdicts",
    "__version__",
    "evaluate",
    "keygen",
    "load",
    "pack",
    "sign",
    "train",
    "verify",
]

# Candle's own threads spin while they wait, and starve those that train. Only this turns them off.
os.environ.setdefault("CANDLE_NUM_THREADS", "1")
